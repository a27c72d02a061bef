"""Training documents as chat messages and transcripts have them: in lower case, with no punctuation, or both."""

import random
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from rsttools.core.document import Boundary, Document

_PUNCTUATION = re.compile(r'[.,;:!?…"“”()—–]+|--+')


def noisy_copies(documents: Sequence[Document], share: float, seed: int) -> list[Document]:
    drawing = random.Random(seed)
    chosen = drawing.sample(documents, round(share * len(documents)))
    kinds = [in_lower_case, without_punctuation, lambda document: in_lower_case(without_punctuation(document))]
    return [drawing.choice(kinds)(document) for document in chosen]


def in_lower_case(document: Document) -> Document:
    # İ has two characters in lower case, which would move every offset after it.
    return replace(document, text="".join(character.lower()[0] for character in document.text))


def without_punctuation(document: Document) -> Document:
    """Spaces replace the marks, so offsets stay. An EDU that is only punctuation keeps it."""
    tokens, text = document.tokens, list(document.text)
    starts = [token.start for token in tokens]
    dropped: set[int] = set()
    moved: dict[int, int] = {}
    for start, end in document.edu_offsets:
        own = tokens[bisect_left(starts, start) : bisect_left(starts, end)]
        marks = {token.start: token.end for token in own if _PUNCTUATION.fullmatch(document.text, *token[:2])}
        if len(marks) < len(own) and own[0].start == start:
            moved[start] = next(token.start for token in own if token.start not in marks)
            dropped.update(marks)
            for mark_start, mark_end in marks.items():
                text[mark_start:mark_end] = " " * (mark_end - mark_start)
    sentences = (replace(s, tokens=[t for t in s.tokens if t.start not in dropped]) for s in document.sentences)
    signals = [signal for signal in document.signals if dropped.isdisjoint(start for start, _ in signal.tokens)]
    return replace(
        document.with_relations(signals=signals),
        text="".join(text),
        sentences=[sentence for sentence in sentences if sentence.tokens],
        boundaries=[Boundary(moved.get(offset, offset), word) for offset, word, *_ in document.boundaries],
        paragraphs=[moved.get(start, start) for start in document.paragraphs],
    )
