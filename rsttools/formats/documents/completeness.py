"""Saying what a file holds that its document does not."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.source import Source

NOT_INCLUDED = "a file that it includes is not read: {}"
NEVER_CLOSED = "{} is never closed, so what follows is read as text"
NOT_SHOWN = "what a web page would not show is left out"
WHITE_TEXT = "text that is tiny, transparent, blacked out or white on white is left out"

_NOT_A_WORD = re.compile(r"[\W_]+")
_MOST_QUOTED = 5
_MOST_NAMED = 50


class Converted(NamedTuple):
    """A file of another format, as HTML."""

    html: str
    meta: dict[str, str]
    passages: list[str]
    """The file's own runs of text, all of which its document should have."""
    guesses: Collection[str] = ()
    """The names of the constructs whose text the converter cannot be sure of."""
    white: Collection[str] = ()
    """The text that it left out for being tiny, or white on white."""


def warn_of_guesses(source: Source, guesses: Collection[str]) -> None:
    if names := list(dict.fromkeys(guesses)):
        more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        source.warn(f"what these show is not known, so check the text there: {', '.join(names[:_MOST_NAMED])}{more}")


def warn_quoting(source: Source, message: str, passages: Iterable[str]) -> None:
    if quoted := list(map(quotation, islice(filter(str.strip, passages), _MOST_QUOTED + 1))):
        more = ", and more" if len(quoted) > _MOST_QUOTED else ""
        source.warn(f"{message}: {', '.join(dict.fromkeys(quoted[:_MOST_QUOTED]))}{more}")


def warn_of_missing(source: Source, passages: Iterable[str], text: str) -> None:
    """Quote those of the file's own passages that `text` lacks. Only letters and digits are compared."""
    warn_quoting(source, "some of its text is missing from the document", missing(passages, text))


def unraised(text: str) -> str:
    """With plain letters for raised ones, and accents apart from their letters."""
    return normalize("NFKD", text).replace("ˀ", "ʔ")


def _letters(text: str) -> str:
    return _NOT_A_WORD.sub("", unraised(text))


def missing(passages: Iterable[str], text: str, key: Callable[[str], str] = _letters) -> Iterator[str]:
    """`key` gives what is compared."""
    letters, cursor = key(text), 0
    for passage in passages:
        wanted = key(passage)
        if (found := letters.find(wanted, cursor)) >= 0 or (found := letters.rfind(wanted)) >= 0:
            cursor = found + len(wanted)
        else:
            yield passage


def quotation(passage: str) -> str:
    words = " ".join(passage.split())
    return f"“{words[:200]}…”" if len(words) > 200 else f"“{words}”"


def word_count(text: str) -> int:
    """Roughly, where a script has no spaces."""
    unspaced = len(UNSPACED_SCRIPT.findall(text))
    return len(UNSPACED_SCRIPT.sub(" ", text).split()) + (unspaced + 1) // 2
