"""Whether `--compare` finds only differences that are there, and `--checked` allows for the parser's errors."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.arrays import Array
from rsttools.core.document import Document
from rsttools.query.intervals import ALPHA, Ratio, Sample
from rsttools.query.rate_test import p_value

Draw = Callable[[np.random.Generator, Array], Array]
"""The documents' counts, from the counts that their lengths would give on average."""


def _varying(shape: float) -> Draw:
    return lambda generator, means: generator.poisson(means * generator.gamma(shape, 1 / shape, means.shape))


def _independent(generator: np.random.Generator, means: Array) -> Array:
    return generator.poisson(means)


def _in_a_fifth(generator: np.random.Generator, means: Array) -> Array:
    return generator.poisson(np.where(generator.random(means.shape) < 0.2, 5 * means, 0))


def _in_runs(generator: np.random.Generator, means: Array) -> Array:
    runs = generator.poisson(means / 4)
    return runs + generator.poisson(3 * runs)


class Behaviour(NamedTuple):
    per_1000_words: float
    first: Draw
    second: Draw


BEHAVIOURS = {
    "Rare": Behaviour(0.3, _independent, _independent),
    "Even": Behaviour(10, _independent, _independent),
    "Bursty": Behaviour(10, _varying(2), _varying(2)),
    "Very bursty": Behaviour(10, _varying(0.3), _varying(0.3)),
    "In a fifth of the texts": Behaviour(10, _in_a_fifth, _in_a_fifth),
    "In runs of four": Behaviour(5, _in_runs, _in_runs),
    "Very bursty in A alone": Behaviour(10, _varying(0.3), _independent),
}
DESIGNS = [
    ((10, 200), (40, 2000)),
    ((10, 2000), (40, 200)),
    ((5, 1000), (50, 1000)),
    ((5, 1000), (5, 1000)),
    ((20, 1000), (20, 1000)),
]
"""Each group's number of documents, and their mean length."""
_LENGTH_SPREAD = 0.6
_CHECKED = 8
_COMMON = 100


def _ratio(counts: Array, sizes: Array) -> Ratio:
    return Sample(sizes.tolist()).ratio(_observations(counts, sizes))


def _observations(counts: Array, sizes: Array) -> list[tuple[float, float]]:
    return list(zip(counts.tolist(), sizes.tolist(), strict=True))


def share_significant(design: Sequence[tuple[int, int]], label: Behaviour, trials: int, factor: float = 1) -> float:
    """The first group's true rate is `factor` times the second's."""
    generator, groups = np.random.default_rng(1), []
    for (documents, length), draw, scale in zip(design, label[1:], (factor, 1), strict=True):
        words = np.ceil(length * generator.lognormal(-(_LENGTH_SPREAD**2) / 2, _LENGTH_SPREAD, (trials, documents)))
        groups.append(map(_ratio, draw(generator, words * scale * label.per_1000_words / 1000), words))
    return fmean(p_value(a, b) < ALPHA for a, b in zip(*groups, strict=True))


def simulations(trials: int = 4000) -> str:
    rows = [[name, *(share_significant(d, label, trials) for d in DESIGNS)] for name, label in BEHAVIOURS.items()]
    rows.append(["*Bursty, and three times as common in A*"])
    rows[-1] += (share_significant(design, BEHAVIOURS["Bursty"], trials, factor=3) for design in DESIGNS)
    headings = [" against ".join(f"{documents} × {length:,}" for documents, length in design) for design in DESIGNS]
    return markdown.table(["The label is", *headings], ([row[0], *(f"{x:.1%}" for x in row[1:])] for row in rows))


def _missing(generator: np.random.Generator, true: Array) -> Array:
    return generator.binomial(true, 1 / 3)


def _inventing(generator: np.random.Generator, true: Array) -> Array:
    return true + generator.poisson(np.where(generator.random(true.shape) < 1 / 7, 40, 0))


ERRORS = {"misses two thirds of the relations": _missing, "invents 40 in one document of seven": _inventing}


def share_significant_if_checked(error: Draw, documents: int, checked: int, trials: int) -> float:
    """Of a bursty label with one true rate, which the parser gets wrong in the first group alone."""
    generator, words = np.random.default_rng(1), np.full(documents, 1000)

    def corrected(error: Draw) -> Ratio:
        true = _varying(2)(generator, words / 100)
        parsed = error(generator, true)
        before, after = (_observations(counts[:checked], words[:checked]) for counts in (parsed, true))
        return _ratio(parsed, words).corrected(before, after)

    return fmean(p_value(corrected(error), corrected(lambda _, true: true)) < ALPHA for _ in range(trials))


def checked_simulations(trials: int = 2000) -> str:
    sizes = (30, 8), (200, 8), (200, 30)
    rows = (
        [name, *(f"{share_significant_if_checked(error, *size, trials):.1%}" for size in sizes)]
        for name, error in ERRORS.items()
    )
    return markdown.table(["In one group, the parser", *(f"{n} of {total} checked" for total, n in sizes)], rows)


class Counts:
    """Each document's words, genre and count of each label, in the order of the ids."""

    def __init__(self, documents: Sequence[Document], labels: Sequence[str] = ()) -> None:
        rows = sorted(api.stats(documents, wide=True)["documents"], key=lambda row: row["document"])
        self.labels = labels or list(rows[0]["labels"])
        self.words = np.array([row["words"] for row in rows])
        self.genres = np.array([row["document"].split("_")[1] for row in rows])
        self.counts = np.array([[row["labels"].get(label, 0) for row in rows] for label in self.labels])

    def ratios(self, chosen: Array) -> list[Ratio]:
        return [_ratio(counts[chosen], self.words[chosen]) for counts in self.counts]

    def p_values(self, first: Array, second: Array) -> list[float]:
        return list(map(p_value, self.ratios(first), self.ratios(second)))


def real_groups(gold: Counts, trials: int = 200) -> str:
    generator, rows = np.random.default_rng(1), []
    for first, second in ((len(gold.words) // 2,) * 2, (10, 40), (10, 10)):
        draws = (generator.permutation(len(gold.words))[: first + second] for _ in range(trials))
        found = [p < ALPHA for drawn in draws for p in gold.p_values(drawn[:first], drawn[first:])]
        rows.append([f"{first} against {second} documents, drawn at random", f"{fmean(found):.1%}"])
    pairs = combinations(sorted(set(gold.genres)), 2)
    found = [p < ALPHA for a, b in pairs for p in gold.p_values(gold.genres == a, gold.genres == b)]
    rows.append(["Each genre against each other", f"{fmean(found):.1%}"])
    return markdown.table(["Groups", "Labels with p under 0.05"], rows)


def coverage(gold: Counts, trials: int = 300) -> str:
    generator, rows = np.random.default_rng(1), []
    truth = gold.counts.sum(1) / gold.words.sum()
    for size in (10, 30, 100):
        draws = (gold.ratios(generator.choice(len(gold.words), size)) for _ in range(trials))
        held = np.mean([list(map(_holds, ratios, truth)) for ratios in draws], axis=0)
        rows.append([str(size), f"{held.mean():.0%}", f"{held.min():.0%}, `{gold.labels[held.argmin()]}`"])
    return markdown.table(["Documents", "Intervals that hold the rate", "For the worst label"], rows)


def _estimates(gold: Counts, parsed: Counts, label: int, corpus: Array) -> list[Ratio]:
    """From the parser's trees, from gold trees of the corpus's first documents, and from both."""
    sample = corpus[:_CHECKED]
    before, after = (_observations(side.counts[label, sample], parsed.words[sample]) for side in (parsed, gold))
    uncorrected = _ratio(parsed.counts[label, corpus], parsed.words[corpus])
    return [uncorrected, _ratio(gold.counts[label, sample], parsed.words[sample]), uncorrected.corrected(before, after)]


def checked_samples(gold: Counts, parsed: Counts, trials: int = 500) -> str:
    generator, size = np.random.default_rng(1), len(gold.words)
    truth = {label: row.sum() / parsed.words.sum() for label, row in enumerate(gold.counts) if row.sum() >= _COMMON}

    def scores(corpus: Array) -> list[list[tuple[float, bool]]]:
        return [
            [(abs(ratio.value / rate - 1), _holds(ratio, rate)) for ratio in _estimates(gold, parsed, label, corpus)]
            for label, rate in truth.items()
        ]

    # [labels, estimates, error and whether the interval holds]
    same = np.mean([scores(generator.permutation(size)) for _ in range(trials)], axis=0)
    redrawn = np.mean([scores(generator.choice(size, size)) for _ in range(trials)], axis=0)
    errors, held = same[..., 0], same[..., 1]
    columns = errors.mean(0), errors.max(0), held.mean(0), held.min(0), redrawn[..., 1].mean(0)
    names = "The parser's trees", "The checked trees alone", "Both, with `--checked`"
    rows = ([name, *(f"{share:.0%}" for share in shares)] for name, *shares in zip(names, *columns, strict=True))
    worst = "For the worst label"
    header = ["Mean error", worst, "Intervals that hold the gold rate", worst, "In redrawn corpora"]
    return markdown.table([f"Rates of {len(truth)} labels, from", *header], rows)


def _holds(ratio: Ratio, truth: float) -> bool:
    low, high = ratio.share_interval()
    return low is not None and high is not None and low <= truth <= high


@command("comparisons")
@click.argument("treebank", type=Path)
@click.argument("page", type=Path)
@click.argument("predicted", type=Path, nargs=-1, required=True)
def main(treebank: Path, page: Path, predicted: tuple[Path, ...]) -> None:
    """PREDICTED are the parses of GUM dev and test."""
    gold = Counts([document for split in ("dev", "test") for document in api.read(treebank / split / "dis")])
    parsed = Counts([document for path in predicted for document in api.read(path)], gold.labels)
    train = Counts(list(api.read(treebank / "train/dis")))
    tables = {
        "coverage": coverage(train),
        "checked-false-alarms": checked_simulations(),
        "false-alarms": simulations(),
        "gum-groups": real_groups(train),
        "checked-samples": checked_samples(gold, parsed),
    }
    markdown.fill(page, tables)
    click.echo("\n".join(tables.values()))


if __name__ == "__main__":
    main()
