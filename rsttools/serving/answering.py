"""Answering another process's questions, and keeping the vectors until the next filter asks about the same text."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from rsttools.core.analysis import Analysis, HeadName, Question
from rsttools.runtime.analyser import Analyser
from rsttools.runtime.kept_vectors import KeptVectors, Key
from rsttools.runtime.model import Model
from rsttools.runtime.scheduler import BATCH_CHARACTERS
from rsttools.serving import protocol
from rsttools.serving.transport import Message

# More than fit in a pipe's 64 KB and its reader's buffers, in the most compact format that rst-seg writes.
_SUBWORDS_IN_A_PIPE = 32_768
_SUBWORDS_A_BATCH = BATCH_CHARACTERS // 2


class WaitingVectors(KeptVectors):
    """Has room for some batches, each ending in a document of any length, and for the text that can wait in a pipe.

    A full pipe stops its writer, so only documents that will never be parsed overflow this. The oldest go first.
    """

    def __init__(self, batches: int) -> None:
        super().__init__()
        self.batches = batches

    def keep(self, key: Key, vectors: Any) -> None:
        with self._lock:
            super().keep(key, vectors)
            room = _SUBWORDS_IN_A_PIPE + self.batches * _SUBWORDS_A_BATCH
            if self._subwords > room:
                room += sum(heapq.nlargest(self.batches, map(len, self._kept.values())))
            while self._subwords > room:
                self._drop(next(iter(self._kept)))


class AnsweringAnalyser:
    """Another analyser, for a process that also works for others. The `followed` heads leave their vectors waiting."""

    def __init__(self, analyser: Analyser, followed: Collection[HeadName], batches: int = 0) -> None:
        self.hardware, self.waiting = analyser.hardware, WaitingVectors(batches)
        self._analyser, self._followed = analyser, followed

    def analyse(self, model: Model, questions: Sequence[Question], kept: KeptVectors) -> list[Analysis]:
        return self._analyser.analyse(model, questions, self.waiting)

    def answer(self, model: Model, message: Message) -> list[Message]:
        questions = [
            Question(document, replace(request, followed=request.followed or request.head in self._followed))
            for document, request in map(protocol.unpack_question, message["questions"])
        ]
        return list(map(protocol.pack_analysis, self.analyse(model, questions, self.waiting)))
