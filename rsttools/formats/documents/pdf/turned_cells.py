"""Words that are turned on their side in a table's cell, as the heads of narrow columns are."""

from collections.abc import Iterator

from rsttools.formats.documents.pdf.characters import Direction, Run
from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, Character, around, roughly_spelt, split

_WIDEST_CELL = 5
"""In ems."""


def with_turned_cells_upright(runs: list[Run], rules: list[Box]) -> Iterator[Run]:
    """Each becomes one upright character, in the room that it takes. Both are in the page's own space."""
    uprights = [rule for rule in rules if rule.height > rule.width][: 5 * MOST_SHAPES]
    # On a page that is turned as a whole, the rules between rows are upright.
    is_mostly_upright = 2 * sum(run.direction == Direction.RIGHT for run in runs) > len(runs)
    for line in split(runs, _start_lines):
        is_turned = is_mostly_upright and line[0].direction in (Direction.UP, Direction.DOWN)
        characters = [character for run in line for character in run.characters] if is_turned else []
        if characters and _is_between(
            box := around(each.box for each in characters), uprights, _WIDEST_CELL * line[0].size
        ):
            whole = Character(roughly_spelt(characters), box.left, box.top, box, after_space=True)
            yield line[0]._replace(characters=[whole], direction=Direction.RIGHT)
        else:
            yield from line


def _start_lines(last: Run, run: Run) -> bool:
    return run.direction != last.direction or abs(run.characters[0].x - last.characters[0].x) > 1


def _is_between(box: Box, uprights: list[Box], widest: float) -> bool:
    places = [rule.left for rule in uprights if rule.shared_height(box) > box.height - 1]
    left, right = ([place for place in places if (place < box.left) == is_left] for is_left in (True, False))
    return bool(left and right) and min(right) - max(left) < widest
