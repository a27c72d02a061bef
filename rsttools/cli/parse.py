from typing import Any, get_args

import click

from rsttools import api
from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.streams import STDOUT_DESCRIPTOR, input_descriptors, run_filter
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.decoding.block_constraints import Kept
from rsttools.formats.registry import OUTPUT_FORMATS
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.parse_options import DecoderName, ParseOptions, Units
from rsttools.serving.pipe import Output, answering_writers


@command("rst-parse")
@options.filtering(OUTPUT_FORMATS, default="dis")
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
    type=click.Path(readable=False),
    help="The same documents as they were written, for the paragraphs that rs3 cannot hold. They pair by id.",
)
@click.option("--signals", is_flag=True, help="Add signals and secondary edges, and write rs4, as rst-signal does.")
@tree_options.nary
@tree_options.relations
@tree_options.drawing
def main(
    model: str | None,
    language: str | None,
    tokenizer: str | None,
    device: str,
    precision: str,
    threads: int | None,
    decoder: DecoderName | None,
    beam: int | None,
    units: Units,
    keep: tuple[Kept, ...],
    keep_structure: bool,
    texts: str | None,
    signals: bool,
    nary: bool,
    relations: str | None,
    **stream: Any,
) -> int:
    """Build each document's RST tree. Your own EDUs are kept; text without them is segmented first.

    \b
        rst-parse doc.txt > out.dis
        rst-seg corpus/*.txt | rst-parse -o pred/
    """
    if signals:
        stream |= tree_options.signal_output(stream["to_format"])
    try:
        chosen = ParseOptions(decoder, beam, units, frozenset(keep), keep_structure, stream["to_format"] == "doubts")
    except ConfigError as error:
        raise click.UsageError(error.cause) from error
    converter = api.Converter(nary=nary, relations=relations)
    originals = None if texts is None else {text.id: text for text in api.read(texts, **_reading(stream))}
    # An rst-signal that reads the trees may hold the model.
    output = None if signals or stream["output"] or stream["in_place"] else Output(STDOUT_DESCRIPTOR, waits=False)
    hardware = Hardware(device, precision, threads)
    pipeline = Pipeline(model, language=language, tokenizer=tokenizer, hardware=hardware, output=output)

    def parse(document: Document) -> Document:
        if originals is not None and document.id not in originals:
            raise document.error(f"{texts} has no text with this id")
        text = None if originals is None else originals[document.id]
        return converter.convert(pipeline.parse(document, text=text, signals=signals, **vars(chosen)))

    with answering_writers(input_descriptors(stream["inputs"]), pipeline.answer_writer):
        status = run_filter(parse, pipeline.at_once, keep_structure=keep_structure, **stream)
    converter.warn()
    return status


def _reading(stream: dict[str, Any]) -> dict[str, Any]:
    return {name: stream[name] for name in ("encoding", "paragraphs", "text_field", "id_field")}
