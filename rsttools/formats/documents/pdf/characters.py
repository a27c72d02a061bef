"""A page's characters as PDFium gives them, each with its place and its font."""

import ctypes
import math
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.drawings import address
from rsttools.formats.documents.pdf.hidden import HiddenText
from rsttools.formats.documents.pdf.layout import Box, Font, Tag
from rsttools.formats.documents.pdf.tags import tag_of, tags_by_content

_MOST_SKEW = 6
"""In degrees, as in a scan."""

_BOLD = re.compile(
    r"bold|black|heavy|demi|semib|medi(?!c)|[-.+,_](?:b|bi|bd|bdit|bdcn|sb|md)\b|^(?:cm|sf|ec)\w*bx|^cmb\d", re.I
)
_ITALIC = re.compile(r"ital|obli|slant|[-.+,_](?:i|bi)\b|(?-i:It)\b|^(?:cm|sf|ec)\w*(?:ti|sl)\d", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|(?<!uni)code|^(?:cm|sf|ec|tx|t1x)\w*tt", re.I
)
_SUBSET = re.compile(r"^[A-Z]{6}\+|\+[0-9a-f]{2}$")
_FIXED_PITCH_FLAG, _ITALIC_FLAG, _FORCE_BOLD_FLAG = 1, 1 << 6, 1 << 18
_LONGEST_NAME = 256
_CUT_HYPHEN = (0x02, 0xFFFE)
"""What PDFium puts for a hyphen at the end of a line."""


class Direction(IntEnum):
    """In which a text runs, as quarter turns to the left."""

    RIGHT, UP, LEFT, DOWN, ASKEW = range(5)


class Character(NamedTuple):
    text: str
    x: float
    y: float
    box: Box
    after_space: bool


class Run(NamedTuple):
    """The characters of one text object, which share their style."""

    characters: list[Character]
    direction: Direction
    size: float
    font: Font
    tag: Tag | None


def runs_of(page: Any, hidden_text: HiddenText) -> Iterator[Run]:
    text_page = page.get_textpage()
    tags = tags_by_content(page)
    fonts: dict[int, Font] = {}
    for _, group in groupby(_characters(text_page.raw), key=lambda found: found[0]):
        _, indexes, characters = zip(*group, strict=True)
        text_object = pdfium.FPDFText_GetTextObject(text_page.raw, indexes[0])
        direction, size = _direction_and_size(text_page.raw, indexes[0])
        handle = pdfium.FPDFTextObj_GetFont(text_object)
        font = fonts.get(address(handle)) or fonts.setdefault(address(handle), _font(handle))
        if not font.name:
            size = _apparent_size(characters, size)
        if pdfium.FPDFTextObj_GetTextRenderMode(text_object) == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE:
            font = font._replace(is_bold=True)
        hidden = hidden_text.among(text_object, [(character.text, character.box) for character in characters], size)
        shown = [character._replace(text="") if at in hidden else character for at, character in enumerate(characters)]
        yield Run(shown, direction, round(size, 1) or 0.1, font, tag_of(text_object, tags))


def _characters(text_page: Any) -> Iterator[tuple[int, int, Character]]:
    """But for white space. Each comes with its text object's address and its index."""
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    after_space, high_surrogate = False, 0
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        if 0xD800 <= code < 0xDC00:
            high_surrogate = code
            continue
        if 0xDC00 <= code < 0xE000 and high_surrogate:
            code = 0x10000 + (high_surrogate - 0xD800 << 10) + code - 0xDC00
        high_surrogate = 0
        if code in _CUT_HYPHEN and pdfium.FPDFText_IsHyphen(text_page, index):
            text = "-"
        elif code <= 0x10FFFF and chr(code).isspace():
            after_space |= chr(code) not in "\r\n"
            continue
        else:
            text = chr(code) if 0x20 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"
        if text_object := address(pdfium.FPDFText_GetTextObject(text_page, index)):
            pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
            pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
            place = Box(box.left, box.bottom, box.right, box.top)
            yield text_object, index, Character(text, x.value, y.value, place, after_space)
            after_space = False


def _direction_and_size(text_page: Any, index: int) -> tuple[Direction, float]:
    pdfium.FPDFText_GetMatrix(text_page, index, matrix := pdfium.FS_MATRIX())
    size = pdfium.FPDFText_GetFontSize(text_page, index)
    angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    turns = round(angle / 90)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return Direction(turns % 4) if abs(angle - 90 * turns) <= _MOST_SKEW else Direction.ASKEW, abs(size) * scale


def _apparent_size(characters: tuple[Character, ...], stated: float) -> float:
    """A font of bitmaps, which has no name, may state its size in any unit."""
    apparent = 2 * median(character.box.width for character in characters)
    return stated if stated > apparent / 4 else apparent


def _font(handle: Any) -> Font:
    buffer = ctypes.create_string_buffer(_LONGEST_NAME)
    pdfium.FPDFFont_GetBaseFontName(handle, buffer, _LONGEST_NAME)
    name = _SUBSET.sub("", buffer.value.decode("latin-1"))
    flags = max(0, pdfium.FPDFFont_GetFlags(handle))
    is_bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG)
    return Font(
        name,
        is_bold,
        bool(_ITALIC.search(name) or flags & _ITALIC_FLAG),
        bool(_MONOSPACED.search(name) or flags & _FIXED_PITCH_FLAG),
    )
