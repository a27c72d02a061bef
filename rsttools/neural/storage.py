"""The one place that builds, saves and loads networks."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from rsttools import schema
from rsttools.errors import ModelError
from rsttools.files import write_atomically
from rsttools.manifest import MANIFEST, WEIGHTS, Manifest
from rsttools.neural.device import pick_device
from rsttools.neural.network import Network
from rsttools.neural.settings import LORA_SCALE, NetworkSettings

_LORA_DOWN, _LORA_UP = ".lora_A.default.weight", ".lora_B.default.weight"


def network_class(settings: NetworkSettings) -> type[Network]:
    # Imported late, since a BiLSTM has no use for transformers' slow import.
    if settings.architecture == "bilstm":
        from rsttools.neural.bilstm import BilstmNetwork

        return BilstmNetwork
    from rsttools.neural.transformer import TransformerNetwork

    return TransformerNetwork


def save_network(network: Network, manifest: Manifest, folder: Path) -> None:
    """Store what was trained, in half precision. `manifest` has the facts that the network doesn't know."""
    weights = {name: weight.detach().half().contiguous().cpu() for name, weight in network.trained_weights().items()}
    content = safetensors.torch.save(weights)
    write_atomically(folder / WEIGHTS, content)
    settings = {name: asdict(getattr(network.settings, name)) for name in network.settings.sections}
    digest = sha256(content).hexdigest()
    replace(manifest, settings=settings, vocabularies=network.vocabularies, sha256=digest).write(folder)


def read_weights(folder: Path, manifest: Manifest) -> dict[str, Tensor]:
    path = folder / WEIGHTS
    if not path.is_file() or sha256(content := path.read_bytes()).hexdigest() != manifest.sha256:
        raise ModelError("the weights are missing, or are not those in the manifest; copy the model again", str(path))
    return safetensors.torch.load(content)


def load_network(folder: Path, manifest: Manifest, device: str = "auto") -> Network:
    target = pick_device(device)
    weights = read_weights(folder, manifest)
    try:
        settings = schema.build(NetworkSettings, {**manifest.settings, "architecture": manifest.architecture})
        network = network_class(settings)(settings, manifest.vocabularies)
        _install(network, weights)
    except (schema.SchemaError, KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise ModelError(f"the manifest does not fit the weights: {cause}", str(folder / MANIFEST)) from error
    return network.requires_grad_(False).to(target).eval()


@torch.no_grad()
def _install(network: Network, weights: Mapping[str, Tensor]) -> None:
    """Load the weights, adding each LoRA pair into the matrix that it adapts so that it costs nothing to run."""
    parameters = dict(network.named_parameters())
    for name in network.trained_weights().keys() - weights.keys():
        raise KeyError(name)
    for name, weight in weights.items():
        if name.endswith(_LORA_DOWN):
            stem = name.removesuffix(_LORA_DOWN)
            parameters[stem + ".weight"].addmm_(weights[stem + _LORA_UP].float(), weight.float(), alpha=LORA_SCALE)
        elif not name.endswith(_LORA_UP):
            if weight.shape != parameters[name].shape:
                raise RuntimeError(f"{name} has another shape")
            parameters[name].copy_(weight)
