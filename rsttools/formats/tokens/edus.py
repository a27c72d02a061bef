"""One EDU a line. A blank line parts paragraphs."""

from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.newdoc import NEWDOC, split_at_headers
from rsttools.formats.source import Source


def read(source: Source) -> Iterator[Document | DataError]:
    for id, lines in split_at_headers(source):
        texts: list[str] = []
        paragraph_starts = set()
        for line in lines:
            if line.text.strip():
                texts.append(line.text)
            else:
                paragraph_starts.add(len(texts))
        if texts:
            yield Document.from_edus(id or source.id, texts, paragraph_starts)


def write(document: Document) -> str:
    edus = document.require_edus()
    if any(NEWDOC.match(edu) for edu in edus):
        raise document.error("edus cannot hold an EDU that looks like a '# newdoc' line; use --to json")
    return "".join(edu + "\n" for edu in edus)
