"""The edits: a law for any sequence of them, and what each one keeps."""

import copy
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.authors import MODEL
from rsttools.core.document import Boundary, Document, Sentence, Token
from rsttools.core.signals import signals_by_relation
from rsttools.core.tree import binarize, fault, parts_of
from rsttools.core.work import as_models_work, is_finished
from rsttools.decoding.completion import Completion
from rsttools.editing.edits import EDITS, comments_in, edited, redraft
from rsttools.editing.forest import Forest, ImpossibleEdit, contains, named
from rsttools.editing.marks import owned_signals
from rsttools.editor.project import from_bytes, to_bytes
from rsttools.editor.saved_file import SavedFile
from rsttools.formats.reading import ReadOptions, read_all
from tests.strategies import documents
from tests.support import CASES, read_one

RELATIONS = [("x", "rst"), ("y", "rst"), ("z", "rst"), ("list", "multinuc"), ("seq", "multinuc")]
LABELS = ["NS x", "SN y", "NN list"]


class ArbitraryScorer:
    initial_state = None

    def split_logits(self, state, candidates):
        return None, 3 * np.sin(np.dot([5, 11, 17], candidates.splits))

    def label_logits(self, splits):
        return np.sin(np.outer(np.dot([3, 7, 13], splits), [1, 2, 3]))


def search(document, span, fixed):
    return Completion(ArbitraryScorer(), LABELS, [True] * 3, len(document.edus), []).subtree(span, fixed)


def make(document, name, with_model=False, **values):
    return edited(document, EDITS[name], "ada", search if with_model else None, **values).document


def loose(count):
    return Document.from_edus("doc", [f"w{n} and more." for n in range(count)]).with_relations(declared=RELATIONS)


def tree(text):
    """From the notation of `drawn`."""
    document, stack = loose(sum(word.strip("()").isdigit() for word in text.split())), [[]]
    forest = Forest(document)
    for word in text.replace("(", "( ").replace(")", " )").split():
        if word == "(":
            stack.append([])
        elif word != ")":
            stack[-1].append((int(word) - 1,) * 2 if word.isdigit() else word)
        else:
            name, *parts = stack.pop()
            nuclearity, _, label = name.rstrip("?").partition(":")
            for index, part in enumerate(parts[:-1]):
                forest.fix(span := (part[0], parts[-1][1]))
                forest.change(span, nuclearity=nuclearity, label=label, flat=index > 0)
                if name.endswith("?"):
                    forest.change(span, author=MODEL)
            stack[-1].append((parts[0][0], parts[-1][1]))
    return forest.to_document()


def drawn(document):
    """Such as `(NS:x 1 (NN:list? 2 3))`, where `?` marks what is unchecked."""

    def draw(node):
        if not node.children:
            return str(node.first + 1)
        name = f"{node.nuclearity[:2]}:{node.label}".replace(":unlabelled", "")
        return f"({name}{'?' if node.author.is_model else ''} {' '.join(map(draw, node.children))})"

    return " ".join(map(draw, parts_of(document.tree))) if document.tree else "no tree"


def random_edit(document, chance):
    forest = Forest(document)
    count, nodes = forest.edu_count, forest.shape().spans

    def span():
        return chance.choice(nodes) if chance.random() < 0.8 else tuple(sorted(chance.choices(range(count), k=2)))

    own, start = span(), chance.randrange(len(document.text))
    nuclearity, label = chance.choice([*LABELS, "NN seq", "NS z", "SN "]).split(" ")
    beside = [node for node in nodes if node[1] + 1 == own[0] or node[0] == own[1] + 1]
    target = chance.choice(beside) if beside and chance.random() < 0.7 else span()
    mark = {"kind": chance.choice(["signals", "edges"]), "index": chance.randrange(2)}
    signal = {"type": "lexical", "subtype": f"at{start}", "tokens": [(start, start + 1)]}
    edges = [{"span": edge.source, "target": edge.target} for edge in forest.edges]
    return chance.choice(
        [
            ("split_edu", {"offset": start}),
            ("merge_edus", {"after": chance.randrange(count)}),
            *((name, {"span": own}) for name in ("accept", "accept_all", "group", "detach")),
            *[("relabel", {"span": own, "label": label, "nuclearity": nuclearity})] * 3,
            ("move_split", {"span": own, "after": chance.randint(*own)}),
            *((name, {"span": own, "target": target}) for name in ("attach", "attach", "add_to_list")),
            ("comment", {"span": own, "text": chance.choice(["why?", ""])}),
            ("add_signal", {**chance.choice([{"span": own}, *edges]), **signal}),
            ("add_edge", {"span": own, "target": target, "label": "x"}),
            *((name, mark) for name in ("accept_mark", "remove_mark")),
            ("redraft", {}),
        ]
    )


def checked_relations(document):
    forest = Forest(document)
    parts = forest.shape().parts
    return {(*parts[span], *own[:2]) for span, own in forest.relations.items() if own.is_checked}


def said(result):
    found = re.findall(r"(\d+) (accepted relation|signal|secondary edge|comment)", result.notice)
    return sum((Counter({kind: int(number)}) for number, kind in found), Counter())


def assert_sides_stay(old, new, name, values, result):
    """A person's relation that the edit was not aimed at has the same text on each side, or the reply names it."""
    merged = range(*new.starts()[values["after"] :][:2]) if name == "merge_edus" else ()

    def sides(forest):
        starts, parts = forest.starts(), forest.shape().parts
        return {
            span: [set(range(starts[first], starts[last + 1])).difference(merged) for first, last in parts[span]]
            for span, own in forest.relations.items()
            if own.is_checked
        }

    shape, had = new.shape(), [(old.relations[span][:2], text) for span, text in sides(old).items()]
    aimed = [result.span] if name in ("accept", "relabel", "move_split", "attach", "group", "take") else []
    if name in ("accept_all", "relabel"):
        aimed += [span for span in new.relations if contains(values["span"], span)]
    if name in ("add_to_list", "relabel"):
        # The list's links: those that lead down to the new one, and those after it.
        own = new.relations[result.span][:2]
        aimed += [s for s, r in new.relations.items() if r[:2] == own and s[1] == result.span[1]]
    for span, text in sides(new).items():
        if span not in aimed and (new.relations[span][:2], text) not in had:
            places = [f"({named(node)})" for node in (span, shape.whole(span))]
            assert any(place in result.notice for place in places), (name, values, drawn(old.document), span)


def assert_laws(before, name, values, result):
    """Nothing goes unless the reply says so, and no choice of the model's becomes a person's unless it is aimed at."""
    old, new = Forest(before), Forest(result.document)
    assert_sides_stay(old, new, name, values, result)
    span = values.get("span")
    node = [span]
    if name == "relabel" and span in old.relations and old.relations[span].is_list:
        node += old.shape().links(old.shape().whole(span))
    is_named = name in ("relabel", "take")

    def work(forest, but=()):
        document = forest.document
        return {
            "accepted relation": Counter(r.label for s, r in forest.relations.items() if r.is_checked and s not in but),
            "signal": Counter(signal[2:5] for signal in document.signals),
            "secondary edge": Counter(edge.relation for edge in document.secondary_edges),
            "comment": Counter(line for comment in comments_in(document) for line in comment.split("\n")),
        }

    if name == "relabel" and span not in old.relations:
        # Its new label may replace that of the list that it was a part of.
        node = [link for link in old.relations if old.shape().is_flat(link) and span[0] < link[0] <= span[1]]
    had, has = work(old, node if is_named else ()), work(new)
    reworded = {"comment": name == "comment" and values["text"], "secondary edge": name == "add_edge"}
    for kind in had:
        if (gone := (had[kind] - has[kind]).total()) and not reworded.get(kind):
            assert said(result)[kind] >= (1 if kind == "comment" else gone), (kind, name, values, drawn(before))

    def models(forest):
        document = forest.document
        layers = {"signals": document.signals, "edges": document.secondary_edges}
        return {kind: sum(mark.author.is_model for mark in layer) for kind, layer in layers.items()}

    for kind, word in (("signals", "signal"), ("edges", "secondary edge")):
        aimed = name == "accept_mark" and values["kind"] == kind or name == f"add_{kind[:-1]}"
        assert models(old)[kind] - models(new)[kind] <= aimed + said(result)[word]

    made = [result.span] if name in ("accept", "attach", "add_to_list", "take") else []
    if name in ("relabel", "accept_all"):
        made = [inner for inner in new.relations if contains(span, inner)] if name == "accept_all" else [result.span]
    if name == "relabel" and result.span == span:
        made += [(part[0], span[1]) for part in old.shape().parts_in(span)[1:-1]] + node
    gained = work(new, made)["accepted relation"] - work(old)["accepted relation"]
    assert not gained or name == "relabel" and span not in old.relations and gained.keys() == {values["label"]}

    # A relation rests on its split and its two ends, and an EDU is known by its start.
    edus = {new.shape().parts[own][1][0] for own in made if own in new.relations}
    if made or name in ("accept_all", "merge_edus"):
        edus |= {edu for own in [result.span, *made] for edu in (own[0], own[1] + 1)}
    if name == "accept_all" or name == "relabel" and span not in old.relations:
        edus |= set(range(span[0], span[1] + 2))
    drafted = {boundary.offset for boundary in before.boundaries[1:] if boundary.author.is_model}
    assert {edu for edu, (b, *_) in enumerate(new.boundaries) if b.offset in drafted and not b.author.is_model} <= edus


def assert_exports_agree(document):
    """Each signal and secondary edge is read back once, on the relation that the editor shows it on."""
    if not document.signals and not document.secondary_edges:
        return
    forest = Forest(document)
    shown = Counter((owner, signal.target, signal.subtype) for owner, signal in owned_signals(forest, forest.shape()))
    for signal in document.signals:
        assert not signal.target or len(forest.edges_between(*signal[:2])) == 1
    for format in ("rs4", "rsd", "conllu"):
        back = read_one(
            rsttools.write(with_tokens(document) if format == "conllu" else document, format=format), format
        )
        marking = signals_by_relation(back.signals, binarize(back.tree))
        found = [(span, None, signal.subtype) for span, own in marking.items() for signal in own]
        found += [(*signal[:2], signal.subtype) for signal in back.signals if signal.target]
        assert Counter(found) == shown and len(back.signals) == shown.total(), (format, drawn(document))
        assert Counter(e[:3] for e in back.secondary_edges) == Counter(e[:3] for e in forest.edges), format


def with_tokens(document):
    """One sentence, whose words end at spaces and at the ends of EDUs."""
    words = [word for edu in document.edu_offsets for word in re.compile(r"\S+").finditer(document.text, *edu)]
    rows = [[str(number), word[0], *"_" * 8] for number, word in enumerate(words, 1)]
    tokens = [Token(*word.span(), [row]) for word, row in zip(words, rows, strict=True)]
    return replace(document, sentences=[Sentence([], rows, tokens)])


def marked(document, chance):
    """With secondary edges, and with signals that each have a subtype of their own."""
    for _ in range(10):
        span, target = chance.choices(Forest(document).shape().spans, k=2)
        signal = {"type": "lexical", "subtype": f"s{chance.getrandbits(40)}", "tokens": []}
        with suppress(ImpossibleEdit):
            if chance.random() < 0.3:
                document = make(document, "add_edge", span=span, target=target, label=chance.choice("yz"))
                signal["target"] = target
            document = make(document, "add_signal", span=span, **signal)
    return document


@settings(max_examples=60)
@given(documents(st.sampled_from(["a b", "c, d e", "蜜蜂飞"])), st.booleans(), st.booleans(), st.integers())
def test_any_edits_give_a_valid_forest_of_the_same_text_which_undo_restores(
    tmp_path_factory, start, is_draft, with_model, seed
):
    chance, document = random.Random(seed), start.with_relations(declared=RELATIONS)
    if is_draft and chance.random() < 0.5:
        document = edited(document.with_relations(tree=None), redraft, None, search).document
    document = marked(document, chance)
    if is_draft:
        document = as_models_work(document, but=())
    file = SavedFile(tmp_path_factory.mktemp("work") / "doc.json")
    file.begin(to_bytes(document), {})
    versions = [file.content]
    for _ in range(25):
        name, values = random_edit(document, chance)
        before = copy.deepcopy(document)
        try:
            reply = edited(document, EDITS[name], "ada", search if with_model else None, **values)
        except ImpossibleEdit:
            continue
        finally:
            assert to_bytes(document) == to_bytes(before)
        assert_laws(document, name, values, reply)
        result = reply.document
        if chance.random() < 0.3:
            assert_exports_agree(result)
        assert result.text == start.text and "".join(result.edus).replace(" ", "") == start.text.replace(" ", "")
        if result.tree:
            assert result.tree.span == (0, len(result.edus) - 1)
            assert not any(fault(node) or len(node.children) == 1 for node in result.tree.walk())
        # The model changes nothing that a person has checked, and checks nothing.
        assert checked_relations(result) == checked_relations(make(document, name, **values))
        content = to_bytes(result)
        assert to_bytes(from_bytes(content, file.path)) == content == to_bytes(Forest(result).to_document())
        file.edit(content)
        versions.append(content)
        document = result

    file = SavedFile(file.path)
    for version in reversed(versions[:-1]):
        file.undo()
        assert file.path.read_bytes() == version
    file = SavedFile(file.path)
    while file.undone:
        file.redo()
    assert file.path.read_bytes() == versions[-1]


@settings(max_examples=60)
@given(documents())
def test_opening_any_tree_keeps_it_as_it_is(document):
    assert Forest(document).to_document().tree == document.tree


@pytest.mark.parametrize(
    "before, name, values, after",
    [
        ("(NS:x 1 2)", "split_edu", {"offset": 3}, "(NS:x (NN? 1 2) 3)"),
        ("(NS:x (NS:y 1 2) 3)", "merge_edus", {"after": 0}, "(NS:x 1 2)"),
        ("(NS:x (NS:y 1 2) (NS:z 3 4))", "merge_edus", {"after": 1}, "(NS:x 1 (NS:z 2 3))"),
        ("(NS:x? (NS:y 1 2) (NS:z 3 4))", "merge_edus", {"after": 1}, "(NS:y 1 (NS:z 2 3))"),
        ("(NS:x (NS:y 1 2) (SN:z? 3 4))", "merge_edus", {"after": 1}, "(NS:x (NS:y 1 2) 3)"),
        ("(NN:seq? (SN:x 1 2) (NS:y? 3 4))", "merge_edus", {"after": 1}, "(NS:y? (SN:x 1 2) 3)"),
        ("(NN:seq? (SN:x? 1 2) (SN:y 3 4))", "merge_edus", {"after": 1}, "(SN:x? 1 (SN:y 2 3))"),
        ("(NN:list (NN:list 1 2) 3)", "add_to_list", {"span": (2, 2), "target": (0, 1)}, "(NN:list 1 2 3)"),
        ("(NN:list 1 2 3 4)", "merge_edus", {"after": 1}, "(NN:list 1 2 3)"),
        ("(NS:x 1 2) (SN:y 3 4)", "merge_edus", {"after": 1}, "(SN:y (NS:x 1 2) 3)"),
        ("(NS:x? 1 2)", "relabel", {"span": (0, 1), "label": "x", "nuclearity": "SN"}, "(SN:x 1 2)"),
        ("1 2 3", "relabel", {"span": (0, 2), "label": "list", "nuclearity": "NN"}, "(NN:list 1 2 3)"),
        ("(NN:list 1 2) 3", "relabel", {"span": (0, 2), "label": "list", "nuclearity": "NN"}, "(NN:list 1 2 3)"),
        ("(NN:list 1 2 3)", "relabel", {"span": (1, 2), "label": "seq", "nuclearity": "NN"}, "(NN:seq 1 2 3)"),
        (
            "(NN:list 1 2 3 4)",
            "relabel",
            {"span": (1, 2), "label": "x", "nuclearity": "NS"},
            "(NN:list 1 (NS:x 2 3) 4)",
        ),
        ("(NN:list? 1 (NN:list? 2 3))", "accept_all", {"span": (0, 2)}, "(NN:list 1 2 3)"),
        ("(NS:x? 1 (NS:y? 2 3))", "accept_all", {"span": (1, 2)}, "(NS:x? 1 (NS:y 2 3))"),
        ("(NS:x 1 (NS:y (SN:z 2 3) 4))", "move_split", {"span": (0, 3), "after": 1}, "(NS:x (NN 1 2) (NS:y 3 4))"),
        ("(NS:x 1 (NS:y (NS:z 2 3) 4))", "move_split", {"span": (0, 3), "after": 1}, "(NS:x (NN 1 2) (NN 3 4))"),
        ("(NN:list 1 2 3)", "group", {"span": (1, 2)}, "(NN:list 1 (NN:list 2 3))"),
        ("(NN:list 1 2 3)", "group", {"span": (0, 1)}, "(NN:list (NN:list 1 2) 3)"),
        ("(NN:list 1 2 3 4 5)", "group", {"span": (1, 3)}, "(NN:list 1 (NN:list 2 3 4) 5)"),
        ("(NS:x 1 (NS:y 2 3))", "group", {"span": (0, 1)}, "(NN (NN 1 2) 3)"),
        ("(NS:x (NS:y 1 2) 3)", "attach", {"span": (1, 1), "target": (2, 2)}, "(NS:x 1 (SN:y 2 3))"),
        ("(NS:x (NS:y 1 2) 3)", "attach", {"span": (2, 2), "target": (1, 1)}, "(NS:y 1 (NS:x 2 3))"),
        ("(NS:y 1 (NS:x 2 3))", "attach", {"span": (2, 2), "target": (0, 0)}, "(NS:x (NS:y 1 2) 3)"),
        ("(NS:y 1 (NS:x 2 3))", "attach", {"span": (2, 2), "target": (0, 2)}, "(NS:x (NS:y 1 2) 3)"),
        ("(NN:list 1 2 3 4)", "attach", {"span": (1, 1), "target": (2, 2)}, "(NN:list 1 (SN 2 3) 4)"),
        ("1 2 3", "attach", {"span": (2, 2), "target": (0, 0)}, "(NS (NN 1 2) 3)"),
        ("(NS:x (NN:list 1 2) 3)", "add_to_list", {"span": (2, 2), "target": (0, 1)}, "(NN:list 1 2 3)"),
        ("1 (NN:list? 2 3)", "add_to_list", {"span": (0, 0), "target": (2, 2)}, "(NN:list 1 (NN:list? 2 3))"),
        ("(NN:list (NS:x 1 2) 3)", "add_to_list", {"span": (1, 1), "target": (0, 2)}, "(NN:list 1 2 3)"),
        ("(NS:x (SN:y 1 2) 3)", "detach", {"span": (0, 0)}, "1 (NS:x 2 3)"),
        ("(NS:x (NS:y 1 2) 3)", "detach", {"span": (0, 1)}, "(NS:x (NN 1 2) 3)"),
        ("(NN:list 1 2 3 4)", "detach", {"span": (3, 3)}, "(NN:list 1 2 3) 4"),
        ("(NN:list 1 2 3 4 5)", "detach", {"span": (2, 2)}, "(NN:list 1 2) 3 (NN:list 4 5)"),
    ],
)
def test_what_an_edit_keeps(before, name, values, after):
    assert drawn(make(tree(before), name, **values)) == after


@pytest.mark.parametrize(
    "name, values, reason",
    [
        ("attach", {"span": (3, 3), "target": (0, 0)}, "would cross an accepted relation"),
        ("attach", {"span": (1, 2), "target": (1, 1)}, "cannot attach to itself"),
        ("add_to_list", {"span": (3, 3), "target": (1, 2)}, "no list at EDUs 2–3"),
        ("relabel", {"span": (1, 2), "label": "x", "nuclearity": "NN"}, "no multinuclear relation named x"),
        ("move_split", {"span": (1, 2), "after": 0}, "not inside EDUs 2–3"),
        ("split_edu", {"offset": 0}, "starts at this word already"),
        ("accept", {"span": (0, 9)}, "no such EDUs"),
    ],
)
def test_an_impossible_edit_says_why(name, values, reason):
    with pytest.raises(ImpossibleEdit, match=reason):
        make(tree("(SN:x 1 (NS:y 2 3)) 4"), name, **values)


def test_a_grouped_span_outlasts_later_searches_while_its_relation_stays_the_models():
    draft = make(loose(9), "redraft", with_model=True)
    span = next((first, first + 2) for first in range(7) if (first, first + 2) not in Forest(draft).relations)
    saved = to_bytes(make(draft, "group", with_model=True, span=span))
    redone = make(read_one(saved, "json"), "redraft", with_model=True)
    assert Forest(redone).relations[span].author.is_model and not checked_relations(redone)


def test_signals_and_edges_follow_their_relation_and_a_loss_is_counted():
    document = make(tree("(NS:x (NS:y 1 2) 3)"), "add_signal", span=(0, 1), type="dm", subtype="dm", tokens=[(16, 19)])
    document = make(document, "add_edge", span=(2, 2), target=(1, 1), label="z")
    document = make(make(document, "attach", span=(1, 1), target=(2, 2)), "split_edu", offset=3)
    assert drawn(document) == "(NS:x (NN? 1 2) (SN:y 3 4))"
    assert [document.signals[0].source, *document.secondary_edges[0][:2]] == [(2, 2), (3, 3), (2, 2)]
    losses = edited(document, EDITS["merge_edus"], after=2).losses
    assert losses == {"accepted relation": 1, "signal": 1, "secondary edge": 1}


def signalled(document, span, start, **more):
    return make(document, "add_signal", span=span, type="dm", subtype="dm", tokens=[(start, start + 3)], **more)


def test_a_multinuclear_relations_signal_is_on_its_later_nucleus():
    document = signalled(tree("(NS:x 1 (SN:y 2 3))"), (1, 2), 16)
    document = make(document, "relabel", span=(1, 2), label="list", nuclearity="NN")
    assert document.signals[0].source == (2, 2)
    document.signals = [document.signals[0]._replace(source=(1, 1))]
    assert_exports_agree(document)


def test_the_members_of_a_list_keep_their_signals():
    document = signalled(signalled(tree("(NN:list 1 2 3 4)"), (0, 3), 16), (1, 3), 29)
    assert [(s.source, s.tokens) for s in make(document, "attach", span=(1, 1), target=(0, 0)).signals] == [
        ((2, 2), ((29, 32),))
    ]
    assert make(document, "group", span=(1, 2)).signals[1].source == (2, 2)
    document = signalled(tree("(NN:list (NS:x 1 2) 3)"), (0, 2), 29)
    assert make(document, "add_to_list", span=(1, 1), target=(0, 2)).signals == document.signals


def test_marking_the_models_signal_accepts_it():
    draft = as_models_work(signalled(tree("(NS:x 1 2)"), (0, 1), 16), but=())
    accepted = signalled(draft, (0, 1), 16)
    assert [signal.author.checked_by for signal in accepted.signals] == ["ada"]
    with pytest.raises(ImpossibleEdit, match="already"):
        signalled(accepted, (0, 1), 16)


def test_two_nodes_have_one_edge_and_the_page_says_what_became_of_the_other():
    document = make(tree("(NS:x (NS:y 1 2) 3)"), "add_edge", span=(2, 2), target=(0, 0), label="y")
    assert "from y to z" in edited(document, EDITS["add_edge"], span=(2, 2), target=(0, 0), label="z").notice
    document = make(document, "add_edge", span=(2, 2), target=(1, 1), label="z")
    assert edited(document, EDITS["merge_edus"], after=0).losses["secondary edge"] == 1


@pytest.mark.parametrize(
    "name, values",
    [("merge_edus", {"after": 1}), ("attach", {"span": (1, 1), "target": (0, 0)}), ("detach", {"span": (1, 1)})],
)
def test_a_list_keeps_its_comment_when_its_first_member_goes(name, values):
    result = edited(make(tree("1 (NN:list 2 3 4)"), "comment", span=(1, 3), text="hm"), EDITS[name], **values)
    assert [(n.label, n.author.comment) for n in result.document.tree.walk() if n.author.comment] == [("list", "hm")]
    assert "comment" not in result.losses


def test_accepting_every_relation_finishes_a_draft_and_signs_it():
    unchecked = [Boundary(boundary.offset, 0, 0.9, MODEL) for boundary in loose(5).boundaries]
    document = make(loose(5).with_boundaries(unchecked), "redraft", with_model=True)
    for span in Forest(document).relations:
        assert not is_finished(document)
        document = make(document, "accept", span=span)
    inner = [node for node in document.tree.walk() if node.children]
    assert is_finished(document)
    assert {(item.author.checked_by, item.probability) for item in [*inner, *document.boundaries]} == {("ada", None)}


def test_an_edu_may_start_inside_a_token_unless_that_has_annotation():
    document = read_one("# text = 蜜蜂飞 了\n1\t蜜蜂飞" + "\t_" * 7 + "\tSeg=B-seg\n2\t了" + "\t_" * 8 + "\n", "conllu")
    cut = read_one(to_bytes(make(document, "split_edu", offset=2)), "json")
    assert cut.edus == ["蜜蜂", "飞 了"]
    assert [row[:2] for row in cut.sentences[0].rows] == [["1", "蜜蜂"], ["2", "飞"], ["3", "了"]]
    document.sentences[0].rows[0][3] = "NOUN"
    with pytest.raises(ImpossibleEdit, match="one token with annotation"):
        make(document, "split_edu", offset=2)


def test_a_relation_that_skips_loose_edus_is_kept():
    (document,) = read_all([CASES / "rs3/half-done.rs3"], ReadOptions(keep_structure=True))
    assert ":list" in drawn(make(document, "redraft", with_model=True)).replace(":list?", "")


@pytest.mark.parametrize(
    "before, span, name, values",
    [
        ("(NN:list? 1 (NN:list? 2 3))", (1, 2), "accept_all", {"span": (0, 2)}),
        ("1 (NN:list 2 3)", (1, 2), "add_to_list", {"span": (0, 0), "target": (1, 2)}),
        ("(NN:list 1 2) 3", (0, 1), "add_to_list", {"span": (2, 2), "target": (0, 1)}),
    ],
)
def test_a_comment_changes_no_shape_and_moves_to_the_list(before, span, name, values):
    result = edited(make(tree(before), "comment", span=span, text="hm"), EDITS[name], **values)
    assert (drawn(result.document), result.document.tree.author.comment) == ("(NN:list 1 2 3)", "hm")
    assert not result.losses


def test_comments_that_are_joined_are_not_counted_as_lost():
    document = tree("(NS:x? 1 2)")
    for span, text in [((0, 0), "left"), ((1, 1), "right"), ((0, 1), "relation")]:
        document = make(document, "comment", span=span, text=text)
    assert edited(document, EDITS["merge_edus"], after=0).losses == {"comment": 1}


def test_the_model_leaves_an_unchecked_relation_that_a_person_builds_on():
    draft = tree("(NS:z? (NN:seq? 1 2) 3)")
    longer = make(draft, "add_to_list", True, span=(2, 2), target=(0, 1))
    assert drawn(longer) == "(NN:seq? 1 (NN:seq 2 3))"
    assert drawn(make(longer, "accept", span=(0, 2))) == "(NN:seq 1 2 3)"
    signal = {"type": "dm", "subtype": "dm", "tokens": [(16, 19)]}
    for noted in (make(draft, "comment", span=(0, 1), text="hm"), make(draft, "add_signal", span=(0, 1), **signal)):
        assert drawn(make(noted, "attach", True, span=(2, 2), target=(1, 1))) == "(NN:seq? 1 (NS 2 3))"


def test_attaching_to_a_unit_further_off_names_the_nucleus():
    result = edited(tree("(NN:list 1 2) 3"), EDITS["attach"], span=(2, 2), target=(0, 0))
    assert "all of EDUs 1–2" in result.notice


def test_a_merge_names_the_accepted_relation_that_has_to_grow():
    result = edited(tree("(SN:x 1 2) (NS:y 3 4)"), EDITS["merge_edus"], after=1)
    assert result.notice == "Still accepted, but now over other text: x (EDUs 1–3)."
    assert not edited(tree("(SN:x 1 2) (NS:y? 3 4)"), EDITS["merge_edus"], after=1).notice


@pytest.mark.parametrize(
    "before, name, span",
    [
        ("(NN:list? (NN:list? 1 2) 3)", "accept_all", (0, 2)),
        ("(NN:list? (NN:list 1 2) 3)", "accept", (0, 2)),
        ("(NN:list (NN:list? 1 2) 3)", "accept", (0, 1)),
    ],
)
def test_a_list_that_starts_another_stays_nested_and_the_page_says_so(before, name, span):
    result = edited(tree(before), EDITS[name], span=span)
    assert drawn(result.document) == "(NN:list (NN:list 1 2) 3)"
    assert "EDUs 1–2 stay a list inside a list" in result.notice


def test_whoever_moves_an_accepted_relation_signs_it():
    assert make(tree("(NS:x 1 (NS:y 2 3))"), "move_split", span=(0, 2), after=1).tree.author.checked_by == "ada"


def test_a_merged_edu_of_a_treebank_names_who_merged_it():
    merged = make(tree("(NS:x 1 (NS:y 2 3))"), "merge_edus", after=1)
    assert [boundary.author.checked_by for boundary in merged.boundaries] == [None, "ada"]
