"""The tables of scores in the card of `multi`, beside published ones."""

from collections import Counter
from pathlib import Path
from statistics import fmean

import click

from experiments import markdown
from experiments.card import column, with_interval
from experiments.results import document_counts, read_result
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.relations import COMMON, FINE, LabelMap
from rsttools.metrics.counts import Brackets, Counts, DocumentCounts, count
from rsttools.metrics.pairing import Pair, pair_documents

_PUBLISHED_SEGMENTATION = {"de": 94.4, "pt": 94.4, "es": 91.2, "nl": 97.0, "eu": 88.9, "fa": 93.2, "zh": 88.9}
_DIPO = {"de": 18.6, "fa": 32.2, "zh": 29.4}
_UNIRST = {"de": 32.1, "fa": 40.7, "zh": 44.6, "ru": 45.1, "es": 35.9, "pt": 44.5, "nl": 35.8, "eu": 34.7}
_FROM_RELS = ("es", "pt", "nl", "eu")


def _pairs(predicted: Path) -> list[Pair]:
    return pair_documents(list(api.read(predicted.with_name("gold.json"))), list(api.read(predicted)))


def counted(predicted: Path, labels: LabelMap = FINE) -> list[DocumentCounts]:
    """Against the `gold.json` beside it."""
    return [count(*pair, labels) for pair in _pairs(predicted)]


def f1(documents: list[DocumentCounts], metric: str = "segmentation") -> float:
    return Counts.total(column(documents, metric)).f1


def _segmentation_table(folder: Path, bilstm_results: Path) -> str:
    rows: list[list[object]] = []
    figures = []
    for language in (*_PUBLISHED_SEGMENTATION, "ru", "fr"):
        tokenised, raw = (counted(folder / f"{language}-edus/{name}.conllu") for name in ("tokenised", "raw"))
        rows.append([f"`{language}`", with_interval(column(tokenised, "segmentation")), f1(raw), "", ""])
        if published := _PUBLISHED_SEGMENTATION.get(language):
            bilstm = f1(document_counts(read_result(bilstm_results / f"{language}-words-ud.json")))
            rows[-1][-2:] = published, bilstm
            figures.append([f1(tokenised), f1(raw), published, bilstm])
    rows.insert(len(figures), ["Mean of the seven", *map(fmean, zip(*figures, strict=True))])
    return markdown.table(["Language", "Tokenised", "Detokenised", "Published", "BiLSTM"], rows)


def _tree_table(folder: Path) -> str:
    rows = []
    for language, unirst in _UNIRST.items():
        fine, coarse = (counted(folder / f"{language}-trees/raw.json", labels) for labels in (FINE, COMMON))
        parts = (f1(fine, metric) for metric in ("segmentation", "parseval.span", "parseval.nuclearity"))
        full = with_interval(column(fine, "parseval.full")), f1(coarse, "parseval.full")
        rows.append([f"`{language}`", *parts, *full, _DIPO.get(language, ""), unirst])
    header = ["Language", "Segmentation", "Span", "Nuclearity", "Full", "Full, coarse", "dipo", "UniRST, coarse"]
    return markdown.table(header, rows)


def _chain_baseline(pairs: list[Pair]) -> float:
    """The LAS of attaching each gold EDU to the one before, with the commonest label of the gold trees."""
    trees = [Brackets(gold, FINE) for gold, _ in pairs]
    labels = Counter(label for tree in trees for *_, label in tree.attachments() if label)
    commonest = max(sorted(labels), key=labels.__getitem__)
    counts = []
    for tree in trees:
        heads = zip(tree.edus, [None, *tree.edus], strict=False)
        counts.append(Counts.of(tree.attachments(), {(edu, head, head and commonest) for edu, head in heads}))
    return Counts.total(counts).f1


def _attachment_table(folder: Path) -> str:
    rows = []
    for language in _FROM_RELS:
        pairs = _pairs(folder / f"{language}-trees/raw.json")
        counts = [count(*pair) for pair in pairs]
        las = with_interval(column(counts, "attachment.las"))
        rows.append([f"`{language}`", f1(counts, "attachment.uas"), las, _chain_baseline(pairs)])
    return markdown.table(["Language", "UAS", "LAS", "Baseline's LAS"], rows)


@command("multi_card")
@click.argument("predictions", type=Path)
@click.argument("bilstm_results", type=Path)
@click.argument("card", type=Path)
def main(predictions: Path, bilstm_results: Path, card: Path) -> None:
    tables = {
        "segmentation": _segmentation_table(predictions, bilstm_results),
        "trees": _tree_table(predictions),
        "attachment": _attachment_table(predictions),
    }
    markdown.fill(card, tables)
    click.echo("\n".join(tables.values()))


if __name__ == "__main__":
    main()
