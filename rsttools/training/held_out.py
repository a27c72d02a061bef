"""Keeping dev documents apart from the training documents, also from those that earlier models learnt.

A manifest lists the texts that its model learnt and held out, since a treebank is often tuned on as it grows.
"""

import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.formats.ledger import digest, text_digest
from rsttools.training.config import DataSettings

log = logging.getLogger(__name__)

Split = tuple[list[Document], list[Document]]
"""The training documents and the dev documents."""

# Every seed holds out the same documents, so that their dev scores compare.
_SPLIT_SEED = 0


@dataclass(frozen=True)
class ListedTexts:
    """The fields are keys of a manifest's `training`. Each holds the `_marks` of documents."""

    train_texts: list[str]
    held_out_texts: list[str]

    @classmethod
    def of(cls, runs: Sequence[Mapping[str, Any]]) -> "ListedTexts":
        return cls(*([mark for run in runs for mark in run.get(key, ())] for key in ("train_texts", "held_out_texts")))

    def with_more(self, train: Iterable[Document], held_out: Iterable[Document]) -> "ListedTexts":
        return ListedTexts(
            sorted(set(self.train_texts).union(*map(_marks, train))),
            sorted(set(self.held_out_texts).union(*map(_marks, held_out))),
        )


def _marks(document: Document) -> set[str]:
    """Its text, and its name, since a text may be corrected later."""
    return {text_digest(document)[:12], digest(document.id)[:12]}


def listed_among(documents: Iterable[Document], listed: list[str]) -> set[str]:
    """The digests of their texts."""
    marks = set(listed)
    return {text_digest(document) for document in documents if marks and marks & _marks(document)}


def apart_from(dev: list[Document], documents: list[Document], paths: Sequence[str]) -> list[Document]:
    """A treebank's own split may have one text as two documents, with other names and EDUs. That split is kept."""

    def marks(document: Document) -> set[str | int]:
        return {document.id.rpartition("/")[2], len(document.boundaries)}

    in_dev: dict[str, set[str | int]] = {}
    for document in dev:
        in_dev.setdefault(text_digest(document), set()).update(marks(document))
    shared = [in_dev.get(text_digest(document), set()) & marks(document) for document in documents]
    if documents and all(shared):
        log.warning("every text in %s is also in data.dev, so the dev scores say nothing of new text", ", ".join(paths))
        return documents
    for document, is_in_dev in zip(documents, shared, strict=True):
        if is_in_dev:
            log.warning("%s: left out of training, since it is also in data.dev", document.id)
        elif text_digest(document) in in_dev:
            log.warning("%s: data.dev has its text too; to train without it, name it in leave_out", document.id)
    return [document for document, is_in_dev in zip(documents, shared, strict=True) if not is_in_dev]


def held_out_texts(stages: list[tuple[list[Document], DataSettings]], held: set[str], seen: set[str]) -> set[str]:
    """The digests. The smallest stage chooses first, and a larger one adds what it lacks from its other documents.

    `held` and `seen` are what earlier models held out and learnt.
    """
    held, seen = set(held), set(seen)
    for documents, data in sorted(stages, key=lambda stage: len(stage[0])):
        free = [document for document in documents if text_digest(document) not in held]
        lacking = (data.dev_documents or max(1, len(documents) // 10)) - (len(documents) - len(free))
        if lacking > 0:
            unseen = [document for document in free if text_digest(document) not in seen]
            held.update(map(text_digest, hold_out(unseen if len(unseen) > lacking else free, lacking)[1]))
        seen.update(map(text_digest, documents))
    return held


def hold_out(documents: list[Document], count: int) -> Split:
    if count >= len(documents):
        raise ConfigError(f"{len(documents)} documents are too few to hold {count} out; give data.dev")
    chosen = set(random.Random(_SPLIT_SEED).sample(range(len(documents)), count))
    return [d for index, d in enumerate(documents) if index not in chosen], [documents[i] for i in sorted(chosen)]
