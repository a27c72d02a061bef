"""DPLP's `.merge` table of tokens, with its tree in the `.brackets` file beside it or in a line after the table."""

import re
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.tree import Node, fault, without_unary_nodes
from rsttools.formats.other_parsers.nested import document_of, next_tree, whole_text
from rsttools.formats.source import Source

BRACKET = r"\(\((\d{1,9}), *(\d{1,9})\), *u?'(Nucleus|Satellite)', *u?'([^']+)'\)"
"""A line of a `.brackets` file: a node's first and last EDU, its role and its relation."""


_WORD, _EDU = 2, 9
_TREE_START = re.compile(r"^\s*(?:Parented)?Tree\(", re.MULTILINE)
_SYNTAX = re.compile(
    r"[\s,]*(?:(?:Parented)?Tree\(u?'(?:EDU', *\[u?'(?P<leaf>[0-9]{1,9})'\]\)|(?P<open>[^']*)', *\[)|(?P<close>\]\)))"
)


def read(source: Source) -> Iterator[Document]:
    text = whole_text(source)
    if not text.strip():
        return
    if re.match(BRACKET, text.lstrip()):
        yield read_brackets(source, text)
        return
    tree_start = _TREE_START.search(text)
    document = _table(source, text[: tree_start.start()] if tree_start else text)
    if tree_start:
        document.tree = _nested_tree(source, text, tree_start.start(), len(document.boundaries))
    elif path := source.file_beside("brackets"):
        with path.open("rb") as stream:
            beside = Source(str(path), source.id, stream, source.encoding)
            document.tree = _bracketed_tree(beside, whole_text(beside), len(document.boundaries))
    else:
        fault = source.error("it has no tree: DPLP writes that to a .brackets file beside the .merge")
        document = document.with_relations(fault=fault)
    yield document


def read_brackets(source: Source, text: str) -> Document:
    """The document of a `.brackets` file, whose words are in the `.merge` file beside it."""
    path = source.file_beside("merge")
    if path is None:
        raise source.error("DPLP's .brackets file has no text: give it by name, with its .merge file beside it")
    with path.open("rb") as stream:
        beside = Source(str(path), source.id, stream, source.encoding)
        document = _table(beside, whole_text(beside))
    return document.with_tree(_bracketed_tree(source, text, len(document.boundaries)))


def _table(source: Source, text: str) -> Document:
    edus: list[list[str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        row = [cell.strip() for cell in line.split("\t")]
        if len(row) <= _EDU or not row[_WORD]:
            raise source.error("a DPLP row needs 10 tab-separated columns, with the word in the third", number)
        if row[_EDU] == str(len(edus) + 1):
            edus.append([])
        elif row[_EDU] != str(len(edus)) or not edus:
            raise source.error(f"the word is in EDU {row[_EDU][:20]!r}, but EDU {len(edus) + 1} comes next", number)
        edus[-1].append(row[_WORD])
    if not edus:
        raise source.error("DPLP's tree has no words: they are in the table of its .merge file, which must come first")
    return document_of(source.id, [" ".join(words) for words in edus])


def _nested_tree(source: Source, text: str, start: int, edu_count: int) -> Node:
    try:
        tree, leaves, end = next_tree(text, start, _SYNTAX)
        if list(map(int, leaves)) != list(range(1, edu_count + 1)):
            raise ValueError(f"its leaves must number the table's {edu_count} EDUs in order")
        if text[end:].strip():
            raise ValueError("there is more after it, and a file holds one document")
    except ValueError as error:
        line = text.count("\n", 0, len(text) - len(text[start:].lstrip())) + 1
        raise source.error(f"this is no DPLP tree: {error}", line) from error
    return tree


def _bracketed_tree(source: Source, text: str, edu_count: int) -> Node:
    nodes = []
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.fullmatch(BRACKET, line.strip()):
            nodes.append(Node(int(found[1]) - 1, int(found[2]) - 1, nuclear=found[3] == "Nucleus", relation=found[4]))
        elif line.strip():
            raise source.error("expected a line such as ((1, 2), 'Nucleus', 'span')", number)
    root = Node(0, edu_count - 1)
    finished: list[Node] = []
    # Children come before their parents. The root has no line.
    for node in [*sorted(nodes, key=lambda node: (node.last, -node.first)), root]:
        while finished and finished[-1].first >= node.first:
            node.children.append(finished.pop())
        node.children.reverse()
        if problem := fault(node):
            raise source.error(
                f"these brackets are no tree over {edu_count} EDUs: ({node.first + 1}, {node.last + 1}) {problem}"
            )
        finished.append(node)
    if len(finished) > 1:
        raise source.error("these brackets are no tree: EDUs are numbered from 1")
    return without_unary_nodes(root)
