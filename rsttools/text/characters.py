"""Characters that take no room on the page, and the sequences that a reader sees as one character."""

import re

ZERO_WIDTH_SPACES = "\u200b\u2800\u3164\uffa0"
"""They part words as a space does, though Python doesn't count them as whitespace."""

INVISIBLE = (
    ZERO_WIDTH_SPACES + "\xad\u034f\u061c\u180e\u200c\u200d\u200e\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
)
"""For a regular expression's character class: soft hyphens, joiners, direction marks and their like."""

_VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")
# Joiners and variation selectors belong to the spelling of Persian words and of emoji, unless they follow nothing.
_NO_PART_OF_SPELLING = re.compile(rf"^[\s{INVISIBLE}]+|(?![\u200c\u200d\ufe00-\ufe0f])[{INVISIBLE}]|\s[\s{INVISIBLE}]+")


def is_visible(text: str) -> bool:
    return _VISIBLE.search(text) is not None


def without_invisible(token: str) -> str:
    """A token's spelling without the invisible characters that it has picked up."""
    return _NO_PART_OF_SPELLING.sub("", token).strip()


def graphemes(text: str) -> list[str]:
    """The characters as a reader counts them: a letter with its accents is one, and so is a flag or any emoji."""
    import regex

    return list(regex.findall(r"\X", text))


def is_emoji(grapheme: str) -> bool:
    import regex

    return regex.search(r"\p{Emoji_Presentation}|\p{Emoji}\ufe0f|\u20e3", grapheme) is not None
