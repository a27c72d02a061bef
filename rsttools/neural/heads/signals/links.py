"""A tree as the signal head sees it: pairs of related parts, each described in a few words."""

from typing import NamedTuple

from rsttools.core.document import SecondaryEdge
from rsttools.core.tree import Node, Span, binarize, to_nary

END_CHOICES = 4


class Link(NamedTuple):
    """A relation of the tree or a secondary edge, between two parts in text order."""

    left: Node
    right: Node
    nuclearity: str
    relation: str
    parent: Node | None
    """None for a secondary edge."""

    @property
    def source(self) -> Span:
        """The part that carries the relation's name: the satellite, or the later of two nuclei."""
        return self.left.span if self.nuclearity == "SN" else self.right.span

    @property
    def target(self) -> Span | None:
        if self.parent:
            return None
        return self.right.span if self.nuclearity == "SN" else self.left.span

    @property
    def edge_label(self) -> str:
        """As a secondary edge, which has a direction and no nuclei."""
        return ("SN" if self.nuclearity == "SN" else "NS") + self.relation

    def ends(self, side: int) -> list[Node | None]:
        """Where a secondary edge across this link may end: a part, its two innermost nodes, or its outer child."""
        part, near = (self.right, 0) if side else (self.left, -1)
        if not part.children:
            return [part, None, None, None]
        child = part.children[near]
        return [part, child, child.children[near] if child.children else None, part.children[-1 - near]]


class Links:
    """Lists are flat here, so that a member is linked to the one before it and not to all that follow."""

    def __init__(self, tree: Node) -> None:
        self.binary = binarize(tree)
        flat = to_nary(self.binary)
        self.nodes = {node.span: node for node in flat.walk()}
        self.heads: dict[Span, int] = {}
        """Each node's head EDU."""
        found = []
        for node in flat.walk_up():
            nucleus = next((child for child in node.children if child.nuclear), None)
            self.heads[node.span] = self.heads[nucleus.span] if nucleus else node.first
            nuclearity, label = node.nuclearity[:2], node.label
            for left, right in zip(node.children, node.children[1:], strict=False):
                found.append(Link(left, right, nuclearity, label, node))
        self.at_gaps = sorted(found, key=lambda link: link.left.last)
        """One after each EDU but the last."""

    def of_edge(self, edge: SecondaryEdge) -> Link | None:
        """None if one end lies inside the other."""
        left, right = (self.nodes.get(span) for span in sorted([edge.source, edge.target]))
        if left is None or right is None or left.last >= right.first:
            return None
        return Link(left, right, "SN" if left.span == edge.source else "NS", edge.relation, None)

    def crossed_by(self, edge: Link) -> int:
        """The gap of the tree's relation that joins a secondary edge's two ends."""
        gaps = range(edge.left.last, edge.right.first)
        return min(gaps, key=lambda gap: (self.at_gaps[gap].left.first, -self.at_gaps[gap].right.last))

    def edus(self, link: Link) -> tuple[int, ...]:
        """Those in which a link's signals are looked for: each part's head, first and last."""
        left, right = link.left, link.right
        return self.heads[left.span], left.first, left.last, self.heads[right.span], right.first, right.last

    def describe(self, link: Link) -> list[str]:
        left, right, parent = link.left, link.right, link.parent
        distance = self.heads[right.span] - self.heads[left.span]
        return [
            f"label {link.nuclearity} {link.relation}",
            f"relation {link.relation}",
            f"class {link.relation.partition('-')[0].lower()}",
            f"nuclearity {link.nuclearity}",
            f"above {parent.nuclear} {parent.relation}" if parent else "secondary",
            f"members {min(len(parent.children), 4)} {parent.first == left.first}" if parent else "no members",
            f"left {left.nuclearity[:2]} {left.label}",
            f"right {right.nuclearity[:2]} {right.label}",
            f"left size {_bucket(left.last - left.first)}",
            f"right size {_bucket(right.last - right.first)}",
            f"distance {_bucket(distance - 1)}",
        ]

    def describe_edus(self) -> list[list[str]]:
        """For each EDU, the relations at its two edges, and the one that it heads a part of."""
        at_gaps = ["none", *(f"{link.nuclearity} {link.relation}" for link in self.at_gaps), "none"]
        own = {self.heads[link.source]: link.relation for link in self.at_gaps}
        return [
            [f"before {before}", f"after {after}", f"heads {own.get(edu)}"]
            for edu, (before, after) in enumerate(zip(at_gaps, at_gaps[1:], strict=False))
        ]


def _bucket(count: int) -> int:
    return min(count.bit_length(), 5)
