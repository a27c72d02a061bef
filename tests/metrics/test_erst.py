from dataclasses import replace

import rsttools
from rsttools.core.document import SecondaryEdge, Signal
from rsttools.metrics.counts import ASPECTS
from rsttools.render import scores as tables
from tests.support import document

TREE = "(NS:reason (NNN:list (EDU We ran) (EDU and hid) (EDU or slept ,)) (EDU since it did n't stop))"


def annotated(signals, edges=(), tree=TREE, id="doc"):
    made = replace(document(tree), id=id).with_relations(secondary_edges=[SecondaryEdge(*edge) for edge in edges])
    for edu, kind, words in signals:
        tokens = tuple((made.text.index(word), made.text.index(word) + len(word)) for word in words.split())
        made.signals.append(Signal((edu, edu), None, kind, kind, tokens))
    return made


def counts(score):
    return score["matched"], score["gold"], score["predicted"]


def test_signals_by_hand():
    gold = annotated([(1, "dm", "and"), (3, "dm", "since"), (3, "lexical", "stop"), (3, "lexical", "it")])
    predicted = annotated([(2, "dm", "and"), (3, "dm", "since"), (3, "lexical", "did"), (2, "orphan", "or")])
    report = rsttools.evaluate(gold, predicted)
    assert {name: counts(score) for name, score in report["signals"].items()} == {
        "connectives": (2, 2, 3),
        "markers": (1, 2, 2),
        "type": (2, 4, 4),
        "tokens": (1, 4, 4),
    }
    assert "lexical 66.67 0.00 2 1" in " ".join(tables.text(report, ["signal"]).split())
    assert "secondary_edges" not in report


def test_signals_match_across_tokenisation_and_binarisation():
    gold = annotated([(1, "dm", "and"), (2, "dm", "or"), (3, "lexical", "did n't")])
    predicted = annotated(
        [(1, "dm", "and"), (2, "dm", "or"), (3, "lexical", "didn't")], tree=TREE.replace(" n't", "n't")
    )
    assert counts(rsttools.evaluate(gold, rsttools.convert(predicted, binarize=True))["signals"]["tokens"]) == (3, 3, 3)


def test_secondary_edges_by_hand():
    a, b, c, d = ((edu, edu) for edu in range(4))
    gold = annotated([], [(a, b, "cause"), (b, c, "cause"), (c, d, "cause"), (a, c, "cause"), (a, d, "cause")])
    predicted = annotated([], [(a, b, "cause"), (c, b, "cause"), (c, d, "result"), (a, c, "result"), (b, d, "cause")])
    edges = rsttools.evaluate(gold, predicted)["secondary_edges"]
    assert [edges[aspect]["matched"] for aspect in ASPECTS] == [4, 3, 2, 1]


def test_they_are_scored_in_every_document_or_in_none():
    gold = [annotated([(3, "dm", "since")], id=id) for id in "ab"]
    bare = [annotated([], id=id) for id in "ab"]
    assert counts(rsttools.evaluate(gold, [gold[0], bare[1]])["signals"]["markers"]) == (1, 2, 1)
    assert "signals" not in rsttools.evaluate(gold, bare)
