"""HTML as a browser decodes and parses it, with the line on which each piece of text starts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from itertools import chain
from typing import NamedTuple

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs.
from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.errors import DataError
from rsttools.formats.documents.completeness import NEVER_CLOSED
from rsttools.formats.documents.markup.styles import STYLED_OUT, apply_styles
from rsttools.formats.source import Source

MAX_ELEMENT_DEPTH = 250
MAX_ELEMENTS = 1_000_000
"""Each takes about a kilobyte."""
WIDGETS = ("audio", "button", "canvas", "datalist", "dialog", "select", "template", "video")
"""What they hold is not read, so one that is left open would take the rest of the page with it."""
UNCLOSED = "data-never-closed"
"""The attribute that an element gets if its end tag is missing. Its value is the line of the start tag."""

_TOO_DEEP = f"its elements nest deeper than the limit of {MAX_ELEMENT_DEPTH}"
# Old pages leave a `<font>` open on every line.
_FORMATTING = re.compile(r"</?(?:b|big|em|font|i|small|span|strong|u)(?=[\s>])", re.IGNORECASE)
_RAW_TEXT = ("script", "style", "title", "textarea", "iframe", "noscript")
_OPTIONAL_END = re.compile("html|head|body|p|li|d[dt]|t[dhr]|thead|tbody|tfoot|caption|opt.*|r[pt]|input")
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?![Uu][Tt][Ff])([\w-]+)""")
_XHTML = re.compile(r"\s*<\?xml\b")
# In HTML, XHTML's way to write an empty element would make the rest of the page its content.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:-]*+)([^<>]*)/>", re.IGNORECASE)
_DECLARATIONS, _LONGEST_PROLOGUE = re.compile(r"<!DOCTYPE [^<>\[]*(\[[^\]]*\])\s*>"), 20_000
_ENTITY = re.compile(r'<!ENTITY\s+([\w.-]+)\s+"([^"]{0,40})"')
"""Only a short one, so that a page cannot grow much."""
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.DOTALL)
# The parser drops a line break that comes right after this tag, and we count lines.
_PRE = re.compile(r"<pre\b[^<>]*>", re.IGNORECASE)
# These attributes never hold markup, so one that runs on into the next tag lacks its closing quote.
_OPEN_QUOTE = re.compile(
    r"""(<\w[^<>]{0,999}?\s(?:href|src|alt|class|id|name|style|target)=(["'])(?:(?!\2)[^<>])*+)(?=>(?:(?!\2)[^<])*+</?\w)""",
    re.IGNORECASE,
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NAME = re.compile(r"[a-z][a-z0-9-]*")


class Page(NamedTuple):
    root: Element
    lines: dict[tuple[Element, str], int]
    """By an element, and `text` or `tail`."""


def codec_for(label: str) -> str:
    """As a browser has it, for which `iso-8859-1` means Windows-1252. Raises LookupError for an unknown label."""
    return f"whatwg-{turbohtml.parse(b'', encoding=label).encoding}"


def decode_html(source: Source, content: bytes) -> str:
    """`--encoding` overrules what the page declares. A page that declares nothing is UTF-8."""
    if not source.encoding:
        page = turbohtml.parse(content, positions=False)
        label = page.encoding if page.encoding_confidence == "certain" else "utf-8"
        if label == "utf-8" and (declared := _XML_ENCODING.match(content)):
            label = declared[1].decode()
        with suppress(LookupError):
            if "\ufffd" not in (text := content.decode(codec_for(str(label)))):
                return text.removeprefix("\ufeff")
    return source.decoded(content).removeprefix("\ufeff")


def parse_html(source: Source, *parts: str) -> Page:
    """Each part is parsed alone, as a notebook's cells are, so that a tag left open in one affects no other."""
    if sum(html.count("<") - html.count("</") for html in parts) > MAX_ELEMENTS:
        raise source.error(f"it has more than the limit of {MAX_ELEMENTS:,} elements; split it into several")
    page = Page(etree.Element("html"), {})
    for html in parts:
        html = from_xhtml(html) if _XHTML.match(html) else with_end_tags(html, _RAW_TEXT + WIDGETS)
        html = _OPEN_QUOTE.sub(r"\1\2", html)
        html = _PRE.sub(r"\g<0><!---->", _TERMINAL_COLOUR.sub("", _without_unclosed_marks(source, html)))
        try:
            part = _as_lxml(source, html)
        except DataError:
            part = _as_lxml(source, _FORMATTING.sub("<wbr", html))
        page.root.extend(part.root)
        page.lines.update(part.lines)
    return page


def from_xhtml(xhtml: str) -> str:
    if declared := _DECLARATIONS.search(xhtml, 0, _LONGEST_PROLOGUE):
        words = dict(_ENTITY.findall(declared[1]))
        rest = re.sub(r"&([\w.-]+);", lambda use: words.get(use[1], use[0]), xhtml[declared.end(1) :])
        xhtml = xhtml[: declared.start(1)] + "\n" * declared[1].count("\n") + rest
    return with_end_tags(_CDATA.sub(lambda found: escape(found[1]), xhtml))


def with_end_tags(html: str, names: tuple[str, ...] | None = None) -> str:
    """With an end tag for each `<name/>`."""
    return _SELF_CLOSED.sub(
        lambda tag: f"<{tag[1]}{tag[2]}></{tag[1]}>" if names is None or tag[1].lower() in names else tag[0], html
    )


def as_asides(html: str) -> str:
    """With captions for all that is around its tables and code."""
    html = re.sub("</?figcaption>|<hr>", "</figcaption><figcaption>", html)
    html = re.sub(r"<table\b", "</figcaption><table role=table", html)
    html = re.sub(r"<pre\b", "</figcaption><pre class=code", html)
    return "<figcaption>" + re.sub(r"</(?:table|pre)>", r"\g<0><figcaption>", html) + "</figcaption>"


def _without_unclosed_marks(source: Source, html: str) -> str:
    """A browser would show nothing after one."""
    for opening, closing in [("<!--", "-->"), *((rf"<{tag}(?:\s[^<>]*)?>", f"</{tag}") for tag in _RAW_TEXT)]:
        start = max((found.end() for found in re.finditer(closing, html, re.IGNORECASE)), default=0)
        if mark := re.compile(opening, re.IGNORECASE).search(html, start):
            line = html.count("\n", 0, mark.start()) + 1
            source.warn(NEVER_CLOSED.format(mark[0]), line)
            html = html[:start] + mark.re.sub("", html[start:])
    return html


def _as_lxml(source: Source, html: str) -> Page:
    """A comment becomes an element with nothing in it."""
    parsed = turbohtml.parse(html, source_locations=True, scripting=True, allow_declarative_shadow_roots=False)
    # Copying is slow, so we look first. But a selector does not reach into a template.
    if (deep := parsed.select_one(">".join("*" * (MAX_ELEMENT_DEPTH + 1)))) is not None:
        raise source.error(_TOO_DEEP, deep.source_location.start_tag.end_line if deep.source_location else None)
    apply_styles(source, parsed)
    page, line = Page(etree.Element("html"), {}), 1
    # Each open element's children that are still to come, its copy, and the line that it ends on.
    stack: list[tuple[Iterator[turbohtml.Node], Element, int]] = [(iter(parsed.children), page.root, 0)]
    last, place = page.root, "text"
    while stack:
        children, parent, end_line = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
            last, place, line = parent, "tail", end_line or line
        elif isinstance(node, turbohtml.Text):
            page.lines.setdefault((last, place), line)
            setattr(last, place, (getattr(last, place) or "") + _NOT_XML.sub(" ", node.data))
            line += node.data.count("\n")
        elif isinstance(node, turbohtml.Comment):
            last, place = etree.SubElement(parent, "comment"), "tail"
            line += node.data.count("\n")
        elif isinstance(node, turbohtml.DocumentFragment):
            # A template's content is shown only if it is a shadow root.
            if parent.get("shadowrootmode") or parent.tag != "template":
                parent.tag = "div"
                stack[-1] = (iter(node.children), parent, end_line)
        elif isinstance(node, turbohtml.Element):
            tags = node.source_location
            line = tags.start_tag.end_line if tags else line
            if len(stack) > MAX_ELEMENT_DEPTH:
                raise source.error(_TOO_DEEP, line)
            last, place = _copy(node, parent), "text"
            if tags and not tags.end_tag and not _OPTIONAL_END.fullmatch(node.tag):
                last.set(UNCLOSED, str(line))
                if node.tag in WIDGETS:
                    source.warn(NEVER_CLOSED.format(f"<{node.tag}>"), line)
                    last.tag = "span"
            stack.append((iter(node.children), last, tags.end_tag.end_line if tags and tags.end_tag else 0))
    for shadow in reversed(page.root.findall(".//*/div[@shadowrootmode]")):
        _fill_slots(shadow)
    return page


def _fill_slots(shadow: Element) -> None:
    """The children of a shadow root's host are shown where its slots stand. Those with no slot are hidden."""
    children: dict[str, list[Element]] = defaultdict(list)
    for child in [shadow, *shadow.itersiblings()]:
        if child is not shadow:
            children[child.get("slot", "")].append(child)
        if child.tail and (child.tail.strip() or children.get("")):
            children[""].append(etree.Element("span"))
            children[""][-1].text, child.tail = child.tail, None
    for slot in shadow.findall(".//slot"):
        if assigned := children.pop(slot.get("name", ""), []):
            slot.text, slot[:] = None, assigned
    for child in chain.from_iterable(children.values()):
        child.attrib.update({"hidden": "", STYLED_OUT: ""})
        shadow.addnext(child)


def _copy(element: turbohtml.Element, parent: Element) -> Element:
    values = {key: " ".join(value) if isinstance(value, list) else value or "" for key, value in element.attrs.items()}
    # EPUB's older names for ARIA's roles.
    for kind in {"noteref", "pagebreak", "z3998:persona"}.intersection(values.get("epub:type", "").split()):
        values["role"] = f"doc-{kind}"
    attributes = {key: _NOT_XML.sub(" ", value) for key, value in values.items() if _NAME.fullmatch(key)}
    name = element.tag.rpartition(":")[2].lower()
    return etree.SubElement(parent, name if _NAME.fullmatch(name) else "span", attributes)
