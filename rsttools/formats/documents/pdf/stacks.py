"""Making one glyph of what a formula sets one above another, so that it stays in its line and keeps its value."""

import re
import unicodedata
from bisect import bisect_left
from itertools import pairwise, takewhile

from rsttools.formats.documents.markup.scripts import grouped, subscript
from rsttools.formats.documents.pdf.layout import Box, Glyph, is_smaller, split
from rsttools.formats.documents.pdf.line_text import in_reading_order, spelt

# In ems.
_TOUCHING, _SPACE, _FLUSH, _LOOSE, _WIDEST_SPACE, _FARTHEST = 0.08, 0.15, 0.2, 0.4, 0.8, 1.5
_LOWEST_AXIS, _AXIS, _HIGHEST_AXIS = 0.18, 0.29, 0.36
HIGHEST_STRIKE, _HIGHEST_OVERLINE = 0.45, 0.95
_TINY, _SCRIPT, _SMALL = 0.48, 0.66, 0.85

_REACH = 20
"""In points, from a bar to the text that it may belong to."""
_MOST_SCRIPTS = 20
_ROOTS, _OPERATORS = "√\ufffd", "∑∏∫\ufffd"
"""TeX's fonts do not name their tall signs."""
_TALL_BRACKETS = re.compile("([⎛⎡⎧])[⎜⎢⎨⎪]*[⎝⎣⎩]([^⎛-⎭]{1,80})[⎞⎤⎫][⎟⎥⎬⎪]*[⎠⎦⎭]")
_PLAIN_BRACKETS = {"⎛": ("(", ")"), "⎡": ("[", "]"), "⎧": ("{", "}")}


def with_bars(glyphs: list[Glyph], rules: list[Box]) -> tuple[list[Glyph], list[Box]]:
    """Fractions, roots and overlined letters, from the innermost out. Also gives the other rules."""
    order = sorted(range(len(glyphs)), key=lambda at: glyphs[at].baseline) if rules else []
    baselines = [glyphs[at].baseline for at in order]
    kept, made, bars = dict(enumerate(glyphs)), set(), set()
    for bar in sorted(rules, key=lambda rule: rule.width):
        first, end = (bisect_left(baselines, bar.top + side * _REACH) for side in (-1, 1))
        left, right = bar.left - _REACH, bar.right + _REACH
        row = sorted(at for at in order[first:end] if left < glyphs[at].right and glyphs[at].left < right)
        near = {kept[at]: at for at in row if at in kept and kept[at].text}
        if found := _at_bar(bar, list(near)):
            (*parts, last), whole = found
            for part in parts:
                del kept[near[part]]
            kept[near[last]] = whole
            made.add(whole)
            bars.add(bar)
    return _respaced(list(kept.values()), made), [rule for rule in rules if rule not in bars]


def _at_bar(bar: Box, near: list[Glyph]) -> tuple[list[Glyph], Glyph] | None:
    """The glyphs that belong to it, and what they make. They are drawn in turn, as the words of two lines are not."""
    depth = {glyph: (glyph.baseline - (bar.top + bar.bottom) / 2) / glyph.size for glyph in near}
    within = {g for g in near if bar.left < (g.left + g.right) / 2 < bar.right and abs(depth[g]) < _FARTHEST}
    if (at := next((at for at, glyph in enumerate(near) if glyph in within and depth[glyph] > 0), None)) is None:
        return None
    below = list(takewhile(lambda glyph: glyph in within and depth[glyph] > 0, near[at:]))
    above = list(takewhile(within.__contains__, reversed(near[:at])))[::-1]
    main = max(below, key=lambda glyph: glyph.size)
    whole = main._replace(left=below[0].left, right=max(glyph.right for glyph in below))

    def margins(part: list[Glyph]) -> tuple[float, float]:
        left, right = min(glyph.left for glyph in part), max(glyph.right for glyph in part)
        return (left - bar.left) / main.size, (bar.right - right) / main.size

    gaps = {g: max(g.left - bar.right, bar.left - g.right) / g.size for g in near if g not in within}
    beside = [g for g in sorted(gaps, key=gaps.__getitem__) if gaps[g] < _FARTHEST and g.text not in _ROOTS]
    line = next((g for g in beside if _LOWEST_AXIS < depth[g] < _HIGHEST_AXIS and g.size >= main.size), None)
    if not line and (larger := [g.size for g in near if main.size < _SMALL * g.size]):  # Alone in a cell or a power.
        size = min(*larger, main.size / _SCRIPT)
        line = main._replace(size=size, baseline=bar.top + _AXIS * size)
    is_centred = above and all(abs(left - right) < _LOOSE for left, right in map(margins, (above, below)))
    is_over_footnote = any(main.size < _SMALL * glyph.size for glyph in above) and len(below) > 2
    if line and is_centred and not is_over_footnote and max(map(abs, margins(above + below))) < _LOOSE:
        text, room = f"{_operand(above)}/{_operand(below)}", _TOUCHING * line.size
        return above + below, line._replace(text=text, left=bar.left - room, right=bar.right + room)
    before = near[max(0, at - 3) : at]
    for sign in before:
        if sign.text in _ROOTS and abs(sign.right - bar.left) < _FLUSH * sign.size:
            degree = [g for g in before if sign.left < g.left < bar.left and g.size < sign.size and depth[g] > 0]
            text = f"{_operand(below)}^(1/{_operand(degree)})" if degree else "√" + _operand(below, r"[\d.]+|.")
            return [sign, *degree, *below], whole._replace(text=text, left=sign.left)
    # The rule over a column's total is as long as its figures too, and an underline may be as long as the word below.
    reach = _WIDEST_SPACE if any(glyph.text.isalpha() for glyph in below) else _TOUCHING
    is_in_line = any(gaps[g] < reach and abs(g.baseline - main.baseline) < 1 for g in beside)
    is_over = HIGHEST_STRIKE < depth[main] < _HIGHEST_OVERLINE and all(abs(depth[g]) > _HIGHEST_AXIS for g in within)
    if is_in_line and is_over and max(map(abs, margins(below))) < _FLUSH:
        text = _text(below)
        barred = f"({text})\u0304" if " " in text else re.sub("[^_^]", "\\g<0>\u0304", text)
        return below, whole._replace(text=unicodedata.normalize("NFC", barred))
    return None


def with_stacked_scripts(glyphs: list[Glyph]) -> list[Glyph]:
    """A subscript comes before the superscript that stands over it, as in other formats: `SO4^(2−)`."""
    whole, made, at = [], set(), 0
    while at < len(glyphs):
        whole.append(base := glyphs[at])
        at += 1
        right, scripts = base.right, []
        for glyph in glyphs[at : at + _MOST_SCRIPTS]:
            is_small = _TINY < glyph.size / base.size < _SMALL and abs(glyph.baseline - base.baseline) < base.size
            if not (is_small and glyph.text and base.left < glyph.left < right + _LOOSE * base.size):
                break
            scripts.append(glyph)
            right = max(right, glyph.right)
        upper = [glyph for glyph in scripts if glyph.baseline < base.baseline]
        if not upper or not (lower := [glyph for glyph in scripts if glyph not in upper]) or base.text[-1:] in "([":
            continue
        is_operator, power = base.text in _OPERATORS, _text(upper)
        if lower[0].left - base.right < _TOUCHING * base.size and (is_operator or upper[0].left < lower[0].right - 1):
            text = f"_{grouped(_text(lower))}" if is_operator else subscript(_text(lower), base.text)
            text += f"^{grouped(power)}" if power.strip("+′*") else power
            whole.append(base._replace(text=text, left=base.right, right=right))
            made.add(whole[-1])
            at += len(scripts)
    return _respaced(whole, made)


def with_tall_brackets(glyphs: list[Glyph]) -> list[Glyph]:
    """The rows between brackets that are built of pieces: `I {think; believe; know} that`."""
    whole, made = glyphs[:], set()
    for found in reversed(list(_TALL_BRACKETS.finditer("".join([glyph.text[:1] or " " for glyph in glyphs])))):
        start, end = found.span()
        first, last, inner = glyphs[start], glyphs[end - 1], [g for g in glyphs[slice(*found.span(2))] if g.text]
        if not inner or not all(first.left < glyph.left < last.right for glyph in inner):
            continue
        rows = split(inner, lambda before, glyph: glyph.baseline - before.baseline > _SMALL * glyph.size)
        opening, closing = _PLAIN_BRACKETS[found[1]]
        text = opening + "; ".join(map(_text, rows)) + closing
        middle = (inner[0].baseline + inner[-1].baseline) / 2
        main = max(inner, key=lambda glyph: glyph.size)
        whole[start:end] = [main._replace(text=text, left=first.left, right=last.right, baseline=middle)]
        made.add(whole[start])
    return _respaced(whole, made)


def _text(glyphs: list[Glyph]) -> str:
    main = max(glyphs, key=lambda glyph: glyph.size)
    return spelt(in_reading_order(with_stacked_scripts(glyphs), 0), main.size, main.baseline)


def _operand(glyphs: list[Glyph], plain: str = r"[\d.,]+|[^\W\d_]+\d*") -> str:
    return text if re.fullmatch(plain, text := _text(glyphs)) else f"({text})"


def _respaced(glyphs: list[Glyph], made: set[Glyph]) -> list[Glyph]:
    """PDFium takes a step up or down for a space. And a fraction or a root needs one to end it: `2 1/2 x`."""
    spaced = glyphs[:]
    for at, (left, right) in enumerate(pairwise(glyphs), 1) if made else ():
        if own := made & {left, right}:
            is_open = any("/" in glyph.text for glyph in own) or left in own and left.text[0] == "√"
            is_level = not is_smaller(right.size, left.size)
            is_parted = is_open and is_level and re.fullmatch(r"[\w)/][\w(√/]", left.text[-1:] + right.text[:1])
            is_apart = not -_WIDEST_SPACE < (right.left - left.right) / right.size < _SPACE
            spaced[at] = right._replace(after_space=is_apart or bool(is_parted))
    return spaced
