"""Formats that are written for people to read, and never read back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.formats.format import Format
from rsttools.render import doubts, terminal
from rsttools.render.diagrams import svg, tex
from rsttools.render.edu_table import Table
from rsttools.render.figure import Figure

FORMATS = [
    Format("doubts", stream="native", write=doubts.write, stream_writer=doubts.Table),
    Format("tree", stream="headers", write=terminal.write, name_is_extension=False),
    Format("svg", write=svg.write),
    # Most `.tex` files are somebody's paper.
    Format(
        "tex",
        write=tex.write,
        name_is_extension=False,
        view_signature=rb"\\begin\{tikzpicture\}\[x=1pt, y=-1pt, inner sep=0pt,",
    ),
]
_DIAGRAMS = {"svg": svg.write, "tex": tex.write}


def with_figure(format: Format, figure: Figure | None) -> Format:
    if figure is None or figure == Figure():
        return format
    if format.name not in _DIAGRAMS:
        raise ConfigError(f"span, width, numbered and black and white are for svg and tex, not {format.name}")
    return replace(format, write=partial(_DIAGRAMS[format.name], figure=figure))


def table_format(columns: Sequence[str], rows_of: Callable[[Document], Iterable[Sequence[object]]]) -> Format:
    """CSV with some rows for each document, and its metadata. Each stream or file has one header."""

    def new_writer() -> Callable[[Document], str]:
        table = Table(columns)
        return lambda document: "".join(table.lines(rows_of(document), document.meta))

    def write(document: Document) -> str:
        return new_writer()(document)

    return Format("csv", stream="native", write=write, stream_writer=new_writer, holds_asides=True)
