"""Finding relations by their label, text, level, signals, neighbours in the tree, and probability."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.excerpt_ids import Repeats, excerpt_origin
from rsttools.core.signals import words_of
from rsttools.core.tree import NOT_RELATIONS, Node, Span, relation_nodes
from rsttools.query.conversion import Converter
from rsttools.query.edu_places import LEVELS
from rsttools.query.match import DocumentIndex, Match
from rsttools.query.relations import NO_SIGNALS, LabelPattern, Patterns, binary_tree, optional_pattern

log = logging.getLogger(__name__)

Expression = str | re.Pattern[str]
Expressions = Expression | Iterable[Expression]


def _under(tree: Node, pattern: LabelPattern) -> set[Span]:
    spans: set[Span] = set()
    for node in tree.walk():
        if node.span in spans or _is_labelled(node, pattern):
            spans.update(child.span for child in node.children)
    return spans


def _children_of(tree: Node, pattern: LabelPattern) -> set[Span]:
    return {child.span for node in tree.walk() if _is_labelled(node, pattern) for child in node.children}


def _followed_by(tree: Node, pattern: LabelPattern) -> set[Span]:
    starts = {node.first for node in tree.walk() if _is_labelled(node, pattern)}
    return {node.span for node in tree.walk() if node.last + 1 in starts}


def _side_has(nuclear: bool) -> Callable[[Node, LabelPattern], set[Span]]:
    def spans(tree: Node, pattern: LabelPattern) -> set[Span]:
        holding: set[Span] = set()
        for node in tree.walk_up():
            if _is_labelled(node, pattern) or any(child.span in holding for child in node.children):
                holding.add(node.span)
        return {n.span for n in tree.walk() if any(c.nuclear == nuclear and c.span in holding for c in n.children)}

    return spans


def _is_labelled(node: Node, pattern: LabelPattern) -> bool:
    return bool(node.children) and node.label not in NOT_RELATIONS and pattern.matches(node.label)


class RelationSearch:
    """A relation matches if it meets every condition. One that is given several patterns takes any of them."""

    def __init__(
        self,
        label: Patterns = "*",
        *,
        nucleus: Expressions | None = None,
        satellite: Expressions | None = None,
        text: Expressions | None = None,
        level: str | Iterable[str] = (),
        under: Patterns | None = None,
        parent: Patterns | None = None,
        followed_by: Patterns | None = None,
        nucleus_has: Patterns | None = None,
        satellite_has: Patterns | None = None,
        min_probability: float | None = None,
        max_probability: float | None = None,
        min_label_probability: float | None = None,
        labels: str = "fine",
        signal: Patterns | None = None,
        unmarked: bool = False,
    ) -> None:
        """`signal` is a pattern for a signal's words, type or subtype. `unmarked` asks for no such signal."""
        self.signal = optional_pattern(signal) or (LabelPattern("*") if unmarked else None)
        self.unmarked = unmarked
        self.label = LabelPattern(label)
        structure: list[tuple[Callable[[Node, LabelPattern], set[Span]], Patterns | None]]
        structure = [(_under, under), (_children_of, parent), (_followed_by, followed_by)]
        structure += [(_side_has(nuclear=True), nucleus_has), (_side_has(nuclear=False), satellite_has)]
        self.structure = [(spans, pattern) for spans, given in structure if (pattern := optional_pattern(given))]
        sides = [("nucleus", nucleus, "N"), ("satellite", satellite, "S"), ("text", text, "NS")]
        self.expressions = [(found, roles) for name, given, roles in sides if (found := _compiled(name, given))]
        self.levels = {level} if isinstance(level, str) else set(level or ())
        if not self.levels <= set(LEVELS):
            raise ConfigError(f"a level is one of {', '.join(LEVELS)}")
        self.probabilities = None
        if min_probability is not None or max_probability is not None:
            self.probabilities = min_probability or 0.0, 1.0 if max_probability is None else max_probability
        least, most = self.probabilities or (0, 1)
        if not (0 <= least <= most <= 1 and 0 <= (min_label_probability or 0) <= 1):
            raise ConfigError("probabilities lie from 0 to 1, and the minimum cannot pass the maximum")
        self.min_label_probability = min_label_probability
        self.converter = Converter(labels=labels)
        self.repeats = Repeats()
        self.has_read = self.has_paragraphs = self.has_signals = False

    def matches(self, document: Document) -> Iterator[Match]:
        """In text order, and a relation before those under it. A bad document raises at once."""
        if not document.prose.strip():
            return iter(())
        document = self.converter.convert(document)
        tree = binary_tree(document)
        nodes = list(relation_nodes(tree))
        if nodes and self._lacks_probabilities(document, nodes):
            raise document.error("its tree has no probabilities; of the formats, only rst-parse --to json keeps them")
        self.has_read = True
        self.has_paragraphs |= bool(document.paragraphs)
        self.has_signals |= bool(document.signals)
        index, origin = DocumentIndex(document), excerpt_origin(document)
        allowed = [spans(tree, pattern) for spans, pattern in self.structure]
        matches = (Match(n, index) for n in nodes if self.label.matches(n.label) and all(n.span in s for s in allowed))
        return (m for m in matches if self._accepts(m) and self.repeats.is_new(origin, m.node.span, m.label))

    def all_matches(self, documents: Iterable[Document]) -> Iterator[Match]:
        for document in documents:
            yield from self.matches(document)
        self.warn()

    def warn(self, earlier: Converter | None = None) -> None:
        """The documents may have been relabelled by an `earlier` converter."""
        self.converter.warn()
        for pattern in (self.label, *(pattern for _, pattern in self.structure)):
            pattern.warn_of_near_misses(self.label.seen, (earlier or self.converter).table)
        if self.signal and self.has_read and not self.has_signals:
            log.warning(NO_SIGNALS)
        if self.levels & set(LEVELS[1:]) and self.has_read and not self.has_paragraphs:
            log.warning(
                "no document has a paragraph break, so no relation is inter-paragraph; json and conllu keep them"
            )

    def _lacks_probabilities(self, document: Document, nodes: list[Node]) -> bool:
        """A tree that says nothing of who made it may be a model's, so its relations cannot count as certain."""
        if document.origin.saved_by_editor or any(node.author.checked_by for node in nodes):
            return False
        if self.probabilities and all(node.probability is None for node in nodes):
            return True
        return self.min_label_probability is not None and not any(node.label_probabilities for node in nodes)

    def _accepts(self, match: Match) -> bool:
        of_both, of_label = (match.probability, match.label_probability) if match.node.author.is_model else (1, 1)
        # Rounded as they are shown and stored, so that a threshold copied from the output finds its row.
        if self.probabilities:
            least, most = self.probabilities
            if of_both is None or not least <= round(of_both, 4) <= most:
                return False
        if self.min_label_probability and round(of_label or 0, 4) < self.min_label_probability:
            return False
        if self.levels and match.level not in self.levels:
            return False
        if self.signal:
            names = (name for s in match.signals for name in (s.type, s.subtype, words_of(s, match.document)))
            if any(map(self.signal.matches, names)) == self.unmarked:
                return False
        sides = list(zip(match.nuclearity, match.node.children, strict=True))
        return all(
            any(role in roles and one.search(match.text_of(child)) for role, child in sides for one in expressions)
            for expressions, roles in self.expressions
        )


def _compiled(name: str, given: Expressions | None) -> list[re.Pattern[str]]:
    try:
        return [re.compile(one) for one in ([given] if isinstance(given, str | re.Pattern) else given or ())]
    except (re.error, OverflowError) as error:
        raise ConfigError(f"the {name} pattern {given!r} is no regular expression: {error}") from error
