"""The working copy that an edit changes: a document's relations, by their spans.

Spans nest, and that alone gives the structure, so an edit only says which spans there are. A relation has two parts.
A node with more children is a chain of relations, whose inner links are `flat`. Only a node that has no relation yet
may have more than two parts.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from rsttools.core.authors import MODEL, PERSON, Author
from rsttools.core.document import Boundary, Document, SecondaryEdge, Signal
from rsttools.core.errors import RstError
from rsttools.core.tree import (
    SPAN,
    UNLABELLED,
    Node,
    Span,
    binarize,
    forest_of,
    parts_of,
    with_one_nuclear_role,
)


class ImpossibleEdit(RstError):
    """Says why, to the annotator."""


class Relation(NamedTuple):
    nuclearity: str = "NN"
    label: str = UNLABELLED
    author: Author = PERSON
    probability: float | None = None
    label_probabilities: Mapping[str, float] | None = None
    grouped: bool = False
    """Whether a person has fixed the span of this relation of the model's."""
    flat: bool = False
    """Whether it is one node with its parent, as the rest of a list is."""
    second_label: str | None = None
    """Of the second nucleus, in a treebank that names the two differently."""
    signals: tuple[Signal, ...] = ()
    """Their sources are set when the document is made, so they follow the relation through any change."""
    origin: Span | None = None
    """Where it was before this edit, which tells a relation that has moved from one that is lost."""
    is_target: bool = False
    """Whether this edit builds on it."""

    @property
    def is_open(self) -> bool:
        """Whether it is only a span, with nothing said about its parts."""
        return self.label == UNLABELLED and self.nuclearity == "NN"

    @property
    def is_checked(self) -> bool:
        return not self.author.is_model and not self.is_open

    @property
    def persons_signals(self) -> tuple[Signal, ...]:
        return tuple(signal for signal in self.signals if not signal.author.is_model)

    @property
    def is_relied_on(self) -> bool:
        """Whether a person has made it, or something that refers to it. That alone does not accept it."""
        return not self.author.is_model or self.is_target or bool(self.author.comment or self.persons_signals)

    @property
    def is_kept(self) -> bool:
        """Whether the model has to leave it as it is."""
        return self.is_relied_on and not self.is_open

    @property
    def is_fixed(self) -> bool:
        """Whether the model has to keep its span."""
        return self.is_relied_on or self.grouped

    @property
    def is_list(self) -> bool:
        return self.nuclearity == "NN" and self.label != UNLABELLED


GROUP = Relation()
"""A span that a person has made."""
HOLE = Relation(author=MODEL)
"""A span that is left for the model to fill."""


def contains(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def crosses(one: Span, other: Span) -> bool:
    return one[0] < other[0] <= one[1] < other[1] or other[0] < one[0] <= other[1] < one[1]


def is_edu(span: Span) -> bool:
    return span[0] == span[1]


def named(span: Span) -> str:
    return f"EDU {span[0] + 1}" if is_edu(span) else f"EDUs {span[0] + 1}–{span[1] + 1}"


def with_comment(author: Author, comment: str) -> Author:
    """After any that is there already."""
    return author._replace(comment=f"{author.comment}\n{comment}" if author.comment else comment)


class Shape:
    """How a forest's spans nest, at one moment."""

    def __init__(self, relations: Mapping[Span, Relation], edu_count: int) -> None:
        self._relations = dict(relations)
        self.spans = sorted([*relations, *((edu, edu) for edu in range(edu_count))], key=lambda s: (s[0], -s[1]))
        """With the EDUs, parents first."""
        self.roots: list[Span] = []
        self.parts: dict[Span, list[Span]] = {span: [] for span in self.spans}
        self.parent: dict[Span, Span] = {}
        around: list[Span] = []
        for span in self.spans:
            while around and around[-1][1] < span[0]:
                around.pop()
            if around:
                self.parent[span] = around[-1]
                self.parts[around[-1]].append(span)
            else:
                self.roots.append(span)
            around.append(span)

    def above(self, span: Span) -> Iterator[Span]:
        while span in self.parent:
            span = self.parent[span]
            yield span

    def enclosing(self, span: Span) -> Span | None:
        """The smallest node that holds a range, which may be that node."""
        first = span[0], span[0]
        return next((node for node in (first, *self.above(first)) if contains(node, span)), None)

    def parts_in(self, span: Span) -> list[Span]:
        """A node's parts, or the largest nodes inside any other range."""
        if span in self.parts:
            return self.parts[span]
        inside = (node for node in self.spans if contains(span, node))
        return [node for node in inside if node not in self.parent or not contains(span, self.parent[node])]

    def is_satellite(self, span: Span) -> bool:
        parent = self.parent.get(span)
        if parent is None or self._relations[parent].nuclearity == "NN":
            return False
        return self._relations[parent].nuclearity == ("SN" if span[0] == parent[0] else "NS")

    def has_nucleus_in(self, span: Span, within: Span) -> bool:
        """Whether an EDU of `within` is reached from `span` through nuclei alone."""
        waiting = [span]
        while waiting:
            if contains(within, node := waiting.pop()):
                return True
            waiting += (part for part in self.parts[node] if not self.is_satellite(part))
        return False

    def is_flat(self, span: Span) -> bool:
        """A `flat` link is one node with its parent only while the two still fit together."""
        if is_edu(span) or span not in self.parent or not (own := self._relations[span]).flat:
            return False
        parent = self.parent[span]
        above = self._relations[parent]
        if own.author.is_model != above.author.is_model or own.author.is_disputed:
            return False
        if own.nuclearity != "NN":
            return above.nuclearity != "NN" and not self.is_satellite(span)
        return self.continues_list(span)

    def continues_list(self, span: Span) -> bool:
        """Whether it is a list that ends another of the same label."""
        if span not in self.parent:
            return False
        own, above = self._relations[span], self._relations[self.parent[span]]
        is_last = span[1] == self.parent[span][1]
        return is_last and own.is_list and above.is_list and own.label == (above.second_label or above.label)

    def whole(self, span: Span) -> Span:
        """The node that a flat link is in."""
        while span in self.parts and self.is_flat(span):
            span = self.parent[span]
        return span

    def links(self, span: Span) -> list[Span]:
        """A list's own span, and those of its flat links."""
        links = [span]
        while self.is_flat(rest := self.parts[links[-1]][-1]):
            links.append(rest)
        return links


class Forest:
    def __init__(self, document: Document, annotator: str | None = None) -> None:
        self.document, self.annotator = document, annotator
        self.boundaries = [list(same) for _, same in groupby(document.boundaries, lambda boundary: boundary.offset)]
        """For each EDU, its boundary, and any more that lie inside its first token."""
        self.relations: dict[Span, Relation] = {}
        self.notes: dict[int, Author] = {}
        """Comments on EDUs."""
        self.edges: list[SecondaryEdge] = list(document.secondary_edges)
        self.other_signals: list[Signal] = []
        """Those that mark no relation of the tree, but a secondary edge."""
        self.signals_deleted = document.relations.signals_deleted
        self.touched: list[Span] = []
        """Where the structure has changed, so that the model should think again."""
        self.remark = ""
        """For the annotator, if the edit is not quite the one that was asked for."""
        for part in document.relations.fragments or (parts_of(document.tree) if document.tree else []):
            self._read_nodes(part)
        self._read_signals(document.signals)

    def _read_nodes(self, root: Node) -> None:
        for node in root.walk():
            if not node.children:
                if node.author.comment:
                    self.notes[node.first] = node.author
            elif node.is_filler or len(node.children) > 2 and node.label == UNLABELLED and node.multinuclear:
                self.relations[node.span] = Relation(author=node.author, grouped=node.grouped)
            elif len(node.children) == 2:
                self._read_link(node)
            elif len(node.children) > 2:
                self._read_chain(node)

    def _read_chain(self, node: Node) -> None:
        ends = [replace(child, children=[]) for child in node.children]
        nested = with_one_nuclear_role(replace(node, children=ends))
        nodes = {inner.span for inner in nested.walk()}
        for link in binarize(nested).walk():
            if link.children:
                if link.span != node.span:
                    link.author = link.author._replace(comment=None, is_disputed=False)
                self._read_link(link, flat=link.span not in nodes)

    def _read_link(self, node: Node, flat: bool = False) -> None:
        left, right = node.children
        second_label = right.relation if left.nuclear and right.nuclear and right.relation != left.relation else None
        self.relations[node.span] = Relation(
            node.nuclearity,
            node.label,
            node.author,
            node.probability,
            node.label_probabilities,
            node.grouped,
            flat,
            second_label,
            origin=node.span,
        )
        # In unfinished work, a relation may skip EDUs that are still loose. They wait beside the nucleus.
        if left.last + 1 < right.first:
            self.relations[(left.first, right.first - 1) if left.nuclear else (left.last + 1, right.last)] = GROUP

    def _read_signals(self, signals: list[Signal]) -> None:
        if not signals:
            return
        shape, marking = self.shape(), defaultdict(list)
        for signal in signals:
            holder = shape.parent.get(signal.source)
            if signal.target or not holder or self.relations[holder].is_open:
                self.other_signals.append(signal)
            elif signal.source[0] == holder[0] and shape.continues_list(holder):
                # A member's signal marks its link to the one before.
                marking[shape.parent[holder]].append(signal)
            else:
                marking[holder].append(signal)
        for span, own in marking.items():
            self.change(span, signals=tuple(own))

    @property
    def edu_count(self) -> int:
        return len(self.boundaries)

    @property
    def signature(self) -> Author:
        return Author(checked_by=self.annotator)

    def signed(self, old: Author) -> Author:
        """The annotator in the place of an earlier author, whose comment stays."""
        return Author(checked_by=self.annotator, comment=old.comment)

    def sign(self, span: Span) -> None:
        author = self.signed(self.relations[span].author)
        self.change(span, author=author, probability=None, label_probabilities=None, grouped=False)

    def shape(self) -> Shape:
        return Shape(self.relations, self.edu_count)

    def change(self, span: Span, **changes: object) -> None:
        self.relations[span] = self.relations[span]._replace(**changes)  # type: ignore[arg-type]

    def check_boundary(self, edu: int) -> None:
        """The text's start is no choice, so it goes with the end of the first EDU."""
        for own in (0, 1) if edu == 1 else (edu,):
            if own < self.edu_count and not (old := self.boundaries[own][0].author).is_settled:
                self.boundaries[own] = [
                    Boundary(b.offset, b.word, None, self.signed(old)) for b in self.boundaries[own]
                ]

    def fix(self, span: Span) -> None:
        """Make a range that crosses no node into one that the model has to keep."""
        if not is_edu(span) and self.relations.setdefault(span, GROUP).author.is_model:
            self.change(span, grouped=True)

    def reopen(self, span: Span) -> None:
        """Take the relation out of a node, and leave its span."""
        old = self.relations[span]
        self.relations[span] = Relation(
            author=old.author._replace(checked_by=None, is_disputed=False), grouped=old.grouped
        )
        self.touched.append(span)

    def move_spans(self, moved: Callable[[Span], Span]) -> None:
        """Give every node a new span. Where two get the same, the inner one stays, and an EDU is innermost."""
        relations: dict[Span, Relation] = {}
        for span in sorted(self.relations, key=lambda span: span[1] - span[0]):
            if (new := moved(span)) in relations:
                relations[new] = relations[new]._replace(flat=relations[new].flat and self.relations[span].flat)
            elif not is_edu(new):
                relations[new] = self.relations[span]
        self.relations = relations
        self.touched = list(map(moved, self.touched))
        # Where two edges get the same ends, one stays, a person's if possible: a signal could not tell them apart.
        ranked = sorted(self.edges, key=lambda edge: not edge.author.is_model)
        kept = set({(moved(edge.source), moved(edge.target)): edge[:2] for edge in ranked}.values())
        self.edges = [e._replace(source=moved(e.source), target=moved(e.target)) for e in self.edges if e[:2] in kept]
        self.other_signals = [
            signal._replace(source=moved(signal.source), target=signal.target and moved(signal.target))
            for signal in self.other_signals
            if not signal.target or signal[:2] in kept
        ]

    def edges_between(self, source: Span, target: Span) -> list[SecondaryEdge]:
        return [edge for edge in self.edges if edge[:2] == (source, target)]

    def fixed_spans(self, shape: Shape) -> set[Span]:
        """Those that a person's work depends on."""
        fixed = {span for span, relation in self.relations.items() if relation.is_fixed}
        fixed.update(part for span, own in self.relations.items() if own.is_kept for part in shape.parts[span])
        marks: list[SecondaryEdge | Signal] = [*self.edges, *self.other_signals]
        fixed.update(end for mark in marks if not mark.author.is_model for end in (mark.source, mark.target) if end)
        return fixed & self.relations.keys()

    def tidy(self) -> None:
        """Reopen each relation that no longer has two parts."""
        for span, parts in self.shape().parts.items():
            if len(parts) > 2 and not self.relations[span].is_open:
                self.reopen(span)

    def signals(self, shape: Shape) -> list[tuple[Span, int, Signal]]:
        """Each on its satellite or later nucleus, after the span of the relation that holds it and its place there."""
        ends = self._edge_ends()
        found = []
        for span, relation in self.relations.items():
            for place, signal in enumerate(relation.signals):
                source = shape.parts[span][0 if relation.nuclearity == "SN" else 1]
                if shape.is_flat(source) and source not in ends:
                    source = shape.parts[source][0]
                found.append((span, place, signal._replace(source=source)))
        return found

    def _edge_ends(self) -> set[Span]:
        return {end for edge in self.edges for end in (edge.source, edge.target)}

    def to_document(self) -> Document:
        shape = self.shape()
        ends = self._edge_ends()
        nodes: dict[Span, Node] = {}
        for span in reversed(shape.spans):
            if is_edu(span):
                nodes[span] = Node(*span, author=self.notes.get(span[0], PERSON))
                continue
            relation, children = self.relations[span], []
            author = relation.author
            for index, part in enumerate(shape.parts[span]):
                if shape.is_flat(part) and part not in ends:
                    link = nodes.pop(part)
                    children += link.children
                    if link.author.comment:
                        author = with_comment(author, link.author.comment)
                else:
                    children.append(_in_role(nodes[part], relation, index))
            probabilities = relation.probability, relation.label_probabilities
            nodes[span] = Node(*span, children, True, SPAN, *probabilities, author, relation.grouped)

        edges = [e for e in self.edges if e.source != e.target and e.source in nodes and e.target in nodes]
        linked = {(edge.source, edge.target) for edge in edges}
        others = [s for s in self.other_signals if ((s.source, s.target) in linked if s.target else s.source in nodes)]
        signals = [signal for _, _, signal in self.signals(shape)] + others
        has_tree = self.relations or self.notes or edges or signals or self.edu_count == 1
        boundaries = [boundary for same in self.boundaries for boundary in same]
        return self.document.with_boundaries(boundaries).with_relations(
            tree=forest_of([nodes[root] for root in shape.roots]) if has_tree else None,
            secondary_edges=edges,
            signals=sorted(signals, key=lambda signal: (signal.source, signal.target or (), signal.tokens)),
            signals_deleted=self.signals_deleted,
            declared=self.document.relations.declared,
        )

    def starts(self) -> list[int]:
        """Each EDU's offset, and then the text's length."""
        return [*(same[0].offset for same in self.boundaries), len(self.document.text)]

    def edu_at(self, offset: int) -> int | None:
        return next((edu for edu, (start, end) in enumerate(pairwise(self.starts())) if start <= offset < end), None)


def _in_role(node: Node, relation: Relation, index: int) -> Node:
    if relation.nuclearity == "NN":
        node.relation = relation.second_label if index and relation.second_label else relation.label
    elif relation.nuclearity[index] == "S":
        node.nuclear, node.relation = False, relation.label
    return node
