"""Notes that are typed inside their sentence, and that a style sheet or a script moves to the margin or the foot."""

from functools import cache
from itertools import count, islice, takewhile

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.inline import IN_LINE, STRUCK_OUT
from rsttools.formats.documents.markup.looks import text_of
from rsttools.formats.documents.markup.main_text import HEADINGS, is_unseen

# As LaTeXML, Tufte CSS, Distill and the style sheets for print name them.
_NUMBERED, _UNNUMBERED = {"sidenote", "footnote", "d-footnote", "doc-footnote"}, {"ltx_note", "marginnote"}
_COPY_OF_MARK = {"ltx_note_mark", "ltx_tag_note", "ltx_note_type", "sidenote-number"}
_LONGEST_MARK = 4


def move_sidenotes(root: Element) -> None:
    """Each leaves its mark, and follows its paragraph as an item."""
    numbers = count(1)
    lists: dict[Element, Element] = {}
    whole_text, struck = cache(text_of), set(root.xpath(STRUCK_OUT))
    for note in list(filter(_is_note, root.iter("span", "small", "d-footnote"))):
        wrappers = list(takewhile(lambda outer: outer.tag in IN_LINE or outer in struck, note.iterancestors()))
        block = (wrappers or [note])[-1].getparent()
        is_left_out = any(is_unseen(one) or one in struck for one in (note, *wrappers))
        if block is None or is_left_out or whole_text(block) == text_of(note):
            continue
        # A summary in a book's margin comes before its words.
        leads = note.getprevious() is None and not wrappers and not (block.text or "").strip()
        is_numbered = not _NUMBERED.isdisjoint(_names(note)) and not leads
        mark = _take_mark(note) or (str(next(numbers)) if is_numbered else "")
        if block not in lists:
            lists[block] = etree.SubElement(block, "ol", role="doc-footnote")
            if block.tag in HEADINGS and not is_unseen(block):
                block.addnext(lists[block])
        item = etree.SubElement(
            lists[block], "li", {"data-marker": f"{mark}. " if mark.isalnum() else f"{mark} ".lstrip()}
        )
        place = etree.Element("span")
        place.text, place.tail, note.tail = mark and f"[{mark}]", note.tail, None
        note.addprevious(place)
        item.append(note)
        note.attrib.pop("data-before-content", None)  # Its number.


def _names(element: Element) -> set[object]:
    return {element.tag, element.get("role"), *element.get("class", "").split()}


def _is_note(element: Element) -> bool:
    """Some pages give a note's class to its mark."""
    return bool(_names(element) & (_NUMBERED | _UNNUMBERED)) and len(text_of(element).strip("[]() ")) > _LONGEST_MARK


def _take_mark(note: Element) -> str:
    """Remove all its copies: in the note, and on the switch that opens the note on a narrow screen."""
    copies = [part for part in note.iterdescendants("sup", "span") if _names(part) & _COPY_OF_MARK]
    mark = text_of(copies[0]) if copies else ""
    copies += [label for label in islice(note.itersiblings(preceding=True), 2) if "margin-toggle" in _names(label)]
    for copy in copies:
        copy.tag = "span"
        copy.clear(keep_tail=True)
    return mark
