"""A test of the ratio of two rates, which gives both the p value and the interval."""

from collections.abc import Sequence
from math import inf, log2, sqrt

from rsttools.query.intervals import ALPHA, Ratio, crossing, t_tails

# A bound beyond 2 to this power is called infinite.
_FARTHEST = 32


def log_ratio(a: Ratio, b: Ratio) -> float:
    if a.value and b.value:
        return log2(a.value / b.value)
    return inf if a.value else -inf if b.value else 0.0


def p_value(a: Ratio, b: Ratio, supposed: float = 0) -> float:
    """Of the hypothesis that the log2 ratio of the rates is `supposed`: Welch's test, with a floor to each variance.

    A group that happens to miss a label's bursts has a low rate and a low variance at once. So its variance is at
    least what it would be at the rate that the hypothesis gives it, with its own burstiness or that of both groups.
    """
    factor = 2**supposed
    if not a.value and not b.value:
        return 1.0
    degrees_a, degrees_b = a.sample.degrees, b.sample.degrees
    shared = (a.burstiness * degrees_a + b.burstiness * degrees_b) / (degrees_a + degrees_b)
    rate_a, rate_b = _fitted_rates(a, b, factor, shared)
    parts: list[tuple[float, float]] = []
    for ratio, other, rate, scale in ((a, b, rate_a, 1), (b, a, rate_b, factor**2)):
        independent = rate / ratio.sample.size
        # A sample of n documents may hide a burstiness of 1/n, as one odd document in n would give.
        burstiness = max(ratio.burstiness, shared) + ratio.sample.concentration
        floor = independent + burstiness * rate**2 * ratio.sample.concentration
        if round(ratio.value * ratio.sample.size, 6) < 1:
            # Events may come in runs, as the items of a list do, and only the other group can show that.
            floor = max(floor, independent * other.dispersion)
        parts.append((scale * max(ratio.variance, floor), ratio.sample.degrees))
        if ratio.correction:
            parts.append((scale * ratio.correction.variance, ratio.correction.degrees))
    variance = sum(part for part, _ in parts)
    welch_degrees = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
    return t_tails((a.value - factor * b.value) / sqrt(variance), welch_degrees)


def _fitted_rates(a: Ratio, b: Ratio, factor: float, burstiness: float) -> tuple[float, float]:
    """The two rates, if A's is `factor` times B's. The burstier a label, the less its documents' lengths count."""

    def pooled(size_a: float, size_b: float) -> tuple[float, float]:
        rate_b = (a.value * size_a + b.value * size_b) / (factor * size_a + size_b)
        return factor * rate_b, rate_b

    by_size = zip((a.sample, b.sample), pooled(a.sample.size, b.sample.size), strict=True)
    return pooled(*(1 / (1 / sample.size + burstiness * rate * sample.concentration) for sample, rate in by_size))


def log_ratio_interval(a: Ratio, b: Ratio) -> tuple[float, float]:
    """The log2 ratios that the test does not reject. It holds 0 exactly when p is at least 0.05."""
    estimate = max(-_FARTHEST, min(_FARTHEST, log_ratio(a, b)))

    def bound(direction: int) -> float:
        accepted = estimate
        # Trying 0 first keeps the bound on the side of it that the p value says.
        for point in (0, direction * _FARTHEST):
            if (point - accepted) * direction > 0:
                if p_value(a, b, point) < ALPHA:
                    return crossing(lambda supposed: p_value(a, b, supposed), accepted, point)
                accepted = point
        return direction * inf

    return bound(-1), bound(1)


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    adjusted, least = list(p_values), 1.0
    for rank, index in reversed(list(enumerate(sorted(range(len(p_values)), key=p_values.__getitem__), 1))):
        adjusted[index] = least = min(least, p_values[index] * len(p_values) / rank)
    return adjusted
