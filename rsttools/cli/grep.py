import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import click

from rsttools import api
from rsttools.cli import options
from rsttools.cli.answers import Lines, LineWriter, Parts, Tally
from rsttools.cli.command import command
from rsttools.cli.destinations import Destination
from rsttools.cli.streams import destination_for, run_filter
from rsttools.core.document import Document
from rsttools.formats.reading import STDIN
from rsttools.formats.registry import FORMATS, OUTPUT_FORMATS
from rsttools.query.layout import LEVELS
from rsttools.query.search import MATCH_COLUMNS, Search
from rsttools.render.edu_table import Table

_CONCORDANCE_WIDTH = 100
# A spreadsheet's cell holds 32,767 UTF-16 units, and a character may take two.
_CSV_WIDTH = 16_000
_PROBABILITY = click.FloatRange(0, 1)


@command("rst-grep")
@click.argument("label")
@options.filtering(["concordance", *OUTPUT_FORMATS], default="concordance", in_place=False)
@click.option("--nucleus", metavar="RE", help="A regular expression to find in the nucleus, or in either of two.")
@click.option("--satellite", metavar="RE", help="A regular expression to find in the satellite.")
@click.option("--text", metavar="RE", help="A regular expression to find on either side.")
@click.option("--level", type=click.Choice(LEVELS), multiple=True, help="How far the relation spans; may be repeated.")
@click.option("--under", metavar="LABEL", help="Only relations that lie, at any depth, under one with this label.")
@click.option("--signal", metavar="PATTERN", help="Only relations with such a signal: its words, type or subtype.")
@click.option("--unmarked", is_flag=True, help="Only relations with no signal; with --signal, with no such signal.")
@click.option("--min-probability", metavar="P", type=_PROBABILITY, help="Needs rst-parse --to json.")
@click.option("--max-probability", metavar="P", type=_PROBABILITY, help="Needs rst-parse --to json.")
@options.labels
@click.option("-c", "--count", is_flag=True, help="Print only the number of matches.")
@click.option(
    "--width",
    metavar="N",
    type=click.IntRange(min=0),
    help=f"Shorten each side to N characters; 0 never does. Default: {_CONCORDANCE_WIDTH}, and {_CSV_WIDTH:,} in csv.",
)
def main(label: str, count: bool, width: int | None, **stream: Any) -> int:
    """Find relations. LABEL is a shell pattern in any case, or several parted by commas; '*' matches all.

    --to csv gives a row a match, and a tree format gives each match as a tree.

    \b
        rst-grep 'adversative-*' --satellite '(?i)^although' trees/
        rst-grep -c 'causal-*' --level inter-sentence parsed.json
    """
    if not stream["inputs"] and any(character in label for character in "./") and os.path.exists(label):
        raise click.UsageError(f"{label} is a file or folder; put a LABEL before it, such as '*'")
    if count and (stream["output"] or stream["to_format"] != "concordance"):
        raise click.UsageError("--count prints one number, so it takes neither --to nor -o")
    conditions = ("nucleus", "satellite", "text", "level", "under", "min_probability", "max_probability", "labels")
    with options.usage_errors():
        search = Search(label, **{name: stream.pop(name) for name in (*conditions, "signal", "unmarked")})
    found: Counter[str] = Counter()
    counter = Tally(lambda document: found.update(match.label for match in search.matches(document)))
    destination = counter if count else _destination(search, width, stream)
    status = run_filter(lambda document: document, destination=destination, **stream)
    if count:
        click.echo(found.total())
    search.warn()
    return status


def _destination(search: Search, width: int | None, stream: dict[str, Any]) -> Destination:
    to_format, inputs, output = stream["to_format"], stream["inputs"] or [STDIN], stream["output"]
    if width is None:
        width = _CSV_WIDTH if to_format == "csv" else _CONCORDANCE_WIDTH

    def concordance(document: Document) -> Iterator[str]:
        with_signals = search.signal is not None and not search.unmarked
        return (match.concordance_line(width, with_signals) for match in search.matches(document))

    def new_table() -> LineWriter:
        table = Table(MATCH_COLUMNS)
        return lambda document: table.lines((match.row(width) for match in search.matches(document)), document.meta)

    def trees(document: Document) -> Iterator[Document]:
        excerpts = (match.excerpt() for match in search.matches(document))
        return (api.with_tokens_for(FORMATS[to_format], excerpt, pipeline) for excerpt in excerpts)

    pipeline = cache(api.load)
    if to_format == "concordance":
        return Lines(lambda: concordance, "tsv", inputs, output)
    if to_format == "csv":
        return Lines(new_table, "csv", inputs, output)
    return Parts(trees, destination_for(FORMATS[to_format], inputs, output, in_place=False), stream["skip_existing"])
