"""Where a filter's documents go: to stdout, to a folder, or back into the files that they came from."""

import io
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import click

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import file_identity, write_atomically
from rsttools.formats.detect import format_by_name
from rsttools.formats.format import Format
from rsttools.formats.reading import STDIN, input_files, source_name
from rsttools.formats.writing import FileNames, StreamWriter, serialize, write_file


class Destination:
    """`claim` is called for each document as it is read, and then `write` or `leave_out`, in the same order."""

    def claim(self, document: Document) -> Path | None:
        """The document's own file, if it is to have one."""
        return None

    def check(self, path: Path | None) -> None:
        """Raise DataError if that file must not be written."""

    def expect_another(self) -> None:
        """Called as soon as another document is known to be coming, good or bad."""

    def write(self, document: Document, path: Path | None) -> None:
        raise NotImplementedError

    def leave_out(self, source: str | None) -> None:
        """A document of this input was bad or skipped."""

    def close(self) -> list[DataError]:
        """Finish, and say which files could not be replaced."""
        return []


class Stdout(Destination):
    def __init__(self, format: Format) -> None:
        self.stream = StreamWriter(sys.stdout.buffer, format)

    def expect_another(self) -> None:
        self.stream.expect_another()

    def write(self, document: Document, path: Path | None) -> None:
        self.stream.write(document)

    def close(self) -> list[DataError]:
        self.stream.close()
        return []


class OneOrMany(Stdout):
    """Stdout, in a format for a lone document or in another for a stream. The first waits until we know which."""

    def __init__(self, one: Format, many: Format) -> None:
        super().__init__(many)
        self.one = one
        self.held: Document | None = None

    def expect_another(self) -> None:
        super().expect_another()
        if self.held:
            held, self.held = self.held, None
            super().write(held, None)

    def write(self, document: Document, path: Path | None) -> None:
        if self.stream.seen > 1:
            super().write(document, path)
        else:
            self.held = document

    def close(self) -> list[DataError]:
        try:
            if self.held:
                self.stream = StreamWriter(self.stream.stream, self.one)
                self.stream.write(self.held)
        except DataError as error:
            return [error]
        return super().close()


class Folder(Destination):
    """A file a document. With `in_place`, an input is replaced at the end, if all of its documents came out."""

    def __init__(self, folder: Path, format: Format, inputs: Sequence[str], in_place: bool) -> None:
        self.format = format
        self.names = FileNames(folder, format)
        self.in_place = in_place
        self.inputs = input_files(inputs)
        self.replacements: dict[Path, str] = {}
        self.incomplete: set[str | None] = set()

    def claim(self, document: Document) -> Path:
        return self.names.claim(document.id)

    def check(self, path: Path | None) -> None:
        if path and not self.in_place and file_identity(path) in self.inputs:
            raise DataError(
                "this is an input, so it is not replaced; name another folder, or add --in-place", str(path)
            )

    def write(self, document: Document, path: Path | None) -> None:
        assert path
        if file_identity(path) in self.inputs:
            self.replacements[path] = serialize(document, self.format)
        else:
            write_file(document, self.format, path)

    def leave_out(self, source: str | None) -> None:
        self.incomplete.add(source)

    def close(self) -> list[DataError]:
        incomplete = {identity for identity, name in self.inputs.items() if name in self.incomplete}
        kept = [path for path in self.replacements if file_identity(path) in incomplete]
        for path, content in self.replacements.items():
            if path not in kept:
                write_atomically(path.resolve(), content)
        return [_not_replaced(str(path)) for path in kept]


class OwnFiles(Destination):
    """Each input file gets its own documents back, once all of them have come out."""

    def __init__(self, format: Format, inputs: Sequence[str]) -> None:
        if STDIN in inputs:
            raise click.UsageError("--in-place needs files or folders, not stdin")
        self.format = format
        self.contents: dict[str, tuple[io.BytesIO, StreamWriter]] = {}
        self.incomplete: set[str | None] = set()

    def claim(self, document: Document) -> Path:
        return Path(str(document.read_from))

    def check(self, path: Path | None) -> None:
        if path and (format_by_name(path.name) != self.format.name or not path.is_file()):
            remedy = "give --to its own format, or write with -o DIR"
            raise DataError(f"--in-place would put {self.format.name} into this file; {remedy}", source_name(path))
        if path and (self.format.writes_view or self.format.name == "json" and _holds_records(path)):
            cause = f"--in-place would replace this source with our own kind of {self.format.name}; write with -o DIR"
            raise DataError(cause, source_name(path))

    def write(self, document: Document, path: Path | None) -> None:
        if str(document.read_from) not in self.contents:
            content = io.BytesIO()
            self.contents[str(document.read_from)] = content, StreamWriter(content, self.format)
        _, stream = self.contents[str(document.read_from)]
        stream.expect_another()
        stream.write(document)

    def leave_out(self, source: str | None) -> None:
        self.incomplete.add(source)

    def close(self) -> list[DataError]:
        for name, (content, stream) in self.contents.items():
            if name not in self.incomplete:
                stream.close()
                write_atomically(Path(name).resolve(), content.getvalue())
        return [_not_replaced(name) for name in self.contents if name in self.incomplete]


@lru_cache(maxsize=1)
def _holds_records(path: Path) -> bool:
    return b'"format_version"' not in path.read_bytes()


def _not_replaced(name: str) -> DataError:
    return DataError("this file is left as it was, since not all of its documents came out", name)


def refuse_to_replace(path: Path, inputs: Sequence[str], option: str) -> None:
    """For an option that names one output file."""
    if file_identity(path) in input_files(inputs):
        raise click.UsageError(f"{option} names {path}, which is an input; name another file")
