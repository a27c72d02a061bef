"""The figures of `rst-stats` as a plot, in which each document is a point."""

import io
import logging
from collections import Counter
from collections.abc import Sequence
from math import ceil, isinf
from pathlib import Path
from typing import Any, NamedTuple

from rsttools.core.errors import ConfigError
from rsttools.query.groups import Group
from rsttools.query.intervals import ALPHA
from rsttools.query.tallies import Label
from rsttools.render.statistics import Report, capitalised, clearest_first, has_rates, is_numeric, names_of, unit_of
from rsttools.render.text import showable

log = logging.getLogger(__name__)

_FORMATS = ("svg", "png", "pdf")
_MOST_PLOTTED = 40
_PANELS_ACROSS = 4
_LONGEST_NAME = 40
_MOST_VECTOR_POINTS = 200
_SIDES = "group_a", "group_b"
_COLOURS = "#2b6cb0", "#dd6b20"
# Its multiples spread evenly over 0 to 1, which parts the points with nothing drawn at random.
_GOLDEN_RATIO = 0.618034
_BASES = {
    "count": "",
    "expected": ", from expected counts",
    "checked": "; the bars are corrected by the checked sample",
}


class _Strip(NamedTuple):
    """Each document's value, and the whole group's with its interval."""

    points: list[float]
    value: float | None
    low: float | None = None
    high: float | None = None


def plot_format(path: Path) -> str:
    if (format := path.suffix.lower()[1:]) not in _FORMATS:
        raise ConfigError(f"a plot's name ends in one of .{', .'.join(_FORMATS)}, and {path.name} does not")
    return format


def plot(report: Report, groups: Sequence[Group], format: str) -> bytes:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib
    from matplotlib.figure import Figure

    # Labels stay text, a `$` in one is no formula, and the same figures give the same file.
    settings: Any = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "rsttools", "font.size": 9}
    settings |= {"axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.rc_context(settings):
        figure, content = Figure(layout="constrained"), io.BytesIO()
        draw = _draw_comparisons if "comparisons" in report else _draw_means if is_numeric(report) else _draw_rates
        draw(figure, report, {group.name: group for group in groups})
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        figure.savefig(content, format=format, dpi=150, metadata=metadata)
    return content.getvalue()


def _draw_rates(figure: Any, report: Report, groups: dict[str | None, Group]) -> None:
    items, summaries = names_of(report)[1], _largest(figure, report["groups"])
    key = "per_1000_words" if has_rates(report) else "percent"
    totals: Counter[str] = Counter()
    for summary in summaries:
        totals.update({row["label"]: row["expected"] for row in summary["labels"]})
    labels = _at_most(figure, [label for label, _ in totals.most_common()], "commonest labels")

    def strip(summary: Report, label: str) -> _Strip:
        row = next((row for row in summary["labels"] if row["label"] == label), None)
        return _Strip(_points(groups[summary["group"]], label, key), *(_estimate(row, key) if row else [0]))

    caption = f"{capitalised(items)} per 1,000 {unit_of(summaries)}" if has_rates(report) else f"Percent of {items}"
    caption += _BASES[report["basis"]]
    if report["by"] is None:
        _panels(figure, labels, {"": [strip(summaries[0], label) for label in labels]}, caption)
    else:
        panels = {label: [strip(summary, label) for summary in summaries] for label in labels}
        _panels(figure, [summary["group"] for summary in summaries], panels, caption)


def _draw_means(figure: Any, report: Report, groups: dict[str | None, Group]) -> None:
    (label, items), summaries = names_of(report), _largest(figure, report["groups"])
    if report["by"] is None:
        axes, rows = figure.subplots(), summaries[0]["labels"]
        axes.vlines([row["label"] for row in rows], 0, [row["percent"] for row in rows], color=_COLOURS[0], linewidth=4)
        axes.set(xlabel=label, ylabel=f"Percent of {items}", ylim=(0, None))
        axes.locator_params(axis="x", integer=True)
        return
    strips = [
        _Strip([m.sum_of_values / m.total for m in groups[summary["group"]].members], *_estimate(summary, "mean"))
        for summary in summaries
    ]
    _panels(figure, [summary["group"] for summary in summaries], {"": strips}, f"Mean {label[0].lower()}{label[1:]}")


def _draw_comparisons(figure: Any, report: Report, groups: dict[str | None, Group]) -> None:
    """Both groups' documents on the left, and the ratio of their rates on the right."""
    found = [row for row in report["comparisons"] if any(groups[row[side]].has_found(row["label"]) for side in _SIDES)]
    rows = _at_most(figure, clearest_first(found), "clearest differences")
    rows.sort(key=lambda row: -row["log_ratio"])
    pairs = {(_short(row["group_a"]), _short(row["group_b"])) for row in rows}
    sides = min(pairs) if len(pairs) == 1 else ("the first group", "the second")
    rates, ratios = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for y, row in enumerate(rows):
        for side, colour, offset in zip("ab", _COLOURS, (-0.2, 0.2), strict=True):
            points = _points(groups[row[f"group_{side}"]], row["label"], "per_1000_words")
            _draw_strip(rates, y + offset, _Strip(points, row[f"rate_{side}"]), colour, height=0.26)
    _draw_ratios(ratios, rows)
    names = [_short(row["label"]) for row in rows]
    if len(pairs) > 1:
        names = [f"{_short(row['label'])}\n{_short(row['group_a'])} over {_short(row['group_b'])}" for row in rows]
    longest = max((len(line) for name in names for line in name.splitlines()), default=0)
    figure.set_size_inches(8 + 0.07 * longest, 1.3 + 0.36 * len(rows))
    rates.set_yticks(range(len(rows)), names)
    rate = f"Per 1,000 {unit_of(rows)}{_BASES[report['basis']]}"
    rates.set(ylim=(max(1, len(rows)) - 0.5, -0.5), xlabel=f"{rate}\nA point is a document, and a bar is its group")
    keys = [rates.plot([], [], "o", color=colour, markersize=4)[0] for colour in _COLOURS]
    rates.legend(keys, sides, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, borderpad=0)
    ratios.set_title(" over ".join(sides), fontsize=9)
    ratios.set_xlabel("Log2 ratio, with 95% interval\nFilled: adjusted p < 0.05. Arrow: no bound")


def _draw_ratios(axes: Any, rows: list[Report]) -> None:
    estimates = [_estimate(row, "log_ratio") for row in rows]
    edge = 1 + max((abs(x) for estimate in estimates for x in estimate if x is not None and not isinf(x)), default=0)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_xlim(-1.08 * edge, 1.08 * edge)
    for y, (row, estimate) in enumerate(zip(rows, estimates, strict=True)):
        value, *bounds = (max(-edge, min(edge, x)) for x in estimate if x is not None)
        axes.plot(bounds, [y] * len(bounds), color="black", linewidth=1)
        for bound in bounds:
            if abs(bound) == edge:
                axes.plot(1.04 * bound, y, ">" if bound > 0 else "<", color="black", markersize=4)
        is_clear = row["p"] is not None and row["p_adjusted"] < ALPHA
        axes.plot(value, y, "o", color="black", markerfacecolor="black" if is_clear else "white", markersize=5)


def _panels(figure: Any, names: Sequence[str], panels: dict[str, list[_Strip]], caption: str) -> None:
    """Each panel has a strip for each name. All have one scale."""
    across = max(1, min(len(panels), _PANELS_ACROSS))
    down = max(1, ceil(len(panels) / across))
    figure.set_size_inches(3.5 + 2.3 * across, 0.7 + down * (0.7 + 0.22 * len(names)))
    most = max((x for own in panels.values() for s in own for x in (*s.points, s.high or s.value or 0)), default=0) or 1
    for index, (title, strips) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1)
        for y, strip in enumerate(strips):
            _draw_strip(axes, y, strip, _COLOURS[0], height=0.5)
        axes.set_yticks(*((range(len(names)), list(map(_short, names))) if index % across == 0 else ([],)))
        axes.set(title=_short(title), xlim=(-0.02 * most, 1.05 * most), ylim=(max(1, len(names)) - 0.5, -0.5))
    figure.supxlabel(f"{caption}\nA point is a document, and a bar is its group, with its 95% interval", fontsize=9)


def _draw_strip(axes: Any, y: float, strip: _Strip, colour: str, height: float) -> None:
    heights = [y + height * ((0.5 + index * _GOLDEN_RATIO) % 1 - 0.5) for index in range(len(strip.points))]
    style = {"color": colour, "alpha": 0.5, "markersize": 3.5, "markeredgewidth": 0}
    axes.plot(strip.points, heights, "o", rasterized=len(heights) > _MOST_VECTOR_POINTS, **style)
    if strip.low is not None:
        axes.plot([strip.low, strip.high], [y, y], color="black", linewidth=1)
    if strip.value is not None:
        axes.plot(strip.value, y, "|", color="black", markersize=9, markeredgewidth=1.5)


def _points(group: Group, label: Label, key: str) -> list[float]:
    sizes = (member.total / 100 if key == "percent" else member.words / 1000 for member in group.members)
    return [member.expected.get(label, 0) / size for member, size in zip(group.members, sizes, strict=True) if size]


def _estimate(row: Report, name: str) -> list[Any]:
    return [row[name], row[f"{name}_low"], row[f"{name}_high"]]


def _largest(figure: Any, summaries: list[Report]) -> list[Report]:
    """In their own order."""
    by_size = sorted(summaries, key=lambda summary: -(summary["words"] or summary["total"]))
    names = {summary["group"] for summary in _at_most(figure, by_size, "largest groups")}
    return [summary for summary in summaries if summary["group"] in names]


def _at_most(figure: Any, items: list[Any], what: str) -> list[Any]:
    if len(items) > _MOST_PLOTTED:
        log.warning("the plot shows only the %d %s, of %d", _MOST_PLOTTED, what, len(items))
        figure.suptitle(f"{figure.get_suptitle()}\nThe {_MOST_PLOTTED} {what}, of {len(items)}".strip(), fontsize=9)
    return items[:_MOST_PLOTTED]


def _short(name: str) -> str:
    return showable(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
