"""What a page draws besides text: rules, panels and pictures.

Boxes here are in the page's own space, in which y grows upwards, so `top` is the lower edge.
"""

import ctypes
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, around, split

# In points.
_THICKEST_RULE, _SHORTEST_RULE = 2.5, 2
_HAIRLINE, _LARGEST_DOT = 0.1, 12
_LOWEST_FIELD, _HIGHEST_FIELD = 12, 32
_PICTURE_GAP, _SMALLEST_PICTURE = 12, 30

_BACKGROUND_SHARE, _SCAN_SHARE = 0.7, 0.1
_RECTANGLE_SEGMENTS, _TICK_SEGMENTS = (4, 5), 3


class Drawn(NamedTuple):
    """One of a page's objects: a text, a path or an image."""

    handle: Any
    kind: int
    matrix: Any
    """Of the forms that it is in, if any."""

    @property
    def box(self) -> Box:
        sides = [ctypes.c_float() for _ in Box._fields]
        pdfium.FPDFPageObj_GetBounds(self.handle, *sides)
        return self.on_page(Box(*(side.value for side in sides)))

    @property
    def is_path(self) -> bool:
        return bool(self.kind == pdfium.FPDF_PAGEOBJ_PATH)

    @property
    def is_rectangle(self) -> bool:
        return self.is_path and pdfium.FPDFPath_CountSegments(self.handle) in _RECTANGLE_SEGMENTS

    @property
    def is_outline(self) -> bool:
        """Whether it is a stroked path that ends where it began."""
        if not self._is_stroked:
            return False
        last = pdfium.FPDFPath_GetPathSegment(self.handle, pdfium.FPDFPath_CountSegments(self.handle) - 1)
        return bool(pdfium.FPDFPathSegment_GetClose(last))

    @property
    def is_tick(self) -> bool:
        return self._is_stroked and pdfium.FPDFPath_CountSegments(self.handle) == _TICK_SEGMENTS and not self.is_outline

    @property
    def _is_stroked(self) -> bool:
        stroke = ctypes.c_int()
        return bool(pdfium.FPDFPath_GetDrawMode(self.handle, ctypes.c_int(), stroke) and stroke.value)

    def on_page(self, box: Box) -> Box:
        return Box(*self.matrix.on_rect(*box)) if self.matrix else box


class Drawings(NamedTuple):
    rules: list[Box]
    panels: list[Box]
    pictures: list[Box]
    dots: list[Box]
    """Small shapes that may be bullets."""
    fields: list[Box]
    """Outlines as high as a line, in which something may be typed."""
    fill_much: bool


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def ink_of(text_page: Any, index: int) -> Box:
    """Of one character."""
    left, right, low, high = (ctypes.c_double() for _ in range(4))
    pdfium.FPDFText_GetCharBox(text_page, index, left, right, low, high)
    return Box(left.value, low.value, right.value, high.value)


def objects_of(page: Any) -> Iterator[Drawn]:
    """In the order of drawing."""
    indexes = reversed(range(pdfium.FPDFPage_CountObjects(page)))
    waiting = [(pdfium.FPDFPage_GetObject(page, index), None) for index in indexes]
    while waiting:
        handle, outer = waiting.pop()
        if (kind := pdfium.FPDFPageObj_GetType(handle)) != pdfium.FPDF_PAGEOBJ_FORM:
            yield Drawn(handle, kind, outer)
            continue
        pdfium.FPDFPageObj_GetMatrix(handle, own := pdfium.FS_MATRIX())
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer or pypdfium2.PdfMatrix())
        indexes = reversed(range(pdfium.FPDFFormObj_CountObjects(handle)))
        waiting += [(pdfium.FPDFFormObj_GetObject(handle, index), matrix) for index in indexes]


def drawings_of(objects: list[Drawn], page_box: Box) -> Drawings:
    rules, panels, dots, fields = [], [], [], []
    shapes: list[Box] = []
    outlines: list[Box] = []
    pictured = 0.0
    for item in objects:
        if item.kind == pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        box = item.box
        if not item.is_rectangle:
            pictured += box.area
        if _THICKEST_RULE < box.width < _LARGEST_DOT and abs(box.width - box.height) < 1:
            dots.append(box)
        if _LOWEST_FIELD < box.height < min(_HIGHEST_FIELD, box.width / 2) and item.is_outline:
            fields.append(box)
        if min(box.width, box.height) <= _THICKEST_RULE:
            if max(box.width, box.height) >= _SHORTEST_RULE:
                rules.append(box)
        elif box.area > _BACKGROUND_SHARE * page_box.area:
            continue
        elif item.is_rectangle:
            panels.append(box)
            outlines += [box] if item.is_outline else []
        elif shapes and shapes[-1].is_near(box, _PICTURE_GAP):
            shapes[-1] = around([shapes[-1], box])
        else:
            shapes.append(box)
    pictures: list[Box] = []
    for box in [box for box in shapes if max(box.width, box.height) >= _SMALLEST_PICTURE][:MOST_SHAPES]:
        near = [other for other in pictures if other.is_near(box, _PICTURE_GAP)]
        pictures = [other for other in pictures if other not in near] + [around([box, *near])]
    cells = _cells(outlines)
    rules += (side for cell in cells for side in _sides(cell))
    fields = list(filterfalse(set(cells).__contains__, fields))
    return Drawings(rules, panels, pictures, dots[:MOST_SHAPES], fields, pictured > _SCAN_SHARE * page_box.area)


def _cells(outlines: list[Box]) -> list[Box]:
    """Some programs draw a table as rectangles, each of which touches the next."""
    rows = split(outlines, lambda last, box: abs(box.left - last.right) > _THICKEST_RULE or box.top != last.top)
    return [box for row in rows if len(row) > 1 for box in row]


def _sides(box: Box) -> Iterator[Box]:
    yield from (box._replace(top=height, bottom=height + _HAIRLINE) for height in (box.top, box.bottom))
    yield from (box._replace(left=side, right=side + _HAIRLINE) for side in (box.left, box.right))
