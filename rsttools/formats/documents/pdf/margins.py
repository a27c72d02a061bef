"""Finding a PDF's running heads, running feet and page numbers, which keep to certain heights in its margins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from rsttools.formats.documents.pdf.hyphens import ends_in_hyphen
from rsttools.formats.documents.pdf.layout import Body, Box, Line, Page, around, in_rows, is_smaller, same_size
from rsttools.formats.documents.pdf.paragraphs import is_finished, is_wordy
from rsttools.formats.documents.pdf.rules import Rules
from rsttools.formats.documents.pdf.running_heads import DIVISION, page_number, patterns

# Of the page's height.
_MARGIN, _OUTER_MARGIN = 0.25, 0.1
_MOST_ROWS = 5
_LEAST_GAP = 0.35
"""What parts a margin's text from the body besides the usual leading, in single-spaced lines."""
_SINGLE_SPACING = 1.25
"""In ems."""
_FARTHEST_HEADING, _FARTHEST_ROW = 2.3, 3
"""From the text that it leads, and from the next row of a table, in lines."""
_SIDEBAR = 0.15
"""Of the page's width."""
_LARGEST_HEAD, _LARGEST_NUMBERED_HEAD, _LARGEST_IN_SIDEBAR = 1.25, 1.4, 0.75
"""Of the body's size."""
_NEARBY_PAGES = (-4, -3, -2, -1, 1, 2, 3, 4)
_NEARBY_HEIGHTS = (-2, -1, 0, 1, 2)
_FEWEST_USUAL = 3
_LEAST_YEAR = 1000
_NAME_AND_NUMBER = re.compile(r"(?:[^\W\d]\S* ){1,2}\d{1,3}")
"""The head of an essay in the MLA's style."""
_CONTINUED = re.compile(r"(?i)\(?continue[ds] (?:on (?:the )?next|from (?:the )?previous) page[.…]*\)?")


class _Row(NamedTuple):
    lines: list[Line]
    height: int
    is_outer: bool
    is_in_table: bool


def margin_lines(pages: list[Page], body: Body) -> list[Line]:
    """A head at the top of the first page stays, as it may be the title."""
    # What is also printed in the middle of pages is the body's, such as an answer in an interview.
    inside = Counter(
        (line.text, line.size, line.font)
        for page in pages
        for line in page.lines
        if abs(_height(line, page)) > _MARGIN * page.box.height and page_number(line.text) is None
    )
    # A small page may be printed on a large sheet. Then its number is far from the edge, but below all other text.
    lowest = max((line.baseline for page in pages for line in page.lines), default=0) if pages[1:] else inf
    heads = _unlike_headings(pages, body)
    edges = [edge for page in pages for edge in _margin_rows(page, body, lowest, heads)]

    def is_text(row: _Row) -> bool:
        return all(inside[line.text, line.size, line.font] > 1 or _is_tagged_as_text(line, body) for line in row.lines)

    margins = _Margins([row for edge in edges for row in edge if not is_text(row)], pages)
    running: list[Line] = []
    for edge in edges:
        has_body_begun = False
        for row in edge:
            # Nothing runs between two lines of the body, whatever number stands there.
            if has_body_begun and not row.is_outer:
                break
            found = [] if is_text(row) else [line for line in row.lines if margins.is_running(line, row, body)]
            has_body_begun |= not found and any(not is_smaller(line.size, body.size) for line in row.lines)
            first, *beside = row.lines
            if first.page > 1 or row.height < 0 or beside or any(map(str.isdigit, first.text)):
                running += found
    by_number = {page.number: page for page in reversed(pages)}
    running += _out_of_step([row for edge in edges for row in edge if row.is_outer], set(running), len(pages), body)
    running = [line for line in running if not _is_footnote(line, by_number[line.page])]
    running.sort(key=lambda line: line.page)
    running += [line for page in pages for line in page.lines if _CONTINUED.fullmatch(line.text)]
    return list(dict.fromkeys(running + _sidebar_lines(pages, body)))


def _out_of_step(rows: list[_Row], running: set[Line], page_count: int, body: Body) -> Iterator[Line]:
    """In an excerpt, the numbers jump. But small numbered lines still keep to the height of most pages' feet."""
    heights = Counter(row.height for row in rows if not running.isdisjoint(row.lines))
    for row in rows:
        if row.height < 0 and heights[row.height] > max(_FEWEST_USUAL, page_count / 2) and not row.is_in_table:
            for line in row.lines:
                is_numbered = is_smaller(line.size, body.size) and any(map(str.isdigit, _outer_words(line)))
                if is_numbered and not is_finished(line.text) or page_number(line.text) is not None:
                    yield line


def _is_footnote(line: Line, page: Page) -> bool:
    """Its number may keep step with the page's."""
    is_like_one = re.match(r"\d+ \w", line.text) and is_finished(line.text)
    return bool(is_like_one) and Rules(page.rules).is_below_separator(line.box)


def _is_tagged_as_text(line: Line, body: Body) -> bool:
    """Some programs tag heads and feet as paragraphs too, but those are small or give the page's number."""
    if not line.tag or line.tag.kind in ("Artifact", "Table", "Figure") or is_smaller(line.size, body.size):
        return False
    return line.tag.kind != "P" or line.page not in map(page_number, (line.text, *_outer_words(line)))


def _sidebar_lines(pages: list[Page], body: Body) -> list[Line]:
    """Small print that most slides have in one place at their side. The first slide keeps it."""
    slides = [page for page in pages if page.lines and page.box.width > page.box.height]
    copies = defaultdict(list)
    for page in slides:
        for line in page.lines:
            reach = min(line.box.right - page.box.left, page.box.right - line.box.left)
            if reach < _SIDEBAR * page.box.width and line.size < _LARGEST_IN_SIDEBAR * body.size:
                copies[line.text, line.box].append(line)
    return [line for own in copies.values() if len(own) >= max(_FEWEST_USUAL, len(slides) / 2) for line in own[1:]]


def is_in_margin(line: Line, page: Page) -> bool:
    return abs(_height(line, page)) < _OUTER_MARGIN * page.box.height


class _Margins:
    def __init__(self, rows: list[_Row], pages: list[Page]) -> None:
        self._page_count = pages[-1].number
        self._places: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for row in rows:
            for line in row.lines:
                for key in _keys(line):
                    self._places[key].add((line.page, row.height))
        self._titles: dict[str, Line] = {}
        for line in sorted((line for page in pages for line in page.lines), key=lambda line: -line.size):
            self._titles.setdefault(line.text.casefold(), line)
        self._all = Counter(height for page in pages for height in {_height(line, page) for line in page.lines})
        self._recurring = Counter(row.height for row in rows if self._recurs(row) or self._echoes(row))

    def is_running(self, line: Line, row: _Row, body: Body) -> bool:
        if row.is_in_table and not all(self._is_repeated(cell, row) for cell in row.lines):
            return False
        if self._is_page_number(line) and (len(row.lines) == 1 or row.is_outer):
            return True
        # A careless program leaves some of the body untagged.
        is_like_prose = same_size(line.size, body.size) and is_wordy(line)
        if row.is_outer and line.tag and line.tag.kind == "Artifact" and not is_like_prose:
            return True
        if row.is_outer and self._repeats_title(line, row):
            return True
        keys = _keys(line) if line.size < _LARGEST_NUMBERED_HEAD * body.size else [line.text]
        is_everywhere = max(len(self._places[key]) for key in keys) > max(_FEWEST_USUAL, self._page_count / 3)
        if row.is_outer and self._is_repeated(line, row) and (line.size < body.size or is_everywhere):
            return True
        # The body reaches no height that heads keep to, so a heading that happens to top two pages is none.
        recurring, everything = (
            sum(counts[row.height + off] for off in _NEARBY_HEIGHTS) for counts in (self._recurring, self._all)
        )
        is_usual = row.is_outer and " " in line.text and recurring > max(_FEWEST_USUAL, self._page_count / 3)
        if recurring <= everything * (1 / 2 if is_usual else 2 / 3) or line.size > _LARGEST_HEAD * body.size:
            return False
        if recurring > 1 and self._repeats_title(line, row):
            return True
        is_in_sentence = line.text[0].islower() or ends_in_hyphen(line.text) or not row.is_outer and is_wordy(line)
        if is_in_sentence and (line.font, line.size) == (body.font, body.size) and not self._is_repeated(line, row):
            return False
        if recurring == 1 and is_finished(line.text):
            return False  # The number beside it is more likely a footnote's.
        # The name of a short section is the head of one page alone.
        is_numbered = any(word.isdigit() for other in row.lines for word in _outer_words(other))
        return self._recurs(row) or recurring >= _FEWEST_USUAL and line.page > 1 and (row.height > 0 or is_numbered)

    def _recurs(self, row: _Row) -> bool:
        """A number that stays the same from page to page may be a line's, beside the body."""
        worded = (line for line in row.lines if row.is_outer or not line.text.isdigit())
        return any(map(self._is_page_number, row.lines)) or any(self._is_repeated(line, row) for line in worded)

    def _echoes(self, row: _Row) -> bool:
        return any(self._repeats_title(line, row) for line in row.lines)

    def _repeats_title(self, line: Line, row: _Row) -> bool:
        title = self._titles[line.text.casefold()]
        is_later_copy = is_smaller(line.size, title.size) and title.page <= line.page and not line.text.isdigit()
        # A table of contents may be in larger type than its bold headings.
        is_heading = line.font.is_bold and not title.font.is_bold and title.size < _LARGEST_HEAD * line.size
        return is_later_copy and row.height > 0 and not is_heading

    def _is_repeated(self, line: Line, row: _Row) -> bool:
        nearby = [(line.page + away, row.height + off) for away in _NEARBY_PAGES for off in _NEARBY_HEIGHTS]
        return any(not self._places[key].isdisjoint(nearby) for key in _keys(line))

    def _is_page_number(self, line: Line) -> bool:
        if (number := page_number(line.text)) is None:
            return False
        keeps_step = number == line.page or len(self._places[_step_key(number, line)]) > 1
        return keeps_step or not line.text.isalnum() or self._page_count == 1 and number < _LEAST_YEAR


def _keys(line: Line) -> list[str]:
    """What stays the same from page to page: its text, or how far a number in it is ahead of the page's."""
    numbers = {page_number(line.text), *(page_number(word) for word in _outer_words(line) if word.isdigit())}
    steps = [_step_key(number, line) for number in numbers if number is not None and not DIVISION.match(line.text)]
    return steps + (patterns(line.text, line.page) or [line.text])


def _step_key(number: int, line: Line) -> str:
    return f"\0{number - line.page}"


def _outer_words(line: Line) -> tuple[str, str]:
    return line.text.partition(" ")[0], line.text.rpartition(" ")[2]


def _height(line: Line, page: Page) -> int:
    """From the nearer edge of the page, and negative from the bottom."""
    from_top, from_bottom = line.baseline - page.box.top, line.baseline - page.box.bottom
    return round(from_top if abs(from_top) <= abs(from_bottom) else from_bottom)


def _unlike_headings(pages: list[Page], body: Body) -> set[tuple[str, Box]]:
    """Lines that top several pages without leading their text. So they are no headings where they seem to lead it."""
    tops = Counter(
        (rows[0][0].text, rows[0][0].box)
        for rows in (in_rows(page.lines) for page in pages)
        if rows[1:] and rows[0][0].size <= _LARGEST_HEAD * body.size
        if rows[1][0].text[0].islower() or not _is_heading(rows, 0, body)
    )
    return {top for top, count in tops.items() if count > 1}


def _margin_rows(page: Page, body: Body, lowest: float, heads: set[tuple[str, Box]]) -> Iterator[list[_Row]]:
    """For each edge, the few rows that a gap parts from the rest, from the outside in."""
    rows = in_rows(page.lines)
    for from_edge, sign in ((rows, 1), (rows[::-1], -1)):
        near = [row for row in from_edge[:_MOST_ROWS] if 0 < sign * _height(row[0], page) < _MARGIN * page.box.height]
        if sign < 0 and not near:
            near = [row for row in from_edge[:1] if row[0].text.isdigit() and row[0].baseline > lowest - 1]
        gaps = [_is_apart(row[0], inner[0], body) for row, inner in pairwise(from_edge[: len(near) + 1])] + [True]
        while near:
            may_be_heading = sign > 0 and (near[-1][0].text, near[-1][0].box) not in heads
            if gaps[len(near) - 1] and not (may_be_heading and _is_heading(rows, len(near) - 1, body)):
                break
            near.pop()
        edge = []
        for at, row in enumerate(near):
            is_in_table = any(_are_cells(row, other, body) for other in from_edge[max(0, at - 1) : at + 2])
            is_in_table |= len(row) > 1 and all(line.tag and line.tag.kind == "Table" for line in row)
            edge.append(_Row(row, _height(row[0], page), is_in_margin(row[0], page), is_in_table))
        yield edge


def _are_cells(row: list[Line], other: list[Line], body: Body) -> bool:
    """Whether two close rows have short lines of the same size in the same columns."""
    cells = [line for line in other if line.box.width < body.width / 2]
    stacked = [a for a in row if any(a.box.is_aligned(b.box) and a.size == b.size for b in cells)]
    return len(stacked) > 1 and 0 < abs(row[0].baseline - other[0].baseline) < _FARTHEST_ROW * body.leading(body.size)


def _is_heading(rows: list[list[Line]], index: int, body: Body) -> bool:
    """Whether a row is one bold or large line, close above the text. `Invoice 12` may keep step with the pages."""
    line, *beside = rows[index]
    if beside or index + 1 == len(rows) or line.tag or is_smaller(line.size, body.size):
        return False
    is_set_off = line.font.is_bold and not body.font.is_bold or is_smaller(body.size, line.size)
    below = rows[index + 1]
    is_close = below[0].baseline - line.baseline < _FARTHEST_HEADING * body.leading(line.size)
    return is_set_off and is_close and around(other.box for other in below).shared_width(line.box) > 0


def _is_apart(line: Line, inner: Line, body: Body) -> bool:
    is_artifact = line.tag and line.tag.kind == "Artifact"
    if (line.text.isdigit() or is_artifact) and not same_size(line.size, inner.size):
        return True
    # Margins don't grow with the text's spacing, so a page's number may be nearer than a double-spaced line.
    # Nor does that spacing hold for a quotation in small type.
    size = min(line.size, body.size)
    leading = body.leading(size)
    single = min(leading, _SINGLE_SPACING * size)
    is_numbered = page_number(line.text) is not None or _NAME_AND_NUMBER.fullmatch(line.text)
    is_number = line.text.isdigit() or is_numbered and line.box.left > inner.box.left + size
    is_other_type = is_number or is_smaller(line.size, inner.size) and is_smaller(inner.size, body.size)
    return abs(inner.baseline - line.baseline) > (single if is_other_type else leading) + _LEAST_GAP * single
