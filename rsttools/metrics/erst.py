"""What a prediction gets right of eRST's layers: signals and secondary edges, keyed on characters as trees are."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rsttools.core.document import Document, Offsets, Signal
from rsttools.core.relations import LabelMap
from rsttools.core.signals import CONNECTIVES, MARKER, marked_relations
from rsttools.core.tree import Node, Span, binarize
from rsttools.metrics.counts import ASPECTS, Brackets, Counts, DocumentCounts, Extent
from rsttools.metrics.pairing import Pair


class _Edge(NamedTuple):
    source: Extent
    target: Extent
    relation: str


class _Signal(NamedTuple):
    relation: object
    """A node's extent and label, or a secondary edge."""
    type: str
    subtype: str
    characters: frozenset[int]


def add_counts(counts: Sequence[DocumentCounts], pairs: Sequence[Pair], labels: LabelMap) -> None:
    """Decided for the whole corpus, so that a document in which one side found nothing still counts."""
    sides = list(zip(*pairs, strict=True))
    if not all(any(d.signals or d.secondary_edges for d in side) and all(d.tree for d in side) for side in sides):
        return
    with_signals = all(any(document.signals for document in side) for side in sides)
    with_edges = any(document.secondary_edges for side in sides for document in side)
    for document_counts, pair in zip(counts, pairs, strict=True):
        gold, predicted = (_Layers(document, labels) for document in pair)
        if with_signals:
            _count_signals(document_counts, gold.signals, predicted.signals)
        if with_edges:
            for aspect in ASPECTS:
                keys = ([_edge_key(edge, aspect) for edge in side.edges] for side in (gold, predicted))
                document_counts.metrics[f"secondary_edges.{aspect}"] = _matches(*keys)


def _matches(gold: Iterable[object], predicted: Iterable[object]) -> Counts:
    """Repeats count, since one relation may have several signals of a type."""
    in_gold, in_predicted = Counter(gold), Counter(predicted)
    return Counts((in_gold & in_predicted).total(), in_gold.total(), in_predicted.total())


def _edge_key(edge: _Edge, aspect: str) -> object:
    ends = [edge.source, edge.target]
    directed, labelled = aspect in ("nuclearity", "full"), aspect in ("relation", "full")
    return *(ends if directed else sorted(ends)), labelled and edge.relation


def _count_signals(counts: DocumentCounts, gold: list[_Signal], predicted: list[_Signal]) -> None:
    def of_type(kind: str, key: Callable[[_Signal], object]) -> Counts:
        return _matches(*((key(signal) for signal in side if signal.type == kind) for side in (gold, predicted)))

    connectives = ({s.characters for s in side if s.type in CONNECTIVES} for side in (gold, predicted))
    counts.metrics["signals.connectives"] = Counts.of(*connectives)
    counts.metrics["signals.markers"] = of_type(MARKER, lambda signal: (signal.relation, signal.characters))
    for kind in {signal.type for signal in gold + predicted}:
        counts.by_signal[kind] = {
            "type": of_type(kind, lambda signal: (signal.relation, signal.subtype)),
            "tokens": of_type(kind, lambda signal: signal),
        }
    for aspect in ("type", "tokens"):
        counts.metrics[f"signals.{aspect}"] = Counts.total(parts[aspect] for parts in counts.by_signal.values())


class _Layers:
    def __init__(self, document: Document, labels: LabelMap) -> None:
        self.labels = labels
        self.visible = document.visible_offsets()
        self.brackets = Brackets(document, labels)
        self.marked = marked_relations(binarize(document.require_tree()))
        edges = {
            edge: _Edge(self._extent(edge.source), self._extent(edge.target), labels(edge.relation))
            for edge in document.secondary_edges
        }
        self.edges = list(edges.values())
        self.edge_between = {(edge.source, edge.target): scored for edge, scored in edges.items()}
        self.signals = [
            _Signal(self._relation(signal), signal.type, signal.subtype, self._characters(signal.tokens))
            for signal in document.signals
        ]

    def _extent(self, span: Span) -> Extent:
        return self.brackets.extent(Node(*span))

    def _characters(self, tokens: Iterable[Offsets]) -> frozenset[int]:
        ranges = (range(bisect_left(self.visible, start), bisect_left(self.visible, end)) for start, end in tokens)
        return frozenset(index for indexes in ranges for index in indexes)

    def _relation(self, signal: Signal) -> object:
        if signal.target:
            return self.edge_between.get((signal.source, signal.target))
        node = self.marked.get(signal.source)
        return node and (self.brackets.extent(node), self.labels(node.label))
