"""The time and memory that the longest document allowed takes, beside one a tenth as long."""

import tempfile
from pathlib import Path

import click

from experiments.speed.timing import PARAGRAPH, cost_of, publish, typical_cost
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.arguments import MAX_CHARACTERS


@command("limits-longest")
@click.argument("prose", type=Path)
@click.argument("page", type=Path)
@click.option("--model", required=True)
@click.option("--characters", default=MAX_CHARACTERS, type=click.IntRange(min=10))
@click.option("--runs", default=3)
def main(prose: Path, page: Path, model: str, characters: int, runs: int) -> None:
    """The texts in PROSE are joined, and repeated as often as it takes."""
    joined = "".join(f"{document.text.strip()}\n\n" for document in api.read(prose))
    repeated = joined * (characters // len(joined) + 1)
    lengths = characters // 10, characters
    parse = ["rst-parse", "--device", "cpu", "--model", model]
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "long.txt")).write_text(PARAGRAPH)
        cost_of(*parse, path)
        for length in lengths:
            path.write_text(repeated[:length], "utf-8")
            costs.append(typical_cost(runs, *parse, path))
    rows = [
        [f"One document of {length:,} characters", cost.seconds, cost.seconds / costs[0].seconds, cost.megabytes]
        for length, cost in zip(lengths, costs, strict=True)
    ]
    publish(page, "limits-longest", [f"`{model}`", "Seconds", "Ratio", "Peak MB"], rows, runs)


if __name__ == "__main__":
    main()
