"""Interlinear glosses, which TeX draws word by word, each with its gloss, and which are read line by line."""

from rsttools.formats.documents.pdf.layout import split
from rsttools.formats.documents.pdf.pieces import NARROWEST_GUTTER, Piece

# In ems.
_LEAST_DROP, _MOST_DROP = 0.9, 1.6


def with_glosses_in_lines(pieces: list[Piece]) -> list[Piece]:
    """`pieces` are in the order of drawing."""
    pairs = [at for at in range(len(pieces) - 1) if _is_glossed(pieces[at], pieces[at + 1])]
    lines: dict[int, list[Piece]] = {}
    for run in split(pairs, lambda last, at: at != last + 2 or not _is_next_word(*pieces[last : at + 1])):
        if len(run) > 1:
            lines |= {at + row: [] for at in run for row in (0, 1)}
            lines[run[0]] = [_joined([pieces[at + row] for at in run]) for row in (0, 1)]
    return [line for at, piece in enumerate(pieces) for line in lines.get(at, [piece])]


def _is_glossed(word: Piece, gloss: Piece) -> bool:
    is_below = _LEAST_DROP < (gloss.baseline - word.baseline) / word.size < _MOST_DROP
    is_one_word = not any(glyph.after_space for glyph in gloss.glyphs[1:]) and any(map(str.isalpha, word.text))
    return is_below and is_one_word and any(abs(glyph.left - gloss.box.left) < 1 for glyph in word.glyphs)


def _is_next_word(word: Piece, gloss: Piece, following: Piece) -> bool:
    """As a table's next cell is not, since that stands farther off."""
    gap = following.box.left - max(word.box.right, gloss.box.right)
    return abs(following.baseline - word.baseline) < 1 and 0 < gap < NARROWEST_GUTTER * word.size


def _joined(words: list[Piece]) -> Piece:
    return Piece([glyph for word in words for glyph in (word.glyphs[0]._replace(after_space=True), *word.glyphs[1:])])
