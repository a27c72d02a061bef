"""Where paragraphs end: at a short line, an indent, a new item or a change of font, but not with the column."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from rsttools.core.list_markers import BULLETS, MARKER
from rsttools.core.paragraphs import SURE_STOPS, UNSPACED_SCRIPT
from rsttools.formats.documents.markup.scripts import NOTE_SIGNS
from rsttools.formats.documents.pdf.hyphens import ends_in_hyphen
from rsttools.formats.documents.pdf.layout import Block, Box, Line, same_size

PRIMED = r"\(\d{1,3}[a-z]?['′’″]+\)"
"""The number of an example that varies an earlier one."""
ITEM = re.compile(rf"(?:{MARKER}|{PRIMED}|\[\d{{1,3}}\]|[−—])\s|[{BULLETS}]")
_SENTENCE_END = re.compile(rf"[.!?…:：{SURE_STOPS}][\"'”’»)\]」』）]*(?: ?\[[\d,–\- ]+\]|\^\S+|[{NOTE_SIGNS}])?$")
_ABBREVIATION = re.compile(
    r"\b(?:et al|e\.g|i\.e|vs|cf|Figs?|Eqs?|Sect?|Ch(?:ap)?|Tab|Vol|Refs?|App|Art|Dr|Mrs?|Ms|Prof|St|No|pp?)\.$"
)
_INITIAL = re.compile(r"(?:,| and|:)(?: [A-Z][a-z]{1,4}\.?)? [A-Z]\.$")
"""In a list of names."""
_BROKEN_OFF = re.compile(r"[—–][\"'”’»]$")
_OPEN_WORDS = {"the", "a", "an", "of", "to", "with", "and", "or", "in", "for", "by", "than"}
_NOTE_START = re.compile(r"\[\d{1,3}\][A-Z]")
_CUT_AT_STOP = re.compile(r"\b[12]\d{3}\.\n\d\d?\. ?\d\d?\. | (?:i\.\ne|e\.\ng|d\.\nh|z\.\nB|u\.\na)\. ")
"""A date, as Korean and Hungarian write one, or an abbreviation with a space in it."""
_FIELD = re.compile(r"[A-ZÀ-Þ][\w-]+(?: [\w-]+){0,3}: ")

# In ems.
_LEAST_INDENT, _CODE_INDENT, _DEEPEST_INDENT = 0.5, 1, 4
_SPARE_ROOM, _AMPLE_ROOM = 1.2, 3.6
_JUSTIFIED_EDGE = 0.3
_NEXT_LINE, _SPACED_APART, _FARTHEST_NEXT_LINE = 1.6, 2, 3

_MOST_SIZE_CHANGE = 0.12
_MOST_HEADING_LINES, _FEWEST_WORDS_OF_PROSE = 3, 8


def is_finished(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-40:])) and not _ABBREVIATION.search(text[-8:])


def is_wordy(line: Line) -> bool:
    """Whether it has more words than a label or a running head usually has."""
    return len(line.text.split()) >= _FEWEST_WORDS_OF_PROSE


def breaks_off(text: str) -> bool:
    """Whether it ends in a word that needs another."""
    return text.rpartition(" ")[2] in _OPEN_WORDS


class _LineEnd:
    """What the end of a line and the start of the next one show."""

    def __init__(self, line: Line, following: Line, margin: float, is_justified: bool) -> None:
        self.line, self.following = line, following
        self.is_finished = is_finished(line.text)
        self.keeps_font = bool(line.fonts & following.fonts)
        self.indent = (following.box.left - line.box.left) / line.size
        room = (margin - line.box.right) / line.size
        word = 1 if UNSPACED_SCRIPT.match(following.text) else len(following.text.split()[0]) + 1
        self.spare_room = room - following.box.width * word / len(following.text) / line.size
        """What would be left of the line if the next word were on it."""
        self.is_short = room > _LEAST_INDENT if is_justified and self.is_finished else self.spare_room > _SPARE_ROOM

    @property
    def is_centred(self) -> bool:
        right_indent = (self.line.box.right - self.following.box.right) / self.line.size
        return abs(self.indent) > _LEAST_INDENT and abs(self.indent - right_indent) < _JUSTIFIED_EDGE

    @property
    def leads_to_bold(self) -> bool:
        return self.following.lead_font.is_bold and self.following.lead_font not in self.line.fonts


def paragraphs_of(block: Block, obstacles: list[Box]) -> Iterator[Block]:
    """Its lines may run around any of the `obstacles`."""
    is_justified, indented = _is_justified(block), _at_first_indent(block)
    # A quotation is set in on both sides.
    inset = block.box.left - block.column.left
    is_quoted = block.size < inset < _DEEPEST_INDENT * block.size and not ITEM.match(block.text)
    margin = max(block.box.right, block.column.right - inset) if is_quoted else block.column.right
    paragraphs, margins = [block.lines[:1]], _margins_beside(block, obstacles) if block.is_running_text else {}
    for line, below in pairwise(block.lines):
        end = _LineEnd(line, below, min(margin, margins.get(line, margin)), is_justified)
        if _ends_paragraph(end, paragraphs[-1], block, are_indented={line, below} <= indented):
            paragraphs.append([])
        paragraphs[-1].append(below)
    for lines in paragraphs:
        yield Block(lines, block.role, block.column, block.is_running_text and len(lines) > 1)


def _margins_beside(block: Block, obstacles: list[Box]) -> dict[Line, float]:
    """For each line that a picture or a box on the right has left less room for."""
    margins: dict[Line, float] = {}
    for obstacle in obstacles:
        if block.box.left < obstacle.left < block.column.right and obstacle.shared_height(block.box) > 0:
            level = [line for line in block.lines if obstacle.shared_height(line.box) > -line.size]
            beside = [line for line in level if line.box.right < obstacle.left]
            margin = max((line.box.right for line in beside), default=0)
            if len(beside) > 1 and obstacle.left - margin < _DEEPEST_INDENT * block.size:
                margins |= dict.fromkeys(beside, margin)
    return margins


def _is_justified(block: Block) -> bool:
    ends = [line.box.right for line in block.lines[:-1]]
    flush = [end for end in ends if block.column.right - end < _JUSTIFIED_EDGE * block.size]
    # Two ragged lines may end about alike by chance.
    return (len(flush) > 2 or len(flush) == 2 and abs(flush[0] - flush[1]) < 1) and 3 * len(flush) >= 2 * len(ends)


def _at_first_indent(block: Block) -> set[Line]:
    """The lines that are indented as first lines are, unless sentences run on there as often, as in a quotation."""
    pairs = pairwise(block.lines)
    wraps = [(a, b) for a, b in pairs if b.text[0].isalpha() and not b.text[0].isupper() and not is_finished(a.text)]
    lefts = [a.box.left for a, b in wraps if _LEAST_INDENT < (a.box.left - b.box.left) / a.size < _DEEPEST_INDENT]
    left = median_low(lefts or [0])
    lines = {line for line in block.lines if abs(line.box.left - left) < _LEAST_INDENT * line.size}
    return lines if sum(below in lines for _, below in wraps) < len(lefts) else set()


def _ends_paragraph(end: _LineEnd, lines: list[Line], block: Block, are_indented: bool) -> bool:
    """The surest signs come first. `lines` are those of the paragraph so far."""
    line, below = end.line, end.following
    in_item = lines[0].has_label or bool(ITEM.match(lines[0].text))
    if _is_next_item(line, below):
        return True
    if (tagged := _tags_say(end)) is not None:
        return tagged
    # The next item's number stands left of the lines that hang below this one's.
    both_hang = line.box.left - lines[0].box.left > _LEAST_INDENT * line.size and end.indent > -_LEAST_INDENT
    if _starts_item(end, in_item and not both_hang and not _skips_numbers(lines[0], end)):
        return True
    if are_indented and len(lines) == 1 and (end.is_finished or _BROKEN_OFF.search(line.text)):
        return True
    is_set_off = line.font.is_monospaced != below.font.is_monospaced or line.font.is_bold and not below.font.is_bold
    is_outdented = len(lines) == 1 and line.fonts == {line.font} and end.indent > _LEAST_INDENT and not in_item
    if end.is_short and (not end.keeps_font or is_outdented and line.font.is_bold) and is_set_off:
        return True
    if end.is_short and (_is_displayed_code(line, below) or _is_displayed_code(below, line)):
        return True
    if ends_in_hyphen(line.text):
        return False
    is_term = below.lead_font.is_bold and below.lead_font == lines[0].lead_font and not below.font.is_bold
    if is_term and end.is_short and not line.font.is_bold:
        return True
    if below.text[0].islower():
        may_hang = in_item and len(lines) == 1
        return end.is_finished and (end.is_short or end.indent > _LEAST_INDENT and not may_hang)
    is_heading = len(lines) <= _MOST_HEADING_LINES and (line.font.is_bold or end.indent > _LEAST_INDENT and not in_item)
    if not end.keeps_font and (end.is_finished or end.is_short or is_heading or _is_like_heading(below, block)):
        return True
    if end.is_centred and not (len(lines) > 1 and block.is_running_text and lines[-2].box.left == line.box.left):
        # Under a heading, an indented line with a ragged end may be centred by chance.
        fills_column = block.column.right - below.box.right < _JUSTIFIED_EDGE * below.size and len(lines) == 1
        is_prose = (
            (block.is_running_text or fills_column) and below.text[0].isupper() and below.box.width > 2 * line.box.width
        )
        return end.is_short and (end.is_finished or is_prose)
    if end.is_short:
        return _short_line_ends(end, in_item)
    if end.indent > _LEAST_INDENT:
        is_open = not end.is_finished or bool(_INITIAL.search(line.text[-20:]))
        is_hanging = len(lines) == 1 and (in_item or is_open or _is_usual_indent(below, block))
        return not is_hanging and (end.is_finished or below.text[0].isupper() and end.indent < _DEEPEST_INDENT)
    if end.indent < -_LEAST_INDENT:
        return len(lines) > 1 and (end.is_finished or in_item)
    return end.is_finished and end.leads_to_bold and not in_item


def _is_displayed_code(line: Line, prose: Line) -> bool:
    is_indented = line.box.left - prose.box.left > _CODE_INDENT * line.size
    return is_indented and all(font.is_monospaced for font in line.fonts) and not prose.font.is_monospaced


def _is_like_heading(line: Line, block: Block) -> bool:
    is_short = block.is_running_text and 2 * line.box.width < block.box.width
    return is_short and line.font.is_bold and line.text[0].isupper() and line.text[-1].isalpha()


def _is_next_item(line: Line, following: Line) -> bool:
    is_tagged = following.tag is not None and following.tag.kind == "LI" and following.page == line.page
    is_marked = following.text[0] in BULLETS or following.has_initial or following.has_label or line.has_credit
    # `Accepted: 2 June` may stand under a full line with no stop, such as `Received: 4 May 2020`.
    is_set_off = following.lead_font.is_bold and len(following.fonts) > 1 or line.text.rstrip(")")[-1:].isdigit()
    is_field = is_set_off and all(_FIELD.match(each.text) for each in (line, following))
    is_note = _NOTE_START.match(following.text) and is_finished(line.text)
    return is_marked or is_field or bool(is_note) or is_tagged and line.tag not in (None, following.tag)


def _tags_say(end: _LineEnd) -> bool | None:
    """Some programs tag each line as a paragraph, or a whole page as one, so the layout must not disagree."""
    tag, next_tag = end.line.tag, end.following.tag
    if not tag or not next_tag or not tag.element:
        return None
    if tag == next_tag:
        return None if end.is_finished and end.is_short else False
    is_apart = end.following.baseline - end.line.baseline > _SPACED_APART * end.line.size
    starts_anew = is_apart and end.following.text[0].isupper()
    return True if end.is_finished or end.is_short or starts_anew or tag.kind != next_tag.kind else None


def _starts_item(end: _LineEnd, in_item: bool) -> bool:
    """A number or a dash may also start a line in the middle of a sentence."""
    if not ITEM.match(end.following.text):
        return False
    if _CUT_AT_STOP.search(f"{end.line.text[-6:]}\n{end.following.text[:7]}") and not end.is_short:
        return False
    if in_item and end.indent < _LEAST_INDENT:
        return True
    if end.is_short or end.line.text[-1] in ":;":
        return True
    is_outdented = end.indent < -_LEAST_INDENT and not re.match("[–—] [a-z]", end.following.text)
    return end.is_finished and (end.indent > _LEAST_INDENT or is_outdented)


def _skips_numbers(first: Line, end: _LineEnd) -> bool:
    """Two lines of prose may each start with a sentence's last word, a number. An item has the next one, or 1."""
    number, following = (re.match(r"(\d+)\. ", line.text) for line in (first, end.following))
    is_in_sentence = not end.is_short and end.line.text[-1].islower() and abs(end.indent) < _LEAST_INDENT
    return bool(number and following and is_in_sentence and int(following[1]) not in (1, int(number[1]) + 1))


def _short_line_ends(end: _LineEnd, in_item: bool) -> bool:
    if end.is_finished:
        return True
    if end.line.font.is_bold and end.line.fonts == end.following.fonts and not in_item:
        return False  # A heading's lines are broken by sense.
    return end.spare_room > _AMPLE_ROOM or end.following.text[0].isupper() and end.line.text[-1] != ","


def _is_usual_indent(line: Line, block: Block) -> bool:
    return 2 * sum(abs(other.box.left - line.box.left) < 1 for other in block.lines) > len(block.lines)


def indents_paragraphs(blocks: list[Block]) -> bool:
    """Whether a paragraph that follows another is usually indented."""
    followers = [b for a, b in pairwise(blocks) if a.role == b.role == "paragraph" and b.is_running_text]
    return 2 * sum(map(_is_indented, followers)) > len(followers)


def _is_indented(block: Block) -> bool:
    left = block.lines[1].box.left if len(block.lines) > 1 else block.column.left
    return block.lines[0].box.left - left > _LEAST_INDENT * block.size


def runs_on(block: Block, following: Block, *, over_aside: bool, indents: bool) -> bool:
    """Whether a paragraph goes on in the next block: in another column, on another page, or after an aside."""
    line, first = block.lines[-1], following.lines[0]
    end = _LineEnd(line, first, block.column.right, _is_justified(block))
    drop = (first.baseline - line.baseline) / line.size
    is_in_column = line.box.shared_width(following.column) > 0 or not block.is_running_text
    is_below = first.page == line.page and drop > 0 and is_in_column
    is_right_below = is_below and not over_aside
    if _is_next_item(line, first) or abs(line.size - first.size) > _MOST_SIZE_CHANGE * line.size:
        return False
    if block.tag == following.tag == "Table" and line.tag != first.tag and block.box.shared_width(following.box) < 0:
        return False
    if (tagged := _tags_say_over_page(block, first)) is not None:
        return tagged
    if ITEM.match(first.text) and (end.is_finished or end.is_short or ITEM.match(block.lines[0].text)):
        return False
    if first.page == line.page and drop < 0 and not block.is_running_text and end.spare_room > _AMPLE_ROOM:
        return False  # Cells side by side.
    leads_in = is_below and over_aside and len(block.lines) == 1 and not breaks_off(line.text)
    if leads_in and (first.text[0].isdigit() or not first.text.split()[0].islower()):
        return False
    starts_with_code = first.lead_font.is_monospaced and not line.font.is_monospaced
    announces_aside = over_aside and line.text[-1] == ":" and not starts_with_code
    if first.text[0].islower() and (not end.is_finished or announces_aside):
        return not is_right_below or not end.is_short and drop < _FARTHEST_NEXT_LINE
    if is_right_below:
        # Lines beside a picture have a margin of their own.
        end = _LineEnd(line, first, block.box.right, False) if block.is_running_text else end
        farthest = _SPACED_APART if line.tag and line.tag.element and line.tag == first.tag else _NEXT_LINE
        return drop < farthest and end.keeps_font and not end.is_finished and not end.is_short
    if block.is_running_text and line.text[-1] == "," and not _is_indented(following):
        return True
    if end.is_short or not end.keeps_font or not same_size(line.size, first.size):
        return False
    if not end.is_finished:
        return block.is_running_text or not _is_indented(following)
    # A sentence ends with the column, on a full line.
    if _is_indented(following) or end.leads_to_bold:
        return False
    return indents or _is_justified(block) or first.text[0].islower()


def _tags_say_over_page(block: Block, first: Line) -> bool | None:
    line = block.lines[-1]
    if not (first.page == line.page + 1 and line.tag and first.tag and line.tag.kind == first.tag.kind == "P"):
        return None
    if line.tag.ends_later and first.tag.began_earlier:
        return True
    # Some programs tag each page's part of a paragraph anew.
    is_prose = block.is_running_text or is_wordy(line)
    may_go_on = is_prose and not ITEM.match(first.text) or first.text[0].islower() or breaks_off(line.text)
    return None if may_go_on else False
