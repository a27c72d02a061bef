"""Writing an ONNX graph as a series of calls."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from rsttools.core.arrays import Array

Value = str
"""The name of an input, or of a node's output."""

_CONTRIBUTED = "com.microsoft"
_CONTRIBUTED_OPERATORS = ("Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")


class Graph:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
        self._model = helper.make_model(helper.make_graph([], "graph", [], []), opset_imports=operator_sets)
        self._model.ir_version = 8
        self._names = map("v{}".format, count())

    def input(self, name: str, indexes: bool = False) -> Value:
        kind = TensorProto.INT64 if indexes else TensorProto.FLOAT
        self._model.graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def several(self, operator: str, inputs: list[Value | Array], outputs: int, **attributes: Any) -> list[Value]:
        names = [next(self._names) for _ in range(outputs)]
        domain = _CONTRIBUTED if operator in _CONTRIBUTED_OPERATORS else ""
        node = helper.make_node(operator, list(map(self._value, inputs)), names, domain=domain, **attributes)
        self._model.graph.node.append(node)
        return names

    def __call__(self, operator: str, *inputs: Value | Array, **attributes: Any) -> Value:
        return self.several(operator, list(inputs), 1, **attributes)[0]

    def _value(self, given: Value | Array) -> Value:
        if isinstance(given, str):
            return given
        self._model.graph.initializer.append(numpy_helper.from_array(given, name := next(self._names)))
        return name

    def linear(self, inputs: Value, name: str) -> Value:
        return self("Add", self("MatMul", inputs, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def norm(self, inputs: Value, name: str, epsilon: float = 1e-5) -> Value:
        return self("LayerNormalization", inputs, *self.weight_and_bias(name), epsilon=epsilon)

    def weight_and_bias(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def reshape(self, inputs: Value, *shape: int) -> Value:
        """A size of 0 stays as it is."""
        return self("Reshape", inputs, np.array(shape, np.int64))

    def finished(self, *outputs: Value) -> ModelProto:
        self._model.graph.output.extend(helper.make_tensor_value_info(o, TensorProto.FLOAT, None) for o in outputs)
        return self._model
