"""Batches of spans and of their splits, as index arrays: a Python loop over spans costs more than the encoder."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.tree import Span
from rsttools.decoding.constraints import enclosing_spans


class Splits(NamedTuple):
    """Each divides the span `first`..`last` after the EDU `after`."""

    first: Array
    after: Array
    last: Array

    def select(self, index: Array | slice) -> "Splits":
        return Splits(self.first[index], self.after[index], self.last[index])

    def in_batches(self, size: int) -> Iterable["Splits"]:
        return (self.select(slice(start, start + size)) for start in range(0, len(self.first), size))


class Candidates:
    """Every way to split each of some spans, in one flat list. `owner` gives each candidate's span."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.first, self.last = np.array(spans).T  # [spans]
        counts = self.last - self.first
        self.owner = np.repeat(np.arange(len(spans)), counts)  # [candidates]
        self.offsets = counts.cumsum() - counts  # [spans]
        self.position = np.arange(len(self.owner)) - self.offsets[self.owner]  # [candidates]
        first = self.first[self.owner]
        self.splits = Splits(first, first + self.position, self.last[self.owner])

    def peaks(self, scores: Array) -> Array:  # [candidates]
        """The best score of each candidate's span."""
        return np.maximum.reduceat(scores, self.offsets)[self.owner]

    def log_softmax(self, logits: Array) -> Array:  # [candidates]
        """Equation 3: normalise within each span."""
        shifted = logits - self.peaks(logits)
        return shifted - np.log(np.add.reduceat(np.exp(shifted), self.offsets))[self.owner]

    def best(self, scores: Array, count: int) -> Array:
        """The indexes of each span's `count` best candidates, span by span, the best first."""
        return np.lexsort((-scores, self.owner))[self.position < count]


class SplitMask:
    """Rules out the splits that would keep a span in `subtrees` from being a node."""

    def __init__(self, edu_count: int, subtrees: Iterable[Span]) -> None:
        self.first, self.last = np.array(enclosing_spans(edu_count, subtrees)).T  # [gaps]

    def crosses(self, splits: Splits) -> Array:
        """Whether each split falls inside a subtree that is smaller than the span being split."""
        return (self.first[splits.after] > splits.first) | (self.last[splits.after] < splits.last)
