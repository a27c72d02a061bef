"""Finding a page's tables, by their tags, their rules or their rows of cells, and reading them row by row."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from rsttools.core.list_markers import BULLETS
from rsttools.formats.documents.pdf.contents import entries_of_contents, whole_contents, with_numbers
from rsttools.formats.documents.pdf.figures import LEADER
from rsttools.formats.documents.pdf.formulae import is_numbered_formula
from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import (
    Block,
    Body,
    Box,
    Line,
    Page,
    around,
    in_rows,
    is_smaller,
    same_size,
    split,
)
from rsttools.formats.documents.pdf.paragraphs import is_finished
from rsttools.formats.documents.pdf.rules import RULE_TOLERANCE, Rules

# In ems.
_FARTHEST_ROW = 2
_SHORTEST_RULE = 3
_LOOSE_LEADING, _LOOSEST_LEADING = 1.7, 2.1
_WIDEST_CELL = 0.75
"""Of a line of the body."""
_FIGURE = re.compile(r"^\W?\d[\d.,]*\W*$")
_FEWEST_CELLS, _FEWEST_ROWS, _MOST_CELL_LINES = 6, 3, 8


def have_tables_of_data(pages: list[list[Block]]) -> Iterator[bool]:
    """For each page, unless its tagged table lays out prose. Such a table may have only short cells on some pages."""

    def are_apart(page: list[Block], following: list[Block]) -> bool:
        ends = (
            max(page, key=lambda b: b.box.bottom, default=None),
            min(following, key=lambda b: b.box.top, default=None),
        )
        return not all(block and block.tag == "Table" for block in ends)

    for run in split(pages, are_apart):
        cells = [block for page in run for block in page if block.tag == "Table"]
        is_wordy = 2 * sum(len(cell.text) for cell in cells if cell.is_running_text) > sum(len(c.text) for c in cells)
        are_long = list(map(_has_long_cell, run))
        yield from (not (is_long or is_wordy and any(are_long)) for is_long in are_long)


def _has_long_cell(blocks: list[Block]) -> bool:
    cells = [block for block in blocks if block.tag == "Table"]
    cell_lines = Counter(line.tag for cell in cells for line in cell.lines)
    return max(cell_lines.values(), default=0) > _MOST_CELL_LINES and any(map(_is_long_prose, cells))


def with_tables(
    blocks: list[Block], page: Page, rules: Rules, body: Body, spelling: Spelling, is_data: bool
) -> list[Block]:
    """The blocks, with those of each table made into one, which has a line for each row."""
    frames = list(frames_of(rules, body))
    captions = [block.box for block in blocks if block.role == "caption"]
    grids = [grid for spaces in frames for grid in _grids(spaces, page, captions, body)]
    contents = entries_of_contents(blocks, page, body)
    abstract = _abstract(blocks)
    text = [
        block
        for block in blocks
        if (block in abstract or _is_text(block, blocks, body))
        and not (block.tag == "Table" and is_data)
        and not (block.role == "paragraph" and any(map(block.box.is_mostly_in, grids)))
    ]
    candidates = sorted(contents.union(set(blocks).difference(text)), key=lambda block: block.drawn)
    seeds = list(_ruled(candidates, text, frames))
    # Lines are in different columns of the page, and so in no one row, if prose or a caption is drawn between them.
    breaks = sorted(block.drawn for block in text if block.is_running_text or block.role == "caption")
    for _, group in groupby(candidates, lambda block: bisect(breaks, block.drawn)):
        seeds += _aligned(list(group), text)
    for tag, group in groupby(sorted(blocks, key=lambda block: block.drawn), lambda block: block.tag):
        if tag == "Table" and is_data:
            seeds.append(around(block.box for block in group))
    seeds += [with_numbers(block) for block in candidates if block in contents]
    seeds += whole_contents(contents, page, text)
    tables = []
    for box in _merged(seeds, body.size):
        inside = [block for block in candidates if block.box.is_mostly_in(box)]
        for cells in _as_tagged(inside, text, body.size) if is_data else [inside]:
            if sum(len(cell.lines) for cell in cells) > 1:
                taken = set(cells)
                candidates = [block for block in candidates if block not in taken]
                blocks = [block for block in blocks if block not in taken]
                cells, prose = _without_prose_below(cells, rules)
                tables += [_table(cells, rules, body, spelling), *prose]
    return blocks + tables


def _abstract(blocks: list[Block]) -> list[Block]:
    """With its heading. Some journals set it between rules, beside the keywords."""
    heading = next((block for block in blocks if block.text.replace(" ", "") in ("ABSTRACT", "abstract")), None)
    below = [block for block in blocks if heading and heading.leads(block) and block.box.is_aligned(heading.box)]
    return [heading, *below] if heading and any(map(is_finished, (block.text for block in below))) else []


def _without_prose_below(cells: list[Block], rules: Rules) -> tuple[list[Block], list[Block]]:
    """With no rule or space after the last row, sentences there look like more of the first column."""
    first = min(cells, key=lambda cell: (cell.box.left, -cell.box.bottom))
    others = [line for cell in cells if cell is not first for line in cell.lines]
    end = max((line.baseline for line in others), default=first.box.bottom) + first.size / 2
    lines = [line for line in first.lines if line.baseline > end]
    is_ruled = any(rule.is_near(first.box, first.size) and rule.top > first.lines[-1].baseline for rule in rules.level)
    if not 0 < len(lines) < len(first.lines) or first.tag or is_ruled:
        return cells, []
    prose = Block(lines, "paragraph", first.column)
    if not (prose.text[0].isupper() and is_finished(prose.text) and prose.text.count(" ") > 2):
        return cells, []
    return [Block(first.lines[: -len(lines)]) if cell is first else cell for cell in cells], [prose]


def _table(cells: list[Block], rules: Rules, body: Body, spelling: Spelling) -> Block:
    """Columns that are typed with spaces, as in a transcript, are lines of code."""
    lines = [line for cell in cells for line in cell.lines]
    is_typed = not body.font.is_monospaced and all(font.is_monospaced for line in lines for font in line.fonts)
    if not is_typed or any(line.tag and line.tag.kind == "Table" for line in lines):
        return Block(_rows(lines, rules, spelling), "table")
    rows = [
        replace(row[0], text=" ".join(line.text for line in row), box=around(line.box for line in row))
        for row in in_rows(lines)
    ]
    return Block(rows, "code", around(cell.column for cell in cells))


def _as_tagged(blocks: list[Block], text: list[Block], em: float) -> list[list[Block]]:
    """The cells of each tagged table, or of each part of one that goes on in the page's next column."""
    lines = sorted((line for block in blocks for line in block.lines), key=lambda line: line.drawn)
    boxes: list[Box] = []
    previous = None
    for (table, _), group in groupby(lines, lambda line: (line.tag.table, line.tag.row) if line.tag else (0, 0)):
        if table:
            row = list(group)
            box = around(line.box for line in row)
            has_cells = len({line.tag for line in row}) > 1
            is_next = table != previous or has_cells and box.shared_width(boxes[-1]) < 0 and box.top < boxes[-1].bottom
            boxes.append(box if is_next else around([box, boxes.pop()]))
            previous = table
    if not boxes:
        return [blocks]
    parts, rest = defaultdict(list), []
    for block in blocks:
        # A header row that is repeated is tagged as an artifact.
        reach = _FARTHEST_ROW * block.size if block.tag == "Artifact" else 0
        if near := [box for box in boxes if box.is_near(block.box, reach)]:
            parts[max(near, key=block.box.shared_width)].append(block)
        else:
            rest.append(block)
    untagged = _merged(list(_aligned(rest, text)), em)
    return [*parts.values(), *([block for block in rest if block.box.is_mostly_in(box)] for box in untagged)]


def _is_text(block: Block, blocks: list[Block], body: Body) -> bool:
    """Whether it is too like a paragraph, a heading or a caption to be a cell."""
    if block.role != "paragraph" or block.size > 1.15 * body.size:
        return True
    if block.tag not in ("", "Table", "Artifact"):
        return True
    if is_smaller(block.size, body.size) or _is_column(block):
        return False
    is_sentence = block.text[0].isupper() and " " in block.text and is_finished(block.text)
    is_lone_sentence = is_sentence and sum(other.box.shared_height(block.box) > 0 for other in blocks) == 1
    return block.box.width > _WIDEST_CELL * body.width or is_lone_sentence


def _is_column(block: Block) -> bool:
    """In prose, some line soon starts with a small letter."""
    starts_anew = all(line.text[0].isupper() for line in block.lines)
    return len(block.lines) > _MOST_CELL_LINES // 2 and starts_anew and not block.text.isupper()


def frames_of(rules: Rules, body: Body) -> Iterator[list[Box]]:
    """For each length of rule, the spaces between those rules."""
    long = [rule for rule in rules.level if rule.width > _SHORTEST_RULE * body.size]
    for flush in split(sorted(long), lambda rule, other: other.left - rule.left > RULE_TOLERANCE / 2):
        by_length = sorted(flush, key=lambda rule: rule.right)
        for own in split(by_length, lambda rule, other: other.right - rule.right > RULE_TOLERANCE / 2):
            yield [around(pair) for pair in pairwise(sorted(own, key=lambda rule: rule.top))]


def _grids(spaces: list[Box], page: Page, captions: list[Box], body: Body) -> Iterator[Box]:
    """A cell may be as wordy as a paragraph where each row has its rule, or the header has and there is a caption."""

    def is_row(space: Box) -> bool:
        lines = [line for line in page.lines if line.box.is_mostly_in(space)]
        has_cells = bool(lines) and min(line.box.right for line in lines) < max(line.box.left for line in lines)
        leads_in = any(line.box.width > _WIDEST_CELL * space.width and line.text.endswith(":") for line in lines)
        return has_cells and not leads_in and space.height < _MOST_CELL_LINES * body.leading(body.size)

    tall = [space for space in spaces if space.height > body.size]
    for are_rows, group in groupby(tall, is_row):
        if are_rows and len(rows := list(group)) >= _FEWEST_ROWS:
            yield around(rows)
    for header, rest in pairwise(tall):
        box = around([header, rest])
        near = [caption for caption in captions if caption.is_near(box, _FARTHEST_ROW * body.size)]
        has_caption = near and not any(caption.is_mostly_in(box) for caption in near)
        if has_caption and header.height < rest.height and is_row(header):
            yield box


def _ruled(candidates: list[Block], text: list[Block], frames: list[list[Box]]) -> Iterator[Box]:
    """The spaces between rules that hold nothing but cells."""
    for spaces in frames:
        for is_free, group in groupby(spaces, lambda space: not any(block.box.is_near(space, -1) for block in text)):
            rows = list(group)
            box = around(rows)
            cells = [block for block in candidates if block.box.is_mostly_in(box)] if is_free else []
            if len(rows) == 1 and any(_is_long_prose(cell) for cell in cells):
                continue  # The rules of a page's head and foot.
            counts = [len(row) for row in in_rows([line for cell in cells for line in cell.lines])]
            # Where each row has its rule, one full row will do, as the others may have empty cells.
            if sum(count > 1 for count in counts) > (0 if len(counts) == len(rows) > 1 else 1):
                yield around(cell.box for cell in cells)


def _is_long_prose(block: Block) -> bool:
    return block.is_running_text and len(block.lines) > _MOST_CELL_LINES and not _is_column(block)


def _aligned(candidates: list[Block], text: list[Block]) -> Iterator[Box]:
    """Runs of rows in which short lines stand side by side."""
    lines = [line for block in candidates if not block.is_running_text or _is_column(block) for line in block.lines]
    runs: list[list[list[Line]]] = []
    for row in in_rows(lines):
        box = around(line.box for line in row)
        are_lists = all(line.text[0] in BULLETS and line.text[1:] for line in row)
        if len(row) < 2 or are_lists or is_numbered_formula(row) or any(block.box.is_near(box, -1) for block in text):
            continue
        if (
            not runs
            or box.top - runs[-1][-1][0].box.bottom > 2 * _FARTHEST_ROW * row[0].size
            or any(block.box.is_near(around([box, runs[-1][-1][0].box]), -1) for block in text)
        ):
            runs.append([])
        runs[-1].append(row)
    for run in runs:
        cells = [line for row in run for line in row]
        # Two columns of verse or of a list are no table.
        is_wordy = all(len(row) == 2 for row in run) and all(
            sum(len(row[side].text) for row in run) > 25 * len(run) for side in (0, 1)
        )
        box, size = around(cell.box for cell in cells), cells[0].size
        has_caption = any(block.role == "caption" and block.box.is_near(box, _FARTHEST_ROW * size) for block in text)
        has_figures = any(sum(bool(_FIGURE.search(cell.text)) for cell in row[1:]) > 1 for row in run)
        has_glosses = all(row[-1].text[0] + row[-1].text[-1] == "‘’" for row in run)
        if len(run) > 1 and (len(cells) >= _FEWEST_CELLS or has_caption or has_figures or has_glosses) and not is_wordy:
            started = [block for block in candidates if same_size(block.size, size) and block.box.is_near(box, -1)]
            yield around([box, *(block.box for block in started)])


def _merged(boxes: list[Box], em: float) -> list[Box]:
    merged: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.top):
        near = [other for other in merged if other.shared_height(box) > -em and other.shared_width(box) > 0]
        merged = [other for other in merged if other not in near] + [around([box, *near])]
    return merged


def _rows(lines: list[Line], rules: Rules, spelling: Spelling) -> list[Line]:
    cells = sorted(_cells(lines, rules, spelling), key=lambda cell: cell.box.top)
    rows: list[list[Line]] = []
    for cell in cells:
        is_under = rows and any(
            cell.box.shared_width(other.box) > 0 and cell.box.top > other.baseline for other in rows[-1]
        )
        if not rows or is_under or cell.box.top > max(other.baseline for other in rows[-1]):
            rows.append([])
        rows[-1].append(cell)
    rows = [sorted(row, key=lambda cell: cell.box.left) for row in rows]
    starts = [] if any(LEADER.search(cell.text) for cell in cells) else _column_starts(rows)
    return [
        replace(row[0], text=_row_text(row, starts), box=around(cell.box for cell in row), columns=starts)
        for row in rows
    ]


def _column_starts(rows: list[list[Line]]) -> list[float]:
    """Of each column but the first. Two columns have a gutter between them, and some row has a cell in both."""
    cells = sorted((cell.box, at) for at, row in enumerate(rows) if len(row) > 1 for cell in row)
    stacks: list[tuple[float, set[int]]] = []
    reach = float("-inf")
    for box, at in cells:
        if box.left > reach:
            stacks.append(((reach + box.left) / 2, set()))
        stacks[-1][1].add(at)
        reach = max(reach, box.right)
    starts: list[float] = []
    filled: set[int] = set()
    for start, own in stacks:
        if filled & own:
            starts.append(start)
            filled = set()
        filled |= own
    return starts


def _row_text(row: list[Line], starts: list[float]) -> str:
    texts: list[str] = []
    column = -1
    for cell in row:
        texts += [""] * (bisect(starts, cell.box.left) - column - 1)
        texts += filter(None, map(str.strip, LEADER.split(cell.text)))
        column = bisect(starts, cell.box.right)
    return " | ".join(texts).strip()


def _starts_row(cell: list[Line], below: Line, following: Line) -> bool:
    """Under a row whose last cells are empty. A cell's later line seldom has the next cell level with it."""
    starts_alike = below.text[0].isalnum() and below.text[0].islower() == cell[0].text[0].islower()
    return starts_alike and cell[-1].text[-1] not in "-," and abs(following.baseline - below.baseline) < 1


def _is_wrapped(line: Line, below: Line) -> bool:
    """Whether a sentence goes on right below, even if it is double-spaced."""
    drop = (below.baseline - line.baseline) / line.size
    is_next = abs(line.box.left - below.box.left) < 1 and 0 < drop < _LOOSEST_LEADING
    return is_next and below.text[0].islower() and line.font == below.font and line.text.rstrip(",")[-1:].isalpha()


def _cells(lines: list[Line], rules: Rules, spelling: Spelling) -> Iterator[Line]:
    """A cell's lines are drawn one after the other, and so are a whole column's in some tables."""
    lines = sorted(lines, key=lambda line: line.drawn)
    top, bottom = min(line.baseline for line in lines), max(line.baseline for line in lines)

    def is_stacked(line: Line, below: Line) -> bool:
        return line.box.shared_width(below.box) > 0 and 0 < below.baseline - line.baseline < _LOOSE_LEADING * line.size

    is_by_rows = 4 * sum(is_stacked(*pair) for pair in pairwise(lines)) < 3 * len(lines)
    is_ruled = sum(rules.part_rows(*pair) for pair in pairwise(lines)) >= _FEWEST_ROWS - 1
    cells = [lines[:1]]
    for (line, below), following in zip(pairwise(lines), [*lines[2:], None], strict=False):
        if line.tag and line.tag.kind == "Table":
            runs_on = line.tag == below.tag
        elif (
            following and not is_ruled and cells[-1][0].baseline > top + 1 and _starts_row(cells[-1], below, following)
        ):
            runs_on = False
        elif is_ruled and _is_wrapped(line, below):
            runs_on = not LEADER.search(line.text)
        else:
            runs_on = (
                is_stacked(line, below) and (is_by_rows or below.text[0].islower()) and not LEADER.search(line.text)
            )
        if not runs_on or rules.part_rows(line, below):
            cells.append([])
        cells[-1].append(below)
    if any(
        len(cell) > 1 and cell[0].baseline <= top and cell[-1].baseline >= bottom and not cell[0].tag for cell in cells
    ):
        cells = [[line] for line in lines]
    for cell in cells:
        text = "".join(spelling.joined([line.text for line in cell]))
        yield replace(cell[0], text=text, box=around(line.box for line in cell), baseline=cell[-1].baseline)
