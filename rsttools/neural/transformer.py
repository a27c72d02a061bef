"""A pretrained encoder, and the heads that share one pass of it: as a network to train, and as an engine."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from rsttools.core.analysis import Analysis, Request
from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.core.tree import relation_nodes
from rsttools.engines.engine import EncodedText, Spread, T
from rsttools.engines.features import Treebanks
from rsttools.engines.prediction import predict
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.encoder_weights import ENCODER
from rsttools.model_files.settings import LANGUAGES, NetworkSettings, Vocabularies
from rsttools.neural.device import inferring
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.pretrained import describe_encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.heads.encoding import Encoding, Outputs, TreebankEmbeddings
from rsttools.neural.heads.parser import ParserHead, ParserScorer
from rsttools.neural.heads.segmenter import SegmenterHead
from rsttools.neural.network import Example, Network

Preparation = Callable[[Encoder], Reader]
"""Readies an encoder for training or for inference, and returns what will run it."""


class TransformerNetwork(Network):
    def __init__(
        self, settings: NetworkSettings, vocabularies: Vocabularies, encoder: Encoder, prepare: Preparation
    ) -> None:
        super().__init__(replace(settings, encoder=encoder.settings), vocabularies)
        self.encoder = encoder
        self.segmenter = SegmenterHead(settings.segmenter, encoder.size) if settings.segments else None
        self.parser = ParserHead(settings.parser, vocabularies, encoder.size) if settings.parses else None
        known = Treebanks(settings.parser, vocabularies) if LANGUAGES in vocabularies else None
        self.treebanks = TreebankEmbeddings(known, encoder.size) if known else None
        self.reader = prepare(encoder)

    def examples(self, document: Document) -> list[Example]:
        is_useful = self.segmenter or _has_relations(document)
        return [Example(document, self.encoder.tokenizer.subwords(document))] if is_useful else []

    def loss(self, examples: list[Example]) -> Tensor:
        return self.loss_and_outputs(self.encode_together(examples))[0] / self.loss_terms(examples)

    def encode_together(self, examples: list[Example]) -> list[Encoding]:
        vectors = self.reader.read([example.subwords.ids for example in examples])
        return [Encoding(*example, own, self.treebanks) for example, own in zip(examples, vectors, strict=True)]

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        """The loss is a sum over the heads and the EDUs."""
        results = [self.segmenter.loss_and_outputs(encodings)] if self.segmenter else []
        if self.parser and (trees := [encoding for encoding in encodings if _has_relations(encoding.document)]):
            results.append(self.parser.loss_and_outputs(trees))
        outputs = {name: output for _, own in results for name, output in own.items()}
        return torch.stack([loss for loss, _ in results]).sum(), outputs

    def predict(self, document: Document, requests: Sequence[Request]) -> list[Analysis]:
        subwords = self.encoder.tokenizer.subwords(document)
        text = EncodedText(document, subwords, self.reader.read([subwords.ids])[0])
        return [predict(TorchEngine(self), [text], [request])[0] for request in requests]

    def stored_weights(self) -> dict[str, Array]:
        return {ENCODER + name: weight for name, weight in self.encoder.absorbed.items()} | super().stored_weights()

    def extra_files(self) -> dict[str, str]:
        return {ENCODER_FILE: describe_encoder(self.encoder.pretrained)} if self.settings.embeds_encoder else {}


def _has_relations(gold: Document) -> bool:
    return gold.tree is not None and any(relation_nodes(gold.tree))


class TorchEngine:
    """For GPUs, for dev scores in training, and for what has no ONNX graph."""

    joins_documents = False

    def __init__(self, network: TransformerNetwork, one_core: bool = False) -> None:
        """With `one_core`, each thread that calls it keeps to one."""
        self.settings, self.labels = network.settings, network.vocabularies.get("labels", [])
        self.tokenizer, self._network, self._one_core = network.encoder.tokenizer, network, one_core

    def encode(self, documents: Sequence[list[int]], spread: Spread) -> list[Tensor]:
        def spread_inferring(work: Callable[[T], None], items: Iterable[T]) -> None:
            spread(inferring(self._one_core)(work), items)

        with inferring(self._one_core):
            return self._network.reader.read(documents, spread_inferring)

    def boundary_logits(self, texts: Sequence[EncodedText], subwords: Sequence[list[int]]) -> list[Array]:
        assert self._network.segmenter
        encodings = (Encoding(*text, self._network.treebanks) for text in texts)
        with inferring(self._one_core):
            return [logits.numpy(force=True) for logits in map(self._network.segmenter, encodings, subwords)]

    def scorer(self, texts: Sequence[EncodedText]) -> ParserScorer:
        (text,), parser = texts, self._network.parser
        assert parser
        with inferring(self._one_core):
            return ParserScorer(parser, parser.edus(Encoding(*text, self._network.treebanks)))
