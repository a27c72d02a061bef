"""Each model's speed, beside its bare encoder's and a peer parser's."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.experiments import markdown
from rsttools.experiments.timing import cost_of, typical_seconds
from rsttools.hardware import Hardware
from rsttools.model import Model

_PARAGRAPH = "The ferry is back in service, although one engine is still out. Board at the market until it is mended."


def _encoder_seconds(name: str, texts: Path) -> float:
    """The same windows on the same threads as a command, with everything loaded and tokenised beforehand."""
    from rsttools.neural.transformer import TransformerNetwork

    network = Model(name, Hardware("cpu")).runner.network
    assert isinstance(network, TransformerNetwork)
    pipeline = api.load(name)
    documents = [network.encoder.subwords(pipeline.tokenize(text)).ids for text in api.read(texts)]
    network.encoder(documents[0][:10])
    started = time.monotonic()
    with ThreadPoolExecutor(pipeline.at_once) as callers:
        list(callers.map(lambda ids: len(network.encoder(ids)), documents))
    return time.monotonic() - started


def _machine() -> str:
    import torch

    found = torch.cpu.get_capabilities()
    features = [name for name in ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8") if found.get(name)]
    return (
        f"{found.get('cpu_name')} ({', '.join(features) or found['architecture']}), {Hardware().thread_count} threads"
    )


@command("bench")
@click.argument("texts", type=Path)
@click.argument("trees", type=Path)
@click.argument("page", type=Path)
@click.option("--model", "models", multiple=True, required=True)
@click.option("--peer", type=Path, help="The Python of an environment that has dipo.")
def main(texts: Path, trees: Path, page: Path, models: tuple[str, ...], peer: Path | None) -> None:
    """TREES are the same documents as TEXTS, in rs4, for the peer to take its EDUs from."""
    words = sum(len(text.text.split()) for text in api.read(texts))
    rows: list[list[object]] = []
    peer_seconds = None
    if peer:
        script = Path(__file__).with_name("dipo_peer.py")
        peer_seconds = float(subprocess.check_output([peer, "-P", script, trees], text=True).split()[-1])
        rows.append(["dipo, given its EDUs", round(words / peer_seconds), 1.0, "", "", ""])
    with tempfile.TemporaryDirectory() as folder:
        (paragraph := Path(folder, "paragraph.txt")).write_text(_PARAGRAPH)
        parse = {name: ["rst-parse", "--device", "cpu", "--model", name] for name in models}
        # A child's peak memory starts from its parent's, so every command is timed before a model is loaded here.
        costs = {name: (typical_seconds(*parse[name], paragraph), cost_of(*parse[name], texts)) for name in models}
    import_seconds = typical_seconds(sys.executable, "-c", "import torch")
    for name, (start_up, (seconds, megabytes)) in costs.items():
        over_peer = peer_seconds / seconds if peer_seconds else ""
        over_encoder = f"{seconds / _encoder_seconds(name, texts):.2f}"
        rows.append([f"`{name}`", round(words / seconds), over_peer, over_encoder, start_up, megabytes])
    header = ["", "Words a second", "Times dipo's", "Time over the bare encoder's", "One paragraph, s", "Peak MB"]
    table = (
        f"{markdown.table(header, rows)}\n{_machine()}; {words:,} words; `import torch` takes {import_seconds:.1f} s.\n"
    )
    markdown.fill(page, {"bench": table})
    click.echo(table)


if __name__ == "__main__":
    main()
