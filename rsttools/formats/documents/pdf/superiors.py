"""Raised and lowered digits that have the size of their line. They get a script's, by which later steps know them."""

from itertools import pairwise

from rsttools.formats.documents.pdf.layout import Box, Glyph

# In ems.
_TALLEST_SCRIPT, _LOWEST_DIGIT, _LOWEST_SIGN, _LEAST_DEPTH = 0.5, 0.25, 0.42, 0.05
_RISE, _DROP, _HIGHEST, _TOUCHING = 0.35, -0.15, 0.6, 0.1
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
