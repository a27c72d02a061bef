"""What an annotator should check first: each of a model's choices, with its probability and its runner-up."""

from bisect import bisect_right

from rsttools.core.analysis import Alternative
from rsttools.core.document import Boundary, Document, Doubt, Offsets


def find_doubts(document: Document, rejected: list[Boundary], alternatives: list[Alternative]) -> list[Doubt]:
    """The least sure first. What the layout or an annotator decided is not in doubt."""
    edus = document.edu_offsets
    doubts = [*_made(document, edus), *_not_made(rejected, edus), *_relations(document, edus, alternatives)]
    return sorted(doubts, key=lambda doubt: doubt.probability)


def _made(document: Document, edus: list[Offsets]) -> list[Doubt]:
    probabilities = {boundary.offset: boundary.probability for boundary in document.boundaries}
    return [
        Doubt(probability, "boundary", (edu - 1, edu), edus[edu - 1], edus[edu], "boundary", "none")
        for edu in range(1, len(edus))
        if (probability := probabilities[edus[edu][0]] or 1) < 1
    ]


def _not_made(rejected: list[Boundary], edus: list[Offsets]) -> list[Doubt]:
    doubts = []
    for offset, _, probability, _ in rejected:
        edu = bisect_right(edus, offset, key=lambda offsets: offsets[0]) - 1
        start, end = edus[edu]
        if start < offset and probability:
            sides = (start, offset), (offset, end)
            doubts.append(Doubt(1 - probability, "boundary", (edu, edu), *sides, "none", "boundary"))
    return doubts


def _relations(document: Document, edus: list[Offsets], alternatives: list[Alternative]) -> list[Doubt]:
    nodes = {node.span: node for node in document.require_tree().walk()}
    doubts = []
    for second in alternatives:
        node = nodes.get(second.span)
        if node is None or node.probability is None:
            continue
        left, right = ((edus[child.first][0], edus[child.last][1]) for child in node.children)
        choice, runner_up = f"{node.nuclearity} {node.label}", second.label
        if second.in_doubt == "span":
            first, after, last = second.split
            runner_up += f" {edu_range(first, after)} | {edu_range(after + 1, last)}"
        doubts.append(Doubt(node.probability, second.in_doubt, node.span, left, right, choice, runner_up))
    return doubts


def edu_range(first: int, last: int) -> str:
    """Counted from 1. With two dots, since a spreadsheet takes 3-4 for a date."""
    return str(first + 1) if first == last else f"{first + 1}..{last + 1}"
