"""What it costs to cut a document at each boundary between its EDUs, and at the edges of its code and tables."""

import re
from itertools import accumulate
from math import exp, log1p

from rsttools.core.document import Document
from rsttools.core.tree import Node
from rsttools.query.edu_places import EduPlaces, count_words, punctuation_ends_sentence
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

_HEADING = re.compile(r"heading|textual-?organization", re.IGNORECASE)
_BACK_REFERENCE = re.compile(r"\W*(?:he|she|it|they|this|that|these|his|her|their|its|but|and|so|also)(?![\w'’])", re.I)


def boundary_costs(document: Document) -> dict[int, float]:
    """By offset."""
    costs = _edu_costs(document) if document.prose.strip() else {}
    ends = {aside.end for aside in document.asides}
    for aside in document.asides:
        follows_aside = not ends.isdisjoint(range(aside.start - 2, aside.start + 1))
        costs[aside.start] = BETWEEN_ASIDES_COST if follows_aside else BEFORE_ASIDE_COST
    if document.boundaries:
        costs[document.boundaries[0].offset] = 1.0
    first = len(document.text) - len(document.text.lstrip())
    return {offset: cost for offset, cost in costs.items() if offset > first}


def _edu_costs(document: Document) -> dict[int, float]:
    tree, places = binary_tree(document), EduPlaces(document)
    before = list(accumulate(places.words, initial=0))
    inner = [node for node in tree.walk() if node.children]
    closing, opens_heading = [0] * len(before), [False] * len(before)
    sections = {block.start for block in document.blocks if block.kind == "section"}
    heading_ends = {block.end for block in document.blocks if block.kind == "heading"}
    for node in inner:
        closing[node.last + 1] += 1
        opens_heading[node.first] |= _is_heading(node)

    costs = {}
    for node in inner:
        edu = node.children[1].first
        start, left, right = places.offsets[edu][0], places.texts[edu - 1], places.texts[edu]
        if not document.text[start - 1].isspace() and count_words(document.text[start - 1 : start + 1]) == 1:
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
        else:
            looseness += BEFORE_HEADING * opens_heading[edu]
            looseness += BEFORE_PARAGRAPH * new_paragraph
        looseness += BEFORE_BACK_REFERENCE * bool(_BACK_REFERENCE.match(right))
        looseness += INSIDE_SAME_UNIT * is_same_unit(node.label)
        costs[start] = SECTION_COST if start in sections and not follows_heading else exp(-looseness)
    return costs


def _is_heading(node: Node) -> bool:
    return bool(_HEADING.search(node.label)) and node.nuclearity != "NS"
