"""Parquet tables: a row is a record."""

from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.documents.records import Records
from rsttools.formats.json_values import writable
from rsttools.formats.source import Source

MAX_PARQUET = 1_000_000_000
"""In bytes, both packed and unpacked."""
_ROWS_A_BATCH = 256


def read(source: Source) -> Iterator[Document | DataError]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ModuleNotFoundError as error:
        raise source.error("reading Parquet needs pyarrow; run pip install pyarrow") from error
    records = Records(source)
    try:
        table = parquet.ParquetFile(pyarrow.BufferReader(source.content(MAX_PARQUET)))
        if sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)) > MAX_PARQUET:
            raise source.error(f"it expands to more than the limit of {MAX_PARQUET:,} bytes; split it into several")
        rows = (row for batch in table.iter_batches(_ROWS_A_BATCH, use_threads=False) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield from records.read(writable(row), number)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise source.error(f"this is no Parquet table, or it is damaged: {error}") from error
    yield from records.finish()
