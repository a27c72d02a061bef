"""Who answers questions about documents. The pipeline doesn't know in which process that is."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from rsttools.core.analysis import Analysis, Question
from rsttools.core.errors import ModelError
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.kept_vectors import KeptVectors
from rsttools.runtime.model import Model

if TYPE_CHECKING:
    from rsttools.runtime.runner import Runner


class Analyser(Protocol):
    hardware: Hardware

    def analyse(self, model: Model, questions: Sequence[Question], kept: KeptVectors) -> list[Analysis]:
        """The questions are all for one head. `kept` lasts as long as the caller works on these documents."""


class LocalAnalyser:
    """Loads each model in this process, on first use. A pickled copy loads its own."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self._runners: dict[Path, Runner] = {}
        self._loading: dict[Path, threading.Lock] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return LocalAnalyser, (self.hardware,)

    def analyse(self, model: Model, questions: Sequence[Question], kept: KeptVectors) -> list[Analysis]:
        try:
            return self.hardware.scheduler.run(lambda: self._runner(model).analyse(model, questions, kept))
        except MemoryError as error:
            raise ModelError("the machine is out of memory; use fewer --threads, or shorter documents") from error

    def load(self, model: Model) -> None:
        self.hardware.scheduler.run(lambda: self._runner(model))

    def _runner(self, model: Model) -> "Runner":
        # A filter whose model runs elsewhere never pays for importing numpy.
        from rsttools.runtime.runner import Runner

        folder = model.folder.resolve()
        with self._loading.setdefault(folder, threading.Lock()):
            # A folder that has been trained into since holds another model.
            if folder not in self._runners or self._runners[folder].manifest != model.manifest:
                self._runners[folder] = Runner(model, self.hardware)
            return self._runners[folder]
