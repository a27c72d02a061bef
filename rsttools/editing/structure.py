"""Edits of the tree's shape. Each keeps the checked relations that still hold, and returns the span to select."""

from rsttools.core.tree import Span
from rsttools.editing.forest import (
    GROUP,
    HOLE,
    Forest,
    ImpossibleEdit,
    Relation,
    Shape,
    contains,
    crosses,
    is_edu,
    named,
)


def group(forest: Forest, span: Span) -> Span:
    """Make a range a subtree. The relations that it cuts through go, but part of a list stays a list."""
    if is_edu(span):
        raise ImpossibleEdit("A group needs two EDUs or more. Select a range with Shift.")
    shape = forest.shape()
    around, crossed = shape.enclosing(span), [other for other in forest.relations if crosses(other, span)]
    if span in forest.relations:
        forest.change(span, flat=False)
    elif around and forest.relations[around].is_list and all(map(shape.is_flat, crossed)):
        _nest(forest, span, sorted([around, *crossed]))
    else:
        for other in crossed:
            del forest.relations[other]
        if around is None:
            hull = min(first for first, _ in [span, *crossed]), max(last for _, last in [span, *crossed])
            if hull != span:
                forest.relations[hull] = HOLE
                forest.touched.append(hull)
        else:
            forest.reopen(around)
        forest.touched.append(span)
    forest.fix(span)
    return span


def _nest(forest: Forest, span: Span, links: list[Span]) -> None:
    """Make a list of the members at which these links start. Each member keeps its signals."""
    first, *middle, last = map(forest.relations.pop, links)
    forest.relations[links[0]] = first._replace(signals=last.signals)
    inner = [last._replace(flat=False, signals=first.signals), *middle]
    forest.relations |= {(start, span[1]): link for (start, _), link in zip(links, inner, strict=False)}


def move_split(forest: Forest, span: Span, after: int) -> Span:
    """Divide a node after another EDU. A checked node keeps its label."""
    first, last = span
    if not first <= after < last:
        raise ImpossibleEdit(f"That place is not inside {named(span)}.")
    if span not in forest.relations:
        group(forest, span)
    shape = forest.shape()
    halves = (first, after), (after + 1, last)
    if shape.parts[span] != list(halves):
        cut = [inner for inner in shape.above((after, after)) if inner[1] > after and contains(span, inner)][:-1]
        relations = [forest.relations.pop(inner) for inner in cut]
        for inner, relation in zip(cut, relations, strict=True):
            if relation.is_kept:
                _keep_trimmed(forest, shape, inner, relation, after)
        if forest.relations[span].is_checked:
            forest.sign(span)
        else:
            forest.reopen(span)
        forest.touched.append(span)
    for node in (span, *halves):
        forest.fix(node)
    return span


def _keep_trimmed(forest: Forest, shape: Shape, span: Span, relation: Relation, after: int) -> None:
    """A relation that a new split cuts still holds if the part that is cut keeps its nucleus."""
    left, right = shape.parts[span]
    if after < left[1]:
        part, rest, trimmed = left, (after + 1, left[1]), (after + 1, span[1])
    elif after >= right[0]:
        part, rest, trimmed = right, (right[0], after), (span[0], after)
    else:
        return
    if shape.has_nucleus_in(part, rest):
        forest.relations[trimmed] = relation
        forest.fix(rest)


def attach(forest: Forest, span: Span, target: Span) -> Span:
    """Make a unit the satellite of another. One that was a satellite already takes its checked relation along."""
    unit = _as_unit(forest, span)
    shape = forest.shape()
    nuclearity = "NS" if target[0] < unit[0] else "SN"
    relation = Relation(nuclearity, author=forest.signature)
    if shape.is_satellite(unit) and (old := forest.relations[shape.parent[unit]]).is_checked:
        relation = old._replace(nuclearity=nuclearity, flat=False, author=forest.signed(old.author))
    target = _without(shape.whole(target), unit)
    if target[0] < unit[0] < target[1] or contains(unit, target) or crosses(unit, target):
        raise ImpossibleEdit(f"A unit cannot attach to itself, and {named(target)} and {named(unit)} overlap.")
    _prune(forest, unit)
    nucleus = _reaching(forest, target, unit)
    if nucleus != target:
        forest.remark = f"The nucleus is all of {named(nucleus)}, since a satellite stands next to its nucleus."
    return _graft(forest, unit, nucleus, relation)


def add_to_list(forest: Forest, span: Span, target: Span) -> Span:
    """Make a unit one more member of a list. The target is the list, or a member. Its old links stay as they are."""
    unit = _as_unit(forest, span)
    shape = forest.shape()
    lists = (node for node in (target, shape.parent.get(target)) if node and forest.relations.get(node, GROUP).is_list)
    if (found := next(lists, None)) is None:
        raise ImpossibleEdit(f"There is no list at {named(target)}. To start one, give two units a multinuclear label.")
    top = shape.whole(found)
    if contains(unit, top) or shape.parent.get(unit) in shape.links(top):
        raise ImpossibleEdit(f"That list has {named(unit)} already.")
    link = Relation("NN", forest.relations[top].label, forest.signature, flat=True)
    for old in shape.links(top):
        forest.change(old, is_target=True)

    top = _without(top, unit)
    _prune(forest, unit)
    shape = forest.shape()
    if (before := shape.parent.get(unit)) and before in shape.links(top):
        # The next member keeps its signals.
        forest.relations[unit[0], top[1]] = link._replace(signals=forest.relations[before].signals)
        forest.change(before, signals=())
        return unit[0], top[1]
    if unit[1] + 1 == top[0]:
        forest.change(top, flat=True)
        return _graft(forest, unit, top, link._replace(flat=False))
    if top[1] + 1 == unit[0]:
        return _graft(forest, unit, shape.parts[shape.links(top)[-1]][-1], link)
    raise ImpossibleEdit(f"A new member must stand next to another, and {named(unit)} would not.")


def detach(forest: Forest, span: Span) -> Span:
    """Remove a node's relation, or the one that an EDU is a part of. The relations around it stay."""
    shape = forest.shape()
    node = shape.parent.get(span) if is_edu(span) else span
    if node is None or node not in forest.relations:
        raise ImpossibleEdit(f"No relation holds {named(span)}.")
    if forest.relations[node].is_open:
        if node in shape.parent and not forest.relations[shape.parent[node]].is_open:
            raise ImpossibleEdit(f"There is no relation in {named(node)} yet.")
        del forest.relations[node]
        return span
    left, right = shape.parts[node]
    satellite = next((part for part in (left, right) if shape.is_satellite(part)), None)
    root = [node, *shape.above(node)][-1]
    if satellite and _without(root, satellite) != root:
        _prune(forest, satellite)
    elif forest.relations[node].nuclearity == "NN":
        _cut_list(forest, shape, node)
        if is_edu(span) and span == left and shape.is_flat(node):
            shape = forest.shape()
            _cut_list(forest, shape, shape.parent[span])
    else:
        forest.relations[node] = GROUP
    forest.touched.clear()
    return span if is_edu(span) else satellite or right


def _cut_list(forest: Forest, shape: Shape, link: Span) -> None:
    top, (left, right) = shape.whole(link), shape.parts[link]
    before = {span for span in shape.links(top) if span[0] < link[0]}
    del forest.relations[link]
    if not is_edu(right):
        forest.change(right, flat=False)
    forest.move_spans(lambda span: (span[0], left[1]) if span in before else span)
    if top in shape.parent and not forest.relations[shape.parent[top]].is_open:
        forest.relations[top] = GROUP


def _as_unit(forest: Forest, span: Span) -> Span:
    if not is_edu(span) and span not in forest.relations:
        group(forest, span)
        forest.tidy()
    return forest.shape().whole(span)


def _without(span: Span, unit: Span) -> Span:
    """What is left of a larger span that has the unit at one end. Any other stays as it is."""
    if span[0] == unit[0] and span[1] > unit[1]:
        return unit[1] + 1, span[1]
    if span[1] == unit[1] and span[0] < unit[0]:
        return span[0], unit[0] - 1
    return span


def _prune(forest: Forest, unit: Span) -> None:
    """Take a unit out of the nodes that it begins or ends. Its sibling takes their parent's place."""
    shape = forest.shape()
    if parent := shape.parent.get(unit):
        forest.touched.append(parent)
        if unit[0] == parent[0] and shape.is_flat(parent) and forest.relations[parent].is_list:
            # The next member keeps its signals.
            forest.change(shape.parent[parent], signals=forest.relations[parent].signals)
    forest.move_spans(lambda span: _without(span, unit))


def _reaching(forest: Forest, target: Span, unit: Span) -> Span:
    """The node next to `unit` whose nucleus is `target`. Only unchecked relations give way to make one."""
    shape = forest.shape()
    reach = (target[0], unit[0] - 1) if target[0] < unit[0] else (unit[1] + 1, target[1])
    node = shape.enclosing(reach)
    if node and not contains(node, unit) and shape.has_nucleus_in(node, target):
        return node
    if any(crosses(fixed, reach) or fixed == reach for fixed in forest.fixed_spans(shape)):
        raise ImpossibleEdit(
            f"A link from {named(unit)} to {named(target)} would cross an accepted relation. Detach that one first."
        )
    if reach in forest.relations:
        forest.reopen(reach)
    return group(forest, reach)


def _graft(forest: Forest, unit: Span, target: Span, relation: Relation) -> Span:
    """Join a loose unit to its neighbour, whose place in the tree the two then take."""
    joined = min(unit[0], target[0]), max(unit[1], target[1])

    def grown(span: Span) -> Span:
        if span == target or not contains(span, target):
            return span
        return min(span[0], joined[0]), max(span[1], joined[1])

    forest.move_spans(grown)
    forest.relations[joined] = relation
    for edu in (unit[0], target[0], joined[1] + 1):
        forest.check_boundary(edu)
    forest.touched.append(joined)
    return joined
