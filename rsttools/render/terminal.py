"""A tree as indented text that wraps to the terminal's width."""

import os
import shutil
from collections import defaultdict
from itertools import groupby

import click

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Node, Span
from rsttools.render.signals import Piece, descriptions, edu_pieces
from rsttools.render.text import columns, showable, wrap

_MIN_WIDTH = 20


def write(document: Document) -> str:
    return draw(document, shutil.get_terminal_size().columns, colour=False)


def write_for_terminal(document: Document) -> str:
    return draw(document, shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))


def draw(document: Document, width: int, colour: bool) -> str:
    edus, notes = edu_pieces(document), _notes(document)
    tree = document.require_tree()
    width = max(width, _MIN_WIDTH)
    lines = []
    # Each node, with the rails that lead to it and whether it is its parent's last child.
    stack: list[tuple[Node, str, bool]] = [(tree, "", True)]
    while stack:
        node, rails, is_last = stack.pop()
        branch, below = ("", "") if node is tree else ("└─", "  ") if is_last else ("├─", "│ ")
        first_prefix, prefix = _shortened(rails + branch, width), _shortened(rails + below, width)
        heading = _heading(node, is_root=node is tree)
        pieces = [] if node.children else [(" ", []), *edus[node.first]]
        room = width - columns(prefix) - 2
        body = wrap(heading + showable("".join(text for text, _ in pieces)), room)
        if colour and any(signals for _, signals in pieces):
            body = _underlined(body, [(heading, []), *pieces])
        if colour and body[0].startswith(heading):
            body[0] = click.style(heading, fg="red" if node.nuclear else "blue") + body[0][len(heading) :]
        for note in notes.get(node.span, []):
            body += (click.style(line, fg="green") if colour else line for line in wrap(showable(note), room))
        lines.append(first_prefix + body[0])
        lines += (f"{prefix}{'│' if node.children else ' '} {line}" for line in body[1:])
        stack += ((child, (rails + below)[-width:], child is node.children[-1]) for child in reversed(node.children))
    return "\n".join(lines) + "\n"


def _notes(document: Document) -> dict[Span, list[str]]:
    """What stands under a node: the signals of its relation, and the secondary edges that start at it."""
    signals = descriptions(document)
    notes = defaultdict(list)
    for (source, target), described in signals.items():
        if target is None:
            notes[source].append(f"signals: {', '.join(described)}")
    for edge in document.secondary_edges:
        described = signals.get((edge.source, edge.target), [])
        note = f"secondary: {edge.relation} → {_numbers(*edge.target)}"
        notes[edge.source].append(", ".join([note, *described]))
    return notes


def _underlined(lines: list[str], pieces: list[Piece]) -> list[str]:
    """Wrapping changes only spaces, so the lines' other characters are those of the pieces, in order."""
    in_signal = (bool(signals) for text, signals in pieces for character in showable(text) if character != " ")
    styled = []
    for line in lines:
        runs = groupby(line, lambda character: character != " " and next(in_signal))
        parts = ((marked, "".join(run)) for marked, run in runs)
        styled.append("".join(click.style(run, bold=True, underline=True) if marked else run for marked, run in parts))
    return styled


def _numbers(first: int, last: int) -> str:
    return f"[{first + 1}]" if first == last else f"[{first + 1}-{last + 1}]"


def _heading(node: Node, is_root: bool) -> str:
    span = _numbers(*node.span)
    role = [] if is_root else ["N" if node.nuclear else "S"]
    return " ".join([*role, *([] if node.relation == SPAN else [showable(node.relation)]), span])


def _shortened(prefix: str, width: int) -> str:
    """Deep in a tree, the outer rails give way so that half the line is left for text."""
    room = width // 4 * 2
    return prefix if len(prefix) <= room else "… " + prefix[2 - room :]
