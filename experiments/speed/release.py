"""This version's speed beside the last release's, on the same jobs in one run."""

import json
import shlex
import sys
import tempfile
from pathlib import Path

import click

from experiments.speed.timing import PARAGRAPH, Cost, cost_of_pipe, median_cost, publish
from rsttools import api
from rsttools.cli.command import command

_GERMAN = "Die Fähre fährt wieder, obwohl ein Motor noch ausfällt. Steigen Sie am Markt ein, bis er repariert ist."
# Start-up is short, and so is easily disturbed.
_RUNS_OF_A_SHORT_JOB = 9

_SHORT_JOBS = {
    "One paragraph": [
        "rst-seg {paragraph} | rst-parse",
        "rst-parse {paragraph}",
        "rst-seg --model en-fast {paragraph} | rst-parse",
        "rst-seg --model en-large {paragraph} | rst-parse",
        "rst-seg --lang de {german} | rst-parse",
        "rst-tok {paragraph}",
    ]
}
_LONG_JOBS = {
    "Raw texts": [
        "rst-seg {texts} | rst-parse",
        "rst-parse --model en-fast {texts}",
        "rst-parse --model en-large {texts}",
        "rst-parse --model multi {texts}",
    ],
    "Their EDUs as records": ["rst-parse --model en-fast --to json {records}"],
    "Their trees": [
        "rst-convert --to json {trees}",
        "rst-eval {trees} {trees}",
        "rst-grep '*cause' {trees}",
        "rst-stats {trees}",
        "rst-prune --depth 1 {trees}",
        "rst-chunk {trees}",
    ],
}


def _compare(job: str, inputs: dict[str, Path], folders: list[Path], runs: int) -> list[Cost]:
    """The versions alternate, so that a machine that slows down does so for both."""
    commands = [[word.format(**inputs) for word in shlex.split(part)] for part in job.split(" | ")]

    def cost_with(folder: Path) -> Cost:
        return cost_of_pipe(*([folder / program, *arguments] for program, *arguments in commands))

    pairs = [list(map(cost_with, folders)) for _ in range(runs)]
    return list(map(median_cost, zip(*pairs, strict=True)))


def _row(title: str, job: str, old: Cost, new: Cost) -> list[object]:
    shown = " ".join(word for word in job.split() if not word.startswith("{")).replace("|", r"\|")
    row: list[object] = [title, f"`{shown}`"]
    for before, now in ((old.seconds, new.seconds), (old.cpu_seconds, new.cpu_seconds)):
        row += [f"{before:.2f} → {now:.2f}", f"{before / now:.2f}"]
    return [*row, f"{old.megabytes} → {new.megabytes}"]


@command("bench-release")
@click.argument("texts", type=Path)
@click.argument("trees", type=Path)
@click.argument("release", type=Path)
@click.argument("page", type=Path)
@click.option("--runs", default=3)
def main(texts: Path, trees: Path, release: Path, page: Path, runs: int) -> None:
    """TREES are those of the TEXTS. RELEASE is the folder of the last release's commands."""
    folders = [release.absolute(), Path(sys.executable).parent]
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as temporary:
        inputs = {"texts": texts, "trees": trees}
        records = "".join(json.dumps({"text": edu}) + "\n" for tree in api.read(trees) for edu in tree.edus)
        for name, content in {"paragraph.txt": PARAGRAPH, "german.txt": _GERMAN, "records.jsonl": records}.items():
            inputs[Path(name).stem] = Path(temporary, name)
            Path(temporary, name).write_text(content, "utf-8")
        # The short jobs come first, and use every model, so that the caches are filled.
        for jobs, count in ((_SHORT_JOBS, _RUNS_OF_A_SHORT_JOB), (_LONG_JOBS, runs)):
            for title, group in jobs.items():
                rows += (_row(title, job, *_compare(job, inputs, folders, count)) for job in group)
    header = ["Input", "Command", "Seconds", "Times as fast", "CPU seconds", "Times as fast", "Peak MB"]
    publish(page, "bench-release", header, rows, runs, f"{_RUNS_OF_A_SHORT_JOB} runs of the paragraph")


if __name__ == "__main__":
    main()
