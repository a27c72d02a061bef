"""Passages of the teacher's trees in which an unambiguous cue decides the label."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from experiments.cues.connectives import Place, places
from experiments.cues.editing import Edit, edited, passage
from rsttools.core.document import Document
from rsttools.core.tree import join
from rsttools.query.edu_places import EduPlaces

_SHOWN_WITHOUT_CUE = 0.3


def corrected_passages(documents: list[Document], each: int, drawing: random.Random) -> Iterator[Document]:
    """Up to `each` for each cue, so that the rare cues count as much as the common ones."""
    taken: Counter[str] = Counter()
    for document in drawing.sample(documents, len(documents)):
        layout = EduPlaces(document)
        for place in places(document):
            if not place.cue or taken[place.cue] >= each or any(place.cue in s.ambiguous for s in place.senses):
                continue
            if place.node.label == "same-unit" or not (short := passage(layout, place.node, 55)):
                continue
            taken[place.cue] += 1
            (left, right), (nuclearity, relation) = short.require_tree().children, _label_of(place)
            short.tree = join(left, right, nuclearity, relation)
            yield short
            if place.cue.endswith(",") and drawing.random() < _SHOWN_WITHOUT_CUE:
                start = place.offset - layout.offsets[place.node.first][0]
                end = start + len(place.cue) + 2
                if short.text[end - 1].isalpha() and not any(start < b.offset < end for b in short.boundaries):
                    yield replace(edited(short, [Edit(start, end, short.text[end - 1].upper())]), id=f"{short.id}-bare")


def _label_of(place: Place) -> list[str]:
    """Nuclearity and relation: the teacher's if the cue can mark them, and otherwise the cue's usual ones."""
    node, sense = place.node, place.senses[0]
    fits = any(sense.fits(node) for sense in place.senses)
    if sense.opens_satellite:
        return ["SN" if place.child is node.children[0] else "NS", node.label if fits else sense.labels[0]]
    return [node.nuclearity, node.label] if fits else sense.labels[0].split()
