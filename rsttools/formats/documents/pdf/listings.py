"""Code that LaTeX's `listings` sets in fixed columns, whatever its font.

A word of n letters gets n columns, and the spare room is shared out evenly before, between and after its letters.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from rsttools.formats.documents.pdf.layout import LISTING, Box, Glyph, Omission, split

# In ems.
_NARROWEST_COLUMN, _WIDEST_COLUMN, _EVEN = 0.48, 0.7, 0.004
_TOUCHING, _SAME_ROW, _NEXT_ROW, _FARTHEST_ROW = 0.012, 0.3, 1.4, 4
# In columns.
_IN_STEP, _OFF_CENTRE, _FARTHEST_LETTER = 0.05, 0.35, 1.6
_FEWEST_LETTERS, _COMPARED, _SHORTEST_PROSE = 3, 8, 12


class _Grid(NamedTuple):
    """The columns that one word would show, if it were code."""

    row: int
    left: float
    pitch: float
    gap: float
    size: float

    def offset(self, x: float) -> float:
        """From the nearest edge of a column, in columns."""
        return abs((x - self.left) / self.pitch - round((x - self.left) / self.pitch))

    def agrees(self, other: "_Grid") -> bool:
        """Widely spaced type has one gap in all its words, and columns have one pitch."""
        is_alike = abs(self.pitch - other.pitch) < _EVEN * self.size < abs(self.gap - other.gap)
        return is_alike and self.offset(other.left) < _IN_STEP


def with_listings(glyphs: list[Glyph], rules: list[Box], omissions: list[Omission]) -> list[Glyph]:
    """Each line of such code becomes one glyph."""
    rows = split(glyphs, lambda last, glyph: abs(glyph.baseline - last.baseline) > _SAME_ROW * last.size)
    grids = [grid for at, row in enumerate(rows) for grid in _grids(at, row)]
    rules = sorted(rules, key=lambda rule: rule.bottom)
    typed: dict[int, list[Glyph]] = {}
    for index, grid in enumerate(grids):
        if grid.row in typed or not any(map(grid.agrees, grids[max(0, index - _COMPARED) : index + _COMPARED])):
            continue
        for way in (range(grid.row, len(rows)), range(grid.row, -1, -1)):
            for before, at in pairwise(chain([grid.row], way)):
                if at != grid.row and at in typed or not _may_follow(rows[at], rows[before]):
                    break
                number = list(takewhile(lambda glyph: glyph.text.isdigit(), rows[at]))
                code = rows[at][len(number) :]
                # A line's number stands outside the columns, or in another font.
                is_alike = any(glyph.font == rows[at][0].font for glyph in [*code, rows[grid.row][-1]])
                line = _typed(rows[at], grid, rules) if is_alike else []
                if not line and code and not (line := _typed(code, grid, rules)):
                    break
                if number and at not in typed and (not line or line[0].left > number[-1].right):
                    omissions.append(Omission("line numbers", "".join(glyph.text for glyph in number)))
                typed[at] = line
    return [glyph for at, row in enumerate(rows) for glyph in typed.get(at, row)]


def _may_follow(row: list[Glyph], code: list[Glyph]) -> bool:
    """Past a gap there may be a page's number, or prose, whose letters touch."""
    step = abs(row[0].baseline - code[0].baseline) / code[-1].size
    is_spread = all(len(glyph.text) == 1 for glyph in row) and not all(glyph.text.isdigit() for glyph in row)
    return step < (_FARTHEST_ROW if is_spread else _NEXT_ROW)


def _grids(at: int, row: list[Glyph]) -> Iterator[_Grid]:
    """One for each run of letters with equal gaps."""
    start, gaps = 0, [right.left - left.right for left, right in pairwise(row)]
    for end in range(1, len(gaps) + 1):
        if end < len(gaps) and abs(gaps[end] - gaps[start]) < _EVEN * row[start].size:
            continue
        word, gap, start = row[start : end + 1], sum(gaps[start:end]) / (end - start), end
        if len(word) >= _FEWEST_LETTERS and all(len(glyph.text) == 1 and glyph.text.isalpha() for glyph in word):
            pitch, size = (word[-1].right - word[0].left + 2 * gap) / len(word), word[0].size
            if _NARROWEST_COLUMN * size < pitch < _WIDEST_COLUMN * size:
                yield _Grid(at, word[0].left - gap, pitch, gap, size)


def _typed(row: list[Glyph], grid: _Grid, rules: list[Box]) -> list[Glyph]:
    """The row as one glyph, if each of its words fills whole columns."""
    if row[0].size != grid.size or not all(glyph.text for glyph in row):
        return []
    length = sum(len(glyph.text) for glyph in row)
    gaps = sum(abs(right.left - left.right) > _TOUCHING * grid.size for left, right in pairwise(row))
    if length > _SHORTEST_PROSE and 2 * gaps < length:  # The letters of prose touch.
        return []
    first, *rest = sorted([*row, *_underscores(row, grid, rules)], key=lambda glyph: glyph.left)
    words = [[first]]
    for last, glyph in pairwise([first, *rest]):
        halves = sum((each.right - each.left) / len(each.text) / 2 for each in (last, glyph))
        if glyph.left - last.right + halves > _FARTHEST_LETTER * grid.pitch:
            words.append([])
        words[-1].append(glyph)
    text, starts = "", []
    for word in words:
        own = "".join(glyph.text for glyph in word)
        starts.append((word[0].left + word[-1].right - len(own) * grid.pitch) / 2)
        if grid.offset(starts[-1]) > _OFF_CENTRE or abs(word[0].left - starts[-1]) > _OFF_CENTRE * 2 * grid.pitch:
            return []
        text = text.ljust(round((starts[-1] - starts[0]) / grid.pitch)) + own
    text = text.replace("␣", " ").rstrip()
    left, right = (starts[0] + column * grid.pitch for column in (len(text) - len(text.lstrip()), len(text)))
    return [row[0]._replace(text=text.lstrip(), left=left, right=right, font=LISTING)] if text else []


def _underscores(row: list[Glyph], grid: _Grid, rules: list[Box]) -> Iterator[Glyph]:
    """TeX draws them as rules. One with a tick at its end shows a space in a string."""
    first, end = (bisect(rules, row[0].baseline + side, key=lambda rule: rule.bottom) for side in (-1, 1))
    reach = _FEWEST_LETTERS * grid.pitch
    near = [rule for rule in rules[first:end] if row[0].left - reach < rule.left < row[-1].right + reach]
    for rule in near:
        if rule.height < rule.width < grid.pitch:
            is_space = any(tick.height > tick.width and tick.is_near(rule, 0) for tick in near)
            yield row[0]._replace(text="␣" if is_space else "_", left=rule.left, right=rule.right)
