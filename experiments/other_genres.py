"""The English models' segmentation and spans on treebanks that they don't learn from."""

from pathlib import Path

import click

from experiments import markdown
from experiments.card import column
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.relations import FINE
from rsttools.metrics.counts import Counts, count
from rsttools.metrics.pairing import pair_documents

_TREEBANKS = {"oll": "Online discussions", "umuc": "UN speeches"}
_METRICS = {"segmentation": "segmentation", "parseval.span": "Span"}


def _scores(folder: Path, model: str) -> list[float]:
    pairs = pair_documents(list(api.read(folder / "gold.json")), list(api.read(folder / f"{model}.json")))
    counts = [count(*pair, FINE) for pair in pairs]
    return [Counts.total(column(counts, metric)).f1 for metric in _METRICS]


@command("other_genres")
@click.argument("folder", type=Path)
@click.argument("page", type=Path)
@click.argument("models", nargs=-1)
def main(folder: Path, page: Path, models: tuple[str, ...]) -> None:
    """FOLDER has a folder for each treebank, with gold.json and a file for each of MODELS."""
    header = ["Model", *(f"{genre}: {metric}" for genre in _TREEBANKS.values() for metric in _METRICS.values())]
    rows = [
        [f"`{model}`", *(score for treebank in _TREEBANKS for score in _scores(folder / treebank, model))]
        for model in models
    ]
    table = markdown.table(header, rows)
    markdown.fill(page, {"other-genres": table})
    click.echo(table)


if __name__ == "__main__":
    main()
