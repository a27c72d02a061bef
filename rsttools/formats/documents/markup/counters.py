"""The numbers that CSS counters and list styles put before examples, items and headings."""

import re
from collections import defaultdict
from string import ascii_lowercase, ascii_uppercase

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.looks import declarations, text_of
from rsttools.formats.documents.markup.numerals import lettered, numeral

_CHANGE = re.compile(r"(?!none\b)([a-z_][\w-]*)(?:\s+(-?\d{1,9}))?")
_STRING = r""""[^"]*"|'[^']*'"""
_PART = re.compile(rf"({_STRING})|counters?\(\s*([\w-]+)\s*(?:,\s*({_STRING})\s*)?(?:,\s*([\w-]+)\s*)?\)|\S+")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6}) ?|(.))")
_LONGEST_CONTENT = 200
_ALPHABETS = {
    **dict.fromkeys(["lower-alpha", "lower-latin"], ascii_lowercase),
    **dict.fromkeys(["upper-alpha", "upper-latin"], ascii_uppercase),
    "lower-greek": "αβγδεζηθικλμνξοπρστυφχψω",
}
_CHINESE = ("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal", "japanese-informal")
_NUMERALS = {"decimal-leading-zero": "01", "lower-roman": "i", "upper-roman": "I"} | dict.fromkeys(_CHINESE, "一")
_BULLETS = ("none", "disc", "circle", "square", "initial", "disclosure-open", "disclosure-closed")

_Counters = dict[str, list[tuple[Element | None, int]]]
"""By name, from the outermost: the element at whose end each one ends, and its value."""


def write_counters(root: Element, guesses: list[str]) -> None:
    """From the attributes that `apply_styles` leaves."""
    if not root.xpath("//*[@data-before-content or @data-marker-content]"):
        return
    counters: _Counters = defaultdict(list)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            for nested in counters.values():
                if nested and nested[-1][0] is element:
                    nested.pop()
        elif element.tag in ("pre", "code") or "hidden" in element.attrib:
            walk.skip_subtree()  # In code, they number the lines.
        else:
            _count(counters, element.getparent(), changes := _changes(element))
            _count(counters, element, {name: element.get(f"data-before-counter-{name}", "") for name in changes})
            contents = (element.get(f"data-{place}-content", "") for place in ("marker", "before"))
            label = "".join(_shown(content, counters, guesses) for content in contents if "counter" in content).strip()
            if label and element.tag == "li":
                element.set("data-marker", f"{label} ")
            elif label:
                element.text = label + (" " if text_of(element) else "") + (element.text or "")


def list_marker(number: int, style: str, guesses: list[str]) -> str:
    return "" if style in _BULLETS else _in_style(number, style, guesses) + ("、" if style in _CHINESE else ". ")


def _in_style(number: int, style: str, guesses: list[str]) -> str:
    if letters := _ALPHABETS.get(style):
        return lettered(number, letters)
    shown = numeral(number, _NUMERALS.get(style, "1"))
    if shown.isdecimal() and style not in ("", "decimal", "decimal-leading-zero"):
        guesses.append(f"numbers in the style {style}")
    return shown


def _changes(element: Element) -> dict[str, str]:
    style = declarations(element.get("style", ""))
    changes = {name: style.get(f"counter-{name}", "") for name in ("reset", "increment", "set")}
    if element.tag in ("ol", "ul"):
        start = element.get("start", "")
        changes["reset"] = f"list-item {int(start[:9]) - 1 if start.isdecimal() else 0} {changes['reset']}"
    elif element.tag == "li":
        changes["increment"] = f"list-item {changes['increment']}"
        changes["set"] += f" list-item {element.get('value')}" if element.get("value") else ""
    return changes


def _count(counters: _Counters, scope: Element | None, changes: dict[str, str]) -> None:
    for change, typed in changes.items():
        for name, number in dict(_CHANGE.findall(typed.lower())).items():
            nested = counters[name]
            if not nested or change == "reset" and nested[-1][0] is not scope:
                nested.append((scope, 0))
            end, value = nested[-1]
            nested[-1] = end, value + int(number or 1) if change == "increment" else int(number or 0)


def _shown(content: str, counters: _Counters, guesses: list[str]) -> str:
    parts = []
    for part in _PART.finditer(content[:_LONGEST_CONTENT]):
        string, name, between, style = part.groups("")
        if not string and not name:
            guesses.append(part[0])
        values = [value for _, value in counters.get(name.lower(), [])] or [0]
        numbers = [_in_style(value, style, guesses) for value in (values if between else values[-1:])]
        parts.append(between[1:-1].join(numbers) if name else _ESCAPE.sub(_unescaped, string[1:-1]))
    return "".join(parts)


def _unescaped(escape: re.Match[str]) -> str:
    character = escape[2] or chr(min(int(escape[1], 16), 0x10FFFF))
    return character if character.isprintable() else " "
