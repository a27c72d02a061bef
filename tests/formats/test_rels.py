from dataclasses import replace

import pytest
from hypothesis import given, settings

import rsttools
from rsttools.core.errors import DataError
from rsttools.core.tree import binarize
from rsttools.formats.reading import ReadOptions, read_all
from rsttools.formats.trees.rels_labels import is_multinuclear
from tests.strategies import documents
from tests.support import CASES, CORPORA, document, needs_corpora, read_one, run, shape

INTERRUPTED = (
    "(NS:causal-cause (NN:same-unit (NS:elaboration-attribute (EDU The ferry) (EDU we booked)) (EDU didn't sail)) "
    "(NNN:joint-list (EDU as it rained) (EDU and it blew) (EDU and it snowed.)))"
)


def saved(folder, *trees, words="conllu"):
    """The path of a `.rels` file, with the words and no EDUs beside it."""
    pipeline = rsttools.load()
    tokenized = [pipeline.tokenize(replace(document(tree), id=f"d{n}")) for n, tree in enumerate(trees, 1)]
    rsttools.write([each.with_boundaries([]) for each in tokenized], folder / f"x.{words}")
    rsttools.write(tokenized, folder / "x.rels")
    return folder / "x.rels"


def test_the_rows():
    header, *rows = (line.split("\t") for line in rsttools.write(document(INTERRUPTED), format="rels").splitlines())
    sentence = "The ferry we booked did n't sail as it rained and it blew and it snowed ."
    assert dict(zip(header, rows[1], strict=True)) == {
        "doc": "doc",
        "unit1_toks": "1-2,5-7",
        "unit2_toks": "8-10",
        "unit1_txt": "The ferry <*> did n't sail",
        "unit2_txt": "as it rained",
        "u1_raw": "The ferry <*> didn't sail",
        "u2_raw": "as it rained",
        "s1_toks": "1-17",
        "s2_toks": "1-17",
        "unit1_sent": sentence,
        "unit2_sent": sentence,
        "dir": "1<2",
        "rel_type": "none",
        "orig_label": "causal-cause",
        "label": "causal",
    }
    assert [row[1:3] for row in rows] == [["1-2,5-7", "3-4"], ["1-2,5-7", "8-10"], ["8-10", "11-13"], ["8-10", "14-17"]]


@pytest.mark.parametrize("words", ["conllu", "tok"])
def test_trees_come_back(words, tmp_path):
    trees = [INTERRUPTED, "(EDU Closed.)", "(SN:condición (EDU Si llueve,) (NN:lista (EDU leo) (EDU y duermo.)))"]
    path = saved(tmp_path, *trees, words=words)
    assert path.read_text("utf-8").count("unit1_toks") == 1
    for inputs in ([path], [tmp_path], sorted(tmp_path.iterdir())):
        read = [(each.edus, each.tree) for each in read_all(inputs, ReadOptions())]
        assert read == [(document(tree).edus, document(tree).tree) for tree in trees]


@pytest.mark.parametrize(
    "edus, expected",
    [
        (("If it rains,", "we stay.", "We like it."), "((1 2) 3)"),
        (("It rains.", "We stay,", "as we like it."), "(1 (2 3))"),
        (("It rains.", "We stay.", "We like it."), "(1 (2 3))"),
    ],
)
def test_what_shares_the_heads_sentence_attaches_first(edus, expected, tmp_path):
    (read,) = rsttools.read(saved(tmp_path, "(SNS:reason (EDU {}) (EDU {}) (EDU {}))".format(*edus)))
    assert shape(binarize(read.tree)) == expected


@settings(max_examples=30)
@given(documents())
def test_any_tree_is_written_in_rows_of_fifteen_columns(original):
    if "\0" not in original.text:
        assert {line.count("\t") for line in rsttools.write(original, format="rels").split("\n")[:-1]} == {14}


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("d1\t1-2,5-7\t3-4", "d1\t1-2,5-7\t3-40", ":2: '3-40' is no range of the 17 words in x.conllu"),
        ("d1\t1-2,5-7\t3-4", "d1\t1-2,5-7\t3", ":2: unit2_txt is not what words 3 are"),
        ("1<2\tnone\telab", "left\tnone\telab", ":2: dir must be"),
        ("\tnone\telab", "\telab", ":2: the row does not have the header's number"),
        ("1<2\tnone\tcausal", "1>2\tnone\tcausal", None),
    ],
)
def test_a_bad_row_costs_only_its_document(old, new, message, tmp_path):
    path = saved(tmp_path, INTERRUPTED, "(NS:reason (EDU We left) (EDU as it snowed.))")
    path.write_text(path.read_text().replace(old, new))
    first, second = read_all([path], ReadOptions())
    assert message in str(first) if message else first.tree.nuclearity == "SN"
    assert second.tree.label == "reason"


@pytest.mark.parametrize("relation", ["causal-cause", "elaboration-attribute"])
def test_a_part_that_no_row_links_stays_unattached(relation, tmp_path, caplog):
    path = saved(tmp_path, INTERRUPTED)
    path.write_text("".join(line for line in path.read_text().splitlines(True) if relation not in line))
    (read,) = rsttools.read(path)
    assert read.tree == document(INTERRUPTED.replace(f"NS:{relation}", "NN:unattached")).tree
    assert "unattached" not in rsttools.write(read, format="rels")


def test_relations_that_cross_are_kept_and_scored_and_only_a_tree_format_refuses(tmp_path):
    (read,) = rsttools.read(CASES / "disrpt/crossing.rels")
    again = read_one(rsttools.write(read, format="json"))
    assert [link[:3] for link in again.relations.crossing] == [link[:3] for link in read.relations.crossing] != []
    assert rsttools.write(again, format="rels") == rsttools.write(read, format="rels")
    assert rsttools.evaluate(read, again)["attachment"]["las"]["f1"] == 100
    with pytest.raises(DataError, match="cross"):
        rsttools.write(read, format="dis")


def test_a_secondary_edge_is_read_and_written_back():
    (read,) = rsttools.read(path := CASES / "disrpt/secondary-edge.rels")
    assert (len(read.edus), len(read.secondary_edges)) == (3, 1)
    assert len(rsttools.write(read, format="rels").splitlines()) == len(path.read_text().splitlines()) == 4


def test_new_trees_get_the_labels_of_2025():
    written = rsttools.write(document("(NS:adversative-concession (EDU a) (EDU b))"), format="rels")
    assert written.splitlines()[1].split("\t")[-2:] == ["adversative-concession", "concession"]


def test_scidtb():
    (read,) = rsttools.read(CASES / "disrpt/abstract.edu.txt.dep")
    assert {node.relation for node in read.tree.walk()} == {"span", "bg-goal", "elab-addition"}
    assert len(read.edus) == 3 and "<S>" not in read.text and "ROOT" not in read.text


def test_a_tokenised_treebank_keeps_its_tokens():
    assert len(read_one(rsttools.write(rsttools.read(CASES / "rs3/tokenised.rs4"), format="conllu")).tokens) == 20


def test_a_mistyped_label_is_named_with_the_nearest():
    with pytest.raises(DataError, match="causal-reslt.*causal-result"):
        list(rsttools.read(CASES / "rs3/mistyped-label.rs3"))


def test_the_words_must_be_beside_it(tmp_path):
    path = saved(tmp_path, INTERRUPTED)
    with pytest.raises(DataError, match=r"with the \.conllu or \.tok of that name beside it"):
        read_one(path.read_text())
    path.write_text(path.read_text().replace("d1\t", "other\t"))
    assert "x.rels:2: document other is not in x.conllu" in str(list(read_all([path], ReadOptions()))[-1])


def test_the_file_beside_it_is_an_input_too(tmp_path):
    path = saved(tmp_path, INTERRUPTED)
    (tmp_path / "x.conllu").write_text((tmp_path / "x.conllu").read_text().replace("d1", "x"))
    path.write_text(path.read_text().replace("d1\t", "x\t"))
    assert "--in-place" in run("rst-convert", "--to", "conllu", "-o", tmp_path, path, status=1).stderr


@needs_corpora
@pytest.mark.parametrize("corpus", ["nld.rst.nldt", "spa.rst.rststb"])
def test_disrpts_own_files_come_back_byte_for_byte(corpus):
    path = CORPORA / "disrpt" / corpus / f"{corpus}_dev.rels"
    assert rsttools.write(rsttools.read(path), format="rels").strip() == path.read_text("utf-8").strip()


def test_what_follows_a_unit_and_depends_on_a_later_part_attaches_to_its_last_part(tmp_path):
    inner = "(NS:restatement (NN:same-unit (NS:circumstance (EDU c) (EDU d)) (EDU e)) (EDU f))"
    unit = f"(NN:same-unit (EDU a) (SN:condition (EDU b) {inner}))"
    (read,) = rsttools.read(saved(tmp_path, f"(NN:list {unit} (EDU g))"))
    satellites = {node.span: node.relation for node in read.require_tree().walk() if not node.nuclear}
    assert satellites == {(1, 1): "condition", (3, 3): "circumstance", (5, 5): "restatement"}


@pytest.mark.parametrize("label", ["adversative-antithesis", "antítesis", "unless"])
def test_a_satellite_that_disrpt_calls_a_contrast_stays_one(label):
    assert not is_multinuclear(label, "contrast") and is_multinuclear("contraste", "contrast")
