"""CSV that pandas, R and spreadsheets all read, in which users' text never runs as a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable

from rsttools.render.text import showable

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# R and pandas end a cell at a NUL, and the others would steer a terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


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
