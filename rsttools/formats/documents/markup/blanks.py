"""A blank to fill in, or a gap in an example, which is a line with nothing on it; a line that makes `+` a `±`;
and what a form's fields show."""

import re
from collections.abc import Iterable

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.inline import IN_LINE, box
from rsttools.formats.documents.markup.looks import declarations, pixels, set_apart, text_of, typed_in

BLANK = "___"
BLANK_HTML = "<u>\t</u>"
LEADER_HTML = "<span data-leader>\t</span>"
"""A line or dots that fill a gap. Before a page's number or a price, they only lead the eye."""

_WIDE_SPACE = re.compile(r"[^\S\n]{3,}|[^\S\n]*[\t\u2003\u3000][^\S\n]*")
_NARROWEST = 12
"""In pixels."""
_LETTER_WIDTH = 7
"""In pixels, roughly."""
_NO_FIELDS = ("hidden", "password", "search", "image", "file", "color")
_IN_SENTENCE = "ancestor::p or ancestor::li or ../text()[normalize-space()]"
_FIGURE = re.compile(r"\s*[$€£]?(?:\d[\d.,]*(?<=\d)|[ivx]+)\s*")
_TAG = re.compile("<[^<>]*>")
_UNDERLINED_WORDS = re.compile(r"<u>(?!\s*(?:(?:\+|&[lg]t;)\s*)?</u>)(.*?)</u>", re.DOTALL)
UNDERLINED_SIGNS = {"+": "±", "<": "≤", ">": "≥"}


def with_only_blanks_underlined(html: str) -> str:
    """A word processor cuts underlined text anywhere, so a space is a blank only if no word shares its line."""
    return _UNDERLINED_WORDS.sub(r"\1", html.replace("</u><u>", ""))


def with_leaders(html: str, stops: Iterable[tuple[float, bool]]) -> str:
    """A paragraph's tabs. Each stop has its place in pixels, and whether a line or dots lead to it."""
    if not (stops := sorted(stops)) or "\t" not in html:
        return html
    *parts, last = html.split("\t")
    place = 0.0
    for index, part in enumerate(parts):
        _, line_break, line = part.rpartition("<br>")
        place = (0 if line_break else place) + _LETTER_WIDTH * len(_TAG.sub("", line))
        place, has_leader = next((stop for stop in stops if stop[0] > place), stops[-1])
        parts[index] += LEADER_HTML if has_leader and not part.endswith("<u>") else "\t"
    return "".join([*parts, last])


def mark_blanks(root: Element) -> None:
    """A blank, a box or a choice with no words in its line is an ornament or a control. An answer is always read."""
    shown = {element: BLANK for element in root.iter("u", "span") if _is_blank(element)}
    for element in root.iter("u", "span"):
        if (typed := (element.text or "").strip()) in UNDERLINED_SIGNS and not len(element) and _is_underlined(element):
            element.text = (element.text or "").replace(typed, UNDERLINED_SIGNS[typed])
    for field in root.findall(".//input") + root.findall(".//select") + root.findall(".//textarea"):
        text, is_answer = _field(field)
        if is_answer:
            _show(field, text)
        elif text:
            shown[field] = text
    if not shown:
        return
    waiting: list[Element] = []
    in_lines: list[Element] = []
    has_words = False
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag not in IN_LINE:
            waiting, has_words = [], False
        elif event == "start" and element in shown:
            waiting.append(element)
            walk.skip_subtree()
        has_words = has_words or any(map(str.isalnum, (element.text if event == "start" else element.tail) or ""))
        while has_words and waiting:
            in_lines.append(waiting.pop())
    for element in in_lines:
        _show(element, shown[element])


def _show(element: Element, text: str) -> None:
    if element.tag not in ("u", "span") or "data-leader" in element.attrib:
        set_apart(element)
    del element[:]
    element.tag, element.text = "span", text


def _field(field: Element) -> tuple[str, bool]:
    """What it shows, if that is content; and whether it is so even with no words beside it."""
    kind = field.get("type", "").lower()
    # Styles open tabs and margin notes by boxes that they hide.
    if kind in ("submit", "reset", "button"):
        return field.get("value", "") if field.xpath("ancestor::p or ancestor::li") else "", False
    if kind in _NO_FIELDS or "toggle" in field.get("class", ""):
        return "", False
    if kind == "range":
        return field.get("value", "") if field.xpath(_IN_SENTENCE) else "", False
    if kind in ("checkbox", "radio"):
        is_listed = bool(field.xpath("ancestor::li | ancestor::td"))
        is_asked = field.xpath(f"{_IN_SENTENCE} or ancestor::form or ancestor::fieldset")
        return box("checked" in field.attrib) if is_listed or is_asked else "", is_listed and kind == "checkbox"
    if field.tag == "select":
        chosen = field.findall(".//option[@selected]")
        text, is_answer = ", ".join(map(text_of, chosen or field.findall(".//option")[:1])), bool(chosen)
    else:
        text, is_answer = field.get("value", "").strip() if field.tag == "input" else text_of(field), True
    if text and is_answer:
        return text, True
    return text or BLANK if field.xpath(_IN_SENTENCE) else "", False


def _is_underlined(element: Element) -> bool:
    return element.tag == "u" or "underline" in declarations(element.get("style", "")).get("text-decoration", "")


def _is_blank(element: Element) -> bool:
    if "data-leader" in element.attrib:
        return element.getnext() is not None or not _FIGURE.fullmatch(element.tail or "")
    style = declarations(element.get("style", ""))
    has_border = bool(re.search("solid|dotted|dashed", style.get("border-bottom", "")))
    if not (has_border or _is_underlined(element)):
        return False
    text = typed_in(element)
    width = max(pixels(style.get(name, "")) for name in ("width", "min-width", "padding-left", "padding-right"))
    is_short_gap = len(text) == 2 and text.isspace() and "\n" not in text and (element.tail or "").strip()
    return bool(_WIDE_SPACE.fullmatch(text) or is_short_gap) or has_border and width >= _NARROWEST and not text.strip()
