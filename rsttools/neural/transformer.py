"""A pretrained encoder, and the heads that share one pass of it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Document
from rsttools.neural.encoders.embedded import ENCODER_FILE, describe_encoder
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.reader import Reader
from rsttools.neural.encoders.subwords import Subwords
from rsttools.neural.heads import HEADS
from rsttools.neural.heads.head import Encoding, Head, Outputs
from rsttools.neural.heads.treebank_embeddings import TreebankEmbeddings
from rsttools.neural.network import Network
from rsttools.neural.settings import LANGUAGES, NetworkSettings, Vocabularies

# A short text's heads are all Python, so threads that ran them at once would only fight over the interpreter.
_SHORT_TEXTS_TURN = threading.Lock()
_SHORT_TEXT_SUBWORDS = 128

Preparation = Callable[[Encoder], Reader]
"""Readies an encoder for training or for inference, and returns what will run it."""


class Example(NamedTuple):
    document: Document
    subwords: Subwords


class TransformerNetwork(Network):
    """Each head is a submodule, under the name that it has in `HEADS`. A signal head joins them when needed."""

    def __init__(
        self, settings: NetworkSettings, vocabularies: Vocabularies, encoder: Encoder, prepare: Preparation
    ) -> None:
        super().__init__(replace(settings, encoder=encoder.settings), vocabularies)
        self.encoder = encoder
        self.heads: dict[str, Head] = {
            name: HEADS[name](settings, vocabularies, encoder.size) for name in settings.sections if name in HEADS
        }
        for name, head in self.heads.items():
            self.add_module(name, head)
        self.treebanks = TreebankEmbeddings(vocabularies, encoder.size) if LANGUAGES in vocabularies else None
        self.reader = prepare(encoder)

    def examples(self, document: Document) -> list[Example]:
        if not any(head.learns_from(document) for head in self.heads.values()):
            return []
        return [Example(document, self.encoder.subwords(document))]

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
        last = requests[-1]
        if last.followed:
            subwords = self.encoder.subwords(document)
            encoding = Encoding(document, subwords, self.reader.take_or_read_and_keep(subwords.ids), self.treebanks)
        else:
            encoding = self.encode(document, for_next_head=last.head == "segmenter" and self.settings.parses)
        with _SHORT_TEXTS_TURN if len(encoding.vectors) < _SHORT_TEXT_SUBWORDS else nullcontext():
            return [self.heads[request.head].predict(encoding, request) for request in requests]

    def encode(self, document: Document, for_next_head: bool = False) -> Encoding:
        """With `for_next_head`, the vectors also wait for the next request about the same text."""
        subwords = self.encoder.subwords(document)
        read = self.reader.read_and_keep if for_next_head else self.reader.take_or_read
        return Encoding(document, subwords, read(subwords.ids), self.treebanks)

    def extra_files(self) -> dict[str, str]:
        return {ENCODER_FILE: describe_encoder(self.encoder.pretrained)} if self.settings.embeds_encoder else {}
