"""95% intervals over documents, from running sums.

Relations within one document are not independent, so the document is the unit: these are the usual intervals for a
ratio in a cluster sample. They use Student's t, and so stay honest for a group of few documents.
"""

from dataclasses import dataclass
from math import sqrt

_Z = 1.959964
# The 97.5th percentile of t, from 1 degree of freedom up to where the series below is exact to three decimals.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)

Interval = tuple[float, float] | tuple[None, None]


def t_quantile(degrees: int) -> float:
    if degrees <= len(_T):
        return _T[degrees - 1]
    z = _Z
    terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + sum(term / degrees**power for power, term in enumerate(terms, 1))


@dataclass
class Sums:
    """Of one count over documents, each of which has a size. A document that is not added counts 0."""

    total: float = 0
    squares: float = 0
    times_size: float = 0

    def add(self, count: float, size: float = 0) -> None:
        self.total += count
        self.squares += count * count
        self.times_size += count * size


@dataclass(frozen=True)
class Ratio:
    counts: Sums
    sizes: Sums
    documents: int

    @property
    def value(self) -> float:
        return self.counts.total / self.sizes.total if self.sizes.total else 0.0

    @property
    def variance(self) -> float:
        ratio = self.value
        residuals = self.counts.squares - 2 * ratio * self.counts.times_size + ratio**2 * self.sizes.squares
        return max(0.0, residuals) * self.documents / (self.documents - 1) / self.sizes.total**2

    def mean_interval(self) -> Interval:
        if self.documents < 2 or not self.sizes.total:
            return None, None
        margin = t_quantile(self.documents - 1) * sqrt(self.variance)
        return max(0.0, self.value - margin), self.value + margin

    def share_interval(self) -> Interval:
        """Wilson's, widened to the variance between documents. It lies in 0 to 1, and has a width even at 0."""
        share = self.value
        if self.documents < 2 or not self.sizes.total or share > 1:
            return self.mean_interval()
        weight = _Z**2 / self.sizes.total
        if 0 < share < 1:
            weight = max(weight, t_quantile(self.documents - 1) ** 2 * self.variance / (share * (1 - share)))
        centre = (share + weight / 2) / (1 + weight)
        margin = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
        return min(share, max(0.0, centre - margin)), max(share, min(1.0, centre + margin))
