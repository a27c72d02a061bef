"""The output folder holds a finished model or none, whatever becomes of a run."""

import os
import shutil
from pathlib import Path

import pytest

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.model_files.manifest import Manifest
from rsttools.training import output_folder, recipe
from rsttools.training.config_file import load_config
from rsttools.training.udpipe import train_udpipe
from tests.toy import interrupt_after_an_epoch, names_in, toy_documents, train

pytestmark = pytest.mark.slow
QUICK = "training.max_steps=2"
MODEL = ["manifest.json", "seen-texts.json", "weights.safetensors"]


@pytest.fixture
def old(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "old")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def interrupted(config, output, *settings, stage=1, **flags):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_after_an_epoch(patch, stage)
        train(config, output, *settings, **flags)


def test_a_resumed_run_whose_best_epoch_came_before_ends_with_a_whole_model(toy_config, toy_model, tmp_path):
    still = [f"training.start_from={toy_model}", "training.learning_rate=0", "training.encoder_learning_rate=0", QUICK]
    interrupted(toy_config, tmp_path, *still)
    assert names_in(tmp_path) == [".training"]
    train(toy_config, tmp_path, *still, resume=True)
    assert names_in(tmp_path) == MODEL and Manifest.read(tmp_path).training["kept_epoch"] == 0


def test_a_model_outlives_a_forced_run_that_fails_and_is_still_protected(toy_config, toy_model, old):
    with pytest.raises(ConfigError, match="tuned_layers is at most"):
        train(toy_config, old, "encoder.tuned_layers=9", force=True)
    with pytest.raises(ConfigError, match="made by another config"):
        train(toy_config, old, QUICK, resume=True)
    interrupted(toy_config, old, QUICK, force=True)
    with pytest.raises(ConfigError, match="add --force"):
        train(toy_config, old, QUICK, resume=True)
    assert contents(old) == contents(toy_model)
    train(toy_config, old, QUICK, resume=True, force=True)
    assert names_in(old) == MODEL and contents(old) != contents(toy_model)


def test_a_full_disk_at_the_end_loses_neither_the_old_model_nor_the_run(toy_config, toy_model, old, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(output_folder.shutil, "copyfile", fail)
        train(toy_config, old, QUICK, force=True)
    assert contents(old) == contents(toy_model)
    monkeypatch.setattr(recipe, "train_on_trees", None)
    assert Manifest.read(train(toy_config, old, QUICK, resume=True, force=True)).training["max_steps"] == 2


def test_a_replaced_model_takes_its_own_files_with_it_and_no_others(toy_config, old):
    for name in ("encoder.json", "signals.json", "signals.safetensors", "NOTES.md", "model.udpipe"):
        (old / name).write_text("{}")
    train(toy_config, old, QUICK, force=True)
    assert names_in(old) == ["NOTES.md", "manifest.json", "model.udpipe", "seen-texts.json", "weights.safetensors"]


def test_a_udpipe_model_replaces_a_network_and_is_replaced_by_one(toy_config, old, tmp_path):
    rsttools.write(map(rsttools.load().tokenize, toy_documents(9)), tmp_path / "toy.conllu")
    settings = ["architecture=udpipe", f"data.train={tmp_path}/toy.conllu", "data.dev=[]", "udpipe.tokenizer=none"]
    train_udpipe(load_config(toy_config, settings), old, force=True)
    train_udpipe(load_config(toy_config, settings), old, resume=True)
    assert names_in(old) == ["manifest.json", "model.udpipe"]
    with pytest.raises(rsttools.RstError, match="give it to --tokenizer"):
        rsttools.load(old).parse("the cat slept")
    assert names_in(train(toy_config, old, QUICK, force=True)) == MODEL


def test_a_changed_stage_is_refused_at_once_and_with_force_only_it_starts_again(toy_config, tmp_path, monkeypatch):
    def with_second_seed(seed):
        (tmp_path / "my.toml").write_text(f'extends = "{toy_config}"\n[[stages]]\n[[stages]]\nseed = {seed}')
        return tmp_path / "my.toml", tmp_path / "model", QUICK

    interrupted(*with_second_seed(2), stage=2)
    seeds, work = [], recipe.train_on_trees
    monkeypatch.setattr(recipe, "train_on_trees", lambda stage: seeds.append(stage.config.seed) or work(stage))
    for more in ([], ["training.clip=1"]):
        with pytest.raises(ConfigError, match="began with another config"):
            train(*with_second_seed(3), *more, resume=True)
    assert names_in(train(*with_second_seed(3), resume=True, force=True)) == MODEL and seeds == [3]


def test_a_changed_run_that_is_interrupted_again_resumes_without_force(toy_config, tmp_path, monkeypatch):
    for seed, options in ((1, {}), (2, {"resume": True, "force": True})):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt_after_an_epoch(patch)
            train(toy_config, tmp_path, QUICK, f"seed={seed}", **options)
    assert names_in(train(toy_config, tmp_path, QUICK, "seed=2", resume=True)) == MODEL


@pytest.mark.parametrize("name", ["weights.safetensors", "encoder.json"])
def test_a_damaged_model_has_not_finished(toy_config, tiny_bert, tmp_path, name):
    settings = [QUICK, f"encoder.name={tiny_bert}", "encoder.tuning=whole"]
    whole = contents(train(toy_config, tmp_path, *settings))
    for damage in (lambda file: file.write_bytes(whole[name][:99]), Path.unlink):
        damage(tmp_path / name)
        with pytest.raises(ConfigError, match="is damaged"):
            train(toy_config, tmp_path, *settings, resume=True)
        assert contents(train(toy_config, tmp_path, *settings, resume=True, force=True)) == whole


def test_a_run_that_has_finished_already_satisfies_make(toy_config, toy_model, old):
    os.utime(old / "manifest.json", (0, 0))
    train(toy_config, old, resume=True)
    assert (old / "manifest.json").stat().st_mtime >= toy_config.stat().st_mtime
    assert contents(old) == contents(toy_model)


def test_a_second_run_into_a_folder_is_refused_and_harms_nothing(toy_config, tmp_path, monkeypatch):
    work = recipe.train_on_trees

    def work_and_start_another(stage):
        monkeypatch.undo()
        work(stage)
        with pytest.raises(ConfigError, match="another run is training here"):
            train(toy_config, tmp_path, QUICK, force=True)

    monkeypatch.setattr(recipe, "train_on_trees", work_and_start_another)
    assert names_in(train(toy_config, tmp_path, QUICK)) == MODEL
