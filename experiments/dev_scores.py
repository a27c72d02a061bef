"""The English models' scores on GUM dev, from raw text."""

from pathlib import Path

import click

from experiments import markdown
from experiments.card import column, with_interval
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.relations import FINE, GUM
from rsttools.metrics.counts import count
from rsttools.metrics.pairing import pair_documents

_COLUMNS = {
    "Segmentation": ("segmentation", GUM),
    "Full, coarse": ("parseval.full", GUM),
    "Full, fine": ("parseval.full", FINE),
}


@command("dev_scores")
@click.argument("gold", type=Path)
@click.argument("page", type=Path)
@click.argument("predictions", type=Path, nargs=-1)
def main(gold: Path, page: Path, predictions: tuple[Path, ...]) -> None:
    """Each file of PREDICTIONS is in a folder that is named after its model."""
    trees = list(api.read(gold))
    rows = []
    for path in predictions:
        pairs = pair_documents(trees, list(api.read(path)))
        scores = (column([count(*pair, labels) for pair in pairs], metric) for metric, labels in _COLUMNS.values())
        rows.append([f"`{path.parent.name}`", *map(with_interval, scores)])
    table = markdown.table(["On dev", *_COLUMNS], rows)
    markdown.fill(page, {"dev": table})
    click.echo(table)


if __name__ == "__main__":
    main()
