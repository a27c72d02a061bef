"""Finding the bare numbers that hang before paragraphs, as in a judgment. They look like cells or line numbers."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from rsttools.formats.documents.pdf.paragraphs import is_finished
from rsttools.formats.documents.pdf.pieces import Piece

_NUMBER = re.compile(r"¶?([0-9]{1,3})")
_NARROWEST = 24
"""In ems. A line that is wrapped sooner may be a cell."""


class _Start(NamedTuple):
    number: Piece
    value: int
    words: Piece
    runs_on: bool


def paragraph_numbers(rows: list[list[Piece]]) -> set[Piece]:
    by_indent: dict[int, list[_Start]] = defaultdict(list)
    for row, below in pairwise([*rows, []]):
        if len(row) == 2 and (found := _NUMBER.fullmatch(row[0].text)) and row[0].size == row[1].size:
            number, words = row
            is_wrapped = len(below) == 1 and abs(below[0].box.left - words.box.left) < 1
            runs_on = is_wrapped and words.box.width > _NARROWEST * words.size
            by_indent[round(words.box.left)].append(_Start(number, int(found[1]), words, runs_on))
    return {start.number for starts in by_indent.values() if _are_paragraphs(starts) for start in starts}


def _are_paragraphs(starts: list[_Start]) -> bool:
    return (
        any(start.runs_on for start in starts)
        and all(start.runs_on or is_finished(start.words.text) for start in starts)
        and not any(start.words.text[0].islower() for start in starts)
        and all(later.value in (1, start.value + 1) for start, later in pairwise(starts))
    )
