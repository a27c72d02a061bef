"""For each node of a predicted tree, whether its span or its label is the less sure, and what came second."""

from typing import NamedTuple

import numpy as np

from rsttools.core.analysis import Alternative
from rsttools.core.tree import Node, Span
from rsttools.decoding.chart import Chart, joint_label
from rsttools.decoding.splits import Candidates

_NODES_A_BATCH = 256


class _Rival(NamedTuple):
    """A span's second likeliest split, beside the probability of the one that was chosen."""

    split: tuple[int, int, int]
    chosen_probability: float


def runners_up(chart: Chart, nodes: list[Node]) -> list[Alternative]:
    """`nodes` are the inner ones, in the order of decoding. Probabilities are given the nodes above."""
    if not nodes:
        return []
    rivals = _rivals(chart, nodes)
    parents = {child.span: node.span for node in nodes for child in node.children}
    own_splits = [(node.first, node.children[0].last, node.last) for node in nodes]
    labels = chart.label_probabilities(own_splits + [rival.split for rival in rivals.values()])
    rival_labels = {span: chart.labels[row.argmax()] for span, row in zip(rivals, labels[len(nodes) :], strict=True)}
    alternatives = []
    for node, split, probabilities in zip(nodes, own_splits, labels, strict=False):
        chosen = chart.labels.index(joint_label(node))
        label_probability = probabilities[chosen].item()
        # The span is wrong if it is split elsewhere, or if its parent is.
        near = [span for span in (node.span, parents.get(node.span)) if span in rivals]
        doubtful = min(near, key=lambda span: rivals[span].chosen_probability, default=None)
        if doubtful and rivals[doubtful].chosen_probability < label_probability:
            alternatives.append(Alternative(node.span, "span", rivals[doubtful].split, rival_labels[doubtful]))
        else:
            probabilities[chosen] = -1
            alternatives.append(Alternative(node.span, "label", split, chart.labels[probabilities.argmax()]))
    return alternatives


def _rivals(chart: Chart, nodes: list[Node]) -> dict[Span, _Rival]:
    """Of each span that could split elsewhere."""
    rivals = {}
    state = chart.initial_state
    for start in range(0, len(nodes), _NODES_A_BATCH):
        batch = nodes[start : start + _NODES_A_BATCH]
        candidates = Candidates([node.span for node in batch])
        state, scores = chart.split_log_probabilities(state, candidates)
        by_node = np.split(np.exp(scores), candidates.offsets[1:])
        for node, probabilities in zip(batch, by_node, strict=True):
            position = node.children[0].last - node.first
            chosen = probabilities[position].item()
            probabilities[position] = 0
            if probabilities.max() > 0:
                rivals[node.span] = _Rival((node.first, node.first + int(probabilities.argmax()), node.last), chosen)
    return rivals
