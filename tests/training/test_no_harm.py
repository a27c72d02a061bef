"""Training loses no finished model, and tuning on a few trees harms none."""

import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest

import rsttools
from rsttools.core.errors import ConfigError, ModelError
from rsttools.core.relations import LabelMap
from rsttools.core.tree import relation_nodes
from rsttools.core.work import as_models_work
from rsttools.model_files.manifest import Manifest
from rsttools.query.conversion import with_labels
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_config, load_stages
from rsttools.training.corpus import load_corpora
from rsttools.training.held_out import SeenTexts, listed_among
from rsttools.training.recipe import train_recipe
from tests import toy
from tests.support import CORPORA, ROOT, needs_corpora

pytestmark = pytest.mark.slow


def test_a_finished_model_is_replaced_only_by_force_and_a_run_knows_its_data(toy_config, toy_treebank, tmp_path):
    data, output = shutil.copytree(toy_treebank / "test", tmp_path / "data"), tmp_path / "model"

    def train(*settings, **flags):
        config = load_config(toy_config, [f"data.train={data}", "training.epochs=1", *settings])
        train_recipe([config], output, hardware=Hardware("cpu"), **flags)
        return Manifest.read(output).sha256

    first = train()
    assert train(resume=True) == first
    with pytest.raises(ConfigError, match="--force"):
        train()
    with pytest.raises(ConfigError, match="another config or other data"):
        train("seed=2", resume=True)
    file = min(data.iterdir())
    file.write_text(file.read_text().replace(" .<", " . .<", 1))
    with pytest.raises(ConfigError, match="another config or other data"):
        train(resume=True)
    assert Manifest.read(output).sha256 == first != train(force=True)


def tuned(trees, tmp_path, *settings):
    rsttools.write(trees, tmp_path / "trees.json")
    (tmp_path / "tune.toml").write_text(f'data.train = "{tmp_path}/trees.json"\ntraining.start_from = "en-fast"')
    train_recipe(load_stages(tmp_path / "tune.toml", settings), tmp_path / "model", hardware=Hardware("cpu"))
    return Manifest.read(tmp_path / "model")


def test_the_start_model_and_all_its_labels_are_kept_if_nothing_beats_it(tmp_path, caplog):
    caplog.set_level("INFO", "rsttools")
    start = rsttools.load("en-fast", precision="fp32")
    drafts = list(start.parse_many(rsttools.read(ROOT / "examples/tutorial/corpus")))[:3]
    manifest = tuned(drafts, tmp_path)
    assert manifest.vocabularies == Manifest.read(ROOT / "models/en-fast").vocabularies
    assert manifest.training["kept_epoch"] == 0 and "so the start model is kept" in caplog.text


def test_rates_that_were_lowered_for_a_few_trees_are_not_inherited(toy_config, toy_model, tmp_path):
    model = toy.train(toy_config, tmp_path / "model", f"training.start_from={toy_model}", "training.max_steps=1")
    (tmp_path / "again.toml").write_text(f'format_version = 3\ndata.train = "trees"\ntraining.start_from = "{model}"')
    given, used = (Manifest.read(folder).training["encoder_learning_rate"] for folder in (toy_model, model))
    assert used < load_config(tmp_path / "again.toml").training.encoder_learning_rate == given


def test_tuning_again_on_a_grown_treebank_holds_out_no_text_that_was_learnt(toy_config, tmp_path, caplog):
    trees, settings = toy.toy_documents(40, 7), [f"data.train={tmp_path}/trees.json", "training.max_steps=1"]
    rsttools.write(trees[:20], tmp_path / "trees.json")
    first = toy.train(toy_config, tmp_path / "first", *settings, "data.dev=[]")
    _, held_out = load_corpora([load_config(toy_config, [*settings, "data.dev=[]"])])[0]
    rsttools.write([replace(d, text=d.text.replace("a", "o")) for d in trees], tmp_path / "trees.json")
    _, dev = load_corpora([load_config(toy_config, [*settings, "data.dev=[]", f"training.start_from={first}"])])[0]
    assert {d.id for d in dev} & {d.id for d in trees[:20]} == {d.id for d in held_out} and len(dev) == 4
    assert "dev scores may be too high" not in caplog.text
    rsttools.write(trees[:20], tmp_path / "old.json")
    load_corpora([load_config(toy_config, [*settings, f"data.dev={tmp_path}/old.json", f"training.teacher={first}"])])
    assert "trained on 18 of the dev texts" in caplog.text


@needs_corpora
@pytest.mark.parametrize("model", ["en", "en-fast", "en-large", "multi"])
def test_a_shipped_model_knows_which_of_gums_documents_it_learnt(model):
    learnt = SeenTexts.read([ROOT / "models" / model]).learnt
    train, dev = (list(rsttools.read(CORPORA / f"eng.gum/{part}/text")) for part in ("train", "dev"))
    assert len(listed_among(train, learnt)) == len(train) and not listed_among(dev, learnt)


@needs_corpora
def test_a_few_gold_documents_cost_under_a_point_on_dev(tmp_path):
    tuned(list(rsttools.read(CORPORA / "eng.gum/train/dis"))[::17][:3], tmp_path)
    texts, gold = list(rsttools.read(CORPORA / "eng.gum/dev/text")), CORPORA / "eng.gum/dev/dis"
    before, after = (
        rsttools.evaluate(gold, rsttools.load(model).parse_many(texts), bootstrap=0)["parseval"]["full"]["f1"]
        for model in ("en-fast", tmp_path / "model")
    )
    assert after > before - 1


def test_a_kept_start_model_has_no_untrained_label(toy_config, toy_model, tmp_path, caplog):
    trees = toy.toy_documents(20, 5) + toy.toy_documents(1, 6, "raeson", "raeson", "raeson")
    rsttools.write(trees, tmp_path / "trees.json")
    settings = [f"data.train={tmp_path}/trees.json", f"training.start_from={toy_model}", "training.max_steps=1"]
    start, kept = Manifest.read(toy_model), Manifest.read(toy.train(toy_config, tmp_path / "model", *settings))
    assert re.search("start model lacks these labels.*raeson", caplog.text)
    assert (kept.training["kept_epoch"], kept.sha256, kept.vocabularies) == (0, start.sha256, start.vocabularies)


def test_a_recipe_goes_on_to_thin_a_kept_start_model_that_lacks_a_label(toy_config, toy_model, tmp_path, caplog):
    trees = toy.toy_documents(20, 5) + toy.toy_documents(1, 6, "raeson", "raeson", "raeson")
    rsttools.write(trees, tmp_path / "trees.json")
    config = tmp_path / "thin.toml"
    config.write_text(f'extends = "{toy_config}"\n[[stages]]\n[[stages]]\nthinning = {{share=0.5, rounds=1}}')
    settings = [f"data.train={tmp_path}/trees.json", f"training.start_from={toy_model}", "training.max_steps=1"]
    thinned = Manifest.read(toy.train(config, tmp_path / "model", *settings))
    assert thinned.training["thinning"]["share"] == 0.5 and re.search("raeson.*left out of this stage", caplog.text)


@pytest.mark.parametrize("later", ["", "[[stages]]"])
def test_a_small_dev_set_does_not_recalibrate_a_thinned_model(toy_config, toy_model, toy_treebank, tmp_path, later):
    config = tmp_path / "thin.toml"
    config.write_text(f'extends = "{toy_config}"\n[[stages]]\nthinning = {{share=0.5, rounds=1, sample=20}}\n{later}')
    settings = [f"training.start_from={toy_model}", f"data.dev={toy_treebank}/test", "training.max_steps=1"]
    kept, fitted = (
        Manifest.read(toy.train(config, tmp_path / flag, *settings, f"training.protect_start={flag}")).calibration
        for flag in ("true", "false")
    )
    assert kept == Manifest.read(toy_model).calibration != fitted


def test_a_models_drafts_are_not_held_out_beside_a_persons_trees(toy_config, tmp_path, caplog):
    trees = toy.toy_documents(40, 7)
    rsttools.write([*trees[:4], *(as_models_work(tree, but=()) for tree in trees[4:])], tmp_path / "trees.json")
    _, dev = load_corpora([load_config(toy_config, [f"data.train={tmp_path}/trees.json", "data.dev=[]"])])[0]
    assert len(dev) == 2 and {d.id for d in dev} < {d.id for d in trees[:4]} and "unchecked" not in caplog.text
    load_corpora([load_config(toy_config, [f"data.dev={tmp_path}/trees.json"])])
    assert "36 of the dev documents have a model's unchecked work" in caplog.text


@pytest.mark.parametrize("key", ["layers=4", "vocabulary=8000"])
def test_a_stored_encoder_keeps_its_shape(key, toy_treebank, tmp_path):
    (tmp_path / "tune.toml").write_text(f'data.train = "{toy_treebank}/train"\ntraining.start_from = "en-fast"')
    with pytest.raises(ConfigError, match="cannot change"):
        toy.train(tmp_path / "tune.toml", tmp_path / "model", "format_version=3", f"encoder.{key}")


def test_weights_that_diverge_in_thinning_are_not_saved(toy_config, toy_model, tmp_path):
    thinning = ["thinning.share=0.5", "thinning.steps=20", "thinning.sample=50", "thinning.learning_rate=1e9"]
    with pytest.raises(ModelError, match="diverged"):
        toy.train(toy_config, tmp_path, f"training.start_from={toy_model}", *thinning)
    assert not (tmp_path / "manifest.json").exists()


def test_boundaries_alone_tune_a_joint_models_segmenter(toy_config, toy_model, toy_treebank, tmp_path):
    settings = [f"training.start_from={toy_model}", "data.trees=false", "training.max_steps=1"]
    with pytest.raises(ConfigError, match='architecture = "segmenter"'):
        toy.train(toy_config, tmp_path, *settings)
    model = toy.train(toy_config, tmp_path, *settings, "architecture=segmenter")
    assert Manifest.read(model).scores["segmentation"] > 90


def relabelled(trees, rename):
    return [with_labels(tree, LabelMap("renamed", rename)) for tree in trees]


def test_labels_with_other_capitals_are_the_start_models(toy_config, toy_model, tmp_path):
    rsttools.write(relabelled(toy.toy_documents(10, 7), str.upper), tmp_path / "trees.json")
    settings = [f"data.train={tmp_path}/trees.json", "data.dev=[]", f"training.start_from={toy_model}"]
    model = toy.train(toy_config, tmp_path / "model", *settings, "training.max_steps=1")
    assert Manifest.read(model).vocabularies == Manifest.read(toy_model).vocabularies


def test_a_common_label_that_is_renamed_is_named(toy_config, toy_model, tmp_path, caplog):
    trees = toy.toy_documents(20, 7)
    counts = Counter(node.label for tree in trees for node in relation_nodes(tree.tree))
    common = next(label for label, count in counts.items() if 0.1 < count / counts.total() < 0.5)
    rsttools.write(relabelled(trees, lambda label: "typo" if label == common else label), tmp_path / "trees.json")
    settings = [f"data.train={tmp_path}/trees.json", f"training.start_from={toy_model}", "training.max_steps=1"]
    toy.train(toy_config, tmp_path / "model", *settings)
    assert re.search("learns a new set of labels.*check the spelling of .* typo", caplog.text)
