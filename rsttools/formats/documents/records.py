"""A document from a record, whether that was a JSON object or a row of a table."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import zip_longest
from typing import Any

from rsttools.core.document import Document, Origin
from rsttools.core.errors import DataError
from rsttools.core.names import plain_name
from rsttools.core.paragraphs import LINE_BREAK, SENTENCE_END
from rsttools.formats.documents.completeness import quotation
from rsttools.formats.documents.text import text_document
from rsttools.formats.source import Source

MAX_RECORD = 20_000_000
"""In characters, with all of its fields."""
TOO_LONG = f"the record is longer than the limit of {MAX_RECORD:,} characters"
MAX_ROWS_ABOVE_HEADER = 20

Row = tuple[dict[str, str], int]
"""A table's cells by their columns' names, and the row's line."""
RowReader = Callable[[Source, str, str], Iterator[Row | DataError]]

_LONGEST_NAME = 60
_MISSING: Any = object()
_KINDS = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "an object"}


class HiddenRow(dict[str, str]):
    """It gives no document, but keeps its number, so that showing it changes no other's id."""


def find_field(wanted: str, names: Collection[str]) -> str | None:
    """The name as it is given, or else in another case, or with other spaces or another form of its accents."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name).casefold() == plain_name(wanted).casefold()), None)


def no_such_field(wanted: str, names: Collection[str], option: str) -> str:
    listed = ", ".join(name[:40] for name in list(names)[:30])
    if len(names) > 30:
        listed += ", …"
    remedy = f"give {option} one of" if option else "its fields are"
    return f"there is no field {wanted!r}" + (f"; {remedy}: {listed}" if names else "")


def column_names(header: list[str]) -> list[str]:
    """A column with no name, or with another's, gets its number."""
    seen: Counter[str] = Counter()
    names = []
    for number, name in enumerate(map(plain_name, header), 1):
        names.append(name if name and not seen[name] else f"{name or 'column'}_{number}")
        seen[name] += 1
    return names


def warn_of_namesakes(source: Source, header: list[str], column: str, read: int) -> None:
    """`read` is the index of the column that was chosen."""
    for at, name in enumerate(header):
        if at != read and find_field(column, [name]):
            source.warn(f"columns {read + 1} and {at + 1} are both named {column!r}; the latter is only metadata")


def is_another_header(source: Source, cells: list[str], line: int, header: list[str], column: str) -> bool:
    """Files that `cat` joined, or the tables of one sheet, each have their own, and may order the columns otherwise."""
    if any(len(cell) > _LONGEST_NAME for cell in cells) or not find_field(column, cells):
        return False
    filled = list(filter(str.strip, cells))
    shared = {find_field(cell, header) for cell in filled} - {None}
    # A row's type may be `text` and its language `id`, but then it has a text too.
    if len(shared) < 2 or 2 * len(shared) <= len(filled) or any(SENTENCE_END.search(cell) for cell in filled):
        return False
    source.warn(f"this is taken for the header of another table: {quotation(', '.join(filled))}", line)
    return True


def named_cells(header: list[str], cells: list[str]) -> dict[str, str]:
    """A short row's last cells are empty. A column with no name counts only where it holds something."""
    header = header + [""] * (len(cells) - len(header))
    texts = (LINE_BREAK.sub("\n", cell).strip() for cell in cells)
    named = zip_longest(column_names(header), header, texts, fillvalue="")
    return {name: text for name, title, text in named if text or title.strip()}


def read_table(source: Source, rows: RowReader) -> Iterator[Document | DataError]:
    records = Records(source)
    for row in rows(source, source.text_field or "text", "--text-field"):
        yield from [records.bad(row)] if isinstance(row, DataError) else records.read(*row)
    yield from records.finish()


class Records:
    """Turns one input's records into documents."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.count = 0
        self.has_had_fields = False
        self.lacking = 0
        """How many records at the start lack a field. If all do, the option is wrong, and one message will do."""
        self.lacking_lines = 0, 0

    def holds_text(self, field: str) -> bool:
        return find_field(self.source.text_field or "text", [field]) is not None

    def bad(self, error: DataError) -> DataError:
        """A bad record keeps its number, so that mending it changes no other's id."""
        self.count += 1
        return error

    def read(self, record: Any, line: int) -> Iterator[Document | DataError]:
        self.count += 1
        source = self.source
        if not isinstance(record, dict):
            yield source.error('a record must be an object, such as {"text": "…"}', line)
            return
        names = list(record)
        text_field = source.text_field or "text"
        id = _take(record, source.id_field or "id", keep=source.id_field == text_field)
        text = _take(record, text_field)
        if text is _MISSING:
            yield from self._lacks(no_such_field(text_field, names, "--text-field"), line)
            return
        if id is _MISSING and source.id_field:
            yield from self._lacks(no_such_field(source.id_field, names, "--id-field"), line)
            return
        yield from self._others_lacking()
        self.has_had_fields = True
        # One missing id makes pandas store the others as floats.
        id = int(id) if isinstance(id, float) and id.is_integer() else id
        id = "" if id is _MISSING or id is None else id if isinstance(id, str) else json.dumps(id, ensure_ascii=False)
        id = plain_name(id) or f"{source.id}-{self.count}"
        if text is not None and not isinstance(text, str):
            advice = "; from pandas, save it with orient='records'" if isinstance(text, dict) and "0" in text else ""
            yield source.error(f"record {id}: its {text_field!r} is {_KINDS[type(text)]}, not a string{advice}", line)
        elif text and isinstance(record, HiddenRow):
            source.warn(f"record {id} is in a hidden row, so it is skipped: {quotation(text)}", line)
        elif text and text.strip():
            document = text_document(source, id, text, line)
            meta = {plain_name(name): value for name, value in record.items()}
            document.meta, document.origin = meta if len(meta) == len(record) else record, Origin(source.path)
            yield document
        else:
            source.warn(f"record {id} is blank, so it is skipped", line)

    def _lacks(self, cause: str, line: int) -> Iterator[DataError]:
        if self.has_had_fields or not self.lacking:
            yield self.source.error(cause, line)
        if not self.has_had_fields:
            self.lacking += 1
            self.lacking_lines = line if self.lacking == 2 else self.lacking_lines[0], line

    def finish(self, may_be_empty: bool = False) -> Iterator[DataError]:
        if not self.count and not may_be_empty:
            self.source.warn("it has no records")
        return self._others_lacking()

    def _others_lacking(self) -> Iterator[DataError]:
        """Report the records that lacked a field in silence."""
        first, last = self.lacking_lines
        if self.lacking > 2:
            yield self.source.error(f"{self.lacking - 1:,} more records lack that field, down to line {last}", first)
        elif self.lacking == 2:
            yield self.source.error("this record lacks that field too", first)
        self.lacking = 0


def _take(record: dict[str, Any], field: str, keep: bool = False) -> Any:
    """Remove a field and give its value. `review.body` reaches into an object."""
    while (name := find_field(field, record)) is None:
        outer, dot, field = field.partition(".")
        outer = find_field(outer, record) or outer
        if not dot or not isinstance(record.get(outer), dict):
            return _MISSING
        record = record[outer]
    return record[name] if keep else record.pop(name)
