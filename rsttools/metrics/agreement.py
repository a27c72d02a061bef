"""Cohen's kappa: how far two analyses agree beyond what their habits alone would give."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rsttools.metrics.counts import DocumentCounts


def agreement(documents: Sequence[DocumentCounts]) -> dict[str, Any]:
    """Kappa for boundaries and, given trees, for nuclearity and relations, over all the documents' decisions."""
    pooled: dict[str, Counter[tuple[str, str]]] = {}
    for document in documents:
        for name, decisions in document.decisions.items():
            pooled.setdefault(name, Counter()).update(decisions)
    return {name: cohens_kappa(decisions) for name, decisions in pooled.items()}


def cohens_kappa(decisions: Counter[tuple[str, str]]) -> dict[str, Any]:
    """Kappa is None where it is undefined: with no decisions, or when both sides always make one and the same."""
    total = decisions.total()
    if not total:
        return {"kappa": None, "observed": None, "expected": None, "decisions": 0}
    by_first, by_second = Counter[str](), Counter[str]()
    for (first, second), number in decisions.items():
        by_first[first] += number
        by_second[second] += number
    observed = sum(decisions[choice, choice] for choice in by_first) / total
    expected = sum(by_first[choice] * by_second[choice] for choice in by_first) / total**2
    kappa = (observed - expected) / (1 - expected) if expected < 1 else None
    return {"kappa": kappa, "observed": observed, "expected": expected, "decisions": total}
