"""A model folder, as far as it can be known without loading its weights."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rsttools.core.document import Document, Relations
from rsttools.core.errors import ModelError
from rsttools.core.relation_classes import GUM_CLASSES
from rsttools.core.schemes import GUM_SCHEME, TREEBANK_SCHEMES
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Manifest, SignalManifest


class Model:
    def __init__(self, name_or_path: str | Path) -> None:
        self.folder = shipped.model_folder(name_or_path)
        self.shipped_name = shipped.shipped_name(name_or_path)
        self.manifest = Manifest.read(self.folder)
        if self.manifest.architecture == "udpipe":
            raise ModelError("this is a UDPipe model; give it to --tokenizer", str(self.folder))
        self.settings = self.manifest.network_settings()
        self.main_treebank = self.manifest.languages[0]
        self._relations = {treebank: self.manifest.relations(treebank) for treebank in self.manifest.languages}
        self.gum_treebank = next(filter(self._has_gums_labels, self._relations), None)
        self.knows_gum = self.gum_treebank is not None
        self.schemes: dict[str, str] = self.manifest.training.get("schemes", {})
        """Of the treebanks that it shares with a shipped model."""
        if self.folder.parent == shipped.FOLDER:
            self.schemes = {treebank: TREEBANK_SCHEMES[treebank] for treebank in self._relations}

    def _has_gums_labels(self, treebank: str) -> bool:
        names = {name for name, _ in self._relations[treebank]}
        return bool(names) and names <= GUM_CLASSES.keys() and not self.manifest.borrows_labels(treebank)

    @cached_property
    def signal_manifest(self) -> SignalManifest:
        """Raises ModelError if the model has no signal head, or one that was trained on other weights."""
        return SignalManifest.read(self.folder, self.manifest)

    def treebank(self, document: Document) -> str:
        """The code of the treebank whose EDUs and labels a document gets."""
        if document.scheme == GUM_SCHEME and self.gum_treebank:
            return self.gum_treebank
        return document.language if document.language in self._relations else self.main_treebank

    def input_for(self, document: Document) -> Document:
        """All that a network reads of a document. It takes the language for the code of the treebank to follow."""
        return replace(
            document,
            text=document.prose,
            language=self.treebank(document),
            relations=Relations(document.tree),
            blocks=[],
            meta={},
        )

    def native_scheme(self, language: str) -> str | None:
        """None for a user's own treebank, unless it has GUM's labels."""
        treebank = language if language in self._relations else self.main_treebank
        return GUM_SCHEME if treebank == self.gum_treebank else self.schemes.get(treebank)

    def relations(self, treebank: str | None) -> list[tuple[str, str]]:
        """The names and rs3 types of the relations that trees in the manner of this treebank can have."""
        return list(self._relations.get(str(treebank), self._relations[self.main_treebank]))
