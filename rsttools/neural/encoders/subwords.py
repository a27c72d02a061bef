"""From a document's tokens to the encoder's subwords, so that no subword crosses a token's edge."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

from tokenizers import Tokenizer

from rsttools.core.document import Document, Offsets, cut_at
from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.text.spacing import Spaced, respace

# Persian's zero-width non-joiner is often left out when typed, and a word should read the same either way.
_PLAIN = str.maketrans("‘’“”", "''\"\"", "\u200c")

SHAPES = 4

EncodePiece = Callable[[Spaced], list[int]]
"""Gives a piece's subword ids."""


@dataclass
class Subwords:
    """A document as the encoder reads it."""

    ids: list[int]
    plain_ids: list[int]
    """Without their shapes."""
    pieces: list[Offsets]
    """The tokens, divided where a known EDU starts inside one."""
    starts: list[int]
    """Each piece's first subword, and then the number of subwords."""
    tokenizer: Tokenizer

    def at(self, offsets: list[int]) -> list[int]:
        """The subword at which each of these piece starts falls."""
        return [self.starts[bisect_left(self.pieces, (offset,))] for offset in offsets]


def to_subwords(document: Document, tokenizer: Tokenizer, encode_piece: EncodePiece, shape_step: int = 0) -> Subwords:
    """A piece's first id is raised by `shape_step` times its shape."""
    cuts = [start for start, _ in document.edu_offsets]
    pieces = cut_at(((token.start, token.end) for token in document.tokens), cuts)
    # With the spacing of ordinary prose, tokenised text reads like raw.
    forms = list(respace(document.text, pieces))
    encoded = list(map(encode_piece, forms))
    starts = list(accumulate(map(len, encoded), initial=0))
    plain_ids = list(chain.from_iterable(encoded))
    ids = list(plain_ids)
    if shape_step:
        for (after_space, form), first in zip(forms, starts, strict=False):
            # 0 is the commonest, a lower-case word after a space, which the encoder was pretrained to expect.
            ids[first] += shape_step * ((not after_space) + 2 * form[:1].isupper())
    return Subwords(ids, plain_ids, pieces, starts, tokenizer)


def unknown_id(tokenizer: Tokenizer) -> int:
    return int(tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0)


def piece_encoder(tokenizer: Tokenizer) -> EncodePiece:
    # A tokenizer may drop a control character altogether, and every piece needs a subword.
    unknown = unknown_id(tokenizer)

    @lru_cache(2**14)
    def encode_piece(piece: Spaced) -> list[int]:
        form = " " * piece.after_space + unicodedata.normalize("NFC", piece.form).translate(_PLAIN)
        return tokenizer.encode(form, add_special_tokens=False).ids or [unknown]

    return encode_piece


def possible_starts(text: str, subwords: Subwords) -> dict[int, int]:
    """The offsets at which an EDU may start, each with its subword.

    In Chinese these include the subwords inside a token, as a tokenizer often runs two words together.
    """
    found = {}
    for (start, end), first, following in zip(subwords.pieces, subwords.starts, subwords.starts[1:], strict=False):
        found[start] = first
        if following - first > 1 and UNSPACED_SCRIPT.search(text, start, end):
            # A document's first token is encoded with a space before it.
            space = " " * (first == 0)
            alone = subwords.tokenizer.encode(space + text[start:end], add_special_tokens=False)
            if alone.ids == subwords.plain_ids[first:following]:
                for index, (offset, _) in enumerate(alone.offsets, first):
                    place = start + max(0, offset - len(space))
                    if not text[place].isspace():
                        found.setdefault(place, index)
    return found
