"""Interlinear glosses are read line by line. TeX draws each word with its gloss, and a typist aligns them by tabs."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise, takewhile

from rsttools.formats.documents.pdf.layout import split
from rsttools.formats.documents.pdf.pieces import NARROWEST_GUTTER, Piece

# In ems.
_LEAST_DROP, _MOST_DROP = 0.9, 1.6
_MOST_WORDS = 2
_LABEL = re.compile(r"\(\d{1,3}[a-z]?\)|[a-h][.)]")


def with_glosses_in_lines(pieces: list[Piece]) -> list[Piece]:
    """`pieces` are in the order of drawing."""
    stacks = split(pieces, lambda word, gloss: not _is_glossed(word, gloss))
    lines: list[Piece] = []
    for words in split(stacks, lambda word, following: not _is_next_word(word, following)):
        is_glossed = len(words) > 1 and any(_count_words(word[-1]) == 1 for word in words)
        lines += map(_joined, zip(*words, strict=True)) if is_glossed else chain(*words)
    return _with_tabbed_glosses(lines)


def _with_tabbed_glosses(pieces: list[Piece]) -> list[Piece]:
    rows = split(pieces, lambda last, piece: abs(piece.baseline - last.baseline) > piece.size / 2)
    for row, glosses in pairwise(rows):
        labels = list(takewhile(lambda piece: _LABEL.fullmatch(piece.text), row))
        if labels and (words := row[len(labels) :]) and _are_glossed(words, glosses):
            row[len(labels) :], glosses[:] = [_joined(words)], [_joined(glosses)]
    return list(chain(*rows))


def _are_glossed(words: list[Piece], glosses: list[Piece]) -> bool:
    is_below = _LEAST_DROP < (glosses[0].baseline - words[0].baseline) / words[0].size < _MOST_DROP
    is_flush = abs(glosses[0].box.left - words[0].box.left) < 1 and len(words) > 1
    are_words = all(any(map(str.isalpha, piece.text)) for piece in words + glosses)
    return is_below and is_flush and are_words and sum(map(_count_words, words)) == sum(map(_count_words, glosses))


def _is_glossed(word: Piece, gloss: Piece) -> bool:
    is_below = _LEAST_DROP < (gloss.baseline - word.baseline) / word.size < _MOST_DROP
    is_short = _count_words(gloss) <= _MOST_WORDS and any(map(str.isalpha, word.text))
    return is_below and is_short and any(abs(glyph.left - gloss.box.left) < 1 for glyph in word.glyphs)


def _count_words(piece: Piece) -> int:
    return 1 + sum(glyph.after_space for glyph in piece.glyphs[1:])


def _is_next_word(word: list[Piece], following: list[Piece]) -> bool:
    """Each with its glosses. A table's next cell stands farther off."""
    gap = following[0].box.left - max(piece.box.right for piece in word)
    is_level = 1 < len(word) == len(following) and abs(following[0].baseline - word[0].baseline) < 1
    return is_level and 0 < gap < NARROWEST_GUTTER * word[0].size


def _joined(words: Sequence[Piece]) -> Piece:
    return Piece([glyph for word in words for glyph in (word.glyphs[0]._replace(after_space=True), *word.glyphs[1:])])
