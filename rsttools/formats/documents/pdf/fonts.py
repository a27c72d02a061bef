"""What a font's name and flags say about it."""

import ctypes
import re
from typing import Any

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.drawings import address
from rsttools.formats.documents.pdf.layout import Font

_BOLD = re.compile(
    r"bold|black|heavy|demi|semib|medi(?!c)|[-.+,_](?:b|bi|bd|bdit|bdcn|sb|md)\b|^(?:cm|sf|ec)\w*bx|^cmb\d", re.I
)
_ITALIC = re.compile(r"ital|obli|slant|[-.+,_](?:i|bi)\b|(?-i:It)\b|^(?:cm|sf|ec)\w*(?:ti|sl)\d", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|bookmastergothic|lettergothic|nimbusmon"
    r"|(?<!uni)code|^(?:cm|sf|ec|tx|t1x)\w*tt|^(?:sf|ec)[is]t\d",
    re.I,
)
_SUBSET = re.compile(r"^[A-Z]{6}\+|\+[0-9a-f]{2}$")
_FIXED_PITCH_FLAG, _ITALIC_FLAG, _FORCE_BOLD_FLAG = 1, 1 << 6, 1 << 18
_LONGEST_NAME = 256


def font_at(text_page: Any, index: int) -> Font:
    return font_of(_handle_at(text_page, index))


def font_id_at(text_page: Any, index: int) -> int:
    """Tells apart fonts of bitmaps too, which have no names."""
    return address(_handle_at(text_page, index))


def _handle_at(text_page: Any, index: int) -> Any:
    return pdfium.FPDFTextObj_GetFont(pdfium.FPDFText_GetTextObject(text_page, index))


def font_of(handle: Any) -> Font:
    pdfium.FPDFFont_GetBaseFontName(handle, buffer := ctypes.create_string_buffer(_LONGEST_NAME), _LONGEST_NAME)
    name = _SUBSET.sub("", buffer.value.decode("latin-1"))
    flags = max(0, pdfium.FPDFFont_GetFlags(handle))
    is_bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG)
    return Font(
        name,
        is_bold,
        bool(_ITALIC.search(name) or flags & _ITALIC_FLAG),
        bool(_MONOSPACED.search(name) or flags & _FIXED_PITCH_FLAG),
    )
