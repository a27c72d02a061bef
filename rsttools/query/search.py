"""Finding relations by their label, text, level, signals, ancestors and probability."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from rsttools.core.document import Document, Offsets, Signal
from rsttools.core.errors import ConfigError
from rsttools.core.signals import described, signals_by_relation, words_of
from rsttools.core.tree import Node, Span
from rsttools.query.conversion import Converter
from rsttools.query.excerpts import Excerpts
from rsttools.query.layout import LEVELS, Layout
from rsttools.query.relations import NO_SIGNALS, LabelPattern, binary_tree
from rsttools.render.edu_table import rounded, signal_cells
from rsttools.render.text import showable

log = logging.getLogger(__name__)

Expression = str | re.Pattern[str]

MATCH_COLUMNS = (
    *("document", "first_edu", "last_edu", "start", "end", "label", "nuclearity", "level", "probability"),
    *("nucleus", "satellite", "second_nucleus", "connective", "signals"),
)


class _Text(Layout):
    """What a document's matches share."""

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.document)

    @cached_property
    def signals(self) -> dict[Span, list[Signal]]:
        return signals_by_relation(self.document.signals, binary_tree(self.document)) if self.document.signals else {}

    @cached_property
    def _line(self) -> tuple[str, list[int]]:
        """The text on one line with single spaces, and where each EDU starts in that."""
        text = self.document.text
        pieces = [
            edu + " " * text[end : end + 1].isspace() for edu, (_, end) in zip(self.texts, self.offsets, strict=True)
        ]
        return "".join(pieces), [0, *accumulate(map(len, pieces))]

    def of(self, node: Node, width: int = 0) -> str:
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
    _text: _Text = field(repr=False)

    @property
    def document(self) -> Document:
        return self._text.document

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
    def level(self) -> str:
        return self._text.level(self.node)

    @property
    def offsets(self) -> Offsets:
        return self._text.offsets[self.node.first][0], self._text.offsets[self.node.last][1]

    @property
    def nuclei(self) -> list[str]:
        """The text of the nucleus, or of both in a multinuclear relation."""
        return [self._text.of(child) for child in self.node.children if child.nuclear]

    @property
    def satellite(self) -> str | None:
        return next((self._text.of(child) for child in self.node.children if not child.nuclear), None)

    @property
    def signals(self) -> list[Signal]:
        return self._text.signals.get(self.node.span, [])

    def excerpt(self) -> Document:
        """The relation and all that lies under it, as a document of its own."""
        first, last = self.node.span
        return self._text.excerpts.cut(f"{self.document.id}_{first + 1}-{last + 1}", self.node, range(first, last + 1))

    def concordance_line(self, width: int, with_signals: bool = False) -> str:
        roles = zip(self.nuclearity, self.node.children, strict=True)
        sides = (f"{role}: {self._text.of(child, width)}" for role, child in roles)
        fields = [self.document.id, f"{self.node.first + 1}-{self.node.last + 1}", self.label, *sides]
        fields += ["; ".join(described(signal, self.document) for signal in self.signals)] * with_signals
        return "\t".join(map(showable, fields)) + "\n"

    def row(self, width: int) -> list[object]:
        """The cells of `MATCH_COLUMNS`."""
        nucleus, other = (
            self._text.of(child, width) for child in sorted(self.node.children, key=lambda c: not c.nuclear)
        )
        place = [self.document.id, self.node.first + 1, self.node.last + 1, *self.offsets]
        sides = [nucleus, None, other] if self.node.multinuclear else [nucleus, other, None]
        signals = signal_cells(self.signals, self.document)
        return [*place, self.label, self.nuclearity, self.level, rounded(self.probability), *sides, *signals]


class Search:
    """A relation matches if it meets every condition that is given."""

    def __init__(
        self,
        label: str = "*",
        *,
        nucleus: Expression | None = None,
        satellite: Expression | None = None,
        text: Expression | None = None,
        level: str | Iterable[str] = (),
        under: str | None = None,
        min_probability: float | None = None,
        max_probability: float | None = None,
        labels: str = "fine",
        signal: str | None = None,
        unmarked: bool = False,
    ) -> None:
        """`signal` is a pattern for a signal's words, type or subtype. `unmarked` asks for no such signal."""
        self.signal = LabelPattern("*" if signal is None else signal) if unmarked or signal is not None else None
        self.unmarked = unmarked
        self.label = LabelPattern(label)
        self.under = None if under is None else LabelPattern(under)
        sides = [("nucleus", nucleus, "N"), ("satellite", satellite, "S"), ("text", text, "NS")]
        self.expressions = [(_compiled(name, given), roles) for name, given, roles in sides if given is not None]
        self.levels = {level} if isinstance(level, str) else set(level or ())
        if not self.levels <= set(LEVELS):
            raise ConfigError(f"a level is one of {', '.join(LEVELS)}")
        self.probabilities = None
        if min_probability is not None or max_probability is not None:
            self.probabilities = min_probability or 0.0, 1.0 if max_probability is None else max_probability
            if not 0 <= self.probabilities[0] <= self.probabilities[1] <= 1:
                raise ConfigError("probabilities lie from 0 to 1, and the minimum cannot pass the maximum")
        self.converter = Converter(labels=labels)
        self.documents = self.with_paragraphs = self.with_signals = 0

    def matches(self, document: Document) -> Iterator[Match]:
        """In text order, and a relation before those under it. A bad document raises at once."""
        document = self.converter.convert(document) if self.converter.labels != "fine" else document
        tree = binary_tree(document)
        if self.probabilities and tree.children and all(node.probability is None for node in tree.walk()):
            raise document.error("its tree has no probabilities; of the formats, only rst-parse --to json keeps them")
        self.documents += 1
        self.with_paragraphs += bool(document.paragraphs)
        self.with_signals += bool(document.signals)
        text = _Text(document)
        return (Match(node, text) for node in self._labelled(tree) if self._accepts(node, text))

    def all_matches(self, documents: Iterable[Document]) -> Iterator[Match]:
        for document in documents:
            yield from self.matches(document)
        self.warn()

    def warn(self) -> None:
        self.converter.warn()
        for pattern in filter(None, (self.label, self.under)):
            pattern.warn_of_near_misses()
        if self.signal and self.documents and not self.with_signals:
            log.warning(NO_SIGNALS)
        if self.levels & set(LEVELS[1:]) and self.documents and not self.with_paragraphs:
            log.warning(
                "no document has a paragraph break, so no relation is inter-paragraph; json and conllu keep them"
            )

    def _labelled(self, tree: Node) -> Iterator[Node]:
        stack = [(tree, self.under is None)]
        while stack:
            node, is_under = stack.pop()
            if node.children:
                if self.label.matches(node.label) and is_under and not node.is_filler:
                    yield node
                is_under = is_under or self.under is not None and self.under.matches(node.label)
                stack += ((child, is_under) for child in reversed(node.children))

    def _accepts(self, node: Node, text: _Text) -> bool:
        if self.probabilities:
            # Rounded as it is shown and stored, so that a threshold copied from the output finds its row.
            probability = rounded(node.probability)
            if probability is None or not self.probabilities[0] <= probability <= self.probabilities[1]:
                return False
        if self.levels and text.level(node) not in self.levels:
            return False
        if self.signal:
            signals = text.signals.get(node.span, [])
            names = (name for s in signals for name in (s.type, s.subtype, words_of(s, text.document)))
            if any(map(self.signal.matches, names)) == self.unmarked:
                return False
        sides = list(zip(node.nuclearity, node.children, strict=True))
        return all(
            any(role in roles and expression.search(text.of(child)) for role, child in sides)
            for expression, roles in self.expressions
        )


def _compiled(name: str, expression: Expression) -> re.Pattern[str]:
    try:
        return re.compile(expression)
    except (re.error, OverflowError) as error:
        raise ConfigError(f"the {name} pattern {expression!r} is no regular expression: {error}") from error
