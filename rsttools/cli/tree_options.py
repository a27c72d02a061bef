"""Options of the commands that write trees: their shape, and the relations that they declare."""

from dataclasses import replace

import click

from rsttools.cli.input_output import Output
from rsttools.cli.options import is_default
from rsttools.formats.catalog import FORMATS
from rsttools.formats.trees.relation_lists import read_relation_lists

SIGNAL_FORMATS = ["rs4", "json", "rsd", "conllu", "csv", "tree", "html", "svg", "tex"]
"""Those that hold or show signals or secondary edges."""

nary = click.option("--nary", is_flag=True, help="Merge right-branching chains of one multinuclear relation.")

relations = click.option(
    "--relations",
    metavar="FILE",
    type=click.Path(readable=False),
    multiple=True,
    callback=lambda context, parameter, files: read_relation_lists(files),
    help="Declare these relations in rs3 and rs4, for an editor's menu: an .rs3 or .rel file, or a name a line.",
)


def for_signals(output: Output) -> Output:
    """By default documents with signals are rs4, which holds only one, so several on stdout are JSON."""
    if is_default("to_format"):
        return replace(output, format=FORMATS["rs4"], stream_format=FORMATS["json"])
    if (name := output.format.name) not in SIGNAL_FORMATS:
        raise click.UsageError(f"{name} has no place for signals; give --to one of {', '.join(SIGNAL_FORMATS)}")
    return output
