"""Whether probabilities say how often a prediction is right."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rsttools.core.document import Document
from rsttools.core.relations import FINE
from rsttools.metrics.counts import Brackets, positions

_BINS = 10


class Outcome(NamedTuple):
    probability: float
    right: bool


def boundary_outcomes(gold: Document, predicted: Document) -> list[Outcome]:
    """Of the boundaries that the model chose, and not those that the layout forced on it."""
    right = set(positions(gold, gold.boundaries))
    return [
        Outcome(boundary.probability, position in right)
        for boundary, position in zip(predicted.boundaries, positions(predicted, predicted.boundaries), strict=True)
        if boundary.probability is not None and boundary.probability < 1
    ]


def relation_outcomes(gold: Document, predicted: Document, only_between_gold_ends: bool = False) -> list[Outcome]:
    """A node is right as in Parseval's Full: in span, nuclearity and relation."""
    in_gold = Brackets(gold, FINE)
    in_predicted = Brackets(predicted, FINE, in_gold)
    starts, ends = map(set, zip(*in_gold.edus, strict=True))
    outcomes = []
    for node in in_predicted.nodes.values():
        start, end = extent = in_predicted.extent(node)
        if node.probability is not None and (not only_between_gold_ends or start in starts and end in ends):
            right = extent in in_gold.inner and in_gold.inner[extent][:2] == in_predicted.inner[extent][:2]
            outcomes.append(Outcome(node.probability, right))
    return outcomes


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The mean gap between probability and accuracy over ten equal bins, in points, each weighed by its size."""
    gaps: dict[int, float] = defaultdict(float)
    for probability, right in outcomes:
        gaps[min(int(probability * _BINS), _BINS - 1)] += probability - right
    return 100 * sum(map(abs, gaps.values())) / len(outcomes)
