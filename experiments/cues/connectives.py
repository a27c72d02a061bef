"""The list of connectives, and the places in a tree where one stands or could stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from experiments.cues.sections import read_sections
from rsttools.core.document import Document
from rsttools.core.tree import Node, relation_nodes
from rsttools.query.edu_places import EduPlaces


@dataclass(frozen=True)
class Sense:
    opens_satellite: bool
    """If not, its cues open the second part, which is a sentence or more."""
    labels: tuple[str, ...]
    """A satellite's have no nuclearity, as it may stand on either side."""
    cues: tuple[str, ...]
    ambiguous: frozenset[str]

    def fits(self, node: Node) -> bool:
        return (node.label if self.opens_satellite else f"{node.nuclearity} {node.label}") in self.labels


@dataclass(frozen=True)
class Place:
    """The start of one of a node's children."""

    node: Node
    child: Node
    offset: int
    cue: str
    """Empty if it has none."""
    senses: list[Sense]
    """Those that the cue has, or with no cue those that could open a sentence."""


@cache
def senses() -> list[Sense]:
    found = []
    for heading, lines in read_sections("connectives.txt").items():
        for labels, listed in (line.split(": ") for line in lines):
            cues = listed.split(" / ")
            ambiguous = frozenset(cue[:-1] for cue in cues if cue.endswith("?"))
            plain = tuple(cue.rstrip("?") for cue in cues)
            found.append(Sense(heading.endswith("satellite"), tuple(labels.split(", ")), plain, ambiguous))
    return found


@cache
def _cue_pattern() -> re.Pattern[str]:
    longest_first = sorted({cue for sense in senses() for cue in sense.cues}, key=lambda cue: (-len(cue), cue))
    return re.compile(f"(?:{'|'.join(map(re.escape, longest_first))})(?= )", re.IGNORECASE)


def places(document: Document) -> Iterator[Place]:
    """Of a document with a binary tree."""
    layout = EduPlaces(document)
    for node in relation_nodes(document.require_tree()):
        left, right = node.children
        between_sentences = layout.sentences[left.last] != layout.sentences[right.first]
        in_one_sentence = layout.sentences[node.first] == layout.sentences[node.last]
        for child in [right] if between_sentences else node.children if in_one_sentence else []:
            offset = layout.offsets[child.first][0]
            found = _cue_pattern().match(document.text, offset)
            cue = found[0].lower() if found else ""
            # A cue that opens a longer part may belong to a relation inside it.
            if between_sentences or child.first == child.last or child.nuclearity == "NS":
                own = [s for s in senses() if s.opens_satellite != between_sentences and (not cue or cue in s.cues)]
                if own and (cue or between_sentences):
                    yield Place(node, child, offset, cue, own)
