"""Choosing a signal's words from their probabilities, in the shape that is usual for its kind."""

from collections.abc import Iterator, Sequence

# Below this share of the first signal's best word, a part has no second phrase to offer.
_LEAST_SHARE = 0.2


def choose_words(
    shape: str, tokens: Sequence[int], probabilities: Sequence[float], right_start: int
) -> Iterator[list[int]]:
    """The words of a link's first signal of one kind, then of its second, as long as there are any.

    `right_start` is the place in `tokens` where the link's right part begins.
    """
    everywhere = range(len(tokens))
    if shape == "none":
        yield []
    elif shape == "word":
        yield from ([tokens[place]] for place in sorted(everywhere, key=lambda place: -probabilities[place]))
    elif shape == "phrase":
        yield from _phrases(tokens, probabilities, everywhere)
    elif shape == "pair":
        sides = [_phrases(tokens, probabilities, part) for part in (everywhere[:right_start], everywhere[right_start:])]
        left: list[int] = []
        right: list[int] = []
        while any(following := [next(side, []) for side in sides]):
            left, right = following[0] or left, following[1] or right
            yield left + right
    elif tokens:
        least = max(probabilities) / 2
        yield [token for token, probability in zip(tokens, probabilities, strict=True) if probability >= least]


def _phrases(tokens: Sequence[int], probabilities: Sequence[float], places: range) -> Iterator[list[int]]:
    """Each grows from the likeliest word that is left, over neighbours that are at least half as likely."""
    free = set(places)
    ranked = sorted(places, key=lambda place: -probabilities[place])
    for peak in ranked:
        if probabilities[peak] < _LEAST_SHARE * probabilities[ranked[0]]:
            return
        if peak in free:
            phrase = [peak]
            for step in (-1, 1):
                place = peak + step
                while (
                    place in free
                    and tokens[place] - tokens[peak] == place - peak
                    and probabilities[place] >= probabilities[peak] / 2
                ):
                    phrase.append(place)
                    place += step
            free.difference_update(phrase)
            yield [tokens[place] for place in sorted(phrase)]
