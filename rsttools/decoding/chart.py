"""The probabilities of splits and labels, in the forms that the searches ask for."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.tree import Node, Span, Split
from rsttools.decoding.beam_search import Option
from rsttools.decoding.splits import Candidates, SplitMask, Splits

# A lower floor costs time, and changes no score on GUM dev.
_SPLIT_FLOOR = 0.01
_SPLITS_A_BATCH = 4096
_CANDIDATES_A_BATCH = 2**17


def joint_label(node: Node) -> str:
    """Nuclearity and relation, which the parser predicts as one class."""
    return f"{node.nuclearity} {node.label}"


class Scorer(Protocol):
    """What a search needs of a network, about one run of EDUs."""

    initial_state: Any
    """None if a span's splits don't depend on the spans that were split before it."""

    def split_logits(self, state: Any, candidates: Candidates) -> tuple[Any, Array]:
        """The decoder's next state, and a logit for each candidate."""

    def label_logits(self, splits: Splits) -> Array: ...  # [splits, labels]


class Chart:
    """Scores spans only when a search asks for them."""

    def __init__(self, scorer: Scorer, labels: list[str], mask: SplitMask | None = None) -> None:
        self.initial_state = scorer.initial_state
        self.labels = labels
        self._scorer, self._mask = scorer, mask
        self._known: dict[tuple[Span, int], list[Option]] = {}

    def split_log_probabilities(self, state: Any, candidates: Candidates) -> tuple[Any, Array]:
        """The decoder's next state, and a figure for each candidate. One that the mask rules out has -inf."""
        state, logits = self._scorer.split_logits(state, candidates)
        if self._mask:
            logits = np.where(self._mask.crosses(candidates.splits), -np.inf, logits)
        return state, candidates.log_softmax(logits)

    def likely_splits(self, spans: list[Span]) -> list[list[tuple[int, float]]]:
        """For each span, the EDUs that it may well split after, with their probabilities."""
        options: list[list[tuple[int, float]]] = []
        for batch in _in_batches(spans):
            candidates = Candidates(batch)
            probabilities = np.exp(self.split_log_probabilities(None, candidates)[1])
            likely = probabilities >= np.minimum(candidates.peaks(probabilities), _SPLIT_FLOOR)
            columns = (candidates.owner + len(options), candidates.splits.after, probabilities)
            options += ([] for _ in batch)
            for owner, after, probability in zip(*(column[likely].tolist() for column in columns), strict=True):
                options[owner].append((after, probability))
        return options

    def label_probabilities(self, splits: Sequence[tuple[int, int, int]]) -> Array:  # [splits, labels]
        return self._label_probabilities(Splits(*np.array(splits).T))

    def _label_probabilities(self, splits: Splits) -> Array:
        logits = np.concatenate([self._scorer.label_logits(batch) for batch in splits.in_batches(_SPLITS_A_BATCH)])
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def labelled(self, after: int, label: int, probability: float) -> Split:
        nuclearity, _, relation = self.labels[label].partition(" ")
        return Split(after, nuclearity, relation, probability)

    def expand(self, state: Any, spans: list[Span], width: int) -> tuple[Any, list[list[Option]]]:
        if state is not None:
            return self._expand(state, spans, width)
        # With no state, a span scores the same in every hypothesis.
        for batch in _in_batches([span for span in spans if (span, width) not in self._known]):
            options = self._expand(state, batch, width)[1]
            self._known.update(zip(((span, width) for span in batch), options, strict=True))
        return state, [self._known[span, width] for span in spans]

    def _expand(self, state: Any, spans: list[Span], width: int) -> tuple[Any, list[list[Option]]]:
        """Each span's best splits: by split and label together, or for greedy search by split alone."""
        candidates = Candidates(spans)
        state, scores = self.split_log_probabilities(state, candidates)
        chosen = candidates.best(scores, width)
        chosen = chosen[scores[chosen] > -np.inf]
        by_label = self._label_probabilities(candidates.splits.select(chosen))
        if width > 1:
            # A label only lowers a score, so a split below the worst of these totals cannot be among the best.
            floor = np.zeros(len(spans))
            np.minimum.at(floor, candidates.owner[chosen], scores[chosen] + np.log(by_label.max(1)))
            chosen = np.flatnonzero(scores >= floor[candidates.owner])
            by_label = self._label_probabilities(candidates.splits.select(chosen))
        totals = scores[chosen] + np.log(by_label.max(1))
        columns = candidates.owner[chosen], candidates.splits.after[chosen], totals, by_label.argmax(1), by_label.max(1)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        options: list[list[Option]] = [[] for _ in spans]
        for owner, after, score, label, probability in sorted(rows, key=lambda row: -row[2]):
            if len(options[owner]) < width:
                options[owner].append(Option(score, self.labelled(after, label, probability)))
        return state, options


def _in_batches(spans: list[Span]) -> Iterator[list[Span]]:
    """A level of a long document's chart can have millions of candidates."""
    start = size = 0
    for end, (first, last) in enumerate(spans, 1):
        size += last - first
        if size >= _CANDIDATES_A_BATCH or end == len(spans):
            yield spans[start:end]
            start, size = end, 0
