"""Cutting a page's glyphs into pieces, at the ends of lines and at every gap that might part two columns."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise, product

from rsttools.formats.documents.markup.blanks import BLANK
from rsttools.formats.documents.pdf.layout import Box, Glyph, Omission, split, text_box
from rsttools.formats.documents.pdf.line_text import size_and_baseline
from rsttools.formats.documents.pdf.right_to_left import RIGHT_TO_LEFT, as_shown
from rsttools.formats.documents.pdf.stacks import HIGHEST_STRIKE, with_bars, with_stacked_scripts, with_tall_brackets
from rsttools.formats.documents.pdf.superiors import (
    with_late_scripts_in_place,
    with_late_signs_in_place,
    with_raised_digits_small,
)

# In ems.
NARROWEST_GUTTER, _NARROWEST_MARGIN = 0.8, 0.3
FARTHEST_STEP_BACK = 2.5
_FARTHEST_SCRIPT, _LARGEST_SCRIPT = 0.65, 0.8
_LOWEST_STRIKE = 0.18
_HIGHEST_MARK, _LOWEST_MARK, _HALF_LETTER, _TOUCHING = 0.1, 0.9, 0.1, 0.11
_HIGHEST_BLANK, _LOWEST_BLANK, _LOWEST_BETWEEN_WORDS, _CLEAR_OF_BLANK, _WIDEST_OPEN_BLANK = -0.05, 0.22, 0.36, 0.8, 15

FINE_PRINT, DROP_CAP_SIZE = 0.65, 1.9
"""Of the text's size."""
_LARGEST_STRUCK, _LONGEST_UNDERSCORE = 24, 10
_LONGEST_LINE_NUMBER = 4
_MOST_DISPLACED, _LONGEST_LIMITS = 3, 12
_HANGING = frozenset("√∑∏∫\ufffd")
_MARKS_BELOW = {".": "\u0323", ",": "\u0326", "¯": "\u0331"}


class Piece:
    def __init__(self, glyphs: list[Glyph]) -> None:
        self.glyphs = glyphs
        self.text = "".join([glyph.text for glyph in glyphs])
        self.size, self.baseline = size_and_baseline(glyphs)
        left, right = min([glyph.left for glyph in glyphs]), max([glyph.right for glyph in glyphs])
        self.box = text_box(left, right, self.baseline, self.size)
        self.drawn = 0


def pieces_of(glyphs: list[Glyph], rules: list[Box], omissions: list[Omission]) -> list[Piece]:
    """In the order of drawing."""
    glyphs, rules = with_bars(with_late_signs_in_place(glyphs), rules)
    glyphs = [_on_its_line(glyphs, at) if glyph.text in _HANGING else glyph for at, glyph in enumerate(glyphs)]
    glyphs = _with_blanks(_with_underscores(_with_marks_below(glyphs), rules), rules)
    if struck := _struck_out(glyphs, rules):
        words = "".join(" " * glyph.after_space + glyph.text for glyph in glyphs if glyph in struck)
        omissions.append(Omission("words that are struck out", words))
        glyphs = [glyph._replace(text="") if glyph in struck else glyph for glyph in glyphs]
    glyphs = with_tall_brackets(with_stacked_scripts(with_raised_digits_small(with_late_scripts_in_place(glyphs))))
    if RIGHT_TO_LEFT.search("".join([glyph.text for glyph in glyphs])):
        glyphs = _from_left_to_right(glyphs)
    return [piece for own in _cut_at_gaps(glyphs) if (piece := Piece(own)).text] if glyphs else []


def _on_its_line(glyphs: list[Glyph], index: int) -> Glyph:
    """TeX hangs a large sign from a baseline of its own, above that of its neighbours."""
    sign = glyphs[index]
    following = [other for other in glyphs[index + 1 : index + _LONGEST_LIMITS] if other.size >= sign.size]
    for other in following[:1] + glyphs[index - 1 : index]:
        is_near = max(other.left - sign.right, sign.left - other.right) < FARTHEST_STEP_BACK * sign.size
        if other.size >= sign.size and is_near and sign.size / 2 < other.baseline - sign.baseline < sign.size:
            return sign._replace(baseline=other.baseline)
    return sign


def _with_marks_below(glyphs: list[Glyph]) -> list[Glyph]:
    """For `ṣ`, `ș` and `ṯ`, TeX prints the letter, and then steps back to put a full stop, comma or macron under it."""
    whole: list[Glyph] = []
    marked = None
    for glyph in glyphs:
        # PDFium may put an earlier letter's accent between the two.
        recent = range(len(whole))[-_MOST_DISPLACED:] if glyph.text in _MARKS_BELOW else ()
        if under := [at for at in recent if _is_below(glyph, whole[at])]:
            text = unicodedata.normalize("NFC", whole[under[-1]].text + _MARKS_BELOW[glyph.text])
            marked = whole[under[-1]] = whole[under[-1]]._replace(text=text)
            continue
        if marked and abs(glyph.left - marked.right) < _TOUCHING * marked.size:
            glyph = glyph._replace(after_space=False)  # PDFium takes the gap after a mark for a space.
        whole.append(glyph)
        marked = marked if marked in whole[-_MOST_DISPLACED:] else None
    return whole


def _is_below(mark: Glyph, last: Glyph) -> bool:
    em = last.size
    return (
        last.text.isalpha()
        and mark.size > _LARGEST_SCRIPT * em
        and _HIGHEST_MARK < (mark.baseline - last.baseline) / em < _LOWEST_MARK
        and max(last.left, last.right - em) < (mark.left + mark.right) / 2 < last.right - _HALF_LETTER * em
    )


def _with_underscores(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """TeX draws one as a short rule on the baseline, in a gap between letters."""
    ends = {(round(rule.left), round(rule.bottom)): rule.right for rule in rules if rule.width < _LONGEST_UNDERSCORE}
    if not ends:
        return glyphs
    whole = glyphs[:1]
    for last, glyph in pairwise(glyphs):
        x, y = round(last.right), round(last.baseline)
        if last.text and any(abs(glyph.left - ends[at]) < 1 for at in product((x, x + 1), (y, y + 1)) if at in ends):
            whole.append(last._replace(text="_", left=last.right, right=glyph.left, after_space=False))
            glyph = glyph._replace(after_space=False)
        whole.append(glyph)
    return whole


def _with_blanks(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """A rule on the baseline, next to a word and with nothing on it, is a blank. The line goes on over it."""
    order = sorted(range(len(glyphs)), key=lambda at: glyphs[at].baseline) if rules else []
    baselines = [glyphs[at].baseline for at in order]
    starts, ends = ({(round(rule[side]), round(rule.top)) for rule in rules} for side in (0, 2))
    blanks: dict[int, Glyph] = {}
    """By the glyph that each comes before."""
    for rule in rules:
        height, top = (rule.top + rule.bottom) / 2, round(rule.top)
        # A table's borders are drawn cell by cell.
        is_border = any(
            (round(rule.left) + off, top) in ends or (round(rule.right) + off, top) in starts for off in (-1, 0, 1)
        )
        if is_border or rule.width < _LONGEST_UNDERSCORE:
            continue
        first, end = (bisect_left(baselines, height + side * _LARGEST_STRUCK) for side in (-1, 1))
        near = (at for at in order[first:end] if abs(height - glyphs[at].baseline) < _CLEAR_OF_BLANK * glyphs[at].size)
        if placed := _blank(rule, {at: glyphs[at] for at in near if glyphs[at].text}):
            blanks[placed[0]] = placed[1]
    whole = []
    for at, glyph in enumerate(glyphs):
        if blank := blanks.get(at):
            whole.append(blank)
            glyph = glyph._replace(after_space=abs(glyph.left - blank.right) > _TOUCHING * blank.size)
        whole.append(glyph)
    return whole + ([blanks[len(glyphs)]] if len(glyphs) in blanks else [])


def _blank(rule: Box, near: dict[int, Glyph]) -> tuple[int, Glyph] | None:
    """With its place among the glyphs, if the rule is one."""
    before = after = None
    for at, glyph in near.items():
        gap = max(rule.left - glyph.right, glyph.left - rule.right) / glyph.size
        if gap < -2 * _TOUCHING or rule.left < (glyph.left + glyph.right) / 2 < rule.right:
            return None
        if gap < NARROWEST_GUTTER and glyph.left < rule.left:
            before = max(at, before or 0)
        elif gap < NARROWEST_GUTTER:
            after = at if after is None else min(at, after)
    if not (sides := [near[at] for at in (before, after) if at is not None]):
        return None
    word, is_between = sides[0], len(sides) == 2
    depth = ((rule.top + rule.bottom) / 2 - word.baseline) / word.size
    is_on_line = _HIGHEST_BLANK < depth < (_LOWEST_BETWEEN_WORDS if is_between else _LOWEST_BLANK)
    if not is_on_line or not is_between and rule.width > _WIDEST_OPEN_BLANK * word.size:
        return None
    is_spaced = before is None or rule.left - word.right > _TOUCHING * word.size
    blank = word._replace(text=BLANK, left=rule.left, right=rule.right, after_space=is_spaced)
    return (after or 0) if before is None else before + 1, blank


def _struck_out(glyphs: list[Glyph], rules: list[Box]) -> set[Glyph]:
    """A rule strikes out the glyphs that it runs through, if it starts and ends with them."""
    by_baseline = sorted(glyphs, key=lambda glyph: glyph.baseline) if rules else []
    baselines = [glyph.baseline for glyph in by_baseline]
    struck = set()
    for rule in rules:
        height = (rule.top + rule.bottom) / 2
        first, end = bisect_left(baselines, height), bisect_right(baselines, height + HIGHEST_STRIKE * _LARGEST_STRUCK)
        through = [
            glyph
            for glyph in by_baseline[first:end]
            if rule.left < (glyph.left + glyph.right) / 2 < rule.right
            and _LOWEST_STRIKE < (glyph.baseline - height) / glyph.size < HIGHEST_STRIKE
        ]
        if sum(len(glyph.text) for glyph in through if glyph.text.isalnum()) > 1:
            left, right = min(glyph.left for glyph in through), max(glyph.right for glyph in through)
            if max(abs(left - rule.left), abs(right - rule.right)) < through[0].size / 2:
                struck.update(through)
    return struck


def _from_left_to_right(glyphs: list[Glyph]) -> list[Glyph]:
    rows = split(glyphs, lambda last, glyph: abs(glyph.baseline - last.baseline) > _FARTHEST_SCRIPT * glyph.size)
    shown = (as_shown(row) if any(RIGHT_TO_LEFT.match(glyph.text) for glyph in row) else row for row in rows)
    return [glyph for row in shown for glyph in row]


def _cut_at_gaps(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    piece, right, base = glyphs[:1], glyphs[0].right, glyphs[0].size
    for previous, glyph in pairwise(glyphs):
        em = max(previous.size, glyph.size)
        gap = glyph.left - right
        is_near = -FARTHEST_STEP_BACK < gap / em < NARROWEST_GUTTER
        upper, lower = (previous, glyph) if previous.baseline < glyph.baseline else (glyph, previous)
        # Small type that hangs wholly below large type is the next line, and no index.
        is_level = lower.baseline - upper.baseline <= min(_FARTHEST_SCRIPT * em, lower.size)
        # A power may follow an index.
        is_level |= abs(gap) < _TOUCHING * em and em < _LARGEST_SCRIPT * base and lower.baseline - upper.baseline < base
        base = base if glyph.size < _LARGEST_SCRIPT * base and is_near else glyph.size
        is_next_cell = glyph.tag != previous.tag and glyph.tag is not None and glyph.tag.kind == "Table"
        if (
            is_next_cell
            or not is_near
            or not is_level
            or previous.size != glyph.size
            and _stands_alone(piece, glyph, gap)
        ):
            yield piece
            piece, right = [], glyph.right
        piece.append(glyph)
        right = max(right, glyph.right)
    yield piece


def _stands_alone(piece: list[Glyph], following: Glyph, gap: float) -> bool:
    """Whether it is a drop capital, or a small line number before large type."""
    last = piece[-1]
    is_fine = last.baseline == following.baseline and last.size < FINE_PRINT * following.size
    least_gap = _NARROWEST_MARGIN if is_fine else NARROWEST_GUTTER
    if last.text.isdigit() and len(piece) <= _LONGEST_LINE_NUMBER and gap > least_gap * last.size:
        return True
    is_large = last.size > DROP_CAP_SIZE * following.size
    return is_large and len(piece) <= 2 and len(last.text) == 1 and abs(last.baseline - following.baseline) > 1
