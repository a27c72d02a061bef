"""From counts by document to the figures that `rst-eval --json` prints."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from rsttools.core.relations import LabelMap, with_one_spelling
from rsttools.metrics import erst, resampling
from rsttools.metrics.counts import ASPECTS, LENGTH_BANDS, Counts, DocumentCounts, count
from rsttools.metrics.pairing import Pair
from rsttools.metrics.resampling import Average
from rsttools.query.conversion import label_map_for, labels_of
from rsttools.version import __version__

Report = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Method:
    average: Average = "micro"
    draws: int = 1000
    """Resamples for intervals, and a tenth of those for a significance test; 0 gives no intervals."""
    seed: int = 1


def gold_label_map(labels: str, pairs: Sequence[Pair]) -> LabelMap:
    used = {label for pair in pairs for document in pair for label in labels_of(document)}
    return with_one_spelling(label_map_for(labels, [gold for gold, _ in pairs]), used)


def evaluate_pairs(pairs: Sequence[Pair], labels: LabelMap, method: Method) -> tuple[Report, list[DocumentCounts]]:
    counts = [count(gold, predicted, labels) for gold, predicted in pairs]
    erst.add_counts(counts, pairs, labels)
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
    if "attachment.las" in (shared := _shared_metrics(documents)):
        metrics += ["original-parseval", "rst-parseval"] if "parseval.span" in shared else ["attachment"]
        details = [f"labels:{labels}", f"edus:{'gold' if same_edus else 'predicted'}"]
    details += [f"average:{method.average}", f"bootstrap:{method.draws}", f"seed:{method.seed}"]
    return "|".join([f"metric:{'+'.join(metrics)}", *details, f"version:rsttools-{__version__}"])


def overall(documents: Sequence[DocumentCounts], method: Method) -> Report:
    """Each metric over these documents. One document has no interval, as every resample would be the same."""
    columns = {name: _column(documents, name) for name in _shared_metrics(documents)}
    main = {name: scores(column, method.average) for name, column in columns.items()}
    if method.draws and len(documents) > 1:
        for name, column in columns.items():
            main[name]["interval"] = resampling.interval(column, method.average, method.draws, method.seed)
    return {"documents": len(documents), **_nested(main), "agreement": agreement(documents)}


def agreement(documents: Sequence[DocumentCounts]) -> Report:
    """Cohen's kappa for boundaries and, given trees, for nuclearity and relations, pooled over the documents."""
    pooled: dict[str, Counter[tuple[str, str]]] = {}
    for document in documents:
        for name, decisions in document.decisions.items():
            pooled.setdefault(name, Counter()).update(decisions)
    return {name: cohens_kappa(decisions) for name, decisions in pooled.items()}


def cohens_kappa(decisions: Counter[tuple[str, str]]) -> Report:
    """Kappa is None where it is undefined: with no decisions, or when both sides always make one and the same."""
    total = decisions.total()
    if not total:
        return {"kappa": None, "observed": None, "expected": None, "decisions": 0}
    by_first, by_second = Counter[str](), Counter[str]()
    for (first, second), number in decisions.items():
        by_first[first] += number
        by_second[second] += number
    observed = sum(decisions[choice, choice] for choice in by_first) / total
    expected = sum(by_first[choice] * by_second[choice] for choice in by_first) / total**2
    kappa = (observed - expected) / (1 - expected) if expected < 1 else None
    return {"kappa": kappa, "observed": observed, "expected": expected, "decisions": total}


def summarize(documents: Sequence[DocumentCounts], labels: str, method: Method) -> Report:
    names = _shared_metrics(documents)
    report: Report = {"signature": _signature(documents, labels, method), **overall(documents, method)}
    report["macro"] = _nested({name: scores(_column(documents, name), "macro") for name in names})
    report["by_document"] = {d.id: _nested({name: scores([d.metrics[name]]) for name in names}) for d in documents}
    if "top_split" in report:
        report["top_split"]["accuracy"] = report["top_split"]["recall"]
        report |= _breakdowns(documents)
    if "signals" in report:
        report["by_signal"] = {
            kind: {
                aspect: scores([d.by_signal[kind][aspect] for d in documents if kind in d.by_signal])
                for aspect in ("type", "tokens")
            }
            for kind in sorted({kind for document in documents for kind in document.by_signal})
        }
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
    differences: Report = {}
    for name in _shared_metrics([*a, *b]):
        first, second = _column(a, name), _column(b, name)
        gap: Report = {"difference": scores(second, method.average)["f1"] - scores(first, method.average)["f1"]}
        if len(a) > 1:
            gap["interval"] = resampling.difference_interval(first, second, method.average, draws, method.seed)
        gap["p_value"] = resampling.p_value(first, second, method.average, 10 * draws, method.seed)
        differences[name] = gap
    return _nested(differences)
