"""A BERT's layers as a graph, in fp32 or int8. `neural.encoders.bert` is the same in torch."""

from collections.abc import Callable, Mapping

import numpy as np
from onnx import ModelProto, TensorProto

from rsttools.core.arrays import Array
from rsttools.engines.int8 import Int8Weights, quantised
from rsttools.engines.onnx.graph import Graph, Value
from rsttools.engines.onnx.session import Session
from rsttools.model_files.checkpoint import Shape

_Linear = Callable[[Value, str], Value]
"""Applies the linear layer of that name."""


def encoder_graph(weights: Mapping[str, Array], shape: Shape, mixed_layer: int, sample: Array | None) -> ModelProto:
    """From summed embeddings to vectors, both [windows, subwords, size]. With a `sample` of input, it is in int8."""
    graph = Graph(weights)
    inputs = None if sample is None else _linear_inputs(weights, shape, sample)

    def linear(rows: Value, name: str) -> Value:
        if inputs is None:
            return graph.linear(rows, name)
        return _int8_linear(graph, rows, quantised(*graph.weight_and_bias(name), inputs[name]))

    layers = _layers(graph, shape, linear)
    top = layers[-1]
    if mixed_layer:
        shares = weights["layer_weights"]
        top = graph("Add", graph("Mul", top, shares[0]), graph("Mul", layers[mixed_layer], shares[1]))
    return graph.finished(graph("Reshape", top, graph("Shape", "embeddings")))


def _linear_inputs(weights: Mapping[str, Array], shape: Shape, sample: Array) -> dict[str, Array]:
    """What each linear layer is given in fp32."""
    graph, inputs = Graph(weights), {}
    # As inputs of the graph, the large matrices need no copy.
    matrices = {}

    def linear(rows: Value, name: str) -> Value:
        inputs[name] = rows
        matrices[name], bias = graph.weight_and_bias(name)
        return graph("Gemm", rows, graph.input(name), bias, transB=1)

    _layers(graph, shape, linear)
    session = Session(graph.finished(*inputs.values()).SerializeToString())
    return dict(zip(inputs, session(embeddings=sample, **matrices), strict=True))


def _layers(graph: Graph, shape: Shape, linear: _Linear) -> list[Value]:  # each [windows * subwords, size]
    """The input of the first layer, and then each one's output."""
    size, epsilon = shape["hidden_size"], shape["layer_norm_eps"]
    windows = graph("Shape", graph.input("embeddings"))
    outputs = [graph.reshape(graph.norm("embeddings", "norm", epsilon), -1, size)]

    def added(update: Value, rows: Value, norm: str) -> Value:
        # The fused SkipLayerNormalization takes five times as long as these two.
        return graph.norm(graph("Add", update, rows), norm, epsilon)

    for index in range(shape["num_hidden_layers"]):
        layer, rows = f"layers.{index}", outputs[-1]
        qkv = graph.several("Split", [linear(rows, f"{layer}.qkv_projection")], 3, axis=1)
        qkv = [graph("Reshape", part, windows) for part in qkv]
        context = graph.reshape(graph("MultiHeadAttention", *qkv, num_heads=shape["num_attention_heads"]), -1, size)
        rows = added(linear(context, f"{layer}.attention_output"), rows, f"{layer}.attention_norm")
        widened = graph("Gelu", linear(rows, f"{layer}.up_projection"))
        outputs.append(added(linear(widened, f"{layer}.down_projection"), rows, f"{layer}.output_norm"))
    return outputs


def _int8_linear(graph: Graph, rows: Value, weights: Int8Weights) -> Value:
    is_rest = np.ones(weights.codes.shape[1], np.float32)
    is_rest[weights.exact_inputs] = 0
    rest = graph("Mul", rows, is_rest)
    least, most = (graph(reduction, rest, axes=[1]) for reduction in ("ReduceMin", "ReduceMax"))  # [rows, 1]
    scale = graph("Div", graph("Max", graph("Sub", most, least), np.array(1e-8, np.float32)), np.array(255, np.float32))
    least_code = graph("Round", graph("Div", least, scale))
    zero_point = graph("Cast", graph("Neg", least_code), to=TensorProto.UINT8)
    codes = graph("QuantizeLinear", rest, graph.reshape(scale, -1), graph.reshape(zero_point, -1), axis=0)
    product = graph("MatMulIntegerToFloat", codes, weights.codes.T, scale, weights.scales)
    exact = graph("Gather", rows, weights.exact_inputs, axis=1)
    ones = graph("Div", scale, scale)
    exact = graph("Concat", exact, graph("Mul", least_code, scale), ones, axis=1)
    return graph("Gemm", exact, weights.exact_weights, product)
