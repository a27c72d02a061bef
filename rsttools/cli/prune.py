from functools import partial
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.streams import run_filter
from rsttools.core.document import Document
from rsttools.formats.catalog import OUTPUT_FORMATS
from rsttools.pipeline import Pipeline
from rsttools.query.pruning import Pruning, text_with_gaps
from rsttools.runtime.tokens_for_formats import token_adder


@command("rst-prune")
@options.filtering(OUTPUT_FORMATS, default="dis")
@click.option("--words", metavar="N", type=click.IntRange(min=1), help="Keep at most N words of each document.")
@click.option("--share", metavar="X", type=float, help="Keep at most this share of its words, such as 0.3.")
@click.option(
    "--depth", metavar="N", type=click.IntRange(min=0), help="Keep the EDUs that lie in at most N satellites."
)
@click.option("--drop", metavar="LABEL", multiple=True, help="Drop these relations: a shell pattern; may be repeated.")
@options.modelling
def main(source: Input, output: Output, pipeline: Pipeline, **limits: Any) -> int:
    """Keep the most central EDUs of each tree. Limits may be combined.

    A document that has no tree is parsed first. No satellite is kept without its nucleus, and what is kept
    keeps its conditions and attributions, unless --drop names them.

    \b
        rst-prune --words 100 --to text report.docx
        rst-prune --drop 'elaboration-*' -o short/ trees/
    """
    if all(limit in (None, ()) for limit in limits.values()):
        raise click.UsageError("give --words, --share, --depth or --drop")
    with options.usage_errors():
        pruning = Pruning(**limits)
    with_tokens = token_adder(output.format)

    def pruned(document: Document) -> Document:
        if output.format.name == "text":
            return Document(document.id, text_with_gaps(document, pruning.kept_edus(document)), origin=document.origin)
        return with_tokens(pruning.prune(document))

    status = run_filter(source, output, pruned, partial(pipeline.parse_missing, live=True))
    pruning.warn()
    return status
