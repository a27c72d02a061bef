"""A model's `weights.safetensors`: half precision, or with matrices in int8 and a scale for each row."""

import json
from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path

import numpy as np
import safetensors.numpy

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.model_files.manifest import WEIGHTS, Manifest

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "I8": "i1"}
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


def pack_weights(weights: Mapping[str, Array], storage: str) -> bytes:
    packed: dict[str, Array] = {}
    for name, weight in weights.items():
        packed |= _packed(_renamed(name, _STORED_NAMES), weight, storage)
    if not all(np.isfinite(weight).all() for weight in packed.values()):
        raise ModelError("the weights have diverged, so they are not saved; lower the learning rates")
    return safetensors.numpy.save(packed)


def as_stored(weight: Array, storage: str) -> Array:
    """The values that it will have once it is saved and read again."""
    return rows_of(_packed("weight", weight, storage), "weight").reshape(weight.shape)


def _packed(name: str, weight: Array, storage: str) -> dict[str, Array]:
    weight = np.ascontiguousarray(weight)
    if weight.dtype.kind == "i":
        return {name: weight.astype(np.int32)}
    if storage == "int8" and weight.ndim == 2:
        scales = np.abs(weight).max(1, keepdims=True).clip(min=1e-12) / 127
        return {name + _SCALES: scales, name: (weight / scales).round().astype(np.int8)}
    return {name: weight.astype(np.float16)}


def read_weights(folder: Path, manifest: Manifest) -> dict[str, Array]:
    return read_weight_file(folder / WEIGHTS, manifest.sha256)


def read_weight_file(path: Path, checksum: str) -> dict[str, Array]:
    check_weight_file(path, checksum)
    return unpack_weights(path)


def check_weight_file(path: Path, checksum: str) -> None:
    if not path.is_file() or _checksum(path) != checksum:
        raise ModelError("the weights are missing, or are not those in the manifest; copy the model again", str(path))


def unpack_weights(path: Path) -> dict[str, Array]:
    packed = mapped_tensors(path)
    return {_renamed(name, _NAMES_IN_CODE): rows_of(packed, name) for name in packed if not name.endswith(_SCALES)}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def rows_of(packed: Mapping[str, Array], name: str, rows: Array | slice = slice(None)) -> Array:
    """Of a stored weight, in fp32 unless it holds indexes."""
    if packed[name].dtype == np.int32:
        return packed[name][rows].astype(np.int64)
    values = packed[name][rows].astype(np.float32)
    return values * packed[name + _SCALES][rows] if name + _SCALES in packed else values


def mapped_tensors(path: Path) -> dict[str, Array]:
    """A safetensors file's arrays, read from disk only as they are used. The library would copy each one whole."""
    content = np.asarray(np.memmap(path, mode="c"))
    start = 8 + int(content[:8].view("<u8")[0])
    tensors = {}
    for name, entry in json.loads(content[8:start].tobytes()).items():
        if entry.get("dtype") in _TYPES:
            array = content[start:][slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
            # numpy has no bf16, which is the upper half of fp32.
            tensors[name] = (array.astype("<u4") << 16).view("<f4") if entry["dtype"] == "BF16" else array
    return tensors
