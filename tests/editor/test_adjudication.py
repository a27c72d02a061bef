from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.document import Document
from rsttools.core.tree import binarize
from rsttools.core.work import is_finished
from rsttools.editing.adjudication import Adjudication
from rsttools.editing.edits import edited
from rsttools.editing.forest import Forest
from rsttools.metrics.counts import count
from tests.editor.test_edits import drawn, make, tree
from tests.strategies import documents
from tests.support import CORPORA, needs_corpora


def settled(adjudication, side):
    """Taking one annotator's choice each time, in the order of the page."""
    document = adjudication.start()
    while True:
        forest = Forest(document)
        shape = forest.shape()
        disputed = adjudication.disputed_splits(forest, shape)
        waiting = [(edu, edu) for edu, same in enumerate(forest.boundaries) if same[0].author.is_model]
        waiting += [s for s in shape.spans if s in disputed or s in forest.relations and forest.relations[s].is_open]
        if not waiting:
            return document
        document = edited(document, adjudication.take, "cy", span=waiting[0], side=side).document


def relations_kept(first, second):
    forest = Forest(Adjudication(first, second, ("a", "b")).start())
    return sum(relation.is_checked for relation in forest.relations.values())


@st.composite
def annotations(draw):
    """Of one text of twelve words, whose last EDU takes the words that are left."""
    shape = draw(documents())
    words = [f"w{n}" for n in range(12)]
    starts = sorted(draw(st.permutations(range(1, 9)))[: len(shape.edus) - 1])
    edus = [" ".join(words[start:end]) for start, end in zip([0, *starts], [*starts, 12], strict=True)]
    binary = binarize(shape.tree)
    for node in binary.walk():
        node.relation = "span" if node.relation == "span" else "x"
    return Document.from_edus("doc", edus).with_tree(binary)


@settings(max_examples=60)
@given(annotations(), annotations())
def test_all_that_is_agreed_is_in_place_and_always_taking_one_side_gives_that_tree(first, second):
    assert relations_kept(first, second) == count(first, second).metrics["parseval.full"].matched
    for side, wanted in enumerate((first, second)):
        result = settled(Adjudication(first, second, ("a", "b")), side)
        assert (result.edus, binarize(result.tree)) == (wanted.edus, wanted.tree) and is_finished(result)


def test_a_heading_that_only_one_left_loose_is_a_disagreement():
    adjudication = Adjudication(tree("1 (NS:x 2 3)"), tree("(SN:y 1 (NS:x 2 3))"), ("a", "b"))
    assert [drawn(settled(adjudication, side)) for side in (0, 1)] == ["1 (NS:x 2 3)", "(SN:y 1 (NS:x 2 3))"]


def test_the_models_choice_is_no_annotators_and_a_mark_of_one_alone_is_unchecked():
    first = make(tree("(NS:x? (NS:y 1 2) 3)"), "add_signal", span=(0, 1), type="dm", subtype="dm", tokens=[(16, 19)])
    second = make(tree("(NS:x (NS:y 1 2) 3)"), "add_edge", span=(2, 2), target=(1, 1), label="z")
    start = Adjudication(first, replace(second, id="other"), ("a", "b")).start()
    assert drawn(start) == "(NN (NS:y 1 2) 3)"
    assert [mark.author.is_model for mark in (*start.signals, *start.secondary_edges)] == [True, True]


@needs_corpora
def test_rstmultis_agreed_relations_are_all_kept():
    folder = CORPORA / "eng.rstmulti/all"
    if not folder.exists():
        pytest.skip("needs RSTmulti")
    pairs = list(zip(*(rsttools.read(folder / name) for name in ("annotator1", "annotator2")), strict=True))
    assert sum(relations_kept(*pair) for pair in pairs) == 444
    for pair in pairs:
        assert binarize(settled(Adjudication(*pair, ("a", "b")), 1).tree) == binarize(pair[1].tree)


def test_an_unchecked_draft_is_never_scored_as_an_annotators_work():
    def saved(id, brackets):
        return replace(tree(brackets), id=id).with_origin(saved_by_editor=True)

    first = [saved("done", "(NS:x 1 2)"), saved("draft", "(NS:x? 1 2)")]
    second = [saved("done", "(NS:y 1 2)"), saved("draft", "(NS:x 1 2)")]
    with pytest.raises(rsttools.DataError, match="nobody has checked"):
        rsttools.evaluate(first, second)
    assert rsttools.evaluate(second, first, common=True)["parseval"]["full"]["f1"] == 0
