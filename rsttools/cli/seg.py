from functools import partial

from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.sharing import ask_next_filter
from rsttools.cli.streams import run_filter
from rsttools.pipeline import Pipeline
from rsttools.query.conversion import Converter
from rsttools.runtime import stages


@command("rst-seg")
@options.filtering(["conllu", "tok", "edus", "json", "csv", "rs3"], default="conllu")
@options.modelling
@tree_options.relations
def main(source: Input, output: Output, pipeline: Pipeline, relations: list[tuple[str, str]] | None) -> int:
    """Cut text into discourse units (EDUs). Your own tokens are kept; old boundaries are replaced.

    \b
        cat doc.txt | rst-seg | rst-parse > out.dis
        rst-seg --to edus doc.txt
    """
    if output.is_stdout:
        ask_next_filter(pipeline)
    return run_filter(
        source, output, Converter(relations=relations).convert, partial(pipeline.stream, stages.segment, live=True)
    )
