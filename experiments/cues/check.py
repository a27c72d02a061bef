"""How many plainly cued relations a model gets right, from raw text."""

import csv
from fnmatch import fnmatchcase
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.tree import relation_nodes


def label_at(parsed: Document, offset: int) -> str:
    """Of the relation whose second part starts there."""
    starts = [start for start, _ in parsed.edu_offsets]
    joining = (node for node in relation_nodes(parsed.require_tree()) if starts[node.children[1].first] == offset)
    return next((node.label for node in joining), "no boundary")


@command("check")
@click.argument("suite", type=Path)
@click.argument("models", nargs=-1)
@click.option("--misses", is_flag=True, help="List the texts that come out wrong.")
@click.option("--page", type=Path, help="Write the table here.")
def main(suite: Path, models: tuple[str, ...], misses: bool, page: Path | None) -> None:
    table = []
    rows = list(csv.DictReader(suite.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
    for model in models:
        right = 0
        for row, parsed in zip(
            rows, api.load(model).parse_many(f"{r['left']} {r['right']}" for r in rows), strict=True
        ):
            label = label_at(parsed, len(row["left"]) + 1)
            if any(fnmatchcase(label, pattern) for pattern in row["labels"].split(",")):
                right += 1
            elif misses:
                click.echo(f"{parsed.text}\t{label}")
        table.append([f"`{model}`", f"{right} of {len(rows)}", f"{right / len(rows):.0%}"])
    click.echo(shown := markdown.table(["Model", "Right", "Share"], table))
    if page:
        markdown.fill(page, {"cues": shown})


if __name__ == "__main__":
    main()
