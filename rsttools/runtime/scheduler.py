"""The one pool of threads. A thread takes a batch of documents, and idle ones help with a long document's windows."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from queue import Queue
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

BATCH_CHARACTERS = 16_000
"""Enough sentences that several have each length, and so share the network's calls."""


class Scheduler:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(self._own, "is_worker", True))

    def run(self, work: Callable[[], R]) -> R:
        """On one of the pool's threads, so that any number of callers keep to its number of cores."""
        return work() if hasattr(self._own, "is_worker") else self._pool.submit(work).result()

    def spread(self, work: Callable[[T], None], items: Iterable[T]) -> None:
        waiting, turn = iter(items), threading.Lock()

        def drain() -> None:
            while True:
                with turn:
                    taken = list(islice(waiting, 1))
                if not taken:
                    return
                work(taken[0])

        helpers = [self._pool.submit(drain) for _ in range(self.threads - 1)]
        drain()
        # A helper that has not begun is never waited for, so a full pool cannot deadlock.
        for helper in helpers:
            if not helper.cancel():
                helper.result()

    def in_order(
        self, work: Callable[[list[T]], list[R]], items: Iterable[T], size: Callable[[T], int], live: bool = False
    ) -> Iterator[R]:
        """Work on a few batches ahead. If `items` raises, the results of those before it still come out.

        With `live`, a thread of its own reads the items, so that input which is slow to come holds back no result.
        """
        batches = self._started(work, items, size)
        for batch in _ahead_in_thread(batches, self.threads) if live else _ahead(batches, self.threads + 1):
            yield from batch.result()

    def _started(
        self, work: Callable[[list[T]], list[R]], items: Iterable[T], size: Callable[[T], int]
    ) -> Iterator[Future[list[R]]]:
        """A batch is queued with its first item, and grows until it is full or a thread takes it."""
        lock, batch, filled = threading.Lock(), list[T](), 0

        def take(own: list[T]) -> list[R]:
            with lock:
                taken = own.copy()
                own.clear()
            return work(taken)

        try:
            for item in items:
                with lock:
                    if is_open := bool(batch) and filled < BATCH_CHARACTERS:
                        batch.append(item)
                if not is_open:
                    batch, filled = [item], 0
                    yield self._pool.submit(take, batch)
                filled += size(item)
        except Exception as error:
            failed: Future[list[R]] = Future()
            failed.set_exception(error)
            yield failed


def _ahead(items: Iterator[T], count: int) -> Iterator[T]:
    taken = deque(islice(items, count))
    while taken:
        taken.extend(islice(items, 1))
        yield taken.popleft()


def _ahead_in_thread(items: Iterator[T], count: int) -> Iterator[T]:
    taken: Queue[T | None] = Queue(count)

    def take_all() -> None:
        for item in chain(items, [None]):
            taken.put(item)

    threading.Thread(target=take_all, daemon=True).start()
    while (item := taken.get()) is not None:
        yield item


scheduler_for = cache(Scheduler)
if hasattr(os, "register_at_fork"):
    # A forked process has its parent's pools, but none of their threads.
    os.register_at_fork(after_in_child=scheduler_for.cache_clear)
