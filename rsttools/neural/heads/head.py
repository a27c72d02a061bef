"""What every head is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor, nn

from rsttools.core.document import Document
from rsttools.engines.subwords import Subwords
from rsttools.model_files.settings import NetworkSettings, Vocabularies
from rsttools.neural.heads.treebank_embeddings import TreebankEmbeddings

Outputs = dict[str, Tensor]
"""The vectors and logits behind a loss, which another network can learn to match."""


class Encoding(NamedTuple):
    """A document after the encoder's pass."""

    document: Document
    subwords: Subwords
    vectors: Tensor  # [subwords, size]; in fp16 if the document is very long
    treebanks: TreebankEmbeddings | None


class Head(nn.Module, ABC):
    """Learns one layer of a document."""

    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies, size: int) -> None:
        """`size` is that of the encoder's vectors."""
        super().__init__()

    @staticmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies:
        return {}

    @abstractmethod
    def learns_from(self, gold: Document) -> bool: ...

    @abstractmethod
    def loss_and_outputs(self, encodings: list[Encoding]) -> tuple[Tensor, Outputs]:
        """The loss, summed over gold documents."""
