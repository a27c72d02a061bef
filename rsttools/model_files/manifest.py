"""`manifest.json`, which says what a model folder holds. Reading it needs no torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rsttools.core import schema
from rsttools.core.errors import ModelError
from rsttools.core.files import write_atomically
from rsttools.model_files import transfer_languages
from rsttools.model_files.settings import FIRST_DEFAULTS, LANGUAGES, NetworkSettings, labels_key, with_named_decoder

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    terms: str = ""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    architecture: str
    language: str
    settings: dict[str, Any] = field(default_factory=dict)
    """The config tables that shape the network, by name."""
    corpora: tuple[Corpus, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    """F1 on the dev set, at the epoch that was kept."""
    calibration: dict[str, list[float]] = field(default_factory=dict)
    """For each kind of probability, the slope and shift of its logit that fit the dev set."""
    training: dict[str, Any] = field(default_factory=dict)
    sha256: str
    """Of the weights."""
    vocabularies: dict[str, list[str]] = field(default_factory=dict)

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
        return schema.build(NetworkSettings, {**self.settings, "architecture": self.architecture})

    def write(self, folder: Path) -> None:
        write_atomically(folder / MANIFEST, json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            table = json.loads(path.read_bytes())
            version = table.get("format_version") if isinstance(table, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise ModelError(f"format version {version} is newer than this rsttools reads; upgrade it", str(path))
            if version not in (1, 2, FORMAT_VERSION):
                raise ValueError("it has no known format_version")
            manifest = schema.build(cls, table)
            if version != FORMAT_VERSION:
                tables = with_named_decoder(manifest.settings).items()
                settings = {name: {**FIRST_DEFAULTS.get(name, {}), **own} for name, own in tables}
                manifest = replace(manifest, format_version=FORMAT_VERSION, settings=settings)
            manifest.network_settings()
            return manifest
        except FileNotFoundError as error:
            raise ModelError(f"this is no model folder: it has no {MANIFEST}", str(folder)) from error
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
