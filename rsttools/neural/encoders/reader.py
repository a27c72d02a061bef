"""Running an encoder over a document of any length. Who runs it, and how, is no concern of its layers."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

from rsttools.engines.engine import Spread, one_by_one
from rsttools.engines.windows import Row, encode_in_windows
from rsttools.neural.device import OutOfMemory, reporting_memory_errors
from rsttools.neural.encoders.encoder import HALF_TYPES, Encoder

# On a CPU one window already fills the matrix kernels, and more would leave the cache.
WINDOWS_A_BATCH = {"cpu": 1, "cuda": 64, "mps": 16}


class Reader:
    """Cuts a document into windows, encodes them in batches, and joins their vectors."""

    def __init__(self, encoder: Encoder, precision: str = "fp32") -> None:
        self.encoder = encoder
        self.precision = precision

    def read(self, documents: Sequence[list[int]], spread: Spread = one_by_one) -> list[Tensor]:
        """Each document's vectors, [subwords, size]. Their windows share batches, or a GPU would wait for Python."""
        encoder, size = self.encoder, self.windows_a_batch()

        def empty(length: int, kind: str) -> Tensor:
            return torch.empty(length, encoder.size, device=encoder.device, dtype=getattr(torch, kind))

        def batches(lengths: list[int]) -> list[range]:
            return [range(len(lengths))[first : first + size] for first in range(0, len(lengths), size)]

        return encode_in_windows(encoder.tokenizer, documents, empty, batches, self.run, spread)

    def windows_a_batch(self) -> int:
        return WINDOWS_A_BATCH.get(self.encoder.device.type, 1)

    def run(self, rows: list[Row]) -> list[Tensor]:  # each [subwords or more, size]
        """A batch that the device has no room for is halved."""
        half_type = HALF_TYPES.get(self.precision)
        precision = torch.autocast(self.encoder.device.type, half_type) if half_type else nullcontext()
        try:
            with reporting_memory_errors(), precision:
                return list(self.forward(*_padded(rows, self.encoder.device)))
        except OutOfMemory:
            if len(rows) == 1:
                raise
        return self.run(rows[: len(rows) // 2]) + self.run(rows[len(rows) // 2 :])

    def forward(self, ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        return self.encoder(ids, attention_mask)


def _padded(rows: list[Row], device: torch.device) -> tuple[Tensor, Tensor | None]:
    """The ids as [windows, subwords], and an attention mask of that shape if the rows differ in length."""
    lengths = list(map(len, rows))
    longest = max(lengths)
    ids = torch.tensor([row + [0] * (longest - len(row)) for row in rows], device=device)
    if min(lengths) == longest:
        return ids, None
    return ids, torch.arange(longest, device=device) < torch.tensor(lengths, device=device)[:, None]
