"""From a document's tokens to the encoder's subwords, so that no subword crosses a token's edge."""

import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from tokenizers import Tokenizer

from rsttools.document import Document, Offsets, cut_at
from rsttools.spacing import UNSPACED_SCRIPT, respace

# Persian's zero-width non-joiner is often left out when typed, and a word should read the same either way.
_PLAIN = str.maketrans("‘’“”", "''\"\"", "\u200c")

SHAPES = 4


@dataclass
class Subwords:
    ids: list[int]
    plain_ids: list[int]
    """Without their shapes."""
    pieces: list[Offsets]
    """The tokens, divided where a known EDU starts inside one."""
    starts: list[int]
    """Each piece's first subword, and then the number of subwords."""

    def at(self, offsets: list[int]) -> list[int]:
        """The subword at which each of these piece starts falls."""
        return [self.starts[bisect_left(self.pieces, (offset,))] for offset in offsets]


def to_subwords(document: Document, tokenizer: Tokenizer, shape_step: int = 0) -> Subwords:
    """A piece's first id is raised by `shape_step` times its shape."""
    cuts = [start for start, _ in document.edu_offsets]
    pieces = cut_at(((token.start, token.end) for token in document.tokens), cuts)
    forms = _spaced_forms(document.text, pieces)
    distinct = list(set(forms))
    encoded = tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
    # A tokenizer may drop a control character altogether, and every piece needs a subword.
    unknown = tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0
    ids_of = {form: encoding.ids or [unknown] for form, encoding in zip(distinct, encoded, strict=True)}
    starts = list(accumulate((len(ids_of[form]) for form in forms), initial=0))
    plain_ids = [id for form in forms for id in ids_of[form]]
    ids = list(plain_ids)
    if shape_step:
        for form, first in zip(forms, starts, strict=False):
            ids[first] += shape_step * _shape(form)
    return Subwords(ids, plain_ids, pieces, starts)


def _shape(form: str) -> int:
    """0 for the commonest, a lower-case word after a space, which the encoder was pretrained to expect."""
    return (not form.startswith(" ")) + 2 * form.lstrip()[:1].isupper()


def possible_starts(text: str, subwords: Subwords, tokenizer: Tokenizer) -> dict[int, int]:
    """The offsets at which an EDU may start, each with its subword.

    In Chinese these include the subwords inside a token, as a tokenizer often runs two words together.
    """
    found = {}
    for (start, end), first, following in zip(subwords.pieces, subwords.starts, subwords.starts[1:], strict=False):
        found[start] = first
        if following - first > 1 and UNSPACED_SCRIPT.search(text, start, end):
            alone = tokenizer.encode(text[start:end], add_special_tokens=False)
            if alone.ids == subwords.plain_ids[first:following]:
                for index, (offset, _) in enumerate(alone.offsets, first):
                    if not text[start + offset].isspace():
                        found.setdefault(start + offset, index)
    return found


def _spaced_forms(text: str, pieces: list[Offsets]) -> list[str]:
    """Each piece with the space before it, if ordinary prose has one, so that tokenised text reads like raw."""
    return [" " * space + unicodedata.normalize("NFC", form).translate(_PLAIN) for space, form in respace(text, pieces)]
