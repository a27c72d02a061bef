"""Tuning an encoder's top layers, while the output of the frozen ones is computed once and kept on disk."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from rsttools.errors import ConfigError
from rsttools.files import replacing
from rsttools.neural.encoder import Encoder
from rsttools.neural.settings import LORA_SCALE


def prepare_encoder(encoder: Encoder, cache: Path) -> None:
    """Make the top layers trainable, as the encoder's settings say, and cache the rest."""
    settings = encoder.settings
    layers = CachedLayers(encoder, cache)
    if settings.tuning == "full":
        layers.layers[layers.frozen :].requires_grad_(True)
    elif settings.tuned_layers:
        from peft import LoraConfig, inject_adapter_in_model

        tuned = set(layers.layers[layers.frozen :].modules())
        names = [name for name, part in encoder.model.named_modules() if part in tuned and isinstance(part, nn.Linear)]
        config = LoraConfig(r=settings.lora_rank, lora_alpha=LORA_SCALE * settings.lora_rank, target_modules=names)
        inject_adapter_in_model(config, encoder.model)
    encoder.run = layers.run


class _Reached(Exception):
    """Ends a forward pass early: Hugging Face models have no common way to run only some layers."""


class CachedLayers:
    def __init__(self, encoder: Encoder, folder: Path) -> None:
        self.encoder = encoder
        self.folder = folder
        settings, count = encoder.settings, encoder.model.config.num_hidden_layers
        stacks = [
            (name, part)
            for name, part in encoder.model.named_modules()
            if isinstance(part, nn.ModuleList) and len(part) == count
        ]
        self.path: str = stacks[0][0] if stacks else ""
        self.layers = stacks[0][1] if stacks else nn.ModuleList()
        if settings.tuned_layers > len(self.layers):
            raise ConfigError(f"encoder.tuned_layers is at most {len(self.layers)} for {settings.name}")
        self.frozen = len(self.layers) - settings.tuned_layers
        # Some of its weights tell a local encoder from another that was later saved under the same name.
        # A pooler is left out: where the checkpoint has none, it is random.
        weights = (weight for name, weight in encoder.model.named_parameters() if "pooler" not in name)
        sample = [weight.flatten()[:16].tolist() for weight in weights]
        self.identity = repr((settings.name, sample))

    def run(self, ids: Tensor) -> Tensor:
        key = hashlib.sha256(repr((self.identity, ids.tolist())).encode()).hexdigest()[:32]
        paths = [self.folder / f"{key}-{depth}.safetensors" for depth in range(self.frozen + 1)]
        if not paths[-1].exists():
            # Another run may have cached fewer layers, which are a head start.
            depth = max((depth for depth, path in enumerate(paths) if path.exists()), default=0)
            with torch.no_grad(), self._starting_at(depth, paths[depth], ids):
                hidden = self._frozen_output(ids)
            with replacing(paths[-1]) as temporary:
                save_file({"hidden": hidden.half().contiguous().cpu()}, temporary)
        if self.frozen == len(self.layers):
            return _load(paths[-1], ids)
        with self._starting_at(self.frozen, paths[-1], ids):
            return self.encoder.run_all_layers(ids)

    def _frozen_output(self, ids: Tensor) -> Tensor:
        if self.frozen == len(self.layers):
            return self.encoder.run_all_layers(ids)
        captured = []

        def capture(_: nn.Module, arguments: tuple[Any, ...]) -> None:
            captured.append(arguments[0])
            raise _Reached

        with self.layers[self.frozen].register_forward_pre_hook(capture), suppress(_Reached):
            self.encoder.run_all_layers(ids)
        return captured[0]

    @contextmanager
    def _starting_at(self, depth: int, path: Path, ids: Tensor) -> Iterator[None]:
        """Skip the layers below `depth`, and feed the next one what `path` holds."""
        if depth == 0:
            yield
            return
        hidden = _load(path, ids)
        self.encoder.model.set_submodule(self.path, self.layers[depth:])
        try:
            with self.layers[depth].register_forward_pre_hook(lambda _, arguments: (hidden, *arguments[1:])):
                yield
        finally:
            self.encoder.model.set_submodule(self.path, self.layers)


def _load(path: Path, like: Tensor) -> Tensor:
    return load_file(path)["hidden"].to(like.device, torch.float32)
