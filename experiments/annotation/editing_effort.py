"""How many edits it takes to reach gold trees, for a simulated annotator who goes down from the root in rst-edit."""

from collections import Counter
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.alignment import laid_over
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import Node, Span, binarize
from rsttools.core.work import is_finished
from rsttools.editing.edits import EDITS, edited
from rsttools.editing.forest import Forest
from rsttools.editor.assistant import Assistant
from rsttools.pipeline import Pipeline

_LABELS_SUGGESTED = 5


def correct(draft: Document, gold: Node, assistant: Assistant) -> tuple[Document, Counter[str]]:
    """At each node: move its split if that is wrong, relabel it if that is wrong, and otherwise accept it."""
    document, counts = draft, Counter[str]()

    def make(edit: str, span: Span, **values: object) -> None:
        nonlocal document
        document = edited(document, EDITS[edit], "simulated", assistant.search, span=span, **values).document
        counts[edit] += 1

    for node in binarize(gold).walk():
        if not node.children:
            continue
        counts["relations"] += 1
        after, forest = node.children[0].last, Forest(document)
        if forest.shape().parts[node.span][0][1] != after:
            suggested = assistant.suggestions(forest, node.span)["splits"]
            counts["suggested"] += any(choice["after"] == after for choice in suggested)
            make("move_split", node.span, after=after)
            forest = Forest(document)
        relation = forest.relations[node.span]
        if (relation.nuclearity, relation.label) == (node.nuclearity, node.label):
            make("accept", node.span)
        else:
            suggested = assistant.suggestions(forest, node.span)["labels"][:_LABELS_SUGGESTED]
            counts["suggested"] += any(
                (c["nuclearity"], c["label"]) == (node.nuclearity, node.label) for c in suggested
            )
            make("relabel", node.span, label=node.label, nuclearity=node.nuclearity)

    # The editor joins links of one label into one list, and gold sometimes nests them.
    made = {node.span for node in document.require_tree().walk()}
    for node in gold.walk():
        if node.span not in made:
            make("group", node.span)
    return document, counts


@command("editing_effort")
@click.argument("gold", type=Path)
@click.argument("inputs", type=Path)
@click.argument("page", type=Path)
@click.option("--model", default="en")
@click.option("--most", default=0.65, help="Fail above this many edits a relation.")
def main(gold: Path, inputs: Path, page: Path, model: str, most: float) -> None:
    """INPUTS are GOLD's documents with their paragraphs and EDUs."""
    pipeline, trees = Pipeline(model), {document.id: document for document in api.read(gold)}
    totals = Counter[str]()
    for document in api.read(inputs):
        tree = laid_over(trees[document.id], document).require_tree()
        relations = pipeline.relations(document)
        assistant = Assistant(pipeline, relations)
        draft = assistant.parse(document.with_tree(None)).with_relations(declared=relations)
        result, counts = correct(draft, tree, assistant)
        if result.tree != tree or not is_finished(result):
            raise document.error("the edits did not reach the gold tree")
        totals.update(counts, documents=1)

    kinds = {"move_split": "Moved splits", "relabel": "New labels", "group": "Nested lists"}
    edits = sum(totals[kind] for kind in kinds)
    rate = edits / totals["relations"]
    header = ["Trees reached", "Relations", *kinds.values(), "Edits a relation", "Edits that were suggested"]
    counted = [f"{totals[name]:,}" for name in ("documents", "relations", *kinds)]
    table = markdown.table(header, [[*counted, f"{rate:.2f}", f"{totals['suggested'] / edits:.0%}"]])
    click.echo(table)
    if rate > most:
        raise DataError(f"it took more than {most} edits a relation")
    markdown.fill(page, {"editing-effort": table})


if __name__ == "__main__":
    main()
