from functools import cache
from typing import Any

import click

from rsttools import api
from rsttools.cli import options, tree_options
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter
from rsttools.formats.registry import FORMATS, OUTPUT_FORMATS


@command("rst-convert")
@options.filtering(OUTPUT_FORMATS, default=None)
@click.option("--binarize", is_flag=True, help="Give every node two children.")
@tree_options.nary
@options.labels
@tree_options.relations
@options.tokenizing
@tree_options.drawing
def main(
    binarize: bool,
    nary: bool,
    labels: str,
    relations: str | None,
    language: str | None,
    tokenizer: str | None,
    **stream: Any,
) -> int:
    """Convert between formats, or draw trees.

    \b
        rst-convert --to dis --binarize -o trees/ corpus/
        rst-convert --to svg out.dis > out.svg
        rst-convert --to tex --span 4-10 --width 7.7cm --bw out.dis > figure.tex
    """
    if binarize and nary:
        raise click.UsageError("--binarize and --nary undo each other, so give only one")
    format = FORMATS[stream["to_format"]]
    converter = api.Converter(format, binarize=binarize, nary=nary, labels=labels, relations=relations)
    pipeline = cache(lambda: api.load(language=language, tokenizer=tokenizer))
    status = run_filter(lambda document: api.with_tokens_for(format, converter.convert(document), pipeline), **stream)
    converter.warn()
    return status
