"""RST trees over numbered EDUs. Nothing here recurses, since real trees get thousands of levels deep."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from rsttools.core.authors import MODEL, PERSON, Author

SPAN = "span"
UNATTACHED = "unattached"
"""Holds the parts of a forest together where one tree is needed. It is no relation."""
UNLABELLED = "unlabelled"
"""Joins two nodes whose relation nobody has named yet. It is no relation either."""
NOT_RELATIONS = frozenset({SPAN, UNATTACHED, UNLABELLED})

Span = tuple[int, int]
"""The first and last EDU of a node, counted from 0."""


@dataclass(eq=False, slots=True)
class Node:
    """A span of EDUs. `nuclear` and `relation` give its role in its parent, as in a `.dis` file."""

    first: int
    last: int
    children: list[Node] = field(default_factory=list, repr=False)
    nuclear: bool = True
    relation: str = SPAN
    probability: float | None = None
    """The parser's confidence in `label` and `nuclearity`."""
    label_probabilities: Mapping[str, float] | None = field(default=None, repr=False)
    """The parser's distribution over the relations that may join the children, supposing that they are right."""
    author: Author = field(default=PERSON, repr=False)
    """Of the relation between the children. A leaf's can only hold a comment."""
    grouped: bool = field(default=False, repr=False)
    """Whether a person has fixed its span, though its relation may still be the model's."""

    @property
    def span(self) -> Span:
        return self.first, self.last

    @property
    def nuclearity(self) -> str:
        """The children's roles: `NS`, `SN` or `NN` in a binary tree."""
        return "".join("N" if child.nuclear else "S" for child in self.children)

    @property
    def label(self) -> str:
        """The relation that holds between the children of an inner node of a binary tree. A leaf's is empty."""
        if not self.children:
            return ""
        return next((child for child in self.children if not child.nuclear), self.children[0]).relation

    @property
    def multinuclear(self) -> bool:
        return len(self.children) > 1 and all(child.nuclear for child in self.children)

    @property
    def is_filler(self) -> bool:
        """Whether it only holds parts of a forest together."""
        return self.label == UNATTACHED

    def walk(self) -> Iterator[Node]:
        """Every node, parents first and left to right."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def walk_with_depth(self) -> Iterator[tuple[Node, int]]:
        stack = [(self, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack.extend((child, depth + 1) for child in reversed(node.children))

    def walk_up(self) -> Iterator[Node]:
        """Every node, children before their parent."""
        return reversed(list(self.walk()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and _outline(self) == _outline(other)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickled and copied as a flat list, since both would otherwise recurse."""
        return unflattened, ([(n.first, n.last, len(n.children), *_annotation(n)) for n in self.walk_up()],)


_annotation = attrgetter("nuclear", "relation", "probability", "label_probabilities", "author", "grouped")


def unflattened(rows: list[tuple[Any, ...]]) -> Node:
    stack: list[Node] = []
    for first, last, child_count, *annotation in rows:
        stack.append(Node(first, last, [stack.pop() for _ in range(child_count)], *annotation))
    return stack[0]


class Dependency(NamedTuple):
    """An EDU's link to its head, which is None for a root."""

    head: int | None
    relation: str = SPAN
    multinuclear: bool = False
    height: int | None = 0


def _outline(tree: Node) -> list[tuple[Span, bool, str]]:
    return [(node.span, node.nuclear, node.relation) for node in tree.walk()]


class Split(NamedTuple):
    """How a span divides in two: `after` is the last EDU of the left part."""

    after: int
    nuclearity: str
    relation: str
    probability: float | None = None
    label_probabilities: Mapping[str, float] | None = None


def parent_of(children: list[Node], author: Author = PERSON) -> Node:
    return Node(children[0].first, children[-1].last, children, author=author)


def join(left: Node, right: Node, nuclearity: str, relation: str, author: Author = PERSON) -> Node:
    """A parent for two neighbours, which are given their roles in it."""
    for child, role in zip((left, right), nuclearity, strict=True):
        child.nuclear = role == "N"
        child.relation = relation if role == "S" or nuclearity == "NN" else SPAN
    return parent_of([left, right], author)


def forest_of(parts: list[Node]) -> Node:
    """One tree that stands for neighbouring trees with no relation between them."""
    if len(parts) == 1:
        return parts[0]
    return parent_of([replace(part, nuclear=True, relation=UNATTACHED) for part in parts])


def parts_of(tree: Node) -> list[Node]:
    """The trees of a forest, in text order. A finished tree has one part."""
    parts, stack = [], [tree]
    while stack:
        node = stack.pop()
        if node.is_filler:
            stack += reversed(node.children)
        else:
            parts.append(replace(node, relation=SPAN) if node.relation == UNATTACHED else node)
    return parts


def relation_nodes(tree: Node) -> Iterator[Node]:
    """The nodes that relate their children, parents first."""
    return (node for node in tree.walk() if node.children and node.label not in (UNATTACHED, UNLABELLED))


def from_splits(edu_count: int, splits: Mapping[Span, Split]) -> Node:
    nodes = {(edu, edu): Node(edu, edu) for edu in range(edu_count)}
    for first, last in sorted(splits, key=lambda span: span[1] - span[0]):
        split = splits[first, last]
        author = PERSON if split.probability is None else MODEL
        node = join(nodes[first, split.after], nodes[split.after + 1, last], split.nuclearity, split.relation, author)
        node.probability, node.label_probabilities = split.probability, split.label_probabilities
        nodes[first, last] = node
    return nodes[0, edu_count - 1]


def fault(node: Node) -> str | None:
    """Why a node and its children are no part of an RST tree, if they aren't."""
    children = node.children
    if not children:
        return None if node.first == node.last else "has no children"
    if any(left.last + 1 != right.first for left, right in pairwise(children)):
        return "has children that leave a gap or overlap"
    if (children[0].first, children[-1].last) != node.span:
        return f"has children that cover EDUs {children[0].first + 1} to {children[-1].last + 1}"
    if not any(child.nuclear for child in children):
        return "has no nucleus"
    return None


def rebuild(tree: Node, build: Callable[[Node, list[Node]], Node]) -> Node:
    """A new tree, made bottom-up by `build(old node, its new children)`."""
    built: dict[int, Node] = {}
    for node in tree.walk_up():
        built[id(node)] = build(node, [built.pop(id(child)) for child in node.children])
    return built[id(tree)]


def without_unary_nodes(tree: Node) -> Node:
    def build(node: Node, children: list[Node]) -> Node:
        return replace(node, children=children[0].children if len(children) == 1 else children)

    return rebuild(tree, build)


def with_one_satellite_a_node(tree: Node) -> Node:
    """Nest satellites so that each inner node is multinuclear or one nucleus with one satellite.

    Satellites attach innermost first, and left before right.
    """

    def build(node: Node, children: list[Node]) -> Node:
        nuclei = [index for index, child in enumerate(children) if child.nuclear]
        if len(children) <= 2 or len(nuclei) == len(children):
            return replace(node, children=children)
        members: list[Node] = []
        for child in children[nuclei[0] : nuclei[-1] + 1]:
            if child.nuclear:
                members.append(child)
            else:
                relation = members[-1].relation
                members[-1] = replace(join(members[-1], child, "NS", child.relation, node.author), relation=relation)
        core = parent_of(members, node.author) if len(members) > 1 else members[0]
        for satellite in reversed(children[: nuclei[0]]):
            core = join(satellite, core, "SN", satellite.relation, node.author)
        for satellite in children[nuclei[-1] + 1 :]:
            core = join(core, satellite, "NS", satellite.relation, node.author)
        return replace(node, children=core.children)

    return rebuild(tree, build)


def with_one_nuclear_role(tree: Node) -> Node:
    """Nest satellites if any shares its parent with several nuclei, which only `.dis` and its like can say."""
    mixed = any(node.nuclearity.count("N") > 1 and not node.multinuclear for node in tree.walk())
    return with_one_satellite_a_node(tree) if mixed else tree


def binarize(tree: Node) -> Node:
    """A binary tree: satellites nest innermost first, and multinuclear nodes branch to the right."""

    def build(node: Node, children: list[Node]) -> Node:
        while len(children) > 2:
            children[-2:] = [replace(parent_of(children[-2:], node.author), relation=children[-2].relation)]
        return replace(node, children=children)

    return rebuild(with_one_satellite_a_node(tree), build)


def to_nary(tree: Node) -> Node:
    """Merge each right-branching chain of one multinuclear relation into one node, which has one author."""
    copy = rebuild(tree, lambda node, children: replace(node, children=children))
    for node in copy.walk():
        if node.multinuclear:
            while (tail := node.children[-1]).multinuclear and tail.label == tail.relation == node.label:
                if tail.author.is_model != node.author.is_model:
                    break
                node.children[-1:] = tail.children
    return copy


def relabel(tree: Node, rename: Callable[[str], str]) -> Node:
    def build(node: Node, children: list[Node]) -> Node:
        relation = node.relation if node.relation in NOT_RELATIONS else rename(node.relation)
        merged: dict[str, float] = {}
        for label, probability in (node.label_probabilities or {}).items():
            merged[rename(label)] = merged.get(rename(label), 0) + probability
        return replace(node, children=children, relation=relation, label_probabilities=merged or None)

    return rebuild(tree, build)


def relations_in(tree: Node) -> set[str]:
    return {node.relation for node in tree.walk()} - NOT_RELATIONS
