"""What is counted in each document. An excerpt adds to its source's tally what no other excerpt has."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rsttools.core.document import Document, Signal
from rsttools.core.excerpt_ids import Repeats, excerpt_origin
from rsttools.core.signals import CONNECTIVES, signals_by_relation, words_of
from rsttools.core.tree import Span, relation_nodes
from rsttools.query.edu_places import EduPlaces, count_words
from rsttools.query.relations import binary_tree, edu_depths

SUBJECTS = ("relations", "nuclearity", "depth", "edus", "signals", "subtypes", "connectives")
SIGNAL_SUBJECTS = SUBJECTS[-3:]
NUMERIC_SUBJECTS = ("depth", "edus")
NO_VALUE = "(none)"

Label = str | int


class Kind(NamedTuple):
    """A label, and where a grouping asks for them, the level and the relation that it goes with."""

    label: Label
    level: str | None = None
    relation: str | None = None


class _Item(NamedTuple):
    span: Span
    kind: Kind
    probabilities: Mapping[str, float] | None = None


@dataclass(slots=True)
class Tally:
    id: str
    folder: str | None
    meta: Mapping[str, Any]
    words: int = 0
    counts: Counter[Kind] = field(default_factory=Counter)
    expected: dict[Kind, float] = field(default_factory=dict)


class Tallies:
    def __init__(self, of: str, by_level: bool, by_relation: bool) -> None:
        self.of, self._by_level, self._by_relation = of, by_level, by_relation
        self.documents: list[Tally] = []
        self.has_probabilities = False
        self._sources: dict[str, Tally] = {}
        self._repeats = Repeats()
        self._spellings: dict[str, str] = {}
        self._kinds: dict[Kind, Kind] = {}

    def add(self, document: Document) -> None:
        items, origin = list(self._items(document)), excerpt_origin(document)
        tally = self._tally_for(document, origin)
        copies: Counter[object] = Counter()
        for span, kind, probabilities in items:
            # An EDU's depth differs between excerpts, and the first has it nearest to the truth.
            identity = None if self.of == "depth" else kind
            copies[span, identity] += 1
            if self._repeats.is_new(origin, span, identity, copies[span, identity]):
                tally.counts[self._shared(kind)] += 1
                self.has_probabilities |= bool(probabilities)
                shares: Mapping[Any, float] = probabilities or {kind.label: 1}
                total = sum(shares.values())
                for label, share in shares.items():
                    own = self._shared(kind._replace(label=label))
                    tally.expected[own] = tally.expected.get(own, 0) + share / total
        if origin is None:
            tally.words = count_words(document.prose)
        else:
            edus = enumerate(document.edus)
            tally.words += sum(count_words(text) for edu, text in edus if self._repeats.is_new(origin, (edu, edu)))

    def _tally_for(self, document: Document, origin: tuple[str, int] | None) -> Tally:
        if origin and origin[0] in self._sources:
            return self._sources[origin[0]]
        file = document.source or (None if document.origin.read_from == "stdin" else document.origin.read_from)
        folder = file and posixpath.normpath(posixpath.dirname(file.replace("\\", "/")))
        self.documents.append(Tally(origin[0] if origin else document.id, folder, document.meta))
        if origin:
            self._sources[origin[0]] = self.documents[-1]
        return self.documents[-1]

    def _shared(self, kind: Kind) -> Kind:
        """One object for all documents, in the letter case that was met first."""
        if kind not in self._kinds:
            label = self._spelled(kind.label) if isinstance(kind.label, str) else kind.label
            self._kinds[kind] = Kind(label, kind.level, kind.relation and self._spelled(kind.relation))
        return self._kinds[kind]

    def _spelled(self, label: str) -> str:
        return self._spellings.setdefault(label.casefold(), label)

    def _items(self, document: Document) -> Iterator[_Item]:
        if self.of in NUMERIC_SUBJECTS:
            is_depth = self.of == "depth"
            values = edu_depths(document.require_tree()) if is_depth else map(count_words, document.require_edus())
            yield from (_Item((edu, edu), Kind(value)) for edu, value in enumerate(values))
            return
        tree = binary_tree(document)
        if self.of in SIGNAL_SUBJECTS:
            yield from self._signals(document)
            return
        places = EduPlaces(document) if self._by_level else None
        for node in relation_nodes(tree):
            level = places.level(node) if places else None
            relation = node.label if self._by_relation else None
            if self.of == "relations":
                yield _Item(node.span, Kind(node.label, level), node.label_probabilities)
            else:
                yield _Item(node.span, Kind(node.nuclearity, level, relation))

    def _signals(self, document: Document) -> Iterator[_Item]:
        signals = document.signals
        if self.of == "connectives":
            signals = [signal for signal in signals if signal.type in CONNECTIVES and signal.tokens]

        def label(signal: Signal) -> str:
            if self.of == "connectives":
                return words_of(signal, document).lower()
            return signal.type if self.of == "signals" else signal.subtype

        if not self._by_relation:
            yield from (_Item(signal.source, Kind(label(signal))) for signal in signals)
            return
        tree = binary_tree(document)
        in_tree, of_edges = signals_by_relation(signals, tree), defaultdict(list)
        for signal in signals:
            of_edges[signal[:2]].append(signal)
        marked = [(node.span, node.label, in_tree.get(node.span, [])) for node in relation_nodes(tree)]
        marked += [(edge.source, edge.relation, of_edges[edge[:2]]) for edge in document.secondary_edges]
        for span, relation, own in marked:
            yield from (_Item(span, Kind(name, None, relation)) for name in list(map(label, own)) or [NO_VALUE])
