"""Settling the differences between two annotators' analyses of one text."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from rsttools.core.alignment import laid_over
from rsttools.core.authors import MODEL, PERSON, Author
from rsttools.core.document import Boundary, Document, Offsets, SecondaryEdge, Signal
from rsttools.core.tree import UNLABELLED, Span
from rsttools.core.work import is_joined
from rsttools.editing.boundaries import merge_edus, with_token_start
from rsttools.editing.edits import Edit, Edited, counted, edited
from rsttools.editing.forest import GROUP, Forest, ImpossibleEdit, Relation, is_edu, with_comment
from rsttools.editing.labels import check, comment
from rsttools.editing.marks import accept_mark, owned_signals, remove_mark
from rsttools.editing.structure import detach, move_split

_QUOTED = 25

Mark = SecondaryEdge | Signal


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
        self.signalled = {
            starts[shape.parts[span][1][0]]: relation.persons_signals
            for span, relation in forest.relations.items()
            if relation.persons_signals
        }
        """The signals that they gave, by the offset of their relation's split."""
        signals = [signal for signal in forest.other_signals if not signal.author.is_model]
        signalled = {signal[:2] for signal in signals}
        marks: list[Mark] = [*(e for e in forest.edges if not e.author.is_model or e[:2] in signalled), *signals]
        self.marks = {(place(m.source), m.target and place(m.target), _content(m)): m for m in marks}
        """Their secondary edges and all other signals, by the offsets of their ends."""
        authors = {(edu, edu): note for edu, note in forest.notes.items()}
        authors |= {span: relation.author for span, relation in forest.relations.items()}
        self.comments = [(place(span), is_edu(span), own.comment) for span, own in authors.items() if own.comment]

    def has_relation(self, relation: Relation, split: int) -> bool:
        return split in self.by_split and _naming(self.by_split[split].relation) == _naming(relation)

    def has_signal(self, content: object, split: int, place: Offsets) -> bool:
        """On their relation with this split, or on that with this span."""
        splits = [split, self.by_place[place].split] if place in self.by_place else [split]
        return any(_content(signal) == content for at in splits for signal in self.signalled.get(at, ()))


def _own_name(document: Document) -> str | None:
    names = {node.author.checked_by for node in document.tree.walk()} - {None} if document.tree else set()
    return names.pop() if len(names) == 1 else None


def _content(mark: Mark) -> object:
    return (mark.type, mark.subtype, mark.tokens) if isinstance(mark, Signal) else mark.relation


class Adjudication:
    """What both have is signed with both names. What only one has is left out, or is disputed."""

    def __init__(self, first: Document, second: Document, names: tuple[str, str]) -> None:
        """`names` stand in for the annotators' own, where a document gives none, or both give the same."""
        own = _own_name(first) or names[0], _own_name(second) or names[1]
        names = own if own[0] != own[1] else names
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
                author = self._agreed if ours.split == theirs.split else disputed
                forest.relations[span] = ours.relation._replace(author=author, signals=())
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
        self._add_signals(forest, set())
        self._add_marks(forest, set())
        return forest.to_document()

    def edited(self, document: Document, edit: Edit, annotator: str | None = None, /, **values: Any) -> Edited:
        """Any edit, and then the annotators' signals and edges that it makes a place for. It names those left out."""
        result = edited(document, edit, annotator, **values)
        before, forest = Forest(document), Forest(result.document)
        left_out = Counter(signal=self._add_signals(forest, set(_settled_by_split(before)), values.get("side")))
        left_out += self._add_marks(forest, set(_nodes_by_place(before)))
        left_out += Counter(signal=self._add_waiting_signals(before, forest, values.get("side")))
        self._return_comments(forest)
        remarks = [result.remark]
        if left_out:
            remarks.append(f"This leaves out {counted(left_out)} that only the other annotator has.")
        if _is_built(forest) and not _is_built(before):
            remarks += self._without_place(forest)
        return result._replace(document=forest.to_document(), remark=" ".join(remarks).strip())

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
                edu = starts.index(start)
                note = f"{side.name}: {text}" if is_on_edu else self._displaced(side, (start, end), text)
                forest.notes[edu] = with_comment(forest.notes.get(edu, PERSON), note)

    def _displaced(self, side: Side, place: Offsets, text: str) -> str:
        ending = " ".join(self._text.prose[slice(*place)].split())[-_QUOTED:].split(" ", 1)[-1]
        return f"{side.name}, on the span from here to “{ending}”: {text}"

    def _return_comments(self, forest: Forest) -> None:
        """From a span's first EDU to the span, once that is a node and no mere stand-in."""
        nodes, parents = _nodes_by_place(forest), forest.shape().parent
        for side in self.sides:
            for place, _, text in side.comments:
                span = nodes.get(place)
                if not span or is_edu(span) or span in parents and forest.relations[parents[span]].author.is_disputed:
                    continue
                note = f"\n{forest.notes.get(span[0], PERSON).comment}\n"
                if (lines := f"\n{self._displaced(side, place, text)}\n") in note:
                    comment(forest, (span[0], span[0]), note.replace(lines, "\n", 1))
                    forest.change(span, author=with_comment(forest.relations[span].author, f"{side.name}: {text}"))

    def _add_signals(self, forest: Forest, known: set[int], taken: int | None = None) -> int:
        """To each relation that has just been settled. Returns how many are left out, as the other side was taken."""
        starts, left_out = forest.starts(), 0
        for split, span in _settled_by_split(forest).items():
            if split in known:
                continue
            relation, place = forest.relations[span], (starts[span[0]], starts[span[1] + 1])
            offered = {_content(s): s for side in reversed(self.sides) for s in side.signalled.get(split, ())}
            signals = {_content(signal): signal for signal in relation.signals}
            for key, signal in offered.items():
                having = [side for side in self.sides if side.has_signal(key, split, place)]
                giving = [side for side in having if side.has_relation(relation, split)]
                if len(having) == 2 and len(giving) == 1:
                    # The other marked the same words, but for another relation.
                    signals.setdefault(key, signal._replace(author=Author(checked_by=giving[0].name)))
                elif taken is None or len(having) == 2:
                    signals.setdefault(key, signal._replace(author=self._author(having)))
                elif self.sides[taken] in having:
                    signals.setdefault(key, signal)
                else:
                    left_out += key not in signals
            forest.change(span, signals=tuple(signals.values()))
        return left_out

    def _add_marks(self, forest: Forest, known: set[Offsets]) -> Counter[str]:
        """The secondary edges and other signals whose ends have just become nodes. Counts those that are left out."""
        nodes = _nodes_by_place(forest)
        # A moved boundary may bring a signalled edge to another's ends, and a signal cannot tell two such edges apart.
        signalled = {signal[:2] for signal in forest.other_signals if signal.target}
        refused: set[tuple[Offsets, Offsets | None]] = set()
        left_out: Counter[str] = Counter()
        present = {(*mark[:2], _content(mark)) for layer in (forest.edges, forest.other_signals) for mark in layer}
        marks = self.sides[0].marks | self.sides[1].marks
        for key, mark in sorted(marks.items(), key=lambda item: (isinstance(item[1], Signal), item[1].author.is_model)):
            source, target, content = key
            ends = {source, target or source}
            if (
                ends <= known
                or not ends <= nodes.keys()
                or (nodes[source], target and nodes[target], content) in present
            ):
                continue
            having = [side for side in self.sides if key in side.marks and not side.marks[key].author.is_model]
            mark = mark._replace(source=nodes[source], author=self._author(having) if having else MODEL)
            edges = forest.edges_between(nodes[source], nodes[target]) if target else []
            if isinstance(mark, Signal):
                if (source, target) in refused:
                    left_out["signal"] += 1
                elif len(edges) < 2:
                    forest.other_signals.append(mark._replace(target=target and nodes[target]))
            elif target and edges and (nodes[source], nodes[target]) in signalled:
                refused.add((source, target))
                left_out["secondary edge"] += 1
            elif target and (having or not edges):
                forest.edges.append(mark._replace(target=nodes[target]))
        return left_out

    def _add_waiting_signals(self, before: Forest, forest: Forest, taken: int | None) -> int:
        """Those of two edges with the same ends wait until one edge is left. Returns how many are left out."""
        old, nodes, left_out = _nodes_by_place(before), _nodes_by_place(forest), 0
        for key, signal in (self.sides[0].marks | self.sides[1].marks).items():
            source, target, _ = key
            if not (isinstance(signal, Signal) and target and source in old and target in old):
                continue
            edges = forest.edges_between(nodes[source], nodes[target]) if source in nodes and target in nodes else []
            if len(before.edges_between(old[source], old[target])) < 2 or len(edges) > 1:
                continue
            having = [side for side in self.sides if key in side.marks]
            chosen = [side for side in self.sides for edge in edges if (source, target, edge.relation) in side.marks]
            if not edges or chosen and chosen[0] not in having:
                left_out += 1
                continue
            author = self._author(having) if taken is None or len(having) == 2 else signal.author
            signal = signal._replace(source=nodes[source], target=nodes[target], author=author)
            if all(signal[:5] != other[:5] for other in forest.other_signals):
                forest.other_signals.append(signal)
        return left_out

    def _without_place(self, forest: Forest) -> list[str]:
        """A sentence for what each annotator has marked on relations or nodes that the final tree lacks."""
        nodes, splits = _nodes_by_place(forest), _settled_by_split(forest)
        sentences = []
        for side in self.sides:
            kinds = Counter(signal=sum(len(own) for at, own in side.signalled.items() if at not in splits))
            for (source, target, _), mark in side.marks.items():
                if not {source, target or source} <= nodes.keys():
                    kinds["signal" if isinstance(mark, Signal) else "secondary edge"] += 1
            if kinds := +kinds:
                sentences.append(f"This tree lacks the nodes for {counted(kinds)} that {side.name} has.")
        return sentences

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
        if disputed_marks(forest, span):
            while marks := disputed_marks(forest, span):
                kind, index, mark = marks[-1]
                settle = accept_mark if mark.author.checked_by == self.sides[side].name else remove_mark
                settle(forest, kind, index)
        elif not is_edu(span):
            self._take_relation(forest, span, side)
        elif forest.starts()[span[0]] in self.sides[side].starts:
            forest.check_boundary(span[0])
        else:
            span = merge_edus(forest, span[0] - 1)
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
        origin = forest.relations.get(span, GROUP).origin
        move_split(forest, span, starts.index(choice.split) - 1)
        old = forest.relations[span]
        forest.relations[span] = choice.relation._replace(author=old.author, signals=old.signals, origin=origin)
        shape = forest.shape()
        check(forest, shape, span)
        # A list is flat or nested as that annotator has it.
        for node in (span, *shape.parts[span]):
            if node in forest.relations and (
                own := self.sides[side].by_place.get((starts[node[0]], starts[node[1] + 1]))
            ):
                forest.change(node, flat=own.relation.flat)


def disputed_marks(forest: Forest, span: Span) -> list[tuple[str, int, Mark]]:
    """A unit's secondary edges and signals that only one annotator has. They wait until the unit itself is settled."""
    if is_edu(span):
        if forest.boundaries[span[0]][0].author.is_disputed:
            return []
    elif (relation := forest.relations.get(span, GROUP)).is_open or relation.author.is_disputed:
        return []
    edges = [("edges", index, edge) for index, edge in enumerate(forest.edges) if edge.source == span]
    owned = enumerate(owned_signals(forest, forest.shape()))
    signals = [("signals", index, signal) for index, (owner, signal) in owned if owner == span]
    marks: list[tuple[str, int, Mark]] = [*edges, *signals]
    return [entry for entry in marks if entry[2].author.is_disputed]


def _naming(relation: Relation) -> tuple[str, str]:
    return relation.nuclearity, relation.label.casefold()


def _settled_by_split(forest: Forest) -> dict[int, Span]:
    starts, parts = forest.starts(), forest.shape().parts
    settled = (span for span, own in forest.relations.items() if own.author.is_settled and own.label != UNLABELLED)
    return {starts[parts[span][1][0]]: span for span in settled}


def _is_built(forest: Forest) -> bool:
    return is_joined(forest.document) and len(_settled_by_split(forest)) == len(forest.relations)


def _nodes_by_place(forest: Forest) -> dict[Offsets, Span]:
    starts = forest.starts()
    return {(starts[first], starts[last + 1]): (first, last) for first, last in forest.shape().spans}
