"""A teacher's trees as offsets, so that the text stays out of the repository. A folder holds them in numbered parts."""

import json
import lzma
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path
from typing import Any

from rsttools.core.document import Boundary, Document
from rsttools.core.files import write_atomically
from rsttools.core.tree import Node, Split, from_splits

Record = dict[str, Any]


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


def to_record(parsed: Document) -> Record:
    """EDU lengths count non-space characters. Nodes are in preorder, each as its left part's size and its label."""
    inner = (node for node in parsed.require_tree().walk() if node.children)
    return {
        "id": parsed.id,
        "text": _digest(parsed.text),
        "edus": [len("".join(edu.split())) for edu in parsed.edus],
        "nodes": ",".join(f"{n.children[0].last + 1 - n.first} {n.nuclearity} {n.label}" for n in inner),
    }


def with_record(text: Document, record: Record) -> Document:
    if _digest(text.text) != record["text"]:
        raise text.error("this is not the text that was labelled")
    visible = text.visible_offsets()
    starts = accumulate(record["edus"][:-1], initial=0)
    segmented = text.with_boundaries([Boundary(visible[start]) for start in starts])
    return segmented.with_tree(tree_from(record["nodes"], len(record["edus"])))


def tree_from(nodes: str, edu_count: int) -> Node:
    splits, unsplit = {}, [(0, edu_count - 1)]
    for size, nuclearity, relation in (node.split() for node in nodes.split(",") if node):
        first, last = unsplit.pop()
        splits[first, last] = Split(first + int(size) - 1, nuclearity, relation)
        parts = [(start, end - 1) for start, end in pairwise([first, first + int(size), last + 1])]
        unsplit += [part for part in reversed(parts) if part[0] < part[1]]
    return from_splits(edu_count, splits)


def parts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl.xz"))


def read_parts(parts: Iterable[Path]) -> dict[str, Record]:
    """By document id. A later part's tree replaces an earlier one's."""
    lines = (line for part in parts for line in lzma.decompress(part.read_bytes()).splitlines())
    return {record["id"]: record for record in map(json.loads, lines)}


def add_part(folder: Path, teacher: str, records: Iterable[Record]) -> Path:
    lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    part = folder / f"{len(parts_in(folder)) + 1:02}-{teacher}.jsonl.xz"
    write_atomically(part, lzma.compress(lines.encode()))
    return part
