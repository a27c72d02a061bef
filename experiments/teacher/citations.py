"""Narrative citations, as in "Marsh (2003) disagreed", for texts that have next to none.

GUM makes an EDU of a year in brackets after a title, but not after the author who is the clause's subject. It has few
of the second kind, so a model learns the first for both. A citation can take a subject pronoun's place in any tree.
"""

import random
import re
from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from rsttools.core.document import Boundary, Document

_SUBJECT = re.compile(r"(?<!\S)(?:[Hh]e|[Ss]he|[Tt]hey)(?= [a-z])")
_SURNAME = re.compile(r"\b(?:Mr|Mrs|Ms|Dr)\.? ([A-Z][a-z]{2,})\b")
_AUTHORS = ("{}", "{}", "{} and {}", "{} & {}", "{} et al.")
_SHARE = 0.03


def surnames_in(texts: list[Document]) -> list[str]:
    return sorted({name for text in texts for name in _SURNAME.findall(text.text)})


def with_citations(parsed: Document, surnames: list[str], share: float = _SHARE) -> Document:
    """`share` of the subject pronouns become citations. The EDUs and the tree stay."""
    drawing = random.Random(parsed.id)
    starts, growth = [], []

    def cite(pronoun: re.Match[str]) -> str:
        if not surnames or drawing.random() >= share:
            return pronoun[0]
        authors = drawing.choice(_AUTHORS).format(*drawing.choices(surnames, k=2))
        citation = f"{authors} ({drawing.randint(1900, 2025)})"
        starts.append(pronoun.start())
        growth.append(len(citation) - len(pronoun[0]))
        return citation

    text = _SUBJECT.sub(cite, parsed.text)
    shifts = list(accumulate(growth, initial=0))

    def moved(offset: int) -> int:
        return offset + shifts[bisect_left(starts, offset)]

    boundaries = [Boundary(moved(boundary.offset)) for boundary in parsed.boundaries]
    return replace(parsed, text=text, boundaries=boundaries, paragraphs=list(map(moved, parsed.paragraphs)), blocks=[])
