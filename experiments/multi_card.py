"""The tables of scores in the card of `multi`, beside published ones."""

from pathlib import Path
from statistics import fmean

import click

from experiments import markdown
from experiments.card import column, with_interval
from experiments.results import document_counts, read_result
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.relations import FINE, GUM, LabelMap
from rsttools.metrics.counts import Counts, DocumentCounts, count
from rsttools.metrics.pairing import pair_documents

_PUBLISHED_SEGMENTATION = {"de": 94.4, "pt": 94.4, "es": 91.2, "nl": 97.0, "eu": 88.9, "fa": 93.2, "zh": 88.9}
_PUBLISHED_FULL = {"de": (18.6, 32.1), "fa": (32.2, 40.7), "zh": (29.4, 44.6), "ru": ("", 45.1)}
"""dipo's, and UniRST's."""
_IN_GUMS_LABELS = ("zh", "ru")


def _counted(predicted: Path, labels: LabelMap = FINE) -> list[DocumentCounts]:
    pairs = pair_documents(list(api.read(predicted.with_name("gold.json"))), list(api.read(predicted)))
    return [count(*pair, labels) for pair in pairs]


def _f1(documents: list[DocumentCounts], metric: str = "segmentation") -> float:
    return Counts.total(column(documents, metric)).f1


def _segmentation_table(folder: Path, bilstm_results: Path) -> str:
    rows: list[list[object]] = []
    figures = []
    for language in (*_PUBLISHED_SEGMENTATION, "ru"):
        tokenised, raw = (_counted(folder / f"{language}-edus/{name}.conllu") for name in ("tokenised", "raw"))
        rows.append([f"`{language}`", with_interval(column(tokenised, "segmentation")), _f1(raw), "", ""])
        if published := _PUBLISHED_SEGMENTATION.get(language):
            bilstm = _f1(document_counts(read_result(bilstm_results / f"{language}-words-ud.json")))
            rows[-1][-2:] = published, bilstm
            figures.append([_f1(tokenised), _f1(raw), published, bilstm])
    rows.insert(-1, ["Mean of the seven", *map(fmean, zip(*figures, strict=True))])
    return markdown.table(["Language", "Tokenised", "Detokenised", "Published", "BiLSTM"], rows)


def _tree_table(folder: Path) -> str:
    rows = []
    for language, published in _PUBLISHED_FULL.items():
        predicted = folder / f"{language}-trees/raw.json"
        fine = _counted(predicted)
        coarse = _f1(_counted(predicted, GUM), "parseval.full") if language in _IN_GUMS_LABELS else ""
        parts = (_f1(fine, metric) for metric in ("segmentation", "parseval.span", "parseval.nuclearity"))
        rows.append([f"`{language}`", *parts, with_interval(column(fine, "parseval.full")), coarse, *published])
    header = ["Language", "Segmentation", "Span", "Nuclearity", "Full", "Full, coarse", "dipo", "UniRST, coarse"]
    return markdown.table(header, rows)


@command("multi_card")
@click.argument("predictions", type=Path)
@click.argument("bilstm_results", type=Path)
@click.argument("card", type=Path)
def main(predictions: Path, bilstm_results: Path, card: Path) -> None:
    tables = {"segmentation": _segmentation_table(predictions, bilstm_results), "trees": _tree_table(predictions)}
    markdown.fill(card, tables)
    click.echo("\n".join(tables.values()))


if __name__ == "__main__":
    main()
