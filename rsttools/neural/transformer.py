"""A segmenter, a parser or both, on one pass of a pretrained encoder."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.document import XPOS, Boundary, Document
from rsttools.neural.edu_encoder import Edus
from rsttools.neural.encoder import Encoder
from rsttools.neural.network import Network, Vocabularies
from rsttools.neural.parser import Parser, joint_label
from rsttools.neural.settings import NetworkSettings, SegmenterSettings
from rsttools.neural.subwords import Subwords, to_subwords
from rsttools.neural.word_features import require_features
from rsttools.tree import Node, binarize

_TOKENS_A_BATCH = 8192


class SegmenterHead(nn.Module):
    """Scores each token as an EDU start, from the subwords on both sides of it. It never sees sentence ends."""

    def __init__(self, settings: SegmenterSettings, size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.mlp = nn.Sequential(
            nn.Linear(2 * size, settings.hidden_size),
            nn.GELU(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.hidden_size, 1),
        )

    def forward(self, vectors: Tensor, subwords: Subwords) -> Tensor:  # [pieces]
        starts = torch.tensor(subwords.starts[:-1], device=vectors.device)
        sides = torch.stack([(starts - 1).clamp(min=0), starts], 1)
        return torch.cat([self.mlp(self.norm(vectors[part]).flatten(1))[:, 0] for part in sides.split(_TOKENS_A_BATCH)])


class Example(NamedTuple):
    document: Document
    subwords: Subwords
    tree: Node | None


class TransformerNetwork(Network):
    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.encoder = Encoder(settings.encoder)
        self.settings = replace(settings, encoder=self.encoder.settings)
        self.tags = {tag: index for index, tag in enumerate(vocabularies.get("tags", []), 1)}
        if settings.segments:
            self.segmenter = SegmenterHead(settings.segmenter, self.encoder.size)
        if settings.parses:
            self.parser = Parser(settings.parser, self.encoder.size, vocabularies["labels"], len(self.tags) + 1)
        self._segmented: tuple[list[int], Tensor] | None = None

    @staticmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
        if not settings.parses:
            return {}
        nodes = (node for document in documents for node in binarize(document.require_tree()).walk())
        vocabularies = {"labels": sorted({joint_label(node) for node in nodes if node.children})}
        if settings.parser.boundary == "pos":
            words = (word for document in documents for token in document.tokens for word in token.words)
            vocabularies["tags"] = sorted({word[XPOS] for word in words})
        return vocabularies

    def examples(self, document: Document) -> list[Example]:
        tree = binarize(document.require_tree()) if self.settings.parses else None
        if not self.settings.segments and not (tree and tree.children):
            return []
        return [Example(document, to_subwords(document, self.encoder.tokenizer), tree)]

    def loss(self, examples: list[Example]) -> Tensor:
        """The loss for each EDU, on average."""
        self._segmented = None
        losses = []
        inputs: list[Edus] = []
        trees: list[Node] = []
        for document, subwords, tree in examples:
            vectors = self.encoder(subwords.ids)
            if self.settings.segments:
                starts = {boundary.offset for boundary in document.boundaries}
                gold = torch.tensor([float(start in starts) for start, _ in subwords.pieces], device=vectors.device)
                scores = self.segmenter(vectors, subwords)
                loss = functional.binary_cross_entropy_with_logits(scores, gold, reduction="sum")
                losses.append(self.settings.segmenter.loss_weight * loss)
            if tree and tree.children:
                inputs.append(self.edus(document, subwords, vectors))
                trees.append(tree)
        if inputs:
            # Pasted text has lost its paragraph breaks, so each document is also learnt without them.
            views = 2 if self.settings.parser.paragraphs else 1
            inputs += [replace(edus, opens_paragraph=[False] * len(edus.starts)) for edus in inputs] * (views - 1)
            losses.append(self.parser.loss(inputs, trees * views) / views)
        return torch.stack(losses).sum() / sum(len(example.document.boundaries) for example in examples)

    def segment(self, document: Document) -> list[Boundary]:
        self._segmented = None
        subwords = to_subwords(document, self.encoder.tokenizer)
        vectors = self.encoder(subwords.ids)
        if self.settings.parses:
            self._segmented = subwords.ids, vectors
        certain = {subwords.pieces[0][0], *document.paragraphs}
        probabilities = self.segmenter(vectors, subwords).sigmoid().tolist()
        return [
            Boundary(start, probability=1.0 if start in certain else probability)
            for (start, _), probability in zip(subwords.pieces, probabilities, strict=True)
            if probability > 0.5 or start in certain
        ]

    def parse(self, document: Document, beam: int) -> Node:
        return self.parser.parse(self.encode(document), beam)

    def encode(self, document: Document) -> Edus:
        """A document for the parser, reusing the encoder's pass if the segmenter has just read the same text."""
        subwords = to_subwords(document, self.encoder.tokenizer)
        segmented, self._segmented = self._segmented, None
        vectors = segmented[1] if segmented and segmented[0] == subwords.ids else self.encoder(subwords.ids)
        return self.edus(document, subwords, vectors)

    def edus(self, document: Document, subwords: Subwords, vectors: Tensor) -> Edus:
        offsets = document.edu_offsets
        starts = [start for start, _ in offsets]
        paragraphs = set(document.paragraphs)
        tags = []
        if self.tags:
            require_features(document, ["ptb"])
            tokens = document.tokens
            token_starts = [token.start for token in tokens]
            for start, end in offsets:
                first, last = (tokens[bisect_right(token_starts, offset) - 1] for offset in (start, end - 1))
                tags.append((self.tags.get(first.words[0][XPOS], 0), self.tags.get(last.words[-1][XPOS], 0)))
        return Edus(vectors, subwords.at(starts), [start in paragraphs for start in starts], tags)
