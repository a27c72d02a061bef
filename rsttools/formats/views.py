"""Formats that are written for people to read, and never read back."""

from collections.abc import Callable, Iterable, Sequence

from rsttools.core.document import Document
from rsttools.render.edu_table import Table


def table_writer(
    columns: Sequence[str], rows_of: Callable[[Document], Iterable[Sequence[object]]]
) -> Callable[[], Callable[[Document], str]]:
    """CSV with some rows for each document, and its metadata. Each stream or file has one header."""

    def new_writer() -> Callable[[Document], str]:
        table = Table(columns)
        return lambda document: "".join(table.lines(rows_of(document), document.meta))

    return new_writer
