"""What a model is asked about a document, and what it answers. Both are plain data, so they can cross a socket."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rsttools.core.document import Boundary, Document, SecondaryEdge, Signal
from rsttools.core.tree import Node, Span

HeadName = Literal["segmenter", "parser", "signals"]

Decoder = Literal["expected", "beam"]
"""`expected` finds the tree with the most expected right nodes, and `beam` looks for the likeliest tree."""


class Search(NamedTuple):
    decoder: Decoder
    beam: int = 1
    """The width of a beam search. 1 is greedy."""


EXPECTED_TREE = Search("expected")
GREEDY = Search("beam")


@dataclass(frozen=True)
class Request:
    head: HeadName
    search: Search = EXPECTED_TREE
    subtrees: tuple[Span, ...] = ()
    """Spans of EDUs that the tree must have. No two of them cross."""
    alternatives: bool = False
    """Whether to say what the model nearly chose."""
    followed: bool = False
    """Whether another head will be asked about the same text, so that the encoder's vectors should wait."""


class Question(NamedTuple):
    document: Document
    request: Request


class Alternative(NamedTuple):
    """What the parser nearly chose in place of the node over `span`."""

    span: Span
    in_doubt: Literal["span", "label"]
    split: tuple[int, int, int]
    """The runner-up's first EDU, the last of its left part, and its last."""
    label: str
    """Its nuclearity and relation."""


@dataclass
class Analysis:
    """What a head found."""

    boundaries: list[Boundary] = field(default_factory=list)
    """Some may lie inside the document's tokens."""
    rejected_boundaries: list[Boundary] = field(default_factory=list)
    """Those that were nearly made."""
    tree: Node | None = None
    alternatives: list[Alternative] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    """In a list, a signal's source is one member, even if the tree groups it with those that follow."""
    secondary_edges: list[SecondaryEdge] = field(default_factory=list)
