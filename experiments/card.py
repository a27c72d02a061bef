"""The tables of test scores in an English model's card."""

import math
from collections.abc import Sequence
from pathlib import Path

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.relations import FINE, GUM
from rsttools.metrics import resampling
from rsttools.metrics.counts import ASPECTS, Counts, DocumentCounts, count
from rsttools.metrics.pairing import Pair, pair_documents
from rsttools.metrics.reliability import boundary_outcomes, calibration_error, relation_outcomes

INPUTS = {
    "end-to-end": "Raw text",
    "no-paragraphs": "No paragraph breaks",
    "tokenised": "Tokenised text",
    "gold-edus": "Gold EDUs",
}
_Z = 1.96


def with_interval(counts: Sequence[Counts]) -> str:
    low, high = resampling.interval(counts, "micro", 1000, 1)
    return f"{Counts.total(counts).f1:.1f} ({low:.1f} to {high:.1f})"


def with_wilson_interval(counts: Sequence[Counts]) -> str:
    """For too few documents to resample. It takes the items for independent, so it is narrower than the truth."""
    total = Counts.total(counts)
    share, size = total.f1 / 100, (total.gold + total.predicted) / 2
    middle = (share * size + _Z**2 / 2) / (size + _Z**2)
    half = _Z * math.sqrt(share * (1 - share) * size + _Z**2 / 4) / (size + _Z**2)
    return f"{total.f1:.1f} ({100 * (middle - half):.1f} to {100 * (middle + half):.1f})"


def column(documents: Sequence[DocumentCounts], metric: str) -> list[Counts]:
    return [document.metrics[metric] for document in documents]


def by_genre(documents: Sequence[DocumentCounts]) -> dict[str, list[DocumentCounts]]:
    genres: dict[str, list[DocumentCounts]] = {}
    for document in documents:
        genres.setdefault(document.id.split("_")[1], []).append(document)
    return dict(sorted(genres.items()))


def _tables(pairs: dict[str, list[Pair]]) -> dict[str, str]:
    coarse, fine = (
        {name: [count(*pair, labels) for pair in some] for name, some in pairs.items()} for labels in (GUM, FINE)
    )
    tables = {}
    for metric in ("parseval", "rst_parseval"):
        rows = [
            [
                title,
                "" if name == "gold-edus" else with_interval(column(coarse[name], "segmentation")),
                *(Counts.total(column(coarse[name], f"{metric}.{aspect}")).f1 for aspect in ASPECTS[:-1]),
                *(with_interval(column(labelled[name], f"{metric}.full")) for labelled in (coarse, fine)),
            ]
            for name, title in INPUTS.items()
        ]
        header = ["Input", "Segmentation", "Span", "Nuclearity", "Relation, coarse", "Full, coarse", "Full, fine"]
        kept = range(len(header)) if metric == "parseval" else [0, *range(2, len(header))]
        tables[metric] = markdown.table([header[i] for i in kept], ([row[i] for i in kept] for row in rows))
    raw = coarse["end-to-end"]
    tables["genres"] = markdown.table(
        ["Genre", "Segmentation", "Full, coarse"],
        (
            [genre, *(with_wilson_interval(column(some, metric)) for metric in ("segmentation", "parseval.full"))]
            for genre, some in by_genre(raw).items()
        ),
    )
    classes = sorted({relation for document in raw for relation in document.by_relation})
    columns = {relation: [d.by_relation.get(relation, Counts()) for d in raw] for relation in classes}
    tables["relations"] = markdown.table(
        ["Class", "Gold nodes", "F1"], ([name, Counts.total(c).gold, with_interval(c)] for name, c in columns.items())
    )
    kinds = [
        ("Boundaries", boundary_outcomes, "end-to-end"),
        ("Relations, from raw text", relation_outcomes, "end-to-end"),
        ("Relations, on gold EDUs", relation_outcomes, "gold-edus"),
    ]
    tables["calibration"] = markdown.table(
        ["Probabilities of", "Calibration error"],
        (
            [title, calibration_error([outcome for pair in pairs[name] for outcome in outcomes(*pair)])]  # type: ignore[operator]
            for title, outcomes, name in kinds
        ),
    )
    return tables


@command("card")
@click.argument("gold", type=Path)
@click.argument("predictions", type=Path)
@click.argument("card", type=Path)
def main(gold: Path, predictions: Path, card: Path) -> None:
    trees = list(api.read(gold))
    tables = _tables({name: pair_documents(trees, list(api.read(predictions / f"{name}.json"))) for name in INPUTS})
    markdown.fill(card, tables)
    click.echo("\n".join(f"{name}\n{table}" for name, table in tables.items()))


if __name__ == "__main__":
    main()
