"""Labelling the next texts that have no tree, into a new part."""

from pathlib import Path

import click

from experiments.teacher.ensemble import Ensemble
from experiments.teacher.records import add_part, parts_in, read_parts, sample, to_record
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.errors import DataError
from rsttools.runtime.hardware import Hardware


@command("label")
@click.argument("texts", type=Path)
@click.argument("trees", type=Path)
@click.option("--model", "models", required=True, multiple=True, help="The teacher. Several are averaged.")
@click.option("--words", type=int, required=True, help="How many to label.")
@click.option("--threads", type=int)
def main(texts: Path, trees: Path, models: tuple[str, ...], words: int, threads: int | None) -> None:
    labelled = read_parts(parts_in(trees))
    chosen = list(sample((text for text in api.read(texts) if text.id not in labelled), words))
    if not chosen:
        raise DataError(f"every text has a tree in {trees}", str(texts))
    if len(models) == 1:
        parsed = api.load(models[0], threads=threads).parse_many(chosen)
    else:
        parsed = map(Ensemble(models, Hardware(threads=threads)).parse, chosen)
    click.echo(add_part(trees, "+".join(Path(model).name for model in models), map(to_record, parsed)))


if __name__ == "__main__":
    main()
