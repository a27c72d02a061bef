"""The heads of the shipped recipe as graphs. `neural.heads` has them in torch, with the papers' variants.

They are written here, and not exported, so that a model needs no torch even on its first run.
"""

from collections.abc import Mapping

import numpy as np
from onnx import ModelProto

from rsttools.core.arrays import Array
from rsttools.engines.onnx.graph import Graph, Value
from rsttools.engines.onnx.scorer import MLPS


def segmenter_graph(weights: Mapping[str, Array]) -> ModelProto:
    """From the vectors on both `sides` of each place, [places, 2, size], to logits."""
    graph = Graph(weights)
    sides = graph.reshape(graph.norm(graph.input("sides"), "segmenter.norm"), 0, -1)
    return graph.finished(graph.linear(graph("Gelu", graph.linear(sides, "segmenter.mlp.0")), "segmenter.mlp.3"))


def document_graph(weights: Mapping[str, Array]) -> ModelProto:
    """From each EDU's mean vector, [EDUs, documents, size], to its state in the document."""
    graph = Graph(weights)
    means = graph.norm(graph.input("means"), "parser.edu_encoder.norm")
    layouts = graph("Gather", weights["parser.edu_encoder.layout.weight"], graph.input("layouts", indexes=True))
    return graph.finished(_bigru(graph, graph("Concat", means, layouts, axis=2), "parser.edu_encoder.document.gru"))


def edu_graph(weights: Mapping[str, Array]) -> ModelProto:
    """From each EDU's state, and its first and last vector, to each split MLP's projection of it."""
    graph = Graph(weights)
    states = graph.input("states")
    firsts, lasts = (graph.norm(graph.input(name), "parser.edu_encoder.norm") for name in ("firsts", "lasts"))
    edus = graph.linear(graph("Concat", states, firsts, lasts, axis=2), "parser.edu_encoder.compress")
    return graph.finished(*(graph.linear(edus, f"{mlp}.project") for mlp in MLPS.values()))


def _bigru(graph: Graph, inputs: Value, name: str) -> Value:
    def both_ways(kind: str) -> Array:
        # torch orders the gates reset, update, new; ONNX has the first two the other way round.
        gates = (np.split(graph.weights[f"{name}.{kind}_l0{way}"], 3) for way in ("", "_reverse"))
        return np.stack([np.concatenate([update, reset, new]) for reset, update, new in gates])

    recurrent, biases = both_ways("weight_hh"), np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], 1)
    settings = {"hidden_size": recurrent.shape[2], "direction": "bidirectional", "linear_before_reset": 1}
    states = graph("GRU", inputs, both_ways("weight_ih"), recurrent, biases, **settings)  # [EDUs, 2, documents, size]
    return graph.reshape(graph("Transpose", states, perm=[0, 2, 1, 3]), 0, 0, -1)


def split_graph(weights: Mapping[str, Array], mlp: str) -> ModelProto:
    """A split MLP, whose hidden layer is a weighted sum of some `rows` of a `table`."""
    graph = Graph(weights)
    terms = graph("Gather", graph.input("table"), graph.input("rows", indexes=True))  # [splits, terms, hidden]
    hidden = graph.reshape(graph("MatMul", graph.input("shares"), terms), 0, -1)
    return graph.finished(graph.linear(graph("Gelu", hidden), f"{mlp}.output"))
