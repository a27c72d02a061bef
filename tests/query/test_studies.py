"""Expected counts, groups, comparisons and questions about structure."""

import csv
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import rsttools
from rsttools.core.authors import MODEL
from rsttools.core.errors import DataError
from rsttools.core.glossary import GLOSSARY
from rsttools.core.tree import parts_of, relation_nodes
from rsttools.query.comparison import benjamini_hochberg, permutation_test
from rsttools.runtime.model import Model
from tests.support import CASES, CORPORA, ROOT, document, needs_corpora, run, shell

NESTED = (
    "(NS:adversative-concession (NS:causal-cause (EDU We left) (EDU because it rained,))"
    " (NS:adversative-antithesis (SN:contingency-condition (EDU though if it clears) (EDU we return,))"
    " (EDU not stay.)))"
)


def counts(report, column="count"):
    return {row["label"]: row[column] for group in report["groups"] for row in group["labels"]}


def study(folder):
    """Five writers who concede, and five who don't."""
    for number in range(10):
        label = "concession" if number < 5 else "cause"
        tree = document(f"(NS:{label} (EDU We left) (NS:means (EDU {'so ' * number}early) (EDU by bus.)))")
        rsttools.write(tree, folder / "trees" / ("old" if number < 5 else "young") / f"w{number}.dis")
    rows = "".join(f"w{number}.txt;{'fm'[number % 2]}\n" for number in range(1, 11))
    (folder / "writers.csv").write_text(f"\ufeffID;sex\n{rows}")


def table(command, folder):
    return list(csv.DictReader(io.StringIO(shell(command, cwd=folder).stdout)))


def test_expected_counts_sum_probabilities_and_decide_the_rates():
    tree = document("(NS:cause (EDU a b) (NS:cause (EDU c) (EDU d)))")
    assert rsttools.stats(tree)["basis"] == "count" and counts(rsttools.stats(tree), "expected") == {"cause": 2}
    for node in tree.tree.walk():
        node.author = MODEL
    tree.tree.label_probabilities = {"cause": 0.6, "result": 0.4}
    report = rsttools.stats(tree)
    assert (report["basis"], counts(report)) == ("expected", {"cause": 2, "result": 0})
    assert counts(report, "expected") == {"cause": 1.6, "result": 0.4}
    assert counts(report, "per_1000_words") == {"cause": 400, "result": 100}
    assert [len(list(rsttools.grep(tree, min_label_probability=p))) for p in (0.6, 0.7)] == [1, 0]


@pytest.mark.parametrize("format", ["json", "dis"])
@pytest.mark.parametrize("of", ["relations", "edus"])
def test_matches_that_nest_are_counted_once_as_one_document(format, of):
    whole = document(NESTED)
    written = rsttools.write((match.excerpt() for match in rsttools.grep(whole, "adversative-*")), format=format)
    excerpts = list(rsttools.read(io.StringIO(written)))
    assert len(excerpts) == 2 and rsttools.stats(excerpts, of)["groups"] == rsttools.stats(whole, of)["groups"]
    assert len(list(rsttools.grep(excerpts))) == 4


def test_neither_letter_case_nor_a_forests_filler_changes_a_count():
    trees = [document(f"(NN:{label} (EDU a) (EDU b))") for label in ("joint-list", "Joint-list")]
    assert counts(rsttools.stats(trees)) == {"joint-list": 2}
    assert sum(counts(rsttools.stats(CASES / "rs3/half-done.rs3")).values()) == 3


@pytest.mark.parametrize(
    "condition, expected",
    [
        ({"satellite_has": "*condition"}, ["adversative-concession"]),
        ({"nucleus_has": "*condition"}, ["adversative-antithesis"]),
        ({"parent": "*concession"}, ["causal-cause", "adversative-antithesis"]),
        ({"followed_by": "*condition"}, ["causal-cause"]),
        ({"parent": "*concession", "nucleus_has": "*"}, ["adversative-antithesis"]),
        ({"satellite": ["^because", "^not"]}, ["causal-cause", "adversative-antithesis"]),
        ({"under": ["*antithesis", "*cause"]}, ["contingency-condition"]),
    ],
)
def test_structure(condition, expected):
    assert [match.label for match in rsttools.grep(document(NESTED), **condition)] == expected


def test_a_match_has_its_sides_roles_and_heads():
    rows = list(csv.DictReader(io.StringIO(run("rst-grep", "*", "--to", "csv", stdin=NESTED).stdout)))
    columns = ("nucleus_role", "satellite_role", "nucleus_head", "satellite_head")
    assert [rows[0][column] for column in columns] == ["claim", "conceded point", "We left", "we return,"]
    assert next(rsttools.grep(document("(NS:causal-result (EDU a) (EDU b))"))).roles == ("cause", "effect")


def test_the_glossary_has_every_relation_and_is_in_the_manual_and_on_the_page():
    manual = (ROOT / "docs/relations.md").read_text("utf-8")
    assert set(GLOSSARY) == {name for name, _ in Model("en").relations("en")}
    assert all(f"| `{label}` | {' | '.join(definition)} |" in manual for label, definition in GLOSSARY.items())
    assert GLOSSARY["causal-cause"].meaning in rsttools.write(document(NESTED), format="html")


def test_groups_by_folder_and_by_a_table_with_ids_on_one_side_reported(tmp_path):
    study(tmp_path)
    command = "rst-stats trees --meta writers.csv --by folder --by sex --only means --to csv"
    assert [(row["folder"], row["sex"], row["count"]) for row in table(command, tmp_path)] == [
        *(("trees/old", "f", "2"), ("trees/old", "m", "2"), ("trees/old", "(none)", "1")),
        *(("trees/young", "f", "2"), ("trees/young", "m", "3")),
    ]
    warnings = shell(command, cwd=tmp_path).stderr
    assert "old/w0" in warnings and "w10.txt" in warnings
    wide = table("rst-stats trees --meta writers.csv --wide", tmp_path)
    assert [wide[1][column] for column in ("document", "sex", "concession", "cause")] == ["old/w1", "m", "1", "0"]
    assert table("rst-grep cause trees --meta writers.csv --to csv", tmp_path)[0]["sex"] == "m"


def test_a_comparison_tries_every_permutation_if_there_are_few(tmp_path):
    study(tmp_path)
    rows = table("rst-stats trees --by folder --compare --to csv --plot a.svg", tmp_path)
    row = next(row for row in rows if row["label"] == "concession")
    assert float(row["p"]) == pytest.approx(2 / 252, abs=0.005) and float(row["log_ratio"]) > 3
    assert (row["group_a"], row["rate_b"]) == ("trees/old", "0.0") and "concession" in (tmp_path / "a.svg").read_text()
    few = shell("rst-stats trees/*/w[0156].dis --by folder --compare", cwd=tmp_path)
    assert "too few documents" in few.stderr
    with pytest.raises(DataError, match="one group"):
        rsttools.stats(tmp_path / "trees/old", by="folder", compare=True)


@pytest.mark.parametrize("sizes, tolerance", [((4, 6), 1e-9), ((15, 20), 0.02)])
def test_the_test_and_the_adjustment_are_scipys(sizes, tolerance):
    generator = np.random.default_rng(0)
    both = np.column_stack([generator.integers(200, 900, sum(sizes)), generator.poisson(5, (sum(sizes), 3))]) * 1.0
    found = permutation_test(both[: sizes[0]], both[sizes[0] :], seed=1)
    for column, p in enumerate(found, 1):

        def difference(a, b, axis, column=column):
            return abs(np.subtract(*(both[i, column].sum(axis) / both[i, 0].sum(axis) for i in (a, b))))

        groups = np.split(np.arange(sum(sizes)), [sizes[0]])
        wanted = stats.permutation_test(groups, difference, alternative="greater", vectorized=True, rng=generator)
        assert p == pytest.approx(wanted.pvalue, abs=tolerance)
    assert benjamini_hochberg(found) == pytest.approx(stats.false_discovery_control(found))


def test_connectives_are_crossed_with_the_relations_that_they_mark():
    (signalled,) = rsttools.read(CASES / "rs4/signals.rs4")
    groups = rsttools.stats([signalled, document(NESTED)], "connectives", by="relation")["groups"]
    found = {(group["group"], row["label"]) for group in groups for row in group["labels"]}
    marked = {
        (match.label, signalled.text[slice(*s.tokens[0])].lower())
        for match in rsttools.grep(signalled)
        for s in match.signals
        if s.type == "dm"
    }
    assert marked and marked <= found and ("adversative-antithesis", "(none)") in found


def test_what_two_annotators_agree_on_is_a_forest(tmp_path):
    first, second = document(NESTED), document(NESTED.replace("adversative-antithesis", "mode-manner"))
    rsttools.evaluate(first, second, agreed=tmp_path, bootstrap=0)
    (agreed,) = rsttools.read(tmp_path)
    assert [part.span for part in parts_of(agreed.tree)] == [(0, 1), (2, 3), (4, 4)]
    assert {node.label for node in relation_nodes(agreed.tree)} == {"causal-cause", "contingency-condition"}


@needs_corpora
def test_on_gum_a_true_difference_is_found_and_random_halves_seldom_differ():
    trees = [
        replace(tree, meta={"genre": tree.id.split("_")[1]}) for tree in rsttools.read(CORPORA / "eng.gum/train/dis")
    ]
    two = [tree for tree in trees if tree.meta["genre"] in ("news", "whow")]
    rows = rsttools.stats(two, by="genre", compare=True)["comparisons"]
    row = next(row for row in rows if row["label"] == "contingency-condition")
    assert row["p_adjusted"] < 0.01 and row["log_ratio_high"] < 0
    p = []
    for seed in range(12):
        halves = [replace(tree, meta={"half": n % 2}) for n, tree in enumerate(random.Random(seed).sample(trees, 80))]
        p += (row["p"] for row in rsttools.stats(halves, by="half", compare=True)["comparisons"])
    assert 0.02 < np.mean(np.array(p) < 0.05) < 0.085
