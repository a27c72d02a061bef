"""What it costs to cut a document at each boundary between its EDUs, and around and inside its code and tables."""

import re
from collections import Counter
from itertools import accumulate, pairwise
from math import exp, log1p

from rsttools.core.document import Block, Document
from rsttools.core.tree import Node
from rsttools.query.chunking.cuts import AFTER_PUNCTUATION_COST, CutPlaces
from rsttools.query.edu_places import EduPlaces, is_inside_word, punctuation_ends_sentence
from rsttools.query.relations import binary_tree, is_same_unit

# What makes a boundary loose. A cut costs exp(-looseness). The first five were chosen on GUM dev.
OPENED_WORDS = 0.3
CLOSED_RELATIONS = 0.7
BEFORE_HEADING = 2.5
AFTER_UNPUNCTUATED_LINE = 1.7
BEFORE_BACK_REFERENCE = -0.55
AFTER_HEADING = -1.0
INSIDE_SENTENCE = -4.0
INSIDE_SAME_UNIT = -1.0
BEFORE_PARAGRAPH = 2.0
# A sentence seldom has more words, so a larger relation joins sentences even where punctuation doesn't show it.
LONGEST_SENTENCE = 60

# A cut between sections is worth making for its own sake, but not at the price of a scrap.
SECTION_COST = -0.02
# Code or a table stays with the prose that introduces it, rather than a sentence with its neighbour.
BEFORE_ASIDE_COST, BETWEEN_ASIDES_COST = 20.0, 2.0
BETWEEN_LINES_COST = 5.0

_LINE_START = re.compile(r"\n(?=[^\n]*\S)")
_HEADING = re.compile(r"heading|textual-?organization", re.IGNORECASE)
_BACK_REFERENCE = re.compile(r"\W*(?:he|she|it|they|this|that|these|his|her|their|its|but|and|so|also)(?![\w'’])", re.I)


def cut_places(document: Document) -> CutPlaces:
    edus = EduPlaces(document)
    edu_starts = [start for start, _ in edus.offsets]
    neighbours = zip(edu_starts, pairwise([-1, *edus.sentences]), strict=False)
    sentence_starts = [start for start, (before, own) in neighbours if before != own]
    lines = {}
    for aside in document.asides:
        starts = [found.end() for found in _LINE_START.finditer(document.text, aside.start, aside.end)]
        lines.update(dict.fromkeys(starts, BETWEEN_LINES_COST))
        # The header stays with the first row.
        lines.update(dict.fromkeys(starts[: header_rows(aside)], AFTER_PUNCTUATION_COST))
    return CutPlaces(document, document.text, _boundary_costs(document, edus), lines, [sentence_starts, edu_starts])


def header_rows(aside: Block) -> int:
    if aside.kind != "table":
        return 0
    return 1 if aside.header_rows is None else max(0, aside.header_rows)


def _boundary_costs(document: Document, edus: EduPlaces) -> dict[int, float]:
    costs = _edu_costs(document, edus) if document.prose.strip() else {}
    ends = {aside.end for aside in document.asides}
    for aside in document.asides:
        follows_aside = not ends.isdisjoint(range(aside.start - 2, aside.start + 1))
        costs[aside.start] = BETWEEN_ASIDES_COST if follows_aside else BEFORE_ASIDE_COST
    if document.boundaries:
        costs[document.boundaries[0].offset] = 1.0
    first = len(document.text) - len(document.text.lstrip())
    return {offset: cost for offset, cost in costs.items() if offset > first}


def _edu_costs(document: Document, places: EduPlaces) -> dict[int, float]:
    tree = binary_tree(document)
    before = list(accumulate(places.words, initial=0))
    inner = [node for node in tree.walk() if node.children]
    closing = Counter(node.last + 1 for node in inner)
    headings = {node.first for node in inner if _is_heading(node)}
    sections = {block.start for block in document.blocks if block.kind == "section"}
    heading_ends = {block.end for block in document.blocks if block.kind == "heading"}

    costs = {}
    for node in inner:
        edu = node.children[1].first
        start, left, right = places.offsets[edu][0], places.texts[edu - 1], places.texts[edu]
        if is_inside_word(document.text, start):
            continue
        new_paragraph = places.paragraphs[edu - 1] != places.paragraphs[edu]
        follows_heading = _is_heading(node) or places.offsets[edu - 1][1] in heading_ends
        looseness = OPENED_WORDS * log1p(before[node.last + 1] - before[edu]) + CLOSED_RELATIONS * log1p(closing[edu])
        if not new_paragraph and not punctuation_ends_sentence(left, right):
            is_long = before[node.last + 1] - before[node.first] > LONGEST_SENTENCE
            new_sentence = is_long or places.sentences[edu - 1] != places.sentences[edu]
            if not new_sentence or not right[0].isupper() or left[-1] in ",;":
                looseness += INSIDE_SENTENCE
            elif not follows_heading:
                looseness += AFTER_UNPUNCTUATED_LINE
        if follows_heading:
            looseness += AFTER_HEADING
        if edu in headings and not follows_heading:
            looseness += BEFORE_HEADING
        if new_paragraph and not follows_heading:
            looseness += BEFORE_PARAGRAPH
        if _BACK_REFERENCE.match(right):
            looseness += BEFORE_BACK_REFERENCE
        if is_same_unit(node.label):
            looseness += INSIDE_SAME_UNIT
        costs[start] = SECTION_COST if start in sections and not follows_heading else exp(-looseness)
    return costs


def _is_heading(node: Node) -> bool:
    return bool(_HEADING.search(node.label)) and node.nuclearity != "NS"
