from dataclasses import replace

import pytest

import rsttools
from rsttools.core.errors import ConfigError
from rsttools.core.work import as_models_work
from rsttools.training.config_file import load_config, load_stages
from rsttools.training.corpus import load_corpora
from tests.support import ROOT
from tests.toy import load_corpus, toy_documents


def test_every_shipped_config_loads():
    architectures = {load_config(path).architecture for path in ROOT.glob("examples/configs/**/*.toml")}
    assert architectures == {"joint", "parser", "bilstm", "udpipe", "signals"}


def test_extends_and_overrides(tmp_path):
    (tmp_path / "base.toml").write_text("seed = 3\n[data]\ntrain = 'a'\n[training]\nepochs = 9\nclip = 1\n")
    (tmp_path / "mine.toml").write_bytes("\ufeffextends = 'base.toml'\r\n[training]\r\nepochs = 2\r\n".encode())
    config = load_config(tmp_path / "mine.toml", ["data.dev=my trees/", "training.learning_rate=1e-2"])
    assert (config.seed, config.training.epochs, config.training.clip) == (3, 2, 1.0)
    assert (config.data.train, config.data.dev, config.training.learning_rate) == (("a",), ("my trees/",), 0.01)


@pytest.mark.parametrize(
    "setting, message",
    [
        ("training.epoch=2", "did you mean training.epochs"),
        ("training.epochs=0", "at least 1"),
        ("training.epochs=true", "a whole number"),
        ("parser.dropout=1", "below 1"),
        ("parser.boundary=top", "one of both, left"),
        ("format_version=4", "upgrade"),
        ("data.train=$NO_SUCH_FOLDER/x", "NO_SUCH_FOLDER, which is not set"),
        ("epochs", "key=value"),
        ("parser.beam=0", "at least 1"),
        ("data.start_from=en", "unknown key data.start_from; did you mean training.start_from"),
        ("start_from=en", "did you mean training.start_from"),
        ("training.language=de", "did you mean language, above the first table"),
    ],
)
def test_mistakes_name_the_key(toy_config, setting, message):
    with pytest.raises(ConfigError, match=message):
        load_corpus(load_config(toy_config, [setting]))


def test_with_no_dev_a_tenth_is_held_out(toy_config, caplog):
    caplog.set_level("INFO", "rsttools")
    train, dev = load_corpus(load_config(toy_config, ["data.dev=[]"]))
    assert f"held out for dev: {', '.join(document.id for document in dev)}" in caplog.messages
    assert (len(train), len(dev), len({document.id for document in train + dev})) == (36, 4, 40)


def splits_of_stages(folder, *parts, more=""):
    """Each stage has a copy of its documents, under ids of its own."""
    documents, config = toy_documents(40), ""
    for number, part in enumerate(parts):
        rsttools.write([replace(d, id=f"{number}-{d.id}") for d in documents[part]], folder / f"{number}.json")
        config += f'[[stages]]\ndata.train = "{folder}/{number}.json"\n'
    (folder / "my.toml").write_text(config + more)
    return [[{d.text for d in part} for part in split] for split in load_corpora(load_stages(folder / "my.toml"))]


@pytest.mark.parametrize(
    "parts, more, sizes",
    [
        ([slice(40), slice(5)], "", [(36, 4), (4, 1)]),
        ([slice(5), slice(40), slice(20)], "", [(4, 1), (36, 4), (18, 2)]),
        ([slice(30), slice(10, 40)], "", [(27, 3), (27, 3)]),
        ([slice(40), slice(40)], "data.dev_documents = 9", [(31, 9), (31, 9)]),
        ([slice(10), slice(40)], 'data.dev = "{}/dev"', [(9, 1), (39, 6)]),
    ],
)
def test_no_stage_trains_on_what_any_stage_holds_out(tmp_path, toy_treebank, parts, more, sizes):
    splits = splits_of_stages(tmp_path, *parts, more=more.format(toy_treebank))
    assert all(train.isdisjoint(dev) for train, _ in splits for _, dev in splits)
    assert [(len(train), len(dev)) for train, dev in splits] == sizes


def test_stages_with_the_same_or_with_separate_documents_are_split_as_they_are_alone(tmp_path):
    parts = slice(25), slice(25, 40), slice(25)
    assert splits_of_stages(tmp_path, *parts) == [splits_of_stages(tmp_path, part)[0] for part in parts]


def test_a_second_tree_of_a_held_out_text_is_not_trained_on(toy_config, tmp_path):
    documents = toy_documents(10)
    rsttools.write([*documents, *(replace(d, id=f"again-{d.id}") for d in documents)], tmp_path / "twice.json")
    train, dev = load_corpus(load_config(toy_config, [f"data.train={tmp_path}/twice.json", "data.dev=[]"]))
    assert dev and {document.text for document in train}.isdisjoint(document.text for document in dev)


def test_named_documents_are_left_out(toy_config):
    first, *others = (document.id for document in load_corpus(load_config(toy_config))[0])
    train, _ = load_corpus(load_config(toy_config, [f"data.leave_out=['{first}']"]))
    assert [document.id for document in train] == others
    with pytest.raises(ConfigError, match="leave_out names misspelt"):
        load_corpus(load_config(toy_config, ["data.leave_out=['misspelt']"]))


def test_the_editors_unfinished_documents_are_left_out_and_named(toy_config, tmp_path, caplog):
    done, draft, unmarked = toy_documents(3)
    done, draft = (document.with_origin(saved_by_editor=True) for document in (done, as_models_work(draft, but=[])))
    rsttools.write([done, draft, as_models_work(unmarked, but=[])], tmp_path / "work.json")
    train, _ = load_corpus(load_config(toy_config, [f"data.train={tmp_path}/work.json"]))
    assert [document.id for document in train] == [done.id, unmarked.id]
    assert caplog.messages == [f"{draft.id}: left out as unfinished: nobody has checked some of the model's relations"]
    rsttools.write(draft, tmp_path / "draft.json")
    with pytest.raises(ConfigError, match="no document in .*draft.json is finished"):
        load_corpus(load_config(toy_config, [f"data.train={tmp_path}/draft.json"]))


def test_an_unknown_key_with_a_line_break_is_reported_on_one_line(tmp_path):
    (tmp_path / "my.toml").write_text('"odd\\nkey" = 1\ndata.train = "trees"\n')
    with pytest.raises(ConfigError, match=r"unknown key odd\\nkey;"):
        load_config(tmp_path / "my.toml")


def test_no_stage_trains_on_a_text_that_any_has_in_dev(toy_config, toy_treebank, tmp_path, caplog):
    both = f'data.train = ["{toy_treebank}/train", "{toy_treebank}/dev"]'
    (tmp_path / "my.toml").write_text(f'extends = "{toy_config}"\n{both}\n[[stages]]\ndata.dev = []\n[[stages]]')
    assert [tuple(map(len, split)) for split in load_corpora(load_stages(tmp_path / "my.toml"))] == [(36, 4), (36, 6)]
    assert "toy_1000: left out of training" in caplog.text
    assert list(map(len, load_corpus(load_config(toy_config, [f"data.train={toy_treebank}/dev"])))) == [6, 6]
    assert "the dev scores say nothing of new text" in caplog.text


@pytest.mark.parametrize("name, count, warning", [("toy_1000", 40, "left out"), ("other", 41, "has its text too")])
def test_another_annotation_of_a_dev_text(toy_config, toy_treebank, tmp_path, caplog, name, count, warning):
    (first,) = toy_documents(1, 1)
    rsttools.write(first.with_boundaries(first.boundaries[:2]), tmp_path / f"{name}.edus")
    settings = [f'data.train=["{toy_treebank}/train", "{tmp_path}/{name}.edus"]', "architecture=segmenter"]
    assert len(load_corpus(load_config(toy_config, settings))[0]) == count and warning in caplog.text
