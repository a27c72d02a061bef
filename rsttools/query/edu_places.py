"""Where a document's words, sentences and paragraphs lie among its EDUs."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from rsttools.core.document import Document
from rsttools.core.paragraphs import SURE_STOPS, UNSPACED_SCRIPT
from rsttools.core.tree import Node

LEVELS = ("intra-sentence", "inter-sentence", "inter-paragraph")

# Thai, Lao, Burmese and Khmer put no spaces between words either.
_UNSPACED = UNSPACED_SCRIPT.pattern.strip("[]") + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_MARKS = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ece\u102b-\u103e\u17b4-\u17d3"
UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
WORD = re.compile(rf"[^\s{_UNSPACED}]+|\S[{_MARKS}]*")
_FINAL_PUNCTUATION = re.compile(rf"""[.!?…{SURE_STOPS}][\s"'”’»“)\]」』）]*$""")
_LONGEST_ENDING = 12


def count_words(text: str) -> int:
    """A word is what whitespace parts, or in a script with no spaces one character."""
    return len(WORD.findall(text) if UNSPACED_CHARACTER.search(text) else text.split())


def is_inside_word(text: str, offset: int) -> bool:
    return bool(WORD.fullmatch(text, offset - 1, offset + 1))


def word_starts(text: str) -> Iterator[int]:
    return (word.start() for word in WORD.finditer(text))


def punctuation_ends_sentence(before: str, after: str) -> bool:
    return bool(_FINAL_PUNCTUATION.search(before[-_LONGEST_ENDING:])) and not after[0].islower()


class EduPlaces:
    """Each list has an entry for each EDU, and is made when it is first needed."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.offsets = document.edu_offsets

    @cached_property
    def texts(self) -> list[str]:
        return self.document.edus

    @cached_property
    def words(self) -> list[int]:
        return [count_words(text) for text in self.texts]

    @cached_property
    def paragraphs(self) -> list[int]:
        """The paragraph that each EDU starts in, from 0."""
        return [bisect_right(self.document.paragraphs, start) for start, _ in self.offsets]

    @cached_property
    def sentences(self) -> list[int]:
        """The sentence that each EDU starts in, from 0. Without sentences in the input, punctuation ends them."""
        if self.document.sentences and self.document.has_sentence_breaks:
            starts = [sentence.tokens[0].start for sentence in self.document.sentences[1:]]
            return [bisect_right(starts, start) for start, _ in self.offsets]
        numbers = [0]
        for edu, (before, after) in enumerate(pairwise(self.texts)):
            ends = self.paragraphs[edu] != self.paragraphs[edu + 1] or punctuation_ends_sentence(before, after)
            numbers.append(numbers[-1] + 1 if ends else numbers[-1])
        return numbers

    def level(self, node: Node) -> str:
        """Whether a node lies inside one sentence, spans sentences of one paragraph, or spans paragraphs."""
        if self.paragraphs[node.first] != self.paragraphs[node.last]:
            return "inter-paragraph"
        return "intra-sentence" if self.sentences[node.first] == self.sentences[node.last] else "inter-sentence"
