from functools import cache
from typing import Any

import click

from rsttools import api
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter
from rsttools.formats.registry import FORMATS, OUTPUT_FORMATS
from rsttools.query.pruning import Pruning


@command("rst-prune")
@options.filtering(OUTPUT_FORMATS, default="dis")
@click.option("--words", metavar="N", type=click.IntRange(min=1), help="Keep at most N words of each document.")
@click.option("--share", metavar="X", type=float, help="Keep at most this share of its words, such as 0.3.")
@click.option(
    "--depth", metavar="N", type=click.IntRange(min=0), help="Keep the EDUs that lie in at most N satellites."
)
@click.option("--drop", metavar="LABEL", multiple=True, help="Drop these relations: a shell pattern; may be repeated.")
def main(words: int | None, share: float | None, depth: int | None, drop: tuple[str, ...], **stream: Any) -> int:
    """Keep the most central EDUs of each tree. Limits may be combined.

    No satellite is kept without its nucleus, and a same-unit stays or goes whole.

    \b
        rst-prune --words 100 --to text report.dis
        rst-prune --drop 'elaboration-*' -o short/ trees/
    """
    if words is None and share is None and depth is None and not drop:
        raise click.UsageError("give --words, --share, --depth or --drop")
    with options.usage_errors():
        pruning = Pruning(words=words, share=share, depth=depth, drop=drop)
    format, pipeline = FORMATS[stream["to_format"]], cache(api.load)
    status = run_filter(lambda document: api.with_tokens_for(format, pruning.prune(document), pipeline), **stream)
    pruning.warn()
    return status
