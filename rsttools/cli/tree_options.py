"""Options of the commands that write trees: their shape, the relations that they declare, and how they are drawn."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from rsttools.core.errors import ConfigError
from rsttools.formats.registry import FORMATS
from rsttools.formats.views import with_figure
from rsttools.render.figure import Figure

SIGNAL_FORMATS = ["rs4", "json", "rsd", "conllu", "csv", "tree", "html", "svg", "tex"]
"""Those that hold or show signals or secondary edges."""

nary = click.option("--nary", is_flag=True, help="Merge right-branching chains of one multinuclear relation.")

relations = click.option(
    "--relations",
    metavar="FILE",
    type=click.Path(readable=False),
    help="Declare these relations in rs3 and rs4, for an editor's menu: an .rs3 or .rel file, or a name a line.",
)


def signal_output(to_format: str) -> dict[str, str]:
    """`run_filter`'s arguments for documents with signals. By default they are rs4, which holds only one."""
    if click.get_current_context().get_parameter_source("to_format") is click.core.ParameterSource.DEFAULT:
        return {"to_format": "rs4", "stream_format": "json"}
    if to_format not in SIGNAL_FORMATS:
        raise click.UsageError(f"{to_format} has no place for signals; give --to one of {', '.join(SIGNAL_FORMATS)}")
    return {}


def drawing(function: Callable[..., int]) -> Callable[..., int]:
    """Adds the diagram's options, and hands them on as `figure`, which `run_filter` takes."""

    @click.option("--span", metavar="FIRST-LAST", help="In svg and tex, draw only these EDUs.")
    @click.option("--width", metavar="LENGTH", help="In svg and tex, fit this width: pixels, or such as 7.7cm.")
    @click.option("--numbered", is_flag=True, help="In svg and tex, number the leaves and list their text below.")
    @click.option("--black-and-white", "--bw", is_flag=True, help="In svg and tex, use no colour.")
    @wraps(function)
    def with_options(span: str | None, width: str | None, numbered: bool, black_and_white: bool, **others: Any) -> int:
        try:
            figure = Figure.from_options(span, width, numbered, black_and_white)
            with_figure(FORMATS[others["to_format"]], figure)
        except ConfigError as error:
            raise click.UsageError(error.cause) from error
        return function(figure=figure, **others)

    return with_options
