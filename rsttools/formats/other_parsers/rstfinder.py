"""rstfinder's JSON: `edu_tokens`, and `scored_rst_trees` with the best first. A batch has one object a line."""

import re
from typing import Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN, Node
from rsttools.formats.other_parsers.nested import Branch, checked_parent, document_of, next_tree
from rsttools.formats.source import Source

_SYNTAX = re.compile(r"\s*(?:\(\s*text\s+(?P<leaf>[0-9]{1,9})\s*\)|\(\s*(?P<open>[^\s()]+)|(?P<close>\)))")
_LABEL = re.compile(r"ROOT|(?P<role>nucleus|satellite):(?P<relation>.+)")


def is_record(value: Any) -> bool:
    return isinstance(value, dict) and "scored_rst_trees" in value


def from_record(source: Source, record: Any, count: int, line: int) -> Document | DataError:
    try:
        return _document(record, source.numbered_id(count))
    except ValueError as error:
        return source.error(f"this is no rstfinder tree: {error}", line)


def _document(record: Any, default_id: str) -> Document:
    try:
        edus = [" ".join(tokens) if isinstance(tokens, list) else "" for tokens in record["edu_tokens"]]
        tree, leaves, _ = next_tree(record["scored_rst_trees"][0]["tree"], 0, _SYNTAX, _node)
    except (LookupError, TypeError) as error:
        raise ValueError("it needs edu_tokens, as lists of words, and scored_rst_trees with a tree") from error
    if list(map(int, leaves)) != list(range(len(edus))):
        raise ValueError(f"its leaves must number the {len(edus)} EDUs in order, from 0")
    tree.nuclear, tree.relation = True, SPAN
    document = document_of(str(record.get("doc_id") or default_id), edus)
    (document.id + document.text).encode()  # A lone surrogate raises a ValueError.
    return document.with_tree(tree)


def _node(branch: Branch) -> Node:
    """Here a label gives the node's own role in its parent."""
    label = _LABEL.fullmatch(branch.label)
    if not label:
        raise ValueError(f"the label {branch.label[:60]!r} is not ROOT, nucleus:… or satellite:…")
    node = checked_parent(branch.children) if len(branch.children) > 1 else branch.children[0]
    node.nuclear, node.relation = label["role"] != "satellite", label["relation"] or SPAN
    return node
