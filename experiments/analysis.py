"""Where a parser's errors lie: inside sentences, between them, or between paragraphs."""

from bisect import bisect_right
from collections import Counter
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.relations import GUM
from rsttools.metrics.counts import Brackets
from rsttools.metrics.pairing import pair_documents

_LEVELS = ("Inside a sentence", "Between sentences", "Between paragraphs")


def tally(gold: Document, predicted: Document) -> Counter[tuple[str, str]]:
    """For each level, its gold nodes and those found with the right span and in full. `gold` has the layout."""
    gold_nodes, predicted_nodes = Brackets(gold, GUM), Brackets(predicted, GUM)
    edus = gold.edu_offsets
    sentences = [sentence.tokens[0].start for sentence in gold.sentences]
    counts: Counter[tuple[str, str]] = Counter()
    for node in gold_nodes.nodes.values():
        first, last, extent = edus[node.first][0], edus[node.last][0], gold_nodes.extent(node)
        crossed = sum(bisect_right(cuts, first) < bisect_right(cuts, last) for cuts in (sentences, gold.paragraphs))
        counts[_LEVELS[crossed], "nodes"] += 1
        if extent in predicted_nodes.inner:
            counts[_LEVELS[crossed], "span"] += 1
            counts[_LEVELS[crossed], "full"] += gold_nodes.inner[extent][:2] == predicted_nodes.inner[extent][:2]
    return counts


@command("analysis")
@click.argument("gold", type=Path)
@click.argument("layout", type=Path)
@click.argument("predicted", type=Path)
@click.argument("page", type=Path)
def main(gold: Path, layout: Path, predicted: Path, page: Path) -> None:
    texts = {text.id: text for text in api.read(layout)}
    trees = [texts[tree.id].with_analysis_of(tree) for tree in api.read(gold)]
    counts = sum(
        (tally(*pair) for pair in pair_documents(trees, list(api.read(predicted)))), Counter[tuple[str, str]]()
    )
    rows = [
        [level, nodes, *(100 * counts[level, aspect] / nodes for aspect in ("span", "full"))]
        for level in _LEVELS
        if (nodes := counts[level, "nodes"])
    ]
    table = markdown.table(["Nodes", "In dev", "Span right", "Full right, coarse"], rows)
    markdown.fill(page, {"error-levels": table})
    click.echo(table)


if __name__ == "__main__":
    main()
