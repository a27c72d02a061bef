"""The two ends of a command: what it reads, and where its results go."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rsttools.core.errors import ConfigError, DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.catalog import FORMATS, with_figure
from rsttools.formats.folders import STDIN, InputFile, find_inputs, protected_files
from rsttools.formats.format import Format
from rsttools.formats.reading import ReadOptions
from rsttools.render.figure import Figure

STDOUT, STDERR = 1, 2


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
        )
        return cls(inputs or [STDIN], options, shard)

    def files(self, *outputs: Path | None) -> list[InputFile | DataError]:
        """Never the files that stdout and stderr go to, nor any of the `outputs` inside a folder."""
        written = {file_identity(descriptor) for descriptor in (STDOUT, STDERR) if _is_file(descriptor)}
        if STDIN in self.paths and file_identity(0) in written:
            raise ConfigError("stdin is the file that the output goes to; write to another")
        named = set(map(file_identity, self.paths))
        written |= {file_identity(output) for output in outputs if output} - named
        return find_inputs(self.paths, self.options.format, written - {None})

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

    @classmethod
    def from_options(
        cls,
        to_format: str,
        folder: Path | None,
        skip_existing: bool,
        force: bool,
        in_place: bool = False,
        figure: Figure | None = None,
    ) -> "Output":
        if skip_existing and not folder:
            raise ConfigError("--skip-existing needs -o DIR")
        format = with_figure(FORMATS.get(to_format, Format(to_format)), figure)
        return cls(format, folder, in_place, skip_existing, force)

    @property
    def is_stdout(self) -> bool:
        return not self.folder and not self.in_place
