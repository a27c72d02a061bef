"""Platt scaling: a line on the log odds that makes a probability say how often the model is right."""

import math
from collections.abc import Sequence

import torch

Curve = tuple[float, float]
"""The line's slope and shift."""

UNCHANGED: Curve = (1.0, 0.0)
BOUNDARY = "boundary"


def relation_curve(beam: int) -> str:
    """The two kinds of search give different raw probabilities."""
    return "relation_by_beam" if beam else "relation"


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def calibrated(probability: float, curve: Curve) -> float:
    """Rounded as our formats write it, so that a pipe gives what one command gives."""
    log_odds = curve[0] * _log_odds(probability) + curve[1]
    return max(round(0.5 + 0.5 * math.tanh(log_odds / 2), 4), 0.0001)


def fit_curve(outcomes: Sequence[tuple[float, bool]]) -> Curve:
    """Logistic regression by Newton's method, held to `UNCHANGED` where there are few outcomes."""
    features = torch.tensor([[_log_odds(probability), 1] for probability, _ in outcomes]).double().view(-1, 2)
    right = torch.tensor([is_right for _, is_right in outcomes]).double()
    prior = torch.tensor(UNCHANGED).double()
    # From a flat line, Newton's steps fall short rather than overshoot.
    curve = torch.zeros_like(prior)
    for _ in range(25):
        predicted = (features @ curve).sigmoid()
        curvature = (features.T * predicted * (1 - predicted)) @ features + torch.eye(2)
        curve -= torch.linalg.solve(curvature, features.T @ (predicted - right) + curve - prior)
    return round(curve[0].item(), 4), round(curve[1].item(), 4)
