"""Scoring splits and their labels from tables with a few rows an EDU, so that no span is ever encoded."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rsttools.core.arrays import Array
from rsttools.decoding.splits import Candidates, Splits
from rsttools.engines.features import SPLIT_SHAPES, LabelChoice, SplitShapes
from rsttools.engines.onnx.session import Session

MLPS = {"splitter": "parser.splitter.mlp", "classifier": "parser.classifier"}
"""Each one's graph, and the name of its weights."""

_SPLITS_A_BATCH = 128
# An EDU's rows: as a span's first, before its split, as its last, and the running sums of each part's mean up to it.
_FIRST, _AFTER, _LAST, _LEFT_SUM, _RIGHT_SUM = range(SPLIT_SHAPES, SPLIT_SHAPES + 5)
_ROWS_AN_EDU = 5
_NEXT_EDU = _ROWS_AN_EDU


def new_table(shape_embeddings: Array, edu_count: int) -> Array:
    table = np.zeros((SPLIT_SHAPES + _ROWS_AN_EDU * (edu_count + 1), shape_embeddings.shape[1]), np.float32)
    table[:SPLIT_SHAPES] = shape_embeddings
    return table


def fill_table(table: Array, edus: Array, projections: Array) -> None:
    """Enter a run of EDUs from each of some documents: their numbers, [EDUs, documents], and their projections."""
    first, before, behind, last, left, right = np.split(projections, 6, 2)
    rows = _ROWS_AN_EDU * edus
    table[rows[:-1] + _AFTER] = before[:-1] + behind[1:]
    for row, vectors in ((_FIRST, first), (_LAST, last), (_LEFT_SUM, left), (_RIGHT_SUM, right)):
        table[rows + row] = vectors


def sum_table(table: Array, edus: Array) -> None:
    """Make the running sums, once all of these documents' EDUs are entered."""
    rows = _ROWS_AN_EDU * edus
    for row in (_LEFT_SUM, _RIGHT_SUM):
        terms = table[rows + row]
        # Centred, the running sums stay small enough for fp32 over a whole novel, and are 0 between documents.
        centre = terms.mean(0)
        table[rows + _FIRST] += centre
        table[rows[0] + row] = 0
        table[rows[1:] + row] = (terms[:-1] - centre).cumsum(0)


class TableScorer:
    initial_state: Any = None

    def __init__(
        self,
        sessions: Mapping[str, Session],
        tables: Mapping[str, Array],
        shapes: SplitShapes,
        choice: LabelChoice | None,
    ) -> None:
        self._sessions, self._tables, self._shapes, self._choice = sessions, tables, shapes, choice

    def split_logits(self, state: None, candidates: Candidates) -> tuple[None, Array]:
        return None, self._logits("splitter", candidates.splits)[:, 0]

    def label_logits(self, splits: Splits) -> Array:
        logits = self._logits("classifier", splits)
        return logits[:, self._choice.outputs] + self._choice.mask if self._choice else logits

    def _logits(self, mlp: str, splits: Splits) -> Array:
        first, after, last = (_ROWS_AN_EDU * column for column in splits)
        left_sums = first + _LEFT_SUM, after + (_NEXT_EDU + _LEFT_SUM)
        right_sums = after + (_NEXT_EDU + _RIGHT_SUM), last + (_NEXT_EDU + _RIGHT_SUM)
        ends = first + _FIRST, after + _AFTER, last + _LAST
        rows = np.column_stack([*left_sums, *right_sums, *ends, self._shapes(splits)])
        left, right = 1 / (splits.after + 1 - splits.first), 1 / (splits.last - splits.after)
        shares = np.ones((len(rows), 1, rows.shape[1]), np.float32)
        shares[:, 0, :4] = np.column_stack([-left, left, -right, right])
        batches = (slice(start, start + _SPLITS_A_BATCH) for start in range(0, len(rows), _SPLITS_A_BATCH))
        session, table = self._sessions[mlp], self._tables[mlp]
        return np.concatenate([session(table=table, rows=rows[batch], shares=shares[batch])[0] for batch in batches])
