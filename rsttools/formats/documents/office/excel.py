"""Excel's sheets: a row is a record, and its cells are strings, as they are in CSV."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import TYPE_CHECKING, Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.documents.records import (
    MAX_ROWS_ABOVE_HEADER,
    Row,
    find_field,
    named_cells,
    no_such_field,
    read_table,
)
from rsttools.formats.source import Source

if TYPE_CHECKING:
    from rsttools.formats.documents.office.archive import Archive

_UNSAVED_FORMULA = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_MOST_ROWS = 1_048_576


def read(source: Source) -> Iterator[Document | DataError]:
    return read_table(source, rows)


def rows(source: Source, column: str, option: str) -> Iterator[Row | DataError]:
    """As `csv.rows` gives them, from each visible sheet whose header has `column`."""
    import openpyxl

    from rsttools.formats.documents.office.archive import Archive

    archive = Archive(source)
    _check_parts(archive)
    passed_over: list[tuple[str, list[str]]] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(archive.content), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        has_had_header = False
        for sheet in sheets:
            lines = _filled_rows(sheet)
            header, has_column = _header(source, lines, column)
            has_had_header |= has_column
            if has_column:
                yield from ((named_cells(header, cells), number) for number, cells in lines if cells != header)
            elif header:
                passed_over.append((sheet.title, header))
    except DataError:
        raise
    except Exception as error:  # The library raises errors of many kinds.
        raise archive.damaged(str(error)) from error
    if passed_over and not has_had_header:
        raise source.error(no_such_field(column, list(filter(None, passed_over[0][1])), option))
    for title, _ in passed_over:
        source.warn(f"the sheet {title!r} is not read, as it has no column {column!r}")


def _check_parts(archive: "Archive") -> None:
    """The library believes the sizes that the archive states, and holds all but the cells in memory."""
    lacks_values = False
    for name in archive.members:
        content = archive.read(name)
        if name.startswith("xl/worksheets/"):
            lacks_values |= bool(_UNSAVED_FORMULA.search(content))
        elif name.endswith((".xml", ".rels")) and not name.endswith(("sharedstrings.xml", "calcchain.xml")):
            archive.count_markup(content)
    if lacks_values:
        archive.source.warn("some formulae have no saved value, so their cells are empty; save it in a spreadsheet")


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # Many programs state a wrong size.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _MOST_ROWS:
            raise ValueError("a sheet has more rows than Excel allows")
        if any(cells := ["" if cell.value is None else _shown(cell) for cell in row]):
            yield number, cells


def _header(source: Source, lines: Iterator[tuple[int, list[str]]], column: str) -> tuple[list[str], bool]:
    """The first row that has two cells, or only this column's name. Titles may stand above it."""
    first: list[str] = []
    for number, cells in islice(lines, MAX_ROWS_ABOVE_HEADER):
        if find_field(column, cells) and not 1 < sum(map(bool, first)) >= sum(map(bool, cells)):
            if first:
                source.warn("this is the header, and what is above it is skipped", number)
            return cells, True
        if sum(map(bool, first)) < 2:
            first = cells
    return first, False


def _shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, list):
        value = "".join(str(run) for run in value if isinstance(run, str) or not run.font.strike)
    elif cell.font.strike:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, int | float):
        # An id such as 007 is often a number that is shown with zeros.
        width = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(value)).zfill(width) if value == int(value) else f"{value:.15g}"
    return str(unescape(str(value))).strip()
