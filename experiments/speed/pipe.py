"""What `rst-seg | rst-parse` costs over `rst-parse` alone."""

import tempfile
from pathlib import Path

import click

from experiments.speed.timing import PARAGRAPH, Cost, cost_of, cost_of_pipe, median_cost, publish
from rsttools.cli.command import command


def _alone_and_piped(text: Path, model: str, runs: int) -> tuple[Cost, Cost]:
    options = ["--device", "cpu", "--model", model]
    # They alternate, so that a machine that slows down does so for both.
    pairs = [
        (cost_of("rst-parse", *options, text), cost_of_pipe(["rst-seg", *options, text], ["rst-parse", *options]))
        for _ in range(runs)
    ]
    alone, piped = map(median_cost, zip(*pairs, strict=True))
    return alone, piped


def _row(title: str, alone: float, piped: float) -> list[object]:
    return [title, f"{alone:.3g}", f"{piped:.3g}", f"{piped / alone:.2f}"]


@command("bench-pipe")
@click.argument("texts", type=Path)
@click.argument("page", type=Path)
@click.option("--model", required=True)
@click.option("--runs", default=3)
def main(texts: Path, page: Path, model: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (paragraph := Path(folder, "paragraph.txt")).write_text(PARAGRAPH)
        cost_of("rst-parse", "--device", "cpu", "--model", model, paragraph)
        short_alone, short_piped = _alone_and_piped(paragraph, model, runs)
    alone, piped = _alone_and_piped(texts, model, runs)
    rows = [
        _row("The corpus, seconds", alone.seconds, piped.seconds),
        _row("One paragraph, seconds", short_alone.seconds, short_piped.seconds),
        _row("The corpus, summed peak MB", alone.megabytes, piped.megabytes),
    ]
    publish(page, "bench-pipe", [f"`{model}`", "`rst-parse` alone", r"`rst-seg \| rst-parse`", "Ratio"], rows, runs)


if __name__ == "__main__":
    main()
