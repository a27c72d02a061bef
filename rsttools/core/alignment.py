"""Giving an annotated document back the spacing and layout that a format such as rs3 could not hold."""

from bisect import bisect_left
from dataclasses import replace

from rsttools.core.document import Document


def laid_over(annotated: Document, original: Document) -> Document:
    """`original`, with all the annotation of a document whose text is the same but for spacing."""
    moved = original.with_analysis_of(annotated)
    old, new = annotated.visible_offsets(), original.visible_offsets()

    def place(start: int, end: int) -> tuple[int, int]:
        return new[bisect_left(old, start)], new[bisect_left(old, end) - 1] + 1

    signals = [signal._replace(tokens=tuple(place(*token) for token in signal.tokens)) for signal in annotated.signals]
    return replace(
        moved,
        id=annotated.id,
        relations=replace(annotated.relations, signals=signals),
        meta=original.meta | annotated.meta,
        language=annotated.language or original.language,
        scheme=annotated.scheme,
    ).with_origin(source=original.source or annotated.source, read_from=annotated.origin.read_from)
