"""Finding a table of contents, by the dots that lead to its pages' numbers."""

from collections.abc import Iterator

from rsttools.formats.documents.pdf.figures import LEADER
from rsttools.formats.documents.pdf.layout import Block, Body, Box, Line, Page, around

_FARTHEST_NUMBER = 3
"""In ems."""
_LONGEST_ENTRY = 5
"""In lines."""


def entries_of_contents(blocks: list[Block], page: Page, body: Body) -> set[Block]:
    """The entries of a table of contents. In a narrow column, many have few dots or none before their pages."""
    entries = {
        block
        for block in blocks
        if _LONGEST_ENTRY * sum(bool(LEADER.search(line.text)) for line in block.lines) >= len(block.lines)
    }
    if not (dotted := [line for line in page.lines if line.text.endswith(" . .")]):
        return entries
    numbers = [line for line in page.lines if line.text.isdecimal()]

    def pages_of(line: Line, reach: float) -> list[int]:
        level = (number.box for number in numbers if abs(number.baseline - line.baseline) < 1)
        return [round(box.right) for box in level if 0 < box.left - line.box.right < reach]

    edges = {edge for line in dotted for edge in pages_of(line, _FARTHEST_NUMBER * line.size)}
    short = (block for block in blocks if edges and len(block.lines) <= _LONGEST_ENTRY)
    return entries | {block for block in short if edges.intersection(pages_of(block.lines[-1], body.width))}


def with_numbers(contents: Block) -> Box:
    """The numbers of sections and of pages stand a little apart from their titles."""
    reach = _FARTHEST_NUMBER * contents.size
    return contents.box._replace(left=contents.box.left - reach, right=contents.box.right + reach)


def whole_contents(contents: set[Block], page: Page, text: list[Block]) -> Iterator[Box]:
    """Chapters have no dots, but their pages' numbers stand in one column with the others."""
    if contents:
        dotted = around(map(with_numbers, contents))
        numbers = [line.box for line in page.lines if line.text.isdecimal() and line.box.shared_width(dotted) > 0]
        edge = max((number.right for number in numbers), default=0)
        box = around([dotted, *(number for number in numbers if edge - number.right < 1)])
        if not any(block.box.is_near(box, -1) for block in text if block not in contents):
            yield box
