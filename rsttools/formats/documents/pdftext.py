"""What `pdftotext` writes: lines as they were printed, and a form feed after each page."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rsttools.core.blocks import nested, with_typed_lists
from rsttools.core.document import Block, Document
from rsttools.core.list_markers import BULLETS
from rsttools.core.paragraphs import LINE_BREAK, SENTENCE_END, reach
from rsttools.core.positions import first_and_last
from rsttools.formats.documents.pdf.hyphens import Spelling, ends_in_hyphen
from rsttools.formats.documents.pdf.reader import MAX_PDF_TEXT
from rsttools.formats.documents.pdf.running_heads import running_lines, warn_of_running
from rsttools.formats.source import Line, Source

_INNER_SOFT_HYPHEN = re.compile("\u00ad-?(?!$)|(?<=\u00ad)-$")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# A comma, or a short word such as an article or a preposition.
_MID_SENTENCE = re.compile(r"(?:,| [a-z]{1,3})$")


class _PrintedLine(NamedTuple):
    number: int
    text: str
    width: int
    """Of a full line on its page."""
    after_blank: bool
    page: int


def read(source: Source) -> Iterator[Document]:
    text = source.text(MAX_PDF_TEXT)
    # A soft hyphen may be printed on a line of its own.
    pages = _pages(re.sub(r"\r?\n\u00ad(?=\r?\n)(\r?\n)", "\u00ad\\1", text))
    if not pages and "\f" in text:
        source.warn("its pages have no text; a scanned PDF needs OCR first")
    running = running_lines(pages)
    lines = list(_printed_lines([[line for line in page if line not in running] for page in pages]))
    warn_of_running(source, [line.text for line in sorted(running)])
    if lines:
        yield _document(source, lines)


def _pages(text: str) -> list[list[Line]]:
    """Each page's lines, but for the blank ones."""
    pages: list[list[Line]] = [[]]
    for number, line in enumerate(LINE_BREAK.split(text), 1):
        for index, part in enumerate(line.split("\f")):
            if index:
                pages.append([])
            if part.strip():
                pages[-1].append(Line(number, " ".join(part.split())))
    while pages and not pages[-1]:
        pages.pop()
    return pages


def _printed_lines(pages: list[list[Line]]) -> Iterator[_PrintedLine]:
    usual_width = _width([line for page in pages for line in page])
    for page_number, page in enumerate(pages, 1):
        # A page of a list or a table has no full line.
        width = _width(page) if len(page) >= 10 and 2 * _width(page) > usual_width else usual_width
        for previous, line in pairwise(page[:1] + page):
            text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match.group()), line.text)
            if text := _INNER_SOFT_HYPHEN.sub("", text).lstrip("\u00ad "):
                yield _PrintedLine(line.number, text, width, line.number > previous.number + 1, page_number)


def _width(lines: list[Line]) -> int:
    lengths = sorted(len(line.text) for line in lines)
    return lengths[len(lengths) * 4 // 5] if lengths else 0


def _continues(line: _PrintedLine, following: _PrintedLine, rule: str) -> bool:
    """Whether two lines are of one paragraph."""
    is_finished = bool(SENTENCE_END.search(line.text[-20:]))
    if ends_in_hyphen(line.text) and (following.text[0].islower() or not following.after_blank):
        return True
    if rule != "auto":
        return rule == "blank" and not following.after_blank
    fullness = reach(line.text, following.text) / line.width
    if following.text[0].islower():
        # A column may end in mid-sentence, and leave a blank line.
        return not following.after_blank or not is_finished and fullness >= 0.5
    if fullness >= 0.6 and _MID_SENTENCE.search(line.text[-5:]):
        return True
    if following.after_blank:
        return False
    if not is_finished:
        return fullness >= 0.8
    is_heading = len(following.text) < 0.6 * following.width and following.text[-1].isalnum()
    return fullness >= 0.9 and not is_heading


def _paragraphs(lines: list[_PrintedLine], rule: str) -> list[list[str]]:
    paragraphs = [[lines[0].text]]
    for line, following in pairwise(lines):
        # pdftotext often puts a bullet on a line of its own.
        if line.text not in BULLETS and (following.text in BULLETS or not _continues(line, following, rule)):
            paragraphs.append([])
        paragraphs[-1].append(following.text)
    return paragraphs


def _document(source: Source, lines: list[_PrintedLine]) -> Document:
    spelling = Spelling([line.text for line in lines])
    parts: list[str] = []
    firsts = []
    for paragraph in _paragraphs(lines, source.paragraphs):
        firsts.append(len(parts))
        joined = zip(paragraph, spelling.joined(paragraph, "\n"), strict=True)
        parts += [f"{line} " if line in BULLETS else part for line, part in joined]
        parts[-1] += "\n\n"
    text = "".join(parts).rstrip()
    line_starts = list(accumulate(map(len, parts[:-1]), initial=0))
    paragraphs = [line_starts[first] for first in firsts[1:]]
    placed = list(zip(line_starts, lines, strict=True))
    document = with_typed_lists(Document(source.id, text, paragraphs))
    blocks = nested([*document.blocks, *(Block("paragraph", *offsets) for offsets in document.paragraph_offsets)])
    starts = [(start, line.number) for start, line in placed]
    return replace(
        document,
        blocks=[block._replace(lines=first_and_last(starts, block.start, block.end)) for block in blocks],
    ).with_origin(
        line_starts=starts,
        page_starts=[(next(own)[0], page) for page, own in groupby(placed, lambda pair: pair[1].page)],
    )
