"""From a document's tokens to the encoder's subwords, so that no subword crosses a token's edge."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer, pre_tokenizers

from rsttools.core.arrays import Array
from rsttools.core.document import Document, Offsets, cut_at
from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.model_files.settings import EncoderSettings
from rsttools.text.spacing import Spaced, respace

# Persian's zero-width non-joiner is often left out when typed, and a word should read the same either way.
_PLAIN = str.maketrans("‘’“”", "''\"\"", "\u200c")

# By whether a space comes before a piece, and whether it has a capital. The encoder was pretrained to expect the first.
_SHAPES = {(True, False): 0, (False, False): 1, (True, True): 2, (False, True): 3}
SHAPES = len(_SHAPES)
"""Where the encoder learns shapes, a piece's first id is raised by its shape times the size of the vocabulary."""
# Any prose shows which inputs of each layer get large.
_SAMPLE = (
    'The committee met on Monday, although two of its members were ill. "We can\'t wait," said the chair (Dr. Lee), '
    "who wanted a vote; nobody objected. Why? Because prices had risen by 12% since 2019, and if the plan fails, "
    "the town will have to borrow money to repair its bridges."
)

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
    starts_bare: bool
    """Whether the first piece has no space before it."""

    def edu_spans(self, document: Document) -> Array:  # [EDUs, 2]
        """Each EDU's first and last subword. Both engines pool an EDU's vectors over these."""
        firsts = [self.starts[bisect_left(self.pieces, (start,))] for start, _ in document.edu_offsets]
        return np.column_stack([firsts, np.array([*firsts[1:], len(self.ids)]) - 1])


class SubwordTokenizer:
    """An encoder's tokenizer, with the special subwords that go before and after each window."""

    def __init__(self, tokenizer: Tokenizer, shape: Mapping[str, Any], settings: EncoderSettings) -> None:
        self.tokenizer, self.settings = tokenizer, settings
        self._encode_piece = _piece_encoder(tokenizer)
        self._shape_step = shape["vocab_size"] if settings.shapes else 0
        # SentencePiece, unlike RoBERTa's tokenizer, starts every text with a space.
        self._starts_bare = settings.bare_start and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel)
        probe = tokenizer.encode("a")
        special = probe.special_tokens_mask
        self.prefix: list[int] = probe.ids[: special.index(0)]
        self.suffix: list[int] = probe.ids[len(special) - special[::-1].index(0) :]

    def subwords(self, document: Document) -> Subwords:
        cuts = list(dict.fromkeys(boundary.offset for boundary in document.boundaries))
        pieces = [token[:2] for token in document.tokens]
        if not {start for start, _ in pieces}.issuperset(cuts):
            pieces = cut_at(pieces, cuts)
        # With the spacing of ordinary prose, tokenised text reads like raw.
        forms = list(respace(document.prose, pieces))
        encoded = list(map(self._encode_piece, forms))
        if forms and self._starts_bare:
            encoded[0] = self._encode_piece(Spaced(False, forms[0].form))
        starts = list(accumulate(map(len, encoded), initial=0))
        plain_ids = list(chain.from_iterable(encoded))
        ids = list(plain_ids)
        if self._shape_step:
            for (after_space, form), first in zip(forms, starts, strict=False):
                ids[first] += self._shape_step * _SHAPES[bool(after_space), form[:1].isupper()]
        return Subwords(ids, plain_ids, pieces, starts, self.tokenizer, self._starts_bare)

    def sample_row(self) -> list[int]:
        ids = self.tokenizer.encode(_SAMPLE, add_special_tokens=False).ids
        return [*self.prefix, *ids[: self.settings.window], *self.suffix]


def unknown_id(tokenizer: Tokenizer) -> int:
    return int(tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0)


def _piece_encoder(tokenizer: Tokenizer) -> EncodePiece:
    # A tokenizer may drop a control character altogether, and every piece needs a subword.
    unknown = unknown_id(tokenizer)

    @lru_cache(2**15)
    def encode_piece(piece: Spaced) -> list[int]:
        form = unicodedata.normalize("NFC", piece.form).translate(_PLAIN)
        return tokenizer.encode(f" {form}" if piece.after_space else form, add_special_tokens=False).ids or [unknown]

    return encode_piece


def possible_starts(text: str, subwords: Subwords) -> dict[int, int]:
    """The offsets at which an EDU may start, each with its subword.

    In Chinese these include the subwords inside a token, as a tokenizer often runs two words together.
    """
    found = {}
    for (start, end), first, following in zip(subwords.pieces, subwords.starts, subwords.starts[1:], strict=False):
        found[start] = first
        if following - first > 1 and UNSPACED_SCRIPT.search(text, start, end):
            space = " " if first == 0 and not subwords.starts_bare else ""
            alone = subwords.tokenizer.encode(space + text[start:end], add_special_tokens=False)
            if alone.ids == subwords.plain_ids[first:following]:
                for index, (offset, _) in enumerate(alone.offsets, first):
                    place = start + max(0, offset - len(space))
                    if not text[place].isspace():
                        found.setdefault(place, index)
    return found
