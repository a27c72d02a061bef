"""Running an encoder over a document of any length. Who runs it, and how, is no concern of its layers."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import chain

import torch
from torch import Tensor

from rsttools.core.progress_bar import with_progress_bar
from rsttools.neural.encoders.encoder import HALF_TYPES, Encoder
from rsttools.neural.encoders.encoding_cache import EncodingCache
from rsttools.neural.encoders.windows import Window, plan_windows
from rsttools.neural.memory import OutOfMemory, reporting_memory_errors

# On a CPU one window already fills the matrix kernels, and more would leave the cache.
WINDOWS_A_BATCH = {"cpu": 1, "cuda": 64, "mps": 16}
# A longer document's vectors are most of a run's memory, and are kept in fp16.
_MOST_SUBWORDS_IN_FP32 = 2**17

Rows = list[list[int]]
"""The subword ids of some windows, with the encoder's special ones."""


class Reader:
    """Cuts a document into windows, encodes them in batches on the calling thread, and joins their vectors."""

    def __init__(self, encoder: Encoder, precision: str = "fp32", waiting_documents: int = 1) -> None:
        self.encoder = encoder
        self.precision = precision
        self._cache = EncodingCache(waiting_documents)

    def read(self, ids: list[int]) -> Tensor:  # [subwords, size]
        encoder = self.encoder
        windows = plan_windows(len(ids), encoder.settings.window, encoder.settings.context)
        dtype = torch.float32 if len(ids) <= _MOST_SUBWORDS_IN_FP32 else torch.float16
        vectors = torch.empty(len(ids), encoder.size, device=encoder.device, dtype=dtype)
        size = self.windows_a_batch()
        batches = [windows[first : first + size] for first in range(0, len(windows), size)]
        rows = ([self._row(ids, window) for window in batch] for batch in batches)
        for batch, hidden in zip(with_progress_bar(batches, "encoding", "batches"), self.run_each(rows), strict=True):
            vectors[batch[0].keep_start : batch[-1].keep_end] = torch.cat(list(map(self._kept, batch, hidden)))
        return vectors

    def read_together(self, documents: list[list[int]]) -> list[Tensor]:
        """The documents' windows share batches. Those of one alone leave a GPU waiting for Python."""
        settings, size = self.encoder.settings, self.windows_a_batch()
        plans = [plan_windows(len(ids), settings.window, settings.context) for ids in documents]
        rows = [self._row(ids, window) for ids, windows in zip(documents, plans, strict=True) for window in windows]
        hidden = chain.from_iterable(self.run_each(rows[first : first + size] for first in range(0, len(rows), size)))
        return [torch.cat([self._kept(window, next(hidden)) for window in windows]).float() for windows in plans]

    def _row(self, ids: list[int], window: Window) -> list[int]:
        return self.encoder.prefix + ids[window.start : window.end] + self.encoder.suffix

    def _kept(self, window: Window, hidden: Tensor) -> Tensor:
        shift = len(self.encoder.prefix) - window.start
        return hidden[window.keep_start + shift : window.keep_end + shift]

    def read_and_keep(self, ids: list[int]) -> Tensor:
        vectors = self.read(ids)
        self._cache.keep(ids, vectors)
        return vectors

    def take_or_read_and_keep(self, ids: list[int]) -> Tensor:
        vectors = self.take_or_read(ids)
        self._cache.keep(ids, vectors)
        return vectors

    def take_or_read(self, ids: list[int]) -> Tensor:
        vectors = self._cache.take(ids)
        return self.read(ids) if vectors is None else vectors

    def windows_a_batch(self) -> int:
        return WINDOWS_A_BATCH.get(self.encoder.device.type, 1)

    def run_each(self, batches: Iterable[Rows]) -> Iterable[list[Tensor]]:
        return map(self.run, batches)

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


MakeReader = Callable[[Encoder, str], Reader]
"""From an encoder and its precision."""
