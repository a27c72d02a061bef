"""What of a document is a person's work, and whether that work is finished."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import replace

from rsttools.core.authors import MODEL
from rsttools.core.document import Document
from rsttools.core.tree import UNLABELLED, Node, parts_of, rebuild

LAYERS = ("EDUs", "relations", "signals")
"""As messages name them. The signals include secondary edges."""


def persons_layers(document: Document) -> list[str]:
    """The layers that a person has had a hand in."""
    relations = document.relations
    # A model leaves no forest, so the node that holds one together is a person's too.
    nodes = relations.tree.walk() if relations.tree else ()
    has_own_tree = any(node.grouped or node.children and not node.author.is_model for node in nodes)
    has_own_signals = any(not signal.author.is_model for signal in document.signals)
    has_own_edges = any(not edge.author.is_model for edge in document.secondary_edges)
    layers = {
        "EDUs": any(not boundary.author.is_model for boundary in document.boundaries),
        "relations": has_own_tree or relations.fragments or relations.fault,
        "signals": has_own_signals or has_own_edges or relations.signals_deleted,
    }
    return [name for name, is_persons in layers.items() if is_persons]


def has_models_work(document: Document) -> bool:
    items = (document.boundaries, document.tree.walk() if document.tree else (), document.signals)
    return any(item.author.is_model for layer in items for item in layer)


def as_models_work(document: Document, but: Collection[str]) -> Document:
    """For a format that cannot say whose work it is: all becomes the model's, `but` for those layers."""
    if "EDUs" not in but:
        document = replace(document, boundaries=[boundary._replace(author=MODEL) for boundary in document.boundaries])
    if document.tree and "relations" not in but:
        tree = rebuild(
            document.tree,
            lambda node, children: replace(node, children=children, author=MODEL if children else node.author),
        )
        document = document.with_relations(tree=tree)
    if "signals" not in but:
        document = document.with_relations(
            signals=[signal._replace(author=MODEL) for signal in document.signals],
            secondary_edges=[edge._replace(author=MODEL) for edge in document.secondary_edges],
        )
    return document


def is_finished(document: Document) -> bool:
    return why_unfinished(document) is None


def why_unfinished(document: Document) -> str | None:
    """A person must have made or accepted the whole tree. The model's signals and secondary edges may stay."""
    if document.tree is None:
        return "it has no tree"
    parts = parts_of(document.tree)
    if not is_joined(document):
        return f"its tree is in {len(parts)} parts"
    nodes = [node for part in parts for node in part.walk() if node.children]
    layers = (document.boundaries, nodes, document.signals, document.secondary_edges)
    if any(item.author.is_disputed for layer in layers for item in layer):
        return "some differences between its two annotators are not settled"
    if any(node.label == UNLABELLED for node in nodes):
        return "some of its relations have no label"
    if any(node.author.is_model for node in nodes):
        return "nobody has checked some of the model's relations"
    if any(boundary.author.is_model for boundary in document.boundaries):
        return "nobody has checked some of its boundaries"
    return None


def is_joined(document: Document) -> bool:
    """Whether one tree joins all the EDUs, but for loose headings."""
    parts = parts_of(document.tree) if document.tree else []
    return len(parts) == 1 or len(parts) > 1 and len(_without_headings(parts, document)) <= 1


def _without_headings(parts: list[Node], document: Document) -> list[Node]:
    """A format with no layout cannot show a heading, so there it is a first EDU that looks like one."""
    headings = [block for block in document.blocks if block.kind == "heading"]
    starts, edus = [heading.start for heading in headings], document.edu_offsets

    def is_heading(part: Node) -> bool:
        if not headings:
            return part.span == (0, 0) and _opens_with_title(document)
        before = bisect_right(starts, edus[part.first][0])
        return before > 0 and edus[part.last][1] <= headings[before - 1].end

    return [part for part in parts if not is_heading(part)]


def _opens_with_title(document: Document) -> bool:
    first, second = document.edus[:2]
    if document.paragraphs:
        return document.paragraphs[0] == document.edu_offsets[1][0] and not first.endswith((".", "。"))
    return not first.endswith((".", "。", ",", "，")) and not second[0].islower()
