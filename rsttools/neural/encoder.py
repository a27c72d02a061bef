"""A pretrained encoder that reads a document of any length."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

import torch
from torch import Tensor, nn

from rsttools.errors import ModelError
from rsttools.neural.device import fast_dtype
from rsttools.neural.pretrained import load_pretrained
from rsttools.neural.settings import EncoderSettings
from rsttools.neural.windows import plan_windows
from rsttools.progress_bar import with_progress_bar

_WINDOWS_A_BATCH = {"cpu": 4, "cuda": 64}


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        self.model, self.tokenizer, revision = load_pretrained(settings)
        self.settings = replace(settings, revision=revision)
        self.model.requires_grad_(False)
        self.size: int = self.model.config.hidden_size
        self.prefix, self.suffix = self._special_ids()
        self.run: Callable[[Tensor], Tensor] = self.run_all_layers
        """Training swaps this for a function that reuses the frozen layers' output."""
        room = self.tokenizer.model_max_length - len(self.prefix) - len(self.suffix)
        if settings.window > room or not settings.window and room < 10**6:
            raise ModelError(f"{settings.name} reads {room} subwords at most; set encoder.window to that or less")
        if 0 < settings.window <= 2 * settings.context:
            raise ModelError("encoder.window must be more than twice encoder.context")

    def _special_ids(self) -> tuple[list[int], list[int]]:
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    def train(self, mode: bool = True) -> "Encoder":
        # The encoder's own dropout stays off: on a CPU it costs 40% of the speed.
        return super().train(False)

    def run_all_layers(self, ids: Tensor) -> Tensor:
        hidden: Tensor = self.model(input_ids=ids).last_hidden_state
        return hidden

    def forward(self, ids: list[int]) -> Tensor:  # [subwords, size]
        device = self.model.device
        dtype = fast_dtype(device)
        windows = plan_windows(len(ids), self.settings.window, self.settings.context)
        batch_size = _WINDOWS_A_BATCH.get(device.type, 16)
        vectors = torch.empty(len(ids), self.size, device=device)
        with nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype):
            for first in with_progress_bar(range(0, len(windows), batch_size), "encoding", "batches"):
                batch = windows[first : first + batch_size]
                rows = [self.prefix + ids[window.start : window.end] + self.suffix for window in batch]
                for window, hidden in zip(batch, self.run(torch.tensor(rows, device=device)), strict=True):
                    shift = len(self.prefix) - window.start
                    kept = hidden[window.keep_start + shift : window.keep_end + shift]
                    vectors[window.keep_start : window.keep_end] = kept
        return vectors
