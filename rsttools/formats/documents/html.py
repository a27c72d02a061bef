"""HTML. As input it is a web page, whose main text is read; as output, a page that draws a tree."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.source import Source

MAX_HTML = 20_000_000
"""In characters."""

_CHARSET = re.compile(rb"""<meta\s[^>]*charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def read(source: Source) -> Iterator[Document]:
    from rsttools.formats.documents.markup.page import read_page

    source.encoding = source.encoding or _declared_encoding(source.head())
    html = LINE_BREAK.sub("\n", source.text(MAX_HTML))
    if html.strip():
        yield from read_page(source, html, is_whole_page=True)


def _declared_encoding(head: bytes) -> str | None:
    """What the page says, read as browsers read it."""
    if (declared := _CHARSET.search(head)) and not head.startswith(codecs.BOM_UTF8):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(declared[1].decode()).name
            if "<meta".encode(name) == b"<meta":
                return "cp1252" if name in ("iso8859-1", "ascii") else name
    return None
