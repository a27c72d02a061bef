"""The tables of two trials with `multi`: languages left out of training, and model-labelled text."""

from pathlib import Path

import click

from experiments import markdown
from experiments.multi_card import counted, f1
from rsttools.core.relations import COMMON
from rsttools.model_files.manifest import Manifest

_METRICS = ("segmentation", "parseval.span", "parseval.full")


@click.group()
def main() -> None:
    pass


def _beside(trial: Path, shipped: Path) -> list[str]:
    both = [counted(predicted, COMMON) for predicted in (trial, shipped)]
    return [
        "{:.1f} / {:.1f}".format(*(f1(counts, metric) for counts in both)) if metric in both[0][0].metrics else ""
        for metric in _METRICS
    ]


@main.command("left-out")
@click.argument("page", type=Path)
@click.argument("model", type=Path)
@click.argument("predictions", type=Path, nargs=-1)
def left_out(page: Path, model: Path, predictions: tuple[Path, ...]) -> None:
    """Each of MODEL's PREDICTIONS is in a folder of `make scores-multi`, beside those of `multi`."""
    learnt = Manifest.read(model).languages
    rows = []
    for trial in predictions:
        language = trial.parent.name.partition("-")[0]
        rows.append(
            [f"`{language}`", "Learnt" if language in learnt else "Left out", *_beside(trial, trial.with_stem("raw"))]
        )
    markdown.fill(
        page, {"left-out": markdown.table(["Language", "In the short run", "EDUs", "Span", "Full, coarse"], rows)}
    )


@main.command("self-training")
@click.argument("page", type=Path)
@click.argument("gold_only", type=Path)
@click.argument("self_trained", type=Path)
def self_training(page: Path, gold_only: Path, self_trained: Path) -> None:
    runs = {"The treebank": gold_only, "The treebank and model-labelled text": self_trained}
    rows = [[name, *map(Manifest.read(folder).scores.get, _METRICS)] for name, folder in runs.items()]
    markdown.fill(page, {"self-training": markdown.table(["One more epoch on", "Segmentation", "Span", "Full"], rows)})


if __name__ == "__main__":
    main()
