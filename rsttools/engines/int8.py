"""Weights in 8-bit integers, which an x86 processor multiplies two to four times as fast as floats.

Both engines also give each row of the input a scale of its own, so a subword's result never depends on its batch.
"""

import platform
from typing import NamedTuple

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError

# Transformers keep a few inputs a hundred times larger than the rest. Those are multiplied as floats.
_EXACT_INPUTS = 30


class Int8Weights(NamedTuple):
    codes: Array  # [outputs, inputs]
    scales: Array  # [outputs]
    exact_inputs: Array
    exact_weights: Array  # [exact inputs + 2, outputs]: their weights, the sum of the other weights, and the bias


def quantised(weight: Array, bias: Array | None, sample: Array) -> Int8Weights:
    """`sample` is some rows of typical input."""
    exact = np.sort(np.argsort(-np.abs(sample).max(0), kind="stable")[: min(_EXACT_INPUTS, weight.shape[1] // 4)])
    rest = weight.copy()
    rest[:, exact] = 0
    # Without VNNI, neighbouring products are added in 16 bits, so two weights' sum must fit a byte too.
    pair_sums = rest[:, :-1:2] + rest[:, 1::2]
    scales = np.maximum(np.abs(rest).max(1), np.abs(pair_sums).max(1)).clip(min=1e-12) / 127
    codes = np.rint(rest / scales[:, None])
    # The bias makes up for what rounding does to the average input.
    lost = np.einsum("oi,i->o", rest - codes * scales[:, None], sample.mean(0))
    exact_weights = np.vstack([weight[:, exact].T, codes.sum(1) * scales, lost if bias is None else lost + bias])
    return Int8Weights(codes.astype(np.int8), scales, exact, np.ascontiguousarray(exact_weights))


def runs_in_int8(precision: str, engine_can: bool = True) -> bool:
    """`auto` is int8 wherever the processor and the engine allow it."""
    is_possible = engine_can and platform.machine().lower() in ("x86_64", "amd64")
    if precision == "int8" and not is_possible:
        raise ModelError("int8 needs an x86 CPU and a BERT or RoBERTa encoder; use --precision auto")
    return is_possible and precision in ("auto", "int8")
