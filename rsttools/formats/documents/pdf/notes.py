"""Finding notes: what stands in a margin, in small print below the body, or in the middle of one of its sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import inf

from rsttools.formats.documents.markup.scripts import NOTE_SIGNS
from rsttools.formats.documents.pdf.layout import Block, Body, Box, Page, around, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM, breaks_off, is_finished, runs_on

_TAGS = ("Note", "FENote", "Figure")
_RAISED_MARK = re.compile(rf"\[\d{{1,3}}\]\S|\^\w|[{NOTE_SIGNS}]")
_TABLE_MARK = re.compile(rf"\[\d{{1,3}}\]\w|\^[a-z]|[{NOTE_SIGNS}]+\w|Notes?\. |(?:Sources?|Abbreviations): ")
"""Neither a bullet nor an isotope."""
_NUMBERED = re.compile(r"\d{1,3}[A-Z](?:[a-z]| \w)|\[\d{1,3}\] \w")
"""With a number that is raised, or glued to the first word."""
_MARK = re.compile(rf"{_RAISED_MARK.pattern}|\[\d{{1,3}}\]|[§¶]|\d{{1,3}}[.)]? ?[^\W\d]")
_SOURCE = re.compile(r"(?:Sources?|Quelle|Fuente|Fonte) ?: ")
_BALLOON = re.compile(r"[CK]omm?ent\w* \[\w+\d\] ?:|(?:Deleted|Formatted): ")
_POSTSCRIPT = re.compile(r"(?:P\.? ?){1,3}S[.:] ")
_GOES_ON = re.compile(r"[a-zà-ÿ]+[ ,.]")

# In ems.
_CLOSE, _RULE_OVERHANG, _LEAST_INSET = 1.5, 2, 1
# Of the body's size.
_TINY, _SMALL, _LARGEST_IN_MARGIN, _LEAST_WATERMARK = 0.78, 0.95, 1.15, 3

_WIDEST_NOTE, _WIDEST_SIDEBAR = 0.3, 0.6
"""Of the text beside it."""
_SHORTEST_FULL_LINE = 0.65
"""Of the text above it."""
_SHORTEST_PROSE = 40
_MOST_PAGES_BETWEEN, _MOST_SOURCE_LINES = 4, 4


def mark_margin_notes(blocks: list[Block], page: Page, body: Body) -> None:
    """Among a page's blocks. Those that are tagged as notes are marked too."""
    paragraphs = [block for block in blocks if block.role == "paragraph"]
    prose = [
        block
        for block in paragraphs
        if (block.is_running_text or block.box.width >= body.width) and not is_smaller(block.size, body.size)
    ]
    for block in paragraphs:
        if block.tag in _TAGS or _is_in_margin(block, prose, page, body):
            block.role = "note"


def _is_in_margin(block: Block, prose: list[Block], page: Page, body: Body) -> bool:
    # No side heading stands to the right of its text, and there is no room there for another column.
    edge = max((other.box.right for other in prose), default=page.box.right)
    width = max((other.box.width for other in prose), default=0)
    is_in_right_margin = block.box.left > edge > page.box.right - _WIDEST_SIDEBAR * max(width, body.width)
    if is_in_right_margin and block.size <= body.size and any(block.box.shared_height(b.box) > 0 for b in prose):
        return True
    is_narrow = block.box.width < _WIDEST_NOTE * width
    if is_narrow and block.fonts == {body.font} and block.text[0].isupper() and _is_left_of_a_sentence(block, prose):
        return True
    if block.page == 1 and body.font not in block.fonts:
        # An article's first page may have a column of dates and addresses, at full size. A side heading is no such.
        prose = [other for other in prose if other.font == body.font and other.box.width > _WIDEST_SIDEBAR * body.width]
        is_side_heading = len(block.lines) == 1 and any(abs(b.box.top - block.box.top) < block.size for b in prose)
        is_side_heading |= len(block.lines) == 1 and block.font.is_bold and block.size > body.size
        is_set_off = not is_side_heading and block.size <= _LARGEST_IN_MARGIN * body.size
    else:
        is_set_off = is_smaller(block.size, _SMALL * body.size)
    if not is_set_off or not prose or any(other.box.shared_width(block.box) > 0 for other in prose):
        return False
    return block.box.width < _WIDEST_SIDEBAR * max(other.box.width for other in prose)


def _is_left_of_a_sentence(block: Block, prose: list[Block]) -> bool:
    """Of its middle, where no side heading or label stands."""
    if any(other.box.left < block.box.right for other in prose):
        return False
    for other in prose:
        for at, line in enumerate(other.lines):
            if abs(line.baseline - block.lines[0].baseline) < line.size / 2 and line.text[0].islower():
                if at:
                    return other.box.right - other.lines[at - 1].box.right < _RULE_OVERHANG * line.size
                return block.page > 1 and other.box.top == min(one.box.top for one in prose)
    return False


def pull_quotes(blocks: list[Block], body: Body) -> list[Block]:
    """And watermarks: large type that the prose runs around or over. It would part the columns that it reaches."""
    prose = [block.box for block in blocks if block.is_running_text and same_size(block.size, body.size)]

    def is_amid_prose(block: Block) -> bool:
        heights = [max(0, box.shared_height(block.box)) for box in prose if box.shared_width(block.box) > block.size]
        return 2 * (max(heights, default=0) if block.lines[1:] else sum(heights)) > block.box.height

    return [
        block
        for block in blocks
        if block.role == "paragraph"
        and block.size > (_LARGEST_IN_MARGIN if block.lines[1:] else _LEAST_WATERMARK) * body.size
        and is_amid_prose(block)
    ]


def mark_small_print(blocks: list[Block], pages: list[Page], body: Body) -> None:
    """Small type is a note, unless it is a section, a quotation or a list of the body's."""
    rules: dict[int, list[Box]] = defaultdict(list)
    prose: dict[int, list[Block]] = defaultdict(list)
    for page in pages:
        rules[page.number] += page.rules
    for block in blocks:
        is_prose = block.role == "paragraph" and len(block.text) > _SHORTEST_PROSE and not _NUMBERED.match(block.text)
        if is_prose and not is_smaller(block.size, body.size):
            prose[block.page].append(block)
    latest_of_body: Block | None = None
    cut_notes: set[int] = set()
    """The pages on which a footnote breaks off."""
    for previous, block in zip([None, *blocks], blocks, strict=False):
        if block.role == "paragraph":
            place = _Place(block, previous, prose[block.page], rules[block.page], body)
            if _is_note(block, place, latest_of_body, body) or place.is_under_rule and block.page - 1 in cut_notes:
                block.role = "note"
                if place.is_at_foot and block.is_running_text and not is_finished(block.text):
                    cut_notes.add(block.page)
        if block.role in ("paragraph", "heading"):
            latest_of_body = block


class _Place:
    """Where a block stands among the full-size prose and the rules of its page."""

    def __init__(self, block: Block, previous: Block | None, prose: list[Block], rules: list[Box], body: Body) -> None:
        column = [other for other in prose if other is not block and other.box.shared_width(block.column) > 0]
        self.has_prose = bool(prose)
        self.is_beside = bool(prose) and not column
        self.is_at_foot = bool(column) and all(other.box.top < block.box.top for other in column)
        self.is_under_rule = self.is_at_foot and any(
            0 < block.box.top - rule.top < _CLOSE * block.size
            and abs(rule.left - block.column.left) < _RULE_OVERHANG * block.size
            for rule in rules
        )
        is_in_next_column = previous and previous.page == block.page and previous.box.left > block.box.right
        self.previous_role = previous.role if previous and not is_in_next_column else None
        gap = block.box.top - previous.box.bottom if previous and previous.page == block.page else inf
        self.is_close = -block.size < gap < _CLOSE * block.size
        # A quotation is set in from the text that leads it. The page may end after its first line.
        text = around(other.box for other in column or [block])
        is_filled = block.box.width > _SHORTEST_FULL_LINE * text.width
        self.follows_on = 0 < gap < _CLOSE * body.leading(body.size)
        margins = block.box.left - text.left, text.right - block.box.right
        is_centred = block.is_running_text and abs(margins[0] - margins[1]) < block.size
        self.is_inset = _is_set_in(block, text) and is_filled and (self.follows_on or is_centred)


def _is_set_in(block: Block, text: Box) -> bool:
    return _LEAST_INSET * block.size < block.box.left - text.left < text.width / 4


def _is_note(block: Block, place: _Place, latest_of_body: Block | None, body: Body) -> bool:
    text = block.text
    # In APA's style, a picture may stand between it and its caption.
    is_after_float = place.previous_role in ("caption", "table", "note")
    if is_after_float and text.startswith("Note. ") and block.lines[0].lead_font.is_italic:
        return True
    if is_after_float and _SOURCE.match(text) and len(block.lines) <= _MOST_SOURCE_LINES:
        return True
    if not is_smaller(block.size, body.size):
        is_under_table = place.is_close and place.previous_role in ("table", "note")
        if _NUMBERED.match(text) and (place.is_under_rule or place.is_at_foot and is_under_table):
            return True
        return bool(place.is_under_rule and _RAISED_MARK.match(text) or is_under_table and _TABLE_MARK.match(text))
    if _RAISED_MARK.match(text) or place.is_under_rule and text[0].islower():
        return True
    if place.previous_role == "heading" or _POSTSCRIPT.match(text):
        return False
    if place.is_under_rule or place.is_close and place.previous_role in ("note", "table", "caption"):
        return True
    if latest_of_body and latest_of_body.role == "paragraph" and same_size(latest_of_body.size, block.size):
        return False
    is_tiny = block.size < _TINY * body.size
    is_prose = block.is_running_text or is_finished(text) or ITEM.match(text)
    # A colophon may be as near to the text as a quotation, but it is neither set in nor cut by the page's end.
    is_near = place.is_close or place.is_inset or place.follows_on and not is_finished(text)
    is_led = is_prose and is_near or place.is_inset and not is_tiny
    is_quotation = is_led and place.previous_role == "paragraph" and not _MARK.match(text)
    if place.is_at_foot:
        return not is_quotation
    if not is_prose:
        return (place.has_prose or is_tiny) and not is_quotation
    return place.is_beside or place.has_prose and is_tiny and not is_quotation


def without_balloons(blocks: list[Block]) -> tuple[list[Block], list[str]]:
    """Word prints a reviewer's work in the margin, unless it is told not to. Also gives the text of those notes."""
    balloons = {block for block in blocks if block.role == "note" and _BALLOON.match(block.text)}
    return [b for b in blocks if b not in balloons], [block.text for block in blocks if block in balloons]


def mark_interruptions(blocks: list[Block], body: Body) -> None:
    """Whatever is printed in other type or in a box, in the middle of a sentence, is a note."""
    flow = [block for block in blocks if block.role in ("paragraph", "heading")]
    for before, between, after in _gaps_in_body(flow, body):
        last = before.lines[-1]
        is_long = last.box.width > body.width / 3  # A short line may only be set to the right.
        is_full = is_long and before.column.right - last.box.right < before.column.width / 4
        ends_masthead = before.page == 1 and len(before.lines) <= 2 and "www." in last.text.rpartition(" ")[2]
        is_cut = is_full and not is_finished(last.text) and not ends_masthead
        starts_section = between[-1].role == "heading" and between[-1].leads(after)
        goes_on = _GOES_ON.match(after.text) and last.text[-1].isalpha() and (is_long or after.is_running_text)
        if goes_on and all(b.role == "heading" for b in between):
            is_cut, starts_section = True, False
        if not is_cut or starts_section or after.page - before.page > _MOST_PAGES_BETWEEN:
            continue
        turns_page = after.page > before.page or after.box.left > before.box.right
        is_boxed_body = any(block.is_boxed and _is_of_body(block, body) for block in between)
        is_surely_cut = turns_page and before.is_running_text and (after.text[0].islower() or breaks_off(last.text))
        if is_boxed_body and not is_surely_cut:
            continue
        if all(_is_quoted_below(before, block) for block in between):
            continue
        if after.text[0].islower() or before.is_running_text and runs_on(before, after, over_aside=True, indents=False):
            for block in between:
                block.role = "note"


def _is_quoted_below(lead: Block, block: Block) -> bool:
    is_below = block.page == lead.page and block.box.top > lead.box.top
    return block.role == "paragraph" and is_below and _is_set_in(block, lead.box) and is_smaller(block.size, lead.size)


def _is_of_body(block: Block, body: Body) -> bool:
    return block.role == "paragraph" and same_size(block.size, body.size) and body.font in block.fonts


def _gaps_in_body(flow: list[Block], body: Body) -> Iterator[tuple[Block, list[Block], Block]]:
    of_body = [index for index, block in enumerate(flow) if _is_of_body(block, body) and not block.is_boxed]
    return ((flow[start], flow[start + 1 : end], flow[end]) for start, end in pairwise(of_body) if end > start + 1)
