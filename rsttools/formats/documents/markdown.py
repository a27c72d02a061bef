"""Markdown: CommonMark, with the tables, footnotes and front matter that most sites add."""

from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.source import Source

MAX_MARKDOWN = 5_000_000
"""In characters."""


def read(source: Source) -> Iterator[Document]:
    from rsttools.formats.documents.markup import front_matter, markdown_html, page

    text = LINE_BREAK.sub("\n", source.text(MAX_MARKDOWN)).replace("\n\ufeff", "\n")
    if text.strip():
        fields, text = front_matter.split_off(source, text)
        yield from page.read_page(source, markdown_html.as_html(source, text), is_whole_page=False, front_matter=fields)
