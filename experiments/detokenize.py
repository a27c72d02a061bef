"""A tokenised test set as the prose that users would bring."""

from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.core.files import write_atomically
from rsttools.text.spacing import detokenized


@command("detokenize")
@click.argument("gold", type=Path)
@click.argument("folder", type=Path)
def main(gold: Path, folder: Path) -> None:
    """Write GOLD to FOLDER/gold.json, and each document's prose into FOLDER/text."""
    documents = list(api.read(gold))
    api.write(documents, folder / "gold.json")
    for document in documents:
        write_atomically(folder / "text" / f"{document.id}.txt", detokenized(document.text) + "\n")


if __name__ == "__main__":
    main()
