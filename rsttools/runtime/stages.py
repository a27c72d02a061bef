"""Segmenting, parsing and signalling a batch of documents. Each runs whichever earlier stages a document lacks.

A stage gives one result for each document: a new document, or the error that it met. An error in the batch stays.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from rsttools.core.analysis import EXPECTED_TREE, GREEDY, Analysis, Question, Request, Search
from rsttools.core.arguments import as_document
from rsttools.core.authors import MODEL
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ConfigError, DataError, ModelError, RstError
from rsttools.core.tree import Node, Span, relations_in
from rsttools.decoding import constraints, structure
from rsttools.decoding.constraints import Kept, compatible_subtrees
from rsttools.model_files.settings import ParserSettings
from rsttools.query.doubts import find_doubts
from rsttools.runtime.choices import DEFAULT_LANGUAGE, Choices, default_model, unreadable
from rsttools.runtime.model import Model
from rsttools.runtime.runner import Analyse, Vectors
from rsttools.runtime.signalling import LIKELY, with_signals

Result = Document | RstError
Stage = Callable[[Sequence[Result], Choices, Analyse], list[Result]]
DecoderName = Literal["expected", "greedy", "beam"]
Units = Literal["edu", "sentence"]

_Ask = Callable[[Model, list[Document], list[Request]], list[Analysis]]
_Step = Callable[[list[Document], Model, Choices, _Ask], list[Document]]
"""A stage's work on documents that share a model and a language. It raises its errors."""

# The parser paper's.
_USUAL_BEAM = 5


@dataclass(frozen=True)
class ParseOptions:
    decoder: DecoderName | None = None
    beam: int | None = None
    units: Units = "edu"
    keep: frozenset[Kept] = frozenset()
    keep_structure: bool = False
    doubts: bool = False
    signals: bool = False
    min_edge_probability: float = LIKELY

    def __post_init__(self) -> None:
        if self.beam is not None and self.beam < 1:
            raise ConfigError("beam must be at least 1")
        if self.units not in get_args(Units):
            raise ConfigError("units must be 'edu' or 'sentence'")
        if self.decoder not in (None, *get_args(DecoderName)):
            raise ConfigError("decoder must be 'expected', 'greedy' or 'beam'")
        if self.beam and self.decoder not in (None, "beam"):
            raise ConfigError(f"the {self.decoder} decoder has no beam, so give only one of the two")
        if not 0 <= self.min_edge_probability <= 1:
            raise ConfigError("min_edge_probability must be from 0 to 1")
        if not self.keep.issubset(get_args(Kept)):
            raise ConfigError("keep takes 'sentences' and 'paragraphs'")
        if self.keep_structure and self.units == "sentence":
            raise ConfigError("sentences as units would replace the EDUs of the structure to keep, so give only one")

    def search(self, model: ParserSettings) -> Search:
        if self.beam:
            return Search("beam", self.beam)
        if self.decoder == "beam":
            return Search("beam", model.beam if model.beam > 1 else _USUAL_BEAM)
        if self.decoder:
            return GREEDY if self.decoder == "greedy" else EXPECTED_TREE
        return Search(model.decoder, model.beam)


_USUAL_OPTIONS = ParseOptions()


def segment(batch: Sequence[Result], choices: Choices, analyse: Analyse) -> list[Result]:
    """Replace any EDUs with the model's."""
    return _run(_segment, batch, choices, analyse)


def parse(
    batch: Sequence[Result], choices: Choices, analyse: Analyse, options: ParseOptions = _USUAL_OPTIONS
) -> list[Result]:
    """Replace any tree with the model's."""
    return _run(partial(_parse, options=options), batch, choices, analyse)


def parse_missing(batch: Sequence[Result], choices: Choices, analyse: Analyse) -> list[Result]:
    """Parse only the documents that have no relations at all."""
    return _run(partial(_parse, options=_USUAL_OPTIONS), batch, choices, analyse, _lacks_relations)


def signal(
    batch: Sequence[Result], choices: Choices, analyse: Analyse, min_edge_probability: float = LIKELY
) -> list[Result]:
    """Replace any signals and secondary edges with the model's."""
    options = ParseOptions(signals=True, min_edge_probability=min_edge_probability)
    signalled = _run(
        partial(_signal, options=options), batch, choices, analyse, lambda document: document.has_relations
    )
    return _run(partial(_parse, options=options), signalled, choices, analyse, _lacks_relations)


def _lacks_relations(document: Document) -> bool:
    return not document.has_relations


def _run(
    step: _Step,
    batch: Sequence[Result],
    choices: Choices,
    analyse: Analyse,
    is_wanted: Callable[[Document], bool] = lambda document: True,
) -> list[Result]:
    """Do the step for the documents of each model and language together. A document with no prose stays as it is."""
    results = list(batch)
    groups = defaultdict[tuple[Model, str, bool], dict[int, Document]](dict)
    for index, given in enumerate(batch):
        if isinstance(given, Document) and is_wanted(given) and given.prose.strip():
            try:
                document = choices.with_language(as_document(given))
                is_detected = choices.is_left_to_us(given) and document.language != DEFAULT_LANGUAGE
                groups[choices.model_for(document), str(document.language), is_detected][index] = document
            except RstError as error:
                results[index] = error

    for (model, language, is_detected), group in groups.items():
        documents, done = list(group.values()), list[Result]()
        try:
            if is_detected and language in choices.unavailable:
                raise ModelError(choices.unavailable[language])
            done = _isolating_errors(step, documents, model, choices, partial(_ask, analyse, {}))
        except ModelError as error:
            done = [error] * len(documents)
            # A model that nobody asked for fails its own documents, and not the run.
            if is_detected:
                choices.unavailable[language] = error.cause
                done = [unreadable(document, language, error.cause) for document in documents]
        for index, result in zip(group, done, strict=True):
            results[index] = result
    return results


def _isolating_errors(
    step: _Step, documents: list[Document], model: Model, choices: Choices, ask: _Ask
) -> list[Result]:
    """If the documents fail together, each half is tried alone, until the bad ones are found."""
    try:
        return list(step(documents, model, choices, ask))
    except DataError as error:
        if len(documents) == 1:
            return [error]
    halves = documents[: len(documents) // 2], documents[len(documents) // 2 :]
    return [result for half in halves for result in _isolating_errors(step, half, model, choices, ask)]


def _ask(
    analyse: Analyse, kept: Vectors, model: Model, documents: list[Document], requests: list[Request]
) -> list[Analysis]:
    questions = list(map(Question, map(model.input_for, documents), requests))
    return analyse(model, questions, kept) if questions else []


def _segment(documents: list[Document], model: Model, choices: Choices, ask: _Ask) -> list[Document]:
    if not model.settings.segments:
        raise ModelError("this model is a parser alone, and cannot segment", str(model.folder))
    in_scheme = [choices.with_scheme(document, model) for document in documents]
    segmented = _with_model_edus(in_scheme, model, choices, ask, Request("segmenter"))
    return [_naming_model(result, given, model) for result, given in zip(segmented, documents, strict=True)]


def _with_model_edus(
    documents: list[Document], model: Model, choices: Choices, ask: _Ask, request: Request
) -> list[Document]:
    tokenized = [choices.tokenized(document.with_boundaries([])) for document in documents]
    analyses = ask(model, tokenized, [request] * len(tokenized))
    segmented = []
    for given, document, analysis in zip(documents, tokenized, analyses, strict=True):
        found = constraints.following_blocks(document, analysis.boundaries)
        at_tokens = document.at_token_starts(found)
        if at_tokens == found or given.sentences:
            segmented.append(document.with_boundaries(at_tokens))
        else:
            # A boundary may cut one of our tokens, but never one of the user's.
            segmented.append(choices.tokenized(given.with_boundaries(found)))
    return segmented


def _parse(
    documents: list[Document], model: Model, choices: Choices, ask: _Ask, options: ParseOptions
) -> list[Document]:
    if not model.settings.parses:
        raise ModelError("this model is a segmenter alone, and cannot parse", str(model.folder))
    if options.signals:
        _check_signal_head(model, choices, {name for name, _ in model.relations(model.treebank(documents[0]))})
    choices.check_labels(model, str(documents[0].language))
    for document in documents:
        choices.check_segmenter(document, model)
    segmented = _with_leaves(documents, model, choices, ask, options)
    rejected = _rejected_boundaries(segmented, model, choices, ask) if options.doubts else {}

    kept_parts = [structure.built_parts(document) if options.keep_structure else [] for document in documents]
    search = options.search(model.settings.parser)
    requests = [
        Request("parser", search, _subtrees(document, parts, options.keep, choices), options.doubts, options.signals)
        for document, parts in zip(segmented, kept_parts, strict=True)
    ]
    parsed = []
    for index, analysis in enumerate(ask(model, segmented, requests)):
        document = _naming_model(segmented[index].with_tree(analysis.tree), documents[index], model)
        if options.keep_structure:
            document = _with_kept_work(document, documents[index], kept_parts[index])
        if options.doubts:
            doubts = find_doubts(document, rejected.get(index, []), analysis.alternatives)
            document = document.with_relations(doubts=doubts)
        parsed.append(document)
    return _with_signals(parsed, model, ask, options) if options.signals else parsed


def _with_kept_work(parsed: Document, given: Document, parts: list[Node]) -> Document:
    kept = parsed.with_relations(
        tree=structure.with_parts(parsed.require_tree(), parts),
        secondary_edges=given.secondary_edges,
        signals=given.signals,
        signals_deleted=given.relations.signals_deleted,
    )
    # With another scheme's labels among its own, the tree is in no one scheme.
    return kept if _fits_inventory(kept, kept.relations.model_inventory) else replace(kept, scheme=None)


def _fits_inventory(document: Document, inventory: list[tuple[str, str]]) -> bool:
    return relations_in(document.require_tree()) <= {name for name, _ in inventory}


def _with_leaves(
    documents: list[Document], model: Model, choices: Choices, ask: _Ask, options: ParseOptions
) -> list[Document]:
    """Tokenised, with the units to parse: sentences, or each document's own EDUs, or else the model's."""
    in_scheme = [choices.with_scheme(document, model) for document in documents]
    if options.units == "sentence":
        return [_with_sentences_as_edus(document, choices) for document in in_scheme]
    lacking = {
        index: document
        for index, (given, document) in enumerate(zip(documents, in_scheme, strict=True))
        if not given.boundaries or not options.keep_structure and _has_edus_of_another_scheme(given, document, choices)
    }
    segmented: dict[int, Document] = {}
    if lacking:
        segmenter = _segmenter(model, documents[0])
        request = Request("segmenter", followed=segmenter is model)
        found = _with_model_edus(list(lacking.values()), segmenter, choices, ask, request)
        segmented = dict(zip(lacking, found, strict=True))
    return [segmented.get(index) or choices.tokenized(document) for index, document in enumerate(in_scheme)]


def _has_edus_of_another_scheme(given: Document, in_scheme: Document, choices: Choices) -> bool:
    """Whether --scheme asks for other EDUs than a model has made. A person's are kept in any scheme."""
    is_models = all(boundary.author.is_model for boundary in given.boundaries)
    return bool(choices.scheme) and is_models and given.scheme != in_scheme.scheme


def _segmenter(model: Model, document: Document) -> Model:
    return model if model.settings.segments else default_model(str(document.language))


def _rejected_boundaries(
    documents: list[Document], model: Model, choices: Choices, ask: _Ask
) -> dict[int, list[Boundary]]:
    """Those that were nearly made, by the document's index. A person's segmentation is not in doubt."""
    doubted = {
        index: document.with_boundaries([])
        for index, document in enumerate(documents)
        if any(boundary.probability for boundary in document.boundaries)
    }
    if not doubted:
        return {}
    segmenter = _segmenter(model, documents[0])
    requests = [Request("segmenter", alternatives=True, followed=segmenter is model)] * len(doubted)
    analyses = ask(segmenter, list(doubted.values()), requests)
    return {index: analysis.rejected_boundaries for index, analysis in zip(doubted, analyses, strict=True)}


def _with_sentences_as_edus(document: Document, choices: Choices) -> Document:
    tokenized = choices.tokenized(document.with_boundaries([]))
    return tokenized.with_boundaries([Boundary(start, author=MODEL) for start in _sentence_starts(tokenized, choices)])


def _sentence_starts(document: Document, choices: Choices) -> list[int]:
    if document.has_sentence_breaks:
        return [sentence.tokens[0].start for sentence in document.sentences]
    found = {sentence.tokens[0].start for sentence in choices.tokenized(replace(document, sentences=[])).sentences}
    return [token.start for token in document.tokens if token.start in found]


def _subtrees(document: Document, parts: list[Node], keep: Collection[Kept], choices: Choices) -> tuple[Span, ...]:
    """The spans that the tree must have. Where they cross, the kept parts win over `keep`, and that over the blocks."""
    tiers: list[Iterable[Span]] = [structure.spans_in(parts)]
    if "paragraphs" in keep:
        tiers.append(constraints.spans_from(document, set(document.paragraphs)))
    if "sentences" in keep:
        tiers.append(constraints.spans_from(document, set(_sentence_starts(document, choices))))
    return compatible_subtrees(len(document.edu_offsets), *tiers, constraints.block_spans(document))


def _signal(
    documents: list[Document], model: Model, choices: Choices, ask: _Ask, options: ParseOptions
) -> list[Document]:
    bare = []
    for document in documents:
        _check_signal_head(model, choices, relations_in(document.require_tree()))
        # A tree in another scheme has no use for the model's inventory.
        if _fits_inventory(document, model.relations(model.treebank(document))):
            document = _naming_model(document, document, model)
        bare.append(choices.tokenized(document).with_relations(signals=[], secondary_edges=[], signals_deleted=False))
    return _with_signals(bare, model, ask, options)


def _check_signal_head(model: Model, choices: Choices, labels: Collection[str]) -> None:
    """Before any work is done: the model must have a signal head, which should know the tree's labels."""
    known = model.signal_manifest.vocabularies.get("features", [])
    unknown = sorted(label for label in labels if f"relation {label}" not in known)
    if len(unknown) > len(labels) / 2:
        warning = f"the signal head learnt other relations than these ({', '.join(unknown[:3])}), so it will miss more"
        choices.warn_once("signals", warning)


def _with_signals(documents: list[Document], model: Model, ask: _Ask, options: ParseOptions) -> list[Document]:
    pairs = zip(documents, ask(model, documents, [Request("signals")] * len(documents)), strict=True)
    return [with_signals(document, analysis, options.min_edge_probability) for document, analysis in pairs]


def _naming_model(result: Document, given: Document, model: Model) -> Document:
    """With the model's name and inventory of relations, and the input's own declarations."""
    inventory = model.relations(model.treebank(result))
    named = replace(result, model=model.shipped_name)
    return named.with_relations(model_inventory=inventory, declared=given.relations.declared)
