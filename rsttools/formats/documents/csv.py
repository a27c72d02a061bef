"""Tables parted by commas, semicolons or tabs. As input a row is a document; as output, an EDU."""

import csv
import logging
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.records import MAX_RECORD, TOO_LONG, Records, find_field, no_such_field
from rsttools.formats.source import Line, Source

log = logging.getLogger(__name__)

DELIMITERS = ",;\t|"
# With one column nothing parts cells, and a comma is text.
_NO_DELIMITER = "\x1f"
_MAX_LINES_ABOVE_HEADER = 20
_EXCELS_HINT = re.compile(r'"?sep=.')


def read(source: Source) -> Iterator[Document | DataError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = _Lines(source)
    if not (found := _header(source, lines)):
        return
    header, delimiter = found
    names = _column_names(header)
    if source.id_field and not find_field(source.id_field, names):
        raise source.error(no_such_field(source.id_field, names, "--id-field"), lines.taken[0].number)
    text_column = names.index(find_field(source.text_field or "text", names) or "")
    width = max(index for index, cell in enumerate(header, 1) if cell.strip())
    records = Records(source)
    while True:
        try:
            if (row := _next_row(source, lines, delimiter, len(header))) is None:
                return
            line = lines.taken[0].number
            # Files joined by `cat` repeat the header.
            if not any(map(str.strip, row)) or row == header and width > 1:
                continue
            source.check_record("".join(row), line)
            counts = f"the row has {len(row)} cell{'s' * (len(row) > 1)} and the header has {len(header)}"
            if any(map(str.strip, row[len(header) :])):
                raise source.error(f"{counts}; put quotes around a cell that holds {delimiter!r}", line)
            if len(row) <= text_column:
                raise source.error(f"{counts}, so it has no text", line)
        except DataError as error:
            yield records.bad(error)
            continue
        if len(row) < width:
            log.warning("%s:%d: %s; the rest are taken to be empty", source.name, line, counts)
        cells = [LINE_BREAK.sub("\n", cell).strip() for cell in row] + [""] * len(header)
        named = zip(names, header, cells, strict=False)
        yield from records.read({name: cell for name, title, cell in named if cell or title.strip()}, line)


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


def _header(source: Source, lines: _Lines) -> tuple[list[str], str] | None:
    """The first row that names the text's column, and its delimiter. Exports often have a title above it."""
    wanted = source.text_field or "text"
    widest: list[str] = []
    above: list[Line] = []
    try:
        for text in islice(lines, _MAX_LINES_ABOVE_HEADER):
            source.check_record(text, lines.taken[0].number)
            readings = [(_cells([text], delimiter) or [], delimiter) for delimiter in _NO_DELIMITER + DELIMITERS]
            for cells, delimiter in readings:
                if find_field(wanted, cells):
                    if above:
                        log.warning(
                            "%s:%d: this is the header, and what is above it is skipped",
                            source.name,
                            lines.taken[0].number,
                        )
                    if text.count('"') % 2:  # A column's name runs over two lines.
                        lines.hand_back(0)
                        cells = _cells(lines, delimiter) or cells
                    return cells, delimiter
            if text.strip(f'{DELIMITERS}" \r\n') and not _EXCELS_HINT.match(text):
                above += lines.taken
                if len(widest) < 2:
                    widest = max(([cell.strip() for cell in cells if cell.strip()] for cells, _ in readings), key=len)
            lines.start_row()
    except csv.Error:
        raise source.error(TOO_LONG, lines.taken[0].number) from None
    if above:
        raise source.error(no_such_field(wanted, widest, "--text-field"), above[0].number)
    return None


def _column_names(header: list[str]) -> list[str]:
    """A column with no name, or with another's, gets its number."""
    seen: Counter[str] = Counter()
    names = []
    for number, name in enumerate((" ".join(cell.split()) for cell in header), 1):
        names.append(name if name and not seen[name] else f"{name or 'column'}_{number}")
        seen[name] += 1
    return names


def _next_row(source: Source, lines: _Lines, delimiter: str, width: int) -> list[str] | None:
    lines.start_row()
    try:
        return _cells(lines, delimiter, strict=True)
    except csv.Error:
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
