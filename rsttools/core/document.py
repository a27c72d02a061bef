"""A text and its layers. Each layer points into the text by character offsets, so none can change it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple, get_args

from rsttools.core.authors import PERSON, Author
from rsttools.core.errors import DataError
from rsttools.core.paragraphs import paragraph_starts
from rsttools.core.tree import Dependency, Node, Span

Row = list[str]
"""The ten columns of a CoNLL-U line, as they were read."""

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)

Offsets = tuple[int, int]
"""Where a stretch of the text starts and ends, as in a slice."""


class Token(NamedTuple):
    """A stretch of the text, and the rows of the one or more syntactic words that it stands for."""

    start: int
    end: int
    words: list[Row]


@dataclass
class Sentence:
    comments: list[str]
    rows: list[Row]
    """Words, range lines and empty nodes."""
    tokens: list[Token]


class Boundary(NamedTuple):
    """The start of an EDU. `word` is above 0 only inside a multiword token, which starts at `offset`."""

    offset: int
    word: int = 0
    probability: float | None = None
    author: Author = PERSON


class SecondaryEdge(NamedTuple):
    source: Span
    target: Span
    relation: str
    probability: float | None = None
    author: Author = PERSON


class Signal(NamedTuple):
    """Words that mark the relation of the node `source`, or of the secondary edge from it to `target`."""

    source: Span
    target: Span | None
    type: str
    subtype: str
    tokens: tuple[Offsets, ...]
    status: str | None = None
    probability: float | None = None
    author: Author = PERSON


AsideKind = Literal["code", "table", "formula", "caption", "note", "references"]
BlockKind = Literal["section", "heading", "paragraph", "list", "item", "quote", AsideKind]
ASIDES: tuple[AsideKind, ...] = get_args(AsideKind)
"""The kinds of block that are in the text but not in the prose: no token, EDU, paragraph or tree includes them."""


class Block(NamedTuple):
    """A part of the text's layout. Blocks nest, and a section starts with its heading."""

    kind: BlockKind
    start: int
    end: int
    lines: tuple[int, int] | None = None
    """Its first and last line in the source, counted from 1."""
    header_rows: int | None = None
    """How many of a table's rows are its header, if its format can say. Otherwise the first is taken for it."""


class Doubt(NamedTuple):
    """One of a model's choices, about a boundary or a relation between the text at `left` and at `right`."""

    probability: float
    """That the choice is right."""
    kind: Literal["boundary", "span", "label"]
    edus: Span
    left: Offsets
    right: Offsets
    choice: str
    runner_up: str


@dataclass(frozen=True)
class Relations:
    """How a document's EDUs are related, and what marks that. It all goes when the EDUs change."""

    tree: Node | None = None
    """Or a forest, whose parts are joined by `UNATTACHED`."""
    fragments: list[Node] = field(default_factory=list, compare=False)
    """In place of a tree, the parts of unfinished work in which a relation skips EDUs that are still loose."""
    crossing: list[Dependency] = field(default_factory=list)
    """In place of a tree, each EDU's link, if the links cross."""
    fault: DataError | None = field(default=None, compare=False)
    """Why the input's relations gave no tree. It matters only to those who need the tree."""
    rels_rows: list[dict[str, str]] = field(default_factory=list, compare=False, repr=False)
    """The rows of the `.rels` file that they are from, by column. DISRPT's scorer needs them as they were."""
    secondary_edges: list[SecondaryEdge] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    signals_deleted: bool = field(default=False, compare=False)
    """Whether a person has deleted a signal or a secondary edge, which is work that no other field shows."""
    declared: list[tuple[str, str]] = field(default_factory=list)
    """Names and types from an `.rs3` header, used or not: an editor offers no others."""
    model_inventory: list[tuple[str, str]] = field(default_factory=list, compare=False, repr=False)
    """All of the model's names and types, which an `.rs3` header declares too."""
    doubts: list[Doubt] | None = field(default=None, compare=False, repr=False)
    """The least sure first, if the parser was asked for them."""


@dataclass(frozen=True)
class Origin:
    """Where a document came from."""

    source: str | None = None
    """The path of the file that the text first came from, as it was given. It travels in JSON and CoNLL-U."""
    read_from: str | None = None
    """The file or stream that this run read it from, which errors name."""
    line_starts: list[tuple[int, int]] = field(default_factory=list, repr=False)
    """The offset at which each line of the source starts in the text, with the line's number, if it has lines."""
    page_starts: list[tuple[int, int]] = field(default_factory=list, repr=False)
    """Likewise, if it has pages."""
    format: str | None = None
    """The one that this run read."""
    recorded: Literal["untouched", "edited"] | None = None
    """The state of the file that was read, if we have a record of writing it."""
    made_from: tuple[str, ...] = ()
    """The files that this record shows it to come from, at any remove."""
    made_from_text: bool = False
    """Whether one of those is a text."""
    saved_by_editor: bool = False
    """Whether `rst-edit` has saved it, so that it is work in progress until it is finished."""


_FIND_PARAGRAPHS: Any = None


@dataclass
class Document:
    id: str
    text: str
    paragraphs: list[int] = _FIND_PARAGRAPHS
    """Where each paragraph after the first starts. Left out, they are found in the text."""
    sentences: list[Sentence] = field(default_factory=list)
    has_sentence_breaks: bool = True
    """False for a `.tok` file, whose tokens stand in one sentence because the real ones are unknown."""
    boundaries: list[Boundary] = field(default_factory=list)
    relations: Relations = field(default_factory=Relations)
    blocks: list[Block] = field(default_factory=list)
    """In text order, parents first."""
    meta: dict[str, Any] = field(default_factory=dict)
    """The input's other fields, such as a record's columns or front matter, as JSON values."""
    language: str | None = None
    scheme: str | None = None
    """Whose EDUs and labels it has, if a model's: a name in `core/schemes.py`."""
    model: str | None = None
    """The shipped model that earlier stages used."""
    origin: Origin = field(default_factory=Origin, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a Document's text must be a str, not {type(self.text).__name__}")
        if self.paragraphs is _FIND_PARAGRAPHS:
            self.paragraphs = paragraph_starts(self.text)

    @classmethod
    def from_edus(cls, id: str, texts: Sequence[str], paragraph_starts: Collection[int] = ()) -> Document:
        """Join EDUs with spaces, or a blank line before those whose index is in `paragraph_starts`."""
        document = cls(id, "")
        parts = []
        offset = 0
        for index, text in enumerate(texts):
            gap = "" if index == 0 else "\n\n" if index in paragraph_starts else " "
            parts.append(gap + " ".join(text.split()))
            document.boundaries.append(Boundary(offset + len(gap)))
            if gap == "\n\n":
                document.paragraphs.append(offset + len(gap))
            offset += len(parts[-1])
        document.text = "".join(parts)
        return document

    @property
    def tree(self) -> Node | None:
        return self.relations.tree

    @tree.setter
    def tree(self, tree: Node | None) -> None:
        self.relations = replace(self.relations, tree=tree)

    @property
    def signals(self) -> list[Signal]:
        return self.relations.signals

    @signals.setter
    def signals(self, signals: list[Signal]) -> None:
        self.relations = replace(self.relations, signals=signals)

    @property
    def secondary_edges(self) -> list[SecondaryEdge]:
        return self.relations.secondary_edges

    @secondary_edges.setter
    def secondary_edges(self, edges: list[SecondaryEdge]) -> None:
        self.relations = replace(self.relations, secondary_edges=edges)

    @property
    def doubts(self) -> list[Doubt] | None:
        return self.relations.doubts

    @property
    def source(self) -> str | None:
        return self.origin.source

    @property
    def asides(self) -> list[Block]:
        """The code blocks, tables, formulae, captions, notes and lists of references. They hold no other blocks."""
        return [block for block in self.blocks if block.kind in ASIDES]

    @property
    def prose(self) -> str:
        """The text with spaces in place of its asides, and so with the same offsets."""
        parts, done = [], 0
        for aside in self.asides:
            parts += [self.text[done : aside.start], " " * (aside.end - aside.start)]
            done = aside.end
        return "".join([*parts, self.text[done:]]) if parts else self.text

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    @property
    def edu_offsets(self) -> list[Offsets]:
        """Each EDU's place in the text. A boundary inside a multiword token moves to the token's start."""
        return self._stretches(dict.fromkeys(boundary.offset for boundary in self.boundaries))

    @property
    def edus(self) -> list[str]:
        """Each EDU's text, with every run of whitespace as one space."""
        prose = self.prose
        return [" ".join(prose[start:end].split()) for start, end in self.edu_offsets]

    @property
    def edu_end_words(self) -> list[tuple[Row, Row]]:
        """Each EDU's first and last word."""
        tokens = self.tokens
        starts = [token.start for token in tokens]
        return [
            (tokens[bisect_right(starts, start) - 1].words[0], tokens[bisect_right(starts, end - 1) - 1].words[-1])
            for start, end in self.edu_offsets
        ]

    @property
    def paragraph_offsets(self) -> list[Offsets]:
        words = self.prose.lstrip()
        return self._stretches([len(self.text) - len(words), *self.paragraphs]) if words else []

    def _stretches(self, starts: Iterable[int]) -> list[Offsets]:
        prose = self.prose
        return [(start, start + len(prose[start:end].rstrip())) for start, end in pairwise([*starts, len(prose)])]

    def visible_offsets(self) -> list[int]:
        """The offset of each non-space character. Two spacings of one text agree on their indexes."""
        return [offset for offset, character in enumerate(self.prose) if not character.isspace()]

    def with_boundaries(self, boundaries: list[Boundary]) -> Document:
        """A copy with other EDUs, and so with no tree."""
        return replace(self, boundaries=boundaries, relations=Relations())

    def at_token_starts(self, boundaries: list[Boundary]) -> list[Boundary]:
        starts = {token.start for token in self.tokens}
        return [boundary for boundary in boundaries if boundary.offset in starts]

    def with_tree(self, tree: Node | None) -> Document:
        """A copy with another tree, and so without what was attached to the old one."""
        return replace(self, relations=Relations(tree))

    def with_relations(self, **changes: Any) -> Document:
        return replace(self, relations=replace(self.relations, **changes))

    def with_origin(self, **changes: Any) -> Document:
        return replace(self, origin=replace(self.origin, **changes))

    def with_analysis_of(self, other: Document) -> Document:
        """A copy with the EDUs and tree of a document whose text is the same but for spacing."""
        self.require_text_of(other)
        own, others = self.visible_offsets(), other.visible_offsets()
        moved = [boundary._replace(offset=own[bisect_left(others, boundary.offset)]) for boundary in other.boundaries]
        return self.with_boundaries(moved).with_tree(other.tree)

    def require_text_of(self, other: Document) -> None:
        own, others = "".join(self.prose.split()), "".join(other.prose.split())
        if own != others:
            pairs = enumerate(zip(own, others, strict=False))
            at = next((index for index, (a, b) in pairs if a != b), min(len(own), len(others)))
            raise self.error(
                f"the text differs from that in {other.origin.read_from or other.id}: "
                f"{self._excerpt(at)} against {other._excerpt(at)}"
            )

    def _excerpt(self, visible_index: int) -> str:
        offsets = self.visible_offsets()
        if visible_index >= len(offsets):
            return "the end of the text"
        offset = offsets[visible_index]
        return repr(" ".join(self.text[max(0, offset - 15) : offset + 15].split()))

    def require_edus(self) -> list[str]:
        if not self.boundaries:
            raise self.error("it has no EDUs; run rst-seg first, or use --from edus if it has one EDU a line")
        return self.edus

    @property
    def has_relations(self) -> bool:
        """Whether it has a tree or a forest, or relations that make none."""
        return bool(self.tree or self.relations.fault)

    def require_tree(self) -> Node:
        if self.tree is None:
            raise self.relations.fault or self.error("it has no tree; run rst-parse first")
        return self.tree

    def error(self, cause: str) -> DataError:
        return DataError(f"document {self.id}: {cause}", self.origin.read_from)


def cut_at(stretches: Iterable[Offsets], cuts: Sequence[int]) -> list[Offsets]:
    """Divide any stretch that has one of the sorted `cuts` inside it."""
    pieces: list[Offsets] = []
    for start, end in stretches:
        for cut in cuts[bisect_left(cuts, start + 1) : bisect_left(cuts, end)]:
            pieces.append((start, cut))
            start = cut
        pieces.append((start, end))
    return pieces
