import itertools
import math
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rsttools.core.analysis import EXPECTED_TREE, Search
from rsttools.core.tree import Split, from_splits
from rsttools.decoding.beam_search import Option, depth_first_search, layerwise_beam_search
from rsttools.decoding.chart import Chart
from rsttools.decoding.constraints import compatible_subtrees
from rsttools.decoding.expected_tree import expected_tree
from rsttools.decoding.runners_up import runners_up
from rsttools.decoding.splits import Candidates, SplitMask, Splits
from rsttools.decoding.trees import best_trees, decoding_order
from rsttools.engines.features import LabelChoice
from rsttools.model_files.settings import ParserSettings
from rsttools.neural.heads.edu_encoder import Edus
from rsttools.neural.heads.parser import ParserHead, ParserScorer

LABELS = ["NS reason", "SN reason", "NN list"]


@cache
def all_trees(first, last):
    """Each as its (first, after, last) splits."""
    if first == last:
        return [()]
    return [
        ((first, after, last), *left, *right)
        for after in range(first, last)
        for left in all_trees(first, after)
        for right in all_trees(after + 1, last)
    ]


def random_parser(seed, splitter, count):
    torch.manual_seed(seed)
    classifier = "mlp" if splitter == "mlp" else "biaffine"
    settings = ParserSettings(document_size=4, hidden_size=8, splitter=splitter, classifier=classifier, decoder="beam")
    parser = ParserHead(settings, {"labels": LABELS}, 6).eval()
    for weight in parser.parameters():
        torch.nn.init.normal_(weight, std=0.4)
    return parser, Edus(torch.randn(2 * count, 6), np.arange(2 * count).reshape(-1, 2), np.zeros(count, int), [])


def chart_of(parser, edus, subtrees=()):
    return Chart(ParserScorer(parser, edus), LABELS, SplitMask(len(edus.spans), subtrees) if subtrees else None)


def parse(parser, edus, search, subtrees=()):
    chart = chart_of(parser, edus, subtrees)
    return best_trees(chart, [(0, len(edus.spans) - 1)], search, parser.settings.depth_first)[0]


def best_labelled(parser, edus, splits):
    scores = parser.classifier.bind(parser.edu_encoder([edus]))(Splits(*np.array(splits).T))
    labels = [LABELS[index].split() for index in scores.argmax(1)]
    chosen = {(first, last): Split(after, *label) for (first, after, last), label in zip(splits, labels, strict=True)}
    return from_splits(len(edus.spans), chosen)


@pytest.mark.parametrize("splitter", ["mlp", "pointer"])
@torch.no_grad()
def test_a_wide_beam_finds_the_tree_that_brute_force_finds(splitter):
    greedy_misses = 0
    for seed in range(8):
        parser, edus = random_parser(seed, splitter, 6)
        trees = [best_labelled(parser, edus, splits) for splits in all_trees(0, 5)]
        best = min(trees, key=lambda tree: parser.tree_loss([edus], [tree])[0])
        assert parse(parser, edus, Search("beam", len(trees))) == best
        greedy_misses += parse(parser, edus, Search("beam")) != best
    assert greedy_misses, "these scores are too easy to tell a beam from greedy search"


@torch.no_grad()
def test_a_narrow_beam_keeps_each_spans_best_options_by_split_and_label():
    for seed in range(8):
        parser, edus = random_parser(seed, "pointer", 12)
        chart = chart_of(parser, edus)
        narrow, wide = (chart.expand(chart.initial_state, [(0, 7), (8, 11)], width)[1] for width in (2, 99))
        assert [[o.split.after for o in options] for options in narrow] == [
            [o.split.after for o in options[:2]] for options in wide
        ]


def test_the_two_decoding_orders():
    def order(search):
        seen = []

        def halve(state, spans, width):
            seen.extend(spans)
            return state, [[Option(0.0, Split((first + last) // 2, "NN", "list"))] for first, last in spans]

        search(halve)
        return seen

    assert order(lambda halve: layerwise_beam_search(6, halve, None, 1)) == [(0, 5), (0, 2), (3, 5), (0, 1), (3, 4)]
    assert order(lambda halve: depth_first_search(6, halve, None)) == [(0, 5), (0, 2), (0, 1), (3, 5), (3, 4)]


def test_search_does_not_recurse():
    def peel(state, spans, width):
        return state, [[Option(-1.0, Split(first, "NN", "list"))] for first, _ in spans]

    assert len(layerwise_beam_search(20_000, peel, None, 3)) == 19_999


def test_scores_are_normalised_within_each_span():
    scores = torch.tensor([1.0, 2.0, 3.0, 500.0, 501.0])
    expected = torch.cat([scores[:3].log_softmax(0), scores[3:].log_softmax(0)])
    assert np.allclose(Candidates([(0, 3), (4, 6)]).log_softmax(scores.numpy()), expected)


@torch.no_grad()
def test_the_expected_tree_is_the_one_that_brute_force_finds():
    likeliest_misses = 0
    for seed in range(12):
        torch.manual_seed(seed)
        spans = [(first, last) for last in range(6) for first in range(last)]
        split = {span: torch.randn(span[1] - span[0]).softmax(0).tolist() for span in spans}
        label = {(a, after, b): (2 * torch.randn(3)).softmax(0) for a, b in spans for after in range(a, b)}
        probability = {tree: math.prod(split[a, b][after - a] for a, after, b in tree) for tree in all_trees(0, 5)}
        marginal = {span: torch.zeros(3) for span in spans}
        for tree in probability:
            for a, after, b in tree:
                marginal[a, b] += probability[tree] * label[a, after, b]
        gain = {node: marginal[node[0], node[2]][by_label.argmax()].item() for node, by_label in label.items()}
        best = max(sum(map(gain.get, tree)) for tree in probability)

        by_label = (
            lambda some, split=split: [list(enumerate(split[span], span[0])) for span in some],
            lambda nodes, label=label: torch.stack([label[node] for node in nodes]).numpy(),
        )
        found = {
            (a, choice.after, b): choice.probability for (a, b), choice in expected_tree([(0, 5)], *by_label, 0).items()
        }
        assert found == pytest.approx({node: gain[node] for node in found}, abs=1e-5)
        assert sum(found.values()) == pytest.approx(best, abs=2e-3)
        likeliest_misses += sum(map(gain.get, max(probability, key=probability.get))) < best - 0.01
        pruned = {(a, choice.after, b) for (a, b), choice in expected_tree([(0, 5)], *by_label, 0.9).items()}
        assert pruned in map(set, probability)
    assert likeliest_misses, "these scores are too easy to tell the two trees apart"


@pytest.mark.parametrize("floor", [0.2, 0.9])
def test_pruning_takes_no_probability_from_a_span_that_every_tree_has(floor):
    split = {(0, 4): {0: 0.1, 2: 0.9}, (0, 2): {0: 1.0}, (1, 4): {2: 1.0}, (1, 2): {1: 1.0}, (3, 4): {3: 1.0}}
    tree = expected_tree(
        [(0, 4)],
        lambda spans: [list(split[span].items()) for span in spans],
        lambda nodes: np.ones((len(nodes), 1)),
        floor,
    )
    assert [tree[span].probability for span in ((1, 2), (3, 4))] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    "splitter, search",
    [
        ("mlp", EXPECTED_TREE),
        ("mlp", Search("beam")),
        ("pointer", Search("beam", 4)),
        ("depth-first-pointer", Search("beam")),
    ],
)
@torch.no_grad()
def test_every_search_keeps_the_subtrees_that_it_is_given(splitter, search):
    subtrees, unaided = ((1, 8), (2, 4), (3, 4), (6, 7), (9, 10)), 0
    for seed in range(8):
        parser, edus = random_parser(seed, splitter, 12)
        assert {node.span for node in parse(parser, edus, search, subtrees).walk()}.issuperset(subtrees)
        unaided += {node.span for node in parse(parser, edus, search).walk()}.issuperset(subtrees)
    assert not unaided


@given(st.lists(st.tuples(st.sampled_from(all_trees(0, 6)), st.sets(st.integers(0, 5))), max_size=3))
def test_a_later_subtree_is_dropped_only_if_it_crosses_an_earlier_one(choices):
    tiers = [[tree[index][::2] for index in indexes] for tree, indexes in choices]
    wanted = set()
    for tier in tiers:
        wanted |= {(a, b) for a, b in tier if not any(a < c <= b < d or c < a <= d < b for c, d in wanted)}
    assert set(compatible_subtrees(7, *tiers)) == wanted - {(0, 6)}


@pytest.mark.parametrize("splitter", ["mlp", "pointer"])
@torch.no_grad()
def test_a_runner_up_is_another_label_or_another_split(splitter):
    kinds = set()
    for seed in range(8):
        parser, edus = random_parser(seed, splitter, 8)
        chart, nodes = chart_of(parser, edus), decoding_order(parse(parser, edus, Search("beam")), False)
        made = {(node.first, node.children[0].last, node.last): f"{node.nuclearity} {node.label}" for node in nodes}
        for node, second in zip(nodes, runners_up(chart, nodes), strict=True):
            kinds.add(second.in_doubt)
            assert second.span == node.span
            assert (second.split in made) == (second.in_doubt == "label")
            assert made.get(second.split) != second.label
    assert kinds == {"span", "label"}


@pytest.mark.parametrize("splitter", ["mlp", "pointer"])
@torch.no_grad()
def test_a_batchs_loss_is_the_sum_of_its_documents(splitter):
    parser, _ = random_parser(0, splitter, 2)
    documents = [random_parser(seed, splitter, count)[1] for seed, count in enumerate([3, 7, 2, 5])]
    documents[1].opens_paragraph[[0, 4]] = 1
    trees = [parse(parser, edus, Search("beam")) for edus in documents]
    for edus, outputs in zip(documents, itertools.cycle([range(len(LABELS)), range(len(LABELS))[::-1]])):
        edus.label_choice = LabelChoice(np.array(outputs), np.zeros(len(LABELS), np.float32))
        edus.treebank_embedding = torch.randn(6)
    alone = [parser.tree_loss([edus], [tree])[0] for edus, tree in zip(documents, trees, strict=True)]
    torch.testing.assert_close(parser.tree_loss(documents, trees)[0], sum(alone))
