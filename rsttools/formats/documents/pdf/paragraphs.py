"""Where paragraphs end: at a short line, an indent, a new item or a change of font, but not with the column."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rsttools.core.list_markers import BULLETS, MARKER
from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.pdf.figures import CAPTION_LABEL
from rsttools.formats.documents.pdf.hyphens import ends_in_hyphen
from rsttools.formats.documents.pdf.layout import Block, Line, same_size

ITEM = re.compile(rf"(?:{MARKER}|\[\d{{1,3}}\]|[−—])\s|[{BULLETS}]")
_BULLET = re.compile(rf"[{BULLETS}]")
_SENTENCE_END = re.compile(r"[.!?…:。！？：؟][\"'”’»)\]」』）]*(?: ?\[[\d,–\- ]+\]|\^\S+|[*†‡])?$")
_ABBREVIATION = re.compile(r"\b(?:et al|e\.g|i\.e|vs|cf|Figs?|Eqs?|Dr|Mrs?|Ms|Prof|St|No|pp?)\.$")

# In ems.
_LEAST_INDENT = 0.5
_SPARE_ROOM = 1.2
_JUSTIFIED_EDGE = 0.3


def is_finished(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-40:])) and not _ABBREVIATION.search(text[-8:])


def _is_justified(block: Block) -> bool:
    flush = sum(block.column.right - line.box.right < _JUSTIFIED_EDGE * line.size for line in block.lines[:-1])
    return flush >= 2 and 3 * flush >= 2 * (len(block.lines) - 1)


def _spare_room(line: Line, following: Line, block: Block) -> float:
    """In ems, what would be left of the line if the next one's first word were on it."""
    word = 1 if UNSPACED_SCRIPT.match(following.text) else len(following.text.split()[0]) + 1
    return (block.column.right - line.box.right - following.box.width * word / len(following.text)) / line.size


def _is_short(line: Line, following: Line, block: Block, is_justified: bool) -> bool:
    if is_justified and is_finished(line.text):
        return block.column.right - line.box.right > _LEAST_INDENT * line.size
    return _spare_room(line, following, block) > _SPARE_ROOM


def paragraphs_of(block: Block) -> Iterator[Block]:
    is_justified = _is_justified(block)
    paragraphs = [block.lines[:1]]
    for below in block.lines[1:]:
        if _starts_paragraph(paragraphs[-1], below, block, is_justified):
            paragraphs.append([])
        paragraphs[-1].append(below)
    for lines in paragraphs:
        yield Block(lines, block.role, block.column, block.is_running_text and len(lines) > 1)


def _starts_paragraph(above: list[Line], below: Line, block: Block, is_justified: bool) -> bool:
    line = above[-1]
    is_over = is_finished(line.text)
    is_short = _is_short(line, below, block, is_justified)
    indent = (below.box.left - line.box.left) / line.size
    in_item = bool(ITEM.match(above[0].text))
    if _BULLET.match(below.text):
        return True
    if line.tag and below.tag and line.tag.element:
        if line.tag == below.tag and not (is_over and is_short):
            return False
        if line.tag != below.tag and (is_over or is_short or line.tag.kind != below.tag.kind):
            return True
    if ITEM.match(below.text) and (
        is_short
        or in_item
        and indent < _LEAST_INDENT
        or is_over
        and abs(indent) > _LEAST_INDENT
        or line.text[-1] in ":;"
    ):
        return True
    if line.font.is_monospaced != below.font.is_monospaced and is_short and not line.fonts & below.fonts:
        return True
    if below.text[0].islower() and not (is_over and (is_short or indent > _LEAST_INDENT)) or ends_in_hyphen(line.text):
        return False
    if not line.fonts & below.fonts and (is_over or is_short or line.font.is_bold and len(above) <= 3):
        return True
    if _is_centred(line, below):
        return is_over and is_short
    if is_short:
        is_display = line.font.is_bold and line.fonts == below.fonts and not is_over and not in_item
        return not is_display and (
            is_over
            or _spare_room(line, below, block) > 3 * _SPARE_ROOM
            or below.text[0].isupper()
            and line.text[-1] != ","
        )
    if indent > _LEAST_INDENT:
        is_hanging = len(above) == 1 and (in_item or not is_over or _hangs(below, block))
        return not is_hanging and (is_over or below.text[0].isupper() and indent < 4)
    if indent < -_LEAST_INDENT:
        return len(above) > 1 and (is_over or in_item)
    # Two paragraphs of which the first has one line.
    return is_over and (
        bool(CAPTION_LABEL.match(below.text))
        and below.lead_font.is_bold
        or below.lead_font.is_bold
        and below.lead_font not in line.fonts
        and not in_item
    )


def _hangs(line: Line, block: Block) -> bool:
    """Whether most lines of the block are indented as far as this one."""
    return 2 * sum(abs(other.box.left - line.box.left) < 1 for other in block.lines) > len(block.lines)


def _is_centred(line: Line, below: Line) -> bool:
    left, right = below.box.left - line.box.left, line.box.right - below.box.right
    return abs(left) > _LEAST_INDENT * line.size and abs(left - right) < _JUSTIFIED_EDGE * line.size


def indents_paragraphs(blocks: list[Block]) -> bool:
    """Whether a paragraph that follows another is usually indented."""
    followers = [b for a, b in pairwise(blocks) if a.role == b.role == "paragraph" and b.is_running_text]
    return 2 * sum(map(_is_indented, followers)) > len(followers)


def _is_indented(block: Block) -> bool:
    left = block.lines[1].box.left if len(block.lines) > 1 else block.column.left
    return block.lines[0].box.left - left > _LEAST_INDENT * block.size


def runs_on(block: Block, following: Block, is_interrupted: bool, indents: bool) -> bool:
    """Whether a paragraph goes on in the next block: in another column, on another page, or after an aside."""
    line, first = block.lines[-1], following.lines[0]
    is_below = (
        first.page == line.page and first.baseline > line.baseline and line.box.shared_width(following.column) > 0
    )
    is_over = is_finished(line.text)
    if _BULLET.match(first.text) or abs(line.size - first.size) > 0.12 * line.size:
        return False
    is_short = _is_short(line, first, block, _is_justified(block))
    if ITEM.match(first.text) and (is_over or is_short or ITEM.match(block.lines[0].text)):
        return False
    if first.text[0].islower() and (not is_over or line.text[-1] == ":" and is_interrupted):
        return is_interrupted or not is_below or not is_short and first.baseline - line.baseline < 3 * line.size
    if is_below and not is_interrupted:
        is_close = first.baseline - line.baseline < 1.6 * line.size
        return is_close and not is_over and not is_short and bool(line.fonts & first.fonts)
    if block.is_running_text and line.text[-1] == "," and not _is_indented(following):
        return True
    if not same_size(line.size, first.size) or is_short or not line.fonts & first.fonts:
        return False
    if not is_over:
        return block.is_running_text or not _is_indented(following)
    if _is_indented(following) or first.lead and first.lead_font.is_bold:
        return False
    return indents or _is_justified(block) or first.text[0].islower()
