"""What is counted in each document. An excerpt adds to its source's tally what no other excerpt has."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rsttools.core.document import Document, Signal
from rsttools.core.excerpt_ids import Repeats, excerpt_origin
from rsttools.core.relations import is_multinuclear_name
from rsttools.core.signals import CONNECTIVES, signals_by_relation, words_of
from rsttools.core.tree import Span, relation_nodes
from rsttools.query.edu_places import UNSPACED_CHARACTER, WORD, EduPlaces
from rsttools.query.relations import binary_tree, edu_depths
from rsttools.query.schemes import Usage

SUBJECTS = ("relations", "nuclearity", "depth", "edus", "signals", "subtypes", "connectives")
SIGNAL_SUBJECTS = SUBJECTS[-3:]
NUMERIC_SUBJECTS = ("depth", "edus")
NO_VALUE = "(none)"

Label = str | int

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Kind(NamedTuple):
    """A label, and where a grouping asks for them, the level and the relation that it goes with."""

    label: Label
    level: str | None = None
    relation: str | None = None


class _Item(NamedTuple):
    span: Span
    kind: Kind
    probabilities: Mapping[str, float] | None = None


@dataclass(slots=True, eq=False)
class Tally:
    id: str
    folder: str | None
    meta: Mapping[str, Any]
    words: int
    unit: str
    """What most of its words are: `words`, or `characters` in a script with no spaces."""
    text_hash: int = 0
    counts: Counter[Kind] = field(default_factory=Counter)
    expected: dict[Kind, float] = field(default_factory=dict)
    language: str | None = None
    format: str | None = None
    model: str | None = None
    traits: frozenset[str] = frozenset()
    """What the document has, such as `signals` or `paragraphs`."""
    usage: Usage | None = None
    checked: "Tally | None" = None
    """Of the tree that a person has finished, if the document is in the checked sample."""
    weight: float = 1.0
    """If so, in proportion to the number of documents that it stands for."""

    def value_of(self, key: str) -> Any:
        """The metadata wins over a built-in key."""
        return self.meta.get(key, getattr(self, key) if key in ("folder", "language") else None)


def words_in(text: str) -> list[str]:
    """Those with a letter or a digit, so that a tokenised text has no more for its punctuation."""
    return list(
        filter(_LETTER_OR_DIGIT.search, WORD.findall(text) if UNSPACED_CHARACTER.search(text) else text.split())
    )


class Tallier:
    def __init__(self, of: str, by_level: bool, by_relation: bool, needs_satellite: bool = False) -> None:
        self._needs_satellite = needs_satellite
        self.of, self._by_level, self._by_relation = of, by_level, by_relation
        self.excerpted: dict[str, Tally] = {}
        """The tallies of the documents of which only excerpts have come."""
        self._repeats = Repeats()
        self._spellings: dict[str, str] = {}
        self._kinds: dict[Kind, Kind] = {}

    def tally(self, document: Document, spans: Collection[Span] | None = None) -> Tally:
        """Given `spans`, only the relations of those nodes count."""
        items, origin = list(self._items(document, spans)), excerpt_origin(document)
        tally = self._tally_for(document, origin)
        copies: Counter[object] = Counter()
        for span, kind, probabilities in items:
            # An EDU's depth differs between excerpts, and the first has it nearest to the truth.
            identity = None if self.of == "depth" else kind
            copies[span, identity] += 1
            if self._repeats.is_new(origin, span, identity, copies[span, identity]):
                tally.counts[self._shared(kind)] += 1
                shares: Mapping[Any, float] = probabilities or {kind.label: 1}
                if self._needs_satellite and probabilities:
                    shares = {name: p for name, p in shares.items() if not is_multinuclear_name(name)} or {
                        kind.label: 1
                    }
                total = sum(shares.values())
                for label, share in shares.items():
                    own = self._shared(kind._replace(label=label))
                    tally.expected[own] = tally.expected.get(own, 0) + share / total
        return tally

    def _tally_for(self, document: Document, origin: tuple[str, int] | None) -> Tally:
        file = document.source or (None if document.origin.read_from == "stdin" else document.origin.read_from)
        folder = file and posixpath.normpath(posixpath.dirname(file.replace("\\", "/")))
        if origin:
            return self.excerpted.setdefault(origin[0], Tally(origin[0], folder, document.meta, 0, "words"))
        words = words_in(document.prose)
        characters = sum(1 for word in words if UNSPACED_CHARACTER.match(word))
        unit = "characters" if characters > len(words) / 2 else "words"
        return Tally(document.id, folder, document.meta, len(words), unit, hash("".join(document.prose.split())))

    def _shared(self, kind: Kind) -> Kind:
        """One object for all documents, in the letter case that was met first."""
        if kind not in self._kinds:
            label = self._spelled(kind.label) if isinstance(kind.label, str) else kind.label
            self._kinds[kind] = Kind(label, kind.level, kind.relation and self._spelled(kind.relation))
        return self._kinds[kind]

    def _spelled(self, label: str) -> str:
        return self._spellings.setdefault(label.casefold(), label)

    def _items(self, document: Document, spans: Collection[Span] | None) -> Iterator[_Item]:
        if self.of in NUMERIC_SUBJECTS:
            if self.of == "depth":
                values = edu_depths(document.require_tree())
            else:
                values = [len(words_in(edu)) for edu in document.require_edus()]
            yield from (_Item((edu, edu), Kind(value)) for edu, value in enumerate(values))
            return
        tree = binary_tree(document)
        if self.of in SIGNAL_SUBJECTS:
            yield from self._signals(document, spans)
            return
        places = EduPlaces(document) if self._by_level else None
        for node in relation_nodes(tree):
            if spans is not None and node.span not in spans:
                continue
            level = places.level(node) if places else None
            if self.of == "relations":
                yield _Item(node.span, Kind(node.label, level), node.label_probabilities)
            else:
                yield _Item(node.span, Kind(node.nuclearity, level, node.label if self._by_relation else None))

    def _signals(self, document: Document, spans: Collection[Span] | None) -> Iterator[_Item]:
        signals = document.signals
        if self.of == "connectives":
            signals = [signal for signal in signals if signal.type in CONNECTIVES and signal.tokens]

        def label(signal: Signal) -> str:
            if self.of == "connectives":
                return words_of(signal, document).lower()
            return signal.type if self.of == "signals" else signal.subtype

        if spans is None and not self._by_relation:
            yield from (_Item(signal.source, Kind(label(signal))) for signal in signals)
            return
        tree = binary_tree(document)
        in_tree, of_edges = signals_by_relation(signals, tree), defaultdict(list)
        for signal in signals:
            of_edges[signal[:2]].append(signal)
        marked = [(node.span, node.label, in_tree.get(node.span, [])) for node in relation_nodes(tree)]
        if spans is None:
            marked += [(edge.source, edge.relation, of_edges[edge[:2]]) for edge in document.secondary_edges]
        else:
            marked = [relation for relation in marked if relation[0] in spans]
        for span, relation, own in marked:
            if self._by_relation:
                yield from (_Item(span, Kind(name, None, relation)) for name in list(map(label, own)) or [NO_VALUE])
            else:
                yield from (_Item(span, Kind(label(signal))) for signal in own)
