"""A segmenter, a parser or both, on one pass of a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.document import XPOS, Boundary, Document
from rsttools.core.tree import Node, binarize
from rsttools.neural.baselines.word_features import require_features
from rsttools.neural.encoders.encoder import Encoder
from rsttools.neural.encoders.encoding_cache import RecentVectors
from rsttools.neural.encoders.pretrained import Pretrained
from rsttools.neural.encoders.subwords import Subwords, possible_starts
from rsttools.neural.heads.edu_encoder import Edus
from rsttools.neural.heads.parser import Parser
from rsttools.neural.network import Network, Outputs, Vocabularies
from rsttools.neural.settings import NetworkSettings, SegmenterSettings
from rsttools.neural.treebank_embeddings import Conventions, collect_labels
from rsttools.runtime.manifest import LANGUAGES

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

    def forward(self, vectors: Tensor, subwords: list[int]) -> Tensor:
        starts = torch.tensor(subwords, device=vectors.device)
        sides = torch.stack([(starts - 1).clamp(min=0), starts], 1)
        return torch.cat([self.mlp(self.norm(vectors[part]).flatten(1))[:, 0] for part in sides.split(_TOKENS_A_BATCH)])


class Example(NamedTuple):
    document: Document
    subwords: Subwords
    tree: Node | None


class TransformerNetwork(Network):
    def __init__(
        self, settings: NetworkSettings, vocabularies: Vocabularies, bundled: Pretrained | None = None
    ) -> None:
        super().__init__(settings, vocabularies)
        self.encoder = Encoder(settings.encoder, bundled)
        self.settings = replace(settings, encoder=self.encoder.settings)
        self.tags = {tag: index for index, tag in enumerate(vocabularies.get("tags", []), 1)}
        if settings.segments:
            self.segmenter = SegmenterHead(settings.segmenter, self.encoder.size)
        if settings.parses:
            self.parser = Parser(settings.parser, self.encoder.size, vocabularies["labels"], len(self.tags) + 1)
        self.conventions = Conventions(vocabularies, self.encoder.size) if LANGUAGES in vocabularies else None
        self.recent = RecentVectors()

    @staticmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
        vocabularies = collect_labels(documents if settings.parses else [d.with_tree(None) for d in documents])
        if settings.parses and settings.parser.boundary == "pos":
            words = (word for document in documents for token in document.tokens for word in token.words)
            vocabularies["tags"] = sorted({word[XPOS] for word in words})
        return vocabularies

    def examples(self, document: Document) -> list[Example]:
        tree = binarize(document.tree) if self.settings.parses and document.tree else None
        if not self.settings.segments and not (tree and tree.children):
            return []
        return [Example(document, self.encoder.subwords(document), tree)]

    def loss(self, examples: list[Example]) -> Tensor:
        return self.loss_and_outputs(examples)[0]

    def loss_and_outputs(self, examples: list[Example]) -> tuple[Tensor, Outputs]:
        """The loss for each EDU, on average."""
        self.recent.clear()
        losses, tokens, boundaries = [], [], []
        inputs: list[Edus] = []
        trees: list[Node] = []
        for document, subwords, tree in examples:
            vectors = self.encoder(subwords.ids)
            if self.settings.segments:
                starts = {boundary.offset for boundary in document.boundaries}
                gold = torch.tensor([float(start in starts) for start, _ in subwords.pieces], device=vectors.device)
                scores = self._boundary_scores(document, subwords.starts[:-1], vectors)
                loss = functional.binary_cross_entropy_with_logits(scores, gold, reduction="sum")
                losses.append(self.settings.segmenter.loss_weight * loss)
                tokens.append(vectors[subwords.starts[:-1]])
                boundaries.append(scores)
            if tree and tree.children:
                inputs.append(self.edus(document, subwords, vectors))
                trees.append(tree)
        outputs = {"tokens": torch.cat(tokens), "boundaries": torch.cat(boundaries)} if tokens else {}
        if inputs:
            # Pasted text has lost its paragraph breaks, so each document is also learnt without them.
            views = 2 if self.settings.parser.paragraphs else 1
            inputs += [replace(edus, opens_paragraph=[False] * len(edus.starts)) for edus in inputs] * (views - 1)
            loss, parsed = self.parser.loss_and_outputs(inputs, trees * views)
            losses.append(loss / views)
            outputs |= parsed
        return torch.stack(losses).sum() / sum(len(example.document.boundaries) for example in examples), outputs

    def _boundary_scores(self, document: Document, subwords: list[int], vectors: Tensor) -> Tensor:
        if self.conventions:
            vectors = self.conventions.marked(vectors, str(document.language))
        return self.segmenter(vectors, subwords)

    def find_boundaries(self, document: Document) -> list[Boundary]:
        subwords = self.encoder.subwords(document)
        vectors = self.encoder(subwords.ids)
        if self.settings.parses:
            self.recent.keep(subwords.ids, vectors)
        certain = {subwords.pieces[0][0], *document.paragraphs}
        starts = possible_starts(document.text, subwords, self.encoder.tokenizer)
        probabilities = self._boundary_scores(document, list(starts.values()), vectors).sigmoid().tolist()
        return [
            Boundary(start, probability=1.0 if start in certain else probability)
            for start, probability in zip(starts, probabilities, strict=True)
            if probability > 0.5 or start in certain
        ]

    def find_trees(self, document: Document, beams: Sequence[int]) -> list[Node]:
        edus = self.encode(document)
        return [self.parser.parse(edus, beam) for beam in beams]

    def encode(self, document: Document) -> Edus:
        """A document for the parser, reusing the encoder's pass if the segmenter has just read the same text."""
        subwords = self.encoder.subwords(document)
        vectors = self.recent.take(subwords.ids)
        return self.edus(document, subwords, self.encoder(subwords.ids) if vectors is None else vectors)

    def edus(self, document: Document, subwords: Subwords, vectors: Tensor) -> Edus:
        starts = [start for start, _ in document.edu_offsets]
        paragraphs = set(document.paragraphs)
        edus = Edus(vectors, subwords.at(starts), [start in paragraphs for start in starts], [])
        if self.tags:
            require_features(document, ["ptb"])
            edus.tags = [(self.tags.get(a[XPOS], 0), self.tags.get(b[XPOS], 0)) for a, b in document.edu_end_words]
        if self.conventions:
            language = self.conventions.for_trees(str(document.language))
            edus.subwords = self.conventions.marked(vectors, language)
            edus.label_mask = self.conventions.label_mask(language)
        return edus
