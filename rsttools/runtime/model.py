"""A model folder, as far as it can be known without loading its weights."""

from functools import cached_property
from pathlib import Path

from rsttools.core.errors import ModelError
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.signal_files import SignalManifest


class Model:
    def __init__(self, name_or_path: str | Path) -> None:
        self.folder = shipped.model_folder(name_or_path)
        self.shipped_name = shipped.shipped_name(name_or_path)
        self.manifest = Manifest.read(self.folder)
        if self.manifest.architecture == "udpipe":
            raise ModelError("this is a UDPipe model; give it to --tokenizer", str(self.folder))
        self.settings = self.manifest.network_settings()
        self._relations: dict[str, list[tuple[str, str]]] = {}

    @cached_property
    def signal_manifest(self) -> SignalManifest:
        """Raises ModelError if the model has no signal head, or one that was trained on other weights."""
        return SignalManifest.read(self.folder, self.manifest)

    def relations(self, language: str) -> list[tuple[str, str]]:
        if language not in self._relations:
            self._relations[language] = self.manifest.relations(language)
        return list(self._relations[language])
