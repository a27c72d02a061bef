"""Models that load on first use, and the stages that they run, for one document or for a stream."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from rsttools.core.admission import as_document, is_blank_cell
from rsttools.core.document import Document
from rsttools.core.errors import raised
from rsttools.decoding.block_constraints import Kept
from rsttools.runtime.analyser import Analyser, LocalAnalyser
from rsttools.runtime.hardware import AUTOMATIC
from rsttools.runtime.models import Models
from rsttools.runtime.parse_options import DecoderName, ParseOptions, Units
from rsttools.runtime.stages import Stages
from rsttools.runtime.tasks import Task, run_together

T = TypeVar("T")
Meta = Mapping[str, Any]

# What a document costs besides its text, in characters.
_OVERHEAD = 40


class Pipeline:
    """What is not chosen here comes from each document, and then from the defaults for its language."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        language: str | None = None,
        tokenizer: str | Path | None = None,
        analyser: Analyser | None = None,
    ) -> None:
        self.analyser = analyser or LocalAnalyser(AUTOMATIC)
        self.stages = Stages(Models(model, tokenizer), language)
        self._choices = model, language, tokenizer

    def __reduce__(self) -> tuple[object, ...]:
        """A copy, as a worker of Spark, Dask or Ray gets, loads its own models."""
        model, language, tokenizer = self._choices
        return partial(Pipeline, language=language, tokenizer=tokenizer, analyser=self.analyser), (model,)

    def tokenize(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Add tokens if there are none, and tags and parses if a chosen tokenizer can."""
        return self.stages.tokenize(as_document(document, id, meta))

    def segment(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Replace any EDUs with the model's."""
        return self._run(self.stages.segment(as_document(document, id, meta)))

    def parse(
        self,
        document: Document | str,
        *,
        beam: int | None = None,
        units: Units = "edu",
        decoder: DecoderName | None = None,
        keep: Kept | Collection[Kept] = (),
        keep_structure: bool = False,
        doubts: bool = False,
        signals: bool = False,
        text: Document | str | None = None,
        id: str | None = None,
        meta: Meta | None = None,
    ) -> Document:
        """Build a tree over the document's own EDUs, the model's if it has none, or its sentences.

        The tree is binary, but for what `keep_structure` keeps of the document's own. `text` is the same document
        as it was written, for its paragraphs. With `signals`, the result is that of `signal`.
        """
        options = {"keep_structure": keep_structure, "doubts": doubts, "signals": signals, "units": units}
        return self._run(self._parsing(document, id, meta, text, keep, beam=beam, decoder=decoder, **options))

    def signal(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Replace any signals and secondary edges with the model's. A document with no tree is parsed first."""
        return self._run(self.stages.signal(as_document(document, id, meta)))

    def parse_many(self, documents: Iterable[Document | str | None], **options: Any) -> Iterator[Document]:
        """`parse` with these options, lazily and in order, on every core. A str's id is its position, from 1."""
        if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
            raise TypeError(f"parse_many takes an iterable of str or Documents, not {type(documents).__name__}")

        def parsing(numbered: tuple[int, Any]) -> Task:
            number, given = numbered
            own: dict[str, Any] = {} if isinstance(given, Document) else {"id": str(number)}
            return self._parsing("" if is_blank_cell(given) else given, **own | options)

        results = self.stream(parsing, enumerate(documents, 1), lambda numbered: work_in(numbered[1]))
        return (raised(result) for _, result in results)

    def stream(
        self, task_for: Callable[[T], Task], items: Iterable[T], size: Callable[[T], int]
    ) -> Iterator[tuple[T, Document | Exception]]:
        """Each item in order, with the result of its task or what that raised. Short ones are run together."""

        def run_batch(batch: list[T]) -> list[tuple[T, Document | Exception]]:
            return list(zip(batch, run_together(list(map(task_for, batch)), self.analyser), strict=True))

        return self.analyser.hardware.scheduler.in_order(run_batch, items, size)

    def _parsing(
        self,
        document: Document | str,
        id: str | None = None,
        meta: Meta | None = None,
        text: Document | str | None = None,
        keep: Kept | Collection[Kept] = (),
        **options: Any,
    ) -> Task:
        chosen = ParseOptions(keep=frozenset([keep] if isinstance(keep, str) else keep), **options)
        original = None if text is None else as_document(text)
        return (yield from self.stages.parse(as_document(document, id, meta), chosen, original))

    def _run(self, task: Task) -> Document:
        return raised(run_together([task], self.analyser)[0])


def work_in(item: object) -> int:
    """How much of a batch a text or a document fills."""
    text = item.text if isinstance(item, Document) else item
    return _OVERHEAD + (len(text) if isinstance(text, str) else 0)
