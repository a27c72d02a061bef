"""Plain text, and finding its paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rsttools.document import Document
from rsttools.formats.source import Source
from rsttools.spacing import UNSPACED_SCRIPT

PARAGRAPH_RULES = ("auto", "blank", "line")

_LINE = re.compile(r"\S[^\r\n\x85\u2028\u2029]*")
_BLANK_LINE = re.compile(r"\u2029|(?:(?:\r\n|\r(?!\n)|[\n\x85\u2028])[^\S\r\n\x85\u2028]*){2}")
_SENTENCE_END = re.compile(r"[.!?…。！？؟][\"'”’»)\]」』）]*$")
_WRAP_WIDTHS = range(20, 201)


def read(source: Source) -> Iterator[Document]:
    # Files joined by `cat` leave byte order marks at the starts of lines.
    text = source.text().replace("\n\ufeff", "\n ")
    if text.strip():
        yield Document(source.id, text, paragraph_starts(text, source.paragraphs))


def write(document: Document) -> str:
    paragraphs = (" ".join(document.text[start:end].split()) for start, end in document.paragraph_offsets)
    return "\n\n".join(paragraphs) + "\n"


def paragraph_starts(text: str, rule: str = "auto") -> list[int]:
    """Where each paragraph after the first starts."""
    lines = list(_LINE.finditer(text))
    after_blank = [
        line.start() for previous, line in pairwise(lines) if _BLANK_LINE.search(text, previous.end(), line.start())
    ]
    if rule == "blank" or (rule == "auto" and after_blank):
        return after_blank
    joined = _wrapped_lines([line.group().rstrip() for line in lines]) if rule == "auto" else set()
    return [line.start() for index, line in enumerate(lines[1:]) if index not in joined]


def _first_word_length(line: str) -> int:
    """Chinese wraps between any two characters."""
    return 1 if UNSPACED_SCRIPT.match(line) else min(len(line.split()[0]), 30)


def _wrapped_lines(lines: list[str]) -> set[int]:
    """The lines that end only because the margin came, if the text is hard-wrapped."""
    lengths = sorted(map(len, lines))
    # One long URL must not hide the margin.
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if width not in _WRAP_WIDTHS:
        return set()
    full = [
        index
        for index, (line, following) in enumerate(pairwise(lines))
        if len(line) + 1 + _first_word_length(following) >= 0.75 * width
    ]
    unfinished = [index for index in full if not _SENTENCE_END.search(lines[index])]
    wrapped = (
        3 * len(full) >= len(lines) - 1
        and 2 * len(unfinished) >= len(full)
        and any(not lines[index + 1][0].isupper() and lines[index + 1][0].isalpha() for index in unfinished)
    )
    return set(full) if wrapped else set()
