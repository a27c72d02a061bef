"""Reading, converting and writing documents."""

import csv
import gzip
import io
import mimetypes
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Literal, cast, overload

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, raised
from rsttools.core.files import write_atomically
from rsttools.formats.catalog import FORMATS, OUTPUT_FORMATS, with_figure
from rsttools.formats.detect import output_format_by_name
from rsttools.formats.folders import InputFile
from rsttools.formats.ids import UniqueIds
from rsttools.formats.reading import ReadOptions, read_all, read_inputs, read_open_file
from rsttools.formats.trees.relation_lists import read_relations
from rsttools.formats.writing import StreamWriter, has_room_for
from rsttools.query.conversion import Converter
from rsttools.render.figure import Figure
from rsttools.runtime.tokens_for_formats import token_adder

Documents = Document | Iterable[Document] | str | Path


def read(
    path: str | Path | IO[str] | IO[bytes],
    format: str | None = None,
    *,
    encoding: str | None = None,
    paragraphs: str = "auto",
    text_field: str | None = None,
    id_field: str | None = None,
    id: str | None = None,
    keep_structure: bool = False,
    meta: str | Path | None = None,
    meta_id: str | None = None,
    meta_encoding: str | None = None,
    exclude: str | Iterable[str] = (),
    on_error: Literal["raise", "return"] = "raise",
) -> Iterator[Any]:
    """The documents in a file, a folder or an open file. A bad one raises DataError,
    or with `on_error="return"` is that error.

    `keep_structure` expects unfinished trees, and `meta` is a table of metadata to join by id.
    `id` takes the place of a file's name in the ids of documents that have none of their own.
    """
    options = ReadOptions(
        format=format,
        encoding=encoding,
        paragraphs=paragraphs,
        text_field=text_field,
        id_field=id_field,
        keep_structure=keep_structure,
        meta=() if meta is None else [path_argument(meta, "meta")],
        meta_id=meta_id,
        meta_encoding=meta_encoding,
        exclude=[exclude] if isinstance(exclude, str) else list(exclude),
        unique_ids=True,
    )
    if on_error not in ("raise", "return"):
        raise ConfigError(f"on_error must be raise or return, not {on_error!r}")
    if hasattr(path, "read"):
        items = read_open_file(cast(IO[Any], path), options, id)
    elif id:
        items = (item for _, item in read_inputs([InputFile(Path(path_argument(path, "path")), id)], options))
    else:
        items = read_all([path_argument(path, "path")], options)
    return items if on_error == "return" else map(raised, items)


def write(
    documents: Document | Iterable[Document],
    path: str | Path | None = None,
    format: str | None = None,
    *,
    span: str | tuple[int, int] | None = None,
    width: str | float | None = None,
    numbered: bool = False,
    black_and_white: bool = False,
) -> str:
    """The documents as text, which also goes to `path` if given. The format defaults to its extension, then `dis`.

    The other arguments are `rst-convert`'s options for `svg` and `tex`. A span's EDUs count from 1.
    """
    file_name = "" if path is None else Path(path_argument(path, "path")).name.lower()
    name = format or _format_named_by(file_name)
    if name not in OUTPUT_FORMATS:
        raise ConfigError(f"unknown format {name!r} for output; use one of {', '.join(OUTPUT_FORMATS)}")
    stream = io.BytesIO()
    figure = Figure.from_options(span, width, numbered, black_and_white)
    writer = StreamWriter(stream, with_figure(FORMATS[name], figure))
    with_tokens = token_adder(FORMATS[name])
    for document in distinct_documents(documents):
        writer.expect_another()
        if has_room_for(document, writer.format):
            if writer.held:
                raise ConfigError(f"{name} holds one document, and there are more; write each to a file of its own")
            writer.write(with_tokens(document))
    writer.close()
    text = stream.getvalue().decode()
    if name == "csv" and file_name.removesuffix(".gz").endswith(".tsv"):
        text = _with_tabs(text)
    if path is not None:
        content = text.encode()
        write_atomically(Path(path), gzip.compress(content, mtime=0) if file_name.endswith(".gz") else content)
    return text


def _format_named_by(file_name: str) -> str:
    """`dis` unless the extension promises something else, even what we cannot write, as `.png` does."""
    extension = Path(file_name.removesuffix(".gz")).suffix
    is_promise = extension in mimetypes.MimeTypes().types_map[True]
    return output_format_by_name(file_name) or (extension[1:] if is_promise else "dis")


def _with_tabs(table: str) -> str:
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    tabbed = io.StringIO()
    csv.writer(tabbed, "excel-tab").writerows(csv.reader(io.StringIO(table, newline="")))
    return tabbed.getvalue()


@overload
def convert(
    documents: Document,
    *,
    binarize: bool = ...,
    nary: bool = ...,
    labels: str | Path = ...,
    relations: str | Path | None = ...,
) -> Document: ...
@overload
def convert(
    documents: Iterable[Document] | str | Path,
    *,
    binarize: bool = ...,
    nary: bool = ...,
    labels: str | Path = ...,
    relations: str | Path | None = ...,
) -> Iterator[Document]: ...
def convert(
    documents: Documents,
    *,
    binarize: bool = False,
    nary: bool = False,
    labels: str | Path = "fine",
    relations: str | Path | None = None,
) -> Document | Iterator[Document]:
    """Reshape and relabel trees as `rst-convert` does, for `write`. One Document gives one; others give an iterator."""
    declared = None if relations is None else read_relations(path_argument(relations, "relations"))
    converter = Converter(binarize=binarize, nary=nary, labels=path_argument(labels, "labels"), relations=declared)
    converted = converter.convert_all(distinct_documents(documents))
    return list(converted)[0] if isinstance(documents, Document) else converted


def distinct_documents(documents: Documents) -> Iterator[Document]:
    """As in a command's run, a repeated id gets a number and a warning. The caller's documents keep theirs."""
    ids = UniqueIds(())

    def distinct(document: Document) -> Document:
        id = ids.claim(document, document.id)
        return document if id == document.id else replace(document, id=id)

    return map(distinct, each_document(documents))


def each_document(documents: Documents, argument: str = "documents") -> Iterator[Document]:
    """What the API's functions take, one document at a time. Anything else raises TypeError."""
    accepted = f"{argument} must be a Document, an iterable of Documents, or the path of a file or folder"
    if isinstance(documents, str | os.PathLike):
        return read(documents)
    if isinstance(documents, Document):
        return iter([documents])
    if not isinstance(documents, Iterable) or isinstance(documents, bytes | dict | io.IOBase):
        raise TypeError(f"{accepted}, not {type(documents).__name__}")

    def checked(item: object) -> Document:
        if not isinstance(item, Document):
            raise TypeError(f"{accepted}, but this {type(documents).__name__} holds a {type(item).__name__}")
        return item

    return map(checked, documents)


def path_argument(path: object, argument: str) -> str:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{argument} must be a str or a Path, not {type(path).__name__}")
    return os.fsdecode(path)
