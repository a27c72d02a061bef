import json
from pathlib import Path
from typing import Any

import click

from rsttools import api
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.destinations import refuse_to_replace
from rsttools.formats.folders import STDIN, find_inputs, protected_files
from rsttools.metrics.evaluation import UnknownBreakdown
from rsttools.render import scores

_PATH = click.Path(allow_dash=True, readable=False)


@command("rst-eval")
@click.argument("gold", type=_PATH)
@click.argument("first", metavar="PRED", type=_PATH)
@click.argument("second", metavar="[PRED2]", type=_PATH, required=False)
@options.reading
@options.labels
@click.option("--average", type=click.Choice(["micro", "macro"]), default="micro", show_default=True)
@click.option(
    "--by",
    metavar=f"{'|'.join(scores.BREAKDOWNS)}|KEY",
    multiple=True,
    help="Add this table. KEY is a metadata key, such as genre.",
)
@click.option("--diff", is_flag=True, help="First list each boundary and relation on which the two sides differ.")
@click.option("--common", is_flag=True, help="Score only the documents that every side has annotated.")
@click.option(
    "--bootstrap", metavar="N", type=click.IntRange(min=0), default=1000, help="Resamples; 0 for none. Default: 1000."
)
@click.option("--seed", metavar="N", type=click.IntRange(min=0), default=1, help="For resampling. Default: 1.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure, unrounded.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write the trees side by side.")
@click.option(
    "--agreed",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the subtrees that both have, in rs3.",
)
@options.force
def main(
    gold: str,
    first: str,
    second: str | None,
    from_format: str | None,
    by: tuple[str, ...],
    diff: bool,
    as_json: bool,
    html: Path | None,
    **scoring: Any,
) -> None:
    """Score segmentations and trees against gold. Given two predictions, test whether they differ.

    Each is a file, a folder, or - for stdin.

    \b
        rst-eval gold/ pred/ --labels coarse --by relation
        rst-eval gold/ a/ b/
        rst-eval --diff --common annotator1/ annotator2/
    """
    paths = [first, second] if second else [first]
    if [gold, *paths].count(STDIN) > 1:
        raise click.UsageError("only one input can be stdin")
    if second and (html or diff or scoring["agreed"]):
        option = "--html" if html else "--diff" if diff else "--agreed"
        raise click.UsageError(f"{option} shows one prediction beside gold, so give only one")
    if html:
        refuse_to_replace(html, protected_files(find_inputs([gold, *paths])), "--html")
    try:
        report = api.evaluate(gold, first, second, by=by, diff=diff, html=html, format=from_format, **scoring)
    except UnknownBreakdown as error:
        raise click.UsageError(error.cause) from error
    printed = json.dumps(report, indent=1, ensure_ascii=False) if as_json else scores.text(report, by)
    click.echo(printed.encode())
