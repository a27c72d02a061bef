import json

import pytest
from hypothesis import given

import rsttools
from rsttools.core.document import Boundary
from rsttools.core.errors import DataError
from rsttools.core.tree import Split, from_splits
from rsttools.metrics import resampling
from rsttools.metrics.counts import ASPECTS, Counts
from rsttools.render import scores as tables
from tests.strategies import documents
from tests.support import CASES, CORPORA, document, needs_corpora, run

GOLD = "(NS:reason (NN:list (EDU a) (EDU b)) (SN:cause (EDU c) (EDU d)))"
PREDICTED = "(SN:reason (EDU a) (NS:list (EDU b) (SN:result (EDU c) (EDU d))))"


def named(id, brackets):
    made = document(brackets)
    made.id = id
    return made


def matched(scores):
    return [scores[aspect]["matched"] for aspect in ASPECTS]


def test_both_parsevals_by_hand():
    report = rsttools.evaluate(document(GOLD), document(PREDICTED))
    assert (matched(report["parseval"]), report["parseval"]["span"]["gold"]) == ([2, 1, 1, 0], 3)
    assert (matched(report["rst_parseval"]), report["rst_parseval"]["span"]["gold"]) == ([5, 4, 1, 1], 6)
    assert report["top_split"]["accuracy"] == 0
    assert report["confusion"] == {
        "reason": {"reason": 1},
        "cause": {"result": 1},
        "list": {"(no span)": 1},
        "(no span)": {"list": 1},
    }
    assert {name: score["f1"] for name, score in report["by_relation"].items()} == {
        "reason": 100,
        "cause": 0,
        "list": 0,
        "result": 0,
    }
    assert {band: score["span"]["recall"] for band, score in report["by_length"].items()} == {"2": 50, "3-4": 100}
    assert matched(rsttools.evaluate(document(GOLD), document(PREDICTED), labels="coarse")["parseval"]) == [2, 1, 2, 1]


def test_end_to_end_spans_are_keyed_on_characters_not_tokens():
    gold = document("(NS:reason (EDU I did n't go ,) (NN:list (EDU as it rained) (EDU and blew .)))")
    report = rsttools.evaluate(gold, document("(NS:reason (EDU I didn't go,) (EDU as it rained and blew.))"))
    assert (report["segmentation"]["precision"], report["segmentation"]["f1"]) == (100, 80)
    assert (report["parseval"]["full"]["precision"], report["parseval"]["full"]["recall"]) == (100, 50)
    assert "edus:predicted" in report["signature"]


def test_attachment_scores_by_hand():
    # Heads in gold are root, a, d, a; in the prediction b, root, d, b.
    attachment = rsttools.evaluate(document(GOLD), document(PREDICTED))["attachment"]
    assert (attachment["uas"]["f1"], attachment["las"]["f1"]) == (25, 0)
    assert rsttools.evaluate(document(GOLD), document(PREDICTED), labels="coarse")["attachment"]["las"]["f1"] == 25


def test_attachment_scores_ignore_the_order_of_attachment():
    left, right = "(NS:b (SN:a (EDU x) (EDU y)) (EDU z))", "(SN:a (EDU x) (NS:b (EDU y) (EDU z)))"
    report = rsttools.evaluate(document(left), document(right))
    assert (report["attachment"]["las"]["f1"], report["parseval"]["full"]["f1"]) == (100, 0)


def test_scores_by_a_metadata_key_from_either_side():
    gold = [named(id, GOLD) for id in "1234"]
    predicted = [named(id, tree) for id, tree in zip("1234", [GOLD, PREDICTED, GOLD, PREDICTED], strict=True)]
    gold[0].meta, predicted[0].meta = {"genre": "news"}, {"genre": "overruled"}
    predicted[1].meta, predicted[2].meta = {"genre": "news"}, {"genre": 2020}
    report = rsttools.evaluate(gold, predicted, by="genre")
    groups = {value: group["parseval"]["full"]["f1"] for value, group in report["by_meta"]["genre"].items()}
    assert groups == {"news": 50, "2020": 100, "(none)": 0}
    assert "news 100.00 83.33 66.67 66.67 50.00 2" in " ".join(tables.text(report, ["genre"]).split())
    with pytest.raises(rsttools.ConfigError, match="no document has 'gnere'.*genre"):
        rsttools.evaluate(gold, predicted, by="gnere")


def test_a_mistyped_breakdown_is_bad_usage():
    tree = CASES / "dis/other-delimiter.dis"
    assert "--by takes" in run("rst-eval", "--by", "relatoin", tree, tree, status=2).stderr


def test_the_three_ways_to_count_boundaries():
    tokens = rsttools.load().tokenize("We left because it rained. They stayed and read.")
    gold, predicted = (
        tokens.with_boundaries([Boundary(tokens.text.index(word)) for word in words])
        for words in (["We", "because", "They", "and"], ["We", "because", "They", "read"])
    )
    report = rsttools.evaluate(gold, predicted)
    names = "segmentation", "segmentation_document", "segmentation_intra_sentential"
    assert [report[name]["f1"] for name in names] == pytest.approx([75, 200 / 3, 50])


def test_macro_weighs_documents_alike_and_leaves_out_those_with_no_brackets():
    small = "(NS:reason (EDU a) (EDU b))"
    gold, predicted = ([named("1", tree), named("2", small), named("3", "(EDU a)")] for tree in (GOLD, PREDICTED))
    assert rsttools.evaluate(gold, predicted)["parseval"]["full"]["f1"] == 25
    assert rsttools.evaluate(gold, predicted, average="macro")["parseval"]["full"]["f1"] == 50


@given(documents())
def test_a_tree_scores_100_against_itself(original):
    report = rsttools.evaluate(original, original, bootstrap=0)
    assert {score["f1"] for name in ("parseval", "rst_parseval") for score in report[name].values()} == {100}


def test_the_interval_is_near_the_binomial_one():
    low, high = resampling.interval([Counts(index % 2, 1, 1) for index in range(400)], "micro", 2000, 1)
    assert (low, high) == pytest.approx((45.1, 54.9), abs=0.6)


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_the_p_value_is_near_the_exact_one(average):
    worse, better = [Counts(0, 1, 1)] * 5, [Counts(1, 1, 1)] * 5
    assert resampling.p_value(worse, better, average, 20000, 1) == pytest.approx(2 / 2**5, abs=0.006)
    assert resampling.p_value(better, better, average, 100, 1) == 1


@pytest.fixture
def folders(tmp_path):
    for name, tree in {"gold": GOLD, "a": PREDICTED, "b": GOLD}.items():
        for id in "123456":
            rsttools.write(named(id, tree), tmp_path / name / f"{id}.dis")
    return tmp_path


def test_the_table_names_each_metric_and_signs_it(folders):
    flags = [f"--by={name}" for name in ("relation", "document", "length", "confusion")]
    output = run("rst-eval", "gold", "a", *flags, cwd=folders).stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "Original Parseval span 66.67 66.67 66.67 66.7 to 66.7 18" in lines
    assert "reason 100.00 100.00 100.00 6 6" in lines
    assert "1 cause . . . 6 ." in lines
    assert "labels:fine|edus:gold|average:micro" in lines[-1] and rsttools.__version__ in lines[-1]


def test_two_predictions_are_tested_against_each_other(folders):
    gap = json.loads(run("rst-eval", "--json", "gold", "a", "b", cwd=folders).stdout)["comparison"]["parseval"]["full"]
    assert (gap["difference"], gap["p_value"]) == (100, pytest.approx(2 / 2**6, abs=0.006))
    assert "+100.00" in run("rst-eval", "gold", "a", "b", cwd=folders).stdout


def test_nothing_is_skipped_silently(folders):
    (folders / "a/1.dis").rename(folders / "a/7.dis")
    rsttools.write(document(GOLD.replace("EDU c", "EDU x")), folders / "a/2.dis")
    (folders / "a/3.dis").unlink()
    rsttools.write(document(GOLD), folders / "a/3.edus")
    done = run("rst-eval", "gold", "a", cwd=folders, status=1)
    causes = ["1: it has no prediction", "7: it is not in gold", "2: the text differs", "3: it has no tree"]
    assert not done.stdout
    assert all(cause in line for cause, line in zip(causes, done.stderr.splitlines(), strict=True))


def test_in_python_each_reason_that_documents_do_not_pair_has_its_line():
    gold = [named(id, GOLD) for id in "abc"]
    with pytest.raises(DataError) as raised:
        rsttools.evaluate(gold, gold[:1])
    assert len(str(raised.value).splitlines()) == 2


def test_lone_documents_pair_whatever_their_ids(folders):
    report = json.loads(run("rst-eval", "--json", folders / "gold/1.dis", "-", stdin=GOLD).stdout)
    assert (report["documents"], report["parseval"]["full"]["f1"]) == (1, 100)


def test_from_names_the_format_of_stdin_and_not_of_gold(folders):
    done = run("rst-eval", "--json", "--from", "edus", folders / "gold/1.dis", "-", stdin="a b\nc\nd\n")
    assert json.loads(done.stdout)["segmentation"]["recall"] == 75


@needs_corpora
@pytest.mark.parametrize(
    "labels, original, marcu",
    [
        ("coarse", [8.35, 1.58, 0.55, 0.55], [54.18, 30.52, 19.38, 19.38]),
        ("fine", [8.35, 1.58, 0.31, 0.31], [54.18, 30.52, 19.26, 19.26]),
    ],
)
def test_known_scores_of_a_right_branching_baseline(labels, original, marcu):
    def right_branching(count):
        splits = {(edu, count - 1): Split(edu, "NS", "elaboration-additional") for edu in range(count - 1)}
        return from_splits(count, splits)

    gold = list(rsttools.read(CORPORA / "eng.gum/dev/dis"))
    report = rsttools.evaluate(gold, [d.with_tree(right_branching(len(d.edus))) for d in gold], labels=labels)
    for name, expected, brackets in (("parseval", original, 3604), ("rst_parseval", marcu, 7208)):
        assert [round(report[name][aspect]["f1"], 2) for aspect in ASPECTS] == expected
        assert report[name]["span"]["gold"] == brackets
