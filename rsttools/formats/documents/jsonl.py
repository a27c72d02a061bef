"""JSON records: one a line, spread over lines, or in an array."""

from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.native import json
from rsttools.formats.source import Source

# `.jsonl` files may hold our own JSON, so that format has the extension, and hands on what is not its own.


def read(source: Source) -> Iterator[Document | DataError]:
    # A record may have a `format_version` field of its own.
    return json.read_values(source, own_keys={"format_version", "edus", "nodes"})
