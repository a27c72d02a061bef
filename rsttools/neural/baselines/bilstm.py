"""The segmenter of Braud, Lacroix and Søgaard: embeddings, a stacked BiLSTM, an MLP, and B or I for each word."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Boundary, Document, Sentence
from rsttools.engines.prediction import decide_boundaries
from rsttools.model_files.settings import BilstmSettings, Feature, NetworkSettings, Vocabularies
from rsttools.neural.baselines.word_features import WORD_FEATURES, feature_rows, require_features
from rsttools.neural.device import inferring
from rsttools.neural.kernels.gru import allowing_steps
from rsttools.neural.network import Network

_UNKNOWN = 0
_INSIDE, _BEGINS = 0, 1


class Example(NamedTuple):
    features: Tensor  # [words, features]
    labels: Tensor  # [words]


def collect_vocabularies(settings: BilstmSettings, documents: Sequence[Document]) -> Vocabularies:
    rows = [row for document in documents for s in document.sentences for row in feature_rows(s, settings.features)]
    # Values seen once count as unknown, so that the unknown embedding is trained.
    return {
        name: sorted(value for value, count in Counter(values).items() if count > 1)
        for name, values in zip(settings.features, zip(*rows, strict=True), strict=True)
    }


class BilstmNetwork(Network):
    """A segmenter that learns from words, tags and supertags, with no pretrained encoder."""

    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        self.own = settings.bilstm
        self.indexes = [{value: i for i, value in enumerate(vocabularies[name], 1)} for name in self.own.features]
        sizes = [self._embedding_size(name) for name in self.own.features]
        self.embeddings = nn.ModuleList(
            nn.Embedding(len(i) + 1, size) for i, size in zip(self.indexes, sizes, strict=True)
        )
        for weight in self.embeddings.parameters():
            nn.init.normal_(weight, std=0.3)
        self.dropout = nn.Dropout(self.own.dropout)
        self.lstm = nn.LSTM(sum(sizes), self.own.hidden_size, self.own.layers, bidirectional=True)
        self.mlp = nn.Sequential(
            nn.Linear(2 * self.own.hidden_size, self.own.mlp_size), nn.Tanh(), nn.Linear(self.own.mlp_size, 2)
        )

    def _embedding_size(self, feature: Feature) -> int:
        if feature in WORD_FEATURES:
            return self.own.word_size
        return self.own.tag_size if feature in ("ptb", "upos") else self.own.supertag_size

    def _sequences(self, document: Document) -> list[list[Sentence]]:
        require_features(document, self.own.features)
        if self.own.level == "document":
            return [document.sentences]
        if not document.has_sentence_breaks:
            raise document.error("this model segments inside sentences, and the input has no sentence breaks")
        return [[sentence] for sentence in document.sentences]

    def _features(self, sentences: list[Sentence]) -> Tensor:
        rows = (row for sentence in sentences for row in feature_rows(sentence, self.own.features))
        ids = [[index.get(value, _UNKNOWN) for index, value in zip(self.indexes, row, strict=True)] for row in rows]
        return torch.tensor(ids, device=self.lstm.weight_ih_l0.device)  # type: ignore[arg-type]

    def forward(self, features: Tensor) -> Tensor:  # [words, sequences, features] to [words, sequences, 2]
        columns = zip(self.embeddings, features.unbind(-1), strict=True)
        words = self.dropout(torch.cat([embedding(column) for embedding, column in columns], -1))
        with allowing_steps(len(words)):
            return self.mlp(self.dropout(self.lstm(words)[0]))

    def batches(self, examples: list[Example], size: int, shuffler: random.Random) -> list[list[Example]]:
        """Each of one length, as packed sequences are slow on a CPU, and with the words of `size` average ones."""
        words = size * fmean(len(example.labels) for example in examples)
        by_length = defaultdict(list)
        for example in shuffler.sample(examples, len(examples)):
            by_length[len(example.labels)].append(example)
        batches = []
        for length, group in sorted(by_length.items()):
            count = min(len(group), math.ceil(length * len(group) / words))
            batches += [group[start::count] for start in range(count)]
        return shuffler.sample(batches, len(batches))

    def examples(self, document: Document) -> list[Example]:
        starts = {boundary[:2] for boundary in document.boundaries}
        examples = []
        for sentences in self._sequences(document):
            features = self._features(sentences)
            labels = [_BEGINS if place in starts else _INSIDE for place in _places(sentences)]
            examples.append(Example(features, torch.tensor(labels, device=features.device)))
        return examples

    def loss(self, examples: list[Example]) -> Tensor:
        features, labels = (torch.stack(parts, 1) for parts in zip(*examples, strict=True))
        return functional.cross_entropy(self(features).flatten(0, 1), labels.flatten())

    def loss_terms(self, examples: list[Example]) -> int:
        return sum(len(example.labels) for example in examples)

    def analyse(self, document: Document, request: Request) -> Analysis:
        with inferring(one_core=True):
            return self.predict(document, [request])[0]

    def predict(self, document: Document, requests: Sequence[Request]) -> list[Analysis]:
        sequences = self._sequences(document)
        certain = {(sentences[0].tokens[0].start, 0) for sentences in sequences}
        logits = torch.cat([self(self._features(sentences)[:, None])[:, 0] for sentences in sequences])
        probabilities = logits.softmax(-1)[:, _BEGINS]
        candidates = [
            Boundary(*place, 1.0 if place in certain else probability)
            for place, probability in zip(_places(document.sentences), probabilities.tolist(), strict=True)
        ]
        return [decide_boundaries(candidates, request) for request in requests]


def _places(sentences: list[Sentence]) -> list[tuple[int, int]]:
    return [
        (token.start, index) for sentence in sentences for token in sentence.tokens for index in range(len(token.words))
    ]
