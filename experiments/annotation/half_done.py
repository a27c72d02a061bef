"""Finishing gold trees of which half is given: is that half kept, and does the rest score as well as without it?"""

import random
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.tree import Node, Span, binarize


def half_of(tree: Node, generator: random.Random) -> list[Node]:
    """Separate subtrees, drawn at random until they hold half of a binary tree's inner nodes."""
    inner = [node for node in tree.walk() if node.children]
    given: set[Span] = set()
    for node in generator.sample(inner, len(inner)):
        with_it = given | {below.span for below in node.walk() if below.children}
        if len(with_it) <= len(inner) / 2:
            given = with_it
    covered = {child.span for node in inner if node.span in given for child in node.children}
    return [node for node in inner if node.span in given - covered]


def _labelled(tree: Node) -> set[tuple[Span, str, str]]:
    return {(node.span, node.nuclearity, node.label) for node in binarize(tree).walk() if node.children}


@command("half_done")
@click.argument("gold", type=Path)
@click.argument("inputs", type=Path)
@click.argument("unaided", type=Path)
@click.argument("page", type=Path)
@click.option("--model", default="en")
def main(gold: Path, inputs: Path, unaided: Path, page: Path, model: str) -> None:
    """INPUTS are GOLD's documents with their EDUs, and UNAIDED is what the model makes of those alone."""
    trees = {document.id: binarize(document.require_tree()) for document in api.read(gold)}
    generator = random.Random(1)
    begun: list[Document] = [
        document.with_tree(None).with_relations(fragments=half_of(trees[document.id], generator))
        for document in api.read(inputs)
    ]
    runs = {
        "Nothing given": api.read(unaided),
        "Half given": api.load(model).parse_many(begun, keep_structure=True),
    }
    given = {document.id: set().union(*map(_labelled, document.relations.fragments)) for document in begun}
    others = {id: _labelled(tree) - given[id] for id, tree in trees.items()}
    rows = []
    for name, documents in runs.items():
        predicted = {document.id: _labelled(document.require_tree()) for document in documents}
        shares = [
            100 * sum(len(nodes[id] & predicted[id]) for id in trees) / sum(map(len, nodes.values()))
            for nodes in (given, others)
        ]
        rows.append([name, *shares])
    counts = [sum(map(len, nodes.values())) for nodes in (given, others)]
    table = markdown.table(["", f"The {counts[0]:,} given nodes", f"The other {counts[1]:,}"], rows)
    markdown.fill(page, {"half-done": table})
    click.echo(table)


if __name__ == "__main__":
    main()
