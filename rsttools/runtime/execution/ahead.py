"""Working on the next documents while the current one is waited for."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from threading import Semaphore
from typing import Generic, NamedTuple, TypeVar

from rsttools.runtime.execution.hardware import SHORT_TEXTS_A_DOCUMENT

T = TypeVar("T")


class Job(NamedTuple, Generic[T]):
    work: Callable[[], T]
    is_short: bool


class Workers:
    """Threads for `count` long documents at once, or for more short ones. `room` and `size` count in short ones."""

    def __init__(self, count: int) -> None:
        self._short_size = 1 if count > 1 else SHORT_TEXTS_A_DOCUMENT
        self.room = count * SHORT_TEXTS_A_DOCUMENT
        self._long, self._short = ThreadPoolExecutor(count), ThreadPoolExecutor(self.room // self._short_size)

    def size(self, job: Job[T]) -> int:
        return self._short_size if job.is_short else SHORT_TEXTS_A_DOCUMENT

    def start(self, job: Job[T]) -> Future[T]:
        return (self._short if job.is_short else self._long).submit(job.work)

    def stop(self) -> None:
        for threads in (self._long, self._short):
            threads.shutdown(wait=False, cancel_futures=True)


def started_ahead(jobs: Iterable[Job[T]], count: int) -> Iterator[Callable[[], T]]:
    """Each job's result to wait for, in order.

    `jobs` is read by a thread of its own, so input that is slow to come never holds back a finished result.
    """
    workers = Workers(count)
    # One more waits, so that a thread which ends has its next job at hand.
    room = Semaphore(workers.room + SHORT_TEXTS_A_DOCUMENT)
    started: Queue[tuple[Future[T], int] | None] = Queue()

    def start_all() -> None:
        try:
            for job in jobs:
                for _ in range(workers.size(job)):
                    room.acquire()
                started.put((workers.start(job), workers.size(job)))
        finally:
            started.put(None)

    reading = ThreadPoolExecutor(1).submit(start_all)
    while entry := started.get():
        yield entry[0].result
        room.release(entry[1])
    reading.result()
