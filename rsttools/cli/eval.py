import json
from pathlib import Path
from typing import Literal

import click

from rsttools.cli import options
from rsttools.cli.command import command, log
from rsttools.cli.destinations import refuse_to_replace
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import write_atomically
from rsttools.core.relations import LabelMap
from rsttools.formats.conversion import labels_of
from rsttools.formats.reading import STDIN, ReadOptions, read_all
from rsttools.metrics import tables
from rsttools.metrics.pairing import Pair, Unscorable, pair_documents
from rsttools.metrics.report import Method, Report, compare, evaluate_pairs, gold_label_map

_PATH = click.Path(allow_dash=True, readable=False)


@command("rst-eval")
@click.argument("gold", type=_PATH)
@click.argument("first", metavar="PRED", type=_PATH)
@click.argument("second", metavar="[PRED2]", type=_PATH, required=False)
@options.reading
@options.labels
@click.option("--average", type=click.Choice(["micro", "macro"]), default="micro", show_default=True)
@click.option("--by", "breakdowns", type=click.Choice(list(tables.BREAKDOWNS)), multiple=True, help="Add this table.")
@click.option(
    "--bootstrap", metavar="N", type=click.IntRange(min=0), default=1000, help="Resamples; 0 for none. Default: 1000."
)
@click.option("--seed", metavar="N", type=click.IntRange(min=0), default=1, help="For resampling. Default: 1.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure, unrounded.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write the trees side by side.")
def main(
    gold: str,
    first: str,
    second: str | None,
    from_format: str | None,
    encoding: str | None,
    labels: str,
    average: Literal["micro", "macro"],
    breakdowns: tuple[str, ...],
    bootstrap: int,
    seed: int,
    as_json: bool,
    html: Path | None,
) -> None:
    """Score segmentations and trees against gold. Given two predictions, test whether they differ.

    Each is a file, a folder, or - for stdin.

    \b
        rst-eval gold/ pred/ --labels coarse --by relation
        rst-eval gold/ a/ b/
    """
    paths = [first, second] if second else [first]
    if [gold, *paths].count(STDIN) > 1:
        raise click.UsageError("only one input can be stdin")
    if html and second:
        raise click.UsageError("--html shows one prediction beside gold, so give only one")
    if html:
        refuse_to_replace(html, [gold, *paths], "--html")
    gold_documents, *predictions = _read(
        [gold, *paths], ReadOptions(format=from_format, encoding=encoding, extension_wins=STDIN in [gold, *paths])
    )
    pairings = [pair_documents(gold_documents, documents) for documents in predictions]
    table = gold_label_map(labels, pairings[0])
    _warn_of_unmapped(table, pairings)
    method = Method(average=average, draws=bootstrap, seed=seed)
    reports, counts = zip(*(evaluate_pairs(pairs, table, method) for pairs in pairings), strict=True)
    if set(breakdowns) - {"document"} and not all("parseval" in report for report in reports):
        raise DataError("that --by table needs trees on both sides, and there are only EDUs")
    if html:
        from rsttools.render.comparison import comparison_page

        write_atomically(html, comparison_page(pairings[0], table, reports[0]))

    result: Report = reports[0]
    if second:
        systems = [{"path": path, **report} for path, report in zip(paths, reports, strict=True)]
        result = {key: reports[0][key] for key in ("signature", "documents")}
        result |= {"systems": systems, "comparison": compare(counts[0], counts[1], method)}
    click.echo((json.dumps(result, indent=1, ensure_ascii=False) if as_json else _text(result, breakdowns)).encode())


def _read(paths: list[str], options: ReadOptions) -> list[list[Document]]:
    sides = [list(read_all([path], options)) for path in paths]
    if errors := [item for side in sides for item in side if isinstance(item, DataError)]:
        raise Unscorable(errors)
    return [[item for item in side if isinstance(item, Document)] for side in sides]


def _warn_of_unmapped(table: LabelMap, pairings: list[list[Pair]]) -> None:
    labels = {label for pairs in pairings for pair in pairs for document in pair for label in labels_of(document)}
    if unmapped := table.unknown(labels):
        log.warning(
            "%s has no class for these labels, which are scored as they are: %s", table.name, ", ".join(unmapped)
        )


def _text(result: Report, breakdowns: tuple[str, ...]) -> str:
    if "systems" not in result:
        parts = [tables.summary(result), *(tables.BREAKDOWNS[name](result) for name in breakdowns)]
        return "\n".join([*parts, result["signature"]])
    a, b = result["systems"]
    parts = [tables.comparison(a, b, result["comparison"])]
    parts += [
        f"{letter}\n{tables.BREAKDOWNS[name](report)}" for name in breakdowns for letter, report in (("A", a), ("B", b))
    ]
    return "\n".join([*parts, f"A: {a['path']}  {a['signature']}\nB: {b['path']}  {b['signature']}"])
