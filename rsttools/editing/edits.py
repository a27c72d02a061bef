"""Making an edit: from a document to a new one, with the model's second thoughts and a word on what was lost."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from rsttools.core.authors import MODEL
from rsttools.core.document import Document
from rsttools.core.tree import Span, Split
from rsttools.editing import boundaries, labels, marks, structure
from rsttools.editing.forest import HOLE, Forest, ImpossibleEdit, Relation, contains, is_edu, named, with_comment

Edit = Callable[..., Span | None]
"""Changes a working copy, and may return the span to select."""

Search = Callable[[Document, Span, Collection[Span]], Mapping[Span, Split]]
"""The model's subtree over a span of a document's EDUs, given spans that it must have."""


def redraft(forest: Forest) -> None:
    """Let the model join what is loose, and redo all that is unchecked."""
    if not is_edu(whole := (0, forest.edu_count - 1)):
        forest.relations.setdefault(whole, HOLE)
        forest.touched.append(whole)


EDITS: dict[str, Edit] = {
    edit.__name__: edit  # type: ignore[misc]
    for edit in (
        *(boundaries.split_edu, boundaries.merge_edus),
        *(labels.accept, labels.accept_all, labels.relabel, labels.comment),
        *(structure.group, structure.move_split, structure.attach, structure.add_to_list, structure.detach),
        *(marks.add_signal, marks.add_edge, marks.accept_mark, marks.remove_mark),
        redraft,
    )
}


class Edited(NamedTuple):
    document: Document
    span: Span | None
    """What the edit made."""
    losses: Counter[str]
    """How many of each kind of work it removed."""
    remark: str = ""

    @property
    def notice(self) -> str:
        removed = f"This removed {counted(self.losses)}. Undo with Ctrl+Z." if self.losses else ""
        return f"{self.remark} {removed}".strip()


def counted(kinds: Counter[str]) -> str:
    return " and ".join(f"{count} {kind}" if count == 1 else f"{count} {kind}s" for kind, count in kinds.items())


def edited(
    document: Document, edit: Edit, annotator: str | None = None, search: Search | None = None, /, **values: Any
) -> Edited:
    """The document stays as it is. With `search`, the unchecked relations around the edit are made anew."""
    forest = Forest(document, annotator)
    for span in (values.get("span"), values.get("target")):
        if span and not 0 <= span[0] <= span[1] < forest.edu_count:
            raise ImpossibleEdit("The document has no such EDUs.")
    sides = _checked_sides(forest)
    lists = _commented_lists(forest)
    selected = edit(forest, **values)
    if forest.touched:
        forest.tidy()
    _keep_comments(forest, lists)
    if forest.touched:
        if search:
            _search_again(forest, search)
        else:
            _drop_idle_holes(forest)
    result = forest.to_document()
    origins = sides.keys() - {relation.origin for relation in forest.relations.values() if relation.is_checked}
    is_rewording = edit is labels.comment and values["text"].strip()
    losses = {
        "accepted relation": len(origins),
        # No edit both adds and removes these, so counting finds each loss.
        "signal": len(document.signals) - len(result.signals),
        "secondary edge": len(document.secondary_edges) - len(result.secondary_edges),
        "comment": 0 if is_rewording else _comments_lost(document, result),
    }
    moved = _say_moved(forest, sides, selected, is_merge=edit is boundaries.merge_edus)
    return Edited(result, selected, +Counter(losses), f"{forest.remark} {moved}".strip())


def _checked_sides(forest: Forest) -> dict[Span, tuple[int, ...]]:
    """Where in the text each accepted relation starts, splits and ends."""
    parts, starts = forest.shape().parts, forest.starts()
    return {
        span: (starts[span[0]], starts[parts[span][1][0]], starts[span[1] + 1])
        for span, relation in forest.relations.items()
        if relation.is_checked
    }


def _say_moved(forest: Forest, before: Mapping[Span, tuple[int, ...]], selected: Span | None, is_merge: bool) -> str:
    """Names the accepted relations that the edit was not aimed at, but whose sides it has changed."""
    # A merged EDU has to be on one side or the other, so its own words do not count.
    start, end = forest.starts()[selected[0] : selected[0] + 2] if selected and is_merge else (0, 0)
    moved = []
    for span, now in _checked_sides(forest).items():
        own = forest.relations[span]
        if own.origin and own.origin in before and span != selected and not own.is_target:
            pairs = zip(before[own.origin], now, strict=True)
            if any(old != new and not (start <= old <= end and start <= new <= end) for old, new in pairs):
                moved.append(span)
    if not moved:
        return ""
    wholes = sorted(set(map(forest.shape().whole, moved)))
    names = ", ".join(f"{forest.relations[span].label} ({named(span)})" for span in wholes)
    return f"Still accepted, but now over other text: {names}."


def _commented_lists(forest: Forest) -> list[tuple[str, list[Span]]]:
    """Each one's comment and links."""
    comments = {
        span: own.author.comment for span, own in forest.relations.items() if own.is_list and own.author.comment
    }
    if not comments:
        return []
    shape = forest.shape()
    return [(comment, shape.links(span)) for span, comment in comments.items()]


def _keep_comments(forest: Forest, lists: list[tuple[str, list[Span]]]) -> None:
    """A list's first link holds its comment. If that link has gone, the next that is left takes it."""
    now = {relation.origin: span for span, relation in forest.relations.items()}
    for comment, (first, *rest) in lists:
        is_held = first in now or forest.relations.get(first, HOLE).author.comment == comment
        if not is_held and (heir := next((now[link] for link in rest if link in now), None)):
            forest.change(heir, author=with_comment(forest.relations[heir].author, comment))


def _search_again(forest: Forest, search: Search) -> None:
    """In the smallest nodes that hold the changes, so that nothing moves far from where the annotator is looking."""
    shape = forest.shape()
    touched = {node for span in forest.touched if (node := shape.enclosing(span)) and not is_edu(node)}
    fixed = forest.fixed_spans(shape)
    segmented = forest.document.with_boundaries([boundary for same in forest.boundaries for boundary in same])
    for scope in touched:
        inside = {span: old for span, old in forest.relations.items() if contains(scope, span)}
        if touched.intersection(shape.above(scope)) or all(old.is_kept for old in inside.values()):
            continue
        for span in inside:
            del forest.relations[span]
        for span, split in search(segmented, scope, fixed & inside.keys()).items():
            old = inside.get(span, HOLE)
            if old.is_kept:
                forest.relations[span] = old
                continue
            is_same_split = span in inside and shape.parts[span][0][1] == split.after
            is_same = is_same_split and (old.nuclearity, old.label) == (split.nuclearity, split.relation)
            forest.relations[span] = Relation(
                split.nuclearity,
                split.relation,
                MODEL._replace(comment=old.author.comment),
                split.probability,
                split.label_probabilities,
                grouped=old.grouped or not old.author.is_model,
                signals=old.signals if is_same else old.persons_signals,
            )


def _drop_idle_holes(forest: Forest) -> None:
    """With no model to fill it, a hole stays only while a relation or an edge needs its span."""
    shape = forest.shape()
    ends = {end for edge in forest.edges for end in (edge.source, edge.target)}
    idle = [
        span
        for span in set(forest.touched) - ends
        if forest.relations.get(span) == HOLE and forest.relations[shape.parent.get(span, span)].is_open
    ]
    for span in idle:
        del forest.relations[span]


def comments_in(document: Document) -> list[str]:
    return [node.author.comment for node in document.tree.walk() if node.author.comment] if document.tree else []


def _comments_lost(before: Document, after: Document) -> int:
    """Comments may have been joined, so their lines are looked for."""
    lines = Counter(line for comment in comments_in(after) for line in comment.split("\n"))
    lost = 0
    for comment in comments_in(before):
        if (own := Counter(comment.split("\n"))) <= lines:
            lines -= own
        else:
            lost += 1
    return lost
