"""Making a model's graphs from its weights, which its first run does."""

from collections.abc import Callable, Mapping

import onnx
import safetensors.numpy

from rsttools.core.arrays import Array
from rsttools.engines.onnx.encoder_graph import encoder_graph
from rsttools.engines.onnx.head_graphs import document_graph, edu_graph, segmenter_graph, split_graph
from rsttools.engines.onnx.scorer import MLPS
from rsttools.model_files import encoder_weights
from rsttools.model_files.cache import Files
from rsttools.model_files.checkpoint import Shape
from rsttools.model_files.settings import NetworkSettings

_TABLES = ("positions", "shapes", "treebanks.embeddings", *(f"{mlp}.shape.weight" for mlp in MLPS.values()))
_LEAST_MOVED_BYTES = 1024
_ALIGNMENT = 64


def graph_files(
    settings: NetworkSettings,
    shape: Shape,
    weights: Mapping[str, Array],
    int8_sample: Callable[[Mapping[str, Array]], Array] | None,
) -> Files:
    """The graphs, their weights, and the tables that numpy reads. `int8_sample` embeds a sample from those."""
    tables = {name: weights[name] for name in _TABLES if name in weights}
    sample = int8_sample(tables) if int8_sample else None
    graphs = {"encoder": encoder_graph(weights, shape, settings.encoder.mixed_layer, sample)}
    if settings.segments:
        graphs["segmenter"] = segmenter_graph(weights)
    if settings.parses:
        graphs |= {"document": document_graph(weights), "edus": edu_graph(weights)}
        graphs |= {name: split_graph(weights, mlp) for name, mlp in MLPS.items()}
    files: dict[str, bytes | bytearray] = {"tables": safetensors.numpy.save(tables)}
    for name, graph in graphs.items():
        if content := _moved_weights(graph, f"{name}.weights"):
            files[f"{name}.weights"] = content
        files[f"{name}.onnx"] = graph.SerializeToString()
    return files


def _moved_weights(graph: onnx.ModelProto, file_name: str) -> bytearray:
    """Take the large weights out of the graph, for a file of their own, which ONNX Runtime maps and doesn't copy."""
    content = bytearray()
    for tensor in graph.graph.initializer:
        if len(weight := tensor.raw_data) >= _LEAST_MOVED_BYTES:
            content += bytes(-len(content) % _ALIGNMENT)
            onnx.external_data_helper.set_external_data(tensor, file_name, len(content), len(weight))
            tensor.ClearField("raw_data")
            content += weight
    return content


def merged(pretrained: Mapping[str, Array], trained: Mapping[str, Array]) -> dict[str, Array]:
    """All of a model's weights, under the names that the graphs use."""
    others = {name.removeprefix("encoder."): weight for name, weight in trained.items()}
    return others | encoder_weights.merged(pretrained, encoder_weights.encoder_part(trained))
