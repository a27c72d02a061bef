"""Model-labelled trees for unlabelled text. They are stored as offsets, so the text stays out of the repository."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path
from typing import Any

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import DataError
from rsttools.core.files import write_atomically
from rsttools.core.tree import Split, from_splits


def _digest(text: str) -> str:
    return sha256("".join(text.split()).encode()).hexdigest()[:16]


def sample(texts: Iterable[Document], words: int) -> Iterator[Document]:
    """Genres take turns, until there are enough words. A genre is the part of an id before its first hyphen."""
    genres: dict[str, list[Document]] = {}
    for text in sorted(texts, key=lambda text: _digest(text.id)):
        genres.setdefault(text.id.partition("-")[0], []).append(text)
    for text in filter(None, (text for turn in zip_longest(*genres.values()) for text in turn)):
        if words <= 0:
            return
        words -= len(text.text.split())
        yield text


def to_record(parsed: Document) -> dict[str, Any]:
    """EDU lengths count non-space characters. Nodes are in preorder, each as its left part's size and its label."""
    inner = (node for node in parsed.require_tree().walk() if node.children)
    return {
        "id": parsed.id,
        "text": _digest(parsed.text),
        "edus": [len("".join(edu.split())) for edu in parsed.edus],
        "nodes": ",".join(f"{n.children[0].last + 1 - n.first} {n.nuclearity} {n.label}" for n in inner),
    }


def with_record(text: Document, record: dict[str, Any]) -> Document:
    if _digest(text.text) != record["text"]:
        raise text.error("this is not the text that was labelled; run make teacher-trees")
    visible = text.visible_offsets()
    starts = accumulate(record["edus"][:-1], initial=0)
    count = len(record["edus"])
    splits, unsplit = {}, [(0, count - 1)]
    for size, nuclearity, relation in (node.split() for node in record["nodes"].split(",") if node):
        first, last = unsplit.pop()
        splits[first, last] = Split(first + int(size) - 1, nuclearity, relation)
        parts = [(start, end - 1) for start, end in pairwise([first, first + int(size), last + 1])]
        unsplit += [part for part in reversed(parts) if part[0] < part[1]]
    return text.with_boundaries([Boundary(visible[start]) for start in starts]).with_tree(from_splits(count, splits))


@command("teacher")
@click.argument("texts", type=Path)
@click.argument("trees", type=Path)
@click.option("--label-with", "model", help="Write TREES with this model.")
@click.option("--words", type=int, required=True, help="How many of the sample to take.")
@click.option("--output", type=Path, help="Lay TREES over TEXTS, and write the documents here.")
def main(texts: Path, trees: Path, model: str | None, words: int, output: Path | None) -> None:
    chosen = list(sample(api.read(texts), words))
    if model:
        records = map(to_record, map(api.load(model).parse, chosen))
        write_atomically(trees, "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
    if output:
        stored = {record["id"]: record for record in map(json.loads, trees.read_text("utf-8").splitlines())}
        if missing := [text.id for text in chosen if text.id not in stored]:
            raise DataError(f"{missing[0]} has no tree; run make teacher-trees to label these texts", str(texts))
        api.write((with_record(text, stored[text.id]) for text in chosen), output)


if __name__ == "__main__":
    main()
