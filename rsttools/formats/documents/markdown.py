"""Markdown: CommonMark, with the tables, footnotes and front matter that most sites add."""

import re
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.html import read_fragment
from rsttools.formats.source import Source

MAX_MARKDOWN = 5_000_000
"""In characters."""
MAX_WITH_IMAGES = 200_000_000

_EMBEDDED_IMAGE = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]{500,}")


def read(source: Source) -> Iterator[Document]:
    from rsttools.formats.documents.markup import front_matter, markdown_html, markdown_leftovers

    text = LINE_BREAK.sub("\n", without_images(source, source.text(MAX_WITH_IMAGES))).replace("\n\ufeff", "\n")
    if text.strip():
        fields, text = front_matter.split_off(source, text)
        leftovers: list[markdown_leftovers.Leftover] = []
        html = markdown_html.as_html(source, text, leftovers, str(fields))
        markdown_leftovers.warn_of_leftovers(source, leftovers)
        yield from read_fragment(source, html, fields or {})


def without_images(source: Source, text: str) -> str:
    """An embedded image is no text, so it counts towards no limit but the file's."""
    text = _EMBEDDED_IMAGE.sub("data:,", text)
    if len(text) > MAX_MARKDOWN:
        raise source.error(f"it is longer than the limit of {MAX_MARKDOWN:,} characters; split it into several")
    return text
