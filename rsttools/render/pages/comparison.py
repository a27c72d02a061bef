"""Two analyses' trees side by side, with each difference that original Parseval counts marked."""

from collections.abc import Sequence
from typing import Any

from rsttools.core.document import Document
from rsttools.core.relations import LabelMap
from rsttools.core.tree import Node, binarize, relabel
from rsttools.metrics.counts import Brackets
from rsttools.metrics.pairing import Pair
from rsttools.render.pages.outline import outline, safe
from rsttools.render.pages.page import page


def comparison_page(pairs: Sequence[Pair], labels: LabelMap, report: dict[str, Any], names: tuple[str, str]) -> str:
    title = " and ".join(names)
    opened = " open" if len(pairs) == 1 else ""
    sections = []
    for gold, predicted in pairs:
        in_gold = Brackets(gold, labels)
        in_predicted = Brackets(predicted, labels, in_gold)
        scores = report["by_document"][gold.id]
        figures = {"segmentation": scores["segmentation"], **scores.get("parseval", {})}
        summary = ", ".join(f"{name} {score['f1']:.1f}" for name, score in figures.items())
        left = _side(gold, in_gold, in_predicted, labels, names[1])
        right = _side(predicted, in_predicted, in_gold, labels, names[0])
        sections.append(
            f"<details{opened}>"
            f"<summary><bdi>{safe(gold.id)}</bdi> <small>{summary}</small></summary>\n"
            f'<div class="sides"><section><h2>{safe(names[0])}</h2>\n{left}</section>\n'
            f"<section><h2>{safe(names[1])}</h2>\n{right}</section></div></details>"
        )
    header = f"""<header>
<h1>{safe(title)}</h1>
<span class="key"><span class="nucleus">nucleus</span> <span class="satellite">satellite</span>
<span class="other-span">not in the other tree</span> <span class="other-label">labelled differently</span></span>
</header>"""
    body = "\n".join(
        [header, '<main class="wide">', *sections, f"<small>{safe(report['signature'])}</small>", "</main>"]
    )
    return page(title, body)


def _side(document: Document, shown: Brackets, opposite: Brackets, labels: LabelMap, other: str) -> str:
    opposite_spans = {*opposite.nodes, *opposite.edus}

    def mark(node: Node) -> tuple[str, str]:
        extent = shown.extent(node)
        if node.children and extent not in shown.inner:
            return "", ""
        if extent not in (opposite.inner if node.children else opposite_spans):
            return "other-span", ""
        if node.children and shown.inner[extent][:2] != opposite.inner[extent][:2]:
            return (
                "other-label",
                f"inside: {' '.join(shown.inner[extent][:2])}; {other}: {' '.join(opposite.inner[extent][:2])}",
            )
        return "", ""

    return outline(document, relabel(binarize(document.require_tree()), labels), mark)
