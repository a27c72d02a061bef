"""Destinations for the commands whose output is not one document for each that they read."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rsttools.cli.destinations import Destination
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import file_identity, replacing
from rsttools.formats.format import Format
from rsttools.formats.reading import STDIN, input_files
from rsttools.formats.writing import FileNames

LineWriter = Callable[[Document], Iterable[str]]


class Tally(Destination):
    """Hands each document to a counter, and writes nothing."""

    def __init__(self, add: Callable[[Document], object]) -> None:
        self.add = add

    def write(self, document: Document, path: Path | None) -> None:
        self.add(document)


class Lines(Destination):
    """Lines about each document, written as they are made. Each file gets a new writer, and so its own header."""

    def __init__(
        self, new_writer: Callable[[], LineWriter], extension: str, inputs: Sequence[str], folder: Path | None
    ) -> None:
        self.new_writer = new_writer
        self.stream_writer = new_writer()
        self.names = folder and FileNames(folder, Format(extension, ""))
        self.inputs = input_files(inputs or [STDIN]) if folder else {}

    def claim(self, document: Document) -> Path | None:
        return self.names.claim(document.id) if self.names else None

    def check(self, path: Path | None) -> None:
        if path and file_identity(path) in self.inputs:
            raise DataError("this is an input, so it is not replaced; name another folder", str(path))

    def write(self, document: Document, path: Path | None) -> None:
        if path is None:
            sys.stdout.buffer.writelines(line.encode() for line in self.stream_writer(document))
            sys.stdout.buffer.flush()
            return
        with replacing(path) as temporary, temporary.open("wb") as file:
            file.writelines(line.encode() for line in self.new_writer()(document))


class Parts(Destination):
    """Passes on each document's parts as documents of their own."""

    def __init__(
        self, parts_of: Callable[[Document], Iterable[Document]], destination: Destination, skip_existing: bool
    ) -> None:
        self.parts_of, self.destination, self.skip_existing = parts_of, destination, skip_existing
        self.errors: list[DataError] = []

    def write(self, document: Document, path: Path | None) -> None:
        for part in self.parts_of(document):
            self.destination.expect_another()
            path = self.destination.claim(part)
            try:
                if not (self.skip_existing and path and path.exists()):
                    self.destination.check(path)
                    self.destination.write(part, path)
            except DataError as error:
                self.errors.append(error)

    def close(self) -> list[DataError]:
        return [*self.errors, *self.destination.close()]
