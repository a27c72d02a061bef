"""A model's signal head, which reads the vectors of either engine."""

from pathlib import Path

import torch

from rsttools.core.analysis import Analysis, Request
from rsttools.decoding.calibration import calibrate
from rsttools.engines.engine import EncodedText
from rsttools.model_files.signal_files import SignalManifest
from rsttools.neural.device import inferring
from rsttools.neural.heads.head import Encoding
from rsttools.neural.storage import load_signal_head


class SignalFinder:
    def __init__(self, folder: Path, manifest: SignalManifest, sample: EncodedText) -> None:
        """The `sample` shows the size of the vectors, and their device."""
        vectors = torch.as_tensor(sample.vectors)
        self.manifest = manifest
        self._head = load_signal_head(folder, manifest, vectors.shape[1]).to(vectors.device)

    def find(self, text: EncodedText, request: Request) -> Analysis:
        with inferring(one_core=True):
            found = self._head.predict(Encoding(*text[:2], torch.as_tensor(text.vectors), None), request)
        return calibrate(found, text.document, request.search, self.manifest.calibration)
