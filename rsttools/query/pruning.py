"""Keeping a tree's most central EDUs, so that what remains is still a tree and still reads."""

import heapq
import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import floor, log1p

from rsttools.core.dependencies import to_dependencies
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.relations import COMMON, FINE
from rsttools.core.tree import NOT_RELATIONS, Dependency, with_one_nuclear_role
from rsttools.query.edu_places import EduPlaces, count_words, is_inside_word
from rsttools.query.excerpts import Excerpts
from rsttools.query.relations import LabelPattern, binary_tree, is_same_unit

log = logging.getLogger(__name__)

# A unit's rank is the cost of the satellites that it lies in, by their class, plus a cost for coming late in the
# text, less a credit for saying more. The values were chosen against GUM's summaries, on its train and dev sets.
SATELLITE_COST = 1.0
CLASS_COSTS = {"causal": 0.5, "evaluation": 2.0, "restatement": 2.0}
POSITION_COST = 0.5
LENGTH_CREDIT = 0.5
# Without its condition or its source, a clause claims what the text does not.
BINDING_CLASSES = {"contingency", "attribution"}
GAP = "…"
_COLONS, _DASHES = (":", "："), set("–—")

_class_of = lru_cache(COMMON.__call__)


@dataclass(eq=False)
class _Unit:
    """EDUs that stay or go together: the parts of a same-unit, with their conditions and attributions."""

    link: Dependency
    edus: list[int] = field(default_factory=list)
    words: int = 0
    dependents: list["_Unit"] = field(default_factory=list)
    """But for those that are dropped."""
    needs: list["_Unit"] = field(default_factory=list)
    """What must stay if this does: its head's unit, its lead-in, and the rest of a word that it has a part of."""


class Pruning:
    def __init__(
        self,
        *,
        words: int | None = None,
        share: float | None = None,
        depth: int | None = None,
        drop: str | Iterable[str] = (),
    ) -> None:
        self.words, self.share, self.depth = words, share, depth
        self.drop = [LabelPattern(pattern) for pattern in ([drop] if isinstance(drop, str) else drop)]
        if words is None and share is None and depth is None and not self.drop:
            raise ConfigError("say what to keep with words, share or depth, or what to drop")
        if words is not None and words < 1 or depth is not None and depth < 0:
            raise ConfigError("words must be at least 1, and depth at least 0")
        if share is not None and not 0 < share <= 1:
            raise ConfigError("a share lies above 0 and up to 1, such as 0.3 for 30% of the words")
        self.labels: set[str] = set()

    def prune(self, document: Document) -> Document:
        kept = self.kept_edus(document)
        if len(kept) == len(document.edu_offsets):
            return document
        return Excerpts(document).cut(document.id, with_one_nuclear_role(document.require_tree()), kept)

    def kept_edus(self, document: Document) -> list[int]:
        if not document.prose.strip():
            return []
        dependencies = to_dependencies(binary_tree(document))
        self.labels.update(link.relation for link in dependencies if link.head is not None)
        places = EduPlaces(document)
        root, unit_of = self._units(dependencies, places.words)
        for introduced, lead_in in _lead_ins(places):
            whole = _Unit(root.link, needs=[unit_of[edu] for edu in lead_in])
            for edu in introduced:
                unit_of[edu].needs.append(whole)
        for edu, (start, _) in enumerate(places.offsets[1:], 1):
            if is_inside_word(document.text, start) and _DASHES.isdisjoint(document.text[start - 1 : start + 1]):
                unit_of[edu - 1].needs.append(unit_of[edu])
                unit_of[edu].needs.append(unit_of[edu - 1])
        budget = self._budget(document)
        kept = self._chosen(root, budget)
        if (words := sum(unit.words for unit in kept)) > budget:
            log.warning(
                "%s: its central unit, with what must stay with it, has %d words, more than the %d allowed; "
                "it is kept whole",
                *(document.id, words, budget),
            )
        return sorted(edu for unit in kept for edu in unit.edus)

    def prune_all(self, documents: Iterable[Document]) -> Iterator[Document]:
        yield from map(self.prune, documents)
        self.warn()

    def warn(self) -> None:
        for pattern in self.drop:
            pattern.warn_of_near_misses(self.labels, FINE)

    def _budget(self, document: Document) -> float:
        budget = float("inf") if self.words is None else self.words
        total = count_words(document.prose)
        if self.share is not None:
            budget = min(budget, floor(round(self.share * total, 6)))
        # Two EDUs may share a word, so their counts could add up to more than the whole.
        return budget if budget < total else float("inf")

    def _units(self, dependencies: list[Dependency], words: list[int]) -> tuple[_Unit, dict[int, _Unit]]:
        """The root's unit, and each EDU's."""
        dependents: dict[int | None, list[int]] = defaultdict(list)
        for edu, link in enumerate(dependencies):
            dependents[link.head].append(edu)
        (first,) = dependents[None]
        root, unit_of = _Unit(dependencies[first]), {}
        # Each EDU with its unit, and whether it lies in a condition or an attribution, which is kept whole.
        stack = [(first, root, False)]
        while stack:
            head, unit, is_bound = stack.pop()
            unit_of[head] = unit
            unit.edus.append(head)
            unit.words += words[head]
            for edu in dependents[head]:
                link = dependencies[edu]
                if is_same_unit(link.relation):
                    stack.append((edu, unit, is_bound))
                elif link.relation not in NOT_RELATIONS and any(drop.matches(link.relation) for drop in self.drop):
                    stack.append((edu, _Unit(link, needs=[unit]), False))
                elif is_bound or _class_of(link.relation) in BINDING_CLASSES:
                    stack.append((edu, unit, True))
                else:
                    unit.dependents.append(_Unit(link, needs=[unit]))
                    stack.append((edu, unit.dependents[-1], False))
        return root, unit_of

    def _chosen(self, root: _Unit, budget: float) -> set[_Unit]:
        """The cheapest unit whose head is kept comes next, if it fits with all that it needs."""
        kept: set[_Unit] = set()
        frontier = [(0.0, root.edus[0], 0.0, 0, root)]
        while frontier:
            _, _, distance, depth, unit = heapq.heappop(frontier)
            new, words = _needed(unit, kept, float("inf") if unit is root else budget)
            if words > budget and unit is not root:
                continue
            budget -= words
            kept |= new
            for dependent in unit.dependents:
                deeper, further = depth, distance
                if not dependent.link.multinuclear:
                    deeper += 1
                    further += CLASS_COSTS.get(_class_of(dependent.link.relation), SATELLITE_COST)
                if self.depth is None or deeper <= self.depth:
                    cost = further + POSITION_COST * log1p(dependent.edus[0]) - LENGTH_CREDIT * log1p(dependent.words)
                    heapq.heappush(frontier, (cost, dependent.edus[0], further, deeper, dependent))
        return kept


def _needed(unit: _Unit, kept: set[_Unit], budget: float) -> tuple[set[_Unit], int]:
    """What keeping a unit adds, and how many words that has. The search ends once they pass the budget."""
    new, words, waiting = set(), 0, [unit]
    while waiting and words <= budget:
        if (unit := waiting.pop()) not in kept and unit not in new:
            new.add(unit)
            words += unit.words
            waiting += unit.needs
    return new, words


def _lead_ins(places: EduPlaces) -> Iterator[tuple[range, range]]:
    """The EDUs of each list, and of each sentence after a colon, with those that introduce them.

    Without "Never do this:", a prohibition reads as an order, whatever the relation between the two.
    """
    document, starts = places.document, [start for start, _ in places.offsets]
    after_colon = [edu for edu, text in enumerate(places.texts[:-1], 1) if text.endswith(_COLONS)]
    lists = [block for block in document.blocks if block.kind == "list"]
    if not after_colon and not lists:
        return
    sentence_starts = (edu for edu, (before, own) in enumerate(pairwise(places.sentences), 1) if before != own)
    edges = sorted({0, *sentence_starts, *after_colon, len(starts)})
    introduced = [range(bisect_left(starts, block.start), bisect_left(starts, block.end)) for block in lists]
    for edu in after_colon:
        # Otherwise the colon introduces code or a table.
        if not document.text[places.offsets[edu - 1][1] : starts[edu]].strip():
            introduced.append(range(edu, edges[bisect_left(edges, edu) + 1]))
    for edus in introduced:
        if edus.start:
            yield edus, range(edges[bisect_left(edges, edus.start) - 1], edus.start)


def text_with_gaps(document: Document, kept: Sequence[int]) -> str:
    """The kept EDUs as plain text, with a mark wherever words, code or a table were left out between two."""
    places, text = EduPlaces(document), document.text
    paragraphs = places.paragraphs
    parts = [places.texts[edu] for edu in kept[:1]]
    for before, edu in pairwise(kept):
        between = text[places.offsets[before][1] : places.offsets[edu][0]]
        is_new_paragraph = paragraphs[before] != paragraphs[edu]
        if not between.strip():
            gap = "\n\n" if is_new_paragraph else " " if between else ""
        elif not is_new_paragraph:
            gap = f" {GAP} "
        elif paragraphs[before] == paragraphs[before + 1]:
            gap = f" {GAP}\n\n"
        elif paragraphs[edu - 1] == paragraphs[edu]:
            gap = f"\n\n{GAP} "
        else:
            gap = f"\n\n{GAP}\n\n"
        parts += gap, places.texts[edu]
    return "".join(parts)
