"""`--in-place`: input files are replaced when the run ends, unless that would lose anything."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path

from rsttools.cli.destinations import Destination, Job
from rsttools.cli.input_output import Output
from rsttools.core.document import Document
from rsttools.core.errors import DataError, listed
from rsttools.core.files import FileIdentity, file_identity, write_atomically
from rsttools.core.work import LAYERS, has_models_work, persons_layers
from rsttools.formats.detect import format_by_name
from rsttools.formats.folders import InputFile, source_name
from rsttools.formats.format import Layer
from rsttools.formats.ledger import EDITS, Entry, Record
from rsttools.formats.losses import dropped_words, lost_work
from rsttools.formats.native.json import FOREIGN_KEY
from rsttools.formats.reading import ReadOptions, read_back
from rsttools.formats.trees import dis
from rsttools.formats.writing import StreamWriter, serialize

_REMEDY = "write elsewhere with -o DIR, or give --force"


@dataclass
class _Replacement:
    writer: StreamWriter
    content: io.BytesIO
    persons: set[str] = field(default_factory=set)
    has_models_work: bool = False


class InPlace(Destination):
    def __init__(self, output: Output, options: ReadOptions, inputs: Mapping[FileIdentity, str]) -> None:
        self.format, self.force, self.options, self.inputs = output.format, output.force, options, inputs
        if self.format.name == "dis":
            self.format = replace(self.format, write=partial(dis.write, marks_paragraphs=True))
        self.replacements: dict[Path, _Replacement] = {}
        self.incomplete: set[FileIdentity | None] = set()

    def wants(self, job: Job) -> bool:
        path, name = job.file.path, self.format.name
        if format_by_name(path.name) != name or not path.is_file() or path.suffix == ".gz":
            remedy = "give --to its own format, or write with -o DIR"
            raise DataError(f"--in-place would put {name} into this file; {remedy}", source_name(path))
        if not self.format.round_trips or name == "json" and _holds_records(path):
            cause = f"--in-place would replace this source with our own kind of {name}; write with -o DIR"
            raise DataError(cause, source_name(path))
        return True

    def write(self, job: Job, result: Document) -> None:
        self.refuse_losses(job.document, result)
        path = (job.path or job.file.path).resolve()
        if path not in self.replacements:
            content = io.BytesIO()
            self.replacements[path] = _Replacement(StreamWriter(content, self.format), content)
        replacement = self.replacements[path]
        replacement.writer.expect_another(needs_id=not job.path and result.id != job.file.id)
        replacement.writer.write(result)
        replacement.persons.update(persons_layers(result))
        replacement.has_models_work |= has_models_work(result)

    def refuse_losses(self, original: Document, result: Document) -> None:
        """What counts is what comes back from the file that would be written."""
        if self.force:
            return
        written = [] if self.format.companions else read_back(serialize(result, self.format).encode(), self.format.name)
        if lost := lost_work(original, written[0] if written else result, _doubtful_drafts(original)):
            raise original.error(
                f"--in-place would lose its {', '.join(lost)}, which may be a person's work; {_REMEDY}"
            )

    def leave_out(self, file: InputFile, error: DataError | None = None) -> None:
        self.incomplete.add(file_identity(file.path))

    def close(self) -> list[DataError]:
        errors = {
            path: DataError(cause, self.inputs.get(file_identity(path) or (0, 0)))
            for path in self.replacements
            if (cause := self._objection(path))
        }
        for path, replacement in self.replacements.items():
            if path not in errors:
                replacement.writer.close()
                self._update_record(path, replacement)
                write_atomically(path, replacement.content.getvalue())
        return list(errors.values())

    def _objection(self, path: Path) -> str | None:
        if file_identity(path) in self.incomplete:
            return "this file is left as it was, since not all of its documents came out"
        if not self.force and (unread := self._unread_words(path)):
            return f"--in-place would lose what is not read, such as {listed(unread)}; {_REMEDY}"
        return None

    def _unread_words(self, path: Path) -> list[str]:
        options = replace(self.options, meta=())
        documents = read_back(path, options=options)
        if self.format.name == "json":
            return sorted(topic.removeprefix(FOREIGN_KEY) for topic in options.noted if topic.startswith(FOREIGN_KEY))
        content = path.read_text(options.encoding or "utf-8", errors="replace")
        try:
            return dropped_words(content, "".join(serialize(document, self.format) for document in documents))
        except DataError:  # It cannot be written as it was, so there is nothing to compare.
            return []

    def _update_record(self, path: Path, replacement: _Replacement) -> None:
        """A file with no record needs one only if it could not otherwise say that it holds a model's work."""
        record, own = Record(path), os.path.abspath(path)
        if record.entry or replacement.has_models_work and Layer.AUTHORS not in self.format.holds:
            entry = record.entry or Entry(sources=(own,))
            if not record.untouched or EDITS in entry.persons:
                entry = replace(entry, read_from=own)
                replacement.persons.add(EDITS)
            entry = replace(entry, file="", recipe="", persons=tuple(sorted(replacement.persons)))
            record.add(sha256(replacement.content.getvalue()).hexdigest(), entry)


def _doubtful_drafts(document: Document) -> tuple[str, ...]:
    """The layers in which a person may have changed what looks like the model's work."""
    origin = document.origin
    if origin.format == "json":
        return LAYERS if origin.recorded == "edited" and not persons_layers(document) else ()
    return () if origin.recorded == "untouched" else ("EDUs",)


@lru_cache(maxsize=1)
def _holds_records(path: Path) -> bool:
    return b'"format_version"' not in path.read_bytes()
