"""Phrases that a segmenter must leave whole, put into texts that have next to none.

GUM makes an EDU of a year in brackets after a title, and of most other brackets. It has few narrative citations, as in
"Marsh (2003) disagreed", and few formulae or legal references, so a model cuts those too. Each is a noun phrase, and
can take a pronoun's or a number's place in any tree.
"""

import random
import re
from collections.abc import Callable

from experiments.cues.editing import Edit, edited
from rsttools.core.document import Document

_SUBJECT = re.compile(r"(?<!\S)(?:[Hh]e|[Ss]he|[Tt]hey)(?= [a-z])")
_OBJECT = re.compile(r"(?:(?<= (?:in|of|by|to|on) )|(?<= (?:with|from) )|(?<= under ))(?:it|them|this(?! ))(?=[ ,.])")
_VALUE = re.compile(r"(?<=[a-z] )(?:\d+|it)(?=[ ,.](?!\d))")
_SURNAME = re.compile(r"\b(?:Mr|Mrs|Ms|Dr)\.? ([A-Z][a-z]{2,})\b")
_AUTHORS = ("{}", "{}", "{} and {}", "{} & {}", "{} et al.")
_DIVISIONS = ("Art.", "Art.", "Article", "Sec.", "Section", "section", "s.", "§", "Rule", "Reg.", "para.", "Ch.", "No.")
_VARIABLES = "abcfgkmnptvxyzEFNPRTV"

Draw = Callable[[random.Random], str]


def surnames_in(texts: list[Document]) -> list[str]:
    return sorted({name for text in texts for name in _SURNAME.findall(text.text)})


def with_citations(parsed: Document, surnames: list[str], share: float) -> Document:
    """`share` of the subject pronouns become citations."""

    def citation(drawing: random.Random) -> str:
        authors = drawing.choice(_AUTHORS).format(*drawing.choices(surnames, k=2))
        return f"{authors} ({drawing.randint(1900, 2025)})"

    return _replaced(parsed, _SUBJECT, citation, share if surnames else 0)


def with_references(parsed: Document, share: float) -> Document:
    """`share` of the pronouns after a preposition become legal references."""
    return _replaced(parsed, _OBJECT, _reference, share)


def with_formulae(parsed: Document, share: float) -> Document:
    """`share` of the numbers inside sentences, and of "it", become formulae."""
    return _replaced(parsed, _VALUE, _formula, share)


def _reference(drawing: random.Random) -> str:
    parts = [drawing.randint(1, 9), drawing.choice("abcdef"), drawing.choice(["i", "ii", "iv"])]
    subdivisions = "".join(f"({part})" for part in parts[: drawing.choice([0, 1, 1, 1, 2, 2, 3])])
    return f"{drawing.choice(_DIVISIONS)} {drawing.randint(1, drawing.choice([9, 120]))}{subdivisions}"


def _formula(drawing: random.Random) -> str:
    def term(depth: int) -> str:
        name = drawing.choice(_VARIABLES)
        if depth and drawing.random() < 0.45:
            return f"{drawing.choice([name, name, '', '2', 'log', 'exp'])}({expression(depth - 1)})"
        return drawing.choice([name, name, str(drawing.randint(1, 12))])

    def expression(depth: int) -> str:
        return term(depth) + "".join(
            f" {drawing.choice('++--−/*×')} {term(depth)}" for _ in range(drawing.randint(0, 2))
        )

    left = drawing.choice(["{}", "{}", "{}({})"]).format(*drawing.choices(_VARIABLES, k=2))
    return f"{left} {drawing.choice('====<>≤')} {expression(1)}"


def _replaced(parsed: Document, slot: re.Pattern[str], draw: Draw, share: float) -> Document:
    """The EDUs and the tree stay."""
    drawing = random.Random(parsed.id)
    chosen = (found for found in slot.finditer(parsed.text) if drawing.random() < share)
    return edited(parsed, [Edit(*found.span(), draw(drawing)) for found in chosen])
