"""Tuning an encoder's top layers, while the output of the frozen ones is computed once and kept on disk."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.arrays import Array
from rsttools.core.errors import ConfigError
from rsttools.core.files import replacing
from rsttools.engines.engine import Spread, one_by_one
from rsttools.engines.subwords import unknown_id
from rsttools.model_files.encoder_weights import DROPPED_OUTPUT, KEPT_UNITS, LORA_SCALE, encoder_part
from rsttools.neural.device import is_bf16_cpu, pick_precision
from rsttools.neural.encoders.bert import Bert, Layer
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader


def prepare_for_training(
    encoder: Encoder, start: Mapping[str, Array], cache: Path, precision: str, device: torch.device
) -> Reader:
    """Make the top layers trainable, and cache the rest. Those keep the weights that they have in `start`."""
    settings = encoder.settings
    stack, layers = _layer_stack(encoder)
    frozen = 0 if settings.tuning == "whole" else len(layers) - settings.tuned_layers
    thinning = tuple(f"{stack}.{index}{part}" for index in range(len(layers)) for part in (KEPT_UNITS, DROPPED_OUTPUT))
    fixed = (*thinning, *(f"{stack}.{index}." for index in range(frozen)))
    encoder.absorb({name: weight for name, weight in encoder_part(start).items() if name.startswith(fixed)})
    chosen = pick_precision(precision, device, encoder.is_bert, training=True)
    if settings.tuning == "whole" and precision == "auto" and is_bf16_cpu(device):
        chosen = "bf16"  # int8 is for frozen weights, and there are none.
    encoder.attend_in_bf16(chosen in ("int8", "bf16") and is_bf16_cpu(device))
    if settings.tuning == "whole":
        if not encoder.is_bert:
            raise ConfigError('encoder.tuning = "whole" needs a BERT or RoBERTa encoder')
        encoder.requires_grad_(True)
        return WholeEncoderReader(encoder, chosen)
    for key in ("vocabulary", "shapes", "dropout", "word_dropout"):
        if getattr(settings, key):
            raise ConfigError(f'encoder.{key} needs encoder.tuning = "whole"')
    if settings.tuned_layers > len(layers):
        raise ConfigError(f"encoder.tuned_layers is at most {len(layers)} for {settings.name}")
    # A CUDA GPU computes the frozen layers sooner than a disk returns them.
    reader = Reader(encoder, chosen) if device.type == "cuda" else CachingReader(encoder, chosen, cache)
    for layer in layers[frozen:]:
        if settings.tuning == "full":
            layer.requires_grad_(True)
        else:
            for name in [name for name, part in layer.named_modules() if isinstance(part, nn.Linear)]:
                layer.set_submodule(name, LoraLinear(cast(nn.Linear, layer.get_submodule(name)), settings.lora_rank))
    encoder.set_precision(chosen)
    return reader


def _layer_stack(encoder: Encoder) -> tuple[str, nn.ModuleList]:
    """Its name and its layers. An encoder that shares one layer, as ALBERT does, has none."""
    count = encoder.config["num_hidden_layers"]
    parts = encoder.model.named_modules()
    stacks = ((name, part) for name, part in parts if isinstance(part, nn.ModuleList) and len(part) == count)
    return next(stacks, ("", nn.ModuleList()))


class LoraLinear(nn.Module):
    """A frozen linear layer, in floats or int8, plus a trained product of two thin matrices (Hu et al. 2022)."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        outputs, inputs = base.weight.shape
        bound = inputs**-0.5
        self.lora_down = nn.Parameter(torch.empty(rank, inputs).uniform_(-bound, bound))
        self.lora_up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        output: Tensor = self.base(rows)
        output.addmm_(rows @ self.lora_down.T, self.lora_up.T.to(output.dtype), alpha=LORA_SCALE)
        return output.view(*inputs.shape[:-1], -1)


class WholeEncoderReader(Reader):
    """Runs every layer, with the encoder's dropout whenever there is a gradient to compute."""

    def __init__(self, encoder: Encoder, precision: str) -> None:
        super().__init__(encoder, precision)
        for layer in encoder.model.modules():
            if isinstance(layer, Layer) and encoder.settings.dropout:
                layer.attention_output.register_forward_hook(self._drop_outputs)
                layer.down_projection.register_forward_hook(self._drop_outputs)

    def _drop_outputs(self, _: nn.Module, __: tuple[Any, ...], output: Tensor) -> Tensor:
        return functional.dropout(output, self.encoder.settings.dropout, torch.is_grad_enabled())

    def windows_a_batch(self) -> int:
        # Large even on a CPU, since each batch costs a gradient for every weight, the embeddings too.
        return max(super().windows_a_batch(), 16)

    def forward(self, ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        if (share := self.encoder.settings.word_dropout) and torch.is_grad_enabled():
            # An id is a subword's plus a multiple of the vocabulary's size for its shape, which stays.
            unknown = ids - ids % self.encoder.config["vocab_size"] + unknown_id(self.encoder.pretrained.tokenizer)
            ids = torch.where(torch.rand(ids.shape, device=ids.device) < share, unknown, ids)
        return super().forward(ids, attention_mask)


class _Reached(Exception):
    """Ends a forward pass early: Hugging Face models have no common way to run only some layers."""


class CachingReader(Reader):
    """Runs only the tuned layers, over the frozen layers' output as `folder` keeps it."""

    def __init__(self, encoder: Encoder, precision: str, folder: Path) -> None:
        super().__init__(encoder, precision)
        self.folder = folder
        self.path, self.layers = _layer_stack(encoder)
        self.frozen = len(self.layers) - encoder.settings.tuned_layers
        # Some of each weight tells this encoder from another that is later saved under its name. A pooler is random.
        samples = [w.flatten()[:16].tolist() for name, w in encoder.model.named_parameters() if "pooler" not in name]
        own = hashlib.sha256(b"".join(weight.tobytes() for weight in encoder.absorbed.values())).hexdigest()
        self.identity = encoder.settings.name, samples[:16], own, precision == "int8", len(self.layers)

    def read(self, documents: Sequence[list[int]], spread: Spread = one_by_one) -> list[Tensor]:
        """The cache knows a batch by its ids, so each document keeps its own."""
        return [Reader.read(self, [ids], spread)[0] for ids in documents]

    def forward(self, ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        """The windows of one document have one length, so there is no mask."""
        if not self.frozen:
            return self.encoder(ids)
        hidden, mixed = self._cached(self.frozen, ids), self.encoder.settings.mixed_layer
        if not mixed:
            return hidden if self.frozen == len(self.layers) else self._tuned_layers(hidden, ids)
        bert = cast(Bert, self.encoder.model)
        hidden = bert.run_layers(hidden, None, self.frozen, mixed)
        lower = self._cached(mixed, ids) if mixed < self.frozen else hidden
        return self.encoder.mixed(bert.run_layers(hidden, None, max(mixed, self.frozen)), lower)

    def _cached(self, depth: int, ids: Tensor) -> Tensor:
        identity = self.identity, depth, ids.tolist()
        return cached_vectors(self.folder, identity, lambda: self._output_of(depth, ids)).to(ids.device, torch.float32)

    def _output_of(self, depth: int, ids: Tensor) -> Tensor:
        if depth == len(self.layers):
            return self.encoder.model(ids)
        captured = []

        def capture(_: nn.Module, arguments: tuple[Any, ...]) -> None:
            captured.append(arguments[0])
            raise _Reached

        with self.layers[depth].register_forward_pre_hook(capture), suppress(_Reached):
            self.encoder.model(ids)
        return captured[0]

    def _tuned_layers(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """Run the model without its frozen layers, and feed the next one their output."""
        self.encoder.model.set_submodule(self.path, self.layers[self.frozen :])
        try:
            with self.layers[self.frozen].register_forward_pre_hook(lambda _, arguments: (hidden, *arguments[1:])):
                return self.encoder.model(ids)
        finally:
            self.encoder.model.set_submodule(self.path, self.layers)


def cached_vectors(folder: Path, identity: object, compute: Callable[[], Tensor]) -> Tensor:
    """In fp16, on the CPU. `identity` is all that they depend on."""
    path = folder / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:32]}.safetensors"
    if not path.exists():
        with torch.no_grad(), replacing(path) as temporary:
            save_file({"vectors": compute().half().contiguous().cpu()}, temporary)
    return load_file(path)["vectors"]
