"""The loop of every filter: read each document, change it, write it, and carry on past a bad one."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from rsttools.cli.command import BAD_DATA, log
from rsttools.cli.destinations import Destination, destination_for
from rsttools.cli.ends import Input, Output
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, raised
from rsttools.core.progress_bar import with_progress_bar
from rsttools.formats.folders import InputFile
from rsttools.formats.losses import lost_annotation
from rsttools.formats.reading import read_inputs
from rsttools.pipeline import Pipeline
from rsttools.runtime.stages import Stage

T = TypeVar("T")
Change = Callable[[Document], Document]
Files = Sequence[InputFile | DataError]


class _Job(NamedTuple):
    item: Document | DataError
    path: Path | None = None
    is_wanted: bool = True

    @property
    def read_from(self) -> str | None:
        return self.item.origin.read_from if isinstance(self.item, Document) else self.item.source


def _unchanged(document: Document) -> Document:
    return document


def run_filter(source: Input, output: Output, change: Change = _unchanged) -> int:
    """Returns the exit status."""
    run = _Run(source, output)
    for job in run.with_progress(run.jobs()):
        run.deliver(job, job.item, change)
    return run.finish()


def run_models(
    source: Input, output: Output, pipeline: Pipeline, stage: Stage, change: Change, prepare: Change = _unchanged
) -> int:
    """As `run_filter`, but each document is first prepared and goes through a stage, on every core."""

    run, started = _Run(source, output), deque[_Job]()

    def items() -> Iterator[Document | DataError]:
        for job in run.jobs():
            started.append(job)
            try:
                yield prepare(raised(job.item)) if job.is_wanted else DataError("it is left out")
            except DataError as error:
                yield error

    for result in run.with_progress(pipeline.stream(stage, items(), live=True)):
        run.deliver(started.popleft(), result, change)
    return run.finish()


def run_parts(source: Input, output: Output, parts_of: Callable[[Document], Iterable[Document]]) -> int:
    """As `run_filter`, for a command that makes any number of documents of each."""
    run = _Run(source, output)

    def write_parts(document: Document) -> None:
        for part in parts_of(document):
            run.deliver(job := run.job_for(part), job.item, _unchanged)

    return max(for_each_document(source, write_parts, run.files), run.finish())


def for_each_document(source: Input, use: Callable[[Document], object], files: Files | None = None) -> int:
    """For a command that writes no documents."""
    status = 0
    items = read_inputs(source.files() if files is None else files, source.options)
    for index, item in enumerate(items if sys.stdout.isatty() else with_progress_bar(items, "done", "documents")):
        try:
            if _is_in_shard(index, source):
                use(raised(item))
        except DataError as error:
            log.error("%s", error)
            status = BAD_DATA
    return status


class _Run:
    def __init__(self, source: Input, output: Output) -> None:
        self.source, self.output = source, output
        self.files = source.files(output.folder)
        self.destination: Destination = destination_for(output, source.protected(self.files))
        self.lost: set[str] = set()
        self.status = 0

    def with_progress(self, items: Iterable[T]) -> Iterable[T]:
        """A bar would be mixed up with output that goes to the same terminal."""
        return items if self.output.is_stdout and sys.stdout.isatty() else with_progress_bar(items, "done", "documents")

    def jobs(self) -> Iterator[_Job]:
        for index, item in enumerate(read_inputs(self.files, self.source.options)):
            yield self.job_for(item, _is_in_shard(index, self.source))

    def job_for(self, item: Document | DataError, is_in_shard: bool = True) -> _Job:
        if isinstance(item, DataError):
            return _Job(item, None, is_in_shard)
        # Every shard names every document, so that they agree on who has which file.
        path = self.destination.claim(item)
        try:
            return _Job(item, path, is_in_shard and self.destination.wants(item, path))
        except DataError as error:
            self.destination.leave_out(item.origin.read_from)
            return _Job(error)

    def deliver(self, job: _Job, result: Document | Exception, change: Change) -> None:
        self.destination.expect_another()
        try:
            if job.is_wanted and self._has_room_for(document := raised(result)):
                self._write(change(document), raised(job.item), job.path)
                return
        except DataError as error:
            self._report(error)
        self.destination.leave_out(job.read_from)

    def _has_room_for(self, document: Document) -> bool:
        format = self.output.format
        if (
            format.name in ("json", "jsonl", "tsv")
            or format.name == "csv"
            and not format.read
            or document.prose.strip()
        ):
            return True
        log.warning("%s", document.error(f"it has no prose, so it is left out of {format.name}; json keeps it"))
        return False

    def _write(self, result: Document, original: Document, path: Path | None) -> None:
        try:
            self.destination.write(result, original, path)
        except ConfigError as error:
            raise click.UsageError(str(error)) from error
        self.lost |= lost_annotation(original, result, self.output.format)

    def _report(self, error: DataError) -> None:
        log.error("%s", error)
        self.status = BAD_DATA

    def finish(self) -> int:
        for error in self.destination.close():
            self._report(error)
        if self.lost:
            log.warning("writing %s dropped the input's %s", self.output.format.name, ", ".join(sorted(self.lost)))
        return self.status


def _is_in_shard(index: int, source: Input) -> bool:
    number, count = source.shard
    return index % count == number - 1
