"""Finding fonts that draw letters but name other characters, so that their text cannot be read."""

import re
from collections import defaultdict

from rsttools.formats.documents.pdf.layout import Font, Line

_FEWEST_CHARACTERS, _FEWEST_LETTERS = 40, 120
_NO_LETTER = re.compile("[\ufffd\x7f-\x9f\ue000-\uf8ff¡-¿\u2500-\u27bf]")
_ACCENTED = re.compile("[À-ɏ]")
_LATIN = re.compile("[A-Za-zÀ-ɏ]")
_VOWEL = re.compile("[aeiouyAEIOUYÀ-ɏ]")
_SIGN_IN_WORD = re.compile(r"""(?<=\S)[!"#$%&*+;<=>?@\\^`{|}~](?=\S)""")
_ARABIC = re.compile("[\u0621-\u063f\u0641-\u064a]")
_TRIPLED = re.compile(rf"({_ARABIC.pattern})\1\1")
_MISCODED = re.compile("[À-ÖØ-öø-ÿ]{5}")
"""Such as a Russian word in the codes of Latin-1."""
_MOST_TRIPLED, _MOST_MISCODED = 0.02, 0.1
# The shares past which a text is in no language.
_MOST_NO_LETTERS, _MOST_ACCENTED, _MOST_SIGNS, _FEWEST_VOWELS = 0.2, 0.7, 0.25, 0.24


def unreadable_lines(lines: list[Line]) -> list[Line]:
    by_font: dict[Font, list[Line]] = defaultdict(list)
    for line in lines:
        by_font[line.font].append(line)
    unreadable = []
    for font, own in by_font.items():
        is_main = 2 * len(own) > len(lines)
        # The scraps of formulae and figures are no evidence.
        text = "".join(line.text for line in own if is_main or len(line.text) >= _FEWEST_CHARACTERS)
        if _is_unmapped(text) or is_main and not font.is_monospaced and _is_enciphered(text):
            unreadable += own
        elif len(miscoded := [line for line in own if _MISCODED.search(line.text)]) > 2 + _MOST_MISCODED * len(own):
            unreadable += miscoded
    return unreadable


def _is_unmapped(text: str) -> bool:
    limits = (_NO_LETTER, _MOST_NO_LETTERS), (_ACCENTED, _MOST_ACCENTED)
    return len(text) >= _FEWEST_CHARACTERS and any(len(kind.findall(text)) > most * len(text) for kind, most in limits)


def _is_enciphered(text: str) -> bool:
    """Only a document's main font is tried, since a list of genes or of acronyms looks much the same."""
    if len(_SIGN_IN_WORD.findall(text)) > _MOST_SIGNS * len(text) > _FEWEST_CHARACTERS * _MOST_SIGNS:
        return True
    words = "".join(word for word in text.split() if len(word) > 3)
    letters = len(_LATIN.findall(words))
    return letters > max(_FEWEST_LETTERS, len(words) / 2) and len(_VOWEL.findall(words)) < _FEWEST_VOWELS * letters


def misspelt_arabic(lines: list[Line]) -> list[str]:
    """Word may name Arabic glyphs after other letters. That shows where it stretches a word, as one letter repeats."""
    words = [word for line in lines if _ARABIC.search(line.text) for word in line.text.split()]
    stretched = [word for word in words if _TRIPLED.search(word)]
    return stretched if len(stretched) > 2 + _MOST_TRIPLED * len(words) else []
