"""What a pipeline takes as a document, and what it refuses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rsttools.core.document import Document
from rsttools.core.json_values import writable

MAX_CHARACTERS = 5_000_000
"""Memory grows with a document's length. This is half as long again as War and Peace."""


def as_document(given: object, id: object = None, meta: Mapping[str, Any] | None = None) -> Document:
    """`id` replaces a Document's own, and `meta` adds to its own."""
    if isinstance(given, str):
        given = Document("text", given)
    if not isinstance(given, Document):
        raise TypeError(f"a document must be a str or a Document, not {_described(given)}")
    if meta is not None and not hasattr(meta, "items"):
        raise TypeError(f"meta must be a dict, not {type(meta).__name__}")
    added = {} if meta is None else writable({str(key): value for key, value in meta.items()})
    document = replace(given, id=given.id if id is None else str(id), meta=given.meta | added)
    if len(document.text) > MAX_CHARACTERS:
        raise document.error(
            f"it has {len(document.text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it into several"
        )
    return document


def is_blank_cell(given: object) -> bool:
    """As data frames have them: None, NaN, or pandas' NA."""
    return given is None or isinstance(given, float) and given != given or type(given).__name__ == "NAType"


def _described(given: object) -> str:
    if is_blank_cell(given):
        return f"{'None' if given is None else 'NaN'}; parse_many takes a column that has empty cells"
    if isinstance(given, bytes):
        return "bytes; decode them first"
    name = type(given).__name__
    if isinstance(given, Mapping):
        return f"{name}; give the record's text"
    if hasattr(given, "__fspath__"):
        return f"{name}; rsttools.read gives a file's documents"
    return f"{name}; for several, use parse_many" if hasattr(given, "__iter__") else name
