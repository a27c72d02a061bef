"""The figures of `rst-stats` as a plot."""

import logging
from collections import Counter
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

from rsttools.core.errors import ConfigError
from rsttools.core.files import replacing
from rsttools.render.statistics import NAMES, Report, is_numeric
from rsttools.render.text import showable

log = logging.getLogger(__name__)

_PLOT_FORMATS = ("svg", "png", "pdf")
_MOST_PLOTTED = 40
_PANELS_ACROSS = 4
_LONGEST_NAME = 40
_ABSENT = {"per_1000_words": 0, "per_1000_words_low": None, "per_1000_words_high": None}
_SIGNIFICANT = 0.05
_COLOUR = "#2b6cb0"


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
        (_draw_comparisons if "comparisons" in report else _draw)(figure, report)
        format = path.suffix.lower()[1:]
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure.savefig(temporary, format=format, dpi=150, metadata=metadata)


def _draw(figure: Any, report: Report) -> None:
    label, item = NAMES[report["of"]]
    largest = _at_most(sorted(report["groups"], key=lambda group: -group["words"]), "largest groups")
    names = {group["group"] for group in largest}
    groups = [group for group in report["groups"] if group["group"] in names]
    rate = f"{item[0].upper()}{item[1:]}s per 1,000 words"
    note = ", with 95% intervals" * any(group["documents"] > 1 for group in groups)
    if report["basis"] == "expected":
        rate = f"Expected {item}s per 1,000 words"
    if is_numeric(report) and report["by"] is None:
        axes, rows = figure.subplots(), groups[0]["labels"]
        axes.vlines([row["label"] for row in rows], 0, [row["percent"] for row in rows], color=_COLOUR, linewidth=4)
        axes.set(xlabel=label, ylabel=f"Percent of {item}s", ylim=(0, None))
        axes.locator_params(axis="x", integer=True)
    elif is_numeric(report):
        _panels(
            figure,
            [group["group"] for group in groups],
            {"": groups},
            "mean",
            f"Mean {label[0].lower()}{label[1:]}{note}",
        )
    else:
        totals: Counter[str] = Counter()
        for group in groups:
            totals.update({row["label"]: row["expected"] for row in group["labels"]})
        labels = _at_most([label for label, _ in totals.most_common()], "commonest labels")
        if report["by"] is None:
            _panels(figure, labels, {"": groups[0]["labels"][: len(labels)]}, "per_1000_words", rate + note)
        else:
            by_label = [{row["label"]: row for row in group["labels"]} for group in groups]
            panels = {name: [own.get(name, _ABSENT) for own in by_label] for name in labels}
            _panels(figure, [group["group"] for group in groups], panels, "per_1000_words", rate + note)


def _draw_comparisons(figure: Any, report: Report) -> None:
    """Log ratios with their intervals, sorted. A filled dot has an adjusted p under 0.05."""
    rows = _at_most(sorted(report["comparisons"], key=lambda row: row["p"]), "clearest differences")
    rows.sort(key=lambda row: row["log_ratio"])
    pairs = {f"{_short(row['group_a'])} over {_short(row['group_b'])}" for row in rows}
    figure.set_size_inches(6.5, 1.1 + 0.22 * len(rows))
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    names = []
    for y, row in enumerate(rows):
        if row["log_ratio_low"] is not None:
            axes.hlines(y, row["log_ratio_low"], row["log_ratio_high"], color="black", linewidth=1)
        fill = _COLOUR if row["p_adjusted"] < _SIGNIFICANT else "white"
        axes.plot(row["log_ratio"], y, "o", color=_COLOUR, markerfacecolor=fill)
        pair = f": {_short(row['group_a'])} over {_short(row['group_b'])}" if len(pairs) > 1 else ""
        names.append(_short(str(row["label"])) + pair)
    axes.set_yticks(range(len(rows)), names)
    axes.set(ylim=(-0.7, len(rows) - 0.3), title=pairs.pop() if len(pairs) == 1 else "")
    axes.spines[["top", "right"]].set_visible(False)
    rates = "expected rates" if report["basis"] == "expected" else "rates"
    figure.supxlabel(f"Log2 ratio of the {rates}, with 95% intervals. Filled: adjusted p < 0.05", fontsize=9)


def _at_most(items: list[Any], what: str) -> list[Any]:
    if len(items) > _MOST_PLOTTED:
        log.warning("the plot shows only the %d %s, of %d", _MOST_PLOTTED, what, len(items))
    return items[:_MOST_PLOTTED]


def _panels(figure: Any, names: Sequence[str], panels: dict[str, list[Report]], key: str, caption: str) -> None:
    """Each panel has a bar for each name, with its interval. All have one scale."""
    across = max(1, min(len(panels), _PANELS_ACROSS))
    down = max(1, ceil(len(panels) / across))
    figure.set_size_inches(3.5 + 2.3 * across, 0.5 + down * (0.7 + 0.22 * len(names)))
    most = max((row[f"{key}_high"] or row[key] for rows in panels.values() for row in rows), default=0)
    for index, (title, rows) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        axes.barh(range(len(rows)), [row[key] for row in rows], color=_COLOUR, alpha=0.6)
        bounds = [(y, row[f"{key}_low"], row[f"{key}_high"]) for y, row in enumerate(rows)]
        if known := [bound for bound in bounds if bound[1] is not None]:
            axes.hlines(*zip(*known, strict=True), color="black", linewidth=1)
        axes.set_yticks(*((range(len(names)), list(map(_short, names))) if index % across == 0 else ([],)))
        axes.set(title=_short(title), xlim=(0, 1.05 * most or 1), ylim=(max(1, len(names)) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(caption, fontsize=9)


def _short(name: str) -> str:
    return showable(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
