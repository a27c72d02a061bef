"""From HTML to a document: its visible text, and its blocks with their lines in the source."""

import re
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.document import BlockKind, Document
from rsttools.formats.documents.completeness import WHITE_TEXT, quotation, warn_of_guesses, warn_quoting
from rsttools.formats.documents.markup.blanks import mark_blanks
from rsttools.formats.documents.markup.builder import DocumentBuilder
from rsttools.formats.documents.markup.counters import list_marker, write_counters
from rsttools.formats.documents.markup.formulae import FORMULA
from rsttools.formats.documents.markup.generators import standardize
from rsttools.formats.documents.markup.html_tree import UNCLOSED, Page
from rsttools.formats.documents.markup.inline import REFERENCES, STRUCK_OUT, spell_out
from rsttools.formats.documents.markup.looks import apply_looks, declarations, list_style, own_bullet, text_of
from rsttools.formats.documents.markup.main_text import (
    HEADINGS,
    MENUS,
    OUTSIDE,
    UNSEEN,
    MainText,
    drop_page_and_line_numbers,
    is_for_other_screens,
    is_named_as_notes,
    notes_in,
    stands_alone,
    unlink_tabs,
)
from rsttools.formats.documents.markup.preformatted import keep_typed_breaks, make_paragraphs, mark_listings
from rsttools.formats.documents.markup.sidenotes import move_sidenotes
from rsttools.formats.documents.markup.styles import STYLED_OUT
from rsttools.formats.documents.markup.table_lists import make_lists
from rsttools.formats.source import Source

_CONTAINERS: dict[str, BlockKind] = {"blockquote": "quote", "ul": "list", "ol": "list", "dl": "list", "menu": "list"}
_BLOCK_TAGS = {
    *_CONTAINERS,
    *HEADINGS,
    *("address", "article", "aside", "body", "caption", "center", "dd", "details", "dialog", "div", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", FORMULA),
}
_ASIDES: dict[str, BlockKind] = {
    **dict.fromkeys(["pre", "xmp", "listing", "plaintext"], "code"),
    **dict.fromkeys(["figcaption", "caption"], "caption"),
    "table": "table",
    FORMULA: "formula",
    REFERENCES: "references",
}
_BETWEEN_CELLS = " | "
_MOST_COLUMNS_SPANNED = 100
_HEADER_CELL = "self::th[not(@scope = 'row')] | self::*[@role = 'columnheader']"
_TEXT_NOT_IN_CONTROLS = ".//text()[not(ancestor::script or ancestor::style or ancestor::nav or ancestor::button)]"
_IMAGES = (
    "/descendant::*[self::img or (self::svg or @role = 'img') and @aria-label and not(normalize-space())"
    " or self::svg[title]]"
)
_TEXT_NOT_IN_BOLD = ".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]"


class _Open(NamedTuple):
    depth: int
    """How many of the builder's containers were open when the element began."""
    is_left_out: bool
    is_wrapper: bool


def read_page(source: Source, page: Page, meta: dict[str, Any], is_whole_page: bool = False) -> Iterator[Document]:
    """The page's one document, unless it has no text."""
    root = page.root
    styled_out: list[str] = []
    for struck in root.xpath(STRUCK_OUT):
        _report(source, struck, styled_out)
    guesses: list[str] = []
    standardize(root)
    move_sidenotes(root)
    make_lists(root)
    keep_typed_breaks(root)
    mark_listings(root)
    make_paragraphs(root)
    write_counters(root, guesses)
    drop_page_and_line_numbers(root)
    unlink_tabs(root)
    warn_quoting(source, WHITE_TEXT, apply_looks(root, guesses))
    notes = list(notes_in(root)) if is_whole_page else []  # Spelling out drops the links to them.
    mark_blanks(root)
    spell_out(root, guesses)
    guesses += [f"the image {quotation(name)}" for name in _images_for_words(root)]
    walker = _Walker(source, page, is_whole_page, styled_out, notes)
    document = walker.walk().document(source.id)
    document.meta = meta
    warn_of_guesses(source, guesses + walker.guesses)
    warn_quoting(source, "text that is hidden or struck out is left out", styled_out)
    title = next((title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None), None)
    if is_whole_page and title is not None and (title.text or "").strip():
        document.meta["title"] = " ".join((title.text or "").split())
    left_out = ", ".join(sorted(walker.left_out - {UNSEEN}))
    if not document.text:
        source.warn(f"it has no text besides its {left_out}" if left_out else "it has no text")
        return
    warn_quoting(source, f"{OUTSIDE} is left out, unless it is prose", walker.outside)
    # A site repeats these on every page.
    unquoted = [text for text in walker.surroundings if text not in source.noted]
    warn_quoting(source, "left out as the site's header, footer, dialog or controls", unquoted)
    source.noted.update(unquoted)
    if news := ", ".join(sorted(walker.left_out - {UNSEEN, OUTSIDE} - source.noted)):
        source.warn(f"only the main text is read, here and in later inputs; left out: {news}")
        source.noted.update(walker.left_out)
    yield document


def _images_for_words(root: Element) -> Iterator[str]:
    """The names of those that stand in a sentence, or for its first letter. An empty `alt` marks a mere ornament."""
    for image in root.xpath(_IMAGES):
        name = (
            image.get("aria-label")
            or image.findtext("title")
            or image.get("alt", image.get("src", "").rpartition("/")[2])
        )
        outer, parent = image, image.getparent()
        while parent is not None and parent.tag not in _BLOCK_TAGS and len(parent) == 1 and not text_of(parent):
            outer, parent = parent, parent.getparent()
        previous, following = outer.getprevious(), outer.getnext()
        before = getattr(parent, "text", "") if previous is None else previous.tail or _inline_text(previous)
        last, first = (before or "").rstrip()[-1:], (outer.tail or _inline_text(following)).lstrip()[:1]
        is_inside = (last.isalnum() or last in (",", ":")) and re.match(r"[\w.,;-]", first) and not first.isupper()
        starts_word = not last and (outer.tail or "")[:1].islower()
        is_capital = name.isupper() and re.fullmatch(r"\W?\w", name)
        if name and (is_inside or starts_word or is_capital):
            yield name


def _inline_text(element: Element | None) -> str:
    return "" if element is None or element.tag in _BLOCK_TAGS else text_of(element)


def _report(source: Source, left_out: Element, styled_out: list[str]) -> None:
    """A sheet or a script may show it after all, and what is never closed may hold text that is no part of it."""
    if STYLED_OUT in left_out.attrib or is_for_other_screens(left_out) and UNCLOSED not in left_out.attrib:
        styled_out.append(text_of(left_out))
    elif (line := left_out.get(UNCLOSED, "")).isdecimal() and (text := " ".join(map(str, left_out.itertext())).strip()):
        source.warn(f"<{left_out.tag!s}> is never closed, so text is left out from here: {quotation(text)}", int(line))


class _Walker:
    def __init__(
        self, source: Source, page: Page, is_whole_page: bool, styled_out: list[str], notes: list[Element]
    ) -> None:
        self.source, self.page, self.is_whole_page, self.styled_out = source, page, is_whole_page, styled_out
        self.main_text = MainText(page.root, is_whole_page, notes)
        self.builder = DocumentBuilder()
        self.left_out: set[str] = set()
        self.outside: list[str] = []
        self.surroundings: list[str] = []
        self.guesses: list[str] = []
        self.notes: Element | None = None
        self.line = 1
        self.open = [_Open(0, False, False)]
        self.steps: dict[Element | None, int] = {}
        """The latest number of each ordered list."""

    def walk(self) -> DocumentBuilder:
        for event, element in etree.iterwalk(self.page.root, events=("start", "end")):
            if event == "start":
                self._start(element)
            else:
                self._end(element)
            if text := self._text(element, "text" if event == "start" else "tail"):
                if not self.open[-1].is_left_out and not self.open[-1].is_wrapper:
                    # A note may have been typed elsewhere, inside its sentence.
                    line = self.line if self.notes is None else _number(self.notes, "data-line", self.line)
                    self.builder.add(text, line)
                elif not self.open[-1].is_left_out and any(map(str.isalnum, text)):
                    self.outside.append(text)
                self.line += text.count("\n")
        return self.builder

    def _is_left_out(self, element: Element, in_wrapper: bool = False) -> bool:
        if reason := self.main_text.why_left_out(element, in_wrapper):
            self.left_out.add(reason)
            if reason == OUTSIDE:
                self.outside.append(" ".join(element.xpath(_TEXT_NOT_IN_CONTROLS)))
            elif (reason == MENUS or element.tag == "button") and self.main_text.may_be_content(element):
                self.surroundings.append(" ".join(element.xpath(".//text()[not(parent::script or parent::style)]")))
            _report(self.source, element, self.styled_out)
        return bool(reason)

    def _text(self, element: Element, place: str) -> str:
        self.line = self.page.lines.get((element, place)) or self.line
        return getattr(element, place) or ""

    def _lines(self, top: Element) -> list[tuple[str, int]]:
        """An element's text as it is typed, with each line's number."""
        parts: list[list[str]] = [[]]
        numbers = [0]
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "start" and self._is_left_out(element):
                walk.skip_subtree()
                continue
            is_block = element.tag in _BLOCK_TAGS or top.tag != "pre" and stands_alone(element)
            ends_line = element.tag == "br" or is_block and "".join(parts[-1]).strip()
            if ends_line and (event == "end" or element.tag != "br"):
                parts.append([])
                numbers.append(0)
            # In code, a list numbers the lines.
            if (event, element.tag) == ("start", "li") and top.tag in ("td", "th"):
                parts[-1].append(self._marker(element))
            is_last = (event, element) == ("end", top)
            text = "" if is_last else self._text(element, "text" if event == "start" else "tail")
            for index, piece in enumerate(text.split("\n")):
                if index:
                    self.line += 1
                    parts.append([])
                    numbers.append(0)
                parts[-1].append(piece)
                numbers[-1] = numbers[-1] or (self.line if piece.strip() else 0)
        known: Iterator[int] = accumulate(numbers, lambda before, number: number or before)
        return list(zip(map("".join, parts), known, strict=True))

    def _on_one_line(self, element: Element) -> tuple[str, int]:
        lines = [line for line in self._lines(element) if line[0].strip()]
        return " ".join(" ".join(text for text, _ in lines).split()), lines[0][1] if lines else 0

    def _add_aside(self, kind: BlockKind, element: Element) -> None:
        if kind != "table":
            lines = self._lines(element) if kind == "code" else [self._on_one_line(element)]
            if kind == "references":
                lines = [self._on_one_line(work) for work in element]
            self.builder.add_aside(kind, [(text, line or self.line) for text, line in lines])
            return
        for caption in element.iterchildren("caption"):
            self._add_aside("caption", caption)
        rows: list[tuple[str, int]] = []
        filled: list[list[Element]] = []
        covered: dict[int, int] = {}
        # A table's foot may be typed above its body.
        for row in sorted(element.iter("tr"), key=lambda row: bool(row.xpath("parent::tfoot"))):
            if next(row.iterancestors("table")) is element and not self._is_left_out(row):
                cells = [(cell, *self._on_one_line(cell)) for cell in row.iterchildren("td", "th")]
                texts = _in_columns([(cell, text) for cell, text, _ in cells], covered)
                if numbers := [line for _, text, line in cells if text]:
                    rows.append((_BETWEEN_CELLS.join(texts).strip(), numbers[0]))
                    filled.append([cell for cell, text, _ in cells if text])
        self.builder.add_aside("table", rows, _header_rows(filled))

    def _marker(self, item: Element) -> str:
        """A step's number, as a browser counts and writes it."""
        if (marker := item.get("data-marker")) is not None:
            return marker
        steps = item.getparent()
        if steps is None or steps.tag not in ("ol", "ul"):
            return ""
        if bullet := own_bullet(item) or own_bullet(steps):
            return f"{bullet} "
        if "list-item" not in declarations(item.get("style", "")).get("display", "list-item"):
            return ""
        step = 1 if steps.get("reversed") is None else -1
        first = _number(steps, "start", 1 if step > 0 or steps in self.steps else len(steps.findall("li")))
        number = self.steps[steps] = _number(item, "value", self.steps.get(steps, first - step) + step)
        style = list_style(item) or list_style(steps) or ("decimal" if steps.tag == "ol" else "disc")
        marker = list_marker(number, style, self.guesses)
        # Among bullets, a style that we don't know is more likely another bullet.
        return "" if steps.tag == "ul" and marker == f"{number}. " and "decimal" not in style else marker

    def _start(self, element: Element) -> None:
        parent, builder, tag = self.open[-1], self.builder, str(element.tag)
        if parent.is_left_out:
            self.open.append(parent)
            return
        if self._parts_paragraphs(element):
            builder.end_paragraph()
        is_left_out = self._is_left_out(element, parent.is_wrapper)
        if is_left_out or tag in _ASIDES and not builder.heading_level and not self._holds_prose(element):
            if not is_left_out:
                self._add_aside(_ASIDES[tag], element)
            self.open.append(_Open(parent.depth, True, False))
            return
        starts_item = tag == "li" or tag == "dt" and getattr(element.getprevious(), "tag", None) != "dt"
        if starts_item and builder.open_kinds[-1:] == ["item"]:
            builder.close_to(len(builder.open_kinds) - 1)
        self.open.append(_Open(len(builder.open_kinds), False, self.main_text.is_wrapper(element)))
        if self.notes is None and not builder.open_kinds and tag in _BLOCK_TAGS and is_named_as_notes(element):
            builder.end_paragraph()
            self.notes, builder.is_in_notes = element, True
        if starts_item:
            builder.open("item")
            builder.marker += self._marker(element)
        elif tag in _CONTAINERS:
            builder.open(_CONTAINERS[tag])
        elif tag in HEADINGS:
            builder.heading_level = int(tag[1])
        elif tag == "br" or builder.heading_level and (tag == "div" or stands_alone(element)):
            builder.break_line()

    def _end(self, element: Element) -> None:
        ended, builder, tag = self.open.pop(), self.builder, str(element.tag)
        if ended.is_left_out:
            return
        if self._parts_paragraphs(element):
            builder.end_paragraph()
        elif builder.heading_level and stands_alone(element):
            builder.break_line()
        if tag in HEADINGS:
            builder.heading_level = None
        if tag == "li":
            # Markup takes a line such as `1999.` for an empty step. A page's empty steps are a slide show's dots.
            marker, builder.marker = builder.marker, ""
            if marker and not self.is_whole_page:
                builder.add(marker, self.line)
                builder.end_paragraph()
        # An item stays open for what follows it in its list: a term's definition, or a sublist put beside it.
        if tag in _CONTAINERS or tag in ("li", "dt") and builder.open_kinds[: ended.depth][-1:] != ["list"]:
            builder.close_to(ended.depth)
        if element is self.notes:
            builder.close_to(0)
            self.notes, builder.is_in_notes = None, False

    def _holds_prose(self, element: Element) -> bool:
        return self.main_text.is_wrapper(element) or element.tag == "table" and self.main_text.is_for_layout(element)

    def _parts_paragraphs(self, element: Element) -> bool:
        if self.builder.heading_level:
            return element.tag in _BLOCK_TAGS and element.tag != "div"
        return element.tag in _BLOCK_TAGS or stands_alone(element)


def _header_rows(rows: list[list[Element]]) -> int | None:
    """From each row's cells that have text. If all are marked alike, as LaTeX's are, the marks say nothing."""
    if count := sum(1 for _ in takewhile(lambda cells: cells[0].xpath("../parent::thead"), rows)):
        return count
    if all(cell.tag == "th" for cells in rows for cell in cells):
        return None
    for count, cells in enumerate(rows):
        is_marked = all(cell.xpath(_HEADER_CELL) for cell in cells)
        if not count and not is_marked and any(cell.xpath(_TEXT_NOT_IN_BOLD) for cell in cells):
            return 0
        # A lone cell below the header names a group of rows.
        if count and (not is_marked or len(cells) == 1):
            return count
    return len(rows)


def _number(element: Element, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else default


def _in_columns(cells: list[tuple[Element, str]], covered: dict[int, int]) -> list[str]:
    """A row's texts, and blanks where a cell spans. `covered` has how many more rows each column is spanned for."""
    texts: list[str] = []
    spans: dict[int, int] = {}
    for cell, text in cells:
        while len(texts) in covered:
            texts.append("")
        for column in range(min(max(1, _number(cell, "colspan", 1)), _MOST_COLUMNS_SPANNED)):
            spans[len(texts)] = _number(cell, "rowspan", 1)
            texts.append("" if column else text)
    spans |= covered
    covered.clear()
    covered.update((at, rows - 1) for at, rows in spans.items() if rows > 1 and at < _MOST_COLUMNS_SPANNED)
    return texts
