"""Mending the lines of justified prose that were cut at wide spaces, as if those parted columns."""

import re
from collections import defaultdict
from functools import cache
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from rsttools.core.list_markers import MARKER
from rsttools.formats.documents.pdf.layout import Box, around, split
from rsttools.formats.documents.pdf.pieces import DROP_CAP_SIZE, Piece
from rsttools.formats.documents.pdf.rules import Rules

# In ems.
JUSTIFIED_EDGE = 0.2
_DEEPEST_INDENT, _WIDEST_SPACE, _UNEVEN = 4.1, 6, 0.25
_SINGLE_SPACED, _DOUBLE_SPACED = 1.5, 2.6
_WIDEST_TYPED_SPACE = 1.25

_MOST_NEIGHBOURS, _MOST_MEASURES, _LINES_AROUND, _FEWEST_FLUSH = 4, 12, 4, 3
_FEWEST_LOOSE_WORDS, _FEWEST_TYPED_PIECES, _MOST_LINES = 8, 5, 60
_FLUSH = 0.5
"""In points."""
_SHORTEST_JUSTIFIED = 12
"""In characters."""
_FIGURE = re.compile(r"[\W\d]+")
_STOP = re.compile(r"[.,;:!?][\"'”’)\]]*$")

_Line = list[Piece]


class _Measure(NamedTuple):
    """The margins that a whole line shows."""

    line: _Line
    box: Box


def mend_justified(rows: list[list[_Line]], pieces: list[Piece], rules: Rules) -> None:
    """Wide spaces are no gutters in a line that fills the same measure as others. `pieces` are in the order of drawing.

    That is enough right above or below such a line. Elsewhere it may be a table's row, so its spaces must be even.
    """
    items = [line[1:] for row in rows for line in row if len(line) == 2 and re.fullmatch(MARKER, line[0].text)]
    usual = _usual_measures([line for row in rows for line in (*row, *_even_runs(row))] + items)
    measured = cache(lambda line: _measures([list(line)]))
    broken: set[int] = set()
    """The first piece of each line that a typed break ends."""
    for index in [*reversed(range(len(rows))), *range(len(rows))]:  # A mended line may show the next one's width.
        if len(row := rows[index]) < 2:
            continue
        above, below = rows[max(0, index - _MOST_NEIGHBOURS) : index], rows[index + 1 : index + _MOST_NEIGHBOURS + 1]
        for other, box in [measure for line in chain(*above, *below) for measure in measured(tuple(line))] + usual:
            if len(under := _under(row, box)) < 2:
                continue
            own, em = [piece for line in row[under[0] : under[-1] + 1] for piece in line], other[0].size
            label = [own.pop(0)] if _is_hanging_label(own, box) else []
            is_run_in = own[0].glyphs[0].font.is_bold and em < own[0].size < DROP_CAP_SIZE * em
            if own[0].size != em and not is_run_in:
                continue
            # A line that a typed break ends is stretched however few its words are.
            is_broken = len(own) > 2 and bool(_STOP.search(own[-1].text)) or own[-1].drawn + 1 in broken
            is_broken = (is_broken or len(own) > 3 and not _heads_cells(own, box, below)) and _is_evenly_spaced(own)
            if not _is_stretched(own, box, pieces, rules, is_broken):
                continue
            is_in_turn = all(abs(right.drawn - left.drawn) == 1 for left, right in pairwise(own))
            is_cell = under[0] > 0 and row[under[0] - 1][-1].drawn + 1 == own[0].drawn
            indent = abs(own[0].box.left - box.left) / em
            if indent >= (_DEEPEST_INDENT if is_in_turn and not is_cell else JUSTIFIED_EDGE):
                continue
            is_next = abs(own[0].baseline - other[0].baseline) < _SINGLE_SPACED * em
            is_plain = len(other) == 1 or is_in_turn and not _FIGURE.fullmatch(own[-1].text)
            is_usual = is_in_turn and (other, box) in usual
            is_even = is_usual and (is_broken or _is_evenly_spaced(own) and not _heads_cells(own, box, below))
            if is_next and is_plain or is_even:
                row[under[0] : under[-1] + 1] = [label + own]
                broken.update([own[0].drawn] if is_broken and len(own) > 2 else [])


def is_typed_loosely(row: list[Piece]) -> bool:
    """OCR may give a typewriter's line a small size, so that each of its spaces seems wide."""
    if len(row) < _FEWEST_TYPED_PIECES:
        return False
    are_close = all(
        right.drawn == left.drawn + 1 and right.box.left - left.box.right < _WIDEST_TYPED_SPACE * left.size
        for left, right in pairwise(row)
    )
    return are_close and 4 * sum(piece.text[0].islower() for piece in row) > len(row)


def _is_hanging_label(own: _Line, box: Box) -> bool:
    """Whether the first piece is an item's number, and its words start at the margin."""
    return len(own) > 2 and own[0].box.right < box.left and abs(own[1].box.left - box.left) < _FLUSH


def _measures(lines: list[_Line]) -> list[_Measure]:
    return [
        _Measure(line, around(piece.box for piece in line))
        for line in lines
        if sum(len(piece.text) for piece in line if not _FIGURE.fullmatch(piece.text)) >= _SHORTEST_JUSTIFIED
    ]


def _usual_measures(lines: list[_Line]) -> list[_Measure]:
    """Those that lines with different words share."""
    alike: dict[tuple[int, int, float], dict[str, _Measure]] = defaultdict(dict)
    for measure in _measures(lines):
        text = "".join(piece.text for piece in measure.line)
        alike[round(measure.box.left), round(measure.box.right), measure.line[0].size][text] = measure
    commonest = sorted(alike.values(), key=len)[-_MOST_MEASURES:]
    return [next(iter(own.values())) for own in commonest if len(own) > 1]


def _even_runs(row: list[_Line]) -> list[_Line]:
    """Where every line of a column was cut, these still show its margins."""
    parts = split(row, lambda left, right: abs(right[0].drawn - left[-1].drawn) != 1)
    runs = [[piece for line in part for piece in line] for part in parts]
    return [run for run in runs if len(run) > 2 and run not in row and _is_evenly_spaced(run)]


def _under(row: list[_Line], box: Box) -> list[int]:
    return [at for at, line in enumerate(row) if line[-1].box.right > box.left and line[0].box.left < box.right]


def _is_stretched(own: _Line, box: Box, pieces: list[Piece], rules: Rules, is_broken: bool) -> bool:
    """To the right margin. A very wide space is left only where the next word is too long to fit."""
    em = own[0].size
    if abs(own[-1].box.right - box.right) >= JUSTIFIED_EDGE * em:
        return False
    widest = box.width if is_broken else _WIDEST_SPACE * em
    for following in pieces[own[-1].drawn + 1 : own[-1].drawn + 2]:
        word = [following.glyphs[0], *takewhile(lambda glyph: not glyph.after_space, following.glyphs[1:])]
        widest = max(widest, word[-1].right - word[0].left + em)
    return all(
        right.box.left - left.box.right < widest and not rules.part_columns(left.box, right.box)
        for left, right in pairwise(own)
    )


def _is_evenly_spaced(own: _Line) -> bool:
    """Justifying stretches all spaces alike, though TeX gives more to those after a stop."""
    glyphs = [glyph for piece in own for glyph in piece.glyphs]
    if len({glyph.tag for glyph in glyphs if glyph.tag and glyph.tag.kind == "Table"}) > 1:
        return False
    starts = {piece.glyphs[0] for piece in own}
    spaces = [
        (right.left - left.right, _STOP.search(glyphs[at - 1].text + left.text))
        for at, (left, right) in enumerate(pairwise(glyphs))
        if right.after_space or right in starts
    ]
    plain = [width for width, is_after_stop in spaces if not is_after_stop]
    is_even = not plain or max(plain) - min(width for width, _ in spaces) < _UNEVEN * own[0].size
    text = "".join(piece.text for piece in own)
    return is_even and 2 * sum(map(str.isalpha, text)) > len(text)


def _heads_cells(own: _Line, box: Box, below: list[list[_Line]]) -> bool:
    """A table's widest words are evenly spaced too, but those of its next row are not."""
    for row in below:
        if under := _under(row, box):
            words = [piece for at in under for piece in row[at]]
            is_prose = len(words) >= _FEWEST_LOOSE_WORDS and _is_evenly_spaced(words)
            is_close = words[0].baseline - own[0].baseline < _DOUBLE_SPACED * own[0].size
            return len(under) > 1 and is_close and not is_prose
    return False


def trim_overfull(pieces: list[Piece]) -> None:
    """A line that TeX could not break juts out, even into the next column. It counts as ending at the margin."""
    trimmed = {}
    for at, piece in enumerate(pieces):
        if len(piece.text) < 2 * _SHORTEST_JUSTIFIED:
            continue
        near = pieces[max(0, at - _LINES_AROUND) : at] + pieces[at + 1 : at + 1 + _LINES_AROUND]
        if any(glyph.font.is_monospaced for glyph in piece.glyphs[-3:]) and not piece.glyphs[0].font.is_monospaced:
            # Code is not hyphenated, so this is likely one, even among short paragraphs.
            near = [other for other in pieces[max(0, at - _MOST_LINES) : at + _MOST_LINES] if other is not piece]
        if sum(other.text[0].islower() for other in near) < 2:  # No sentence runs on.
            continue
        own = [other.box for other in near if abs(other.box.left - piece.box.left) < _DEEPEST_INDENT * piece.size]
        ends = sorted(box.right for box in own if 2 * box.width > piece.box.width)
        margins = [end for first, end in zip(ends, ends[_FEWEST_FLUSH - 1 :], strict=False) if end - first < _FLUSH]
        # Below a picture, the lines all become longer.
        if margins and margins[-1] < piece.box.right and all(abs(end - piece.box.right) > _FLUSH for end in ends):
            trimmed[piece] = margins[-1]
    for piece, margin in trimmed.items():
        piece.box = piece.box._replace(right=margin)
