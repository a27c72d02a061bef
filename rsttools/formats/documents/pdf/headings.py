"""Finding headings, which are short, are set off from the text that they lead, and lead some; and their levels."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from rsttools.core.list_markers import BULLETS
from rsttools.formats.documents.pdf.layout import Block, Body, Font, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import ITEM, is_finished

_TAG = re.compile(r"Title|H\d?")
_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))((?:\.\d{1,2})*)\.? (?=\w)")
_RUN_IN = re.compile(r"(.{3,150}?\w\)?\.) (?=[^\W\d]|$)")
_NAMES = re.compile(r",.*,|\[\d|[*∗†@·]|\^\w")
_AFFILIATION = re.compile(r"\[\d[\d,]*\].+\[\d")
_DATED = re.compile(r"^\w[\w ]{,20}: .{,15}\b(?:19|20)\d\d\b")
_LONGEST, _MOST_LINES = 250, 4
_LARGE = 1.15
"""Of the body's size."""


class _Style(NamedTuple):
    size: float
    font: Font
    is_capitals: bool


def _style(block: Block) -> _Style:
    return _Style(round(2 * block.size) / 2, block.lines[0].font, block.text.isupper())


def mark_headings(blocks: list[Block], body: Body) -> None:
    flow = [block for block in blocks if block.role in ("paragraph", "heading", "references")]
    following: dict[Block, Block] = dict(zip(blocks, blocks[1:], strict=False))
    # From the end, since a heading may lead another.
    text: Block | None = None
    for block, after in reversed(list(zip(flow, [*flow[1:], None], strict=False))):
        if block.role == "paragraph" and _is_heading(block, following.get(block), after, text, body):
            block.role = "heading"
        if block.role != "heading":
            text = block
    # Headings of one rank have text between them. Lines that have none are a list.
    runs = [list(run) for _, run in groupby(blocks, lambda block: block.role == "heading" and _rank(block))]
    for run in runs:
        if run[0].role == "heading" and len(run) > 2 and not _TAG.fullmatch(run[0].tag):
            for block in run:
                block.role = "paragraph"
    _mark_bylines([block for block in flow if block.role == "heading"], following)


def _is_heading(block: Block, below: Block | None, after: Block | None, text: Block | None, body: Body) -> bool:
    """`below` is the next block, `after` the next that is no aside, and `text` the next that is no heading either."""
    words = block.text
    if len(words) > _LONGEST or len(block.lines) > _MOST_LINES or sum(map(str.isalpha, words)) < 2:
        return False
    if _TAG.fullmatch(block.tag):
        return True
    if (
        block.tag == "LI"
        and not _NUMBER.match(words)
        or words[0] in BULLETS
        or words[-1] in ",;"
        or words.split()[0].islower()
        and not block.lines[0].font.is_bold
    ):
        return False
    if _DATED.search(words) or words[0] == "(" and words[-1] == ")":
        return False
    if (
        below
        and below.page == block.page
        and not below.is_running_text
        and below.box.shared_height(block.box) > block.size / 2
    ):
        return False
    is_sentence = words[-1] in ".。" and len(words.split()) > 8
    if block.size >= _LARGE * body.size:
        return not is_sentence and not (after and after.role == "paragraph" and _style(after) == _style(block))
    if below is None or is_sentence and not _NUMBER.match(words):
        return False
    if text is None or after is None:
        return _is_bold(block, body) and below.role != "paragraph" and not is_smaller(block.size, body.size)
    if (
        text.text[0].islower()
        and text is after
        and text.lines[0].font == body.font
        and len(text.text.split()[0]) > 1
        and text.text.split()[0].islower()
    ):
        return False
    is_bold = _is_bold(block, body)
    if below.role not in ("paragraph", "heading", "references") and not is_smaller(block.size, body.size) and is_bold:
        return not is_finished(words)
    if block.size < 0.8 * text.size or is_smaller(block.size, body.size) and not block.leads(after):
        return False
    fonts = {font for line in block.lines for font in line.fonts}
    usual = Counter(line.font for line in text.lines).most_common(1)[0][0]
    if is_bold and not (usual.is_bold and same_size(text.size, block.size)):
        return words[-1] != ":" or len(words) < 40
    if is_finished(words) and words[-1] != "?" and not _NUMBER.match(words) or not block.leads(after):
        return False
    leads_prose = text.is_running_text or is_finished(text.text)
    is_set_off = (
        usual not in fonts
        and body.font not in fonts
        or is_smaller(max(text.size, body.size), block.size)
        or words.isupper()
        and len(words) > 4
    )
    number = _NUMBER.match(words)
    is_numbered = (
        number and number[1] and not is_finished(words) and not (after.role == "paragraph" and ITEM.match(after.text))
    )
    return leads_prose and bool(is_set_off or is_numbered)


def _is_bold(block: Block, body: Body) -> bool:
    return all(line.font.is_bold and body.font not in line.fonts for line in block.lines)


def _mark_bylines(headings: list[Block], following: dict[Block, Block]) -> None:
    """Authors' names, dates and the like are set as headings are, but in styles that only the first page has."""
    if not headings:
        return
    first_page = [block for block in headings if block.page == headings[0].page]
    title = max(first_page, key=lambda block: block.size)
    uses = Counter(_style(block) for block in headings if block.page != title.page)
    for block in first_page:
        if block is not title and _AFFILIATION.search(block.text):
            block.role = "note"
        if block is title or _TAG.fullmatch(block.tag) or _NUMBER.match(block.text):
            continue
        after = following.get(block)
        leads_text = (
            after
            and block.leads(after)
            and (
                after.role == "heading"
                and block.lines[0].font.is_bold
                or after.is_running_text
                or is_finished(after.text)
            )
        )
        is_above_title = (
            block.box.top < title.box.top and block.size < title.size and (after is title or not leads_text)
        )
        if (
            uses
            and is_above_title
            or not uses[_style(block)]
            and (_NAMES.search(block.text) or uses and not leads_text)
        ):
            block.role = "note"


def with_run_in_headings(blocks: list[Block], body: Body) -> Iterator[Block]:
    """A paragraph's first words are its heading if they are bold, or numbered and italic, and end in a full stop."""
    for block in blocks:
        first = block.lines[0]
        found = (
            _RUN_IN.fullmatch(f"{first.lead} ")
            if block.role == "paragraph" and not is_smaller(block.size, 0.85 * body.size)
            else None
        )
        is_numbered = bool(_NUMBER.match(first.text))
        is_set_off = first.lead_font.is_bold or first.lead_font.is_italic and is_numbered
        rest = first.text.removeprefix(first.lead).strip()
        if (
            found
            and is_set_off
            and first.text.startswith(first.lead)
            and rest
            and not rest[0].islower()
            and (is_numbered or not ITEM.match(first.text))
        ):
            yield Block(
                [replace(first, text=first.lead, font=first.lead_font, size=first.size - 0.5)], "heading", block.column
            )
            block.lines[0] = replace(first, text=rest, lead="")
        yield block


def levels(headings: list[Block]) -> dict[Block, int]:
    order = {rank: level for level, rank in enumerate(sorted(set(map(_rank, headings))), 1)}
    return {block: order[_rank(block)] for block in headings}


def _rank(block: Block) -> tuple[float, ...]:
    """Larger type comes first, and so do bold, capitals and a shorter number."""
    size, font, is_capitals = _style(block)
    number = _NUMBER.match(block.text)
    depth = int(block.tag[1:]) - 1 if block.tag[1:].isdigit() else number[1].count(".") if number else 0
    return -size, not font.is_bold, font.is_italic, not (is_capitals and len(block.text) > 6), depth
