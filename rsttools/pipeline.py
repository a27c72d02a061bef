"""Running whichever stages a document lacks, with models that load on first use."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rsttools.core.admission import as_document
from rsttools.core.alignment import laid_over
from rsttools.core.analysis import Analysis, Request
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import DataError, ModelError
from rsttools.core.tree import Node, Span, relations_in
from rsttools.decoding import layout, structure
from rsttools.decoding.subtrees import compatible_subtrees
from rsttools.query.doubts import find_doubts
from rsttools.runtime.choice import Choice, default_model
from rsttools.runtime.execution.ahead import Job, Workers
from rsttools.runtime.execution.hardware import AUTOMATIC, Hardware, is_short
from rsttools.runtime.languages import LanguageCheck
from rsttools.runtime.model import Model
from rsttools.runtime.models import Models
from rsttools.runtime.parse_options import DecoderName, ParseOptions, Units
from rsttools.runtime.serving.pipe import Output
from rsttools.runtime.serving.transport import Message
from rsttools.runtime.signalling import Signaller

Meta = Mapping[str, Any]


class Pipeline:
    """What is not chosen here comes from each document, and then from the defaults for its language."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        language: str | None = None,
        tokenizer: str | Path | None = None,
        hardware: Hardware = AUTOMATIC,
        output: int | Output | None = None,
    ) -> None:
        """`output` is for a filter: the descriptor that it writes to, whose reader may run the model for it."""
        self.at_once = hardware.documents_at_once
        """How many threads should call this to keep every core busy."""
        self._models = Models(model, tokenizer, hardware, output)
        self._languages = LanguageCheck(language, self._models.asked_languages)
        self._signaller = Signaller()
        self.answer_writer = self._models.answer_writer

    def answer_writer_of_trees(self, message: Message) -> Any:
        """As `answer_writer`, but the vectors behind each tree wait for `signal`."""
        asked = message["request"]
        return self.answer_writer(message | {"request": asked | {"followed": asked["head"] == "parser"}})

    def tokenize(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Add tokens if there are none, and tags and parses if a chosen tokenizer can."""
        return self._tokenized(*self._admitted(document, id, meta))

    def segment(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Replace any EDUs with the model's."""
        given, choice = self._admitted(document, id, meta)
        model = self._model(given, choice, builds_trees=False)
        if not model.settings.segments:
            raise ModelError("this model is a parser alone, and cannot segment", str(model.folder))
        return _signed(self._segmented(given, choice, model)[0], given, model)

    def parse(
        self,
        document: Document | str,
        *,
        beam: int | None = None,
        units: Units = "edu",
        decoder: DecoderName | None = None,
        keep: layout.Kept | Collection[layout.Kept] = (),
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
        kept = frozenset([keep] if isinstance(keep, str) else keep)
        options = ParseOptions(decoder, beam, units, kept, keep_structure, doubts)
        if text is not None:
            document = laid_over(as_document(document), with_typed_lists(as_document(text)))
        given, choice = self._admitted(document, id, meta)
        model = self._model(given, choice, builds_trees=True)
        if not model.settings.parses:
            raise ModelError("this model is a segmenter alone, and cannot parse", str(model.folder))
        if signals:
            self._signaller.check(model)
        segmented, rejected = self._with_leaves(given, choice, model, units, doubts)
        parts = structure.built_parts(given) if keep_structure else []
        subtrees = self._subtrees(segmented, choice, parts, options.keep)
        search = options.search(model.settings.parser)
        analysis = model.analyse(segmented, Request("parser", search, subtrees, doubts, followed=signals))
        assert analysis.tree
        parsed = segmented.with_tree(structure.with_parts(analysis.tree, parts) if parts else analysis.tree)
        if keep_structure:
            parsed = replace(parsed, secondary_edges=given.secondary_edges, signals=given.signals)
        if doubts:
            parsed.doubts = find_doubts(parsed, rejected, analysis.alternatives)
        return _signed(self._signaller.add_signals(parsed, model) if signals else parsed, given, model)

    def signal(self, document: Document | str, *, id: str | None = None, meta: Meta | None = None) -> Document:
        """Replace any signals and secondary edges with the model's. A document with no tree is parsed first."""
        given, choice = self._admitted(document, id, meta)
        if given.tree is None and not given.tree_fault:
            return self.parse(document, signals=True, id=id, meta=meta)
        labels = relations_in(given.require_tree())
        model = self._model(given, choice, builds_trees=False)
        self._signaller.check(model, labels)
        bare = replace(self._tokenized(given, choice), signals=[], secondary_edges=[])
        signalled = self._signaller.add_signals(bare, model)
        signed = _signed(signalled, given, model)
        # A tree in another scheme has no use for the model's inventory.
        return signed if labels <= {name for name, _ in signed.model_relations} else signalled

    def parse_many(self, documents: Iterable[Document | str], **options: Any) -> Iterator[Document]:
        """`parse` with these options, lazily and in order, on every core. A str's id is its position, from 1."""
        if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
            raise TypeError(f"parse_many takes an iterable of str or Documents, not {type(documents).__name__}")
        return self._parsed_ahead(documents, options)

    def _parsed_ahead(self, documents: Iterable[Document | str], options: dict[str, Any]) -> Iterator[Document]:
        started: deque[tuple[Future[Document], int]] = deque()
        workers = Workers(self.at_once)
        try:
            try:
                for number, document in enumerate(documents, 1):
                    own: dict[str, Any] = {"id": str(number)} if isinstance(document, str) else {}
                    short = isinstance(document, str | Document) and is_short(document)
                    job = Job(partial(self.parse, document, **own | options), short)
                    started.append((workers.start(job), workers.size(job)))
                    while sum(size for _, size in started) > workers.room:
                        yield started[0][0].result()
                        started.popleft()
            except DataError:
                # The documents before one that cannot be read still come out.
                yield from (result.result() for result, _ in started)
                raise
            yield from (result.result() for result, _ in started)
        finally:
            workers.stop()

    def _admitted(self, given: Document | str, id: str | None, meta: Meta | None) -> tuple[Document, Choice]:
        document = with_typed_lists(as_document(given, id, meta))
        choice = self._models.choose(document, self._languages.wanted(document))
        model = document.model if document.model == choice.model else None
        return replace(document, language=choice.language, model=model), choice

    def _model(self, document: Document, choice: Choice, builds_trees: bool) -> Model:
        model = self._models.model(document, choice)
        # A stream that names its model has been through these checks in an earlier filter.
        self._languages.check_model(model.manifest, str(choice.language), builds_trees, bool(document.model))
        if not document.model:
            self._languages.check_text(document, str(choice.language))
        return model

    def _tokenized(self, document: Document, choice: Choice) -> Document:
        if document.sentences and not self._models.asked_tokenizer:
            return document
        return self._models.tokenizer(choice).annotate(document)

    def _segmented(
        self, document: Document, choice: Choice, model: Model, alternatives: bool = False
    ) -> tuple[Document, Analysis]:
        tokenized = self._tokenized(document.with_boundaries([]), choice)
        analysis = model.analyse(tokenized, Request("segmenter", alternatives=alternatives))
        found = layout.following_blocks(tokenized, analysis.boundaries)
        segmented = tokenized.with_boundaries(tokenized.at_token_starts(found))
        if segmented.boundaries != found and not document.sentences:
            # A boundary may cut one of our tokens, but never one of the user's.
            segmented = self._tokenized(document.with_boundaries(found), choice)
        return segmented, analysis

    def _with_leaves(
        self, document: Document, choice: Choice, model: Model, units: Units, doubts: bool
    ) -> tuple[Document, list[Boundary]]:
        """The tokenised document with the units to parse, and for `doubts` the boundaries that were nearly made."""
        if units == "sentence":
            tokenized = self._tokenized(document.with_boundaries([]), choice)
            return tokenized.with_boundaries(list(map(Boundary, self._sentence_starts(tokenized, choice)))), []
        # Only a model's boundaries have probabilities, and a person's are not in doubt.
        if document.boundaries and not (doubts and any(boundary.probability for boundary in document.boundaries)):
            return self._tokenized(document, choice), []
        segmenter = model if model.settings.segments else self._models.shipped(default_model(str(choice.language)))
        segmented, analysis = self._segmented(document, choice, segmenter, doubts)
        return self._tokenized(document, choice) if document.boundaries else segmented, analysis.rejected_boundaries

    def _sentence_starts(self, document: Document, choice: Choice) -> list[int]:
        if document.has_sentence_breaks:
            return [sentence.tokens[0].start for sentence in document.sentences]
        split = self._models.tokenizer(choice).annotate(replace(document, sentences=[]))
        found = {sentence.tokens[0].start for sentence in split.sentences}
        return [token.start for token in document.tokens if token.start in found]

    def _subtrees(
        self, document: Document, choice: Choice, parts: list[Node], keep: Collection[str]
    ) -> tuple[Span, ...]:
        """Where they cross, the annotator's work wins over `keep`, and that over the blocks."""
        tiers: list[Iterable[Span]] = [structure.spans_in(parts)]
        if "paragraphs" in keep:
            tiers.append(layout.spans_from(document, set(document.paragraphs)))
        if "sentences" in keep:
            tiers.append(layout.spans_from(document, set(self._sentence_starts(document, choice))))
        return compatible_subtrees(len(document.edu_offsets), *tiers, layout.block_spans(document))


def _signed(result: Document, given: Document, model: Model) -> Document:
    """With the model's name and inventory of relations, and the input's own declarations."""
    return replace(
        result,
        model=model.shipped_name,
        model_relations=model.manifest.relations(str(result.language)),
        declared_relations=given.declared_relations,
    )
