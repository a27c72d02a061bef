"""The order in which a page's blocks are read: from the top down, and column by column."""

from collections.abc import Callable
from itertools import pairwise
from operator import attrgetter

from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Block, Box, around, is_smaller, split
from rsttools.formats.documents.pdf.paragraphs import is_finished

_OVERLAP = 2
"""In points. Blocks that overlap by no more than this are apart."""
_LEAST_COLUMN_SHARE = 0.45
"""Of the widest column. A narrower one holds headings or notes for the text beside it."""
_NEXT_LINE, _TALL_GAP = 2.1, 2.2
"""In ems."""
_DEEPEST, _MOST_BANDS, _MOST_TANGLED = 20, 120, 60
"""Past these, a page is no page of prose, and is not worth the time."""

_drawn = attrgetter("drawn")


def in_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    if len(blocks) < 2 or depth > _DEEPEST:
        return sorted(blocks, key=_drawn)
    parts = _stretches(_bands(blocks))
    if len(parts) == 1:
        parts = _columns(blocks) if _has_columns(blocks) else _bands(blocks)
    if len(parts) == 1:
        parts = _columns(blocks)
    if len(parts) == 1:
        return _by_neighbours(blocks)
    return [block for part in parts for block in in_order(part, depth + 1)]


def with_columns_whole(blocks: list[Block]) -> list[Block]:
    """An aside that juts over the gutter cuts no column in two, if the prose was drawn column by column."""
    prose = sorted((block for block in blocks if block.role == "paragraph" and block.is_running_text), key=_drawn)
    columns = split(prose, lambda block, following: block.box.shared_width(following.box) <= 0)
    for left, right in pairwise(columns):
        left_box, right_box = (around(block.box for block in column) for column in (left, right))
        places = [blocks.index(block) for block in (*left, *right)]
        is_interleaved = max(places[: len(left)]) > min(places[len(left) :])
        if is_interleaved and left_box.right < right_box.left and left_box.shared_height(right_box) > 0:
            first, end, gutter = min(places), max(places) + 1, left_box.right + right_box.left
            in_turn = sorted(blocks[first:end], key=lambda block: block.box.left + block.box.right > gutter)
            blocks = blocks[:first] + in_turn + blocks[end:]
    return blocks


def with_cells_as_drawn(blocks: list[Block]) -> list[Block]:
    """A tagged table whose cells are prose looks like columns, but is drawn as it is read: row by row."""
    cells = iter(sorted((block for block in blocks if block.tag == "Table"), key=_drawn))
    return [next(cells) if block.tag == "Table" else block for block in blocks]


def with_frames_whole(blocks: list[Block], frames: list[Box]) -> list[Block]:
    """What is in a box, and was drawn in one go, is read in one go."""
    for frame in frames:
        inside = [block for block in blocks if frame.holds(block.box)]
        if 1 < len(inside) < len(blocks):
            first, last = min(block.drawn for block in inside), max(block.drawn for block in inside)
            others = [block for block in blocks if not frame.holds(block.box)]
            if not any(first < block.drawn < last or block.box.is_near(frame, -_OVERLAP) for block in others):
                place = blocks.index(inside[0])
                if 0 < place < len(others) and _heads(others[place - 1], others[place]):
                    place -= 1
                blocks = others[:place] + inside + others[place:]
    return blocks


def with_wrapped_text_whole(blocks: list[Block]) -> list[Block]:
    """Lines that run around a box make several blocks, each right below the one that was drawn before it."""
    blocks = list(blocks)
    for upper, lower in pairwise(sorted(blocks[:MOST_SHAPES], key=_drawn)):
        last, first = upper.lines[-1], lower.lines[0]
        is_next_line = 0 < first.baseline - last.baseline < _NEXT_LINE * last.size and first.size == last.size
        is_prose = upper.role == lower.role == "paragraph" and (upper.is_running_text or lower.is_running_text)
        if is_prose and is_next_line and last.box.shared_width(first.box) > 0 and not is_finished(last.text):
            blocks.remove(lower)
            blocks.insert(blocks.index(upper) + 1, lower)
    return blocks


def _heads(block: Block, following: Block) -> bool:
    return not block.is_running_text and block.leads(following)


def _bands(blocks: list[Block]) -> list[list[Block]]:
    return _parted(blocks, lambda block: (block.box.top, block.box.bottom))


def _columns(blocks: list[Block]) -> list[list[Block]]:
    return _parted(blocks, lambda block: (block.box.left, block.box.right))


def _parted(blocks: list[Block], extent: Callable[[Block], tuple[float, float]]) -> list[list[Block]]:
    parts: list[list[Block]] = []
    reach = float("-inf")
    for block in sorted(blocks, key=extent):
        start, end = extent(block)
        if start >= reach - _OVERLAP:
            parts.append([])
        parts[-1].append(block)
        reach = max(reach, end)
    return parts


def _stretches(bands: list[list[Block]]) -> list[list[Block]]:
    """The bands, joined where columns run on from one to the next, and the closest ones first."""
    while len(bands) <= _MOST_BANDS:
        for index in sorted(range(len(bands) - 1), key=lambda index: _gap(bands[index], bands[index + 1])):
            upper, lower = bands[index : index + 2]
            if _runs_on(upper, lower):
                bands = [*bands[:index], upper + lower, *bands[index + 2 :]]
                break
        else:
            break
    return bands


def _gap(upper: list[Block], lower: list[Block]) -> float:
    return min(block.box.top for block in lower) - max(block.box.bottom for block in upper)


def _runs_on(upper: list[Block], lower: list[Block]) -> bool:
    if len(_columns(upper + lower)) < 2:
        return False
    # Columns may end together, above a new section or a figure. Then the order of drawing tells.
    if not _is_drawn_before(upper, lower):
        return True
    if len(_columns(upper)) == len(_columns(lower)) == 1:  # Nothing is side by side, as at the end of a letter.
        return False
    in_turn = all(_is_drawn_before(*pair) for band in (upper, lower) for pair in pairwise(_columns(band)))
    if (in_turn or _are_cells(upper)) and _has_columns(upper):
        return False
    head_columns = all(any(block.box.is_aligned(below.column) for below in lower) for block in upper)
    if in_turn and len(_columns(lower)) > 1 and not head_columns:
        return False  # Such as authors' names, side by side.
    first, *beside = _bands(lower)[0]
    is_title = not beside and is_smaller(max(upper, key=lambda block: block.box.bottom).size, first.size)
    return _gap(upper, lower) < _TALL_GAP * lower[0].size and not is_title


def _are_cells(blocks: list[Block]) -> bool:
    """A table is drawn cell by cell. Columns that are drawn across the page take turns line by line."""
    is_by_cells = any(b.drawn - a.drawn == 1 for block in blocks for a, b in pairwise(block.lines))
    return is_by_cells and all(is_finished(block.text) for block in blocks if len(block.lines) > 1)


def _is_drawn_before(blocks: list[Block], others: list[Block]) -> bool:
    return max(block.lines[-1].drawn for block in blocks) < min(block.drawn for block in others)


def _has_columns(blocks: list[Block]) -> bool:
    columns = _columns(blocks)
    boxes = [around(block.box for block in column) for column in columns]
    widest = max(box.width for box in boxes)
    wide = [box for box in boxes if box.width >= _LEAST_COLUMN_SHARE * widest]
    are_tall = sum(len(column) > 1 for column in columns) > 1
    are_tiles = are_tall and all(_is_drawn_before(*two) for two in pairwise(columns))
    # A text's last words may be all of its last column.
    is_rest = columns[1:] and columns[-1][0].text[0].islower() and _is_drawn_before(columns[-2], columns[-1])
    is_rest = is_rest and all(block.size == columns[-2][0].size for block in columns[-1])
    return (len(wide) > 1 or bool(is_rest)) and (
        are_tiles or any(block.is_running_text or len(block.lines) > 2 for block in blocks)
    )


def _by_neighbours(blocks: list[Block]) -> list[Block]:
    """Where no straight cut parts them: as they were drawn, but none before a block that is right above it."""
    waiting, ordered = sorted(blocks, key=_drawn), []
    if len(blocks) > _MOST_TANGLED:
        return waiting
    while waiting:
        free = (block for block in waiting if not any(_is_above(other, block) for other in waiting))
        ordered.append(first := next(free, waiting[0]))
        waiting.remove(first)
    return ordered


def _is_above(block: Block, other: Block) -> bool:
    """Prose that runs around an aside need only start above it."""
    edge = block.box.top if block.role == "paragraph" != other.role else block.box.bottom
    return edge <= other.box.top and block.box.shared_width(other.box) > 0
