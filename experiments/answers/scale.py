"""The query commands on a long stream and on a deep tree, and the time of counting beside that of converting."""

import os
import tempfile
from functools import partial
from pathlib import Path

import click

from experiments.speed.timing import Cost, cost_of, publish, typical
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.errors import DataError

COMMANDS = (
    "rst-convert --to csv",
    "rst-grep *",
    "rst-stats",
    "rst-prune --share 0.5",
    "rst-chunk",
)
# Memory is level if a long stream takes no more than this many times what one copy does.
_LEVEL = 1.25


def deep_tree(depth: int) -> str:
    """In brackets: each EDU has all that follows it for a satellite."""
    nuclei = "".join(f"(NS:elaboration (EDU Step {number} follows.) " for number in range(depth))
    return f"{nuclei}(EDU That is all.){')' * depth}\n"


def cpu_cost(line: str, path: Path) -> Cost:
    """Each command is one thread, so its CPU time is what it takes on an idle machine."""
    before = os.times()
    cost = cost_of(*line.split(), path)
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return cost._replace(seconds=spent)


def _shown(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s, {cost.megabytes} MB"


@command("scale")
@click.argument("dev", type=Path)
@click.argument("train", type=Path)
@click.argument("page", type=Path)
@click.option("--copies", default=100)
@click.option("--depth", default=20_000)
@click.option("--runs", default=3)
def main(dev: Path, train: Path, page: Path, copies: int, depth: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        once, many, deep = (Path(folder, name) for name in ("once.dis", "many.dis", "deep.brackets"))
        stream = api.write(api.read(dev), once)
        with many.open("w", encoding="utf-8") as file:
            file.writelines([stream] * copies)
        deep.write_text(deep_tree(depth))
        costs = {line: [cpu_cost(line, path) for path in (once, many, deep)] for line in COMMANDS}
    counting, converting = (
        typical(partial(cpu_cost, line, train), runs) for line in ("rst-stats", "rst-convert --to dis")
    )
    rows = [["`{}`".format(line.replace("*", "'*'")), *map(_shown, row)] for line, row in costs.items()]
    fact = f"over GUM train, `rst-stats` takes {counting.seconds:.1f} s"
    fact += f" and `rst-convert --to dis` {converting.seconds:.1f} s (medians of {runs})"
    if (tagged := train.with_name("conllu")).is_dir():
        compared = cpu_cost("rst-stats --by genre --compare", tagged)
        fact += f"; from its CoNLL-U, `rst-stats --by genre --compare` takes {_shown(compared)}"
    publish(page, "scale", ["Command", "GUM dev", f"{copies} copies", f"A tree {depth:,} deep"], rows, 1, fact)
    del costs["rst-stats"]  # It keeps each document's counts.
    if grown := [line for line, (one, long, _) in costs.items() if long.megabytes > _LEVEL * one.megabytes]:
        raise DataError(f"memory grew over the stream in {', '.join(grown)}")
    if counting.seconds > 2 * converting.seconds:
        raise DataError("rst-stats took more than twice as long as rst-convert")


if __name__ == "__main__":
    main()
