"""Which relation a signal marks. A signal hangs on a child, and a relation is an inner node of the binarised tree."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise

from rsttools.core.dependencies import spine_positions
from rsttools.core.document import FORM, Document, Offsets, Signal, Token
from rsttools.core.tree import Node, Span, binarize

MARKER, ORPHAN = "dm", "orphan"
CONNECTIVES = (MARKER, ORPHAN)
"""The types of a connective on a relation of the tree, and on a secondary edge."""
SIGNAL_TYPES = {
    MARKER: MARKER,
    ORPHAN: ORPHAN,
    "graphical": "colon dash items_in_sequence layout parentheses question_mark quotation_marks semicolon",
    "lexical": "alternate_expression indicative_phrase indicative_word",
    "morphological": "mood tense",
    "numerical": "same_count",
    "reference": "comparative_reference demonstrative_reference personal_reference propositional_reference",
    "semantic": "antonymy attribution_source lexical_chain meronymy negation repetition synonymy",
    "syntactic": "infinitival_clause interrupted_matrix_clause modified_head nominal_modifier "
    "parallel_syntactic_construction past_participial_clause present_participial_clause relative_clause "
    "reported_speech subject_auxiliary_inversion",
    "unsure": "unsure",
}
"""The inventory of eRST: each type's subtypes."""
_VISIBLE = re.compile(r"\S")


def marked_relations(binary: Node) -> dict[Span, Node]:
    """For each node that can be a signal's source, the relation that the signal marks."""
    marked = {child.span: node for node in binary.walk() for child in node.children}
    for node in binary.walk():
        # In a list (a (b c)), b's signal marks its link to a, whether the list was flat or already binary.
        if node.multinuclear and (rest := node.children[1]).multinuclear and rest.label == node.label:
            marked[rest.children[0].span] = node
    return marked


def signals_by_relation(signals: Iterable[Signal], binary: Node) -> dict[Span, list[Signal]]:
    """By the span of the relation's node. Those of secondary edges are left out."""
    marked = marked_relations(binary)
    found = defaultdict(list)
    for signal in signals:
        if not signal.target and signal.source in marked:
            found[marked[signal.source].span].append(signal)
    return dict(found)


def signals_by_dependency(signals: list[Signal], tree: Node) -> dict[tuple[Span, Span] | int, list[Signal]]:
    """By the ends of their secondary edge, or by the EDU that heads their relation's satellite or later nucleus."""
    found: dict[tuple[Span, Span] | int, list[Signal]] = defaultdict(list)
    if not signals:
        return found
    binary = binarize(tree)
    marked, positions = marked_relations(binary), spine_positions(binary)
    for signal in signals:
        if signal.target:
            found[signal.source, signal.target].append(signal)
        elif (node := marked.get(signal.source)) and not node.is_filler:
            left, right = node.children
            found[positions[right.span if left.nuclear else left.span][0]].append(signal)
        else:
            found[positions[signal.source][0]].append(signal)
    return found


def word_offsets(token: Token, text: str) -> list[Offsets]:
    """Where each of its words is. Words that don't spell it, as `de le` for `du`, each have all of it."""
    forms = [word[FORM] for word in token.words]
    if len(forms) > 1 and "".join(forms) == text[token.start : token.end]:
        return list(pairwise(accumulate(map(len, forms), initial=token.start)))
    return [(token.start, token.end)] * len(forms)


def described(signal: Signal, document: Document) -> str:
    """Such as `dm: because`, or `layout`."""
    return ": ".join(filter(None, [signal.subtype or signal.type, words_of(signal, document)]))


def words_of(signal: Signal, document: Document) -> str:
    """With an ellipsis for each gap, as in `if … then`."""
    parts, previous = [], None
    for start, end in sorted(set(signal.tokens)):
        if previous is not None and previous < start:
            parts.append(" … " if _VISIBLE.search(document.text, previous, start) else " ")
        parts.append(document.text[start:end])
        previous = end
    return " ".join("".join(parts).split())
