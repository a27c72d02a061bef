"""The loop of every filter: read each document, change it, write it, and carry on past a bad one."""

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

import click

from rsttools.cli.command import BAD_DATA, log
from rsttools.cli.destinations import Destination, Job, Stdout
from rsttools.cli.input_output import Input, Output
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, RstError, raised, unforeseen
from rsttools.core.progress_bar import with_progress_bar
from rsttools.formats.folders import InputFile, holds_one_document
from rsttools.formats.losses import lost_annotation
from rsttools.formats.reading import read_inputs
from rsttools.formats.writing import has_room_for

Files = Sequence[InputFile | DataError]
Item = Document | DataError
Analyse = Callable[[Iterator[Item]], Iterable[Item]]
"""Gives one result for each item, lazily and in order, as a model's stage does."""

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run_filter(
    source: Input, output: Output, change: Callable[[Document], Any] | None = None, analyse: Analyse | None = None
) -> int:
    """Writes what `change` makes of each analysed document. Returns the exit status."""
    run = _Run(source, output)
    for job, item in run.results(analyse):
        with run.reporting(job):
            run.destination.expect_another()
            document = raised(item)
            if output.new_writer or has_room_for(document, output.format):
                run.write(job, change(document) if change else document)
    return run.finish()


def run_parts(
    source: Input, output: Output, parts_of: Callable[[Document], Iterable[Document]], analyse: Analyse | None = None
) -> int:
    """As `run_filter`, for a command that makes any number of documents of each."""
    run = _Run(source, output, makes_parts=True)
    for job, item in run.results(analyse):
        with run.reporting(job):
            for part in parts_of(raised(item)):
                assert job
                with run.reporting(own := Job(job.file, part, run.destination.claim(part.id))):
                    if run.destination.wants(own):
                        run.destination.expect_another()
                        run.write(own, part)
    return run.finish()


def for_each_document(
    source: Input, use: Callable[[Document], object], files: Files | None = None, analyse: Analyse | None = None
) -> int:
    """For a command that writes no documents."""
    run = _Run(source, None, files)
    for job, item in run.results(analyse):
        with run.reporting(job):
            use(raised(item))
    return run.finish()


class _Run:
    def __init__(
        self, source: Input, output: Output | None, files: Files | None = None, makes_parts: bool = False
    ) -> None:
        self.source, self.output, self.makes_parts = source, output, makes_parts
        self.files = source.files(output.folder if output else None, output=output) if files is None else files
        self.destination = self._destination(output) if output else Destination()
        self.turns = count()
        self.is_dealt_whole = False
        """Whether the file that is being read went to this shard as one piece."""
        self.lost: set[str] = set()
        self.status = 0

    def _destination(self, output: Output) -> Destination:
        if output.folder:
            from rsttools.cli.output_folder import Folder, FolderByFile

            return (FolderByFile if output.per_file else Folder)(self.source, output, self.files, self.makes_parts)
        if output.in_place:
            from rsttools.cli.in_place import InPlace

            inputs = self.source.protected(self.files)
            if "stdin" in inputs.values():
                raise click.UsageError("--in-place needs files or folders, not stdin")
            return InPlace(output, self.source.options, inputs)
        stdout = Stdout(output)
        if self.source.is_sharded and (output.stream_format or output.format.stream):
            stdout.expect_another()  # Even a shard's only document is one of several, and keeps its id.
        return stdout

    def results(self, analyse: Analyse | None) -> Iterator[tuple[Job | None, Item]]:
        started: deque[Job | None] = deque()

        def items() -> Iterator[Item]:
            for job, item in self._wanted_items():
                started.append(job)
                yield item

        results = analyse(items()) if analyse else items()
        # A bar would be mixed up with output that goes to the same terminal.
        if not (sys.stdout.isatty() and (not self.output or self.output.is_stdout)):
            results = with_progress_bar(results, "done", "documents")
        for result in results:
            yield started.popleft(), result
            # The imports are over, and a long stream's garbage must not pile up.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    def _wanted_items(self) -> Iterator[tuple[Job | None, Item]]:
        # A file that is replaced keeps the ids that it has.
        keeps_ids = self.output is not None and self.output.in_place
        # A file's result must not depend on the others, which a shard or a rerun does not read.
        per_file = self.output is not None and self.output.per_file
        options = replace(self.source.options, unique_ids=not keeps_ids, files_are_apart=per_file)
        for file, item in read_inputs(self.files, options, self._wants_file):
            if file is None:
                yield None, item
                continue
            is_ours = self.is_dealt_whole or self._is_our_turn()
            if isinstance(item, Document):
                self.destination.has_read(file, item)
                # Every shard names every document, so that they agree on who has which file.
                job = Job(file, item, None if self.makes_parts else self.destination.claim(item.id))
                try:
                    if is_ours and (self.makes_parts or self.destination.wants(job)):
                        yield job, item
                except DataError as error:
                    item = error
            if isinstance(item, DataError) or not is_ours:
                self.destination.leave_out(file, item if isinstance(item, DataError) else None)
            if isinstance(item, DataError) and is_ours:
                yield None, item

    def _wants_file(self, file: InputFile) -> bool:
        self.is_dealt_whole = self.source.is_sharded and (
            bool(self.output and self.output.per_file) or holds_one_document(file, self.source.options.format)
        )
        if self.is_dealt_whole and not self._is_our_turn():
            self.destination.pass_over(file)
            return False
        return self.destination.wants_file(file)

    def _is_our_turn(self) -> bool:
        number, shards = self.source.shard
        return next(self.turns) % shards == number - 1

    @contextmanager
    def reporting(self, job: Job | None) -> Iterator[None]:
        """Around the work on one document, whose failure must not end the run."""
        try:
            yield
        except DataError as error:
            self._report(error, job)
        except (RstError, OSError, click.ClickException):
            raise
        except Exception as error:
            assert job
            self._report(job.document.error(unforeseen(error)), job)

    def _report(self, error: DataError, job: Job | None = None) -> None:
        log.error("%s", error)
        self.status = BAD_DATA
        if job:
            self.destination.leave_out(job.file, error)

    def write(self, job: Job | None, result: Any) -> None:
        assert job and self.output
        try:
            self.destination.write(job, result)
        except ConfigError as error:
            raise click.UsageError(str(error)) from error
        if isinstance(result, Document):
            self.lost |= lost_annotation(job.document, result, self.output.format)

    def finish(self) -> int:
        for error in self.destination.close():
            self._report(error)
        if self.output and self.lost:
            log.warning("writing %s dropped the input's %s", self.output.format.name, ", ".join(sorted(self.lost)))
        return self.status
