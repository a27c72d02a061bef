"""Plain text."""

from collections.abc import Iterator

from rsttools.core.arguments import MAX_CHARACTERS
from rsttools.core.document import Document
from rsttools.core.paragraphs import close_call, paragraph_starts
from rsttools.core.positions import own_line_starts
from rsttools.formats.documents import lookalikes
from rsttools.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    # Files joined by `cat` leave byte order marks at the starts of lines.
    text = source.text(MAX_CHARACTERS).replace("\n\ufeff", "\n ")
    if text.strip():
        advice = list(lookalikes.advice(text, source.format_was_named))
        for message in advice:
            source.note_once(message, message)
        plain = Document(source.id, text, paragraph_starts(text, source.paragraphs)) if advice else None
        yield (plain or text_document(source, source.id, text)).with_origin(line_starts=own_line_starts(text))


def text_document(source: Source, id: str, text: str, line: int | None = None) -> Document:
    """The text with its paragraphs, and a note if those were hard to tell."""
    if source.paragraphs == "auto" and (choice := close_call(text)):
        source.note_once("paragraphs", f"--paragraphs auto was a close call: {choice}", line)
    return Document(id, text, paragraph_starts(text, source.paragraphs))


def write(document: Document) -> str:
    prose = document.prose
    paragraphs = (" ".join(prose[start:end].split()) for start, end in document.paragraph_offsets)
    return "\n\n".join(paragraphs) + "\n"
