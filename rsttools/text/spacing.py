"""Where ordinary prose has spaces between tokens. Many treebanks store their text with one between every two."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rsttools.core.document import Offsets
from rsttools.core.paragraphs import UNSPACED_SCRIPT

_JOINS_LEFT = re.compile(r"[.,;:!?)\]}%”،؛؟]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{$£“¿¡]")
_TREEBANK_QUOTES = {"``": "“", "''": "”"}
# Which way these face differs between languages.
_EITHER_WAY_QUOTES = frozenset('"«»„')


class Spaced(NamedTuple):
    after_space: bool
    form: str
    """With any double quote as “ if it opens and ” if it closes."""


@lru_cache(2**14)
def _token(written: str) -> tuple[str, bool, bool, bool]:
    """Its form, and whether it joins the token on its left, is unspaced script, and joins the token on its right."""
    form = " ".join(written.split())
    form = _TREEBANK_QUOTES.get(form, form)
    joins_right = _JOINS_RIGHT.fullmatch(form) or UNSPACED_SCRIPT.match(form[-1:])
    return form, bool(_JOINS_LEFT.fullmatch(form)), bool(UNSPACED_SCRIPT.match(form)), bool(joins_right)


def respace(text: str, tokens: Iterable[Offsets]) -> Iterator[Spaced]:
    """It drops spaces and adds none, so a text and its tokenised form come out alike."""
    previous_end = -1
    joins_next = False
    open_quote = ""
    for start, end in tokens:
        form, joins_left, unspaced, joins_right = _token(text[start:end])
        spaced = start > previous_end
        if form in _EITHER_WAY_QUOTES or (open_quote, form) == ("„", "“"):
            spaced_after = not text[end : end + 1].strip()
            opens = not open_quote if spaced and spaced_after else spaced
            open_quote, form = (form, "“") if opens else ("", "”")
            form, joins_left, unspaced, joins_right = _token(form)
        joins = joins_next or joins_left or unspaced and previous_end >= 0
        yield Spaced(spaced and not joins, form)
        previous_end, joins_next = end, joins_right


def detokenized(text: str) -> str:
    """Text with spaces between its tokens as prose, in one paragraph."""
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    spacing = zip(respace(text, tokens), tokens, strict=True)
    return "".join(" " * spaced.after_space + text[start:end] for spaced, (start, end) in spacing).strip()
