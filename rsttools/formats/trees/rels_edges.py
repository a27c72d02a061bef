"""Which rows of a `.rels` file are the tree's. GUM's also has its secondary edges, and nothing marks them."""

from collections.abc import Sequence

Arc = tuple[int, int]
"""A dependent and its head."""

MAX_UNITS = 2000
"""The search takes time in the cube of a document's units."""


def tree_arcs(arcs: Sequence[Arc], explicit: Sequence[bool]) -> set[int]:
    """The indexes of all the arcs if they make a forest, and otherwise of the most that make one and don't cross."""
    if _is_forest(arcs):
        return set(range(len(arcs)))
    place = {unit: index for index, unit in enumerate(sorted({unit for arc in arcs for unit in arc}))}
    if len(place) > MAX_UNITS:
        raise ValueError(f"it has secondary edges and {len(place):,} units, and the limit for that is {MAX_UNITS:,}")
    # A secondary edge nearly always has a connective. Of two rows that are alike in that, the first is the tree's.
    best = {}
    for index in sorted(range(len(arcs)), key=lambda index: (explicit[index], index), reverse=True):
        best[place[arcs[index][0]], place[arcs[index][1]]] = index
    weights = {arc: 2 * len(arcs) - explicit[index] for arc, index in best.items()}
    return {best[arc] for arc in _heaviest_projective_tree(len(place), weights) if arc in best}


def _is_forest(arcs: Sequence[Arc]) -> bool:
    heads = dict(arcs)
    first_reached_from: dict[int, int] = {}
    for start in heads:
        unit = start
        while unit in heads and unit not in first_reached_from:
            first_reached_from[unit] = start
            unit = heads[unit]
        if first_reached_from.get(unit) == start:
            return False
    return len(heads) == len(arcs)


def _heaviest_projective_tree(count: int, weights: dict[Arc, int]) -> list[Arc]:
    """Eisner's algorithm. An arc that is not listed weighs nothing."""
    import numpy as np

    weight = np.zeros((count, count), np.int32)
    weight[tuple(zip(*weights, strict=True))] = list(weights.values())
    # Both are [head, far end]. In a `linked` stretch, the far end depends on the head.
    complete, linked = np.zeros_like(weight), np.zeros_like(weight)
    complete_cut, linked_cut = np.zeros_like(weight), np.zeros_like(weight)
    for width in range(1, count):
        left = np.arange(count - width)
        right, cuts = left + width, left[:, None] + np.arange(width)
        halves = complete[left[:, None], cuts] + complete[right[:, None], cuts + 1]
        for head, end in ((left, right), (right, left)):
            linked[head, end], linked_cut[head, end] = halves.max(1) + weight[end, head], left + halves.argmax(1)
        for head, end, middles in ((left, right, cuts + 1), (right, left, cuts)):
            totals = linked[head[:, None], middles] + complete[middles, end[:, None]]
            complete[head, end], complete_cut[head, end] = totals.max(1), middles[:, 0] + totals.argmax(1)

    root = int((complete[:, 0] + complete[:, -1]).argmax())
    arcs, stretches = [], [(root, 0), (root, count - 1)]
    for top, far in stretches:
        if top != far:
            dependent = int(complete_cut[top, far])
            cut = int(linked_cut[top, dependent])
            arcs.append((dependent, top))
            stretches += [(dependent, far), (min(top, dependent), cut), (max(top, dependent), cut + 1)]
    return arcs
