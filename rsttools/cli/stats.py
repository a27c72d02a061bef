from pathlib import Path
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.answers import Tally
from rsttools.cli.command import command
from rsttools.cli.destinations import refuse_to_replace
from rsttools.cli.streams import run_filter
from rsttools.core.files import write_atomically
from rsttools.formats.folders import STDIN
from rsttools.query.statistics import SUBJECTS, Statistics
from rsttools.render.statistics import WRITERS, check_plot_name, save_plot


@command("rst-stats")
@options.inputs
@click.option("--of", type=click.Choice(SUBJECTS), default="relations", show_default=True, help="What to count.")
@click.option("--by", metavar="document|level|KEY", help="Group by document, by level, or by a metadata key.")
@click.option("--only", metavar="LABEL", help="Show only these labels: a shell pattern, or several parted by commas.")
@options.labels
@click.option("--to", "to_format", type=click.Choice(list(WRITERS)), default="table", show_default=True)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the figures to one file here, such as relations.csv.",
)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Also draw them, as .svg, .png or .pdf.")
def main(
    of: str, by: str | None, only: str | None, labels: str, output: Path | None, plot: Path | None, **stream: Any
) -> int:
    """Count relations, nuclearity, depths, EDU lengths or signals, with 95% intervals over documents.

    \b
        rst-stats trees/
        rst-stats --by genre --only 'adversative-*' --plot genres.svg parsed.json
    """
    inputs, to_format = stream["inputs"] or [STDIN], stream["to_format"]
    path = output and output / f"{of}.{'txt' if to_format == 'table' else to_format}"
    with options.usage_errors():
        statistics = Statistics(of, by, only=only, labels=labels)
        if plot:
            check_plot_name(plot)
    for file, option in ((path, "-o"), (plot, "--plot")):
        if file:
            refuse_to_replace(file, inputs, option)

    status = run_filter(lambda document: document, destination=Tally(statistics.add), output=None, **stream)
    report = statistics.report()
    if not report["groups"]:
        return status
    if path:
        write_atomically(path, WRITERS[to_format](report))
    else:
        click.echo(WRITERS[to_format](report).encode(), nl=False)
    if plot:
        save_plot(report, plot)
    return status
