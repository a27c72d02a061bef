"""A model's signal head lies beside its weights in two files of its own. Reading its manifest needs no torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rsttools.core import schema
from rsttools.core.errors import ModelError
from rsttools.core.files import write_atomically
from rsttools.model_files.manifest import FORMAT_VERSION, Corpus, Manifest
from rsttools.model_files.settings import SignalSettings

SIGNAL_MANIFEST = "signals.json"
SIGNAL_WEIGHTS = "signals.safetensors"
_REMEDY = 'train one with rst-train and architecture = "signals"'


@dataclass(frozen=True, kw_only=True)
class SignalManifest:
    """Its fields are as in a model's manifest."""

    format_version: int = FORMAT_VERSION
    model_sha256: str
    """Of the weights whose vectors the head learnt to read."""
    sha256: str
    settings: SignalSettings
    corpora: tuple[Corpus, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    calibration: dict[str, list[float]] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    vocabularies: dict[str, list[str]]

    def write(self, folder: Path) -> None:
        write_atomically(folder / SIGNAL_MANIFEST, json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def read(cls, folder: Path, model: Manifest) -> "SignalManifest":
        path = folder / SIGNAL_MANIFEST
        try:
            manifest = schema.build(cls, json.loads(path.read_bytes()))
        except FileNotFoundError as error:
            cause = f"this model has no signal head; use en, en-large or en-fast for English, or {_REMEDY}"
            raise ModelError(cause, str(folder)) from error
        except ValueError as error:
            raise ModelError(f"the signal head's manifest is damaged: {error}", str(path)) from error
        if manifest.format_version > FORMAT_VERSION:
            raise ModelError("its format is newer than this rsttools reads; upgrade it", str(path))
        if manifest.model_sha256 != model.sha256:
            raise ModelError(f"this signal head was trained on other weights than the model's; {_REMEDY}", str(path))
        return manifest
