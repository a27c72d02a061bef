"""Gathering a page's glyphs into lines, none of which crosses from one column or cell to the next."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from rsttools.core.list_markers import MARKER
from rsttools.formats.documents.pdf.layout import Box, Glyph, Line, around, same_size, text_box
from rsttools.formats.documents.pdf.line_text import in_reading_order, size_and_baseline, spelt, with_bullet
from rsttools.formats.documents.pdf.right_to_left import RIGHT_TO_LEFT, as_shown

# In ems.
_NARROWEST_GUTTER = 0.8
_WIDEST_SPACE, _WIDEST_JUSTIFIED_SPACE = 3, 6
_WIDEST_AFTER_MARKER = 5
_FARTHEST_SCRIPT = 0.65
_SAME_ROW = 0.45
_NEIGHBOURING_ROWS = 2.6
_FARTHEST_STEP_BACK = 2.5
_STRIKE_HEIGHTS = (0.18, 0.45)

_DROP_CAP_SIZE = 1.9
_LINE_NUMBER_STEPS = (1, 2, 3, 4, 5, 10)
_FEWEST_SURE = 3
_SHORTEST_PROSE = 20
_WIDEST_COLUMN = 150
_LABEL = re.compile(rf"{MARKER}|\[\w{{1,8}}\]|[^\w\s]|o|[A-Z](?:\.\d+)+\.?")
_NUMBER = re.compile(r"[0-9]{1,5}")


@dataclass(eq=False)
class _Piece:
    """Glyphs with no wide gap between them."""

    glyphs: list[Glyph]
    drawn: int = 0
    box: Box = field(init=False)

    def __post_init__(self) -> None:
        self.size, self.baseline = size_and_baseline(self.glyphs)
        left, right = min(glyph.left for glyph in self.glyphs), max(glyph.right for glyph in self.glyphs)
        self.box = text_box(left, right, self.baseline, self.size)
        self.text = "".join(glyph.text for glyph in self.glyphs)


def lines_of(glyphs: list[Glyph], rules: list[Box], page: int) -> list[Line]:
    pieces = [_Piece(own) for own in _cut_at_gaps(_struck_out(glyphs, rules)) if any(glyph.text for glyph in own)]
    numbers = _line_numbers(pieces)
    pieces = [piece for piece in pieces if piece not in numbers]
    for drawn, piece in enumerate(pieces):
        piece.drawn = drawn
    return _with_drop_caps([_line(group, page) for group in _joined(_rows(pieces))])


def _struck_out(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """A rule strikes out the glyphs that it runs through, if it starts and ends with them."""
    by_baseline = sorted(glyphs, key=lambda glyph: glyph.baseline) if rules else []
    baselines = [glyph.baseline for glyph in by_baseline]
    low, high = _STRIKE_HEIGHTS
    struck = set()
    for rule in rules:
        height = (rule.top + rule.bottom) / 2
        through = [
            glyph
            for glyph in by_baseline[bisect_left(baselines, height + 1) : bisect_right(baselines, height + 10)]
            if rule.left < (glyph.left + glyph.right) / 2 < rule.right
            and low < (glyph.baseline - height) / glyph.size < high
        ]
        if sum(glyph.text.isalnum() for glyph in through) > 1:
            left, right = min(glyph.left for glyph in through), max(glyph.right for glyph in through)
            if max(abs(left - rule.left), abs(right - rule.right)) < through[0].size / 2:
                struck.update(through)
    return [glyph._replace(text="") if glyph in struck else glyph for glyph in glyphs] if struck else glyphs


def _cut_at_gaps(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    if not glyphs:
        return
    if RIGHT_TO_LEFT.search("".join(glyph.text for glyph in glyphs)):
        glyphs = _from_left_to_right(glyphs)
    piece, right = glyphs[:1], glyphs[0].right
    for previous, glyph in pairwise(glyphs):
        em = max(previous.size, glyph.size)
        gap = glyph.left - right
        is_off_line = abs(glyph.baseline - previous.baseline) > _FARTHEST_SCRIPT * em
        after_drop_cap = len(piece) <= 2 and em > _DROP_CAP_SIZE * glyph.size
        after_line_number = gap > _NARROWEST_GUTTER * previous.size and previous.text.isdigit() and len(piece) <= 4
        if (
            is_off_line
            or after_drop_cap
            or after_line_number
            or not -_FARTHEST_STEP_BACK < gap / em < _NARROWEST_GUTTER
        ):
            yield piece
            piece, right = [], glyph.right
        piece.append(glyph)
        right = max(right, glyph.right)
    yield piece


def _from_left_to_right(glyphs: list[Glyph]) -> list[Glyph]:
    rows = [glyphs[:1]]
    for previous, glyph in pairwise(glyphs):
        if abs(glyph.baseline - previous.baseline) > _FARTHEST_SCRIPT * glyph.size:
            rows.append([])
        rows[-1].append(glyph)
    return [
        glyph for row in rows for glyph in (as_shown(row) if any(RIGHT_TO_LEFT.match(g.text) for g in row) else row)
    ]


def _line_numbers(pieces: list[_Piece]) -> set[_Piece]:
    """Numbers that stand in a margin of their own, and count the lines of the prose beside them."""
    margins: list[list[_Piece]] = []
    for piece in sorted((piece for piece in pieces if _NUMBER.fullmatch(piece.text)), key=lambda piece: piece.box.left):
        if not margins or margins[-1][-1].box.shared_width(piece.box) <= 0:
            margins.append([])
        margins[-1].append(piece)
    found: set[_Piece] = set()
    for margin in margins:
        margin.sort(key=lambda piece: piece.baseline)
        steps = Counter(int(b.text) - int(a.text) for a, b in pairwise(margin))
        step = steps.most_common(1)[0][0] if steps else 5
        counted = {piece for a, b in pairwise(margin) if int(b.text) - int(a.text) == step for piece in (a, b)}
        if not steps and int(margin[0].text) % step == 0:
            counted = set(margin)
        if step in _LINE_NUMBER_STEPS and 3 * len(counted) > 2 * len(margin) and _counts_lines(counted, step, pieces):
            found |= counted
    return found


def _counts_lines(numbers: set[_Piece], step: int, pieces: list[_Piece]) -> bool:
    """As the numbers of a table's rows, of a list's items or of paragraphs do not."""
    margin = around(number.box for number in numbers)
    beside = [piece for piece in pieces if piece not in numbers and piece.box.shared_height(margin) > 0]
    if not beside or sum(piece.box.shared_width(margin) > 0 for piece in beside) > len(numbers) / 10:
        return False
    if len(numbers) < _FEWEST_SURE and not _is_outermost(margin, [piece for piece in pieces if piece not in numbers]):
        return False
    nearest = max(piece.box.shared_width(margin) for piece in beside if piece.box.shared_width(margin) <= 0)
    column = [piece for piece in beside if piece.box.shared_width(margin) > nearest - _WIDEST_COLUMN / 3]
    prose = [piece for piece in column if len(piece.text) > _SHORTEST_PROSE]
    running_on = sum(piece.text[0].islower() for piece in prose)
    is_small = all(number.size < 0.85 * piece.size for number, piece in zip(numbers, prose, strict=False))
    is_prose = (
        running_on >= len(numbers) / 5 or 2 * len(prose) > len(numbers) >= _FEWEST_SURE and (is_small or step > 1)
    )
    return is_prose and step * len(numbers) > 0.6 * len(prose)


def _is_outermost(margin: Box, pieces: list[_Piece]) -> bool:
    text = around(piece.box for piece in pieces)
    return text.shared_width(margin) < 0


def _rows(pieces: list[_Piece]) -> list[list[_Piece]]:
    """From the top down, and each from the left."""
    rows: list[list[_Piece]] = []
    widest = None
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if (
            not widest
            or piece.baseline - widest.baseline
            > _SAME_ROW * min(piece.size + widest.size, 3 * piece.size, 3 * widest.size) / 2
        ):
            rows.append([])
            widest = piece
        rows[-1].append(piece)
        widest = max(widest, piece, key=lambda piece: piece.box.width)
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _joined(rows: list[list[_Piece]]) -> Iterator[list[_Piece]]:
    """The pieces of each line."""
    for index, row in enumerate(rows):
        others = rows[max(0, index - 4) : index] + rows[index + 1 : index + 5]
        neighbours = [
            other for other in others if abs(other[0].baseline - row[0].baseline) < _NEIGHBOURING_ROWS * row[0].size
        ]
        justified = _justified(row, neighbours) if len(row) > 1 else set()
        line, left = row[:1], row[0]
        for right in row[1:]:
            if right not in justified and not _is_one_line(left, right, len(line) == 1, neighbours):
                yield line
                line, left = [], right
            line.append(right)
            left = max(left, right, key=lambda piece: piece.box.right)
        yield line


def _justified(row: list[_Piece], neighbours: list[list[_Piece]]) -> set[_Piece]:
    """The pieces that follow a wide space in a line that starts and ends just where a line next to it does."""
    starts = {round(piece.box.left): index for index, piece in enumerate(row)}
    ends = {round(piece.box.right): index for index, piece in enumerate(row)}
    found: set[_Piece] = set()
    for other in (piece for neighbour in neighbours for piece in neighbour if len(piece.text) > _SHORTEST_PROSE):
        first, last = _about(starts, other.box.left), _about(ends, other.box.right)
        if first is not None and last is not None and other.size == row[first].size:
            own = row[first : last + 1]
            gaps = [b.box.left - a.box.right for a, b in pairwise(own)]
            if (
                gaps
                and max(gaps) < _WIDEST_JUSTIFIED_SPACE * other.size
                and abs(other.baseline - own[0].baseline) < 1.5 * other.size
            ):
                found.update(own[1:])
    return found


def _about(indexes: dict[int, int], place: float) -> int | None:
    return next((indexes[at] for at in range(round(place) - 1, round(place) + 2) if at in indexes), None)


def _is_one_line(left: _Piece, right: _Piece, left_is_first: bool, neighbours: list[list[_Piece]]) -> bool:
    em = max(left.size, right.size)
    gap = (right.box.left - left.box.right) / em
    is_overprinted = gap < -_FARTHEST_STEP_BACK and min(len(left.text), len(right.text)) > 3
    if is_overprinted or em > _DROP_CAP_SIZE * min(left.size, right.size):
        return False
    if gap < _NARROWEST_GUTTER / 2:
        return True
    tags = left.glyphs[-1].tag, right.glyphs[0].tag
    if tags[0] and tags[1] and "Table" in (tags[0].kind, tags[1].kind):
        return tags[0] == tags[1]
    is_drawn_next = abs(right.drawn - left.drawn) <= 1
    if left_is_first and _LABEL.fullmatch(left.text) and any(map(str.isalpha, right.text)):
        is_alike = same_size(left.size, right.size) and abs(left.baseline - right.baseline) < 0.1
        return gap < _WIDEST_AFTER_MARKER and (is_drawn_next or is_alike or len(left.text) == 1)
    if gap > _WIDEST_SPACE or not is_drawn_next or not any(map(str.isalpha, left.text + right.text)):
        return False
    return not any(_has_gap(row, left.box.right, right.box.left, em) for row in neighbours)


def _has_gap(row: list[_Piece], start: float, end: float, em: float) -> bool:
    """Whether another row parts at the same place, which makes that a gutter, and not a wide space."""
    after = bisect_left(row, start, key=lambda piece: piece.box.left)
    if not 0 < after < len(row):
        return False
    shared = min(end, row[after].box.left) - max(start, row[after - 1].box.right)
    return shared >= _NARROWEST_GUTTER * em * 0.75 and row[after].box.left - end < _WIDEST_SPACE * em


def _line(pieces: list[_Piece], page: int) -> Line:
    glyphs = [glyph for piece in pieces for glyph in piece.glyphs if glyph.text]
    size, baseline = size_and_baseline(glyphs) if len(pieces) > 1 else (pieces[0].size, pieces[0].baseline)
    glyphs = with_bullet(in_reading_order(glyphs))
    letters = [glyph for glyph in glyphs if glyph.text.isalpha()] or glyphs
    fonts = Counter(glyph.font for glyph in letters)
    lead_font = letters[0].font
    lead = (
        list(takewhile(lambda glyph: glyph.font == lead_font or not glyph.text.isalpha(), glyphs))
        if len(fonts) > 1
        else []
    )
    box = text_box(pieces[0].box.left, max(piece.box.right for piece in pieces), baseline, size)
    return Line(
        spelt(glyphs, size, baseline),
        box,
        baseline,
        size,
        fonts.most_common(1)[0][0],
        frozenset(fonts),
        spelt(lead, size, baseline),
        lead_font,
        letters[len(letters) // 2].tag,
        page,
        min(piece.drawn for piece in pieces),
    )


def _with_drop_caps(lines: list[Line]) -> list[Line]:
    """A large first letter joins the first of the lines that it stands beside."""
    for cap in [line for line in lines if len(line.text) <= 2 and line.text[-1].isupper() and line.size > 15]:
        beside = [
            line
            for line in lines
            if cap.size > _DROP_CAP_SIZE * line.size
            and cap.box.top < line.baseline < cap.baseline + line.size / 2
            and -line.size < line.box.left - cap.box.right < 2 * line.size
        ]
        if beside:
            lines.remove(cap)
            beside[0].text = cap.text + beside[0].text
            for line in beside:
                line.box = line.box._replace(left=cap.box.left)
    return lines
