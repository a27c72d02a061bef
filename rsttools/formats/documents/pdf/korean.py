"""Korean has spaces between its words, but a line may end after any syllable, with no hyphen."""

import re
from typing import Any

from rsttools.formats.documents.pdf.layout import Line

_COMPARED = 3
"""So many last characters find a line in PDFium's text."""
_LINE_END = re.compile(rf"(.{{{_COMPARED - 1}}}[가-힣])( ?)(?:\r\n|$)")
_NARROWEST_WRAPPED = 14
"""In ems. A shorter line may have been ended by hand."""


def mark_cut_words(lines: list[Line], page: Any) -> None:
    """If the file draws the spaces at the ends of its lines, a line with none stops inside a word."""
    wide = (line for line in lines if line.box.width > _NARROWEST_WRAPPED * line.size)
    if not (korean := [line for line in wide if "가" <= line.text[-1] <= "힣"]):
        return
    ends = _LINE_END.findall(page.get_textpage().get_text_range())
    if spaced := {end for end, space in ends if space}:
        unspaced = {end for end, _ in ends} - spaced
        for line in korean:
            line.ends_in_word = line.text[-_COMPARED:] in unspaced
