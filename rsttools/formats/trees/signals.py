"""Signals' token numbers, which count a document's space-separated words from 1."""

import re
from bisect import bisect_right

from rsttools.core.document import Document, Offsets, Signal


class WordNumbers:
    def __init__(self, document: Document) -> None:
        word = re.compile(r"\S+")
        self.words = [match.span() for edu in document.edu_offsets for match in word.finditer(document.text, *edu)]
        self.starts = [start for start, _ in self.words]

    def offsets(self, numbers: str) -> tuple[Offsets, ...]:
        """Where the words that a list such as `3,7-9` names are. Raises ValueError if they aren't there."""
        found = []
        for item in filter(None, numbers.replace("_", "").split(",")):
            first, _, last = item.partition("-")
            if not 1 <= int(first) <= int(last or first) <= len(self.words):
                raise ValueError(item)
            found += self.words[int(first) - 1 : int(last or first)]
        return tuple(found)

    def numbers(self, signal: Signal) -> list[int]:
        return [bisect_right(self.starts, start) for start, _ in signal.tokens]
