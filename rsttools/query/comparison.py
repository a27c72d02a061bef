"""Whether groups of documents differ in how often they have each label."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import inf
from typing import Any

from rsttools.core.errors import DataError, listed
from rsttools.query.edu_places import LEVELS
from rsttools.query.groups import Group
from rsttools.query.rate_test import benjamini_hochberg, log_ratio, log_ratio_interval, p_value
from rsttools.query.schemes import why_incomparable
from rsttools.query.tallies import NO_VALUE, Label

log = logging.getLogger(__name__)

MOST_PAIRS = 1000
ONE_SCHEME = "parse them all with --scheme gum, or map their labels to each other with --labels FILE"

Row = dict[str, Any]


def compare_groups(groups: Sequence[Group], labels: Sequence[Label], needed: Collection[str]) -> list[Row]:
    """A row for each label and each pair of groups that can be compared. The counts depend on the `needed` traits."""
    pairs, refused = [], defaultdict(list)
    for a, b in _pairs(groups):
        if objection := _objection(a, b, needed):
            refused[objection].append(f"{a.name} and {b.name}")
        else:
            pairs.append((a, b))
    refusals = [f"{listed(names)} are not compared, as {cause}" for cause, names in refused.items()]
    if not pairs and not refusals:
        message = "the documents are all in one group, so there is nothing to compare"
        if groups[0].facets:
            message += "; levels and relations only divide each document, so add a key such as --by folder"
        raise DataError(message)
    for refusal in refusals if pairs else refusals[1:]:
        log.warning("%s", refusal)
    if not pairs:
        raise DataError(refusals[0])
    rows = [_row(label, a, b) for a, b in pairs for label in labels if label in a.having or label in b.having]
    if small := dict.fromkeys(str(group.name) for pair in pairs for group in pair if len(group.members) < 2):
        log.warning("a test needs two documents in each group, and these have too few documents: %s", listed(small))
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


def _objection(a: Group, b: Group, needed: Collection[str]) -> str | None:
    if not a.units or not b.units:
        return "one of them has no words that the other lacks"
    if cause := why_incomparable(a.usages, b.usages):
        return f"{cause}; {ONE_SCHEME}"
    if len(a.units) > 1 or len(b.units) > 1:
        return "some of their texts are counted in words and some in characters; add --by language"
    if a.units != b.units:
        return "one is counted in words and the other in characters; leave out --compare, and read the percentages"
    uneven = (a.traits ^ b.traits).intersection(needed)
    if "signals" in uneven:
        return "only one of them has signals"
    if "paragraphs" in uneven and LEVELS[0] not in a.facets:
        return "only one of them has paragraph breaks; give --level twice to count both levels above the sentence"
    return None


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
