"""Where ordinary prose has spaces between tokens. Many treebanks store their text with one between every two."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rsttools.document import Offsets

_JOINS_LEFT = re.compile(r"[.,;:!?)\]}%”،؛؟]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{$£“¿¡]")
_TREEBANK_QUOTES = {"``": "“", "''": "”"}
# Which way these face differs between languages.
_EITHER_WAY_QUOTES = frozenset('"«»„')
# Han characters, and the full-width punctuation that goes with them.
UNSPACED_SCRIPT = re.compile(r"[\u3000-\u303f\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


class Spaced(NamedTuple):
    after_space: bool
    form: str
    """With any double quote as “ if it opens and ” if it closes."""


def respace(text: str, tokens: Iterable[Offsets]) -> Iterator[Spaced]:
    """It drops spaces and adds none, so a text and its tokenised form come out alike."""
    previous_end = -1
    joins_next = False
    open_quote = ""
    for start, end in tokens:
        form = " ".join(text[start:end].split())
        form = _TREEBANK_QUOTES.get(form, form)
        spaced = start > previous_end
        if form in _EITHER_WAY_QUOTES or (open_quote, form) == ("„", "“"):
            spaced_after = not text[end : end + 1].strip()
            opens = not open_quote if spaced and spaced_after else spaced
            open_quote, form = (form, "“") if opens else ("", "”")
        joins = joins_next or _JOINS_LEFT.fullmatch(form) or UNSPACED_SCRIPT.match(form) and previous_end >= 0
        yield Spaced(spaced and not joins, form)
        previous_end, joins_next = end, bool(_JOINS_RIGHT.fullmatch(form) or UNSPACED_SCRIPT.match(form[-1:]))


def detokenized(text: str) -> str:
    """Text with spaces between its tokens as prose, in one paragraph."""
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    spacing = zip(respace(text, tokens), tokens, strict=True)
    return "".join(" " * spaced.after_space + text[start:end] for spaced, (start, end) in spacing).strip()
