"""Penn-style brackets, as `nltk.Tree` reads them: `(NS:causal-cause (EDU We stayed in) (EDU as it rained.))`.

An inner label is the children's nuclearity and their relation, or one relation a child, parted by `|`.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN, Node, fault, parent_of
from rsttools.formats.newdoc import split_at_headers
from rsttools.formats.other_parsers import dplp
from rsttools.formats.source import Line, Source

LEAF = "EDU"
_CODES = {"(": "LRB", ")": "RRB", "\\": "BSL", "-": "HYP", " ": "SPC", "|": "BAR"}
_CHARACTERS = {code: character for character, code in _CODES.items()}
_ANY_CODE = "|".join(_CHARACTERS)
_LABEL = re.compile(r"(?P<roles>[NS]{2,}):(?P<relations>.+)")


def _escaped(text: str, more: str = "") -> str:
    return re.sub(rf"[()\\{more}]|-(?={_ANY_CODE})", lambda match: f"-{_CODES[match[0]]}-", text)


def _unescaped(text: str) -> str:
    return re.sub(f"-({_ANY_CODE})-", lambda match: _CHARACTERS[match[1]], text)


def _relations(roles: str, names: list[str]) -> list[str]:
    """Each child's relation. One name stands for the satellites', or for all if there are none."""
    return [names[0] if role == "S" or "S" not in roles else SPAN for role in roles] if len(names) == 1 else names


def _label(node: Node) -> str:
    names = [child.relation for child in node.children]
    if _relations(node.nuclearity, [node.label]) == names:
        names = [node.label]
    return f"{node.nuclearity}:{'|'.join(_escaped(name, ' |') for name in names)}"


def write(document: Document) -> str:
    # nltk's own printing recurses, so it cannot write a deep tree.
    edus = document.edus
    parts = []
    open_count = 0
    for node, depth in document.require_tree().walk_with_depth():
        if depth:
            parts.append(")" * (open_count - depth) + " ")
        parts.append(f"({_label(node)}" if node.children else f"({LEAF} {_escaped(edus[node.first])}")
        open_count = depth + 1
    return "".join(parts) + ")" * open_count + "\n"


class Branch(list[Any]):
    """As much of `nltk.Tree` as we need, since NLTK is large."""

    def __init__(self, label: str, children: list[Any]) -> None:
        super().__init__(children)
        self._label = label

    def label(self) -> str:
        return self._label


def parse(text: str, make: Callable[[str, list[Any]], Any] = Branch) -> Any:
    """Raises ValueError unless the text is one tree."""
    stack: list[Any] = [[]]
    for token in re.findall(r"\(\s*[^\s()]*|\)|[^\s()]+", text):
        if token.startswith("(") and (len(stack) > 1 or not stack[0]):
            stack[-1].append(branch := make(token[1:].strip(), []))
            stack.append(branch)
        elif len(stack) == 1:
            raise ValueError(f"{token[:20]!r} is outside the tree's brackets")
        elif token == ")":
            stack.pop()
        else:
            stack[-1].append(token)
    if len(stack) > 1 or not stack[0]:
        raise ValueError("a bracket is never closed")
    return stack[0][0]


def document_of(tree: Branch, id: str) -> Document:
    """Raises ValueError for a tree of another kind."""
    order = []
    stack = [tree]
    while stack:
        order.append(branch := stack.pop())
        is_leaf = branch.label() == LEAF
        if not len(branch) or any(isinstance(child, str) != is_leaf for child in branch):
            raise ValueError(f"each ({LEAF} …), and nothing else, must hold words, and {branch.label()!r} breaks that")
        stack.extend([] if is_leaf else branch)
    texts: list[str] = []
    built: list[Node] = []
    for branch in reversed(order):
        if branch.label() == LEAF:
            built.append(Node(len(texts), len(texts)))
            texts.append(_unescaped(" ".join(branch)))
        else:
            built[-len(branch) :] = [_inner_node(branch.label(), built[-len(branch) :])]
    if not all(text.strip() for text in texts):
        raise ValueError("an EDU has no text")
    return Document.from_edus(id, texts).with_tree(built[0])


def _inner_node(label: str, children: list[Node]) -> Node:
    match = _LABEL.fullmatch(label)
    roles, names = (match["roles"], match["relations"].split("|")) if match else ("", [])
    if len(roles) != len(children) or len(names) not in (1, len(children)) or not all(names):
        raise ValueError(
            f"the label {label!r} must be an N or S for each of {len(children)} children, ':' and a relation"
        )
    for child, role, relation in zip(children, roles, _relations(roles, names), strict=True):
        child.nuclear, child.relation = role == "N", _unescaped(relation)
    node = parent_of(children)
    if fault(node):
        raise ValueError(f"the node {label!r} {fault(node)}")
    return node


def read(source: Source) -> Iterator[Document | DataError]:
    count = 0
    for id, lines in split_at_headers(source):
        # DPLP gives its own files this extension.
        if re.match(dplp.BRACKET, next(line.text.strip() for line in lines if line.text.strip())):
            yield dplp.read_brackets(source, "\n".join(line.text for line in lines))
            continue
        for index, (number, text) in enumerate(_trees(lines)):
            count += 1
            try:
                yield document_of(parse(text), id if id and not index else source.numbered_id(count))
            except ValueError as error:
                yield source.error(f"this is no bracketed RST tree: {error}", number)


def _trees(lines: list[Line]) -> Iterator[Line]:
    """A tree starts at the margin; its further lines, if any, are indented."""
    lines = [line for line in lines if line.text.strip()]
    starts = [index for index, line in enumerate(lines) if index == 0 or line.text.startswith("(")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield Line(lines[start].number, " ".join(line.text for line in lines[start:end]))
