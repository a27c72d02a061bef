"""Programs and stored files that were made with a release still work. Each folder here is one release's record."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest

import rsttools
from rsttools.query.chunking.chunks import DEFAULT_MAX_WORDS
from rsttools.training.config_file import load_config
from tests.releases.record import MODELS, TEXT, describe_command
from tests.toy import train

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/flags.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def in_the_releases_folder(request, monkeypatch):
    monkeypatch.chdir(request.param)


def table(name):
    return json.loads(Path(name).read_text())


def contains(now, then):
    """Whether `now` has all that `then` has. A later version may add keys."""
    if isinstance(then, dict):
        return all(key == "format_version" or key in now and contains(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then


def test_every_flag_is_still_taken():
    for key, then in table("flags.json").items():
        command, flag = key.split()
        now = describe_command(importlib.import_module(f"rsttools.cli.{command.removeprefix('rst-')}").main)[flag]
        # The limit in words is still the default, but only where no other limit is given.
        default = DEFAULT_MAX_WORDS if flag == "--max-words" and then["default"] else now["default"]
        # Whether a switch that is off has False or no default depends on click's version.
        assert (now["is_flag"], default or None) == (then["is_flag"], then["default"] or None), key
        assert not now["choices"] or set(now["choices"]) >= set(then["choices"]), key


def test_every_name_that_the_manual_showed_still_takes_its_arguments():
    for name, arguments in table("manual-names.json").items():
        found = pkgutil.resolve_name(name)
        assert not arguments or set(arguments) <= set(inspect.signature(found).parameters), name


@pytest.mark.parametrize("name", ["predictions.json", "layers.json"])
def test_stored_json_opens_whole(name):
    then = [json.loads(line) for line in Path(name).read_text().splitlines()]
    now = [json.loads(line) for line in rsttools.write(rsttools.read(name), format="json").splitlines()]
    assert contains(now, then)


def test_a_stored_stream_opens_whole():
    assert (
        rsttools.write(rsttools.read("predictions.conllu"), format="conllu") == Path("predictions.conllu").read_text()
    )


@pytest.mark.parametrize("name", ["toy", "minimal"])
def test_a_stored_config_means_what_it_meant(name):
    now = json.loads(json.dumps(dataclasses.asdict(load_config(Path(f"{name}.toml")))))
    then = table(f"{name}-settings.json")
    # The first release wrote the expected tree as a beam of 0.
    if "decoder" not in then["parser"]:
        then["parser"] |= {"decoder": "beam"} if then["parser"]["beam"] else {"decoder": "expected", "beam": 1}
    assert contains(now, then)


def test_a_stored_model_gives_what_it_gave():
    for then in rsttools.read("predictions.json"):
        pipeline = rsttools.load(Path(then.id), device="cpu", precision="fp32")
        now = pipeline.parse(TEXT) if then.tree else pipeline.segment(TEXT)
        assert (now.edus, now.tree) == (then.edus, then.tree) and len(now.edus) == 4, then.id
        assert probabilities(now) == pytest.approx(probabilities(then), abs=1e-3), then.id


def probabilities(document):
    nodes = [node for node in document.tree.walk() if node.children] if document.tree else []
    return [part.probability for part in (*document.boundaries, *nodes)]


@pytest.mark.parametrize("name", ["lora", "whole"])
def test_a_stored_model_can_be_tuned_further(name, tmp_path):
    frozen = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    train(Path("toy.toml"), tmp_path, *MODELS[name], *frozen, f"training.start_from={name}")
    (then,) = (document for document in rsttools.read("predictions.json") if document.id == name)
    assert rsttools.load(tmp_path, device="cpu", precision="fp32").parse(TEXT).tree == then.tree
