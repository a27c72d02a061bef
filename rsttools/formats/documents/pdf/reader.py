"""PDF, through PDFium. `layout.py` names the things on a page, and `structure.py` has the steps that read them."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rsttools.core.document import Document
from rsttools.formats.documents.pdf.assembly import assembled
from rsttools.formats.documents.pdf.blocks import body_of
from rsttools.formats.documents.pdf.gibberish import unreadable_lines
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import Line, Page
from rsttools.formats.documents.pdf.margins import margin_lines
from rsttools.formats.documents.pdf.structure import blocks_of
from rsttools.formats.source import Source

MAX_PDF = 500_000_000
"""In bytes."""
MAX_PAGES = 10_000
MAX_PDF_TEXT = 10_000_000
"""In characters."""

_FIELDS = ("Title", "Author", "Subject", "Keywords")
_QUOTED = 30
_SCAN = "its pages have no text, as in a scan; give it some with OCR, such as ocrmypdf"
_ONE_AT_A_TIME = threading.Lock()


def read(source: Source) -> Iterator[Document]:
    pages, meta = _opened(source)
    if not any(page.lines for page in pages):
        raise source.error(_SCAN)
    if hidden := {page.number: page.hidden_letters for page in pages if page.hidden_letters}:
        source.warn(f"left out {sum(hidden.values())} letters that no reader sees, such as on page {min(hidden)}")
    _leave_out_gibberish(source, pages)
    body = body_of(pages)
    running = margin_lines(pages, body)
    _check_for_scans(source, pages, set(running))
    if 0 < len(running) < sum(len(page.lines) for page in pages):
        example = max((line.text for line in running), key=len)
        source.note_once("pdftext", f"left out {len(running)} running heads and page numbers, such as {example!r}")
        _leave_out(running, pages)
    spelling = Spelling([line.text for page in pages for line in sorted(page.lines, key=lambda line: line.drawn)])
    document = assembled(source.id, blocks_of(pages, body, spelling), spelling)
    document.meta = meta
    yield document


def _opened(source: Source) -> tuple[list[Page], dict[str, Any]]:
    import pypdfium2

    from rsttools.formats.documents.pdf.pages import read_pages

    meta = {}
    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(source.content(MAX_PDF)) as pdf:
            _check_limits(source, pdf)
            for field in _FIELDS:
                with suppress(UnicodeError):
                    if value := pdf.get_metadata_value(field):
                        meta[field.lower()] = value
            return list(read_pages(pdf)), meta
    except pypdfium2.PdfiumError as error:
        cause = "has a password" if "password" in str(error).lower() else "is damaged or cut short"
        raise source.error(f"this PDF {cause}, so it cannot be read") from error


def _check_limits(source: Source, pdf: Any) -> None:
    if len(pdf) > MAX_PAGES:
        raise source.error(f"it has more pages than the limit of {MAX_PAGES:,}; split it into several")
    room = MAX_PDF_TEXT
    for page in pdf:
        if (room := room - page.get_textpage().count_chars()) < 0:
            raise source.error(f"its text is longer than the limit of {MAX_PDF_TEXT:,} characters")
        page.close()


def _leave_out_gibberish(source: Source, pages: list[Page]) -> None:
    lines = [line for page in pages for line in page.lines]
    if unreadable := unreadable_lines(lines):
        example = max(unreadable, key=lambda line: len(line.text))
        cause = (
            f"fonts map their letters to gibberish, such as {example.text[:_QUOTED]!r} on page {example.page}; "
            "give it new text with OCR, such as ocrmypdf --force-ocr"
        )
        if 2 * len(unreadable) > len(lines):
            raise source.error(f"its {cause}")
        source.warn(f"left out {len(unreadable)} lines whose {cause}")
        _leave_out(unreadable, pages)


def _check_for_scans(source: Source, pages: list[Page], running: set[Line]) -> None:
    """A scan may have been stamped with a page number or a library's name."""
    with_text = {page.number for page in pages if not running.issuperset(page.lines)}
    scanned = sorted({page.number for page in pages if page.is_pictured} - with_text)
    if scanned and not with_text:
        raise source.error(_SCAN)
    if scanned:
        source.warn(f"{len(scanned)} of its pages have no text, such as page {scanned[0]}; a scanned page needs OCR")


def _leave_out(lines: list[Line], pages: list[Page]) -> None:
    left_out = set(lines)
    for page in pages:
        page.lines = [line for line in page.lines if line not in left_out]
