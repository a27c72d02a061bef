"""Parquet tables: a row is a record."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy

from rsttools.core.document import Document
from rsttools.core.errors import DataError, needing
from rsttools.core.json_values import writable
from rsttools.formats.documents.completeness import warn_of_guesses
from rsttools.formats.documents.records import Records
from rsttools.formats.source import Source

MAX_PARQUET = 1_000_000_000
"""In bytes, both packed and unpacked."""
_MOST_ROWS_A_BATCH = 256
_BYTES_A_BATCH = 200_000_000
_BYTES_A_VALUE = 8
_LONGEST_BINARY_ID = 32
_PARTITION = re.compile("([^=]+)=(.*)")
_PERIODS: dict[str, Callable[[int], str]] = {
    **dict.fromkeys(["Y-DEC", "A-DEC"], lambda years: str(1970 + years)),
    "Q-DEC": lambda quarters: f"{1970 + quarters // 4}Q{quarters % 4 + 1}",
    "M": lambda months: f"{1970 + months // 12}-{months % 12 + 1:02}",
    "D": lambda days: str(numpy.datetime64(days, "D")),
}


def read(source: Source) -> Iterator[Document | DataError]:
    with needing("parquet", "reading Parquet"):
        import pyarrow
        from pyarrow import parquet
    records, content = Records(source), pyarrow.py_buffer(source.content(MAX_PARQUET))
    damage = pyarrow.ArrowException, OSError, ValueError
    try:
        _check_size(source, content, damage)
        table = parquet.ParquetFile(content, page_checksum_verification=True)
        pandas = table.schema_arrow.pandas_metadata or {}
    except damage as error:
        raise source.error(f"this is no Parquet table, or it is damaged: {_first_line(error)}") from error
    indexes, periods = _named_ranges(pandas, table.metadata.num_rows), _periods(source, pandas)
    partitions = _partitions(source)
    for group in range(table.num_row_groups):
        last = records.count + table.metadata.row_group(group).num_rows
        try:
            for row in (row for batch in _batches(table, group) for row in batch.to_struct_array()):
                try:
                    record = {name: _plain(cell, source.codec, records.holds_text(name)) for name, cell in row.items()}
                except UnicodeError:
                    yield records.bad(source.encoding_error(records.count + 1))
                    continue
                record |= {name: numbers[records.count] for name, numbers in indexes.items() if name not in record}
                record |= {name: show(record[name]) for name, show in periods.items() if type(record.get(name)) is int}
                record |= {name: value for name, value in partitions.items() if name not in record}
                yield from records.read(writable(record), records.count + 1)
        except damage as error:
            yield source.error(f"rows {records.count + 1} to {last} are damaged: {_first_line(error)}")
            records.count = last
    yield from records.finish()


def _first_line(error: Exception) -> str:
    return "".join(takewhile(str.isprintable, str(error))).rstrip(": ")


def _partitions(source: Source) -> dict[str, str | None]:
    """A table that is split by some columns has their values only in its folders' names, as in `lang=de/`."""
    folders = takewhile(bool, map(_PARTITION.fullmatch, reversed(Path(source.path or "").parent.parts)))
    values = {unquote(folder[1]): unquote(folder[2]) for folder in filter(None, folders)}
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in reversed(values.items())}


def _named_ranges(pandas: dict[str, Any], rows: int) -> dict[str, range]:
    """pandas stores an index of evenly spaced numbers as no column. A program that drops rows leaves it stale."""
    named = [index for index in pandas.get("index_columns", []) if isinstance(index, dict) and index.get("name")]
    ranges = {str(index["name"]): range(index["start"], index["stop"], index["step"]) for index in named}
    return {name: numbers for name, numbers in ranges.items() if len(numbers) == rows}


def _periods(source: Source, pandas: dict[str, Any]) -> dict[str, Callable[[int], str]]:
    """How to write each column of pandas' periods, which it stores as their count since 1970."""
    kinds = {column.get("field_name"): str(column.get("numpy_type")) for column in pandas.get("columns", [])}
    units = {name: kind[len("period[") : -1] for name, kind in kinds.items() if kind.startswith("period[")}
    warn_of_guesses(source, [f"the periods in {name!r}" for name, unit in units.items() if unit not in _PERIODS])
    return {name: _PERIODS[unit] for name, unit in units.items() if unit in _PERIODS}


def _batches(table: Any, group: int) -> Iterator[Any]:
    """One stored value may stand for every row's, so a row can be as large as its whole group."""
    rows = _BYTES_A_BATCH // max(1, table.metadata.row_group(group).total_byte_size)
    yield from table.iter_batches(max(1, min(rows, _MOST_ROWS_A_BATCH)), [group], use_threads=False)


def _check_size(source: Source, content: Any, damage: tuple[type[Exception], ...]) -> None:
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
    size, table = 0, parquet.ParquetFile(content, read_dictionary=list(shared))
    for number in range(table.num_row_groups):
        # Damage is reported when its rows are due.
        with suppress(*damage):
            for batch in _batches(table, number):
                if (size := size + sum(map(_size, batch.columns))) > MAX_PARQUET:
                    break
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
    if types.is_floating(cell.type):
        # The shortest digits that give this number at its own precision: 0.1, and not 0.10000000149.
        return float(str(numpy.dtype(f"float{cell.type.bit_width}").type(cell.as_py())))
    if not isinstance(value := cell.as_py(), bytes):
        return value
    try:
        return value.decode(codec)
    except UnicodeError:
        if is_text:
            raise
        # Such as a UUID, or else a picture.
        return value.hex() if len(value) <= _LONGEST_BINARY_ID else None
