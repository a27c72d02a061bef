"""Top-down search for a tree. It knows scores only, so it is tested against brute force with no network."""

import heapq
from collections.abc import Callable
from typing import Any, NamedTuple

from rsttools.core.tree import Span, Split


class Option(NamedTuple):
    score: float
    """log P(split) + log P(label)."""
    split: Split


Expand = Callable[[Any, list[Span], int], tuple[Any, list[list[Option]]]]
"""Takes a decoder state, the next spans and a width; returns the new state and each span's best options."""

# A linked list, so that hypotheses share what they decided alike.
_Decisions = tuple[Any, Span, Split] | None


class _Hypothesis(NamedTuple):
    score: float
    split_count: int
    decisions: _Decisions
    layer: list[Span]
    state: Any


def layerwise_beam_search(edu_count: int, expand: Expand, state: Any, beam: int) -> dict[Span, Split]:
    """Algorithm 1 of Shi, Liu and Chen. A beam of 1 is greedy and breadth-first."""
    hypotheses = [_Hypothesis(0.0, 0, None, _roots(edu_count), state)]
    while any(hypothesis.layer for hypothesis in hypotheses):
        grown = [successor for hypothesis in hypotheses for successor in _successors(hypothesis, expand, beam)]
        # Equation 9, divided by the number of splits, since layers differ in size.
        hypotheses = heapq.nlargest(beam, grown, key=lambda hypothesis: hypothesis.score / hypothesis.split_count)
    return dict(_latest(hypotheses[0].decisions, edu_count - 1))


def _roots(edu_count: int) -> list[Span]:
    return [(0, edu_count - 1)] if edu_count > 1 else []


def _successors(hypothesis: _Hypothesis, expand: Expand, beam: int) -> list[_Hypothesis]:
    """The best ways to split every span of one layer: equation 10."""
    if not hypothesis.layer:
        return [hypothesis]
    state, options_by_span = expand(hypothesis.state, hypothesis.layer, beam)
    partial = [(hypothesis.score, hypothesis.decisions)]
    for span, options in zip(hypothesis.layer, options_by_span, strict=True):
        combined = (
            (score + option.score, (decisions, span, option.split))
            for score, decisions in partial
            for option in options
        )
        partial = heapq.nlargest(beam, combined, key=lambda entry: entry[0])
    count = len(hypothesis.layer)
    return [
        _Hypothesis(
            score,
            hypothesis.split_count + count,
            decisions,
            [part for span, split in _latest(decisions, count) for part in _unsplit_parts(span, split)],
            state,
        )
        for score, decisions in partial
    ]


def _latest(decisions: _Decisions, count: int) -> list[tuple[Span, Split]]:
    latest: list[tuple[Span, Split]] = []
    while decisions and len(latest) < count:
        decisions, span, split = decisions
        latest.append((span, split))
    return latest[::-1]


def _unsplit_parts(span: Span, split: Split) -> list[Span]:
    return [(first, last) for first, last in ((span[0], split.after), (split.after + 1, span[1])) if first < last]


def depth_first_search(edu_count: int, expand: Expand, state: Any) -> dict[Span, Split]:
    """Greedy, finishing each left part before its right, as Lin et al. (2019) decode."""
    splits = {}
    stack = _roots(edu_count)
    while stack:
        span = stack.pop()
        state, options = expand(state, [span], 1)
        splits[span] = options[0][0].split
        stack += reversed(_unsplit_parts(span, splits[span]))
    return splits
