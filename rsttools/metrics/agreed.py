"""What two analyses of one text agree on, as a forest that a third person or the parser can finish."""

from rsttools.core.document import Boundary, Document, Offsets
from rsttools.core.relations import LabelMap
from rsttools.core.tree import Node, binarize, forest_of, join


def agreed_forest(first: Document, second: Document, labels: LabelMap) -> Document:
    """The first's text, with the largest subtrees in which both have the same EDUs, spans, nuclearity and labels.

    It is cut only where both cut it.
    """
    other = first.with_analysis_of(second)
    starts = sorted({start for start, _ in first.edu_offsets} & {start for start, _ in other.edu_offsets})
    agreed = first.with_boundaries(list(map(Boundary, starts)))
    if not (first.tree and other.tree):
        return agreed
    built = {offsets: Node(edu, edu) for edu, offsets in enumerate(agreed.edu_offsets)}
    shared_edus = set(first.edu_offsets) & set(other.edu_offsets)
    disputed = [built.pop(offsets) for offsets in list(built) if offsets not in shared_edus]
    others = _relations(other, labels)
    for (left, right), (nuclearity, label) in _relations(first, labels).items():
        theirs = others.get((left, right), ("", ""))
        if left in built and right in built and (nuclearity, label.casefold()) == (theirs[0], theirs[1].casefold()):
            built[left[0], right[1]] = join(built.pop(left), built.pop(right), nuclearity, label)
    parts = sorted([*built.values(), *disputed], key=lambda part: part.first)
    declared = dict.fromkeys(
        (labels(name), kind) for name, kind in first.relations.declared + second.relations.declared
    )
    return agreed.with_relations(tree=forest_of(parts), declared=list(declared))


def _relations(document: Document, labels: LabelMap) -> dict[tuple[Offsets, Offsets], tuple[str, str]]:
    """By the text of their two parts, the lower ones first."""
    edus, relations = document.edu_offsets, {}
    for node in binarize(document.require_tree()).walk_up():
        if node.children and not node.is_filler:
            left, right = ((edus[child.first][0], edus[child.last][1]) for child in node.children)
            relations[left, right] = node.nuclearity, labels(node.label)
    return relations
