"""From the rows of a `.rels` file to a tree. Rows say what depends on what, but not in which order it attaches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rsttools.core.dependencies import with_dependencies
from rsttools.core.document import Document, SecondaryEdge
from rsttools.core.tree import Dependency
from rsttools.formats.trees.rels_edges import tree_arcs
from rsttools.formats.trees.rels_labels import SAME_UNIT

Unit = list[tuple[int, int]]
"""The stretches of a discourse unit, as in slices. It has several if something interrupts it."""


class Relation(NamedTuple):
    dependent: Unit
    head: Unit
    label: str
    multinuclear: bool
    explicit: bool


def with_relations(document: Document, relations: Sequence[Relation]) -> Document:
    """Rows that a tree has no room for, as they give a unit a second head or close a cycle, are secondary edges."""
    relations = [relation for relation in relations if relation.dependent and relation.head]
    first_part = _first_parts(len(document.edu_offsets), relations)
    arcs = [(first_part[relation.dependent[0][0]], first_part[relation.head[0][0]]) for relation in relations]
    in_tree = tree_arcs(arcs, [relation.explicit for relation in relations])
    links = _dependencies(first_part, [relation for index, relation in enumerate(relations) if index in in_tree])
    related = with_dependencies(document, links, partial(_with_heights, distance=_distance_in(document)))
    edges = [
        SecondaryEdge((dependent[0][0],) * 2, (head[0][0],) * 2, label)
        for index, (dependent, head, label, *_) in enumerate(relations)
        if index not in in_tree
    ]
    return related.with_relations(secondary_edges=edges if related.tree else [])


def _dependencies(first_part: list[int], relations: Sequence[Relation]) -> list[Dependency]:
    parts = defaultdict(list)
    for edu, first in enumerate(first_part):
        parts[first].append(edu)
    dependencies = [
        Dependency(None) if first == edu else Dependency(first, SAME_UNIT, True) for edu, first in enumerate(first_part)
    ]
    for relation in relations:
        dependent, head = first_part[relation.dependent[0][0]], relation.head[0][0]
        if len(relation.head) > 1:
            head = first_part[head]
        # What interrupts a unit, or follows the later part that it depends on, attaches to the part before it.
        unit = parts[first_part[head]]
        if head < dependent and (dependent < unit[-1] or head != unit[0]):
            head = unit[bisect_right(unit, dependent) - 1]
        dependencies[dependent] = Dependency(head, relation.label, relation.multinuclear)
    return dependencies


def _first_parts(edu_count: int, relations: Sequence[Relation]) -> list[int]:
    """For each EDU, the first EDU of the unit that it is a part of."""
    first_part = list(range(edu_count))
    for unit in sorted({tuple(unit) for relation in relations for unit in (relation.dependent, relation.head) if unit}):
        for start, end in unit:
            first_part[start:end] = [first_part[unit[0][0]]] * (end - start)
    return first_part


def _distance_in(document: Document) -> Callable[[int, int], int]:
    """Gives 0 for two EDUs in one sentence, 1 in one paragraph, and otherwise 2."""
    sentence_starts = [sentence.tokens[0].start for sentence in document.sentences]
    places = [
        (bisect_right(document.paragraphs, start), bisect_right(sentence_starts, start))
        for start, _ in document.edu_offsets
    ]
    return lambda left, right: 2 if places[left][0] != places[right][0] else int(places[left] != places[right])


def _with_heights(dependencies: list[Dependency], distance: Callable[[int, int], int]) -> list[Dependency]:
    """On each side of a head the nearer dependent attaches first, so the only choice is between the two sides.

    The side that stays within the head's sentence, or else its paragraph, goes first. In a tie, the right one does.
    """
    dependents = defaultdict(list)
    for edu, dependency in enumerate(dependencies):
        if dependency.head is not None:
            dependents[dependency.head].append(edu)
    placed = list(dependencies)
    for head, edus in dependents.items():
        left = [[edu] for edu in edus if edu < head]
        right: list[list[int]] = []
        for edu in (edu for edu in edus if edu > head):
            if right and dependencies[edu].multinuclear and dependencies[edu] == dependencies[right[-1][0]]:
                right[-1].append(edu)
            else:
                right.append([edu])
        right.reverse()
        last_part = max((edu for edu in edus if dependencies[edu].relation == SAME_UNIT), default=head)
        for height in range(len(left) + len(right)):
            side = right or left
            if left and right and right[-1][0] > last_part:
                side = left if distance(head, left[-1][0]) < distance(head, right[-1][-1]) else right
            for edu in side.pop():
                placed[edu] = dependencies[edu]._replace(height=height)
    return placed
