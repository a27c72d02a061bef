"""Cutting a text into pieces of limited length, where its tree is loosest.

Each place between two words gets a cost, and dynamic programming finds the cuts that cost least in all. Every cut
but one between sections costs something, so no two neighbours in a section would fit into one chunk.
"""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import exp, log1p
from typing import Any

from rsttools.core.document import Block, Document
from rsttools.core.errors import ConfigError
from rsttools.core.tree import Node, relation_nodes
from rsttools.query.edu_places import EduPlaces, punctuation_ends_sentence, word_starts
from rsttools.query.relations import binary_tree, is_same_unit

DEFAULT_MAX_WORDS = 200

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

INSIDE_EDU_COST, INSIDE_EDU_AFTER_PUNCTUATION_COST = 3000.0, 1000.0
SCRAP_SHARE, SCRAP_COST = 0.25, 0.03
# A cut between sections is worth making for its own sake, but not at the price of a scrap.
SECTION_COST = -0.02

_HEADING = re.compile(r"heading|textual-?organization", re.IGNORECASE)
_BACK_REFERENCE = re.compile(r"\W*(?:he|she|it|they|this|that|these|his|her|their|its|but|and|so|also)(?![\w'’])", re.I)


@dataclass(frozen=True)
class Chunk:
    id: str
    document: str
    start: int
    end: int
    text: str
    headings: list[str]
    """Of the sections that it starts in, outermost first."""
    meta: dict[str, Any]


def check_limit(max_words: int) -> None:
    if max_words < 1:
        raise ConfigError("max_words must be at least 1")


def chunks_of(document: Document, max_words: int = DEFAULT_MAX_WORDS) -> list[Chunk]:
    """Chunks whose texts, joined, are the document's text. The space between two goes with the first."""
    check_limit(max_words)
    words = list(word_starts(document.text))
    costs = _boundary_costs(document, words)
    costs |= _costs_inside_long_edus(document.text, words, sorted(costs), max_words)
    starts = [words[cut] for cut in _cheapest_cuts(costs, len(words), max_words)]
    headings = _headings_at(document, [words[0], *starts])
    return [
        Chunk(
            f"{document.id}-{n}", document.id, start, end, document.text[start:end], next(headings), dict(document.meta)
        )
        for n, (start, end) in enumerate(pairwise([0, *starts, len(document.text)]), 1)
    ]


def _boundary_costs(document: Document, words: Sequence[int]) -> dict[int, float]:
    """The cost of a cut at each EDU boundary that is not inside a word, by the number of words before it."""
    tree, layout = binary_tree(document), EduPlaces(document)
    before = [*(bisect_left(words, start) for start, _ in layout.offsets), len(words)]
    closing, opens_heading = [0] * len(before), [False] * len(before)
    sections = {block.start for block in document.blocks if block.kind == "section"}
    heading_ends = {block.end for block in document.blocks if block.kind == "heading"}
    for node in relation_nodes(tree):
        closing[node.last + 1] += 1
        opens_heading[node.first] |= _is_heading(node)

    costs = {}
    for node in relation_nodes(tree):
        edu = node.children[1].first
        start, left, right = layout.offsets[edu][0], layout.texts[edu - 1], layout.texts[edu]
        if before[edu] == len(words) or words[before[edu]] != start:
            continue
        new_paragraph = layout.paragraphs[edu - 1] != layout.paragraphs[edu]
        follows_heading = _is_heading(node) or layout.offsets[edu - 1][1] in heading_ends
        looseness = OPENED_WORDS * log1p(before[node.last + 1] - before[edu]) + CLOSED_RELATIONS * log1p(closing[edu])
        if not new_paragraph and not punctuation_ends_sentence(left, right):
            is_long = before[node.last + 1] - before[node.first] > LONGEST_SENTENCE
            new_sentence = is_long or layout.sentences[edu - 1] != layout.sentences[edu]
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
        costs[before[edu]] = SECTION_COST if start in sections and not follows_heading else exp(-looseness)
    return costs


def _is_heading(node: Node) -> bool:
    return bool(_HEADING.search(node.label)) and node.nuclearity != "NS"


def _costs_inside_long_edus(text: str, words: Sequence[int], cuts: list[int], max_words: int) -> dict[int, float]:
    costs = {}
    for first, end in pairwise([0, *cuts, len(words)]):
        for word in range(first + 1, end) if end - first > max_words else ():
            after_punctuation = not text[words[word - 1] : words[word]].rstrip()[-1].isalnum()
            costs[word] = INSIDE_EDU_AFTER_PUNCTUATION_COST if after_punctuation else INSIDE_EDU_COST
    return costs


class _WindowMinimum:
    """The cheapest of the places from which a chunk of `shortest` to `longest` words reaches the current one."""

    def __init__(self, places: Sequence[int], totals: Sequence[float], shortest: float, longest: int) -> None:
        self.places, self.totals, self.shortest, self.longest = places, totals, shortest, longest
        self.candidates: deque[int] = deque()
        self.next = 0

    def at(self, place: int) -> int | None:
        while place - self.places[self.next] >= self.shortest:
            while self.candidates and self.totals[self.candidates[-1]] >= self.totals[self.next]:
                self.candidates.pop()
            self.candidates.append(self.next)
            self.next += 1
        while self.candidates and place - self.places[self.candidates[0]] > self.longest:
            self.candidates.popleft()
        return self.candidates[0] if self.candidates else None


def _cheapest_cuts(costs: dict[int, float], word_count: int, max_words: int) -> list[int]:
    places = [0, *sorted(costs), word_count]
    totals, previous = [0.0], [0]
    windows = [
        (_WindowMinimum(places, totals, shortest, max_words), surcharge)
        for shortest, surcharge in ((max(1, SCRAP_SHARE * max_words), 0.0), (1, SCRAP_COST))
    ]
    for place in places[1:]:
        ways = ((window.at(place), surcharge) for window, surcharge in windows)
        total, start = min((totals[start] + surcharge, start) for start, surcharge in ways if start is not None)
        totals.append(total + costs.get(place, 0.0))
        previous.append(start)
    cuts = []
    index = len(places) - 1
    while index := previous[index]:
        cuts.append(places[index])
    return cuts[::-1]


def _headings_at(document: Document, offsets: Sequence[int]) -> Iterator[list[str]]:
    titles = {block.start: block.end for block in document.blocks if block.kind == "heading"}
    waiting = deque(block for block in document.blocks if block.kind == "section" and block.start in titles)
    open_sections: list[Block] = []
    for offset in offsets:
        while waiting and waiting[0].start <= offset:
            open_sections.append(waiting.popleft())
        open_sections = [section for section in open_sections if offset < section.end]
        yield [" ".join(document.text[block.start : titles[block.start]].split()) for block in open_sections]
