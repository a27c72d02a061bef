"""`en-fast` on a GPU beside the CPU: its trees, its speed, and an epoch of training. It needs only the examples."""

import random
import tempfile
import time
from pathlib import Path

import click
import torch

import rsttools
from experiments import markdown
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.pipeline import Pipeline
from rsttools.runtime.hardware import Hardware
from rsttools.training.config_file import load_stages
from rsttools.training.recipe import train_recipe

_MODEL = "en-fast"
_WORDS_A_DOCUMENT = 1000


def _long_texts(paragraphs: list[str], count: int) -> list[str]:
    """Each is another draw from the paragraphs."""
    drawing = random.Random(1)
    size = round(_WORDS_A_DOCUMENT * len(paragraphs) / _words(paragraphs))
    return ["\n\n".join(drawing.choices(paragraphs, k=size)) for _ in range(count)]


def _words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _parse(pipeline: Pipeline, texts: list[str]) -> tuple[list[Document], str]:
    """The trees, and the words a second once the model is loaded and warm."""
    list(pipeline.parse_many(texts[:16]))
    started = time.monotonic()
    parsed = list(pipeline.parse_many(texts))
    return parsed, f"{_words(texts) / (time.monotonic() - started):,.0f}"


def _train(trees: list[Document], hardware: Hardware) -> str:
    """The words a second of a whole run of one epoch, from reading the trees to saving the model."""
    with tempfile.TemporaryDirectory() as folder:
        treebank, config = Path(folder, "trees.json"), Path(folder, "config.toml")
        rsttools.write(trees, treebank)
        config.write_text(f'[training]\nstart_from = "{_MODEL}"\nepochs = 1\n')
        started = time.monotonic()
        train_recipe(load_stages(config, [f"data.train={treebank}"]), Path(folder, "model"), hardware=hardware)
    return f"{_words([tree.text for tree in trees]) / (time.monotonic() - started):,.0f}"


@command("gpu-check")
@click.argument("examples", type=Path, nargs=-1, required=True)
@click.argument("page", type=Path)
@click.option("--device", default="cuda")
@click.option("--documents", "count", default=60)
def main(examples: tuple[Path, ...], page: Path, device: str, count: int) -> None:
    texts = [text for folder in examples for text in rsttools.read(folder)]
    paragraphs = [text.text[start:end] for text in texts for start, end in text.paragraph_offsets]
    long_texts, short_texts = _long_texts(paragraphs, count), random.Random(1).choices(paragraphs, k=10 * count)
    rows, reference = [], None
    for hardware in (Hardware("cpu", "fp32"), Hardware(device, "fp32"), Hardware(device)):
        pipeline = Pipeline(_MODEL, hardware=hardware)
        parsed, speed = _parse(pipeline, long_texts)
        reference = reference or parsed
        report = rsttools.evaluate(reference, parsed, bootstrap=0)
        agreement = report["segmentation"]["f1"], report["parseval"]["full"]["f1"]
        if agreement[1] < 95:
            raise click.ClickException(f"the trees on {device} are not the CPU's: Full is {agreement[1]:.1f}")
        speeds = speed, _parse(pipeline, short_texts)[1], _train(reference, hardware)
        rows.append([f"`--device {hardware.device} --precision {hardware.precision}`", *agreement, *speeds])
    header = ["Options", "Same boundaries", "Same nodes", "Long texts", "Single paragraphs", "Training"]
    card = torch.cuda.get_device_name(device) if device.startswith("cuda") else device
    table = f"{markdown.table(header, rows)}\n{card}, {Hardware().thread_count} threads; torch {torch.__version__}.\n"
    markdown.fill(page, {"gpu-check": table})
    click.echo(table)


if __name__ == "__main__":
    main()
