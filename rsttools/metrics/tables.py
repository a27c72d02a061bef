"""A report as plain-text tables."""

from collections.abc import Iterator, Sequence

from rsttools.core.errors import DataError
from rsttools.metrics.counts import ASPECTS, NO_SPAN
from rsttools.metrics.report import Report

_TITLES = {
    "segmentation": "Segmentation",
    "segmentation_document": "  without each document's first",
    "segmentation_intra_sentential": "  without each sentence's first",
    "parseval": "Original Parseval",
    "rst_parseval": "RST-Parseval",
    "top_split": "Top split",
}


def _table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
    return "".join(line.rstrip() + "\n" for line in lines)


def _metrics(*reports: Report) -> Iterator[tuple[str, list[Report]]]:
    for key, title in _TITLES.items():
        if not all(key in report for report in reports):
            continue
        if "parseval" in key:
            yield from ((f"{title} {aspect}", [report[key][aspect] for report in reports]) for aspect in ASPECTS)
        else:
            yield title, [report[key] for report in reports]


def _interval(score: Report, sign: str = "") -> str:
    return " to ".join(f"{bound:{sign}.1f}" for bound in score.get("interval", []))


def summary(report: Report) -> str:
    first = report["segmentation"]
    header = [f"{report['documents']} document{'s' * (report['documents'] != 1)}", "Precision", "Recall", "F1"]
    rows = [
        [title, score["precision"], score["recall"], score["f1"], _interval(score), score["gold"]]
        for title, (score,) in _metrics(report)
    ]
    return _table([[*header, "95% interval" * ("interval" in first), "Gold"], *rows])


def comparison(a: Report, b: Report, differences: Report) -> str:
    rows = [
        [title, first["f1"], second["f1"], f"{gap['difference']:+.2f}", _interval(gap, "+"), f"{gap['p_value']:.4f}"]
        for title, (first, second, gap) in _metrics(a, b, differences)
    ]
    return _table([[f"F1 on {a['documents']} documents", "A", "B", "B - A", "95% interval", "p"], *rows])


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
    aspects = ASPECTS if "parseval" in report else ()
    rows = [
        [id, score["segmentation"]["f1"], *(score["parseval"][aspect]["f1"] for aspect in aspects)]
        for id, score in report["by_document"].items()
    ]
    title = "Document (original Parseval F1)" if aspects else "Document (F1)"
    return _table([[title, "Segmentation", *map(str.capitalize, aspects)], *rows])


def confusion(report: Report) -> str:
    """Columns are numbered as the rows are, since 32 names would not fit across."""
    labels = [*report["by_relation"], NO_SPAN]
    rows = [
        [f"{number:2} {gold}", *(report["confusion"].get(gold, {}).get(predicted, ".") for predicted in labels)]
        for number, gold in enumerate(labels, 1)
    ]
    return _table([["Gold (rows) by predicted", *range(1, len(labels) + 1)], *rows])


BREAKDOWNS = {"relation": by_relation, "document": by_document, "length": by_length, "confusion": confusion}


def text(result: Report, breakdowns: Sequence[str]) -> str:
    """All that `rst-eval` prints for one prediction or two."""
    if set(breakdowns) - {"document"} and not all("parseval" in report for report in result.get("systems", [result])):
        raise DataError("that --by table needs trees on both sides, and there are only EDUs")
    if "systems" not in result:
        parts = [summary(result), *(BREAKDOWNS[name](result) for name in breakdowns)]
        return "\n".join([*parts, result["signature"]])
    a, b = result["systems"]
    parts = [comparison(a, b, result["comparison"])]
    parts += [f"{letter}\n{BREAKDOWNS[name](report)}" for name in breakdowns for letter, report in (("A", a), ("B", b))]
    return "\n".join([*parts, f"A: {a['path']}  {a['signature']}\nB: {b['path']}  {b['signature']}"])
