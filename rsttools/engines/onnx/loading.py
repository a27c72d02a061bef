"""Finding a model's graphs in the cache, and making them if they are not there."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.errors import ModelError
from rsttools.engines.onnx.engine import OnnxEngine, embed
from rsttools.engines.subwords import SubwordTokenizer
from rsttools.model_files import checkpoint
from rsttools.model_files.cache import cache_path
from rsttools.model_files.hub import CHECKPOINT
from rsttools.model_files.manifest import WEIGHTS, Manifest, reporting_misfit
from rsttools.model_files.settings import NetworkSettings, ParserSettings
from rsttools.model_files.weight_file import mapped_tensors, read_weights, rows_of

_GRAPH_VERSION = 2
# The settings that the papers vary. The graphs are of their defaults.
_VARIANTS = (
    "edu_encoder document_encoder document_layers boundary boundary_position layer_norm paragraphs splitter classifier"
)


def _has_usual_heads(settings: NetworkSettings) -> bool:
    usual = all(getattr(settings.parser, key) == getattr(ParserSettings, key) for key in _VARIANTS.split())
    return "encoder" in settings.sections and usual


def load_onnx_engine(folder: Path, manifest: Manifest, in_int8: bool) -> OnnxEngine | None:
    """None for a model that only torch can run."""
    settings = manifest.network_settings()
    if not _has_usual_heads(settings):
        return None
    files, stored = [folder / WEIGHTS], {}
    if settings.embeds_encoder:
        shape, pieces = checkpoint.read_embedded_bert(folder)
    else:
        encoder = checkpoint.encoder_folder(settings.encoder)
        with checkpoint.explaining_damage(encoder, settings.encoder):
            if (bert := checkpoint.read_bert(encoder, settings.encoder)) is None:
                return None
            (shape, pieces), stored = bert, checkpoint.bert_tensors(encoder)
        files.append(encoder / CHECKPOINT)
    tokenizer = SubwordTokenizer(pieces, shape, settings.encoder)

    def words() -> Callable[[Array], Array]:
        if stored:
            return partial(rows_of, stored, "words")
        return partial(rows_of, mapped_tensors(folder / WEIGHTS), "encoder.model.words")

    def sample(tables: Mapping[str, Array]) -> Array:
        return embed(np.array([tokenizer.sample_row()]), words(), tables, shape["vocab_size"])

    def build(graphs: Path) -> None:
        from rsttools.engines.onnx.building import merged, write_graphs

        trained = read_weights(folder, manifest)
        if settings.parses and len(trained["parser.classifier.output.bias"]) != len(manifest.vocabularies["labels"]):
            raise ValueError("they have another number of labels")
        weights = merged(checkpoint.bert_weights(stored, shape) if stored else {}, trained)
        write_graphs(graphs, settings, shape, weights, sample if in_int8 else None)

    # A file that has been touched is checked again, and the others need no checksum.
    stamps = [(status.st_size, status.st_mtime_ns) for status in (file.stat() for file in files if file.exists())]
    cached = cache_path("graphs", (_GRAPH_VERSION, manifest.sha256, manifest.vocabularies, settings, in_int8, stamps))
    with reporting_misfit(folder):
        return _from_cache(cached, build, lambda graphs: OnnxEngine(graphs, manifest, shape, tokenizer, words()))


def _from_cache(cached: Path, build: Callable[[Path], None], load: Callable[[Path], OnnxEngine]) -> OnnxEngine:
    """Processes that start together may each build the graphs. The first to finish leaves them."""
    if cached.is_dir():
        with suppress(Exception):  # A damaged file may raise anything.
            return load(cached)
        shutil.rmtree(cached, ignore_errors=True)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        return _built_in(cached.parent, cached, build, load)
    try:
        return _built_in(None, cached, build, load)
    except OSError as error:
        raise ModelError(f"{error.strerror}; set RSTTOOLS_CACHE to a folder with room", str(cached.parent)) from error


def _built_in(
    parent: Path | None, cached: Path, build: Callable[[Path], None], load: Callable[[Path], OnnxEngine]
) -> OnnxEngine:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as temporary:
        (graphs := Path(temporary, "graphs")).mkdir()
        build(graphs)
        with suppress(OSError):
            graphs = graphs.rename(cached)
        return load(graphs)
