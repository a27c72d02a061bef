"""Saving a network as a model folder, and loading one for inference."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

import torch
from torch import Tensor, nn

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.core.files import write_atomically
from rsttools.model_files.encoder_weights import ENCODER, encoder_part
from rsttools.model_files.manifest import WEIGHTS, Manifest, reporting_misfit
from rsttools.model_files.settings import NetworkSettings
from rsttools.model_files.signal_files import SIGNAL_MANIFEST, SIGNAL_WEIGHTS, SignalManifest
from rsttools.model_files.weight_file import pack_weights, read_weight_file, read_weights
from rsttools.neural.building import build_network
from rsttools.neural.device import is_bf16_cpu, pick_precision
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.heads.signals.head import SignalHead
from rsttools.neural.memory import reporting_memory_errors
from rsttools.neural.network import Network


def save_network(network: Network, manifest: Manifest, folder: Path, storage: str = "fp16") -> None:
    """Store what was trained. `manifest` has the facts that the network doesn't know."""
    content = pack_weights(network.stored_weights(), storage)
    write_atomically(folder / WEIGHTS, content)
    for name, text in network.extra_files().items():
        write_atomically(folder / name, text)
    replace(
        manifest,
        settings={name: asdict(getattr(network.settings, name)) for name in network.settings.sections},
        vocabularies=network.vocabularies,
        calibration={name: list(curve) for name, curve in network.calibration.items()},
        sha256=sha256(content).hexdigest(),
    ).write(folder)


@torch.no_grad()
def load_network(folder: Path, manifest: Manifest, device: torch.device, precision: str = "auto") -> Network:
    weights = read_weights(folder, manifest)

    def prepare(encoder: Encoder) -> Reader:
        if encoder.settings.tuning == "whole" and (missing := _missing(encoder.model, encoder_part(weights))):
            raise KeyError(missing[0])
        encoder.absorb(encoder_part(weights))
        chosen = pick_precision(precision, device, encoder.is_bert)
        encoder.set_precision(chosen)
        encoder.attend_in_bf16(chosen in ("int8", "bf16") and is_bf16_cpu(device))
        return Reader(encoder, chosen)

    with reporting_misfit(folder), reporting_memory_errors():
        network = build_network(manifest.network_settings(), manifest.vocabularies, prepare, folder)
        _install(network, {name: weight for name, weight in weights.items() if not name.startswith(ENCODER)})
        return network.to(device).eval()


@torch.no_grad()
def load_signal_head(folder: Path, stored: SignalManifest, encoder_size: int) -> SignalHead:
    weights = read_weight_file(folder / SIGNAL_WEIGHTS, stored.sha256)
    try:
        head = SignalHead(NetworkSettings(signals=stored.settings), stored.vocabularies, encoder_size)
        _install(head, weights)
    except (KeyError, AttributeError, RuntimeError) as error:
        raise ModelError(f"the manifest does not fit the weights: {error}", str(folder / SIGNAL_MANIFEST)) from error
    return head.eval()


def pack_tensors(weights: Mapping[str, Tensor], storage: str) -> bytes:
    return pack_weights({name: weight.numpy(force=True) for name, weight in weights.items()}, storage)


def as_tensors(weights: Mapping[str, Array]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(weight) for name, weight in weights.items()}


def _missing(module: nn.Module, weights: Mapping[str, Array]) -> list[str]:
    return [name for name, _ in module.named_parameters() if name not in weights]


def _install(module: nn.Module, weights: Mapping[str, Array]) -> None:
    """Give every trainable weight its stored value, and freeze it."""
    for name, parameter in module.named_parameters():
        if parameter.requires_grad and name not in weights:
            raise KeyError(name)
    for name, weight in weights.items():
        parameter = module.get_parameter(name)
        if weight.shape != parameter.shape:
            raise RuntimeError(f"{name} has another shape")
        parameter.data = torch.from_numpy(weight)
    module.requires_grad_(False)
