"""Running an encoder over a document of any length. Who runs it, and how, is no concern of its layers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from rsttools.engines.engine import Spread, one_by_one
from rsttools.engines.windows import Row, encode_in_windows
from rsttools.neural.device import OutOfMemory, on_device, reporting_memory_errors
from rsttools.neural.encoders.encoder import HALF_TYPES, Encoder

# On a CPU one window already fills the matrix kernels, and more would leave the cache.
WINDOWS_A_BATCH = {"cpu": 1, "cuda": 64, "mps": 16}
# About the subwords that cost as much as starting another batch.
_MOST_PADDING = {"cpu": 256, "cuda": 4096, "mps": 1024}
# Not cuDNN's, which builds a plan for each new length of window.
_CUDA_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Reader:
    """Cuts a document into windows, encodes them in batches, and joins their vectors."""

    def __init__(self, encoder: Encoder, precision: str = "fp32") -> None:
        self.encoder = encoder
        self.precision = precision

    def read(self, documents: Sequence[list[int]], spread: Spread = one_by_one) -> list[Tensor]:
        """Each document's vectors, [subwords, size]. Their windows share batches, or a GPU would wait for Python."""
        encoder = self.encoder

        def empty(length: int, kind: str) -> Tensor:
            return torch.empty(length, encoder.size, device=encoder.device, dtype=getattr(torch, kind))

        return encode_in_windows(encoder.tokenizer, documents, empty, self.batches, self.run, spread)

    def batches(self, lengths: list[int]) -> list[list[int]]:
        """The windows' indexes, the longest first, so that short texts are not padded to a long one's length."""
        batches: list[list[int]] = []
        most_padding, padding = _MOST_PADDING.get(self.encoder.device.type, 0), 0
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            padding += lengths[batches[-1][0]] - lengths[index] if batches else 0
            if not batches or len(batches[-1]) == self.windows_a_batch() or padding > most_padding:
                batches.append([])
                padding = 0
            batches[-1].append(index)
        return batches

    def windows_a_batch(self) -> int:
        return WINDOWS_A_BATCH.get(self.encoder.device.type, 1)

    def run(self, rows: list[Row]) -> list[Tensor]:  # each [subwords or more, size]
        """A batch that the device has no room for is halved."""
        attention = sdpa_kernel(_CUDA_ATTENTION) if self.encoder.device.type == "cuda" else nullcontext()
        try:
            with reporting_memory_errors(), self.in_precision(), attention:
                return list(self.forward(*_padded(rows, self.encoder.device)))
        except OutOfMemory:
            if len(rows) == 1:
                raise
        return self.run(rows[: len(rows) // 2]) + self.run(rows[len(rows) // 2 :])

    def in_precision(self) -> AbstractContextManager[object]:
        """The encoder's layers run only within this."""
        half_type = HALF_TYPES.get(self.precision)
        return torch.autocast(self.encoder.device.type, half_type) if half_type else nullcontext()

    def forward(self, ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        return self.encoder(ids, attention_mask)


def _padded(rows: list[Row], device: torch.device) -> tuple[Tensor, Tensor | None]:
    """The ids as [windows, subwords], and an attention mask of that shape if the rows differ in length."""
    lengths = list(map(len, rows))
    longest = max(lengths)
    padded = np.array([row + [0] * (longest - len(row)) for row in rows])
    ids, attention_mask = on_device(device, [padded, np.arange(longest) < np.array(lengths)[:, None]])
    return ids, None if min(lengths) == longest else attention_mask
