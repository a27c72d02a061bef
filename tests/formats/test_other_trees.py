import json
import sys

import nltk
import pytest

import rsttools
from rsttools.core.authors import MODEL
from rsttools.core.errors import DataError
from rsttools.formats.brackets import from_nltk, to_nltk
from tests.support import document, read_one, shape

TREE = "(NS:reason (EDU We left -LRB-early-RRB-) (EDU as it rained))"


def rsd(*links):
    return "".join(f"{id}\tword\t_\t_\t_\t_\t{link.replace(' ', chr(9))}\t_\t_\n" for id, link in enumerate(links, 1))


def test_rsd_without_heights():
    tree = read_one(rsd("2 reason_r", "0 ROOT", "2 list_m", "2 list_m", "2 reason_r")).tree
    assert shape(tree) == "(((1 2) 3 4) 5)"


@pytest.mark.parametrize(
    "links, message",
    [
        (["0 ROOT", "3 a_r", "2 a_r"], "input:2: EDU 2 .* cycle"),
        (["0 ROOT", "0 ROOT"], "input:2: EDU 2 is a second root"),
        (["0 ROOT", "7 a_r"], "input:2: .* not there"),
        (["3 a_r", "0 ROOT", "2 a_r"], "input:1: .* gap"),
    ],
)
def test_dependencies_that_are_no_tree(links, message):
    with pytest.raises(DataError, match=message):
        read_one(rsd(*links))


def test_nltk_reads_our_brackets_and_we_read_its_printing():
    tree = to_nltk(document(TREE))
    assert tree == nltk.Tree.fromstring(TREE)
    assert from_nltk(tree).edus == read_one(tree.pformat(margin=20)).edus == ["We left (early)", "as it rained"]


def test_json_is_flat_versioned_and_readable_when_pretty_printed():
    original = document(TREE)
    original.tree.probability, original.tree.author = 0.75, MODEL
    record = json.loads(rsttools.write(original, format="json"))
    assert record["format_version"] == 4
    assert record["edus"][1] == {"start": 16, "end": 28, "text": "as it rained", "author": "person"}
    choice = "NS 1-1 span 2-2 reason"
    assert record["nodes"] == [
        {"id": 1, "parent": None, "first": 1, "last": 2, "role": "root", "author": "model", "choice": choice},
        {"id": 2, "parent": 1, "first": 1, "last": 1, "role": "nucleus", "relation": "span"},
        {"id": 3, "parent": 1, "first": 2, "last": 2, "role": "satellite", "relation": "reason", "probability": 0.75},
    ]
    again = read_one(json.dumps(record, indent=2))
    assert (again.tree, again.tree.probability) == (original.tree, 0.75)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format_version": 5}, "upgrade"),
        ({"edus": [{"start": 0, "end": 2}]}, "do not cover"),
        ({"text": 5}, "text must be a string"),
    ],
)
def test_bad_json(change, message):
    record = json.loads(rsttools.write(document(TREE), format="json"))
    with pytest.raises(DataError, match=f"input:1: .*{message}"):
        read_one(json.dumps(record | change), "json")


def test_json_that_another_program_rewrote(caplog):
    written = rsttools.write(document(TREE), format="json")
    record = json.loads(written, parse_int=float) | {"remarks": "mine"}
    assert rsttools.write(read_one(json.dumps(record)), format="json") == written
    assert "'remarks' is not ours" in caplog.text


def test_a_short_last_rsd_row_suggests_a_cut(caplog):
    whole = rsttools.write(document("(NS:reason (EDU a) (EDU b))"), format="rsd")
    assert read_one(whole.replace("\t_\t_\n", "\n"), "rsd").edus == ["a", "b"]
    assert not caplog.messages
    assert read_one(whole[:-9], "rsd").edus == ["a", "b"]
    assert caplog.messages == ["input:2: the last row of document doc is short, so the input may have been cut off"]
    with pytest.raises(DataError, match="may have been cut off"):
        read_one(whole[:-20], "rsd")


def test_brackets_are_read_without_nltk(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk", None)
    assert read_one(TREE, "brackets").edus == ["We left (early)", "as it rained"]
    with pytest.raises(rsttools.ConfigError, match="nltk extra"):
        to_nltk(document(TREE))
