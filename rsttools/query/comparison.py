"""Whether two groups of documents differ in how often they have each label."""

import logging
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb, log, sqrt
from typing import Any

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.errors import DataError
from rsttools.query.groups import Group, Member
from rsttools.query.intervals import t_quantile
from rsttools.query.tallies import NO_VALUE, Label

logger = logging.getLogger(__name__)

PERMUTATIONS = 9999
MOST_PAIRS = 1000
_SIGNIFICANT = 0.05
_CELLS_A_BATCH = 2**20
# Added to both counts where one is 0, so that the ratio is finite.
_HALF_AN_OCCURRENCE = 0.5


def compare_groups(groups: Sequence[Group], labels: Sequence[Label], seed: int) -> list[dict[str, Any]]:
    """A row for each label and pair of groups. Groups of one level or relation are compared with each other only."""
    known = [group for group in groups if NO_VALUE not in group.values.values()]
    pairs = []
    for a, b in combinations(known, 2):
        pairs += [(a, b)] if a.facets == b.facets else []
        if len(pairs) > MOST_PAIRS:
            raise DataError(f"these groups make more pairs than the limit of {MOST_PAIRS:,}; use fewer groups")
    if not pairs:
        raise DataError("the documents are all in one group, so there is nothing to compare")
    rows, too_few = [], []
    for a, b in pairs:
        # A document that is in both, as with tags, says nothing of their difference.
        shared = {id(member.tally) for member in a.members} & {id(member.tally) for member in b.members}
        sides = [[member for member in group.members if id(member.tally) not in shared] for group in (a, b)]
        if _least_p(*map(len, sides)) > _SIGNIFICANT:
            too_few.append(f"{a.name} ({len(sides[0])}) and {b.name} ({len(sides[1])})")
        present = [label for label in labels if any(m.expected.get(label) for side in sides for m in side)]
        if all(sides) and present:
            found = _compared(_table(sides[0], present), _table(sides[1], present), seed)
            names = {"group_a": a.name, "group_b": b.name}
            rows += [{"label": label, **names, **row} for label, row in zip(present, found, strict=True)]
    if too_few:
        more = f", and {len(too_few) - 1} more pairs," if len(too_few) > 1 else ""
        logger.warning("%s%s have too few documents for any p to be under 0.05", too_few[0], more)
    adjusted = benjamini_hochberg(np.array([row["p"] for row in rows])).tolist()
    return [row | {"p": round(row["p"], 6), "p_adjusted": round(p, 6)} for row, p in zip(rows, adjusted, strict=True)]


def _least_p(a: int, b: int) -> float:
    return (2 if a == b else 1) / comb(a + b, a)


def _table(members: list[Member], labels: Sequence[Label]) -> Array:  # [documents, 1 + labels]
    return np.array([[m.tally.words, *(m.expected.get(label, 0) for label in labels)] for m in members], float)


def _compared(a: Array, b: Array, seed: int) -> Iterator[dict[str, Any]]:
    for column, p in enumerate(permutation_test(a, b, seed).tolist(), 1):
        counts, words = [side[:, column].sum() for side in (a, b)], [side[:, 0].sum() for side in (a, b)]
        rates = [float(1000 * count / size) for count, size in zip(counts, words, strict=True)]
        if min(counts) < _HALF_AN_OCCURRENCE:
            counts = [count + _HALF_AN_OCCURRENCE for count in counts]
        ratio = log(counts[0] / words[0] / (counts[1] / words[1]), 2)
        low = high = None
        if (degrees := min(len(a), len(b)) - 1) > 0:
            variance = _log_rate_variance(a, column, counts[0]) + _log_rate_variance(b, column, counts[1])
            margin = t_quantile(degrees) * sqrt(variance) / log(2)
            low, high = round(ratio - margin, 4), round(ratio + margin, 4)
        estimates = {"log_ratio": round(ratio, 4), "log_ratio_low": low, "log_ratio_high": high}
        yield {"rate_a": round(rates[0], 4), "rate_b": round(rates[1], 4), **estimates, "p": p}


def _log_rate_variance(table: Array, column: int, total: float) -> float:
    """Between documents, by the delta method, and never less than that of independent events."""
    words, counts = table[:, 0], table[:, column]
    residuals = counts - words * counts.sum() / words.sum()
    return float(max(residuals @ residuals * len(table) / (len(table) - 1) / total**2, 1 / total))


def permutation_test(a: Array, b: Array, seed: int) -> Array:  # [labels]
    """Two-sided, on the difference of the rates. Each side is [documents, 1 + labels], with the words first."""
    both = np.concatenate([a, b])

    def differences(in_a: Array) -> Array:
        sums = in_a @ both
        rest = both.sum(0) - sums
        return np.abs(sums[:, 1:] / sums[:, :1] - rest[:, 1:] / rest[:, :1])

    actual = (np.arange(len(both)) < len(a)).astype(float)
    observed = differences(actual[None])[0] * (1 - 1e-9) - 1e-15
    if comb(len(both), len(a)) <= PERMUTATIONS:
        draws = np.array(list(combinations(range(len(both)), len(a))))
        in_a = np.zeros((len(draws), len(both)))
        np.put_along_axis(in_a, draws, 1, 1)
        return (differences(in_a) >= observed).mean(0)
    generator, size = np.random.default_rng(seed), max(1, _CELLS_A_BATCH // len(both))
    batches = (np.tile(actual, (min(size, PERMUTATIONS - done), 1)) for done in range(0, PERMUTATIONS, size))
    as_large = np.sum([(differences(generator.permuted(batch, axis=1)) >= observed).sum(0) for batch in batches], 0)
    return (as_large + 1) / (PERMUTATIONS + 1)


def benjamini_hochberg(p: Array) -> Array:
    order = np.argsort(p)[::-1]
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
