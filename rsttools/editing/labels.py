"""Accepting and labelling relations, and commenting on them. Each edit returns the span to select."""

from rsttools.core.authors import Author
from rsttools.core.tree import UNLABELLED, Span
from rsttools.editing.forest import GROUP, Forest, ImpossibleEdit, Relation, Shape, contains, is_edu, named
from rsttools.editing.structure import add_to_list, group


def accept(forest: Forest, span: Span) -> Span:
    """Of a relation, with the boundaries that it rests on; or of the boundary at which an EDU starts."""
    if is_edu(span):
        forest.check_boundary(span[0])
    elif forest.relations.get(span, GROUP).label == UNLABELLED:
        raise ImpossibleEdit(f"There is no relation in {named(span)} to accept. Type a label first.")
    elif forest.relations[span].author.is_model:
        check(forest, forest.shape(), span)
    else:
        if forest.relations[span].author.is_disputed:
            forest.sign(span)
        _check_boundaries(forest, forest.shape(), span)
    return span


def accept_all(forest: Forest, span: Span) -> Span:
    """All the boundaries and relations in a range. Of a relation with no label, only the span can be accepted."""
    shape = forest.shape()
    for inner, relation in list(forest.relations.items()):
        if contains(span, inner) and relation.author.is_model:
            if relation.label == UNLABELLED:
                forest.fix(inner)
            else:
                check(forest, shape, inner)
    for edu in range(span[0], span[1] + 2):
        forest.check_boundary(edu)
    return span


def check(forest: Forest, shape: Shape, span: Span) -> None:
    """Make a relation the annotator's. A checked list that ends another of its label becomes one with it.

    One that starts another stays nested, as treebanks have such lists and nothing else would accept one.
    """
    forest.sign(span)
    _check_boundaries(forest, shape, span)
    for upper, lower in ((shape.parent.get(span), span), *((span, part) for part in shape.parts[span])):
        if upper and not is_edu(lower):
            links = forest.relations[upper], forest.relations[lower]
            if all(link.is_checked and link.is_list for link in links) and links[0].label == links[1].label:
                if upper[1] == lower[1]:
                    forest.change(lower, flat=True)
                else:
                    forest.remark = (
                        f"{named(lower)} stay a list inside a list. "
                        "To make one list, add each later member to them with Shift+L."
                    )


def _check_boundaries(forest: Forest, shape: Shape, span: Span) -> None:
    for edu in (span[0], shape.parts[span][1][0], span[1] + 1):
        forest.check_boundary(edu)


def relabel(forest: Forest, span: Span, label: str, nuclearity: str) -> Span:
    """Give a node, or any range of whole units, a relation. A list changes as a whole."""
    if is_edu(span):
        raise ImpossibleEdit("A relation needs two EDUs or more.")
    label = label or UNLABELLED
    _require_declared(forest, span, label, nuclearity)
    if nuclearity != "NN" and (count := len(forest.shape().parts_in(span))) > 2:
        raise ImpossibleEdit(f"{label} joins two units, and {named(span)} are {count}. Select two of them.")
    if span not in forest.relations:
        group(forest, span)
        forest.tidy()
    shape = forest.shape()
    parts, old = shape.parts[span], forest.relations[span]
    if len(parts) > 2:
        links = [(first, span[1]) for first, _ in parts[:-1]]
        forest.relations |= dict.fromkeys(links[1:], Relation("NN", label))
    elif nuclearity == "NN" and old.is_open and forest.relations.get(parts[0], GROUP)[:2] == ("NN", label):
        return add_to_list(forest, parts[1], parts[0])
    else:
        links = shape.links(shape.whole(span)) if old.is_list and nuclearity == "NN" else [span]

    shape = forest.shape()
    for link in links:
        forest.change(link, nuclearity=nuclearity, label=label, second_label=None)
        check(forest, shape, link)
    return span


def _require_declared(forest: Forest, span: Span, label: str, nuclearity: str) -> None:
    if nuclearity not in ("NS", "SN", "NN"):
        raise ImpossibleEdit("The nuclearity must be NS, SN or NN.")
    old, is_multinuclear = forest.relations.get(span, GROUP), nuclearity == "NN"
    is_swap = label == old.label and is_multinuclear == (old.nuclearity == "NN")
    declared = forest.document.relations.declared
    if label == UNLABELLED:
        if is_multinuclear:
            raise ImpossibleEdit("A multinuclear relation needs a label.")
    elif not is_swap and (label, "multinuc" if is_multinuclear else "rst") not in declared:
        kind = "multinuclear relation" if is_multinuclear else "satellite's relation"
        raise ImpossibleEdit(f"The project has no {kind} named {label}.")


def comment(forest: Forest, span: Span, text: str) -> None:
    """A comment accepts nothing. An empty one removes the old."""
    words = text.strip() or None
    if span in forest.relations:
        forest.change(span, author=forest.relations[span].author._replace(comment=words))
    elif not is_edu(span):
        raise ImpossibleEdit(f"{named(span)} are no node. Group them first.")
    elif words:
        forest.notes[span[0]] = Author(comment=words)
    else:
        forest.notes.pop(span[0], None)
