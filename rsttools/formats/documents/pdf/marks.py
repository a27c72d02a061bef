"""Combining marks that are glyphs of their own. PDFium may give them far from their letter, so we go by their ink."""

import re
import unicodedata
from bisect import bisect_left
from typing import Any

from rsttools.formats.documents.pdf.clusters import Found
from rsttools.formats.documents.pdf.drawings import ink_of
from rsttools.formats.documents.pdf.layout import Character

MARK = re.compile("[\u0300-\u0337\u0339-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]")
"""But for the stroke of `≠`, which `line_text.py` places."""
_TIE = re.compile("[\u035c-\u0362]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_ABOVE = 230
"""A combining class."""
# In ems.
_FARTHEST_BASELINE, _TOUCHING = 0.6, 0.11


def with_marks_on_letters(found: list[Found], ems: dict[int, float], text_page: Any) -> list[Found]:
    """`ems` has the size of each mark that is to be placed, by its position in `found`."""
    if not ems:
        return found
    characters = [character for _, _, character in found]
    by_height = sorted((at for at in range(len(found)) if at not in ems), key=lambda at: characters[at].y)
    heights = [characters[at].y for at in by_height]
    placed, previous = set(), None
    for at, (_, index, mark) in enumerate(found):
        if at not in ems:
            previous = at
            continue
        ink = ink_of(text_page, index)
        # A tie spans two letters, and is typed after the first.
        x = ink.left + ink.width / (4 if _TIE.match(mark.text) else 2)
        first, end = (bisect_left(heights, mark.y + side * _FARTHEST_BASELINE * ems[at]) for side in (-1, 1))
        row = by_height[first:end]
        under = [other for other in row if characters[other].box.left <= x <= characters[other].box.right]
        # One that the font does not place stands where its letter ends, and may miss a narrow one.
        if previous in row and x < mark.x and abs(mark.x - characters[previous].box.right) < _TOUCHING * ems[at]:
            under = [previous]
        if under:
            base = min(under, key=lambda other: abs(characters[other].box.left + characters[other].box.right - 2 * x))
            characters[base] = _marked(characters[base], mark.text)
            placed.add(at)
    kept: list[Found] = []
    for at, character in enumerate(characters):
        if at in placed:
            continue
        # PDFium takes the way to a mark, or back from it, for a space.
        if kept and at - 1 in placed:
            is_touching = abs(character.x - kept[-1][2].box.right) < _TOUCHING * ems[at - 1]
            is_spaced = character.after_space or characters[at - 1].after_space
            character = character._replace(after_space=is_spaced and not is_touching)
        kept.append((*found[at][:2], character))
    return kept


def _marked(letter: Character, mark: str) -> Character:
    text = _DOTTED.get(letter.text, letter.text) if unicodedata.combining(mark) == _ABOVE else letter.text
    return letter._replace(text=unicodedata.normalize("NFC", text + mark))
