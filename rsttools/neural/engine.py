"""A torch network as an engine: for GPUs, for dev scores in training, and for what has no ONNX graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast

import torch
from torch import Tensor

from rsttools.core.arrays import Array
from rsttools.decoding.splits import Candidates, Splits
from rsttools.engines.engine import EncodedText, Spread, T
from rsttools.neural.device import inferring
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.heads.edu_encoder import Edus
from rsttools.neural.heads.head import Encoding, Head, TreebankEmbeddings
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.network import Network


def _array(tensor: Tensor) -> Array:
    return tensor.float().numpy(force=True)


class TorchEngine:
    joins_documents = False

    def __init__(
        self,
        network: Network,
        reader: Reader,
        heads: Mapping[str, Head],
        treebanks: TreebankEmbeddings | None,
        one_core: bool,
    ) -> None:
        """With `one_core`, each thread that calls it keeps to one."""
        self.settings, self.labels = network.settings, network.vocabularies.get("labels", [])
        self.tokenizer = reader.encoder.tokenizer
        self._reader, self._heads, self._treebanks, self._one_core = reader, heads, treebanks, one_core

    def encode(self, documents: Sequence[list[int]], spread: Spread) -> list[Tensor]:
        def spread_inferring(work: Callable[[T], None], items: Iterable[T]) -> None:
            spread(inferring(self._one_core)(work), items)

        with inferring(self._one_core):
            return self._reader.read(documents, spread_inferring)

    def boundary_logits(self, texts: Sequence[EncodedText], subwords: Sequence[list[int]]) -> list[Array]:
        with inferring(self._one_core):
            encodings = (Encoding(*text, self._treebanks) for text in texts)
            return list(map(_array, map(self._heads["segmenter"], encodings, subwords)))

    def scorer(self, texts: Sequence[EncodedText]) -> "ParserScorer":
        (text,) = texts
        with inferring(self._one_core):
            parser = cast(ParserHead, self._heads["parser"])
            return ParserScorer(parser, parser.edus(Encoding(*text, self._treebanks)))


class ParserScorer:
    def __init__(self, parser: ParserHead, document: Edus) -> None:
        (edus,) = parser.edu_encoder([document])
        self.initial_state = None if parser.settings.splitter == "mlp" else edus.document
        self._step, self._classify = parser.splitter.bind(edus), parser.labeller(edus)

    @torch.no_grad()
    def split_logits(self, state: Any, candidates: Candidates) -> tuple[Any, Array]:
        state, logits = self._step(state, candidates)
        return state, _array(logits)

    @torch.no_grad()
    def label_logits(self, splits: Splits) -> Array:
        return _array(self._classify(splits))
