"""An EPUB's chapters, in their order, as one page of HTML."""

import re
from collections.abc import Iterator

import turbohtml

from rsttools.formats.documents.completeness import Converted
from rsttools.formats.documents.html import MAX_HTML
from rsttools.formats.documents.markup.html_tree import decode_html, from_xhtml
from rsttools.formats.documents.office.archive import Archive, attribute, dublin_core, linked

_PAGES = ("application/xhtml+xml", "text/html", "image/svg+xml", "application/x-dtbook+xml", "text/x-oeb1-document")
_CSS_NOISE = re.compile(r"/\*(?:[^*]|\*(?!/))*+(?:\*/)?|@media(?:[^{}]*+\{(?:[^{}]++|\{[^{}]*+\})*+\})?")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_NOTES = re.compile(r"note", re.IGNORECASE)


def convert(archive: Archive) -> Converted:
    path = linked("", attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path"))
    package = archive.xml(path)
    items = {item.get("id"): item for item in package.iter("{*}item")}
    names = {id: linked(path, item.get("href", "")) for id, item in items.items()}
    pages = {id: item for id, item in items.items() if item.get("media-type") in _PAGES}
    spine = dict.fromkeys(id for entry in package.iter("{*}itemref") if (id := entry.get("idref")) in pages)
    # Such a page is in the book, but no turning of pages leads to it.
    unlisted = [id for id in pages if id not in spine and "html" in names[id] and not items[id].get("properties")]
    locks = archive.xml("META-INF/encryption.xml", is_optional=True).iter("{*}CipherReference")
    if {linked("", lock.get("URI", "")) for lock in locks}.intersection(names[id] for id in spine):
        raise archive.source.error("its text is encrypted (DRM), so it cannot be read")
    sheets = (names[id] for id, item in items.items() if item.get("media-type") == "text/css" and names[id] in archive)
    css = "".join(archive.read(name).decode(errors="replace") for name in sheets)
    hiding = list(_hiding_selectors(css))
    if sum(archive.size(names[id]) for id in (*spine, *unlisted)) > MAX_HTML:
        raise archive.source.error(f"its pages are larger than the limit of {MAX_HTML:,} bytes; split it into several")
    chapters = []
    for id in spine:
        if names[id] in archive:
            chapters.append(_body(archive, names[id], hiding).inner_html)
        else:
            archive.source.warn(f"the book lacks its chapter {names[id]}")
    unread = [_body(archive, names[id], hiding).text for id in unlisted if names[id] in archive]
    return Converted("".join(f"<section>{chapter}</section>" for chapter in chapters), dublin_core(package), unread)


def _hiding_selectors(css: str) -> Iterator[str]:
    """Those that are only a class. A reading program shows a hidden note when its mark is touched."""
    for rule in _CSS_NOISE.sub("", css).split("}"):
        selectors, _, declarations = rule.partition("{")
        if _HIDING.search(declarations):
            simple = (one.strip() for one in selectors.rpartition(";")[2].split(","))
            yield from (one for one in simple if re.fullmatch(r"[a-z]*\.[A-Za-z_][\w-]*", one))


def _body(archive: Archive, name: str, hiding: list[str]) -> turbohtml.Element:
    page = turbohtml.parse(from_xhtml(decode_html(archive.source, archive.read(name))), positions=False)
    selectors = [*hiding, *(selector for style in page.select("style") for selector in _hiding_selectors(style.text))]
    for element in page.select(", ".join(selectors)) if selectors else []:
        element.attrs["hidden"] = ""
    for element in page.select("[hidden]"):
        if _NOTES.search(" ".join(str(element.attrs.get(key)) for key in ("class", "role", "epub:type"))):
            del element.attrs["hidden"]
    return page.select_one("body") or turbohtml.Element("body")
