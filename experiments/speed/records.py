"""The speed and memory of a stream of one-sentence records, beside those of long documents."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from experiments.speed.timing import cost_of, publish, typical_cost
from rsttools import api
from rsttools.cli.command import command


def _sentences(treebank: Path) -> Iterator[str]:
    for document in api.read(treebank):
        for sentence in document.sentences:
            yield document.text[sentence.tokens[0].start : sentence.tokens[-1].end]


def _write_records(path: Path, texts: Sequence[str]) -> Path:
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts)), "utf-8")
    return path


@command("bench-records")
@click.argument("texts", type=Path)
@click.argument("treebank", type=Path)
@click.argument("page", type=Path)
@click.option("--model", required=True)
@click.option("--records", "count", default=10_000, type=click.IntRange(min=10))
@click.option("--runs", default=3)
def main(texts: Path, treebank: Path, page: Path, model: str, count: int, runs: int) -> None:
    """TEXTS are the long documents. Each sentence of TREEBANK, which is CoNLL-U, makes a record."""
    sentences = list(islice(_sentences(treebank), count))
    if len(sentences) < count:
        raise click.UsageError(f"{treebank} has only {len(sentences):,} sentences")
    documents = [document.text for document in api.read(texts)]
    streams = {f"{len(documents):,} long documents": documents}
    streams |= {f"{len(part):,} one-sentence records": part for part in (sentences[::10], sentences)}
    parse = ["rst-parse", "--device", "cpu", "--model", model, "--to", "json"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        cost_of(*parse, _write_records(path, sentences[:1]))
        start_up = typical_cost(runs, *parse, path).seconds
        costs = [typical_cost(runs, *parse, _write_records(path, stream)) for stream in streams.values()]
    words = [sum(len(text.split()) for text in stream) for stream in streams.values()]
    # The streams differ in length, so start-up would count most against the shortest.
    speeds = [total / (cost.seconds - start_up) for total, cost in zip(words, costs, strict=True)]
    rows = [
        [title, f"{total:,}", round(speed), f"{speed / speeds[0]:.2f}", cost.megabytes]
        for title, total, speed, cost in zip(streams, words, speeds, costs, strict=True)
    ]
    publish(page, "bench-records", [f"`{model}`", "Words", "Words a second", "Ratio", "Peak MB"], rows, runs)


if __name__ == "__main__":
    main()
