"""Opening, editing and saving the project's documents, for any number of threads."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import signature
from typing import Any

from rsttools.core import schema
from rsttools.core.document import Document
from rsttools.core.errors import DataError, RstError, unforeseen
from rsttools.core.tree import Span
from rsttools.core.work import has_models_work, is_finished, persons_layers
from rsttools.editing.edits import EDITS, Edit, comments_in, edited
from rsttools.editing.forest import Forest, ImpossibleEdit, is_edu
from rsttools.editor import view
from rsttools.editor.assistant import Assistant
from rsttools.editor.project import Project, Task, from_bytes, offered, require_editable, to_bytes
from rsttools.editor.saved_file import ChangedElsewhere, SavedFile
from rsttools.editor.view import Values

log = logging.getLogger(__name__)

_DOCUMENTS_KEPT_OPEN = 6
_VERSIONS_KEPT = 20


@dataclass
class _Arguments:
    """All that any edit takes, so that their types are checked."""

    span: tuple[int, ...] | None = None
    target: tuple[int, ...] | None = None
    tokens: list[tuple[int, ...]] | None = None
    after: int = 0
    offset: int = 0
    index: int = 0
    side: int = 0
    label: str = ""
    nuclearity: str = ""
    text: str = ""
    kind: str = ""
    type: str = ""
    subtype: str = ""


def _arguments_for(edit: Edit, values: Any) -> Values:
    try:
        typed = schema.build(_Arguments, values)
        arguments = {name: getattr(typed, name) for name in values if values[name] is not None}
        signature(edit).bind(None, **arguments)
    except (schema.SchemaError, TypeError) as error:
        raise ImpossibleEdit(f"This is no edit: {error}.") from error
    if any(len(pair) != 2 for pair in [typed.span, typed.target, *(typed.tokens or [])] if pair is not None):
        raise ImpossibleEdit("This is no edit: a span needs a first and a last number.")
    return arguments


def _has_draft(document: Document) -> bool:
    return any(relation.author.is_model and not relation.is_open for relation in Forest(document).relations.values())


class OpenDocument:
    """What is on disk, with all that makes the next edit quick. Only `choices` may run beside another method."""

    def __init__(self, project: Project, task: Task) -> None:
        self._project, self._task = project, task
        self.file = SavedFile(task.path)
        self.adjudication = project.adjudication(task)
        self.notice = ""
        self._versions: OrderedDict[str, Document] = OrderedDict()
        saved = None if self.file.content is None else require_editable(from_bytes(self.file.content, task.path))
        if task.in_place and saved is None:
            raise DataError("the file has been removed", str(task.path))
        made_from = {} if task.in_place else project.made_from(task)
        if saved and not task.in_place and project.has_dropped_relations(task, saved):
            self.notice = "This was begun with other relations than this run's. If you gave --relations, give it again."
        if saved and not task.in_place and self.file.made_from != made_from and self._is_untouched(saved, made_from):
            saved = None

        self.relations = project.relations_for(saved or task.inputs[0])
        self.assistant = Assistant(project.pipeline, offered(self.relations)) if project.has_model else None
        if saved is None:
            self._save(project.first_version(task, self.assistant), made_from)
            return
        self._warn_if_outdated(saved, made_from)
        self._show(saved)
        if (saved.origin.saved_by_editor and saved.boundaries and not project.relations) or self.adjudication:
            return
        if (drafted := project.drafted(saved, self.assistant)) is not saved:
            self._save(drafted)
        elif not saved.origin.saved_by_editor and has_models_work(saved) and not is_finished(saved):
            # Another command's draft is marked at once, or rst-train would take it for finished work.
            self._save(saved, {})

    def _is_untouched(self, saved: Document, made_from: dict[str, str]) -> bool:
        """Whether making it again loses nothing that a person did."""
        if not (saved.origin.saved_by_editor and self.file.is_as_begun):
            return False
        if self.file.made_from and (self.adjudication or self.file.made_from["inputs"] == made_from["inputs"]):
            return True
        given = self._task.inputs[0]
        inherited = {"EDUs"} if saved.boundaries == given.boundaries else set()
        is_meta_edited = not self.file.made_from and saved.meta != given.meta
        return inherited.issuperset(persons_layers(saved)) and not comments_in(saved) and not is_meta_edited

    def _warn_if_outdated(self, saved: Document, made_from: dict[str, str]) -> None:
        if self._task.in_place:
            return
        has_other_text = saved.prose.split() != self._task.inputs[-1].prose.split() and not self.adjudication
        if has_other_text or self.file.made_from.get("inputs", made_from["inputs"]) != made_from["inputs"]:
            self.notice = "The input has changed since this work began. To start again from it, remove this file."
        elif not self.assistant and _has_draft(saved) and not _has_draft(self._task.inputs[0]):
            self.notice = "This work began from the model's draft. To start with none, remove this file."

    def _show(self, document: Document) -> None:
        self._versions[self.file.version] = document
        self._versions.move_to_end(self.file.version)
        if len(self._versions) > _VERSIONS_KEPT:
            self._versions.popitem(last=False)
        self.forest = Forest(document)

    def _save(self, document: Document, made_from: dict[str, str] | None = None) -> None:
        document = document.with_origin(saved_by_editor=True)
        content = to_bytes(document)
        if made_from is not None:
            self.file.begin(content, made_from)
        elif content != self.file.content:
            self.file.edit(content)
        self._show(document)

    def state(self) -> Values:
        history = {"version": self.file.version, "can_undo": bool(self.file.done), "can_redo": bool(self.file.undone)}
        return view.state_view(self.forest) | history

    def whole(self) -> Values:
        sides = self.adjudication and [side.name for side in self.adjudication.sides]
        about = {"has_model": bool(self.assistant), "sides": sides, "notice": self.notice}
        return view.text_view(self.forest.document, offered(self.relations)) | about | {"state": self.state()}

    def edit(self, name: str, values: Any) -> Values:
        edits = EDITS | ({"take": self.adjudication.take} if self.adjudication else {})
        if name not in edits or name == "redraft" and not self.assistant:
            raise ImpossibleEdit("There is no such edit here.")
        arguments = _arguments_for(edits[name], values)
        document = self.forest.document.with_relations(declared=self.relations)
        if self.adjudication:
            self._require_boundaries_first(name, arguments.get("span"))
            result = self.adjudication.edited(document, edits[name], self._project.annotator, **arguments)
        else:
            search = self.assistant.search if self.assistant else None
            result = edited(document, edits[name], self._project.annotator, search, **arguments)
        self._save(result.document)
        return {"state": self.state(), "span": result.span, "notice": result.notice}

    def _require_boundaries_first(self, name: str, span: Span | None) -> None:
        disputed = sum(same[0].author.is_disputed for same in self.forest.boundaries)
        is_of_boundary = name in ("split_edu", "merge_edus") or name in ("take", "accept") and span and is_edu(span)
        if disputed and not is_of_boundary and name != "comment":
            raise ImpossibleEdit(f"Settle the boundaries first; {disputed} to go. The full stop key finds the next.")

    def step(self, direction: str) -> Values:
        """`undo` or `redo`."""
        if not (self.file.done if direction == "undo" else self.file.undone):
            raise ImpossibleEdit(f"There is nothing to {direction}.")
        if direction == "undo":
            self.file.undo()
        else:
            self.file.redo()
        self._show(self._versions.get(self.file.version) or from_bytes(self.file.content or b"", self.file.path))
        return {"state": self.state()}

    def choices(self, span: Span) -> Values:
        forest = self.forest
        found: Values = {"labels": [], "splits": [], "boundaries": [], "sides": []}
        if not 0 <= span[0] <= span[1] < forest.edu_count:
            return found
        if self.adjudication:
            found["sides"] = view.side_choices(forest, self.adjudication, span)
        return found | self.assistant.suggestions(forest, span) if self.assistant else found


class Workbench:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._locks = [threading.Lock() for _ in project.tasks]
        self._open: OrderedDict[int, OpenDocument] = OrderedDict()
        self._listing: list[Values] = [{"id": task.id} for task in project.tasks]
        self._warned: set[str] = set()
        self._unseen_notices: dict[int, str] = {}
        """Of the documents that were prepared before the page opened them."""
        self.has_failed = False

    def __len__(self) -> int:
        return len(self._listing)

    def listing(self) -> Values:
        return {"documents": self._listing}

    @contextmanager
    def using(self, number: int, version: str | None = None, keep_open: bool = True) -> Iterator[OpenDocument]:
        """The document as it is on disk now, which must be the `version` that the page has shown."""
        with self._locks[number]:
            document = self._current(number)
            if not keep_open and number not in self._open:
                self._unseen_notices[number] = document.notice
            elif keep_open:
                unseen = self._unseen_notices.pop(number, "")
                document.notice = document.notice or unseen
                self._open[number] = document
                self._open.move_to_end(number)
                while len(self._open) > _DOCUMENTS_KEPT_OPEN:
                    self._open.popitem(last=False)
            if version is not None and version != document.file.version:
                raise ChangedElsewhere
            yield document

    def _current(self, number: int) -> OpenDocument:
        task, old = self._project.tasks[number], self._open.get(number)
        if old and old.file.is_current():
            return old
        try:
            document = OpenDocument(self._project, task)
        except Exception as error:
            reason = error.strerror if isinstance(error, OSError) else None
            cause = error if isinstance(error, RstError) else DataError(reason or unforeseen(error), str(task.path))
            self._listing[number] = {"id": task.id, "error": str(cause)}
            self._say_once(logging.ERROR, str(cause))
            self.has_failed = True
            raise cause from error
        if document.notice:
            self._say_once(logging.WARNING, f"{task.path}: {document.notice}")
        self.note_progress(number, view.progress(document.forest))
        return document

    def _say_once(self, level: int, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.log(level, "%s", message)

    def note_progress(self, number: int, state: Values) -> None:
        progress = {key: state[key] for key in ("finished", "left", "total", "status")}
        self._listing[number] = {"id": self._project.tasks[number].id, "progress": progress}

    def choices(self, number: int, span: Span) -> Values:
        """Waiting for the encoder holds up no edit."""
        with self.using(number) as document:
            pass
        return document.choices(span)

    def prepare_all(self, stop: threading.Event) -> None:
        """Draft each document that has no file yet, and find how far the others have got."""
        for number in range(len(self)):
            if stop.is_set():
                return
            try:
                with self.using(number, keep_open=number == 0):
                    pass
            except RstError:
                continue
