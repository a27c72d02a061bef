"""Signals and secondary edges in each format that holds them, and in the queries."""

import copy
import csv
import io
import json

import pytest

import rsttools
from rsttools.core.authors import MODEL
from rsttools.core.document import Boundary, Document, SecondaryEdge, Signal
from rsttools.core.errors import DataError
from rsttools.core.signals import words_of
from tests.support import CASES, CORPORA, document, needs_corpora, read_one, run

CASE = CASES / "rs4/signals.rs4"
TEXT = "However, I'm staying in (for now), since it rains; and yet it's warm."


def raw_document():
    """With signals that cut the text's space-separated words."""

    def at(*words):
        return tuple((TEXT.index(word), TEXT.index(word) + len(word)) for word in words)

    made = Document("raw", TEXT, boundaries=[Boundary(TEXT.index(word)) for word in ("How", "(", "since", "and")])
    made.tree = document("(NS:cause (NS:aside (EDU a) (EDU b)) (NN:list (EDU c) (EDU d)))").tree
    made.secondary_edges = [SecondaryEdge((3, 3), (2, 2), "concession", 0.25, MODEL)]
    made.signals = [
        Signal((1, 1), None, "graphical", "parentheses", at("(", ")"), probability=0.5, author=MODEL),
        Signal((1, 1), None, "graphical", "layout", ()),
        Signal((2, 3), None, "dm", "dm", at("However", "since"), "gold"),
        Signal((2, 3), None, "reference", "own_kind", at("I")),
        Signal((3, 3), (2, 2), "orphan", "orphan", at("yet")),
    ]
    return made


def spelled(read):
    return {(s.source, s.target, s.type, s.subtype, s.status, words_of(s, read)) for s in read.signals}


def test_probabilities_survive_json_and_copies():
    original = raw_document()
    for same in (read_one(rsttools.write(original, format="json")), copy.deepcopy(original)):
        edge, signal = same.secondary_edges[0]._replace(relation="list"), same.signals[0]._replace(status="gold")
        assert (edge.probability, signal.probability) == (0.25, 0.5)


@pytest.mark.parametrize("format", ["rs4", "rsd", "conllu", "json"])
def test_signals_stay_on_their_own_characters(format):
    original = raw_document()
    again = read_one(rsttools.write(original, format=format), format)
    assert spelled(again) == spelled(original)
    assert [edge[:3] for edge in again.secondary_edges] == [((3, 3), (2, 2), "concession")]
    assert rsttools.write(again, format=format) == rsttools.write(original, format=format)


def test_json_keeps_probabilities():
    again = read_one(rsttools.write(raw_document(), format="json"))
    assert (again.signals, again.secondary_edges) == (raw_document().signals, raw_document().secondary_edges)


@pytest.mark.slow
def test_rst2dep_finds_the_same_signals_on_the_same_words():
    from rst2dep import make_rsd

    converted = read_one(make_rsd(rsttools.write(raw_document(), format="rs4"), as_text=True), "rsd")
    assert spelled(converted) == spelled(raw_document())


def test_conllu_has_gums_notation_and_follows_a_change():
    written = rsttools.write(raw_document(), format="conllu")
    assert "Discourse=aside:2->1:0:grf-prn-7,10-_+grf-ly-_-_" in written
    assert "Discourse=list_m:4->3:0:_;concession:4->3:0:0:orp-yet-17-_" in written
    cleared = rsttools.write(read_one(written).with_relations(signals=[], secondary_edges=[]), format="conllu")
    assert "Discourse=list_m:4->3:0\n" in cleared and "grf" not in cleared


def test_conllu_signals_that_point_at_nothing_pass_through_with_a_warning(caplog):
    damaged = rsttools.write(raw_document(), format="conllu").replace("orp-yet-17", "orp-yet-99")
    read = read_one(damaged)
    assert read.tree == raw_document().tree and not read.signals and "signals are not read" in caplog.text
    assert rsttools.write(read, format="conllu") == damaged


def test_conllu_refuses_a_subtype_that_would_break_its_column():
    original = raw_document()
    original.signals[0] = original.signals[0]._replace(subtype="a|b")
    with pytest.raises(DataError, match="conllu cannot hold the signal"):
        rsttools.write(original, format="conllu")


def test_json_of_version_1_gets_the_signals_in_its_rows():
    record = json.loads(rsttools.write(read_one(rsttools.write(raw_document(), format="conllu")), format="json"))
    old = record | {"format_version": 1, "signals": [], "secondary_edges": []}
    assert spelled(read_one(json.dumps(old))) == spelled(raw_document())


def test_flattening_a_list_keeps_the_signal_of_its_later_members():
    chain = document("(NN:list (EDU one) (NN:list (EDU and two) (EDU three)))")
    chain.signals = [Signal((1, 2), None, "dm", "dm", ((4, 7),))]
    flat = rsttools.convert(chain, nary=True)
    assert [signal.source for signal in flat.signals] == [(1, 1)]
    assert [[m.node.span for m in rsttools.grep(d, signal="and")] for d in (chain, flat)] == [[(0, 2)]] * 2


@pytest.mark.parametrize(
    "options, labels",
    [
        ({"signal": "HOWEVER*since"}, ["cause"]),
        ({"signal": "parentheses"}, ["aside"]),
        ({"signal": "dm,graphical"}, ["cause", "aside"]),
        ({"signal": "yet"}, []),
        ({"unmarked": True}, ["list"]),
        ({"unmarked": True, "signal": "dm"}, ["aside", "list"]),
    ],
)
def test_grep_by_signal(options, labels):
    assert [match.label for match in rsttools.grep(raw_document(), **options)] == labels


def test_grep_shows_the_signals_and_says_when_there_are_none():
    assert run("rst-grep", "*", "--signal", "because", CASE).stdout.endswith("\tdm: because\n")
    done = run("rst-grep", "-c", "*", "--unmarked", CASES / "dis/other-delimiter.dis")
    assert "put rst-signal before" in done.stderr


@pytest.mark.parametrize(
    "of, counts",
    [
        ("signals", {"graphical": 2, "dm": 1, "orphan": 1, "reference": 1}),
        ("subtypes", dict.fromkeys(["parentheses", "layout", "dm", "own_kind", "orphan"], 1)),
        ("connectives", {"however … since": 1, "yet": 1}),
    ],
)
def test_stats(of, counts):
    (group,) = rsttools.stats(raw_document(), of)["groups"]
    assert {row["label"]: row["count"] for row in group["labels"]} == counts


def test_csv_columns():
    rows = csv.DictReader(io.StringIO(rsttools.write(raw_document(), format="csv")))
    assert [(row["connective"], row["signals"], row["secondary_edges"]) for row in rows] == [
        ("", "", ""),
        ("", "parentheses: ( … ); layout", ""),
        ("However … since", "dm: However … since; own_kind: I", ""),
        ("", "", "concession → 3 (orphan: yet)"),
    ]


@needs_corpora
def test_gums_conllu_has_the_signals_of_its_rs4_and_we_write_them_back():
    def compact(read):
        return {(*signal[:-1], signal[-1].replace(" ", "")) for signal in spelled(read)}, set(read.secondary_edges)

    dev = CORPORA / "eng.gum/dev"
    for from_rs4, from_conllu in zip(rsttools.read(dev / "rs4"), rsttools.read(dev / "conllu"), strict=True):
        assert compact(from_conllu) == compact(from_rs4)
        from_conllu.signals.reverse()
        assert compact(read_one(rsttools.write(from_conllu, format="conllu"))) == compact(from_rs4)
