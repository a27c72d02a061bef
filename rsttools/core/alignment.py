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

    return replace(
        moved,
        id=annotated.id,
        read_from=annotated.read_from,
        source=original.source or annotated.source,
        language=annotated.language or original.language,
        meta=original.meta | annotated.meta,
        fragments=annotated.fragments,
        crossing_dependencies=annotated.crossing_dependencies,
        tree_fault=annotated.tree_fault,
        declared_relations=annotated.declared_relations,
        secondary_edges=annotated.secondary_edges,
        signals=[s._replace(tokens=tuple(place(*token) for token in s.tokens)) for s in annotated.signals],
    )
