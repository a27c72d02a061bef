"""Signals in rs4, rsd and CoNLL-U, which all point at words by their number in the document, from 1."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from rsttools.core.document import Document, Offsets, Signal, cut_at
from rsttools.core.signals import CONNECTIVES
from rsttools.core.tree import Span

_SIGNAL = re.compile(r"(?P<type>[^-]+)-(?P<subtype>.*?)-(?P<tokens>_|\d[\d,-]*)-(?P<status>[^-\d][^-]*)")


class WordNumbers:
    def __init__(self, document: Document, words: Sequence[Offsets] | None = None) -> None:
        """By default spaces part the words, and so does the edge of a signal, such as `However` in `However,`."""
        self.document = document
        if words is None:
            word = re.compile(r"\S+")
            spaced = (match.span() for edu in document.edu_offsets for match in word.finditer(document.text, *edu))
            words = cut_at(spaced, sorted({edge for s in document.signals for token in s.tokens for edge in token}))
        self.words = words
        self.starts, self.ends = [start for start, _ in words], [end for _, end in words]

    def edus(self) -> list[str]:
        """With a space between every two words, so that a reader counts them as we do."""
        edus = (
            self.words[bisect_left(self.starts, a) : bisect_left(self.starts, b)] for a, b in self.document.edu_offsets
        )
        return [" ".join(self.document.text[start:end] for start, end in words) for words in edus]

    def offsets(self, numbers: str) -> tuple[Offsets, ...]:
        """Where the words that a list such as `3,7-9` names are. Raises ValueError if they aren't there."""
        found: list[Offsets] = []
        for item in filter(None, numbers.replace("_", "").split(",")):
            first, _, last = item.partition("-")
            if not 1 <= int(first) <= int(last or first) <= len(self.words):
                raise ValueError(item)
            found += self.words[int(first) - 1 : int(last or first)]
        return tuple(found)

    def numbers(self, signal: Signal) -> list[int]:
        touched = (range(bisect_right(self.ends, a) + 1, bisect_left(self.starts, b) + 1) for a, b in signal.tokens)
        return [number for numbers in touched for number in numbers]

    def read(self, text: str, source: Span, target: Span | None) -> Signal:
        """From `type-subtype-tokens-status`, where a connective has its words for a subtype. Raises ValueError."""
        if not (match := _SIGNAL.fullmatch(text)):
            raise ValueError(text)
        subtype = match["type"] if match["type"] in CONNECTIVES else match["subtype"]
        status = None if match["status"] == "_" else match["status"]
        return Signal(source, target, match["type"], subtype, self.offsets(match["tokens"]), status)

    def write(self, signal: Signal, format: str, reserved: str) -> str:
        """As `read` takes it. `reserved` has the characters that part one signal from the next in this format."""
        subtype = signal.subtype
        if signal.type in CONNECTIVES:
            spelled = " ".join(self.document.text[start:end] for start, end in signal.tokens).lower()
            subtype = " ".join(re.sub(rf"[{reserved}\d]", " ", spelled).split())
        numbered = groupby(enumerate(self.numbers(signal)), lambda pair: pair[1] - pair[0])
        runs = [[number for _, number in run] for _, run in numbered]
        tokens = ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        text = f"{signal.type}-{subtype}-{tokens or '_'}-{signal.status or '_'}"
        match = _SIGNAL.fullmatch(text)
        if (
            not match
            or match.group("type", "subtype") != (signal.type, subtype)
            or re.search(rf"[{reserved}\t\n]", text)
        ):
            raise self.document.error(f"{format} cannot hold the signal {text!r}; use --to rs4 or json")
        return text
