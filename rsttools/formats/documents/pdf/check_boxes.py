"""Check boxes and radio buttons that are drawn as shapes, as in a form that was printed from a browser."""

from typing import NamedTuple

from rsttools.formats.documents.markup.inline import box as ticked_text
from rsttools.formats.documents.pdf.drawings import Drawn
from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, Glyph

_SMALLEST, _LARGEST, _OFF_CENTRE = 6, 16, 0.5
"""In points."""
_SMALLEST_DOT, _LARGEST_DOT = 0.3, 0.75
"""Of its button."""
_FARTHEST_LABEL = 1.5
"""In ems."""


class CheckBox(NamedTuple):
    box: Box
    is_ticked: bool


def check_boxes(objects: list[Drawn]) -> list[CheckBox]:
    """None unless one is ticked. A ring with a dot may be an icon or a chart's mark, so it needs an empty one too."""
    shapes = [(item, box) for item in objects if item.is_path and max((box := item.box).width, box.height) < _LARGEST]
    if len(shapes) > MOST_SHAPES:
        return []
    found: list[CheckBox] = []
    has_tick = False
    for at, (item, frame) in enumerate(shapes):
        is_square = frame.width > _SMALLEST and abs(frame.width - frame.height) < 1
        if not is_square or found and frame.is_mostly_in(found[-1].box):
            continue
        # Its ground, its border and its mark are drawn in turn.
        parts = [(item, frame), *((part, box) for part, box in shapes[at + 1 : at + 4] if box.is_mostly_in(frame))]
        is_ticked = any(part.is_tick for part, _ in parts[1:])
        has_dot = any(_is_dot(box, frame) for _, box in parts[1:])
        if is_ticked or any(part.is_outline for part, _ in parts):
            found.append(CheckBox(frame, is_ticked or has_dot))
            has_tick |= is_ticked
    return found if has_tick or len({each.is_ticked for each in found}) > 1 else []


def _is_dot(box: Box, frame: Box) -> bool:
    margins = box.left - frame.left, box.top - frame.top, frame.right - box.right, frame.bottom - box.bottom
    return max(margins) - min(margins) < _OFF_CENTRE and _SMALLEST_DOT < box.width / frame.width < _LARGEST_DOT


def with_check_boxes(glyphs: list[Glyph], boxes: list[CheckBox]) -> list[Glyph]:
    """Each joins the line of the word after it, or else of the one before it. One with a letter in it is a frame."""
    glyphs = glyphs[:]
    for box, is_ticked in boxes:
        row = {at: g for at, g in enumerate(glyphs) if g.text and box.top < g.baseline - g.size / 3 < box.bottom}
        gaps = {at: max(g.left - box.right, box.left - g.right) / g.size for at, g in row.items()}
        near = [at for at in sorted(gaps, key=gaps.__getitem__) if gaps[at] < _FARTHEST_LABEL]
        if not near or any(box.left < (row[at].left + row[at].right) / 2 < box.right for at in near):
            continue
        after = next((at for at in near if row[at].left > box.left), None)
        word = row[near[0] if after is None else after]
        sign = word._replace(text=ticked_text(is_ticked).rstrip(), left=box.left, right=box.right, after_space=True)
        if after is None:
            glyphs.insert(near[0] + 1, sign)
        else:
            glyphs[after : after + 1] = sign._replace(right=word.left), word._replace(after_space=True)
    return glyphs
