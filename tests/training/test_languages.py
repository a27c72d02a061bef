"""One model for several treebanks."""

from dataclasses import replace

import pytest

import rsttools
from rsttools.core.document import Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import relations_in
from rsttools.engines.features import classifier_outputs
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.weight_file import read_weights
from rsttools.runtime.model import Model
from tests.support import read_one, shell
from tests.toy import toy_documents, train

pytestmark = pytest.mark.slow
OTHER_LABELS = ("grund", "bedingung", "liste", "folge")
TOKENIZER = "en"
TEXT = "if the cat slept , a farmer sang . my aunt left early because our guide was late ."


def treebank(folder, code, documents, *settings):
    for document in documents:
        rsttools.write(document, folder / code / f"{document.id}.json")
    return [f"more_data.{code}.{key}" for key in (f"train={folder / code}", f"tokenizer={TOKENIZER}", *settings)]


@pytest.fixture(scope="module")
def model(toy_config, tmp_path_factory):
    """`xx` has its own labels. `yy` has no trees, and never cuts before "because"."""
    folder = tmp_path_factory.mktemp("languages")
    uncut = [
        document.with_boundaries([b for b in document.boundaries if not document.text.startswith("bec", b.offset)])
        for document in toy_documents(30, 4)
    ]
    settings = treebank(folder, "xx", toy_documents(30, 3, *OTHER_LABELS)) + treebank(
        folder, "yy", uncut, "trees=false"
    )
    return train(toy_config, folder / "model", *settings, "training.epochs=4", "parser.classifier_per_treebank=true")


def parse(model, language):
    return rsttools.load(model, language=language, tokenizer=TOKENIZER).parse(TEXT)


def test_the_language_chooses_labels_and_boundaries(model):
    assert relations_in(parse(model, None).tree) == {"condition", "reason", "sequence"}
    assert relations_in(parse(model, "xx").tree) == {"bedingung", "grund", "folge"}
    assert (len(parse(model, "xx").edus), len(parse(model, "yy").edus)) == (4, 3)


def test_the_language_travels_down_the_pipe_and_borrowed_labels_are_noted(model):
    done = shell(f"rst-seg --lang yy --model {model} --tokenizer {TOKENIZER} | rst-parse --model {model}", stdin=TEXT)
    assert "condition" in relations_in(read_one(done.stdout).tree)
    (note,) = done.stderr.splitlines()
    assert "no yy trees" in note and "unscored" in note


@pytest.mark.parametrize("language", ["zz", "it"])
def test_an_encoder_of_one_language_refuses_others_and_lists_the_known_ones(model, language):
    with pytest.raises(ModelError, match="it knows en, xx, yy"):
        parse(model, language)


def test_a_later_stage_finds_treebanks_and_labels_by_name(model, toy_config, tmp_path):
    """A new Spanish treebank comes before `xx`, and its labels start from their English translations."""
    settings = treebank(tmp_path, "es", toy_documents(9, 5, "causa", "condición", "lista", "secuencia"))
    settings += treebank(tmp_path, "xx", toy_documents(9, 3, *OTHER_LABELS))
    still = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    later = train(toy_config, tmp_path / "later", f"training.start_from={model}", *settings, *still)

    def rows(folder, weight):
        manifest = Manifest.read(folder)
        outputs = classifier_outputs(manifest.network_settings().parser, manifest.vocabularies)
        names = manifest.languages if weight == "treebanks.embeddings" else outputs
        return dict(zip(names, read_weights(folder, manifest)[weight].tolist(), strict=True))

    before, after = (rows(folder, "treebanks.embeddings") for folder in (model, later))
    assert after["xx"] == before["xx"] != after["es"] == before["en"]
    before, after = (rows(folder, "parser.classifier.output.weight") for folder in (model, later))
    assert (after["", "NN folge"], after["", "NN secuencia"]) == (before["xx", "NN folge"], before["en", "NN sequence"])


def test_treebanks_that_use_the_same_labels_differently_each_keep_their_own_way(toy_config, tmp_path, request):
    swapped = treebank(tmp_path, "xx", toy_documents(30, 3, "condition", "reason"))
    own = train(toy_config, tmp_path / "model", *swapped, "training.epochs=4", "parser.classifier_per_treebank=true")
    assert len(read_weights(own, Manifest.read(own))["parser.classifier.output.bias"]) == 8
    by_onnx = [parse(own, language).tree for language in ("en", "xx")]
    assert [[child.label for child in tree.children] for tree in by_onnx] == [
        ["condition", "reason"],
        ["reason", "condition"],
    ]
    request.getfixturevalue("in_torch")
    assert [parse(own, language).tree for language in ("en", "xx")] == by_onnx


def test_a_model_of_one_language_can_start_from_it_and_keeps_shared_labels(model, toy_config, tmp_path, caplog):
    caplog.set_level("INFO", "rsttools")
    still = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    tuned = train(toy_config, tmp_path, f"training.start_from={model}", *still)
    assert "loses the start model's treebanks xx, yy;" in caplog.text
    assert "so what is left of the start model is kept" in caplog.text
    assert {"condition", "sequence"} <= relations_in(
        rsttools.load(tuned).parse(read_one(rsttools.write(parse(model, "en")))).tree
    )


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_a_treebank_that_is_kept_alone_parses_as_it_did(model, toy_config, tmp_path, request, engine):
    settings = as_main(tmp_path, "xx", toy_documents(9, 3, *OTHER_LABELS))
    still = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    alone = train(toy_config, tmp_path / "alone", f"training.start_from={model}", *settings, *still)
    if engine == "torch":
        request.getfixturevalue("in_torch")
    before, after = ([edu.probability for edu in parse(folder, "xx").boundaries] for folder in (model, alone))
    assert Manifest.read(alone).languages == ["xx"] and after == pytest.approx(before, abs=1e-6)
    assert parse(alone, None).tree == parse(model, "xx").tree


def test_a_new_scheme_beside_the_start_models_is_said_to_end_the_safeguards(toy_model, toy_config, tmp_path, caplog):
    settings = treebank(tmp_path, "xx", toy_documents(9, 3, *OTHER_LABELS))
    train(toy_config, tmp_path / "both", f"training.start_from={toy_model}", "training.max_steps=1", *settings)
    assert "may make it worse on en" in caplog.text


def as_main(folder, code, documents):
    rsttools.write(documents, folder / "main.json")
    return [f"language={code}", f"data.train={folder}/main.json", "data.dev=[]", f"data.tokenizer={TOKENIZER}"]


def test_thinning_keeps_every_treebank_and_makes_the_configs_the_default(model, toy_config, tmp_path):
    settings = [
        f"training.start_from={model}",
        "parser.classifier_per_treebank=true",
        "thinning={share=0.1, rounds=1, steps=1, sample=50}",
    ]
    thin = train(toy_config, tmp_path / "thin", *settings, *as_main(tmp_path, "xx", toy_documents(9, 3, *OTHER_LABELS)))
    assert relations_in(parse(thin, None).tree) == {"bedingung", "grund", "folge"}
    assert parse(thin, "en").tree == parse(model, "en").tree and len(parse(thin, "yy").edus) == 3
    assert relations_in(parse(thin, "yy").tree) == relations_in(parse(model, "yy").tree)
    with pytest.raises(rsttools.RstError, match="has no treebank zz"):
        train(toy_config, tmp_path / "other", *settings, *as_main(tmp_path, "zz", toy_documents(9)))


def test_a_teacher_may_have_more_treebanks_in_another_order(model, toy_config, tmp_path):
    settings = [f"training.teacher={model}", *as_main(tmp_path, "xx", toy_documents(20, 3, *OTHER_LABELS))]
    student = train(
        toy_config, tmp_path / "student", *settings, *treebank(tmp_path, "en", toy_documents(20, both="sequence"))
    )
    assert relations_in(parse(student, None).tree) == {"bedingung", "grund", "folge"}
    assert relations_in(parse(student, "en").tree) == {"condition", "reason", "sequence"}
    with pytest.raises(rsttools.RstError, match="lacks the treebanks zz"):
        train(toy_config, tmp_path / "other", *settings, *treebank(tmp_path, "zz", toy_documents(9)))


def test_gums_labels_and_the_schemes_are_found_in_any_treebank(tmp_path):
    shipped = Model("multi")
    languages = ["de", *(code for code in shipped.manifest.languages if code != "de")]
    vocabularies = shipped.manifest.vocabularies | {"languages": languages}
    replace(shipped.manifest, vocabularies=vocabularies, training={"schemes": shipped.schemes}).write(tmp_path)
    own = Model(tmp_path)
    assert [own.native_scheme(code) for code in ("en", "fr", "pl")] == ["gum", "annodis", "pcc"]
    assert own.treebank(Document("a", "Ja.", language="de", scheme="gum")) == "en"
