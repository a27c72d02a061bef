"""PDF, through PDFium. `layout.py` names the things on a page, and `structure.py` has the steps that read them."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from rsttools.core.document import Document
from rsttools.formats.documents.completeness import NOT_INCLUDED, quotation, warn_quoting
from rsttools.formats.documents.pdf.assembly import assembled
from rsttools.formats.documents.pdf.blocks import body_of
from rsttools.formats.documents.pdf.calls import mend_isotopes, mend_skipped_marks
from rsttools.formats.documents.pdf.gibberish import misspelt_arabic, unreadable_lines
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.initials import part_initials_by_spelling
from rsttools.formats.documents.pdf.layout import Line, Omission, Page
from rsttools.formats.documents.pdf.losses import has_broken_stream, lacks_a_page, warn_of_losses, warn_of_omissions
from rsttools.formats.documents.pdf.margins import is_in_margin, margin_lines
from rsttools.formats.documents.pdf.notes import without_balloons
from rsttools.formats.documents.pdf.running_heads import page_number, warn_of_running
from rsttools.formats.documents.pdf.structure import blocks_of, with_interviews, with_whole_tables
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
    pages, meta, programs = _opened(source)
    _leave_out_overlays(pages)
    warn_of_omissions(source, pages)
    if not any(page.lines for page in pages):
        raise source.error(_SCAN)
    unreadable = _leave_out_gibberish(source, pages)
    body = body_of(pages)
    running = margin_lines(pages, body)
    _check_for_scans(source, pages, set(running), body.size)
    if 0 < len(running) < sum(len(page.lines) for page in pages):
        warn_of_running(source, [line.text for line in running])
        _leave_out(running, pages)
    unsure = part_initials_by_spelling([line for page in pages for line in page.lines])
    warn_quoting(source, "a drop capital may be a word of its own here", unsure)
    lines = [line for page in pages for line in sorted(page.lines, key=lambda line: line.drawn)]
    mend_skipped_marks(lines)
    mend_isotopes(lines)
    spelling = _spelling(lines, programs)
    blocks, headers = with_whole_tables(blocks_of(pages, body, spelling))
    warn_quoting(source, "left out the header rows that a table repeats on later pages", dict.fromkeys(headers))
    blocks, comments = without_balloons(list(with_interviews(blocks)))
    warn_quoting(source, "left out the comments and changes that are printed in the margin", comments)
    document = assembled(source.id, blocks, spelling)
    document.meta = meta
    warn_of_losses(source, pages, document.text, [line.text for line in running + unreadable] + headers + comments)
    yield document


def _spelling(lines: list[Line], programs: list[str]) -> Spelling:
    last_in_italics = [
        line.text
        for line, below in pairwise(lines)
        if line.ends_in_italics and not below.lead_font.is_italic and below.page == line.page
    ]
    cut = {
        line.text for line, below in pairwise(lines) if line.ends_in_word and 4 * line.box.width > 3 * below.box.width
    }
    return Spelling([line.text for line in lines], programs, last_in_italics, cut)


def _opened(source: Source) -> tuple[list[Page], dict[str, Any], list[str]]:
    """With its metadata, and the names of the programs that made it."""
    import pypdfium2

    from rsttools.formats.documents.pdf.pages import read_pages

    meta, content = {}, source.content(MAX_PDF)
    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(content) as pdf:
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
                raise source.error("it is a dynamic XFA form, which only Adobe Reader shows; print it to a PDF there")
            _check_limits(source, pdf)
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()  # This draws the answers that a program filled in and did not draw.
            if names := [pdf.get_attachment(index).get_name() for index in range(pdf.count_attachments())]:
                source.warn(NOT_INCLUDED.format(quotation(", ".join(names))))
            for field in (*_FIELDS, "Creator", "Producer"):
                with suppress(UnicodeError):
                    if value := pdf.get_metadata_value(field):
                        meta[field.lower()] = value
            pages = list(read_pages(pdf, meta.get("producer", "")))
            is_encrypted = pypdfium2.raw.FPDF_GetSecurityHandlerRevision(pdf) >= 0
    except pypdfium2.PdfiumError as error:
        if b"%PDF" not in content:
            raise source.error("it is not a PDF" if content else "it is empty") from error
        cause = "has a password" if "password" in str(error).lower() else "is damaged or cut short"
        raise source.error(f"this PDF {cause}, so it cannot be read") from error
    has_blank = not all(page.lines for page in pages)
    if not is_encrypted and has_broken_stream(content) or has_blank and lacks_a_page(content):
        source.warn("part of this PDF is damaged, so some of its text may be missing; get another copy")
    return pages, meta, [meta.pop("creator", ""), meta.pop("producer", "")]


def _check_limits(source: Source, pdf: Any) -> None:
    if len(pdf) > MAX_PAGES:
        raise source.error(f"it has more pages than the limit of {MAX_PAGES:,}; split it into several")
    room = MAX_PDF_TEXT
    for page in pdf:
        if (room := room - page.get_textpage().count_chars()) < 0:
            raise source.error(f"its text is longer than the limit of {MAX_PDF_TEXT:,} characters")
        page.close()


def _leave_out_overlays(pages: list[Page]) -> None:
    """A slide that is shown step by step is printed once for each step."""

    def lines(page: Page) -> Counter[tuple[str, float]]:
        return Counter(
            (line.text.removeprefix("• "), line.size) for line in page.lines if page_number(line.text) != page.number
        )

    for page, following in pairwise(pages):
        if page.box.width > page.box.height and lines(page) and lines(page) <= lines(following):
            text = " ".join(line.text for line in page.lines)
            page.omissions = [Omission("slides that the next one repeats", text)]
            page.lines, page.stamps, page.printed, page.is_pictured = [], [], "", False


def _leave_out_gibberish(source: Source, pages: list[Page]) -> list[Line]:
    lines = [line for page in pages for line in page.lines]
    advice = "its fonts seem to map some letters to gibberish, which OCR such as ocrmypdf --force-ocr would mend"
    warn_quoting(source, advice, misspelt_arabic(lines))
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
    return unreadable


def _check_for_scans(source: Source, pages: list[Page], running: set[Line], body_size: float) -> None:
    """A scan may have been stamped with a page number or a library's name."""
    if any(page.is_pictured for page in pages) and all(running.issuperset(page.lines) for page in pages):
        raise source.error(_SCAN)
    with_text = {
        page.number
        for page in pages
        for line in page.lines
        if line not in running and (line.size > body_size or not is_in_margin(line, page))
    }
    if scanned := sorted({page.number for page in pages if page.is_pictured} - with_text):
        source.warn(f"{len(scanned)} of its pages have no text, such as page {scanned[0]}; a scanned page needs OCR")


def _leave_out(lines: list[Line], pages: list[Page]) -> None:
    left_out = set(lines)
    for page in pages:
        page.lines = [line for line in page.lines if line not in left_out]
