"""What was added on top of a page: a form's answers, which are content, and comments, which are not."""

import ctypes
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.layout import Box

_SHAPES = {getattr(pdfium, f"FPDF_ANNOT_{name}") for name in ("SQUARE", "CIRCLE", "POLYGON", "INK", "HIGHLIGHT")}
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


class Annotations(NamedTuple):
    shapes: list[Box]
    """Which may black out the text under them."""
    text_boxes: list[str]
    """Which are taken for comments, though some people fill in forms with them."""
    has_answers: bool


def print_answers(page: Any) -> Annotations:
    """Make fields and typewritten text part of the page, for the next time that it is loaded."""
    shapes: list[Box] = []
    text_boxes: list[str] = []
    has_answers = False
    for index in reversed(range(pdfium.FPDFPage_GetAnnotCount(page))):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        is_seen = not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN
        is_typed = _string(annotation, b"IT").lower() == "freetexttypewriter"
        is_answer = kind == pdfium.FPDF_ANNOT_WIDGET or is_typed and pdfium.FPDFAnnot_HasKey(annotation, b"AP")
        if is_seen and is_answer:
            has_answers = True
        elif is_seen and kind in _SHAPES:
            pdfium.FPDFAnnot_GetRect(annotation, place := pdfium.FS_RECTF())
            shapes.append(Box(place.left, place.bottom, place.right, place.top))
        elif is_seen and kind == pdfium.FPDF_ANNOT_FREETEXT:
            text_boxes.insert(0, _string(annotation, b"Contents"))
        pdfium.FPDFPage_CloseAnnot(annotation)
        if not (is_seen and (is_answer or kind in _SHAPES)):
            pdfium.FPDFPage_RemoveAnnot(page, index)
    if has_answers:
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
    return Annotations(shapes, text_boxes, has_answers)


def _string(annotation: Any, key: bytes) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    pdfium.FPDFAnnot_GetStringValue(annotation, key, units, size)
    return bytes(units)[:-2].decode("utf-16-le", "replace")
