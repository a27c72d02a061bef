"""A blank to fill in, or a gap in an example, which is a line with nothing on it."""

import re

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.looks import declarations, pixels

BLANK = "___"
BLANK_HTML = "<u>\t</u>"

_WIDE_SPACE = re.compile(r"[^\S\n]{3,}|[^\S\n]*[\t\u2003\u3000][^\S\n]*")
_NARROWEST = 12
"""In pixels."""
_IN_LINE = {"a", "b", "code", "comment", "em", "font", "i", "input", "label", "small", "span", "strong", "sub", "sup"}
_UNDERLINED_WORDS = re.compile(r"<u>(?!\s*</u>)(.*?)</u>", re.DOTALL)


def with_only_blanks_underlined(html: str) -> str:
    """A word processor cuts underlined text anywhere, so a space is a blank only if no word shares its line."""
    return _UNDERLINED_WORDS.sub(r"\1", html.replace("</u><u>", ""))


def mark_blanks(root: Element) -> None:
    """One that has no words in its line is an ornament."""
    if not (blanks := set(filter(_is_blank, root.iter("u", "span", "input")))):
        return
    waiting: list[Element] = []
    has_words = False
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag not in _IN_LINE and element.tag != "u":
            waiting, has_words = [], False
        elif event == "end" and element in blanks:
            waiting.append(element)
        has_words = has_words or any(map(str.isalnum, (element.text if event == "start" else element.tail) or ""))
        while has_words and waiting:
            blank = waiting.pop()
            for inner in blank.iterdescendants():
                inner.text = inner.tail = None
            blank.tag, blank.text = "span", BLANK


def _is_blank(element: Element) -> bool:
    if element.tag == "input":
        return element.get("type", "text") == "text" and not element.get("value") and bool((element.tail or "").strip())
    style = declarations(element.get("style", ""))
    has_border = bool(re.search("solid|dotted|dashed", style.get("border-bottom", "")))
    if not (has_border or element.tag == "u" or "underline" in style.get("text-decoration", "")):
        return False
    text = "".join(map(str, element.itertext()))
    width = max(pixels(style.get(name, "")) for name in ("width", "min-width", "padding-left", "padding-right"))
    return bool(_WIDE_SPACE.fullmatch(text)) or has_border and width >= _NARROWEST and not text.strip()
