"""Word, OpenDocument, EPUB, LaTeX and reStructuredText, which are turned into HTML and read as that."""

from collections.abc import Iterator
from importlib import import_module

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.completeness import (
    WHITE_TEXT,
    Converted,
    warn_of_guesses,
    warn_of_missing,
    warn_quoting,
)
from rsttools.formats.documents.html import MAX_HTML, read_fragment
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.source import Source

MAX_SOURCE = 5_000_000
"""In characters."""


def read_archive(source: Source, converter: str) -> Iterator[Document]:
    from rsttools.formats.documents.office.archive import Archive

    return _read(source, import_module(f"{__package__}.{converter}").convert(Archive(source)), "")


def read_markup(source: Source, converter: str) -> Iterator[Document]:
    text = LINE_BREAK.sub("\n", source.text(MAX_SOURCE)).replace("\n\ufeff", "\n").replace("\u00a0", " ")
    if text.strip():
        yield from _read(source, import_module(f"{__package__}.{converter}").convert(source, text), text)


def _read(source: Source, converted: Converted, original: str) -> Iterator[Document]:
    if len(converted.html) > MAX_HTML:
        raise source.error(f"its text is longer than the limit of {MAX_HTML:,} characters; split it into several")
    meta = {key: words for key, value in converted.meta.items() if (words := " ".join(value.split()))}
    documents = list(read_fragment(source, converted.html, meta))
    warn_of_guesses(source, converted.guesses)
    warn_quoting(source, WHITE_TEXT, converted.white)
    warn_of_missing(source, converted.passages, "".join(document.text for document in documents))
    return (with_lines_in(document, original) for document in documents)
