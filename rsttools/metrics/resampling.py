"""Confidence intervals and significance. Documents are the unit, since brackets within one are not independent."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rsttools.metrics.counts import Counts

Average = Literal["micro", "macro"]
Array = NDArray[np.float64]

_CONFIDENCE = 95
_DRAWS_A_BATCH = 200


def _terms(counts: Sequence[Counts], average: Average) -> Array:
    """[documents, 2], such that F1 over any documents is the ratio of the two column sums."""
    if average == "micro":
        return np.array([(200 * c.matched, c.gold + c.predicted) for c in counts], dtype=float)
    return np.array([(c.f1, 1) if c.gold or c.predicted else (0, 0) for c in counts], dtype=float)


def _f1(sums: Array) -> Array:
    return np.divide(sums[..., 0], sums[..., 1], out=np.full(sums.shape[:-1], 100.0), where=sums[..., 1] > 0)


def _batch_sizes(draws: int) -> list[int]:
    return [min(_DRAWS_A_BATCH, draws - start) for start in range(0, draws, _DRAWS_A_BATCH)]


def _bootstrap(counts: Sequence[Counts], average: Average, draws: int, seed: int) -> Array:
    """F1 of each resample. One seed draws the same documents for any system, which pairs them."""
    terms, random = _terms(counts, average), np.random.default_rng(seed)
    picks = (random.integers(len(terms), size=(size, len(terms))) for size in _batch_sizes(draws))
    return np.concatenate([_f1(np.stack([column[pick].sum(1) for column in terms.T], -1)) for pick in picks])


def _percentiles(values: Array) -> list[float]:
    return [float(bound) for bound in np.percentile(values, [50 - _CONFIDENCE / 2, 50 + _CONFIDENCE / 2])]


def interval(counts: Sequence[Counts], average: Average, draws: int, seed: int) -> list[float]:
    """The 95% percentile-bootstrap interval of F1."""
    return _percentiles(_bootstrap(counts, average, draws, seed))


def difference_interval(
    a: Sequence[Counts], b: Sequence[Counts], average: Average, draws: int, seed: int
) -> list[float]:
    return _percentiles(_bootstrap(b, average, draws, seed) - _bootstrap(a, average, draws, seed))


def p_value(a: Sequence[Counts], b: Sequence[Counts], average: Average, draws: int, seed: int) -> float:
    """Two-sided approximate randomisation: how often swapping the systems by document gives as large a gap."""
    first, second, random = _terms(a, average), _terms(b, average), np.random.default_rng(seed)
    observed = abs(_f1(second.sum(0)) - _f1(first.sum(0)))
    as_large = 0
    for size in _batch_sizes(draws):
        moved = random.integers(2, size=(size, len(first))) @ (second - first)
        as_large += int((abs(_f1(second.sum(0) - moved) - _f1(first.sum(0) + moved)) >= observed - 1e-9).sum())
    return (as_large + 1) / (draws + 1)
