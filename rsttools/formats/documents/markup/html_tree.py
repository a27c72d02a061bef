"""HTML as a browser decodes and parses it, with the line on which each piece of text starts."""

import re
from typing import Any, NamedTuple
from xml.etree import ElementTree

import html5lib
from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.source import Source

MAX_ELEMENT_DEPTH = 250
MAX_DEPTH_WITH_FORMATTING = 2000
"""Old pages leave a `<font>` open on every line."""

_FORMATTING = {"a", "b", "big", "em", "font", "i", "small", "span", "strong", "u"}
_RAW_TEXT = ("script", "style", "title", "textarea", "iframe", "noscript")
# XHTML's way to write these empty would make the rest of the page their content.
_SELF_CLOSED = re.compile(rf"<({'|'.join(_RAW_TEXT)})\b([^<>]*)/>".encode(), re.IGNORECASE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_REPLACEMENT = "\ufffd"


class Page(NamedTuple):
    root: Element
    lines: dict[tuple[Element, str], int]
    """By an element, and `text` or `tail`."""


def parse_html(source: Source, content: bytes, encoding: str | None) -> Page:
    """An `encoding` overrules what the page declares. A page that declares none is UTF-8."""
    lines: dict[tuple[object, int], int] = {}
    base: Any = html5lib.getTreeBuilder("etree")

    class Builder(base):  # type: ignore[misc]
        def insertText(self, data: str, parent: Any = None) -> None:
            element = (parent or self.openElements[-1])._element
            if (element, len(element)) not in lines:
                lines[element, len(element)] = line() - data.count("\n")
            super().insertText(data, parent)

        def insertElementNormal(self, token: Any) -> Any:
            if len(self.openElements) > MAX_ELEMENT_DEPTH:
                _check_depth(source, [element.name for element in self.openElements], line())
            return super().insertElementNormal(token)

    def line() -> int:
        return int(parser.tokenizer.stream.position()[0])

    parser: Any = html5lib.HTMLParser(Builder, namespaceHTMLElements=False)
    content = _without_unclosed_marks(source, _SELF_CLOSED.sub(rb"<\1\2></\1>", content))
    parsed = parser.parse(
        content, override_encoding=encoding, default_encoding="utf-8", useChardet=False, scripting=True
    )
    page = _as_lxml(parsed, lines)
    if any(_REPLACEMENT in text for text in page.root.itertext()):
        source.encoding = parser.tokenizer.stream.charEncoding[0].codec_info.name
        source.decoded(content)
    return page


def _check_depth(source: Source, names: list[str], line: int) -> None:
    if len(names) > MAX_DEPTH_WITH_FORMATTING or sum(name not in _FORMATTING for name in names) > MAX_ELEMENT_DEPTH:
        raise source.error(f"its elements nest deeper than the limit of {MAX_ELEMENT_DEPTH}", line)


def _without_unclosed_marks(source: Source, content: bytes) -> bytes:
    """A browser would show nothing after one."""
    for opening, closing in [
        (rb"<!--", b"-->"),
        *((rf"<{tag}(?:\s[^<>]*)?>".encode(), f"</{tag}".encode()) for tag in _RAW_TEXT),
    ]:
        start = content.lower().rfind(closing) + 1
        if mark := re.compile(opening, re.IGNORECASE).search(content, start):
            line = content.count(b"\n", 0, mark.start()) + 1
            source.warn(f"{mark[0].decode(errors='replace')} is never closed, so what follows is read as text", line)
            content = content[:start] + mark.re.sub(b"", content[start:])
    return content


def _as_lxml(parsed: ElementTree.Element, lines: dict[tuple[object, int], int]) -> Page:
    """Whose elements know their parents. A comment is an element with nothing in it."""
    page = Page(etree.Element("html"), {})
    stack = [(parsed, page.root)]
    while stack:
        old, new = stack.pop()
        new.text = _NOT_XML.sub(" ", old.text or "")
        page.lines[new, "text"] = lines.get((old, 0), 0)
        for index, child in enumerate(old, 1):
            is_comment = not isinstance(child.tag, str)
            name = "comment" if is_comment else child.tag.rpartition("}")[2]
            attributes = {key: _NOT_XML.sub(" ", value) for key, value in child.items() if _NAME.fullmatch(key)}
            copy = etree.SubElement(new, name if _NAME.fullmatch(name) else "span", attributes)
            copy.tail = _NOT_XML.sub(" ", child.tail or "")
            page.lines[copy, "tail"] = lines.get((old, index), 0)
            if not is_comment:
                stack.append((child, copy))
    return page
