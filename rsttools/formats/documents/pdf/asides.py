"""Giving their roles to the blocks that stand beside the body: captions, code, formulae and notes."""

import re
from itertools import pairwise

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.pdf.layout import Block, Body, Box, Page, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM, is_finished, runs_on

_NOTE_MARK = re.compile(r"\[\d{1,3}\]|\^\w|[*∗†‡§¶]|\d{1,3}[.)]? ?[^\W\d]")
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+ \S+$")
_RAISED_MARK = re.compile(r"\[\d{1,3}\]\S|\^\w|[*∗†‡]")

# In ems.
_NOTE_DISTANCE = 1.5
_SMALL_PRINT, _LARGEST_IN_MARGIN = 0.95, 1.15
_MOST_PAGES_BETWEEN = 4
_WIDEST_SIDEBAR = 0.6
"""Of the text beside it."""


def mark_margin_notes(blocks: list[Block], body: Body) -> None:
    prose = [
        block
        for block in blocks
        if block.role == "paragraph" and block.is_running_text and not is_smaller(block.size, body.size)
    ]
    for block in blocks:
        if block.role == "paragraph" and (
            block.tag in ("Note", "FENote", "Figure") or _is_in_margin(block, prose, body)
        ):
            block.role = "note"


def _is_in_margin(block: Block, prose: list[Block], body: Body) -> bool:
    if block.page == 1 and all(body.font not in line.fonts for line in block.lines):
        # An article's first page has a column of its dates and addresses.
        prose = [other for other in prose if other.lines[0].font == body.font and other.box.width > 0.6 * body.width]
        is_apart = len(block.lines) > 1 or not any(abs(other.box.top - block.box.top) < block.size for other in prose)
    else:
        is_apart = is_smaller(block.size, _SMALL_PRINT * body.size)
    if not prose or not is_apart or block.size > _LARGEST_IN_MARGIN * body.size:
        return False
    is_beside = all(other.box.shared_width(block.box) <= 0 for other in prose)
    return is_beside and block.box.width < _WIDEST_SIDEBAR * max(other.box.width for other in prose)


def mark_code(blocks: list[Block], body: Body) -> None:
    for block in blocks:
        is_typed = all(font.is_monospaced for line in block.lines for font in line.fonts)
        is_plain = (
            body.font.is_monospaced
            or is_smaller(_LARGEST_IN_MARGIN * body.size, block.size)
            or UNSPACED_SCRIPT.search(block.text)
        )
        if block.role == "paragraph" and is_typed and not is_plain and not _SECTION_NUMBER.match(block.text):
            block.role = "code"


def mark_small_print(blocks: list[Block], pages: dict[int, list[Page]], body: Body) -> None:
    """Small type is a note, unless it is a section, a quotation or a list of the body's."""
    by_page: dict[int, list[Block]] = {}
    for block in blocks:
        if block.role == "paragraph" and not is_smaller(block.size, body.size) and len(block.text) > 40:
            by_page.setdefault(block.page, []).append(block)
    latest: Block | None = None
    for previous, block in pairwise([None, *blocks]):
        if block is None or block.role not in ("paragraph", "heading"):
            continue
        rules = [rule for page in pages[block.page] for rule in page.rules]
        if block.role == "paragraph" and _is_note(block, previous, latest, by_page.get(block.page, []), rules, body):
            block.role = "note"
        else:
            latest = block


def _is_note(
    block: Block, previous: Block | None, latest: Block | None, prose: list[Block], rules: list[Box], body: Body
) -> bool:
    """`latest` is the last block of the body, and `prose` the full-size text of the page."""
    text, box = block.text, block.box
    column = [other for other in prose if other is not block and other.box.shared_width(block.column) > 0]
    at_foot = bool(column) and all(other.box.top < box.top for other in column)
    under_rule = any(
        0 < box.top - rule.top < _NOTE_DISTANCE * block.size and abs(rule.left - block.column.left) < 2 * block.size
        for rule in rules
    )
    if not is_smaller(block.size, body.size):
        return at_foot and under_rule and bool(_RAISED_MARK.match(text))
    gap = box.top - previous.box.bottom if previous and previous.page == block.page else float("inf")
    if previous and previous.role == "heading" and not _RAISED_MARK.match(text):
        return False
    if _RAISED_MARK.match(text) or at_foot and under_rule:
        return True
    if previous and previous.role in ("note", "table", "caption") and -block.size < gap < _NOTE_DISTANCE * block.size:
        return True
    if latest and latest.role == "paragraph" and same_size(latest.size, block.size):
        return False
    if not block.is_running_text and not is_finished(text) and not ITEM.match(text):
        return bool(prose) or block.size < 0.8 * body.size
    if at_foot:
        is_quoted = previous is latest and 0 < gap < _NOTE_DISTANCE * block.size and not _NOTE_MARK.match(text)
        return not is_quoted
    return bool(prose) and not column or block.size < 0.75 * body.size and bool(prose)


def mark_interruptions(blocks: list[Block], body: Body) -> None:
    """Whatever is printed in other type in the middle of a sentence, such as a box, is a note."""
    open_paragraph: Block | None = None
    between: list[Block] = []
    for block in blocks:
        if block.role not in ("paragraph", "heading"):
            continue
        is_body = same_size(block.size, body.size) and any(body.font in line.fonts for line in block.lines)
        if block.role == "heading" or not is_body:
            between.append(block)
            continue
        if open_paragraph and between and block.page - open_paragraph.page <= _MOST_PAGES_BETWEEN:
            is_led = between[-1].role == "heading" and 0 < block.box.top - between[-1].box.bottom < 3 * block.size
            is_cut = open_paragraph.is_running_text and not is_led and runs_on(open_paragraph, block, True, False)
            if block.text[0].islower() and not is_led or is_cut:
                for other in between:
                    other.role = "note"
        between = []
        is_full = block.column.right - block.lines[-1].box.right < block.column.width / 4
        open_paragraph = block if is_full and not is_finished(block.lines[-1].text) else None
