import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings

import rsttools
from rsttools import ConfigError, DataError, Document
from rsttools.core.authors import MODEL, Author
from tests.query.samples import game, run
from tests.strategies import documents
from tests.support import CASES, CORPORA, document, needs_corpora, read_items, read_one, shape


def spans(*arguments, source=None, **conditions):
    matches = rsttools.grep(source or game(), *arguments, **conditions)
    return [f"{match.node.first + 1}-{match.node.last + 1}" for match in matches]


@pytest.mark.parametrize(
    "conditions, expected",
    [
        ({"label": "JOINT-*"}, ["5-7", "6-7"]),
        ({"label": "same-unit, attribution*"}, ["2-4", "8-9"]),
        ({"label": "elaboration", "labels": "coarse"}, ["1-7", "2-3"]),
        ({"satellite": "(?i)^although"}, ["1-4"]),
        ({"nucleus": "^Although"}, ["1-9", "1-7"]),
        ({"nucleus": "^and they scored.$"}, ["6-7"]),
        ({"label": "joint-list", "satellite": "."}, []),
        ({"text": "tired,$"}, ["2-4", "2-3"]),
        ({"nucleus": "team", "satellite": "said that"}, ["1-9"]),
        ({"level": "inter-paragraph"}, ["1-9"]),
        ({"level": ["inter-sentence", "inter-paragraph"]}, ["1-9", "1-7"]),
        ({"level": "intra-sentence"}, ["1-4", "2-4", "2-3", "5-7", "6-7", "8-9"]),
        ({"under": "*concession"}, ["2-4", "2-3"]),
        ({"label": "elaboration-*", "under": "elaboration-*"}, ["2-3"]),
    ],
)
def test_conditions(conditions, expected):
    assert spans(**conditions) == expected


def test_the_inputs_own_sentences_outrank_punctuation():
    rows = ["1\tStop." + "\t_" * 7 + "\tDiscourse=ROOT:1:0", "2\tNow" + "\t_" * 7 + "\tDiscourse=x:2->1:0"]
    assert spans(source=read_one("\n".join(rows), "conllu"), level="intra-sentence") == ["1-2"]
    assert spans(source=document("(NS:x (EDU Stop.) (EDU Now))"), level="intra-sentence") == []


def test_probabilities():
    source = game()
    with pytest.raises(DataError, match="no probabilities"):
        spans(source=source, min_probability=0.5)
    for node in source.tree.walk():
        node.author = MODEL
    source.tree.probability, source.tree.children[1].probability = 0.2, 0.89996
    assert spans(source=source, min_probability=0.9) == ["8-9"]
    assert spans(source=source, max_probability=0.5) == ["1-9"]
    assert spans(source=source, max_probability=0) == []
    source.tree.author, source.tree.probability = Author(checked_by="ann"), None
    assert spans(source=source, min_probability=0.9) == ["1-9", "8-9"]
    assert spans(source=source, min_label_probability=1) == ["1-9"] and spans(source=source, max_probability=0.5) == []


@pytest.mark.parametrize(
    "wrong", [{"text": "("}, {"level": "word"}, {"label": ""}, {"min_probability": 0.6, "max_probability": 0.5}]
)
def test_wrong_conditions_are_refused_at_once(wrong):
    with pytest.raises(ConfigError):
        rsttools.grep([], **wrong)


def test_a_near_miss_is_pointed_out():
    stream = rsttools.write(game())
    done = run("rst-grep", "-c", "concession", stdin=stream)
    assert done.stdout == "0\n" and "adversative-concession" in done.stderr
    done = run("rst-grep", "causal-*", stdin=stream)
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize(
    "command, hint",
    [
        (["rst-grep", "*concesion"], "the input has adversative-concession"),
        (["rst-grep", "*", "--under", "nosuch"], "no label matches 'nosuch'"),
        (["rst-grep", "joint-list", "--labels", "coarse"], "the input has joint"),
        (["rst-prune", "--drop", "elaboraton-*"], "the input has elaboration-"),
    ],
)
def test_a_label_that_exists_nowhere_is_pointed_out(command, hint):
    assert hint in run(*command, stdin=rsttools.write(game())).stderr


def test_a_concordance_has_one_short_safe_line_a_match():
    source = document(f"(SN:x (EDU a\x1b[31m) (EDU start {'long ' * 99}end))")
    done = run("rst-grep", "x", "--width", "16", stdin=rsttools.write(source, format="json"))
    assert done.stdout == "doc\t1-2\tx\tS: a\\x1b[31m\tN: start long…g end\n"


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", '"=1+1"'])
def test_no_field_of_a_concordance_is_a_formula(text, tmp_path):
    source = Document.from_edus(text, [text, text]).with_tree(document("(SN:x (EDU a) (EDU b))").tree)
    source.tree.children[0].relation = text
    run("rst-grep", "*", "-o", tmp_path, stdin=rsttools.write(source, format="json"))
    (file,) = tmp_path.glob("*.tsv")
    assert file.read_text() == f"'{text}\t1-2\t'{text}\tS: {text}\tN: {text}\n"


def test_csv_has_a_row_a_match_under_one_header():
    sources = [game(genre="=news"), game("other", genre="talk")]
    done = run("rst-grep", "*concession,joint-*", "--to", "csv", stdin=rsttools.write(sources, format="json"))
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["genre"] for row in rows] == ["'=news"] * 3 + ["talk"] * 3
    sides = [(row["nucleus"], row["satellite"], row["second_nucleus"]) for row in rows]
    assert sides[0] == ("the team, which was tired, played on.", "Although it rained,", "")
    assert sides[2] == ("they passed", "", "and they scored.")
    assert sources[0].text[int(rows[2]["start"]) : int(rows[2]["end"])] == "they passed and they scored."


def test_matches_are_trees_that_filters_read(tmp_path):
    stream = rsttools.write(game())
    found = read_items(run("rst-grep", "joint-list", "--to", "dis", stdin=stream).stdout)
    assert [(item.id, shape(item.tree)) for item in found] == [("stdin_5-7", "(1 (2 3))"), ("stdin_6-7", "(1 2)")]
    run("rst-grep", "joint-list", "--to", "rs3", "-o", tmp_path, stdin=stream)
    assert [item.edus for item in rsttools.read(tmp_path)] == [item.edus for item in found]
    assert "-o DIR" in run("rst-grep", "joint-list", "--to", "rs3", stdin=stream, status=2).stderr


def test_an_excerpt_keeps_the_signals_and_edges_inside_it():
    (source,) = rsttools.read(CASES / "rs4/signals.rs4")
    whole, *parts = (match.excerpt() for match in rsttools.grep(source))
    assert (whole.signals, whole.secondary_edges) == (source.signals, source.secondary_edges)

    def marked(item):
        return {(signal.type, *(item.text[slice(*token)] for token in signal.tokens)) for signal in item.signals}

    assert any(part.signals for part in parts) and all(marked(part) < marked(source) for part in parts)


@settings(max_examples=40)
@given(documents().filter(lambda source: "__" not in source.text))  # Masked texts are not counted.
def test_every_command_counts_as_the_scorer_does(source):
    scored = rsttools.evaluate(source, source, bootstrap=0).get("by_relation", {})
    (group,) = rsttools.stats(source)["groups"]
    assert Counter(match.label for match in rsttools.grep(source)) == {k: v["gold"] for k, v in scored.items()}
    assert {row["label"]: row["count"] for row in group["labels"]} == {k: v["gold"] for k, v in scored.items()}


@needs_corpora
@pytest.mark.slow
def test_the_counts_agree_on_gum_from_every_format():
    from experiments.answers.counts import agreement

    assert "all 32 labels (3,604 relations)" in agreement(CORPORA / "eng.gum/dev")


def test_a_bad_document_is_reported_and_the_rest_are_counted():
    stream = rsttools.write([game(), game("bare").with_tree(None), game("last")], format="json")
    done = run("rst-grep", "-c", "joint-list", stdin=stream, status=1)
    assert done.stdout == "4\n" and "bare: it has no tree; run rst-parse first" in done.stderr
