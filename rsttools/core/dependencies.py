"""Trees as discourse dependencies, which `.rsd` and GUM's `Discourse=` marks both hold.

An EDU heads a spine of ever larger nodes. Each dependent joins that spine at some height, counted from 0.
The later nuclei of a multinuclear node all depend on the first, at one height.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, UNATTACHED, Dependency, Node, Span, fault, parent_of, with_one_nuclear_role

log = logging.getLogger(__name__)


class NoTree(ValueError):
    def __init__(self, edu: int, cause: str) -> None:
        super().__init__(f"EDU {edu + 1} {cause}")
        self.edu = edu


class Crossing(NoTree):
    pass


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


def dependencies_of(document: Document) -> list[Dependency]:
    """Its relations, whether or not they make a tree. Each part of a forest has a root."""
    links = document.relations.crossing or to_dependencies(document.require_tree())
    return [Dependency(None) if link.relation == UNATTACHED else link for link in links]


def with_dependencies(
    document: Document,
    links: list[Dependency],
    ordered: Callable[[list[Dependency]], list[Dependency]] = list,
) -> Document:
    """The document with the tree or forest that these make, or with the links themselves if they cross.

    `ordered` may give the links their heights. Raises NoTree if their heads form a cycle.
    """
    joined = list(links)
    for root, head in _heads_for_loose_parts(links).items():
        joined[root] = Dependency(head, UNATTACHED, True, links[root].height)
    try:
        return document.with_relations(tree=from_dependencies(ordered(joined)))
    except Crossing as error:
        fault = document.error(f"its relations cross, so they give no tree ({error}); rels and json hold them")
        return document.with_relations(crossing=links, fault=fault)


def _heads_for_loose_parts(dependencies: list[Dependency]) -> dict[int, int]:
    """Each root but the first joins the first. One whose part lies inside another joins the EDU before that part."""
    dependents = defaultdict(list)
    for edu, dependency in enumerate(dependencies):
        dependents[dependency.head].append(edu)
    parts = []
    for root in dependents[None]:
        edus = [root]
        for edu in edus:
            edus += dependents[edu]
        parts.append((min(edus), max(edus), root))
    parts.sort()
    heads = {}
    reached = 0
    for first, last, root in parts:
        if root != parts[0][2]:
            heads[root] = first - 1 if first < reached else parts[0][2]
        reached = max(reached, last)
    return heads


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
                raise Crossing(group[0], f"attaches to EDU {head + 1} across a gap, which no tree can")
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
