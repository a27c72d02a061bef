"""Building a document's text and blocks from pieces of text and the starts and ends of containers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from unicodedata import east_asian_width, name

from rsttools.core.blocks import with_sections
from rsttools.core.document import Block, BlockKind, Document, Origin
from rsttools.formats.documents.compounds import CUT_COMPOUND

_LINE_BREAK = "\x1f"
_BETWEEN_BLOCKS = "\n\n"
_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]*")


@dataclass
class _Container:
    kind: BlockKind
    index: int | None = None
    """In the blocks, once it has some text."""


class DocumentBuilder:
    def __init__(self) -> None:
        self.heading_level: int | None = None
        """Of the paragraph that is being gathered, if it is a heading."""
        self.marker = ""
        """The number of a step, which waits for the step's first text."""
        self.is_in_notes = False
        self._body_blocks = self._body_end = 0
        """How many blocks and characters come before the notes that end the document."""
        self._containers: list[_Container] = []
        self._paragraphs: list[str] = []
        self._blocks: list[Block] = []
        self._levels: dict[int, int] = {}
        self._end = 0
        self._last_line = 0
        self._pieces: list[tuple[str, int]] = []
        self._line_starts: list[tuple[int, int]] = []
        self._after_line_break = False

    @property
    def open_kinds(self) -> list[BlockKind]:
        return [container.kind for container in self._containers]

    def add(self, text: str, line: int) -> None:
        """Add text that starts on this line of the source."""
        # A soft hyphen shows only where a browser breaks the line.
        lines = text.replace("\u00ad", "").replace("\n", " \n").split("\n")
        self._pieces += ((piece, number) for number, piece in enumerate(lines, line))
        self._after_line_break &= not text.strip()

    def break_line(self) -> None:
        """Two line breaks in a row look like the end of a paragraph, and so are one."""
        if self._after_line_break and not self.heading_level:
            self.end_paragraph()
        self._pieces.append((_LINE_BREAK, 0))
        self._after_line_break = True

    def end_paragraph(self) -> None:
        parts: list[str] = []
        starts: list[tuple[int, int]] = []
        length, is_spaced, is_broken = 0, False, False
        for piece, line in self._pieces:
            if words := " ".join(piece.split()):
                gap = " " if parts and (is_spaced or piece[0].isspace()) else ""
                if gap and is_broken:
                    gap = "" if CUT_COMPOUND.search(f"{parts[-1][-3:]}\n{words}") else gap
                elif gap and line != starts[-1][1] and _are_unspaced(parts[-1][-1], words[0]):
                    gap = ""
                starts.append((length + len(gap), line))
                parts.append(gap + words)
                length += len(parts[-1])
            is_broken = piece == _LINE_BREAK or is_broken and not words
            is_spaced = piece[-1:].isspace() or is_spaced and not piece
        self._pieces = []
        if not _INVISIBLE.fullmatch(text := "".join(parts)):
            self._add_block("heading" if self.heading_level else "paragraph", text, starts)
            if self.heading_level:
                self._levels[self._blocks[-1].start], self.heading_level = self.heading_level, None

    def add_aside(self, kind: BlockKind, lines: Sequence[tuple[str, int]], header_rows: int | None = None) -> None:
        """From each of its lines, and that one's line in the source."""
        self.end_paragraph()
        if shown := [index for index, (text, _) in enumerate(lines) if text.strip()]:
            texts, numbers = zip(*lines[shown[0] : shown[-1] + 1], strict=True)
            offsets = accumulate((len(text) + 1 for text in texts), initial=0)
            self._add_block(kind, "\n".join(texts).rstrip(), list(zip(offsets, numbers, strict=False)))
            self._blocks[-1] = self._blocks[-1]._replace(header_rows=header_rows)

    def _add_block(self, kind: BlockKind, text: str, starts: list[tuple[int, int]]) -> None:
        start = self._end + len(_BETWEEN_BLOCKS) if self._paragraphs else 0
        marker, self.marker = self.marker, ""
        for offset, line in starts:
            if not self._line_starts or self._line_starts[-1][1] != line:
                self._line_starts.append((start + (offset and offset + len(marker)), line))
        lines = min(line for _, line in starts), max(line for _, line in starts)
        self._paragraphs.append(marker + text)
        self._end, self._last_line = start + len(marker + text), max(lines[1], self._last_line)
        for container in self._containers:
            if container.index is None:
                container.index = len(self._blocks)
                self._blocks.append(Block(container.kind, start, self._end, lines))
        self._blocks.append(Block(kind, start, self._end, lines))
        if not self.is_in_notes:
            self._body_blocks, self._body_end = len(self._blocks), self._end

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
        text = _BETWEEN_BLOCKS.join(self._paragraphs)
        starts = [block.start for block in self._blocks if block.kind in ("heading", "paragraph")]
        # The notes belong to the whole text, and not to its last section.
        blocks = with_sections(self._blocks[: self._body_blocks], self._levels, text[: self._body_end])
        blocks += with_sections(self._blocks[self._body_blocks :], self._levels, text)
        return Document(id, text, starts[1:], blocks=blocks, origin=Origin(line_starts=self._line_starts))


def _are_unspaced(*characters: str) -> bool:
    """Chinese and Japanese have no space where a line wraps."""
    return all(east_asian_width(one) in ("F", "W", "H") and "HANGUL" not in name(one, "") for one in characters)
