"""What the training loop and the commands need of any network."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from rsttools.core.document import Boundary, Document
from rsttools.core.tree import Node
from rsttools.neural.calibration import BOUNDARY, UNCHANGED, Curve, calibrated, relation_curve
from rsttools.neural.settings import NetworkSettings

Vocabularies = dict[str, list[str]]
"""What a network learns from its training data besides weights: its labels, tags and words."""
Outputs = dict[str, Tensor]
"""The vectors and scores behind a loss, which another network can learn to match."""


class Network(nn.Module, ABC):
    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies
        self.calibration: dict[str, Curve] = {}

    @staticmethod
    @abstractmethod
    def collect_vocabularies(settings: NetworkSettings, documents: Sequence[Document]) -> Vocabularies: ...

    @abstractmethod
    def examples(self, document: Document) -> list[Any]:
        """A gold document as items that `loss` takes."""

    def batches(self, examples: list[Any], size: int, chance: random.Random) -> list[list[Any]]:
        """One epoch, shuffled."""
        order = chance.sample(examples, len(examples))
        return [order[start : start + size] for start in range(0, len(order), size)]

    @abstractmethod
    def loss(self, examples: list[Any]) -> Tensor: ...

    @abstractmethod
    def find_boundaries(self, document: Document) -> list[Boundary]:
        """The EDU starts of a tokenised document that has none. Some may lie inside its tokens."""

    def find_trees(self, document: Document, beams: Sequence[int]) -> list[Node]:
        """For each search, a binary tree over a tokenised document's EDUs, if `settings.parses`."""
        raise NotImplementedError

    def segment(self, document: Document) -> list[Boundary]:
        curve = self.calibration.get(BOUNDARY, UNCHANGED)
        return [
            found._replace(probability=calibrated(found.probability, curve))
            if found.probability is not None and found.probability < 1
            else found
            for found in self.find_boundaries(document)
        ]

    def parse(self, document: Document, beam: int) -> Node:
        """Each node's probability is that both its ends are boundaries, and that its span and label are right."""
        (tree,) = self.find_trees(document, [beam])
        curve = self.calibration.get(relation_curve(beam), UNCHANGED)
        at = {boundary.offset: boundary.probability for boundary in reversed(document.boundaries)}
        ends = [*(at[start] or 1.0 for start, _ in document.edu_offsets), 1.0]
        for node in tree.walk():
            if node.probability is not None:
                node.probability = calibrated(node.probability, curve) * ends[node.first] * ends[node.last + 1]
        return tree

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
