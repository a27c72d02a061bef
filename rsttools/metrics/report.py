"""From counts by document to the figures that `rst-eval --json` prints."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from rsttools.core.relations import LabelMap, label_map
from rsttools.core.tree import relations_in
from rsttools.metrics import resampling
from rsttools.metrics.counts import ASPECTS, LENGTH_BANDS, Counts, DocumentCounts, count
from rsttools.metrics.pairing import Pair
from rsttools.metrics.resampling import Average
from rsttools.version import __version__

Report = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Method:
    average: Average = "micro"
    draws: int = 1000
    """Resamples for intervals, and a tenth of those for a significance test; 0 gives no intervals."""
    seed: int = 1


def gold_label_map(labels: str, pairs: Sequence[Pair]) -> LabelMap:
    return label_map(labels, {label for gold, _ in pairs if gold.tree for label in relations_in(gold.tree)})


def evaluate_pairs(pairs: Sequence[Pair], labels: LabelMap, method: Method) -> tuple[Report, list[DocumentCounts]]:
    counts = [count(gold, predicted, labels) for gold, predicted in pairs]
    return summarize(counts, labels.name, method), counts


def _shared_metrics(documents: Sequence[DocumentCounts]) -> list[str]:
    return [name for name in documents[0].metrics if all(name in document.metrics for document in documents)]


def _column(documents: Sequence[DocumentCounts], name: str) -> list[Counts]:
    return [document.metrics[name] for document in documents]


def scores(counts: Sequence[Counts], average: Average = "micro") -> Report:
    total = Counts.total(counts)
    # A document with nothing to find, such as one EDU, has no score to add to a mean.
    parts = [part for part in counts if part.gold or part.predicted] if average == "macro" else []
    means = {key: fmean(getattr(part, key) for part in parts or [total]) for key in ("precision", "recall", "f1")}
    return means | total._asdict()


def _nested(flat: Mapping[str, Any]) -> Report:
    nested: Report = {}
    for name, value in flat.items():
        group, _, aspect = name.partition(".")
        nested[group] = nested.get(group, {}) | {aspect: value} if aspect else value
    return nested


def _signature(documents: Sequence[DocumentCounts], labels: str, method: Method) -> str:
    same_edus = all(document.metrics["segmentation"].f1 == 100 for document in documents)
    metrics = ["segmentation"]
    details = []
    if "parseval.span" in documents[0].metrics:
        metrics += ["original-parseval", "rst-parseval"]
        details = [f"labels:{labels}", f"edus:{'gold' if same_edus else 'predicted'}"]
    details += [f"average:{method.average}", f"bootstrap:{method.draws}", f"seed:{method.seed}"]
    return "|".join([f"metric:{'+'.join(metrics)}", *details, f"version:rsttools-{__version__}"])


def summarize(documents: Sequence[DocumentCounts], labels: str, method: Method) -> Report:
    names = _shared_metrics(documents)
    main = {name: scores(_column(documents, name), method.average) for name in names}
    if method.draws:
        for name in names:
            main[name]["interval"] = resampling.interval(
                _column(documents, name), method.average, method.draws, method.seed
            )
    report: Report = {"signature": _signature(documents, labels, method), "documents": len(documents), **_nested(main)}
    report["macro"] = _nested({name: scores(_column(documents, name), "macro") for name in names})
    report["by_document"] = {d.id: _nested({name: scores([d.metrics[name]]) for name in names}) for d in documents}
    if "top_split" in report:
        report["top_split"]["accuracy"] = report["top_split"]["recall"]
        report |= _breakdowns(documents)
    return report


def _breakdowns(documents: Sequence[DocumentCounts]) -> Report:
    by_relation = defaultdict(list)
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for relation, counts in document.by_relation.items():
            by_relation[relation].append(counts)
        for (gold, predicted), number in document.confusion.items():
            confusion[gold][predicted] += number
    by_length = {band: [d.by_length[band] for d in documents if band in d.by_length] for band in LENGTH_BANDS}
    return {
        "by_relation": {relation: scores(by_relation[relation]) for relation in sorted(by_relation)},
        "by_length": {
            band: {aspect: scores([part[aspect] for part in parts]) for aspect in ASPECTS}
            for band, parts in by_length.items()
            if parts
        },
        "confusion": {gold: dict(sorted(confusion[gold].items())) for gold in sorted(confusion)},
    }


def compare(a: Sequence[DocumentCounts], b: Sequence[DocumentCounts], method: Method) -> Report:
    """How much better `b` is than `a` on the same documents, and how sure that is."""
    draws = method.draws or Method().draws
    differences = {}
    for name in _shared_metrics([*a, *b]):
        ours, theirs = _column(a, name), _column(b, name)
        differences[name] = {
            "difference": scores(theirs, method.average)["f1"] - scores(ours, method.average)["f1"],
            "interval": resampling.difference_interval(ours, theirs, method.average, draws, method.seed),
            "p_value": resampling.p_value(ours, theirs, method.average, 10 * draws, method.seed),
        }
    return _nested(differences)
