"""Tables parted by commas, semicolons or tabs. As input a row is a document; as output, an EDU."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.documents import records
from rsttools.formats.documents.records import MAX_RECORD, MAX_ROWS_ABOVE_HEADER, TOO_LONG, Row, find_field
from rsttools.formats.source import Line, Source

DELIMITERS = ",;\t|"
# With one column nothing parts cells, and a comma is text.
_NO_DELIMITER = "\x1f"
_LINES_SAMPLED = 200
_OPEN_CELL = re.compile(r'(?:^|[,;\t|]) *"(?:[^"]|"")*+\Z')
_TEXT_AFTER_QUOTES = re.compile(r'"(?:[^"]|"")++" *[^" ]')
_CELL_FROM_R = re.compile(r'"(?:[^"\\]|\\.|"")*+"|[-\d.][-+\d.e:]*|NA|TRUE|FALSE')
_EXCELS_HINT = re.compile(r'"?sep=(.)"?[,;\t|]*\s*$')


def read(source: Source) -> Iterator[Document | DataError]:
    return records.read_table(source, rows)


def rows(source: Source, column: str, option: str) -> Iterator[Row | DataError]:
    """Each row's cells by name, and its line. The header is the row that has `column`, which `option` chooses."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = _Lines(source)
    if not (found := _header(source, lines, column, option)):
        return
    header, delimiter = found
    line = lines.taken[0].number
    header = ["", *header] if _has_row_names(lines, delimiter, len(header)) else header
    text_column, width = _columns(source, header, column, line)
    is_quoted = delimiter != "\t" or _quotes_cells(lines, len(header))
    _skip_qualtrics_rows(source, lines, delimiter)
    while True:
        try:
            if (row := _next_row(source, lines, delimiter, len(header), is_quoted)) is None:
                return
            line = lines.taken[0].number
            if not any(map(str.strip, row)) or row == header and width > 1:
                continue
            if records.is_another_header(source, row, line, header, column):
                header, (text_column, width) = row, _columns(source, row, column, line)
                continue
            source.check_record("".join(row), line)
            counts = f"the header has {len(header)} cells and the row has {len(row)}"
            # An empty cell too many is often a habit. But the space after a text's comma shows that it was cut.
            typed, spaced = lines.taken[0].text, f"{delimiter} "
            is_cut = 0 < typed.count(spaced) <= len(row) - len(header) and row[text_column] + spaced in typed
            if any(map(str.strip, row[len(header) :])) or is_cut and row[text_column + 1].strip():
                raise source.error(f"{counts}; put quotes around a cell that holds {delimiter!r}", line)
            if len(row) <= text_column:
                raise source.error(f"{counts}, so it has no {column}", line)
        except DataError as error:
            yield error
            continue
        if '\\"' in row[text_column] and '"' not in row[text_column].replace('\\"', ""):
            source.note_once("escapes", "backslashes before quotes stay in the text, here and later", line)
        if len(row) < width:
            source.warn(f"{counts}; the rest are taken to be empty", line)
        yield records.named_cells(header, row), line


def _columns(source: Source, header: list[str], column: str, line: int) -> tuple[int, int]:
    """The index of the text's, and how many there are up to the last with a name."""
    names = records.column_names(header)
    if source.id_field and not find_field(source.id_field, names):
        raise source.error(records.no_such_field(source.id_field, names, "--id-field"), line)
    text_column = names.index(find_field(column, names) or "")
    records.warn_of_namesakes(source, header, column, text_column)
    return text_column, max(index for index, cell in enumerate(header, 1) if cell.strip())


class _Lines:
    """Lines for `csv.reader`, which can be handed back if they turn out to be more than one row's."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.rest = source.pieces(unchecked=True)
        self.waiting: deque[Line] = deque()
        self.taken: list[Line] = []
        self.length = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self.waiting.popleft() if self.waiting else self._read_line())
        self.length += len(self.taken[-1].text)
        if self.length > MAX_RECORD:
            raise csv.Error(TOO_LONG)
        return self.taken[-1].text

    def _read_line(self) -> Line:
        parts, length = [], 0
        for number, piece, _ in self.rest:  # noqa: B007
            if length <= MAX_RECORD:
                parts.append(piece)
                length += len(piece)
            if piece.endswith(("\n", "\r")):
                break
        if not parts:
            raise StopIteration
        return Line(number, "".join(parts).removeprefix("\ufeff"))

    def start_row(self) -> None:
        self.taken, self.length = [], 0

    def hand_back(self, keep: int) -> None:
        self.waiting.extendleft(reversed(self.taken[keep:]))
        del self.taken[keep:]


def _cells(lines: Iterator[str] | list[str], delimiter: str, strict: bool = False) -> list[str] | None:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict), None)


def _header(source: Source, lines: _Lines, wanted: str, option: str) -> tuple[list[str], str] | None:
    """The first row that names the column, and its delimiter. Exports often have a title above it."""
    delimiters = _NO_DELIMITER + DELIMITERS
    widest: list[str] = []
    above: list[Line] = []
    try:
        for text in islice(lines, MAX_ROWS_ABOVE_HEADER):
            number = lines.taken[0].number
            source.check_record(text, number)
            if hint := _EXCELS_HINT.match(text):
                delimiters = hint[1]
                lines.start_row()
                continue
            # A column's name may run over lines.
            while _OPEN_CELL.search(text) and len(lines.taken) < MAX_ROWS_ABOVE_HEADER and (more := next(lines, "")):
                text += more
            if _OPEN_CELL.search(text):
                lines.hand_back(1)
                text = lines.taken[0].text
            readings = [(_cells(text.splitlines(True), delimiter) or [], delimiter) for delimiter in delimiters]
            for cells, delimiter in readings:
                # Below a row as wide as itself, a row is data that happens to hold the word.
                if find_field(wanted, cells) and not 1 < len(widest) >= len(_filled(cells)):
                    if above:
                        source.warn("this is the header, and what is above it is skipped", number)
                    return cells, delimiter
            if text.strip(f'{DELIMITERS}" \r\n'):
                above += lines.taken
                if len(widest) < 2:
                    widest = max((_filled(cells) for cells, _ in readings), key=len)
            lines.start_row()
    except csv.Error:
        raise source.error(TOO_LONG, lines.taken[0].number) from None
    if above:
        raise source.error(records.no_such_field(wanted, widest, option), above[0].number)
    return None


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _has_row_names(lines: _Lines, delimiter: str, width: int) -> bool:
    """R's `write.table` numbers its rows in a column that the header lacks."""
    lines.start_row()
    row = ""
    with suppress(csv.Error):
        row = next(lines, "").rstrip("\r\n")
    lines.hand_back(0)
    return row.startswith('"1"') and _CELL_FROM_R.sub("x", row) == delimiter.join("x" * (width + 1))


def _skip_qualtrics_rows(source: Source, lines: _Lines, delimiter: str) -> None:
    """Below the names, its exports have a row of questions and one of ids."""
    lines.start_row()
    with suppress(csv.Error):
        _, ids = (_cells(lines, delimiter) or [] for _ in range(2))
        if ids and all(cell.startswith('{"ImportId"') for cell in ids):
            source.warn("the two rows below the header are Qualtrics' own, and are skipped", lines.taken[0].number)
            return
    lines.hand_back(0)


def _quotes_cells(lines: _Lines, width: int) -> bool:
    """Between tabs, many programs write cells as they are. One quote that a quoting program can't write shows it."""
    lines.start_row()
    try:
        closed = (text for text in islice(lines, _LINES_SAMPLED) if text.count('"') % 2 == 0)
        cells = [cell for text in closed for cell in _whole_row(text, width)]
    except csv.Error:
        cells = []
    lines.hand_back(0)
    return not any(_TEXT_AFTER_QUOTES.match(cell) for cell in cells)


def _whole_row(text: str, width: int) -> list[str]:
    cells = text.rstrip("\r\n").split("\t")
    return cells if len(cells) == width else []


def _next_row(source: Source, lines: _Lines, delimiter: str, width: int, is_quoted: bool) -> list[str] | None:
    lines.start_row()
    try:
        if not is_quoted:
            return next((text.rstrip("\r\n").split(delimiter) for text in lines), None)
        cells = _cells(lines, delimiter, strict=True)
        # Lines that are each a whole row of tabs are rows, whatever two stray quotes make of them.
        if len(lines.taken) < 2 or width < 2 or not all(_whole_row(text, width) for _, text in lines.taken):
            # In prose, a space follows a comma.
            counts = {len(re.findall(f"{re.escape(delimiter)}(?! )", text)) + 1 for _, text in lines.taken}
            if len(lines.taken) > 1 and width > 1 and counts == {width}:
                cause = f"quotes make one row of these {len(lines.taken)} lines, though each looks like a row"
                source.warn(f'{cause}; if they are, write each " in a quoted cell as ""', lines.taken[0].number)
            return cells
        if cells and len(cells) == width:
            source.warn("these lines are read as rows, though their quotes could make one row", lines.taken[0].number)
    except csv.Error:
        pass
    if cells := _with_escaped_quotes(lines, delimiter, width):
        return cells
    # A stray quote must not swallow the rows below it.
    lines.hand_back(1)
    number, text = lines.taken[0]
    if len(text) > MAX_RECORD:
        raise source.error(TOO_LONG, number)
    if text.count('"') % 2 == 0 and re.search(r'" +(?:[,;\t|]|\s*$)', text):  # Spaces after a closing quote.
        return _cells([text], delimiter)
    # Many programs write cells as they are, quotes and all, above all between tabs.
    cells = text.rstrip("\r\n").split(delimiter)
    if len(cells) == width and (delimiter == "\t" or text.count('"') % 2 == 0):
        return cells
    raise source.error('a quoted cell is never closed, or has a quote inside it that is not doubled as ""', number)


def _with_escaped_quotes(lines: _Lines, delimiter: str, width: int) -> list[str] | None:
    """The row again, as Spark and MySQL write it, with a backslash before each quote in a quoted cell."""
    if not any('\\"' in text for _, text in lines.taken):
        return None
    lines.hand_back(0)
    lines.start_row()
    with suppress(csv.Error):
        cells = next(csv.reader(lines, delimiter=delimiter, escapechar="\\", doublequote=False, strict=True))
        # In this dialect the library lets text follow a closing quote.
        typed = re.sub(r'"(?:[^"\\]|\\.)*+"', '"', "".join(text for _, text in lines.taken), flags=re.DOTALL)
        if len(cells) == width and all(cell == '"' or '"' not in cell for cell in typed.rstrip().split(delimiter)):
            return cells
    return None
