"""A loaded network, which any number of threads may use at once."""

import threading
from pathlib import Path

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Document
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.memory import reporting_memory_errors
from rsttools.runtime.execution.device import pick_device
from rsttools.runtime.execution.hardware import SHORT_TEXTS_A_DOCUMENT, Hardware, is_short
from rsttools.runtime.execution.readers import CpuReader, GpuReader
from rsttools.runtime.execution.workers import workers_for
from rsttools.runtime.model_files.manifest import Manifest
from rsttools.runtime.model_files.signal_files import signal_identity
from rsttools.runtime.model_files.storage import add_signal_head, load_network


class Runner:
    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware, waiting_documents: int = 0) -> None:
        """`waiting_documents` may be segmented and not yet parsed, and still be encoded once."""
        device, threads = pick_device(hardware), hardware.thread_count
        waiting = threads + waiting_documents

        def make_reader(encoder: Encoder, precision: str) -> Reader:
            if device.type == "cpu":
                return CpuReader(encoder, precision, waiting, threads)
            return GpuReader(encoder, precision, waiting)

        self._workers = workers_for(device, threads)
        self._short_text_workers = workers_for(device, hardware.documents_at_once * SHORT_TEXTS_A_DOCUMENT)
        loading = self._workers.submit(load_network, folder, manifest, device, hardware.precision, make_reader)
        self.network = loading.result()
        self._folder, self._manifest = folder, manifest
        self._signal_head: str | None = None
        self._adding_head = threading.Lock()

    def analyse(self, document: Document, request: Request) -> Analysis:
        workers = self._short_text_workers if is_short(document) else self._workers
        with reporting_memory_errors():
            if request.head == "signals":
                self._add_signal_head()
            return workers.submit(self.network.analyse, document, request).result()

    def _add_signal_head(self) -> None:
        """On first use, and again if it has been trained anew while a server runs."""
        with self._adding_head:
            identity = signal_identity(self._folder)
            if identity is None or identity != self._signal_head:
                self._workers.submit(add_signal_head, self.network, self._folder, self._manifest).result()
                self._signal_head = identity
