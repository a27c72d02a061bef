"""From the parent links of an `.rs3` file to a tree, repairing what is untidy and refusing what is no tree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import pairwise

from rsttools.core.errors import DataError
from rsttools.core.tree import SPAN, UNATTACHED, Node, Span, forest_of, parent_of, with_one_nuclear_role
from rsttools.formats.source import Source

_LIKE_A_SLIP = 0.8
ADDED_SPAN_GROUP = "added a missing span group"
_MISSING_PARENT = "ignored a parent that is not there"
FINISHING_ADVICE = "rst-parse --keep-structure keeps what is annotated and attaches the rest"


@dataclass(frozen=True)
class Element:
    """A segment or a group."""

    id: str
    kind: str
    """`segment`, `span` or `multinuc`."""
    parent: str | None
    relation: str
    text: str = ""
    line: int | None = field(default=None, compare=False)


class Graph:
    def __init__(self, source: Source, elements: Sequence[Element], declared: Collection[tuple[str, str]]) -> None:
        self.source = source
        self.declared = set(declared)
        self.repairs: dict[str, list[str]] = defaultdict(list)
        """The ids that each kind of repair touched."""
        self._spellings = {name.lower(): name for name, _ in sorted(declared)}
        self.undeclared: set[str] = set()
        self.elements = self._distinct([self._with_declared_relation(element) for element in elements])
        self.segments = [element for element in self.elements.values() if element.text.strip()]
        if not self.segments:
            raise source.error("it has no segment with any text")
        self.edu_of = {segment.id: edu for edu, segment in enumerate(self.segments)}
        self.own_spans: dict[str, Span] = {}
        """What each element covers without its satellites."""
        self.full_spans: dict[str, Span] = {}
        self.children: dict[str | None, list[Element]] = defaultdict(list)
        self.gaps: list[tuple[Span, Element]] = []
        """The EDUs that an element's span skips."""
        self.fragments: list[Node] = []
        """The separate subtrees and loose EDUs, if a relation skips some of them."""
        self.loose_roots: list[str] = []
        self.tree = self._tree()
        """None if nothing is linked yet, or if a relation skips a part that is still loose."""

    def _with_declared_relation(self, element: Element) -> Element:
        """A schema is a span. A name that is nearly a declared one is a slip, and no new relation."""
        name = element.relation
        is_declared = any((name, kind) in self.declared for kind in ("rst", "multinuc", ""))
        if self.declared and element.parent and not is_declared and name not in (SPAN, UNATTACHED):
            if name.lower() in (SPAN, *self._spellings):
                name = self._spellings.get(name.lower(), SPAN)
            elif nearest := get_close_matches(name.lower(), [SPAN, *self._spellings], 1, _LIKE_A_SLIP):
                meant = self._spellings.get(nearest[0], SPAN)
                cause = f"the header does not declare the relation {name}; correct it to {meant}, or declare it"
                raise self.source.error(cause, element.line)
            else:
                self.undeclared.add(name)
        return replace(element, relation=SPAN if (name, "") in self.declared else name)

    def _distinct(self, elements: Sequence[Element]) -> dict[str, Element]:
        distinct: dict[str, Element] = {}
        for element in elements:
            if element.id in distinct:
                if element != distinct[element.id]:
                    raise self.source.error(f"two different nodes have the id {element.id}", element.line)
                self.repairs["dropped a repeated line"].append(element.id)
            distinct.setdefault(element.id, element)
        return distinct

    def _tree(self) -> Node | None:
        for element in self.elements.values():
            # rstWeb's database gives a node with no parent the parent 0.
            if element.parent not in (None, "0") and element.parent not in self.elements:
                self.repairs[_MISSING_PARENT].append(element.id)
            self.children[element.parent if element.parent in self.elements else None].append(element)
        order = list(self.children[None])
        for element in order:
            order += self.children[element.id]
        self._check_cycles({element.id for element in order})

        built: dict[str, Node] = {}
        for element in reversed(order):
            children = [(child, built[child.id]) for child in self.children[element.id] if child.id in built]
            if node := self._node(element, children):
                built[element.id] = node
                self.full_spans[element.id] = node.span
        roots = [(root, built[root.id]) for root in self.children[None] if root.id in built]
        roots.sort(key=lambda pair: pair[1].first)
        self._check_gaps([node for _, node in roots])
        if len(roots) == 1:
            return with_one_nuclear_role(roots[0][1])
        if len(roots) == len(self.segments) and _MISSING_PARENT not in self.repairs:
            return None
        parts = [with_one_nuclear_role(node) for _, node in roots]
        if self.gaps:
            self.fragments = parts
            return None
        self.loose_roots = [root.id for root, _ in roots]
        return forest_of(parts)

    def _check_gaps(self, roots: list[Node]) -> None:
        """In unfinished work, a relation may skip parts that are attached to nothing. No other gap can be closed."""
        root_ends = {root.first: root.last for root in roots}
        for (first, last), element in self.gaps:
            edu = first
            while edu <= last:
                if root_ends.get(edu, last + 1) > last:
                    raise self._gap_error(element, edu)
                edu = root_ends[edu] + 1
        if self.gaps and not self.source.keep_structure:
            (first, _), element = self.gaps[0]
            raise self._gap_error(element, first, f"; {FINISHING_ADVICE}")

    def _check_cycles(self, rooted: set[str]) -> None:
        for segment in self.segments:
            seen = set()
            element = segment
            while segment.id not in rooted:
                if element.id in seen:
                    raise self.source.error(f"node {element.id} is its own ancestor: a cycle is no tree", element.line)
                seen.add(element.id)
                element = self.elements[element.parent or ""]
        if textless := [id for id in self.elements if id not in rooted]:
            self.repairs["dropped a node with no text"] += textless

    def _node(self, element: Element, children: list[tuple[Element, Node]]) -> Node | None:
        nuclei = [Node(edu, edu)] if (edu := self.edu_of.get(element.id)) is not None else []
        satellites: list[Node] = []
        uses = Counter(child.relation for child, _ in children)
        for child, node in sorted(children, key=lambda pair: pair[1].first):
            node.relation = child.relation
            node.nuclear = node.relation == SPAN or self._is_multinuclear(child.relation, element, uses)
            (nuclei if node.nuclear else satellites).append(node)
        if not nuclei and not satellites:
            self.repairs["dropped a node with no text"].append(element.id)
            return None
        if not nuclei:
            self.repairs["made a satellite the nucleus, as it had none"].append(element.id)
            nuclei.append(satellites.pop(0))
        self._note_untidiness(element, nuclei, satellites)

        filler = next((node.relation for node in nuclei if node.relation != SPAN), UNATTACHED)
        for node in nuclei:
            node.nuclear = True
            node.relation = SPAN if len(nuclei) == 1 else filler if node.relation == SPAN else node.relation
        first, last = min(node.first for node in nuclei), max(node.last for node in nuclei)
        inside = [node for node in satellites if first < node.first < last]
        if inside:
            self.repairs["attached a satellite between nuclei to the one before it"].append(element.id)
        core = self._parent(nuclei + inside, element)
        self.own_spans[element.id] = core.span
        return self._parent([core, *(node for node in satellites if not first < node.first < last)], element)

    def _is_multinuclear(self, relation: str, parent: Element, uses: Counter[str]) -> bool:
        as_multinuc, as_satellite = (relation, "multinuc") in self.declared, (relation, "rst") in self.declared
        if parent.kind != "multinuc":
            return as_multinuc and not as_satellite
        # With the declaration missing, the relation that most children share is the group's own.
        has_own = any((name, "multinuc") in self.declared for name in uses)
        return as_multinuc or not has_own and uses[relation] == max(uses.values()) > as_satellite

    def _note_untidiness(self, element: Element, nuclei: list[Node], satellites: list[Node]) -> None:
        if len(nuclei) > 1 and (element.kind != "multinuc" or any(node.relation == SPAN for node in nuclei)):
            self.repairs["made a node with several nuclei multinuclear"].append(element.id)
        if len(nuclei) == 1 and element.kind != "segment":
            # A span group is there to hold its one child together with that child's satellites.
            holds_more = any(self.full_spans.get(c.id) != self.own_spans.get(c.id) for c in self.children[element.id])
            if element.kind == "multinuc" or not holds_more and not satellites:
                self.repairs["removed a group with one child"].append(element.id)
        if satellites and element.relation != SPAN or satellites and not element.parent:
            self.repairs[ADDED_SPAN_GROUP].append(element.id)

    def _parent(self, nodes: list[Node], element: Element) -> Node:
        if len(nodes) == 1:
            return nodes[0]
        node = parent_of(sorted(nodes, key=lambda node: node.first))
        for left, right in pairwise(node.children):
            if left.last > right.first:
                skipping = next(owner for (first, last), owner in self.gaps if first <= right.first <= last)
                raise self._gap_error(skipping, right.first)
            if left.last + 1 < right.first:
                self.gaps.append(((left.last + 1, right.first - 1), element))
        return node

    def _gap_error(self, element: Element, missing: int, advice: str = "") -> DataError:
        return self.source.error(
            f"node {element.id} has a gap in its span: it covers text on both sides of segment "
            f"{self.segments[missing].id}, but not that segment{advice}",
            element.line,
        )
