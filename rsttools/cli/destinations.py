"""Where a filter's documents go: to stdout, to a folder, or back into the files that they came from."""

import io
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import click

from rsttools.cli.command import log
from rsttools.cli.ends import Output
from rsttools.cli.recipe import current_recipe
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity, write_atomically
from rsttools.formats.detect import format_by_name
from rsttools.formats.folders import source_name
from rsttools.formats.format import Format
from rsttools.formats.ledger import OutputFile, origin_of
from rsttools.formats.losses import lost_layers
from rsttools.formats.writing import FileNames, StreamWriter, serialize
from rsttools.render.terminal import write_for_terminal


class Destination:
    """Each document is claimed as it is read, and later written or left out, in the same order."""

    def claim(self, document: Document) -> Path | None:
        """The document's own file, if it is to have one."""
        return None

    def wants(self, original: Document, path: Path | None) -> bool:
        """False if its file is to stay as it is. Raises DataError if that is a fault."""
        return True

    def expect_another(self) -> None:
        """Called for each document, good or bad."""

    def write(self, result: Document, original: Document, path: Path | None) -> None:
        raise NotImplementedError

    def leave_out(self, read_from: str | None) -> None:
        """A document of this input was bad or skipped."""

    def close(self) -> list[DataError]:
        """Finish, and say which files could not be replaced."""
        return []


def destination_for(output: Output, inputs: Mapping[FileIdentity, str]) -> Destination:
    if output.folder:
        return Folder(output.folder, output, inputs)
    if output.in_place:
        if "stdin" in inputs.values():
            raise click.UsageError("--in-place needs files or folders, not stdin")
        return OwnFiles(output)
    if output.stream_format:
        return OneOrMany(output.format, output.stream_format)
    if output.format.name == "tree" and sys.stdout.isatty():
        return Stdout(replace(output.format, write=write_for_terminal))
    return Stdout(output.format)


class Stdout(Destination):
    def __init__(self, format: Format) -> None:
        self.stream = StreamWriter(sys.stdout.buffer, format)

    def expect_another(self) -> None:
        self.stream.expect_another()

    def write(self, result: Document, original: Document, path: Path | None) -> None:
        self.stream.write(result)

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
            self.stream.write(held)

    def write(self, result: Document, original: Document, path: Path | None) -> None:
        if self.stream.seen > 1:
            self.stream.write(result)
        else:
            self.held = result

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

    def __init__(self, folder: Path, output: Output, inputs: Mapping[FileIdentity, str]) -> None:
        self.output, self.inputs = output, inputs
        self.names = FileNames(folder, output.format.name)
        self.recipe = current_recipe()
        self.replacements: dict[Path, str] = {}
        self.incomplete: set[str | None] = set()
        self.unknown: list[Path] = []

    def claim(self, document: Document) -> Path:
        return self.names.claim(document.id)

    def wants(self, original: Document, path: Path | None) -> bool:
        assert path
        if file_identity(path) in self.inputs:
            if not self.output.in_place:
                remedy = "name another folder, or add --in-place"
                raise DataError(f"this is an input, so it is not replaced; {remedy}", str(path))
            return not self.output.skip_existing
        if not path.exists():
            return True
        file = OutputFile(path, origin_of(original, self.recipe))
        if not self.output.force and file.is_corrected():
            return False
        state = file.state()
        if self.output.skip_existing and state == "unknown":
            self.unknown.append(path)
        return not (self.output.skip_existing and state in ("current", "corrected", "unknown"))

    def write(self, result: Document, original: Document, path: Path | None) -> None:
        assert path
        content = serialize(result, self.output.format)
        if file_identity(path) in self.inputs:
            _refuse_losses(original, result, self.output)
            self.replacements[path] = content
        else:
            OutputFile(path, origin_of(original, self.recipe)).write(content.encode(), self.output.force)

    def leave_out(self, read_from: str | None) -> None:
        self.incomplete.add(read_from)

    def close(self) -> list[DataError]:
        if self.unknown:
            message = "%d of the skipped files, such as %s, have no record of how they were made; --force remakes them"
            log.info(f"{message} without --skip-existing", len(self.unknown), self.unknown[0])
        incomplete = {identity for identity, name in self.inputs.items() if name in self.incomplete}
        kept = [path for path in self.replacements if file_identity(path) in incomplete]
        for path, content in self.replacements.items():
            if file_identity(path) not in incomplete:
                write_atomically(path.resolve(), content)
        return [_not_replaced(str(path)) for path in kept]


class OwnFiles(Destination):
    """Each input file gets its own documents back, once all of them have come out."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.contents: dict[str, tuple[io.BytesIO, StreamWriter]] = {}
        self.incomplete: set[str | None] = set()

    def claim(self, document: Document) -> Path:
        return Path(str(document.origin.read_from))

    def wants(self, original: Document, path: Path | None) -> bool:
        assert path
        format = self.output.format
        if format_by_name(path.name) != format.name or not path.is_file() or path.suffix == ".gz":
            remedy = "give --to its own format, or write with -o DIR"
            raise DataError(f"--in-place would put {format.name} into this file; {remedy}", source_name(path))
        if not format.round_trips or format.name == "json" and _holds_records(path):
            cause = f"--in-place would replace this source with our own kind of {format.name}; write with -o DIR"
            raise DataError(cause, source_name(path))
        return True

    def write(self, result: Document, original: Document, path: Path | None) -> None:
        _refuse_losses(original, result, self.output)
        if str(path) not in self.contents:
            content = io.BytesIO()
            self.contents[str(path)] = content, StreamWriter(content, self.output.format)
        _, stream = self.contents[str(path)]
        stream.expect_another()
        stream.write(result)

    def leave_out(self, read_from: str | None) -> None:
        self.incomplete.add(read_from)

    def close(self) -> list[DataError]:
        for name, (content, stream) in self.contents.items():
            if name not in self.incomplete:
                stream.close()
                write_atomically(Path(name).resolve(), content.getvalue())
        return [_not_replaced(name) for name in self.contents if name in self.incomplete]


def _refuse_losses(original: Document, result: Document, output: Output) -> None:
    if not output.force and (lost := lost_layers(original, result, output.format)):
        raise original.error(f"--in-place would drop its {', '.join(sorted(lost))}; write elsewhere, or give --force")


@lru_cache(maxsize=1)
def _holds_records(path: Path) -> bool:
    return b'"format_version"' not in path.read_bytes()


def _not_replaced(name: str) -> DataError:
    return DataError("this file is left as it was, since not all of its documents came out", name)


def refuse_to_replace(path: Path, inputs: Mapping[FileIdentity, str], option: str) -> None:
    """For an option that names one output file."""
    if file_identity(path) in inputs:
        raise click.UsageError(f"{option} names {path}, which is an input; name another file")
