"""EDU boundaries, trees and signals in CoNLL-U's MISC column."""

import logging
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from rsttools.core.authors import MODEL, PERSON
from rsttools.core.dependencies import (
    NoTree,
    from_dependencies,
    to_dependencies,
    warn_of_lost_relations,
)
from rsttools.core.document import Boundary, Document, Relations, Row, SecondaryEdge, Signal
from rsttools.core.tree import Dependency, Node
from rsttools.formats.tokens import conllu_signals, misc

log = logging.getLogger(__name__)

_DISCOURSE = re.compile(
    r"(?:ROOT:(?P<root>\d{1,9})|(?P<relation>[^:]+?)(?P<multi>_m)?:(?P<id>\d{1,9})->(?P<head>\d{1,9}))"
    r"(?::(?P<height>\d{1,9})(?![^:;]))?(?P<more>[:;].*)?"
)


def _words(document: Document) -> Iterator[tuple[int, int, Row]]:
    return ((token.start, index, word) for token in document.tokens for index, word in enumerate(token.words))


def read(document: Document) -> None:
    document.boundaries = _boundaries(document)
    try:
        document.tree = _tree(document)
    except NoTree as error:
        document.relations = Relations(fault=document.error(f"its Discourse= marks give no tree: {error}"))
    read_signals(document)


def read_signals(document: Document) -> None:
    """If the marks' tree is the document's."""
    try:
        document.secondary_edges, document.signals = _edges_and_signals(document)
    except NoTree:
        pass
    except ValueError as error:
        log.warning("%s: its signals are not read, as this in Discourse= points at nothing: %s", document.id, error)


def has_signals(document: Document) -> bool:
    """Whether `Discourse=` marks go on past the tree, with the signals and secondary edges that GUM has there."""
    marks = (misc.value_of(word, "Discourse") or "" for _, _, word in _words(document))
    return any((match := _DISCOURSE.fullmatch(mark)) and (match["more"] or "").strip(":_") for mark in marks)


def _edges_and_signals(document: Document) -> tuple[list[SecondaryEdge], list[Signal]]:
    matches = _matches(document)
    tails = [match["more"] or "" for match in matches]
    if not any(tails) or document.tree is None or _tree(document) != document.tree:
        return [], []
    return conllu_signals.read(document, document.tree, tails, _edu_numbers(matches))


def _has_own_signals(document: Document) -> bool:
    """Whether the marks say what the document does. Those that cannot be read pass through."""
    try:
        edges, signals = _edges_and_signals(document)
    except ValueError:
        edges, signals = [], []
    return _unsigned([*edges, *signals]) == _unsigned([*document.secondary_edges, *document.signals])


def _unsigned(items: Sequence[Boundary | SecondaryEdge | Signal]) -> list[Boundary | SecondaryEdge | Signal]:
    """CoNLL-U does not store authors."""
    return [item._replace(author=PERSON) for item in items]


def _boundaries(document: Document) -> list[Boundary]:
    boundaries = []
    segmented = False
    for offset, index, word in _words(document):
        seg = (misc.value_of(word, "Seg") or "").lower()
        segmented |= seg == "o"
        if seg == "b-seg" or misc.value_of(word, "BeginSeg") == "Yes" or misc.value_of(word, "Discourse"):
            probability = _probability(misc.value_of(word, "SegProb"))
            boundaries.append(Boundary(offset, index, probability, PERSON if probability is None else MODEL))
    first = document.sentences[0].tokens[0].start
    if (boundaries or segmented) and (not boundaries or boundaries[0][:2] != (first, 0)):
        boundaries.insert(0, Boundary(first))
    return boundaries


def _probability(text: str | None) -> float | None:
    try:
        return number if text and math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _matches(document: Document) -> list[re.Match[str]]:
    marks = [mark for _, _, word in _words(document) if (mark := misc.value_of(word, "Discourse"))]
    matches = []
    for edu, mark in enumerate(marks):
        if not (match := _DISCOURSE.fullmatch(mark)):
            raise NoTree(edu, f"has the mark {mark!r}, which is not relation:id->head:height")
        matches.append(match)
    if marks and len(marks) != len(document.edu_offsets):
        raise NoTree(0, f"starts {len(marks)} marks for {len(document.edu_offsets)} EDUs")
    return matches


def _edu_numbers(matches: list[re.Match[str]]) -> dict[int, int]:
    return {int(match["root"] or match["id"]): edu for edu, match in enumerate(matches)}


def _tree(document: Document) -> Node | None:
    if not (matches := _matches(document)):
        return None
    index_of = _edu_numbers(matches)
    return from_dependencies(
        [
            Dependency(None)
            if match["root"]
            else Dependency(
                index_of.get(int(match["head"]), -1),
                unquote(match["relation"]),
                bool(match["multi"]),
                int(match["height"]) if match["height"] else None,
            )
            for match in matches
        ]
    )


def rewritten_rows(document: Document) -> dict[int, Row]:
    """The rows whose marks must change, by `id` of the old row. Marks that are still true stay as they were."""
    same_edus = _unsigned(_boundaries(document)) == _unsigned(document.boundaries)
    try:
        same_tree = same_edus and _tree(document) == document.tree
    except NoTree:
        same_tree = document.relations.fault is not None
    if same_edus and same_tree and _has_own_signals(document):
        return {}
    boundaries = {boundary[:2]: boundary for boundary in document.boundaries}
    edu_starts = [start for start, _ in document.edu_offsets]
    discourse = _discourse_marks(document)
    rows = {}
    previous_edu = -1
    for offset, index, word in _words(document):
        edu = bisect_right(edu_starts, offset) - 1
        marks: dict[str, str | None] = {"Discourse": discourse[edu] if discourse and edu != previous_edu else None}
        previous_edu = edu
        if not same_edus:
            marks = {**segment_marks(word, boundaries.get((offset, index))), **marks}
        rows[id(word)] = misc.with_values(word, marks)
    return rows


def segment_marks(word: Row, boundary: Boundary | None) -> dict[str, str | None]:
    probability = boundary and boundary.probability
    return {
        "Seg": "B-seg" if boundary else "O" if misc.value_of(word, "Seg") == "O" else None,
        "SegProb": None if probability is None else f"{probability:.4f}",
        "BeginSeg": None,
    }


def _discourse_marks(document: Document) -> list[str]:
    if document.tree is None:
        return []
    warn_of_lost_relations(document)
    tails = conllu_signals.write(document, _escaped)
    marks = []
    for number, (head, relation, multinuclear, height) in enumerate(to_dependencies(document.tree), 1):
        edge = f"ROOT:{number}:0"
        if head is not None:
            edge = f"{_escaped(relation)}{'_m' if multinuclear else ''}:{number}->{head + 1}:{height}"
        marks.append(edge + tails[number - 1])
    return marks


def _escaped(relation: str) -> str:
    return re.sub(r"[%|:;=\s]|_(?=m$)", lambda match: quote(match[0], safe="").replace("_", "%5F"), relation)
