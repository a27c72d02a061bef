from functools import partial
from typing import Any, Literal

import click

from rsttools import api
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter
from rsttools.formats.reading import STDIN
from rsttools.formats.registry import OUTPUT_FORMATS
from rsttools.runtime.serving.pipe import answering_writers

_STDIN_DESCRIPTOR = 0


@command("rst-parse")
@options.filtering(OUTPUT_FORMATS, default="dis")
@options.modelling
@click.option(
    "--beam", metavar="K", type=click.IntRange(min=1), help="Search with a beam; 1 is greedy. Default: the model's."
)
@click.option(
    "--units", type=click.Choice(["edu", "sentence"]), default="edu", show_default=True, help="The tree's leaves."
)
def main(
    model: str | None,
    language: str | None,
    tokenizer: str | None,
    device: str,
    precision: str,
    threads: int | None,
    beam: int | None,
    units: Literal["edu", "sentence"],
    **stream: Any,
) -> int:
    """Build each document's RST tree. Your own EDUs are kept; text without them is segmented first.

    \b
        rst-parse doc.txt > out.dis
        rst-seg corpus/*.txt | rst-parse -o pred/
    """
    pipeline = api.load(
        model, language=language, tokenizer=tokenizer, device=device, precision=precision, threads=threads
    )
    inputs = [_STDIN_DESCRIPTOR if name == STDIN else name for name in stream["inputs"] or [STDIN]]
    with answering_writers(inputs, pipeline.answer_writer):
        return run_filter(partial(pipeline.parse, beam=beam, units=units), pipeline.at_once, **stream)
