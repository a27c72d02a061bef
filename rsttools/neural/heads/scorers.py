"""The parser's splitters and classifiers. `bind` does a document's shared work once and returns the scorer."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.arrays import Array
from rsttools.decoding.splits import Candidates, Splits
from rsttools.engines.features import SPLIT_SHAPES, SplitShapes
from rsttools.model_files.settings import ParserSettings
from rsttools.neural.device import on_device
from rsttools.neural.heads.edu_encoder import EncodedEdus
from rsttools.neural.heads.spans import SpanMeans
from rsttools.neural.kernels.gru import Gru

SplitScorer = Callable[[Splits], Tensor]
"""Gives logits: [splits, outputs]."""
_SPLITS_A_BATCH = 2**14
# Past this, the tables of a split's ends are a tenth of a run's memory.
_MOST_EDUS_IN_FP32 = 2**15


class SplitMlp(nn.Module):
    """Scores a split from the EDUs at the four ends of its parts, the parts' means, lengths and paragraphs."""

    def __init__(self, settings: ParserSettings, outputs: int, hidden_dropout: float = 0) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self.project = nn.Linear(2 * settings.document_size, 6 * hidden)
        self.shape = nn.EmbeddingBag(SPLIT_SHAPES, hidden, mode="sum")
        nn.init.normal_(self.shape.weight, std=0.1)
        self.hidden_dropout = nn.Dropout(hidden_dropout)
        self.output = nn.Linear(hidden, outputs)

    def bind(self, edus: EncodedEdus) -> SplitScorer:
        # The first layer is a sum over its inputs, so each EDU is projected once, not once a split.
        # The six tables are made one at a time, since a long document has no room for a copy of them all.
        parts = self.project.weight.chunk(6), self.project.bias.chunk(6)
        tables = map(partial(functional.linear, self.dropout(edus.vectors)), *parts)  # each [EDUs, hidden]
        ends = [table.half() if len(table) > _MOST_EDUS_IN_FP32 else table for table in islice(tables, 4)]
        left_means, right_means = map(SpanMeans, tables)
        shapes = SplitShapes(edus.openings)

        def score(splits: Splits) -> Tensor:
            first, after, last, shape = on_device(edus.vectors.device, [*splits, shapes(splits)])
            hidden = self.shape(shape) + left_means(first, after) + right_means(after + 1, last)
            for table, index in zip(ends, (first, after, after + 1, last), strict=True):
                hidden = hidden + table.index_select(0, index)  # [splits, hidden]
            return self.output(self.hidden_dropout(functional.gelu(hidden)))

        return score


class Biaffine(nn.Module):
    """Equations 4 and 5: nuclearity and relation from the means of the two parts."""

    def __init__(self, settings: ParserSettings, outputs: int) -> None:
        super().__init__()
        size, hidden = 2 * settings.document_size, settings.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self.left = nn.Linear(size, hidden, bias=False)
        self.right = nn.Linear(size, hidden, bias=False)
        self.linear = nn.Linear(2 * hidden, outputs)
        self.bilinear = nn.Parameter(torch.zeros(hidden, outputs, hidden))

    def bind(self, edus: EncodedEdus) -> SplitScorer:
        left_means, right_means = SpanMeans(self.left(edus.vectors)), SpanMeans(self.right(edus.vectors))

        def score(splits: Splits) -> Tensor:
            first, after, last = on_device(edus.vectors.device, splits)
            left = self.dropout(functional.elu(left_means(first, after)))
            right = self.dropout(functional.elu(right_means(after + 1, last)))
            # [splits, outputs, hidden]
            half_applied = (left @ self.bilinear.flatten(1)).unflatten(1, self.bilinear.shape[1:])
            paired = (half_applied * right[:, None]).sum(-1)
            return paired + self.linear(torch.cat([left, right], -1))

        return score


Step = Callable[[Tensor, Candidates], tuple[Tensor, Tensor]]
"""Takes the decoder's state and the next spans; returns the new state and each candidate's logit."""


class MlpSplitter(nn.Module):
    """Splits each span on its own, with no state."""

    def __init__(self, settings: ParserSettings) -> None:
        super().__init__()
        self.mlp = SplitMlp(settings, 1)

    def bind(self, edus: EncodedEdus) -> Step:
        score = self.mlp.bind(edus)

        def step(state: Tensor, candidates: Candidates) -> tuple[Tensor, Tensor]:
            return state, torch.cat([score(batch)[:, 0] for batch in candidates.splits.in_batches(_SPLITS_A_BATCH)])

        return step

    def forward(self, edus: EncodedEdus, candidates: Candidates) -> Tensor:  # [candidates]
        return self.mlp.bind(edus)(candidates.splits)[:, 0]


class PointerSplitter(nn.Module):
    """Equation 2: a GRU reads the spans in turn, and points at the EDU that each one splits after."""

    def __init__(self, settings: ParserSettings) -> None:
        super().__init__()
        self.gru = Gru(2 * settings.document_size, 2 * settings.document_size)

    def bind(self, edus: EncodedEdus) -> Step:
        means = SpanMeans(edus.vectors)

        def step(state: Tensor, candidates: Candidates) -> tuple[Tensor, Tensor]:
            first, last, owner, after = on_device(state.device, _pointer_indexes(candidates))
            (states,) = self.gru.run([means(first, last)], state[None, None])
            return states[-1], (states[owner] * edus.vectors[after]).sum(-1)

        return step

    def forward(self, edus: EncodedEdus, candidates: Candidates) -> Tensor:  # [candidates]
        """Score the spans of whole binary trees, one tree a document."""
        first, last, owner, after = on_device(edus.vectors.device, _pointer_indexes(candidates))
        spans = SpanMeans(edus.vectors)(first, last).split([len(opens) - 1 for opens in edus.openings])
        states = torch.cat(self.gru.run(spans, edus.documents[None]))
        return (states[owner] * edus.vectors[after]).sum(-1)


def _pointer_indexes(candidates: Candidates) -> list[Array]:
    return [candidates.first, candidates.last, candidates.owner, candidates.splits.after]
