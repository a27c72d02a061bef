"""Finishing a tree that an annotator has begun, without undoing any of it."""

from dataclasses import replace
from itertools import pairwise

from rsttools.core.document import Document
from rsttools.core.tree import UNATTACHED, UNLABELLED, Node, Span, binarize, join, parts_of, rebuild, relation_nodes


def built_parts(document: Document) -> list[Node]:
    """The input's separate subtrees, or its whole tree if that is finished."""
    parts = document.relations.fragments or (parts_of(document.tree) if document.tree else [])
    return [part for part in parts if part.children]


def spans_in(parts: list[Node]) -> list[Span]:
    """How a group with no relation yet divides is left to the parser."""
    inner = (node for part in parts for node in part.walk() if node.children)
    return sorted(
        {*(node.span for node in inner), *(node.span for part in parts for node in relation_nodes(binarize(part)))}
    )


def with_parts(tree: Node, parts: list[Node]) -> Node:
    """A binary tree that has every span of `parts`, with their relations and their shape in place of its own.

    A part may skip loose EDUs between two children. Those stay where the parser has attached them.
    """
    binary = {node.span: node for part in parts for node in relation_nodes(binarize(part))}
    groups = {node.span: node for part in parts for node in part.walk() if node.label == UNLABELLED}
    whole = {node.span: node for part in parts for node in _complete_nodes(part)}

    def build(node: Node, children: list[Node]) -> Node:
        if node.span in whole:
            return replace(whole[node.span], nuclear=node.nuclear, relation=node.relation)
        if built := binary.get(node.span):
            related = join(children[0], children[1], built.nuclearity, built.label)
            return replace(built, children=related.children, nuclear=node.nuclear, relation=node.relation)
        if (group := groups.get(node.span)) and (group.grouped or not group.author.is_model):
            return replace(
                node, children=children, grouped=True, author=node.author._replace(comment=group.author.comment)
            )
        return replace(node, children=children)

    return rebuild(tree, build)


def _complete_nodes(part: Node) -> list[Node]:
    """The inner nodes in which, at any depth, every relation has a label and skips no EDU."""
    complete: dict[Span, Node] = {}
    for node in part.walk_up():
        has_gap = any(left.last + 1 < right.first for left, right in pairwise(node.children))
        if (
            node.label not in (UNATTACHED, UNLABELLED)
            and not has_gap
            and all(c.span in complete for c in node.children)
        ):
            complete[node.span] = node
    return [node for node in complete.values() if node.children]
