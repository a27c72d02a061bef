"""Telling whether an encoder's folder still holds the weights and the tokenizer that a model was trained on."""

import json
import re
from hashlib import sha256
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rsttools.core.errors import ModelError
from rsttools.model_files.cache import quick_checksum
from rsttools.model_files.checkpoint import explaining_damage, for_pieces, require_tokenizer, tokenizer_files
from rsttools.model_files.hub import CHECKPOINT, TOKENIZER
from rsttools.model_files.manifest import MANIFEST, Fingerprint, Manifest
from rsttools.model_files.settings import EncoderSettings
from rsttools.model_files.weight_file import mapped_tensors

# The numbered layers and the embeddings. A pooler or a pretraining head may come and go when an encoder is saved again.
_ENCODER_WEIGHT = re.compile(r"\.\d+\.|embed")
_VALUES_AT_EACH_END = 256
_SAMPLE_TEXT = "The Café's 12 unthinkable rules."


def fingerprint(folder: Path, settings: EncoderSettings) -> Fingerprint:
    require_tokenizer(folder)
    with explaining_damage(folder, settings):
        if files := list(folder.glob(CHECKPOINT)) or list(folder.glob("model-*.safetensors")):
            kind, parts = "safetensors", [sample for file in files for sample in _samples(file)]
        else:
            kind, parts = "bin", [quick_checksum(file).encode() for file in folder.glob("pytorch_model*.bin")]
        return Fingerprint(weights=_digest(kind, parts), tokenizer=_tokenizer_digest(folder))


def _digest(kind: str, parts: list[bytes]) -> str:
    return f"{kind}:{sha256(b''.join(sorted(parts))).hexdigest()[:32]}"


def _tokenizer_digest(folder: Path) -> str:
    if not (folder / TOKENIZER).exists():
        return _digest("files", [file.read_bytes() for file in tokenizer_files(folder)])
    # Saving a tokenizer again changes its file, but not its ids.
    tokenizer = for_pieces(Tokenizer.from_file(str(folder / TOKENIZER)))
    sample = tokenizer.encode(_SAMPLE_TEXT, add_special_tokens=False).ids
    return _digest(
        "json", [json.dumps([tokenizer.get_vocab(with_added_tokens=False), sample], sort_keys=True).encode()]
    )


def _samples(file: Path) -> list[bytes]:
    """Both ends of each weight, whatever its name and its file."""
    weights = (weight.ravel() for name, weight in mapped_tensors(file).items() if _ENCODER_WEIGHT.search(name))
    return [
        np.concatenate([weight[:_VALUES_AT_EACH_END], weight[-_VALUES_AT_EACH_END:]], dtype="<f4").tobytes()
        for weight in weights
        if weight.dtype.kind == "f"
    ]


def check_local_encoder(model_folder: Path, manifest: Manifest) -> None:
    if not (recorded := manifest.local_encoder):
        return
    settings = manifest.network_settings().encoder
    if not Path(settings.name).is_dir():
        remedy = f"put it back, or write its new path as the encoder's name in {MANIFEST}"
        raise ModelError(f"the encoder's folder {recorded.path or settings.name} is gone; {remedy}", str(model_folder))
    if (found := fingerprint(Path(settings.name), settings)) != recorded.fingerprint:
        part = "other weights" if found.weights != recorded.fingerprint.weights else "another tokenizer"
        fault = f"the encoder in {settings.name} has {part} than this model was trained on"
        raise ModelError(f"{fault}; put the original back, or train the model again", str(model_folder))
