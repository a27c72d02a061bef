"""A pretrained encoder that reads a document of any length."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from rsttools.core.document import Document
from rsttools.core.errors import ModelError
from rsttools.core.progress_bar import with_progress_bar
from rsttools.neural.encoders.bert import Bert, Layer
from rsttools.neural.encoders.embedded import with_vocabulary
from rsttools.neural.encoders.pretrained import Pretrained, load_pretrained
from rsttools.neural.encoders.subwords import SHAPES, Subwords, remembering_speller, to_subwords
from rsttools.neural.encoders.windows import Window, plan_windows
from rsttools.neural.kernels import int8
from rsttools.neural.settings import EncoderSettings
from rsttools.runtime.device import is_bf16_cpu

# On a CPU one window already fills the matrix kernels, and more would leave the cache.
_WINDOWS_A_BATCH = {"cpu": 1, "cuda": 64}
_HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
# Any prose shows which inputs of each layer get large.
_SAMPLE = (
    'The committee met on Monday, although two of its members were ill. "We can\'t wait," said the chair (Dr. Lee), '
    "who wanted a vote; nobody objected. Why? Because prices had risen by 12% since 2019, and if the plan fails, "
    "the town will have to borrow money to repair its bridges."
)


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, bundled: Pretrained | None = None) -> None:
        super().__init__()
        self.pretrained = bundled or load_pretrained(settings)
        if settings.vocabulary and not bundled:
            self.pretrained = with_vocabulary(self.pretrained, settings.vocabulary)
        self.model, self.tokenizer, self.config, limit, revision = self.pretrained
        self.settings = settings if bundled else replace(settings, revision=revision)
        self._speller = remembering_speller(self.tokenizer)
        self.size: int = self.config["hidden_size"]
        if settings.shapes and isinstance(self.model, Bert):
            self.model.shapes = nn.Parameter(torch.zeros(SHAPES, self.size))
        self.model.requires_grad_(False)
        self.precision = "fp32"
        self.workers: Executor | None = None
        self.prefix, self.suffix = self._special_ids()
        self.run: Callable[[Tensor], Tensor] = self.run_all_layers
        """Training swaps this for a function that reuses the frozen layers' output."""
        room = limit - len(self.prefix) - len(self.suffix)
        if settings.window > room or not settings.window and room < 10**6:
            raise ModelError(f"{settings.name} reads {room} subwords at most; set encoder.window to that or less")
        if 0 < settings.window <= 2 * settings.context:
            raise ModelError("encoder.window must be more than twice encoder.context")
        if settings.mixed_layer:
            if not self.is_bert or settings.mixed_layer > self.config["num_hidden_layers"] - settings.tuned_layers:
                raise ModelError("encoder.mixed_layer must be a frozen layer of a BERT or RoBERTa encoder")
            self.shares = nn.Parameter(torch.tensor([[1.0], [0.4]]).repeat(1, self.size))

    def fingerprints(self) -> list[list[float]]:
        """Some of each weight, to tell this encoder from another that is later saved under its name."""
        # A pooler is left out: where the checkpoint has none, it is random.
        return [
            weight.flatten()[:16].tolist() for name, weight in self.model.named_parameters() if "pooler" not in name
        ]

    def _special_ids(self) -> tuple[list[int], list[int]]:
        probe = self.tokenizer.encode("a")
        ids, special = probe.ids, probe.special_tokens_mask
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]

    @property
    def is_bert(self) -> bool:
        return isinstance(self.model, Bert)

    def set_precision(self, precision: str, device: torch.device) -> None:
        self.precision = precision
        for layer in self.model.modules():
            if isinstance(layer, Layer):
                layer.attends_in_bf16 = precision in ("int8", "bf16") and is_bf16_cpu(device)

    def subwords(self, document: Document) -> Subwords:
        return to_subwords(document, self._speller, self.config["vocab_size"] if self.settings.shapes else 0)

    def quantise(self) -> dict[str, Tensor]:
        ids = self.tokenizer.encode(_SAMPLE, add_special_tokens=False).ids[: self.settings.window]
        return int8.quantise(self.model, torch.tensor([self.prefix + ids + self.suffix]))

    def round_weights(self) -> None:
        """In half precision, autocast would otherwise convert each linear map again for every batch."""
        for part in self.model.modules():
            if isinstance(part, nn.Linear) and self.precision in _HALF_TYPES:
                part.to(_HALF_TYPES[self.precision])

    def train(self, mode: bool = True) -> "Encoder":
        # The encoder's own dropout stays off: on a CPU it costs 40% of the speed.
        return super().train(False)

    def run_all_layers(self, ids: Tensor) -> Tensor:
        if not (depth := self.settings.mixed_layer):
            return self.model(ids)
        assert isinstance(self.model, Bert)
        lower = self.model.through(self.model.embed(ids), stop=depth)
        return self.mixed(self.model.through(lower, start=depth), lower)

    def mixed(self, top: Tensor, lower: Tensor) -> Tensor:
        return torch.addcmul(top * self.shares[0], lower, self.shares[1])

    def forward(self, ids: list[int]) -> Tensor:  # [subwords, size]
        device = next(self.model.parameters()).device
        windows = plan_windows(len(ids), self.settings.window, self.settings.context)
        vectors = torch.empty(len(ids), self.size, device=device)
        size = _WINDOWS_A_BATCH.get(device.type, 16)
        if self.settings.tuning == "whole" and next(self.model.parameters()).requires_grad:
            size = max(size, 16)  # Each batch costs a gradient for every weight, the embeddings too.
        batches = [windows[first : first + size] for first in range(0, len(windows), size)]
        results = (self.workers.map if self.workers else map)(partial(self._read, ids, device), batches)
        for batch, parts in zip(with_progress_bar(batches, "encoding", "batches"), results, strict=True):
            vectors[batch[0].keep_start : batch[-1].keep_end] = torch.cat(parts)
        return vectors

    def _read(self, ids: list[int], device: torch.device, windows: list[Window]) -> list[Tensor]:
        """What each window keeps. A batch that the GPU has no room for is halved."""
        rows = torch.tensor([self.prefix + ids[w.start : w.end] + self.suffix for w in windows], device=device)
        half_type = _HALF_TYPES.get(self.precision)
        try:
            with torch.autocast(device.type, half_type) if half_type else nullcontext():
                hidden = self.run(rows)[:, len(self.prefix) :]
            return [row[w.keep_start - w.start : w.keep_end - w.start] for w, row in zip(windows, hidden, strict=True)]
        except torch.OutOfMemoryError as error:
            if len(windows) == 1:
                raise ModelError(f"{device} is out of memory; free some, or use --device cpu") from error
        middle = len(windows) // 2
        return self._read(ids, device, windows[:middle]) + self._read(ids, device, windows[middle:])
