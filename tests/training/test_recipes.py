"""What a config gets for the keys that it leaves out."""

import logging
from dataclasses import asdict, replace

import pytest

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.core.tree import relations_in
from rsttools.model_files.manifest import Manifest
from rsttools.training.config import Config
from rsttools.training.config_file import load_config
from rsttools.training.start_model import differences
from tests.support import ROOT
from tests.toy import toy_documents, train


@pytest.fixture
def bare(tmp_path):
    (tmp_path / "bare.toml").write_text('data.train = "trees"\n')
    return tmp_path / "bare.toml"


def test_version_2_had_todays_defaults_but_for_a_pinned_encoder_and_one_classifier(bare):
    then, now = (load_config(bare, [f"format_version={version}"]) for version in (2, 3))
    encoder, parser = replace(then.encoder, revision=None), replace(then.parser, classifier_per_treebank=True)
    assert replace(then, encoder=encoder, parser=parser) == now == Config(data=now.data)


def test_tuning_in_full_needs_a_rate_of_its_own(bare):
    with pytest.raises(ConfigError, match="needs training.encoder_learning_rate"):
        load_config(bare, ["format_version=3", "encoder.tuning=full"])


def test_a_config_with_no_version_keeps_its_defaults_and_is_told_of_the_new(bare, caplog):
    caplog.set_level(logging.INFO, "rsttools")
    config = load_config(bare)
    assert (config.encoder.tuned_layers, config.parser.decoder, config.training.min_steps) == (4, "beam", 0)
    assert "format_version = 3" in caplog.text


def test_the_defaults_of_version_2_give_way_to_choices_that_they_do_not_suit(bare):
    choices = ["encoder.name=another", "encoder.tuning=full", "parser.splitter=pointer", "training.epochs=1"]
    config = load_config(bare, ["format_version=2", *choices])
    assert (config.encoder.revision, config.encoder.mixed_layer, config.parser.decoder) == (None, 0, "beam")
    assert (config.training.encoder_learning_rate, config.training.min_steps) == (5e-4, 0)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_beam_chooses_the_decoder_and_only_old_files_may_have_one_of_0(bare, version):
    parser = load_config(bare, [f"format_version={version}", "parser.beam=3"]).parser
    assert (parser.decoder, parser.beam) == ("beam", 3)
    bare.write_text(f'format_version = {version}\ndata.train = "trees"\nparser.beam = 0')
    if version < 3:
        assert load_config(bare).parser.decoder == "expected"
    else:
        with pytest.raises(ConfigError, match="parser.beam must be at least 1"):
            load_config(bare)


@pytest.mark.parametrize("model", ["en", "en-fast", "en-large", "multi"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_start_from_brings_the_models_settings(bare, model, version):
    config = load_config(bare, [f"format_version={version}", f"training.start_from={model}", "parser.dropout=0.5"])
    manifest = Manifest.read(ROOT / "models" / model)
    assert config.encoder == manifest.network_settings().encoder
    assert asdict(config.parser) == manifest.settings["parser"] | {"dropout": 0.5}
    recipe = manifest.training.get("for_tuning", manifest.training)
    assert config.training.encoder_learning_rate == recipe["encoder_learning_rate"]


def test_a_version_1_config_that_fitted_its_model_keeps_its_meaning(bare):
    fitting = ["training.start_from=en", "encoder.tuned_layers=6", "encoder.mixed_layer=6"]
    assert load_config(bare, fitting).parser == load_config(bare).parser


@pytest.mark.parametrize("folder", ["en", ROOT / "models/en"])
@pytest.mark.parametrize("layers, tuned", [(None, 6), (0, 6), (12, 8), (None, 12)])
def test_a_version_1_config_for_twelve_layers_of_en_still_fits_it(bare, folder, layers, tuned):
    keys = [f"training.start_from={folder}", f"encoder.tuned_layers={tuned}", "encoder.mixed_layer=6"]
    config = load_config(bare, keys + ([] if layers is None else [f"encoder.layers={layers}"]))
    model = Manifest.read(ROOT / "models/en").network_settings()
    assert differences(config, model) == []
    assert config.encoder.tuned_layers == min(tuned, model.encoder.layers)


@pytest.mark.slow
def test_fine_tuning_needs_only_the_trees_and_the_models_name(tmp_path, monkeypatch):
    monkeypatch.setattr("rsttools.neural.encoders.encoder.load_pretrained", None)
    rsttools.write(toy_documents(9), tmp_path / "trees.json")
    (tmp_path / "my.toml").write_text(f'data.train = "{tmp_path}/trees.json"\ntraining.start_from = "en-fast"\n')
    model = train(tmp_path / "my.toml", tmp_path / "model", 'corpora=[{name="Mine"}]', "training.min_steps=24")
    parsed = rsttools.load(model).parse(
        "the cat slept because my aunt sang . if a farmer sang , our guide left early ."
    )
    assert relations_in(parsed.tree) == {"reason", "condition", "sequence"}
    *inherited, own = Manifest.read(model).corpora
    assert (tuple(inherited), own.name) == (Manifest.read(ROOT / "models/en-fast").corpora, "Mine")


@pytest.mark.slow
def test_a_small_dev_set_does_not_replace_the_start_models_calibration(toy_config, toy_model, tmp_path):
    tuned = train(toy_config, tmp_path, f"training.start_from={toy_model}", "training.epochs=1", "data.dev=[]")
    assert Manifest.read(tuned).calibration == Manifest.read(toy_model).calibration


@pytest.mark.slow
def test_a_setting_that_does_not_fit_the_model_is_named(toy_config, toy_model, tmp_path):
    with pytest.raises(ConfigError, match="parser.hidden_size is 8 here and 32 there. Leave these keys out"):
        train(toy_config, tmp_path, f"training.start_from={toy_model}", "parser.hidden_size=8")
