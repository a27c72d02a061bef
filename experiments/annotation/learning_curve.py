"""Training on a few documents of a new treebank, from `en` and from scratch. A finished run is kept."""

import json
import random
from pathlib import Path
from typing import Any

import click

from experiments import markdown
from experiments.speed.timing import cost_of, publish
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.files import write_atomically

_SIZES = (5, 20, 60)
# What each config holds besides `data.train`. From scratch, it takes as many steps as fine-tuning does by default.
_STARTS = {
    "en": 'training.start_from = "{model}"',
    "scratch": "format_version = 2\ntraining.epochs = 2\ntraining.min_steps = 60",
}


def _run(folder: Path, start: str, train: list[Document], test: list[Document]) -> dict[str, Any]:
    result = folder / "result.json"
    if not result.exists():
        api.write(train, folder / "train.json")
        write_atomically(folder / "config.toml", f"{start}\ndata.train = {json.dumps(str(folder / 'train.json'))}\n")
        cost = cost_of("rst-train", folder / "config.toml", "--output", folder / "model", "--resume")
        predicted = api.load(folder / "model").parse_many(document.with_boundaries([]) for document in test)
        report = api.evaluate(test, predicted, bootstrap=0)
        write_atomically(result, json.dumps(report | {"minutes": cost.seconds / 60}))
    return json.loads(result.read_text())


@command("learning_curve")
@click.argument("treebank", type=Path)
@click.argument("work", type=Path)
@click.argument("page", type=Path)
@click.option("--model", default="en")
def main(treebank: Path, work: Path, page: Path, model: str) -> None:
    documents = list(api.read(treebank))
    random.Random(1).shuffle(documents)
    test = documents[max(_SIZES) :]
    rows = []
    for size in _SIZES:
        for name, start in _STARTS.items():
            result = _run(work / f"{name}-{size}", start.format(model=model), documents[:size], test)
            scores = [result["parseval"][metric]["f1"] for metric in ("span", "nuclearity", "full")]
            origin = f"`{model}`" if name == "en" else name
            rows.append([size, origin, result["segmentation"]["f1"], *scores, result["minutes"]])
            click.echo(markdown.table([], rows[-1:]).splitlines()[-1], err=True)
    header = ["Documents", "From", "Segmentation", "Span", "Nuclearity", "Full", "Minutes"]
    publish(page, "learning-curve", header, rows, 1, f"scored on the other {len(test)} documents")


if __name__ == "__main__":
    main()
