"""CSV that pandas, R and spreadsheets all read, in which users' text never runs as a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rsttools.render.text import showable

_OTHER_META = "other_meta"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# R and pandas end a cell at a NUL, and the others would steer a terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Rows(NamedTuple):
    """One document's part of a table."""

    cells: Iterable[Sequence[object]]
    meta: Mapping[str, Any]


class Table:
    """CSV for a stream of documents: its own columns, and one for each metadata key of the first document.

    A stream cannot go back to add a column, so keys that only later documents have go into a last one, as JSON.
    """

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns
        self.keys: dict[str, None] | None = None

    def __call__(self, rows: Rows) -> str:
        """The rows, after the header if they are the first document's."""
        lines, meta, header = [csv_text([row]).removesuffix("\n") for row in rows.cells], rows.meta, ""
        if self.keys is None:
            self.keys = dict.fromkeys(meta)
            header = csv_text([[*self.columns, *distinct_names(meta, [*self.columns, _OTHER_META]), _OTHER_META]])
        others = {key: value for key, value in meta.items() if key not in self.keys}
        meta_cells = csv_text([["", *(meta.get(key) for key in self.keys), others or None]])
        return header + "".join(line + meta_cells for line in lines)


def safe_cell(value: object) -> str:
    """A value as a cell. Text that a spreadsheet would take for a formula gets an apostrophe before it.

    None is an empty cell. Numbers, booleans, lists and objects are written as JSON.
    """
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    text = _CONTROL.sub(lambda match: repr(match[0])[1:-1], value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV with Unix line ends, every cell made safe."""
    lines = []
    for row in rows:
        line = io.StringIO()
        # Only with its default line end does the writer quote both CR and LF.
        csv.writer(line).writerow(map(safe_cell, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def tsv_line(fields: Iterable[str]) -> str:
    """One line for `cut` and for spreadsheets, which would take a field's opening quote mark as the cell's own."""
    cells = (safe_cell(showable(field)) for field in fields)
    return "\t".join(f"'{cell}" if cell.lstrip().startswith('"') else cell for cell in cells) + "\n"


def distinct_names(names: Iterable[str], taken: Iterable[str], prefix: str = "meta") -> list[str]:
    """Users' names for columns, each with a prefix if another column has it."""
    used, distinct = set(taken), []
    for name in names:
        while name in used or not name.strip():
            name = f"{prefix}_{name}"
        used.add(name)
        distinct.append(name)
    return distinct
