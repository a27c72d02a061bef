from pathlib import Path

import click

from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.core.errors import needing
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_stages


@command("rst-train")
@click.argument("config_path", metavar="CONFIG", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Override a key, such as training.epochs=2."
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write. Default: runs/<config's name>.",
)
@click.option("--resume", is_flag=True, help="Go on from the folder's checkpoint, if it has one.")
@options.force
@options.hardware
def main(
    config_path: Path,
    overrides: tuple[str, ...],
    output: Path | None,
    resume: bool,
    force: bool,
    hardware: Hardware,
) -> None:
    """Train a segmenter, a parser, both, a signal head, or a UDPipe model, from a TOML config.

    \b
        rst-train my.toml --output my-model
        rst-parse --model my-model doc.txt
    """
    stages = load_stages(config_path, overrides)
    output = output or Path("runs", config_path.stem)
    if stages[0].architecture == "udpipe":
        from rsttools.training.udpipe import train_udpipe

        train_udpipe(stages[0], output, resume, force)
    else:
        with needing("torch", "training"):
            from rsttools.training.recipe import train_recipe

        train_recipe(stages, output, resume, hardware, force)
