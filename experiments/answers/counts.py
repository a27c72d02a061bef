"""How far counts can be trusted: across formats and commands, and from parsed text beside gold trees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import truediv
from pathlib import Path
from statistics import StatisticsError, correlation, fmean

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import relation_nodes
from rsttools.query.edu_places import EduPlaces
from rsttools.query.relations import binary_tree

_COLUMNS = ("count", "expected")
FORMATS = ("dis", "dis-nary", "rs4", "rsd")


def counts_of(documents: Sequence[Document], column: str = "count") -> dict[str, float]:
    return {row["label"]: row[column] for row in api.stats(documents)["groups"][0]["labels"]}


def agreement(treebank: Path) -> str:
    """Raises DataError unless every command gives every label the same count from every format."""
    expected = counts_of(list(api.read(treebank / FORMATS[0])))
    for format in FORMATS:
        documents = list(api.read(treebank / format))
        scored = api.evaluate(documents, documents, bootstrap=0)["by_relation"]
        found = {
            "rst-stats": counts_of(documents),
            "rst-grep": {label: sum(1 for _ in api.grep(documents, label)) for label in expected},
            "rst-eval": {label: score["gold"] for label, score in scored.items()},
        }
        if differing := [name for name, counts in found.items() if counts != expected]:
            raise DataError(f"from {format}, the counts of {', '.join(differing)} differ")
    return (
        f"On GUM dev, `rst-stats`, `rst-grep -c` and `rst-eval --by relation` agree on all {len(expected)} labels "
        f"({sum(expected.values()):,} relations), from each of {', '.join(f'`{format}`' for format in FORMATS)}.\n"
    )


def _rates(documents: Sequence[Document], by: str, label: str) -> list[float]:
    groups = api.stats(documents, by=by, only=label)["groups"]
    return [sum(row["per_1000_words"] for row in group["labels"]) for group in groups]


def _correlation(gold: Sequence[Document], parsed: Sequence[Document], by: str, label: str) -> str:
    try:
        return f"{correlation(_rates(gold, by, label), _rates(parsed, by, label)):.2f}"
    except StatisticsError:
        return ""


def trust(gold: Sequence[Document], parsed: Sequence[Document]) -> str:
    scores = api.evaluate(gold, parsed, bootstrap=0)["by_relation"]
    found = [counts_of(parsed, column) for column in _COLUMNS]
    rows = [
        [
            *(label, count, *(f"{own.get(label, 0) / count - 1:+.0%}" for own in found)),
            *(_correlation(gold, parsed, "genre", label), f"{scores[label]['precision']:.0f}%"),
        ]
        for label, count in counts_of(gold).items()
    ]
    return markdown.table(["Relation", "Gold", "`count`", "`expected`", "Correlation by genre", "Precision"], rows)


def errors(gold: Sequence[Document], parses: Mapping[str, Sequence[Document]]) -> str:
    true, rows = counts_of(gold), []
    for model, parsed in parses.items():
        misses = [
            [abs(found.get(label, 0) - true[label]) for label in true]
            for found in (counts_of(parsed, column) for column in _COLUMNS)
        ]
        misplaced = (f"{sum(own) / 2 / sum(true.values()):.1%}" for own in misses)
        relative = (f"{fmean(map(truediv, own, true.values())):.0%}" for own in misses)
        rows.append([f"`{model}`", *misplaced, *relative])
    measures = ("Share under the wrong label", "Mean relative error")
    return markdown.table(["Model", *(f"{measure}, `{column}`" for measure in measures for column in _COLUMNS)], rows)


def levels_without_sentences(gold: Sequence[Document]) -> str:
    same: Counter[bool] = Counter()
    for document in gold:
        known, guessed = EduPlaces(document), EduPlaces(replace(document, sentences=[], paragraphs=[]))
        levels = ((known.level(node), guessed.level(node)) for node in relation_nodes(binary_tree(document)))
        same.update((true == "intra-sentence") == (guess == "intra-sentence") for true, guess in levels)
    share = same[True] / same.total()
    return f"On GUM dev, punctuation alone tells `intra-sentence` from the rest for {share:.1%} of relations.\n"


@command("counts")
@click.argument("treebank", type=Path)
@click.argument("page", type=Path)
@click.argument("predicted", type=Path, nargs=-1, required=True)
def main(treebank: Path, page: Path, predicted: tuple[Path, ...]) -> None:
    """Each of PREDICTED is one model's parses. The first is also shown label by label."""
    gold = list(api.read(treebank / "conllu"))
    meta = {document.id: document.meta for document in gold}
    each = [[replace(document, meta=meta[document.id]) for document in api.read(path)] for path in predicted]
    tables = {"agreement": agreement(treebank), "trust": trust(gold, each[0]), "levels": levels_without_sentences(gold)}
    tables["count-errors"] = errors(gold, {str(parsed[0].model): parsed for parsed in each})
    markdown.fill(page, tables)
    click.echo("\n".join(tables.values()))


if __name__ == "__main__":
    main()
