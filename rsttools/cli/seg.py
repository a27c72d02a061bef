from typing import Any

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware

_STDOUT = 1


@command("rst-seg")
@options.filtering(["conllu", "tok", "edus", "json"], default="conllu")
@options.modelling
def main(
    model: str | None,
    language: str | None,
    tokenizer: str | None,
    device: str,
    precision: str,
    threads: int | None,
    **stream: Any,
) -> int:
    """Cut text into discourse units (EDUs). Your own tokens are kept; old boundaries are replaced.

    \b
        cat doc.txt | rst-seg | rst-parse > out.dis
        rst-seg --to edus doc.txt
    """
    hardware = Hardware(device, precision, threads)
    output = None if stream["output"] or stream["in_place"] else _STDOUT
    pipeline = Pipeline(model, language=language, tokenizer=tokenizer, hardware=hardware, output=output)
    return run_filter(pipeline.segment, pipeline.at_once, **stream)
