"""What the training loop and the commands need of any network."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from rsttools.document import Boundary, Document
from rsttools.neural.settings import NetworkSettings
from rsttools.tree import Node

Vocabularies = dict[str, list[str]]
"""What a network learns from its training data besides weights: its labels, tags and words."""


class Network(nn.Module, ABC):
    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies

    @staticmethod
    @abstractmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies: ...

    @abstractmethod
    def examples(self, document: Document) -> list[Any]:
        """A gold document as items that `loss` takes."""

    def batches(self, examples: list[Any], size: int, chance: random.Random) -> list[list[Any]]:
        """One epoch, shuffled. Every epoch must have as many batches."""
        order = chance.sample(examples, len(examples))
        return [order[start : start + size] for start in range(0, len(order), size)]

    @abstractmethod
    def loss(self, examples: list[Any]) -> Tensor: ...

    @abstractmethod
    def segment(self, document: Document) -> list[Boundary]:
        """The EDU starts of a tokenised document that has none."""

    def parse(self, document: Document, beam: int) -> Node:
        """A binary tree over a tokenised document's EDUs, if `settings.parses`."""
        raise NotImplementedError

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
