"""Reshaping and relabelling a document's tree."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from rsttools.core import tree as trees
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.relations import COMMON, GUM, RSTDT, LabelMap, label_map
from rsttools.core.tree import Node, relabel, relations_in
from rsttools.text.language import other_language

log = logging.getLogger(__name__)


class Converter:
    """Changes a stream's documents one by one, and gathers what to warn of once at its end."""

    def __init__(
        self,
        *,
        binarize: bool = False,
        nary: bool = False,
        labels: str = "fine",
        relations: Sequence[tuple[str, str]] | None = None,
    ) -> None:
        if binarize and nary:
            raise ConfigError("binarize and nary undo each other, so give only one")
        self.reshape = trees.binarize if binarize else trees.to_nary if nary else None
        self.labels = labels
        self.table = None if labels == "coarse" else label_map(labels)
        self.relations = relations
        self.undeclared: set[str] = set()
        self.unmapped: set[str] = set()

    def convert(self, document: Document) -> Document:
        if not document.prose.strip():
            return document
        if self.reshape:
            document = with_shape(document, self.reshape(document.require_tree()))
        if self.labels != "fine":
            document = with_labels(document, self._table_for(document))
        if self.relations is not None:
            document = document.with_relations(declared=list(self.relations), model_inventory=[])
            self.undeclared |= labels_of(document) - {name for name, _ in self.relations}
        return document

    def convert_all(self, documents: Iterable[Document]) -> Iterator[Document]:
        yield from map(self.convert, documents)
        self.warn()

    def _table_for(self, document: Document) -> LabelMap:
        """The first document with any labels chooses the run's table. Both sets of classes take every known label."""
        try:
            table = self.table or label_map_for(self.labels, [document])
        except DataError as error:
            raise document.error(error.cause) from error
        if not self.table and labels_of(document):
            self.table = table = COMMON if table is GUM else table
        self.unmapped.update(table.unknown(labels_of(document)))
        return table

    def warn(self) -> None:
        if self.unmapped:
            unmapped = ", ".join(sorted(self.unmapped))
            log.warning("%s has no class for these labels, which stay as they are: %s", self.labels, unmapped)
        if self.undeclared:
            undeclared = ", ".join(sorted(self.undeclared))
            log.warning("the list of relations lacks these labels of the trees, which are declared too: %s", undeclared)


def labels_of(document: Document) -> set[str]:
    in_tree = relations_in(document.tree) if document.tree else set()
    crossing = {link.relation for link in document.relations.crossing if link.head is not None}
    return in_tree | crossing | {edge.relation for edge in document.secondary_edges}


def label_map_for(name: str, documents: Sequence[Document]) -> LabelMap:
    """The map that `--labels` names. A short German text may use only labels that RST-DT has too, so look further."""
    labels = {label for document in documents for label in labels_of(document)}
    declared = {label for document in documents for label, _ in document.relations.declared}
    table = label_map(name, labels, declared)
    if name == "coarse" and table is RSTDT and not COMMON.unknown(labels) and not all(map(_is_english, documents)):
        return COMMON
    return table


def _is_english(document: Document) -> bool:
    return (document.language or other_language(document.prose, "en") or "en").partition("-")[0] == "en"


def with_labels(document: Document, labels: LabelMap) -> Document:
    declared = ((labels(name), kind) for name, kind in document.relations.declared)
    return document.with_relations(
        tree=None if document.relations.crossing else relabel(document.require_tree(), labels),
        crossing=[link._replace(relation=labels(link.relation)) for link in document.relations.crossing],
        rels_rows=[
            row | {"orig_label": labels(row.get("orig_label") or row["label"])} for row in document.relations.rels_rows
        ],
        secondary_edges=[edge._replace(relation=labels(edge.relation)) for edge in document.secondary_edges],
        declared=list(dict.fromkeys(declared)),
        model_inventory=[(labels(name), kind) for name, kind in document.relations.model_inventory],
    )


def with_shape(document: Document, tree: Node) -> Document:
    """The document with its tree reshaped, less the edges and signals of any node that has gone."""
    spans = {None, *(node.span for node in tree.walk())}
    # When a list is flattened, the signal of its later members together passes to the first of them.
    heirs = {
        n.span: n.children[0].span for n in document.require_tree().walk() if n.multinuclear and n.span not in spans
    }
    signals = (s if s.target else s._replace(source=heirs.get(s.source, s.source)) for s in document.signals)
    return document.with_relations(
        tree=tree,
        secondary_edges=[edge for edge in document.secondary_edges if {edge.source, edge.target} <= spans],
        signals=[signal for signal in signals if {signal.source, signal.target} <= spans],
    )
