"""The one place that builds, saves and loads networks."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

import torch
from torch import Tensor

from rsttools.core import schema
from rsttools.core.errors import ModelError
from rsttools.core.files import write_atomically
from rsttools.neural.baselines.bilstm import BilstmNetwork
from rsttools.neural.encoders import lora
from rsttools.neural.encoders.embedded import read_bundle, write_bundle
from rsttools.neural.kernels import int8
from rsttools.neural.network import Network
from rsttools.neural.settings import NetworkSettings
from rsttools.neural.transformer import TransformerNetwork
from rsttools.runtime.device import pick_device, pick_precision
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.int8_cache import prepared_weights
from rsttools.runtime.manifest import MANIFEST, WEIGHTS, Manifest
from rsttools.runtime.weight_file import pack_weights, read_weights


def network_class(settings: NetworkSettings) -> type[Network]:
    return BilstmNetwork if settings.architecture == "bilstm" else TransformerNetwork


def save_network(network: Network, manifest: Manifest, folder: Path, storage: str = "fp16") -> None:
    """Store what was trained. `manifest` has the facts that the network doesn't know."""
    content = pack_weights(network.trained_weights(), storage)
    write_atomically(folder / WEIGHTS, content)
    if isinstance(network, TransformerNetwork) and network.settings.bundles_encoder:
        write_bundle(folder, network.encoder.pretrained)
    replace(
        manifest,
        settings={name: asdict(getattr(network.settings, name)) for name in network.settings.sections},
        vocabularies=network.vocabularies,
        calibration={name: list(curve) for name, curve in network.calibration.items()},
        sha256=sha256(content).hexdigest(),
    ).write(folder)


@torch.no_grad()
def load_network(folder: Path, manifest: Manifest, hardware: Hardware) -> Network:
    device = pick_device(hardware)
    weights = read_weights(folder, manifest)
    try:
        settings = schema.build(NetworkSettings, {**manifest.settings, "architecture": manifest.architecture})
        if settings.bundles_encoder:
            network: Network = TransformerNetwork(settings, manifest.vocabularies, read_bundle(folder))
            network.requires_grad_(True)
        else:
            network = network_class(settings)(settings, manifest.vocabularies)
        network.calibration = {name: (slope, shift) for name, (slope, shift) in manifest.calibration.items()}
        _install(network, weights)
        network.requires_grad_(False)
        if isinstance(network, TransformerNetwork):
            network.encoder.set_precision(pick_precision(hardware.precision, device, network.encoder.is_bert), device)
            _finish_encoder(network, weights, manifest)
    except (ValueError, KeyError, AttributeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise ModelError(f"the manifest does not fit the weights: {cause}", str(folder / MANIFEST)) from error
    return network.to(device).eval()


def _install(network: Network, weights: Mapping[str, Tensor]) -> None:
    for name in network.trained_weights().keys() - weights.keys():
        raise KeyError(name)
    for name, weight in weights.items():
        if not lora.is_adapter(name):
            parameter = network.get_parameter(name)
            if weight.shape != parameter.shape:
                raise RuntimeError(f"{name} has another shape")
            parameter.data = weight


def _finish_encoder(network: TransformerNetwork, weights: Mapping[str, Tensor], manifest: Manifest) -> None:
    encoder = network.encoder
    if encoder.precision != "int8":
        lora.merge(network, weights)
        encoder.round_weights()
        return

    def prepare() -> dict[str, Tensor]:
        lora.merge(network, weights)
        return encoder.quantise()

    identity = manifest.sha256, encoder.settings, encoder.fingerprints()
    int8.install(encoder.model, prepared_weights(identity, prepare))
