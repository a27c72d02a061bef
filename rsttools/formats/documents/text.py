"""Plain text."""

from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.paragraphs import PARAGRAPH_RULES as PARAGRAPH_RULES
from rsttools.core.paragraphs import paragraph_starts
from rsttools.formats.format import Format
from rsttools.formats.source import Source

FORMATS = [Format("text", __name__, "paragraphs", extensions=("txt",), richness=10)]


def read(source: Source) -> Iterator[Document]:
    # Files joined by `cat` leave byte order marks at the starts of lines.
    text = source.text().replace("\n\ufeff", "\n ")
    if text.strip():
        yield Document(source.id, text, paragraph_starts(text, source.paragraphs))


def write(document: Document) -> str:
    paragraphs = (" ".join(document.text[start:end].split()) for start, end in document.paragraph_offsets)
    return "\n\n".join(paragraphs) + "\n"
