"""The JSON files that say what a model folder holds. Reading them needs no torch."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from rsttools.core import schema
from rsttools.core.errors import ModelError
from rsttools.core.files import relative_path, write_atomically
from rsttools.model_files import transfer_languages
from rsttools.model_files.settings import (
    FIRST_DEFAULTS,
    LANGUAGES,
    NetworkSettings,
    SignalSettings,
    labels_key,
    with_named_decoder,
)

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
WEIGHTS, SIGNAL_WEIGHTS = "weights.safetensors", "signals.safetensors"


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    terms: str = ""


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """Of an encoder. Each part is `FORMAT:DIGEST`, and only digests of one format can be compared."""

    weights: str
    tokenizer: str


@dataclass(frozen=True, kw_only=True)
class LocalEncoder:
    """Of an encoder that was named by its folder, and so has no revision."""

    fingerprint: Fingerprint
    path: str | None = None
    """Where a relative name led. It is absolute here, and in the file it is relative to the model's folder."""


@dataclass(frozen=True, kw_only=True)
class WeightsManifest:
    """What is recorded of any file of trained weights."""

    FILE: ClassVar[str]
    format_version: int = FORMAT_VERSION
    corpora: tuple[Corpus, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    """F1 on the dev set."""
    calibration: dict[str, list[float]] = field(default_factory=dict)
    """For each kind of probability, the slope and shift of its logit that fit the dev set."""
    training: dict[str, Any] = field(default_factory=dict)
    sha256: str
    vocabularies: dict[str, list[str]] = field(default_factory=dict)

    @property
    def curves(self) -> dict[str, tuple[float, float]]:
        return {name: (slope, shift) for name, (slope, shift) in self.calibration.items()}

    def write(self, folder: Path) -> None:
        write_atomically(folder / self.FILE, self.content(folder))

    def content(self, folder: Path) -> bytes:
        """Of its file in that folder."""
        table = {key: value for key, value in asdict(self).items() if value is not None}
        table["scores"] = {name: round(score, 2) for name, score in self.scores.items()}
        if path := table.get("local_encoder", {}).get("path"):
            table["local_encoder"]["path"] = relative_path(path, folder)
        # The vocabularies are long, so they come last.
        table["vocabularies"] = table.pop("vocabularies")
        return (json.dumps(table, indent=1, ensure_ascii=False) + "\n").encode()


@dataclass(frozen=True, kw_only=True)
class Manifest(WeightsManifest):
    FILE = MANIFEST
    architecture: str
    language: str
    settings: dict[str, Any] = field(default_factory=dict)
    """The config tables that shape the network, by name."""
    local_encoder: LocalEncoder | None = None

    @property
    def languages(self) -> list[str]:
        return self.vocabularies.get(LANGUAGES, [self.language])

    @property
    def readable_languages(self) -> list[str]:
        """Its own, and then those that a model of several languages can read by transfer."""
        encoder = self.settings.get("encoder", {}).get("name", "")
        if len(self.languages) > 1 and transfer_languages.ENCODER in encoder:
            return list(dict.fromkeys(self.languages + transfer_languages.LANGUAGES))
        return self.languages

    def borrows_labels(self, language: str) -> bool:
        return LANGUAGES in self.vocabularies and labels_key(language) not in self.vocabularies

    def labels(self, language: str) -> list[str]:
        """Each has a nuclearity and a relation, as in `NS causal-cause`."""
        keys = map(labels_key, [language, *self.languages])
        return self.vocabularies.get(next(filter(self.vocabularies.get, keys), "labels"), [])

    def relations(self, language: str) -> list[tuple[str, str]]:
        """The names and rs3 types of the relations that trees in this language can have."""
        return sorted({(label[3:], "multinuc" if label.startswith("NN") else "rst") for label in self.labels(language)})

    def network_settings(self) -> NetworkSettings:
        """If the model has moved away from its local encoder, the name is still tried as it was typed."""
        tables = {name: table for name, table in self.settings.items() if name != "udpipe"}
        settings = schema.build(NetworkSettings, {**tables, "architecture": self.architecture})
        if self.local_encoder and (path := self.local_encoder.path) and os.path.isdir(path):
            return replace(settings, encoder=replace(settings.encoder, name=path))
        return settings

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        with reading_table(folder / MANIFEST, f"this is no model folder: it has no {MANIFEST}") as table:
            manifest = schema.build(cls, table)
            if manifest.format_version < FORMAT_VERSION:
                tables = with_named_decoder(manifest.settings).items()
                settings = {name: {**FIRST_DEFAULTS.get(name, {}), **own} for name, own in tables}
                manifest = replace(manifest, format_version=FORMAT_VERSION, settings=settings)
            if (local := manifest.local_encoder) and local.path:
                path = os.path.normpath(folder.resolve() / local.path)
                manifest = replace(manifest, local_encoder=replace(local, path=path))
            manifest.network_settings()
            return manifest


def moved_manifest(source: Path, target: Path) -> bytes:
    """The manifest for a copy of the model in `source`. Only the way to a local encoder changes."""
    manifest = Manifest.read(source)
    return manifest.content(target) if manifest.local_encoder else (source / MANIFEST).read_bytes()


@dataclass(frozen=True, kw_only=True)
class SignalManifest(WeightsManifest):
    """A model's signal head lies beside its weights, in two files of its own."""

    FILE = "signals.json"
    model_sha256: str
    """Of the weights whose vectors the head learnt to read."""
    settings: SignalSettings

    @classmethod
    def read(cls, folder: Path, model: Manifest) -> "SignalManifest":
        path, remedy = folder / cls.FILE, 'train one with rst-train and architecture = "signals"'
        if_missing = f"this model has no signal head; use en, en-large or en-fast for English, or {remedy}"
        with reading_table(path, if_missing) as table:
            manifest = schema.build(cls, table)
        if manifest.model_sha256 != model.sha256:
            raise ModelError(f"this signal head was trained on other weights than the model's; {remedy}", str(path))
        return manifest


@contextmanager
def reading_table(path: Path, if_missing: str) -> Iterator[Any]:
    try:
        table = json.loads(path.read_bytes())
        version = table.get("format_version") if isinstance(table, dict) else None
        if not isinstance(version, int) or version < 1:
            raise ValueError("it has no known format_version")
        if version > FORMAT_VERSION:
            raise ModelError(f"format version {version} is newer than this rsttools reads; upgrade it", str(path))
        yield table
    except FileNotFoundError as error:
        raise ModelError(if_missing, str(path.parent)) from error
    except (ValueError, TypeError) as error:
        raise ModelError(f"the manifest is damaged: {error}", str(path)) from error


@contextmanager
def reporting_misfit(folder: Path, name: str = MANIFEST) -> Iterator[None]:
    """Around building a network from a folder, whose manifest may have been edited."""
    try:
        yield
    except (ValueError, KeyError, AttributeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise ModelError(f"the manifest does not fit the weights: {cause}", str(folder / name)) from error
