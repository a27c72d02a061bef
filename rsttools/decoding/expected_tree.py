"""The tree with the most expected right nodes: minimum Bayes risk decoding, over the likely part of the chart.

The likeliest tree stakes everything below a node on one split. A span that many likely trees share is a safer bet,
and Parseval pays by the node. Like `beam_search`, this knows probabilities only, and is tested against brute force.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.tree import Span

LikelySplits = Callable[[list[Span]], list[list[tuple[int, float]]]]
"""For each span, the EDUs that it may well split after, each with its probability. There is at least one."""

LabelProbabilities = Callable[[list[tuple[int, int, int]]], Array]
"""For each (first, after, last), the probability of every label."""

# Between two splits that gain alike, the likelier wins.
_TIE_BREAK = 1e-3
# A lower floor costs time, and changes no score on GUM dev.
_SPAN_FLOOR = 0.02


class BestSplit(NamedTuple):
    after: int
    label: int
    probability: float
    """That the tree has this span with this label, however it is split."""


def expected_tree(
    documents: Iterable[Span],
    likely_splits: LikelySplits,
    label_probabilities: LabelProbabilities,
    floor: float = _SPAN_FLOOR,
) -> dict[Span, BestSplit]:
    """The inner nodes of each document's tree. The documents lie end to end, so that they share the network's calls.

    Spans less likely than `floor` are left out of the chart, which keeps it to a few spans an EDU.
    """
    tree: dict[Span, BestSplit] = {}
    options: dict[Span, list[tuple[int, float]]] = {}
    roots = [(first, last) for first, last in documents if first < last]
    while roots:
        best = _best_splits(roots, _likely_spans(roots, options, likely_splits, floor), options, label_probabilities)
        # The tree may pass through a span that was left out. Each such span roots another round.
        stack, roots = list(roots), []
        while stack:
            span = stack.pop()
            if span in best:
                tree[span] = best[span]
                stack += _parts(span, best[span].after)
            else:
                roots.append(span)
    return tree


def _parts(span: Span, after: int) -> list[Span]:
    """Those of more than one EDU."""
    parts = [(span[0], after)] if span[0] < after else []
    if after + 1 < span[1]:
        parts.append((after + 1, span[1]))
    return parts


def _likely_spans(
    roots: list[Span], options: dict[Span, list[tuple[int, float]]], likely_splits: LikelySplits, floor: float
) -> list[Span]:
    """Push probability down from the roots, a level at a time, scoring each span once. The longest come first."""
    waiting = defaultdict(float, dict.fromkeys(roots, 1.0))
    ready = roots
    reached: dict[Span, None] = {}
    while ready:
        if new := [span for span in ready if span not in options]:
            options.update(zip(new, likely_splits(new), strict=True))
        fed: dict[Span, None] = {}
        for span in ready:
            reached[span] = None
            span_probability = waiting.pop(span)
            for after, probability in options[span]:
                for part in _parts(span, after):
                    waiting[part] += span_probability * probability
                    fed[part] = None
        ready = [span for span in fed if waiting[span] > floor]
    return sorted(reached, key=lambda span: span[0] - span[1])


def _best_splits(
    roots: list[Span],
    chart: list[Span],
    options: dict[Span, list[tuple[int, float]]],
    label_probabilities: LabelProbabilities,
) -> dict[Span, BestSplit]:
    """Each span's best split, by CKY."""
    in_chart = set(chart)
    span_probabilities = defaultdict(float, dict.fromkeys(roots, 1.0))
    splits, owners, weights = [], [], []
    for owner, span in enumerate(chart):
        # The splits that stay in the chart share the others' probability, or it would drain away with depth.
        kept = [option for option in options[span] if in_chart.issuperset(_parts(span, option[0]))] or options[span]
        share = span_probabilities[span] / sum(probability for _, probability in kept)
        for after, probability in kept:
            splits.append((span[0], after, span[1]))
            owners.append(owner)
            weights.append(share * probability)
            for part in _parts(span, after):
                span_probabilities[part] += weights[-1]
    by_label = label_probabilities(splits)  # [splits, labels]
    marginals = np.add.reduceat(by_label * np.array(weights)[:, None], np.searchsorted(owners, range(len(chart))))
    # A node takes the label that suits its own split, so that the relation holds between the parts shown.
    labels = by_label.argmax(1)
    rows = zip(splits, weights, labels.tolist(), marginals[owners, labels].tolist(), strict=True)

    totals: dict[Span, float] = {}
    best: dict[Span, BestSplit] = {}
    for (first, after, last), weight, label, gain in reversed(list(rows)):
        total = gain + _TIE_BREAK * weight + totals.get((first, after), 0) + totals.get((after + 1, last), 0)
        if total > totals.get((first, last), -1):
            totals[first, last], best[first, last] = total, BestSplit(after, label, gain)
    return best
