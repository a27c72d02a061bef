"""From the lines of a document's pages to its blocks, in reading order, each with its role."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.interviews import are_turns
from rsttools.formats.documents.pdf.blocks import stacked
from rsttools.formats.documents.pdf.calls import mend_calls
from rsttools.formats.documents.pdf.figures import with_captions, with_figures
from rsttools.formats.documents.pdf.formulae import with_formulae
from rsttools.formats.documents.pdf.headings import SECTION_NUMBER, mark_headings, with_run_in_headings
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Block, Body, Box, Line, Page, same_size
from rsttools.formats.documents.pdf.notes import (
    mark_interruptions,
    mark_margin_notes,
    mark_small_print,
    pull_quotes,
)
from rsttools.formats.documents.pdf.order import (
    in_order,
    with_cells_as_drawn,
    with_columns_whole,
    with_frames_whole,
    with_wrapped_text_whole,
)
from rsttools.formats.documents.pdf.paragraphs import is_finished, paragraphs_of
from rsttools.formats.documents.pdf.references import is_prose, mark_references
from rsttools.formats.documents.pdf.rules import Rules
from rsttools.formats.documents.pdf.tables import frames_of, have_tables_of_data, with_tables

_LARGEST_CODE = 1.2
"""Of the body's size."""
_NUMBERED_TURN = re.compile(r"\d+ \w+: ")
_FOOTNOTE = re.compile(r"\[\d{1,3}\] ?\w+ ")
_CITED_ADDRESS = re.compile(r"\[\d{1,3}\] ?(?:https?:|www\.)")
_SENTENCE = re.compile(r"""["“‘(]?(?:[\w'’%-]+[,;:.!?"”]* ["“]?){2,}[\w'’%-]+[.!?]["”’)]?""")


def blocks_of(pages: list[Page], body: Body, spelling: Spelling) -> list[Block]:
    """Every block starts as a paragraph. Each step gives another role to some of those that still are."""
    blocks: list[Block] = []
    stamped: set[str] = set()
    rules = [Rules(page.rules) for page in pages]
    stacks = [stacked(page, own, body) for page, own in zip(pages, rules, strict=True)]
    for page, own_rules, own_stacks, has_data in zip(pages, rules, stacks, have_tables_of_data(stacks), strict=True):
        blocks += _page_blocks(page, own_rules, own_stacks, body, spelling, has_data)
        blocks += [_stamp(text, page, body) for text in page.stamps if text not in stamped]
        stamped.update(page.stamps)
    mark_references(blocks)
    mark_headings(blocks, body)
    mark_small_print(blocks, pages, body)
    mark_interruptions(blocks, body)
    mend_calls(blocks := list(with_run_in_headings(blocks, body)))
    return _with_whole_legends(_with_whole_notes(blocks))


def with_whole_tables(blocks: list[Block]) -> tuple[list[Block], list[str]]:
    """A table that goes on under its header on the next page, or in mid-row, is one. Also gives the header's copies."""
    whole, headers = blocks[:1], []
    for block in blocks[1:]:
        table, rows = whole[-1], block.lines
        tops_next_page = table.role == "table" and block.page == table.lines[-1].page + 1
        goes_on = tops_next_page and block.role == "table"
        if tops_next_page and block.role == "paragraph" and _is_in_one_column(block, table):
            rest = replace(rows[0], text=block.text)
            if row := _whole_row(table.lines[-1], rest):
                table.lines[-1] = row
                continue
        if goes_on and len(rows) > 1 and rows[0].text == table.lines[0].text:
            headers.append(rows[0].text)
            rows = rows[1:]
        if goes_on and (row := _whole_row(table.lines[-1], rows[0])):
            table.lines[-1:] = [row, *rows[1:]]
        elif rows is not block.lines:
            table.lines += rows
        else:
            whole.append(block)
    return whole, headers


def _is_in_one_column(block: Block, table: Block) -> bool:
    starts = table.lines[-1].columns
    return bool(starts) and bisect(starts, block.box.left) == bisect(starts, block.box.right)


def _whole_row(row: Line, rest: Line) -> Line | None:
    """If the end of the page cut it: each cell that goes on had several words, and one was in mid-sentence."""
    skipped = 0 if rest.columns else bisect(row.columns, rest.box.left)
    texts = f" {row.text}", f"{' | ' * skipped} {rest.text}"
    cells = list(zip_longest(*(map(str.strip, text.split(" | ")) for text in texts), fillvalue=""))
    parted = [(upper, lower) for upper, lower in cells if lower]
    are_wrapped = all(upper.count(" ") > 1 for upper, _ in parted)
    goes_on = any(
        lower.split()[0].islower() and upper[:1].isupper() and not is_finished(upper) for upper, lower in parted
    )
    if not (are_wrapped and goes_on):
        return None
    return replace(row, text=" | ".join(" ".join(filter(None, cell)) for cell in cells).strip())


def _with_whole_notes(blocks: list[Block]) -> list[Block]:
    """A footnote may run on at the foot of the next column or page. A stamp has no place in the order of drawing."""
    whole: list[Block] = []
    note = None
    for block in blocks:
        is_rest = block.role == "note" and block.text[0].islower() and note and block.page <= note.lines[-1].page + 1
        if note and is_rest and block.size == note.size and block.drawn and block.box.bottom > note.box.top:
            note.lines += block.lines
        else:
            whole.append(block)
            note = block if block.role == "note" and _FOOTNOTE.match(block.text) else note
        note = None if note and is_finished(note.lines[-1].text) else note
    return whole


def _with_whole_legends(blocks: list[Block]) -> list[Block]:
    """A caption that ends its page goes on in the next, if no sentence of the body is waiting to."""
    whole: list[Block] = []
    is_body_cut = False
    for block in blocks:
        if whole and not is_body_cut and _is_rest_of_caption(block, whole[-1]):
            whole[-1].lines += block.lines
            continue
        whole.append(block)
        if block.role in ("paragraph", "heading"):
            is_body_cut = block.role == "paragraph" and not re.search(r"[.!?]\W*$", block.text[-9:])
    return whole


def _is_rest_of_caption(block: Block, before: Block) -> bool:
    last = before.lines[-1]
    is_cut = before.role == "caption" and block.page == last.page + 1 and not is_finished(last.text)
    return is_cut and block.role == "paragraph" and block.text[0].islower() and same_size(block.size, last.size)


def with_interviews(blocks: list[Block]) -> Iterator[Block]:
    """A table of speakers' turns is prose, with a paragraph for each row."""
    for block in blocks:
        rows = [line.text.split(" | ") for line in block.lines]
        if block.role != "table" or not are_turns(rows):
            yield block
            continue
        for line, cells in zip(block.lines, rows, strict=True):
            turn = replace(line, text=" ".join(filter(None, cells)), has_label=len(cells) > 1 and bool(cells[-2]))
            yield Block([turn], "paragraph", block.column)


def _page_blocks(
    page: Page, rules: Rules, stacks: list[Block], body: Body, spelling: Spelling, has_data: bool
) -> list[Block]:
    stacks = with_captions(stacks, page, body)
    stacks = with_figures(stacks, page, body)
    stacks = with_tables(stacks, page, rules, body, spelling, has_data)
    stacks = with_formulae(stacks)
    mark_margin_notes(stacks, page, body)
    quotes = pull_quotes(stacks, body)
    blocks: list[Block] = []
    ordered = with_cells_as_drawn(with_columns_whole(in_order([stack for stack in stacks if stack not in quotes])))
    frames = [*page.panels, *chain(*frames_of(rules, body))][:MOST_SHAPES]
    obstacles = [*page.pictures, *frames, *(stack.box for stack in stacks[:MOST_SHAPES])]
    for stack in with_wrapped_text_whole(with_frames_whole(ordered, frames)):
        blocks += paragraphs_of(stack, obstacles) if stack.role == "paragraph" else [stack]
    for block in blocks:
        if block.role == "paragraph" and _is_code(block, body):
            block.role = "code"
    _mark_boxes(blocks, frames)
    return blocks + [Block(quote.lines, "note", quote.column) for quote in quotes]


def _mark_boxes(blocks: list[Block], frames: list[Box]) -> None:
    prose = [block for block in blocks[:MOST_SHAPES] if block.role == "paragraph"]
    for frame in frames:
        inside = [block for block in prose if frame.holds(block.box)]
        is_whole = inside and not inside[0].text[0].islower() and is_finished(inside[-1].text)
        if is_whole and any(block.is_running_text and not frame.is_near(block.box, 0) for block in prose):
            for block in inside:
                block.is_boxed = True


def _is_code(block: Block, body: Body) -> bool:
    if (
        _CITED_ADDRESS.match(block.text)
        or body.font.is_monospaced
        or not all(font.is_monospaced for font in block.fonts)
    ):
        return False
    is_numbered = len(block.lines) == 1 and SECTION_NUMBER.match(block.text) and not re.match(r"\d+ [a-z]", block.text)
    is_heading = block.size > _LARGEST_CODE * body.size or is_numbered
    is_heading = is_heading and not _NUMBERED_TURN.match(block.text)
    is_transcript = block.is_running_text and is_finished(block.text) and is_prose(block.text)
    is_sentence = block.text.lstrip('"“‘(')[:1].isupper() and _SENTENCE.fullmatch(block.text)
    return not (is_heading or is_transcript or is_sentence) and not UNSPACED_SCRIPT.search(block.text)


def _stamp(text: str, page: Page, body: Body) -> Block:
    fonts = frozenset([body.font])
    return Block([Line(text, page.box, page.box.bottom, body.size, body.font, page.number, fonts, body.font)], "note")
