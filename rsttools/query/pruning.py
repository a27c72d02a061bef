"""Keeping a tree's most central EDUs, so that what remains is still a tree and still reads."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import floor, log1p

from rsttools.core.dependencies import to_dependencies
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.relations import COMMON
from rsttools.core.tree import Dependency, with_one_nuclear_role
from rsttools.query.edu_places import EduPlaces, count_words
from rsttools.query.excerpts import Excerpts
from rsttools.query.relations import LabelPattern, binary_tree, is_same_unit

log = logging.getLogger(__name__)

# A unit's rank is the cost of the satellites that it lies in, by their class, plus a cost for coming late in the
# text, less a credit for saying more. The values were chosen against GUM's summaries, on its train and dev sets.
SATELLITE_COST = 1.0
CLASS_COSTS = {"causal": 0.5, "evaluation": 2.0, "restatement": 2.0}
POSITION_COST = 0.5
LENGTH_CREDIT = 0.5


@dataclass(eq=False)
class _Unit:
    """An EDU, or the several that a same-unit joins, which stay or go together."""

    link: Dependency
    edus: list[int] = field(default_factory=list)
    words: int = 0
    dependents: list["_Unit"] = field(default_factory=list)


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
        dependencies = to_dependencies(binary_tree(document))
        self.labels.update(link.relation for link in dependencies if link.head is not None)
        root = _units(dependencies, EduPlaces(document).words)
        budget = self._budget(document)
        if root.words > budget:
            log.warning(
                "%s: its central unit alone has %d words, more than the %d allowed; it is kept whole",
                *(document.id, root.words, budget),
            )
        kept = sorted(edu for unit in self._chosen(root, budget) for edu in unit.edus)
        if len(kept) == len(dependencies):
            return document
        return Excerpts(document).cut(document.id, with_one_nuclear_role(document.require_tree()), kept)

    def prune_all(self, documents: Iterable[Document]) -> Iterator[Document]:
        yield from map(self.prune, documents)
        self.warn()

    def warn(self) -> None:
        for pattern in self.drop:
            pattern.warn_of_near_misses(self.labels)

    def _budget(self, document: Document) -> float:
        budget = float("inf") if self.words is None else self.words
        total = count_words(document.text)
        if self.share is not None:
            budget = min(budget, floor(round(self.share * total, 6)))
        # Two EDUs may share a word, so their counts could add up to more than the whole.
        return budget if budget < total else float("inf")

    def _chosen(self, root: _Unit, budget: float) -> Iterator[_Unit]:
        """The cheapest unit whose head is kept comes next, if it fits."""
        frontier = [(0.0, root.edus[0], 0.0, 0, root)]
        while frontier:
            _, _, distance, depth, unit = heapq.heappop(frontier)
            if unit.words > budget and unit is not root:
                continue
            budget -= unit.words
            yield unit
            for dependent in unit.dependents:
                deeper = depth + (not dependent.link.multinuclear)
                dropped = any(pattern.matches(dependent.link.relation) for pattern in self.drop)
                if not dropped and (self.depth is None or deeper <= self.depth):
                    further = distance + _link_cost(dependent.link)
                    cost = further + POSITION_COST * log1p(dependent.edus[0]) - LENGTH_CREDIT * log1p(dependent.words)
                    heapq.heappush(frontier, (cost, dependent.edus[0], further, deeper, dependent))


def _link_cost(link: Dependency) -> float:
    return 0.0 if link.multinuclear else CLASS_COSTS.get(COMMON(link.relation), SATELLITE_COST)


def _units(dependencies: list[Dependency], words: list[int]) -> _Unit:
    """The root's unit, with every other below it."""
    dependents: dict[int | None, list[int]] = defaultdict(list)
    for edu, link in enumerate(dependencies):
        dependents[link.head].append(edu)
    units: dict[int, _Unit] = {}
    order = list(dependents[None])
    for edu in order:
        link = dependencies[edu]
        if link.head is not None and is_same_unit(link.relation):
            units[edu] = units[link.head]
        else:
            units[edu] = _Unit(link)
            if link.head is not None:
                units[link.head].dependents.append(units[edu])
        units[edu].edus.append(edu)
        units[edu].words += words[edu]
        order += dependents[edu]
    return units[order[0]]
