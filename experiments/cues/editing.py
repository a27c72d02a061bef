"""Changing a document's words while its EDUs and tree stay, and cutting a passage out of it."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from rsttools.core.document import Boundary, Document
from rsttools.core.tree import SPAN, Node, rebuild
from rsttools.query.edu_places import EduPlaces


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(document: Document, edits: list[Edit]) -> Document:
    """Of edits that start at one place, the first is made."""
    edits = sorted({edit.start: edit for edit in reversed(edits)}.values())
    parts, done = [], 0
    for start, end, text in edits:
        parts += [document.text[done:start], text]
        done = end
    starts = [edit.start for edit in edits]
    shifts = list(accumulate((len(text) - (end - start) for start, end, text in edits), initial=0))

    def moved(offset: int) -> int:
        return offset + shifts[bisect_left(starts, offset)]

    return Document(
        document.id,
        "".join([*parts, document.text[done:]]),
        list(map(moved, document.paragraphs)),
        boundaries=[Boundary(moved(start)) for start, _ in document.edu_offsets],
    ).with_tree(document.tree)


def passage(layout: EduPlaces, node: Node, most_words: int) -> Document | None:
    """A node as a document, if it is short and made of whole sentences."""
    sentences, text = [-1, *layout.sentences, -1], layout.document.text
    whole = sentences[node.first] != sentences[node.first + 1] and sentences[node.last + 1] != sentences[node.last + 2]
    if not whole or sum(layout.words[node.first : node.last + 1]) > most_words:
        return None
    offsets = layout.offsets[node.first : node.last + 1]
    start, end = offsets[0][0], offsets[-1][1]
    tree = rebuild(
        node, lambda n, below: replace(n, first=n.first - node.first, last=n.last - node.first, children=below)
    )
    return Document(
        f"{layout.document.id}-{node.first}-{node.last}",
        text[start:end],
        [paragraph - start for paragraph in layout.document.paragraphs if start < paragraph < end],
        boundaries=[Boundary(offset - start) for offset, _ in offsets],
    ).with_tree(replace(tree, nuclear=True, relation=SPAN))
