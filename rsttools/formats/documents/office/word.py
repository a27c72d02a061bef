"""A Word file as HTML, with its tracked changes accepted. An element that is not known here keeps its text."""

import re
from collections.abc import Iterator
from html import escape, unescape
from unicodedata import category

from lxml.etree import _Element as Element

from rsttools.formats.documents.completeness import Converted, quotation
from rsttools.formats.documents.markup.blanks import LEADER_HTML, with_leaders, with_only_blanks_underlined
from rsttools.formats.documents.markup.formulae import FORMULA
from rsttools.formats.documents.markup.inline import box, gap_left_by
from rsttools.formats.documents.markup.looks import faint_guess, in_font, is_black, is_paint, is_tiny, is_white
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
from rsttools.formats.documents.office.word_formulae import formula_in_line
from rsttools.formats.documents.office.word_styles import Numbering, Properties, Styles, is_on, properties_in, value

_NOT_SHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "sectPr"}
# A table of contents is a menu of the headings, with their page numbers. The last two only store a value.
_FIELD_WITHOUT_CONTENT = re.compile(r"\s*(?:TOC|PAGE|SET|ASK)\b", re.IGNORECASE)
_CITATION_FIELD = re.compile(r"\s*(?:ADDIN +(?:ZOTERO_ITEM|CSL_CITATION|EN\.CITE)|NOTEREF)")
_STOCK_PROMPT = re.compile(r"(?:Click (?:or tap )?(?:here )?to enter (?:text|a date)|Choose an item)\.?")
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(?:\\\* *\w+\s*)?(.*)")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+([0-9]{2,4})\b(?:.*\\f\s*"?(\w[\w ]*\w))?.*')
_FRACTION_FIELD = re.compile(r"\s*EQ\s+\\[fF]\s*\((\w+)[,;](\w+)\)\s*")
_FIELD_THAT_DRAWS = re.compile(
    r"\s*(?!(?:XE|TC|TA|RD|SET|ASK|ADDIN|PRIVATE|ADVANCE|FORM\w+|PAGE|TOC|SEQ.*\\h)\b)\S", re.I
)
_BACKDROP = "*[local-name() = 'background'] | //@*[local-name() = 'behindDoc'][. = '1' or . = 'true']"
_TWIPS_A_PIXEL = 15
_LEAST_RAISE = 4
"""In half points."""
_MOST_OPEN_FIELDS = 100
_NOTE_KINDS = ("footnote", "endnote")


def convert(archive: Archive) -> Converted:
    main = _links(archive, "").get("officeDocument", "word/document.xml")
    word = _Word(archive, main)
    body = archive.xml(main)
    if tag_of(body) != "document":
        raise archive.damaged("it holds no Word document")
    word.has_backdrop = bool(body.xpath(_BACKDROP))
    html = word.blocks(body)
    # A note may refer to another, which lengthens this list.
    notes = [word.blocks(note) for note in word.cited]
    texts = (text for part in (body, *word.notes.values()) for text in part.iter("{*}t"))
    passages = [text.text or "" for text in texts if text not in word.left_out]
    meta = archive.metadata("docProps/core.xml") | word.meta
    return Converted(word.marks.after(html, notes), meta, passages, word.guesses, word.white)


def _is_transparent(run: Element) -> bool:
    if (fill := run.find("{*}rPr/{*}textFill")) is None or run.find("{*}rPr/{*}textOutline/{*}solidFill") is not None:
        return False
    # Word's alpha is how much shows through.
    return fill.find("{*}noFill") is not None or attribute(fill.find("{*}solidFill//{*}alpha"), "val") == "100000"


def _is_hidden(own: Properties) -> bool:
    return any(is_on(own, name) for name in ("vanish", "strike", "dstrike"))


def _is_blacked_out(run: Properties) -> bool:
    """Word turns the automatic colour white on dark shading, but not under a highlight."""
    colour = value(run, "color")
    if value(run, "highlight") not in ("", "none"):
        return is_black(value(run, "highlight")) and (is_black(colour) or colour in ("", "auto"))
    return is_black(attribute(run.get("shd"), "fill")) and is_black(colour)


def _links(archive: Archive, part: str) -> dict[str, str]:
    """The parts that this one refers to, by the link's id and by its kind."""
    folder, _, name = part.rpartition("/")
    links = archive.xml(f"{folder}/_rels/{name}.rels".lstrip("/"), is_optional=True)
    return {
        key: linked(part, link.get("Target", ""))
        for link in links
        for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
    }


class _Word:
    def __init__(self, archive: Archive, main: str) -> None:
        self.archive, self.links = archive, _links(archive, main)
        self.guesses: list[str] = []
        self.white: list[str] = []
        self.has_backdrop = False
        """Whether the page has a colour, or a drawing lies behind some of the text."""
        styles = self._part("styles")
        self.styles = Styles(styles)
        language = attribute(styles.find("{*}docDefaults//{*}lang"), "val")
        self.numbering = Numbering(self._part("numbering"), language, self.guesses)
        self.notes = {
            (kind, attribute(note, "id")): note
            for kind in _NOTE_KINDS
            for note in self._part(f"{kind}s")
            if attribute(note, "type") in ("", "normal")
        }
        self.marks = Notes(has_both_kinds=len({kind for kind, _ in self.notes}) > 1)
        self.cited: list[Element] = []
        self.left_out: set[Element] = set()
        """The text that Word does not show, or that is no content."""
        self.meta: dict[str, str] = {}
        self._note_labels: dict[Element, str] = {}
        self._fields: list[tuple[str, bool]] = []
        """Each open field's instruction, and whether its result has begun."""
        self._in_fields: list[Element] = []
        """Left out once the field ends. If it never does, this text is reported as missing."""
        self._boxes: list[str] = []
        """What is anchored in the present paragraph, and will follow it."""

    def _part(self, kind: str) -> Element:
        if kind in self.links and self.links[kind] not in self.archive:
            self.archive.source.warn(f"it is damaged, and lacks its {kind}")
        return self.archive.xml(self.links.get(kind, f"word/{kind}.xml"), is_optional=True)

    def _children(self, element: Element) -> Iterator[Element]:
        """Those that are shown. A drawing is stored twice, for new programs and for old ones."""
        children = list(element)
        if tag_of(element) == "AlternateContent":
            shown = next((child for child in children if child.find(".//{*}t") is not None), None)
            children = children[:1] if shown is None else [shown]
            for child in element:
                if child not in children:
                    self._leave_out(child)
        for child in children:
            tag = tag_of(child)
            is_deleted_row = tag == "tr" and child.find("{*}trPr/{*}del") is not None
            is_menu = tag == "fldSimple" and _FIELD_WITHOUT_CONTENT.match(attribute(child, "instr"))
            if tag in _NOT_SHOWN or is_deleted_row or is_menu or child is children[0] and _is_title_of_contents(child):
                self._leave_out(child)
            # Ruby text and a form's prompt are on the page, so they are reported as missing, unless Word wrote them.
            elif child.find("{*}sdtPr/{*}showingPlcHdr") is not None:
                if _STOCK_PROMPT.fullmatch("".join(text.text or "" for text in child.iter("{*}t")).strip()):
                    self._leave_out(child)
            elif tag != "rt":
                yield child

    def _leave_out(self, element: Element) -> None:
        self.left_out.update(element.iter("{*}t"))
        for mark in element.iter("{*}footnoteReference", "{*}endnoteReference"):
            if (note := self._note(mark)) is not None:
                self.left_out.update(note.iter("{*}t"))

    def _note(self, mark: Element) -> Element | None:
        return self.notes.get((tag_of(mark).removesuffix("Reference"), attribute(mark, "id")))

    def _within(self, element: Element, *tags: str) -> Iterator[Element]:
        """The outermost elements with these tags, through any wrappers such as content controls."""
        for child in self._children(element):
            if tag_of(child) in tags:
                yield child
            else:
                yield from self._within(child, *tags)

    def blocks(self, element: Element) -> str:
        parts: list[str] = []
        lists: list[int] = []
        outer_boxes, self._boxes, carried = self._boxes, [], ""
        for block in self._within(element, "p", "tbl", "altChunk", "oMathPara"):
            level = None
            if tag_of(block) == "tbl":
                html, carried = f"<p>{carried}</p>{self._table(block)}", ""
            elif tag_of(block) == "p":
                style, own = self.styles.of_paragraph(block)
                carried += "".join(self._inline(child, own) for child in self._children(block))
                if _has_style_separator(block) and (label := self.numbering.next_label(own)[0]):
                    carried = f"{escape(label)} {carried}"
                if _runs_on(block):
                    continue
                html = with_leaders(with_only_blanks_underlined(carried), _stops(own))
                html, level = self._paragraph(html, style, own, in_cell=tag_of(element) == "tc")
                carried = ""
            else:
                html = self._inline(block, {})
            html, self._boxes = html + "".join(self._boxes), []
            if html:
                parts.append(_list_tags(lists, level) + html)
        parts += [_list_tags(lists, None), f"<p>{carried}</p>" if carried else "", *self._boxes]
        self._boxes = outer_boxes
        return "".join(parts)

    def _paragraph(self, html: str, style: str, own: Properties, in_cell: bool) -> tuple[str, int | None]:
        """With its level, if it is an item of a list."""
        if not has_words(html) and (is_on(own, "vanish") or "sectPr" in own):
            return "", None
        label, level = self.numbering.next_label(own)
        if not has_words(html) and not is_title(label):
            return f"<p>{escape(label)}</p>" if label and in_cell else "", None  # It numbers a table's row.
        if style in ("title", "subtitle", "author", "date"):
            self.meta.setdefault(style, unescape(re.sub("<[^<>]*>", " ", html)))
        html = f"{escape(label)} {html}" if label else html
        named = re.fullmatch(r"heading ?([1-9])", style)
        outline_level = whole_number(value(own, "outlineLvl"), int(named[1]) - 1 if named else 9) + 1
        if outline_level < 10:
            return f"<h{min(outline_level, 6)}>{html}</h{min(outline_level, 6)}>", None
        return styled(html, style), level

    def _table(self, table: Element) -> str:
        parts = []
        for number, row in enumerate(self._within(table, "tr")):
            tag = "th" if is_on(properties_in(row.find("{*}trPr")), "tblHeader") else "td"
            look = ' role="columnheader"' if not number and self.styles.sets_apart(row, table) else ""
            skipped = whole_number(attribute(row.find("{*}trPr/{*}gridBefore"), "val"), 0)
            parts.append("<tr>" + f"<{tag}>" * min(skipped, 63))
            for cell in self._within(row, "tc"):
                # Word shows nothing of a cell that is merged into the one above it.
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart":
                    self._leave_out(cell)
                    del cell[1:]
                columns = whole_number(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val"), 1)
                parts.append(f'<{tag} colspan="{columns}"{look}>{self.blocks(cell)}</{tag}>')
        return f"<table>{''.join(parts)}</table>"

    def _run(self, run: Element, own: Properties) -> str:
        parts = []
        is_hidden = _is_hidden(own)
        is_faint = is_tiny(f"{whole_number(value(own, 'sz'), 20) / 2}pt") or _is_transparent(run)
        is_faint = is_faint or _is_blacked_out(own)
        if not is_hidden and (is_faint or is_white(value(own, "color")) and not self._is_painted(run, own)):
            text = "".join(part.text or "" for part in run.iterchildren("{*}t")).strip()
            if text and self.has_backdrop and not is_faint:
                self.guesses.append(faint_guess(text, "white"))
            elif text:
                self.white.append(text)
                is_hidden, parts = True, [" "]
        for child in self._children(run):
            if tag_of(child) in ("fldChar", "instrText"):
                is_unseen_label = is_hidden and child.text and self._fields and _BUTTON.match(self._fields[-1][0])
                parts.append("" if is_unseen_label else self._field(child))
            elif is_hidden:
                self._leave_out(child)
                parts.append("" if is_on(own, "vanish") else gap_left_by(child.text or ""))
            elif any(not shown or _FIELD_WITHOUT_CONTENT.match(code) for code, shown in self._fields):
                self._in_fields.append(child)
            else:
                parts.append(self._inline(child, own))
        return "".join(parts)

    def _is_painted(self, run: Element, own: Properties) -> bool:
        """Whether it may have a background: its own, or that of its cell, its table's style or its box."""
        shadings = [own.get("shd")]
        for outer in run.iterancestors("{*}p", "{*}tc", "{*}tbl", "{*}txbxContent"):
            settings = properties_in(outer.find(f"{{*}}{tag_of(outer)}Pr"))
            if tag_of(outer) == "txbxContent" or value(settings, "tblStyle") not in ("", "TableGrid"):
                return True
            shadings.append(settings.get("shd"))
        colours = (attribute(shading, name) for shading in shadings for name in ("fill", "color"))
        return any(map(is_paint, (value(own, "highlight"), *colours)))

    def _inline(self, element: Element, own: Properties) -> str:
        tag = tag_of(element)
        if tag == "r":
            return self._run(element, self.styles.of_run(element, own))
        if tag == "t":
            element.text = in_font(element.text or "", attribute(own.get("rFonts"), "ascii"), self.guesses)
            if element.text.isspace() and self._fields and "FORMTEXT" in self._fields[-1][0]:
                return f"<u>{element.text}</u>"  # An empty field holds five wide spaces.
            return _underlined(_on_or_off_the_line(escape(element.text), own), own)
        if tag in ("tab", "ptab"):
            return LEADER_HTML if _has_leader(element) else _underlined("\t", own)
        if tag == "noBreakHyphen":
            return _on_or_off_the_line("-", own)
        if tag == "sym":
            code = attribute(element, "char")
            is_code = re.fullmatch("[0-9A-Fa-f]{1,4}", code)
            return _on_or_off_the_line(self._symbol(int(code, 16), attribute(element, "font")), own) if is_code else ""
        if tag == "fldSimple" and not len(element):
            return self._without_result(attribute(element, "instr"))
        if tag == "inline" and element.find("{*}graphic/*/{*}pic") is not None:
            names = (attribute(element.find("{*}docPr"), name) for name in ("descr", "title", "name"))
            return f'<img data-description alt="{escape(next(filter(None, names), ""))}">'
        if tag in ("br", "cr"):
            return "<br><br>" if attribute(element, "type") == "page" else "<br>"
        if tag in ("footnoteReference", "endnoteReference"):
            return self._note_mark(element)
        if tag in ("oMath", "oMathPara"):
            for deleted in element.iter("{*}del"):
                self._leave_out(deleted)
            for run in element.iter("{*}r"):
                if _is_hidden(properties_in(next(reversed(run.findall("{*}rPr")), None))):
                    self._leave_out(run)
                    run.clear()
            text = escape(formula_in_line(element))
            is_alone = element.find("../{*}r") is None
            return f"<{FORMULA}>{text}</{FORMULA}>" if tag == "oMathPara" or is_alone else text
        if tag in ("txbxContent", "txBody"):
            box_html = self.blocks(element)
            self._boxes.append(box_html)
        elif tag == "textpath":
            self._boxes.append(f"<p>{escape(attribute(element, 'string'))}</p>")
        elif tag in ("relIds", "chart", "altChunk", "OLEObject", "subDoc"):
            self._boxes.append(self._embedded(element))
        else:
            return "".join(self._inline(child, own) for child in self._children(element))
        return ""

    def _field(self, element: Element) -> str:
        """A field is its instruction and then its result, which alone is shown."""
        kind = attribute(element, "fldCharType")
        if kind == "begin":
            self._fields.append(("", False))
            if len(self._fields) > _MOST_OPEN_FIELDS:
                raise self.archive.damaged("its fields are never closed")
            return _form_field(element)
        drawn = ""
        if self._fields:
            code, shown = self._fields.pop()
            if kind == "end" and (button := _BUTTON.match(code)):
                drawn = "" if shown else escape(button[1].strip())
            elif kind == "end" and not shown and not self._fields:
                drawn = self._without_result(code)
            elif shown and element.text and self._fields and _BUTTON.match(self._fields[-1][0]):
                # A field's result is part of a button's label, as MathType's numbers are.
                self._fields[-1:] = [((self._fields[-1][0] + element.text)[:300], self._fields[-1][1]), (code, shown)]
            elif kind != "end":
                self._fields.append(((code + (element.text or ""))[:300], shown or kind == "separate"))
            if _CITATION_FIELD.match(code):  # What is raised in a link is no power.
                drawn += {"separate": "<a>", "end": "</a>" * shown}.get(kind, "")
        while self._in_fields and not self._fields:
            self._leave_out(self._in_fields.pop())
        return drawn

    def _without_result(self, code: str) -> str:
        """Word draws some fields anew each time, and saves only their instruction."""
        if symbol := _SYMBOL_FIELD.fullmatch(code):
            return self._symbol(int(symbol[1]), symbol[2] or "")
        if fraction := _FRACTION_FIELD.fullmatch(code):
            return f" {fraction[1]}/{fraction[2]}"
        if _FIELD_THAT_DRAWS.match(code):
            self.guesses.append(f"the field {quotation(code)}")
        return ""

    def _symbol(self, code: int, font: str) -> str:
        if category(character := in_font(chr(code), font, self.guesses)) == "Co":
            self.guesses.append(f"{quotation(character)} in the font {font}")
        return escape(character)

    def _note_mark(self, mark: Element) -> str:
        if (note := self._note(mark)) is None:
            self.guesses.append("marks of notes that the file lacks")
            return ""
        if note not in self._note_labels:
            self.cited.append(note)
            has_own_mark = attribute(mark, "customMarkFollows") in ("1", "true", "on")
            self._note_labels[note] = self.marks.add(tag_of(note), has_own_mark)
        return self._note_labels[note] and f"[{self._note_labels[note]}]"

    def _embedded(self, element: Element) -> str:
        """SmartArt, a chart, or a file of another format."""
        tag, name = tag_of(element), self.links.get(attribute(element, "dm") or attribute(element, "id"), "")
        if name in self.archive and tag in ("relIds", "chart"):
            part = self.archive.xml(name)
            labels = dict.fromkeys(label.text or "" for label in part.iterfind(".//{*}strCache//{*}v"))
            html = self.blocks(part)
            return html if tag == "relIds" else f"<figcaption>{html}{escape(', '.join(labels))}</figcaption>"
        what = attribute(element, "ProgID") or name
        self.archive.source.warn(f"an embedded object is not read: {what}")
        return ""


def _on_or_off_the_line(text: str, own: Properties) -> str:
    script = {"superscript": "sup", "subscript": "sub"}.get(value(own, "vertAlign"))
    position = "" if _is_drop_capital(own) else value(own, "position")
    if not script and whole_number(position.lstrip("-"), 0) >= _LEAST_RAISE and SCRIPT.fullmatch(text):
        script = "sub" if position.startswith("-") else "sup"
    return f"<{script}>{text}</{script}>" if script else text


def _underlined(html: str, own: Properties) -> str:
    return f"<u>{html}</u>" if "u" in own and value(own, "u") not in ("none", "words") else html


def _has_leader(stop: Element) -> bool:
    return attribute(stop, "leader") not in ("", "none")


def _stops(paragraph: Properties) -> list[tuple[float, bool]]:
    stops = (stop for stop in paragraph.get("tabs", ()) if attribute(stop, "val") not in ("clear", "bar"))
    return [(whole_number(attribute(stop, "pos"), 0) / _TWIPS_A_PIXEL, _has_leader(stop)) for stop in stops]


def _runs_on(paragraph: Element) -> bool:
    """Whether its end was deleted, or it is only the next one's large first letter."""
    is_deleted = any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{tag}") is not None for tag in ("del", "moveFrom"))
    return is_deleted or _has_style_separator(paragraph) or _is_drop_capital(properties_in(paragraph.find("{*}pPr")))


def _has_style_separator(paragraph: Element) -> bool:
    return is_on(properties_in(paragraph.find("{*}pPr/{*}rPr")), "specVanish")


def _is_drop_capital(own: Properties) -> bool:
    return attribute(own.get("framePr"), "dropCap") in ("drop", "margin")


def _form_field(start: Element) -> str:
    if (check_box := start.find(".//{*}checkBox")) is not None:
        state = properties_in(check_box)
        return box(is_on(state, "checked" if "checked" in state else "default"))
    choices = [attribute(entry, "val") for entry in start.iter("{*}listEntry")]
    chosen = whole_number(attribute(start.find(".//{*}result"), "val"), 0)
    return escape("".join(choices[chosen : chosen + 1]))


def _list_tags(open_levels: list[int], level: int | None) -> str:
    """The tags that lead from the open lists to an item at this level, or with None out of them all."""
    tags = ""
    while open_levels and (level is None or open_levels[-1] > level):
        open_levels.pop()
        tags += "</ul>"
    if level is None:
        return tags
    if level not in open_levels:
        open_levels.append(level)
        tags += "<ul>"
    return tags + "<li>"


def _is_title_of_contents(first: Element) -> bool:
    """Word puts it before the field, in the same control."""
    control = first.getparent()
    if control is None or tag_of(control) != "sdtContent" or first.find(".//{*}fldChar") is not None:
        return False
    return bool(control.xpath("preceding-sibling::*/*/*[@* = 'Table of Contents']"))
