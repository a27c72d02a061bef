"""Splitting and merging EDUs. A split loses no relation, and a merge at most one."""

import re
from bisect import bisect_right
from dataclasses import replace

from rsttools.core.authors import Author
from rsttools.core.document import FORM, ID, LEMMA, MISC, Boundary, Document, Row, Sentence, Token
from rsttools.core.tree import Span
from rsttools.editing.forest import HOLE, Forest, ImpossibleEdit, Shape, contains


def split_edu(forest: Forest, offset: int) -> Span:
    """Start a new EDU at a character. The two halves take the old EDU's place in the tree."""
    edu = forest.edu_at(offset)
    if edu is None or forest.document.prose[offset].isspace():
        raise ImpossibleEdit("An EDU can only start at a word.")
    if offset == forest.boundaries[edu][0].offset:
        raise ImpossibleEdit("An EDU starts at this word already.")
    forest.document = with_token_start(forest.document, offset)
    parent = forest.shape().parent.get((edu, edu))
    if parent and forest.relations[parent].author.is_model:
        forest.touched.append(parent)

    forest.move_spans(
        lambda span: (span[0] if span[0] <= edu else span[0] + 1, span[1] if span[1] < edu else span[1] + 1)
    )
    forest.notes = {(index if index <= edu else index + 1): note for index, note in forest.notes.items()}
    forest.boundaries.insert(edu + 1, [Boundary(offset, author=forest.signature)])
    forest.relations[edu, edu + 1] = HOLE
    forest.touched.append((edu, edu + 1))
    return edu + 1, edu + 1


def merge_edus(forest: Forest, after: int) -> Span:
    """Remove the boundary after an EDU."""
    if not 0 <= after < forest.edu_count - 1:
        raise ImpossibleEdit("There is no second EDU to merge this one with.")
    shape = forest.shape()
    left, right = (after, after), (after + 1, after + 1)
    lost = _least_missed(forest, shape, left, right)
    ending = {span for span in shape.above(left) if span[1] == after}
    starting = {span for span in shape.above(right) if span[0] == after + 1}
    ends: dict[Span, Span] = {}
    if lost in ending:
        ends = {span: (span[0], after - 1) for span in ending}
    elif lost in starting:
        ends = {span: (after + 2, span[1]) for span in starting}
    elif ending and starting:
        # Both sides keep all their relations, so one side nests in the other. The model's side grows if it can.
        whole_left, whole_right = min(ending), max(starting)
        left_work, right_work = (max(_worth(forest, span) for span in side) for side in (ending, starting))
        if left_work < right_work or left_work == right_work and shape.has_nucleus_in(whole_right, right):
            ends = {span: (span[0], whole_right[1]) for span in ending}
        else:
            ends = {span: (whole_left[0], span[1]) for span in starting}

    def merged(span: Span) -> Span:
        first, last = ends.get(span, span)
        return first if first <= after else first - 1, last if last <= after else last - 1

    if lost and len(shape.parts[lost]) == 2:
        del forest.relations[lost]
    if around := shape.enclosing((after, after + 1)):
        forest.touched.append(around)
    forest.move_spans(merged)
    comments = [note.comment for edu in (after, after + 1) if (note := forest.notes.pop(edu, None)) and note.comment]
    forest.notes = {(edu if edu < after else edu - 1): note for edu, note in forest.notes.items()}
    if comments:
        forest.notes[after] = Author(comment="\n".join(comments))
    del forest.boundaries[after + 1]
    if not forest.boundaries[after][0].author.is_disputed:
        forest.check_boundary(after)
        # The EDU is new, even if its start was a person's before.
        forest.boundaries[after] = [b._replace(author=forest.signed(b.author)) for b in forest.boundaries[after]]
    return after, after


def _least_missed(forest: Forest, shape: Shape, left: Span, right: Span) -> Span | None:
    """One EDU fewer means one relation fewer: that across the boundary, or that of either EDU.

    An unchecked one goes if there is one. Failing that, a satellite is absorbed by its neighbour.
    """
    across = shape.enclosing((left[0], right[1]))
    if across is None:
        return None
    costs = {across: 1}
    for edu in (left, right):
        if not contains(shape.parent[edu], across):
            costs[shape.parent[edu]] = 0 if shape.is_satellite(edu) else 2
    return min(costs, key=lambda span: (_worth(forest, span), costs[span]))


def _worth(forest: Forest, span: Span) -> tuple[bool, bool]:
    """Ranks a relation by how much of it is a person's work."""
    return forest.relations[span].is_checked, forest.relations[span].is_fixed


def with_token_start(document: Document, offset: int) -> Document:
    """The document with a token that starts at the offset, if it has tokens. One with annotation is never cut."""
    index = bisect_right(document.sentences, offset, key=lambda sentence: sentence.tokens[0].start) - 1
    tokens = document.sentences[index].tokens if document.sentences else []
    token = next((token for token in tokens if token.start < offset < token.end), None)
    if token is None:
        return document
    sentence = document.sentences[index]
    if len(token.words) > 1 or any(set(row[LEMMA:MISC]) != {"_"} for row in sentence.rows):
        word = document.text[token.start : token.end]
        raise ImpossibleEdit(f"“{word}” is one token with annotation of its own, so no EDU can start inside it.")
    sentences = list(document.sentences)
    sentences[index] = _with_token_cut(sentence, token, offset, document.text)
    return replace(document, sentences=sentences)


def _with_token_cut(sentence: Sentence, token: Token, offset: int, text: str) -> Sentence:
    (word,) = token.words
    number = int(word[ID])

    def renumbered(row: Row) -> Row:
        return [
            re.sub(r"(?<![.\d])\d+", lambda n: n[0] if int(n[0]) <= number else str(int(n[0]) + 1), row[ID]),
            *row[1:],
        ]

    def piece(id: int, start: int, end: int, marks: list[str]) -> Token:
        form = text[start:end].rstrip()
        end = start + len(form)
        if text[end : end + 1].strip():
            marks = [*marks, "SpaceAfter=No"]
        return Token(
            start, end, [[str(id), form, *word[FORM + 1 : MISC], "|".join([*marks, f"TokenRange={start}:{end}"])]]
        )

    marks = [mark for mark in word[MISC].split("|") if not re.match("_$|SpaceAfter=|TokenRange=", mark)]
    pieces = [piece(number, token.start, offset, marks), piece(number + 1, offset, token.end, [])]
    rows = {id(row): [renumbered(row)] for row in sentence.rows} | {id(word): [new.words[0] for new in pieces]}
    tokens: list[Token] = []
    for old in sentence.tokens:
        tokens += pieces if old is token else [old._replace(words=[rows[id(row)][0] for row in old.words])]
    return Sentence(sentence.comments, [row for new in rows.values() for row in new], tokens)
