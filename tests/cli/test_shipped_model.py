"""The shipped model, through real pipes. The first run downloads its encoder."""

import json
import socket

import conllu
import pytest

import rsttools
from rsttools.core.relations import GUM
from tests.support import CASES, CORPORA, ROOT, needs_corpora, read_items, read_one, run, shell, visible

pytestmark = pytest.mark.slow
FERRY = CASES / "text/ferry.txt"


@pytest.fixture(scope="module")
def english():
    pipeline = rsttools.load("en")
    pipeline.parse("This loads the model, and downloads the encoder if need be.")
    return pipeline


def test_the_readmes_pipeline_finds_the_readmes_units_and_cued_relations(english):
    done = shell("cat examples/texts/library.txt | rst-seg | rst-parse", cwd=ROOT, HF_HUB_OFFLINE=1)
    parsed, readme = read_one(done.stdout), (ROOT / "README.md").read_text()
    assert len(parsed.edus) == 4 and all(edu in readme for edu in parsed.edus)
    assert {"adversative-concession", "causal-cause"} <= {node.relation for node in parsed.tree.walk()}
    assert not done.stderr


def test_every_spelling_of_a_text_gives_the_same_tree(english, tmp_path):
    shell(f"rst-seg {CASES}/text | rst-parse -o {tmp_path}")
    (tree,) = {path.read_text() for path in tmp_path.glob("ferry*.dis")}
    assert {path.stem for path in tmp_path.glob("*.dis")} == {path.stem for path in CASES.glob("text/*")} - {"blank"}
    assert tree == rsttools.write(english.parse(FERRY.read_text()))
    ferry = read_one(tree)
    assert ferry.edus[0] == "Harbour ferry returns to service"
    assert any(edu.startswith("although its second engine") for edu in ferry.edus)
    assert "contingency-condition" in {node.relation for node in ferry.tree.walk()}
    assert (tmp_path / "one-unit.dis").read_text() == "( Root (leaf 1) (text _!Closed today._!) )\n"
    assert visible(read_one((tmp_path / "awkward.dis").read_bytes()).text) == visible(
        (CASES / "text/awkward.txt").read_text()
    )


def test_a_stream_carries_choices_probabilities_and_trees_past_a_broken_document(english):
    broken = CASES / "bad/three-documents-one-broken.conllu"
    done = shell(f"rst-seg {broken} {FERRY} | rst-parse --to conllu --beam 3", status=1)
    assert len(done.stderr.splitlines()) == 1
    documents = read_items(done.stdout)
    assert [(item.id, item.language, item.model) for item in documents] == [
        (id, "en", "en") for id in ("first", "third", "ferry")
    ]
    assert all(item.tree for item in documents)
    assert all(0 < boundary.probability <= 1 for boundary in documents[2].boundaries)
    assert len(conllu.parse(done.stdout)) == 7


def test_a_users_own_tokens_and_edus_are_kept(english):
    edus = ["We left because", "it rained. They", "stayed."]
    assert english.parse(read_one("\n".join(edus), "edus")).edus == edus
    (kettle,) = rsttools.read(CASES / "conllu/marks-gum.conllu")
    segmented = read_one(rsttools.write(english.segment(kettle), format="conllu"))
    assert [row[:9] for row in segmented.sentences[0].rows] == [row[:9] for row in kettle.sentences[0].rows]


def test_old_boundaries_and_labels_are_never_read(english):
    wrong = read_one("We left be\ncause it rained.", "edus")
    assert english.segment(wrong).boundaries == english.segment(wrong.text).boundaries
    parsed = english.parse(FERRY.read_text())
    relabelled = read_one(rsttools.write(parsed, format="json").replace("adversative-concession", "joint-list"))
    assert english.parse(relabelled).tree == parsed.tree


def test_edus_from_a_model_that_cannot_travel_get_a_warning(english, toy_model, caplog):
    stream = rsttools.write(rsttools.load(toy_model).segment("my aunt left because it rained ."), format="conllu")
    rsttools.load().parse(read_one(stream))
    assert "a model that it does not name, so en parses it" in caplog.text
    caplog.clear()
    rsttools.load().parse(english.segment("My aunt left because it rained."))
    assert not caplog.records


def test_sentences_as_units(english):
    sentences = read_one(run("rst-parse", "--units", "sentence", FERRY).stdout).edus
    assert (
        len(sentences) == 5
        and sentences[3] == "Because the old pier is closed, passengers must board at the fish market."
    )
    unsplit = read_one(run("rst-tok", "--to", "tok", FERRY).stdout, "tok")
    assert english.parse(unsplit, units="sentence").edus == sentences


def test_json_has_each_relations_probability(english):
    record = json.loads(rsttools.write(english.parse(FERRY.read_text()), format="json"))
    labelled = [node for node in record["nodes"] if node.get("relation", "span") != "span"]
    assert labelled and all(0 < node["probability"] <= 1 for node in labelled)


@pytest.mark.parametrize("model", ["en", "en-large", "en-fast"])
def test_the_model_knows_gums_32_labels_and_is_calibrated(model):
    manifest = json.loads((ROOT / "models" / model / "manifest.json").read_text())
    relations = {label.split()[1] for label in manifest["vocabularies"]["labels"]}
    assert len(relations) == 32 and not GUM.unknown(relations)
    assert manifest["calibration"].keys() == {"boundary", "relation", "relation_by_beam"}


def test_the_large_model_travels_down_the_pipe():
    done = shell("rst-seg --model en-large | rst-parse --to json", stdin="We stayed in because it rained.")
    parsed = read_one(done.stdout)
    assert (parsed.model, parsed.edus[1], parsed.tree.label) == ("en-large", "because it rained.", "causal-cause")


def test_the_fast_model_needs_no_network_and_no_cache(tmp_path):
    empty = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "RSTTOOLS_CACHE"), tmp_path)
    pipe = "rst-seg --model en-fast | rst-parse --to json"
    done = shell(pipe, stdin="We stayed in because it rained.", HF_HUB_OFFLINE=1, **empty)
    parsed = read_one(done.stdout)
    assert (parsed.model, parsed.edus[1], parsed.tree.label) == ("en-fast", "because it rained.", "causal-cause")
    assert not done.stderr


@pytest.mark.parametrize("model", ["en", "en-fast", "en-large"])
def test_citations_formulae_and_legal_references_are_not_cut(model):
    sentences = [
        "Marsh (2003) disagreed.",
        "Vance et al. [2004] mapped the reef.",
        "The energy is E = m(c + v) / 2 for every particle.",
        "Personal data is defined in Art. 4(2) of the Regulation.",
    ]
    pipeline = rsttools.load(model)
    assert sum(pipeline.segment(sentence).edus == [sentence] for sentence in sentences) >= 3


@pytest.mark.parametrize("model", ["en", "en-fast", "en-large"])
def test_no_edu_starts_with_the_stop_before_a_note_mark(model):
    edus = rsttools.load(model).segment((CASES / "text/bracketed-notes.txt").read_text()).edus
    assert [edu for edu in edus if edu[0] in ".,"] == [] and len(edus) > 2


@pytest.mark.parametrize("model", ["en", "en-fast", "en-large"])
def test_a_connective_is_read_when_it_is_the_texts_first_word(model):
    texts = ["Although we felt ill, we went out.", "Because we felt ill, we stayed in.", "If it rains, we stay in."]
    labels = [parsed.tree.label for parsed in rsttools.load(model).parse_many(texts)]
    assert labels == ["adversative-concession", "causal-cause", "contingency-condition"]


@pytest.mark.parametrize("model", ["en", "en-fast", "en-large"])
def test_a_main_clause_of_two_words_is_an_edu(model):
    texts = ["It leaks when it is full.", "Call me when you are ready.", "It beeps because it is old."]
    assert sum(len(parsed.edus[0].split()) == 2 for parsed in rsttools.load(model).parse_many(texts)) >= 2


def test_the_models_fit_their_budget():
    sizes = {path: path.stat().st_size for path in (ROOT / "models").glob("*/*")}
    assert sum(sizes.values()) < 58e6 and max(sizes.values()) < 25e6
    signal_heads = {path: size for path, size in sizes.items() if path.stem == "signals"}
    assert sum(sizes[path] for path in sizes.keys() - signal_heads.keys() if path.parent.name == "en-fast") < 20e6
    for model in ("en", "en-large", "en-fast"):
        assert 0 < sum(size for path, size in signal_heads.items() if path.parent.name == model) < 2e6


def test_with_no_encoder_and_no_network_one_line_says_what_to_do(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = run("rst-seg", FERRY, status=1, HF_HOME=tmp_path, HF_HUB_CACHE=tmp_path, HF_ENDPOINT=hub, no_proxy="*")
    (line,) = done.stderr.splitlines()
    assert "run once with a network" in line


def test_5000_words_with_no_punctuation(english):
    words = [word.strip(".,").lower() for word in FERRY.read_text().split()]
    text = " ".join((words * 100)[:5000])
    parsed = english.parse(text)
    assert " ".join(parsed.edus) == text and parsed.tree.last + 1 == len(parsed.edus) > 50


def test_the_examples_run(english, tmp_path):
    run(ROOT / "examples/batch.sh", ROOT / "examples/texts", tmp_path)
    assert [document.id for document in rsttools.read(tmp_path / "dis")] == ["bees", "bread", "library"]
    assert len(list(tmp_path.glob("html/*.html"))) == 3
    assert "Original Parseval full" in run("make", "-C", ROOT / "examples/experiment", f"OUT={tmp_path}").stdout


@needs_corpora
@pytest.mark.parametrize(
    "model, language, treebank, segmentation, full",
    [
        ("en", "en", "eng.gum/dev/conllu", 93, 38),
        ("en-large", "en", "eng.gum/dev/conllu", 93, 38),
        ("en-fast", "en", "eng.gum/dev/conllu", 91, 32),
        ("multi", "fa", "fas.prstc/dev", 90, 30),
        ("multi", "de", "deu.pcc/dev", 89, 16),
    ],
)
def test_each_model_keeps_its_accuracy_on_a_few_dev_documents(model, language, treebank, segmentation, full):
    """The floors lie well under the scores, since a few documents score differently after each retraining."""
    gold = list(rsttools.read(CORPORA / treebank))[:: 6 if language == "en" else 2]
    texts = [rsttools.Document(document.id, document.text) for document in gold]
    report = rsttools.evaluate(gold, rsttools.load(model, language=language).parse_many(texts))
    assert report["segmentation"]["f1"] > segmentation and report["parseval"]["full"]["f1"] > full
