"""From a document's tokens to the encoder's subwords, so that no subword crosses a token's edge."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from tokenizers import Tokenizer

from rsttools.document import Document, Offsets, cut_at

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_JOINS_LEFT = re.compile(r"[.,;:!?)\]}%”]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{$£“]")
_TREEBANK_QUOTES = {"``": "“", "''": "”"}


@dataclass
class Subwords:
    ids: list[int]
    pieces: list[Offsets]
    """The tokens, divided where a known EDU starts inside one."""
    starts: list[int]
    """Each piece's first subword, and then the number of subwords."""

    def at(self, offsets: list[int]) -> list[int]:
        """The subword at which each of these piece starts falls."""
        return [self.starts[bisect_left(self.pieces, (offset,))] for offset in offsets]


def to_subwords(document: Document, tokenizer: Tokenizer) -> Subwords:
    cuts = [start for start, _ in document.edu_offsets]
    pieces = cut_at(((token.start, token.end) for token in document.tokens), cuts)
    forms = _spaced_forms(document.text, pieces)
    distinct = list(set(forms))
    encoded = tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
    # A tokenizer may drop a control character altogether, and every piece needs a subword.
    unknown = tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0
    ids_of = {form: encoding.ids or [unknown] for form, encoding in zip(distinct, encoded, strict=True)}
    starts = list(accumulate((len(ids_of[form]) for form in forms), initial=0))
    return Subwords([id for form in forms for id in ids_of[form]], pieces, starts)


def _spaced_forms(text: str, pieces: list[Offsets]) -> list[str]:
    """Each piece with the space before it, if ordinary prose has one, so that tokenised text reads like raw."""
    forms = []
    previous_end = -1
    joins_next = in_quotes = False
    for start, end in pieces:
        form = unicodedata.normalize("NFC", " ".join(text[start:end].split()))
        form = _TREEBANK_QUOTES.get(form, form)
        spaced = start > previous_end
        if form == '"':
            spaced_after = not text[end : end + 1].strip()
            in_quotes = not in_quotes if spaced and spaced_after else spaced
            form = "“" if in_quotes else "”"
        spaced = spaced and not joins_next and not _JOINS_LEFT.fullmatch(form)
        forms.append(" " * spaced + form.translate(_PLAIN_QUOTES))
        previous_end, joins_next = end, bool(_JOINS_RIGHT.fullmatch(form))
    return forms
