"""Documents from files, folders and stdin."""

import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import FileIdentity, file_identity
from rsttools.formats.detect import document_id, format_by_content, format_by_name, output_format_by_name
from rsttools.formats.documents.binary import refuse_binary
from rsttools.formats.registry import FORMATS, INPUT_FORMATS
from rsttools.formats.source import Source

log = logging.getLogger(__name__)

STDIN = "-"
_VIEW_MARGIN = 1 << 16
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
    text_field: str | None = None
    """Of a record. By default `text`."""
    id_field: str | None = None
    """By default `id`, if the record has it."""
    extension_wins: bool = False
    """Let `format` yield to any extension but text's, where inputs in different formats are read together."""
    keep_structure: bool = False
    """Expect unfinished trees, which the parser will complete."""
    noted: set[str] = field(default_factory=set, init=False, compare=False, repr=False)
    """The topics of the warnings that a run gives only once."""


def read_all(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Document | DataError]:
    """Each document in order, or in its place the reason that it cannot be read."""
    paths = list(map(str, paths))
    read_with_another = {companion for path in paths for companion in _companions(Path(path))}
    for path in (str(path) for path in paths if Path(path) not in read_with_another):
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

    files = sorted(file for file in folder.iterdir() if not file.name.startswith(".") and _is_document(file))
    best: dict[str, int] = {}
    for file in files:
        id = document_id(file.name)
        best[id] = min(best.get(id, len(_RICHEST_FIRST)), rank(file))
    chosen = [file for file in files if rank(file) == best[document_id(file.name)]]
    used = {*chosen, *(companion for file in chosen for companion in _companions(file))}
    # Files that lost to the format that was asked for are no surprise.
    if skipped := [file for file in sorted(set(files) - used) if best[document_id(file.name)] >= 0]:
        winner = next(file for file in chosen if document_id(file.name) == document_id(skipped[0].name))
        others = f", and {len(skipped) - 1} more likewise" if len(skipped) > 1 else ""
        message = "%s is skipped for %s, which has the same id%s; to choose, name the files or give --from"
        log.warning(message, source_name(skipped[0]), source_name(Path(winner.name)), others)
    return chosen


def _companions(file: Path) -> list[Path]:
    name = format_by_name(file.name)
    return [file.with_suffix(f".{extension}") for extension in FORMATS[name].companions] if name else []


def _is_document(file: Path) -> bool:
    name = format_by_name(file.name)
    if file.is_dir() or name not in _RICHEST_FIRST:
        return False
    name = name or output_format_by_name(file.name)
    signature = name and FORMATS[name].view_signature
    if signature and file.is_file():
        with suppress(OSError), file.open("rb") as stream:  # Reading reports it.
            start = stream.read(_VIEW_MARGIN)
            stream.seek(max(0, file.stat().st_size - _VIEW_MARGIN))
            return not re.search(signature, start + stream.read())
    return True


def input_files(paths: Iterable[str]) -> dict[FileIdentity, str]:
    """The files that no output may replace, with their names: those given, those in the folders given, and stdin's."""
    files = {}
    for path in paths:
        if path == STDIN:
            files[file_identity(sys.stdin.fileno())] = "stdin"
            continue
        with suppress(OSError):  # Reading reports it.
            for file in Path(path).iterdir() if os.path.isdir(path) else [Path(path)]:
                if file == Path(path) or _is_document(file):
                    files |= {file_identity(part): source_name(part) for part in (file, *_companions(file))}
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
    source.keep_structure = options.keep_structure
    source.text_field, source.id_field = options.text_field, options.id_field
    source.format_was_named, source.noted = options.format is not None, options.noted
    try:
        refuse_binary(source)
        if format is None:
            format, source.stream = format_by_content(source.stream, source.codec)
            # A table has no signature, but whoever names a field has one.
            format = "csv" if format == "text" and (options.text_field or options.id_field) else format
        elif format == "feng-hirst":
            # Many tools name their output `.tree`, so its first bytes decide.
            found, source.stream = format_by_content(source.stream, source.codec)
            format = found if FORMATS[found].keeps("tree") else format
        read = FORMATS[format].read if format in FORMATS else None
        if read is None:
            raise source.error(f"{format} is not a format that can be read; --from takes {', '.join(INPUT_FORMATS)}")
        for item in read(source):
            if isinstance(item, DataError):
                item.source = source.name
            else:
                item.read_from = source.name
            yield item
    except DataError as error:
        yield error
