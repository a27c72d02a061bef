"""`-o`: a result for each document or for each file, and no result that a first run would not have made."""

import io
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import click

from rsttools.cli.command import log
from rsttools.cli.destinations import Destination, Job
from rsttools.cli.in_place import InPlace
from rsttools.cli.input_output import Input, Output, Writer
from rsttools.cli.stale_results import FinishedRun
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.core.work import persons_layers
from rsttools.formats.detect import document_id
from rsttools.formats.folders import STDIN, InputFile, companions, holds_one_document
from rsttools.formats.ledger import (
    EDITS,
    NO_FILE,
    Entry,
    Record,
    absolute,
    checksum_of,
    content_digest,
    digest,
    input_digest,
    layout_digest,
    recorded_files,
    text_digest,
)
from rsttools.formats.native import json_writer
from rsttools.formats.output_files import FileNames, OutputFile, Refusal
from rsttools.model_files import shipped
from rsttools.version import __version__

_OPTIONS_WITH_NO_EFFECT = (
    "inputs",
    "exclude",
    "folder",
    "in_place",
    "skip_existing",
    "delete_stale",
    "force",
    "shard",
    "threads",
)
_OPTIONS_NAMING_FILES = ("model", "tokenizer", "labels", "texts", "tokens_of")


class Folder(Destination):
    """A file a document. One with `makes_parts` gets documents that were made of the inputs, and not read."""

    def __init__(
        self, source: Input, output: Output, files: Sequence[InputFile | DataError], makes_parts: bool
    ) -> None:
        assert output.folder
        self.source, self.output, self.folder, self.makes_parts = source, output, output.folder, makes_parts
        self.files = [file for file in files if isinstance(file, InputFile) and str(file.path) != STDIN]
        self.inputs = source.protected(files)
        self.input_folders = [Path(os.path.abspath(top)) for top in {file.folder for file in self.files} if top]
        self.names = FileNames(self.folder, output.format.name)
        self.in_place = InPlace(output, source.options, self.inputs)
        self.command, self.recipe = str(click.get_current_context().command.name), _current_recipe()
        self.tables = list(map(checksum_of, source.options.meta))
        self.namesakes = defaultdict[str, list[str]](list)
        """Which row of a table a document gets depends on the others of its name."""
        for file in self.files if self.tables else ():
            self.namesakes[_name(file)].append(file.id)
        self.file_digests: dict[InputFile, str] = {}
        self.checksums: dict[InputFile, str] = {}
        self.current: set[FileIdentity | None] = set()
        """The results of this run's documents."""
        self.given = defaultdict[FileIdentity | None, set[str]](set)
        """For each input file, the layers that are a person's in some document of it."""
        self.unknown: list[Path] = []
        self.errors: list[DataError] = []
        self.is_complete = True

    def wants_file(self, file: InputFile) -> bool:
        if self.makes_parts or not holds_one_document(file, self.source.options.format):
            return True
        self.file_digests[file] = self._file_digest(file)
        path = self.names.unclaimed(file.id)
        if self.output.skip_existing and path and file_identity(path) not in self.inputs:
            old = Record(path).untouched
            if old and old.file == self.file_digests[file] != "":
                self._keep(self._output_file(self.names.claim(file.id), old))
                return False
        return True

    def pass_over(self, file: InputFile) -> None:
        self.names.claim(file.id)

    def has_read(self, file: InputFile, document: Document) -> None:
        if layers := _given_layers(document):
            self.given[file_identity(file.path)].update(layers)

    def claim(self, id: str) -> Path | None:
        return self.names.claim(id)

    def wants(self, job: Job) -> bool:
        assert job.path
        if self._may_replace_input(job.path):
            if self.output.skip_existing:
                self.leave_out(job.file)
            return not self.output.skip_existing
        if not job.path.exists():
            return True
        file = self._output_file(job.path, self._entry(job, job.document))
        if self._is_wanted(file):
            return True
        if file.is_unknown and self.command != "rst-prune":
            file.check_text()
        elif not file.is_unknown and file.holds_own_work:
            file.check_name(job.document)
        return False

    def write(self, job: Job, result: Any) -> None:
        assert job.path
        if file_identity(job.path) in self.inputs:
            self.in_place.write(job, result)
            return
        if self.output.in_place and job.file.path.suffix == job.path.suffix and self._is_below(job.file.path):
            # Its own file may be replaced by another document's result.
            self.in_place.refuse_losses(job.document, result)
        content = io.BytesIO()
        writer = self.output.writer(content)
        writer.write(result)
        writer.close()
        self._save(self._output_file(job.path, self._entry(job, result)), content)

    def leave_out(self, file: InputFile, error: DataError | None = None) -> None:
        self.is_complete = False
        # A result that must stay says nothing against the rest of its source.
        if self.output.in_place or not isinstance(error, Refusal):
            self.in_place.leave_out(file)

    def close(self) -> list[DataError]:
        if self.unknown:
            message = "%d of the skipped files, such as %s, have no record of how they were made"
            log.info(f"{message}; to have one made again, delete it", len(self.unknown), self.unknown[0])
        if self.files and not self.source.is_sharded:
            self._clear_up()
        elif self.output.delete_stale and (self.source.is_sharded or STDIN in self.source.paths):
            log.warning("--delete-stale deletes nothing in a shard or for stdin, since they do not see every source")
        self.errors += self.in_place.close()
        if not self.errors and self.is_complete:
            with suppress(OSError):  # The folder may be a target of make.
                os.utime(self.folder)
        return self.errors

    def _may_replace_input(self, path: Path) -> bool:
        is_input = file_identity(path) in self.inputs
        if is_input and not self.output.in_place:
            raise DataError(
                "this is an input, so it is not replaced; name another folder, or add --in-place", str(path)
            )
        return is_input

    def _is_wanted(self, file: OutputFile) -> bool:
        if self.output.skip_existing and file.is_unknown:
            self.unknown.append(file.path)
        elif self.output.skip_existing and file.is_current:
            self._keep(file)
        elif self.output.force and not self.output.skip_existing or not file.keep_if_corrected():
            return True
        self.current.add(file_identity(file.path))
        return False

    def _keep(self, file: OutputFile) -> None:
        file.keep()
        self.given[file_identity(file.new.read_from)].update(file.new.given)
        self.current.add(file_identity(file.path))

    def _save(self, file: OutputFile, content: IO[bytes]) -> None:
        try:
            file.write(content, self.output.force)
        except (IsADirectoryError, NotADirectoryError, FileExistsError, PermissionError) as error:
            raise DataError(str(error.strerror), str(file.path)) from error
        finally:
            self.current.add(file_identity(file.path))

    def _output_file(self, path: Path, entry: Entry) -> OutputFile:
        return OutputFile(path, entry, lambda file: file_identity(file) in self.inputs)

    def _entry(self, job: Job, result: Any) -> Entry:
        document, origin = job.document, job.document.origin
        (read_from,) = absolute([origin.read_from])
        # A stored source may have been given from another folder, and then names nothing here.
        source = origin.source if read_from == NO_FILE or os.path.exists(origin.source or "") else None
        return Entry(
            sources=absolute([source, read_from, *origin.made_from]),
            read_from=read_from,
            file=self.file_digests.get(job.file, "") if document.id == job.file.id else "",
            source_checksum=self.checksums.get(job.file, ""),
            input=input_digest(document),
            text=text_digest(document),
            content=content_digest(document),
            layout=layout_digest(document),
            command=self.command,
            recipe=digest(self.recipe, json_writer.write(document), document.relations.fault),
            persons=self._persons_layers(document, result),
            given=_given_layers(document),
        )

    def _persons_layers(self, original: Document, result: Any) -> tuple[str, ...]:
        """Chunks, pictures and tables hold no work that could be taken up again."""
        if not isinstance(result, Document) or not self.output.format.round_trips:
            return ()
        layers = [] if self.output.format.is_original else persons_layers(result)
        return (EDITS,) if original.origin.recorded == "edited" and not layers else tuple(layers)

    def _file_digest(self, file: InputFile) -> str:
        with suppress(OSError):  # Reading reports it.
            if checksums := [
                checksum for part in (file.path, *companions(file.path)) if (checksum := checksum_of(part))
            ]:
                self.checksums[file] = checksums[0]
                return digest(self.recipe, str(file.path), file.id, checksums, self.tables, self.namesakes[_name(file)])
        return ""

    def _is_below(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder.resolve())

    def _clear_up(self) -> None:
        read_whole = {file_identity(file.path) for file in self.files} - self.in_place.incomplete - {None}
        run = FinishedRun(
            output=self.output,
            command=self.command,
            makes_parts=self.makes_parts,
            names=self.names,
            input_folders=self.input_folders,
            in_use=self.current | self.inputs.keys(),
            read_whole={file: self.given[file] for file in read_whole},
        )
        run.clear_up(self._earlier_results())

    def _earlier_results(self) -> Iterable[Path]:
        """A Makefile may run us for each of many files, and each run must not go through all their results."""
        has_only_single_documents = all(file in self.file_digests for file in self.files)
        if self.input_folders or self.makes_parts or self.output.delete_stale or not has_only_single_documents:
            return list(recorded_files(self.folder))
        ids = {id for file in self.files for id in (file.path.name, document_id(file.path.name))}
        return filter(None, map(FileNames(self.folder, self.output.format.name).unclaimed, sorted(ids)))


@dataclass
class _Gathered:
    file: InputFile
    content: IO[bytes]
    writer: Writer
    persons: set[str] = field(default_factory=set)
    given: set[str] = field(default_factory=set)


class FolderByFile(Folder):
    """`--per file`: all the results of an input file go into one."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.targets: dict[InputFile, tuple[Path, Entry]] = {}
        self.gathered: _Gathered | None = None

    def wants_file(self, file: InputFile) -> bool:
        path, sources, made_of = self.names.claim(file.id), absolute([str(file.path)]), self._file_digest(file)
        input = made_of and digest(self.checksums[file], self.tables) or os.urandom(8).hex()
        entry = Entry(sources=sources, read_from=sources[0], input=input, command=self.command, recipe=made_of)
        self.targets[file] = path, entry
        target = self._output_file(path, entry)
        # What is a person's in the result is not known before the file is read.
        if old := target.record.entry:
            target.new = replace(entry, persons=old.persons, given=old.given)
        try:
            self._may_replace_input(path)
            return self._is_wanted(target)
        except DataError as error:
            self.errors.append(error)
            self.leave_out(file)
            return False

    def claim(self, id: str) -> Path | None:
        return None

    def wants(self, job: Job) -> bool:
        return True

    def write(self, job: Job, result: Any) -> None:
        if not self.gathered or self.gathered.file != job.file:
            self._save_gathered()
            content = tempfile.TemporaryFile()  # noqa: SIM115
            self.gathered = _Gathered(job.file, content, self.output.writer(content))
        self.gathered.writer.expect_another(needs_id=job.document.id != job.file.id)
        self.gathered.writer.write(result)
        self.gathered.persons.update(self._persons_layers(job.document, result))
        self.gathered.given.update(_given_layers(job.document))

    def close(self) -> list[DataError]:
        self._save_gathered()
        return super().close()

    def _save_gathered(self) -> None:
        if not (gathered := self.gathered):
            return
        self.gathered = None
        path, entry = self.targets.pop(gathered.file)
        # A file with a bad document is never up to date, so each rerun reports it.
        recipe = "" if file_identity(gathered.file.path) in self.in_place.incomplete else entry.recipe
        with gathered.content:
            gathered.writer.close()
            try:
                persons, given = tuple(sorted(gathered.persons)), tuple(sorted(gathered.given))
                entry = replace(entry, recipe=recipe, persons=persons, given=given)
                self._save(self._output_file(path, entry), gathered.content)
            except DataError as error:
                self.errors.append(error)
                self.leave_out(gathered.file)


def _name(file: InputFile) -> str:
    return file.id.rpartition("/")[2]


def _given_layers(document: Document) -> tuple[str, ...]:
    layers = persons_layers(document)
    return (*layers, EDITS) if document.origin.recorded == "edited" else tuple(layers)


def _current_recipe() -> str:
    """A digest of all but the input that decides a command's result."""
    context = click.get_current_context()
    options = {name: value for name, value in sorted(context.params.items()) if name not in _OPTIONS_WITH_NO_EFFECT}
    stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in _files_named_in(options) if file.is_file()]
    manifests = sorted(shipped.FOLDER.glob("*/[ms]*.json")) if "model" in options else []
    return digest(context.command.name, __version__, options, stamps, [file.read_bytes() for file in manifests])


def _files_named_in(options: dict[str, Any]) -> Iterator[Path]:
    for value in filter(None, map(options.get, _OPTIONS_NAMING_FILES)):
        for path in map(Path, [value] if isinstance(value, str) else value):
            yield from sorted(path.rglob("*")) if path.is_dir() else [path]
