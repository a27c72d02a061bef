"""An OpenDocument text as HTML, with its tracked changes accepted. An element that is not known here keeps its text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from string import ascii_lowercase, ascii_uppercase

from lxml.etree import _Element as Element

from rsttools.formats.documents.completeness import NOT_INCLUDED, Converted
from rsttools.formats.documents.markup.blanks import with_leaders, with_only_blanks_underlined
from rsttools.formats.documents.markup.inline import box, gap_left_by, overlined
from rsttools.formats.documents.markup.looks import (
    faint_guess,
    in_font,
    is_black,
    is_paint,
    is_tiny,
    is_white,
    pixels,
    telling_bullet,
)
from rsttools.formats.documents.markup.numerals import lettered, numeral
from rsttools.formats.documents.markup.scripts import SCRIPT
from rsttools.formats.documents.office.archive import (
    Archive,
    Notes,
    attribute,
    has_words,
    is_title,
    linked,
    styled,
    tag_of,
    whole_number,
)

_NOT_CONTENT = {
    *("annotation", "tracked-changes", "note-citation", "number", "page-number", "script", "forms"),
    *("binary-data", "table-of-content", "illustration-index", "table-index", "covered-table-cell"),
}
_DESCRIPTIONS = re.compile(r".*svg.*\}(?:title|desc)$|.*-source$")
_ANCHORED = {"text-box", "custom-shape", "rect", "ellipse", "circle", "caption", "line", "polygon", "path", "connector"}
_HOLDS_BLOCKS = {"text", "section", "table", "table-row", "table-cell", "list", "list-item", "note-body", "text-box"}
"""Bare text in these is not shown. Docutils leaves copies there, and any other gets the warning of missing text."""
_BACKDROP = (
    "//*[local-name() = 'page-layout-properties']/@*[local-name() = 'background-color' or local-name() = 'fill-color']"
    " | //@*[local-name() = 'run-through'][. = 'background']"
)
_COMPARISON = re.compile(r"(\w+)\s*(==|!=|\beq\b|\bneq\b)\s*(0|[1-9]\d*)", re.IGNORECASE)
_LEAST_RAISE = "12%"
_MOST_ANCESTORS = 30
_MOST_REPEATS = 100
_MOST_REPEATED_CELLS = 20
_LONGEST_REPEATED_CELL = 1000


def convert(archive: Archive) -> Converted:
    content = archive.xml("content.xml")
    if (body := content.find("{*}body/{*}text")) is None:
        raise archive.damaged("it holds no OpenDocument text")
    # The file starts with whatever is anchored to a page, and does not say where later pages start.
    body.extend([frame for frame in body if whole_number(attribute(frame, "anchor-page-number"), 1) > 1])
    text = _Text(archive, archive.xml("styles.xml", is_optional=True), content)
    html = text.marks.after(text.html(body, {}), text.notes)
    return Converted(html, archive.metadata("meta.xml"), list(text.passages(body)), text.guesses, text.white)


class _Text:
    def __init__(self, archive: Archive, *parts: Element) -> None:
        self.archive = archive
        self.notes: list[str] = []
        kinds = {attribute(note, "note-class") for note in parts[-1].iter("{*}note")}
        self.marks = Notes(has_both_kinds=len(kinds) > 1)
        self.guesses: list[str] = []
        self.white: list[str] = []
        self._has_backdrop = any(is_paint(str(found)) for part in parts for found in part.xpath(_BACKDROP))
        """Whether the page has a colour, or a drawing lies behind some of the text."""
        styles = (style for part in parts for style in part.iter("{*}style", "{*}list-style"))
        self._styles = {(attribute(style, "family"), attribute(style, "name")): style for style in styles}
        self._outline = parts[0].find(".//{*}outline-style")
        self._controls = {attribute(one, "id"): one for one in parts[-1].iterfind(".//{*}forms//*")}
        self._stops: dict[str, list[tuple[float, bool]]] = {}
        """By the name of the paragraph's style."""
        self._formats: dict[tuple[str, str], dict[str, str]] = {}
        self._left_out: set[Element] = set()
        self._variables: dict[str, set[str]] | None = None
        self._hidden: set[Element] = set()
        """Whose own text is hidden, though a child may show itself again."""
        self._boxes: list[str] = []
        """What is anchored in the present paragraph, and will follow it."""
        self._counts: dict[Element | None, dict[int, int]] = {}
        """By the style of a list, the latest number at each level."""
        self._list_style: Element | None = None
        self._depth = 0
        self._label = ""

    def passages(self, element: Element) -> Iterator[str]:
        if element not in self._left_out:
            if element not in self._hidden:
                yield from filter(None, [element.text, *(child.tail for child in element)])
            for child in element:
                yield from self.passages(child)

    def _format(self, element: Element) -> dict[str, str]:
        """The properties that it has from its style, whose `name` is that of the nearest one that the user named."""
        family = {"span": "text", "a": "text", "p": "paragraph", "h": "paragraph"}.get(tag_of(element), tag_of(element))
        key = family, attribute(element, "style-name")
        if key not in self._formats:
            found: dict[str, str] = {}
            name = key[1]
            for _ in range(_MOST_ANCESTORS):
                if not re.fullmatch(r"[PT]\d+|", name):  # Pandoc names styles that it does not define.
                    found.setdefault("name", name.replace("_20_", " ").removeprefix("rststyle-"))
                if (style := self._styles.get((family, name))) is None:
                    break
                own = {name.rpartition("}")[2]: value for part in style for name, value in part.items()}
                if own.get("use-window-font-color") == "true":  # The automatic colour, which is saved with no opacity.
                    own |= {"color": "", "opacity": ""}
                if (stops := style.find("*/{*}tab-stops")) is not None:
                    self._stops.setdefault(key[1], list(map(_stop, stops)))
                found = own | found
                name = attribute(style, "parent-style-name")
            self._formats[key] = found
        return self._formats[key]

    def html(self, element: Element, format: dict[str, str]) -> str:
        tag = tag_of(element)
        # A linked section usually holds a copy of the other file's text.
        if tag == "section" and (link := element.find("{*}section-source")) is not None and not _has_text(element):
            self.archive.source.warn(NOT_INCLUDED.format(attribute(link, "href")))
        is_hidden = _is_hidden(element) or tag == "section" and self._is_hidden_by_condition(element)
        if tag in _NOT_CONTENT or _DESCRIPTIONS.match(str(element.tag)) or is_hidden:
            self._left_out.add(element)
            return ""
        if tag in ("ruby-text", "placeholder"):
            return ""
        if tag == "hidden-text":  # Its condition is not met, so it shows.
            element.text = element.text or attribute(element, "string-value")
        if tag == "fieldmark":
            return _form_field(element)
        if tag in ("p", "h"):
            return self._paragraph(element)
        if tag in ("s", "tab"):
            count = min(whole_number(attribute(element, "c"), 1), _MOST_REPEATS)
            return _underlined(" " * count if tag == "s" else "\t", format)
        if tag == "line-break":
            return "<br>"
        if tag == "control":
            return _field(self._controls.get(attribute(element, "control")))
        if tag == "list":
            return self._list(element)
        if tag == "note":
            own_mark = escape(attribute(element.find("{*}note-citation"), "label"))
            label, place = self.marks.add(attribute(element, "note-class"), bool(own_mark)), len(self.notes)
            self.notes.append("")
            note = self._inside(element, {})
            self.notes[place] = note.replace("<p>", f"<p>{own_mark} ", 1) if own_mark else note
            return own_mark or f"[{label}]"
        if tag in ("object", "object-ole"):
            return self._object(element)
        if tag == "frame" and attribute(element, "anchor-type") == "as-char" and _is_picture(element):
            name = element.findtext("{*}title") or element.findtext("{*}desc") or attribute(element, "name")
            self._left_out.add(element)
            return f'<img data-description alt="{escape(name)}">'
        html = self._inside(element, format | self._format(element) if tag in ("span", "a") else format)
        if tag in _ANCHORED and next(element.iterancestors("{*}p", "{*}h"), None) is not None:
            self._boxes.append(html)
            return ""
        if tag == "table-cell":
            name = "td" if next(element.iterancestors("{*}table-header-rows"), None) is None else "th"
            is_heading = any(self._format(one).get("name") == "Table Heading" for one in element.iter("{*}p"))
            name = "th" if is_heading else name
            columns, rows = (
                whole_number(attribute(element, f"number-{way}-spanned"), 1) for way in ("columns", "rows")
            )
            cell = f'<{name} colspan="{columns}" rowspan="{rows}">{html}</{name}>'
            repeats = whole_number(attribute(element, "number-columns-repeated"), 1)
            most = _MOST_REPEATED_CELLS if len(html) < _LONGEST_REPEATED_CELL else 1
            if repeats > most and _has_text(element):
                self.guesses.append(f"a cell that is repeated {repeats} times")
            return cell * min(repeats, most)
        return {"table": "<table>{}</table>", "table-row": "<tr>{}</tr>"}.get(tag, "{}").format(html)

    def _is_hidden_by_condition(self, section: Element) -> bool:
        """LibreOffice does not save the outcome, so we work out the simplest kind."""
        if attribute(section, "display") != "condition" or attribute(section, "is-hidden"):
            return False
        condition = attribute(section, "condition").removeprefix("ooow:").strip()
        if condition.isdecimal():
            return condition.strip("0") != ""
        if self._variables is None:
            self._variables = defaultdict(set)
            for field in section.getroottree().iter("{*}variable-set", "{*}user-field-decl"):
                self._variables[attribute(field, "name")].add(attribute(field, "value"))
        if (found := _COMPARISON.fullmatch(condition)) and len(values := self._variables[found[1]] - {""}) == 1:
            return (found[3] in values) == (found[2].lower() in ("==", "eq"))
        self.guesses.append(f"the section that is hidden if {condition}")
        return False

    def _inside(self, element: Element, format: dict[str, str]) -> str:
        if format.get("display") == "none" or format.get("text-line-through-style", "none") != "none":
            self._hidden.add(element)
        if element not in self._hidden:
            self._apply_looks(element, format)

        def shown(text: str | None) -> str:
            if text and element in self._hidden and format.get("display") != "none":
                return gap_left_by(text)
            if not text or element in self._hidden or tag_of(element) in _HOLDS_BLOCKS:
                return ""
            script = _script(text, format)
            html = escape(text if format.get("text-overline-style", "none") == "none" else overlined(text))
            return _underlined(f"<{script}>{html}</{script}>" if script else html, format)

        return shown(element.text) + "".join(self.html(child, format) + shown(child.tail) for child in element)

    def _apply_looks(self, element: Element, format: dict[str, str]) -> None:
        """To its own text, in place, so that `passages` has what is shown."""
        # The second font of a name is `Symbol1`.
        font = re.sub(r"(?<=[a-z])\d$", "", format.get("font-name") or format.get("font-family", "")).strip("'")
        element.text = in_font(element.text or "", font, self.guesses)
        for child in element:
            child.tail = in_font(child.tail or "", font, self.guesses)
        is_blacked_out = all(is_black(format.get(name, "")) for name in ("color", "background-color"))
        is_faint = is_blacked_out or is_tiny(format.get("font-size", "")) or format.get("opacity") == "0%"
        around = (element, *element.iterancestors())
        if not is_faint and (not is_white(format.get("color", "")) or any(map(self._is_painted, around))):
            return
        text = " ".join([element.text, *(child.tail or "" for child in element)]).strip()
        if text and self._has_backdrop and not is_faint:
            self.guesses.append(faint_guess(text, "white"))
        elif text:
            self.white.append(text)
            element.text = element.text and " "  # It still takes up room.
            for child in element:
                child.tail = child.tail and " "

    def _is_painted(self, element: Element) -> bool:
        format = self._format(element)
        is_filled = format.get("fill", "none") != "none" or is_paint(format.get("background-color", ""))
        return is_filled or tag_of(element) in _ANCHORED

    def _paragraph(self, paragraph: Element) -> str:
        format, level = self._format(paragraph), whole_number(attribute(paragraph, "outline-level"), 1)
        label, self._label = self._label, ""
        is_heading = tag_of(paragraph) == "h"
        if is_heading and not self._depth and attribute(paragraph, "is-list-header") != "true":
            label = self._next_label(self._outline, level, attribute(paragraph, "start-value"))
        outer_boxes, self._boxes = self._boxes, []
        html = with_only_blanks_underlined(self._inside(paragraph, format))
        html = with_leaders(html, self._stops.get(attribute(paragraph, "style-name"), ()))
        boxes, self._boxes = "".join(self._boxes), outer_boxes
        # With no words, it may number a table's row.
        if label and (has_words(html) or is_title(label) or _is_in_cell(paragraph)):
            html = f"{escape(label)} {html}"
        if is_heading:
            return f"<h{min(max(level, 1), 6)}>{html}</h{min(max(level, 1), 6)}>{boxes}"
        if html.strip().startswith("<math>") and html.strip().endswith("</math>") and html.count("<math>") == 1:
            html = html.replace("<math>", '<math display="block">')
        is_caption = format.get("name") in ("Illustration", "Figure", "Table", "Drawing", "table-title")
        return styled(html, "caption" if is_caption else format.get("name", "")) + boxes

    def _list(self, element: Element) -> str:
        outer_style = self._list_style
        style = self._list_style = self._styles.get(("", attribute(element, "style-name")), outer_style)
        self._depth += 1
        goes_on = attribute(element, "continue-numbering") == "true" or attribute(element, "continue-list")
        if self._depth == 1 and not goes_on:
            self._counts.pop(style, None)
        items = []
        for item in element:
            if tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list":
                self._label = self._next_label(style, self._depth, attribute(item, "start-value"))
            items.append(self._inside(item, {}))
        self._depth, self._list_style, self._label = self._depth - 1, outer_style, ""
        # Numbered headings are stored as a list, but their sections go on below it.
        if element.find(".//{*}h") is not None:
            return "".join(items)
        return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"

    def _next_label(self, style: Element | None, depth: int, start: str) -> str:
        levels = {whole_number(attribute(level, "level"), 0): level for level in ([] if style is None else style)}
        level = levels.get(depth)
        counts = self._counts[style] = {at: n for at, n in self._counts.get(style, {}).items() if at <= depth}
        for above in levels.keys() & range(depth):
            counts.setdefault(above, whole_number(attribute(levels[above], "start-value"), 1))
        first = whole_number(attribute(level, "start-value"), 1)
        counts[depth] = whole_number(start, counts.get(depth, first - 1) + 1)
        if bullet := attribute(level, "bullet-char"):
            font = attribute(None if level is None else level.find("{*}text-properties"), "font-name")
            return telling_bullet(in_font(bullet, font, []))
        prefix, suffix = (attribute(level, f"num-{side}")[:100] for side in ("prefix", "suffix"))
        if not attribute(level, "num-format"):
            return prefix + suffix if any(map(str.isalpha, prefix + suffix)) else ""
        top = depth - min(whole_number(attribute(level, "display-levels"), 1), depth, len(levels)) + 1
        numbers = [self._number(counts.get(at, 1), levels.get(at)) for at in range(top, depth + 1)]
        return prefix + ".".join(numbers) + suffix

    def _number(self, count: int, level: Element | None) -> str:
        # A style is named by its first number, or by its first few: `а, б, ...`.
        style = attribute(level, "num-format").partition(",")[0]
        if style in ("a", "A") and attribute(level, "num-letter-sync") != "true":
            return lettered(count, ascii_lowercase if style == "a" else ascii_uppercase)
        if (shown := numeral(count, style)).isdecimal() and style and not style.endswith("1"):
            self.guesses.append(f"numbers in the style {style}")
        return shown

    def _object(self, element: Element) -> str:
        """A formula or a chart, which is a document of its own."""
        self._left_out.add(element)
        name = linked("", attribute(element, "href"))
        root = element if len(element) else self.archive.xml(f"{name}/content.xml", is_optional=True)
        if (math := next(root.iter("{*}math"), None)) is not None:
            return _mathml(math)
        if root.find(".//{*}chart") is not None:
            titles = (self._inside(title, {}) for title in root.iterfind(".//{*}chart/{*}chart//{*}title"))
            cells = (cell for cell in root.iter("{*}table-cell") if attribute(cell, "value-type") == "string")
            labels = (escape(label.text or "") for cell in cells for label in cell.iter("{*}p"))
            self._boxes.append(f"<figcaption>{''.join(titles)}{', '.join(labels)}</figcaption>")
        else:
            self.archive.source.warn(f"an embedded object is not read: {name}")
        return ""


def _form_field(field: Element) -> str:
    """One that came from Word."""
    settings = [(attribute(one, "name"), attribute(one, "value")) for one in field]
    if attribute(field, "type").endswith("CHECKBOX"):
        return box(("Checkbox_Checked", "true") in settings)
    choices = [value for name, value in settings if name == "Dropdown_ListEntry"]
    chosen = whole_number(dict(settings).get("Dropdown_Selected", ""), 0)
    return escape("".join(choices[chosen : chosen + 1]))


def _script(text: str, format: dict[str, str]) -> str:
    """`sup` or `sub`, unless the text is only nudged, or is words in full size."""
    rise, _, size = format.get("text-position", "0").partition(" ")
    is_moved = rise in ("super", "sub") or abs(pixels(rise)) >= pixels(_LEAST_RAISE)
    if not is_moved or size == "100%" and not SCRIPT.fullmatch(text):
        return ""
    return "sub" if rise.startswith(("sub", "-")) else "sup"


def _underlined(html: str, format: dict[str, str]) -> str:
    return html if format.get("text-underline-style", "none") == "none" else f"<u>{html}</u>"


def _stop(stop: Element) -> tuple[float, bool]:
    return pixels(attribute(stop, "position")), attribute(stop, "leader-style") not in ("", "none")


def _field(control: Element | None) -> str:
    if control is None or tag_of(control) in ("button", "password", "hidden", "image"):
        return ""
    if tag_of(control) in ("checkbox", "radio"):
        is_ticked = attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
        return f" {box(is_ticked)}{escape(attribute(control, 'label'))} "
    chosen = [attribute(one, "label") for one in control.iter() if attribute(one, "current-selected") == "true"]
    shown = ", ".join(chosen) or attribute(control, "current-value") or attribute(control, "label")
    return f'<input value="{escape(shown)}">'


def _mathml(element: Element) -> str:
    tag = tag_of(element)
    names = ("open", "close", "separators", "linethickness")
    settings = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in names)
    return f"<{tag}{settings}>{escape(element.text or '')}{''.join(map(_mathml, element))}</{tag}>"


def _is_picture(frame: Element) -> bool:
    """A formula has a picture of itself too."""
    return {tag_of(child) for child in frame} - {"title", "desc"} == {"image"} and frame.find(".//{*}p") is None


def _is_in_cell(paragraph: Element) -> bool:
    return next(paragraph.iterancestors("{*}table-cell"), None) is not None


def _has_text(element: Element) -> bool:
    return any(text.strip() for text in element.itertext())


def _is_hidden(element: Element) -> bool:
    marks = [element, *element.iterchildren("{*}hidden-paragraph")]
    return attribute(element, "display") == "none" or any(attribute(mark, "is-hidden") == "true" for mark in marks)
