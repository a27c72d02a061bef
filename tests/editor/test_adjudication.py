import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.authors import Author
from rsttools.core.document import Boundary, Document
from rsttools.core.tree import Node
from rsttools.core.work import as_models_work, is_finished
from rsttools.editing.adjudication import Adjudication, disputed_marks
from rsttools.editing.edits import EDITS, comments_in, edited
from rsttools.editing.forest import Forest, ImpossibleEdit
from rsttools.metrics.counts import count
from tests.editor.test_edits import (
    RELATIONS,
    assert_exports_agree,
    assert_laws,
    drawn,
    make,
    marked,
    random_edit,
    said,
    signalled,
    tree,
)
from tests.editor.test_server import saved
from tests.strategies import documents
from tests.support import CORPORA, needs_corpora


def unsettled(forest):
    """In the order of the page."""
    waiting = [(edu, edu) for edu, same in enumerate(forest.boundaries) if same[0].author.is_disputed]
    relations = ((span, forest.relations.get(span)) for span in forest.shape().spans)
    waiting += [span for span, own in relations if own and (own.is_open or own.author.is_disputed)]
    return waiting or [span for span in forest.shape().spans if disputed_marks(forest, span)]


def settled(adjudication, side):
    """Taking one annotator's choice each time."""
    document = adjudication.start()
    for _ in range(4 * len(document.boundaries)):
        waiting = unsettled(Forest(document))
        if not waiting:
            return document
        document = adjudication.edited(document, adjudication.take, "cy", span=waiting[0], side=side).document
    pytest.fail(f"{document.id}: {waiting[0]} is never settled in {drawn(document)}")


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
    for node in shape.tree.walk():
        node.relation = "span" if node.relation == "span" else "x"
    return Document.from_edus("doc", edus).with_tree(shape.tree)


@settings(max_examples=60)
@given(annotations(), annotations())
def test_all_that_is_agreed_is_in_place_and_always_taking_one_side_gives_that_tree(first, second):
    assert relations_kept(first, second) == count(first, second).metrics["parseval.full"].matched
    for side, wanted in enumerate((first, second)):
        result = settled(Adjudication(first, second, ("a", "b")), side)
        assert (result.edus, result.tree) == (wanted.edus, wanted.tree) and is_finished(result)


def cut_in_two(offset):
    parts = [Node(edu, edu, nuclear=True, relation="x") for edu in (0, 1)]
    document = Document("doc", " ".join(f"w{n}" for n in range(12)), boundaries=[Boundary(0), Boundary(offset)])
    return document.with_relations(tree=Node(0, 1, parts, nuclear=True, relation="span"))


@settings(max_examples=60)
@example(cut_in_two(6), cut_in_two(3), 193)  # Moving the boundary brings two edges to the same ends.
@given(annotations(), annotations(), st.integers())
def test_the_laws_hold_in_an_adjudication_and_each_annotators_mark_is_shown_or_reported(first, second, seed):
    chance = random.Random(seed)
    second = chance.choice([first, second])
    first, second = (marked(own.with_relations(declared=RELATIONS), chance) for own in (first, second))
    if chance.random() < 0.3:
        first = as_models_work(first, but=["signals"])
    adjudication = Adjudication(first, second, ("a", "b"))
    document, reported, shown, edges = adjudication.start(), Counter(), set(), set()
    for _ in range(60):
        forest, starts = Forest(document), Forest(document).starts()
        shown |= {signal.subtype for signal in document.signals}
        edges |= {tuple((starts[a], starts[b + 1]) for a, b in edge[:2]) for edge in document.secondary_edges}
        if is_finished(document) or chance.random() < 0.2:
            assert_exports_agree(document)
        if is_finished(document):
            assert len({s.subtype for s in first.signals + second.signals} - shown) <= reported["signal"]
            given = {key[:2] for side in adjudication.sides for key, mark in side.marks.items() if key[2] in ("y", "z")}
            assert len(given - edges) <= reported["secondary edge"]
            return
        waiting = unsettled(forest) or [(0, forest.edu_count - 1)]
        name, values = "take", {"span": waiting[0], "side": chance.randrange(2)}
        if waiting[0] in forest.relations and chance.random() < 0.5:
            typed = "relabel", {"span": waiting[0], "label": "list", "nuclearity": "NN"}
            name, values = chance.choice([typed, random_edit(document, chance)])
        with suppress(ImpossibleEdit):
            edit = EDITS.get(name if unsettled(forest) else "accept_all", adjudication.take)
            values = values if unsettled(forest) else {"span": waiting[0]}
            result = adjudication.edited(document, edit, "cy", **values)
            assert_laws(document, edit.__name__, values, result)
            document, reported = result.document, reported + said(result)


def test_a_typed_label_keeps_the_signals_of_both_and_disputes_those_of_one():
    first = signalled(signalled(tree("(NS:x 1 2)"), (0, 1), 16), (0, 1), 3)
    adjudication = Adjudication(first, signalled(tree("(NS:y 1 2)"), (0, 1), 16), ("a", "b"))
    typed = adjudication.edited(adjudication.start(), EDITS["relabel"], span=(0, 1), label="z", nuclearity="SN")
    assert [(signal.source, signal.author) for signal in typed.document.signals] == [
        ((0, 0), Author(checked_by="a", is_disputed=True)),
        ((0, 0), Author(checked_by="a and b")),
    ]
    taken = adjudication.edited(adjudication.start(), adjudication.take, span=(0, 1), side=1)
    assert len(taken.document.signals) == 1 and "leaves out 1 signal" in taken.notice
    assert taken.document.signals[0].author == Author(checked_by="b")


def test_an_annotator_keeps_their_name_beside_a_nameless_one():
    named = edited(tree("(NS:x? 1 2)"), EDITS["accept_all"], "bo", span=(0, 1)).document
    assert [side.name for side in Adjudication(tree("(NS:y? 1 2)"), named, ("a", "b")).sides] == ["a", "bo"]


def test_exporting_a_finished_tree_warns_of_the_models_signals(caplog):
    document = as_models_work(signalled(AGREED, (0, 1), 16), but=["EDUs", "relations"])
    for format, warns in (("dis", False), ("rs4", True)):
        rsttools.write(document.with_origin(saved_by_editor=True), format=format)
        assert ("nobody has checked 1 of the model's signals" in caplog.text) == warns


def test_a_heading_that_only_one_left_loose_is_a_disagreement():
    adjudication = Adjudication(tree("1 (NS:x 2 3)"), tree("(SN:y 1 (NS:x 2 3))"), ("a", "b"))
    assert [drawn(settled(adjudication, side)) for side in (0, 1)] == ["1 (NS:x 2 3)", "(SN:y 1 (NS:x 2 3))"]


def test_the_models_choice_is_no_annotators_and_a_mark_of_one_alone_is_disputed():
    first = make(tree("(NS:x? (NS:y 1 2) 3)"), "add_signal", span=(0, 1), type="dm", subtype="dm", tokens=[(16, 19)])
    second = make(tree("(NS:x (NS:y 1 2) 3)"), "add_edge", span=(2, 2), target=(1, 1), label="z")
    start = Adjudication(first, replace(second, id="other"), ("a", "b")).start()
    assert drawn(start) == "(NN (NS:y 1 2) 3)"
    assert [mark.author for mark in (*start.signals, *start.secondary_edges)] == [
        Author(checked_by=name, is_disputed=True) for name in "ab"
    ]


@needs_corpora
def test_rstmultis_agreed_relations_are_all_kept():
    folder = CORPORA / "eng.rstmulti/all"
    if not folder.exists():
        pytest.skip("needs RSTmulti")
    pairs = list(zip(*(rsttools.read(folder / name) for name in ("annotator1", "annotator2")), strict=True))
    assert sum(relations_kept(*pair) for pair in pairs) == 444
    for pair in pairs:
        assert settled(Adjudication(*pair, ("a", "b")), 1).tree == pair[1].tree


def test_an_unchecked_draft_is_never_scored_as_an_annotators_work():
    def saved(id, brackets):
        return replace(tree(brackets), id=id).with_origin(saved_by_editor=True)

    first = [saved("done", "(NS:x 1 2)"), saved("draft", "(NS:x? 1 2)")]
    second = [saved("done", "(NS:y 1 2)"), saved("draft", "(NS:x 1 2)")]
    with pytest.raises(rsttools.DataError, match="nobody has checked"):
        rsttools.evaluate(first, second)
    assert rsttools.evaluate(second, first, common=True)["parseval"]["full"]["f1"] == 0


def opened(start_editor, tmp_path, first, second):
    for name, document in (("a", first), ("b", second)):
        rsttools.write(document, tmp_path / name / "doc.json")
    client = start_editor("--adjudicate", tmp_path / "a", tmp_path / "b", "-o", tmp_path / "final")
    client.sides = client.open()["sides"]
    return client


AGREED = tree("(NS:x (NS:y 1 2) 3)")


@pytest.mark.parametrize(
    "first, second, span, status",
    [
        (signalled(AGREED, (0, 1), 16), AGREED, (0, 1), "Signals and edges to settle: 1"),
        (
            AGREED,
            make(AGREED, "add_edge", span=(2, 2), target=(1, 1), label="z"),
            (2, 2),
            "Signals and edges to settle: 1",
        ),
        (tree("(NN:list 1 2 3)"), tree("(NN:list 1 (NN:list 2 3))"), (1, 2), "1 of 2 relations left"),
        (tree("(NN:list 1 (NN:list 2 3 4))"), tree("(NN:list 1 2 3 4)"), (1, 3), "1 of 3 relations left"),
    ],
)
def test_any_difference_keeps_the_file_unfinished_until_one_key_settles_it(
    start_editor, tmp_path, caplog, first, second, span, status
):
    client, path = opened(start_editor, tmp_path, first, second), tmp_path / "final/doc.json"
    assert client.state["status"] == status and '"model"' not in path.read_text()
    for format in ("rs4", "csv", "svg"):
        rsttools.write(saved(path), format=format)
        assert f"not finished, which {format} cannot say: some differences" in caplog.text
    assert len(client.choices(*span)["sides"]) == 2 and not client.choices(0, len(first.edus) - 1)["sides"]
    for side, wanted in enumerate((first, second)):
        notice = client.edit("take", span=span, side=side)["notice"]
        assert bool(notice) == (wanted is AGREED) and client.state["status"] == "Finished"
        assert rsttools.write(saved(path), format="rs4") == rsttools.write(wanted, format="rs4")
        assert saved(path).tree.author.checked_by == "a and b"
        client.change("undo")


def test_one_label_with_two_splits_is_disputed_and_takes_the_signals_of_the_side_that_is_taken():
    first, second = signalled(tree("(NS:x 1 (NS:y 2 3))"), (0, 2), 16), signalled(AGREED, (0, 2), 29)
    adjudication = Adjudication(first, second, ("a", "b"))
    assert adjudication.start().tree.author.is_disputed and adjudication.start().tree.label == "x"
    taken = adjudication.edited(adjudication.start(), adjudication.take, "cy", span=(0, 2), side=1).document
    assert taken.signals == second.signals and taken.tree.author == Author(checked_by="cy")


def test_every_comment_is_there_from_the_start_under_its_annotators_own_name():
    def commented(brackets, name, span):
        document = edited(tree(brackets), EDITS["accept_all"], name, span=(0, 2)).document
        for own in ((1, 1), span, (0, 2)):
            document = make(document, "comment", span=own, text=f"on {own}")
        return document

    first, second = commented("(NS:x? (NS:y? 1 2) 3)", "ann", (0, 1)), commented("(NS:z? 1 (NS:y? 2 3))", "bo", (1, 2))
    adjudication = Adjudication(first, second, ("a", "b"))
    root, own = "ann: on (0, 2)\nbo: on (0, 2)", "ann: on (1, 1)\nbo: on (1, 1)"
    anns = "ann, on the span from here to “and more. w1 and more.”: on (0, 1)"
    bos = "bo, on the span from here to “and more. w2 and more.”: on (1, 2)"
    assert comments_in(adjudication.start()) == [root, anns, f"{own}\n{bos}"]
    assert comments_in(settled(adjudication, 0)) == [root, "ann: on (0, 1)", f"{own}\n{bos}"]
    assert comments_in(settled(adjudication, 1)) == [root, anns, "bo: on (1, 2)", own]


@pytest.mark.parametrize(
    "name, values, label, starts",
    [
        ("take", {"span": (2, 2), "side": 0}, "y", [16]),
        ("take", {"span": (2, 2), "side": 1}, "z", [29]),
        ("accept_mark", {"kind": "edges", "index": 1}, "z", [29]),
        ("remove_mark", {"kind": "edges", "index": 0}, "z", [29]),
        ("add_edge", {"span": (2, 2), "target": (1, 1), "label": "x"}, "x", [16, 29]),
    ],
)
def test_of_two_edges_with_the_same_ends_one_stays_with_its_own_signals(name, values, label, starts):
    sides = [
        signalled(make(AGREED, "add_edge", span=(2, 2), target=(1, 1), label=own), (2, 2), start, target=(1, 1))
        for own, start in (("y", 16), ("z", 29))
    ]
    adjudication = Adjudication(*sides, ("a", "b"))
    assert 'id="3-2-2"' in rsttools.write(adjudication.start(), format="rs4")
    result = adjudication.edited(adjudication.start(), EDITS.get(name, adjudication.take), "cy", **values)
    assert [edge.relation for edge in result.document.secondary_edges] == [label]
    assert [signal.tokens[0][0] for signal in result.document.signals] == starts
    assert said(result) == Counter({"secondary edge": 1, "signal": 2 - len(starts)})


def test_a_side_with_no_relation_cannot_be_taken_where_the_tree_needs_one():
    adjudication = Adjudication(tree("(NS:x 1 2)"), make(tree("(NS:x 1 2)"), "split_edu", offset=3), ("a", "b"))
    document = edited(adjudication.start(), adjudication.take, span=(1, 1), side=1).document
    with pytest.raises(ImpossibleEdit, match="needs a relation here, and a has none"):
        edited(document, adjudication.take, span=(0, 1), side=0)


def test_a_boundary_that_neither_annotator_checked_stays_the_models():
    draft = as_models_work(tree("(NS:x 1 2)"), but=())
    assert all(boundary.author.is_model for boundary in Adjudication(draft, draft, ("a", "b")).start().boundaries)
