"""The encoder's output, waiting between one head and the next."""

import threading
from collections import Counter
from typing import Any

Key = tuple[object, tuple[int, ...]]
"""Who encoded which subwords."""


class KeptVectors:
    def __init__(self) -> None:
        self._kept: dict[Key, Any] = {}
        self._copies: Counter[Key] = Counter()
        """Records often repeat, and each copy comes back for the same vectors."""
        self._subwords = 0
        self._lock = threading.RLock()

    def keep(self, key: Key, vectors: Any) -> None:
        with self._lock:
            if self._kept.pop(key, None) is None:
                self._subwords += len(vectors)
            self._kept[key] = vectors
            self._copies[key] += 1

    def take(self, key: Key) -> Any:
        with self._lock:
            if (vectors := self._kept.get(key)) is not None:
                self._copies[key] -= 1
                if not self._copies[key]:
                    self._drop(key)
            return vectors

    def _drop(self, key: Key) -> None:
        self._subwords -= len(self._kept.pop(key))
        del self._copies[key]
