from typing import Any

from rsttools import api
from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.streams import STDOUT_DESCRIPTOR, run_filter
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware


@command("rst-seg")
@options.filtering(["conllu", "tok", "edus", "json", "csv", "rs3"], default="conllu")
@options.modelling
@tree_options.relations
def main(
    model: str | None,
    language: str | None,
    tokenizer: str | None,
    device: str,
    precision: str,
    threads: int | None,
    relations: str | None,
    **stream: Any,
) -> int:
    """Cut text into discourse units (EDUs). Your own tokens are kept; old boundaries are replaced.

    \b
        cat doc.txt | rst-seg | rst-parse > out.dis
        rst-seg --to edus doc.txt
    """
    converter = api.Converter(relations=relations)
    hardware = Hardware(device, precision, threads)
    output = None if stream["output"] or stream["in_place"] else STDOUT_DESCRIPTOR
    pipeline = Pipeline(model, language=language, tokenizer=tokenizer, hardware=hardware, output=output)
    return run_filter(lambda document: converter.convert(pipeline.segment(document)), pipeline.at_once, **stream)
