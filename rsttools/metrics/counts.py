"""What one predicted document gets right. Spans are keyed on non-space characters, so tokenisation doesn't matter."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rsttools.core.document import Boundary, Document
from rsttools.core.relations import FINE, LabelMap
from rsttools.core.tree import SPAN, Node, binarize

ASPECTS = ("span", "nuclearity", "relation", "full")
NO_SPAN = "(no span)"
_LENGTH_BANDS = {2: "2", 4: "3-4", 8: "5-8", 16: "9-16", 32: "17-32", 64: "33-64"}
LENGTH_BANDS = [*_LENGTH_BANDS.values(), "65+"]

Extent = tuple[int, int]
"""A span's first and last character, counting non-space characters only."""


class Counts(NamedTuple):
    matched: int = 0
    gold: int = 0
    predicted: int = 0

    @classmethod
    def of(cls, gold: set[object], predicted: set[object]) -> "Counts":
        return cls(len(gold & predicted), len(gold), len(predicted))

    @classmethod
    def total(cls, parts: Iterable["Counts"]) -> "Counts":
        return cls(*map(sum, zip(*parts, strict=True)))

    def _share(self, of: float) -> float:
        """With nothing to find and nothing found, nothing is wrong."""
        return 100 * self.matched / of if of else 0.0 if self.gold or self.predicted else 100.0

    @property
    def precision(self) -> float:
        return self._share(self.predicted)

    @property
    def recall(self) -> float:
        return self._share(self.gold)

    @property
    def f1(self) -> float:
        return self._share((self.gold + self.predicted) / 2)


class Bracket(NamedTuple):
    nuclearity: str
    relation: str
    edu_count: int


@dataclass
class DocumentCounts:
    id: str
    metrics: dict[str, Counts]
    """By name: `segmentation`, `parseval.full` and so on."""
    by_relation: dict[str, Counts] = field(default_factory=dict)
    by_length: dict[str, dict[str, Counts]] = field(default_factory=dict)
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)


def count(gold: Document, predicted: Document, labels: LabelMap = FINE) -> DocumentCounts:
    """Compare segmentations, and trees if both documents have them."""
    predicted.require_text_of(gold)
    counts = DocumentCounts(gold.id, _segmentation(gold, predicted))
    if gold.tree is None or predicted.tree is None:
        return counts
    ours, theirs = Brackets(gold, labels), Brackets(predicted, labels)
    for aspect in ASPECTS:
        counts.metrics[f"parseval.{aspect}"] = Counts.of(_keys(ours.inner, aspect), _keys(theirs.inner, aspect))
    for aspect in ASPECTS:
        counts.metrics[f"rst_parseval.{aspect}"] = Counts.of(_keys(ours.child, aspect), _keys(theirs.child, aspect))
    counts.metrics["top_split"] = Counts.of(ours.top_split, theirs.top_split)
    _break_down(counts, ours.inner, theirs.inner)
    return counts


def _segmentation(gold: Document, predicted: Document) -> dict[str, Counts]:
    ours, theirs = (set[object](positions(document, document.boundaries)) for document in (gold, predicted))
    metrics = {
        "segmentation": Counts.of(ours, theirs),
        "segmentation_document": Counts.of(ours - {(0, 0)}, theirs - {(0, 0)}),
    }
    if gold.sentences and gold.has_sentence_breaks:
        sentence_starts = set(positions(gold, [Boundary(sentence.tokens[0].start) for sentence in gold.sentences]))
        metrics["segmentation_intra_sentential"] = Counts.of(ours - sentence_starts, theirs - sentence_starts)
    return metrics


def positions(document: Document, boundaries: list[Boundary]) -> list[tuple[int, int]]:
    visible = document.visible_offsets()
    return [(bisect_left(visible, boundary.offset), boundary.word) for boundary in boundaries]


class Brackets:
    """A binarised tree as the two Parsevals see it."""

    def __init__(self, document: Document, labels: LabelMap) -> None:
        visible = document.visible_offsets()
        self.edus = [
            (bisect_left(visible, start), bisect_left(visible, end) - 1) for start, end in document.edu_offsets
        ]
        self.tree = binarize(document.require_tree())
        self.inner: dict[Extent, Bracket] = {}
        """Original Parseval: every node that has children."""
        self.child: dict[Extent, Bracket] = {}
        """RST-Parseval: every node that has a parent."""
        for node in self.tree.walk():
            size = node.last - node.first + 1
            if node.children:
                self.inner[self.extent(node)] = Bracket(node.nuclearity, labels(node.label), size)
            if node is not self.tree:
                relation = SPAN if node.relation == SPAN else labels(node.relation)
                self.child[self.extent(node)] = Bracket("N" if node.nuclear else "S", relation, size)
        self.top_split: set[object] = {self.extent(node) for node in self.tree.children[:1]}

    def extent(self, node: Node) -> Extent:
        return self.edus[node.first][0], self.edus[node.last][1]


def _keys(brackets: dict[Extent, Bracket], aspect: str) -> set[object]:
    with_nuclearity, with_relation = aspect in ("nuclearity", "full"), aspect in ("relation", "full")
    return {
        (extent, with_nuclearity and bracket.nuclearity, with_relation and bracket.relation)
        for extent, bracket in brackets.items()
    }


def _break_down(counts: DocumentCounts, gold: dict[Extent, Bracket], predicted: dict[Extent, Bracket]) -> None:
    def relation_at(brackets: dict[Extent, Bracket], extent: Extent) -> str:
        return brackets[extent].relation if extent in brackets else NO_SPAN

    counts.confusion.update((relation_at(gold, extent), relation_at(predicted, extent)) for extent in gold | predicted)
    in_gold, in_predicted = (Counter(bracket.relation for bracket in side.values()) for side in (gold, predicted))
    for relation in in_gold | in_predicted:
        matched = counts.confusion[relation, relation]
        counts.by_relation[relation] = Counts(matched, in_gold[relation], in_predicted[relation])

    # A span that both have is as long as gold says, so that a match never falls in two bands.
    bands = {extent: _band(bracket.edu_count) for extent, bracket in (predicted | gold).items()}
    for band in set(bands.values()):
        ours, theirs = ({key: side[key] for key in side if bands[key] == band} for side in (gold, predicted))
        counts.by_length[band] = {aspect: Counts.of(_keys(ours, aspect), _keys(theirs, aspect)) for aspect in ASPECTS}


def _band(edu_count: int) -> str:
    return next((name for limit, name in _LENGTH_BANDS.items() if edu_count <= limit), LENGTH_BANDS[-1])
