"""A signal head from training to the end of a pipe, on the toy model; and the shipped heads."""

import json
import re
import shutil
import sys
from dataclasses import replace
from statistics import fmean

import pytest

import rsttools
from rsttools.cli import parse, signal
from rsttools.core.document import SecondaryEdge, Signal
from rsttools.core.errors import ConfigError, ModelError
from rsttools.core.signals import words_of
from rsttools.core.tree import to_nary
from rsttools.model_files.manifest import Manifest, SignalManifest
from tests.serving.test_pipe import DEADLINE, counts, invoke, started, texts, without_engine  # noqa: F401
from tests.support import ROOT, document, read_one, run
from tests.toy import interrupt_after_an_epoch, names_in, toy_documents, train

pytestmark = pytest.mark.slow


def signalled_documents(count, seed):
    """Each `and` is an orphan."""
    documents = toy_documents(count, seed)
    for made in documents:
        made.tree = to_nary(made.tree)
        for edu, (start, end) in enumerate(made.edu_offsets):
            own, first = (edu, edu), (re.compile(r"\w+").match(made.text, start).span(),)
            if made.text.startswith("and", start):
                made.secondary_edges.append(SecondaryEdge(own, (edu - 1, edu - 1), "result"))
                made.signals.append(Signal(own, (edu - 1, edu - 1), "orphan", "orphan", first))
            elif made.text.startswith(("because", "if"), start):
                made.signals.append(Signal(own, None, "dm", "dm", first))
            if made.text[end - 1] == ",":
                made.signals.append(Signal(own, None, "graphical", "comma", ((end - 1, end),)))
    return documents


@pytest.fixture(scope="module")
def config(toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    for made in signalled_documents(60, seed=0):
        rsttools.write(made, folder / "rs4" / f"{made.id}.rs4")
    (folder / "signals.toml").write_text(f"""
architecture = "signals"
data.train = "{folder}/rs4"
signals = {{ hidden_size = 32, pair_size = 16, dropout = 0, unknown_rate = 0 }}
training = {{ start_from = "{toy_model}", epochs = 6, learning_rate = 0.01, averaging = 0 }}
""")
    return folder / "signals.toml"


@pytest.fixture(scope="module")
def model(config):
    return train(config, config.parent / "model")


def test_it_learns_every_layer_and_leaves_the_model_as_it_was(model, toy_model):
    gold = signalled_documents(15, seed=1)
    pipeline = rsttools.load(model)
    predicted = [pipeline.signal(made.with_relations(signals=[], secondary_edges=[])) for made in gold]
    report = rsttools.evaluate(gold, predicted, bootstrap=0)
    assert report["signals"]["tokens"]["f1"] > 90 and report["secondary_edges"]["full"]["f1"] > 80
    assert all(0 < item.probability <= 1 for d in predicted for item in d.signals + d.secondary_edges)
    assert fmean(edge.probability for d in predicted for edge in d.secondary_edges) > 0.6
    assert [d.tree for d in predicted] == [d.tree for d in gold]
    for name in ("manifest.json", "weights.safetensors"):
        assert (model / name).read_bytes() == (toy_model / name).read_bytes()


def test_signals_change_neither_edus_nor_trees_and_cost_no_second_encoding(model, counts):  # noqa: F811
    pipeline, text = rsttools.load(model), toy_documents(1, seed=2)[0].text
    signalled = pipeline.signal(text)
    assert counts() == (1, 1) and signalled.signals
    assert signalled.with_relations(signals=[], secondary_edges=[]) == pipeline.parse(text)
    assert pipeline.signal(signalled) == signalled


def test_one_edu_has_no_signals_and_foreign_labels_are_warned_of(model, caplog):
    pipeline = rsttools.load(model)
    assert pipeline.signal(document("(EDU because the cat slept)")).signals == [] and not caplog.text
    pipeline.signal(document("(NS:Grund (EDU the cat slept) (EDU because a farmer sang .))"))
    assert "learnt other relations than these (Grund)" in caplog.text


def test_a_models_own_labels_are_warned_of_if_its_head_lacks_them(model, caplog, monkeypatch):
    monkeypatch.setattr("rsttools.model_files.manifest.Manifest.labels", lambda *_: ["NS grund", "NN folge"])
    rsttools.load(model).signal("the cat slept")
    assert "learnt other relations than these (folge, grund)" in caplog.text


def test_keeping_the_structure_keeps_an_annotators_signals(model):
    given = document("(NN:sequence (NS:reason (EDU the cat slept) (EDU because a farmer sang .)) "
                     "(SN:condition (EDU if my aunt sang ,) (EDU the cat slept .)))")  # fmt: skip
    given.signals = [Signal((1, 1), None, "own", "own", ())]
    result = rsttools.load(model).parse(given, keep_structure=True, signals=True)
    assert sorted(words_of(found, result) for found in result.signals) == ["", ",", "if"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares the model")
def test_three_filters_share_one_model_and_one_encoding(model, texts, without_engine, counts, capfd):  # noqa: F811
    script = f"rst-seg --model {model} {texts} | rst-parse --model {model} --to json"
    with started(script, PYTHONPATH=without_engine) as writer:
        invoke(signal, f"/dev/fd/{writer.stdout.fileno()}", "--model", model)
        assert (writer.wait(DEADLINE), writer.stderr.read()) == (0, b"")
    piped = [json.loads(line) for line in capfd.readouterr().out.splitlines()]
    assert counts() == (1, 12) and len(piped) == 12
    invoke(parse, texts, "--model", model, "--signals")
    alone = [json.loads(line) for line in capfd.readouterr().out.splitlines()]
    assert all(d["signals"] for d in alone) and [d["signals"] for d in piped] == [d["signals"] for d in alone]


def test_a_server_gives_the_same_rs4(model, tmp_path, capfd):
    path = tmp_path / "one.rs4"
    rsttools.write(next(made for made in signalled_documents(20, seed=3) if made.secondary_edges), path)
    invoke(signal, path, "--model", model)
    alone = capfd.readouterr().out
    served = run("rst-serve", "--model", model, "--", "rst-signal", "--model", model, path)
    assert served.stdout == alone and "without the server" not in served.stderr
    assert read_one(alone, "rs4").secondary_edges


def test_only_edges_that_are_likelier_right_than_wrong_are_written_unless_more_are_asked_for(model, tmp_path, capfd):
    doubtful = shutil.copytree(model, tmp_path / "model")
    head = SignalManifest.read(doubtful, Manifest.read(doubtful))
    replace(head, calibration=head.calibration | {"secondary_edge": [0, -0.5]}).write(doubtful)
    path = tmp_path / "one.rs4"
    rsttools.write(next(made for made in signalled_documents(20, seed=3) if made.secondary_edges), path)
    for flags, has_edges in (([], False), (["--min-edge-probability", "0.3"], True)):
        invoke(signal, path, "--model", doubtful, *flags)
        found = read_one(capfd.readouterr().out, "rs4")
        assert bool(found.secondary_edges) == any(own.target for own in found.signals) == has_edges


def test_a_missing_stale_or_damaged_head_is_refused(model, toy_model, tmp_path):
    with pytest.raises(ModelError, match="has no signal head"):
        rsttools.load(toy_model).signal("the cat slept .")
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "signals.safetensors").write_bytes(b"")
    with pytest.raises(ModelError, match="are not those in the manifest"):
        rsttools.load(copy).signal("the cat slept .")
    replace(SignalManifest.read(copy, Manifest.read(copy)), model_sha256="0" * 64).write(copy)
    with pytest.raises(ModelError, match="trained on other weights"):
        rsttools.load(copy).signal("the cat slept .")
    assert rsttools.load(copy).parse("the cat slept .").tree


def test_a_head_appears_only_with_its_model_and_goes_with_it(config, toy_config, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_after_an_epoch(patch)
        train(config, tmp_path, "training.max_steps=2")
    assert names_in(tmp_path) == [".training"]
    train(config, tmp_path, "training.max_steps=2", resume=True)
    assert names_in(tmp_path) == [
        "manifest.json",
        "seen-texts.json",
        "signals.json",
        "signals.safetensors",
        "weights.safetensors",
    ]
    train(toy_config, tmp_path, "training.max_steps=1", force=True)
    assert names_in(tmp_path) == ["manifest.json", "seen-texts.json", "weights.safetensors"]


def test_a_head_finds_its_models_encoder_from_another_folder(config, toy_config, tiny_roberta, tmp_path, monkeypatch):
    shutil.copytree(tiny_roberta, tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)
    train(toy_config, tmp_path / "model", "encoder.name=encoder", "training.max_steps=1")
    train(config, tmp_path / "heads/one", "training.start_from=model", "training.max_steps=1")
    monkeypatch.chdir("heads")
    assert rsttools.load("one").signal("the cat slept because my aunt sang .").tree


def test_training_needs_a_model_and_signals(config, toy_treebank, tmp_path):
    with pytest.raises(ConfigError, match="name one"):
        train(config, tmp_path, 'training.start_from=""')
    with pytest.raises(ConfigError, match="no document in data.train has signals"):
        train(config, tmp_path, f"data.train={toy_treebank}/test")


def test_a_format_with_no_place_for_signals_is_bad_usage():
    assert "dis has no place for signals" in run("rst-parse", "--signals", "--to", "dis", status=2).stderr


@pytest.mark.parametrize("name", ["en", "en-large", "en-fast"])
def test_a_shipped_head_is_small_and_fits_its_model(name):
    folder = ROOT / "models" / name
    assert SignalManifest.read(folder, Manifest.read(folder)).scores["signals.connectives"] > 85
    assert sum(path.stat().st_size for path in folder.glob("signals.*")) < 2_000_000


def test_en_finds_the_connectives_of_raw_text():
    result = rsttools.load("en").signal("We stayed in because it rained. However, if it clears, then we'll walk.")
    found = {words_of(s, result) for s in result.signals if s.type in ("dm", "orphan")}
    assert found >= {"because", "However"}
