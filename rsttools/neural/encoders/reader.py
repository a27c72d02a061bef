"""Running an encoder over a document of any length. Who runs it, and how, is no concern of its layers."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

from rsttools.core.progress_bar import with_progress_bar
from rsttools.engines.engine import Spread, one_by_one
from rsttools.engines.subwords import MOST_SUBWORDS_IN_FP32
from rsttools.neural.encoders.encoder import HALF_TYPES, Encoder
from rsttools.neural.memory import OutOfMemory, reporting_memory_errors

# On a CPU one window already fills the matrix kernels, and more would leave the cache.
WINDOWS_A_BATCH = {"cpu": 1, "cuda": 64, "mps": 16}

Rows = list[list[int]]
"""The subword ids of some windows, with the encoder's special ones."""


class Reader:
    """Cuts a document into windows, encodes them in batches, and joins their vectors."""

    def __init__(self, encoder: Encoder, precision: str = "fp32") -> None:
        self.encoder = encoder
        self.precision = precision

    def read(self, documents: Sequence[list[int]], spread: Spread = one_by_one) -> list[Tensor]:
        """Each document's vectors, [subwords, size]. Their windows share batches, or a GPU would wait for Python."""
        encoder, tokenizer, size = self.encoder, self.encoder.tokenizer, self.windows_a_batch()
        types = [torch.float32 if len(ids) <= MOST_SUBWORDS_IN_FP32 else torch.float16 for ids in documents]
        vectors = [
            torch.empty(len(ids), encoder.size, device=encoder.device, dtype=dtype)
            for ids, dtype in zip(documents, types, strict=True)
        ]
        windows = [(owner, window) for owner, ids in enumerate(documents) for window in tokenizer.windows(ids)]

        def read_batch(first: int) -> None:
            batch = windows[first : first + size]
            rows = [tokenizer.row(documents[owner], window) for owner, window in batch]
            for (owner, window), hidden in zip(batch, self.run(rows), strict=True):
                vectors[owner][window.keep_start : window.keep_end] = hidden[tokenizer.kept(window)]

        spread(read_batch, with_progress_bar(range(0, len(windows), size), "encoding", "batches"))
        return vectors

    def read_together(self, documents: list[list[int]]) -> list[Tensor]:
        """For one step of training."""
        return self.read(documents)

    def windows_a_batch(self) -> int:
        return WINDOWS_A_BATCH.get(self.encoder.device.type, 1)

    def run(self, rows: Rows) -> list[Tensor]:  # each [subwords or more, size]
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


def _padded(rows: Rows, device: torch.device) -> tuple[Tensor, Tensor | None]:
    """The ids as [windows, subwords], and an attention mask of that shape if the rows differ in length."""
    lengths = list(map(len, rows))
    longest = max(lengths)
    ids = torch.tensor([row + [0] * (longest - len(row)) for row in rows], device=device)
    if min(lengths) == longest:
        return ids, None
    return ids, torch.arange(longest, device=device) < torch.tensor(lengths, device=device)[:, None]
