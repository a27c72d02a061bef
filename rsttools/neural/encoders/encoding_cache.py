"""Encoder output that waits between segmenting a document and parsing it."""

import threading

from torch import Tensor


class RecentVectors:
    def __init__(self, capacity: int = 1) -> None:
        self.capacity = capacity
        """In documents."""
        self._kept: dict[tuple[int, ...], Tensor] = {}
        self._lock = threading.Lock()

    def keep(self, ids: list[int], vectors: Tensor) -> None:
        with self._lock:
            self._kept[tuple(ids)] = vectors
            while len(self._kept) > self.capacity:
                del self._kept[next(iter(self._kept))]

    def take(self, ids: list[int]) -> Tensor | None:
        with self._lock:
            return self._kept.pop(tuple(ids), None)

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
