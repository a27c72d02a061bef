"""Where two analyses of a text differ: just the boundaries and nodes that Segmentation and Parseval's Full miss."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.core.relations import LabelMap
from rsttools.core.tree import Span
from rsttools.metrics.counts import Brackets, Extent, positions

Difference = dict[str, Any]
"""`document`, `kind`, and what `gold` and `predicted` have there, or None."""

_EXCERPT_CHARACTERS = 120


def differences(gold: Document, predicted: Document, labels: LabelMap) -> Iterator[Difference]:
    """Boundaries in text order, and then nodes in the order that they end, so that each comes after its parts."""
    in_gold = Brackets(gold, labels) if gold.tree else None
    in_predicted = Brackets(predicted, labels, in_gold) if predicted.tree else None
    sides = _Side(gold, labels, in_gold), _Side(predicted, labels, in_predicted)

    def difference(kind: str, parts: list[dict[str, Any] | None]) -> Difference:
        return {"document": gold.id, "kind": kind, "gold": parts[0], "predicted": parts[1]}

    for position in sorted(sides[0].boundaries.keys() ^ sides[1].boundaries.keys()):
        yield difference("boundary", [side.boundary_at(position) for side in sides])
    if not (gold.tree and predicted.tree):
        return
    for extent in sorted(sides[0].nodes | sides[1].nodes, key=lambda extent: (extent[1], -extent[0])):
        first, second = parts = [side.relation_at(extent) for side in sides]
        if first is None or second is None:
            yield difference("span", parts)
        elif aspects := [aspect for aspect in ("nuclearity", "relation") if first[aspect] != second[aspect]]:
            yield difference(" and ".join(aspects), parts)


class _Side:
    def __init__(self, document: Document, labels: LabelMap, brackets: Brackets | None) -> None:
        self.text = document.text
        self.edus = document.edu_offsets
        self.starts = [start for start, _ in self.edus]
        self.labels = labels
        self.boundaries = dict(zip(positions(document, document.boundaries), document.boundaries, strict=True))
        self.nodes = brackets.nodes if brackets else {}

    def boundary_at(self, position: tuple[int, int]) -> dict[str, Any] | None:
        if position not in self.boundaries:
            return None
        offset = self.boundaries[position].offset
        before, after = max(bisect_left(self.starts, offset) - 1, 0), bisect_right(self.starts, offset) - 1
        return self._parts((before, before), (after, after))

    def relation_at(self, extent: Extent) -> dict[str, Any] | None:
        if extent not in self.nodes:
            return None
        node = self.nodes[extent]
        parts = self._parts(*(child.span for child in node.children))
        return {"nuclearity": node.nuclearity, "relation": self.labels(node.label), **parts}

    def _parts(self, *spans: Span) -> dict[str, Any]:
        offsets = [[self.edus[first][0], self.edus[last][1]] for first, last in spans]
        return {
            "edus": [[first + 1, last + 1] for first, last in spans],
            "offsets": offsets,
            "texts": [self._excerpt(start, end) for start, end in offsets],
        }

    def _excerpt(self, start: int, end: int) -> str:
        """A long span's first and last words."""
        if end - start <= _EXCERPT_CHARACTERS:
            return " ".join(self.text[start:end].split())
        half = _EXCERPT_CHARACTERS // 2
        opening, closing = self.text[start : start + half].split(), self.text[end - half : end].split()
        return " ".join([*(opening[:-1] or opening), "…", *(closing[1:] or closing)])
