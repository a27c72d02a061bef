"""HTML. As input it is a web page, whose main text is read; as output, a page that draws a tree."""

from collections.abc import Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.formats.source import Source

MAX_HTML = 20_000_000
"""In bytes."""


def read(source: Source) -> Iterator[Document]:
    from rsttools.formats.documents.markup.html_tree import decode_html

    if (html := decode_html(source, source.content(MAX_HTML))).strip():
        yield from read_fragment(source, html, {}, is_whole_page=True)


def read_fragment(source: Source, html: str, meta: dict[str, Any], is_whole_page: bool = False) -> Iterator[Document]:
    """HTML that another format was turned into, or holds."""
    from rsttools.formats.documents.markup.html_tree import parse_html
    from rsttools.formats.documents.markup.page import read_page

    return read_page(source, parse_html(source, html), meta, is_whole_page)
