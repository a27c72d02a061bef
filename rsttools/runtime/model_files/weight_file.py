"""A model's `weights.safetensors`: half precision, or with matrices in int8 and a scale for each row."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from rsttools.core.errors import ModelError
from rsttools.runtime.model_files.manifest import WEIGHTS, Manifest

_SCALES = ".row_scales"
# Model files keep the names that the first release gave these weights.
_STORED_NAMES = {
    ".qkv_projection.": ".attend.",
    ".attention_output.": ".attended.",
    ".up_projection.": ".widen.",
    ".down_projection.": ".narrow.",
    "encoder.layer_weights": "encoder.shares",
    "treebanks.embeddings": "conventions.marks",
}
_NAMES_IN_CODE = {stored: name for name, stored in _STORED_NAMES.items()}


def _renamed(name: str, renames: Mapping[str, str]) -> str:
    return next((name.replace(old, new) for old, new in renames.items() if old in name), name)


def pack_weights(weights: Mapping[str, Tensor], storage: str) -> bytes:
    packed = {}
    for name, weight in weights.items():
        name, weight = _renamed(name, _STORED_NAMES), weight.detach().cpu().contiguous()
        if storage == "int8" and weight.dim() == 2:
            packed[name + _SCALES] = scales = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            packed[name] = (weight / scales).round().to(torch.int8)
        else:
            packed[name] = weight.half()
    return safetensors.torch.save(packed)


def read_weights(folder: Path, manifest: Manifest) -> dict[str, Tensor]:
    return read_weight_file(folder / WEIGHTS, manifest.sha256)


def read_weight_file(path: Path, checksum: str) -> dict[str, Tensor]:
    if not path.is_file() or sha256(content := path.read_bytes()).hexdigest() != checksum:
        raise ModelError("the weights are missing, or are not those in the manifest; copy the model again", str(path))
    packed = safetensors.torch.load(content)
    return {
        _renamed(name, _NAMES_IN_CODE): weight.float().mul_(packed.get(name + _SCALES, 1))
        for name, weight in packed.items()
        if not name.endswith(_SCALES)
    }
