"""The loop of every filter: read each document, change it, write it, and carry on past a bad one."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from rsttools.cli.command import BAD_DATA, log
from rsttools.document import Document
from rsttools.errors import ConfigError, DataError
from rsttools.formats.reading import STDIN, ReadOptions, read_all
from rsttools.formats.registry import FORMATS
from rsttools.formats.writing import FileNames, StreamWriter, write_file
from rsttools.progress_bar import with_progress_bar

_Changed = tuple[Document, Path | None] | None
"""A document and its file, if it has one. None for a document that this run leaves alone."""


def run_filter(
    change: Callable[[Document], Document],
    at_once: int = 1,
    *,
    inputs: Sequence[str],
    from_format: str | None,
    encoding: str | None,
    paragraphs: str,
    to_format: str,
    output: Path | None,
    shard: tuple[int, int],
    skip_existing: bool,
) -> int:
    if skip_existing and not output:
        raise click.UsageError("--skip-existing needs -o DIR")
    format = FORMATS[to_format]
    if to_format == "tree" and not output and sys.stdout.isatty():
        format = replace(format, writer="render.terminal:write_for_terminal")
    items = read_all(inputs or [STDIN], ReadOptions(format=from_format, encoding=encoding, paragraphs=paragraphs))

    def changed(item: Document | DataError, path: Path | None) -> _Changed:
        if isinstance(item, DataError):
            raise item
        return change(item), path

    def jobs() -> Iterator[Callable[[], _Changed]]:
        names = FileNames(output, format) if output else None
        for index, item in enumerate(items):
            # Every shard names every document, so that they agree on who has which file.
            path = names.claim(item.id) if names and isinstance(item, Document) else None
            wanted = index % shard[1] == shard[0] - 1 and not (skip_existing and path and path.exists())
            yield partial(changed, item, path) if wanted else lambda: None

    results = jobs()
    if at_once > 1:
        from rsttools.cli.ahead import started_ahead

        results = started_ahead(results, at_once)
    stream = StreamWriter(sys.stdout.buffer, format)
    status = 0
    # A bar would be mixed up with output that goes to the same terminal.
    for result in with_progress_bar(results, "done", "documents") if output or not sys.stdout.isatty() else results:
        stream.expect_another()
        try:
            if done := result():
                _write(*done, stream)
        except DataError as error:
            log.error("%s", error)
            status = BAD_DATA
    stream.close()
    return status


def _write(document: Document, path: Path | None, stream: StreamWriter) -> None:
    try:
        write_file(document, stream.format, path) if path else stream.write(document)
    except ConfigError as error:
        raise click.UsageError(str(error)) from error
