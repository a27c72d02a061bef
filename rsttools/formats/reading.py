"""Documents from files, folders and stdin."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.detect import document_id, format_by_content, format_by_name
from rsttools.formats.registry import FORMATS, INPUT_FORMATS
from rsttools.formats.source import Source

STDIN = "-"
# Where files share an id, the first of these wins.
_RICHEST_FIRST = [
    *sorted((name for name in FORMATS if FORMATS[name].richness), key=lambda name: -FORMATS[name].richness),
    None,
]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    paragraphs: str = "auto"
    extension_wins: bool = False
    """Let `format` yield to any extension but text's, where inputs in different formats are read together."""
    keep_structure: bool = False
    """Expect unfinished trees, which the parser will complete."""


def read_all(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Document | DataError]:
    """Each document in order, or in its place the reason that it cannot be read."""
    for path in map(str, paths):
        if path == STDIN:
            yield from read_stream(Source("stdin", "stdin", sys.stdin.buffer), options.format, options)
            continue
        try:
            files = files_in(Path(path), options.format) if os.path.isdir(path) else [Path(path)]
        except OSError as error:
            yield DataError(error.strerror or str(error), path)
            continue
        for file in files:
            yield from _read_file(file, options)


def read_strictly(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Document]:
    """Each document in order, until a bad one raises its DataError."""
    for item in read_all(paths, options):
        if isinstance(item, DataError):
            raise item
        yield item


def files_in(folder: Path, format: str | None = None) -> list[Path]:
    """A folder's documents in name order: no subfolders, hidden files or pictures, and one file for each id."""

    def rank(file: Path) -> int:
        name = format_by_name(file.name)
        return -1 if format and name == format else _RICHEST_FIRST.index(name)

    files = sorted(
        file
        for file in folder.iterdir()
        if not file.is_dir() and not file.name.startswith(".") and format_by_name(file.name) in _RICHEST_FIRST
    )
    best: dict[str, int] = {}
    for file in files:
        id = document_id(file.name)
        best[id] = min(best.get(id, len(_RICHEST_FIRST)), rank(file))
    return [file for file in files if rank(file) == best[document_id(file.name)]]


def input_files(paths: Iterable[str]) -> dict[FileIdentity, str]:
    """The files that no output may replace, with their names: those given, those in the folders given, and stdin's."""
    files = {}
    for path in paths:
        if path == STDIN:
            files[file_identity(sys.stdin.fileno())] = "stdin"
            continue
        with suppress(OSError):  # Reading reports it.
            for file in Path(path).iterdir() if os.path.isdir(path) else [Path(path)]:
                if file == Path(path) or format_by_name(file.name) in _RICHEST_FIRST:
                    files[file_identity(file)] = source_name(file)
    return {identity: name for identity, name in files.items() if identity}


def source_name(file: Path) -> str:
    return os.fsencode(file).decode(errors="replace")


def _read_file(file: Path, options: ReadOptions) -> Iterator[Document | DataError]:
    name = source_name(file)
    try:
        stream: BinaryIO
        with file.open("rb") as stream:
            source = Source(name, document_id(Path(name).name), stream)
            named = format_by_name(file.name)
            trusted = named if options.extension_wins and named != "text" else None
            yield from read_stream(source, trusted or options.format or named, options)
    except OSError as error:
        yield DataError(error.strerror or str(error), name)


def read_stream(source: Source, format: str | None, options: ReadOptions) -> Iterator[Document | DataError]:
    source.encoding, source.paragraphs = options.encoding, options.paragraphs
    if format is None:
        format, source.stream = format_by_content(source.stream, source.codec)
    source.keep_structure = options.keep_structure
    try:
        if format not in INPUT_FORMATS:
            raise source.error(f"{format} is not a format that can be read; --from takes {', '.join(INPUT_FORMATS)}")
        for item in FORMATS[format].read(source):
            item.source = source.name
            yield item
    except DataError as error:
        yield error
