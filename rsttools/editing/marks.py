"""Edits of signals and secondary edges."""

from rsttools.core.document import Offsets, SecondaryEdge, Signal
from rsttools.core.tree import UNLABELLED, Span
from rsttools.editing.forest import GROUP, Forest, ImpossibleEdit, Shape, is_edu, named


def add_signal(
    forest: Forest, span: Span, type: str, subtype: str, tokens: list[Offsets], target: Span | None = None
) -> None:
    """To the relation of a node, or to the secondary edge from `span` to `target`."""
    signal = Signal(span, target, type, subtype, _as_words(forest, tokens), author=forest.signature)
    if target:
        edges = forest.edges_between(span, target)
        if not edges:
            raise ImpossibleEdit(f"There is no secondary edge from {named(span)} to {named(target)}.")
        if len(edges) > 1:
            raise ImpossibleEdit("Two secondary edges join these nodes. Accept or remove one of them first.")
    elif forest.relations.get(span, GROUP).label == UNLABELLED:
        raise ImpossibleEdit("A signal marks a relation. Select one that has a label.")
    for index, (owner, old) in enumerate(owned_signals(forest, forest.shape())):
        if old._replace(source=owner)[:5] == signal[:5]:
            if old.author.is_settled:
                raise ImpossibleEdit("This relation has that signal already.")
            accept_mark(forest, "signals", index)
            return
    if target:
        forest.other_signals.append(signal)
    else:
        forest.change(span, signals=(*forest.relations[span].signals, signal))


def _as_words(forest: Forest, stretches: list[Offsets]) -> tuple[Offsets, ...]:
    """Stretches that touch are one word, as Chinese characters are, unless the document's tokens part them."""
    prose, token_starts = forest.document.prose, {token.start for token in forest.document.tokens}
    words: list[Offsets] = []
    for start, end in sorted(set(stretches)):
        if not 0 <= start < end <= len(prose) or prose[start].isspace() or prose[end - 1].isspace():
            raise ImpossibleEdit("A signal's words must be words of the text.")
        if words and words[-1][1] >= start and start not in token_starts:
            start = words.pop()[0]
        words.append((start, end))
    return tuple(words)


def add_edge(forest: Forest, span: Span, target: Span, label: str) -> Span:
    """If there is an edge from the one to the other already, it gets the label."""
    if span == target:
        raise ImpossibleEdit("A secondary edge needs two different nodes.")
    if not any(name == label for name, _ in forest.document.relations.declared):
        raise ImpossibleEdit(f"The project has no relation named {label}.")
    for end in (span, target):
        if not is_edu(end) and end not in forest.relations:
            raise ImpossibleEdit(f"{named(end)} are no node. Group them first.")
    if replaced := [edge.relation for edge in forest.edges_between(span, target) if edge.relation != label]:
        forest.remark = f"These nodes had an edge already, so this changed its label from {replaced[0]} to {label}."
    others = [edge for edge in forest.edges if edge[:2] != (span, target)]
    forest.edges = [*others, SecondaryEdge(span, target, label, author=forest.signature)]
    return span


def listed_signals(forest: Forest, shape: Shape) -> list[tuple[Span | None, int, Signal]]:
    """In the order that `index` counts. Each comes after the relation that holds it, if one does, and its place."""
    return [*forest.signals(shape), *((None, place, signal) for place, signal in enumerate(forest.other_signals))]


def owned_signals(forest: Forest, shape: Shape) -> list[tuple[Span, Signal]]:
    """In that order, each after the unit that it is shown with."""
    return [(holder or signal.source, signal) for holder, _, signal in listed_signals(forest, shape)]


def accept_mark(forest: Forest, kind: str, index: int) -> None:
    """`kind` is `signals` or `edges`. Any other edge with the same ends goes."""
    if kind == "edges":
        edge = _edge(forest, index)
        forest.edges[index] = edge._replace(probability=None, author=forest.signed(edge.author))
        forest.edges = [own for at, own in enumerate(forest.edges) if at == index or own[:2] != edge[:2]]
        return
    holder, place, signal = _signal(forest, index)
    accepted = signal._replace(probability=None, author=forest.signed(signal.author))
    if holder is None:
        forest.other_signals[place] = accepted
        return
    signals = list(forest.relations[holder].signals)
    signals[place] = accepted
    forest.change(holder, signals=tuple(signals))


def remove_mark(forest: Forest, kind: str, index: int) -> None:
    """An edge's signals go with it."""
    forest.signals_deleted = True
    if kind == "edges":
        forest.edges.remove(_edge(forest, index))
        return
    holder, place, _ = _signal(forest, index)
    if holder is None:
        del forest.other_signals[place]
    else:
        signals = forest.relations[holder].signals
        forest.change(holder, signals=signals[:place] + signals[place + 1 :])


def _edge(forest: Forest, index: int) -> SecondaryEdge:
    if not 0 <= index < len(forest.edges):
        raise ImpossibleEdit("There is no such secondary edge.")
    return forest.edges[index]


def _signal(forest: Forest, index: int) -> tuple[Span | None, int, Signal]:
    signals = listed_signals(forest, forest.shape())
    if not 0 <= index < len(signals):
        raise ImpossibleEdit("There is no such signal.")
    return signals[index]
