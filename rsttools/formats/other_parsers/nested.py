"""Other parsers' nested trees. They are scanned as text, never evaluated, and at any depth."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN, Node, fault, parent_of
from rsttools.formats.source import Source

_PENN_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PENN_ESCAPE = re.compile("|".join(_PENN_ESCAPES))
_LABEL = re.compile(r"(?P<before>[NS]{2,})-(?P<name>\S.*)|(?P<relation>[^\s\[][^\[]*)(?P<after>(?:\[[NS]\]){2,})")
_LAYOUT_MARK = re.compile(r"<[sSpP]>")
_PARAGRAPH_MARK = re.compile(r"<[pP]>")
_FENG_HIRST = re.compile(
    r"\s*(?:_!(?P<leaf>.*?)!_(?=\s*(?:[()]|_!|\Z))|\(\s*(?P<open>[^\s()]+)|(?P<close>\)))", re.DOTALL
)
_STAGEDP = re.compile(
    r"\s*(?:\(\s*EDU\s+_!(?P<leaf>.*?)(?:!_|_!)\s*\)|\(\s*(?P<open>(?!EDU\s)[^\s()]+)|(?P<close>\)))", re.DOTALL
)
_HILDA = re.compile(
    r"""[\s,]*(?:(?:Parse)?Tree\(\s*u?['"](?P<open>[^'"]*)['"]\s*,\s*\["""
    r"""|(?P<leaf>u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))"""
    r"""|(?P<close>\]\s*\)))"""
)
_ESCAPE = re.compile(r"""(?:\\x[0-9a-f]{2})+|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}|\\[nrt\\'"]""")


@dataclass
class Branch:
    label: str
    children: list[Node] = field(default_factory=list)


def whole_text(source: Source) -> str:
    return source.text().replace("\r\n", "\n").replace("\r", "\n")


def unescaped(words: str) -> str:
    return _PENN_ESCAPE.sub(lambda found: _PENN_ESCAPES[found[0]], words)


def labelled_node(branch: Branch) -> Node:
    """A node labelled as `NS-elaboration` or `Elaboration[N][S]`."""
    label = _LABEL.fullmatch(branch.label)
    roles = re.sub(r"[\[\]]", "", label["before"] or label["after"]) if label else ""
    if not label or len(roles) != len(branch.children):
        raise ValueError(f"the label {branch.label[:60]!r} needs a relation, and an N or S for each child")
    relation = " ".join((label["name"] or label["relation"]).split())
    for child, role in zip(branch.children, roles, strict=True):
        child.nuclear = role == "N"
        child.relation = SPAN if child.nuclear and "S" in roles else relation
    return checked_parent(branch.children)


def checked_parent(children: list[Node]) -> Node:
    node = parent_of(children)
    if problem := fault(node):
        raise ValueError(f"the node over EDUs {node.first + 1} to {node.last + 1} {problem}")
    return node


def next_tree(
    text: str, position: int, syntax: re.Pattern[str], build: Callable[[Branch], Node] = labelled_node
) -> tuple[Node, list[str], int]:
    """The tree that starts at `position`, its leaves as written, and where it ends. Raises ValueError if it is broken.

    `syntax` matches one step, in a group named `open` (with the label), `leaf` or `close`.
    """
    leaves: list[str] = []
    open_branches = [Branch("")]
    while len(open_branches) > 1 or not open_branches[0].children:
        step = syntax.match(text, position)
        if not step or step["close"] and len(open_branches) == 1:
            found = text[position : position + 1000].lstrip().partition("\n")[0][:30]
            raise ValueError(f"expected a node or a leaf, found {found!r}" if found else "the tree is cut short")
        position = step.end()
        if step["open"] is not None:
            open_branches.append(Branch(step["open"]))
        elif step["leaf"] is not None:
            open_branches[-1].children.append(Node(len(leaves), len(leaves)))
            leaves.append(step["leaf"])
        elif (branch := open_branches.pop()).children:
            open_branches[-1].children.append(build(branch))
        else:
            raise ValueError(f"the node {branch.label[:60]!r} has no children")
    return open_branches[0].children[0], leaves, position


def read_feng_hirst(source: Source) -> Iterator[Document | DataError]:
    """`(Explanation[N][S] _!We left!_ _!because it snowed . <P>!_)`"""
    return _read_trees(source, "Feng-Hirst", _FENG_HIRST)


def read_stagedp(source: Source) -> Iterator[Document | DataError]:
    """`(NS-Explanation (EDU _!<P>_<S>_We_left!_) (EDU _!because_it_snowed_.!_))`"""
    return _read_trees(source, "StageDP", _STAGEDP, lambda leaf: leaf.replace("_", " "), marks_lead=True)


def read_hilda(source: Source) -> Iterator[Document | DataError]:
    """As Python printed them: `ParseTree('Explanation[N][S]', ['We left', 'because it snowed .'])`"""
    return _read_trees(source, "HILDA", _HILDA, _unquoted)


def _unquoted(literal: str) -> str:
    text = _ESCAPE.sub(lambda escape: _character(escape[0], literal.startswith("u")), literal.removeprefix("u")[1:-1])
    # Python 2 may print an emoji as two surrogates. A lone one raises a ValueError.
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _character(escape: str, is_unicode: bool) -> str:
    """Python 2 prints a string of bytes one byte at a time, and those are UTF-8."""
    decoded = codecs.decode(escape, "unicode_escape")
    if escape.startswith("\\x") and not is_unicode:
        with suppress(UnicodeError):
            return decoded.encode("latin-1").decode()
    return decoded


def _read_trees(
    source: Source, name: str, syntax: re.Pattern[str], leaf_text: Callable[[str], str] = str, marks_lead: bool = False
) -> Iterator[Document | DataError]:
    """Each tree of a file. `<P>` ends a paragraph or, if `marks_lead`, starts one."""
    text = whole_text(source).rstrip()
    position = count = 0
    while position < len(text):
        count += 1
        try:
            tree, leaves, end = next_tree(text, position, syntax)
            texts = list(map(leaf_text, leaves))
            paragraphs = {edu + (not marks_lead) for edu, leaf in enumerate(texts) if _PARAGRAPH_MARK.search(leaf)}
            edus = [_LAYOUT_MARK.sub(" ", leaf) for leaf in texts]
            yield document_of(source.numbered_id(count), edus, paragraphs).with_tree(tree)
        except ValueError as error:
            start = len(text) - len(text[position:].lstrip())
            yield source.error(f"this is no {name} tree: {error}", text.count("\n", 0, start) + 1)
            return
        position = end


def document_of(id: str, edus: list[str], paragraph_starts: Collection[int] = ()) -> Document:
    for number, edu in enumerate(edus, 1):
        if not edu.strip():
            raise ValueError(f"EDU {number} has no text")
    return Document.from_edus(id, list(map(unescaped, edus)), paragraph_starts)
