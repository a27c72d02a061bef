"""Pruned texts against GUM's summaries, in ROUGE-1, beside ways of choosing words that need less."""

import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from statistics import fmean, stdev

import click
from nltk.stem import PorterStemmer

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.dependencies import to_dependencies
from rsttools.core.document import Document
from rsttools.query.intervals import t_quantile
from rsttools.query.pruning import Pruning
from rsttools.query.relations import edu_depths

WORDS = 60
_RANDOM_DRAWS = 20


def summaries_of(document: Document) -> list[str]:
    """Each starts with its author in brackets, such as `(human1)`."""
    return [re.sub(r"^\(.*?\)", "", text) for key, text in document.meta.items() if re.fullmatch(r"summary\d*", key)]


@cache
def _stem(word: str) -> str:
    return PorterStemmer().stem(word) if len(word) > 3 else word


def rouge1(extract: str, summaries: Sequence[str]) -> float:
    """F1 over stemmed words, as a mean over the summaries."""
    found, *references = (Counter(map(_stem, re.findall(r"[a-z0-9]+", text.lower()))) for text in (extract, *summaries))
    return fmean(200 * (found & wanted).total() / (found.total() + wanted.total()) for wanted in references)


def _first_words(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split()[:WORDS])


def pruned(document: Document) -> list[str]:
    return [api.prune(document, words=WORDS).text]


def shallowest(document: Document) -> list[str]:
    depths, edus = edu_depths(document.require_tree()), document.edus
    return [_first_words(edus[edu] for edu in sorted(range(len(edus)), key=depths.__getitem__))]


def lead(document: Document) -> list[str]:
    return [_first_words([document.text])]


def at_random(document: Document) -> list[str]:
    edus = document.edus
    return [_first_words(random.Random(seed).sample(edus, len(edus))) for seed in range(_RANDOM_DRAWS)]


def conditions_kept(golds: Sequence[Document], parses: Sequence[Document]) -> str:
    """Of the clauses that have a condition in the gold trees and outlast pruning, how many still have it."""
    with_condition = []
    for gold, parse in zip(golds, parses, strict=True):
        kept = set(Pruning(share=0.5).kept_edus(parse))
        parsed_starts = _visible_starts(parse)
        stays = [bisect_right(parsed_starts, start) - 1 in kept for start in _visible_starts(gold)]
        for edu, link in enumerate(to_dependencies(gold.require_tree())):
            if link.head is not None and link.relation == "contingency-condition" and stays[link.head]:
                with_condition.append(stays[edu])
    return f"Of {len(with_condition)} such clauses that are kept, {sum(with_condition)} keep their condition.\n"


def _visible_starts(document: Document) -> list[int]:
    """Counted without spaces, in which a treebank's text may differ from the raw one."""
    return [0, *accumulate(len("".join(edu.split())) for edu in document.edus[:-1])]


@command("summaries")
@click.argument("gold", type=Path)
@click.argument("predicted", type=Path)
@click.argument("page", type=Path)
@click.argument("split")
def main(gold: Path, predicted: Path, page: Path, split: str) -> None:
    golds = list(api.read(gold))
    by_id = {document.id: document for document in api.read(predicted)}
    parses = [by_id[document.id] for document in golds]

    def scores(extracts: Callable[[Document], list[str]], documents: list[Document]) -> list[float]:
        pairs = zip(documents, map(summaries_of, golds), strict=True)
        return [fmean(rouge1(text, summaries) for text in extracts(document)) for document, summaries in pairs]

    baseline = scores(lead, golds)
    systems = {
        f"`rst-prune --words {WORDS}`, parsed text": scores(pruned, parses),
        f"`rst-prune --words {WORDS}`, gold trees": scores(pruned, golds),
        "The shallowest EDUs, parsed text": scores(shallowest, parses),
        "The shallowest EDUs, gold trees": scores(shallowest, golds),
        "Random EDUs": scores(at_random, golds),
    }
    rows: list[list[object]] = [[f"The first {WORDS} words", fmean(baseline), ""]]
    for name, values in systems.items():
        gains = [value - base for value, base in zip(values, baseline, strict=True)]
        gain, margin = fmean(gains), t_quantile(len(gains) - 1) * stdev(gains) / len(gains) ** 0.5
        rows.append([name, fmean(values), f"{gain:+.1f} ({gain - margin:+.1f} to {gain + margin:+.1f})"])
    table = markdown.table(["Extract", "ROUGE-1", "Against the first words, with 95% interval"], rows)
    markdown.fill(page, {f"summaries-{split}": table, f"conditions-{split}": conditions_kept(golds, parses)})
    click.echo(table)


if __name__ == "__main__":
    main()
