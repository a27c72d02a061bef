import os
from collections import Counter
from functools import partial
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.conditions import condition_options
from rsttools.cli.input_output import Input, Output
from rsttools.cli.missing_trees import parsing_if_none_has_a_tree
from rsttools.cli.streams import for_each_document, run_filter, run_parts
from rsttools.core.document import Document
from rsttools.formats.catalog import OUTPUT_FORMATS
from rsttools.formats.folders import STDIN
from rsttools.pipeline import Pipeline
from rsttools.query.search import RelationSearch
from rsttools.render.spreadsheet import Rows, Table
from rsttools.render.tables import MATCH_COLUMNS, concordance, match_row
from rsttools.runtime.tokens_for_formats import token_adder

_CONCORDANCE_WIDTH = 100
# A spreadsheet's cell holds 32,767 UTF-16 units, and a character may take two.
_CSV_WIDTH = 16_000


@command("rst-grep")
@click.argument("label")
@options.filtering(["concordance", *OUTPUT_FORMATS], default="concordance", in_place=False)
@condition_options
@options.labels
@click.option("-c", "--count", is_flag=True, help="Print only the number of matches.")
@click.option(
    "--width",
    metavar="N",
    type=click.IntRange(min=0),
    help=f"Shorten each side to N characters; 0 never does. Default: {_CONCORDANCE_WIDTH}, and {_CSV_WIDTH:,} in csv.",
)
@options.modelling
def main(
    source: Input, output: Output, pipeline: Pipeline, label: str, count: bool, width: int | None, **conditions: Any
) -> int:
    """Find relations. LABEL is a shell pattern in any case, or several parted by commas; '*' matches all.

    If no document has a tree, they are parsed first. An option that is repeated takes any of its patterns.
    --to csv gives a row a match, and a tree format gives each match as a tree.

    \b
        rst-grep 'adversative-*' --satellite '(?i)^although' trees/
        rst-grep -c 'causal-*' --level inter-sentence essay.docx
    """
    if list(source.paths) == [STDIN] and any(character in label for character in "./") and os.path.exists(label):
        raise click.UsageError(f"{label} is a file or folder; put a LABEL before it, such as '*'")
    format = output.format.name
    if count and (output.folder or format != "concordance"):
        raise click.UsageError("--count prints one number, so it takes neither --to nor -o")
    with options.usage_errors():
        search = RelationSearch(label, **conditions)
    if width is None:
        width = _CSV_WIDTH if format == "csv" else _CONCORDANCE_WIDTH
    parse = parsing_if_none_has_a_tree(pipeline, source, output)

    def rows(document: Document) -> Rows:
        return Rows((match_row(match, width) for match in search.matches(document)), document.meta)

    if count:
        found: Counter[str] = Counter()
        status = for_each_document(source, lambda d: found.update(m.label for m in search.matches(d)), analyse=parse)
        click.echo(found.total())
    elif format == "concordance":
        lines = partial(concordance, width=width, with_signals=search.signal is not None and not search.unmarked)
        status = run_filter(source, output.showing("tsv", lambda: lines), search.matches, parse)
    elif format == "csv":
        status = run_filter(source, output.showing("csv", partial(Table, MATCH_COLUMNS)), rows, parse)
    else:
        with_tokens = token_adder(output.format)
        status = run_parts(source, output, lambda d: (with_tokens(m.excerpt()) for m in search.matches(d)), parse)
    search.warn()
    return status
