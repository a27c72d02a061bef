"""Working on the next documents while the current one is waited for."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from typing import TypeVar

T = TypeVar("T")


def started_ahead(jobs: Iterable[Callable[[], T]], count: int) -> Iterator[Callable[[], T]]:
    """Each job's result to wait for, in order, with up to `count` jobs running.

    `jobs` is read by a thread of its own, so input that is slow to come never holds back a finished result.
    """
    workers = ThreadPoolExecutor(count)
    started: Queue[Future[T] | None] = Queue(count)

    def start_all() -> None:
        try:
            for job in jobs:
                started.put(workers.submit(job))
        finally:
            started.put(None)

    reading = ThreadPoolExecutor(1).submit(start_all)
    while future := started.get():
        yield future.result
    reading.result()
