"""Running models in this process. The engines are imported late, for a filter whose model runs in another."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsttools.core.analysis import Analysis, Question
from rsttools.core.document import Document
from rsttools.core.errors import ModelError, needing
from rsttools.model_files.manifest import Manifest
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.model import Model

if TYPE_CHECKING:
    from rsttools.engines.engine import EncodedText, Engine
    from rsttools.neural.baselines.bilstm import BilstmNetwork
    from rsttools.neural.signal_finder import SignalFinder

Vectors = dict[tuple[object, tuple[int, ...]], Any]
"""An encoder's output, by the engine and the subwords that it read."""

Analyse = Callable[[Model, Sequence[Question], Vectors], list[Analysis]]
"""Answers questions that are all for one head. It reuses the `Vectors` that it is given, and adds its own."""


class Runner:
    """Loads each model on first use. Any number of threads may use it at once."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.waiting: Vectors = {}
        """Left by work that was done for an earlier filter, until the same text comes through the pipe."""
        self._engines: dict[Path, tuple[Manifest, Engine | BilstmNetwork]] = {}
        self._loading: dict[Path, threading.Lock] = {}
        self._signal_finders: dict[str, SignalFinder] = {}

    def engine(self, model: Model) -> "Engine | BilstmNetwork":
        from rsttools.runtime.loading import load_engine

        folder = model.folder.resolve()
        with self._loading.setdefault(folder, threading.Lock()):
            # A folder that has been trained into since holds another model.
            if folder not in self._engines or self._engines[folder][0] != model.manifest:
                self._engines[folder] = model.manifest, load_engine(model, self.hardware)
            return self._engines[folder][1]

    def analyse(self, model: Model, questions: Sequence[Question], kept: Vectors) -> list[Analysis]:
        try:
            return self.hardware.scheduler.run(lambda: self._analyse(model, questions, kept))
        except MemoryError as error:
            raise ModelError("the machine is out of memory; use fewer --threads, or shorter documents") from error

    def _analyse(self, model: Model, questions: Sequence[Question], kept: Vectors) -> list[Analysis]:
        from rsttools.decoding.calibration import calibrate
        from rsttools.engines.engine import Engine
        from rsttools.engines.prediction import predict

        engine = self.engine(model)
        if isinstance(engine, Engine):
            texts = self.encode(engine, [document for document, _ in questions], kept)
            requests = [request for _, request in questions]
            if requests[0].head == "signals":
                return list(map(self._signal_finder(model, texts[0]).find, texts, requests))
            found = predict(engine, texts, requests)
        else:
            found = [engine.analyse(*question) for question in questions]
        return [
            calibrate(analysis, document, request.search, model.manifest.calibration)
            for analysis, (document, request) in zip(found, questions, strict=True)
        ]

    def encode(self, engine: "Engine", documents: Sequence[Document], kept: Vectors) -> "list[EncodedText]":
        from rsttools.engines.engine import EncodedText

        subwords = list(map(engine.tokenizer.subwords, documents))
        keys = [(engine, tuple(own.ids)) for own in subwords]
        for key in keys:
            if (vectors := self.waiting.pop(key, None)) is not None:
                kept[key] = vectors
        if missing := {key: own.ids for key, own in zip(keys, subwords, strict=True) if key not in kept}:
            encoded = engine.encode(list(missing.values()), self.hardware.scheduler.spread)
            kept.update(zip(missing, encoded, strict=True))
        return list(map(EncodedText, documents, subwords, (kept[key] for key in keys)))

    def _signal_finder(self, model: Model, sample: "EncodedText") -> "SignalFinder":
        with needing("torch", "finding signals"):
            from rsttools.neural.signal_finder import SignalFinder

        head = model.signal_manifest
        if head.sha256 not in self._signal_finders:
            self._signal_finders[head.sha256] = SignalFinder(model.folder, head, sample)
        return self._signal_finders[head.sha256]
