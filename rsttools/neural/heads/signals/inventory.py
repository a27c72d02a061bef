"""What the signal head takes from a treebank besides weights: words, secondary relations, and each signal's shape."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rsttools.core.document import Document, Signal
from rsttools.core.signals import CONNECTIVES, words_of
from rsttools.model_files.settings import Vocabularies
from rsttools.neural.heads.signals.inputs import word_form
from rsttools.neural.heads.signals.links import Links

_MOST_WORDS = 3000
_LEAST_COUNT = 2
# The share of a kind's signals that must have one shape for it to be the rule.
_USUAL = 0.8
# Below this share of the first signal's best word, a part has no second phrase to offer.
_LEAST_SHARE = 0.2
GAP = " … "


def collect(documents: Sequence[Document]) -> Vocabularies:
    words: Counter[str] = Counter()
    features: Counter[str] = Counter()
    discontinuous: Counter[str] = Counter()
    shapes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    edges = set()
    for document in documents:
        words.update(word_form(document.text[token.start : token.end]) for token in document.tokens)
        links = Links(document.require_tree())
        secondary = list(filter(None, map(links.of_edge, document.secondary_edges)))
        edges |= {link.edge_label for link in secondary}
        for description in [*map(links.describe, links.at_gaps + secondary), *links.describe_edus()]:
            features.update(description)
        starts = [start for start, _ in document.edu_offsets]
        for signal in document.signals:
            text = word_form(words_of(signal, document))
            if signal.type not in CONNECTIVES:
                shapes[signal.type, signal.subtype].update(["all", *_shapes(signal, text, starts)])
            elif GAP in text and len(set(text.split(GAP))) > 1:
                discontinuous[text] += 1
    kinds = sorted(shapes)
    return {
        "words": [word for word, count in words.most_common(_MOST_WORDS) if count >= _LEAST_COUNT],
        "features": sorted(feature for feature, count in features.items() if count >= _LEAST_COUNT),
        "discontinuous": sorted(text for text, count in discontinuous.items() if count >= _LEAST_COUNT),
        "types": [kind for kind, _ in kinds],
        "subtypes": [subtype for _, subtype in kinds],
        "shapes": [_usual_shape(shapes[kind]) for kind in kinds],
        "edges": sorted(edges),
    }


def _shapes(signal: Signal, text: str, edu_starts: list[int]) -> list[str]:
    """No words, one word, one phrase, or a phrase in each part."""
    if not signal.tokens:
        return ["none"]
    if GAP not in text:
        return ["phrase", "word"] if len(signal.tokens) == 1 else ["phrase"]
    source_starts, source_ends = edu_starts[signal.source[0]], edu_starts[signal.source[1] + 1 :][:1]
    in_source = {source_starts <= start and all(start < end for end in source_ends) for start, _ in signal.tokens}
    return ["pair"] if len(in_source) == 2 else []


def _usual_shape(counts: Counter[str]) -> str:
    usual = (shape for shape in ("none", "word", "phrase", "pair") if counts[shape] >= _USUAL * counts["all"])
    return next(usual, "any")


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
