"""Running whichever stages a document lacks. Those that need a model are tasks, which yield their questions."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from rsttools.core.alignment import laid_over
from rsttools.core.analysis import Analysis, Question, Request
from rsttools.core.authors import MODEL
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ModelError
from rsttools.core.tree import Node, Span, relations_in
from rsttools.decoding import block_constraints, structure
from rsttools.decoding.subtrees import compatible_subtrees
from rsttools.query.doubts import find_doubts
from rsttools.runtime.choice import Choice, default_model
from rsttools.runtime.languages import LanguageCheck
from rsttools.runtime.model import Model
from rsttools.runtime.models import Models
from rsttools.runtime.parse_options import ParseOptions
from rsttools.runtime.signalling import Signaller
from rsttools.runtime.tasks import Asking, Task

_WITH_SIGNALS = ParseOptions(signals=True)


class Stages:
    """What is not chosen here comes from each document, and then from the defaults for its language."""

    def __init__(self, models: Models, language: str | None) -> None:
        self._models = models
        self._languages = LanguageCheck(language, models.asked_languages)
        self._signaller = Signaller()
        self._unavailable: dict[str, ModelError] = {}

    def tokenize(self, document: Document) -> Document:
        if not document.prose.strip():
            return document
        return self._tokenized(*self._admitted(document, self._evident_language(document)))

    def segment(self, document: Document) -> Task:
        return self._run(self._segment, document)

    def parse(self, document: Document, options: ParseOptions, text: Document | None = None) -> Task:
        if text is not None:
            document = laid_over(document, with_typed_lists(text))
        return (yield from self._run(lambda given, choice: self._parse(given, choice, options), document))

    def signal(self, document: Document) -> Task:
        return self._run(self._signal, document) if document.has_relations else self.parse(document, _WITH_SIGNALS)

    def _run(self, stage: Callable[[Document, Choice], Task], document: Document) -> Task:
        """A document with no prose has no EDUs. A model that nobody asked for fails its own documents alone."""
        if not document.prose.strip():
            return document
        if (language := self._evident_language(document)) is None:
            return (yield from stage(*self._admitted(document, None)))
        if language not in self._unavailable:
            try:
                return (yield from stage(*self._admitted(document, language)))
            except ModelError as error:
                self._unavailable[language] = error
        raise self._languages.unavailable(document, language, self._unavailable[language].cause)

    def _evident_language(self, document: Document) -> str | None:
        return None if self._models.asked_model or self._models.asked_tokenizer else self._languages.evident(document)

    def _admitted(self, given: Document, language: str | None) -> tuple[Document, Choice]:
        document = with_typed_lists(given)
        choice = self._models.choose(document, language or self._languages.wanted(document))
        model = document.model if document.model == choice.model else None
        return replace(document, language=choice.language, model=model), choice

    def _segment(self, given: Document, choice: Choice) -> Task:
        model = self._model(given, choice, builds_trees=False)
        if not model.settings.segments:
            raise ModelError("this model is a parser alone, and cannot segment", str(model.folder))
        segmented, _ = yield from self._segmented(given, choice, model, Request("segmenter"))
        return _signed(segmented, given, model)

    def _parse(self, given: Document, choice: Choice, options: ParseOptions) -> Task:
        model = self._model(given, choice, builds_trees=True)
        if not model.settings.parses:
            raise ModelError("this model is a segmenter alone, and cannot parse", str(model.folder))
        if options.signals:
            self._signaller.check(model)
        segmented, rejected = yield from self._with_leaves(given, choice, model, options)
        parts = structure.built_parts(given) if options.keep_structure else []
        subtrees = self._subtrees(segmented, choice, parts, options.keep)
        request = Request("parser", options.search(model.settings.parser), subtrees, options.doubts, options.signals)
        analysis = yield model, Question(segmented, request)
        assert analysis.tree
        parsed = segmented.with_tree(structure.with_parts(analysis.tree, parts) if parts else analysis.tree)
        if options.keep_structure:
            parsed = parsed.with_relations(secondary_edges=given.secondary_edges, signals=given.signals)
        if options.doubts:
            parsed = parsed.with_relations(doubts=find_doubts(parsed, rejected, analysis.alternatives))
        if options.signals:
            parsed = yield from self._signaller.add_signals(parsed, model)
        return _signed(parsed, given, model)

    def _signal(self, given: Document, choice: Choice) -> Task:
        labels = relations_in(given.require_tree())
        model = self._model(given, choice, builds_trees=False)
        self._signaller.check(model, labels)
        bare = self._tokenized(given, choice).with_relations(signals=[], secondary_edges=[], signals_deleted=False)
        signalled = yield from self._signaller.add_signals(bare, model)
        signed = _signed(signalled, given, model)
        # A tree in another scheme has no use for the model's inventory.
        return signed if labels <= {name for name, _ in signed.relations.model_inventory} else signalled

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
        self, document: Document, choice: Choice, model: Model, request: Request
    ) -> Asking[tuple[Document, Analysis]]:
        tokenized = self._tokenized(document.with_boundaries([]), choice)
        analysis = yield model, Question(tokenized, request)
        found = block_constraints.following_blocks(tokenized, analysis.boundaries)
        segmented = replace(tokenized, boundaries=tokenized.at_token_starts(found))
        if segmented.boundaries != found and not document.sentences:
            # A boundary may cut one of our tokens, but never one of the user's.
            segmented = self._tokenized(document.with_boundaries(found), choice)
        return segmented, analysis

    def _with_leaves(
        self, document: Document, choice: Choice, model: Model, options: ParseOptions
    ) -> Asking[tuple[Document, list[Boundary]]]:
        """The tokenised document with the units to parse, and for `doubts` the boundaries that were nearly made."""
        if options.units == "sentence":
            tokenized = self._tokenized(document.with_boundaries([]), choice)
            return tokenized.with_boundaries(
                [Boundary(start, author=MODEL) for start in self._sentence_starts(tokenized, choice)]
            ), []
        # Only a model's boundaries have probabilities, and a person's are not in doubt.
        if document.boundaries and not (options.doubts and any(b.probability for b in document.boundaries)):
            return self._tokenized(document, choice), []
        segmenter = model if model.settings.segments else self._models.shipped(default_model(str(choice.language)))
        request = Request("segmenter", alternatives=options.doubts, followed=segmenter is model)
        segmented, analysis = yield from self._segmented(document, choice, segmenter, request)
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
            tiers.append(block_constraints.spans_from(document, set(document.paragraphs)))
        if "sentences" in keep:
            tiers.append(block_constraints.spans_from(document, set(self._sentence_starts(document, choice))))
        return compatible_subtrees(len(document.edu_offsets), *tiers, block_constraints.block_spans(document))


def _signed(result: Document, given: Document, model: Model) -> Document:
    """With the model's name and inventory of relations, and the input's own declarations."""
    return replace(result, model=model.shipped_name).with_relations(
        model_inventory=model.relations(str(result.language)), declared=given.relations.declared
    )
