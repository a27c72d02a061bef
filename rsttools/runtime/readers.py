"""Keeping a device busy with the windows of the documents that several threads are working on."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future

from torch import Tensor

from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader, Rows
from rsttools.neural.kernels.int8 import Int8Linear
from rsttools.runtime.workers import single_core_workers


class CpuReader(Reader):
    """Encodes each window on one core."""

    def __init__(self, encoder: Encoder, precision: str, waiting_documents: int, threads: int) -> None:
        super().__init__(encoder, precision, waiting_documents)
        self._threads = threads
        self._workers = single_core_workers(threads)
        # Pack the int8 weights in parallel now; lazy packing would be serial.
        list(self._workers.map(Int8Linear.pack, (part for part in encoder.modules() if isinstance(part, Int8Linear))))

    def run_each(self, batches: Iterable[Rows]) -> Iterator[list[Tensor]]:
        started: deque[Future[list[Tensor]]] = deque()
        for rows in batches:
            started.append(self._workers.submit(self.run, rows))
            if len(started) > 2 * self._threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


class GpuReader(Reader):
    """Encodes the windows of all the documents that are waiting as one padded batch."""

    def __init__(self, encoder: Encoder, precision: str, waiting_documents: int) -> None:
        super().__init__(encoder, precision, waiting_documents)
        self._waiting: deque[tuple[Rows, Future[list[Tensor]]]] = deque()
        self._turn = threading.Lock()

    def run_each(self, batches: Iterable[Rows]) -> Iterator[list[Tensor]]:
        for rows in batches:
            result: Future[list[Tensor]] = Future()
            self._waiting.append((rows, result))
            # Whichever thread has the turn also does the work that the others queued meanwhile.
            with self._turn:
                while not result.done():
                    self._run_waiting()
            yield result.result()

    def _run_waiting(self) -> None:
        jobs = [self._waiting.popleft()]
        room = self.windows_a_batch() - len(jobs[0][0])
        while self._waiting and (room := room - len(self._waiting[0][0])) >= 0:
            jobs.append(self._waiting.popleft())
        try:
            hidden = iter(self.run([row for rows, _ in jobs for row in rows]))
        except Exception as error:  # Each waiting thread raises it for its own document.
            for _, result in jobs:
                result.set_exception(error)
        else:
            for rows, result in jobs:
                result.set_result([next(hidden) for _ in rows])
