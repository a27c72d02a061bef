"""Time and peak memory of `rst-parse` on documents far longer than any it was trained on."""

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from rsttools import api
from rsttools.cli.command import command
from rsttools.document import Document


def _first_words(text: str, count: int) -> str:
    return text[: list(re.finditer(r"\S+", text))[count - 1].end()]


@command("limits")
@click.argument("texts", type=Path)
def main(texts: Path) -> None:
    prose = "\n\n".join(document.text for document in api.read(texts))
    # Shortest first: the peak that the system reports is over all children so far.
    documents = {
        "5,000 words with no punctuation": _first_words(" ".join(re.findall(r"\w+", prose.lower())), 5000),
        "50,000 words": _first_words(prose, 50_000),
    }
    for name, text in documents.items():
        with tempfile.TemporaryDirectory() as folder:
            started = time.monotonic()
            subprocess.run([Path(sys.executable).with_name("rst-parse"), "-o", folder], input=text.encode(), check=True)
            seconds = time.monotonic() - started
            (parsed,) = api.read(folder)
        parsed.require_text_of(Document(name, text))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        click.echo(f"{name}: {len(parsed.edus):,} EDUs, {seconds:.0f} s, {peak / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
