"""A relation that a search has found, with its text."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from rsttools.core.document import Document, Offsets, Signal
from rsttools.core.excerpt_ids import excerpt_id
from rsttools.core.glossary import roles_of
from rsttools.core.signals import signals_by_relation
from rsttools.core.tree import Node, Span
from rsttools.query.edu_places import EduPlaces
from rsttools.query.excerpts import Excerpts
from rsttools.query.relations import binary_tree, head_edus


class DocumentIndex(EduPlaces):
    """What is worked out once for all the matches in a document."""

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.document)

    @cached_property
    def signals(self) -> dict[Span, list[Signal]]:
        return signals_by_relation(self.document.signals, binary_tree(self.document)) if self.document.signals else {}

    @cached_property
    def heads(self) -> dict[Span, int]:
        return head_edus(binary_tree(self.document))

    @cached_property
    def _line(self) -> tuple[str, list[int]]:
        """The text on one line with single spaces, and where each EDU starts in that."""
        text, edus = self.document.prose, zip(self.texts, self.offsets, strict=True)
        pieces = [f"{edu} " if text[end : end + 1].isspace() else edu for edu, (_, end) in edus]
        return "".join(pieces), [0, *accumulate(map(len, pieces))]

    def text_of(self, node: Node, width: int = 0) -> str:
        """A node's text, without its middle if it has more than `width` characters."""
        line, starts = self._line
        start, end = starts[node.first], starts[node.last] + len(self.texts[node.last])
        if not width or end - start <= width:
            return line[start:end]
        tail = (width - 1) // 3
        return f"{line[start : start + width - 1 - tail]}…{line[end - tail : end]}"


@dataclass(frozen=True)
class Match:
    """One relation: an inner node of a document's binarised tree."""

    node: Node
    _index: DocumentIndex = field(repr=False)

    @property
    def document(self) -> Document:
        return self._index.document

    @property
    def label(self) -> str:
        return self.node.label

    @property
    def nuclearity(self) -> str:
        return self.node.nuclearity

    @property
    def probability(self) -> float | None:
        return self.node.probability

    @property
    def label_probability(self) -> float | None:
        """Supposing that the span is right."""
        by_label = self.node.label_probabilities
        return None if by_label is None else by_label.get(self.label, 0.0)

    @property
    def level(self) -> str:
        return self._index.level(self.node)

    @property
    def offsets(self) -> Offsets:
        return self._index.offsets[self.node.first][0], self._index.offsets[self.node.last][1]

    @property
    def nuclei(self) -> list[str]:
        """The text of the nucleus, or of both in a multinuclear relation."""
        return [self._index.text_of(child) for child in self.node.children if child.nuclear]

    @property
    def satellite(self) -> str | None:
        return next((self._index.text_of(child) for child in self.node.children if not child.nuclear), None)

    @property
    def signals(self) -> list[Signal]:
        return self._index.signals.get(self.node.span, [])

    def excerpt(self) -> Document:
        """The relation and all that lies under it, as a document of its own."""
        first, last = self.node.span
        return self._index.excerpts.cut(excerpt_id(self.document, (first, last)), self.node, range(first, last + 1))

    @property
    def sides(self) -> list[Node]:
        """The nucleus, and then the satellite or the second nucleus."""
        return sorted(self.node.children, key=lambda child: not child.nuclear)

    @property
    def roles(self) -> tuple[str, str]:
        """What each of the `sides` is in plain words, such as `effect` and `cause`."""
        return roles_of(self.label, self.node.multinuclear)

    @property
    def heads(self) -> list[str]:
        """The text of the most central EDU of each of the `sides`."""
        return [self._index.texts[self._index.heads[side.span]] for side in self.sides]

    def text_of(self, side: Node, width: int = 0) -> str:
        return self._index.text_of(side, width)
