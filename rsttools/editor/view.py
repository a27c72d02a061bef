"""A document as the page needs it, in JSON values. Offsets count characters, and EDUs are counted from 0."""

import re
from typing import Any

import regex

from rsttools.core.authors import Author
from rsttools.core.document import Document, Offsets, SecondaryEdge, Signal, cut_at
from rsttools.core.glossary import definition_of
from rsttools.core.paragraphs import SURE_STOPS
from rsttools.core.signals import SIGNAL_TYPES, described
from rsttools.core.tree import UNLABELLED, Span, parts_of
from rsttools.core.work import is_finished, is_joined
from rsttools.editing.adjudication import Adjudication, Choice, disputed_marks
from rsttools.editing.forest import Forest, Relation, is_edu, named
from rsttools.editing.marks import owned_signals
from rsttools.editor.assistant import Inventory
from rsttools.render.text import is_right_to_left

Values = dict[str, Any]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_LETTER = regex.compile(rf"(?=[{_UNSPACED}])\X")
_WORD = regex.compile(rf"(?:(?![{_UNSPACED}])\w|(?<=\w)['’.,-](?=[^\W{_UNSPACED}]))+|(?=\S)\X")
_SENTENCE_END = re.compile(rf"[.!?…{SURE_STOPS}][\"'”’»)\]」』\s]*")


def _words(document: Document) -> list[Offsets]:
    """Where an EDU or a signal may start and end. In a script with no spaces, that is at any letter."""
    prose = document.prose
    if not document.sentences:
        return [word.span() for word in _WORD.finditer(prose)]
    letters = sorted({edge for letter in _UNSPACED_LETTER.finditer(prose) for edge in letter.span()})
    return cut_at((token[:2] for token in document.tokens), letters)


def _sentence_starts(document: Document) -> list[int]:
    if document.sentences and document.has_sentence_breaks:
        return [sentence.tokens[0].start for sentence in document.sentences]
    return [*document.paragraphs, *(end.end() for end in _SENTENCE_END.finditer(document.prose))]


def text_view(document: Document, relations: Inventory) -> Values:
    """What no edit changes."""
    kinds = [(type, subtype) for type, subtypes in SIGNAL_TYPES.items() for subtype in subtypes.split()]
    return {
        "id": document.id,
        "text": document.text,
        "language": document.language,
        "direction": "rtl" if is_right_to_left(document.prose) else "ltr",
        "words": _words(document),
        "sentences": _sentence_starts(document),
        "paragraphs": document.paragraphs,
        "headings": [(block.start, block.end) for block in document.blocks if block.kind == "heading"],
        "asides": [{"kind": block.kind, "start": block.start, "end": block.end} for block in document.asides],
        "relations": [
            {
                "name": name,
                "multinuclear": kind == "multinuc",
                "meaning": found.meaning if (found := definition_of(name)) else None,
            }
            for name, kind in relations
        ],
        "signal_types": list(dict.fromkeys([*kinds, *((signal.type, signal.subtype) for signal in document.signals)])),
    }


def _authorship(author: Author) -> Values:
    return {
        "checked": author.is_settled,
        "disputed": author.is_disputed,
        "checked_by": author.checked_by,
        "comment": author.comment,
    }


def _label(relation: Relation) -> Values:
    return {"nuclearity": relation.nuclearity, "label": "" if relation.label == UNLABELLED else relation.label}


def state_view(forest: Forest) -> Values:
    """What edits change."""
    document, shape = forest.document, forest.shape()
    edus = [
        {
            "start": start,
            "end": end,
            **_authorship(same[0].author),
            "comment": note.comment if (note := forest.notes.get(edu)) else None,
        }
        for edu, ((start, end), same) in enumerate(zip(document.edu_offsets, forest.boundaries, strict=True))
    ]
    nodes = [
        {
            "first": span[0],
            "last": span[1],
            **_label(relation),
            **_authorship(relation.author),
            "probability": relation.probability,
            "flat": shape.is_flat(span),
        }
        for span, relation in forest.relations.items()
    ]
    signals = [
        {
            "owner": owner,
            "target": signal.target,
            "type": signal.type,
            "subtype": signal.subtype,
            "tokens": signal.tokens,
            **_authorship(signal.author),
        }
        for owner, signal in owned_signals(forest, shape)
    ]
    edges = [
        {
            "owner": edge.source,
            "source": edge.source,
            "target": edge.target,
            "label": edge.relation,
            **_authorship(edge.author),
        }
        for edge in forest.edges
    ]
    return {"edus": edus, "nodes": nodes, "signals": signals, "edges": edges, **progress(forest)}


def progress(forest: Forest) -> Values:
    """`left` and `total` count relations, and `status` names the work that comes next."""
    document, relations = forest.document, forest.relations.values()
    joined, finished = is_joined(document), is_finished(document)
    total = forest.edu_count - (len(parts_of(document.tree)) if document.tree and joined else 1)
    left = total - sum(relation.author.is_settled and relation.label != UNLABELLED for relation in relations)
    boundaries = [same[0].author for same in forest.boundaries]
    marks = sum(mark.author.is_disputed for layer in (document.signals, document.secondary_edges) for mark in layer)
    if finished:
        status = "Finished"
    elif disputed := sum(author.is_disputed for author in boundaries):
        status = f"Boundaries to settle: {disputed}"
    elif left:
        status = f"{left} of {total} {'relation' if total == 1 else 'relations'} left"
    elif marks:
        status = f"Signals and edges to settle: {marks}"
    else:
        status = f"Boundaries to check: {sum(author.is_model for author in boundaries)}"
    return {"joined": joined, "finished": finished, "left": left, "total": total, "status": status}


def side_choices(forest: Forest, adjudication: Adjudication, span: Span) -> list[Values]:
    """What each of the two annotators has at an EDU's start, in a node, or as its marks. Nothing if they agree."""
    starts, sides = forest.starts(), adjudication.sides

    def in_words(mark: Signal | SecondaryEdge) -> str:
        if isinstance(mark, Signal):
            return described(mark, forest.document)
        return f"{mark.relation} to {named(mark.target)}"

    def relation(choice: Choice | None) -> Values:
        if choice is None:
            return {"after": None}
        own_span = forest.edu_at(choice.start), forest.edu_at(choice.end - 1)
        place = {"after": starts.index(choice.split) - 1, "span": own_span, "flat": choice.relation.flat}
        return place | _label(choice.relation)

    found: list[Values]
    if marks := [mark for _, _, mark in disputed_marks(forest, span)]:
        found = [{"marks": [in_words(mark) for mark in marks if mark.author.checked_by == side.name]} for side in sides]
    elif is_edu(span):
        found = [{"boundary": starts[span[0]] in side.starts} for side in sides]
    else:
        found = list(map(relation, adjudication.choices(forest, span)))
    is_open = not is_edu(span) and span in forest.relations and forest.relations[span].is_open
    return found if found[0] != found[1] or is_open else []
