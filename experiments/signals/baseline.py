"""Signals without a network: a word list, the nearest relation that suits each word, and each label's usual types."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rsttools.core.document import Document, Offsets, Signal
from rsttools.core.signals import CONNECTIVES, MARKER, ORPHAN, signals_by_relation, words_of
from rsttools.core.tree import Node, binarize, relation_nodes
from rsttools.formats.word_numbers import WordNumbers

_LONGEST_CONNECTIVE = 4
_USUAL = 0.4
_SUITABLE = 0.05


def _phrases(document: Document) -> Iterator[tuple[str, tuple[Offsets, ...]]]:
    """In text order, and the longest first."""
    words = WordNumbers(document).words
    for first in range(len(words)):
        for end in range(min(first + _LONGEST_CONNECTIVE, len(words)), first, -1):
            yield document.text[words[first][0] : words[end - 1][1]].lower(), tuple(words[first:end])


def _source(relation: Node) -> tuple[int, int]:
    return relation.children[relation.nuclearity != "SN"].span


class Baseline:
    def __init__(self, train: Sequence[Document]) -> None:
        marking = Counter(words_of(s, d).lower() for d in train for s in d.signals if s.type in CONNECTIVES)
        occurring = Counter(phrase for d in train for phrase, _ in _phrases(d) if phrase in marking)
        self.connectives = {phrase for phrase, count in occurring.items() if marking[phrase] >= _USUAL * count}
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        nodes: Counter[str] = Counter()
        kinds: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for document in train:
            tree = binarize(document.require_tree())
            signals = signals_by_relation(document.signals, tree)
            for node in relation_nodes(tree):
                own = signals.get(node.span, [])
                nodes[node.label] += 1
                kinds[node.label].update({(s.type, s.subtype) for s in own if s.type != MARKER})
                for marker in (signal for signal in own if signal.type == MARKER):
                    self.labels[words_of(marker, document).lower()][node.label] += 1
        self.usual = {label: [k for k, n in kinds[label].items() if n >= _USUAL * nodes[label]] for label in nodes}

    def predict(self, document: Document) -> Document:
        tree = binarize(document.require_tree())
        nodes = list(relation_nodes(tree))
        signals = [Signal(_source(n), None, *kind, ()) for n in nodes for kind in self.usual.get(n.label, [])]
        starts = [start for start, _ in document.edu_offsets]
        done = 0
        for phrase, words in _phrases(document):
            if phrase in self.connectives and words[0][0] >= done and nodes:
                done, edu, labels = words[-1][1], bisect_right(starts, words[0][0]) - 1, self.labels[phrase]
                above = [node for node in reversed(nodes) if node.first <= edu <= node.last]
                suitable = [node for node in above if labels[node.label] > _SUITABLE * labels.total()]
                kind = MARKER if suitable else ORPHAN
                signals.append(Signal(_source((suitable or above)[0]), None, kind, kind, words))
        return document.with_relations(tree=tree, signals=signals, secondary_edges=[])
