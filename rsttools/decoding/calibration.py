"""Platt scaling: a line on the logit that makes a probability say how often the model is right."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rsttools.core.analysis import Analysis, Search
from rsttools.core.arrays import Array
from rsttools.core.authors import MODEL
from rsttools.core.document import Boundary, Document, Signal
from rsttools.core.signals import CONNECTIVES

Curve = tuple[float, float]
"""The line's slope and shift."""

UNCHANGED: Curve = (1.0, 0.0)
BOUNDARY = "boundary"
EDGE = "secondary_edge"
# Few outcomes may point the wrong way, but what the model is surer of must keep the higher probability.
_LEAST_SLOPE = 0.05


def relation_curve(search: Search) -> str:
    """The two kinds of search give different raw probabilities."""
    return "relation_by_beam" if search.decoder == "beam" else "relation"


def signal_curve(signal: Signal) -> str:
    return signal.type if signal.type in CONNECTIVES else "signal"


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def calibrated(probability: float, curve: Sequence[float]) -> float:
    """Rounded as our formats write it, so that a pipe gives what one command gives."""
    logit = curve[0] * _logit(probability) + curve[1]
    return max(round(0.5 + 0.5 * math.tanh(logit / 2), 4), 0.0001)


def calibrate(
    analysis: Analysis, document: Document, search: Search, curves: Mapping[str, Sequence[float]]
) -> Analysis:
    """A node's probability becomes that both its ends are boundaries, and that its span and label are right."""
    if analysis.tree:
        curve = curves.get(relation_curve(search), UNCHANGED)
        at = {boundary.offset: boundary.probability for boundary in reversed(document.boundaries)}
        ends = [*(at[start] or 1.0 for start, _ in document.edu_offsets), 1.0]
        for node in analysis.tree.walk():
            if node.probability is not None:
                node.probability = calibrated(node.probability, curve) * ends[node.first] * ends[node.last + 1]
    curve, of_edges = (curves.get(name, UNCHANGED) for name in (BOUNDARY, EDGE))
    return replace(
        analysis,
        boundaries=[_calibrated_boundary(boundary, curve) for boundary in analysis.boundaries],
        rejected_boundaries=[_calibrated_boundary(boundary, curve) for boundary in analysis.rejected_boundaries],
        signals=[
            signal._replace(
                probability=calibrated(signal.probability or 0, curves.get(signal_curve(signal), UNCHANGED)),
                author=MODEL,
            )
            for signal in analysis.signals
        ],
        secondary_edges=[
            edge._replace(probability=calibrated(edge.probability or 0, of_edges), author=MODEL)
            for edge in analysis.secondary_edges
        ],
    )


def _calibrated_boundary(boundary: Boundary, curve: Sequence[float]) -> Boundary:
    if boundary.probability is None or boundary.probability == 1:
        return boundary._replace(author=MODEL)
    return boundary._replace(probability=calibrated(boundary.probability, curve), author=MODEL)


def fit_curve(outcomes: Sequence[tuple[float, bool]]) -> Curve:
    """Logistic regression by Newton's method, held to `UNCHANGED` where there are few outcomes."""
    features = np.array([[_logit(probability), 1] for probability, _ in outcomes]).reshape(-1, 2)
    right = np.array([is_right for _, is_right in outcomes], float)
    curve = _regression(features, right, UNCHANGED, stiffness=(1, 1))
    if curve[0] < _LEAST_SLOPE:
        curve = _regression(features, right, (_LEAST_SLOPE, 0), stiffness=(1e9, 1))
    return round(curve[0].item(), 4), round(curve[1].item(), 4)


def _regression(features: Array, right: Array, prior: Curve, stiffness: tuple[float, float]) -> Array:
    # From a flat line, Newton's steps fall short rather than overshoot.
    curve, pull = np.zeros(2), np.diag(stiffness)
    for _ in range(25):
        predicted = 0.5 + 0.5 * np.tanh(features @ curve / 2)
        curvature = (features.T * predicted * (1 - predicted)) @ features + pull
        curve -= np.linalg.solve(curvature, features.T @ (predicted - right) + pull @ (curve - prior))
    return curve
