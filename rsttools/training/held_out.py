"""Keeping dev documents apart from the training documents, also from those that earlier models learnt.

A model's folder lists the texts that it learnt and held out, since a treebank is often tuned on as it grows.
"""

import json
import logging
import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar

from rsttools.core import schema
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import write_atomically
from rsttools.formats.ledger import digest, text_digest
from rsttools.model_files.manifest import FORMAT_VERSION, reading_table
from rsttools.training.config import DataSettings

log = logging.getLogger(__name__)

Split = tuple[list[Document], list[Document]]
"""The training documents and the dev documents."""

# Every seed holds out the same documents, so that their dev scores compare.
_SPLIT_SEED = 0


@dataclass(frozen=True, kw_only=True)
class SeenTexts:
    """The `_marks` of the documents that a model, and those that it started from, learnt and held out."""

    FILE: ClassVar[str] = "seen-texts.json"
    format_version: int = FORMAT_VERSION
    learnt: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()

    @classmethod
    def read(cls, folders: Iterable[Path | None]) -> "SeenTexts":
        """Of all these models together. One from an earlier release has no list."""
        seen = cls()
        for folder in folders:
            if folder and (folder / cls.FILE).exists():
                with reading_table(folder / cls.FILE, "it is gone") as table:
                    own = schema.build(cls, table)
                seen = cls(learnt=seen.learnt + own.learnt, held_out=seen.held_out + own.held_out)
        return seen

    def with_more(self, learnt: Iterable[Document], held_out: Iterable[Document]) -> "SeenTexts":
        return SeenTexts(
            learnt=tuple(sorted(set(self.learnt).union(*map(_marks, learnt)))),
            held_out=tuple(sorted(set(self.held_out).union(*map(_marks, held_out)))),
        )

    def write(self, folder: Path) -> None:
        write_atomically(folder / self.FILE, json.dumps(asdict(self)) + "\n")


def _marks(document: Document) -> set[str]:
    """Its text, and its name, since a text may be corrected later."""
    return {text_digest(document)[:12], digest(document.id)[:12]}


def listed_among(documents: Iterable[Document], listed: Sequence[str]) -> set[str]:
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
            # A model scores 100 on its own drafts. But half of a person's few trees are kept for training.
            if 1 < len(checked := [document for document in free if not is_draft(document)]) < len(free):
                free, lacking = checked, min(lacking, data.dev_documents or len(checked) // 2)
            unseen = [document for document in free if text_digest(document) not in seen]
            held.update(map(text_digest, hold_out(unseen if len(unseen) > lacking else free, lacking)[1]))
        seen.update(map(text_digest, documents))
    return held


def is_draft(document: Document) -> bool:
    """Whether it has EDUs or relations that a model chose, and nobody has checked."""
    layers = document.boundaries, document.tree.walk() if document.tree else ()
    return any(item.author.is_model for layer in layers for item in layer)


def hold_out(documents: list[Document], count: int) -> Split:
    if count >= len(documents):
        raise ConfigError(f"{len(documents)} documents are too few to hold {count} out; give data.dev")
    chosen = set(random.Random(_SPLIT_SEED).sample(range(len(documents)), count))
    return [d for index, d in enumerate(documents) if index not in chosen], [documents[i] for i in sorted(chosen)]
