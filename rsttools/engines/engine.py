"""The few questions about arrays that an engine answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.decoding.chart import Scorer
from rsttools.engines.subwords import Subwords, SubwordTokenizer
from rsttools.model_files.settings import NetworkSettings

T = TypeVar("T")


class Spread(Protocol):
    def __call__(self, work: Callable[[T], None], items: Iterable[T]) -> None:
        """Do the work on each item, in any order, on any cores that are idle."""


def one_by_one(work: Callable[[T], None], items: Iterable[T]) -> None:
    for item in items:
        work(item)


class EncodedText(NamedTuple):
    """A document after the encoder's pass."""

    document: Document
    subwords: Subwords
    vectors: Any
    """[subwords, size], in the engine's own kind of array."""


@runtime_checkable
class Engine(Protocol):
    settings: NetworkSettings
    labels: list[str]
    tokenizer: SubwordTokenizer
    joins_documents: bool
    """Whether `scorer` takes several documents of one language, and numbers their EDUs end to end."""

    def encode(self, documents: Sequence[list[int]], spread: Spread) -> list[Any]:
        """From each document's subword ids to their vectors."""

    def boundary_logits(self, texts: Sequence[EncodedText], subwords: Sequence[list[int]]) -> list[Array]:
        """For each text, the logit that an EDU starts at each of its `subwords`."""

    def scorer(self, texts: Sequence[EncodedText]) -> Scorer: ...
