"""Laying stored trees over their texts, for `data.train`."""

from pathlib import Path

import click

from experiments.teacher.phrases import surnames_in, with_citations, with_formulae, with_references
from experiments.teacher.records import read_parts, sample, with_record
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.errors import DataError


@command("restore")
@click.argument("texts", type=Path)
@click.argument("parts", type=Path, nargs=-1, required=True)
@click.option("--output", type=Path, required=True)
@click.option("--words", type=int, help="Take only this many, with an equal share of every kind of text.")
@click.option("--citations", default=0.0, help="The share of subject pronouns that become narrative citations.")
@click.option("--references", default=0.0, help="The share of object pronouns that become legal references.")
@click.option("--formulae", default=0.0, help="The share of numbers that become formulae.")
def main(
    texts: Path,
    parts: tuple[Path, ...],
    output: Path,
    words: int | None,
    citations: float,
    references: float,
    formulae: float,
) -> None:
    records = read_parts(parts)
    found = {text.id: text for text in api.read(texts) if text.id in records}
    if missing := sorted(records.keys() - found.keys()):
        raise DataError(f"it lacks {len(missing)} of the texts that were labelled, such as {missing[0]}", str(texts))
    parsed = [with_record(found[id], record) for id, record in records.items()]
    surnames = surnames_in(parsed)
    if words:
        parsed = list(sample(parsed, words))
    if citations:
        parsed = [with_citations(document, surnames, citations) for document in parsed]
    if references:
        parsed = [with_references(document, references) for document in parsed]
    if formulae:
        parsed = [with_formulae(document, formulae) for document in parsed]
    api.write(parsed, output)


if __name__ == "__main__":
    main()
