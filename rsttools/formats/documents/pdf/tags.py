"""A tagged file's structure tree, which says what each piece of a page's text is."""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.layout import Tag

_ROLES = {"Title", "H", "H1", "H2", "H3", "H4", "H5", "H6", "Table", "Caption", "Note", "FENote", "LI", "Figure"}
_LONGEST_NAME = 128


def tags_by_content(page: Any) -> dict[int, Tag]:
    """For each id of marked content on the page."""
    tags: dict[int, Tag] = {}
    if not (tree := pdfium.FPDF_StructTree_GetForPage(page)):
        return tags
    roots = range(pdfium.FPDF_StructTree_CountChildren(tree))
    waiting = [(pdfium.FPDF_StructTree_GetChildAtIndex(tree, index), Tag("", 0)) for index in roots]
    count = 0
    while waiting:
        element, tag = waiting.pop()
        if not element:
            continue
        count += 1
        children = [
            (
                pdfium.FPDF_StructElement_GetChildAtIndex(element, index),
                pdfium.FPDF_StructElement_GetChildMarkedContentID(element, index),
            )
            for index in range(pdfium.FPDF_StructElement_CountChildren(element))
        ]
        # InDesign may give a table another name.
        has_rows = not tag.table and any(child and _kind(child) == "TR" for child, _ in children[:1])
        kind = "Table" if has_rows else _kind(element)
        if kind in _ROLES and (tag.kind != "Table" or kind == "Caption"):
            tag = Tag(kind, count, table=count if kind == "Table" else 0)
        elif kind == "TR":
            tag = tag._replace(row=count)
        elif kind == "P" and tag.kind not in ("Table", "LI") or kind in ("TD", "TH", "TOCI"):
            tag = tag._replace(kind=tag.kind or "P", element=count)
        if kind == tag.kind == "P" and children:
            # PDFium counts the children on other pages, but gives none of them.
            first, last = (not child and content < 0 for child, content in (children[0], children[-1]))
            tag = tag._replace(began_earlier=first, ends_later=last)
        for child, content in children:
            if child:
                waiting.append((child, tag))
            elif tag.kind and content >= 0:
                tags[content] = tag
    pdfium.FPDF_StructTree_Close(tree)
    return tags


def tag_of(text_object: Any, tags: dict[int, Tag]) -> Tag | None:
    if not tags:
        return None
    content = pdfium.FPDFPageObj_GetMarkedContentID(text_object)
    return Tag("Artifact", 0) if content < 0 else tags.get(content)


def _kind(element: Any) -> str:
    name = ctypes.create_string_buffer(_LONGEST_NAME)
    pdfium.FPDF_StructElement_GetType(element, name, _LONGEST_NAME)
    return name.raw.decode("utf-16-le", "replace").partition("\0")[0]
