"""Reshaping and relabelling a document's tree, and knowing what a format would drop."""

from dataclasses import replace

from rsttools.core.document import HEAD, UPOS, XPOS, Document
from rsttools.core.relations import LabelMap
from rsttools.core.tree import Node, relabel, relations_in
from rsttools.formats.registry import Format
from rsttools.formats.tokens import conllu_marks

SIGNALS, EDGES, SYNTAX = "signals", "secondary edges", "tags and parses"


def labels_of(document: Document) -> set[str]:
    in_tree = relations_in(document.tree) if document.tree else set()
    return in_tree | {edge.relation for edge in document.secondary_edges}


def with_labels(document: Document, labels: LabelMap) -> Document:
    declared = ((labels(name), kind) for name, kind in document.declared_relations)
    return replace(
        document,
        tree=relabel(document.require_tree(), labels),
        secondary_edges=[edge._replace(relation=labels(edge.relation)) for edge in document.secondary_edges],
        declared_relations=list(dict.fromkeys(declared)),
    )


def with_shape(document: Document, tree: Node) -> Document:
    """The document with its tree reshaped, less the edges and signals of any node that has gone."""
    spans = {None, *(node.span for node in tree.walk())}
    return replace(
        document,
        tree=tree,
        secondary_edges=[edge for edge in document.secondary_edges if {edge.source, edge.target} <= spans],
        signals=[signal for signal in document.signals if {signal.source, signal.target} <= spans],
    )


def losses(before: Document, after: Document, format: Format) -> set[str]:
    """The annotation that `before` has and `after`, written in `format`, will not."""
    if not format.readable:
        return set()
    lost = set()
    if len(before.secondary_edges) > len(after.secondary_edges) * format.keeps("edges"):
        lost.add(EDGES)
    if len(before.signals) > len(after.signals) * format.keeps("signals"):
        lost.add(SIGNALS)
    if (not format.keeps("syntax") or before.tree != after.tree) and conllu_marks.has_signals(before):
        lost.add(SIGNALS)
    words = (word for token in before.tokens for word in token.words)
    if not format.keeps("syntax") and any(word[column] != "_" for word in words for column in (UPOS, XPOS, HEAD)):
        lost.add(SYNTAX)
    return lost
