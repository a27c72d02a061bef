"""A loaded network, which any number of threads may use at once."""

from pathlib import Path

from rsttools.core.document import Boundary, Document
from rsttools.core.tree import Node
from rsttools.neural.kernels.int8 import Int8Linear
from rsttools.neural.transformer import TransformerNetwork
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.manifest import Manifest
from rsttools.runtime.storage import load_network
from rsttools.runtime.workers import single_core_workers


class Runner:
    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware, waiting_documents: int = 0) -> None:
        """`waiting_documents` may be segmented and not yet parsed, and still be encoded once."""
        threads = hardware.thread_count
        self._documents = single_core_workers(threads)
        self.network = self._documents.submit(load_network, folder, manifest, hardware).result()
        if isinstance(self.network, TransformerNetwork):
            self.network.recent.capacity = threads + waiting_documents
            if next(self.network.parameters()).is_cpu:
                workers = self.network.encoder.workers = single_core_workers(threads)
                # Left to their first use, the maps would be packed one after another.
                list(workers.map(Int8Linear.pack, (m for m in self.network.modules() if isinstance(m, Int8Linear))))

    def segment(self, document: Document) -> list[Boundary]:
        return self._documents.submit(self.network.segment, document).result()

    def parse(self, document: Document, beam: int | None) -> Node:
        return self._documents.submit(self.network.parse, document, beam or self.network.settings.parser.beam).result()
