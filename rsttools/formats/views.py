"""Formats that are written for people to read, and never read back."""

from collections.abc import Callable, Iterable, Sequence

from rsttools.core.document import Document
from rsttools.formats.format import Format
from rsttools.render.edu_table import Table


def table_format(columns: Sequence[str], rows_of: Callable[[Document], Iterable[Sequence[object]]]) -> Format:
    """CSV with some rows for each document, and its metadata. Each stream or file has one header."""

    def new_writer() -> Callable[[Document], str]:
        table = Table(columns)
        return lambda document: "".join(table.lines(rows_of(document), document.meta))

    def write(document: Document) -> str:
        return new_writer()(document)

    return Format("csv", stream="native", write=write, stream_writer=new_writer)
