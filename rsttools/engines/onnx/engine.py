"""The engine's answers. Rows of one length run together, with no padding, so none can change another's result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path

import numpy as np

from rsttools.core.arrays import Array
from rsttools.engines.engine import EncodedText, Spread
from rsttools.engines.features import SplitShapes, Treebanks, edu_layouts, paragraph_openings
from rsttools.engines.onnx.scorer import MLPS, TableScorer, fill_table, new_table, sum_table
from rsttools.engines.onnx.session import Session
from rsttools.engines.subwords import SubwordTokenizer
from rsttools.engines.windows import Row, encode_in_windows
from rsttools.model_files.checkpoint import Shape
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES, NetworkSettings
from rsttools.model_files.weight_file import mapped_tensors

# More would leave the processor's cache.
_ROWS_A_BATCH = 256
# The graphs are of one design, which has these settings.
_DESIGN = {
    "parser.edu_encoder": "average",
    "parser.document_encoder": "bigru",
    "parser.document_layers": 1,
    "parser.boundary": "both",
    "parser.boundary_position": "after",
    "parser.layer_norm": True,
    "parser.paragraphs": True,
    "parser.splitter": "mlp",
    "parser.classifier": "mlp",
}
# They support any value of these. A setting that is in neither list makes a model run on torch.
_FREE_SETTINGS = {
    "encoder": "name revision window context bare_start layers mixed_layer tuned_layers tuning vocabulary shapes "
    "dropout word_dropout lora_rank",
    "segmenter": "hidden_size dropout loss_weight",
    "parser": "document_size classifier_per_treebank hidden_size dropout label_dropout label_smoothing decoder beam",
}


def has_graphs(settings: NetworkSettings) -> bool:
    return all(
        key in _FREE_SETTINGS.get(section, "").split() or (f"{section}.{key}", value) in _DESIGN.items()
        for section in settings.sections
        for key, value in asdict(getattr(settings, section)).items()
    )


def embed(ids: Array, words: Callable[[Array], Array], tables: Mapping[str, Array], vocabulary_size: int) -> Array:
    """From [windows, subwords] to [windows, subwords, size]. Only the words that are used are read from disk."""
    vectors: Array = words(ids % vocabulary_size) + tables["positions"][: ids.shape[1]]
    return vectors + tables["shapes"][ids // vocabulary_size] if "shapes" in tables else vectors


def _batches_of_one_length(lengths: Iterable[int]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, indexes in by_length.items():
        size = max(1, _ROWS_A_BATCH // length)
        yield from (indexes[start : start + size] for start in range(0, len(indexes), size))


class OnnxEngine:
    joins_documents = True

    def __init__(
        self,
        graphs: Path,
        in_int8: bool,
        manifest: Manifest,
        shape: Shape,
        tokenizer: SubwordTokenizer,
        words: Callable[[Array], Array],
    ) -> None:
        self.settings, self.labels = manifest.network_settings(), manifest.vocabularies.get("labels", [])
        self.tokenizer, self._shape, self._words = tokenizer, shape, words
        self._tables = mapped_tensors(graphs / "tables")
        names = ["encoder", "segmenter"] if self.settings.segments else ["encoder"]
        if self.settings.parses:
            names += ["document", "edus", *MLPS]
        self._sessions = {name: Session(graphs / f"{name}.onnx", in_int8 and name == "encoder") for name in names}
        has_several = LANGUAGES in manifest.vocabularies
        self._treebanks = Treebanks(self.settings.parser, manifest.vocabularies) if has_several else None

    def encode(self, documents: Sequence[list[int]], spread: Spread) -> list[Array]:
        def empty(length: int, kind: str) -> Array:
            return np.empty((length, self._shape["hidden_size"]), kind)

        def run(rows: list[Row]) -> Array:
            embeddings = embed(np.array(rows), self._words, self._tables, self._shape["vocab_size"])
            return self._sessions["encoder"](embeddings=embeddings)[0]

        return encode_in_windows(self.tokenizer, documents, empty, _batches_of_one_length, run, spread)

    def boundary_logits(self, texts: Sequence[EncodedText], subwords: Sequence[list[int]]) -> list[Array]:
        logits, waiting = [], list[Array]()
        for text, starts in zip(texts, subwords, strict=True):
            for first in range(0, len(starts), _ROWS_A_BATCH):
                if sum(map(len, waiting)) >= _ROWS_A_BATCH:
                    logits += self._sessions["segmenter"](sides=np.concatenate(waiting))
                    waiting = []
                sides = np.maximum(np.add.outer(starts[first : first + _ROWS_A_BATCH], [-1, 0]), 0)
                waiting.append(self._in_treebank(text.vectors[sides], text.document.language))
        logits += self._sessions["segmenter"](sides=np.concatenate(waiting))
        return np.split(np.concatenate(logits)[:, 0], list(accumulate(map(len, subwords[:-1]))))

    def _in_treebank(self, vectors: Array, language: str | None) -> Array:
        vectors = vectors.astype(np.float32, copy=False)
        if self._treebanks is None:
            return vectors
        return vectors + self._tables["treebanks.embeddings"][self._treebanks.row(language)]

    def scorer(self, texts: Sequence[EncodedText]) -> TableScorer:
        language = self._treebanks.for_trees(texts[0].document.language) if self._treebanks else ""
        opens = [paragraph_openings(text.document) for text in texts]
        starts = np.cumsum([0, *map(len, opens)])
        tables = {name: new_table(self._tables[f"{mlp}.shape.weight"], starts[-1]) for name, mlp in MLPS.items()}
        for batch in _batches_of_one_length(map(len, opens)):
            layouts = edu_layouts(np.stack([opens[index] for index in batch])).T  # [EDUs, documents]
            edus = np.add.outer(np.arange(len(layouts)), starts[batch])
            for run, projections in self._projections([texts[index] for index in batch], layouts, language):
                for table, own in zip(tables.values(), projections, strict=True):
                    fill_table(table, edus[run], own)
            for table in tables.values():
                sum_table(table, edus)
        choice = self._treebanks.label_choices[language] if self._treebanks else None
        return TableScorer(self._sessions, tables, SplitShapes(opens), choice)

    def _projections(
        self, texts: list[EncodedText], layouts: Array, language: str
    ) -> Iterator[tuple[slice, list[Array]]]:
        """A run of EDUs at a time, as a novel's would take gigabytes. Runs share an EDU, for the split between them."""
        spans = [text.subwords.edu_spans(text.document) for text in texts]

        def stacked(vectors: Iterable[Array]) -> Array:  # [EDUs, documents, size]
            return self._in_treebank(np.stack(list(vectors), 1), language)

        (states,) = self._sessions["document"](means=stacked(map(_means, texts, spans)), layouts=layouts)
        for start in range(0, len(states), _ROWS_A_BATCH):
            run = slice(start, start + _ROWS_A_BATCH + 1)
            firsts, lasts = (
                stacked(text.vectors[own[run, side]] for text, own in zip(texts, spans, strict=True)) for side in (0, 1)
            )
            yield run, self._sessions["edus"](states=states[run], firsts=firsts, lasts=lasts)


def _means(text: EncodedText, spans: Array) -> Array:  # [EDUs, size]
    means = np.empty((len(spans), text.vectors.shape[1]), np.float32)
    for edu, (first, last) in enumerate(spans.tolist()):
        means[edu] = np.add.reduce(text.vectors[first : last + 1], 0, np.float32) / (last + 1 - first)
    return means
