"""A figure says no more than its data: the test of two rates, and its correction by a checked sample."""

import random
from dataclasses import replace
from math import inf, log2, sqrt
from statistics import fmean

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.stats import multitest, proportion, rates, weightstats

import rsttools
from experiments.answers.comparisons import BEHAVIOURS, DESIGNS, ERRORS, share_significant, share_significant_if_checked
from rsttools.query.intervals import Sample, t_quantile, t_tails
from rsttools.query.rate_test import benjamini_hochberg, log_ratio, log_ratio_interval, p_value
from tests.support import CORPORA, ROOT, needs_corpora


def ratio(counts, sizes):
    return Sample(sizes).ratio(zip(counts, sizes, strict=True))


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_groups_that_do_not_differ_seldom_seem_to(design):
    shares = {name: share_significant(design, label, trials=500) for name, label in BEHAVIOURS.items()}
    # The worst case is near 6%, which 500 trials measure only to within two points.
    assert shares.pop("Very bursty in A alone") < 0.075 and max(shares.values()) <= 0.05


def test_groups_that_differ_are_found():
    assert share_significant(DESIGNS[-1], BEHAVIOURS["Bursty"], trials=200, factor=3) > 0.85


def test_a_handful_of_events_in_one_document_does_not_hide_a_large_difference():
    common = ratio([6, 8, 9, 10, 12, 13, 14, 15, 17, 19, 22], [1000] * 11)
    rare = ratio([3] + [0] * 10, [1000] * 11)
    assert p_value(rare, common) < 0.01 and log_ratio_interval(rare, common)[1] < 0


@pytest.mark.parametrize("error", ERRORS)
def test_errors_that_a_checked_sample_may_miss_make_no_findings(error):
    assert share_significant_if_checked(ERRORS[error], 200, 8, trials=300) <= 0.05


class ByTheManual:
    """The formulae of docs/statistics.md, with SciPy's t."""

    def __init__(self, y, w):
        self.y, self.w, self.W = np.array(y), np.array(w), sum(w)
        self.r, self.c = sum(y) / self.W, sum(self.w**2) / self.W**2
        self.e = (self.y - self.r * self.w) / np.sqrt(self.W * (self.W - self.w))
        self.v, self.d, self.E, self.dE = sum(self.e**2), max(1, 1 / self.c - 1), 0, 1

    D = property(lambda x: x.v * x.W / x.r if x.r else 0)
    b = property(lambda x: max(0, x.v - x.r / x.W) / (x.c * (x.r**2 + (4 / x.W) ** 2)))

    def check(self, counts, weights):
        n, g = len(counts), np.array(weights) / np.mean(weights)
        old, new = (ByTheManual(g * y, g * self.w[:n]) for y in (self.y[:n], counts))
        independent, unseen = (2 + sum(g * abs(new.y - old.y))) / new.W**2, self.v * old.c / self.c - old.v
        self.E = (1 - n / (len(self.y) * max(g))) * max(sum((new.e - old.e) ** 2), independent, unseen)
        dispersion, self.dE = max(self.D, new.D), min(old.d, new.d)
        self.r = max(sum(counts) / self.W, self.r + new.r - old.r)
        self.v = dispersion * self.r / self.W

    def interval(self):
        r = self.r
        k = stats.t.ppf(0.975, self.d) ** 2 * max(1 / self.W, self.v / (r * (1 - r)) if r else 0)
        bounds = (r + k / 2 + np.array([-1, 1]) * sqrt(k * r * (1 - r) + k**2 / 4)) / (1 + k)
        below, above = np.sqrt((bounds - r) ** 2 + stats.t.ppf(0.975, self.dE) ** 2 * self.E)
        return max(0, r - below), r + above

    def p(self, other, f=1):
        B, u, terms = (self.b * self.d + other.b * other.d) / (self.d + other.d), (self.W, other.W), []
        for _ in range(2):
            rates = np.array([f, 1]) * (self.r * u[0] + other.r * u[1]) / (f * u[0] + u[1])
            u = [1 / (1 / x.W + B * R * x.c) for x, R in zip((self, other), rates, strict=True)]
        for x, y, R, scale in ((self, other, rates[0], 1), (other, self, rates[1], f**2)):
            V = max(x.v, R / x.W + (max(x.b, B) + x.c) * x.c * R**2, R / x.W * y.D if x.r * x.W < 1 else 0)
            terms += [(scale * V, x.d), (scale * x.E, x.dE)]
        total = sum(V for V, _ in terms)
        return 2 * stats.t.sf(abs(self.r - f * other.r) / sqrt(total), total**2 / sum(V**2 / d for V, d in terms))

    def bounds(self, other):
        def excess(x):
            return self.p(other, 2.0**x) - 0.05

        estimate = log2(self.r / other.r) if self.r else -32
        return [optimize.brentq(excess, estimate, end) if excess(end) < 0 else end * inf for end in (-32, 32)]


@pytest.mark.parametrize("seed", range(12))
def test_the_manuals_formulae_give_each_p_and_interval(seed):
    generator, ours, manuals = np.random.default_rng(seed), [], []
    for rate in (seed % 3 / 300, 0.01):
        words = generator.integers(200, 2000, 14)
        counts = generator.poisson(words * rate * generator.gamma(2, 0.5, 14))
        ours.append(ratio(counts.tolist(), words.tolist()))
        manuals.append(ByTheManual(counts, words))
        if seed % 2:
            checked, weights = generator.poisson(counts[:6] + 1), [1, 1, 1, 3, 3, 3]
            sides = (list(zip(side, words[:6], strict=True)) for side in (counts[:6], checked))
            ours[-1] = ours[-1].corrected(*sides, weights)
            manuals[-1].check(checked, weights)
        assert ours[-1].share_interval() == pytest.approx(manuals[-1].interval(), abs=1e-6)
    assert p_value(*ours) == pytest.approx(manuals[0].p(manuals[1]))
    assert log_ratio_interval(*ours) == pytest.approx(manuals[0].bounds(manuals[1]), abs=1e-4)


def test_the_manuals_example():
    a, b = ratio([3, 0, 9, 4, 5, 2], [800, 500, 1500, 1200, 900, 700]), ratio([12, 20, 9, 15, 11, 14], [1000] * 6)
    figures = p_value(a, b), log_ratio(a, b), *log_ratio_interval(a, b)
    words = "p = {:.4f}, and a log2 ratio of {:.2f} with the interval {:.2f} to {:.2f}".format(*figures)
    assert words in (ROOT / "docs/statistics.md").read_text("utf-8")


documents = st.lists(st.tuples(st.sampled_from([0, 0, 0.02, 1, 2, 7.5, 40]), st.integers(50, 5000)), min_size=2)


@given(documents, documents)
@settings(max_examples=100, deadline=None)
def test_the_ratio_the_interval_and_p_agree_whichever_group_is_first(first, second):
    a, b = (ratio(*zip(*group, strict=True)) for group in (first, second))
    low, high = log_ratio_interval(a, b)
    assert low <= log_ratio(a, b) <= high and (low <= 0 <= high) == (p_value(a, b) >= 0.05)
    assert p_value(b, a) == pytest.approx(p_value(a, b), rel=1e-4)
    assert log_ratio_interval(b, a) == pytest.approx((-high, -low), abs=1e-3)


def test_t_is_scipys():
    for degrees in (1, 1.5, 7, 100, 1e6):
        for t in (0, 1e-9, 1, 1.8, -2, 30):
            assert t_tails(t, degrees) == pytest.approx(2 * stats.t.sf(abs(t), degrees), rel=1e-6)
    assert [t_quantile(n) for n in (1, 11, 1000)] == pytest.approx(stats.t.ppf(0.975, [1, 11, 1000]), abs=1e-4)


def test_the_variance_is_statsmodels_hc2():
    counts, sizes = np.array([3, 0, 41, 7, 12]), np.array([200, 150, 3000, 900, 400])
    fit = sm.WLS(counts / sizes, np.ones(5), weights=sizes).fit(cov_type="HC2")
    found = ratio(counts, sizes)
    assert (found.value, found.variance) == pytest.approx((fit.params[0], fit.bse[0] ** 2))


def test_for_documents_of_one_length_it_is_welchs_test_made_a_little_more_cautious():
    a, b = np.array([5, 60, 22, 90, 31, 12]), np.array([40, 3, 25, 77, 9, 14, 52, 6])
    first, second = ratio(a, [1000] * 6), ratio(b, [1000] * 8)
    assert p_value(first, second) >= weightstats.ttest_ind(a, b, usevar="unequal")[1]
    assert p_value(first, second) == pytest.approx(weightstats.ttest_ind(a, b, usevar="unequal")[1], abs=0.03)


def test_for_many_even_documents_it_is_the_score_test_of_poisson_rates():
    a, b = ratio([0.01] * 3000, [10] * 3000), ratio([0.01] * 5000, [30] * 5000)
    totals = 30, 30_000, 50, 150_000
    assert p_value(a, b, 1) == pytest.approx(rates.test_poisson_2indep(*totals, 2, "score").pvalue, rel=0.01)
    wanted = rates.confint_poisson_2indep(*totals, method="score")
    assert log_ratio_interval(a, b) == pytest.approx(list(map(log2, wanted)), abs=0.002)
    assert a.share_interval() == pytest.approx(proportion.proportion_confint(30, 30_000, method="wilson"), rel=1e-3)


def test_the_adjustment_is_statsmodels():
    p = [0.04, 0.001, 0.9, 0.04, 0.02, 1.0]
    assert benjamini_hochberg(p) == pytest.approx(multitest.multipletests(p, method="fdr_bh")[1])


def test_steady_small_probabilities_are_no_evidence_and_a_bound_may_be_infinite():
    assert p_value(ratio([0.2] * 7, [30] * 7), ratio([0.01] * 7, [30] * 7)) > 0.2
    a, b = ratio([3, 4, 2, 3] * 3, [50] * 12), ratio([0] * 12, [50] * 12)
    assert log_ratio(a, b) == inf and 1 < log_ratio_interval(a, b)[0] < log_ratio_interval(a, b)[1] == inf


@pytest.mark.parametrize("documents", [4, 30])
def test_intervals_cover_the_truth_though_documents_differ(documents):
    draw, covered = random.Random(1), 0
    for _ in range(400):
        sizes = [draw.randint(50, 300) for _ in range(documents)]
        low, high = ratio([round(size * draw.betavariate(4, 16)) for size in sizes], sizes).share_interval()
        covered += low <= 0.2 <= high
    assert 0.92 <= covered / 400 <= 0.985


@pytest.mark.parametrize("checked", [8, 40])
def test_a_checked_sample_undoes_a_difference_that_is_the_parsers(checked):
    generator, sizes, results = np.random.default_rng(1), [800] * 40, []

    def group(recall):
        true = generator.poisson(generator.gamma(3, 8 / 3, 40))
        found = (generator.binomial(true, recall) + generator.poisson(0.5, 40)).tolist()
        before, after = (list(zip(counts[:checked], sizes, strict=False)) for counts in (found, true.tolist()))
        return ratio(found, sizes), ratio(found, sizes).corrected(before, after)

    for _ in range(300):
        (speech, corrected_speech), (writing, corrected_writing) = group(1 / 6), group(2 / 3)
        low, high = corrected_speech.share_interval()
        significant = p_value(speech, writing) < 0.05, p_value(corrected_speech, corrected_writing) < 0.05
        results.append((*significant, low <= 0.01 <= high))
    uncorrected, corrected, covered = np.mean(results, axis=0)
    assert uncorrected > 0.95 and corrected <= 0.06 and covered >= 0.9


@needs_corpora
def test_on_gum_a_true_difference_is_found_and_random_halves_seldom_differ():
    trees = [replace(t, meta={"genre": t.id.split("_")[1]}) for t in rsttools.read(CORPORA / "eng.gum/train/dis")]
    two = [tree for tree in trees if tree.meta["genre"] in ("news", "whow")]
    rows = rsttools.stats(two, by="genre", compare=True)["comparisons"]
    row = next(row for row in rows if row["label"] == "contingency-condition")
    assert row["p_adjusted"] < 0.01 and row["log_ratio_high"] < 0
    p = []
    for seed in range(12):
        halves = [replace(tree, meta={"half": n % 2}) for n, tree in enumerate(random.Random(seed).sample(trees, 80))]
        p += (row["p"] for row in rsttools.stats(halves, by="half", compare=True)["comparisons"])
    assert 0.005 < fmean(value < 0.05 for value in p) < 0.06


def test_one_instance_is_not_rounded_to_less():
    common = ratio([20, 40, 15, 60, 18] * 3, [1000] * 15)
    p = [p_value(common, ratio([1] + [0] * 11, [size] + [900] * 11)) for size in range(900, 940)]
    assert max(p) < 1.05 * min(p)


def test_a_corrected_count_is_at_least_that_of_the_checked_trees():
    parsed = ratio([6, 6, 0, 0, 0, 0], [1000] * 6)
    corrected = parsed.corrected([(6, 1000), (6, 1000)], [(1, 1000), (2, 1000)])
    assert corrected.value * 6000 == pytest.approx(3)


def test_with_every_document_checked_a_share_is_that_of_the_checked_trees():
    parsed, checked = [(1, 1), (0, 1)], [(3, 4), (2, 4)]
    assert ratio(*zip(*parsed, strict=True)).corrected(parsed, checked).value == pytest.approx(5 / 8)
