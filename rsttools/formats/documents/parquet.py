"""Parquet tables: a row is a record."""

import re
from collections.abc import Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError, needing
from rsttools.core.json_values import writable
from rsttools.formats.documents.records import Records
from rsttools.formats.source import Source

MAX_PARQUET = 1_000_000_000
"""In bytes, both packed and unpacked."""
_MOST_ROWS_A_BATCH = 256
_BYTES_A_BATCH = 200_000_000
_BYTES_A_VALUE = 8
_LONGEST_BINARY_ID = 32


def read(source: Source) -> Iterator[Document | DataError]:
    with needing("parquet", "reading Parquet"):
        import pyarrow
        from pyarrow import parquet
    records, content = Records(source), pyarrow.py_buffer(source.content(MAX_PARQUET))
    try:
        _check_size(source, content)
        for batch in _batches(parquet.ParquetFile(content)):
            for row in batch.to_struct_array():
                try:
                    record = {name: _plain(cell, source.codec, records.holds_text(name)) for name, cell in row.items()}
                except UnicodeError:
                    yield records.bad(source.encoding_error(records.count + 1))
                else:
                    yield from records.read(writable(record), records.count + 1)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise source.error(f"this is no Parquet table, or it is damaged: {error}") from error
    yield from records.finish()


def _batches(table: Any) -> Iterator[Any]:
    """One stored value may stand for every row's, so a row can be as large as its whole group."""
    for group in range(table.num_row_groups):
        rows = _BYTES_A_BATCH // max(1, table.metadata.row_group(group).total_byte_size)
        yield from table.iter_batches(max(1, min(rows, _MOST_ROWS_A_BATCH)), [group], use_threads=False)


def _check_size(source: Source, content: Any) -> None:
    """The file states its size with each repeated value counted once, so we count the repeats without making them."""
    from pyarrow import parquet

    too_large = source.error(f"it expands to more than the limit of {MAX_PARQUET:,} bytes; split it into several")
    metadata = parquet.read_metadata(content)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    columns = [group.column(index) for group in groups for index in range(group.num_columns)]
    if sum(max(one.total_uncompressed_size, one.num_values * _BYTES_A_VALUE) for one in columns) > MAX_PARQUET:
        raise too_large
    unshared = {one.path_in_schema for one in columns if any("DELTA" in encoding for encoding in one.encodings)}
    shared = {one.path_in_schema for one in columns if one.has_dictionary_page} - unshared
    size = 0
    for batch in _batches(parquet.ParquetFile(content, read_dictionary=list(shared))):
        size += sum(map(_size, batch.columns))
        if size > MAX_PARQUET:
            raise too_large


def _size(column: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(column.type):
        return int(compute.binary_length(column.dictionary).take(column.indices).sum().as_py() or 0)
    if types.is_struct(column.type):
        return sum(map(_size, column.flatten()))
    return _size(column.values) if types.is_nested(column.type) else int(column.nbytes)


def _plain(cell: Any, codec: str, is_text: bool) -> Any:
    """Python's own times hold neither nanoseconds nor every year, so Arrow writes them."""
    from pyarrow import types

    if not cell.is_valid:
        return None
    if types.is_struct(cell.type):
        return {name: _plain(part, codec, False) for name, part in cell.items()}
    if types.is_nested(cell.type):
        return [_plain(part, codec, False) for part in cell.values]
    if types.is_duration(cell.type):
        return f"{cell.value} {cell.type.unit}"
    if types.is_temporal(cell.type):
        return re.sub(r"\.0+(?!\d)", "", cell.cast("string").as_py()).replace("Z", "+00:00")
    if not isinstance(value := cell.as_py(), bytes):
        return value
    try:
        return value.decode(codec)
    except UnicodeError:
        if is_text:
            raise
        # Such as a UUID, or else a picture.
        return value.hex() if len(value) <= _LONGEST_BINARY_ID else None
