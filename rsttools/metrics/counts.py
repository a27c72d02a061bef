"""What one predicted document gets right. Spans are keyed on non-space characters, so tokenisation doesn't matter."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from rsttools.core.dependencies import dependencies_of
from rsttools.core.document import Boundary, Document
from rsttools.core.relations import FINE, LabelMap
from rsttools.core.tree import SPAN, UNATTACHED, Node, binarize, parts_of, relation_nodes

ASPECTS = ("span", "nuclearity", "relation", "full")
NO_SPAN = "(no span)"
_LENGTH_BANDS = {2: "2", 4: "3-4", 8: "5-8", 16: "9-16", 32: "17-32", 64: "33-64"}
LENGTH_BANDS = [*_LENGTH_BANDS.values(), "65+"]
# Scripts that are written without spaces: Thai, kana and Han.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")

Extent = tuple[int, int]
"""A span's first and last character, counting non-space characters only."""


class Counts(NamedTuple):
    matched: int = 0
    gold: int = 0
    predicted: int = 0

    @classmethod
    def of(cls, gold: Set[object], predicted: Set[object]) -> "Counts":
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
    by_signal: dict[str, dict[str, Counts]] = field(default_factory=dict)
    decisions: dict[str, Counter[tuple[str, str]]] = field(default_factory=dict)
    """For kappa: how often each pair of gold and predicted choices occurs, in boundaries, nuclearity and relations."""


def count(gold: Document, predicted: Document, labels: LabelMap = FINE) -> DocumentCounts:
    """Compare segmentations, and trees if both documents have them."""
    predicted.require_text_of(gold)
    counts = DocumentCounts(gold.id, _segmentation(gold, predicted))
    counts.decisions["boundaries"] = _boundary_decisions(gold, predicted)
    if not (gold.has_relations and predicted.has_relations):
        return counts
    in_gold = Brackets(gold, labels)
    in_predicted = Brackets(predicted, labels, in_gold)
    gold_heads, predicted_heads = in_gold.attachments(), in_predicted.attachments()
    attachments = {
        "attachment.uas": Counts.of(*({a[:2] for a in side} for side in (gold_heads, predicted_heads))),
        "attachment.las": Counts.of(gold_heads, predicted_heads),
    }
    if gold.relations.crossing or predicted.relations.crossing:
        counts.metrics |= attachments
        return counts
    for aspect, matches in _by_aspect(in_gold.inner, in_predicted.inner).items():
        counts.metrics[f"parseval.{aspect}"] = matches
    for aspect, matches in _by_aspect(in_gold.child, in_predicted.child).items():
        counts.metrics[f"rst_parseval.{aspect}"] = matches
    counts.metrics["top_split"] = Counts.of(in_gold.top_split, in_predicted.top_split)
    counts.metrics |= attachments
    shared = [(in_gold.inner[key], in_predicted.inner[key]) for key in in_gold.inner if key in in_predicted.inner]
    counts.decisions["nuclearity"] = Counter((a.nuclearity, b.nuclearity) for a, b in shared)
    counts.decisions["relation"] = Counter((a.relation, b.relation) for a, b in shared)
    _break_down(counts, in_gold.inner, in_predicted.inner)
    return counts


def _segmentation(gold: Document, predicted: Document) -> dict[str, Counts]:
    in_gold, in_predicted = (set[object](positions(document, document.boundaries)) for document in (gold, predicted))
    metrics = {
        "segmentation": Counts.of(in_gold, in_predicted),
        "segmentation_document": Counts.of(in_gold - {(0, 0)}, in_predicted - {(0, 0)}),
    }
    if gold.sentences and gold.has_sentence_breaks:
        sentence_starts = set(positions(gold, [Boundary(sentence.tokens[0].start) for sentence in gold.sentences]))
        metrics["segmentation_intra_sentential"] = Counts.of(in_gold - sentence_starts, in_predicted - sentence_starts)
    return metrics


def _boundary_decisions(gold: Document, predicted: Document) -> Counter[tuple[str, str]]:
    """A decision for each place but the first where either side starts a word, a token or an EDU."""
    chosen = [set(positions(document, document.boundaries)) for document in (gold, predicted)]
    places = chosen[0] | chosen[1]
    for document in (gold, predicted):
        starts = {word.start() for word in _WORD.finditer(document.prose)} | {token.start for token in document.tokens}
        visible = document.visible_offsets()
        places.update((bisect_left(visible, start), 0) for start in starts)
    names = ("none", "boundary")
    return Counter((names[place in chosen[0]], names[place in chosen[1]]) for place in places - {(0, 0)})


def positions(document: Document, boundaries: list[Boundary]) -> list[tuple[int, int]]:
    visible = document.visible_offsets()
    return [(bisect_left(visible, boundary.offset), boundary.word) for boundary in boundaries]


class Brackets:
    """A binarised tree as the two Parsevals see it. The filler between a forest's parts is no bracket."""

    def __init__(self, document: Document, labels: LabelMap, gold: "Brackets | None" = None) -> None:
        """A node that only joins whole parts of a `gold` forest is neither right nor wrong, and is left out too."""
        visible = document.visible_offsets()
        self.edus = [
            (bisect_left(visible, start), bisect_left(visible, end) - 1) for start, end in document.edu_offsets
        ]
        self.labels = labels
        self._document = document
        self.nodes: dict[Extent, Node] = {}
        self.inner: dict[Extent, Bracket] = {}
        """Original Parseval: every node that has children."""
        self.child: dict[Extent, Bracket] = {}
        """RST-Parseval: every node that has a parent."""
        self.parts: list[Extent] = []
        if document.relations.crossing:
            return
        tree = binarize(document.require_tree())
        if gold and len(gold.parts) > 1:
            self._unattach(tree, gold.parts)
        self._document = document.with_relations(tree=tree)
        for node in relation_nodes(tree):
            self.nodes[self.extent(node)] = node
            self.inner[self.extent(node)] = Bracket(node.nuclearity, labels(node.label), node.last - node.first + 1)
            for child in node.children:
                relation = SPAN if child.relation == SPAN else labels(child.relation)
                size = child.last - child.first + 1
                self.child[self.extent(child)] = Bracket("N" if child.nuclear else "S", relation, size)
        parts = parts_of(tree)
        self.parts = list(map(self.extent, parts))
        self.top_split: set[object] = {self.extent(part.children[0]) for part in parts if part.children}

    def _unattach(self, tree: Node, parts: list[Extent]) -> None:
        starts, ends = map(set, zip(*parts, strict=True))
        for node in tree.walk():
            if all(start in starts and end in ends for start, end in map(self.extent, node.children)):
                for child in node.children:
                    child.nuclear, child.relation = True, UNATTACHED

    def extent(self, node: Node) -> Extent:
        return self.edus[node.first][0], self.edus[node.last][1]

    def attachments(self) -> set[tuple[Extent, Extent | None, str | None]]:
        """Each EDU with its head and its relation. A root has neither, and a loose EDU is left out."""
        links = dependencies_of(self._document)
        heads = {link.head for link in links}
        return {
            (edu, None, None) if link.head is None else (edu, self.edus[link.head], self.labels(link.relation))
            for index, (edu, link) in enumerate(zip(self.edus, links, strict=True))
            if link.head is not None or index in heads or len(links) == 1
        }


def _by_aspect(gold: dict[Extent, Bracket], predicted: dict[Extent, Bracket]) -> dict[str, Counts]:
    return {aspect: Counts.of(_keys(gold, aspect), _keys(predicted, aspect)) for aspect in ASPECTS}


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
        in_band = ({key: side[key] for key in side if bands[key] == band} for side in (gold, predicted))
        counts.by_length[band] = _by_aspect(*in_band)


def _band(edu_count: int) -> str:
    return next((name for limit, name in _LENGTH_BANDS.items() if edu_count <= limit), LENGTH_BANDS[-1])
