"""What is decided before any search: where the layout starts EDUs, and which spans must be subtrees."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Literal

from rsttools.core.authors import MODEL
from rsttools.core.blocks import marker_end
from rsttools.core.document import Boundary, Document, Offsets
from rsttools.core.tree import Span

Kept = Literal["sentences", "paragraphs"]

# Paragraphs are left to the model: making each a subtree costs 0.7 of Full on GUM dev.
_SUBTREE_BLOCKS = ("section", "heading", "list", "item")


def following_blocks(document: Document, boundaries: list[Boundary]) -> list[Boundary]:
    """The boundaries, with one at each edge of a block, and none between an item's marker and its words."""
    if not document.blocks:
        return boundaries
    starts = [token.start for token in document.tokens]
    edges = (bisect_left(starts, edge) for block in document.blocks for edge in (block.start, block.end))
    forced = {starts[index] for index in edges if index < len(starts)}
    prose = document.prose
    marked = (block for block in document.blocks if block.kind in ("item", "heading"))
    in_markers = {at for block in marked for at in range(block.start + 1, marker_end(prose, block.start) + 1)}
    free = (b for b in boundaries if b.offset not in in_markers and (b.word or b.offset not in forced))
    return sorted(
        [*free, *(Boundary(start, probability=1.0, author=MODEL) for start in forced)],
        key=lambda boundary: boundary[:2],
    )


def block_spans(document: Document) -> list[Span]:
    """Of each section, heading, list and item, and of each section's text below its heading.

    A block is left out if one of the user's EDUs runs over its edge.
    """
    stretches = [(block.start, block.end) for block in document.blocks if block.kind in _SUBTREE_BLOCKS]
    for section, heading in pairwise(document.blocks):
        if (section.kind, heading.kind) == ("section", "heading"):
            stretches.append((heading.end, section.end))
    starts, ends = zip(*document.edu_offsets, strict=True)
    return [span for stretch in stretches if (span := _exact_span(stretch, starts, ends))]


def _exact_span(stretch: Offsets, starts: tuple[int, ...], ends: tuple[int, ...]) -> Span | None:
    first, following = (bisect_left(starts, edge) for edge in stretch)
    is_exact = first < following and ends[following - 1] <= stretch[1] and (not first or ends[first - 1] <= stretch[0])
    return (first, following - 1) if is_exact else None


def spans_from(document: Document, starts: Collection[int]) -> Iterable[Span]:
    """The runs of EDUs that begin at these offsets. An offset inside an EDU parts nothing."""
    offsets = document.edu_offsets
    cuts = [edu for edu, (start, _) in enumerate(offsets) if start in starts or not edu]
    return [(first, following - 1) for first, following in pairwise([*cuts, len(offsets)])]


def enclosing_spans(edu_count: int, subtrees: Iterable[Span]) -> list[Span]:
    """For the gap after each EDU but the last, the smallest of `subtrees` that has it inside, or the whole text."""
    waiting = sorted(subtrees, key=lambda span: (-span[0], span[1]))
    open_spans = [(0, edu_count - 1)]
    enclosing = []
    for gap in range(edu_count - 1):
        while open_spans[-1][1] <= gap:
            open_spans.pop()
        while waiting and waiting[-1][0] == gap:
            if (span := waiting.pop())[1] > gap:
                open_spans.append(span)
        enclosing.append(open_spans[-1])
    return enclosing


def compatible_subtrees(edu_count: int, *tiers: Iterable[Span]) -> tuple[Span, ...]:
    """The spans of every tier, but for those that cross one of an earlier tier. No two of one tier may cross."""
    kept: set[Span] = set()
    for tier in tiers:
        if spans := [(first, last) for first, last in tier if 0 < last - first < edu_count - 1]:
            around = enclosing_spans(edu_count, kept)
            kept.update(
                (first, last)
                for first, last in spans
                if (first == 0 or around[first - 1][1] >= last) and (last == edu_count - 1 or around[last][0] <= first)
            )
    return tuple(sorted(kept))
