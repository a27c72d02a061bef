"""Tensors over spans of EDUs."""

from torch import Tensor
from torch.nn import functional

from rsttools.decoding.splits import Candidates
from rsttools.neural.device import on_device


def log_softmax_by_span(logits: Tensor, candidates: Candidates) -> Tensor:  # [candidates]
    """`Candidates.log_softmax`, with a gradient."""
    (owner,) = on_device(logits.device, [candidates.owner])
    blank = logits.new_zeros(len(candidates.first))
    shifted = logits - blank.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)[owner]
    return shifted - blank.index_add(0, owner, shifted.exp()).log()[owner]


class SpanMeans:
    """The mean of any run of rows in constant time."""

    def __init__(self, rows: Tensor) -> None:
        # Centred, the running sums stay small enough for fp32 over a whole novel.
        self.centre = rows.mean(0)
        self.sums = functional.pad((rows - self.centre).cumsum(0), (0, 0, 1, 0))

    def __call__(self, first: Tensor, last: Tensor) -> Tensor:  # [runs, size]
        total = self.sums.index_select(0, last + 1) - self.sums.index_select(0, first)
        return total / (last + 1 - first)[:, None] + self.centre
