import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools import ConfigError, Document
from rsttools.core.document import Block, Boundary
from rsttools.core.tree import SPAN, fault
from rsttools.query.pruning import text_with_gaps
from tests.query.samples import EDUS, game, run
from tests.strategies import documents
from tests.support import CORPORA, document, needs_corpora, outline, read_one, shape, visible


def kept(**limits):
    return [EDUS.index(edu) + 1 for edu in rsttools.prune(game(), **limits).edus]


@pytest.mark.parametrize(
    "limits, expected",
    [
        ({"depth": 0}, [2, 4]),
        ({"depth": 1}, list(range(1, 10))),
        ({"words": 7}, [1, 2, 4]),
        ({"share": 0.3}, [1, 2, 4]),
        ({"share": 1}, list(range(1, 10))),
        ({"drop": "ELABORATION-*"}, [1, 2, 4, 8, 9]),
        ({"drop": ["joint-list", "evaluation-*"]}, [1, 2, 3, 4, 5]),
        ({"drop": "*"}, [2, 4]),
        ({"drop": "*concession", "words": 7}, [2, 3, 4]),
    ],
)
def test_limits(limits, expected):
    assert kept(**limits) == expected


@pytest.mark.parametrize(
    "label", ["contingency-condition", "attribution-negative", "Condition", "attribution-e", "unless"]
)
def test_a_condition_or_attribution_stays_whole_with_its_nucleus_or_goes_with_it(label):
    condition = "(NN:list (NS:detail (EDU if a file) (EDU that is old)) (EDU and a copy exist))"
    source = document(f"(NS:detail (SN:{label} (EDU if so) (EDU Go)) (NS:{label} (EDU Delete it) {condition}))")
    assert rsttools.prune(source, depth=0).text == "if so Go"
    for words in range(1, 15):
        assert rsttools.prune(source, words=words).text == "if so Go"
    assert rsttools.prune(source, depth=1) == rsttools.prune(source, words=15) == source
    assert rsttools.prune(source, drop=label).text == "Go Delete it"


@pytest.mark.parametrize(
    "paragraphs, expected",
    [((), "a … c d"), ({1}, "a\n\n… c d"), ({2}, "a …\n\nc d"), ({1, 2, 3}, "a\n\n…\n\nc\n\nd")],
)
def test_plain_text_marks_each_gap_where_it_is(paragraphs, expected):
    tree = document("(NN:list (NS:x (EDU a) (EDU b)) (NN:list (EDU c) (NS:x (EDU d) (EDU e))))").tree
    assert text_with_gaps(Document.from_edus("doc", "abcde", paragraphs).with_tree(tree), [0, 2, 3]) == expected


@pytest.mark.parametrize("lead_in", ["Never do these:", "Never do the following.", "Never"])
@pytest.mark.parametrize(
    "shape", ["(NN:list {0} (SN:x {1} {2}))", "(NN:list (NS:x {0} {1}) {2})", "(SN:y (NS:x {0} {1}) {2})"]
)
def test_a_list_never_stays_without_its_lead_in(shape, lead_in):
    items = "(NN:list (SN:y (EDU To save room,) (EDU delete it.)) (EDU Share it.))"
    tree = document(shape.format("(EDU Take care.)", f"(EDU {lead_in})", items))
    source = Document.from_edus("doc", tree.edus, {1, 2, 4}).with_tree(tree.tree)
    # In dis, only a colon shows that there is a list.
    source.blocks = [] if lead_in.endswith(":") else [Block("list", source.edu_offsets[2][0], len(source.text))]
    for limits in ({"depth": 0}, {"drop": "x"}, *({"words": words} for words in range(1, 14))):
        text = rsttools.prune(source, **limits).text
        assert lead_in in text or "it." not in text
        assert len(text.split()) <= max(limits.get("words", 99), len(rsttools.prune(source, words=1).text.split()))
    assert rsttools.prune(source, depth=0).edus[-3:] == [lead_in, "delete it.", "Share it."]


def test_no_word_is_cut_and_code_leaves_no_hole():
    tree = document("(NS:x (EDU a) (EDU b))").tree
    for text, expected in [("Use net.Socket", "Use net.Socket"), ("Use net—Socket", "Use net—")]:
        source = Document("doc", text, boundaries=[Boundary(0), Boundary(8)]).with_tree(tree)
        assert rsttools.prune(source, depth=0).text == expected
    source = read_one("Run:\n\n```\nmake\n```\n\nWait, please.", "markdown")
    source.boundaries = [Boundary(source.text.index(word)) for word in ("Run", "Wait", "please")]
    source.tree = document("(NN:list (EDU a) (NS:x (EDU b) (EDU c)))").tree
    assert rsttools.prune(source, depth=0).text == "Run:\n\nWait,"


def test_the_central_unit_is_kept_with_a_warning_if_it_is_over_budget():
    done = run("rst-prune", "--words", "1", "--to", "text", stdin=rsttools.write(game()))
    assert done.stdout == "the team, … played on.\n" and "4 words, more than the 1 allowed" in done.stderr


@pytest.mark.parametrize("limits", [{}, {"words": 0}, {"share": 30}, {"share": float("nan")}, {"depth": -1}])
def test_wrong_limits(limits):
    with pytest.raises(ConfigError):
        rsttools.prune(game(), **limits)


def test_the_other_layers_follow_the_text():
    source = rsttools.load().tokenize(game(genre="news"))
    second = source.paragraphs[0]
    source.blocks = [Block("paragraph", 0, second - 2), Block("quote", second, len(source.text), (3, 3))]
    source.tree.probability = 0.5
    short = rsttools.prune(source, drop="elaboration-*,attribution-*")
    assert short.text == "Although it rained, the team, played on.\n\nthat it was fine because it was close."
    assert (shape(short.tree), short.tree.probability, short.meta) == ("((1 (2 3)) 4)", 0.5, {"genre": "news"})
    assert [short.text[block.start : block.end] for block in short.blocks] == short.text.split("\n\n")
    for format in ("json", "conllu"):
        back = read_one(rsttools.write(short, format=format), format)
        assert (back.text, back.edus, back.tree, outline(back)) == (short.text, short.edus, short.tree, outline(short))
    assert source.edus == EDUS


def test_a_section_goes_with_its_heading_and_chinese_gets_no_spaces():
    source = document("(SN:heading (EDU Title) (EDU Body))")
    source.blocks = [Block("section", 0, 10), Block("heading", 0, 5), Block("paragraph", 6, 10)]
    assert rsttools.prune(source, depth=0).blocks == [Block("paragraph", 0, 4)]
    tree = document("(NN:same-unit (NS:x (EDU a) (EDU b)) (EDU c))").tree
    chinese = Document("zh", "我们（都）走", boundaries=[Boundary(0), Boundary(2), Boundary(5)]).with_tree(tree)
    assert rsttools.prune(chinese, depth=0).text == "我们走"


limits = st.fixed_dictionaries(
    {"words": st.integers(1, 12)}, optional={"depth": st.integers(0, 2), "drop": st.sampled_from(["list", "reason"])}
)


@settings(max_examples=100)
@given(documents(), limits)
def test_what_is_left_is_a_whole_tree(source, limits):
    numbered = Document.from_edus("doc", [f"{edu}{' x' * (edu % 3)}" for edu in range(len(source.edus))])
    short = rsttools.prune(numbered.with_tree(source.tree), **limits)
    left = {int(edu.split()[0]) for edu in short.edus}
    for node in source.tree.walk():
        alive = [child for child in node.children if left & set(range(child.first, child.last + 1))]
        if alive:
            assert any(child.nuclear for child in alive)
            assert all(child in alive for child in node.children if child.relation == "Same-Unit" and child.nuclear)
    for node in short.tree.walk():
        assert not fault(node) and len(node.children) != 1
        assert all((child.relation == SPAN) == (child.nuclear and not node.multinuclear) for child in node.children)
    assert len(short.text.split()) <= limits["words"] or short == rsttools.prune(short, drop="*")


@needs_corpora
@pytest.mark.parametrize("format", ["conllu", "rs4"])
def test_a_pruned_treebank_document_is_read_back(format):
    (source,) = rsttools.read(CORPORA / f"eng.gum/dev/{format}/GUM_whow_joke.{format}")
    short = rsttools.prune(source, share=0.5)
    assert 0.48 < len(short.text.split()) / len(source.text.split()) <= 0.5
    for output in (format, "json", "rsd"):
        back = read_one(rsttools.write(short, format=output), output)
        assert list(map(visible, back.edus)) == list(map(visible, short.edus))
        assert (back.tree, len(back.signals)) == (short.tree, len(short.signals))
