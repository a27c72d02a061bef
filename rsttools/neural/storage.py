"""Saving a network as a model folder, and loading one for inference."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

import torch
from torch import nn

from rsttools.core.arrays import Array
from rsttools.core.files import write_atomically
from rsttools.model_files.encoder_weights import ENCODER, encoder_part
from rsttools.model_files.local_encoder import check_local_encoder
from rsttools.model_files.manifest import WEIGHTS, Manifest, reporting_misfit
from rsttools.model_files.weight_file import pack_weights, read_weights
from rsttools.neural.building import build_network
from rsttools.neural.device import is_bf16_cpu, pick_precision, reporting_memory_errors
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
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
    check_local_encoder(folder, manifest)
    weights = read_weights(folder, manifest)

    def prepare(encoder: Encoder) -> Reader:
        missing = encoder.model.state_dict().keys() - encoder_part(weights).keys()
        if missing and encoder.settings.tuning == "whole":
            raise KeyError(min(missing))
        encoder.absorb(encoder_part(weights))
        chosen = pick_precision(precision, device, encoder.is_bert)
        encoder.set_precision(chosen)
        encoder.attend_in_bf16(chosen in ("int8", "bf16") and is_bf16_cpu(device))
        return Reader(encoder, chosen)

    with reporting_misfit(folder), reporting_memory_errors():
        network = build_network(manifest.network_settings(), manifest.vocabularies, prepare, folder)
        install_weights(network, {name: weight for name, weight in weights.items() if not name.startswith(ENCODER)})
        return network.to(device).eval()


def install_weights(module: nn.Module, weights: Mapping[str, Array]) -> None:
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
