"""Making a model's graphs from its weights, which its first run does."""

from collections.abc import Callable, Mapping
from pathlib import Path

import onnx
import safetensors.numpy

from rsttools.core.arrays import Array
from rsttools.engines.onnx.encoder_graph import encoder_graph
from rsttools.engines.onnx.head_graphs import document_graph, edu_graph, segmenter_graph, split_graph
from rsttools.engines.onnx.scorer import MLPS
from rsttools.model_files.checkpoint import Shape
from rsttools.model_files.settings import LORA_SCALE, NetworkSettings

_DOWN, _UP = ".lora_down", ".lora_up"
_TABLES = ("positions", "shapes", "treebanks.embeddings", *(f"{mlp}.shape.weight" for mlp in MLPS.values()))


def write_graphs(
    folder: Path,
    settings: NetworkSettings,
    shape: Shape,
    weights: Mapping[str, Array],
    int8_sample: Callable[[Mapping[str, Array]], Array] | None,
) -> None:
    """Write a file a graph, and the tables that numpy looks rows up in. `int8_sample` embeds a sample from those."""
    tables = {name: weights[name] for name in _TABLES if name in weights}
    safetensors.numpy.save_file(tables, folder / "tables")
    sample = int8_sample(tables) if int8_sample else None
    graphs = {"encoder": encoder_graph(weights, shape, settings.encoder.mixed_layer, sample)}
    if settings.segments:
        graphs["segmenter"] = segmenter_graph(weights)
    if settings.parses:
        graphs |= {"document": document_graph(weights), "edus": edu_graph(weights)}
        graphs |= {name: split_graph(weights, mlp) for name, mlp in MLPS.items()}
    for name, graph in graphs.items():
        onnx.save_model(graph, folder / f"{name}.onnx", save_as_external_data=True, location=f"{name}.weights")


def merged(pretrained: Mapping[str, Array], trained: Mapping[str, Array]) -> dict[str, Array]:
    """All of a model's weights, with each adapter added into the layer that it adapts."""
    own = {name.removeprefix("encoder.").removeprefix("model."): weight for name, weight in trained.items()}
    weights = {**pretrained, **own}
    for stem in (name.removesuffix(_DOWN) for name in own if name.endswith(_DOWN)):
        weights[f"{stem}.weight"] = weights[f"{stem}.weight"] + LORA_SCALE * own[stem + _UP] @ own[stem + _DOWN]
    return weights
