"""Finding line numbers: numbers that stand in a margin of their own, and count the lines of the prose beside them."""

import re
from collections import Counter
from itertools import pairwise

from rsttools.formats.documents.pdf.layout import Box, around, split
from rsttools.formats.documents.pdf.pieces import FINE_PRINT, Piece

_NUMBER = re.compile(r"[0-9]{1,5}")
_TURN = re.compile(r"[QA](?:[.:]|$)")
"""Of a court's transcript, whose lines seldom run on."""
_SPEAKER = re.compile(r"[^\W\d_a-z]\w{0,15}:")
_STEPS, _USUAL_STEP = (1, 2, 3, 4, 5, 10), 5
_FEWEST_SURE, _MOST_STEPS = 3, 10
_LEAST_IN_STEP = 0.65
_SHORTEST_PROSE = 20
"""In characters."""
_MOST_RAGGED = 50
"""In points."""
_SMALL, _LARGE = 0.85, 1.5
"""Of the size of the prose."""
# In ems.
_LEAST_RISE, _MOST_RISE, _FARTHEST_MARK = 0.2, 0.6, 2
# Of the count of the numbers.
_MOST_CROSSING, _FEWEST_RUNNING_ON = 0.1, 0.2
_LEAST_COUNTED = 0.6
"""Of the lines beside them."""


def line_numbers(pieces: list[Piece], rules: list[Box], latest: list[Piece], labels: set[Piece]) -> set[Piece]:
    """`latest` has those of the last page that had any, in order, and is given those of this page.

    Several of the `labels`, which seem to number paragraphs, are no line numbers."""
    from_left = sorted(filter(_may_number_a_line, pieces), key=lambda piece: piece.box.left)
    found: set[Piece] = set()
    for margin in split(from_left, lambda last, piece: last.box.shared_width(piece.box) <= 0):
        margin.sort(key=lambda piece: piece.baseline)
        if len(margin) > 1 and labels.issuperset(margin):
            continue
        if _count_on(latest, margin) or _are_repeated(latest, margin):
            found.update(margin)
            continue
        numbers, step = _series(margin)
        if step in _STEPS and 3 * len(numbers) > 2 * len(margin) and not _are_ruled(numbers, rules):
            others = [piece for piece in pieces if piece not in numbers]
            if step == 1 and _are_fine_print(numbers, others) or _counts_lines(numbers, step, others):
                found |= numbers
    latest[:] = sorted(found, key=lambda piece: int(piece.text)) or latest
    return found


def _count_on(earlier: list[Piece], margin: list[Piece]) -> bool:
    """From an earlier page, in the same place and type. A page may have too few lines to show more."""
    if not earlier or len(earlier) == 1 < len(margin):
        return False
    last = earlier[-1]
    return all(
        int(piece.text) == int(last.text) + count and piece.size == last.size and piece.box.is_aligned(last.box)
        for count, piece in enumerate(margin, 1)
    )


def _are_repeated(earlier: list[Piece], margin: list[Piece]) -> bool:
    """A court's paper has the same on every page, however few of its lines are filled."""
    places = {(piece.text, piece.box.left, piece.size) for piece in earlier}
    are_many = len(margin) > _FEWEST_SURE and int(margin[-1].text) > _MOST_STEPS
    return are_many and all((own.text, own.box.left, own.size) in places for own in margin)


def _may_number_a_line(piece: Piece) -> bool:
    tag = piece.glyphs[0].tag
    return bool(_NUMBER.fullmatch(piece.text)) and not (tag and tag.kind in ("Table", "LI"))


def _are_ruled(numbers: set[Piece], rules: list[Box]) -> bool:
    """As a table's rows are. A line's number may be underlined."""
    margin = around(number.box for number in numbers)
    longer = (rule for rule in rules if rule.is_near(margin, 0) and rule.width > margin.width + 1)
    return 2 * len({round(rule.top) for rule in longer}) > len(numbers)


def _series(margin: list[Piece]) -> tuple[set[Piece], int]:
    """Those that go up by the commonest step, and that step."""
    if len(margin) == 1:
        return {piece for piece in margin if int(piece.text) % _USUAL_STEP == 0}, _USUAL_STEP
    ((step, count),) = Counter(int(b.text) - int(a.text) for a, b in pairwise(margin)).most_common(1)
    if count < _LEAST_IN_STEP * (len(margin) - 1):
        return set(), step
    return {piece for a, b in pairwise(margin) if int(b.text) - int(a.text) == step for piece in (a, b)}, step


def _are_fine_print(numbers: set[Piece], others: list[Piece]) -> bool:
    """Far smaller than the lines whose baselines they share, one after the other. No list or table has such numbers."""
    if len(numbers) < _USUAL_STEP or max(int(number.text) for number in numbers) <= _MOST_STEPS:
        return False
    size = max(number.size for number in numbers)
    larger = (piece for piece in others if size < FINE_PRINT * piece.size and len(piece.text) > _SHORTEST_PROSE)
    baselines = {round(piece.baseline) for piece in larger}
    heights = sorted(round(number.baseline) for number in numbers)
    beside = sum(heights[0] <= baseline <= heights[-1] for baseline in baselines)
    return 2 * len(baselines.intersection(heights)) > len(numbers) and beside < 3 * len(numbers)


def _counts_lines(numbers: set[Piece], step: int, others: list[Piece]) -> bool:
    """As the numbers of a table's rows, of a list's items or of paragraphs do not."""
    count, margin = len(numbers), around(number.box for number in numbers)
    size = max(number.size for number in numbers)
    level = [
        piece for piece in others if piece.box.shared_height(margin) > 0 and not _is_overprinted(piece, margin, size)
    ]
    distances = {piece: distance for piece in level if (distance := -piece.box.shared_width(margin)) >= 0}
    if not distances or len(level) - len(distances) > _MOST_CROSSING * count:
        return False
    if count < _FEWEST_SURE and any(piece.box.shared_width(margin) > 0 for piece in others):
        return False
    is_flush = any(abs(piece.box.left - margin.left) < 1 and len(piece.text) > _SHORTEST_PROSE for piece in others)
    if is_flush and step == 1 and any(number.text == "1" for number in numbers):
        return False  # A list's numbers start where the prose does.
    reach = min(distances.values()) + _MOST_RAGGED
    prose = [piece for piece, distance in distances.items() if distance < reach and len(piece.text) > _SHORTEST_PROSE]
    if any(min(number.size for number in numbers) > _LARGE * piece.size for piece in prose[:1]):
        return False  # The numbers of steps.
    if step * count <= _LEAST_COUNTED * len(prose):
        return False
    if 2 * sum(any(_is_raised(number, piece) for piece in distances) for number in numbers) > count:
        return False  # The marks of notes.
    if step > 1 and count > _FEWEST_SURE and len({round(piece.baseline) for piece in distances}) <= count + 1:
        return False  # They go up faster than the lines do, as years or scores may.
    turns = [turn[0][0] for piece in distances if (turn := _TURN.match(piece.text))]
    is_transcript = len(set(turns)) > 1 and len(turns) >= _FEWEST_RUNNING_ON * count
    names = [name[0] for piece in distances if (name := _SPEAKER.match(piece.text))]
    # Numbers that only turns have are the turns' own.
    is_transcript |= 2 * len(set(names)) <= len(names) and _FEWEST_SURE < len(names) < step * count
    if is_transcript or sum(piece.text[0].islower() for piece in prose) >= _FEWEST_RUNNING_ON * count:
        return True
    # Verse, or a script that has no lower case.
    is_small = all(max(number.size for number in numbers) < _SMALL * piece.size for piece in prose[:_FEWEST_SURE])
    are_titles = all(piece.text[0].isupper() for piece in prose)
    if step == 1 and are_titles and max(int(number.text) for number in numbers) < _MOST_STEPS:
        return False  # A slide's list.
    return 2 * len(prose) > count >= _FEWEST_SURE and (is_small or step > 1)


def _is_overprinted(line: Piece, margin: Box, size: float) -> bool:
    """In a narrow gutter, one column's numbers lie on the first or last letters of the other."""
    starts_there = margin.left - line.size < line.box.left < margin.right and not line.text[0].isdigit()
    ends_there = margin.left < line.box.right < margin.right + 1
    return (starts_there or ends_there) and size < _SMALL * line.size and len(line.text) > _SHORTEST_PROSE


def _is_raised(number: Piece, piece: Piece) -> bool:
    rise = (piece.baseline - number.baseline) / piece.size
    is_close = -piece.box.shared_width(number.box) < _FARTHEST_MARK * piece.size
    return is_close and number.size < _SMALL * piece.size and _LEAST_RISE < rise < _MOST_RISE
