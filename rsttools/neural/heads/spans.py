"""Batches of spans and of their splits, as index tensors: a Python loop over spans costs more than the encoder."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from rsttools.core.tree import Span
from rsttools.decoding.subtrees import enclosing_spans


class Splits(NamedTuple):
    """Each divides the span `first`..`last` after the EDU `after`."""

    first: Tensor
    after: Tensor
    last: Tensor

    def select(self, index: Tensor) -> "Splits":
        return Splits(self.first[index], self.after[index], self.last[index])


class Candidates:
    """Every way to split each of some spans, in one flat list. `owner` gives each candidate's span."""

    def __init__(self, spans: list[Span], device: torch.device) -> None:
        self.first, self.last = torch.tensor(spans, device=device).unbind(1)  # [spans]
        counts = self.last - self.first
        # [candidates]
        self.owner = torch.repeat_interleave(counts, output_size=sum(last - first for first, last in spans))
        self.offsets = counts.cumsum(0) - counts  # [spans]
        self.position = torch.arange(len(self.owner), device=device) - self.offsets[self.owner]  # [candidates]
        first = self.first[self.owner]
        self.splits = Splits(first, first + self.position, self.last[self.owner])

    def log_softmax(self, logits: Tensor) -> Tensor:  # [candidates]
        """Equation 3: normalise within each span."""
        blank = logits.new_zeros(len(self.first))
        peaks = blank.scatter_reduce(0, self.owner, logits.detach(), "amax", include_self=False)
        shifted = logits - peaks[self.owner]
        return shifted - blank.index_add(0, self.owner, shifted.exp()).log()[self.owner]

    def best(self, scores: Tensor, count: int) -> Tensor:
        """The indexes of each span's `count` best candidates, span by span, the best first."""
        order = scores.argsort(descending=True, stable=True)
        return order[self.owner[order].argsort(stable=True)][self.position < count]


class SplitMask:
    """Rules out the splits that would keep a span in `subtrees` from being a node."""

    def __init__(self, edu_count: int, subtrees: Iterable[Span], device: torch.device) -> None:
        self.first, self.last = torch.tensor(enclosing_spans(edu_count, subtrees), device=device).unbind(1)  # [gaps]

    def crosses(self, splits: Splits) -> Tensor:
        """Whether each split falls inside a subtree that is smaller than the span being split."""
        return (self.first[splits.after] > splits.first) | (self.last[splits.after] < splits.last)


class SpanMeans:
    """The mean of any run of rows in constant time."""

    def __init__(self, rows: Tensor) -> None:
        # Centred, the running sums stay small enough for fp32 over a whole novel.
        self.centre = rows.mean(0)
        self.sums = functional.pad((rows - self.centre).cumsum(0), (0, 0, 1, 0))

    def __call__(self, first: Tensor, last: Tensor) -> Tensor:  # [runs, size]
        total = self.sums.index_select(0, last + 1) - self.sums.index_select(0, first)
        return total / (last + 1 - first)[:, None] + self.centre
