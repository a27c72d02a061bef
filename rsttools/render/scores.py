"""A report as plain-text tables."""

from collections.abc import Iterator, Sequence

from rsttools.core.errors import DataError
from rsttools.metrics.counts import ASPECTS, NO_SPAN
from rsttools.metrics.report import Report
from rsttools.render.text import aligned, showable

_TITLES = {
    "segmentation": "Segmentation",
    "segmentation_document": "  without each document's first",
    "segmentation_intra_sentential": "  without each sentence's first",
    **{f"parseval.{aspect}": f"Original Parseval {aspect}" for aspect in ASPECTS},
    **{f"rst_parseval.{aspect}": f"RST-Parseval {aspect}" for aspect in ASPECTS},
    "top_split": "Top split",
    "attachment.uas": "Attachment UAS",
    "attachment.las": "Attachment LAS",
    "signals.connectives": "Connectives",
    "signals.markers": "Markers with their relation",
    "signals.type": "Signals by type",
    "signals.tokens": "Signals by type and tokens",
    **{f"secondary_edges.{aspect}": f"Secondary edges {aspect}" for aspect in ASPECTS},
}


def _table(rows: Sequence[Sequence[object]]) -> str:
    return aligned([[f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row] for row in rows])


def _metrics(*reports: Report) -> Iterator[tuple[str, list[Report]]]:
    for name, title in _TITLES.items():
        group, _, aspect = name.partition(".")
        if all(group in report for report in reports):
            yield title, [report[group][aspect] if aspect else report[group] for report in reports]


def _interval(score: Report, sign: str = "") -> str:
    return " to ".join(f"{bound:{sign}.1f}" for bound in score.get("interval", []))


def _documents(report: Report) -> str:
    return "1 document" if report["documents"] == 1 else f"{report['documents']} documents"


def summary(report: Report) -> str:
    first = report["segmentation"]
    header = [_documents(report), "Precision", "Recall", "F1"]
    rows = [
        [title, score["precision"], score["recall"], score["f1"], _interval(score), score["gold"]]
        for title, (score,) in _metrics(report)
    ]
    return _table([[*header, "95% interval" if "interval" in first else "", "Gold"], *rows])


def comparison(a: Report, b: Report, differences: Report) -> str:
    rows = [
        [title, first["f1"], second["f1"], f"{gap['difference']:+.2f}", _interval(gap, "+"), f"{gap['p_value']:.4f}"]
        for title, (first, second, gap) in _metrics(a, b, differences)
    ]
    interval = "95% interval" if a["documents"] > 1 else ""
    return _table([[f"F1 on {_documents(a)}", "A", "B", "B - A", interval, "p"], *rows])


def agreement(report: Report) -> str:
    titles = {
        "boundaries": "Boundaries",
        "nuclearity": "Nuclearity of shared spans",
        "relation": "Relation of shared spans",
    }
    rows = [
        [titles[name], "undefined" if score["kappa"] is None else f"{score['kappa']:.3f}", score["decisions"]]
        for name, score in report["agreement"].items()
    ]
    return _table([["Chance-corrected agreement", "Cohen's kappa", "Decisions"], *rows])


def by_relation(report: Report) -> str:
    keys = ["precision", "recall", "f1", "gold", "predicted"]
    rows = [[relation, *(score[key] for key in keys)] for relation, score in report["by_relation"].items()]
    return _table([["Relation (original Parseval)", *map(str.capitalize, keys)], *rows])


def by_length(report: Report) -> str:
    rows = [
        [band, *(score[aspect]["f1"] for aspect in ASPECTS), score["span"]["gold"]]
        for band, score in report["by_length"].items()
    ]
    return _table([["EDUs in span (original Parseval F1)", *map(str.capitalize, ASPECTS), "Gold"], *rows])


def by_document(report: Report) -> str:
    return _by_group("Document", report["by_document"])


def _by_group(name: str, groups: dict[str, Report]) -> str:
    first = next(iter(groups.values()))
    aspects = ASPECTS if "parseval" in first else ()
    sizes = ["documents"] if "documents" in first else []
    rows = [
        [
            group,
            score["segmentation"]["f1"],
            *(score["parseval"][aspect]["f1"] for aspect in aspects),
            *(score[key] for key in sizes),
        ]
        for group, score in groups.items()
    ]
    title = f"{name} (original Parseval F1)" if aspects else f"{name} (F1)"
    return _table([[title, "Segmentation", *map(str.capitalize, [*aspects, *sizes])], *rows])


def by_signal(report: Report) -> str:
    rows = [
        [kind, score["type"]["f1"], score["tokens"]["f1"], score["type"]["gold"], score["type"]["predicted"]]
        for kind, score in report["by_signal"].items()
    ]
    return _table([["Signal type (F1)", "Without tokens", "With tokens", "Gold", "Predicted"], *rows])


def confusion(report: Report) -> str:
    """Columns are numbered as the rows are, since 32 names would not fit across."""
    labels = [*report["by_relation"], NO_SPAN]
    rows = [
        [f"{number:2} {gold}", *(report["confusion"].get(gold, {}).get(predicted, ".") for predicted in labels)]
        for number, gold in enumerate(labels, 1)
    ]
    return _table([["Gold (rows) by predicted", *range(1, len(labels) + 1)], *rows])


BREAKDOWNS = {
    "relation": by_relation,
    "document": by_document,
    "length": by_length,
    "confusion": confusion,
    "signal": by_signal,
}


def _breakdown(report: Report, name: str) -> str:
    if name not in BREAKDOWNS:
        return _by_group(name, report["by_meta"][name])
    if name == "signal" and "signals" not in report:
        raise DataError("--by signal needs signals on both sides")
    if name != "document" and "parseval" not in report:
        raise DataError("that --by table needs trees on both sides, and there are only EDUs")
    return BREAKDOWNS[name](report)


def _difference(difference: Report) -> str:
    """A heading, and under it each side's analysis with its text."""
    sides = {"A": difference["gold"], "B": difference["predicted"]}
    present = {letter: side for letter, side in sides.items() if side}
    kind = difference["kind"]
    heading = f"{kind} only in {next(iter(present))}" if len(present) == 1 else f"different {kind}"
    lines = [f"{difference['document']}: {heading}"]
    for letter, side in present.items():
        first, second = (_numbers(span) for span in side["edus"])
        label = f"{side['nuclearity']} {side['relation']}  " if "relation" in side else ""
        lines.append(f"  {letter}  {label}[{first}] {side['texts'][0]} || [{second}] {side['texts'][1]}")
    return "".join(showable(line) + "\n" for line in lines)


def _numbers(span: Sequence[int]) -> str:
    return "-".join(map(str, dict.fromkeys(span)))


def text(result: Report, breakdowns: Sequence[str]) -> str:
    """All that `rst-eval` prints for one prediction or two."""
    if "systems" not in result:
        parts = [summary(result), agreement(result), *(_breakdown(result, name) for name in breakdowns)]
        if "differences" in result:
            parts.insert(0, "".join(map(_difference, result["differences"])) or "No differences.\n")
        return "\n".join([*parts, result["signature"]])
    a, b = result["systems"]
    parts = [comparison(a, b, result["comparison"])]
    parts += [f"{letter}\n{_breakdown(report, name)}" for name in breakdowns for letter, report in (("A", a), ("B", b))]
    return "\n".join([*parts, f"A: {a['path']}  {a['signature']}\nB: {b['path']}  {b['signature']}"])
