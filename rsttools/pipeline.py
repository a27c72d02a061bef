"""Models that load on first use, and the stages that they run, for one document or for a stream."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from rsttools.core.alignment import laid_over
from rsttools.core.arguments import as_document, is_blank_cell
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, ModelError, raised
from rsttools.decoding.constraints import Kept
from rsttools.runtime import stages
from rsttools.runtime.choices import Choices, SchemeOption
from rsttools.runtime.hardware import AUTOMATIC, Hardware
from rsttools.runtime.model import Model
from rsttools.runtime.runner import Analyse, Runner, Vectors
from rsttools.runtime.signalling import LIKELY
from rsttools.runtime.stages import DecoderName, ParseOptions, Stage, Units

if TYPE_CHECKING:
    from rsttools.engines.engine import EncodedText, Engine

Meta = Mapping[str, Any]

# What a document costs besides its text, in characters.
_OVERHEAD = 40


class Pipeline:
    """What is not chosen here comes from each document, and then from the defaults for its language."""

    def __init__(
        self,
        model: str | Path | None = None,
        language: str | None = None,
        scheme: SchemeOption | None = None,
        tokenizer: str | Path | None = None,
        hardware: Hardware = AUTOMATIC,
    ) -> None:
        self._arguments = model, language, scheme, tokenizer, hardware
        self.choices = Choices(model, language, scheme, tokenizer)
        self.runner = Runner(hardware)
        self.analyse: Analyse = self.runner.analyse
        """A command replaces this with one that asks another process first."""

    def __reduce__(self) -> tuple[object, ...]:
        """A copy, as a worker of Spark or Dask gets, loads its own models."""
        return Pipeline, self._arguments

    def tokenize(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Add tokens if there are none, and tags and parses if a chosen tokenizer can."""
        given = as_document(document, id, meta)
        return self.choices.tokenized(self.choices.with_language(given)) if given.prose.strip() else given

    def segment(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Replace any EDUs with the model's."""
        return self._run(stages.segment, as_document(document, id, meta))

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
        stage = _parsing(
            keep, decoder=decoder, beam=beam, units=units, keep_structure=keep_structure, doubts=doubts, signals=signals
        )
        return self._run(stage, as_written(as_document(document, id, meta), text))

    def signal(
        self,
        document: Document | str,
        *,
        min_edge_probability: float = LIKELY,
        id: str | None = None,
        meta: Meta | None = None,
    ) -> Document:
        """Replace any signals and secondary edges with the model's. A document with no tree is parsed first."""
        return self._run(
            partial(stages.signal, min_edge_probability=min_edge_probability), as_document(document, id, meta)
        )

    @overload
    def parse_many(
        self, documents: Iterable[object], *, on_error: Literal["raise"] = ..., **options: Any
    ) -> Iterator[Document]: ...
    @overload
    def parse_many(
        self, documents: Iterable[object], *, on_error: Literal["return"], **options: Any
    ) -> Iterator[Document | DataError]: ...
    def parse_many(
        self, documents: Iterable[object], *, on_error: str = "raise", **options: Any
    ) -> Iterator[Document | DataError]:
        """`parse` with these options, lazily and in order, on every core. A str's id is its position, from 1.

        With `on_error="return"`, a bad document's DataError is yielded in its place, and the rest go on.
        """
        if hasattr(documents, "columns"):
            raise TypeError('parse_many takes one column of a table, such as table["text"]')
        if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
            raise TypeError(f"parse_many takes an iterable of str or Documents, not {type(documents).__name__}")
        if on_error not in ("raise", "return"):
            raise ConfigError("on_error must be 'raise' or 'return'")
        id, meta, text = (options.pop(name, None) for name in ("id", "meta", "text"))

        def admitted(number: int, given: object) -> Document | DataError:
            if isinstance(given, DataError):
                return given
            own_id = id if id is not None or isinstance(given, Document) else number
            try:
                return as_written(as_document("" if is_blank_cell(given) else given, own_id, meta), text)
            except DataError as error:
                return error
            except TypeError as error:
                if on_error == "raise":
                    raise
                return DataError(f"document {number}: {error}")

        items = (admitted(number, given) for number, given in enumerate(documents, 1))
        results = self.stream(_parsing(**options), items)
        return results if on_error == "return" else map(raised, results)

    def parse_missing(
        self, items: Iterable[Document | DataError], live: bool = False
    ) -> Iterator[Document | DataError]:
        """Parse the documents that have no relations at all, in order. Until one comes, nothing is read ahead."""
        rest = iter(items)
        for item in rest:
            if isinstance(item, Document) and not item.has_relations:
                yield from self.stream(stages.parse_missing, chain([item], rest), live)
            else:
                yield item

    def stream(
        self, stage: Stage, items: Iterable[Document | DataError], live: bool = False
    ) -> Iterator[Document | DataError]:
        """The stage's result for each item, lazily and in order. An error that is no document's own is raised."""
        scheduler = self.runner.hardware.scheduler
        for result in scheduler.in_order(lambda batch: stage(batch, self.choices, self.analyse), items, _size, live):
            if not isinstance(result, Document | DataError):
                raise result
            yield result

    def relations(self, document: Document) -> list[tuple[str, str]]:
        """The names and rs3 types of the relations that the document's model can give it. It loads no weights."""
        document = self.choices.with_language(document)
        model = self.choices.model_for(document)
        return model.relations(model.treebank(self.choices.with_scheme(document, model)))

    def encode(self, document: Document, kept: Vectors) -> "tuple[Model, Engine, EncodedText]":
        """For a caller that scores splits itself. `kept` holds the vectors, for its next call on the same text.

        The encoded text's document is the network's input, which has tokens but no asides.
        """
        from rsttools.engines.engine import Engine

        document = self.choices.with_language(document)
        model = self.choices.model_for(document)
        if not isinstance(engine := self.runner.engine(model), Engine):
            raise ModelError("this model is a segmenter alone, and cannot parse", str(model.folder))
        document = self.choices.tokenized(self.choices.with_scheme(document, model))
        (text,) = self.runner.encode(engine, [model.input_for(document)], kept)
        for key in [key for key, vectors in kept.items() if vectors is not text.vectors]:
            del kept[key]
        return model, engine, text

    def _run(self, stage: Stage, document: Document) -> Document:
        return raised(stage([document], self.choices, self.analyse)[0])


def as_written(document: Document, text: Document | str | None) -> Document:
    """With the spacing and layout of `text`, if there is one."""
    return document if text is None else laid_over(document, with_typed_lists(as_document(text)))


def _size(item: Document | DataError) -> int:
    return _OVERHEAD + len(item.text) if isinstance(item, Document) else _OVERHEAD


def _parsing(keep: Kept | Collection[Kept] = (), **options: Any) -> Stage:
    kept = frozenset([keep] if isinstance(keep, str) else keep)
    return partial(stages.parse, options=ParseOptions(keep=kept, **options))
