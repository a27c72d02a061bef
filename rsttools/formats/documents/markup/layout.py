"""Building a document's text and blocks from pieces of text and the starts and ends of containers."""

import re
from dataclasses import dataclass

from rsttools.core.blocks import with_sections
from rsttools.core.document import Block, BlockKind, Document

_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]*")


@dataclass
class _Container:
    kind: BlockKind
    index: int | None = None
    """In the blocks, once it has some text."""


class Layout:
    def __init__(self) -> None:
        self.heading_level: int | None = None
        """Of the paragraph that is being gathered, if it is a heading."""
        self._containers: list[_Container] = []
        self._paragraphs: list[str] = []
        self._blocks: list[Block] = []
        self._levels: dict[int, int] = {}
        self._end = 0
        self._last_line = 0
        self._pieces: list[str] = []
        self._lines: tuple[int, int] | None = None
        self._after_line_break = False

    @property
    def open_kinds(self) -> list[BlockKind]:
        return [container.kind for container in self._containers]

    def add(self, text: str, line: int) -> None:
        """Add text that starts on this line of the source."""
        self._pieces.append(text)
        if text.strip():
            first = line + text.count("\n", 0, len(text) - len(text.lstrip()))
            last = line + text.rstrip().count("\n")
            self._lines = (self._lines[0], max(last, self._lines[1])) if self._lines else (first, last)
            self._after_line_break = False

    def break_line(self) -> None:
        """Two line breaks in a row look like the end of a paragraph, and so are one."""
        if self._after_line_break and not self.heading_level:
            self.end_paragraph()
        self._pieces.append(" ")
        self._after_line_break = True

    def end_paragraph(self) -> None:
        # A soft hyphen shows only where a browser breaks the line.
        text = " ".join("".join(self._pieces).replace("\u00ad", "").split())
        lines, self._pieces, self._lines = self._lines, [], None
        if not lines or _INVISIBLE.fullmatch(text):
            return
        start = self._end + 2 if self._paragraphs else 0
        self._paragraphs.append(text)
        self._end, self._last_line = start + len(text), max(lines[1], self._last_line)
        for container in self._containers:
            if container.index is None:
                container.index = len(self._blocks)
                self._blocks.append(Block(container.kind, start, self._end, lines))
        self._blocks.append(Block("heading" if self.heading_level else "paragraph", start, self._end, lines))
        if self.heading_level:
            self._levels[start], self.heading_level = self.heading_level, None

    def open(self, kind: BlockKind) -> None:
        self.end_paragraph()
        self._containers.append(_Container(kind))

    def close_to(self, depth: int) -> None:
        """Close containers until no more than `depth` are open."""
        self.end_paragraph()
        while len(self._containers) > depth:
            if (index := self._containers.pop().index) is not None:
                block = self._blocks[index]
                assert block.lines
                self._blocks[index] = block._replace(end=self._end, lines=(block.lines[0], self._last_line))

    def document(self, id: str) -> Document:
        self.close_to(0)
        text = "\n\n".join(self._paragraphs)
        starts = [block.start for block in self._blocks if block.kind in ("heading", "paragraph")]
        return Document(id, text, starts[1:], blocks=with_sections(self._blocks, self._levels, text))
