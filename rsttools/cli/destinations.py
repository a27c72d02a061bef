"""Where a filter's results go. This is what all destinations share, and the simplest: stdout."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from rsttools.cli.input_output import Output
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.folders import InputFile
from rsttools.formats.writing import StreamWriter
from rsttools.render.terminal import write_for_terminal


class Job(NamedTuple):
    """A document as it was read, and the file that it is to have."""

    file: InputFile
    document: Document
    path: Path | None = None


class Destination:
    """Each file and document is offered as it is read. A document that is wanted is written later, in order."""

    def wants_file(self, file: InputFile) -> bool:
        """False if its result is up to date, so that it need not be read."""
        return True

    def pass_over(self, file: InputFile) -> None:
        """It is another shard's, and is not read."""

    def has_read(self, file: InputFile, document: Document) -> None:
        """Whether or not it is wanted."""

    def claim(self, id: str) -> Path | None:
        """The file of the document with this id, if it is to have one of its own."""
        return None

    def wants(self, job: Job) -> bool:
        """False if its file is to stay as it is. Raises DataError if that is a fault."""
        return True

    def expect_another(self) -> None:
        """Called before each result, and for each bad document."""

    def write(self, job: Job, result: Any) -> None:
        raise NotImplementedError

    def leave_out(self, file: InputFile, error: DataError | None = None) -> None:
        """A document of this file was bad, or is another shard's."""

    def close(self) -> list[DataError]:
        """Finish, and say which files could not be written."""
        return []


class Stdout(Destination):
    """If the output has a format for streams, the first document waits until we know whether it is alone."""

    def __init__(self, output: Output) -> None:
        if output.format.name == "tree" and sys.stdout.isatty():
            output = replace(output, format=replace(output.format, write=write_for_terminal))
        self.output = output
        self.writer = replace(output, format=output.stream_format or output.format).writer(sys.stdout.buffer)
        self.held: Document | None = None

    def expect_another(self) -> None:
        self.writer.expect_another()
        if self.held:
            held, self.held = self.held, None
            self.writer.write(held)

    def write(self, job: Job, result: Any) -> None:
        if self.output.stream_format and self.writer.seen == 1:
            self.held = result
        else:
            self.writer.write(result)

    def close(self) -> list[DataError]:
        try:
            if self.held:
                self.writer = StreamWriter(sys.stdout.buffer, self.output.format)
                self.writer.write(self.held)
        except DataError as error:
            return [error]
        self.writer.close()
        return []


def refuse_to_replace(path: Path, inputs: Mapping[FileIdentity, str], option: str) -> None:
    """For an option that names one output file."""
    if file_identity(path) in inputs:
        raise click.UsageError(f"{option} names {path}, which is an input; name another file")
