"""A model runs, and is tuned, only on the encoder that it was trained on, wherever that lies."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

import rsttools
from rsttools.core.errors import ConfigError, ModelError
from rsttools.model_files.local_encoder import fingerprint
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import EncoderSettings
from rsttools.training import start_model
from rsttools.training.config_file import load_config
from tests.support import ROOT
from tests.toy import train

pytestmark = pytest.mark.slow
QUICK = "training.max_steps=1"
THINNING = "thinning={share=0.5, rounds=1, steps=1, sample=20}"


@pytest.fixture
def project(toy_config, tiny_roberta, tmp_path, monkeypatch):
    """The working folder. It has `encoder`, and `model`, which names that by a relative path."""
    shutil.copytree(tiny_roberta, tmp_path / "project/encoder")
    monkeypatch.chdir(tmp_path / "project")
    train(toy_config, Path("model"), "encoder.name=encoder", QUICK)
    return tmp_path / "project"


def retrain(encoder):
    """Only one matrix changes."""
    weights = load_file(f"{encoder}/model.safetensors")
    weights["encoder.layer.2.output.dense.weight"] += 0.01
    save_file(weights, f"{encoder}/model.safetensors")


def parse(model):
    return rsttools.load(Path(model)).parse("the cat slept because my aunt sang .").tree


def test_a_model_finds_a_relative_encoder_from_anywhere_and_holds_no_absolute_path(project, toy_treebank, monkeypatch):
    tree, moved = parse("model"), project.with_name("moved")
    assert parse(shutil.copytree("model", "deep/down/model")) == tree
    monkeypatch.chdir(project.parent)
    project.rename(moved)
    assert parse("moved/model") == tree
    Path("tune.toml").write_text(f'data.train = "{toy_treebank}/dev"\ntraining.start_from = "{moved}/model"')
    tuned = train(Path("tune.toml"), moved / "tuned", "format_version=3", QUICK)
    monkeypatch.chdir(toy_treebank)
    assert parse(tuned) and project.parent.name not in (tuned / "manifest.json").read_text()
    shutil.rmtree(moved / "encoder")
    with pytest.raises(ModelError, match="moved/encoder is gone"):
        parse(tuned)


def test_a_version_1_config_fits_its_model_however_the_encoder_is_spelt(project, toy_config):
    config = load_config(toy_config, ["encoder.name=./encoder", "training.start_from=model"])
    assert not start_model.differences(config, Manifest.read(Path("model")).network_settings())


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_replaced_weights_are_an_error_if_the_manifest_has_a_fingerprint(project, request, engine):
    if engine == "torch":
        request.getfixturevalue("in_torch")
    retrain("encoder")
    with pytest.raises(ModelError, match="has other weights than this model was trained on"):
        parse("model")
    manifest = json.loads(Path("model/manifest.json").read_text())
    del manifest["local_encoder"]
    Path("model/manifest.json").write_text(json.dumps(manifest))
    assert parse("model")


def test_training_notices_replaced_weights(project, toy_config):
    retrain("encoder")
    with pytest.raises(ConfigError, match="another config or other data"):
        train(toy_config, Path("model"), "encoder.name=encoder", QUICK, resume=True)
    with pytest.raises(rsttools.RstError, match="has other weights"):
        train(toy_config, Path("tuned"), "encoder.name=encoder", "training.start_from=model", QUICK)


@pytest.mark.parametrize("more", [[], [THINNING]])
def test_a_start_models_encoder_may_move_but_not_change(project, toy_config, more):
    Path("encoder").rename("moved")
    retrain(shutil.copytree("moved", "another"))
    settings = ["training.start_from=model", QUICK, *more]
    with pytest.raises(ConfigError, match="the encoder another has other weights"):
        train(toy_config, Path("tuned"), "encoder.name=another", *settings)
    assert parse(train(toy_config, Path("tuned"), "encoder.name=moved", *settings))


def test_a_later_stage_cannot_change_the_encoder(project, toy_config):
    retrain(shutil.copytree("encoder", "another"))
    Path("my.toml").write_text(f'extends = "{toy_config}"\n[[stages]]\n[[stages]]\nencoder.name = "another"')
    with pytest.raises(ConfigError, match="the encoder another has other weights"):
        train(Path("my.toml"), Path("tuned"), QUICK)


def test_a_hub_encoder_is_compared_with_a_folder_if_it_is_cached(project, toy_config, monkeypatch, caplog):
    def check(name):
        config = load_config(toy_config, [f"encoder.name={name}"])
        start_model.require_same_encoder(config, ROOT / "models/en")

    monkeypatch.setattr("rsttools.model_files.hub.snapshot", None)
    with pytest.raises(ConfigError, match="has other weights"):
        check("FacebookAI/xlm-roberta-base")
    monkeypatch.setattr("rsttools.model_files.hub.cached_snapshot", lambda _: None)
    check("encoder")
    assert "cannot check that encoder is a copy" in caplog.text
    cached = Path(shutil.copytree("encoder", "cached"))
    monkeypatch.setattr("rsttools.model_files.hub.cached_snapshot", lambda _: cached)
    check("encoder")
    retrain("encoder")
    with pytest.raises(ConfigError, match="has other weights"):
        check("encoder")


def test_a_fingerprint_survives_saving_with_a_head_or_in_shards(tiny_roberta, tmp_path):
    import transformers

    def of(folder):
        return fingerprint(folder, EncoderSettings(name=str(folder)))

    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny_roberta)
    model.save_pretrained(tmp_path, max_shard_size="40KB")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_roberta)
    tokenizer("the cat", truncation=True, max_length=3)
    tokenizer.save_pretrained(tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 1 and of(tmp_path) == of(tiny_roberta)
    for value in (0, 1):
        tokenizer.save_pretrained(tmp_path / str(value))
        torch.save({"weight": torch.tensor(value)}, tmp_path / str(value) / "pytorch_model.bin")
    assert of(tmp_path / "0") != of(tmp_path / "1")


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_an_encoder_with_no_tokenizer_is_refused_for_that(project, toy_config, request, engine):
    if engine == "torch":
        request.getfixturevalue("in_torch")
    Path("encoder/tokenizer.json").unlink()
    with pytest.raises(ModelError, match="has no tokenizer"):
        parse("model")
    for layer in (0, 2):
        with pytest.raises(ModelError, match="has no tokenizer"):
            train(toy_config, Path("new"), "encoder.name=encoder", f"encoder.mixed_layer={layer}", QUICK)


def test_a_replaced_tokenizer_is_noticed(project, toy_config):
    file = Path("encoder/tokenizer.json")
    tokenizer = json.loads(file.read_text())
    ids = tokenizer["model"]["vocab"]
    ids["cat"], ids["ship"] = ids["ship"], ids["cat"]
    file.write_text(json.dumps(tokenizer))
    with pytest.raises(ModelError, match="has another tokenizer"):
        parse("model")
    shutil.copytree("encoder", "copy")
    with pytest.raises(ConfigError, match="another tokenizer"):
        train(toy_config, Path("tuned"), "encoder.name=copy", "training.start_from=model", QUICK)
