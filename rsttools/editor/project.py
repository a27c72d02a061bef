"""The documents of one run: where each is saved, which relations it may have, and how its work begins."""

import io
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rsttools.core.authors import MODEL
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Boundary, Document, Origin
from rsttools.core.errors import ConfigError, DataError, RstError
from rsttools.core.tree import NOT_RELATIONS, UNLABELLED
from rsttools.core.work import is_finished
from rsttools.editing.adjudication import Adjudication
from rsttools.editing.edits import edited, redraft
from rsttools.editing.forest import Forest
from rsttools.editor.assistant import Assistant, Inventory, is_one_scheme
from rsttools.editor.saved_file import digest
from rsttools.formats.catalog import FORMATS
from rsttools.formats.output_files import FileNames
from rsttools.formats.reading import ReadOptions, read_stream
from rsttools.formats.source import Source
from rsttools.formats.trees.relation_lists import TYPES
from rsttools.formats.writing import serialize
from rsttools.pipeline import Pipeline

log = logging.getLogger(__name__)


class Task(NamedTuple):
    """One document to work on."""

    path: Path
    """Where the work is saved."""
    inputs: tuple[Document, ...]
    """Two in an adjudication."""
    in_place: bool = False

    @property
    def id(self) -> str:
        return self.inputs[0].id


def to_bytes(document: Document) -> bytes:
    return serialize(document, FORMATS["json"]).encode()


def from_bytes(content: bytes, path: Path) -> Document:
    """A file that is not one document in our JSON is an error, so it is never written."""
    items = list(read_stream(Source(str(path), path.stem, io.BytesIO(content)), "json", ReadOptions()))
    for item in items:
        if isinstance(item, DataError):
            raise item
    if len(items) != 1 or b'"format_version"' not in content or not isinstance(items[0], Document):
        raise DataError("this is not one document in our JSON, so work cannot be saved in it", str(path))
    return items[0]


def tasks_in_place(documents: Sequence[Document]) -> list[Task]:
    counts = Counter(document.origin.read_from for document in documents)
    for name, count in counts.items():
        path = Path(str(name))
        try:
            if count > 1 or path.suffix.lower() not in (".json", ".jsonl") or not path.is_file():
                raise DataError("")
            from_bytes(path.read_bytes(), path)
        except DataError:
            raise ConfigError(f"{name} is not one document in our JSON, so give -o DIR to save the work in") from None
    return [Task(Path(os.path.realpath(str(d.origin.read_from))), (d,), in_place=True) for d in documents]


def tasks_in_folder(inputs: Sequence[tuple[Document, ...]], folder: Path) -> list[Task]:
    names = FileNames(folder, "json")
    tasks = [Task(names.claim(own[0].id), own) for own in inputs]
    read = {os.path.realpath(str(document.origin.read_from)) for own in inputs for document in own}
    for task in tasks:
        if os.path.realpath(task.path) in read:
            raise ConfigError(f"{task.path} is an input; name another folder, or leave out -o to edit it in place")
    return tasks


def paired(first: Sequence[Document], second: Sequence[Document]) -> Iterator[tuple[Document, Document] | DataError]:
    """By id, unless each annotator has just one document."""
    others = {document.id: document for document in second}
    if len(first) == len(second) == 1:
        others = {first[0].id: second[0]}
    for document in first:
        try:
            if (other := others.pop(document.id, None)) is None:
                raise document.error("the second annotator has no document with this id")
            other.require_text_of(document)
            for own in (document, other):
                own.require_edus()
                if own.origin.saved_by_editor and not is_finished(own):
                    log.warning("%s", own.error("it is unfinished, so only its checked relations count as choices"))
            yield document, other
        except DataError as error:
            yield error
    yield from (document.error("the first annotator has no document with this id") for document in others.values())


def require_editable(document: Document) -> Document:
    if not document.prose.strip():
        raise document.error("it has no text to annotate")
    if document.relations.fault and not document.relations.fragments:
        raise document.relations.fault
    return document


def offered(relations: Inventory) -> Inventory:
    """An rs3 header may also declare schemas, which have no type, and `unlabelled`."""
    return [(name, kind) for name, kind in dict.fromkeys(relations) if kind in TYPES and name not in NOT_RELATIONS]


def _labelled(forest: Forest, by_model: bool) -> Inventory:
    return [
        (relation.label, "multinuc" if relation.is_list else "rst")
        for relation in forest.relations.values()
        if relation.label != UNLABELLED and relation.author.is_model == by_model
    ]


@dataclass
class Project:
    tasks: list[Task]
    annotator: str
    pipeline: Pipeline
    has_model: bool = True
    """Without one, the pipeline only says which relations there are by default."""
    relations: Inventory | None = None
    sides: tuple[str, str] | None = None
    """The names of the two annotators' folders, in an adjudication."""

    def __post_init__(self) -> None:
        inputs = [document for task in self.tasks for document in task.inputs]
        self._declared = list(dict.fromkeys(entry for document in inputs for entry in document.relations.declared))
        self._used = sorted({entry for document in inputs for entry in _labelled(Forest(document), by_model=False)})

    def declared_for(self, document: Document) -> Inventory:
        """The relations that the user or the inputs have named, if they have."""
        return self.relations or next(filter(offered, [document.relations.declared, self._declared]), [])

    def relations_for(self, document: Document) -> Inventory:
        """Failing those, the model's, unless the inputs' trees are in another scheme."""
        if declared := self.declared_for(document):
            return declared
        try:
            own = self.pipeline.relations(document)
        except RstError as error:
            if self.has_model:
                raise
            if not self._used:
                raise document.error("no model has relations for its language; give --relations") from error
            own = []
        return sorted({*own, *self._used}) if not self._used or is_one_scheme(own, self._used) else self._used

    def has_dropped_relations(self, task: Task, saved: Document) -> bool:
        """Whether saved work declares relations that a new draft would not have, as when --relations is forgotten."""
        if self.relations or self.sides or not (own := offered(saved.relations.declared)):
            return False
        try:
            return set(own) != set(offered(self.relations_for(task.inputs[0])))
        except RstError:
            return True

    def adjudication(self, task: Task) -> Adjudication | None:
        return Adjudication(task.inputs[0], task.inputs[1], self.sides) if self.sides else None

    def made_from(self, task: Task) -> dict[str, str]:
        """Digests of all that a first version depends on."""
        inputs = b"".join(to_bytes(replace(document, origin=Origin())) for document in task.inputs)
        choices = self.pipeline.choices
        model = choices.model and choices.model.manifest
        options = self.has_model, model, choices.language, choices.scheme, self.relations
        return {"inputs": digest(inputs), "options": digest(repr(options).encode())}

    def first_version(self, task: Task, assistant: Assistant | None) -> Document:
        """The input with the model's draft of what it lacks, or what two annotators agree on."""
        adjudication = self.adjudication(task)
        document = adjudication.start() if adjudication else with_typed_lists(task.inputs[0])
        return self.drafted(document.with_relations(declared=self.declared_for(document)), assistant)

    def drafted(self, document: Document, assistant: Assistant | None) -> Document:
        if assistant and not document.has_relations and not document.relations.fragments:
            document = assistant.parse(document)
            if not is_one_scheme(self.pipeline.relations(document), self.relations_for(document)):
                document = replace(document, scheme=None)
        elif not document.boundaries:
            # Nobody has chosen these, so they are not yet a person's.
            starts = [Boundary(start, author=MODEL) for start, _ in document.paragraph_offsets]
            document = replace(document, boundaries=starts)
        forest = Forest(document)
        is_loose = len(forest.shape().roots) > 1 or any(relation.is_open for relation in forest.relations.values())
        if assistant and is_loose and not document.origin.saved_by_editor and not is_finished(document):
            return edited(document, redraft, None, assistant.search).document
        if document.relations.fragments or forest.edu_count == 1:
            document = forest.to_document()
        return self._in_own_labels(document, assistant)

    def _in_own_labels(self, document: Document, assistant: Assistant | None) -> Document:
        """No unchecked relation keeps a label that the project lacks."""
        foreign = set(_labelled(Forest(document), by_model=True)) - set(self.relations_for(document))

        def clear_labels(forest: Forest) -> None:
            for span, relation in forest.relations.items():
                if relation.author.is_model:
                    forest.change(span, label=UNLABELLED, probability=None, label_probabilities=None)
                    forest.change(span, signals=relation.persons_signals)
                    if assistant:
                        forest.touched.append(span)

        return (
            edited(document, clear_labels, None, assistant.search if assistant else None).document
            if foreign
            else document
        )
