"""Drawings of a tree."""

from dataclasses import replace

from rsttools.core.errors import ConfigError
from rsttools.formats.format import Format
from rsttools.render.figure import Figure

DIAGRAMS = ("svg", "tex")

FORMATS = [
    Format("tree", "render.terminal", stream="headers", readable=False, name_is_extension=False),
    Format("svg", "render.diagrams.svg", readable=False),
    # Most `.tex` files are somebody's paper, and are read as text.
    Format(
        "tex",
        "render.diagrams.tex",
        readable=False,
        name_is_extension=False,
        view_signature=rb"\\begin\{tikzpicture\}\[x=1pt, y=-1pt, inner sep=0pt,",
    ),
]


def with_figure(format: Format, figure: Figure | None) -> Format:
    if figure is None or figure == Figure():
        return format
    if format.name not in DIAGRAMS:
        raise ConfigError(f"span, width, numbered and black and white are for svg and tex, not {format.name}")
    return replace(format, write_options={"figure": figure})
