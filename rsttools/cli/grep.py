import os
from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.conditions import condition_options
from rsttools.cli.ends import Input, Output
from rsttools.cli.streams import for_each_document, run_filter, run_parts
from rsttools.core.document import Document
from rsttools.formats.catalog import OUTPUT_FORMATS
from rsttools.formats.folders import STDIN
from rsttools.formats.views import table_writer
from rsttools.query.search import RelationSearch
from rsttools.render.matches import MATCH_COLUMNS, concordance_line, match_row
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
def main(source: Input, output: Output, label: str, count: bool, width: int | None, **conditions: Any) -> int:
    """Find relations. LABEL is a shell pattern in any case, or several parted by commas; '*' matches all.

    An option that is repeated takes any of its patterns.
    --to csv gives a row a match, and a tree format gives each match as a tree.

    \b
        rst-grep 'adversative-*' --satellite '(?i)^although' trees/
        rst-grep -c 'causal-*' --level inter-sentence parsed.json
    """
    if list(source.paths) == [STDIN] and any(character in label for character in "./") and os.path.exists(label):
        raise click.UsageError(f"{label} is a file or folder; put a LABEL before it, such as '*'")
    if count and (output.folder or output.format.name != "concordance"):
        raise click.UsageError("--count prints one number, so it takes neither --to nor -o")
    with options.usage_errors():
        search = RelationSearch(label, **conditions)
    if count:
        found: Counter[str] = Counter()
        status = for_each_document(source, lambda document: found.update(m.label for m in search.matches(document)))
        click.echo(found.total())
    elif output.format.name == "concordance":
        write = _concordance(search, _CONCORDANCE_WIDTH if width is None else width)
        status = run_filter(source, output.showing("tsv", lambda: write))
    elif output.format.name == "csv":
        status = run_filter(source, output.showing("csv", _table(search, _CSV_WIDTH if width is None else width)))
    else:
        with_tokens = token_adder(output.format)
        status = run_parts(source, output, lambda d: (with_tokens(match.excerpt()) for match in search.matches(d)))
    search.warn()
    return status


def _concordance(search: RelationSearch, width: int) -> Callable[[Document], str]:
    with_signals = search.signal is not None and not search.unmarked

    def write(document: Document) -> str:
        return "".join(concordance_line(match, width, with_signals) for match in search.matches(document))

    return write


def _table(search: RelationSearch, width: int) -> Callable[[], Callable[[Document], str]]:
    return table_writer(MATCH_COLUMNS, lambda document: (match_row(m, width) for m in search.matches(document)))
