"""The figures of `rst-stats` as a table, CSV, JSON or a plot."""

import json
import logging
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

from rsttools.core.errors import ConfigError
from rsttools.core.files import replacing
from rsttools.render.spreadsheet import csv_text
from rsttools.render.text import aligned, showable

log = logging.getLogger(__name__)

Report = dict[str, Any]

_PLOT_FORMATS = ("svg", "png", "pdf")
_MOST_PLOTTED = 40
_PANELS_ACROSS = 4
_LONGEST_NAME = 40
_COLOUR = "#2b6cb0"
# By subject: what its labels are, and what it counts.
_NAMES = {
    "relations": ("Relation", "relation"),
    "nuclearity": ("Nuclearity", "relation"),
    "depth": ("Depth", "EDU"),
    "edus": ("Words in EDU", "EDU"),
    "signals": ("Signal", "signal"),
    "subtypes": ("Signal", "signal"),
    "connectives": ("Connective", "connective"),
}
_ESTIMATES = [f"{name}{bound}" for name in ("percent", "per_1000_words") for bound in ("", "_low", "_high")]


def as_json(report: Report) -> str:
    return json.dumps(report, indent=1, ensure_ascii=False) + "\n"


def as_csv(report: Report) -> str:
    columns = ["group"] * (report["by"] is not None) + ["label", "count", *_ESTIMATES, "documents", "words", "total"]
    columns += ["mean", "mean_low", "mean_high"] * _is_numeric(report)
    rows = ({**group, **row} for group in report["groups"] for row in group["labels"])
    return csv_text([columns, *([row[column] for column in columns] for row in rows)])


def as_table(report: Report) -> str:
    label, item = _NAMES[report["of"]]
    has_intervals = any(group["documents"] > 1 for group in report["groups"])
    interval = ["95% interval"] * has_intervals

    def estimate(row: Report, name: str) -> list[object]:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        return [f"{row[name]:.1f}", *["" if low is None else f"{low:.1f} to {high:.1f}"] * has_intervals]

    by = [str(report["by"]).capitalize()] * (report["by"] is not None)
    counts: list[list[object]] = [[*by, label, "Count", "Percent", *interval, "Per 1,000 words", *interval]]
    totals: list[list[object]] = [[*by, "Documents", "Words", f"{item[0].upper()}{item[1:]}s"]]
    totals[0] += [f"Mean {label[0].lower()}{label[1:]}", *interval] * _is_numeric(report)
    for group in report["groups"]:
        name = [group["group"]] * bool(by)
        for row in group["labels"]:
            counts.append(
                [*name, row["label"], row["count"], *estimate(row, "percent"), *estimate(row, "per_1000_words")]
            )
        totals.append([*name, group["documents"], group["words"], group["total"]])
        totals[-1] += estimate(group, "mean") if _is_numeric(report) else []
    return f"{aligned(counts, left=1 + len(by))}\n{aligned(totals, left=len(by))}"


WRITERS = {"table": as_table, "csv": as_csv, "json": as_json}


def _is_numeric(report: Report) -> bool:
    return any("mean" in group for group in report["groups"])


def check_plot_name(path: Path) -> None:
    if path.suffix.lower()[1:] not in _PLOT_FORMATS:
        raise ConfigError(f"a plot's name ends in one of .{', .'.join(_PLOT_FORMATS)}, and {path.name} does not")


def save_plot(report: Report, path: Path) -> None:
    check_plot_name(path)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib
    from matplotlib.figure import Figure

    # Labels stay text, a `$` in one is no formula, and the same figures give the same file.
    settings: Any = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "rsttools", "font.size": 9}
    with matplotlib.rc_context(settings), replacing(path) as temporary:
        figure = Figure(layout="constrained")
        _draw(figure, report)
        format = path.suffix.lower()[1:]
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure.savefig(temporary, format=format, dpi=150, metadata=metadata)


def _draw(figure: Any, report: Report) -> None:
    label, item = _NAMES[report["of"]]
    largest = _at_most(sorted(report["groups"], key=lambda group: -group["words"]), "largest groups")
    names = {group["group"] for group in largest}
    groups = [group for group in report["groups"] if group["group"] in names]
    rate = f"{item[0].upper()}{item[1:]}s per 1,000 words"
    note = ", with 95% intervals" * any(group["documents"] > 1 for group in groups)
    if _is_numeric(report) and report["by"] is None:
        axes, rows = figure.subplots(), groups[0]["labels"]
        axes.vlines([row["label"] for row in rows], 0, [row["percent"] for row in rows], color=_COLOUR, linewidth=4)
        axes.set(xlabel=label, ylabel=f"Percent of {item}s", ylim=(0, None))
        axes.locator_params(axis="x", integer=True)
    elif _is_numeric(report):
        _panels(
            figure,
            [group["group"] for group in groups],
            {"": groups},
            "mean",
            f"Mean {label[0].lower()}{label[1:]}{note}",
        )
    else:
        labels = _at_most([row["label"] for row in groups[0]["labels"]], "commonest labels")
        if report["by"] is None:
            _panels(figure, labels, {"": groups[0]["labels"][: len(labels)]}, "per_1000_words", rate + note)
        else:
            panels = {name: [group["labels"][index] for group in groups] for index, name in enumerate(labels)}
            _panels(figure, [group["group"] for group in groups], panels, "per_1000_words", rate + note)


def _at_most(items: list[Any], what: str) -> list[Any]:
    if len(items) > _MOST_PLOTTED:
        log.warning("the plot shows only the %d %s, of %d", _MOST_PLOTTED, what, len(items))
    return items[:_MOST_PLOTTED]


def _panels(figure: Any, names: Sequence[str], panels: dict[str, list[Report]], key: str, caption: str) -> None:
    """Each panel has a bar for each name, with its interval."""
    across = max(1, min(len(panels), _PANELS_ACROSS))
    down = max(1, ceil(len(panels) / across))
    figure.set_size_inches(3.5 + 2.3 * across, 0.5 + down * (0.7 + 0.22 * len(names)))
    for index, (title, rows) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        axes.barh(range(len(rows)), [row[key] for row in rows], color=_COLOUR, alpha=0.6)
        bounds = [(y, row[f"{key}_low"], row[f"{key}_high"]) for y, row in enumerate(rows)]
        if known := [bound for bound in bounds if bound[1] is not None]:
            axes.hlines(*zip(*known, strict=True), color="black", linewidth=1)
        axes.set_yticks(*((range(len(names)), list(map(_short, names))) if index % across == 0 else ([],)))
        axes.set(title=_short(title), xlim=(0, None), ylim=(max(1, len(names)) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(caption, fontsize=9)


def _short(name: str) -> str:
    return showable(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
