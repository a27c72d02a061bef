"""Signs that CoNLL-U was cut off or has lost rows, which would otherwise give a tree over part of the text."""

import re

from rsttools.core.document import FORM, HEAD, ID, Document, Sentence
from rsttools.formats.source import Line, Source

_TEXT = re.compile(r"#\s*text\s*=(.*)")


def warn_of_cut(source: Source, line: int, sign: str) -> None:
    source.warn(f"the input may have been cut off: {sign}", line)


def warn_if_incomplete(source: Source, document: Document, lines: list[Line], is_last: bool) -> None:
    """At most one warning a document."""
    row_lines = [number for number, text in lines if text.strip() and not text.startswith("#")]
    if is_last and lines[-1].text.strip():
        warn_of_cut(source, lines[-1].number, f"document {document.id} lacks its closing blank line")
        return
    if any(number > row_lines[-1] and text.strip() for number, text in lines):
        warn_of_cut(source, lines[-1].number, f"document {document.id} ends in comments, with no sentence after them")
        return
    rows = last_id = 0
    for sentence in document.sentences:
        if sign := _missing_row(document, sentence, last_id):
            source.warn(f"document {document.id}: this sentence lacks a row: {sign}", row_lines[rows])
            return
        rows += len(sentence.rows)
        last_id = int(sentence.tokens[-1].words[-1][ID])


def _missing_row(document: Document, sentence: Sentence, last_id: int) -> str | None:
    words = [word for token in sentence.tokens for word in token.words]
    ids = [int(word[ID]) for word in words]
    # In a `.tok` file ids run on through the document, and some tools count from 0.
    first = ids[0] if ids[0] in (0, last_id + 1) else 1
    for expected, id in enumerate(ids, first):
        if id > expected:
            return f"there is no word {expected}"
    heads = [int(word[HEAD]) for word in words if word[HEAD].isdecimal() and len(word[HEAD]) < 10]
    if heads and max(heads) > max(ids):
        return f"there is no word {max(heads)}, which another has as its head"
    spelled = "".join(document.text[sentence.tokens[0].start : sentence.tokens[-1].end].split())
    for comment in filter(None, map(_TEXT.match, sentence.comments)):
        text = "".join(comment[1].split())
        if len(text) > len(spelled) and text.startswith(spelled):
            return f"its rows stop at {words[-1][FORM]!r}, and its text goes on"
    return None
