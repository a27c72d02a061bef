"""A document's chunks, each with its place in the source, its headings, and any parent or context."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from rsttools.core.document import Block, Document, Offsets
from rsttools.core.positions import first_and_last, line_starts_of
from rsttools.query.chunking.costs import cut_places, header_rows
from rsttools.query.chunking.cuts import CutPlaces, Cutter, Limit, Sizes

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
    """The header of the table that it starts inside, with a line break. `context + text` keeps to the limits."""
    parent: dict[str, Any] | None
    digest: str
    """The SHA-256 of `context + text`."""


def chunks_of(document: Document, sizes: Sizes) -> list[Chunk]:
    """With no overlap, their texts joined are the document's text. The space between two goes with the first."""
    text = document.text
    if not text.strip():
        return []
    places, header_at = cut_places(document), table_headers(document, sizes.limits)
    cutter = Cutter(places, sizes, header_at)
    pieces = [(piece, parent) for stretch, parent in _parents(places, sizes) for piece in cutter.pieces(stretch)]
    visible = [stripped(text, *piece) for piece, _ in pieces]
    headings, line_starts = headings_at(document, (start for start, _ in visible)), line_starts_of(document)
    return [
        Chunk(
            id=f"{document.id}-{number}",
            document=document.id,
            start=start,
            end=end,
            text=text[start:end],
            headings=list(headings[shown[0]]),
            meta=dict(document.meta),
            source=document.source or (None if document.origin.read_from == "stdin" else document.origin.read_from),
            lines=first_and_last(line_starts, *shown),
            pages=first_and_last(document.origin.page_starts, *shown),
            context=header_at(start),
            parent=parent,
            digest=sha256((header_at(start) + text[start:end]).encode(errors="surrogatepass")).hexdigest(),
        )
        for number, (((start, end), parent), shown) in enumerate(zip(pieces, visible, strict=True), 1)
    ]


def _parents(places: CutPlaces, sizes: Sizes) -> Iterator[tuple[Offsets, dict[str, Any] | None]]:
    whole = 0, len(places.text)
    if sizes.parent is None:
        yield whole, None
        return
    cutter = Cutter(places, Sizes([Limit(sizes.parent, sizes.limits[0].length)]))
    for number, (start, end) in enumerate(cutter.pieces(whole), 1):
        parent = {"id": f"{places.document.id}-p{number}", "start": start, "end": end, "text": places.text[start:end]}
        yield (start, end), parent


def stripped(text: str, start: int, end: int) -> Offsets:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def table_headers(document: Document, limits: Sequence[Limit] = ()) -> Callable[[int], str]:
    """A function that gives the header of the table whose later rows hold an offset, if it is short by every limit."""
    starts, headers = [0], [""]
    for table in document.asides:
        *rows, _ = document.text[table.start : table.end].split("\n", header_rows(table))
        header = "".join(f"{row}\n" for row in rows)
        if header and all(length(header) <= _MOST_CONTEXT * most for most, length in limits):
            starts += table.start + len(header), table.end
            headers += header, ""
    return lambda offset: headers[bisect_right(starts, offset) - 1]


def headings_at(document: Document, offsets: Iterable[int]) -> dict[int, list[str]]:
    titles = {block.start: block.end for block in document.blocks if block.kind == "heading"}
    waiting = deque(block for block in document.blocks if block.kind == "section" and block.start in titles)
    sections: list[Block] = []
    headings = {}
    for offset in sorted(offsets):
        while waiting and waiting[0].start <= offset:
            sections.append(waiting.popleft())
        sections = [section for section in sections if offset < section.end]
        headings[offset] = [" ".join(document.text[s.start : titles[s.start]].split()) for s in sections]
    return headings
