"""A model's `weights.safetensors`: half precision, or with matrices in int8 and a scale for each row."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from rsttools.core.errors import ModelError
from rsttools.runtime.manifest import WEIGHTS, Manifest

_SCALES = ".row_scales"


def pack_weights(weights: Mapping[str, Tensor], storage: str) -> bytes:
    packed = {}
    for name, weight in weights.items():
        weight = weight.detach().cpu().contiguous()
        if storage == "int8" and weight.dim() == 2:
            packed[name + _SCALES] = scales = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            packed[name] = (weight / scales).round().to(torch.int8)
        else:
            packed[name] = weight.half()
    return safetensors.torch.save(packed)


def read_weights(folder: Path, manifest: Manifest) -> dict[str, Tensor]:
    path = folder / WEIGHTS
    if not path.is_file() or sha256(content := path.read_bytes()).hexdigest() != manifest.sha256:
        raise ModelError("the weights are missing, or are not those in the manifest; copy the model again", str(path))
    packed = safetensors.torch.load(content)
    return {
        name: weight.float().mul_(packed.get(name + _SCALES, 1))
        for name, weight in packed.items()
        if not name.endswith(_SCALES)
    }
