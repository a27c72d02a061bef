"""PDF: PDFium gives each page's lines, and their places and sizes show the paragraphs and headings."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from rsttools.core.document import Document
from rsttools.formats.documents.pdftext import MAX_PDF_TEXT, printed_document
from rsttools.formats.source import Line, Source

MAX_PDF = 500_000_000
"""In bytes."""
MAX_PAGES = 10_000

# PDFium joins a word that a line's end cuts, and marks where the hyphen was.
_CUT = "\x02\ufffe"
_LINE = re.compile(f"[^\\s][^\\r\\n{_CUT}]*[{_CUT}]?")
_UNPRINTED = re.compile("[\x00-\x1f\ud800-\udfff]")
_PARAGRAPH_GAP, _HEADING_SIZE = 1.3, 1.15
_LONGEST_HEADING = 120
_FIELDS = {"Title": "title", "Author": "author", "Subject": "subject", "Keywords": "keywords"}
_ONE_AT_A_TIME = threading.Lock()


class _PlacedLine(NamedTuple):
    text: str
    baseline: float
    size: float


def read(source: Source) -> Iterator[Document]:
    import pypdfium2

    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(source.content(MAX_PDF)) as pdf:
            pages = list(_pages(source, pdf))
            fields = pdf.get_metadata_dict(skip_empty=True)
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        cause = "has a password" if "password" in str(error).lower() else "is damaged or cut short"
        raise source.error(f"this PDF {cause}, so it cannot be read") from error
    if not any(pages):
        raise source.error("its pages have no text, as in a scan; give it some with OCR, such as ocrmypdf")
    if blank := [number for number, page in enumerate(pages, 1) if not page]:
        source.warn(f"{len(blank)} of its pages have no text, such as page {blank[0]}; a scanned page needs OCR")
    for document in printed_document(source, *_numbered(pages), has_lines=False):
        document.meta = {name: fields[key] for key, name in _FIELDS.items() if key in fields}
        yield document


def _pages(source: Source, pdf: Any) -> Iterator[list[_PlacedLine]]:
    if len(pdf) > MAX_PAGES:
        raise source.error(f"it has more pages than the limit of {MAX_PAGES:,}; split it into several")
    room = MAX_PDF_TEXT
    for page in pdf:
        text_page = page.get_textpage()
        if (room := room - text_page.count_chars()) < 0:
            raise source.error(f"its text is longer than the limit of {MAX_PDF_TEXT:,} characters")
        yield list(_lines(text_page))
        page.close()


def _lines(text_page: Any) -> Iterator[_PlacedLine]:
    from pypdfium2.raw import FPDFText_GetUnicode

    # A character at a time, so that each one's index is PDFium's.
    text = "".join(chr(min(FPDFText_GetUnicode(text_page.raw, at), 0x10FFFF)) for at in range(text_page.count_chars()))
    for found in _LINE.finditer(text):
        last = found.start() + len(found[0].rstrip()) - 1
        boxes = [text_page.get_charbox(at, loose=True) for at in (found.start(), last)]
        whole = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if words := _UNPRINTED.sub(" ", re.sub(f"[{_CUT}]", "-", whole)).split():
            yield _PlacedLine(" ".join(words), boxes[0][1], round(min(top - bottom for _, bottom, _, top in boxes), 1))


def _numbered(pages: list[list[_PlacedLine]]) -> tuple[list[list[Line]], dict[int, int]]:
    """As `pdftotext` would number the lines, with a blank one at each gap; and the level of each heading's line."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    ((body, _),) = sizes.most_common(1)
    large = sorted((size for size in sizes if size > _HEADING_SIZE * body), reverse=True)
    drops = [a.baseline - b.baseline for page in pages for a, b in pairwise(page) if a.baseline - b.baseline > body / 2]
    leading = min(median_low(drops) if drops else body, 2 * body)
    numbered, levels, number = [], {}, 0
    for page in pages:
        lines = []
        for above, line in pairwise(page[:1] + page):
            number += 2 if above.baseline - line.baseline > _PARAGRAPH_GAP * leading * max(1, line.size / body) else 1
            lines.append(Line(number, line.text))
            if line.size in large and len(line.text) <= _LONGEST_HEADING and any(map(str.isalpha, line.text)):
                levels[number] = large.index(line.size) + 1
        numbered.append(lines)
    return numbered, levels
