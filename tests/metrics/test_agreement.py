"""Comparing annotators: kappa, the list of differences, and work in progress."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask

import rsttools
from rsttools import Document
from rsttools.core.tree import Split, from_splits
from rsttools.render import scores as tables
from tests.manual import run_page
from tests.metrics.test_scores import GOLD, PREDICTED, named
from tests.support import ROOT, document, run


def nltk_kappa(pairs):
    ratings = [(coder, item, choice) for item, pair in enumerate(pairs) for coder, choice in enumerate(pair)]
    return AnnotationTask(ratings).kappa()


def pairs_of(choices):
    """Lists of two annotators' choices, which start with a disagreement so that kappa is defined."""
    choice = st.sampled_from(choices)
    return st.lists(st.tuples(choice, choice), max_size=12).map(lambda pairs: [tuple(choices[:2]), *pairs])


@given(pairs_of([True, False]))
def test_kappa_for_boundaries_is_nltks(decisions):
    first, second = (
        Document.from_edus("doc", ("w" + "".join("|w" if pair[side] else " w" for pair in decisions)).split("|"))
        for side in (0, 1)
    )
    found = rsttools.evaluate(first, second)["agreement"]["boundaries"]
    assert (found["kappa"], found["decisions"]) == (pytest.approx(nltk_kappa(decisions)), len(decisions))


@given(pairs_of([("NS", "reason"), ("NN", "list"), ("SN", "reason"), ("NS", "cause")]))
def test_kappa_for_nuclearity_and_relations_is_nltks(decisions):
    def annotation(side):
        tree = from_splits(last + 1, {(edu, last): Split(edu, *pair[side]) for edu, pair in enumerate(decisions)})
        return Document.from_edus("doc", ["w"] * (last + 1)).with_tree(tree)

    last = len(decisions)
    found = rsttools.evaluate(annotation(0), annotation(1))["agreement"]
    for index, name in enumerate(["nuclearity", "relation"]):
        assert found[name]["kappa"] == pytest.approx(nltk_kappa([(a[index], b[index]) for a, b in decisions]))


def test_kappa_counts_only_shared_spans_and_may_be_undefined():
    assert rsttools.evaluate(document(GOLD), document(PREDICTED))["agreement"]["relation"]["decisions"] == 2
    same = document("(NS:reason (EDU 下雨了，) (EDU 不去。))")
    report = rsttools.evaluate(same, same)
    assert (report["agreement"]["boundaries"]["kappa"], report["agreement"]["relation"]["kappa"]) == (1, None)
    assert "undefined" in tables.text(report, [])


def test_the_diff_shows_each_difference_with_its_text(tmp_path):
    (tmp_path / "bees.brackets").write_text(
        "(SN:heading (EDU Bees) (NS:reason (NN:list (EDU They fly) (EDU and sting,)) (EDU as they must.)))"
    )
    other = "(NS:title (EDU Bees) (NS:cause (EDU They fly and sting,) (EDU as they must.)))"
    printed = run("rst-eval", "--diff", tmp_path / "bees.brackets", "-", stdin=other).stdout
    assert printed.split("\n\n")[0].splitlines() == [
        "bees: boundary only in A",
        "  A  [2] They fly || [3] and sting,",
        "bees: span only in A",
        "  A  NN list  [2] They fly || [3] and sting,",
        "bees: different relation",
        "  A  NS reason  [2-3] They fly and sting, || [4] as they must.",
        "  B  NS cause  [2] They fly and sting, || [3] as they must.",
        "bees: different nuclearity and relation",
        "  A  SN heading  [1] Bees || [2-4] They fly and sting, as they must.",
        "  B  NS title  [1] Bees || [2-3] They fly and sting, as they must.",
    ]


def test_the_diff_lists_what_the_scores_miss():
    report = rsttools.evaluate(document(GOLD), document(PREDICTED), diff=True)
    full = report["parseval"]["full"]
    assert sum(bool(found["gold"]) for found in report["differences"]) == full["gold"] - full["matched"] == 3
    assert rsttools.evaluate(document(GOLD), document(GOLD), diff=True)["differences"] == []


def test_the_diff_of_segmentations_shortens_long_text_and_disarms_it():
    long = "start\x1b " + "word " * 100 + "end"
    report = rsttools.evaluate(Document.from_edus("a", [f"{long} x"]), Document.from_edus("a", [long, "x"]), diff=True)
    heading, line = tables.text(report, []).splitlines()[:2]
    assert heading == "a: boundary only in B" and len(line) < 150
    assert line.startswith("  B  [1] start\\x1b word") and line.endswith("word end || [2] x") and " … " in line


def test_common_leaves_out_what_one_side_has_not_done(caplog):
    first = [named(id, GOLD) for id in "abcd"]
    second = [named("a", GOLD), named("b", PREDICTED), named("c", GOLD).with_tree(None), named("e", GOLD)]
    with pytest.raises(rsttools.DataError, match="--common"):
        rsttools.evaluate(first, second)
    assert list(rsttools.evaluate(first, second, common=True)["by_document"]) == ["a", "b"]
    assert "left out 3 of 5 documents, missing or not annotated on a side: c, d, e" in caplog.text
    only_edus = rsttools.evaluate([first[0].with_tree(None), first[2]], second, common=True)
    assert only_edus["documents"] == 2 and "parseval" not in only_edus
    with pytest.raises(rsttools.DataError, match="nothing to score"):
        rsttools.evaluate(first, second[3:], common=True)


def test_letter_case_changes_no_score():
    lower, upper = (document(f"(SN:{label} (EDU a) (EDU b))") for label in ("attribution", "Attribution"))
    assert rsttools.evaluate(lower, upper)["parseval"]["full"]["f1"] == 100


def test_one_document_has_no_interval():
    gold, predicted = document(GOLD), document(PREDICTED)
    for report in (rsttools.evaluate(gold, predicted), rsttools.evaluate(gold, predicted, gold)):
        assert "interval" not in repr(report) + tables.text(report, [])


def test_the_manuals_example_prints_what_it_shows(tmp_path):
    assert "different relation" in run_page(ROOT / "docs/scoring.md", tmp_path)[-1].printed
