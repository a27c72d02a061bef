"""Rates, shares and means over documents, with 95% intervals.

Relations within one document are not independent, so the document is the unit, as in a cluster sample.
docs/statistics.md has the formulae.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, hypot, inf, lgamma, log, sqrt

ALPHA = 0.05
# A checked sample in which the parser made no error does not show that it makes none.
_UNSEEN_ERRORS = 2
# So few events say little of how a label would vary between documents if it were common.
_FEW_EVENTS = 4

Interval = tuple[float, float] | tuple[None, None]
Observation = tuple[float, float]
"""A document's count and its size."""


@dataclass(frozen=True)
class Correction:
    """The uncertainty that a checked sample adds to a ratio."""

    variance: float
    degrees: float


@dataclass(frozen=True)
class Ratio:
    """The documents' total count over their total size."""

    value: float
    variance: float
    sample: "Sample"
    correction: Correction | None = None

    @property
    def has_interval(self) -> bool:
        return self.sample.degrees > 0 and (self.correction is None or self.correction.degrees > 0)

    @property
    def dispersion(self) -> float:
        """The variance over that of independent events."""
        return self.variance * self.sample.size / self.value if self.value else 0.0

    @property
    def burstiness(self) -> float:
        """The squared coefficient of variation of the documents' true rates: 0 if events are independent."""
        excess = max(0.0, self.variance - self.value / self.sample.size)
        return excess / self.sample.concentration / (self.value**2 + (_FEW_EVENTS / self.sample.size) ** 2)

    def mean_interval(self) -> Interval:
        if not self.has_interval:
            return None, None
        margin = t_quantile(self.sample.degrees) * sqrt(self.variance)
        return self._around(margin, margin, inf)

    def share_interval(self) -> Interval:
        """Wilson's, widened to the variance between documents. It lies in 0 to 1, and has a width even at 0."""
        share = self.value
        if not self.has_interval or share > 1:
            return self.mean_interval()
        spread = self.variance / (share * (1 - share)) if 0 < share < 1 else 0.0
        weight = t_quantile(self.sample.degrees) ** 2 * max(spread, 1 / self.sample.size)
        centre = (share + weight / 2) / (1 + weight)
        margin = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
        return self._around(share - centre + margin, centre + margin - share, 1)

    def _around(self, below: float, above: float, ceiling: float) -> Interval:
        if self.correction:
            margin = t_quantile(self.correction.degrees) * sqrt(self.correction.variance)
            below, above = hypot(below, margin), hypot(above, margin)
        return max(0.0, self.value - below), max(self.value, min(ceiling, self.value + above))

    def corrected(
        self, parsed: Sequence[Observation], checked: Sequence[Observation], weights: Sequence[float] = ()
    ) -> "Ratio":
        """Prediction-powered inference (Angelopoulos et al. 2023), from a sample before and after its check.

        The `weights` are in proportion to the number of documents that each checked one stands for.
        """
        corrected_size = self.sample.size + sum(size for _, size in checked) - sum(size for _, size in parsed)
        least = sum(count for count, _ in checked) / corrected_size if corrected_size else 0.0
        weights = weights or [1.0] * len(parsed)
        mean_weight = sum(weights) / max(1, len(weights))
        weights = [weight / mean_weight for weight in weights]
        parsed, checked = (
            [(weight * count, weight * size) for weight, (count, size) in zip(weights, side, strict=True)]
            for side in (parsed, checked)
        )
        before, after = (Sample([size for _, size in side]).ratio(side) for side in (parsed, checked))
        value = max(least, self.value + after.value - before.value)
        degrees = min(before.sample.degrees, after.sample.degrees)
        if not degrees:
            return Ratio(value, self.variance, self.sample, Correction(inf, 0))
        pairs = list(zip(parsed, checked, weights, strict=True))
        errors = sum((after._residual(*new) - before._residual(*old)) ** 2 for old, new, _ in pairs)
        changes = sum(weight * abs(new[0] - old[0]) for old, new, weight in pairs) + _UNSEEN_ERRORS
        # Where the parser's trees vary more in the corpus than in the sample, the odd ones may all be errors.
        unseen = self.variance * before.sample.concentration / self.sample.concentration - before.variance
        unchecked_share = max(0.0, 1 - len(weights) / max(weights) / self.sample.documents)
        variance = unchecked_share * max(errors, changes / after.sample.size**2, unseen)
        dispersion = max(self.dispersion, after.dispersion)
        return Ratio(value, dispersion * value / self.sample.size, self.sample, Correction(variance, degrees))

    def _residual(self, count: float, size: float) -> float:
        """The variance is the sum of these, squared."""
        return (count - self.value * size) * sqrt(self.sample.weight(size))


class Sample:
    """Documents of these sizes, such as their numbers of words."""

    def __init__(self, sizes: Sequence[float]) -> None:
        self.documents, self.size = len(sizes), sum(sizes)
        self.concentration = sum((size / self.size) ** 2 for size in sizes if size)
        """1/n for n documents of one size."""
        self.degrees = max(1.0, 1 / self.concentration - 1) if sum(1 for size in sizes if size) > 1 else 0.0
        """Of freedom. A few long documents among many short ones are as good as a few documents (Kish)."""
        self._weighted_squares = sum(size**2 * self.weight(size) for size in sizes)

    def weight(self, size: float) -> float:
        """Of a squared residual. A large document pulls the ratio towards itself, so it gets more (HC2)."""
        return 1 / self.size / (self.size - size) if self.degrees > 0 else 0.0

    def ratio(self, observations: Iterable[Observation]) -> Ratio:
        """Documents whose count is 0 may be left out."""
        total = squares = products = 0.0
        for count, size in observations:
            weighted = count * self.weight(size)
            total, squares, products = total + count, squares + weighted * count, products + weighted * size
        value = total / self.size if self.size else 0.0
        return Ratio(value, max(0.0, squares - 2 * value * products + value**2 * self._weighted_squares), self)


def t_tails(t: float, degrees: float) -> float:
    """The two-sided p value of Student's t. SciPy would add a third to the size of the install."""
    x, rest = degrees / (degrees + t * t), t * t / (degrees + t * t)
    if not rest:
        return 1.0
    half = degrees / 2
    if x < (half + 1) / (half + 2.5):
        return _incomplete_beta(half, 0.5, x, rest)
    return 1 - _incomplete_beta(0.5, half, rest, x)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Regularised, by its continued fraction (DLMF 8.17.22) and Lentz's method. `rest` is 1 - x."""
    upper, lower, step = 1.0, 1 / (1 - (a + b) * x / (a + 1)), 0
    fraction = lower
    while not step or abs(upper * lower - 1) > 1e-10:
        step += 1
        even = step * (b - step) * x / ((a + 2 * step - 1) * (a + 2 * step))
        odd = -(a + step) * (a + b + step) * x / ((a + 2 * step) * (a + 2 * step + 1))
        for term in (even, odd):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            fraction *= upper * lower
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(rest)) * fraction / a


@cache
def t_quantile(degrees: float) -> float:
    """The t whose two-sided p value is 0.05."""
    return crossing(lambda t: t_tails(t, degrees), accepted=0, rejected=16)


def crossing(p_value: Callable[[float], float], accepted: float, rejected: float) -> float:
    """Where p passes 0.05 between two points."""
    while abs(accepted - rejected) > 2e-5:
        middle = (accepted + rejected) / 2
        if p_value(middle) < ALPHA:
            rejected = middle
        else:
            accepted = middle
    return (accepted + rejected) / 2
