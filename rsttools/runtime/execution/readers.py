"""Keeping a device busy with the windows of the documents that several threads are working on."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain

import torch
from torch import Tensor

from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader, Rows
from rsttools.neural.kernels.int8 import Int8Linear
from rsttools.runtime.execution.workers import single_core_workers

_MOST_PACKED_SUBWORDS = 256
_LONGEST_PACKED_WINDOW = 128


class Batcher:
    """Runs the windows that several threads are waiting for as one batch. It never waits for more to come."""

    def __init__(self, run: Callable[[Rows], list[Tensor]], size: Callable[[Rows], int], most: int) -> None:
        self._run, self._size, self._most = run, size, most
        self._waiting: deque[tuple[Rows, Future[list[Tensor]]]] = deque()
        self._turn = threading.Condition()
        self._busy = False

    def run(self, rows: Rows) -> list[Tensor]:
        result: Future[list[Tensor]] = Future()
        self._waiting.append((rows, result))
        while self._take_turn(result):
            try:
                self._run_waiting()
            finally:
                with self._turn:
                    self._busy = False
                    self._turn.notify_all()
        return result.result()

    def _take_turn(self, result: Future[list[Tensor]]) -> bool:
        """False once `result` is there, which another thread's turn may bring."""
        with self._turn:
            self._turn.wait_for(lambda: result.done() or not self._busy)
            if result.done():
                return False
            self._busy = True
            return True

    def _run_waiting(self) -> None:
        jobs = [self._waiting.popleft()]
        room = self._most - self._size(jobs[0][0])
        while self._waiting and (room := room - self._size(self._waiting[0][0])) >= 0:
            jobs.append(self._waiting.popleft())
        try:
            hidden = iter(self._run([row for rows, _ in jobs for row in rows]))
        except Exception as error:  # Each waiting thread raises it for its own document.
            for _, result in jobs:
                result.set_exception(error)
        else:
            for rows, result in jobs:
                result.set_result([next(hidden) for _ in rows])


class CpuReader(Reader):
    """Encodes each window on one core. In int8, where a row's product ignores the other rows, short texts share one."""

    def __init__(self, encoder: Encoder, precision: str, waiting_documents: int, threads: int) -> None:
        super().__init__(encoder, precision, waiting_documents)
        self._threads = threads
        self._workers = single_core_workers(threads)
        # Pack the int8 weights in parallel now; lazy packing would be serial.
        list(self._workers.map(Int8Linear.pack, (part for part in encoder.modules() if isinstance(part, Int8Linear))))
        # A batch keeps one core busy, and its texts' heads another.
        self._batchers = deque(
            Batcher(self._run_packed, lambda rows: len(rows[0]), _MOST_PACKED_SUBWORDS) for _ in range(0, threads, 2)
        )

    def run_each(self, batches: Iterable[Rows]) -> Iterator[list[Tensor]]:
        started: deque[Future[list[Tensor]]] = deque()
        for rows in batches:
            # A document's windows have one length, so these are all short or none is.
            if self.precision == "int8" and len(rows[0]) <= _LONGEST_PACKED_WINDOW:
                self._batchers.rotate()
                yield self._batchers[0].run(rows)
                continue
            started.append(self._workers.submit(self.run, rows))
            if len(started) > 2 * self._threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()

    def _run_packed(self, rows: Rows) -> list[Tensor]:
        # Compiling the kernels for a new length costs as much as encoding a sentence, so few lengths are used.
        total = sum(map(len, rows))
        padding = [0] * (-total % (8 if total < 48 else 16))
        lengths = [len(row) for row in (*rows, padding) if row]
        hidden = self.encoder(torch.tensor([list(chain(*rows, padding))]), lengths)
        return list(hidden[0].split(lengths))[: len(rows)]


class GpuReader(Reader):
    """Encodes the windows of all the documents that are waiting as one padded batch."""

    def __init__(self, encoder: Encoder, precision: str, waiting_documents: int) -> None:
        super().__init__(encoder, precision, waiting_documents)
        self._batcher = Batcher(self.run, len, self.windows_a_batch())

    def run_each(self, batches: Iterable[Rows]) -> Iterator[list[Tensor]]:
        return map(self._batcher.run, batches)
