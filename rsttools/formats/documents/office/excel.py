"""Excel's sheets: a row is a record, and its cells are strings, as they are in CSV."""

import html
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.documents import records
from rsttools.formats.documents.completeness import quotation, warn_of_guesses, warn_quoting
from rsttools.formats.documents.office import number_formats
from rsttools.formats.documents.records import MAX_ROWS_ABOVE_HEADER, HiddenRow, Row, find_field
from rsttools.formats.source import Source

if TYPE_CHECKING:
    from rsttools.formats.documents.office.archive import Archive

_UNSAVED_FORMULA = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_STRICT_NAMESPACES = {
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
}
# The library refuses a whole workbook for one odd setting, and drops some rows, so it is given only what we read.
_UNWANTED = re.compile(
    rb"""<(?:\w+:)?(?:
        r>\s*<(?:\w+:)?rPr>(?:\s*<[^/<>][^<>]*>){0,20}?  # A run of text that is struck out.
            \s*<(?:\w+:)?strike(?:\ val="(?:1|true)")?\ ?/>.*?(?:</(?:\w+:)?r>|\Z)
        | (rPr|sheetPr|sheetViews|cols|definedNames|bookViews)(?:\s[^<>]*)?(?<!/)>.*?(?:</(?:\w+:)?\1>|\Z)
    )""",
    re.DOTALL | re.VERBOSE,
)
_BELOW_THE_CELLS = re.compile(rb"(</(\w+:|)sheetData>).*", re.DOTALL)
_ROW_NUMBER = re.compile(rb'(<(?:\w+:)?row\b[^<>]*?) r="\d+"')
_NO_NUMBER = re.compile(rb'(<(?:\w+:)?c(?: [rs]="\w+")*)(?: t="n")?(?=><(?:\w+:)?v>[\d.eE+-]*+[^<])')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_UP_TO_TEXT = rb"(?:[^<>]*>\s*<(?!/)){0,20}+[^<>]*>\s*</(?:\w+:)?rPr>\s*<[^<>]*>"
_FAINT_RUN = re.compile(rb'(?:color rgb="FFFFFFFF"|sz val="[01](?:\.[0-4]\d*)?")%b([^<]+)' % _UP_TO_TEXT)
_SYMBOL_RUN = re.compile(rb'(rFont val="(Symbol|W\w+dings[ \d]*)"%b)([^<]+)' % _UP_TO_TEXT)
_SCRIPT_RUN = re.compile(rb'("su(?:per|(b))script"%b\s*)([^<]*[^<\s])' % _UP_TO_TEXT)
_RAISED, _LOWERED, _END_OF_SCRIPT = "\ufdd0", "\ufdd3", "\ufdd1"
"""The library gives a cell's plain text, so we put a script between code points that are no characters."""
_SCRIPT = re.compile(f"([{_RAISED}{_LOWERED}])([^{_RAISED}{_LOWERED}]*?){_END_OF_SCRIPT}")
_OWN_FONT = "\ufdd2"
"""Another such code point, which we put before each run that does not take its cell's font."""
_UNDERLINED_RUN = re.compile(
    rb'(<u(?: val="single")? ?/>(?:<[^/<>][^<>]*>){0,20}+</rPr><t\b[^<>]*>)(\+|&[lg]t;|  +)(?=<)'
)
_USED_STYLES = ("numFmts", "numFmt", "fonts", "font", "strike", "cellXfs", "xf")
_SHADES = {"0": "white", "FFFFFF": "white", "1": "black", "000000": "black"}
"""By the theme's number or the RGB value."""
_HIDDEN = re.compile(rb' (?:hidden="(?:1|true)"|(?:ht|width)="0(?:\.0+)?")')
_GROUPED = re.compile(rb' outlineLevel="[1-9]')
_FILTER = re.compile(rb'<(?:\w+:)?filterColumn\b[^<>]*(?<!/)>|<(?:\w+:)?sheetPr\b[^<>]* filterMode="(?:1|true)"')


class _Layout(NamedTuple):
    """What the library does not tell us of a sheet. Rows and columns count from 1."""

    merged: list[bytes]
    hidden_rows: set[int]
    hidden_columns: list[range]


def read(source: Source) -> Iterator[Document | DataError]:
    return records.read_table(source, rows)


def rows(source: Source, column: str, option: str) -> Iterator[Row | DataError]:
    """As `csv.rows` gives them, from each visible sheet whose header has `column`."""
    import openpyxl

    from rsttools.formats.documents.office.archive import Archive

    archive = Archive(source)
    passed_over: list[tuple[str, list[str]]] = []
    guesses: list[str] = []
    try:
        copy, layouts = _plain_copy(archive, guesses)
        looks, text_boxes = _looks(archive), list(_text_boxes(archive))
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        book._date_formats = set()  # type: ignore[attr-defined]  # Or a number that is no date would become `#VALUE!`.
        for listed in archive.xml("xl/workbook.xml", is_optional=True).iter("{*}sheet"):
            if listed.get("name") not in book.sheetnames:
                source.warn(f"the workbook lacks its sheet {listed.get('name')!r}")
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        has_had_header = False
        for sheet in sheets:
            lines = _filled_rows(source, sheet, looks, guesses)
            header, has_column = _header(source, lines, column)
            has_had_header |= has_column
            if has_column:
                layout = layouts.get(sheet._worksheet_path.lower(), _Layout([], set(), []))
                yield from _table_rows(source, sheet.title, header, lines, layout, column, option)
            elif header:
                passed_over.append((sheet.title, header))
    except DataError:
        raise
    except Exception as error:  # The library raises errors of many kinds.
        raise archive.damaged(str(error.__cause__ or error)) from error
    warn_of_guesses(source, guesses)
    warn_quoting(source, "text boxes are in no row, so they are left out", text_boxes)
    if passed_over and not has_had_header:
        raise source.error(records.no_such_field(column, list(filter(None, passed_over[0][1])), option))
    for title, _ in passed_over:
        source.warn(f"the sheet {title!r} is not read, as it has no column {column!r}")


def _table_rows(
    source: Source,
    title: str,
    header: list[str],
    lines: Iterator[tuple[int, list[str]]],
    layout: _Layout,
    column: str,
    option: str,
) -> Iterator[Row]:
    """Those below a sheet's first header, where more tables may follow."""
    next_header: list[str] | None = header

    def up_to_next_header() -> Iterator[tuple[int, list[str]]]:
        nonlocal next_header
        for number, cells in lines:
            if cells != header and records.is_another_header(source, cells, number, header, column):
                next_header = cells
                return
            yield number, cells

    while next_header:
        header, next_header = next_header, None
        hidden = {at for at in range(len(header)) if any(at + 1 in span for span in layout.hidden_columns)}
        names = _visible_first(header, hidden)
        key = names.index(str(find_field(column, names)))
        records.warn_of_namesakes(source, names, column, key)
        if key in hidden and option == "--text-field" and not source.text_field:
            source.warn(f"the column {names[key]!r} of the sheet {title!r} is hidden, but is read")
        for number, cells in _unmerged(up_to_next_header(), layout.merged, header, key):
            if cells != header:
                row = records.named_cells(names, cells)
                yield HiddenRow(row) if number in layout.hidden_rows else row, number


def _plain_copy(archive: "Archive", guesses: list[str]) -> tuple[io.BytesIO, dict[str, _Layout]]:
    """Checked here, as the library believes the stated sizes, and holds all but the cells in memory.

    With it comes the layout of each sheet's part.
    """
    lacks_values, layouts = False, {}
    is_uncalculated = "xl/workbook.xml" in archive and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    has_filtered_table = any(_FILTER.search(archive.read(name)) for name in archive.members if "/tables/" in name)
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as parts:
        for name, member in archive.members.items():
            if not name.endswith((".xml", ".rels")) or name.startswith("docprops/"):
                continue
            content = _plain_styles(archive) if name == "xl/styles.xml" else archive.read(name)
            for strict, usual in _STRICT_NAMESPACES.items():
                content = content.replace(strict, usual)
            if name.startswith("xl/worksheets/"):
                # XlsxWriter saves a 0 for each, and asks the next program to work them out.
                content = re.sub(rb"(?<=</f>)<v>0</v>", b"", content) if is_uncalculated else content
                lacks_values |= bool(_UNSAVED_FORMULA.search(content))
                layouts[name] = _layout(content, has_filtered_table)
                content = _BELOW_THE_CELLS.sub(rb"\1</\2worksheet>", content)
                content = _NO_NUMBER.sub(rb'\1 t="str"', _ROW_NUMBER.sub(rb"\1", content))
            elif not name.endswith(("sharedstrings.xml", "calcchain.xml", "styles.xml")):
                archive.count_markup(content)
            for run in _FAINT_RUN.findall(content):
                guesses.append(f"the white or tiny text {quotation(html.unescape(run.decode(errors='replace')))}")
            content = _SYMBOL_RUN.sub(partial(_as_symbols, guesses), content)
            if name.endswith("sharedstrings.xml"):  # The library would undo this escape once, and we again.
                content = content.replace(b"_x005F_", b"_x005f_")
            content = _SCRIPT_RUN.sub(_marked_as_script, content)
            content = _UNDERLINED_RUN.sub(_as_sign_or_blank, content)
            parts.writestr(member.filename, _UNWANTED.sub(_in_place_of_unwanted, content))
    if lacks_values:
        archive.source.warn("some formulae have no saved value, so their cells are empty; save it in a spreadsheet")
    return copy, layouts


def _as_symbols(guesses: list[str], run: re.Match[bytes]) -> bytes:
    from rsttools.formats.documents.markup.looks import in_font

    return (
        run[1] + html.escape(in_font(html.unescape(run[3].decode(errors="replace")), run[2].decode(), guesses)).encode()
    )


def _marked_as_script(run: re.Match[bytes]) -> bytes:
    return run[1] + (_LOWERED if run[2] else _RAISED).encode() + run[3] + _END_OF_SCRIPT.encode()


def _as_sign_or_blank(underlined: re.Match[bytes]) -> bytes:
    from rsttools.formats.documents.markup.blanks import BLANK, UNDERLINED_SIGNS

    return underlined[1] + UNDERLINED_SIGNS.get(html.unescape(underlined[2].decode()), BLANK).encode()


def _in_place_of_unwanted(found: re.Match[bytes]) -> bytes:
    """A run's own font leaves a mark. Words that are struck out leave a space, if they had one on each side."""
    if found[1] == b"rPr" and (prefix := found[0][1 : found[0].index(b"rPr")]) != b"a:":  # That is a drawing's.
        return b"<%bt>%b</%bt></%br><%br>" % (prefix, _OWN_FONT.encode(), prefix, prefix, prefix)
    has_spaces = not found[1] and re.search(rb'"preserve"> [^<]*[^ <][^<]* </t></r>$', found[0][-200:])
    return b'<r><t xml:space="preserve"> </t></r>' if has_spaces else b""


def _text_boxes(archive: "Archive") -> Iterator[str]:
    for name in archive.members:
        if re.fullmatch(r"xl/drawings/drawing\d*\.xml", name):
            for box in archive.xml(name).iter("{*}txBody"):
                yield " ".join("".join(map(str, paragraph.itertext())) for paragraph in box.iter("{*}p"))


def _layout(sheet: bytes, has_filtered_table: bool) -> _Layout:
    """What a filter hides or a group folds away is a click from view, so it does not count as hidden."""

    def hidden(kind: bytes) -> Iterator[tuple[int, dict[bytes, bytes]]]:
        for place, tag in enumerate(re.finditer(rb"<(?:\w+:)?%b\b[^<>]*" % kind, sheet), 1):
            if _HIDDEN.search(tag[0]) and not _GROUPED.search(tag[0]):
                yield place, dict(re.findall(rb' (\w+)="(\d+)"', tag[0]))

    is_filtered = _FILTER.search(sheet) or has_filtered_table and b"tablePart " in sheet
    rows = set() if is_filtered else {int(row.get(b"r", place)) for place, row in hidden(b"row")}
    columns = [range(int(span.get(b"min", 0)), int(span.get(b"max", 0)) + 1) for _, span in hidden(b"col")]
    return _Layout(_MERGED.findall(sheet), rows, columns)


def _visible_first(header: list[str], hidden: set[int]) -> list[str]:
    """A hidden column that has a visible one's name gets its number."""
    visible = [name for at, name in enumerate(header) if at not in hidden]
    return [
        f"{name}_{at + 1}" if at in hidden and find_field(name, visible) else name for at, name in enumerate(header)
    ]


def _styles(archive: "Archive") -> Any:
    """Hancom Office gives each in two forms, and the fallback is the standard one."""
    from lxml import etree

    styles = archive.xml("xl/styles.xml", is_optional=True)
    etree.strip_elements(styles, "{*}Choice")
    etree.strip_tags(styles, "{*}AlternateContent", "{*}Fallback")
    return styles


def _plain_styles(archive: "Archive") -> bytes:
    from lxml import etree

    styles = _styles(archive)
    unused = {str(one.tag) for one in styles.iterdescendants() if etree.QName(one).localname not in _USED_STYLES}
    etree.strip_elements(styles, *unused)
    return etree.tostring(styles)


def _looks(archive: "Archive") -> dict[int, tuple[str, str]]:
    """By the number of a cell's style: its font, and what may keep that from being seen."""
    from rsttools.formats.documents.markup.looks import is_tiny

    styles = _styles(archive)
    fonts = {str(number): font for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
    fills = {str(number): fill for number, fill in enumerate(styles.iterfind("{*}fills/{*}fill"))}
    looks = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if (font := fonts.get(style.get("fontId", "0"))) is not None:
            name = "".join(one.get("val", "") for one in font.iterfind("{*}name"))
            ink, ground = _shade(font.find("{*}color"), "black"), "white"
            if (fill := fills.get(style.get("fillId", "0"))) is not None and style.get("fillId", "0") != "0":
                ground = _shade(fill.find("{*}patternFill[@patternType='solid']/{*}fgColor"), "")
            is_small = any(is_tiny(f"{size.get('val')}pt") for size in font.iterfind("{*}sz"))
            looks[number] = name, "tiny" if is_small else ink if ink == ground else ""
    return looks


def _shade(colour: Any, default: str) -> str:
    """`white`, `black`, or nothing for any other colour."""
    if colour is None:
        return default
    return "" if colour.get("tint") else _SHADES.get(colour.get("theme") or colour.get("rgb", "")[2:], "")


def _filled_rows(
    source: Source, sheet: Any, looks: dict[int, tuple[str, str]], guesses: list[str]
) -> Iterator[tuple[int, list[str]]]:
    from rsttools.formats.documents.markup.looks import faint_guess, in_font

    def shown(cell: Any) -> str:
        font, look = looks.get(cell._style_id, ("", ""))
        text = in_font(_shown(cell), font, guesses)
        if text and cell.data_type == "e":
            guesses.append(f"the error {text}")
        # A table's style or a conditional format may fill the cell.
        if text and look:
            guesses.append(faint_guess(text, look))
        return text

    # Many programs state a wrong size.
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        if filled := [cell for cell in row if cell.value is not None]:
            if any(cell.font.strike for cell in filled):
                source.note_once("struck cells", "struck-out text is left out, here and in later inputs")
            if any(cells := ["" if cell.value is None else shown(cell) for cell in row]):
                yield filled[0].row, cells


def _unmerged(
    lines: Iterator[tuple[int, list[str]]], ranges: list[bytes], header: list[str], key: int
) -> Iterator[tuple[int, list[str]]]:
    """A merged cell gives its value to all the cells that it covers. In the `key` column, it is not repeated."""
    from openpyxl.utils import range_boundaries

    starts: dict[Any, dict[int, Any]] = defaultdict(dict)
    for left, top, right, bottom in (range_boundaries(one.decode()) for one in ranges):
        starts[top][int(left or 1) - 1] = right, bottom
    covering: dict[int, tuple[str, int]] = {}
    for number, cells in lines:
        if not starts or cells == header:
            yield number, cells
            continue
        cells = cells + [""] * (len(header) - len(cells))
        ends = starts.get(number, {})
        value, right, bottom = "", 0, 0
        for index in range(len(header)):
            if index in ends and index != key:
                value, (right, bottom) = cells[index], ends[index]
            if index < right and index != key:
                covering[index] = value, bottom
            if index in covering and number <= covering[index][1]:
                cells[index] = covering[index][0]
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


def _as_date(cell: Any) -> Any:
    """The date, time or duration that its format makes of a number, or else the number."""
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format
    from openpyxl.utils.datetime import from_excel

    if is_date_format(format := cell.number_format):
        is_duration = is_timedelta_format(format) or cell.value < 0 and not re.search("(?i)[dy]", format)
        with suppress(OverflowError, ValueError):
            return from_excel(cell.value, cell.parent.parent.epoch, timedelta=is_duration)
    return cell.value


def _shown(cell: Any) -> str:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils import escape

    value = _as_date(cell) if type(cell.value) in (int, float) else cell.value
    if cell.font.strike and not (value := str(value).partition(_OWN_FONT)[2]):
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, timedelta):
        return number_formats.duration(value, cell.number_format)
    if isinstance(value, int | float):
        is_plain = not cell.number_format or is_date_format(cell.number_format)
        return number_formats.number(value, "General" if is_plain else cell.number_format)
    if isinstance(value, str):
        text = _with_scripts_spelt(escape.unescape(value).replace(_OWN_FONT, ""))
        return number_formats.words(text, cell.number_format).strip()
    return str(value)


def _with_scripts_spelt(marked: str) -> str:
    if _END_OF_SCRIPT not in marked:
        return marked
    from rsttools.formats.documents.markup.scripts import subscript, superscript, would_run_on

    first, *rest = _SCRIPT.split(marked)
    scripts = zip(rest[::3], rest[1::3], rest[2::3], [*rest[3::3], ""], strict=False)
    parts, words = [first], ""
    for kind, own, after, next_kind in scripts:
        words += own
        if after or next_kind != kind:  # A script may be in several runs.
            before = "".join(parts[-3:])[-20:]
            script = superscript(words, before, after[:20]) if kind == _RAISED else subscript(words, before)
            parts += [script + " " * would_run_on(script, after, before), after]
            words = ""
    return "".join(parts)
