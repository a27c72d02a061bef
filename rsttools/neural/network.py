"""What the training loop and the commands need of any network."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor, nn

from rsttools.core.analysis import Analysis, Request
from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.decoding.calibration import Curve
from rsttools.engines.subwords import Subwords
from rsttools.model_files.settings import NetworkSettings, Vocabularies


class Example(NamedTuple):
    document: Document
    subwords: Subwords


class Network(nn.Module, ABC):
    """A trainable model of EDUs, trees or both."""

    def __init__(self, settings: NetworkSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies
        self.calibration: dict[str, Curve] = {}

    @abstractmethod
    def examples(self, document: Document) -> list[Any]:
        """A gold document as items that `loss` takes."""

    def batches(self, examples: list[Any], size: int, shuffler: random.Random) -> list[list[Any]]:
        """One epoch, shuffled."""
        order = shuffler.sample(examples, len(examples))
        return [order[start : start + size] for start in range(0, len(order), size)]

    @abstractmethod
    def loss(self, examples: list[Any]) -> Tensor:
        """A mean over `loss_terms(examples)` items."""

    def loss_terms(self, examples: list[Any]) -> int:
        return sum(len(example.document.boundaries) for example in examples)

    @abstractmethod
    def predict(self, document: Document, requests: Sequence[Request]) -> list[Analysis]:
        """An answer to each request about a tokenised document, with the network's raw probabilities."""

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def stored_weights(self) -> dict[str, Array]:
        return {name: weight.numpy(force=True) for name, weight in self.trained_weights().items()}

    def extra_files(self) -> dict[str, str]:
        """What the model's folder must hold besides the manifest and the weights, by file name."""
        return {}
