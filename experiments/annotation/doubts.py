"""How many of the parser's errors lie among the relations that it is least sure of."""

from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.metrics.reliability import Outcome, relation_outcomes

_PERCENTS = (5, 10, 20, 30, 50, 75)


def _inside_sentences(predicted: Document) -> list[bool]:
    """For each node that has a probability, in the order of `relation_outcomes`."""
    starts = {sentence.tokens[0].start for sentence in predicted.sentences}
    opens = [start in starts for start, _ in predicted.edu_offsets]
    nodes = (node for node in predicted.require_tree().walk() if node.probability is not None)
    return [not any(opens[node.first + 1 : node.last + 1]) for node in nodes]


def errors_found(outcomes: list[Outcome], percent: int) -> float:
    """The share of the errors that lie in the least sure `percent` of the outcomes."""
    wrong = [not outcome.right for outcome in sorted(outcomes, key=lambda outcome: outcome.probability)]
    return 100 * sum(wrong[: round(len(wrong) * percent / 100)]) / sum(wrong)


@command("doubts")
@click.argument("gold", type=Path)
@click.argument("predicted", type=Path)
@click.argument("page", type=Path)
def main(gold: Path, predicted: Path, page: Path) -> None:
    golds = {document.id: document for document in api.read(gold)}
    levels: dict[bool, list[Outcome]] = {True: [], False: []}
    for document in api.read(predicted):
        outcomes = relation_outcomes(golds[document.id], document)
        for outcome, inside in zip(outcomes, _inside_sentences(document), strict=True):
            levels[inside].append(outcome)
    rows = [
        [
            "Inside sentences" if inside else "Between sentences",
            f"{len(outcomes):,}",
            f"{100 * sum(not outcome.right for outcome in outcomes) / len(outcomes):.0f}%",
            *(f"{errors_found(outcomes, percent):.0f}%" for percent in _PERCENTS),
        ]
        for inside, outcomes in levels.items()
    ]
    table = markdown.table(["Relations", "Count", "Wrong", *(f"First {percent}%" for percent in _PERCENTS)], rows)
    markdown.fill(page, {"doubts": table})
    click.echo(table)


if __name__ == "__main__":
    main()
