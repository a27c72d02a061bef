"""Finding headings, which are short and are set off from the text that they lead; and ranking them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from rsttools.core.list_markers import BULLETS
from rsttools.formats.documents.markup.scripts import NOTE_SIGNS
from rsttools.formats.documents.pdf.layout import Block, Body, Font, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM, breaks_off, is_finished
from rsttools.formats.documents.pdf.running_heads import DIVISION

SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))(?P<lower>(?:\.\d{1,2})*)\.? (?=\S)")
_TAG = re.compile(r"Title|H\d?")
_NO_TITLE = re.compile(rf"^[{BULLETS}]|[,;]$|^\(.*\)$|^\w[\w ]{{,20}}: .{{,15}}\b(?:19|20)\d\d\b")
"""An item, part of a sentence, a remark, or a line such as `Received: 4 May 2020`."""
_ATTRIBUTED = re.compile(r"[a-z]{2}[.!?…][\"”’]? [(\[][^()]{1,60}[)\]]$")
_EXAMPLE_NUMBER = re.compile(r"\(\d{1,3}[a-z]?\) ")
_NAMES = re.compile(rf",.*,|\[\d|[{NOTE_SIGNS}@·]|\^\w")
_AFFILIATIONS = re.compile(r"\[\d[\d,]*\].+\[\d|\^[a-h],.+\^[a-h]\b")

# In characters.
_LONGEST, _LONGEST_WITH_COLON, _SHORTEST_IN_CAPITALS = 250, 40, 5
_MOST_LINES = 4
_MOST_WORDS_WITH_STOP, _MOST_PLAIN_WORDS = 8, 30
_MOST_IN_A_ROW = 2
# Of the size of the text.
_LARGE, _SMALLEST = 1.15, 0.8
_RUN_IN_SIZE = 0.95
"""A run-in heading ranks below one in the same type that has a line to itself."""


class _Style(NamedTuple):
    size: float
    font: Font
    is_capitals: bool


def _style(block: Block) -> _Style:
    is_capitals = block.text.isupper() and len(block.text) >= _SHORTEST_IN_CAPITALS
    return _Style(round(2 * block.size) / 2, block.font, is_capitals)


class _Followers(NamedTuple):
    block: Block | None
    prose: Block | None
    """The next that is a heading, a paragraph or the references."""
    text: Block | None
    """The next of those that is no heading."""


def mark_headings(blocks: list[Block], body: Body) -> None:
    followers = _Followers(None, None, None)
    margins: dict[int, float] = {}
    for block in blocks:
        if block.role == "paragraph" and block.is_running_text:
            margins[block.page] = min(block.box.left, margins.get(block.page, block.box.left))
    for block in reversed(blocks):  # Since a heading may lead another.
        if block.role == "paragraph" and _is_heading(block, followers, body, margins.get(block.page, -inf)):
            block.role = "heading"
        prose = block if block.role in ("heading", "paragraph", "references") else followers.prose
        followers = _Followers(block, prose, block if block.role in ("paragraph", "references") else followers.text)
    # Headings of one rank have text between them. Lines that have none are a list.
    for rank, group in groupby(blocks, lambda block: block.role == "heading" and _rank(block)):
        if rank and len(run := list(group)) > _MOST_IN_A_ROW and not _TAG.fullmatch(run[0].tag):
            for block in run:
                block.role = "paragraph"
    for before, block in pairwise(blocks):  # Such as the last of a row of authors.
        if before.role == "paragraph" and block.role == "heading" and _style(before) == _style(block):
            block.role = "paragraph" if _is_cell_beside(block, before) and not block.tag else "heading"
    _mark_bylines(blocks, body)


def _is_heading(block: Block, followers: _Followers, body: Body, margin: float) -> bool:
    words = block.text
    if len(words) > _LONGEST or len(block.lines) > _MOST_LINES or sum(map(str.isalpha, words)) < 2:
        return False
    if _TAG.fullmatch(block.tag):
        return True
    below, after, text = followers
    if not _reads_as_title(block) or below and _is_cell_beside(block, below):
        return False
    if block.size >= _LARGE * body.size:
        return not (after and after.role == "paragraph" and _style(after) == _style(block))
    is_small = is_smaller(block.size, body.size)
    if after is None or text is None:
        leads_table = below and below.role in ("table", "caption") and below.page == block.page
        return bool(leads_table) and _is_bold(block, body) and not is_small
    if block.size < _SMALLEST * text.size:
        return False
    if is_small and not any(map(str.isalpha, text.text)):  # A chart's title, above the figures on its axis.
        return False
    if block.leads(after) and _has_hanging_number(block, after, margin):
        return True
    if text is after and text.font == body.font and text.text.split()[0].islower() and not _is_bold(block, body):
        return False
    if _is_bold(block, body) and not (text.font.is_bold and same_size(text.size, block.size)):
        return (block.leads(after) or not is_small) and (words[-1] != ":" or len(words) < _LONGEST_WITH_COLON)
    is_sentence = is_finished(words) and words[-1] != "?" and not SECTION_NUMBER.match(words)
    if is_sentence or words.count(" ") > _MOST_PLAIN_WORDS:
        return False
    leads_prose = block.leads(after) and (text.is_running_text or is_finished(text.text))
    return leads_prose and (_is_set_off(block, text, body) or _is_numbered_subsection(block, after))


def _reads_as_title(block: Block) -> bool:
    words = block.text.split()
    has_own_heading = block.lines[0].run_in.endswith(".") and is_finished(block.text)
    starts_small = words[0].islower() and not block.font.is_bold
    is_cut = len(block.lines) > 1 and (breaks_off(block.text) or block.lines[-1].ends_in_word and len(block.lines) > 2)
    if is_cut or _is_quotation(block) or _NO_TITLE.search(block.text) or has_own_heading or starts_small:
        return False
    is_sentence = block.text[-1] in ".。" and len(words) > _MOST_WORDS_WITH_STOP
    return bool(SECTION_NUMBER.match(block.text)) or not is_sentence and block.tag != "LI"


def _is_quotation(block: Block) -> bool:
    is_example = block.font.is_italic and _EXAMPLE_NUMBER.match(block.text)
    return not block.font.is_bold and bool(is_example or _ATTRIBUTED.search(block.text))


def _is_cell_beside(block: Block, other: Block) -> bool:
    is_level = other.page == block.page and other.box.shared_height(block.box) > block.size / 2
    return is_level and not other.is_running_text and not is_finished(other.text)


def _is_bold(block: Block, body: Body) -> bool:
    return all(line.font.is_bold for line in block.lines) and body.font not in block.fonts


def _is_set_off(block: Block, text: Block, body: Body) -> bool:
    has_own_font = not block.fonts & {text.font, body.font}
    return has_own_font or is_smaller(max(text.size, body.size), block.size) or _style(block).is_capitals


def _has_hanging_number(block: Block, after: Block, margin: float) -> bool:
    """Whether its number stands to the left of all the page's prose. Small capitals may have the body's font."""
    number = SECTION_NUMBER.match(block.text)
    if not number or len(block.lines) > 1 or is_finished(block.text) or ITEM.match(block.text) and not number["lower"]:
        return False
    is_in_list = after.role == "paragraph" and after.box.left < margin - block.size
    return block.box.left < margin - block.size and block.text[number.end()].isupper() and not is_in_list


def _is_numbered_subsection(block: Block, after: Block) -> bool:
    number = SECTION_NUMBER.match(block.text)
    is_in_list = after.role == "paragraph" and ITEM.match(after.text)
    return bool(number and number["lower"]) and not is_finished(block.text) and not is_in_list


def _mark_bylines(blocks: list[Block], body: Body) -> None:
    """Authors' names, dates and the like are set as headings are, but in styles that only the first page has.

    Once its prose has begun, only small print may be such.
    """
    headings = [block for block in blocks if block.role == "heading"]
    if not headings:
        return
    title = max((block for block in headings if block.page == headings[0].page), key=lambda block: block.size)
    later_styles = {_style(block) for block in headings if block.page != title.page}
    prose = (b for b in blocks if b.page == title.page and b.is_running_text and b.role == "paragraph")
    start = min((b.box.top for b in prose if b.font == body.font and same_size(b.size, body.size)), default=inf)
    for block, after in pairwise(blocks):
        if block.role != "heading" or block.page != title.page or block is title or _TAG.fullmatch(block.tag):
            continue
        if start < block.box.top and not is_smaller(block.size, body.size):
            continue
        if _AFFILIATIONS.search(block.text) or _is_byline(block, after, title, later_styles):
            block.role = "note"


def _is_byline(block: Block, after: Block, title: Block, later_styles: set[_Style]) -> bool:
    if SECTION_NUMBER.match(block.text) or DIVISION.match(block.text):
        return False
    is_text = block.font.is_bold if after.role == "heading" else after.is_running_text or is_finished(after.text)
    leads_text = is_text and block.leads(after)
    if later_styles and block.box.top < title.box.top and block.size < title.size:
        return after is title or not leads_text
    if _style(block) in later_styles:
        return False
    return bool(_NAMES.search(block.text)) and not leads_text or bool(later_styles) and not leads_text


def with_run_in_headings(blocks: list[Block], body: Body) -> Iterator[Block]:
    """Parts each paragraph from the heading at the start of its first line, if it has one."""
    for block in blocks:
        if block.role == "paragraph" and (count := _run_in_lines(block, body)):
            *whole, last = block.lines[:count]
            lines = [*whole, replace(last, text=last.run_in, font=last.lead_font)]
            yield Block([replace(line, size=line.size * _RUN_IN_SIZE) for line in lines], "heading", block.column)
            block.lines[:count] = [replace(last, text=last.text.removeprefix(last.run_in).strip())]
        yield block


def _run_in_lines(block: Block, body: Body) -> int:
    """How many lines the heading reaches into."""
    first = block.lines[0]
    font = first.lead_font
    if font == body.font or font.is_monospaced or block.size < _SMALLEST * body.size:
        return 0
    if _is_quotation(block) and block.font == font:
        return 0
    if ITEM.match(first.text) and not SECTION_NUMBER.match(first.text) or block.tag == "LI":
        return 0
    for count, line in enumerate(block.lines[:2], 1):
        if line.run_in and line.text.startswith(line.run_in) and line.lead_font == font:
            return count if block.font != font or line.fonts & {body.font} else 0
        if line.fonts != {font}:
            break
    return 0


def levels(headings: list[Block]) -> dict[Block, int]:
    order = {rank: level for level, rank in enumerate(sorted(set(map(_rank, headings))), 1)}
    return {block: order[_rank(block)] for block in headings}


def _rank(block: Block) -> tuple[float, ...]:
    """Larger type comes first, and then bold, upright type, capitals and a shorter number."""
    size, font, is_capitals = _style(block)
    if block.tag[1:].isdigit():
        depth = int(block.tag[1:]) - 1
    else:
        depth = number["lower"].count(".") if (number := SECTION_NUMBER.match(block.text)) else 0
    return -size, not font.is_bold, font.is_italic, not is_capitals, depth
