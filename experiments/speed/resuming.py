"""What one shard in twenty and a rerun with nothing to do cost, beside parsing a whole folder of PDFs."""

import resource
import shutil
import tempfile
from pathlib import Path

import click

from experiments import markdown
from experiments.speed.timing import cost_of

_SHARDS = 20


def _processor_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost_of(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@click.command()
@click.argument("papers", type=click.Path(exists=True, path_type=Path))
@click.argument("page", type=click.Path(path_type=Path))
@click.option("--model", required=True)
def main(papers: Path, page: Path, model: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        texts, trees = Path(scratch, "texts"), Path(scratch, "trees")
        texts.mkdir()
        for number, path in enumerate(sorted(papers.rglob("*.pdf"))):
            shutil.copyfile(path, texts / f"{number}.pdf")
        parse = "rst-parse", "--quiet", "--threads", 1, "--model", model, "--to", "json", "--skip-existing", texts
        seconds = {
            f"All {len(list(texts.iterdir()))} files": (whole := _processor_seconds(*parse, "-o", trees)),
            f"Shard 1 of {_SHARDS}": _processor_seconds(
                *parse, "-o", Path(scratch, "shard"), "--shard", f"1/{_SHARDS}"
            ),
            "A rerun with nothing to do": _processor_seconds(*parse, "-o", trees),
        }
    rows = [(job, cost, f"{cost / whole:.0%}") for job, cost in seconds.items()]
    table = markdown.table(["Job", "Processor seconds", "Share"], rows)
    markdown.fill(page, {"resuming": table})
    click.echo(table)


if __name__ == "__main__":
    main()
