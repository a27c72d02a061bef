"""Where a stretch of a document's text is in its source."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK

Starts = Sequence[tuple[int, int]]
"""Offsets in the text, in order, each with the number of the line or page that starts there."""


def own_line_starts(text: str) -> list[tuple[int, int]]:
    """For a text that is its source, character for character. Blank lines are left out."""
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(text)), len(text)]
    return [(start, n) for n, start in enumerate(starts[:-1], 1) if text[start : starts[n]].strip()]


def first_and_last(starts: Starts, start: int, end: int) -> tuple[int, int] | None:
    first, following = bisect_right(starts, start, key=itemgetter(0)) - 1, bisect_left(starts, end, key=itemgetter(0))
    # A footnote may be moved away from its line.
    numbers = [number for _, number in starts[max(0, first) : max(1, following)]]
    return (min(numbers), max(numbers)) if numbers else None


def line_starts_of(document: Document) -> Starts:
    """Failing its own, those that its blocks show."""
    if document.origin.line_starts or document.origin.page_starts:
        return document.origin.line_starts
    edges = (zip((block.start, block.end - 1), block.lines, strict=True) for block in document.blocks if block.lines)
    return sorted({pair for pairs in edges for pair in pairs})
