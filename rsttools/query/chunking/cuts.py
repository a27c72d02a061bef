"""The cuts that cost least in all, by dynamic programming, so that no piece passes a limit.

Every cut but one between sections costs something, so no two neighbours in a section would fit into one piece.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rsttools.core.document import Document, Offsets
from rsttools.core.errors import ConfigError
from rsttools.query.edu_places import word_starts
from rsttools.text.characters import graphemes

SCRAP_SHARE, SCRAP_COST = 0.25, 0.03
AFTER_PUNCTUATION_COST, BETWEEN_WORDS_COST, INSIDE_WORD_COST = 1000.0, 3000.0, 10_000.0
# Leaving too little room for the overlap is worse than a cut between sentences, and better than one inside a sentence.
SHORT_OVERLAP_COST = 2.0
# A piece that turns out too long is cut again, with this share less room.
_TIGHTENING = 1 / 16


class Limit(NamedTuple):
    most: int
    length: Callable[[str], int]


@dataclass(frozen=True)
class Sizes:
    """Every limit holds. The overlap and the parent's size are in the unit of the first."""

    limits: Sequence[Limit]
    overlap: int = 0
    parent: int | None = None

    def __post_init__(self) -> None:
        for most, length in self.limits:
            if most <= length(""):
                raise ConfigError(f"a chunk's limit must be at least {length('') + 1}")
        most, length = self.limits[0]
        if not 0 <= self.overlap < most - length(""):
            raise ConfigError("the overlap must be less than the limit")
        if self.parent is not None and self.parent < most:
            raise ConfigError("a parent's size cannot be less than the limit")


@dataclass(frozen=True)
class CutPlaces:
    """Offsets in `text`, which is the document's own or its source with the markup."""

    document: Document
    text: str
    boundaries: Mapping[int, float]
    """The cost of a cut before each EDU or aside."""
    lines: Mapping[int, float]
    """The cost of a cut before a line. One is made only in what is too long to stay whole."""
    overlap_starts: Sequence[Sequence[int]]
    """Where an overlap may start, the best kind of place first."""


class _Part(NamedTuple):
    """A stretch that will not be cut. It has a size for each limit, as has the context of a piece that it starts."""

    start: int
    cost: float
    sizes: Sequence[int]
    context_sizes: Sequence[int]


class Cutter:
    def __init__(self, places: CutPlaces, sizes: Sizes, context_at: Callable[[int], str] = lambda _: "") -> None:
        """`context_at` gives the text that comes with a piece that starts at an offset, and counts towards its size."""
        self._places, self._text, self._context_at = places, places.text, context_at
        self._limits, self._overlap = sizes.limits, sizes.overlap
        self._boundaries, self._line_starts = sorted(places.boundaries), sorted(places.lines)
        # A tokenizer adds its special tokens to any text.
        self._overheads = [limit.length("") for limit in sizes.limits]
        self._context_sizes = cache(self._sizes)

    def pieces(self, stretch: Offsets) -> Iterator[Offsets]:
        earliest = stretch[0]
        for start, end in self._without_overlap(stretch):
            first = self._overlapping_start(earliest, start, end) if self._overlap else start
            yield first, end
            # No piece is repeated whole.
            earliest = first + 1

    def _without_overlap(self, stretch: Offsets) -> Iterator[Offsets]:
        """Each piece is measured again, since the lengths of its parts, in tokens above all, only nearly add up."""
        rooms = [most - overhead for (most, _), overhead in zip(self._limits, self._overheads, strict=True)]
        stack = [(piece, rooms) for piece in reversed(self._cheapest(*stretch, rooms))]
        while stack:
            (start, end), rooms = stack.pop()
            if self._fits(start, end):
                yield start, end
            elif end - start == 1:
                raise self._places.document.error(f"the limit leaves no room even for {self._text[start]!r}; raise it")
            elif max(rooms) == 1:
                middle = (start + end) // 2
                stack += ((middle, end), rooms), ((start, middle), rooms)
            else:
                rooms = [max(1, int(room * (1 - _TIGHTENING))) for room in rooms]
                stack += ((piece, rooms) for piece in reversed(self._cheapest(start, end, rooms)))

    def _overlapping_start(self, earliest: int, start: int, end: int) -> int:
        for starts in self._places.overlap_starts:
            best = start
            for at in reversed(starts[bisect_left(starts, earliest) : bisect_left(starts, start)]):
                if self._sizes(self._text[at:start])[0] > self._overlap or not self._fits(at, end):
                    break
                best = at
            if best < start:
                return best
        return start

    def _fits(self, start: int, end: int) -> bool:
        text = self._context_at(start) + self._text[start:end]
        return all(length(text) <= most for most, length in self._limits)

    def _sizes(self, text: str) -> list[int]:
        pairs = zip(self._limits, self._overheads, strict=True)
        return [max(0, limit.length(text) - overhead) for limit, overhead in pairs]

    def _cheapest(self, start: int, end: int, rooms: Sequence[int]) -> list[Offsets]:
        costs = {start: 0.0} | _inside(self._places.boundaries, self._boundaries, start, end)
        parts = list(self._parts(costs, end, rooms, [self._lines, self._words, self._graphemes]))
        cuts = _cheapest_cuts(parts, rooms, list(self._overlap_firsts(parts)) if self._overlap else range(len(parts)))
        return list(pairwise([start, *(parts[index].start for index in cuts), end]))

    def _overlap_firsts(self, parts: Sequence[_Part]) -> Iterator[int]:
        """For a piece that starts with each part, the index of the part with which its whole overlap would start."""
        offsets, before = [part.start for part in parts], list(accumulate((part.sizes[0] for part in parts), initial=0))
        for index, offset in enumerate(offsets):
            reach = offsets[bisect_left(before, before[index] - self._overlap)]
            nearest = (at for starts in self._places.overlap_starts for at in _first_from(starts, reach))
            yield bisect_left(offsets, next((at for at in nearest if at < offset), offset))

    def _parts(
        self,
        costs: dict[int, float],
        end: int,
        rooms: Sequence[int],
        dividers: Sequence[Callable[[int, int], dict[int, float]]],
    ) -> Iterator[_Part]:
        """The stretches between these places. One that is too long is divided ever more finely."""
        for first, last in pairwise([*costs, end]):
            sizes, context = self._sizes(self._text[first:last]), self._context_sizes(self._context_at(first))
            context = [min(size, room // 2) for size, room in zip(context, rooms, strict=True)]
            if dividers and any(a + b > room for a, b, room in zip(sizes, context, rooms, strict=True)):
                yield from self._parts({first: costs[first]} | dividers[0](first, last), last, rooms, dividers[1:])
            else:
                yield _Part(first, costs[first], sizes, context)

    def _lines(self, start: int, end: int) -> dict[int, float]:
        return _inside(self._places.lines, self._line_starts, start, end)

    def _words(self, start: int, end: int) -> dict[int, float]:
        text = self._text[start:end]
        return {
            start + at: BETWEEN_WORDS_COST if text[before:at].rstrip()[-1].isalnum() else AFTER_PUNCTUATION_COST
            for before, at in pairwise(word_starts(text))
        }

    def _graphemes(self, start: int, end: int) -> dict[int, float]:
        ends = accumulate(map(len, graphemes(self._text[start:end])))
        return {start + at: INSIDE_WORD_COST for at in ends if start + at < end}


def _first_from(offsets: Sequence[int], least: int) -> Sequence[int]:
    index = bisect_left(offsets, least)
    return offsets[index : index + 1]


def _inside(costs: Mapping[int, float], offsets: Sequence[int], start: int, end: int) -> dict[int, float]:
    return {at: costs[at] for at in offsets[bisect_right(offsets, start) : bisect_left(offsets, end)]}


class _WindowMinimum:
    """The index of the least total in a window that only moves forwards."""

    def __init__(self, totals: Sequence[float]) -> None:
        self.totals = totals
        self.candidates: deque[int] = deque()
        self.next = 0

    def between(self, first: int, last: int) -> int | None:
        while self.next <= last:
            while self.candidates and self.totals[self.candidates[-1]] >= self.totals[self.next]:
                self.candidates.pop()
            self.candidates.append(self.next)
            self.next += 1
        while self.candidates and self.candidates[0] < first:
            self.candidates.popleft()
        return self.candidates[0] if self.candidates else None


def _cheapest_cuts(parts: Sequence[_Part], rooms: Sequence[int], overlap_firsts: Sequence[int]) -> list[int]:
    """The indexes of the parts before which to cut."""
    # For a piece that ends with each part: the first part that it can start with, the first that leaves room for the
    # overlap too, and the last that makes it no scrap.
    earliest, roomy, latest = [0] * len(parts), [0] * len(parts), [-1] * len(parts)
    for unit, room in enumerate(rooms):
        ends = list(accumulate(part.sizes[unit] for part in parts))
        starts = [end - part.sizes[unit] - part.context_sizes[unit] for end, part in zip(ends, parts, strict=True)]
        overlap_starts = [starts[first] for first in overlap_firsts]
        shortest = max(1, SCRAP_SHARE * room)
        for index, end in enumerate(ends):
            earliest[index] = max(earliest[index], min(index, bisect_left(starts, end - room)))
            roomy[index] = max(roomy[index], earliest[index], bisect_left(overlap_starts, end - room))
            latest[index] = max(latest[index], min(index, bisect_right(starts, end - shortest) - 1))

    totals, previous = [0.0], [0]
    no_scrap, any_size, crowded = _WindowMinimum(totals), _WindowMinimum(totals), _WindowMinimum(totals)
    for index, cost in enumerate([*(part.cost for part in parts[1:]), 0.0]):
        ways = (
            (no_scrap.between(roomy[index], latest[index]), 0.0),
            (any_size.between(roomy[index], index), SCRAP_COST),
            (crowded.between(earliest[index], index), SHORT_OVERLAP_COST),
        )
        total, start = min((totals[start] + surcharge, start) for start, surcharge in ways if start is not None)
        totals.append(total + cost)
        previous.append(start)
    cuts = []
    index = len(parts)
    while index := previous[index]:
        cuts.append(index)
    return cuts[::-1]
