"""How much processor time signals add to parsing, on one core, once the model has loaded."""

import time
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command

_MODELS = ("en-fast", "en", "en-large")
_EVERY_NTH_TEXT = 4


def added_share(model: str, texts: list[str]) -> float:
    """Each text is parsed both ways in turn, so that a change in the machine's load touches both alike."""
    pipeline = api.load(model, device="cpu", threads=1)
    pipeline.signal("It loads, because it is used.")
    seconds = {False: 0.0, True: 0.0}
    for number, text in enumerate(texts):
        # The second pass over a text finds its words in caches, so the two take turns to go first.
        for signals in sorted(seconds, reverse=number % 2 == 0):
            started = time.process_time()
            api.write(pipeline.parse(text, signals=signals), format="json")
            seconds[signals] += time.process_time() - started
    return seconds[True] / seconds[False] - 1


@command("signal-cost")
@click.argument("texts", type=Path)
@click.argument("page", type=Path)
def main(texts: Path, page: Path) -> None:
    chosen = [document.text for document in api.read(texts)][::_EVERY_NTH_TEXT]
    row = ["Time added", *(f"{added_share(model, chosen):.0%}" for model in _MODELS)]
    table = markdown.table(["", *(f"`{model}`" for model in _MODELS)], [row])
    markdown.fill(page, {"cost": table})
    click.echo(table)


if __name__ == "__main__":
    main()
