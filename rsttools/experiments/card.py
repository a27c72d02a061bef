"""The table of test scores in a model's card."""

from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.experiments import markdown
from rsttools.metrics.counts import ASPECTS

_INPUTS = {"end-to-end": "Raw text", "no-paragraphs": "Raw text, no paragraph breaks", "gold-edus": "Gold EDUs"}


@command("card")
@click.argument("gold", type=Path)
@click.argument("predictions", type=Path)
@click.argument("card", type=Path)
def main(gold: Path, predictions: Path, card: Path) -> None:
    rows: dict[str, list[list[object]]] = {"segmentation": [], "parseval": [], "rst_parseval": []}
    for name, title in _INPUTS.items():
        for labels in ("coarse", "fine"):
            report = api.evaluate(gold, predictions / f"{name}.dis", labels=labels)
            for metric in ("parseval", "rst_parseval"):
                figures = [report[metric][aspect]["f1"] for aspect in ASPECTS]
                rows[metric].append([title, labels, *figures, _interval(report[metric]["full"]["interval"])])
        if name != "gold-edus":
            score = report["segmentation"]
            rows["segmentation"].append(
                [title, score["precision"], score["recall"], score["f1"], _interval(score["interval"])]
            )
    trees = ["Input", "Labels", *map(str.capitalize, ASPECTS), "95% interval of Full"]
    headers = {"segmentation": ["Input", "Precision", "Recall", "F1", "95% interval"]}
    tables = {metric: markdown.table(headers.get(metric, trees), lines) for metric, lines in rows.items()}
    markdown.fill(card, tables)
    click.echo("\n".join(f"{metric}\n{table}" for metric, table in tables.items()))


def _interval(bounds: list[float]) -> str:
    return f"{bounds[0]:.1f} to {bounds[1]:.1f}"


if __name__ == "__main__":
    main()
