"""The cuts that cost least in all, by dynamic programming, so that no piece passes a limit.

Every cut but one between sections costs something, so no two neighbours in a section would fit into one piece.
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from rsttools.core.document import Document, Offsets
from rsttools.query.edu_places import word_starts
from rsttools.text.characters import graphemes

Length = Callable[[str], int]

SCRAP_SHARE, SCRAP_COST = 0.25, 0.03
BETWEEN_LINES_COST, AFTER_PUNCTUATION_COST, BETWEEN_WORDS_COST, INSIDE_WORD_COST = 5.0, 1000.0, 3000.0, 10_000.0
_LINE_START = re.compile(r"\n(?=[^\n]*\S)")


class Cutter:
    def __init__(self, document: Document, costs: Mapping[int, float], length: Length) -> None:
        self._document, self._text, self._costs, self._length = document, document.text, costs, length
        self._places = sorted(costs)
        self._asides = document.asides
        self._aside_starts = [aside.start for aside in self._asides]
        self._overhead = length("")

    def cut(self, stretch: Offsets, limit: int, fits: Callable[[int, int], bool]) -> Iterator[Offsets]:
        """`fits` has the last word, since the lengths of parts, in tokens above all, only nearly add up."""
        stack = [(stretch, limit, True)]
        while stack:
            (start, end), room, is_whole = stack.pop()
            if not is_whole and fits(start, end):
                yield start, end
                continue
            if not is_whole and end - start == 1:
                raise self._document.error(f"the limit leaves no room even for {self._text[start:end]!r}; raise it")
            cuts = self._cheapest(start, end, max(1, room - self._overhead))
            if not cuts and not is_whole and room <= 1:
                cuts = [(start + end) // 2]
            tighter = room - max(1, room // 16)
            stack += ((piece, tighter, False) for piece in reversed(list(pairwise([start, *cuts, end]))))

    def _cheapest(self, start: int, end: int, room: int) -> list[int]:
        inside = self._places[bisect_right(self._places, start) : bisect_left(self._places, end)]
        pieces = [
            piece
            for first, last in pairwise([start, *inside, end])
            for piece in self._pieces(first, last, self._costs.get(first, 0), room, 0)
        ]
        ends = list(accumulate((size for _, _, size in pieces), initial=0))
        chosen = _cheapest_cuts(ends, [*(cost for _, cost, _ in pieces), 0.0], room)
        return [pieces[index][0] for index in chosen]

    def _pieces(self, start: int, end: int, cost: float, room: int, depth: int) -> Iterator[tuple[int, float, int]]:
        """Each one's start, the cost of a cut there, and its size. One that is too long is divided ever more finely."""
        size = max(0, self._length(self._text[start:end]) - self._overhead)
        dividers = (self._lines, self._words, self._graphemes)
        if size <= room or depth == len(dividers):
            yield start, cost, min(size, room)
            return
        costs = {start: cost} | dividers[depth](start, end)
        for first, last in pairwise([*costs, end]):
            yield from self._pieces(first, last, costs[first], room, depth + 1)

    def _lines(self, start: int, end: int) -> dict[int, float]:
        index = bisect_right(self._aside_starts, start) - 1
        if index < 0 or self._asides[index].end <= start:
            return {}
        aside = self._asides[index]
        starts = [found.end() for found in _LINE_START.finditer(self._text, start, min(end, aside.end))]
        # A table's header stays with its first row.
        is_header = aside.kind == "table" and start == aside.start
        return dict.fromkeys(starts, BETWEEN_LINES_COST) | dict.fromkeys(starts[:is_header], AFTER_PUNCTUATION_COST)

    def _words(self, start: int, end: int) -> dict[int, float]:
        text = self._text[start:end]
        return {
            start + at: BETWEEN_WORDS_COST if text[before:at].rstrip()[-1].isalnum() else AFTER_PUNCTUATION_COST
            for before, at in pairwise(word_starts(text))
        }

    def _graphemes(self, start: int, end: int) -> dict[int, float]:
        ends = accumulate(map(len, graphemes(self._text[start:end])))
        return {start + at: INSIDE_WORD_COST for at in ends if start + at < end}


class _WindowMinimum:
    """The cheapest of the places from which a piece of `shortest` to `longest` reaches the current one."""

    def __init__(self, places: Sequence[int], totals: Sequence[float], shortest: float, longest: int) -> None:
        self.places, self.totals, self.shortest, self.longest = places, totals, shortest, longest
        self.candidates: deque[int] = deque()
        self.next = 0

    def at(self, place: int) -> int | None:
        while self.next < len(self.totals) and place - self.places[self.next] >= self.shortest:
            while self.candidates and self.totals[self.candidates[-1]] >= self.totals[self.next]:
                self.candidates.pop()
            self.candidates.append(self.next)
            self.next += 1
        while self.candidates and place - self.places[self.candidates[0]] > self.longest:
            self.candidates.popleft()
        return self.candidates[0] if self.candidates else None


def _cheapest_cuts(places: Sequence[int], costs: Sequence[float], room: int) -> list[int]:
    """Indexes of `places`, which are running sizes from 0 to the whole."""
    totals, previous = [0.0], [0]
    windows = [
        (_WindowMinimum(places, totals, shortest, room), surcharge)
        for shortest, surcharge in ((max(1, SCRAP_SHARE * room), 0.0), (0, SCRAP_COST))
    ]
    for place, cost in zip(places[1:], costs[1:], strict=True):
        ways = ((window.at(place), surcharge) for window, surcharge in windows)
        total, start = min((totals[start] + surcharge, start) for start, surcharge in ways if start is not None)
        totals.append(total + cost)
        previous.append(start)
    cuts = []
    index = len(places) - 1
    while index := previous[index]:
        cuts.append(index)
    return cuts[::-1]
