"""Batches of spans and of their splits, as index tensors: a Python loop over spans costs more than the encoder."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class Splits(NamedTuple):
    """Each divides the span `first`..`last` after the EDU `after`."""

    first: Tensor
    after: Tensor
    last: Tensor

    def select(self, index: Tensor) -> "Splits":
        return Splits(self.first[index], self.after[index], self.last[index])


class Candidates:
    """Every way to split each of some spans, in one flat list."""

    def __init__(self, spans: list[tuple[int, int]], device: torch.device) -> None:
        self.first, self.last = torch.tensor(spans, device=device).unbind(1)
        counts = self.last - self.first
        self.owner = torch.repeat_interleave(counts, output_size=sum(last - first for first, last in spans))
        self.offsets = counts.cumsum(0) - counts
        self.position = torch.arange(len(self.owner), device=device) - self.offsets[self.owner]
        first = self.first[self.owner]
        self.splits = Splits(first, first + self.position, self.last[self.owner])

    def log_softmax(self, scores: Tensor) -> Tensor:
        """Equation 3: normalise within each span."""
        blank = scores.new_zeros(len(self.first))
        peaks = blank.scatter_reduce(0, self.owner, scores.detach(), "amax", include_self=False)
        shifted = scores - peaks[self.owner]
        return shifted - blank.index_add(0, self.owner, shifted.exp()).log()[self.owner]

    def best(self, scores: Tensor, count: int) -> Tensor:
        """The indexes of each span's `count` best candidates, span by span, the best first."""
        order = scores.argsort(descending=True, stable=True)
        return order[self.owner[order].argsort(stable=True)][self.position < count]


class SpanMeans:
    """The mean of any run of rows in constant time."""

    def __init__(self, rows: Tensor) -> None:
        # Centred, the running sums stay small enough for fp32 over a whole novel.
        self.centre = rows.mean(0)
        self.sums = functional.pad((rows - self.centre).cumsum(0), (0, 0, 1, 0))

    def __call__(self, first: Tensor, last: Tensor) -> Tensor:
        total = self.sums.index_select(0, last + 1) - self.sums.index_select(0, first)
        return total / (last + 1 - first)[:, None] + self.centre
