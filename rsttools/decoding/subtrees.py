"""Spans that a tree must have, such as a section or what an annotator has built already."""

from collections.abc import Iterable

from rsttools.core.tree import Span


def enclosing_spans(edu_count: int, subtrees: Iterable[Span]) -> list[Span]:
    """For the gap after each EDU but the last, the smallest of `subtrees` that has it inside, or the whole text."""
    waiting = sorted(subtrees, key=lambda span: (-span[0], span[1]))
    open_spans = [(0, edu_count - 1)]
    enclosing = []
    for gap in range(edu_count - 1):
        while open_spans[-1][1] <= gap:
            open_spans.pop()
        while waiting and waiting[-1][0] == gap:
            if (span := waiting.pop())[1] > gap:
                open_spans.append(span)
        enclosing.append(open_spans[-1])
    return enclosing


def compatible_subtrees(edu_count: int, *tiers: Iterable[Span]) -> tuple[Span, ...]:
    """The spans of every tier, but for those that cross one of an earlier tier. No two of one tier may cross."""
    kept: set[Span] = set()
    for tier in tiers:
        if spans := [(first, last) for first, last in tier if 0 < last - first < edu_count - 1]:
            around = enclosing_spans(edu_count, kept)
            kept.update(
                (first, last)
                for first, last in spans
                if (first == 0 or around[first - 1][1] >= last) and (last == edu_count - 1 or around[last][0] <= first)
            )
    return tuple(sorted(kept))
