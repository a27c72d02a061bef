"""What a Word paragraph or run inherits from its styles, and the number that Word puts before an item."""

import re

from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.looks import in_font, telling_bullet
from rsttools.formats.documents.markup.numerals import numeral
from rsttools.formats.documents.office.archive import attribute, tag_of, whole_number

Properties = dict[str, Element]

_MOST_ANCESTORS = 30
_DEEPEST_LEVEL = 8
_NUMERALS = {
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"},
    **{"russianLower": "а", "russianUpper": "А", "decimalEnclosedCircle": "①", "japaneseCounting": "一"},
    **dict.fromkeys(["chineseCounting", "chineseCountingThousand", "taiwaneseCountingThousand"], "一"),
}
_ENGLISH_NUMERALS = {"cardinalText": "one", "ordinalText": "first"}


def properties_in(element: Element | None) -> Properties:
    found = {} if element is None else {tag_of(child): child for child in element}
    return found | properties_in(found["numPr"]) if "numPr" in found else found


def value(properties: Properties, name: str) -> str:
    return attribute(properties.get(name), "val")


def is_on(properties: Properties, name: str) -> bool:
    return name in properties and value(properties, name) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
        self._styles.pop("", None)  # One with no id is not that of every paragraph that names none.
        self._resolved: dict[str, Properties] = {}

    def of_paragraph(self, paragraph: Element) -> tuple[str, Properties]:
        """Its style's name, in lower case, and its properties."""
        own = properties_in(paragraph.find("{*}pPr"))
        id = value(own, "pStyle")
        inherited = self._inherited(id)
        return (value(inherited, "name") or id).lower(), inherited | own

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        own = properties_in(run.find("{*}rPr"))
        return paragraph | self._inherited(value(own, "rStyle")) | own

    def sets_apart(self, first_row: Element, table: Element) -> bool:
        """Whether the table's style, or bold type, shows its first row to be a header."""
        own = properties_in(table.find("{*}tblPr"))
        style = self._styles.get(value(own, "tblStyle"), ())
        is_switched_off = attribute(own.get("tblLook"), "firstRow") in ("0", "false")
        if not is_switched_off and any(attribute(part, "type") == "firstRow" for part in style):
            return True
        paragraphs = ((one, self.of_paragraph(one)[1]) for one in first_row.iter("{*}p"))
        runs = ((run, outer) for one, outer in paragraphs for run in one.iter("{*}r"))
        return all(is_on(self.of_run(run, outer), "b") for run, outer in runs if run.findtext("{*}t", "").strip())

    def _inherited(self, id: str) -> Properties:
        if id not in self._resolved:
            found: Properties = {}
            style = self._styles.get(id)
            for _ in range(_MOST_ANCESTORS):
                if style is None:
                    break
                own = properties_in(style)
                found = properties_in(own.get("pPr")) | properties_in(own.get("rPr")) | own | found
                style = self._styles.get(value(own, "basedOn"))
            self._resolved[id] = found
        return self._resolved[id]


class Numbering:
    def __init__(self, root: Element, language: str, guesses: list[str]) -> None:
        self._language = language
        self._guesses = guesses
        self._definitions = {attribute(one, "abstractNumId"): one for one in root.iterchildren("{*}abstractNum")}
        self._lists = {attribute(one, "numId"): one for one in root.iterchildren("{*}num")}
        self._by_style = {attribute(one.find("{*}styleLink"), "val"): one for one in self._definitions.values()}
        self._counts: dict[Element, dict[int, int]] = {}
        """The latest number at each level. Lists with one definition count on from each other."""
        self._restarted: set[Element] = set()

    def next_label(self, paragraph: Properties) -> tuple[str, int | None]:
        """Such as `2.1` or `(b)`, and its level, if the paragraph is in a list. A bullet is no label."""
        if (listed := self._lists.get(value(paragraph, "numId"))) is None:
            return "", None
        depth = min(whole_number(value(paragraph, "ilvl"), 0), _DEEPEST_LEVEL)
        if (definition := self._definitions.get(value(properties_in(listed), "abstractNumId"))) is None:
            return "", depth
        if style := attribute(definition.find("{*}numStyleLink"), "val"):
            definition = self._by_style.get(style, definition)
        defined = (*definition.iter("{*}lvl"), *listed.iter("{*}lvl"))
        levels = {whole_number(attribute(level, "ilvl"), 0): properties_in(level) for level in defined}
        counts = self._counts.setdefault(definition, {})

        def first(at: int) -> int:
            level = levels.get(at, {})
            return whole_number(value(level, "start"), 0 if value(level, "numFmt") == "decimal" else 1)

        for above in range(depth):
            counts.setdefault(above, first(above))
        counts[depth] = counts.get(depth, first(depth) - 1) + 1
        for below in range(depth + 1, _DEEPEST_LEVEL + 1):
            if depth < whole_number(value(levels.get(below, {}), "lvlRestart"), below):
                counts.pop(below, None)
        for restart in listed.iter("{*}startOverride"):
            if attribute(restart.getparent(), "ilvl") == str(depth) and restart not in self._restarted:
                self._restarted.add(restart)
                counts[depth] = whole_number(attribute(restart, "val"), 1)
        level = levels.get(depth, {})

        def number(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            kind = value(levels.get(at, {}), "numFmt")
            kind = "decimal" if is_on(level, "isLgl") and kind != "decimalZero" else kind
            if kind in ("none", "bullet"):
                return ""
            shown = numeral(counts.get(at, first(at)), self._style(kind, levels.get(at, {})))
            if shown.isdecimal() and kind not in ("", "decimal", "decimalZero"):
                self._guesses.append(f"numbers in the style {kind}")
            return shown

        if value(level, "numFmt") == "bullet":
            font = attribute(properties_in(level.get("rPr")).get("rFonts"), "ascii")
            return telling_bullet(in_font(value(level, "lvlText"), font, [])), depth
        return re.sub("%([1-9])", number, value(level, "lvlText")[:100]).strip(), depth

    def _style(self, kind: str, level: Properties) -> str:
        if (choices := level.get("AlternateContent")) is not None:  # Such as `0001, 0002, ...`.
            return attribute(choices.find(".//{*}numFmt"), "format").partition(",")[0]
        if kind not in _ENGLISH_NUMERALS:
            return _NUMERALS.get(kind, "1")
        language = value(properties_in(level.get("rPr")), "lang") or self._language
        return _ENGLISH_NUMERALS[kind] if language[:2] in ("", "en") else "1"
