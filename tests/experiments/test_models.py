"""What rebuilds and describes the shipped models."""

import json
import re

import pytest

import rsttools
from experiments.analysis import tally
from experiments.card import with_wilson_interval
from experiments.teacher.ensemble import Ensemble
from experiments.teacher.phrases import surnames_in, with_citations, with_formulae, with_references
from experiments.teacher.records import sample, to_record, with_record
from rsttools.core.errors import DataError
from rsttools.metrics.counts import Counts
from rsttools.metrics.reliability import Outcome, calibration_error, relation_outcomes
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Manifest
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_config
from rsttools.training.start_model import differences
from tests.support import ROOT, document, experiment, make, read_one
from tests.toy import toy_documents, train

pytestmark = pytest.mark.slow


def test_a_teachers_tree_is_stored_without_its_text_and_comes_back_whole():
    for tree in [*toy_documents(10), document("(EDU alone)")]:
        record = json.loads(json.dumps(to_record(tree)))
        restored = with_record(read_one(tree.text.replace(" ", "  "), "text"), record)
        assert (restored.edus, restored.tree) == (tree.edus, tree.tree) and tree.edus[0] not in json.dumps(record)
    with pytest.raises(DataError, match="not the text that was labelled"):
        with_record(read_one("another", "text"), record)


def test_genres_take_turns_and_a_larger_sample_extends_a_smaller():
    texts = [rsttools.Document(id, "two words") for id in ("a-1", "a-2", "a-3", "a-4", "b-1")]
    few, more = ([text.id for text in sample(texts, words)] for words in (4, 7))
    assert {id[0] for id in few} == {"a", "b"} and more[:2] == few and len(more) == 4


def test_the_teachers_trees_are_laid_over_the_texts_that_it_labelled(toy_model, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    for name in "abc":
        (texts / f"{name}.txt").write_text("the cat slept")
    label = ["teacher.label", texts, tmp_path / "trees", "--model", toy_model, "--words", 6]
    parts = [experiment(*label).stdout.strip() for _ in range(2)]
    assert "every text has a tree" in experiment(*label, status=1).stderr
    for count, ids in ((1, 2), (2, 3)):
        experiment("teacher.restore", texts, *parts[:count], "--output", tmp_path / "trees.json")
        assert len({document.id for document in rsttools.read(tmp_path / "trees.json") if document.tree}) == ids
    experiment("teacher.restore", texts, *parts, "--words", 3, "--output", tmp_path / "trees.json")
    assert len(list(rsttools.read(tmp_path / "trees.json"))) == 1
    (texts / "a.txt").unlink()
    assert "such as a" in experiment("teacher.restore", texts, *parts, "--output", tmp_path / "x", status=1).stderr


def test_a_citation_takes_a_pronouns_place_inside_its_edu():
    edus = ["She disagreed,", "as they knew Dr. Marsh.", "The rest left."]
    parsed = rsttools.Document.from_edus("a", edus, [2]).with_tree(
        document("(NS:a (EDU a) (NN:b (EDU b) (EDU c)))").tree
    )
    cited = with_citations(parsed, surnames_in([parsed]), share=1)
    citation = r"Marsh( and Marsh| & Marsh| et al\.)? \(\d{4}\)"
    assert [re.sub(citation, "X", edu) for edu in cited.edus] == ["X disagreed,", "as X knew Dr. Marsh.", edus[2]]
    assert (cited.tree, cited.paragraphs) == (parsed.tree, [cited.text.index("The rest")])


@pytest.mark.parametrize(
    ("insert", "phrase", "expected"),
    [
        (
            with_references,
            r"\S+ \d+(\(\w+\))*(?=,)",
            ["We rely on X,", "as in this case, where we paid 20.", "The end."],
        ),
        (
            with_formulae,
            r"\w(\(\w\))? [=<>≤] [^,.]+",
            ["We rely on X,", "as in this case, where we paid X.", "The end."],
        ),
    ],
)
def test_references_and_formulae_stay_inside_an_edu(insert, phrase, expected):
    edus = ["We rely on it,", "as in this case, where we paid 20.", "The end."]
    parsed = rsttools.Document.from_edus("a", edus, []).with_tree(
        document("(NS:a (EDU a) (NN:b (EDU b) (EDU c)))").tree
    )
    assert [re.sub(phrase, "X", edu) for edu in insert(parsed, share=1).edus] == expected


def test_an_ensemble_follows_the_mean_of_its_models(toy_model, toy_config, tmp_path):
    texts = [rsttools.Document(gold.id, gold.text) for gold in toy_documents(10, seed=5)]
    untrained = train(toy_config, tmp_path, "training.epochs=1", "training.learning_rate=0")
    wanted = [rsttools.write(rsttools.load(toy_model).parse(text)) for text in texts]
    for models in ([toy_model, toy_model], [untrained, toy_model, toy_model]):
        ensemble = Ensemble(list(map(str, models)), Hardware("cpu"))
        assert sum(rsttools.write(ensemble.parse(text)) == tree for text, tree in zip(texts, wanted, strict=True)) >= 8


def test_calibration_error():
    sure, unsure = [Outcome(0.95, True), Outcome(0.95, False)], [Outcome(0.25, True), Outcome(0.25, False)]
    assert calibration_error(sure + unsure) == pytest.approx((45 + 25) / 2)


def test_a_node_is_right_only_in_span_and_label():
    gold = document("(NS:reason (EDU a) (NN:list (EDU b) (EDU c d)))")
    predicted = document("(NS:reason (NN:list (EDU a) (EDU b)) (NN:list (EDU c) (EDU d)))")
    for node in (node for node in predicted.tree.walk() if node.children):
        node.probability = 0.5
    assert [outcome.right for outcome in relation_outcomes(gold, predicted)] == [True, False, False]
    predicted.tree.children[1].relation = "cause"
    assert not any(outcome.right for outcome in relation_outcomes(gold, predicted))


def test_wilsons_interval():
    assert with_wilson_interval([Counts(8, 10, 10)]) == "80.0 (49.0 to 94.3)"


def test_errors_are_sorted_by_the_breaks_that_a_node_crosses():
    tree = "(NN:joint-list (NN:joint-list (NS:causal-{} (EDU We left) (EDU as it rained.)) (EDU It was {}.)) (EDU Go.))"
    text = rsttools.load().tokenize("We left as it rained. It was late.\n\nGo.")
    gold = text.with_analysis_of(document(tree.format("cause", "late")))
    counts = tally(gold, document(tree.format("result", "late").replace("(NN:joint-list (NN", "(NS:joint-list (NN")))
    levels = ("Inside a sentence", "Between sentences", "Between paragraphs")
    assert [[counts[level, key] for key in ("nodes", "span", "full")] for level in levels] == [
        [1, 1, 1],
        [1, 1, 1],
        [1, 1, 0],
    ]


@pytest.mark.parametrize("model", shipped.model_names())
def test_make_trains_each_model_from_one_config_of_its_shape(tmp_path, model):
    *_, train, _, copy = make("-n", model, f"RUNS={tmp_path}").stdout.splitlines()
    assert f"configs/{model}.toml --output {tmp_path}/{model} " in train and copy.endswith(f"models/{model}/")
    config, manifest = load_config(ROOT / f"examples/configs/{model}.toml"), Manifest.read(ROOT / "models" / model)
    assert differences(config, manifest.network_settings()) == []
    assert set(config.corpora) <= set(manifest.corpora)


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
@pytest.mark.parametrize("model", ["en", "en-large", "en-fast"])
def test_headline_figures_are_the_cards(page, model):
    def figures(path, title):
        row = next(line for line in (ROOT / path).read_text().splitlines() if line.startswith(f"| {title} |"))
        return re.findall(r"(?<=\| )\d+\.\d", row)

    segmentation, *_, coarse, fine = figures(f"models/{model}/README.md", "Raw text")
    assert figures(page, f"`{model}`") == [segmentation, coarse, fine]


def test_the_card_of_multi_counts_each_input_against_its_gold(tmp_path):
    gold = document("(NS:causal-cause (EDU We left ,) (NN:joint-list (EDU as it rained) (EDU and blew .)))")
    rsttools.write(gold, tmp_path / "gold.dis")
    experiment("detokenize", tmp_path / "gold.dis", tmp_path / "de-edus")
    assert (tmp_path / "de-edus/text/gold.txt").read_text() == "We left, as it rained and blew.\n"
    raw = document("(NS:causal-result (EDU We left,) (EDU as it rained and blew.))")
    for name, predicted in {"tokenised.conllu": gold, "raw.conllu": raw, "raw.json": raw}.items():
        rsttools.write(predicted, tmp_path / "de-edus" / name)
    for language in ("de", "pt", "es", "nl", "eu", "fa", "zh", "ru", "fr"):
        for kind in ("edus", "trees"):
            if not (folder := tmp_path / f"{language}-{kind}").exists():
                folder.symlink_to("de-edus")
    arguments = tmp_path, ROOT / "docs/results/segmenter", tmp_path / "card.md"
    experiment("multi_card", *arguments)
    card = (tmp_path / "card.md").read_text()
    assert "| Mean of the seven | 100.0 | 80.0 | 92.6 |" in card
    assert "| `zh` | 80.0 | 66.7 | 66.7 | 0.0 (0.0 to 0.0) | 66.7 | 29.4 | 44.6 |" in card
    # We find only the root. The baseline also gets one of the two labels, of which neither is commoner.
    assert "| `es` | 40.0 | 40.0 (40.0 to 40.0) | 66.7 |" in card


def test_other_genres_are_scored_on_segmentation_and_spans_whatever_the_labels(tmp_path):
    gold = document("(NS:cause (EDU We left,) (NN:list (EDU as it rained) (EDU and blew.)))")
    relabelled = document("(NS:causal-cause (EDU We left,) (NN:joint-list (EDU as it rained) (EDU and blew.)))")
    joined = document("(NS:causal-cause (EDU We left,) (EDU as it rained and blew.))")
    for treebank, predicted in {"oll": relabelled, "umuc": joined}.items():
        rsttools.write(gold, tmp_path / treebank / "gold.json")
        rsttools.write(predicted, tmp_path / treebank / "en.json")
    assert (
        "| `en` | 100.0 | 100.0 | 80.0 | 66.7 |" in experiment("other_genres", tmp_path, tmp_path / "a.md", "en").stdout
    )
