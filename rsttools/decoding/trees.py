"""From a chart to trees, by the search that was asked for."""

from collections.abc import Sequence

import numpy as np

from rsttools.core.analysis import Search
from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, Span, Split, from_splits
from rsttools.decoding.beam_search import depth_first_search, layerwise_beam_search
from rsttools.decoding.chart import Chart
from rsttools.decoding.expected_tree import expected_tree

# Less likely relations are left out of a node's distribution. That keeps it to a few entries, and keeps what label
# smoothing gives every relation from swelling the rare ones' counts. Both figures were chosen on GUM dev.
_LEAST_KEPT_PROBABILITY = 0.02
_TEMPERATURE = 1.1


def best_trees(chart: Chart, documents: Sequence[Span], search: Search, depth_first: bool = False) -> list[Node]:
    """A tree for each document of the chart. Only the expected tree takes more than one at once."""
    splits = _search(chart, documents, search, depth_first)
    by_label = chart.label_probabilities([(first, split.after, last) for (first, last), split in splits.items()])
    distributions = relation_distributions(by_label, chart.labels)
    starts = np.repeat([first for first, _ in documents], [last + 1 - first for first, last in documents]).tolist()
    own: dict[int, dict[Span, Split]] = {first: {} for first, _ in documents}
    for ((first, last), split), distribution in zip(splits.items(), distributions, strict=True):
        start = starts[first]
        own[start][first - start, last - start] = Split(split.after - start, *split[1:4], distribution)
    return [from_splits(last + 1 - first, own[first]) for first, last in documents]


def _search(chart: Chart, documents: Sequence[Span], search: Search, depth_first: bool) -> dict[Span, Split]:
    if search.decoder == "expected":
        if chart.initial_state is not None:
            raise ModelError("this model's splitter keeps a state, so it has no expected tree; use --decoder beam")
        best = expected_tree(documents, chart.likely_splits, chart.label_probabilities)
        return {span: chart.labelled(*split) for span, split in best.items()}
    ((_, last),) = documents
    if not depth_first:
        return layerwise_beam_search(last + 1, chart.expand, chart.initial_state, search.beam)
    if search.beam > 1:
        raise ModelError("this model decodes depth-first, which has no layers to search; use --beam 1")
    return depth_first_search(last + 1, chart.expand, chart.initial_state)


def relation_distributions(by_label: Array, labels: list[str]) -> list[dict[str, float]]:
    """Whatever their nuclearity, the likeliest first."""
    relations, owners = np.unique([label.partition(" ")[2] for label in labels], return_inverse=True)
    tempered = by_label ** (1 / _TEMPERATURE)
    by_relation = np.zeros((len(relations), len(by_label)))
    np.add.at(by_relation, owners, (tempered / tempered.sum(1, keepdims=True)).T)
    kept = np.where(
        by_relation >= by_relation.max(0).clip(max=_LEAST_KEPT_PROBABILITY), by_relation, 0
    ).T.copy()  # [nodes, relations]
    kept = (kept / kept.sum(1, keepdims=True)).round(3)
    nodes, found = np.nonzero(kept)
    order = np.argsort(-kept[nodes, found], kind="stable")
    distributions: list[dict[str, float]] = [{} for _ in kept]
    columns = nodes, relations[found], kept[nodes, found]
    for node, relation, probability in zip(*(column[order].tolist() for column in columns), strict=True):
        distributions[node][relation] = probability
    return distributions


def decoding_order(tree: Node, depth_first: bool) -> list[Node]:
    """The inner nodes, as a decoder with a state meets them."""
    inner = [(node, depth) for node, depth in tree.walk_with_depth() if node.children]
    return [node for node, _ in (inner if depth_first else sorted(inner, key=lambda entry: entry[1]))]
