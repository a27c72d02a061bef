"""Writing the training texts of the English models' last stage."""

import random
from pathlib import Path

import click

from experiments.cues.corrected import corrected_passages
from experiments.cues.varied import varied_documents, varied_passages
from experiments.cues.written import written_texts
from experiments.teacher.records import parts_in, read_parts, with_record
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.alignment import laid_over
from rsttools.core.tree import binarize


@command("build")
@click.argument("gum", type=Path)
@click.argument("unlabelled", type=Path)
@click.argument("teacher_trees", type=Path)
@click.argument("output", type=Path)
def main(gum: Path, unlabelled: Path, teacher_trees: Path, output: Path) -> None:
    drawing = random.Random(1)
    texts = {text.id: text for text in api.read(gum / "conllu")}
    gold = [laid_over(tree.with_tree(binarize(tree.require_tree())), texts[tree.id]) for tree in api.read(gum / "dis")]
    records = read_parts(parts_in(teacher_trees))
    labelled = [with_record(text, records[text.id]) for text in api.read(unlabelled) if text.id in records]
    kinds = {
        "gum": varied_documents(gold, drawing),
        "passages": varied_passages(gold, 30, drawing),
        "corrected": corrected_passages(labelled, 10, drawing),
        "written": written_texts(5000, drawing),
    }
    for name, made in kinds.items():
        documents = list({document.id: document for document in made}.values())
        api.write(documents, output / f"{name}.json")
        click.echo(f"{name}: {len(documents)} texts, {sum(len(d.text.split()) for d in documents)} words")


if __name__ == "__main__":
    main()
