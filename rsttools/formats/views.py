"""Formats that are written for people to read, and never read back."""

from dataclasses import replace
from functools import partial

from rsttools.core.errors import ConfigError
from rsttools.formats.format import Format
from rsttools.render import doubts, terminal
from rsttools.render.diagrams import svg, tex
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
