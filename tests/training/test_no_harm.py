"""Training loses no finished model, and tuning on a few trees harms none."""

import shutil

import pytest

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.model_files.manifest import Manifest
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_config, load_stages
from rsttools.training.recipe import train_recipe
from tests.support import CORPORA, ROOT, needs_corpora

pytestmark = pytest.mark.slow


def test_a_finished_model_is_replaced_only_by_force_and_a_run_knows_its_data(toy_config, toy_treebank, tmp_path):
    data, output = shutil.copytree(toy_treebank / "dev", tmp_path / "data"), tmp_path / "model"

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


@needs_corpora
def test_a_few_gold_documents_cost_under_a_point_on_dev(tmp_path):
    tuned(list(rsttools.read(CORPORA / "eng.gum/train/dis"))[::17][:3], tmp_path)
    texts, gold = list(rsttools.read(CORPORA / "eng.gum/dev/text")), CORPORA / "eng.gum/dev/dis"
    before, after = (
        rsttools.evaluate(gold, rsttools.load(model).parse_many(texts), bootstrap=0)["parseval"]["full"]["f1"]
        for model in ("en-fast", tmp_path / "model")
    )
    assert after > before - 1
