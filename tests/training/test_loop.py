import json
import re
import shutil
import subprocess
import time
from functools import partial

import pytest
import torch

import rsttools
from rsttools.core.errors import ConfigError, DataError, ModelError
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.weight_file import read_weights
from rsttools.neural.building import build_network
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.storage import load_network, save_network
from rsttools.training.config_file import load_config, load_stages
from rsttools.training.progress import Progress
from rsttools.training.recipe import train_recipe
from rsttools.training.tuning import prepare_for_training
from tests.support import ROOT, environment, run
from tests.toy import encoder_settings, toy_documents, train

pytestmark = pytest.mark.slow
PAPER_PARSERS = sorted(ROOT.glob("examples/configs/paper-parser/*.toml"))


def test_a_tiny_model_learns_a_toy_treebank_in_its_own_labels(toy_model, toy_treebank):
    gold = list(rsttools.read(toy_treebank / "test"))
    pipeline = rsttools.load(toy_model)
    report = rsttools.evaluate(gold, [pipeline.parse(document.with_boundaries([])) for document in gold])
    assert report["segmentation"]["f1"] > 95 and report["parseval"]["full"]["f1"] > 90
    assert sorted(path.name for path in toy_model.iterdir()) == [
        "manifest.json",
        "seen-texts.json",
        "weights.safetensors",
    ]


@pytest.mark.parametrize("stages", ["", "[[stages]]\n[[stages]]\nthinning = {share=0.5, rounds=1, sample=20}"])
def test_the_weights_that_are_scored_are_those_that_are_stored(toy_config, tmp_path, monkeypatch, stages):
    scored = {}

    def score(network, _):
        scored.update({name: weight.copy() for name, weight in network.stored_weights().items()})
        return {}, 0

    for module in ("loop", "thinning"):
        monkeypatch.setattr(f"rsttools.training.{module}.score_and_calibrate", score)
    (tmp_path / "int8.toml").write_text(f'extends = "{toy_config}"\n{stages}')
    model = train(tmp_path / "int8.toml", tmp_path / "model", "training.storage=int8", "training.max_steps=2")
    stored = read_weights(model, Manifest.read(model))
    assert stored.keys() == scored.keys()
    assert all(abs(stored[name] - scored[name]).max() < 1e-6 for name in stored)


def test_a_saved_adapter_encodes_as_it_did_in_training(toy_config, tmp_path):
    cpu = torch.device("cpu")
    prepare = partial(prepare_for_training, start={}, cache=tmp_path / "cache", precision="fp32", device=cpu)
    network = build_network(load_config(toy_config), {"labels": ["NN list"]}, prepare)
    ids = list(range(4, 20))
    before = network.reader.read([ids])[0]
    torch.manual_seed(0)
    for weight in network.trained_weights().values():
        torch.nn.init.normal_(weight, std=0.2)
    save_network(network, Manifest(architecture="joint", language="en", sha256=""), tmp_path)
    loaded = load_network(tmp_path, Manifest.read(tmp_path), cpu, "fp32")
    adapted = network.reader.read([ids])[0]
    assert (loaded.reader.read([ids])[0] - adapted).norm() < 0.1 * (before - adapted).norm()


def test_a_50000_word_document_is_parsed_whole(toy_model):
    text = " ".join(document.text for document in toy_documents(2500))
    parsed = rsttools.load(toy_model).parse(text)
    assert len(text.split()) > 50_000 and " ".join(parsed.edus) == text
    assert parsed.tree.last + 1 == len(parsed.edus) > 5000


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(toy_config, toy_model, tmp_path):
    arguments = [toy_config, "--output", tmp_path, "--device", "cpu", "--set", "training.checkpoint_minutes=0.002"]
    with subprocess.Popen(["rst-train", *arguments], env=environment(), stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob(".training/*/.training/checkpoint.pt")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert [path.name for path in tmp_path.iterdir()] == [".training"]
    with pytest.raises(ConfigError, match="--resume"):
        train(toy_config, tmp_path)
    with pytest.raises(ConfigError, match="began with another config"):
        train_recipe(load_stages(toy_config, [arguments[-1], "seed=2"]), tmp_path, resume=True)
    done = run("rst-train", *arguments, "--resume")
    assert "resuming at step" in done.stderr and "epoch 6/6: loss" in done.stderr and not done.stdout
    assert (tmp_path / "weights.safetensors").read_bytes() == (toy_model / "weights.safetensors").read_bytes()


def test_a_run_that_resumes_inside_an_epoch_logs_the_loss_of_all_of_it(toy_config, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO")
    stages = load_stages(toy_config, ["training.max_steps=4", "training.checkpoint_minutes=1e-9"])
    train_recipe(stages, tmp_path / "unbroken")

    def interrupt(progress, _):
        if progress.step == 3:
            raise KeyboardInterrupt

    update_averages = Progress.update_averages
    monkeypatch.setattr(Progress, "update_averages", lambda *given: interrupt(*given) or update_averages(*given))
    with pytest.raises(KeyboardInterrupt):
        train_recipe(stages, tmp_path / "broken")
    monkeypatch.undo()
    train_recipe(stages, tmp_path / "broken", resume=True)
    unbroken, resumed = re.findall(r"loss [\d.]+", caplog.text)
    assert unbroken == resumed and "resuming at step 3" in caplog.text
    assert "max_steps ended the training after 4 of its" in caplog.text


@pytest.mark.slow
def test_a_models_recorded_scores_are_those_of_the_filters(tmp_path, caplog):
    caplog.set_level("INFO")
    texts = list(rsttools.read(ROOT / "examples/tutorial/corpus"))
    gold = list(rsttools.load("en-fast", precision="fp32").parse_many(texts, decoder="greedy"))
    rsttools.write(gold[:2], tmp_path / "train.json")
    rsttools.write(gold[2:], tmp_path / "dev.json")
    (tmp_path / "tune.toml").write_text('[training]\nstart_from = "en-fast"\nmax_steps = 1\nprotect_start = false')
    data = (f"data.{part}={tmp_path}/{part}.json" for part in ("train", "dev"))
    model = train(tmp_path / "tune.toml", tmp_path / "model", *data)
    report = rsttools.evaluate(gold[2:], rsttools.load(model).parse_many(texts[2:]), bootstrap=0)
    scores = Manifest.read(model).scores
    for name in ("span", "nuclearity", "full"):
        assert scores[f"parseval.{name}"] == pytest.approx(report["parseval"][name]["f1"], abs=0.01)
    assert caplog.messages[-1].startswith("the finished model: dev segmentation")


def test_max_steps_ends_a_run_inside_an_epoch(toy_config, tmp_path, monkeypatch):
    steps = []
    monkeypatch.setattr(Progress, "update_averages", lambda progress, _: steps.append(progress.step))
    model = train(toy_config, tmp_path, "training.max_steps=3")
    assert steps == [0, 1, 2] and Manifest.read(model).training["kept_epoch"] == 1


def test_training_can_start_from_a_model(toy_config, toy_model, tmp_path):
    still = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    model = train(toy_config, tmp_path, f"training.start_from={toy_model}", *still)
    assert (model / "weights.safetensors").read_bytes() == (toy_model / "weights.safetensors").read_bytes()


def test_training_can_start_from_a_models_lower_layers(toy_config, tmp_path):
    deep = train(toy_config, tmp_path / "deep", "training.epochs=1", "encoder.layers=4", "encoder.tuned_layers=2")
    still = ["training.epochs=1", "training.learning_rate=0", "training.encoder_learning_rate=0"]
    shape = [f"training.start_from={deep}", "encoder.layers=3", "encoder.tuned_layers=1"]
    shallow = train(toy_config, tmp_path / "shallow", *shape, *still)
    before, after = (read_weights(model, Manifest.read(model)) for model in (deep, shallow))
    assert after.keys() == {name for name in before if ".layers.3." not in name} != before.keys()
    assert all((weight == before[name]).all() for name, weight in after.items())


@pytest.mark.parametrize("config", PAPER_PARSERS, ids=lambda path: path.stem)
def test_each_paper_parser_trains_on_a_tiny_xlnet_and_parses(config, tiny_xlnet, tmp_path):
    documents = [rsttools.load().tokenize(document) for document in toy_documents(12)]
    for word in (word for document in documents for token in document.tokens for word in token.words):
        word[4] = "IN" if word[1] in ("if", "because") else "NN"
    rsttools.write(documents, tmp_path / "toy.conllu")
    settings = [f"data.train={tmp_path}/toy.conllu", "data.dev=[]", "data.text=[]", "data.labels=fine"]
    settings += [f"encoder.name={tiny_xlnet}", "parser.document_size=8", "parser.hidden_size=8", "training.epochs=1"]
    pipeline = rsttools.load(train(config, tmp_path / "model", *settings))
    tree = pipeline.parse(documents[0]).tree
    assert sum(len(node.children) == 2 for node in tree.walk()) == len(documents[0].edus) - 1
    with pytest.raises(ModelError, match="cannot segment"):
        pipeline.segment("the cat slept")
    if config.stem == "pos-boundary":
        with pytest.raises(DataError, match="needs PTB tags"):
            pipeline.parse(toy_documents(1)[0])


@pytest.mark.parametrize("level", ["document", "sentence"])
def test_the_bilstm_learns_the_toy_boundaries(toy_config, toy_treebank, tmp_path, level):
    settings = ["architecture=bilstm", "bilstm.features=word", "bilstm.word_size=8", "bilstm.hidden_size=8"]
    pipeline = rsttools.load(train(toy_config, tmp_path, *settings, f"bilstm.level={level}", "training.batch_size=2"))
    gold = list(rsttools.read(toy_treebank / "test"))
    assert rsttools.evaluate(gold, map(pipeline.segment, gold))["segmentation"]["f1"] > 95
    with pytest.raises(ModelError, match="cannot parse"):
        pipeline.parse(gold[0])


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda manifest: manifest.update(format_version=4), "newer than this rsttools"),
        (lambda manifest: manifest.pop("language"), "damaged: language is missing"),
        (lambda manifest: manifest.update(sha256="0"), "not those in the manifest"),
        (lambda manifest: manifest["vocabularies"]["labels"].pop(), "does not fit the weights"),
        (
            lambda manifest: manifest["settings"]["parser"].update(splitter="pointer", decoder="beam"),
            "does not fit the weights",
        ),
    ],
)
def test_a_damaged_model_is_refused(toy_model, tmp_path, damage, message):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    damage(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=message):
        rsttools.load(folder).parse("the cat slept")


def test_a_whole_encoder_is_pruned_and_stored_with_its_model(toy_config, toy_treebank, tiny_bert, tmp_path):
    encoder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    settings = [f"encoder.name={encoder}", "encoder.tuning=whole", "encoder.vocabulary=70", "encoder.shapes=true"]
    model = train(
        toy_config, tmp_path / "model", *settings, "training.encoder_learning_rate=0.002", "training.storage=int8"
    )
    shutil.rmtree(encoder)
    assert len(json.loads((model / "encoder.json").read_text())["tokenizer"]["model"]["vocab"]) == 70
    gold = list(rsttools.read(toy_treebank / "test"))
    pipeline = rsttools.load(model)
    report = rsttools.evaluate(gold, [pipeline.parse(document.with_boundaries([])) for document in gold])
    assert report["parseval"]["full"]["f1"] > 90
    (model / "encoder.json").write_text("{}")
    with pytest.raises(ModelError, match="encoder.json: this file is missing or damaged"):
        rsttools.load(model).parse("the cat slept")


@pytest.mark.parametrize("key", ["dropout", "word_dropout"])
def test_a_whole_encoders_dropout_acts_in_training_alone(tiny_bert, tmp_path, key):
    def reader(**settings):
        encoder = Encoder(encoder_settings(tiny_bert, **settings))
        return prepare_for_training(encoder, {}, tmp_path, "fp32", torch.device("cpu"))

    ids, plain, noisy = list(range(10, 28)), reader(tuning="whole"), reader(tuning="whole", **{key: 0.5})
    assert not torch.allclose(noisy.read([ids])[0], plain.read([ids])[0])
    with torch.no_grad():
        assert torch.equal(noisy.read([ids])[0], plain.read([ids])[0])
    with pytest.raises(ConfigError, match=f'encoder.{key} needs encoder.tuning = "whole"'):
        reader(**{key: 0.5})


def test_probabilities_are_calibrated_on_dev(toy_config, tmp_path):
    """Half of these dev labels are wrong, so a model that is sure of itself must learn to say a half."""
    for document in [*toy_documents(10, 5), *toy_documents(10, 6, *["other"] * 4)]:
        rsttools.write(document, tmp_path / "dev" / f"{document.id}.rs3")
    pipeline = rsttools.load(train(toy_config, tmp_path / "model", f"data.dev={tmp_path}/dev"))
    for beam in (None, 2):
        nodes = [
            node for d in toy_documents(5, 7) for node in pipeline.parse(d, beam=beam).tree.walk() if node.children
        ]
        assert 0.35 < sum(node.probability for node in nodes) / len(nodes) < 0.65
