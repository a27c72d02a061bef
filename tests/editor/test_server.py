"""rst-edit without its page: what is saved, what is never lost, and who gets in."""

import errno
import json
import os
import shutil
import signal
from types import SimpleNamespace
from urllib.parse import urlsplit

import click
import pytest

import rsttools
from experiments.browser import running_editor
from rsttools.core.errors import ConfigError
from rsttools.core.work import is_finished
from rsttools.training.config_file import load_config
from rsttools.training.corpus import load_corpora
from tests.editor.conftest import Client
from tests.editor.test_edits import drawn, make, tree
from tests.support import CASES, ROOT

BEES = ROOT / "examples/texts/bees.txt"
SWAP = {"span": [0, 1], "label": "y", "nuclearity": "SN"}


def saved(path):
    (document,) = rsttools.read(path)
    return document


@pytest.fixture
def path(tmp_path):
    rsttools.write(tree("(NS:x (NS:y 1 2) 3)"), tmp_path / "doc.json")
    return tmp_path / "doc.json"


@pytest.fixture
def client(start_editor, path):
    client = start_editor(path, "--no-model")
    client.open()
    return client


def test_only_the_secret_from_its_own_page_gets_in(client, path):
    before, port = path.read_bytes(), client.url.port
    body = {"version": client.state["version"], "edit": "relabel", "values": SWAP}
    for address, sent in [("", None), ("main.js", None), ("api/documents/0", None), ("api/documents/0/edits", body)]:
        assert client.request(f"/{address}", sent).status == client.request(f"/guess/{address}", sent).status == 403
        assert client.request(address, sent, Host=f"example.org:{port}").status == 403
        assert client.request(address, sent, Origin="http://example.org").status == 403
        assert client.request(address, sent, Origin="null").status == 403
    assert path.read_bytes() == before
    assert {client.request(name).status for name in ("api/documents/1", "../server.py", "..%2Fserver.py")} == {404}
    assert "default-src 'none'" in client.request("").getheader("content-security-policy")
    ticket = urlsplit(client.editor.ticket_address).path
    assert client.request(ticket).getheader("location") == client.address
    assert client.request(ticket).status == 403


@pytest.mark.parametrize(
    "values", [None, {}, {"span": [0]}, {"span": "01"}, {"span": [-1, 1]}, {"span": [0, 1], "x": 1}]
)
def test_a_malformed_edit_changes_nothing(client, path, values):
    before = path.read_bytes()
    assert client.change("edits", 422, edit="detach", values=values)["error"]
    assert path.read_bytes() == before


def test_a_killed_server_loses_neither_an_edit_nor_its_history(start_editor, path):
    before = path.read_bytes()
    with running_editor(path, "--no-model") as (address, process):
        client = Client(SimpleNamespace(address=address))
        client.open()
        client.edit("relabel", **SWAP)
        client.edit("detach", span=[0, 2])
        client.change("undo")
        process.send_signal(signal.SIGKILL)
    assert drawn(saved(path)) == "(NS:x (SN:y 1 2) 3)" and saved(path).origin.saved_by_editor
    with (path.parent / ".rst-edit/doc.json.history").open("a") as history:
        history.write('{"step": "edit", "diff')

    client = start_editor(path, "--no-model")
    client.open()
    client.change("redo")
    assert drawn(saved(path)) == "(SN:y 1 2) 3"
    client.change("undo")
    client.change("undo")
    assert path.read_bytes() == before and not client.state["can_undo"]


@pytest.mark.parametrize("writes_that_succeed", [0, 1])
def test_a_full_disk_refuses_the_edit_and_keeps_the_rest(client, path, monkeypatch, writes_that_succeed):
    client.edit("relabel", **SWAP)
    before, writes = path.read_bytes(), iter(range(writes_that_succeed))

    def sync(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        assert "not made" in client.edit("detach", 507, span=[0, 2])["error"]
    assert path.read_bytes() == before and sorted(os.listdir(path.parent)) == [".rst-edit", "doc.json"]
    client.change("undo")
    assert drawn(saved(path)) == "(NS:x (NS:y 1 2) 3)"


def test_a_change_by_another_editor_or_program_is_never_overwritten_unseen(client, start_editor, path):
    other = start_editor(path, "--no-model")
    other.open()
    other.edit("relabel", **SWAP)
    client.edit("detach", 409, span=[0, 2])
    assert client.open()["state"]["can_undo"]

    path.write_text(path.read_text().replace('"relation": "x"', '"relation": "z"'))
    client.change("undo", 409)
    assert not client.open()["state"]["can_undo"]
    assert drawn(saved(path)) == "(NS:z (SN:y 1 2) 3)"

    path.write_text("{ half a file")
    client.edit("detach", 500, span=[0, 2])
    assert path.read_text() == "{ half a file"


def test_without_an_output_folder_only_our_json_is_edited(start_editor, path):
    for arguments, cause in [([BEES], "give -o DIR"), ([path.parent, "-o", path.parent], "is an input")]:
        with pytest.raises(click.UsageError, match=cause):
            start_editor(*arguments)


def test_an_existing_treebank_opens_whole_and_a_bad_file_stops_nothing(start_editor, tmp_path):
    inputs = [CASES / name for name in ("bad/cycle.rs3", "rs3/tokenised.rs4", "rs3/no-span-group.rs3")]
    client = start_editor(*inputs, "-o", tmp_path, "--no-model")
    assert client.status == 1
    for number, source in enumerate(inputs[1:]):
        assert client.open(number)["state"]["finished"]
        client.edit("comment", span=[0, 0], text="why?")
        assert rsttools.write(saved(tmp_path / f"{source.stem}.json"), format="rs4") == rsttools.write(
            saved(source), format="rs4"
        )


def test_with_no_model_each_paragraph_starts_as_one_unchecked_edu(start_editor, tmp_path):
    client = start_editor(BEES, "-o", tmp_path, "--no-model")
    opened = client.open()
    assert [(edu["start"], edu["end"]) for edu in client.state["edus"]] == saved(BEES).paragraph_offsets
    assert not client.state["nodes"] and not any(client.choices(0, 1).values())
    assert all(relation["meaning"] for relation in opened["relations"]) and len(opened["relations"]) == 32
    assert saved(tmp_path / "bees.json").origin.saved_by_editor


@pytest.mark.slow
def test_the_model_drafts_and_suggests_and_what_the_page_does_not_show_is_kept(start_editor, tmp_path):
    client = start_editor(CASES / "documents/kiln.md", "-o", tmp_path, "--model", "en-fast")
    client.open()
    draft, last = saved(tmp_path / "kiln.json"), len(client.state["edus"]) - 1
    assert draft.origin.saved_by_editor and draft.asides and draft.meta and client.state["left"] == last
    span = max(
        (node.span for node in draft.tree.walk() if client.choices(*node.span)["splits"]), key=lambda s: s[1] - s[0]
    )
    runner_up = client.choices(*span)["splits"][1]["after"]
    client.edit("move_split", span=span, after=runner_up)
    node = next(node for node in saved(tmp_path / "kiln.json").tree.walk() if node.span == span)
    assert node.children[0].last == runner_up and node.author.is_model
    assert client.choices(*span)["labels"][0]["label"] == node.label

    client.edit("split_edu", offset=draft.tokens[-2].start)
    client.edit("accept_all", span=[0, last + 1])
    result = saved(tmp_path / "kiln.json")
    assert is_finished(result) and client.request("api/documents").body["documents"][0]["progress"]["finished"]
    for layer in ("text", "sentences", "meta", "blocks", "paragraphs", "source"):
        assert getattr(result, layer) == getattr(draft, layer)


@pytest.mark.slow
def test_a_rerun_redrafts_only_what_nobody_has_touched_and_only_in_the_projects_labels(start_editor, tmp_path):
    texts, work, relations = tmp_path / "texts", tmp_path / "work", tmp_path / "relations.txt"
    texts.mkdir()
    for name in "ab":
        shutil.copy(BEES, texts / f"{name}.txt")

    def run_with(names):
        relations.write_text(names)
        client = start_editor(texts, "-o", work, "--model", "en-fast", "--relations", relations)
        client.open(1)
        return client, client.open(0)

    client, _ = run_with("elaboration-additional rst\njoint-list multinuc")
    span = [0, len(client.state["edus"]) - 1]
    suggested = [*client.state["nodes"], *client.choices(*span)["labels"]]
    assert {entry["label"] for entry in suggested} <= {"elaboration-additional", "joint-list"}
    client.edit("relabel", span=span, label="joint-list", nuclearity="NN")

    for name in "ab":
        (texts / f"{name}.txt").write_text("It rained, so we stayed in.")
    client, opened = run_with("same-unit multinuc\nursache rst\nliste multinuc")
    assert "input has changed" in opened["notice"] and saved(work / "a.json").text == BEES.read_text()
    assert {(node["label"], node["checked"]) for node in client.state["nodes"]} == {("joint-list", True), ("", False)}
    assert not client.choices(*span)["labels"]
    assert saved(work / "b.json").text.startswith("It rained")
    assert {node.get("relation", "span") for node in json.loads((work / "b.json").read_text())["nodes"]} <= {
        "span",
        "unlabelled",
    }
    assert saved(work / "b.json").scheme is None
    assert "give it again" in start_editor(texts, "-o", work, "--model", "en-fast").open(1)["notice"]


@pytest.mark.slow
def test_rst_parse_can_finish_a_group_that_the_editor_left_open():
    begun = make(tree("(NS:x 1 2) 3 4 5"), "group", span=(0, 3))
    nodes = {node.span: node for node in rsttools.load("en-fast").parse(begun, keep_structure=True).tree.walk()}
    assert nodes[0, 1].label == "x" and nodes[0, 3].grouped
    assert all(len(node.children) in (0, 2) and node.label != "unlabelled" for node in nodes.values())


def test_a_loose_title_is_no_work(start_editor, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("WEB_CONCURRENCY", "")
    (tmp_path / "doc.md").write_text("# Rain\n\nIt rained.\n\nWe stayed in.\n")
    (tmp_path / "empty.txt").touch()
    client = start_editor(tmp_path, "-o", tmp_path / "work", "--no-model")
    assert "no text, so they are left out" in caplog.text and "empty.txt" in caplog.text
    client.open()
    client.edit("relabel", span=[1, 2], label="causal-result", nuclearity="NS")
    assert (client.state["status"], client.state["total"]) == ("Finished", 1)


def test_a_span_with_no_label_is_no_relation_in_an_export(start_editor, tmp_path):
    detached = make(tree("(NS:x (NS:y 1 2) 3)"), "detach", span=(0, 1))
    assert "unlabelled" not in rsttools.write(detached, format="rels")
    rsttools.write(detached, tmp_path / "doc.rs4")
    (config := tmp_path / "tune.toml").write_text(f"data.train = '{tmp_path}/doc.rs4'")
    with pytest.raises(ConfigError, match="no document .* is finished"):
        load_corpora([load_config(config)])
    client = start_editor(tmp_path / "doc.rs4", "-o", tmp_path / "work", "--no-model")
    assert "unlabelled" not in {relation["name"] for relation in client.open()["relations"]}
    assert client.state["status"] == "1 of 2 relations left"


def test_a_draft_that_is_opened_in_place_is_marked_and_a_lost_comment_is_announced(start_editor, path):
    rsttools.write(tree("(NS:x? 1 2)"), path)
    client = start_editor(path, "--no-model")
    assert not client.open()["state"]["can_undo"] and saved(path).origin.saved_by_editor
    client.edit("comment", span=[0, 1], text="why?")
    assert "removed 1 comment" in client.edit("detach", span=[0, 1])["notice"]


@pytest.mark.slow
@pytest.mark.parametrize("keeps_history", [True, False])
@pytest.mark.parametrize("suffix", ["txt", "edus"])
def test_no_model_replaces_untouched_drafts_with_or_without_the_history(start_editor, tmp_path, keeps_history, suffix):
    texts, work = tmp_path / "texts", tmp_path / "work"
    texts.mkdir()
    for name in "ab":
        (texts / f"{name}.{suffix}").write_text("It rained,\nso we stayed in.\n")
    client = start_editor(texts, "-o", work, "--model", "en-fast")
    client.open(1)
    client.open(0)
    client.edit("comment", span=[0, 1], text="why?")
    if not keeps_history:
        shutil.rmtree(work / ".rst-edit")
    client = start_editor(texts, "-o", work, "--no-model")
    assert not client.open(1)["state"]["nodes"]
    assert "began from the model's draft" in client.open(0)["notice"] and client.state["nodes"][0]["comment"] == "why?"


@pytest.mark.slow
def test_the_model_goes_on_after_a_split_inside_a_word(start_editor, path):
    client = start_editor(path, "--model", "en-fast")
    client.open()
    client.choices(0, 1)
    client.edit("split_edu", offset=9)
    assert saved(path).edus[:2] == ["w0 and mo", "re."] and len(client.state["nodes"]) == 3
    assert client.edit("redraft") and client.choices(0, 1)
