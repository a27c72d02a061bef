"""The tables of docs/papers.md, and their significance tests, from the result files alone."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from experiments import markdown, published
from experiments.published import Row
from experiments.results import Result, document_counts, read_result
from rsttools.cli.command import command
from rsttools.metrics import resampling
from rsttools.metrics.counts import ASPECTS, Counts
from rsttools.metrics.report import Method

_TAGS_SHOWN = 6


class Paper:
    def __init__(self, folder: Path) -> None:
        self.results = {path.stem: read_result(path) for path in sorted(folder.glob("*.json"))}
        ablation = self.results.get("no-boundary")
        self.base = "proposed" if ablation and ablation["config"]["encoder"]["tuned_layers"] else "frozen"

    def trained_rows(self) -> list[tuple[str, Result]]:
        """Those with a model of their own."""
        return [(name, result) for name, result in self.results.items() if "runs" in result and "-beam" not in name]

    def counts(self, name: str | None, metric: str) -> list[Counts]:
        result = self.results.get((name or "").format(base=self.base))
        return [document.metrics[metric] for document in document_counts(result)] if result else []

    def table(self, rows: Sequence[Row], metrics: Sequence[str], heading: str) -> str:
        """Our figures beside the paper's. The last metric is the one that is tested."""
        lines = []
        for row in rows:
            if not (counts := self.counts(row.name, metrics[-1])):
                continue
            figures = [Counts.total(self.counts(row.name, metric)).f1 for metric in metrics]
            line = [f"{row.title} (`{row.name.format(base=self.base)}`)", _figures(figures), _figures(row.figures)]
            if baseline_counts := self.counts(row.baseline, metrics[-1]):
                gap = Counts.total(counts).f1 - Counts.total(baseline_counts).f1
                p = resampling.p_value(baseline_counts, counts, "micro", 10 * Method().draws, Method().seed)
                baseline = (row.baseline or "").format(base=self.base)
                lines.append([*line, f"{gap:+.1f} on `{baseline}`", "<0.001" if p < 0.001 else f"{p:.3f}"])
            else:
                lines.append([*line, "", ""])
        return markdown.table(["Row", f"rsttools: {heading}", "Paper", "Difference", "p"], lines)


def _figures(figures: Sequence[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def parser_tables(paper: Paper) -> dict[str, str]:
    def parseval(rows: Sequence[Row], metric: str = "rst_parseval") -> str:
        return paper.table(rows, [f"{metric}.{aspect}" for aspect in ASPECTS], "S / N / R / Full")

    tables = {
        "parser-rst-parseval": parseval(published.PARSER_MAIN["rst_parseval"]),
        "parser-original-parseval": parseval(published.PARSER_MAIN["parseval"], "parseval"),
        "parser-encoder": parseval(published.PARSER_ENCODER),
        "parser-ablations": parseval(published.PARSER_ABLATIONS),
        "parser-boundary-gains": parseval(published.PARSER_BOUNDARY_GAINS),
        "parser-top-split": paper.table(published.PARSER_TOP_SPLIT, ["top_split"], "accuracy"),
    }
    dev = {name: fmean(run["dev"]["parseval.full"] for run in result["runs"]) for name, result in paper.trained_rows()}
    ranked = [[f"`{name}`", score] for name, score in sorted(dev.items(), key=lambda item: -item[1])]
    tables["parser-dev"] = markdown.table(["Row", "Full"], ranked)
    rows = [
        [side, name, group["points"], _percent(group["points"], total), 100 * group["neighbours_alike"]]
        for side, plot in paper.results.get("boundary-vectors", {}).items()
        for total in [sum(group["points"] for group in plot["classes"].values())]
        for name, group in plot["classes"].items()
    ]
    header = ["Side", "Class", "Points", "% of all points", "% of their ten nearest neighbours"]
    return tables | {"parser-boundary-vectors": markdown.table(header, rows)}


def segmenter_tables(paper: Paper) -> dict[str, str]:
    tables = {
        "segmenter-sentences": paper.table(published.SEGMENTER_SENTENCES, ["segmentation_intra_sentential"], "F1"),
        "segmenter-documents": paper.table(published.SEGMENTER_DOCUMENTS, ["segmentation_document"], "F1"),
    }
    return tables | _analysis_tables(paper.results["analysis"]) if "analysis" in paper.results else tables


def _analysis_tables(analysis: Result) -> dict[str, str]:
    starts, not_edus = map(sum, zip(*analysis["sentence_starts"]["documents"].values(), strict=True))
    figures = [["UDPipe's sentence starts that are not EDU starts", _percent(not_edus, starts), 7.5]]
    tables = {}
    if "by_tag" in analysis:
        tags = analysis["by_tag"]["tags"]
        words, right, boundaries, boundaries_right = map(sum, zip(*tags.values(), strict=True))
        figures += [
            ["PTB tagging accuracy on all words", _percent(right, words), 96.6],
            ["on words that start an EDU", _percent(boundaries_right, boundaries), 95.6],
            ["on other words", _percent(right - boundaries_right, words - boundaries), "higher"],
        ]
        common = [tag for tag in tags if tags[tag][0] >= 10]
        groups = {
            "Most boundaries": sorted(common, key=lambda tag: -tags[tag][2]),
            "Most often a boundary": sorted(common, key=lambda tag: -tags[tag][2] / tags[tag][0]),
            "Most words": sorted(common, key=lambda tag: -tags[tag][0]),
        }
        rows = [
            [group, f"`{tag}`", count, _percent(begins, count), _percent(begins, boundaries), _percent(hits, count)]
            for group, ranked in groups.items()
            for tag in ranked[:_TAGS_SHOWN]
            for count, hits, begins, _ in [tags[tag]]
        ]
        header = ["Group", "Tag", "Words", "% that start an EDU", "% of all boundaries", "% tagged right"]
        tables["segmenter-tags"] = markdown.table(header, rows)
    return {"segmenter-analysis": markdown.table(["Percentage", "rsttools", "Paper"], figures), **tables}


@command("tables")
@click.argument("results", type=Path)
@click.argument("page", type=Path)
def main(results: Path, page: Path) -> None:
    markdown.fill(page, parser_tables(Paper(results / "parser")) | segmenter_tables(Paper(results / "segmenter")))


if __name__ == "__main__":
    main()
