"""Prose that keeps its typed lines: in `<pre>`, as in a mailing list's archive, or by a style."""

import re
from itertools import groupby
from unicodedata import category

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.paragraphs import SURE_STOPS, UNSPACED_SCRIPT
from rsttools.formats.documents.markup.looks import declarations, text_of, typed_in

_NAMES_OF_CODE = ("code", "Code", "highlight", "lang", "literal", "output", "programlisting")
_OF_CODE = " or ".join(f"contains(., '{name}')" for name in _NAMES_OF_CODE)
_UNMARKED = (
    "//pre[not(ancestor::pre or .//code or samp or @class = 'screen'"
    f" or ancestor-or-self::*[position() < 4]/@class[{_OF_CODE}])]"
)
_WORD = re.compile(r"""[(“‘"']*[^\W\d_]+(?:['’-][^\W\d_]+)*[)”’"'.,;:!?]*""")
_SENTENCE_END = re.compile(r"[^\W\d_]{2}[.!?][\"'”’)]?(?:\s|$)")
_STOPS = re.compile(f"[{SURE_STOPS}]")
_UNSPACED_WORD = re.compile(rf"(?:(?!{_STOPS.pattern}){UNSPACED_SCRIPT.pattern}){{1,2}}")
_BLANK_LINE = re.compile(r"(?<=\n)(?=[ \t]*\n)")
_QUOTE_MARKS = re.compile(r"^>(?: ?>)*(?: |$)", re.MULTILINE)
_OWN_LINES = ("pre", "xmp", "listing", "script", "style", "title", "textarea")
_FEWEST_WORDS, _LONGEST_SENTENCE = 12, 45
_LEAST_SHARE_OF_WORDS = 0.85


def is_prose(typed: str) -> bool:
    typed = _STOPS.sub(". ", _UNSPACED_WORD.sub(" word", "".join(one for one in typed if category(one)[0] != "M")))
    pieces = [piece for piece in typed.split() if piece.strip(">-*")]
    words = sum(bool(_WORD.fullmatch(piece)) for piece in pieces)
    has_sentences = _LONGEST_SENTENCE * len(_SENTENCE_END.findall(typed)) > words >= _FEWEST_WORDS
    return has_sentences and words > _LEAST_SHARE_OF_WORDS * len(pieces)


def mark_listings(root: Element) -> None:
    """A paragraph of several lines that is all code."""
    for listing in root.xpath("//p[code/br][count(*) = 1][not(text()[normalize-space()])]"):
        for line_break in listing.iter("br"):
            line_break.tail = (line_break.tail or "").removeprefix("\n")
        listing.tag = "pre"
        listing.set("class", "code")


def make_paragraphs(root: Element) -> None:
    """A blank line ends one. The parser has put a comment before the first text."""
    for typed in root.xpath(_UNMARKED):
        if not is_prose(text_of(typed)) and not re.search(
            "moz-quote-pre|moz-signature|verse|poem", typed.get("class", "")
        ):
            continue
        typed.tag = "div"
        if _QUOTE_MARKS.search(text := typed_in(typed)):
            _make_quotes(typed, text)
            continue
        for child in list(typed):
            child.tail, *rest = _BLANK_LINE.split(child.tail or "")
            for text in reversed(rest):
                (end := etree.Element("hr")).tail = text
                child.addnext(end)


def keep_typed_breaks(root: Element) -> None:
    """Where a style shows them, as in a comment or a form's answer."""
    keeps: dict[Element | None, bool] = {None: False}
    for element in list(root.iter()) if root.xpath("//@style[contains(., 'white-space')]") else ():
        outer, style = keeps[element.getparent()], declarations(element.get("style", "")).get("white-space")
        is_styled = style.startswith(("pre", "break-spaces")) if style else outer
        keeps[element] = is_styled and not any(one.tag in _OWN_LINES for one in (element, *element.iterancestors()))
        if keeps[element] and element.text:
            element.text, element[:0] = _cut_at_breaks(element.text)
        if outer and element.tail:
            element.tail, breaks = _cut_at_breaks(element.tail)
            for line_break in reversed(breaks):
                element.addnext(line_break)


def _cut_at_breaks(text: str) -> tuple[str, list[Element]]:
    first, *lines = text.split("\n")
    breaks = [etree.Element("br") for _ in lines]
    for line_break, line in zip(breaks, lines, strict=True):
        line_break.tail = f"\n{line}"
    return first, breaks


def _make_quotes(typed: Element, text: str) -> None:
    """Of the lines that start with `>`, as in a reply."""
    typed.text, typed[:] = None, []
    for is_quoted, lines in groupby(text.splitlines(keepends=True), lambda line: bool(_QUOTE_MARKS.match(line))):
        holder = etree.SubElement(typed, "blockquote" if is_quoted else "div")
        for part in _BLANK_LINE.split(_QUOTE_MARKS.sub("", "".join(lines))):
            etree.SubElement(holder, "p").text = part
