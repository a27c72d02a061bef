"""GUM's own trees in other words: connectives are swapped or put in, and attributions negated."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from experiments.cues.connectives import Place, places
from experiments.cues.editing import Edit, edited, passage
from rsttools.core.document import Document
from rsttools.core.tree import rebuild, relation_nodes
from rsttools.query.edu_places import EduPlaces

_SWAPPED, _NEGATED = 0.35, 0.4
# Cues are put into about this many relations of each label, so that the rare labels gain the most.
_INSERTIONS_A_LABEL = 45
_MOST_INSERTED = 0.3
# These read as the start of a plain statement, and lose their capital after a cue.
_PLAIN_START = re.compile(
    r"(?:The|A|An|It|He|She|They|We|You|There|This|These|That|Those|His|Her|Their|Our|My|Its|Many|Most|Some|People|I)\b"
)
_SAYING = re.compile(r"\b(?:said|says|thought|thinks|believed|believes|claimed|claims|argued|knew|suggested)\b")
_BASE_FORMS = {"said": "say", "thought": "think", "knew": "know", "believed": "believe", "argued": "argue"}
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|never|no|nobody|has|have|had|is|was|be|been|are|were|as)\b", re.IGNORECASE)
# These need a verb phrase after them, and not a clause.
_NO_CLAUSE = ("the solution is", "one solution is", "the answer is", "to ")


def varied_documents(documents: list[Document], drawing: random.Random) -> Iterator[Document]:
    open_places = Counter(p.node.label for d in documents for p in places(d) if not p.cue and _cues_for(d, p))
    for document in documents:
        # Negation changes labels, so it works on a copy of the tree.
        document = document.with_relations(tree=rebuild(document.require_tree(), lambda n, c: replace(n, children=c)))
        edits = []
        for place in places(document):
            share = (
                _SWAPPED
                if place.cue
                else min(_MOST_INSERTED, _INSERTIONS_A_LABEL / (open_places[place.node.label] + 1))
            )
            if (cues := _cues_for(document, place)) and drawing.random() < share:
                edits.append(with_cue(document, place, drawing.choice(cues)))
        yield edited(document, edits + list(_negations(document, drawing)))


def varied_passages(documents: list[Document], each: int, drawing: random.Random) -> Iterator[Document]:
    """Up to `each` short passages for each label, with a new cue between their two parts."""
    taken: Counter[str] = Counter()
    for document in drawing.sample(documents, len(documents)):
        layout = EduPlaces(document)
        for place in places(document):
            cues = _cues_for(document, place)
            if cues and not place.cue and taken[place.node.label] < each and (short := passage(layout, place.node, 45)):
                taken[place.node.label] += 1
                offset = place.offset - layout.offsets[place.node.first][0]
                yield edited(short, [with_cue(short, replace(place, offset=offset), drawing.choice(cues))])


def _cues_for(document: Document, place: Place) -> list[str]:
    if not place.cue and not _PLAIN_START.match(document.text, place.offset):
        return []
    fitting = [s for s in place.senses if s.fits(place.node) and not (s.opens_satellite and place.child.nuclear)]
    usual = [sense for sense in fitting if sense.labels[0].endswith(place.node.label)]
    cues = [cue for sense in usual for cue in sense.cues]
    return [cue for cue in cues if place.senses[0].opens_satellite or not cue.startswith(_NO_CLAUSE)]


def with_cue(document: Document, place: Place, cue: str) -> Edit:
    first = document.text[place.offset]
    written = cue[0].upper() + cue[1:] if first.isupper() else cue
    if place.cue:
        return Edit(place.offset, place.offset + len(place.cue), written)
    is_i = first == "I" and not document.text[place.offset + 1].isalpha()
    return Edit(place.offset, place.offset + 1, f"{written} {first if is_i else first.lower()}")


def _negations(document: Document, drawing: random.Random) -> Iterator[Edit]:
    offsets = document.edu_offsets
    for node in relation_nodes(document.require_tree()):
        source = node.children[0]
        if (node.nuclearity, node.label) != ("SN", "attribution-positive") or source.children:
            continue
        start, end = offsets[source.first]
        verb = _SAYING.search(document.text, start + 1, end)
        is_plain = document.text[end - 1].isalpha() and not _NEGATION.search(document.text, start, end)
        if verb and is_plain and drawing.random() < _NEGATED:
            base = _BASE_FORMS.get(verb[0]) or verb[0].removesuffix("s").removesuffix("ed")
            auxiliary = "does" if verb[0].endswith("s") else "did"
            source.relation = "attribution-negative"
            forms = [f"{auxiliary} not {base}", f"{auxiliary}n't {base}", f"never {verb[0]}"]
            yield Edit(*verb.span(), drawing.choice(forms))
