"""Where ordinary prose has spaces between tokens. Many treebanks store their text with one between every two."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from rsttools.core.document import Offsets
from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.text.characters import ZERO_WIDTH_SPACES, without_invisible
from rsttools.text.clean_copy import opens_sentence

_JOINS_LEFT = re.compile(r"[.,;:!?)\]}%”،؛؟]+|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{$£“¿¡]")
# French drops a vowel before another, as in l'école. English has "rock n' roll", so the next word decides.
_ELIDED = re.compile(r"(?:[cdjlmnst]|\w*qu)['’]", re.IGNORECASE)
_VOWEL = re.compile(r"[aeiouyhàâæéèêëîïôœùû]", re.IGNORECASE)
_TREEBANK_QUOTES = {"``": "“", "''": "”"}
# Which way these face differs between languages.
_EITHER_WAY_QUOTES = frozenset('"«»„')
_STOPS = frozenset(".!?")
# An encoder's time grows with a token's subwords, and the rest of a hash or an inline image tells it nothing more.
_MAX_FORM_LENGTH = 256


class Spaced(NamedTuple):
    after_space: bool
    form: str
    """As a model reads it: accents composed, nothing invisible, a double quote as “ if it opens and ” if it closes."""


@lru_cache(2**14)
def _token(written: str) -> tuple[str, bool, bool, bool]:
    """Its form, and whether it joins the token on its left, is unspaced script, and joins the token on its right."""
    form = normalize("NFC", without_invisible(" ".join(written.split())))
    if not UNSPACED_SCRIPT.search(form):
        form = form[:_MAX_FORM_LENGTH]
    form = _TREEBANK_QUOTES.get(form, form)
    joins_right = _JOINS_RIGHT.fullmatch(form) or UNSPACED_SCRIPT.match(form[-1:])
    return form, bool(_JOINS_LEFT.fullmatch(form)), bool(UNSPACED_SCRIPT.match(form)), bool(joins_right)


def respace(text: str, tokens: Iterable[Offsets]) -> Iterator[Spaced]:
    """A text and its tokenised form come out alike. A space is added only for a zero-width one, and after a stop."""
    previous_end = -1
    joins_next = False
    open_quote = previous_form = ""
    for start, end in tokens:
        form, joins_left, unspaced, joins_right = _token(text[start:end])
        spaced = (
            start > previous_end
            or text[start - 1] in ZERO_WIDTH_SPACES
            or (previous_form in _STOPS and opens_sentence(form))
        )
        if form in _EITHER_WAY_QUOTES or (open_quote, form) == ("„", "“"):
            spaced_after = not text[end : end + 1].strip()
            opens = not open_quote if spaced and spaced_after else spaced
            open_quote, form = (form, "“") if opens else ("", "”")
            form, joins_left, unspaced, joins_right = _token(form)
        elided = previous_form.endswith(("'", "’")) and _ELIDED.fullmatch(previous_form) and _VOWEL.match(form)
        joins = joins_next or joins_left or elided or unspaced and previous_end >= 0
        yield Spaced(spaced and not joins, form)
        previous_end, previous_form, joins_next = end, form, joins_right


def is_tokenized(text: str) -> bool:
    """Whether commas and stops mostly stand apart from their words, as in a treebank."""
    apart = re.findall(r"(?<!\S)[.,。，،](?!\S)", text)
    # A stop after a short word may be an abbreviation's, which a treebank leaves on it too.
    return len(apart) > len(re.findall(r"(?:\S[,。，،]|[^\W\d]{4}\.)(?!\S)|\S\.\s*\Z", text))


def detokenized(text: str) -> str:
    """Text with spaces between its tokens as prose, in one paragraph."""
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    spacing = zip(respace(text, tokens), tokens, strict=True)
    words = (f" {text[start:end]}" if spaced.after_space else text[start:end] for spaced, (start, end) in spacing)
    return "".join(words).strip()
