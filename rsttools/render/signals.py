"""A document's signals, arranged for showing: by the words that they cover, and by the relation that they mark."""

import re
from collections import defaultdict
from itertools import groupby

from rsttools.core.document import Document, Signal
from rsttools.core.signals import words_of
from rsttools.core.tree import Span

Piece = tuple[str, list[Signal]]
"""A stretch of an EDU, and the signals that it is a part of."""

_LONGEST_QUOTE = 40


def edu_pieces(document: Document) -> list[list[Piece]]:
    """Each EDU's text, cut where signals start and end."""
    if not document.signals:
        return [[(edu, [])] for edu in document.edus]
    covering: dict[int, list[Signal]] = defaultdict(list)
    for signal in document.signals:
        for start, end in signal.tokens:
            for offset in range(start, end):
                covering[offset].append(signal)
    return [
        [
            (re.sub(r"\s+", " ", "".join(document.text[offset] for offset in offsets)), signals)
            for signals, offsets in groupby(range(start, end), lambda offset: covering.get(offset, []))
        ]
        for start, end in document.edu_offsets
    ]


def descriptions(document: Document) -> dict[tuple[Span, Span | None], list[str]]:
    """Such as `dm “because”`, for each node (with no target) and each secondary edge."""
    found = defaultdict(list)
    for signal in document.signals:
        words = words_of(signal, document)
        quote = words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"
        kind = signal.subtype or signal.type
        found[signal.source, signal.target].append(f"{kind} “{quote}”" if quote else kind)
    return dict(found)
