"""What trees lose on their way through DISRPT's `.rels`, which keeps no order of attachment."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

import rsttools
from experiments.markdown import fill, table

_MEASURES = ("span", "nuclearity", "relation", "full")


@click.command()
@click.argument("page", type=Path)
@click.argument("treebanks", nargs=-1, metavar="NAME:LANGUAGE:PATH...")
def main(page: Path, treebanks: tuple[str, ...]) -> None:
    rows = []
    for name, language, path in (treebank.split(":", 2) for treebank in treebanks):
        pipeline = rsttools.load(language=language)
        gold = [pipeline.tokenize(document) for document in rsttools.read(path)]
        with TemporaryDirectory() as folder:
            rsttools.write([document.with_tree(None) for document in gold], Path(folder, "trees.conllu"))
            rsttools.write(gold, Path(folder, "trees.rels"))
            scores = rsttools.evaluate(gold, Path(folder, "trees.rels"), bootstrap=0)
        measures = [*(scores["parseval"][measure] for measure in _MEASURES), scores["attachment"]["las"]]
        rows.append([name, len(gold), *(counts["f1"] for counts in measures)])
    fill(page, {"attachment-order": table(["Test set", "Documents", *map(str.capitalize, _MEASURES), "LAS"], rows)})


if __name__ == "__main__":
    main()
