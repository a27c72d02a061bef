"""A model folder, run by `rst-serve` if there is one and in this process if not."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node
from rsttools.runtime import shipped
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.manifest import Manifest
from rsttools.runtime.serving.client import Client

if TYPE_CHECKING:
    from rsttools.runtime.runner import Runner


class Model:
    """Its manifest is checked at once, and its weights load when they are needed."""

    def __init__(self, name_or_path: str | Path, hardware: Hardware) -> None:
        self.folder = shipped.model_folder(name_or_path)
        self.shipped_name = str(name_or_path) if name_or_path in shipped.model_names() else None
        self.manifest = Manifest.read(self.folder)
        if self.manifest.architecture == "udpipe":
            raise ModelError("this is a UDPipe model; give it to --tokenizer", str(self.folder))
        self.segments = self.manifest.architecture != "parser"
        self.parses = "parser" in self.manifest.settings
        self._hardware = hardware
        self._server = Client(self.folder, self.manifest, hardware)
        self._runner: Runner | None = None
        self._loading = threading.Lock()

    def segment(self, document: Document) -> list[Boundary]:
        return self._server.segment(document) or self.runner.segment(document)

    def parse(self, document: Document, beam: int | None) -> Node:
        return self._server.parse(document, beam) or self.runner.parse(document, beam)

    @property
    def runner(self) -> Runner:
        with self._loading:
            if self._runner is None:
                from rsttools.runtime.runner import Runner

                self._runner = Runner(self.folder, self.manifest, self._hardware)
            return self._runner
