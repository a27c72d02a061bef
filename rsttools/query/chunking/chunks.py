"""A document's chunks, each with its place in the source, its headings, and any overlap, parent or context."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rsttools.core.document import Block, Document, Offsets
from rsttools.core.errors import ConfigError
from rsttools.core.positions import first_and_last, line_starts_of
from rsttools.core.tree import Node
from rsttools.query.chunking.costs import boundary_costs
from rsttools.query.chunking.cuts import Cutter, Length
from rsttools.query.edu_places import EduPlaces, count_words
from rsttools.query.relations import binary_tree, head_edus

DEFAULT_MAX_WORDS = 200
# A longer header would leave the rows too little room.
_MOST_CONTEXT = 0.5


@dataclass(frozen=True)
class Chunk:
    id: str
    document: str
    start: int
    end: int
    text: str
    headings: list[str]
    """Of the sections that it starts in, outermost first."""
    meta: dict[str, Any]
    source: str | None
    lines: tuple[int, int] | None
    pages: tuple[int, int] | None
    context: str
    """Text from elsewhere that it needs, with a line break after it. `context + text` keeps to the limit."""
    parent: dict[str, Any] | None


@dataclass(frozen=True)
class Sizes:
    """In the units that `length` counts."""

    limit: int = DEFAULT_MAX_WORDS
    length: Length = count_words
    overlap: int = 0
    parent: int | None = None
    others: tuple["Sizes", ...] = ()
    """Further limits, in other units."""

    def __post_init__(self) -> None:
        if self.limit <= self.length(""):
            raise ConfigError(f"a chunk's limit must be at least {self.length('') + 1}")
        if not 0 <= self.overlap < self.limit - self.length(""):
            raise ConfigError("the overlap must be less than the limit")
        if self.parent is not None and self.parent < self.limit:
            raise ConfigError("a parent's size cannot be less than the limit")

    def allow(self, text: str) -> bool:
        return all(sizes.length(text) <= sizes.limit for sizes in (self, *self.others))


def chunks_of(document: Document, sizes: Sizes) -> list[Chunk]:
    """With no overlap, their texts joined are the document's text. The space between two goes with the first."""
    return list(_Chunker(document, sizes).chunks()) if document.text.strip() else []


class _Chunker:
    def __init__(self, document: Document, sizes: Sizes) -> None:
        self.document, self.text, self.sizes = document, document.text, sizes
        self.cutter = Cutter(document, boundary_costs(document), sizes.length)
        self.tables = [aside for aside in document.asides if aside.kind == "table"]
        self.places = places = EduPlaces(document)
        self.nucleus_heads = _nucleus_heads(binary_tree(document)) if document.tree else {}
        self.edu_starts = [start for start, _ in places.offsets]
        sentences = pairwise([-1, *places.sentences] if sizes.overlap and self.edu_starts else [])
        self.sentence_starts = [at for at, (a, b) in zip(self.edu_starts, sentences, strict=False) if a != b]

    def chunks(self) -> Iterator[Chunk]:
        document, text = self.document, self.text
        pieces = [(piece, parent) for stretch, parent in self._parents() for piece in self._pieces(stretch)]
        visible = [
            (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())) for (start, end), _ in pieces
        ]
        headings = _headings_at(document, [start for start, _ in visible])
        lines = line_starts_of(document)
        for number, ((start, end), parent) in enumerate(pieces, 1):
            yield Chunk(
                id=f"{document.id}-{number}",
                document=document.id,
                start=start,
                end=end,
                text=text[start:end],
                headings=next(headings),
                meta=dict(document.meta),
                source=document.source or (None if document.origin.read_from == "stdin" else document.origin.read_from),
                lines=first_and_last(lines, *visible[number - 1]),
                pages=first_and_last(document.origin.page_starts, *visible[number - 1]),
                context=self._context(start, end),
                parent=parent,
            )

    def _parents(self) -> Iterator[tuple[Offsets, dict[str, Any] | None]]:
        whole, size = (0, len(self.text)), self.sizes.parent
        if size is None:
            yield whole, None
            return
        stretches = self.cutter.cut(whole, size, lambda start, end: self.sizes.length(self.text[start:end]) <= size)
        for number, (start, end) in enumerate(stretches, 1):
            parent = {"id": f"{self.document.id}-p{number}", "start": start, "end": end, "text": self.text[start:end]}
            yield (start, end), parent

    def _pieces(self, stretch: Offsets) -> Iterator[Offsets]:
        earliest = stretch[0]
        for start, end in self.cutter.cut(stretch, self.sizes.limit - self.sizes.overlap, self._fits):
            first = self._overlapping_start(earliest, start, end) if self.sizes.overlap else start
            yield first, end
            # No chunk is repeated whole.
            earliest = max(start, first + 1)

    def _fits(self, start: int, end: int) -> bool:
        return self.sizes.allow(self._header_for(start) + self.text[start:end])

    def _overlapping_start(self, earliest: int, start: int, end: int) -> int:
        """As many whole sentences of the chunk before as there is room for, or failing that, EDUs."""
        most = self.sizes.overlap + self.sizes.length("")
        for starts in (self.sentence_starts, self.edu_starts):
            best = start
            for at in reversed(starts[bisect_left(starts, earliest) : bisect_left(starts, start)]):
                if self.sizes.length(self.text[at:start]) > most or not self._fits(at, end):
                    break
                best = at
            if best < start:
                return best
        return start

    def _context(self, start: int, end: int) -> str:
        """A table's header; or if there is room, the head of the nucleus of the satellite that the chunk starts in."""
        if header := self._header_for(start):
            return header
        edu = bisect_left(self.edu_starts, start)
        if self.edu_starts[edu : edu + 1] != [start] or (head := self.nucleus_heads.get(edu)) is None:
            return ""
        context = f"{self.places.texts[head]}\n"
        return context if self.sizes.allow(context + self.text[start:end]) else ""

    def _header_for(self, start: int) -> str:
        """Of a table that a chunk starts inside."""
        index = bisect_right(self.tables, start, key=lambda table: table.start) - 1
        if index < 0 or self.tables[index].end <= start:
            return ""
        table = self.tables[index]
        header = self.text[table.start : self.text.find("\n", table.start, table.end) + 1]
        is_short = self.sizes.length(header) <= _MOST_CONTEXT * self.sizes.limit
        return header if is_short and start >= table.start + len(header) else ""


def _nucleus_heads(tree: Node) -> dict[int, int]:
    """For each EDU in a satellite that follows its nucleus, the head EDU of the nearest such nucleus."""
    heads, found = head_edus(tree), {}
    stack: list[tuple[Node, int | None]] = [(tree, None)]
    while stack:
        node, head = stack.pop()
        if node.children:
            left, right = node.children
            stack += (left, head), (right, heads[left.span] if node.nuclearity == "NS" else head)
        elif head is not None:
            found[node.first] = head
    return found


def _headings_at(document: Document, offsets: Sequence[int]) -> Iterator[list[str]]:
    titles = {block.start: block.end for block in document.blocks if block.kind == "heading"}
    waiting = deque(block for block in document.blocks if block.kind == "section" and block.start in titles)
    open_sections: list[Block] = []
    for offset in offsets:
        while waiting and waiting[0].start <= offset:
            open_sections.append(waiting.popleft())
        open_sections = [section for section in open_sections if offset < section.end]
        yield [" ".join(document.text[block.start : titles[block.start]].split()) for block in open_sections]
