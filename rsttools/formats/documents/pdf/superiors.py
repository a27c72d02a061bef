"""Scripts and signs that lack the size, or the place in their line, by which later steps would know them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from rsttools.formats.documents.pdf.layout import Box, Glyph, split
from rsttools.formats.documents.pdf.right_to_left import RIGHT_TO_LEFT

# In ems.
_TALLEST_SCRIPT, _LOWEST_DIGIT, _LOWEST_SIGN, _LEAST_DEPTH = 0.5, 0.25, 0.42, 0.05
_RISE, _DROP, _HIGHEST, _TOUCHING = 0.35, -0.15, 0.6, 0.1
_SMALLEST_SCRIPT, _LARGEST_SCRIPT = 0.45, 0.9
_HIGHEST_LATE, _DEEPEST_LATE, _WIDEST_SPACE = 0.85, -0.35, 0.5
_MOST_OVERLAP, _NARROWEST_SPACE, _WIDEST_JUSTIFIED = -0.3, 0.18, 3
_LONGEST_LATE = 8
"""In glyphs."""
SCRIPT_SIZE = 0.65
MAY_BE_SCRIPT = frozenset("0123456789,−–+")


def rise_of_ink(text: str, ink: Box, baseline: float, em: float) -> float:
    """A font may have raised and lowered digits of its own, named as the plain ones. Here y grows upwards."""
    low = (ink.top - baseline) / em
    if not 0 < ink.height < _TALLEST_SCRIPT * em:
        return 0
    if low > (_LOWEST_SIGN if text in "−–+" else _LOWEST_DIGIT):
        return _RISE * em
    return _DROP * em if text.isdigit() and low < -_LEAST_DEPTH else 0


def with_raised_digits_small(glyphs: list[Glyph]) -> list[Glyph]:
    whole = glyphs[:1]
    for last, glyph in pairwise(glyphs):
        if glyph.text.isdigit() and glyph.size == last.size and abs(glyph.left - last.right) < _TOUCHING * glyph.size:
            rise = (last.baseline - glyph.baseline) / glyph.size
            if _LOWEST_DIGIT < rise < _HIGHEST and whole[-1] is last or not rise and whole[-1] is not last:
                glyph = glyph._replace(size=SCRIPT_SIZE * glyph.size)
        whole.append(glyph)
    return whole


def with_late_scripts_in_place(glyphs: list[Glyph]) -> list[Glyph]:
    """A browser draws a script that a style has moved after all the rest, into the gap that it left for it."""
    late = list(_late_runs(glyphs))
    if not late:
        return glyphs
    by_end: dict[int, list[tuple[Glyph, Glyph]]] = defaultdict(list)
    for glyph, following in pairwise(glyphs):
        by_end[round(glyph.right)].append((glyph, following))
    placed: dict[Glyph, list[Glyph]] = {}
    moved: set[Glyph] = set()
    for run in late:
        for base, following in (pair for off in (-1, 0, 1) for pair in by_end[round(run[0].left) + off]):
            if base not in placed and base not in moved and _fills_gap(run, base, following):
                baseline = max(run[0].baseline, base.baseline - _RISE * base.size)
                first, *rest = (glyph._replace(baseline=baseline) for glyph in run)
                # An exact copy is taken out with the run, since the two are equal.
                is_copy = (following.text, following.left) == (first.text, first.left) and following != run[0]
                placed[base] = [] if is_copy else [first._replace(after_space=False), *rest]
                moved.update(run)
                break
    if not moved.isdisjoint(placed):
        return glyphs
    return [each for glyph in glyphs if glyph not in moved for each in (glyph, *placed.get(glyph, ()))]


def _late_runs(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Short ones that are drawn away from the glyph before them."""
    for at, (last, glyph) in enumerate(pairwise(glyphs), 1):
        if abs(glyph.left - last.right) < 1 and glyph.baseline == last.baseline or _is_beside(last, glyph):
            continue
        end = at + 1
        while end < len(glyphs) and end - at <= _LONGEST_LATE and _goes_on(glyphs[end - 1], glyphs[end]):
            end += 1
        if end - at <= _LONGEST_LATE:
            yield glyphs[at:end]


def with_late_signs_in_place(glyphs: list[Glyph]) -> list[Glyph]:
    """LibreOffice leaves gaps for the characters that a font lacks, and then fills them from other fonts."""
    rows = split(glyphs, lambda last, glyph: abs(glyph.baseline - last.baseline) > _TOUCHING * glyph.size)
    return [glyph for row in rows for glyph in (_interleaved(row) if any(map(_steps_back, row, row[1:])) else row)]


def _steps_back(last: Glyph, glyph: Glyph) -> bool:
    return glyph.font != last.font and glyph.right < last.left + _TOUCHING * glyph.size


def _interleaved(row: list[Glyph]) -> list[Glyph]:
    placed = sorted(row, key=lambda glyph: glyph.left)
    gaps = [(glyph.left - last.right) / glyph.size for last, glyph in pairwise(placed)]
    drawn_after = dict(pairwise(row))
    # The parts of a ligature overlap too, but are drawn in turn.
    pairs = zip(pairwise(placed), gaps, strict=True)
    overlaps = any(gap < _MOST_OVERLAP and drawn_after.get(last) is not glyph for (last, glyph), gap in pairs)
    if overlaps or max(gaps) > _WIDEST_JUSTIFIED or any(RIGHT_TO_LEFT.match(one.text) for one in row):
        return row
    return placed[:1] + [
        glyph if drawn_after.get(last) is glyph else glyph._replace(after_space=gap > _NARROWEST_SPACE)
        for (last, glyph), gap in zip(pairwise(placed), gaps, strict=True)
    ]


def _goes_on(last: Glyph, glyph: Glyph) -> bool:
    return (last.size, last.baseline) == (glyph.size, glyph.baseline) and _is_beside(last, glyph)


def _is_beside(last: Glyph, glyph: Glyph) -> bool:
    em = max(last.size, glyph.size)
    return -em < glyph.left - last.right < _WIDEST_SPACE * em and abs(glyph.baseline - last.baseline) < em


def _fills_gap(script: list[Glyph], base: Glyph, following: Glyph) -> bool:
    rise = (base.baseline - script[0].baseline) / base.size
    is_small = _SMALLEST_SCRIPT < script[0].size / base.size < _LARGEST_SCRIPT  # Beside a drop capital, all is small.
    is_script = is_small and rise != 0 and _DEEPEST_LATE < rise < _HIGHEST_LATE
    has_room = following.baseline != base.baseline or following.left > script[-1].right - _TOUCHING * base.size
    return is_script and has_room
