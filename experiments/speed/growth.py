"""How time and memory grow with a document's length and with a stream's, and what `rst-serve` saves a shell loop."""

import re
import tempfile
from functools import partial
from pathlib import Path

import click

from experiments.speed.timing import Cost, cost_of, publish, typical_cost
from rsttools import api
from rsttools.cli.command import command

_LOOP = 'for text in "$1"/*; do rst-seg --model "$0" "$text" | rst-parse --model "$0" || exit; done'


def _first_words(text: str, count: int) -> str:
    return text[: list(re.finditer(r"\S+", text))[count - 1].end()]


def _row(title: str, cost: Cost, base: Cost) -> list[object]:
    return [title, cost.seconds, cost.seconds / base.seconds, cost.megabytes]


@command("limits-growth")
@click.argument("texts", type=Path)
@click.argument("prose", type=Path)
@click.argument("page", type=Path)
@click.option("--model", required=True)
@click.option("--words", default=5000)
@click.option("--runs", default=3)
def main(texts: Path, prose: Path, page: Path, model: str, words: int, runs: int) -> None:
    """TEXTS is a folder for the shell loop. PROSE is another, which makes the streams and the long documents."""
    parse = ["rst-parse", "--model", model]
    cost = partial(typical_cost, runs)
    joined = "\n\n".join(document.text for document in api.read(prose))
    # No document repeats, as a repeat could hide a cache that grows.
    files = sorted(prose.iterdir())
    files = files[: len(files) // 10 * 10]
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.txt"), Path(folder, "long.txt")
        short.write_text(_first_words(joined, words), "utf-8")
        long.write_text(_first_words(joined, 10 * words), "utf-8")
        cost_of(*parse, short)
        one, few, batch = cost(*parse, short), cost(*parse, *files[::10]), cost(*parse, texts)
        rows = [
            _row(f"One document of {words:,} words", one, one),
            _row("Ten times as long", cost(*parse, long), one),
            _row(f"A stream of {len(files) // 10} documents", few, few),
            _row("Ten times as many", cost(*parse, *files), few),
            _row("A folder, in one run", batch, batch),
            _row("A pipeline a file, under `rst-serve`", cost("rst-serve", "sh", "-c", _LOOP, model, texts), batch),
        ]
    publish(page, f"limits-{model}", [f"`{model}`", "Seconds", "Ratio", "Peak MB"], rows, runs)


if __name__ == "__main__":
    main()
