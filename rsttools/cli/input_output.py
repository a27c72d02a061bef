"""What a command reads, and where its results go."""

import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import click

from rsttools.core.errors import ConfigError, DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.catalog import FORMATS, with_figure
from rsttools.formats.folders import STDIN, InputFile, find_inputs, protected_files
from rsttools.formats.format import Format
from rsttools.formats.ledger import Record
from rsttools.formats.reading import ReadOptions
from rsttools.formats.writing import StreamWriter, TextWriter
from rsttools.render.figure import Figure

STDOUT, STDERR = 1, 2
Writer = StreamWriter | TextWriter


@dataclass(frozen=True)
class Input:
    paths: Sequence[str]
    options: ReadOptions
    shard: tuple[int, int] = (1, 1)

    @classmethod
    def from_options(
        cls,
        inputs: Sequence[str],
        from_format: str | None,
        encoding: str | None,
        text_field: str | None,
        id_field: str | None,
        meta: Sequence[str],
        meta_id: str | None,
        meta_encoding: str | None,
        exclude: Sequence[str],
        paragraphs: str = "auto",
        shard: tuple[int, int] = (1, 1),
    ) -> "Input":
        options = ReadOptions(
            format=from_format,
            encoding=encoding,
            text_field=text_field,
            id_field=id_field,
            meta=meta,
            meta_id=meta_id,
            meta_encoding=meta_encoding,
            paragraphs=paragraphs,
            exclude=exclude,
        )
        return cls(inputs or [STDIN], options, shard)

    @property
    def is_sharded(self) -> bool:
        return self.shard[1] > 1

    def files(self, *outputs: Path | None, output: "Output | None" = None) -> list[InputFile | DataError]:
        """Never the files that stdout and stderr go to, nor any of the `outputs` inside a folder."""
        written = {file_identity(descriptor) for descriptor in (STDOUT, STDERR) if _is_file(descriptor)}
        if STDIN in self.paths and file_identity(0) in written:
            raise ConfigError("stdin is the file that the output goes to; write to another")
        named = set(map(file_identity, self.paths))
        written |= {file_identity(path) for path in outputs if path} - named
        return find_inputs(
            self.paths,
            self.options.format,
            written - {None},
            self.options.exclude,
            output.is_earlier_result if output else None,
        )

    def protected(self, files: Sequence[InputFile | DataError]) -> dict[FileIdentity, str]:
        return protected_files([*files, *(InputFile(Path(table), "") for table in self.options.meta)])


def _is_file(descriptor: int) -> bool:
    return file_identity(descriptor) is not None and stat.S_ISREG(os.stat(descriptor).st_mode)


@dataclass(frozen=True)
class Output:
    format: Format
    folder: Path | None = None
    in_place: bool = False
    skip_existing: bool = False
    force: bool = False
    stream_format: Format | None = None
    """Takes the place of `format` if several documents go to stdout."""
    per_file: bool = False
    delete_stale: bool = False
    new_writer: Callable[[], Callable[[Any], str]] | None = None
    """If the results are no documents, makes what shows them in one stream or file."""

    @classmethod
    def from_options(
        cls,
        to_format: str,
        folder: Path | None,
        skip_existing: bool,
        force: bool,
        per: str,
        delete_stale: bool,
        in_place: bool = False,
        figure: Figure | None = None,
    ) -> "Output":
        per_file = per == "file"
        for name, is_given in {
            "--skip-existing": skip_existing,
            "--delete-stale": delete_stale,
            "--per file": per_file,
        }.items():
            if is_given and not folder:
                raise ConfigError(f"{name} needs -o DIR")
        if per_file and in_place:
            raise ConfigError("--in-place alone gives each file its own documents back; leave out -o and --per file")
        format = with_figure(FORMATS.get(to_format, Format(to_format)), figure)
        if per_file and to_format in FORMATS and not format.stream:
            raise ConfigError(
                f"--per file needs a format that holds several documents, such as json, and not {to_format}"
            )
        return cls(format, folder, in_place, skip_existing, force, per_file=per_file, delete_stale=delete_stale)

    def showing(self, extension: str, new_writer: Callable[[], Callable[[Any], str]]) -> "Output":
        """For results that are no documents, such as chunks."""
        return replace(self, format=Format(extension, stream="native"), new_writer=new_writer)

    def writer(self, stream: IO[bytes]) -> Writer:
        return TextWriter(stream, self.new_writer()) if self.new_writer else StreamWriter(stream, self.format)

    def is_earlier_result(self, record: Record) -> bool:
        """Whether a file among the inputs is what this very run makes, or a draft that it would make anew."""
        command, entry = click.get_current_context().command.name, record.entry
        if self.in_place or not entry:
            return False
        is_alike = record.path.suffix == f".{self.format.name}" or entry.command == command and record.untouched
        if is_alike and self.folder and record.path.resolve().is_relative_to(self.folder.resolve()):
            return True
        return command in ("rst-tok", "rst-seg") and not entry.persons and record.untouched is not None

    @property
    def is_stdout(self) -> bool:
        return not self.folder and not self.in_place
