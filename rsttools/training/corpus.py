"""The training and dev documents that a config names."""

import logging
import random
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from rsttools.core.alignment import laid_over
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ConfigError
from rsttools.core.relations import label_map, with_one_spelling
from rsttools.core.tree import UNLABELLED, relations_in
from rsttools.core.work import why_unfinished
from rsttools.formats.ledger import text_digest
from rsttools.formats.reading import ReadOptions, read_strictly
from rsttools.model_files import shipped
from rsttools.model_files.manifest import Manifest
from rsttools.query.conversion import with_labels
from rsttools.runtime.choices import LEARNT_LANGUAGES
from rsttools.text.language import other_language
from rsttools.text.tokenizer import Tokenizer
from rsttools.training.config import Config, DataSettings, expand_path
from rsttools.training.held_out import SeenTexts, Split, apart_from, held_out_texts, is_draft, listed_among
from rsttools.training.start_model import in_spelling_of

log = logging.getLogger(__name__)

_LEARNT_BEFORE = (
    "the start model or the teacher was trained on %d of the dev texts, or on others of their names, "
    "so the dev scores may be too high"
)
_DRAFTS_IN_DEV = (
    "%d of the dev documents have a model's unchecked work, so the dev scores and the choice of epoch reward "
    "agreement with that model; put checked trees in data.dev in place of %s"
)
_MOST_NAMES = 30
_SAMPLE = 1000
"""In characters of a document."""
_PUNCTUATION = re.compile(r'[.,;:!?…"“”()—–]+|--+')


def read_documents(paths: Sequence[str], options: ReadOptions) -> list[Document]:
    documents = list(read_strictly(map(expand_path, paths), options))
    if paths and not documents:
        raise ConfigError(f"there are no documents in {', '.join(paths)}")
    return documents


def load_corpora(configs: Sequence[Config]) -> list[Split]:
    """For each stage. No stage trains on a document that any stage has for dev in the same treebank."""
    read_once = cache(read_documents)
    stages = [_read_treebanks(config, read_once) for config in configs]
    sources = {config.model_folder(key) for config in configs for key in ("start_from", "teacher")}
    earlier = SeenTexts.read(sources)
    held_out: dict[str, set[str]] = {}
    for language in dict.fromkeys(language for stage in stages for language in stage):
        own = [(*s[language], c.treebanks[language]) for s, c in zip(stages, configs, strict=True) if language in s]
        held_out[language], learnt = _set_dev_apart(own, earlier)
        if learnt and configs[0].architecture != "signals":
            log.warning(_LEARNT_BEFORE, len(learnt))
    for language, (train, _) in stages[0].items():
        sample = " ".join(document.prose[:_SAMPLE] for document in train[:5])
        if found := other_language(sample, language.partition("-")[0], LEARNT_LANGUAGES):
            log.warning('the trees for %s seem to be in %s; if so, set language = "%s"', language, found, found)
    splits = [_prepared(config, stage, held_out) for config, stage in zip(configs, stages, strict=True)]
    own_dev = [
        _some_names([document for document in dev if not config.treebanks[str(document.language)].dev])
        for config, (_, dev) in zip(configs, splits, strict=True)
    ]
    for names in filter(None, dict.fromkeys(own_dev)):
        log.info("held out for dev: %s", names)
    if drafts := {document.id: document for _, dev in splits for document in dev if is_draft(document)}:
        log.warning(_DRAFTS_IN_DEV, len(drafts), _some_names(list(drafts.values())))
    return splits


def _set_dev_apart(
    stages: list[tuple[list[Document], list[Document], DataSettings]], earlier: SeenTexts
) -> tuple[set[str], set[str]]:
    """In one treebank. Gives the texts to hold out where a stage names no dev, and the dev texts that were learnt."""
    all_dev = [document for _, dev, _ in stages for document in dev]
    for train, _, data in stages:
        train[:] = apart_from(all_dev, train, data.train)
    documents = [*all_dev, *(document for train, _, _ in stages for document in train)]
    seen, held = listed_among(documents, earlier.learnt), listed_among(documents, earlier.held_out)
    without_dev = [(train, data) for train, dev, data in stages if not dev]
    held_out = held_out_texts(without_dev, held - seen, seen) if without_dev else set()
    return held_out, seen & {*held_out, *map(text_digest, all_dev)}


def _read_treebanks(config: Config, read: Callable[[Sequence[str], ReadOptions], list[Document]]) -> dict[str, Split]:
    if config.language in config.more_data:
        raise ConfigError(f"more_data.{config.language} has the code of the main data; give it another")
    if config.more_data and config.architecture == "bilstm":
        raise ConfigError("a BiLSTM reads one treebank; leave out more_data")
    if config.parses and not any(data.trees for data in config.treebanks.values()):
        raise ConfigError('a parser needs trees; to learn boundaries alone, set architecture = "segmenter"')
    treebanks = {}
    for language, data in config.treebanks.items():
        options = ReadOptions(format=data.format, encoding=data.encoding)
        train, dev = read(data.train, options), read(data.dev, options)
        treebanks[language] = _finished(_without(train, data.leave_out), data.train), _finished(dev, data.dev)
    return treebanks


def _prepared(config: Config, treebanks: dict[str, Split], held_out: dict[str, set[str]]) -> Split:
    all_train, all_dev = [], []
    for language, data in config.treebanks.items():
        given, dev = treebanks[language]
        train = [document for document in given if text_digest(document) not in held_out[language]]
        dev = dev or [document for document in given if text_digest(document) in held_out[language]]
        if given and not train:
            raise ConfigError(f"every text in {', '.join(data.train)} is held out for dev; give data.dev")
        gold = _gold(train + dev, data, (config.parses or config.architecture == "signals") and data.trees)
        documents = as_model_input(gold, data.text, data, language)
        if start := config.model_folder("start_from"):
            documents = in_spelling_of(Manifest.read(start), language, documents)
        all_train += documents[: len(train)] + noisy_copies(documents[: len(train)], data.noise, config.seed)
        all_dev += documents[len(train) :]
    return all_train, all_dev


def _some_names(documents: list[Document]) -> str:
    names, more = ", ".join(document.id for document in documents[:_MOST_NAMES]), len(documents) - _MOST_NAMES
    return f"{names} and {more} more" if more > 0 else names


def _finished(documents: list[Document], paths: Sequence[str]) -> list[Document]:
    """Work in progress from the editor still has parts of the model's draft, which nobody has checked."""
    kept = []
    for document in documents:
        # An export has lost the editor's mark, but a node with no label still gives it away.
        lacks_labels = document.tree and any(node.relation == UNLABELLED for node in document.tree.walk())
        if (document.origin.saved_by_editor or lacks_labels) and (reason := why_unfinished(document)):
            log.warning("%s: left out as unfinished: %s", document.id, reason)
        else:
            kept.append(document)
    if documents and not kept:
        raise ConfigError(f"no document in {', '.join(paths)} is finished; finish some in rst-edit")
    return kept


def _without(documents: list[Document], ids: Sequence[str]) -> list[Document]:
    if unknown := set(ids) - {document.id for document in documents}:
        raise ConfigError(f"leave_out names {', '.join(sorted(unknown))}, but no training document has such an id")
    return [document for document in documents if document.id not in ids]


def _gold(documents: list[Document], data: DataSettings, trees: bool) -> list[Document]:
    if not trees:
        return [document.with_tree(None) for document in documents if document.require_edus()]
    used = {label for document in documents for label in relations_in(document.require_tree())}
    labels = with_one_spelling(label_map(data.labels, used), used)
    return [with_labels(document, labels) for document in documents]


def as_model_input(
    documents: list[Document], text_paths: Sequence[str], data: DataSettings, language: str
) -> list[Document]:
    """Gold documents with tokens: their own, those of the same documents in `text_paths`, or a tokenizer's."""
    if text_paths:
        texts = {text.id: text for text in read_documents(text_paths, ReadOptions(encoding=data.encoding))}
        for document in documents:
            if document.id not in texts:
                raise document.error("data.text has no document with this id")
        documents = [laid_over(document, texts[document.id]) for document in documents]

    @cache
    def tokenizer() -> Tokenizer:
        if data.tokenizer:
            return Tokenizer(shipped.tokenizer_path(expand_path(data.tokenizer)))
        return Tokenizer(shipped.tokenizer_file(language))

    documents = [replace(document, language=language) for document in documents]
    return [d if d.sentences and not data.tokenizer else tokenizer().annotate(d) for d in documents]


def noisy_copies(documents: Sequence[Document], share: float, seed: int) -> list[Document]:
    """Documents as chat messages and transcripts have them: in lower case, with no punctuation, or both."""
    drawing = random.Random(seed)
    chosen = drawing.sample(documents, round(share * len(documents)))
    kinds = [in_lower_case, without_punctuation, lambda document: in_lower_case(without_punctuation(document))]
    return [drawing.choice(kinds)(document) for document in chosen]


def in_lower_case(document: Document) -> Document:
    # İ has two characters in lower case, which would move every offset after it.
    return replace(document, text="".join(character.lower()[0] for character in document.text))


def without_punctuation(document: Document) -> Document:
    """Spaces replace the marks, so offsets stay. An EDU that is only punctuation keeps it."""
    tokens, text = document.tokens, list(document.text)
    starts = [token.start for token in tokens]
    dropped: set[int] = set()
    moved: dict[int, int] = {}
    for start, end in document.edu_offsets:
        own = tokens[bisect_left(starts, start) : bisect_left(starts, end)]
        marks = {token.start: token.end for token in own if _PUNCTUATION.fullmatch(document.text, *token[:2])}
        if len(marks) < len(own) and own[0].start == start:
            moved[start] = next(token.start for token in own if token.start not in marks)
            dropped.update(marks)
            for mark_start, mark_end in marks.items():
                text[mark_start:mark_end] = " " * (mark_end - mark_start)
    sentences = (replace(s, tokens=[t for t in s.tokens if t.start not in dropped]) for s in document.sentences)
    signals = [signal for signal in document.signals if dropped.isdisjoint(start for start, _ in signal.tokens)]
    return replace(
        document.with_relations(signals=signals),
        text="".join(text),
        sentences=[sentence for sentence in sentences if sentence.tokens],
        boundaries=[Boundary(moved.get(offset, offset), word) for offset, word, *_ in document.boundaries],
        paragraphs=[moved.get(start, start) for start in document.paragraphs],
    )
