"""A pretrained encoder, and the heads that share one pass of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from rsttools.core.analysis import Analysis, Request
from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.engines.engine import EncodedText
from rsttools.engines.features import Treebanks
from rsttools.engines.prediction import predict
from rsttools.engines.subwords import Subwords
from rsttools.model_files.checkpoint import ENCODER_FILE
from rsttools.model_files.encoder_weights import ENCODER
from rsttools.model_files.settings import LANGUAGES, NetworkSettings, Vocabularies
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.pretrained import describe_encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.engine import TorchEngine
from rsttools.neural.heads.head import Encoding, Head, Outputs, TreebankEmbeddings
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.heads.segmenter import SegmenterHead
from rsttools.neural.network import Network

Preparation = Callable[[Encoder], Reader]
"""Readies an encoder for training or for inference, and returns what will run it."""


class Example(NamedTuple):
    document: Document
    subwords: Subwords


class TransformerNetwork(Network):
    def __init__(
        self, settings: NetworkSettings, vocabularies: Vocabularies, encoder: Encoder, prepare: Preparation
    ) -> None:
        super().__init__(replace(settings, encoder=encoder.settings), vocabularies)
        self.encoder = encoder
        self.heads: dict[str, Head] = {}
        if settings.segments:
            self.heads["segmenter"] = SegmenterHead(settings.segmenter, encoder.size)
        if settings.parses:
            self.heads["parser"] = ParserHead(settings.parser, vocabularies, encoder.size)
        for name, head in self.heads.items():
            self.add_module(name, head)
        known = Treebanks(settings.parser, vocabularies) if LANGUAGES in vocabularies else None
        self.treebanks = TreebankEmbeddings(known, encoder.size) if known else None
        self.reader = prepare(encoder)

    def examples(self, document: Document) -> list[Example]:
        if not any(head.learns_from(document) for head in self.heads.values()):
            return []
        return [Example(document, self.encoder.tokenizer.subwords(document))]

    def loss(self, examples: list[Example]) -> Tensor:
        return self.loss_and_outputs(self.encode_together(examples))[0] / self.loss_terms(examples)

    def loss_terms(self, examples: list[Example]) -> int:
        return sum(len(example.document.boundaries) for example in examples)

    def encode_together(self, examples: list[Example]) -> list[Encoding]:
        vectors = self.reader.read_together([example.subwords.ids for example in examples])
        return [Encoding(*example, own, self.treebanks) for example, own in zip(examples, vectors, strict=True)]

    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        """The loss is a sum over the heads and the EDUs."""
        losses, outputs = [], {}
        for head in self.heads.values():
            if own := [encoding for encoding in encodings if head.learns_from(encoding.document)]:
                loss, own_outputs = head.loss_and_outputs(own)
                losses.append(loss)
                outputs.update(own_outputs)
        return torch.stack(losses).sum(), outputs

    def predict(self, document: Document, requests: Sequence[Request]) -> list[Analysis]:
        subwords = self.encoder.tokenizer.subwords(document)
        text = EncodedText(document, subwords, self.reader.read([subwords.ids])[0])
        return [predict(self.engine(), [text], [request])[0] for request in requests]

    def engine(self, one_core: bool = False) -> TorchEngine:
        return TorchEngine(self, self.reader, self.heads, self.treebanks, one_core)

    def stored_weights(self) -> dict[str, Array]:
        return {ENCODER + name: weight for name, weight in self.encoder.absorbed.items()} | super().stored_weights()

    def extra_files(self) -> dict[str, str]:
        return {ENCODER_FILE: describe_encoder(self.encoder.pretrained)} if self.settings.embeds_encoder else {}
