"""A table with a rule around each cell says as much as tags would, so its text is given them."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, Glyph, Tag, around
from rsttools.formats.documents.pdf.rules import RULE_TOLERANCE, Rules

_FEWEST_UPRIGHTS, _MOST_UPRIGHTS = 3, 5 * MOST_SHAPES

_Part = tuple[Box | None, list[Glyph]]
"""Glyphs that are drawn in turn, and the cell that they are in."""


def with_cells_tagged(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    uprights = [rule for rule in rules if rule.height > max(rule.width, RULE_TOLERANCE)]
    if not _FEWEST_UPRIGHTS <= len(uprights) <= _MOST_UPRIGHTS or any(glyph.tag for glyph in glyphs):
        return glyphs
    placed = zip(_cells_around(glyphs, uprights, Rules(rules).level[:MOST_SHAPES]), glyphs, strict=True)
    parts = [(cell, [glyph for _, glyph in own]) for cell, own in groupby(placed, itemgetter(0))]
    tagged: list[Glyph] = []
    for run in _adjoining(parts):
        is_table, table = _is_grid([cell for cell, _ in run if cell]), len(tagged) + 1
        for cell, own in run:
            tag = Tag("Table", len(tagged) + 1, table, round(cell.top)) if cell and is_table else None
            tagged += [glyph._replace(tag=tag) for glyph in own] if tag else own
    return tagged


def _adjoining(parts: list[_Part]) -> list[list[_Part]]:
    runs: list[list[_Part]] = []
    area = None
    for cell, own in parts:
        if cell and area and cell.shared_height(area) > -RULE_TOLERANCE:
            area = around([area, cell])
        else:
            area = cell
            runs.append([])
        runs[-1].append((cell, own))
    return runs


def _is_grid(cells: list[Box]) -> bool:
    """Of several rows and columns, and drawn a cell at a time."""
    rows = {round(cell.top) for cell in cells}
    side_by_side = sum(a.top == b.top and abs(a.right - b.left) < RULE_TOLERANCE for a, b in pairwise(cells))
    return len(set(cells)) == len(cells) and len(rows) > 1 and 2 * side_by_side >= len(rows)


def _cells_around(glyphs: list[Glyph], uprights: list[Box], levels: list[Box]) -> Iterator[Box | None]:
    area, cell = around(uprights), None
    for glyph in glyphs:
        x, y = (glyph.left + glyph.right) / 2, glyph.baseline - glyph.size / 4
        if not (cell and _holds(cell, x, y)):
            cell = _cell_at(x, y, uprights, levels) if _holds(area, x, y) else None
        yield cell


def _holds(box: Box, x: float, y: float) -> bool:
    return box.left < x < box.right and box.top < y < box.bottom


def _cell_at(x: float, y: float, uprights: list[Box], levels: list[Box]) -> Box | None:
    sides = _nearest([rule.left for rule in uprights if rule.top < y < rule.bottom], x)
    if not sides:
        return None
    left, right = sides
    across = (rule for rule in levels if rule.left < left + RULE_TOLERANCE and rule.right > right - RULE_TOLERANCE)
    ends = _nearest([rule.top for rule in across], y)
    return ends and Box(left, ends[0], right, ends[1])


def _nearest(places: list[float], place: float) -> tuple[float, float] | None:
    """On each side of it."""
    before, after = [one for one in places if one < place], [one for one in places if one > place]
    return (max(before), min(after)) if before and after else None
