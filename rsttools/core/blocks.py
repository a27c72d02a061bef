"""A text's layout: how blocks nest, where sections end, and the lists that people type in plain text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rsttools.core.document import Block, Document
from rsttools.core.list_markers import MARKER, TypedItem, typed_items
from rsttools.core.paragraphs import LINE_BREAK

_MARKERS = re.compile(rf"(?:(?:{MARKER})(?:\s+|$)){{1,3}}")


def marker_end(text: str, start: int) -> int:
    """Where the words of the item or heading at `start` begin, past any bullet or number and the space after it."""
    marker = _MARKERS.match(text, start)
    return marker.end() if marker else start


def nested(blocks: Iterable[Block]) -> list[Block]:
    """In text order, parents first. A block that outlasts the one that it starts in is cut short."""
    result: list[Block] = []
    ends: list[int] = []
    for block in sorted(blocks, key=lambda block: (block.start, -block.end)):
        while ends and ends[-1] <= block.start:
            ends.pop()
        ends.append(min(block.end, ends[-1]) if ends else block.end)
        result.append(block._replace(end=ends[-1]))
    return result


def prose_blocks(document: Document) -> list[Block]:
    """The blocks that have any prose, each cut to where that starts and ends."""
    prose, trimmed = document.prose, []
    for block in document.blocks:
        if words := prose[block.start : block.end].lstrip():
            start = block.end - len(words)
            trimmed.append(block._replace(start=start, end=start + len(words.rstrip())))
    return trimmed


def with_sections(blocks: Sequence[Block], levels: Mapping[int, int], text: str) -> list[Block]:
    """Nested blocks, with a section for each heading, whose level `levels` gives by its start.

    A section runs to the next heading of its level or a higher one, but not out of the item or quote that it is in.
    """
    result: list[Block] = []
    # The open blocks' indexes, outermost first, each with its level if it is a section.
    stack: list[tuple[int, int | None]] = []

    def close_down_to(depth: int, before: int) -> None:
        while len(stack) > depth:
            index, level = stack.pop()
            if level is not None:
                end = min([before, *(result[at].end for at, outer in stack if outer is None)])
                while text[end - 1].isspace():
                    end -= 1
                lines = [block.lines for block in result[index + 1 :] if block.lines]
                span = (lines[0][0], max(last for _, last in lines)) if lines else None
                result[index] = result[index]._replace(end=end, lines=span)

    for block in blocks:
        ended = (depth for depth, (at, level) in enumerate(stack) if level is None and result[at].end <= block.start)
        if (depth := next(ended, None)) is not None:
            close_down_to(depth + 1, result[stack[depth][0]].end)
            stack.pop()
        if block.kind == "heading":
            while stack and (stack[-1][1] or 0) >= levels[block.start]:
                close_down_to(len(stack) - 1, block.start)
            stack.append((len(result), levels[block.start]))
            result.append(Block("section", block.start, len(text)))
        stack.append((len(result), None))
        result.append(block)
    close_down_to(0, len(text))
    return result


def with_typed_lists(document: Document) -> Document:
    """The document with blocks for the lists typed in it, each item starting a paragraph.

    A document that has blocks, tokens or EDUs is past that stage, and comes back as it is.
    """
    if document.blocks or document.sentences or document.boundaries:
        return document
    items = typed_items(document.text, document.paragraphs)
    if not items:
        return document
    line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(document.text))]
    blocks = [
        block._replace(lines=(bisect_right(line_starts, block.start), bisect_right(line_starts, block.end - 1)))
        for block in _lists(items)
    ]
    edges = {start for item in items for start in (item.start, item.next_start)}
    first = len(document.text) - len(document.text.lstrip())
    paragraphs = sorted(edges.union(document.paragraphs) - {first, len(document.text)})
    return replace(document, paragraphs=paragraphs, blocks=blocks)


def _lists(items: Sequence[TypedItem]) -> list[Block]:
    blocks: list[Block] = []
    # For each open list, outermost first: its index, and its latest item's.
    stack: list[tuple[int, int]] = []
    for item in items:
        del stack[item.depth + (not item.opens_list) :]
        if item.opens_list:
            blocks.append(Block("list", item.start, item.end))
        stack.append((len(blocks) - 1 if item.opens_list else stack.pop()[0], len(blocks)))
        blocks.append(Block("item", item.start, item.end))
        for index in (index for pair in stack for index in pair):
            blocks[index] = blocks[index]._replace(end=item.end)
    return blocks
