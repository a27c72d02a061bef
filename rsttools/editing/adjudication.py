"""Settling the differences between two annotators' analyses of one text."""

from dataclasses import replace
from typing import NamedTuple

from rsttools.core.alignment import laid_over
from rsttools.core.authors import MODEL, PERSON, Author
from rsttools.core.document import Boundary, Document, Offsets, SecondaryEdge, Signal
from rsttools.core.tree import UNLABELLED, Span
from rsttools.editing.boundaries import merge_edus, with_token_start
from rsttools.editing.forest import GROUP, Forest, ImpossibleEdit, Relation, is_edu, with_comment
from rsttools.editing.labels import check
from rsttools.editing.marks import accept_mark, owned_signals, remove_mark
from rsttools.editing.structure import detach, move_split

_QUOTED = 25


class Choice(NamedTuple):
    """A relation of one annotator's. Offsets place it, since the two may number their EDUs differently."""

    start: int
    split: int
    end: int
    relation: Relation


class Side:
    """One annotator's work. What they left unchecked is the model's choice, and not theirs."""

    def __init__(self, name: str, document: Document) -> None:
        forest = Forest(document)
        shape, starts = forest.shape(), forest.starts()

        def place(span: Span) -> Offsets:
            return starts[span[0]], starts[span[1] + 1]

        self.name = name
        self.starts = {same[0].offset: same[0].author for same in forest.boundaries}
        self.roots = list(map(place, shape.roots))
        choices = [
            Choice(starts[span[0]], starts[shape.parts[span][1][0]], starts[span[1] + 1], relation)
            for span, relation in forest.relations.items()
            if relation.author.is_settled and relation.label != UNLABELLED
        ]
        self.by_place = {(choice.start, choice.end): choice for choice in choices}
        self.by_split = {choice.split: choice for choice in choices}
        self.edges: dict[tuple[Offsets, Offsets, str], list[Signal]] = {
            (place(edge.source), place(edge.target), edge.relation): [
                signal for signal in forest.other_signals if signal[:2] == edge[:2] and not signal.author.is_model
            ]
            for edge in forest.edges
            if not edge.author.is_model
        }
        authors = {(edu, edu): note for edu, note in forest.notes.items()}
        authors |= {span: relation.author for span, relation in forest.relations.items()}
        self.comments = [(place(span), is_edu(span), own.comment) for span, own in authors.items() if own.comment]


def _own_name(document: Document) -> str | None:
    names = {node.author.checked_by for node in document.tree.walk()} - {None} if document.tree else set()
    return names.pop() if len(names) == 1 else None


def _content(signal: Signal) -> object:
    return signal.type, signal.subtype, signal.tokens


class Adjudication:
    """What both have is signed with both names. What only one has is left out, or is disputed."""

    def __init__(self, first: Document, second: Document, names: tuple[str, str]) -> None:
        """`names` stand in for the annotators' own, where the documents do not give two."""
        if (one := _own_name(first)) and (other := _own_name(second)) and one != other:
            names = one, other
        text = max(first, second, key=lambda document: (len(document.blocks), len(document.paragraphs)))
        first, second = (given if given is text else laid_over(given, text) for given in (first, second))
        self.sides = Side(names[0], first), Side(names[1], second)
        self._agreed = Author(checked_by=" and ".join(names))
        declared = list(dict.fromkeys(first.relations.declared + second.relations.declared))
        self._text = replace(text, id=first.id).with_boundaries([]).with_relations(declared=declared)

    def start(self) -> Document:
        """Every boundary of either, and every span and relation of both."""
        a, b = self.sides
        document = self._text
        boundaries = []
        for offset in sorted(a.starts | b.starts):
            document = with_token_start(document, offset)
            having = [side for side in self.sides if offset in side.starts]
            checked = [side for side in having if side.starts[offset].is_settled]
            author = self._author(having)
            if len(checked) < len(having) == 2:
                author = Author(checked_by=checked[0].name) if checked else MODEL
            boundaries.append(Boundary(offset, author=author))
        forest = Forest(replace(document, boundaries=boundaries))
        edu_at = {start: edu for edu, start in enumerate(forest.starts())}

        def add_group(start: int, end: int) -> Span:
            forest.fix(span := (edu_at[start], edu_at[end] - 1))
            return span

        for place in set(a.roots) & set(b.roots):
            add_group(*place)
        if a.by_place and b.by_place and a.roots != b.roots:
            forest.fix((0, forest.edu_count - 1))
        shared = {add_group(*place): place for place in a.by_place.keys() & b.by_place.keys()}
        disputed = self._agreed._replace(is_disputed=True)
        for span, place in shared.items():
            ours, theirs = a.by_place[place], b.by_place[place]
            is_same_label = _naming(ours.relation) == _naming(theirs.relation)
            if is_same_label:
                forest.relations[span] = ours.relation._replace(
                    author=self._agreed if ours.split == theirs.split else disputed,
                    signals=self._pooled_signals(ours.relation, theirs.relation),
                )
            # Where they agree on all but the split, the first's stands in until it is settled.
            if is_same_label or ours.split == theirs.split:
                add_group(ours.start, ours.split)
                add_group(ours.split, ours.end)
        parents = forest.shape().parent
        for span, place in shared.items():
            if (
                a.by_place[place].relation.flat != b.by_place[place].relation.flat
                and not forest.relations[span].is_open
            ):
                forest.change(span, flat=False)
                # Under a relation that is in dispute, the side that is taken there decides the nesting.
                if span in parents and not forest.relations[parents[span]].is_open:
                    forest.change(span, author=disputed)
        self._add_comments(forest, {place: span for span, place in shared.items()})
        self._add_edges(forest, set())
        return forest.to_document()

    def _author(self, having: list[Side]) -> Author:
        return self._agreed if len(having) == 2 else Author(checked_by=having[0].name, is_disputed=True)

    def _add_comments(self, forest: Forest, shared: dict[Offsets, Span]) -> None:
        """One on a span that the other annotator lacks goes to the span's first EDU, where no choice can remove it."""
        starts = forest.starts()
        for side in self.sides:
            for (start, end), is_on_edu, text in side.comments:
                if not is_on_edu and (span := shared.get((start, end))):
                    forest.change(span, author=with_comment(forest.relations[span].author, f"{side.name}: {text}"))
                    continue
                ending = " ".join(forest.document.prose[start:end].split())[-_QUOTED:].split(" ", 1)[-1]
                who = side.name if is_on_edu else f"{side.name}, on the span from here to “{ending}”"
                edu = starts.index(start)
                forest.notes[edu] = with_comment(forest.notes.get(edu, PERSON), f"{who}: {text}")

    def _pooled_signals(self, ours: Relation, theirs: Relation) -> tuple[tuple[int, Signal], ...]:
        lists = [[entry for entry in relation.signals if not entry[1].author.is_model] for relation in (ours, theirs)]
        parts = {_content(signal): part for own in reversed(lists) for part, signal in own}
        pooled = self._pooled(*([signal for _, signal in own] for own in lists))
        return tuple((parts[_content(signal)], signal) for signal in pooled)

    def _pooled(self, ours: list[Signal], theirs: list[Signal]) -> list[Signal]:
        lists = list(zip(self.sides, (ours, theirs), strict=True))
        return [
            signal._replace(author=self._author([side for side, own in lists if key in map(_content, own)]))
            for key, signal in {_content(signal): signal for signal in theirs + ours}.items()
        ]

    def _add_edges(self, forest: Forest, known: set[Offsets]) -> None:
        """Those of either annotator whose ends have just become nodes."""
        nodes = _nodes_by_place(forest)
        ours, theirs = (side.edges for side in self.sides)
        for key in ours | theirs:
            source, target, label = key
            if source in nodes and target in nodes and not known.issuperset((source, target)):
                ends = nodes[source], nodes[target]
                author = self._author([side for side in self.sides if key in side.edges])
                forest.edges.append(SecondaryEdge(*ends, label, author=author))
                pooled = self._pooled(ours.get(key, []), theirs.get(key, []))
                forest.other_signals += [signal._replace(source=ends[0], target=ends[1]) for signal in pooled]

    def choices(self, forest: Forest, span: Span) -> list[Choice | None]:
        """Each one's highest relation between the EDUs of a span. It is None where they left those loose."""
        starts, parts = forest.starts(), forest.shape().parts_in(span)
        is_open = forest.relations.get(span, GROUP).is_open
        gaps = [starts[part[0]] for part in parts[1:]] if is_open else starts[span[0] + 1 : span[1] + 1]

        def highest(side: Side) -> Choice | None:
            own = [gap for gap in gaps if gap in side.starts]
            if any(start in own for start, _ in side.roots):
                return None
            choices = (side.by_split[gap] for gap in own if gap in side.by_split)
            return max(choices, key=lambda choice: choice.end - choice.start, default=None)

        return list(map(highest, self.sides))

    def take(self, forest: Forest, span: Span, side: int) -> Span:
        """An edit: one annotator's boundary before an EDU, or split and relation of a node, or else its marks."""
        if side not in (0, 1):
            raise ImpossibleEdit("There are only two annotators.")
        known = set(_nodes_by_place(forest))
        if marks := disputed_marks(forest, span):
            for kind, index, mark in reversed(marks):
                settle = accept_mark if mark.author.checked_by == self.sides[side].name else remove_mark
                settle(forest, kind, index)
        elif not is_edu(span):
            self._take_relation(forest, span, side)
        elif forest.starts()[span[0]] in self.sides[side].starts:
            forest.check_boundary(span[0])
        else:
            span = merge_edus(forest, span[0] - 1)
        self._add_edges(forest, known)
        return span

    def _take_relation(self, forest: Forest, span: Span, side: int) -> None:
        choice, starts = self.choices(forest, span)[side], forest.starts()
        if choice is None:
            parent = forest.shape().parent.get(span)
            if parent and forest.relations[span].is_open and not forest.relations[parent].is_open:
                name = self.sides[side].name
                raise ImpossibleEdit(
                    f"The tree needs a relation here, and {name} has none. Type a label, or merge EDUs."
                )
            detach(forest, span)
            return
        if forest.relations.get(span, GROUP).author.is_disputed:
            for part in forest.shape().parts[span]:
                is_theirs = (starts[part[0]], starts[part[1] + 1]) in self.sides[side].by_place
                if not is_edu(part) and forest.relations[part].is_open and not is_theirs:
                    del forest.relations[part]
        move_split(forest, span, starts.index(choice.split) - 1)
        signals = tuple(entry for entry in choice.relation.signals if not entry[1].author.is_model)
        forest.relations[span] = choice.relation._replace(author=forest.relations[span].author, signals=signals)
        shape = forest.shape()
        check(forest, shape, span)
        # A list is flat or nested as that annotator has it.
        for node in (span, *shape.parts[span]):
            if node in forest.relations and (
                own := self.sides[side].by_place.get((starts[node[0]], starts[node[1] + 1]))
            ):
                forest.change(node, flat=own.relation.flat)


def disputed_marks(forest: Forest, span: Span) -> list[tuple[str, int, SecondaryEdge | Signal]]:
    """A unit's secondary edges and signals that only one annotator has. They wait until the unit itself is settled."""
    if is_edu(span):
        if forest.boundaries[span[0]][0].author.is_disputed:
            return []
    elif (relation := forest.relations.get(span, GROUP)).is_open or relation.author.is_disputed:
        return []
    edges = [("edges", index, edge) for index, edge in enumerate(forest.edges) if edge.source == span]
    owned = enumerate(owned_signals(forest, forest.shape()))
    signals = [("signals", index, signal) for index, (owner, signal) in owned if owner == span]
    marks: list[tuple[str, int, SecondaryEdge | Signal]] = [*edges, *signals]
    return [entry for entry in marks if entry[2].author.is_disputed]


def _naming(relation: Relation) -> tuple[str, str]:
    return relation.nuclearity, relation.label.casefold()


def _nodes_by_place(forest: Forest) -> dict[Offsets, Span]:
    starts = forest.starts()
    return {(starts[first], starts[last + 1]): (first, last) for first, last in forest.shape().spans}
