"""A row's result file: its config and, for each seed, its counts by document. It has no corpus text."""

import json
import re
from pathlib import Path
from typing import Any

import click

from rsttools.cli.command import command
from rsttools.core.files import write_atomically
from rsttools.metrics.counts import Counts, DocumentCounts

Result = dict[str, Any]


def write_result(path: Path, result: Result) -> None:
    text = json.dumps(result, indent=1, ensure_ascii=False)
    # A list of numbers on one line keeps the file short enough to read.
    write_atomically(path, re.sub(r"\[[\d\s,.\[\]-]+\]", lambda match: "".join(match[0].split()), text) + "\n")


def read_result(path: Path) -> Result:
    result: Result = json.loads(path.read_bytes())
    return result


def counts_table(documents: list[DocumentCounts]) -> Result:
    names = list(documents[0].metrics)
    return {
        "columns": ["matched", "gold", "predicted"],
        "metrics": names,
        "documents": {document.id: [list(document.metrics[name]) for name in names] for document in documents},
    }


def document_counts(result: Result) -> list[DocumentCounts]:
    """Summed over seeds, so that a document stays one unit of the significance test."""
    tables = [run["counts"] for run in result["runs"]]
    return [
        DocumentCounts(
            id,
            {
                name: Counts.total(Counts(*table["documents"][id][index]) for table in tables)
                for index, name in enumerate(tables[0]["metrics"])
            },
        )
        for id in tables[0]["documents"]
    ]


@command("results")
@click.argument("output", type=Path)
@click.argument("seeds", type=Path, nargs=-1, required=True)
def main(output: Path, seeds: tuple[Path, ...]) -> None:
    """Join the result files of one row's seeds."""
    results = [read_result(path) for path in seeds]
    write_result(output, results[0] | {"runs": [run for result in results for run in result["runs"]]})


if __name__ == "__main__":
    main()
