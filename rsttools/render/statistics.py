"""The figures of `rst-stats` as a table, CSV or JSON."""

import json
from typing import Any

from rsttools.render.spreadsheet import csv_text, distinct_names
from rsttools.render.text import aligned

Report = dict[str, Any]

# By subject: what its labels are, and what it counts.
NAMES = {
    "relations": ("Relation", "relation"),
    "nuclearity": ("Nuclearity", "relation"),
    "depth": ("Depth", "EDU"),
    "edus": ("Words in EDU", "EDU"),
    "signals": ("Signal", "signal"),
    "subtypes": ("Signal", "signal"),
    "connectives": ("Connective", "connective"),
}
_COMPARISON = [
    "label",
    "group_a",
    "group_b",
    "rate_a",
    "rate_b",
    "log_ratio",
    "log_ratio_low",
    "log_ratio_high",
    "p",
    "p_adjusted",
]
_ESTIMATES = [f"{name}{bound}" for name in ("percent", "per_1000_words") for bound in ("", "_low", "_high")]


def as_json(report: Report) -> str:
    return json.dumps(report, indent=1, ensure_ascii=False) + "\n"


def as_csv(report: Report) -> str:
    if "documents" in report:
        return csv_text(_wide_rows(report))
    if "comparisons" in report:
        rows = ([*(row[column] for column in _COMPARISON), report["basis"]] for row in report["comparisons"])
        return csv_text([[*_COMPARISON, "basis"], *rows])
    grouping = [] if report["by"] is None else ["group"]
    keys = report["by"] if isinstance(report["by"], list) else []
    columns = ["label", "count", "expected", *_ESTIMATES, "documents", "words", "total"]
    columns += ["mean", "mean_low", "mean_high", "basis"] if is_numeric(report) else ["basis"]
    lines: list[list[object]] = [[*grouping, *distinct_names(keys, [*grouping, *columns]), *columns]]
    for group in report["groups"]:
        names = [*(group[column] for column in grouping), *(group["keys"][key] for key in keys)]
        lines += ([*names, *({**report, **group, **row}[column] for column in columns)] for row in group["labels"])
    return csv_text(lines)


def _wide_rows(report: Report) -> list[list[object]]:
    documents, own = report["documents"], ["document", "folder", "words"]
    keys = list(dict.fromkeys(key for document in documents for key in document["meta"]))
    labels = distinct_names(map(str, documents[0]["labels"]), [*own, "basis"], "label")
    header: list[object] = [*own, *distinct_names(keys, [*own, *labels, "basis"]), *labels, "basis"]
    rows = ([*map(d.get, own), *map(d["meta"].get, keys), *d["labels"].values(), report["basis"]] for d in documents)
    return [header, *rows]


def as_table(report: Report) -> str:
    if "documents" in report:
        return aligned([["" if cell is None else cell for cell in row] for row in _wide_rows(report)], left=2)
    table = _comparison_table(report) if "comparisons" in report else _count_table(report)
    note = "\nRates use the expected counts, which sum the model's probabilities.\n"
    return f"{table}\n{_totals_table(report)}{note if report['basis'] == 'expected' else ''}"


def _estimate(row: Report, name: str, has_intervals: bool = True, digits: int = 1) -> list[str]:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    interval = "" if low is None else f"{low:.{digits}f} to {high:.{digits}f}"
    return [f"{row[name]:.{digits}f}", interval] if has_intervals else [f"{row[name]:.{digits}f}"]


def _intervals(report: Report) -> list[str]:
    """The heading of their column, if there are any."""
    return ["95% interval"] if any(group["documents"] > 1 for group in report["groups"]) else []


def _keys(report: Report) -> list[str]:
    return [key.capitalize() for key in report["groups"][0]["keys"]]


def _count_table(report: Report) -> str:
    keys, interval = _keys(report), _intervals(report)
    expected = ["Expected"] if report["basis"] == "expected" else []
    rows = [[*keys, NAMES[report["of"]][0], "Count", *expected, "Percent", *interval, "Per 1,000 words", *interval]]
    for group in report["groups"]:
        for row in group["labels"]:
            counts = [row["count"], f"{row['expected']:.1f}"] if expected else [row["count"]]
            estimates = [*_estimate(row, "percent", bool(interval)), *_estimate(row, "per_1000_words", bool(interval))]
            rows.append([*group["keys"].values(), row["label"], *counts, *estimates])
    return aligned(rows, left=1 + len(keys))


def _totals_table(report: Report) -> str:
    (label, item), keys, interval = NAMES[report["of"]], _keys(report), _intervals(report)
    mean = [f"Mean {label[0].lower()}{label[1:]}", *interval] if is_numeric(report) else []
    rows = [[*keys, "Documents", "Words", f"{item[0].upper()}{item[1:]}s", *mean]]
    for group in report["groups"]:
        own_mean = _estimate(group, "mean", bool(interval)) if mean else []
        rows.append([*group["keys"].values(), group["documents"], group["words"], group["total"], *own_mean])
    return aligned(rows, left=len(keys))


def _comparison_table(report: Report) -> str:
    rates = ["A per 1,000 words", "B per 1,000 words"]
    rows = [[NAMES[report["of"]][0], "A", "B", *rates, "Log2 ratio", "95% interval", "p", "Adjusted p"]]
    for row in sorted(report["comparisons"], key=lambda row: row["p"]):
        figures = [f"{row['rate_a']:.1f}", f"{row['rate_b']:.1f}", *_estimate(row, "log_ratio", digits=2)]
        rows.append(
            [row["label"], row["group_a"], row["group_b"], *figures, f"{row['p']:.4f}", f"{row['p_adjusted']:.4f}"]
        )
    return aligned(rows, left=3)


WRITERS = {"table": as_table, "csv": as_csv, "json": as_json}


def is_numeric(report: Report) -> bool:
    return any("mean" in group for group in report["groups"])
