"""The engine's answers. Rows of one length run together, with no padding, so none can change another's result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from rsttools.core.arrays import Array
from rsttools.core.progress_bar import with_progress_bar
from rsttools.engines.engine import EncodedText, Spread
from rsttools.engines.features import SplitShapes, Treebanks, edu_layouts, paragraph_openings
from rsttools.engines.onnx.scorer import MLPS, TableScorer, fill_table, new_table, sum_table
from rsttools.engines.onnx.session import Session
from rsttools.engines.subwords import MOST_SUBWORDS_IN_FP32, SubwordTokenizer
from rsttools.model_files.checkpoint import Shape
from rsttools.model_files.manifest import Manifest
from rsttools.model_files.settings import LANGUAGES
from rsttools.model_files.weight_file import mapped_tensors

# More would leave the processor's cache.
_ROWS_A_BATCH = 256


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
        names = [
            "encoder",
            *["segmenter"] * self.settings.segments,
            *["document", "edus", *MLPS] * self.settings.parses,
        ]
        self._sessions = {name: Session(graphs / f"{name}.onnx", in_int8 and name == "encoder") for name in names}
        self._treebanks = Treebanks(manifest.vocabularies) if LANGUAGES in manifest.vocabularies else None

    def encode(self, documents: Sequence[list[int]], spread: Spread) -> list[Array]:
        tokenizer, size = self.tokenizer, self._shape["hidden_size"]
        vectors = [np.empty((len(ids), size), "f4" if len(ids) <= MOST_SUBWORDS_IN_FP32 else "f2") for ids in documents]
        windows = [(owner, window) for owner, ids in enumerate(documents) for window in tokenizer.windows(ids)]

        def encode_batch(indexes: list[int]) -> None:
            batch = [windows[index] for index in indexes]
            ids = np.array([tokenizer.row(documents[owner], window) for owner, window in batch])
            embeddings = embed(ids, self._words, self._tables, self._shape["vocab_size"])
            for (owner, window), hidden in zip(batch, self._sessions["encoder"](embeddings=embeddings)[0], strict=True):
                vectors[owner][window.keep_start : window.keep_end] = hidden[tokenizer.kept(window)]

        batches = list(_batches_of_one_length(window.end - window.start for _, window in windows))
        spread(encode_batch, with_progress_bar(batches, "encoding", "batches"))
        return vectors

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
        label_mask = self._treebanks.label_masks[language] if self._treebanks else 0
        return TableScorer(self._sessions, tables, SplitShapes(opens), label_mask)

    def _projections(
        self, texts: list[EncodedText], layouts: Array, language: str
    ) -> Iterator[tuple[slice, list[Array]]]:
        """A run of EDUs at a time, as a novel's would take gigabytes. Runs share an EDU, for the split between them."""
        spans = list(map(_subword_spans, texts))

        def stacked(vectors: Iterable[Array]) -> Array:  # [EDUs, documents, size]
            return self._in_treebank(np.stack(list(vectors), 1), language)

        (states,) = self._sessions["document"](means=stacked(map(_means, texts, spans)), layouts=layouts)
        for start in range(0, len(states), _ROWS_A_BATCH):
            run = slice(start, start + _ROWS_A_BATCH + 1)
            firsts, lasts = (
                stacked(text.vectors[own[run, side]] for text, own in zip(texts, spans, strict=True)) for side in (0, 1)
            )
            yield run, self._sessions["edus"](states=states[run], firsts=firsts, lasts=lasts)


def _subword_spans(text: EncodedText) -> Array:  # [EDUs, 2]
    """Each EDU's first and last subword."""
    starts = np.array([*text.subwords.at([start for start, _ in text.document.edu_offsets]), len(text.vectors)])
    return np.column_stack([starts[:-1], starts[1:] - 1])


def _means(text: EncodedText, spans: Array) -> Array:  # [EDUs, size]
    means = np.empty((len(spans), text.vectors.shape[1]), np.float32)
    for edu, (first, last) in enumerate(spans.tolist()):
        means[edu] = np.add.reduce(text.vectors[first : last + 1], 0, np.float32) / (last + 1 - first)
    return means
