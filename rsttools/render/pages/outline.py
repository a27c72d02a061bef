"""A tree as a flat list of HTML rows.

Rows are not nested, since browsers stop nesting elements at a depth that trees can pass.
"""

from collections import defaultdict
from collections.abc import Callable
from html import escape

from rsttools.core.document import Document
from rsttools.core.glossary import definition_of
from rsttools.core.signals import CONNECTIVES
from rsttools.core.tree import SPAN, Node, Span
from rsttools.render.diagrams.layout import lanes, numbers
from rsttools.render.signals import Piece, descriptions, edu_pieces
from rsttools.render.text import is_right_to_left, showable


def safe(text: str) -> str:
    return escape(showable(text))


def _salience(tree: Node) -> dict[int, int]:
    """For each node, how many satellites lie on its path from the root. The most nuclear units have 0."""
    ranks = {id(tree): 0}
    for node in tree.walk():
        for child in node.children:
            ranks[id(child)] = ranks[id(node)] if child.nuclear else ranks[id(node)] + 1
    return ranks


def outline(document: Document, tree: Node, mark: Callable[[Node], tuple[str, str]] = lambda node: ("", "")) -> str:
    """`mark` gives a node's extra class, and a note to show beside it."""
    edus = ["".join(map(_marked, pieces)) for pieces in edu_pieces(document)]
    notes, lane_count = _signals_and_edges(document, tree)
    direction = "rtl" if is_right_to_left(document.text) else "ltr"
    ranks = _salience(tree)
    parents = {id(child): node for node in tree.walk() for child in node.children}
    boundaries = {boundary.offset: boundary.probability for boundary in document.boundaries}
    starts = [boundaries[start] for start, _ in document.edu_offsets]
    rows = []
    for node, depth in tree.walk_with_depth():
        extra, note = mark(node)
        classes = f"row {'nucleus' if node.nuclear else 'satellite'} {'inner' if node.children else 'leaf'} {extra}"
        parts = ['<button class="fold" aria-expanded="true" aria-label="Fold"></button>'] if node.children else []
        number = numbers(*node.span)
        doubt = "" if node.children or starts[node.first] is None else f"; starts an EDU: {starts[node.first]:.0%}"
        parts.append(f'<button class="span" dir="ltr" title="Show the text{doubt}">{number}</button>')
        if node.relation != SPAN:
            definition = definition_of(node.relation)
            meaning = f' title="{safe(definition.meaning)}"' if definition else ""
            parts.append(f'<bdi class="relation"{meaning}>{safe(node.relation)}</bdi>')
            if (probability := parents[id(node)].probability) is not None:
                low = " low" if probability < 0.5 else ""
                parts.append(f'<span class="confidence{low}" title="The model\'s confidence">{probability:.0%}</span>')
        if note:
            parts.append(f'<bdi class="note">{safe(note)}</bdi>')
        parts.append(
            '<span class="preview"></span>' if node.children else f'<span class="edu">{edus[node.first]}</span>'
        )
        parts += notes.get(node.span, [])
        place = f'data-first="{node.first}" data-last="{node.last}" data-rank="{ranks[id(node)]}"'
        rows.append(f'<div class="{classes.strip()}" style="--depth:{depth}" {place}>{"".join(parts)}</div>')
    deepest = max(depth for _, depth in tree.walk_with_depth())
    style = f"--deepest:{deepest + 1};--lanes:{lane_count}"
    return "\n".join([f'<div class="outline" dir="{direction}" style="{style}">', *rows, "</div>"])


def _marked(piece: Piece) -> str:
    text, signals = piece
    if not signals:
        return safe(text)
    nodes = " ".join(dict.fromkeys(f"{signal.source[0]}-{signal.source[1]}" for signal in signals))
    title = safe(", ".join(dict.fromkeys(signal.subtype or signal.type for signal in signals)))
    kind = ' class="connective"' if any(signal.type in CONNECTIVES for signal in signals) else ""
    return f'<mark{kind} data-nodes="{nodes}" title="{title}">{safe(text)}</mark>'


def _signals_and_edges(document: Document, tree: Node) -> tuple[dict[Span, list[str]], int]:
    """What each row has of them, and how many lanes the edges' arrows take in the margin."""
    signals = descriptions(document)
    parts = defaultdict(list)
    for (source, target), described in signals.items():
        if target is None:
            parts[source].append(f'<bdi class="signals">{safe(", ".join(described))}</bdi>')
    row_of = {node.span: row for row, node in enumerate(tree.walk())}
    ends = [(row_of[edge.source], row_of[edge.target]) for edge in document.secondary_edges]
    edge_lanes = lanes([(min(rows), max(rows)) for rows in ends])
    for edge, (_, row), lane in zip(document.secondary_edges, ends, edge_lanes, strict=True):
        words = ", ".join([f"{edge.relation} → {numbers(*edge.target)}", *signals.get((edge.source, edge.target), [])])
        parts[edge.source].append(
            f'<button class="secondary" dir="ltr" data-row="{row}" title="Secondary edge">{safe(words)}</button>'
            f'<span class="edge" data-row="{row}" style="--lane:{lane}"></span>'
        )
    return parts, max(edge_lanes, default=-1) + 1
