"""Bracketed `.dis` trees, as in RST-DT and GUM. Nothing in a leaf's text is escaped."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN, Node, fault, without_unary_nodes
from rsttools.formats.newdoc import split_at_starts
from rsttools.formats.source import Line, Source

# Deeper nodes are indented no further, or a file would grow with the square of its depth.
MAX_INDENT = 40

_ROOT = re.compile(r"\s*\(\s*Root\s*\(\s*(?:span|leaf)\s")
_OPEN = re.compile(
    r"\s*\(\s*(?P<role>Root|Nucleus|Satellite)\s*"
    r"\(\s*(?:leaf\s+(?P<leaf>\d{1,9})|span\s+(?P<first>\d{1,9})\s+(?P<last>\d{1,9}))\s*\)"
    r"(?:\s*\(\s*rel2par\s+(?P<relation>(?:[^()\n]|\([^()\n]*\))+)\))?"
    r"(?P<text>\s*\(\s*text\s+_!)?"
)
_CLOSE = re.compile(r"\s*\)(?://TT_ERR)?")
# Text may hold the delimiter, so one counts only where the tree's own syntax follows it.
_NEXT_NODE = r"\(\s*(?:Root|Nucleus|Satellite)\s*\(\s*(?:leaf|span)\s"
_TEXT_END = re.compile(rf"(?:_!|!_)\s*\)(?=(?:[ \t)]|//TT_ERR)*(?:\n|\Z|{_NEXT_NODE}))")
_ANY_NODE = re.compile(rf"\n\s*{_NEXT_NODE}")
_WRITABLE_RELATION = re.compile(r"(?:[^()\n]|\([^()\n]*\))+")
_PARAGRAPH_END = "<P>"


def read(source: Source) -> Iterator[Document | DataError]:
    count = 0
    for id, lines in split_at_starts(source, _ROOT):
        parser = _Parser(source, lines)
        while not parser.finished:
            count += 1
            try:
                yield parser.next_tree(id if id and parser.position == 0 else source.numbered_id(count))
            except DataError as error:
                yield error
                break


class _Parser:
    def __init__(self, source: Source, lines: list[Line]) -> None:
        self.source = source
        self.first_line = lines[0].number
        self.text = "\n".join(line.text for line in lines).rstrip()
        self.line_ends = [match.start() for match in re.finditer("\n", self.text)]
        self.position = 0
        self.first_leaf = 1
        """The number that the file gives the current tree's first leaf."""

    @property
    def finished(self) -> bool:
        return self.position >= len(self.text)

    def error(self, cause: str, position: int) -> DataError:
        return self.source.error(cause, self.line_at(position))

    def line_at(self, position: int) -> int:
        position += len(self.text[position:]) - len(self.text[position:].lstrip())
        return self.first_line + bisect_right(self.line_ends, position - 1)

    def next_tree(self, id: str) -> Document:
        texts: list[str] = []
        open_nodes: list[tuple[Node, re.Match[str]]] = []
        misnumbered: list[re.Match[str]] = []
        while True:
            start = self.position
            if match := _OPEN.match(self.text, start):
                node = self.open_node(match, texts, is_root=not open_nodes)
                if open_nodes:
                    open_nodes[-1][0].children.append(node)
                open_nodes.append((node, match))
            elif open_nodes and (match := _CLOSE.match(self.text, start)):
                self.position = match.end()
                node, opening = open_nodes.pop()
                if not self.close_node(node, opening):
                    misnumbered.append(opening)
                if not open_nodes:
                    self.warn_of_repairs(misnumbered, len(texts), opening)
                    return _document(id, texts, node)
            elif self.finished:
                raise self.error("the tree is cut short: it ends with brackets still open", start)
            else:
                found = self.text[start:].lstrip().partition("\n")[0][:30]
                raise self.error(f"expected a .dis node or ')', found {found!r}", start)

    def close_node(self, node: Node, opening: re.Match[str]) -> bool:
        """Take a node's span from its children, and say if the file's numbers agree."""
        if opening["leaf"]:
            if node.children:
                raise self.error(f"leaf {opening['leaf']} has a node inside it", opening.start())
            return True
        if node.children:
            node.last = node.children[-1].last
        if problem := fault(node) if node.children else "has no children":
            raise self.error(f"span {opening['first']} {opening['last']} {problem}", opening.start())
        return node.span == (int(opening["first"]) - self.first_leaf, int(opening["last"]) - self.first_leaf)

    def warn_of_repairs(self, misnumbered: list[re.Match[str]], edu_count: int, root: re.Match[str]) -> None:
        repairs = []
        if self.first_leaf != 1:
            repairs.append(f"numbered the leaves from 1, not from {self.first_leaf}")
        if misnumbered:
            first = min(misnumbered, key=re.Match.start)
            others = f" and {len(misnumbered) - 1} more" if len(misnumbered) > 1 else ""
            repairs.append(
                f"corrected (span {first['first']} {first['last']}){others} to the leaves inside, "
                f"of which the tree has {edu_count}"
            )
        if repairs:
            line = self.line_at((first if misnumbered else root).start())
            self.source.warn(f"repaired: {'; '.join(repairs)}", line)

    def open_node(self, match: re.Match[str], texts: list[str], is_root: bool) -> Node:
        start = match.start()
        self.position = match.end()
        if is_root != (match["role"] == "Root"):
            raise self.error("a tree has one Root node, which comes first", start)
        relation = " ".join((match["relation"] or "").split())
        if not is_root and not relation:
            raise self.error("the node has no (rel2par …)", start)
        edu = len(texts)
        if match["leaf"] and not texts:
            self.first_leaf = int(match["leaf"])
        elif match["leaf"] and int(match["leaf"]) != self.first_leaf + edu:
            raise self.error(
                f"the node starts at EDU {match['leaf']}, but EDU {self.first_leaf + edu} comes next", start
            )
        if match["leaf"] and match["text"]:
            texts.append(self.leaf_text(start))
        elif match["leaf"] or match["text"]:
            raise self.error("each leaf, and no other node, needs a (text _!…_!)", start)
        return Node(edu, edu, nuclear=match["role"] != "Satellite", relation=SPAN if is_root else relation)

    def leaf_text(self, start: int) -> str:
        end = _TEXT_END.search(self.text, self.position)
        if end is None or _ANY_NODE.search(self.text, self.position, end.start()):
            raise self.error("the leaf's text is not closed with _!)", start)
        text = self.text[self.position : end.start()]
        if not text.replace(_PARAGRAPH_END, "").strip():
            raise self.error("the leaf's text is empty", start)
        self.position = end.end()
        return text


def _document(id: str, texts: list[str], tree: Node) -> Document:
    paragraph_starts = {index + 1 for index, text in enumerate(texts) if _PARAGRAPH_END in text}
    document = Document.from_edus(id, [text.replace(_PARAGRAPH_END, " ") for text in texts], paragraph_starts)
    return document.with_tree(without_unary_nodes(tree))


def write(document: Document, marks_paragraphs: bool = False) -> str:
    tree = document.require_tree()
    edus = [_writable(document, text) for text in document.edus]
    if marks_paragraphs and document.paragraphs:
        ends = {end for _, end in document.paragraph_offsets}
        places = zip(edus, document.edu_offsets, strict=True)
        edus = [text + _PARAGRAPH_END if end in ends else text for text, (_, end) in places]
    lines = []
    open_depths: list[int] = []

    def close_down_to(depth: int) -> None:
        while open_depths and open_depths[-1] >= depth:
            lines.append(_indent(open_depths.pop()) + ")")

    for node, depth in tree.walk_with_depth():
        close_down_to(depth)
        role = "Root" if depth == 0 else "Nucleus" if node.nuclear else "Satellite"
        if not _WRITABLE_RELATION.fullmatch(node.relation):
            raise document.error(f"dis cannot hold the relation name {node.relation!r}; use --to json")
        relation = f" (rel2par {node.relation})" if depth else ""
        if node.children:
            lines.append(f"{_indent(depth)}( {role} (span {node.first + 1} {node.last + 1}){relation}")
            open_depths.append(depth)
        else:
            lines.append(f"{_indent(depth)}( {role} (leaf {node.first + 1}){relation} (text _!{edus[node.first]}_!) )")
    close_down_to(0)
    return "\n".join(lines) + "\n"


def _indent(depth: int) -> str:
    return "  " * min(depth, MAX_INDENT)


def _writable(document: Document, text: str) -> str:
    if _PARAGRAPH_END in text:
        raise document.error("dis cannot hold the text '<P>', which ends a paragraph there; use --to json")
    end = _TEXT_END.search(text + "_!) )")
    if end and end.start() < len(text):
        raise document.error(f"dis cannot hold the text {text!r}, which looks like its own syntax; use --to json")
    return text
