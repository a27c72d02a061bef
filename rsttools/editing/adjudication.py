"""Settling the differences between two annotators' analyses of one text."""

from dataclasses import replace
from typing import NamedTuple

from rsttools.core.alignment import laid_over
from rsttools.core.authors import MODEL, Author
from rsttools.core.document import Boundary, Document, Offsets, SecondaryEdge, Signal
from rsttools.core.tree import UNLABELLED, Span
from rsttools.editing.boundaries import merge_edus, with_token_start
from rsttools.editing.forest import GROUP, Forest, ImpossibleEdit, Relation, Shape, is_edu
from rsttools.editing.labels import check
from rsttools.editing.structure import detach, move_split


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
        self.starts = set(starts[:-1])
        self.roots = list(map(place, shape.roots))
        choices = [
            Choice(starts[span[0]], starts[shape.parts[span][1][0]], starts[span[1] + 1], relation)
            for span, relation in forest.relations.items()
            if relation.is_checked and relation.label != UNLABELLED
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
        self.signals = {_content(signal) for signal in document.signals}


def _content(signal: Signal) -> object:
    return signal.type, signal.subtype, signal.tokens


class Adjudication:
    """What both have is signed with both names. What only one has is left out, or stays unchecked."""

    def __init__(self, first: Document, second: Document, names: tuple[str, str]) -> None:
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
        for offset in a.starts | b.starts:
            document = with_token_start(document, offset)
        shared = a.starts & b.starts
        boundaries = [
            Boundary(at, author=self._agreed if at in shared else MODEL) for at in sorted(a.starts | b.starts)
        ]
        forest = Forest(replace(document, boundaries=boundaries))
        edu_at = {start: edu for edu, start in enumerate(forest.starts())}

        def add_group(start: int, end: int) -> Span:
            forest.fix(span := (edu_at[start], edu_at[end] - 1))
            return span

        for place in set(a.roots) & set(b.roots):
            add_group(*place)
        if a.by_place and b.by_place and a.roots != b.roots:
            forest.fix((0, forest.edu_count - 1))
        for place in a.by_place.keys() & b.by_place.keys():
            ours, theirs = a.by_place[place], b.by_place[place]
            span = add_group(*place)
            notes = [
                f"{side.name}: {text}" for side in self.sides if (text := side.by_place[place].relation.author.comment)
            ]
            comment = "\n".join(notes) or None
            forest.relations[span] = GROUP._replace(author=Author(comment=comment))
            is_agreed = _naming(ours.relation) == _naming(theirs.relation)
            if is_agreed:
                forest.relations[span] = ours.relation._replace(
                    author=self._agreed._replace(comment=comment),
                    flat=ours.relation.flat and theirs.relation.flat,
                    signals=self._pooled_signals(ours.relation, theirs.relation),
                )
            # Where they agree on all but the split, the first's stands in until it is settled.
            if is_agreed or ours.split == theirs.split:
                add_group(ours.start, ours.split)
                add_group(ours.split, ours.end)
        self._add_edges(forest, set())
        return forest.to_document()

    def _pooled_signals(self, ours: Relation, theirs: Relation) -> tuple[tuple[int, Signal], ...]:
        lists = [[entry for entry in relation.signals if not entry[1].author.is_model] for relation in (ours, theirs)]
        sides = {_content(signal): side for own in reversed(lists) for side, signal in own}
        pooled = self._pooled(*([signal for _, signal in own] for own in lists))
        return tuple((sides[_content(signal)], signal) for signal in pooled)

    def _pooled(self, ours: list[Signal], theirs: list[Signal]) -> list[Signal]:
        shared = set(map(_content, ours)) & set(map(_content, theirs))
        pooled = {_content(signal): signal for signal in theirs + ours}
        return [signal._replace(author=self._agreed if key in shared else MODEL) for key, signal in pooled.items()]

    def _add_edges(self, forest: Forest, known: set[Offsets]) -> None:
        """Those of either annotator whose ends have just become nodes."""
        nodes = _nodes_by_place(forest)
        ours, theirs = (side.edges for side in self.sides)
        for key in ours | theirs:
            source, target, label = key
            if source in nodes and target in nodes and not known.issuperset((source, target)):
                ends = nodes[source], nodes[target]
                author = self._agreed if key in ours and key in theirs else MODEL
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

    def disputed_splits(self, forest: Forest, shape: Shape) -> set[Span]:
        """The relations that both have, but divide in different places. Settling their parts settles them."""
        starts, disputed = forest.starts(), set()
        for span, relation in forest.relations.items():
            if relation.author.checked_by == self._agreed.checked_by:
                choices = (side.by_place.get((starts[span[0]], starts[span[1] + 1])) for side in self.sides)
                has_open_part = any(not is_edu(part) and forest.relations[part].is_open for part in shape.parts[span])
                if has_open_part and len({choice.split for choice in choices if choice}) > 1:
                    disputed.add(span)
        return disputed

    def only(self, mark: Signal | SecondaryEdge, starts: list[int]) -> str | None:
        """The name of the one annotator who has this signal or edge."""
        if isinstance(mark, Signal):
            names = [side.name for side in self.sides if _content(mark) in side.signals]
        else:
            source, target = ((starts[first], starts[last + 1]) for first, last in (mark.source, mark.target))
            names = [side.name for side in self.sides if (source, target, mark.relation) in side.edges]
        return names[0] if len(names) == 1 else None

    def take(self, forest: Forest, span: Span, side: int) -> Span:
        """An edit: one annotator's choice of the boundary before an EDU, or of a node's split and relation."""
        if side not in (0, 1):
            raise ImpossibleEdit("There are only two annotators.")
        known = set(_nodes_by_place(forest))
        if not is_edu(span):
            self._take_relation(forest, span, side)
        elif forest.starts()[span[0]] in self.sides[side].starts:
            forest.check_boundary(span[0])
        else:
            # The boundary before may be in dispute too, and stays so.
            before = forest.boundaries[span[0] - 1]
            span = merge_edus(forest, span[0] - 1)
            forest.boundaries[span[0]] = before
        self._add_edges(forest, known)
        return span

    def _take_relation(self, forest: Forest, span: Span, side: int) -> None:
        choice, starts = self.choices(forest, span)[side], forest.starts()
        if choice is None:
            detach(forest, span)
            return
        if span in self.disputed_splits(forest, shape := forest.shape()):
            for part in shape.parts[span]:
                is_theirs = (starts[part[0]], starts[part[1] + 1]) in self.sides[side].by_place
                if not is_edu(part) and forest.relations[part].is_open and not is_theirs:
                    del forest.relations[part]
        move_split(forest, span, starts.index(choice.split) - 1)
        old, taken = forest.relations[span], choice.relation
        signals = tuple(entry for entry in taken.signals if not entry[1].author.is_model)
        forest.relations[span] = taken._replace(
            author=old.author._replace(comment=old.author.comment or taken.author.comment),
            signals=old.signals if _naming(old) == _naming(taken) else signals,
        )
        shape = forest.shape()
        check(forest, shape, span)
        # A list is flat or nested as that annotator has it.
        for node in (span, *shape.parts[span]):
            if node in forest.relations and (
                own := self.sides[side].by_place.get((starts[node[0]], starts[node[1] + 1]))
            ):
                forest.change(node, flat=own.relation.flat)


def _naming(relation: Relation) -> tuple[str, str]:
    return relation.nuclearity, relation.label.casefold()


def _nodes_by_place(forest: Forest) -> dict[Offsets, Span]:
    starts = forest.starts()
    return {(starts[first], starts[last + 1]): (first, last) for first, last in forest.shape().spans}
