"""A loaded model, which any number of threads may use at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rsttools.core.analysis import Analysis, Question, Request
from rsttools.core.errors import needing
from rsttools.decoding.calibration import calibrate
from rsttools.engines.engine import EncodedText, Engine
from rsttools.engines.prediction import predict
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.kept_vectors import KeptVectors
from rsttools.runtime.loading import load_engine
from rsttools.runtime.model import Model

if TYPE_CHECKING:
    from rsttools.neural.signal_finder import SignalFinder


class Runner:
    def __init__(self, model: Model, hardware: Hardware) -> None:
        self.manifest, self._hardware = model.manifest, hardware
        self.engine = load_engine(model, hardware)
        self._signal_finder: SignalFinder | None = None

    def analyse(self, model: Model, questions: Sequence[Question], kept: KeptVectors) -> list[Analysis]:
        """The questions are all for one head."""
        requests = [request for _, request in questions]
        if not isinstance(self.engine, Engine):
            found = [self.engine.analyse(*question) for question in questions]
        elif requests[0].head == "signals":
            texts = self._encoded(self.engine, questions, kept)
            return [self._signals(model, text, request) for text, request in zip(texts, requests, strict=True)]
        else:
            found = predict(self.engine, self._encoded(self.engine, questions, kept), requests)
        return [
            calibrate(analysis, document, request.search, self.manifest.calibration)
            for analysis, (document, request) in zip(found, questions, strict=True)
        ]

    def _encoded(self, engine: Engine, questions: Sequence[Question], kept: KeptVectors) -> list[EncodedText]:
        subwords = [engine.tokenizer.subwords(document) for document, _ in questions]
        keys = [(self, tuple(own.ids)) for own in subwords]
        waiting = list(map(kept.take, keys))
        missing = [own.ids for own, vectors in zip(subwords, waiting, strict=True) if vectors is None]
        encoded = iter(engine.encode(missing, self._hardware.scheduler.spread) if missing else ())
        texts = []
        for (document, request), own, key, vectors in zip(questions, subwords, keys, waiting, strict=True):
            texts.append(EncodedText(document, own, next(encoded) if vectors is None else vectors))
            if request.followed:
                kept.keep(key, texts[-1].vectors)
        return texts

    def _signals(self, model: Model, text: EncodedText, request: Request) -> Analysis:
        with needing("torch", "finding signals"):
            from rsttools.neural.signal_finder import SignalFinder

        # The head may be trained anew while a server runs.
        if not self._signal_finder or self._signal_finder.manifest.sha256 != model.signal_manifest.sha256:
            self._signal_finder = SignalFinder(model.folder, model.signal_manifest, text)
        return self._signal_finder.find(text, request)
