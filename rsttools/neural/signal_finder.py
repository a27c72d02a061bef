"""A model's signal head, which reads the vectors of either engine."""

from pathlib import Path

import torch

from rsttools.core.analysis import Analysis, Request
from rsttools.decoding.calibration import calibrate
from rsttools.engines.engine import EncodedText
from rsttools.model_files.manifest import SIGNAL_WEIGHTS, SignalManifest, reporting_misfit
from rsttools.model_files.weight_file import read_weight_file
from rsttools.neural.device import inferring
from rsttools.neural.heads.encoding import Encoding
from rsttools.neural.heads.signals.head import SignalHead
from rsttools.neural.storage import install_weights


class SignalFinder:
    def __init__(self, folder: Path, manifest: SignalManifest, sample: EncodedText) -> None:
        """The `sample` shows the size of the vectors, and their device."""
        vectors = torch.as_tensor(sample.vectors)
        self.manifest = manifest
        with reporting_misfit(folder, SignalManifest.FILE):
            self._head = SignalHead(manifest.settings, manifest.vocabularies, vectors.shape[1])
            install_weights(self._head, read_weight_file(folder / SIGNAL_WEIGHTS, manifest.sha256))
        self._head.to(vectors.device).eval()

    def find(self, text: EncodedText, request: Request) -> Analysis:
        with inferring(one_core=True):
            found = self._head.predict(Encoding(*text[:2], torch.as_tensor(text.vectors), None))
        return calibrate(found, text.document, request.search, self.manifest.calibration)
