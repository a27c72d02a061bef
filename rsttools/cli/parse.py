from dataclasses import replace
from functools import partial
from typing import Any, get_args

import click

from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.sharing import ask_next_filter, working_for_earlier_filters
from rsttools.cli.streams import run_filter
from rsttools.core.document import Document
from rsttools.core.errors import DataError, raised
from rsttools.decoding.constraints import Kept
from rsttools.formats.catalog import OUTPUT_FORMATS
from rsttools.formats.reading import read_strictly
from rsttools.pipeline import Pipeline, as_written
from rsttools.query.conversion import Converter
from rsttools.runtime import stages
from rsttools.runtime.stages import DecoderName, ParseOptions, Units


@command("rst-parse")
@options.filtering(OUTPUT_FORMATS, default="dis", draws=True)
@options.modelling
@click.option(
    "--decoder",
    type=click.Choice(get_args(DecoderName)),
    help="How to search: expected finds the tree with the most expected right nodes. Default: the model's.",
)
@click.option("--beam", metavar="K", type=click.IntRange(min=1), help="Search with a beam this wide; 1 is greedy.")
@click.option(
    "--units", type=click.Choice(get_args(Units)), default="edu", show_default=True, help="The tree's leaves."
)
@click.option("--keep", type=click.Choice(get_args(Kept)), multiple=True, help="Make each of these a subtree.")
@click.option("--keep-structure", is_flag=True, help="Keep the input's subtrees and relations, and attach the rest.")
@click.option(
    "--text",
    "texts",
    metavar="FILE|DIR",
    multiple=True,
    type=click.Path(readable=False),
    help="The same documents as they were written, for the paragraphs that rs3 cannot hold. They pair by id.",
)
@click.option("--signals", is_flag=True, help="Add signals and secondary edges, and write rs4, as rst-signal does.")
@tree_options.nary
@tree_options.relations
def main(
    source: Input,
    output: Output,
    pipeline: Pipeline,
    keep: tuple[Kept, ...],
    texts: tuple[str, ...],
    nary: bool,
    relations: list[tuple[str, str]] | None,
    **parsing: Any,
) -> int:
    """Build each document's RST tree. Your own EDUs are kept; text without them is segmented first.

    \b
        rst-parse doc.txt > out.dis
        rst-seg corpus/*.txt | rst-parse -o pred/
    """
    with options.usage_errors():
        chosen = ParseOptions(keep=frozenset(keep), doubts=output.format.name == "doubts", **parsing)
    if chosen.signals:
        output = tree_options.for_signals(output)
    originals = {
        text.id: text for text in read_strictly(texts, replace(source.options, format=None, meta=(), exclude=()))
    }
    source = replace(source, options=replace(source.options, keep_structure=chosen.keep_structure))
    converter = Converter(nary=nary, relations=relations)

    def with_text(item: Document | DataError) -> Document | DataError:
        try:
            document = raised(item)
            if texts and document.id not in originals:
                raise document.error(f"{' or '.join(texts)} has no text with this id")
            return as_written(document, originals.get(document.id))
        except DataError as error:
            return error

    # An rst-signal that reads the trees may hold the model.
    if output.is_stdout and not chosen.signals:
        ask_next_filter(pipeline)
    with working_for_earlier_filters(pipeline, source, ["segmenter"]):
        stage = partial(stages.parse, options=chosen)
        status = run_filter(
            source, output, converter.convert, lambda items: pipeline.stream(stage, map(with_text, items), live=True)
        )
    converter.warn()
    return status
