"""What a head is given."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rsttools.core.document import Document
from rsttools.engines.features import Treebanks
from rsttools.engines.subwords import Subwords

Outputs = dict[str, Tensor]
"""The vectors and logits behind a loss, which another network can learn to match."""


class TreebankEmbeddings(nn.Module):
    """For each of several treebanks, a vector that the heads add to every subword's."""

    def __init__(self, known: Treebanks, size: int) -> None:
        super().__init__()
        self.known = known
        self.embeddings = nn.Parameter(torch.zeros(len(known.languages), size))

    def embedding(self, language: str | None) -> Tensor:  # [size]
        return self.embeddings[self.known.row(language)]


class Encoding(NamedTuple):
    """A document after the encoder's pass."""

    document: Document
    subwords: Subwords
    vectors: Tensor  # [subwords, size]; in fp16 if the document is very long
    treebanks: TreebankEmbeddings | None
