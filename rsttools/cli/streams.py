"""The loop of every filter: read each document, change it, write it, and carry on past a bad one."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from rsttools.cli.command import BAD_DATA, log
from rsttools.document import Document
from rsttools.errors import ConfigError, DataError
from rsttools.formats.reading import STDIN, ReadOptions, read_all
from rsttools.formats.registry import FORMATS
from rsttools.formats.writing import FolderWriter, StreamWriter
from rsttools.progress_bar import with_progress_bar


def run_filter(
    change: Callable[[Document], Document],
    *,
    inputs: Sequence[str],
    from_format: str | None,
    encoding: str | None,
    paragraphs: str,
    to_format: str,
    output: Path | None,
) -> int:
    format = FORMATS[to_format]
    if to_format == "tree" and not output and sys.stdout.isatty():
        format = replace(format, writer="render.terminal:write_for_terminal")
    writer = FolderWriter(output, format) if output else StreamWriter(sys.stdout.buffer, format)
    items = read_all(inputs or [STDIN], ReadOptions(format=from_format, encoding=encoding, paragraphs=paragraphs))
    status = 0
    # A bar would be mixed up with output that goes to the same terminal.
    for item in with_progress_bar(items, "done", "documents") if output or not sys.stdout.isatty() else items:
        writer.expect_another()
        try:
            if isinstance(item, DataError):
                raise item
            changed = change(item)
            try:
                writer.write(changed)
            except ConfigError as error:
                raise click.UsageError(str(error)) from error
        except DataError as error:
            log.error("%s", error)
            status = BAD_DATA
    writer.close()
    return status
