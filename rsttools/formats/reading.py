"""Documents from files, folders and stdin."""

import gzip
import io
import logging
import sys
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, BinaryIO

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, RstError, raised, unforeseen
from rsttools.core.files import file_identity
from rsttools.core.paragraphs import PARAGRAPH_RULES
from rsttools.formats.catalog import FORMATS, INPUT_FORMATS
from rsttools.formats.detect import document_id, format_by_content, format_by_first_bytes, format_by_name
from rsttools.formats.documents.binary import NoText, refuse_binary
from rsttools.formats.folders import NO_DOCUMENTS, STDIN, InputFile, find_inputs, source_name
from rsttools.formats.format import Layer
from rsttools.formats.ids import UniqueIds
from rsttools.formats.ledger import Record, with_recorded_authors
from rsttools.formats.metadata_table import MetadataTable
from rsttools.formats.source import Source, limited

log = logging.getLogger(__name__)

MAX_EXPANDED = 1_000_000_000
"""The most bytes that a `.gz` input may expand to."""
_GZIP = b"\x1f\x8b"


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
    meta: Sequence[str] = ()
    """Tables of metadata, to join by id."""
    meta_id: str | None = None
    meta_encoding: str | None = None
    exclude: Sequence[str] = ()
    """Shell patterns for the paths below a folder that are passed over."""
    unique_ids: bool = False
    """Whether to change an id that an earlier document has."""
    files_are_apart: bool = False
    """Whether only the documents of its own file count for that."""
    noted: set[str] = field(default_factory=set, init=False, compare=False, repr=False)
    """The topics of the warnings that a run gives only once."""

    def __post_init__(self) -> None:
        if self.paragraphs not in PARAGRAPH_RULES:
            raise ConfigError(f"paragraphs must be one of {', '.join(PARAGRAPH_RULES)}, not {self.paragraphs!r}")


def read_all(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Document | DataError]:
    """Each document in order, or in its place the reason that it cannot be read."""
    return (item for _, item in read_inputs(find_inputs(paths, options.format, exclude=options.exclude), options))


def read_strictly(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Document]:
    """Each document in order, until a bad one raises its DataError."""
    return map(raised, read_all(paths, options))


def read_inputs(
    inputs: Sequence[InputFile | DataError],
    options: ReadOptions,
    is_wanted: Callable[[InputFile], bool] = lambda file: True,
) -> Iterator[tuple[InputFile | None, Document | DataError]]:
    """Each item with its file. `is_wanted` is asked about each file just before it would be read."""
    files = [file for file in inputs if isinstance(file, InputFile)]
    names = {file.id: source_name(file.path) for file in files}
    tables = [MetadataTable(path, options.meta_encoding, options.meta_id, names.items()) for path in options.meta]
    in_tables, unique_ids = {table.identity for table in tables}, UniqueIds(names)
    passed_over: list[NoText] = []
    with_text, has_read_all = Counter(file.folder for file in files), True
    for file in inputs:
        if isinstance(file, DataError):
            yield None, file
        elif tables and file_identity(file.path) in in_tables:
            with_text[file.folder] -= 1
        elif not is_wanted(file):
            unique_ids.reserve(file.id)
            has_read_all = False
        else:
            if options.files_are_apart:
                unique_ids.forget()
            for item in _read_file(file, options):
                if isinstance(item, NoText) and file.folder:
                    passed_over.append(item)
                    with_text[file.folder] -= 1
                    continue
                if isinstance(item, Document) and options.unique_ids:
                    item.id = unique_ids.claim(item, file.id)
                yield file, _with_metadata(item, tables)
    if passed_over:
        others = f"; so are {len(passed_over) - 1} more files with no text" if len(passed_over) > 1 else ""
        log.warning("%s is passed over, as it is %s%s", passed_over[0].source, passed_over[0].kind, others)
    for folder in (folder for folder, count in with_text.items() if folder and not count):
        yield None, DataError(NO_DOCUMENTS, folder)
    for table in tables:
        yield from ((None, error) for error in table.finish(has_read_all))


@contextmanager
def quietly() -> Iterator[None]:
    """Drops this thread's warnings."""
    own_thread, handlers = threading.get_ident(), logging.getLogger("rsttools").handlers

    def is_another_threads(record: logging.LogRecord) -> bool:
        return record.thread != own_thread

    for handler in handlers:
        handler.addFilter(is_another_threads)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(is_another_threads)


def read_back(written: Path | bytes, format: str | None = None, options: ReadOptions | None = None) -> list[Document]:
    """The good documents of what has been written, with no warnings, as those are not about the user's input."""
    options = options or ReadOptions()
    if isinstance(written, Path):
        items = _read_file(InputFile(written, document_id(written.name)), options)
    else:
        items = read_stream(Source("", "", io.BytesIO(written)), format, options)
    with quietly():
        return [item for item in items if isinstance(item, Document)]


def read_open_file(file: IO[Any], options: ReadOptions, id: str | None = None) -> Iterator[Document | DataError]:
    """Of text or of bytes. Its `name`, if it has one, gives the id and the format as a path does."""
    name = file.name if isinstance(getattr(file, "name", None), str) else None
    content = file.read()
    is_text = isinstance(content, str)
    stream = io.BytesIO(content.encode(errors="surrogatepass") if is_text else content)
    id = id or (document_id(Path(name).name) if name else "text")
    source = Source(name or "text", id, stream, path=name, encoding="utf-8" if is_text else None)
    tables = [MetadataTable(path, options.meta_encoding, options.meta_id) for path in options.meta]
    unique_ids = UniqueIds([id])
    for item in read_stream(source, options.format or name and format_by_name(name), options):
        if isinstance(item, Document):
            item.id = unique_ids.claim(item, id)
        yield _with_metadata(item, tables)


def _with_metadata(item: Document | DataError, tables: list[MetadataTable]) -> Document | DataError:
    if isinstance(item, Document):
        for table in tables:
            table.add_to(item)
    return item


def _read_file(file: InputFile, options: ReadOptions) -> Iterator[Document | DataError]:
    if str(file.path) == STDIN:
        yield from read_stream(Source("stdin", file.id, sys.stdin.buffer), options.format, options)
        return
    name = source_name(file.path)
    try:
        stream: BinaryIO
        with file.path.open("rb") as stream:
            named = format_by_name(file.path.name)
            trusted = named if options.extension_wins and named != "text" else None
            source = Source(name, file.id, stream, path=name)
            record = Record(file.path.resolve() if file.path.is_symlink() else file.path)
            for item in read_stream(source, trusted or options.format or named, options):
                yield item if isinstance(item, DataError) else with_recorded_authors(item, record)
    except OSError as error:
        yield DataError(error.strerror or str(error), name)


def read_stream(source: Source, format: str | None, options: ReadOptions) -> Iterator[Document | DataError]:
    source.encoding, source.paragraphs = source.encoding or options.encoding, options.paragraphs
    source.keep_structure = options.keep_structure
    source.text_field, source.id_field = options.text_field, options.id_field
    source.format_was_named, source.noted = options.format is not None, options.noted
    place = ""
    try:
        if source.head().startswith(_GZIP):
            too_large = source.error(f"it expands to more than the limit of {MAX_EXPANDED:,} bytes; unpack it first")
            source.stream = limited(gzip.GzipFile(fileobj=source.stream), MAX_EXPANDED, too_large)
        format = _format_of(source, format)
        read = FORMATS[format].read if format in FORMATS else None
        if read is None:
            raise source.error(f"{format} is not a format that can be read; --from takes {', '.join(INPUT_FORMATS)}")
        for item in read(source):
            if isinstance(item, DataError):
                item.source = source.name
            else:
                # The formats that a source travels in say what it is, if there is one.
                path = item.source or (None if Layer.META in FORMATS[format].holds else source.path)
                item = item.with_origin(source=path, read_from=source.name, format=format)
                place = f" after the document {item.id}"
            yield item
    except DataError as error:
        yield error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        yield source.error(f"the compressed file is damaged or cut short{place}: {error}")
    except RstError as error:  # Such as that the format needs a package.
        yield source.error(error.cause)
    except OSError as error:
        yield source.error(error.strerror or str(error))
    except Exception as error:
        yield source.error(unforeseen(error))


def _format_of(source: Source, named: str | None) -> str:
    if format := format_by_first_bytes(source.head(), named):
        return format
    refuse_binary(source, is_named_as_text=named is not None)
    if named is None:
        found, source.stream = format_by_content(source.stream, source.codec)
        # A table has no signature, but whoever names a field has one.
        return "csv" if found == "text" and (source.text_field or source.id_field) else found
    if named == "feng-hirst":
        # Many tools name their output `.tree`, so its first bytes decide.
        found, source.stream = format_by_content(source.stream, source.codec)
        return found if Layer.TREE in FORMATS[found].holds else named
    return named
