"""Whether groups of documents differ in how often they have each label."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import inf
from typing import Any

from rsttools.core.errors import DataError, listed
from rsttools.query.groups import Group
from rsttools.query.rate_test import benjamini_hochberg, log_ratio, log_ratio_interval, p_value
from rsttools.query.schemes import clashing_schemes
from rsttools.query.tallies import NO_VALUE, Label

log = logging.getLogger(__name__)

MOST_PAIRS = 1000
ONE_SCHEME = "parse them all with --scheme gum, or map their labels to each other with --labels FILE"

Row = dict[str, Any]


def compare_groups(groups: Sequence[Group], labels: Sequence[Label]) -> list[Row]:
    """A row for each label and each pair of groups that can be compared."""
    pairs = list(_pairs(groups))
    if not pairs:
        raise DataError("the documents are all in one group, so there is nothing to compare")
    objections = [_objection(a, b) for a, b in pairs]
    if refused := list(filter(None, objections)):
        others = f"; nor are {len(refused) - 1} more pairs" if len(refused) > 1 else ""
        if len(refused) == len(pairs):
            raise DataError(refused[0] + others)
        log.warning("%s%s", refused[0], others)
    pairs = [pair for pair, objection in zip(pairs, objections, strict=True) if not objection]
    rows = [_row(label, a, b) for a, b in pairs for label in labels if label in a.having or label in b.having]
    if untested := dict.fromkeys(f"{row['group_a']} and {row['group_b']}" for row in rows if row["p"] is None):
        log.warning("a test needs two documents in each group, and these have too few documents: %s", listed(untested))
    tested = [row for row in rows if row["p"] is not None]
    for row, adjusted in zip(tested, benjamini_hochberg([row["p"] for row in tested]), strict=True):
        row["p_adjusted"] = _rounded(adjusted)
    return rows


def _pairs(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Groups of one level or relation are compared with each other only."""
    known = [group for group in groups if NO_VALUE not in group.values.values()]
    for number, (a, b) in enumerate((a, b) for a, b in combinations(known, 2) if a.facets == b.facets):
        if number == MOST_PAIRS:
            raise DataError(f"these groups make more pairs than the limit of {MOST_PAIRS:,}; use fewer groups")
        # A document that is in both, as with tags, says nothing of their difference.
        if shared := {member.tally for member in a.members} & {member.tally for member in b.members}:
            a, b = (replace(group, members=[m for m in group.members if m.tally not in shared]) for group in (a, b))
        yield a, b


def _objection(a: Group, b: Group) -> str | None:
    if not a.units or not b.units:
        cause = "one of them has no words that the other lacks"
    elif schemes := clashing_schemes(a.usages, b.usages):
        cause = f"their trees are in different schemes ({', '.join(schemes)}); {ONE_SCHEME}"
    elif len(a.units) > 1 or len(b.units) > 1:
        cause = "some of their texts are counted in words and some in characters; add --by language"
    elif a.units != b.units:
        cause = "one is counted in words and the other in characters; leave out --compare, and read the percentages"
    else:
        return None
    return f"{a.name} and {b.name} are not compared, as {cause}"


def _row(label: Label, a: Group, b: Group) -> Row:
    rates = a.rate(label), b.rate(label)
    low = high = p = None
    if not a.has_found(label) and not b.has_found(label):
        # Sums of small probabilities are no evidence by themselves.
        low, high, p = -inf, inf, 1.0
    elif all(rate.has_interval for rate in rates):
        (low, high), p = (round(bound, 4) for bound in log_ratio_interval(*rates)), _rounded(p_value(*rates))
    return {
        "label": label,
        "group_a": a.name,
        "group_b": b.name,
        "count_a": a.count(label),
        "count_b": b.count(label),
        "rate_a": _rounded(1000 * rates[0].value),
        "rate_b": _rounded(1000 * rates[1].value),
        "log_ratio": round(log_ratio(*rates), 4),
        "log_ratio_low": low,
        "log_ratio_high": high,
        "p": p,
        "p_adjusted": None,
        "unit": min(a.units),
    }


def _rounded(value: float) -> float:
    """To significant digits, so that a small rate or p does not become 0."""
    return float(f"{value:.6g}")
