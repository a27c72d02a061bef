"""The parser paper's Figure 3: the vectors at the two ends of each EDU, projected by PCA and coloured by word class."""

from pathlib import Path

import click
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from experiments.results import Result, write_result
from experiments.score import load_with_cache
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import UPOS, XPOS, Row
from rsttools.neural.heads.parser import ParserHead
from rsttools.neural.network import Example
from rsttools.neural.transformer import TransformerNetwork

_COLOURS = {
    "other": "#bbbbbb",
    "noun or pronoun": "#222222",
    "connective": "#8e44ad",
    "relative or wh-word": "#17becf",
    "other punctuation": "#e69f00",
    "sentence-final mark": "#d62728",
}
_NEIGHBOURS = 10


def word_class(word: Row) -> str:
    if word[UPOS] == "PUNCT":
        return "sentence-final mark" if word[XPOS] == "." else "other punctuation"
    if word[XPOS].startswith("W"):
        return "relative or wh-word"
    if word[UPOS] in ("CCONJ", "SCONJ"):
        return "connective"
    return "noun or pronoun" if word[UPOS] in ("NOUN", "PROPN", "PRON") else "other"


def _plot(axes: Axes, vectors: Tensor, classes: list[str]) -> Result:
    """Draw one side, and say for each class how many of a point's nearest neighbours in the plot share it."""
    centred = vectors.cpu() - vectors.cpu().mean(0)
    _, singular_values, directions = torch.linalg.svd(centred, full_matrices=False)
    points = centred @ directions[:2].T
    kinds = torch.tensor([list(_COLOURS).index(name) for name in classes])
    distances = torch.cdist(points, points).fill_diagonal_(torch.inf)
    alike = kinds[distances.topk(min(_NEIGHBOURS, len(points) - 1), largest=False).indices] == kinds[:, None]
    summary = {}
    for kind, (name, colour) in enumerate(_COLOURS.items()):
        if (chosen := kinds == kind).any():
            axes.scatter(points[chosen, 0], points[chosen, 1], s=5, c=colour, label=name, linewidths=0)
            summary[name] = {
                "points": int(chosen.sum()),
                "neighbours_alike": round(float(alike[chosen].float().mean()), 4),
            }
    variance = singular_values.square()
    return {"variance_explained": round(float(variance[:2].sum() / variance.sum()), 4), "classes": summary}


@command("boundary_plot")
@click.option("--model", required=True, type=Path)
@click.option("--test", required=True, help="CoNLL-U with tags and EDUs.")
@click.option("--cache", required=True)
@click.option("--output", required=True, type=Path, help="The JSON file; the picture goes beside it.")
def main(model: Path, test: str, cache: str, output: Path) -> None:
    network = load_with_cache(model, cache)
    assert isinstance(network, TransformerNetwork)
    parser = network.parser
    assert isinstance(parser, ParserHead)
    vectors = []
    classes: list[tuple[str, str]] = []
    for document in api.read(test):
        (encoding,) = network.encode_together([Example(document, network.encoder.tokenizer.subwords(document))])
        edus = parser.edus(encoding)
        vectors.append(edus.vectors(torch.as_tensor(edus.spans.T)))
        classes += [(word_class(first), word_class(last)) for first, last in document.edu_end_words]

    figure = Figure(figsize=(10, 4.6), layout="constrained")
    result = {}
    for index, (side, axes) in enumerate(zip(("left", "right"), figure.subplots(1, 2), strict=True)):
        result[side] = _plot(axes, torch.cat(vectors, 1)[index], [pair[index] for pair in classes])
        axes.set(title=f"{side.capitalize()} boundary vectors", xticks=[], yticks=[])
    marks = {dots.get_label(): dots for axes in figure.axes for dots in axes.collections}
    figure.legend(handles=list(marks.values()), loc="outside lower center", ncols=6, markerscale=3)
    write_result(output, result)
    figure.savefig(output.with_suffix(".png"), dpi=100)


if __name__ == "__main__":
    main()
