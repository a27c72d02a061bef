"""The training and dev documents that a config names."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from rsttools import shipped
from rsttools.document import Document
from rsttools.errors import ConfigError, DataError
from rsttools.formats.reading import ReadOptions, read_all
from rsttools.relations import label_map
from rsttools.tokenizer import Tokenizer
from rsttools.training.config import Config, expand_path
from rsttools.tree import relabel, relations_in

# Every seed holds out the same documents, so that their dev scores compare.
_SPLIT_SEED = 0


def read_documents(paths: Sequence[str], options: ReadOptions) -> list[Document]:
    documents = []
    for item in read_all(map(expand_path, paths), options):
        if isinstance(item, DataError):
            raise item
        documents.append(item)
    if paths and not documents:
        raise ConfigError(f"there are no documents in {', '.join(paths)}")
    return documents


def load_corpus(config: Config) -> tuple[list[Document], list[Document]]:
    data = config.data
    options = ReadOptions(format=data.format, encoding=data.encoding)
    train, dev = read_documents(data.train, options), read_documents(data.dev, options)
    if not dev:
        train, dev = hold_out(train, data.dev_documents or max(1, len(train) // 10))
    documents = _prepared(train + dev, config)
    return documents[: len(train)], documents[len(train) :]


def hold_out(documents: list[Document], count: int) -> tuple[list[Document], list[Document]]:
    if count >= len(documents):
        raise ConfigError(f"{len(documents)} documents are too few to hold {count} out; give data.dev")
    chosen = set(random.Random(_SPLIT_SEED).sample(range(len(documents)), count))
    return [d for index, d in enumerate(documents) if index not in chosen], [documents[i] for i in sorted(chosen)]


def _prepared(documents: list[Document], config: Config) -> list[Document]:
    data = config.data
    for document in documents:
        document.require_tree() if config.parses else document.require_edus()
    if config.parses:
        labels = label_map(data.labels, {label for d in documents for label in relations_in(d.require_tree())})
        documents = [replace(document, tree=relabel(document.require_tree(), labels)) for document in documents]
    return as_model_input(documents, data.text, config)


def as_model_input(documents: list[Document], text_paths: Sequence[str], config: Config) -> list[Document]:
    """Gold documents with tokens: their own, those of the same documents in `text_paths`, or a tokenizer's."""
    data = config.data
    if text_paths:
        texts = {text.id: text for text in read_documents(text_paths, ReadOptions(encoding=data.encoding))}
        for document in documents:
            if document.id not in texts:
                raise document.error("data.text has no document with this id")
        documents = [texts[document.id].with_analysis_of(document) for document in documents]

    @cache
    def tokenizer() -> Tokenizer:
        return Tokenizer(
            Path(expand_path(data.tokenizer)) if data.tokenizer else shipped.tokenizer_file(config.language)
        )

    return [d if d.sentences and not data.tokenizer else tokenizer().annotate(d) for d in documents]
