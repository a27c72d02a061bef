import pytest

import rsttools
from rsttools.core.errors import DataError
from rsttools.core.tree import binarize
from tests.support import CASES, document, read_items, read_one, run, shape

LEAVES = "( Nucleus (leaf 1) (rel2par span) (text _!a_!) ) ( Satellite (leaf 2) (rel2par reason) (text _!b_!) )"


def test_treebank_style():
    path = CASES / "dis/treebank-style.out.dis"
    (read,) = rsttools.read(path)
    assert (read.id, len(read.edus), read.edus[2]) == ("treebank-style", 5, "costs fell :)")
    assert read.edus[-1] == "leaving the owners short of space."
    assert shape(binarize(read.tree)) == "((1 (2 (3 4))) 5)"
    coarse = read_one(run("rst-convert", "--to", "dis", "--labels", "coarse", path).stdout)
    assert {node.relation for node in coarse.tree.walk()} == {"span", "Background", "Joint", "Cause"}


def test_a_paragraph_mark_parts_paragraphs():
    read = read_one(f"( Root (span 1 2) {LEAVES.replace('a_!', 'a<P>_!')} )")
    assert (read.text, read.paragraphs) == ("a\n\nb", [3])


def test_the_other_delimiter():
    assert next(rsttools.read(CASES / "dis/other-delimiter.dis")).edus == ["We stayed in", "because it rained ."]


def test_our_layout():
    assert rsttools.write(document("(NS:reason (EDU a) (EDU b))")) == (
        "( Root (span 1 2)\n"
        "  ( Nucleus (leaf 1) (rel2par span) (text _!a_!) )\n"
        "  ( Satellite (leaf 2) (rel2par reason) (text _!b_!) )\n"
        ")\n"
    )
    assert rsttools.write(document("(EDU a)")) == "( Root (leaf 1) (text _!a_!) )\n"


def test_a_broken_tree_does_not_swallow_the_next():
    whole = f"( Root (span 1 2) {LEAVES} )\n"
    first, second = read_items(whole[:-3] + "\n" + whole)
    assert "input:1: the tree is cut short" in str(first)
    assert second.edus == ["a", "b"]


@pytest.mark.parametrize(
    "content, message",
    [
        (f"( Root (span 1 3) {LEAVES.replace('leaf 2', 'leaf 3')} )", "starts at EDU 3, but EDU 2 comes next"),
        (f"( Root (span 1 2) {LEAVES.replace('leaf 2', 'leaf 1')} )", "starts at EDU 1, but EDU 2 comes next"),
        ("( Root (span 1 1) )", "no children"),
        (f"( Root (span 1 2) {LEAVES.replace('Nucleus', 'Satellite')} )", "no nucleus"),
        (f"( Root (span 1 2) {LEAVES} ) stray", "found 'stray'|not closed"),
        ("( Root (leaf 1) (text _! _!) )", "empty"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(DataError, match=message):
        raise read_items(content, "dis")[-1]


@pytest.mark.parametrize("inner, root", [("1 2", "1 4"), ("2 2", "1 3"), ("0 9", "7 3")])
def test_wrong_span_numbers_are_repaired(inner, root, caplog):
    third = "( Satellite (leaf 3) (rel2par means) (text _!c_!) )"
    read = read_one(f"( Root (span {root})\n( Nucleus (span {inner}) (rel2par span) {LEAVES} )\n{third} )")
    assert read.tree == document("(NS:means (NS:reason (EDU a) (EDU b)) (EDU c))").tree
    (warning,) = caplog.messages
    assert "repaired: corrected (span " in warning


def test_an_excerpt_is_numbered_from_one(caplog):
    (read,) = rsttools.read(CASES / "dis/excerpt.dis")
    assert (shape(read.tree), read.edus[0]) == ("(1 (2 3))", "The baker said")
    (warning,) = caplog.messages
    assert warning.endswith("excerpt.dis:1: repaired: numbered the leaves from 1, not from 41")


def test_a_tree_of_one_edu_has_an_empty_label():
    assert document("(EDU a)").tree.label == ""
