"""Japanese commas and stops, which the tokenizer that is borrowed for the language runs over."""

import re
from collections.abc import Iterator

from rsttools.core.document import Offsets

_KANA = re.compile(r"[\u3041-\u30fa]")
_STOPS = frozenset("。！？")
_MARK = re.compile(r"[、。！？」』）]")
_PIECE = re.compile(r"[、。！？「」『』（）]|[^\s、。！？「」『』（）]+")

SplitToken = tuple[Offsets, list[str]]
"""A token's place, and its words' forms if it has several."""


def split_at_japanese_marks(text: str, tokens: list[SplitToken]) -> Iterator[list[SplitToken]]:
    """The sentences in what the tokenizer took for one. Only tokens with a kana are cut."""
    if tokens and not _KANA.search(text, tokens[0][0][0], tokens[-1][0][1]):
        yield tokens
        return
    sentence: list[SplitToken] = []
    for (start, end), words in tokens:
        if not _KANA.search(text, start, end):
            sentence.append(((start, end), words))
            continue
        for piece in _PIECE.finditer(text, start, end):
            sentence.append((piece.span(), []))
            if piece[0] in _STOPS and piece.end() < end and not _MARK.match(text, piece.end()):
                yield sentence
                sentence = []
    if sentence:
        yield sentence
