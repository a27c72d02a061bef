"""From subword vectors to one vector an EDU: the hierarchical encoder of Shi, Liu and Chen, section 3.1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from rsttools.core.arrays import Array
from rsttools.engines.features import EDU_LAYOUTS, LabelChoice, edu_layouts
from rsttools.model_files.settings import ParserSettings
from rsttools.neural.device import on_device
from rsttools.neural.kernels.gru import Gru

TAG_SIZE = 30
_ATTENTION_SIZE = 64
_SUBWORDS_A_BATCH = 2**15
_EDUS_A_BATCH = 2**12


@dataclass
class Edus:
    """One document, as the parser takes it."""

    subwords: Tensor  # [subwords, size]
    spans: Array  # [EDUs, 2]: each one's first and last subword
    opens_paragraph: Array
    tags: list[tuple[int, int]]
    """Of each EDU's first and last word, if the parser reads tags."""
    label_choice: LabelChoice | None = None
    treebank_embedding: Tensor | None = None  # [size]

    def vectors(self, index: Tensor | slice) -> Tensor:
        """Of some subwords. A long document has too many to copy at once."""
        vectors = self.subwords[index].float()
        return vectors if self.treebank_embedding is None else vectors + self.treebank_embedding


def _end_to_end(documents: list[Edus]) -> Edus:
    """As one document. A GPU takes as long over a sentence as over a page, so a batch is scored at once."""
    if len(documents) == 1:
        return documents[0]
    starts = np.cumsum([0, *(len(edus.subwords) for edus in documents[:-1])])
    return Edus(
        torch.cat([edus.vectors(slice(None)) for edus in documents]),
        np.concatenate([edus.spans + start for edus, start in zip(documents, starts, strict=True)]),
        np.concatenate([edus.opens_paragraph for edus in documents]),
        [tags for edus in documents for tags in edus.tags],
    )


@dataclass
class EncodedEdus:
    """Documents, numbered end to end, as the splitter and the classifier take them."""

    vectors: Tensor  # [EDUs, size]
    documents: Tensor  # [documents, size]
    openings: list[Array]
    """Each document's `paragraph_openings`."""


class Pooling(nn.Module):
    """The mean of an EDU's subwords, or their sum weighted by attention."""

    def __init__(self, kind: str, size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(size, _ATTENTION_SIZE, bidirectional=True) if kind == "gru-attentive" else None
        self.attention = None
        if kind != "average":
            read_size = 2 * _ATTENTION_SIZE if self.gru else size
            self.attention = nn.Sequential(
                nn.Linear(read_size, _ATTENTION_SIZE), nn.Tanh(), nn.Linear(_ATTENTION_SIZE, 1)
            )

    def forward(self, edus: Edus) -> Tensor:  # [EDUs, size]
        counts = edus.spans[:, 1] + 1 - edus.spans[:, 0]
        lengths, owner = on_device(edus.subwords.device, [counts, np.repeat(np.arange(len(counts)), counts)])
        sums = edus.subwords.new_zeros(len(lengths), edus.subwords.shape[1], dtype=torch.float32)
        if self.attention is None:
            for start in range(0, len(owner), _SUBWORDS_A_BATCH):
                batch = slice(start, start + _SUBWORDS_A_BATCH)
                sums.index_add_(0, owner[batch], edus.vectors(batch))
            return sums.div_(lengths[:, None])
        keys = subwords = edus.vectors(slice(None))
        if self.gru:
            packed = pack_sequence(list(subwords.split(counts.tolist())), enforce_sorted=False)
            keys = torch.cat(unpack_sequence(self.gru(packed)[0]))
        # tanh bounds the logits, so exp cannot overflow.
        weights = self.attention(keys).exp()
        totals = weights.new_zeros(len(lengths), 1).index_add(0, owner, weights)
        return sums.index_add(0, owner, subwords * weights) / totals


class BiGruDocument(nn.Module):
    """Gives EDUs their context with a bidirectional GRU."""

    def __init__(self, input_size: int, settings: ParserSettings) -> None:
        super().__init__()
        layers = settings.document_layers
        dropout = settings.dropout if layers > 1 else 0
        self.gru = Gru(input_size, settings.document_size, layers, dropout=dropout, bidirectional=True)

    def forward(self, documents: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """Each document's EDUs in context, [EDUs, size], and the last hidden states, [size]."""
        half = self.gru.hidden_size
        return [(states, torch.cat([states[-1, :half], states[0, half:]])) for states in self.gru.run(documents)]


class AverageDocument(nn.Module):
    """No context between EDUs. The document is their mean."""

    def __init__(self, input_size: int, settings: ParserSettings) -> None:
        super().__init__()
        size = 2 * settings.document_size
        self.resize = nn.Identity() if input_size == size else nn.Linear(input_size, size)

    def in_context(self, edus: Tensor) -> Tensor:
        return edus

    def forward(self, documents: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        return [(states, states.mean(0)) for states in (self.in_context(self.resize(edus)) for edus in documents)]


class TransformerDocument(AverageDocument):
    """Gives EDUs their context with self-attention over sinusoidal positions."""

    def __init__(self, input_size: int, settings: ParserSettings) -> None:
        super().__init__(input_size, settings)
        size = 2 * settings.document_size
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(size, math.gcd(size, 8), size, batch_first=True, norm_first=True)
                for _ in range(settings.document_layers)
            ),
            nn.LayerNorm(size),
        )

    def in_context(self, edus: Tensor) -> Tensor:
        count, size = edus.shape
        rates = 10000 ** -torch.linspace(0, 1, size // 2, device=edus.device)
        angles = torch.arange(count, device=edus.device)[:, None] * rates
        placed = edus + torch.cat([angles.sin(), angles.cos()], -1)
        return self.layers(placed[None])[0]


_DOCUMENT_ENCODERS = {"bigru": BiGruDocument, "average": AverageDocument, "transformer": TransformerDocument}


class EduEncoder(nn.Module):
    """Pools each EDU's subwords, puts the EDUs in context, and adds the vectors of their first and last subwords."""

    def __init__(self, settings: ParserSettings, subword_size: int, tag_count: int) -> None:
        super().__init__()
        self.settings = settings
        size = 2 * settings.document_size
        boundary_size = {"both": 2 * subword_size, "pos": 2 * TAG_SIZE, "none": 0}.get(settings.boundary, subword_size)
        self.norm = nn.LayerNorm(subword_size) if settings.layer_norm else nn.Identity()
        self.pooling = Pooling(settings.edu_encoder, subword_size)
        self.tags = nn.Embedding(tag_count, TAG_SIZE) if settings.boundary == "pos" else None
        self.layout = nn.Embedding(EDU_LAYOUTS, 32) if settings.paragraphs else None
        layout_size = 32 if self.layout else 0
        if settings.boundary_position == "after":
            self.document = _DOCUMENT_ENCODERS[settings.document_encoder](subword_size + layout_size, settings)
            self.compress = nn.Linear(size + boundary_size, size)
        else:
            self.compress = nn.Linear(subword_size + layout_size + boundary_size, size)
            self.document = _DOCUMENT_ENCODERS[settings.document_encoder](size, settings)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, documents: list[Edus]) -> EncodedEdus:
        edus, openings = _end_to_end(documents), [document.opens_paragraph for document in documents]
        vectors = self._pooled(edus, openings)
        if self.settings.boundary_position == "before":
            vectors = self._with_boundaries(vectors, edus)
        states, summaries = zip(*self.document(vectors.split(list(map(len, openings)))), strict=True)
        vectors = torch.cat(states)
        if self.settings.boundary_position == "after":
            vectors = self._with_boundaries(self.dropout(vectors), edus)
        return EncodedEdus(vectors, torch.stack(summaries), openings)

    def _pooled(self, edus: Edus, openings: list[Array]) -> Tensor:
        pooled: Tensor = self.dropout(self.norm(self.pooling(edus)))
        if self.layout is None:
            return pooled
        (layouts,) = on_device(pooled.device, [np.concatenate(list(map(edu_layouts, openings)))])
        return torch.cat([pooled, self.layout(layouts)], -1)

    def _with_boundaries(self, vectors: Tensor, edus: Edus) -> Tensor:
        batches = (slice(first, first + _EDUS_A_BATCH) for first in range(0, len(vectors), _EDUS_A_BATCH))
        return torch.cat([self._compressed(vectors[batch], edus, batch) for batch in batches])

    def _compressed(self, vectors: Tensor, edus: Edus, batch: slice) -> Tensor:
        """Equation 1."""
        if self.tags is not None:
            boundaries = [self.tags(torch.tensor(edus.tags[batch], device=vectors.device)).flatten(1)]
        else:
            sides = {"both": [0, 1], "left": [0], "right": [1], "none": []}[self.settings.boundary]
            ends = on_device(vectors.device, [edus.spans[batch, side] for side in sides])
            boundaries = [self.norm(edus.vectors(end)) for end in ends]
        return self.compress(torch.cat([vectors, *map(self.dropout, boundaries)], -1))
