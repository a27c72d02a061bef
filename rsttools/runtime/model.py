"""A model folder, run by another process if one offers to, and in this process if not."""

from __future__ import annotations

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Document
from rsttools.core.errors import ModelError
from rsttools.runtime.execution.hardware import Hardware
from rsttools.runtime.model_files import shipped
from rsttools.runtime.model_files.manifest import Manifest
from rsttools.runtime.model_files.signal_files import SignalManifest
from rsttools.runtime.serving import protocol
from rsttools.runtime.serving.client import Client, Link, ServerLink
from rsttools.runtime.serving.pipe import Output, PipeLink
from rsttools.runtime.serving.transport import Message, NoAnswer

if TYPE_CHECKING:
    from rsttools.runtime.execution.runner import Runner


class Model:
    """Its manifest is checked at once, and its weights load when they are needed."""

    def __init__(self, name_or_path: str | Path, hardware: Hardware, output: int | Output | None = None) -> None:
        """`output` is the descriptor that results go to. A filter that reads it may run the model."""
        self.folder = shipped.model_folder(name_or_path)
        self.shipped_name = str(name_or_path) if name_or_path in shipped.model_names() else None
        self.manifest = Manifest.read(self.folder)
        if self.manifest.architecture == "udpipe":
            raise ModelError("this is a UDPipe model; give it to --tokenizer", str(self.folder))
        self.settings = self.manifest.network_settings()
        self._hardware = hardware
        self._description = protocol.describe_model(self.folder, self.manifest, hardware)
        links: list[Link] = [] if self._description["relative_encoder"] else [ServerLink()]
        if output is not None:
            links.append(PipeLink(output, hardware.documents_at_once))
        self._client = Client(self._description, links)
        self._waiting_documents = 0
        self._runner: Runner | None = None
        self._loading = threading.Lock()

    @cached_property
    def signal_manifest(self) -> SignalManifest:
        """Raises ModelError if the model has no signal head, or one that was trained on other weights."""
        return SignalManifest.read(self.folder, self.manifest)

    def analyse(self, document: Document, request: Request) -> Analysis:
        return self._client.analyse(document, request) or self.runner.analyse(document, request)

    def answer_writer(self, request: Message) -> Any:
        """Do the work of the filter before this process, if the result is the one that it would get itself."""
        if request["code"] != protocol.code_identity() or request["model"] != self._description:
            raise NoAnswer("it runs another model")
        # Each of up to three filters holds the documents that it has started, one that it reads and one that it writes.
        self._waiting_documents = 2 * request["documents_at_once"] + self._hardware.documents_at_once + 3 * 2
        return protocol.perform(request, self)

    @property
    def runner(self) -> Runner:
        with self._loading:
            if self._runner is None:
                from rsttools.runtime.execution.runner import Runner

                self._runner = Runner(self.folder, self.manifest, self._hardware, self._waiting_documents)
            return self._runner
