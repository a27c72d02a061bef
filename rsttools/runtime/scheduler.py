"""The one pool of threads. A thread takes a batch of documents, and idle ones help with a long document's windows."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

BATCH_CHARACTERS = 16_000
"""Enough sentences that several have each length, and so share the network's calls."""
# Reading may be behind only because Python runs one thread at a time.
_PAUSE_SECONDS = 0.02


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

        def take() -> list[T]:
            with turn:
                return next(([item] for item in waiting), [])

        def drain() -> None:
            for (item,) in iter(take, []):
                work(item)

        helpers = [self._pool.submit(drain) for _ in range(self.threads - 1)]
        drain()
        # A helper that has not begun is never waited for, so a full pool cannot deadlock.
        for helper in helpers:
            if not helper.cancel():
                helper.result()

    def in_order(self, work: Callable[[list[T]], list[R]], items: Iterable[T], size: Callable[[T], int]) -> Iterator[R]:
        """Work on a few batches ahead. If `items` raises, the results of those before it still come out."""
        started: deque[Future[list[R]]] = deque()
        is_ready = items.is_ready if isinstance(items, Arrivals) else lambda: True
        batch: list[T] = []
        filled = 0
        try:
            for item in _until_error(items, errors := list[Exception]()):
                batch.append(item)
                filled += size(item)
                if filled >= BATCH_CHARACTERS or not is_ready():
                    started.append(self._pool.submit(work, batch))
                    batch, filled = [], 0
                    while started and (len(started) > self.threads or started[0].done() or not is_ready()):
                        yield from started.popleft().result()
            # What is left is shared out, so that a few documents still use every core.
            share = -(-len(batch) // self.threads) or 1
            started += (self._pool.submit(work, batch[at : at + share]) for at in range(0, len(batch), share))
            while started:
                yield from started.popleft().result()
        finally:
            for future in started:
                future.cancel()
        if errors:
            raise errors[0]


def _until_error(items: Iterable[T], errors: list[Exception]) -> Iterator[T]:
    try:
        yield from items
    except Exception as error:
        errors.append(error)


@cache
def scheduler_for(threads: int) -> Scheduler:
    return Scheduler(threads)


if hasattr(os, "register_at_fork"):
    # A forked process has its parent's pools, but none of their threads.
    os.register_at_fork(after_in_child=scheduler_for.cache_clear)


class Arrivals(Generic[T]):
    """Items that a thread reads a batch ahead, so that input which is slow to come holds back no result."""

    def __init__(self, items: Iterable[T], size: Callable[[T], int]) -> None:
        self._waiting: deque[tuple[T, int]] = deque()
        self._filled, self._has_ended = 0, False
        self._errors: list[Exception] = []
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=(items, size), daemon=True).start()

    def _read(self, items: Iterable[T], size: Callable[[T], int]) -> None:
        for item in _until_error(items, self._errors):
            with self._changed:
                self._waiting.append((item, size(item)))
                self._filled += size(item)
                self._changed.notify()
                self._changed.wait_for(lambda: self._filled < BATCH_CHARACTERS)
        with self._changed:
            self._has_ended = True
            self._changed.notify()

    def is_ready(self, patience: float | None = _PAUSE_SECONDS) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._waiting) or self._has_ended, patience)

    def __iter__(self) -> Iterator[T]:
        while self.is_ready(None) and self._waiting:
            with self._changed:
                item, size = self._waiting.popleft()
                self._filled -= size
                self._changed.notify()
            yield item
        if self._errors:
            raise self._errors[0]
