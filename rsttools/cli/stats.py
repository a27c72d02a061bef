from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.conditions import condition_options
from rsttools.cli.destinations import refuse_to_replace
from rsttools.cli.input_output import Input
from rsttools.cli.missing_trees import parsing_if_none_has_a_tree
from rsttools.cli.streams import Analyse, Item, for_each_document
from rsttools.core.document import Document
from rsttools.formats.output_files import save_report
from rsttools.formats.reading import ReadOptions
from rsttools.pipeline import Pipeline
from rsttools.query.statistics import Statistics
from rsttools.query.tallies import SUBJECTS
from rsttools.render.plots import plot, plot_format
from rsttools.render.statistics import WRITERS


@command("rst-stats")
@options.inputs
@click.option("--of", type=click.Choice(SUBJECTS), default="relations", show_default=True, help="What to count.")
@click.option(
    "--by",
    metavar="document|folder|language|level|relation|KEY",
    multiple=True,
    help="Group by one of these, or by a metadata key. Given twice, each combination is a group.",
)
@click.option("--compare", is_flag=True, help="Test each label for a difference between each two groups.")
@click.option(
    "--checked",
    metavar="DIR",
    type=click.Path(exists=True, path_type=Path),
    help="Finished trees of a random sample of the documents, which correct the figures for the parser's errors.",
)
@click.option("--wide", is_flag=True, help="Give a row a document, with its metadata, and a column a label.")
@click.option(
    "--only", metavar="LABEL", multiple=True, help="Show only these labels: shell patterns, parted by commas."
)
@condition_options
@options.labels
@options.modelling
@click.option(
    "--to", "to_format", type=click.Choice(list(WRITERS)), default="table", help="Default: table, or csv with --wide."
)
@options.output_folder("Write the figures to one file here, such as relations.csv.")
@options.force
@click.option(
    "--plot",
    "plot_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw them, as .svg, .png or .pdf.",
)
def main(
    source: Input,
    pipeline: Pipeline,
    checked: Path | None,
    to_format: str,
    folder: Path | None,
    force: bool,
    plot_path: Path | None,
    **asked: Any,
) -> int:
    """Count relations, nuclearity, depths, EDU lengths or signals, with 95% intervals over documents.

    If no document has a tree, they are parsed first.

    \b
        rst-stats trees/
        rst-stats --by folder --compare --plot differences.svg trees/
        rst-stats --by folder --compare --only '*concession' --satellite '(?i)^although' trees/
        rst-stats --by folder --compare --checked corrected/ trees/
        rst-stats --meta speakers.csv --by age --by genre parsed.json
    """
    status, sample = 0, list[Document]()
    if checked:
        status = for_each_document(Input([str(checked)], ReadOptions()), sample.append)
    with options.usage_errors():
        statistics = Statistics(checked=sample if checked else None, **asked)
        if plot_path:
            plot_format(plot_path)
    if statistics.wide and options.is_default("to_format"):
        to_format = "csv"
    kind = "-compared" if statistics.compare else "-wide" if statistics.wide else ""
    path = folder and folder / f"{statistics.of}{kind}.{'txt' if to_format == 'table' else to_format}"
    files = source.files(folder, checked)
    for file, option in ((path, "-o"), (plot_path, "--plot")):
        if file:
            refuse_to_replace(file, source.protected(files), option)

    parse = parsing_if_none_has_a_tree(pipeline, source, files=files)
    analyse = partial(_unless_segmented, parse) if statistics.of == "edus" else parse
    status = max(status, for_each_document(source, statistics.add, files, analyse))
    report = statistics.report()
    if not report["groups"]:
        return status
    content = WRITERS[to_format](report).encode()
    if path:
        save_report(path, content, force)
    else:
        click.echo(content, nl=False)
    if plot_path:
        save_report(plot_path, plot(report, statistics.groups, plot_format(plot_path)), force)
    return status


def _unless_segmented(parse: Analyse, items: Iterator[Item]) -> Iterator[Item]:
    """The lengths of EDUs need no tree."""
    for item in items:
        if isinstance(item, Document) and item.boundaries:
            yield from chain([item], items)
        else:
            yield from parse(chain([item], items))
