"""Trees as discourse dependencies, which `.rsd` and GUM's `Discourse=` marks both hold.

An EDU heads a spine of ever larger nodes. Each dependent joins that spine at some height, counted from 0.
The later nuclei of a multinuclear node all depend on the first, at one height.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Node, Span, fault, parent_of, with_one_nuclear_role

log = logging.getLogger(__name__)


class Dependency(NamedTuple):
    head: int | None
    """None for the root."""
    relation: str = SPAN
    multinuclear: bool = False
    height: int | None = 0


class NoTree(ValueError):
    def __init__(self, edu: int, cause: str) -> None:
        super().__init__(f"EDU {edu + 1} {cause}")
        self.edu = edu


def spine_positions(tree: Node) -> dict[Span, tuple[int, int]]:
    """Each node's head EDU, and how many nodes above that EDU it is."""
    positions: dict[Span, tuple[int, int]] = {}
    for node in tree.walk_up():
        nucleus = next((child for child in node.children if child.nuclear), None)
        head, level = positions[nucleus.span] if nucleus else (node.first, -1)
        positions[node.span] = head, level + 1
    return positions


def to_dependencies(tree: Node) -> list[Dependency]:
    tree = with_one_nuclear_role(tree)
    positions = spine_positions(tree)
    dependencies = [Dependency(None)] * (tree.last + 1)
    for node in tree.walk():
        head, level = positions[node.span]
        for child in node.children:
            if (dependent := positions[child.span][0]) != head:
                dependencies[dependent] = Dependency(head, child.relation, child.nuclear, level - 1)
    return dependencies


def warn_of_lost_relations(document: Document) -> None:
    for node in document.require_tree().walk():
        if node.multinuclear and node.children[0].relation != node.children[1].relation:
            log.warning(
                "%s: dependencies cannot give a first nucleus a relation of its own; it takes the next one's",
                document.id,
            )
            return


def from_dependencies(dependencies: Sequence[Dependency]) -> Node:
    dependents: dict[int | None, list[int]] = defaultdict(list)
    for edu, dependency in enumerate(dependencies):
        if dependency.head is not None and not 0 <= dependency.head < len(dependencies):
            raise NoTree(edu, "depends on an EDU that is not there")
        dependents[dependency.head].append(edu)
    if len(dependents[None]) > 1:
        raise NoTree(dependents[None][1], "is a second root")
    order = list(dependents[None])
    for edu in order:
        order += dependents[edu]
    if len(order) < len(dependencies):
        raise NoTree(min(set(range(len(dependencies))) - set(order)), "reaches no root: its heads form a cycle")

    subtrees: dict[int, Node] = {}
    for head in reversed(order):
        node = Node(head, head)
        for group in _by_height(head, dependents[head], dependencies):
            attached = [subtrees.pop(edu) for edu in group]
            for edu, child in zip(group, attached, strict=True):
                child.nuclear, child.relation = dependencies[edu].multinuclear, dependencies[edu].relation
            node.relation = next((child.relation for child in attached if child.nuclear), SPAN)
            node = parent_of(sorted([node, *attached], key=lambda child: child.first))
            if fault(node):
                raise NoTree(group[0], f"attaches to EDU {head + 1} across a gap, which no tree can")
        subtrees[head] = node
    return subtrees[order[0]]


def _by_height(head: int, dependents: list[int], dependencies: Sequence[Dependency]) -> list[list[int]]:
    """A head's dependents in groups, innermost first."""
    if all(dependencies[edu].height is not None for edu in dependents):
        groups = defaultdict(list)
        for edu in dependents:
            groups[dependencies[edu].height or 0].append(edu)
        return [groups[height] for height in sorted(groups)]
    # Other tools write no heights. Then the left attaches before the right, and like nuclei share a node.
    ordered = [[edu] for edu in reversed(dependents) if edu < head]
    previous = None
    for edu in (edu for edu in dependents if edu > head):
        if dependencies[edu].multinuclear and dependencies[edu] == previous:
            ordered[-1].append(edu)
        else:
            ordered.append([edu])
        previous = dependencies[edu]
    return ordered
