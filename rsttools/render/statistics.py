"""The figures of `rst-stats` as a table, CSV or JSON."""

import json
import re
from math import floor, log10
from typing import Any

from rsttools.render.spreadsheet import csv_text, distinct_names
from rsttools.render.text import aligned

Report = dict[str, Any]

# By subject: what its labels are, and what it counts.
_NAMES = {
    "relations": ("Relation", "relations"),
    "nuclearity": ("Nuclearity", "relations"),
    "depth": ("Depth", "EDUs"),
    "edus": ("Words in EDU", "EDUs"),
    "signals": ("Signal", "signals"),
    "subtypes": ("Signal", "signals"),
    "connectives": ("Connective", "connectives"),
}
_COMPARISON = [
    *("label", "group_a", "group_b", "count_a", "count_b", "rate_a", "rate_b"),
    *("log_ratio", "log_ratio_low", "log_ratio_high", "p", "p_adjusted", "basis", "unit"),
]
_ESTIMATES = [f"{name}{bound}" for name in ("percent", "per_1000_words") for bound in ("", "_low", "_high")]
_BASES = {
    "count": "Basis: count. Each relation counts as 1, under its label.",
    "expected": "Basis: expected. The rates sum the model's probabilities, and a person's relation counts as 1.",
    "checked": "Basis: checked. The checked trees correct the rates, and the intervals include the parser's errors.",
}


def as_json(report: Report) -> str:
    # JSON has no infinity, but Python, JavaScript, R and jq all read 1e999 as more than any bound.
    text = json.dumps(report, indent=1, ensure_ascii=False)
    return re.sub(r"Infinity(?=,?\n)", "1e999", text) + "\n"


def as_csv(report: Report) -> str:
    if "documents" in report:
        return csv_text(_wide_rows(report))
    if "comparisons" in report:
        rows = ([(report | row)[column] for column in _COMPARISON] for row in report["comparisons"])
        return csv_text([_COMPARISON, *rows])
    grouping = [] if report["by"] is None else ["group"]
    keys = report["by"] if isinstance(report["by"], list) else []
    means = ["mean", "mean_low", "mean_high"] if is_numeric(report) else []
    columns = ["label", "count", "expected", *_ESTIMATES, "documents", "words", "total", *means, "basis", "unit"]
    lines: list[list[object]] = [[*grouping, *distinct_names(keys, [*grouping, *columns]), *columns]]
    for group in report["groups"]:
        names = [*(group[column] for column in grouping), *(group["keys"][key] for key in keys)]
        lines += ([*names, *map((report | group | row).get, columns)] for row in group["labels"])
    return csv_text(lines)


def _wide_rows(report: Report) -> list[list[object]]:
    documents, first, last = report["documents"], ["document", "folder", "words"], ["basis", "unit"]
    keys = list(dict.fromkeys(key for document in documents for key in document["meta"]))
    labels = distinct_names(map(str, documents[0]["labels"]), [*first, *last], "label")
    header: list[object] = [*first, *distinct_names(keys, [*first, *labels, *last]), *labels, *last]
    rows = (
        [*map(row.get, first), *map(row["meta"].get, keys), *row["labels"].values(), report["basis"], row["unit"]]
        for row in documents
    )
    return [header, *rows]


def as_table(report: Report) -> str:
    if "documents" in report:
        return aligned([["" if cell is None else cell for cell in row] for row in _wide_rows(report)], left=2)
    table = _comparison_table(report) if "comparisons" in report else _count_table(report)
    return f"{table}\n{_totals_table(report)}\n{_notes(report)}"


WRITERS = {"table": as_table, "csv": as_csv, "json": as_json}


def _notes(report: Report) -> str:
    notes = [_BASES[report["basis"]]] if report["of"] == "relations" or report["basis"] == "checked" else []
    if key := report.get("weighted_by"):
        notes.append(f"They are weighted by {key}, since its values are not checked in equal shares.")
    if report["basis"] != "checked":
        subject = "These figures describe" if report["parsed"] else "If these trees were parsed, the figures describe"
        notes.append(f"{subject} the parser's output, and leave out its errors; see --checked.")
    if tests := sum(row["p"] is not None for row in report.get("comparisons", ())):
        notes.insert(0, f"Tests that the adjusted p allows for: {tests}.")
    return "".join(f"{note}\n" for note in notes)


def is_numeric(report: Report) -> bool:
    return any("mean" in group for group in report["groups"])


def has_rates(report: Report) -> bool:
    return all(group["words"] is not None for group in report["groups"])


def unit_of(rows: list[Report]) -> str:
    """Of groups or of comparisons: words, characters, or both."""
    units = {row["unit"] for row in rows} or {"words"}
    return units.pop() if len(units) == 1 else "words or characters"


def names_of(report: Report) -> tuple[str, str]:
    """What the labels are, and what is counted."""
    label, items = _NAMES[report["of"]]
    return label.replace("Words", capitalised(unit_of(report["groups"]))), items


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _estimate(row: Report, name: str, has_intervals: bool = True, digits: int = 1) -> list[str]:
    value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    cells = [
        "" if value is None else f"{value:.{digits}f}",
        "" if low is None else f"{low:.{digits}f} to {high:.{digits}f}",
    ]
    return cells if has_intervals else cells[:1]


def _intervals(report: Report) -> list[str]:
    """The heading of their column, if there are any."""
    return ["95% interval"] if any(group["documents"] > 1 for group in report["groups"]) else []


def _keys(report: Report) -> list[str]:
    return [key.capitalize() for key in report["groups"][0]["keys"]]


def _count_table(report: Report) -> str:
    keys, interval = _keys(report), _intervals(report)
    expected = {"expected": ["Expected"], "checked": ["Corrected"]}.get(report["basis"], [])
    estimates = {"percent": "Percent"}
    if has_rates(report):
        estimates["per_1000_words"] = f"Per 1,000 {unit_of(report['groups'])}"
    headings = [heading for name in estimates.values() for heading in (name, *interval)]
    rows = [[*keys, names_of(report)[0], "Count", *expected, *headings]]
    for group in report["groups"]:
        for row in group["labels"]:
            counts = [row["count"], f"{row['expected']:.1f}"] if expected else [row["count"]]
            figures = _estimate(row, "percent", bool(interval))
            if "per_1000_words" in estimates:
                figures += _estimate(row, "per_1000_words", bool(interval), _decimals(row["per_1000_words"], 2))
            rows.append([*group["keys"].values(), row["label"], *counts, *figures])
    return aligned(rows, left=1 + len(keys))


def _totals_table(report: Report) -> str:
    (label, items), keys, interval = names_of(report), _keys(report), _intervals(report)
    columns = {"documents": "Documents"}
    if report["basis"] == "checked":
        columns["checked"] = "Checked"
    if has_rates(report):
        columns["words"] = capitalised(unit_of(report["groups"]))
    if len({group["unit"] for group in report["groups"]}) > 1:
        columns["unit"] = "Unit"
    columns["total"] = capitalised(items)
    mean = [f"Mean {label[0].lower()}{label[1:]}", *interval] if is_numeric(report) else []
    rows = [[*keys, *columns.values(), *mean]]
    for group in report["groups"]:
        own_mean = _estimate(group, "mean", bool(interval)) if mean else []
        rows.append([*group["keys"].values(), *map(group.get, columns), *own_mean])
    return aligned(rows, left=len(keys))


def _comparison_table(report: Report) -> str:
    rates = [f"{side} per 1,000 {unit_of(report['comparisons'])}" for side in "AB"]
    rows = [
        [names_of(report)[0], "A", "B", "Count A", "Count B", *rates, "Log2 ratio", "95% interval", "p", "Adjusted p"]
    ]
    for row in clearest_first(report["comparisons"]):
        names = [row[column] for column in ("label", "group_a", "group_b", "count_a", "count_b")]
        figures = [f"{rate:.{_decimals(rate, 3)}f}" for rate in (row["rate_a"], row["rate_b"])]
        figures += _estimate(row, "log_ratio", digits=2)
        rows.append([*names, *figures, _p(row["p"]), _p(row["p_adjusted"])])
    return aligned(rows, left=3)


def clearest_first(comparisons: list[Report]) -> list[Report]:
    return sorted(comparisons, key=lambda row: (row["p"] is None, row["p"] or 0))


def _decimals(rate: float | None, significant: int) -> int:
    """Enough for a small rate to keep its first digits, so that a ratio can be worked out from it."""
    return max(1, significant - 1 - floor(log10(rate))) if rate else 1


def _p(p: float | None) -> str:
    return "" if p is None else f"{p:.4f}" if p >= 0.0001 else f"{p:.0e}"
