"""Scores of signals and secondary edges: a model's on GUM test for its card, and the baseline's for the manual."""

from pathlib import Path

import click

from experiments import markdown
from experiments.card import with_interval
from experiments.signals.baseline import Baseline
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.relations import FINE
from rsttools.metrics import erst
from rsttools.metrics.counts import Counts, DocumentCounts, count
from rsttools.metrics.pairing import pair_documents
from rsttools.runtime.signalling import LIKELY

_SIGNALS = {
    "signals.connectives": "Connectives",
    "signals.markers": "Markers with their relation",
    "signals.type": "Signals by type",
    "signals.tokens": "Signals by type and tokens",
}
_RATES = ("Precision", "Recall", "F1")


def _edge_cells(total: Counts) -> tuple[object, ...]:
    """With no edges there is no precision."""
    return total.predicted, total.precision if total.predicted else "", total.recall, total.f1


def _counts(gold: list[Document], predicted: list[Document]) -> list[DocumentCounts]:
    pairs = pair_documents(gold, predicted)
    counts = [count(*pair) for pair in pairs]
    erst.add_counts(counts, pairs, FINE)
    return counts


def _column(documents: list[DocumentCounts], metric: str) -> list[Counts]:
    return [document.metrics.get(metric, Counts()) for document in documents]


def _with_edges_from(floor: float, documents: list[Document]) -> list[Document]:
    """As `--min-edge-probability` gives them."""
    thinned = []
    for document in documents:
        edges = [edge for edge in document.secondary_edges if (edge.probability or 0) >= floor]
        ends = {edge[:2] for edge in edges}
        signals = [signal for signal in document.signals if not signal.target or signal[:2] in ends]
        thinned.append(document.with_relations(signals=signals, secondary_edges=edges))
    return thinned


def card_tables(gold: list[Document], predictions: Path) -> dict[str, str]:
    """The predictions have every secondary edge that the head proposes."""
    outputs = [list(api.read(predictions / f"{name}.json")) for name in ("gold-trees", "raw-text")]
    by_floor = {floor: [_counts(gold, _with_edges_from(floor, own)) for own in outputs] for floor in (LIKELY, 0.25, 0)}
    runs, edges = by_floor[LIKELY], []
    for floor, both in by_floor.items():
        totals = [Counts.total(_column(run, "secondary_edges.full")) for run in both]
        edges.append([f"{floor:g}", *(cell for total in totals for cell in _edge_cells(total))])
    overall = ([title, *(with_interval(_column(run, m)) for run in runs)] for m, title in _SIGNALS.items())
    by_type = []
    for kind in sorted({signal.type for document in gold for signal in document.signals}):
        totals = [
            Counts.total(document.by_signal[kind][aspect] for document in run if kind in document.by_signal)
            for run in runs
            for aspect in ("type", "tokens")
        ]
        by_type.append([kind, totals[0].gold, *(total.f1 for total in totals)])
    header = ["Type", "Gold signals", "Gold trees", "and tokens", "Raw text", "and tokens"]
    return {
        "signals": markdown.table(["F1", "Gold trees", "Raw text"], overall),
        "edges": markdown.table(
            ["Least probability", "Edges on gold trees", *_RATES, "Edges from raw text", *_RATES], edges
        ),
        "signal-types": markdown.table(header, by_type),
    }


def baseline_table(gum: Path) -> dict[str, str]:
    baseline = Baseline(list(api.read(gum / "train/rs4")))
    splits = (list(api.read(gum / split / "rs4")) for split in ("dev", "test"))
    runs = [_counts(gold, list(map(baseline.predict, gold))) for gold in splits]
    rows = ([title, *(Counts.total(_column(run, m)).f1 for run in runs)] for m, title in list(_SIGNALS.items())[:3])
    return {"baseline": markdown.table(["F1 of the baseline", "Dev", "Test"], rows)}


@command("signal-tables")
@click.argument("gum", type=Path)
@click.argument("page", type=Path)
@click.argument("predictions", type=Path, required=False)
def main(gum: Path, page: Path, predictions: Path | None) -> None:
    """With no PREDICTIONS, score the baseline."""
    tables = card_tables(list(api.read(gum / "test/rs4")), predictions) if predictions else baseline_table(gum)
    markdown.fill(page, tables)
    click.echo("\n".join(tables.values()))


if __name__ == "__main__":
    main()
