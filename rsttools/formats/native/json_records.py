"""The shape of our JSON, version 4. Offsets count characters of `text` from 0; EDUs and nodes count from 1."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rsttools.core.document import BlockKind, Offsets, SecondaryEdge, Signal
from rsttools.core.tree import Node, Span

FORMAT_VERSION = 4


@dataclass(kw_only=True)
class SentenceRecord:
    comments: list[str] = field(default_factory=list)
    rows: list[str]
    """CoNLL-U lines."""
    tokens: list[list[int]]


@dataclass(kw_only=True)
class SignedRecord:
    author: Literal["model", "person", "disputed"] | None = None
    choice: str | None = None
    """What the model chose. Where the record says otherwise, a person has corrected it."""
    checked_by: str | None = None
    comment: str | None = None


@dataclass(kw_only=True)
class EduRecord(SignedRecord):
    start: int
    end: int
    text: str | None = None
    """For convenience: the offsets are what counts."""
    probability: float | None = None
    inner_words: list[int] | None = None
    """If the EDU starts at a multiword token, those of its words that the source marks as boundaries, from 0."""


@dataclass(kw_only=True)
class NodeRecord(SignedRecord):
    id: int
    parent: int | None = None
    first: int
    last: int
    role: Literal["root", "nucleus", "satellite"]
    relation: str | None = None
    probability: float | None = None
    grouped: bool | None = None
    label_thousandths: list[int] | None = None
    """For each of the document's `labels`, the probability that it joins this node's children."""


@dataclass(kw_only=True)
class DependencyRecord:
    head: int
    """0 for a root."""
    relation: str
    multinuclear: bool = False


@dataclass(kw_only=True)
class EdgeRecord(SignedRecord):
    source: int
    target: int
    relation: str
    probability: float | None = None


@dataclass(kw_only=True)
class SignalRecord(SignedRecord):
    source: int
    target: int | None = None
    type: str
    subtype: str
    tokens: list[list[int]]
    status: str | None = None
    probability: float | None = None


@dataclass(kw_only=True)
class BlockRecord:
    kind: BlockKind
    start: int
    end: int
    lines: list[int] | None = None
    """The first and the last in the source."""
    header_rows: int | None = None


@dataclass(kw_only=True)
class DocumentRecord:
    format_version: int = FORMAT_VERSION
    id: str
    source: str | None = None
    language: str | None = None
    scheme: str | None = None
    model: str | None = None
    saved_by_editor: bool | None = None
    meta: dict[str, Any] | None = None
    text: str
    paragraphs: list[int] = field(default_factory=list)
    blocks: list[BlockRecord] | None = None
    line_starts: list[list[int]] | None = None
    page_starts: list[list[int]] | None = None
    edus: list[EduRecord] = field(default_factory=list)
    labels: list[str] | None = None
    nodes: list[NodeRecord] = field(default_factory=list)
    dependencies: list[DependencyRecord] | None = None
    """One for each EDU, in place of nodes, if the relations cross."""
    rels_rows: list[dict[str, str]] | None = None
    secondary_edges: list[EdgeRecord] = field(default_factory=list)
    signals: list[SignalRecord] = field(default_factory=list)
    signal_count: int | None = None
    """With the secondary edges. If there are fewer, a person has deleted some."""
    declared_relations: list[list[str]] = field(default_factory=list)
    has_sentence_breaks: bool = True
    sentences: list[SentenceRecord] = field(default_factory=list)


def choice_of(item: Offsets | Node | SecondaryEdge | Signal) -> str:
    """All that a model decides about an EDU's offsets, a relation, a secondary edge or a signal."""
    if isinstance(item, Node):
        parts = (f"{_edus(child.span)} {child.relation}" for child in item.children)
        return f"{item.nuclearity} {' '.join(parts)}"
    if isinstance(item, SecondaryEdge):
        return f"{_edus(item.source)} {_edus(item.target)} {item.relation}"
    if isinstance(item, Signal):
        ends = (_edus(end) for end in (item.source, item.target) if end)
        return " ".join([*ends, item.type, item.subtype, *map(choice_of, item.tokens)])
    return f"{item[0]}:{item[1]}"


def _edus(span: Span) -> str:
    return f"{span[0] + 1}-{span[1] + 1}"
