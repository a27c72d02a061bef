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
from rsttools.model_files.manifest import WEIGHTS, Manifest, reporting_misfit
from rsttools.model_files.settings import NetworkSettings
from rsttools.model_files.signal_files import SIGNAL_MANIFEST, SIGNAL_WEIGHTS, SignalManifest
from rsttools.model_files.weight_file import pack_weights, read_weight_file, read_weights
from rsttools.neural.building import build_network
from rsttools.neural.device import is_bf16_cpu, pick_precision
from rsttools.neural.encoders import lora
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.heads.signals.head import SignalHead
from rsttools.neural.int8_cache import quantised_weights
from rsttools.neural.kernels import int8
from rsttools.neural.memory import reporting_memory_errors
from rsttools.neural.network import Network

_ENCODER = "encoder."


def save_network(network: Network, manifest: Manifest, folder: Path, storage: str = "fp16") -> None:
    """Store what was trained. `manifest` has the facts that the network doesn't know."""
    content = pack_tensors(network.trained_weights(), storage)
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
    weights = as_tensors(read_weights(folder, manifest))
    encoder_weights = {name.removeprefix(_ENCODER): weights.pop(name) for name in list(weights) if _is_encoders(name)}

    def prepare(encoder: Encoder) -> Reader:
        encoder.model.requires_grad_(encoder.settings.tuning == "whole")
        _install(encoder, encoder_weights)
        chosen = pick_precision(precision, device, encoder.is_bert)
        _convert(encoder, encoder_weights, chosen, manifest)
        encoder.attend_in_bf16(chosen in ("int8", "bf16") and is_bf16_cpu(device))
        return Reader(encoder, chosen)

    with reporting_misfit(folder), reporting_memory_errors():
        network = build_network(manifest.network_settings(), manifest.vocabularies, prepare, folder)
        _install(network, weights)
        return network.to(device).eval()


@torch.no_grad()
def load_signal_head(folder: Path, stored: SignalManifest, encoder_size: int) -> SignalHead:
    weights = as_tensors(read_weight_file(folder / SIGNAL_WEIGHTS, stored.sha256))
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


def _is_encoders(name: str) -> bool:
    return name.startswith(_ENCODER)


def _install(module: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Give every trainable weight its stored value, and freeze it."""
    for name, parameter in module.named_parameters():
        if parameter.requires_grad and name not in weights:
            raise KeyError(name)
    for name, weight in weights.items():
        if not lora.is_adapter(name):
            parameter = module.get_parameter(name)
            if weight.shape != parameter.shape:
                raise RuntimeError(f"{name} has another shape")
            parameter.data = weight
    module.requires_grad_(False)


def _convert(encoder: Encoder, weights: Mapping[str, Tensor], precision: str, manifest: Manifest) -> None:
    """Merge the adapters, and give the linear layers the precision that they will run in."""
    if precision != "int8":
        lora.merge(encoder, weights)
        encoder.round_weights(precision)
        return

    def quantise() -> dict[str, Tensor]:
        lora.merge(encoder, weights)
        return encoder.quantise()

    layers = [name for name, _ in encoder.model.named_modules()]
    identity = manifest.sha256, encoder.settings, encoder.fingerprints(), layers
    int8.install(encoder.model, quantised_weights(identity, quantise))
