"""From HTML to a document: its visible text, and its blocks with their lines in the source."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.document import BlockKind, Document
from rsttools.formats.documents.markup.layout import Layout
from rsttools.formats.documents.markup.main_text import HEADINGS, UNSEEN, MainText
from rsttools.formats.source import Source

log = logging.getLogger(__name__)

MAX_ELEMENT_DEPTH = 250

_CONTAINERS: dict[str, BlockKind] = {"blockquote": "quote", "ul": "list", "ol": "list", "dl": "list", "menu": "list"}
_BLOCK_TAGS = {
    *_CONTAINERS,
    *HEADINGS,
    *("address", "article", "aside", "body", "caption", "center", "dd", "details", "dialog", "div", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr"),
}
# Browsers read on past these, where libxml2 would stop.
_PAGE_END = re.compile(r"</(?:body|html)[ \t]*>", re.IGNORECASE)
# libxml2 counts lines no further.
_LAST_COUNTED_LINE = 65535


class _Open(NamedTuple):
    depth: int
    """How many of the layout's containers were open when the element began."""
    is_left_out: bool
    is_wrapper: bool


def read_page(
    source: Source, html: str, *, is_whole_page: bool, front_matter: dict[str, Any] | None = None
) -> Iterator[Document]:
    """The page's one document, unless it has no text."""
    root = _parsed(source, html)
    walker = _Walker(root, is_whole_page)
    document = walker.walk().document(source.id)
    document.meta = front_matter or {}
    title = next((title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None), None)
    if is_whole_page and title is not None and (title.text or "").strip():
        document.meta["title"] = " ".join((title.text or "").split())
    parts = sorted(walker.left_out - {UNSEEN})
    if front_matter is not None:
        parts.append("front matter (kept as metadata)" if front_matter else "front matter")
    left_out = ", ".join(parts)
    if not document.text:
        log.warning("%s: it has no text%s", source.name, f" besides its {left_out}" if left_out else "")
        return
    if left_out:
        source.note_once("markup", f"only prose is analysed, here and in later inputs; left out: {left_out}")
    yield document


def _parsed(source: Source, html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True)
    root = etree.fromstring(_PAGE_END.sub("", html).encode() or b" ", parser)
    if root is None:
        return etree.Element("html")
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_ELEMENT_DEPTH:
            raise source.error(f"its elements nest deeper than the limit of {MAX_ELEMENT_DEPTH}", element.sourceline)
    return root


class _Walker:
    def __init__(self, root: Element, is_whole_page: bool) -> None:
        self.root = root
        self.main_text = MainText(root, is_whole_page)
        self.layout = Layout()
        self.left_out: set[str] = set()
        self.line = 1
        self.open = [_Open(0, False, False)]

    def walk(self) -> Layout:
        for event, element in etree.iterwalk(self.root, events=("start", "end", "comment", "pi")):
            if event == "start":
                if (element.sourceline or 0) < _LAST_COUNTED_LINE:
                    self.line = element.sourceline or self.line
                self._start(element)
                self._text(element.text)
                continue
            if event == "end":
                self._end(element)
            else:
                self.line += (element.text or "").count("\n")
            self._text(element.tail)
        return self.layout

    def _text(self, text: str | None) -> None:
        if text:
            if not self.open[-1].is_left_out and not self.open[-1].is_wrapper:
                self.layout.add(text, self.line)
            self.line += text.count("\n")

    def _start(self, element: Element) -> None:
        parent, layout, tag = self.open[-1], self.layout, str(element.tag)
        if parent.is_left_out:
            self.open.append(parent)
            return
        if self._parts_paragraphs(tag):
            layout.end_paragraph()
        if reason := self.main_text.why_left_out(element, parent.is_wrapper):
            self.left_out.add(reason)
            self.open.append(_Open(parent.depth, True, False))
            return
        starts_item = tag == "li" or tag == "dt" and getattr(element.getprevious(), "tag", None) != "dt"
        if starts_item and layout.open_kinds[-1:] == ["item"]:
            layout.close_to(len(layout.open_kinds) - 1)
        self.open.append(_Open(len(layout.open_kinds), False, self.main_text.is_wrapper(element)))
        if starts_item:
            layout.open("item")
        elif tag in _CONTAINERS:
            layout.open(_CONTAINERS[tag])
        elif tag in HEADINGS:
            layout.heading_level = int(tag[1])
        elif tag == "br" or tag == "div" and layout.heading_level:
            layout.break_line()

    def _end(self, element: Element) -> None:
        ended, layout, tag = self.open.pop(), self.layout, str(element.tag)
        if ended.is_left_out:
            return
        if self._parts_paragraphs(tag):
            layout.end_paragraph()
        if tag in HEADINGS:
            layout.heading_level = None
        # An item stays open for what follows it in its list: a term's definition, or a sublist put beside it.
        if tag in _CONTAINERS or tag in ("li", "dt") and layout.open_kinds[: ended.depth][-1:] != ["list"]:
            layout.close_to(ended.depth)

    def _parts_paragraphs(self, tag: str) -> bool:
        return tag in _BLOCK_TAGS and not (tag == "div" and self.layout.heading_level)
