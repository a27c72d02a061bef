"""The loop of every filter: read each document, change it, write it, and carry on past a bad one."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from rsttools.cli.command import BAD_DATA, log
from rsttools.cli.destinations import Destination, Folder, OneOrMany, OwnFiles, Stdout
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.progress_bar import with_progress_bar
from rsttools.formats.format import Format
from rsttools.formats.reading import STDIN, ReadOptions, read_all
from rsttools.formats.registry import FORMATS
from rsttools.formats.views import with_figure
from rsttools.render.figure import Figure
from rsttools.render.terminal import write_for_terminal
from rsttools.runtime.execution.ahead import Job, started_ahead
from rsttools.runtime.hardware import is_short

STDOUT_DESCRIPTOR = 1
_STDIN_DESCRIPTOR = 0


class _Outcome(NamedTuple):
    source: str | None
    result: Document | DataError | None
    """None for a document that this run leaves alone."""
    path: Path | None = None


def run_filter(
    change: Callable[[Document], Document],
    at_once: int = 1,
    *,
    inputs: Sequence[str],
    from_format: str | None,
    encoding: str | None,
    to_format: str,
    output: Path | None,
    text_field: str | None = None,
    id_field: str | None = None,
    paragraphs: str = "auto",
    in_place: bool = False,
    shard: tuple[int, int] = (1, 1),
    skip_existing: bool = False,
    destination: Destination | None = None,
    figure: Figure | None = None,
    keep_structure: bool = False,
    stream_format: str | None = None,
) -> int:
    """`destination` is for a command that writes something other than the changed documents.

    `stream_format` takes the place of `to_format` if several documents go to stdout.
    """
    if skip_existing and not output:
        raise click.UsageError("--skip-existing needs -o DIR")
    inputs = inputs or [STDIN]
    destination = destination or destination_for(with_figure(FORMATS[to_format], figure), inputs, output, in_place)
    if stream_format and isinstance(destination, Stdout):
        destination = OneOrMany(FORMATS[to_format], FORMATS[stream_format])
    options = ReadOptions(
        format=from_format,
        encoding=encoding,
        text_field=text_field,
        id_field=id_field,
        paragraphs=paragraphs,
        keep_structure=keep_structure,
    )
    items = read_all(inputs, options)

    def changed(item: Document | DataError, path: Path | None) -> _Outcome:
        try:
            if isinstance(item, DataError):
                raise item
            destination.check(path)
            return _Outcome(_origin(item), change(item), path)
        except DataError as error:
            return _Outcome(_origin(item), error)

    def jobs() -> Iterator[Job[_Outcome]]:
        for index, item in enumerate(items):
            # Every shard names every document, so that they agree on who has which file.
            path = destination.claim(item) if isinstance(item, Document) else None
            wanted = index % shard[1] == shard[0] - 1 and not (skip_existing and path and path.exists())
            work = partial(changed, item, path) if wanted else partial(_Outcome, _origin(item), None)
            yield Job(work, not wanted or isinstance(item, DataError) or is_short(item))

    outcomes = started_ahead(jobs(), at_once) if at_once > 1 else (job.work for job in jobs())
    status = 0
    # A bar would be mixed up with output that goes to the same terminal.
    to_terminal = isinstance(destination, Stdout) and sys.stdout.isatty()
    for wait in outcomes if to_terminal else with_progress_bar(outcomes, "done", "documents"):
        destination.expect_another()
        outcome = wait()
        try:
            _deliver(outcome, destination)
        except DataError as error:
            destination.leave_out(outcome.source)
            log.error("%s", error)
            status = BAD_DATA
    for unreplaced in destination.close():
        log.error("%s", unreplaced)
        status = BAD_DATA
    return status


def input_descriptors(inputs: Sequence[str]) -> list[int | str]:
    """The inputs as `os.stat` takes them."""
    return [_STDIN_DESCRIPTOR if name == STDIN else name for name in inputs or [STDIN]]


def destination_for(format: Format, inputs: Sequence[str], output: Path | None, in_place: bool) -> Destination:
    if output:
        return Folder(output, format, inputs, in_place)
    if in_place:
        return OwnFiles(format, inputs)
    if format.name == "tree" and sys.stdout.isatty():
        format = replace(format, write=write_for_terminal)
    return Stdout(format)


def _deliver(outcome: _Outcome, destination: Destination) -> None:
    if isinstance(outcome.result, DataError):
        raise outcome.result
    if outcome.result is None:
        destination.leave_out(outcome.source)
        return
    try:
        destination.write(outcome.result, outcome.path)
    except ConfigError as error:
        raise click.UsageError(str(error)) from error


def _origin(item: Document | DataError) -> str | None:
    return item.read_from if isinstance(item, Document) else item.source
