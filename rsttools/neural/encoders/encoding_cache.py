"""Encoder output that waits between segmenting a document and parsing it."""

import heapq
import threading
from collections import Counter

from torch import Tensor

# More than fit in a pipe's 64 KB and its reader's buffers, in the most compact format that rst-seg writes.
_SUBWORDS_IN_A_PIPE = 32_768


class EncodingCache:
    """Has room for `capacity` documents of any length, and for as much text again as can wait in a pipe.

    A full pipe stops its writer, so only documents that will never be parsed overflow this. The oldest go first.
    """

    def __init__(self, capacity: int = 1) -> None:
        self.capacity = capacity
        """In documents."""
        self._kept: dict[tuple[int, ...], Tensor] = {}
        self._copies: Counter[tuple[int, ...]] = Counter()
        """Records often repeat, and each copy comes back for the same vectors."""
        self._lock = threading.Lock()

    def keep(self, ids: list[int], vectors: Tensor) -> None:
        key = tuple(ids)
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = vectors
            self._copies[key] += 1
            while self._overflows():
                self._drop(next(iter(self._kept)))

    def take(self, ids: list[int]) -> Tensor | None:
        key = tuple(ids)
        with self._lock:
            vectors = self._kept.get(key)
            if vectors is not None:
                self._copies[key] -= 1
                if not self._copies[key]:
                    self._drop(key)
            return vectors

    def _overflows(self) -> bool:
        lengths = list(map(len, self._kept))
        return sum(lengths) - sum(heapq.nlargest(self.capacity, lengths)) > _SUBWORDS_IN_A_PIPE

    def _drop(self, key: tuple[int, ...]) -> None:
        del self._kept[key], self._copies[key]
