"""A document as the page needs it, in JSON values. Offsets count characters, and EDUs are counted from 0."""

import re
from collections.abc import Iterator
from typing import Any

import regex

from rsttools.core.authors import Author
from rsttools.core.document import Document, Offsets, cut_at
from rsttools.core.glossary import definition_of
from rsttools.core.signals import SIGNAL_TYPES
from rsttools.core.tree import UNLABELLED, Span
from rsttools.core.work import is_finished
from rsttools.editing.adjudication import Adjudication
from rsttools.editing.forest import Forest, Relation, Shape, is_edu
from rsttools.editing.marks import listed_signals
from rsttools.editor.assistant import Inventory
from rsttools.render.text import is_right_to_left

Values = dict[str, Any]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_LETTER = regex.compile(rf"(?=[{_UNSPACED}])\X")
_WORD = regex.compile(rf"(?:(?![{_UNSPACED}])\w|(?<=\w)['’.,-](?=[^\W{_UNSPACED}]))+|(?=\S)\X")
_SENTENCE_END = re.compile(r"[.!?…؟。！？][\"'”’»)\]」』\s]*")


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
    return {"checked": not author.is_model, "checked_by": author.checked_by, "comment": author.comment}


def _label(relation: Relation) -> Values:
    return {"nuclearity": relation.nuclearity, "label": "" if relation.label == UNLABELLED else relation.label}


def state_view(forest: Forest, adjudication: Adjudication | None) -> Values:
    """What edits change."""
    document, shape, starts = forest.document, forest.shape(), forest.starts()
    disputed = adjudication.disputed_splits(forest, shape) if adjudication else set()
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
            "disputed": span in disputed,
        }
        for span, relation in forest.relations.items()
    ]
    signals = [
        {
            "owner": _marked(forest, shape, holder, signal.source) if holder else signal.source,
            "target": signal.target,
            "type": signal.type,
            "subtype": signal.subtype,
            "tokens": signal.tokens,
            "only": adjudication and adjudication.only(signal, starts),
            **_authorship(signal.author),
        }
        for holder, _, signal in listed_signals(forest, shape)
    ]
    edges = [
        {
            "owner": edge.source,
            "source": edge.source,
            "target": edge.target,
            "label": edge.relation,
            "only": adjudication and adjudication.only(edge, starts),
            **_authorship(edge.author),
        }
        for edge in forest.edges
    ]
    return {"edus": edus, "nodes": nodes, "signals": signals, "edges": edges, **progress(forest, adjudication)}


def _marked(forest: Forest, shape: Shape, holder: Span, source: Span) -> Span:
    """In a list, a member's signal marks its link to the member before it."""
    follows_member = shape.is_flat(holder) and forest.relations[holder].is_list and source[0] == holder[0]
    return shape.parent[holder] if follows_member else holder


def progress(forest: Forest, adjudication: Adjudication | None) -> Values:
    document, total = forest.document, forest.edu_count - 1
    finished = is_finished(document)
    done = sum(relation.is_checked and relation.label != UNLABELLED for relation in forest.relations.values())
    left = 0 if finished else total - done
    if adjudication:
        left += len(adjudication.disputed_splits(forest, forest.shape()))
        left += sum(signal.author.is_model for signal in document.signals)
        left += sum(edge.author.is_model for edge in document.secondary_edges)
    return {"finished": finished, "left": left, "total": max(total, left)}


def side_choices(forest: Forest, adjudication: Adjudication, span: Span) -> Iterator[Values]:
    """What each of the two annotators has at an EDU's start, if they differ, or in a node."""
    starts = forest.starts()
    if is_edu(span):
        has_boundary = [starts[span[0]] in side.starts for side in adjudication.sides]
        if len(set(has_boundary)) > 1:
            yield from ({"boundary": has} for has in has_boundary)
        return
    for choice in adjudication.choices(forest, span):
        if choice is None:
            yield {"after": None}
        else:
            own_span = forest.edu_at(choice.start), forest.edu_at(choice.end - 1)
            yield {"after": starts.index(choice.split) - 1, "span": own_span, **_label(choice.relation)}
