"""Finding text that is in a file but that no reader sees: off the page, tiny, colourless, or under a box."""

import ctypes
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, groupby
from math import inf
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.drawings import Drawn, address
from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, Character, around

_SMALLEST_LEGIBLE = 1.5
"""In points."""
_LOWEST_LINE = 0.8
"""In ems."""
# Of 255.
_PALE, _LEAST_CONTRAST = 235, 10
_RENDERED_PIXELS = 1200
_BANDS = 60
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_OPTIONAL_CONTENT = "OC\0".encode("utf-16-le")

_Colour = tuple[int, ...]


class _Cover(NamedTuple):
    """A shape or an image, which may hide the text that is drawn before it, or in its colour."""

    box: Box
    order: int
    colour: _Colour | None
    is_image: bool = False


class HiddenText:
    """The page is rendered only where there is cause to suspect some text. A scan's invisible text is not hidden, as
    the picture shows it."""

    def __init__(self, page: Any, objects: list[Drawn], annotations: list[Box]) -> None:
        self.found: list[Character] = []
        self._page = page
        self._page_box = Box(*page.get_bbox())
        self._latest_ocr = Box(-inf, -inf, -inf, -inf)
        self._texts: dict[int, tuple[int, Drawn]] = {}
        self._covers: dict[int, list[_Cover]] = defaultdict(list)
        """For each band of the page."""
        for order, item in enumerate(objects):
            if item.kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self._texts[address(item.handle)] = order, item
            elif item.kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self._add(_Cover(item.box, order, None, is_image=True))
            elif item.kind == pdfium.FPDF_PAGEOBJ_SHADING:
                self._add(_Cover(item.box, order, ()))
            elif item.kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add(_Cover(item.box, order, _colour(item.handle) if _is_filled(item.handle) else None))
        for box in annotations:
            self._add(_Cover(box, len(objects), None))

    def _add(self, cover: _Cover) -> None:
        if min(cover.box.width, cover.box.height) > 2 * _SMALLEST_LEGIBLE:
            for band in range(self._band(cover.box.top), self._band(cover.box.bottom) + 1):
                if len(self._covers[band]) < MOST_SHAPES:
                    self._covers[band].append(cover)

    def _band(self, height: float) -> int:
        share = (height - self._page_box.top) / (self._page_box.height or 1)
        return int(_BANDS * min(max(share, 0), 1))

    def among(self, text_object: Any, characters: list[Character], size: float) -> set[int]:
        """The indexes of those of its characters that are hidden."""
        whole = around(each.box for each in characters)
        order, item = self._texts.get(address(text_object), (0, None))
        colour = _colour(text_object)
        is_away = not self._page_box.is_near(whole, 0) or item is not None and _is_cropped(item, whole)
        everything = set(range(len(characters)))
        hidden = everything if is_away or size < _SMALLEST_LEGIBLE else set()
        suspects = [everything] if _may_be_invisible(text_object, colour) else []
        covers = [c for c in self._covers[self._band((whole.top + whole.bottom) / 2)] if c.box.is_near(whole, 0)]
        above = [cover for cover in covers if cover.order > order]
        # A scan's text leaves no trace either, whether it is unpainted or under the picture.
        is_painted_over = (
            not suspects and any(c.colour is not None for c in above) and not any(c.is_image for c in above)
        )
        is_white = _is_white(colour) and not any(cover.is_image for cover in covers)
        is_ocr = pdfium.FPDFTextObj_GetTextRenderMode(text_object) in _UNPAINTED and any(c.is_image for c in covers)
        # Some scanners set their text wider than its ink, so that a line runs on over bare paper.
        if is_ocr and not above and self._latest_ocr.is_near(_middle(whole), 2 * size):
            is_level = self._latest_ocr.shared_height(_middle(whole)) > 0
            suspects = [] if is_level and _is_mostly_white(_pixels(self._rendering, whole)) else suspects
        white_words = _words(range(len(characters)), characters) if is_white else []
        suspects += white_words
        bars: dict[frozenset[int], Box] = {}
        for cover in covers:
            if cover.order > order or cover.colour == colour:
                under = [at for at, each in enumerate(characters) if cover.box.holds(_middle(each.box))]
                # A shape may not fill its box. A scan's words may lie a little off their ink.
                parts = [set(under), *([] if cover.is_image else _words(under, characters))]
                suspects += parts
                bars |= dict.fromkeys(map(frozenset, parts) if cover.colour else (), cover.box)
        for indexes in map(set, dict.fromkeys(map(frozenset, suspects))):
            if indexes - hidden:
                box = around(characters[at].box for at in indexes)
                if box.height < _LOWEST_LINE * size:  # A box that fits a dash or an `l` tightly holds nothing but ink.
                    box = Box(box.left, box.top - 1, box.right, box.bottom + 1)
                elif any(characters[at].text.isalnum() for at in indexes):  # A comma has no ink in its middle.
                    box = _middle(box)
                if bar := bars.get(frozenset(indexes)):
                    box = _clear_of_edges(box, bar)
                if (
                    self._is_blank(box)
                    or is_painted_over
                    and self._leaves_no_trace(box)
                    or indexes in white_words
                    and self._is_white_on_white(box)
                ):
                    hidden |= indexes
        self._latest_ocr = whole if is_ocr and not hidden else self._latest_ocr
        self.found += [characters[at] for at in sorted(hidden)]
        return hidden

    def _is_blank(self, box: Box) -> bool:
        """Whether a reader sees one even colour there."""
        seen = _pixels(self._rendering, box)
        return not seen.size or int((seen.max(axis=(0, 1)) - seen.min(axis=(0, 1))).max()) < _LEAST_CONTRAST

    def _leaves_no_trace(self, box: Box) -> bool:
        """Whether the page looks the same there without its text, as under a gradient or a pattern."""
        return bool((_pixels(self._rendering, box) == _pixels(self._textless_rendering, box)).all())

    def _is_white_on_white(self, box: Box) -> bool:
        """Though a rule or other text crosses it. Text with an outline or a pattern darkens the page."""
        seen = _pixels(self._rendering, box)
        if not _is_mostly_white(seen):
            return False
        ground = _pixels(self._rendering_without_white_text, box)
        return _is_mostly_white(ground) and int((ground.astype(int) - seen).max()) < _LEAST_CONTRAST

    @cached_property
    def _rendering(self) -> tuple[Any, Any]:
        return self._render([])

    @cached_property
    def _textless_rendering(self) -> tuple[Any, Any]:
        return self._render([item.handle for _, item in self._texts.values()])

    @cached_property
    def _rendering_without_white_text(self) -> tuple[Any, Any]:
        return self._render([item.handle for _, item in self._texts.values() if _is_white(_colour(item.handle))])

    def _render(self, without: list[Any]) -> tuple[Any, Any]:
        modes = [(handle, pdfium.FPDFTextObj_GetTextRenderMode(handle)) for handle in without]
        for handle in without:
            pdfium.FPDFTextObj_SetTextRenderMode(handle, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        bitmap = self._page.render(scale=_RENDERED_PIXELS / max(self._page.get_size()), may_draw_forms=False)
        for handle, mode in modes:
            pdfium.FPDFTextObj_SetTextRenderMode(handle, mode)
        return bitmap, bitmap.get_posconv(self._page)


def _pixels(rendering: tuple[Any, Any], box: Box) -> Any:
    bitmap, places = rendering
    columns, rows = zip(places.to_bitmap(box.left, box.top), places.to_bitmap(box.right, box.bottom), strict=True)
    return bitmap.to_numpy()[max(0, min(rows)) : max(0, *rows) + 1, max(0, min(columns)) : max(0, *columns) + 1]


def _is_mostly_white(pixels: Any) -> bool:
    return bool((pixels.min(axis=2) > 255 - _LEAST_CONTRAST).mean() > 0.5)


def _is_white(colour: _Colour) -> bool:
    """And opaque."""
    return min(colour) > 255 - _LEAST_CONTRAST


def _words(indexes: Iterable[int], characters: list[Character]) -> list[set[int]]:
    numbers = list(accumulate(each.after_space for each in characters))
    return [set(word) for _, word in groupby(indexes, numbers.__getitem__)]


def _middle(box: Box) -> Box:
    """Without the edges, where a neighbour's ink may reach."""
    edge = min(box.width, box.height) / 6
    return Box(box.left + edge, box.top + box.height / 4, box.right - edge, box.bottom - box.height / 4)


def _clear_of_edges(box: Box, bar: Box) -> Box:
    """A highlight fits its letters so tightly that the paper beside it would count as their contrast."""
    left, right = (min(max(x, bar.left + _SMALLEST_LEGIBLE), bar.right - _SMALLEST_LEGIBLE) for x in box[::2])
    top, bottom = (min(max(y, bar.top + _SMALLEST_LEGIBLE), bar.bottom - _SMALLEST_LEGIBLE) for y in box[1::2])
    return Box(left, top, right, bottom)


def _colour(handle: Any) -> _Colour:
    """Red, green, blue and opacity."""
    channels = [ctypes.c_uint() for _ in "rgba"]
    is_known = pdfium.FPDFPageObj_GetFillColor(handle, *channels)
    return tuple(channel.value for channel in channels) if is_known else (0, 0, 0, 255)


def _is_filled(path: Any) -> bool:
    pdfium.FPDFPath_GetDrawMode(path, fill := ctypes.c_int(), ctypes.c_int())
    return bool(fill.value != pdfium.FPDF_FILLMODE_NONE)


def _may_be_invisible(text_object: Any, colour: _Colour) -> bool:
    *lights, opacity = colour
    if min(lights) >= _PALE or opacity <= 255 - _PALE:
        return True
    if pdfium.FPDFTextObj_GetTextRenderMode(text_object) in _UNPAINTED:
        return True
    marks = (pdfium.FPDFPageObj_GetMark(text_object, at) for at in range(pdfium.FPDFPageObj_CountMarks(text_object)))
    return any(map(_is_layer, marks))


def _is_layer(mark: Any) -> bool:
    name = (ctypes.c_ushort * len("OC\0"))()
    pdfium.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
    return bytes(name) == _OPTIONAL_CONTENT


def _is_cropped(item: Drawn, text: Box) -> bool:
    """By a clipping path. A figure that was cut from another page may bring the rest of that page's text with it."""
    text = _middle(text)._replace(left=text.left, right=text.right)  # A browser's next page may show letters' tails.
    clip = pdfium.FPDFPageObj_GetClipPath(item.handle)
    for path in range(pdfium.FPDFClipPath_CountPaths(clip) if clip else 0):
        corners = []
        for index in range(min(pdfium.FPDFClipPath_CountPathSegments(clip, path), MOST_SHAPES)):
            x, y = ctypes.c_float(), ctypes.c_float()
            pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            corners.append(Box(x.value, y.value, x.value, y.value))
        if 0 < len(corners) < MOST_SHAPES and not item.on_page(around(corners)).is_near(text, 0):
            return True
    return False
