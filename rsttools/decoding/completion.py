"""Searching one document again and again, as a person corrects it: around the spans that are fixed, in some labels."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.tree import Span, Split
from rsttools.decoding.chart import Chart, Scorer
from rsttools.decoding.constraints import compatible_subtrees
from rsttools.decoding.expected_tree import expected_tree
from rsttools.decoding.splits import Candidates, SplitMask, Splits
from rsttools.decoding.trees import relation_distributions

# About 100 MB of logits.
_MOST_SPANS_REMEMBERED = 100_000


class _RememberingScorer:
    """Most spans of a new search were scored for the last one. Labels that are not allowed are ruled out."""

    initial_state: Any = None

    def __init__(self, scorer: Scorer, allowed: Sequence[bool]) -> None:
        self._scorer = scorer
        self._label_mask = np.where(allowed, 0, -np.inf).astype(np.float32)
        self._splits: dict[Span, Array] = {}
        self._labels: dict[tuple[int, int, int], Array] = {}

    def split_logits(self, state: None, candidates: Candidates) -> tuple[None, Array]:
        if len(self._splits) + len(self._labels) > _MOST_SPANS_REMEMBERED:
            self._splits, self._labels = {}, {}
        spans = list(zip(candidates.first.tolist(), candidates.last.tolist(), strict=True))
        if new := [span for span in spans if span not in self._splits]:
            batch = Candidates(new)
            logits = self._scorer.split_logits(None, batch)[1]
            self._splits.update(zip(new, np.split(logits, batch.offsets[1:]), strict=True))
        return None, np.concatenate([self._splits[span] for span in spans])

    def label_logits(self, splits: Splits) -> Array:  # [splits, labels]
        keys = list(zip(splits.first.tolist(), splits.after.tolist(), splits.last.tolist(), strict=True))
        if new := [key for key in keys if key not in self._labels]:
            logits = self._scorer.label_logits(Splits(*np.array(new).T)) + self._label_mask
            self._labels.update(zip(new, logits, strict=True))
        return np.array([self._labels[key] for key in keys])


class Completion:
    """The model's choices for one run of EDUs. Its scorer must keep no state."""

    def __init__(
        self, scorer: Scorer, labels: list[str], allowed: Sequence[bool], edu_count: int, layout: Sequence[Span]
    ) -> None:
        """`layout` has the spans of sections and lists, which are subtrees unless a fixed span crosses them."""
        self._scorer = _RememberingScorer(scorer, allowed)
        self._labels, self._edu_count, self._layout = labels, edu_count, layout

    def _chart(self, span: Span, fixed: Collection[Span]) -> Chart:
        subtrees = compatible_subtrees(self._edu_count, [span, *fixed], self._layout)
        return Chart(self._scorer, self._labels, SplitMask(self._edu_count, subtrees))

    def subtree(self, span: Span, fixed: Collection[Span]) -> dict[Span, Split]:
        """The inner nodes of the best tree over `span` that has all the `fixed` spans."""
        chart = self._chart(span, fixed)
        best = expected_tree([span], chart.likely_splits, chart.label_probabilities)
        by_label = chart.label_probabilities([(first, split.after, last) for (first, last), split in best.items()])
        return {
            node: chart.labelled(*split)._replace(label_probabilities=distribution)
            for (node, split), distribution in zip(
                best.items(), relation_distributions(by_label, self._labels), strict=True
            )
        }

    def ranked_splits(self, span: Span, fixed: Collection[Span]) -> list[tuple[int, float]]:
        """Each EDU that the span can split after and still have the `fixed` spans, the likeliest first."""
        probabilities = np.exp(self._chart(span, fixed).split_log_probabilities(None, Candidates([span]))[1])
        return [(span[0] + index, probability) for index, probability in _ranked(probabilities)]

    def ranked_labels(self, first: int, after: int, last: int) -> list[tuple[str, float]]:
        """Each is a nuclearity and a relation."""
        (probabilities,) = Chart(self._scorer, self._labels).label_probabilities([(first, after, last)])
        return [(self._labels[index], probability) for index, probability in _ranked(probabilities)]


def _ranked(probabilities: Array) -> list[tuple[int, float]]:
    order = np.argsort(-probabilities, kind="stable").tolist()
    return [(index, probabilities[index].item()) for index in order if probabilities[index] > 0]
