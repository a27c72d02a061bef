"""Fitting a model's signals to the document as its owner has it."""

import re
from bisect import bisect_right

from rsttools.core.analysis import Analysis
from rsttools.core.document import Document, Signal
from rsttools.core.signals import marked_relations
from rsttools.core.tree import binarize
from rsttools.text.spacing import is_tokenized

LIKELY = 0.5
"""A secondary edge that is less probable is more often wrong than right."""


def with_signals(document: Document, analysis: Analysis, min_edge_probability: float) -> Document:
    """A relation or a secondary edge that has signals already keeps them, and gets no more."""
    tree = document.require_tree()
    marked = marked_relations(binarize(tree))
    spans = {node.span for node in tree.walk() if not node.is_filler}
    taken = {marked[s.source].span for s in document.signals if not s.target and s.source in marked}
    old_edges = {edge[:2] for edge in document.secondary_edges}
    likely = (edge for edge in analysis.secondary_edges if (edge.probability or 0) >= min_edge_probability)
    edges = [edge for edge in likely if spans >= set(edge[:2]) and edge[:2] not in old_edges]
    new_edges = {edge[:2] for edge in edges}

    signals = [signal for signal in analysis.signals if signal[:2] in new_edges]
    for signal in analysis.signals:
        if not signal.target and (relation := marked[signal.source]).span not in taken and not relation.is_filler:
            # If the tree groups a list's later members, it is the group that carries the relation.
            later = relation.children[1].span
            source = later if relation.multinuclear and later in spans else signal.source
            if source in spans:
                signals.append(signal._replace(source=source))
    if is_tokenized(document.text):
        signals = _on_whole_words(signals, document)
    signals.sort(key=lambda signal: (signal.source, signal.target or ()))
    return document.with_relations(
        signals=document.signals + signals,
        secondary_edges=document.secondary_edges + edges,
        rels_rows=[] if edges else document.relations.rels_rows,
    )


def _on_whole_words(signals: list[Signal], document: Document) -> list[Signal]:
    """A treebank's tokens are its words, even where our tokenizer would cut them."""
    word = re.compile(r"\S+")
    words = [match.span() for edu in document.edu_offsets for match in word.finditer(document.text, *edu)]
    starts = [start for start, _ in words]
    return [
        signal._replace(tokens=tuple(dict.fromkeys(words[bisect_right(starts, a) - 1] for a, _ in signal.tokens)))
        for signal in signals
    ]
