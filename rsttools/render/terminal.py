"""A tree as indented text that wraps to the terminal's width."""

import os
import shutil

import click

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Node
from rsttools.render.text import columns, showable, wrap

_MIN_WIDTH = 20


def write(document: Document) -> str:
    return draw(document, shutil.get_terminal_size().columns, colour=False)


def write_for_terminal(document: Document) -> str:
    return draw(document, shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR"))


def draw(document: Document, width: int, colour: bool) -> str:
    edus = document.edus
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
        text = "" if node.children else " " + showable(edus[node.first])
        body = wrap(heading + text, width - columns(prefix) - 2)
        if colour and body[0].startswith(heading):
            body[0] = click.style(heading, fg="red" if node.nuclear else "blue") + body[0][len(heading) :]
        lines.append(first_prefix + body[0])
        lines += (f"{prefix}{'│' if node.children else ' '} {line}" for line in body[1:])
        stack += ((child, (rails + below)[-width:], child is node.children[-1]) for child in reversed(node.children))
    return "\n".join(lines) + "\n"


def _heading(node: Node, is_root: bool) -> str:
    span = f"[{node.first + 1}-{node.last + 1}]" if node.children else f"[{node.first + 1}]"
    role = [] if is_root else ["N" if node.nuclear else "S"]
    return " ".join([*role, *([] if node.relation == SPAN else [showable(node.relation)]), span])


def _shortened(prefix: str, width: int) -> str:
    """Deep in a tree, the outer rails give way so that half the line is left for text."""
    room = width // 4 * 2
    return prefix if len(prefix) <= room else "… " + prefix[2 - room :]
