"""Finishing a tree that an annotator has begun, without undoing any of it."""

from dataclasses import replace

from rsttools.core.document import Document
from rsttools.core.tree import Node, Span, binarize, join, parts_of, rebuild, relation_nodes


def built_parts(document: Document) -> list[Node]:
    """The input's separate subtrees, or its whole tree if that is finished."""
    parts = document.relations.fragments or (parts_of(document.tree) if document.tree else [])
    return [part for part in parts if part.children]


def spans_in(parts: list[Node]) -> list[Span]:
    return [node.span for part in parts for node in binarize(part).walk() if node.children]


def with_parts(tree: Node, parts: list[Node]) -> Node:
    """A binary tree that has every span of `parts`, with their relations and their shape in place of its own.

    A part may skip loose EDUs between two children. Those stay where the parser has attached them.
    """
    binary = {node.span: node for part in parts for node in relation_nodes(binarize(part))}
    whole = {node.span: node for part in parts for node in _without_gaps(part)}

    def build(node: Node, children: list[Node]) -> Node:
        if node.span in whole:
            return replace(whole[node.span], nuclear=node.nuclear, relation=node.relation)
        if built := binary.get(node.span):
            related = join(children[0], children[1], built.nuclearity, built.label)
            return replace(built, children=related.children, nuclear=node.nuclear, relation=node.relation)
        return replace(node, children=children)

    return rebuild(tree, build)


def _without_gaps(part: Node) -> list[Node]:
    """The inner nodes that skip no EDU and have no filler, at any depth."""
    leaves: dict[Span, int] = {}
    for node in part.walk_up():
        leaves[node.span] = sum(leaves[child.span] for child in node.children) - node.is_filler or 1
    return [node for node in part.walk() if node.children and leaves[node.span] == node.last + 1 - node.first]
