"""Lists that are laid out as tables, with the bullet or number in a cell of its own, as in companies' filings."""

import re

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.list_markers import BULLETS, MARKER
from rsttools.formats.documents.completeness import word_count
from rsttools.formats.documents.markup.looks import telling_bullet, text_of

_MARKER = re.compile(rf"""[‘“"]?(?:{MARKER}|—|\(?\w{{1,3}}(?: bis| ter)?\))""")
"""Laws number what is put in later as `(aa)` or `(1a)`, and quote what they amend."""
_DEEPEST = 5
_FEWEST_WORDS = 3


def make_lists(root: Element) -> None:
    for _ in range(_DEEPEST):
        if not _make_innermost_lists(root):
            break


def _make_innermost_lists(root: Element) -> set[Element]:
    made: set[Element] = set()
    for table in root.xpath("//table[not(.//table | .//th | caption)]"):
        rows = [[cell for cell in row.iter("td") if text_of(cell).strip()] for row in table.iter("tr")]
        if not (rows := list(filter(None, rows))) or not all(map(_is_item, rows)):
            continue
        # Each item may have a table of its own.
        before = table.getprevious()
        items = before if before in made and not (before.tail or "").strip() else table
        table.tag, table.text, table[:] = "ul" if items is table else "span", None, []
        made.add(items)
        for label, words in rows:
            marker = text_of(label).strip()
            marker = telling_bullet(marker) if marker in f"{BULLETS}·" else marker
            item = etree.SubElement(items, "li", {"data-marker": marker and f"{marker} "})
            words.tag = "div"
            item.append(words)
        if items is not table and (parent := table.getparent()) is not None:
            items.tail = table.tail
            parent.remove(table)
    return made


def _is_item(cells: list[Element]) -> bool:
    if len(cells) != 2 or not _MARKER.fullmatch(text_of(cells[0]).strip()):
        return False
    return word_count(text_of(cells[1])) >= _FEWEST_WORDS
