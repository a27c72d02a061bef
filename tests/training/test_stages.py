"""Recipes of several stages, and the stage that thins an encoder."""

import re
from dataclasses import replace

import numpy as np
import pytest

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.core.tree import relations_in
from rsttools.model_files.encoder_weights import KEPT_UNITS, encoder_part, merged
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.weight_file import read_weights
from rsttools.runtime.hardware import Hardware
from rsttools.training import recipe, thinning
from rsttools.training.config_file import load_config, load_stages
from rsttools.training.dev import describe_scores
from rsttools.training.start_model import kept_calibration
from rsttools.training.thinning import choose_units, without_units
from tests.toy import toy_documents, train

pytestmark = pytest.mark.slow

STAGES = """
[[stages]]
thinning = { share = 0.5, rounds = 2, steps = 6, sample = 200 }

[[stages]]
training = { epochs = 1, learning_rate = 0.002, start_share = 0.3 }
"""


def weights_of(model):
    return read_weights(model, Manifest.read(model))


def widths(model):
    return [len(units) for name, units in sorted(weights_of(model).items()) if name.endswith(KEPT_UNITS)]


def full_score(model):
    gold, pipeline = toy_documents(10, 2), rsttools.load(model, device="cpu")
    return rsttools.evaluate(gold, [pipeline.parse(tree.with_boundaries([])) for tree in gold])["parseval"]["full"][
        "f1"
    ]


@pytest.fixture(scope="module")
def config(toy_config, toy_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "thin.toml"
    path.write_text(f'extends = "{toy_config}"\ntraining.start_from = "{toy_model}"\n{STAGES}')
    return path


@pytest.fixture(scope="module")
def thin_model(config):
    return train(config, config.with_name("model"))


def test_a_thinned_model_has_half_of_the_units_and_still_parses(thin_model):
    assert len(widths(thin_model)) == 4 and sum(widths(thin_model)) == 4 * 32 / 2
    assert full_score(thin_model) > 85 and Manifest.read(thin_model).training["thinned_share"] == 0.5
    assert sorted(path.name for path in thin_model.iterdir()) == [
        "manifest.json",
        "seen-texts.json",
        "weights.safetensors",
    ]


def test_thinning_runs_in_the_precision_of_a_gpu(config, tmp_path):
    recipe.train_recipe(load_stages(config), tmp_path, hardware=Hardware("cpu", "bf16"))
    assert sum(widths(tmp_path)) == 4 * 32 / 2 and full_score(tmp_path) > 85


def test_both_engines_build_the_same_thin_layers(thin_model, request):
    def probabilities():
        parsed = rsttools.load(thin_model, device="cpu", precision="fp32").parse(toy_documents(1)[0].text)
        return [part.probability for part in (*parsed.boundaries, parsed.tree)]

    by_onnx = probabilities()
    request.getfixturevalue("in_torch")
    assert probabilities() == pytest.approx(by_onnx, abs=1e-4)


def test_tuning_the_top_layers_of_a_thinned_model_keeps_the_others(toy_config, thin_model, tmp_path):
    tuned = train(
        toy_config, tmp_path, f"training.start_from={thin_model}", "training.epochs=1", "training.protect_start=false"
    )
    before, after = weights_of(thin_model), weights_of(tuned)
    changed = {
        name.split(".")[1]
        for name in encoder_part(before)
        if not np.array_equal(*(encoder_part(own)[name] for own in (before, after)))
    }
    assert before.keys() == after.keys() and changed == {"2", "3"}


@pytest.mark.parametrize("owner, name, call", [(thinning, "_thin_once", 2), (recipe, "train_on_trees", 1)])
def test_a_recipe_that_was_cut_short_resumes_to_the_same_weights(
    config, thin_model, tmp_path, monkeypatch, owner, name, call
):
    calls, work = [], getattr(owner, name)

    def cut_short(*arguments):
        calls.append(name)
        if len(calls) == call:
            raise KeyboardInterrupt
        return work(*arguments)

    def run(**flags):
        recipe.train_recipe(load_stages(config), tmp_path, hardware=Hardware("cpu"), **flags)

    monkeypatch.setattr(owner, name, cut_short)
    with pytest.raises(KeyboardInterrupt):
        run()
    with pytest.raises(ConfigError, match="--resume"):
        run()
    run(resume=True)
    assert len(calls) == call + 1 and Manifest.read(tmp_path).sha256 == Manifest.read(thin_model).sha256
    monkeypatch.setattr(recipe, "thin", None)
    run(resume=True)


def test_each_round_of_thinning_reads_its_own_share_of_the_documents(config, tmp_path, monkeypatch):
    rounds, measure = [], thinning._measure_units

    def watch(network, examples, subwords):
        examples = list(examples)
        rounds.append({example.document.id for example in examples})
        return measure(network, iter(examples), subwords)

    monkeypatch.setattr(thinning, "_measure_units", watch)
    stage = load_stages(config, ["data.percent=10"])[0]
    recipe.train_recipe([stage], tmp_path, hardware=Hardware("cpu"))
    assert len(rounds) == 2 and rounds[0].isdisjoint(rounds[1])


def test_a_thinned_model_loses_more_units_in_every_round_or_is_refused(config, thin_model, tmp_path, monkeypatch):
    def thin_further(share):
        first = load_stages(config, ["training.max_steps=3"])[0]
        training = replace(first.training, start_from=str(thin_model))
        stage = replace(first, thinning=replace(first.thinning, share=share), training=training)
        recipe.train_recipe([stage], tmp_path / str(share), hardware=Hardware("cpu"))

    rounds, repair = [], thinning._repair

    def watch(network, original, batches, rate):
        units = [len(own) for name, own in network.stored_weights().items() if name.endswith(KEPT_UNITS)]
        rounds.append((sum(units), len(batches)))
        return repair(network, original, batches, rate)

    monkeypatch.setattr(thinning, "_repair", watch)
    thin_further(0.625)
    assert rounds == [(52, 1), (48, 2)]
    with pytest.raises(ConfigError, match="already thinned by 0.50"):
        thin_further(0.3)


def test_thinning_logs_the_start_model_and_records_only_what_it_used(toy_config, toy_model, tmp_path, caplog):
    caplog.set_level("INFO", "rsttools")
    settings = [f"training.start_from={toy_model}", "thinning={share=0.5, rounds=1, steps=2, sample=50}"]
    model = train(toy_config, tmp_path / "thin", *settings, "training.start_share=0.5")
    assert re.search("thinning does not use .*training.start_share", caplog.text)
    assert f"the start model: {describe_scores(Manifest.read(toy_model).scores)}" in caplog.text
    recorded = Manifest.read(model).training
    assert recorded["thinning"]["steps"] == 2 and not recorded.keys() & {"start_share", "epochs", "averaging"}
    (tmp_path / "tune.toml").write_text(f'format_version = 3\ndata.train = "trees"\ntraining.start_from = "{model}"')
    inherited = load_config(tmp_path / "tune.toml").training
    assert (inherited.averaging, inherited.encoder_learning_rate) == (0.9, 5e-4)


@pytest.mark.parametrize(
    "settings, expected",
    [
        ([], ["fp16", "int8"]),
        (["training.storage=fp16"], ["fp16", "fp16"]),
        (["thinning.share=0"], ["fp16", "fp16"]),
        (["format_version=2"], ["fp16", "fp16"]),
    ],
)
def test_a_thinned_model_is_stored_as_its_start_model_was(tmp_path, settings, expected):
    (tmp_path / "my.toml").write_text(
        f'format_version = 3\ndata.train = "x"\ntraining.start_from = "en-fast"\n{STAGES}'
    )
    assert [stage.training.storage for stage in load_stages(tmp_path / "my.toml", settings)] == expected


def test_a_stage_hands_on_its_models_settings_and_no_others(toy_config, tmp_path):
    first = "{encoder.layers = 3, parser.beam = 2, training.epochs = 9}"
    (tmp_path / "recipe.toml").write_text(f'extends = "{toy_config}"\nstages = [{first}, {{}}]')
    last = load_stages(tmp_path / "recipe.toml")[-1]
    assert (last.encoder.layers, last.parser.decoder, last.parser.beam, last.training.epochs) == (3, "beam", 2, 6)


def test_one_rare_label_does_not_keep_a_model_from_being_thinned(toy_config, toy_model, tmp_path, caplog):
    tree = next(tree for tree in toy_documents(20, 7, cause="rare") if "rare" in relations_in(tree.tree))
    rsttools.write([*toy_documents(20, 8), tree], tmp_path / "trees.json")
    settings = [f"data.train={tmp_path}/trees.json", "thinning={share=0.5, rounds=1, steps=2, sample=5000}"]
    assert widths(train(toy_config, tmp_path / "model", f"training.start_from={toy_model}", *settings))
    assert "lacks the labels NS rare" in caplog.text


def test_too_small_a_share_is_refused_before_any_stage(thin_model, tmp_path):
    recipe = f'data.train = "t"\ntraining.start_from = "{thin_model}"\nstages = [{{}}, {{thinning.share = 0.4}}]'
    (tmp_path / "late.toml").write_text(recipe)
    with pytest.raises(ConfigError, match="already thinned by 0.50"):
        load_stages(tmp_path / "late.toml")


def test_a_calibration_that_one_stage_gave_up_does_not_come_back(toy_config, toy_model):
    config, start = load_stages(toy_config, [f"training.start_from={toy_model}"])[0], Manifest.read(toy_model)
    trees = [replace(tree, language="en") for tree in toy_documents(5)]
    assert kept_calibration(config, start, trees, trees) == start.curves != {}
    assert kept_calibration(config, replace(start, calibration={"relation": [1, 0]}), trees, trees) == {}


def test_a_whole_encoder_is_stored_thin(toy_config, tiny_bert, tmp_path):
    (tmp_path / "whole.toml").write_text(f'extends = "{toy_config}"\n[[stages]]\ntraining.epochs = 4\n{STAGES}')
    settings = [f"encoder.name={tiny_bert}", "encoder.tuning=whole", "training.encoder_learning_rate=0.002"]
    model = train(tmp_path / "whole.toml", tmp_path / "model", *settings)
    stored = [len(weights_of(model)[f"encoder.model.layers.{index}.up_projection.weight"]) for index in (0, 1)]
    assert stored == widths(model) and sum(stored) == 32 and full_score(model) > 70


def test_the_saved_model_is_the_mean_with_the_start_model(toy_config, toy_model, tmp_path):
    settings = [f"training.start_from={toy_model}", "training.max_steps=5", "training.protect_start=false"]
    trained, mean = (
        weights_of(train(toy_config, tmp_path / str(share), *settings, f"training.start_share={share}"))
        for share in (0, 0.25)
    )
    name, start = "parser.classifier.output.weight", weights_of(toy_model)
    assert np.abs(trained[name] - start[name]).max() > 0.004
    assert mean[name] == pytest.approx(0.25 * start[name] + 0.75 * trained[name], abs=5e-4)


def test_units_compete_across_layers_in_blocks_and_every_layer_keeps_one():
    importances = [np.arange(32.0), np.zeros(32), np.arange(32.0)[::-1] + 100]
    first, second, third = choose_units(importances, 32, 0.5)
    assert (first.tolist(), len(second), len(third)) == (list(range(18, 32)), 2, 32)


def test_dropping_units_twice_indexes_the_pretrained_layer_and_adds_both_outputs():
    up, down = "l.up_projection", "l.down_projection"
    pretrained = {f"{up}.weight": np.ones((4, 2)), f"{up}.bias": np.arange(4.0)}
    pretrained |= {f"{down}.weight": np.ones((2, 4)), f"{down}.bias": np.zeros(2)}
    once = without_units({}, "l", np.array([1, 2, 3]), np.ones(2))
    thin = merged(pretrained, without_units(once, "l", np.array([0, 2]), np.ones(2)))
    assert (thin[f"{up}.bias"].tolist(), thin[f"{down}.bias"].tolist()) == ([1, 3], [2, 2])


@pytest.mark.parametrize(
    "text, message",
    [
        ("[[stages]]\nthinning.share = 0.5", "thinning needs a model"),
        ("[[stages]]\ntraining.start_share = 0.5", "start_share needs"),
        ("[[stages]]\n[[stages]]\nepochs = 1", "stage 2: unknown key epochs; did you mean training.epochs"),
        ("[[stages]]\ntraining.start_from = 'en'", "go above the stages"),
        (
            "[[stages]]\n[[stages]]\nthinning.share = 0.5\ntraining.teacher = 'en'",
            "2: thinning does not use training.tea",
        ),
        ("[[stages]]\nthinning.share = 0.5\ntraining.encoder_learning_rate = 1", "not use training.encoder_learning"),
        ("[stages]\nseed = 1", "under its own"),
        ("[[stages]]\n[[stages]]\ndata.train = 'nowhere'", "nowhere"),
    ],
)
def test_a_mistake_in_any_stage_shows_before_training(toy_config, tmp_path, text, message):
    (tmp_path / "my.toml").write_text(f'extends = "{toy_config}"\n{text}')
    with pytest.raises(rsttools.RstError, match=message):
        train(tmp_path / "my.toml", tmp_path / "model")
    assert not list(tmp_path.glob("model/**/manifest.json"))
