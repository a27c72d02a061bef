"""The MISC column of CoNLL-U. Items that we don't own stay as they are, in their order."""

from collections.abc import Mapping

from rsttools.core.document import MISC, Row


def value_of(row: Row, key: str) -> str | None:
    if key not in row[MISC]:
        return None
    pairs = (item.partition("=") for item in row[MISC].split("|"))
    return next((value for name, _, value in pairs if name == key), None)


def with_values(row: Row, values: Mapping[str, str | None]) -> Row:
    """A copy of the row with each key set to its value, or removed where that is None."""
    items = [item for item in row[MISC].split("|") if item != "_" and item.partition("=")[0] not in values]
    items += [f"{key}={value}" for key, value in values.items() if value is not None]
    return [*row[:MISC], "|".join(items) or "_"]
