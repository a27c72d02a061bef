"""An EPUB's chapters, in their order, as one page of HTML."""

import re

import turbohtml

from rsttools.formats.documents.completeness import Converted, quotation
from rsttools.formats.documents.html import MAX_HTML
from rsttools.formats.documents.markup.html_tree import decode_html, from_xhtml
from rsttools.formats.documents.markup.styles import Rule, apply_styles, rules_in
from rsttools.formats.documents.office.archive import Archive, attribute, linked

_PAGES = ("application/xhtml+xml", "text/html", "image/svg+xml", "application/x-dtbook+xml", "text/x-oeb1-document")
_IMPORT = re.compile(r"""@import\s+(?:url\()?["']?([^"')\s;]+)""")
_LONGEST_HEADING = 100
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
    menus = {
        linked(path, entry.get("href", "").partition("#")[0])
        for entry in package.iterfind(".//{*}reference[@type='toc']")
    }
    unlisted = [id for id in unlisted if names[id] not in menus]
    locks = archive.xml("META-INF/encryption.xml", is_optional=True).iter("{*}CipherReference")
    if {linked("", lock.get("URI", "")) for lock in locks}.intersection(names[id] for id in spine):
        raise archive.source.error("its text is encrypted (DRM), so it cannot be read")
    sheets: dict[str, list[Rule]] = {}
    if sum(archive.size(names[id]) for id in (*spine, *unlisted)) > MAX_HTML:
        raise archive.source.error(f"its pages are larger than the limit of {MAX_HTML:,} bytes; split it into several")
    chapters = []
    for id in spine:
        if names[id] in archive:
            body = _body(archive, names[id], sheets)
            tag = "nav" if names[id] in menus and _is_all_links(body) else "section"
            chapters.append(f"<{tag}>{body.inner_html}</{tag}>")
        else:
            archive.source.warn(f"the book lacks its chapter {names[id]}")
    unread = [_body(archive, names[id], sheets).text for id in unlisted if names[id] in archive]
    return Converted("".join(chapters), archive.metadata(path), unread)


def _is_all_links(body: turbohtml.Element) -> bool:
    """But for a heading. A table of contents may share its page with the first chapter."""
    linked_length = sum(len("".join(link.text.split())) for link in body.select("a[href]"))
    return linked_length > 0 and len("".join(body.text.split())) - linked_length < _LONGEST_HEADING


def _rules(archive: Archive, name: str, sheets: dict[str, list[Rule]], may_import: bool = True) -> list[Rule]:
    """Those of a style sheet. `sheets` has the ones that have been read."""
    if name not in sheets:
        sheets[name] = []
        if name in archive:
            css = archive.read(name).decode("utf-8-sig", errors="replace")
            links = dict.fromkeys(linked(name, link) for link in _IMPORT.findall(css) if may_import and ":" not in link)
            sheets[name] = [*(rule for link in links for rule in _rules(archive, link, sheets, False)), *rules_in(css)]
        else:
            archive.source.warn(f"the book lacks its style sheet {name}, so any text that it hides is read")
    return sheets[name]


def _body(archive: Archive, name: str, sheets: dict[str, list[Rule]]) -> turbohtml.Element:
    text = decode_html(archive.source, archive.read(name))
    page = turbohtml.parse(from_xhtml(text), positions=False)
    if "<html" in text and "</html" not in text:
        archive.source.warn(f"its chapter {name} is cut short, after {quotation(page.text.strip()[-40:])}")
    links = page.select("link[rel=stylesheet][href$='.css']:not([media=print], [href*=':'])")
    names = dict.fromkeys(linked(name, str(link.attrs["href"])) for link in links)
    apply_styles(archive.source, page, [rule for sheet in names for rule in _rules(archive, sheet, sheets)])
    # A reading program shows a hidden note when its mark is touched.
    for element in page.select("[hidden]"):
        if _NOTES.search(" ".join(str(element.attrs.get(key)) for key in ("class", "role", "epub:type"))):
            element.attrs["style"] = str(element.attrs.get("style") or "").replace("display:none", "")
            element.attrs["hidden"] = "until-found"
    # The body itself is not kept.
    for element in page.select(":is([bgcolor]:not([bgcolor='']), [style*=background]):is(html, body) *"):
        element.attrs["bgcolor"] = "inherit"
    page.remove("style")
    return page.select_one("body") or turbohtml.Element("body")
