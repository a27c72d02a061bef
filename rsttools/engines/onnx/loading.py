"""Finding a model's graphs in the cache, and making them if they are not there."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from rsttools.core.arrays import Array
from rsttools.engines.features import classifier_outputs
from rsttools.engines.onnx.engine import OnnxEngine, embed, has_graphs
from rsttools.engines.subwords import SubwordTokenizer
from rsttools.model_files import cache, checkpoint
from rsttools.model_files.hub import CHECKPOINT
from rsttools.model_files.local_encoder import check_local_encoder
from rsttools.model_files.manifest import WEIGHTS, Manifest, reporting_misfit
from rsttools.model_files.weight_file import mapped_tensors, read_weights, rows_of

_GRAPH_VERSION = 2


def load_onnx_engine(folder: Path, manifest: Manifest, in_int8: bool) -> OnnxEngine | None:
    """None for a model that only torch can run."""
    settings = manifest.network_settings()
    if not has_graphs(settings):
        return None
    encoder, stored = None, {}
    if settings.embeds_encoder:
        shape, pieces = checkpoint.read_embedded_bert(folder)
    else:
        check_local_encoder(folder, manifest)
        encoder = checkpoint.encoder_folder(settings.encoder)
        with checkpoint.explaining_damage(encoder, settings.encoder):
            if (bert := checkpoint.read_bert(encoder, settings.encoder)) is None:
                return None
            (shape, pieces), stored = bert, checkpoint.bert_tensors(encoder)
    tokenizer = SubwordTokenizer(pieces, shape, settings.encoder)

    def words() -> Callable[[Array], Array]:
        if stored:
            return partial(rows_of, stored, "words")
        return partial(rows_of, mapped_tensors(folder / WEIGHTS), "encoder.model.words")

    def sample(tables: Mapping[str, Array]) -> Array:
        return embed(np.array([tokenizer.sample_row()]), words(), tables, shape["vocab_size"])

    def build() -> cache.Files:
        from rsttools.engines.onnx.building import graph_files, merged

        trained = read_weights(folder, manifest)
        outputs = classifier_outputs(settings.parser, manifest.vocabularies)
        if settings.parses and len(trained["parser.classifier.output.bias"]) != len(outputs):
            raise ValueError("they have another number of labels")
        weights = merged(checkpoint.bert_weights(stored, shape) if stored else {}, trained)
        return graph_files(settings, shape, weights, sample if in_int8 else None)

    with reporting_misfit(folder), cache.cached_folder(_entry(folder, manifest, encoder, in_int8), build) as graphs:
        return OnnxEngine(graphs, in_int8, manifest, shape, tokenizer, words())


def graphs_are_cached(folder: Path, manifest: Manifest, in_int8: bool) -> bool:
    """Whether the model would load with nothing to download or to build."""
    settings, encoder = manifest.network_settings(), None
    if not settings.embeds_encoder and not (encoder := checkpoint.encoder_at_hand(settings.encoder)):
        return False
    return cache.intact_folder(_entry(folder, manifest, encoder, in_int8)) is not None


def _entry(folder: Path, manifest: Manifest, encoder: Path | None, in_int8: bool) -> Path:
    """If the files that the graphs are made from have changed, they are checked and read again."""
    sources: list[object] = []
    with suppress(OSError, ValueError):  # Building says what is wrong with a missing or empty file.
        sources.append(cache.quick_checksum(folder / WEIGHTS))
        if encoder:
            # This one is too large to read. The layers of a container's image keep only whole seconds.
            status = (encoder / CHECKPOINT).stat()
            sources.append((status.st_size, int(status.st_mtime)))
    identity = _GRAPH_VERSION, manifest.sha256, manifest.vocabularies, manifest.network_settings(), in_int8, sources
    return cache.cache_path("graphs", identity)
