from functools import partial

import click

from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.sharing import working_for_earlier_filters
from rsttools.cli.streams import run_filter
from rsttools.pipeline import Pipeline
from rsttools.query.conversion import Converter
from rsttools.runtime import stages
from rsttools.runtime.signalling import LIKELY


@command("rst-signal")
@options.filtering(tree_options.SIGNAL_FORMATS, default="rs4", draws=True, shown="rs4, or json for a stream")
@options.modelling
@click.option(
    "--min-edge-probability",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=LIKELY,
    show_default=True,
    help="Write only the secondary edges that are at least this probable.",
)
@tree_options.nary
@tree_options.relations
def main(
    source: Input,
    output: Output,
    pipeline: Pipeline,
    min_edge_probability: float,
    nary: bool,
    relations: list[tuple[str, str]] | None,
) -> int:
    """Find the words that signal each relation, and secondary edges. Trees are kept; old signals are replaced.

    \b
        rst-signal doc.txt > doc.rs4
        rst-seg doc.txt | rst-parse --to json | rst-signal --to tree
        rst-signal annotated/*.rs3 -o signalled/
    """
    converter, output = Converter(nary=nary, relations=relations), tree_options.for_signals(output)
    with working_for_earlier_filters(pipeline, source, ["segmenter", "parser"]):
        status = run_filter(
            source,
            output,
            converter.convert,
            partial(pipeline.stream, partial(stages.signal, min_edge_probability=min_edge_probability), live=True),
        )
    converter.warn()
    return status
