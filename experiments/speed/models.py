"""Each model's speed, beside its bare encoder's and a peer parser's."""

import subprocess
import tempfile
import time
from pathlib import Path

import click

from experiments.speed.timing import PARAGRAPH, Cost, cost_of, publish, typical, typical_cost
from rsttools import api
from rsttools.cli.command import command
from rsttools.engines.engine import Engine
from rsttools.runtime.hardware import Hardware
from rsttools.runtime.loading import load_engine
from rsttools.runtime.model import Model


def _encoder_seconds(name: str, texts: Path, runs: int) -> float:
    """The same windows on the same threads as a command, with everything loaded and tokenised beforehand."""
    hardware, pipeline = Hardware("cpu"), api.load(name)
    engine = load_engine(Model(name), hardware)
    assert isinstance(engine, Engine)
    documents = [engine.tokenizer.subwords(pipeline.tokenize(text)).ids for text in api.read(texts)]

    def encode() -> Cost:
        started = time.monotonic()
        hardware.scheduler.run(lambda: engine.encode(documents, hardware.scheduler.spread))
        return Cost(time.monotonic() - started, 0)

    return typical(encode, runs).seconds


@command("bench-models")
@click.argument("texts", type=Path)
@click.argument("trees", type=Path)
@click.argument("page", type=Path)
@click.option("--model", "models", multiple=True, required=True)
@click.option("--peer", type=Path, help="The Python of an environment that has dipo.")
@click.option("--runs", default=3)
def main(texts: Path, trees: Path, page: Path, models: tuple[str, ...], peer: Path | None, runs: int) -> None:
    """TREES are the same documents as TEXTS, in rs4, for the peer to take its EDUs from."""
    words = sum(len(text.text.split()) for text in api.read(texts))
    rows: list[list[object]] = []
    peer_seconds = None
    if peer:
        script = Path(__file__).with_name("dipo_peer.py")
        peer_seconds = float(subprocess.check_output([peer, "-P", script, trees], text=True).split()[-1])
        rows.append(["dipo, given its EDUs", round(words / peer_seconds), 1.0, "", ""])
    with tempfile.TemporaryDirectory() as folder:
        (paragraph := Path(folder, "paragraph.txt")).write_text(PARAGRAPH)
        costs = {}
        # A child's peak memory starts from its parent's, so every command is timed before a model is loaded here.
        for name in models:
            parse = ["rst-parse", "--device", "cpu", "--model", name]
            cost_of(*parse, paragraph)
            costs[name] = typical_cost(runs, *parse, texts)
    for name, (seconds, megabytes, _) in costs.items():
        over_peer = peer_seconds / seconds if peer_seconds else ""
        over_encoder = f"{seconds / _encoder_seconds(name, texts, runs):.2f}"
        rows.append([f"`{name}`", round(words / seconds), over_peer, over_encoder, megabytes])
    header = ["", "Words a second", "Times dipo's", "Time over the bare encoder's", "Peak MB"]
    publish(page, "bench", header, rows, runs, f"{words:,} words")


if __name__ == "__main__":
    main()
