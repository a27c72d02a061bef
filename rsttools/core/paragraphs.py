"""Finding the paragraphs of plain text."""

import re
from itertools import pairwise

PARAGRAPH_RULES = ("auto", "blank", "line")
# Han characters, and the full-width punctuation that goes with them.
UNSPACED_SCRIPT = re.compile(r"[\u3000-\u303f\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")

LINE = re.compile(r"\S[^\r\n\x85\u2028\u2029]*")
LINE_BREAK = re.compile(r"\r\n|[\r\n]")
_BLANK_LINE = re.compile(r"\u2029|(?:(?:\r\n|\r(?!\n)|[\n\x85\u2028])[^\S\r\n\x85\u2028]*){2}")
SENTENCE_END = re.compile(r"[.!?…。！？؟][\"'”’»)\]」』）]*$")
_WRAP_WIDTHS = range(20, 201)


def paragraph_starts(text: str, rule: str = "auto") -> list[int]:
    """Where each paragraph after the first starts."""
    lines = list(LINE.finditer(text))
    after_blank = [
        line.start() for previous, line in pairwise(lines) if _BLANK_LINE.search(text, previous.end(), line.start())
    ]
    if rule == "blank" or (rule == "auto" and after_blank):
        return after_blank
    joined = wrapped_lines([line.group().rstrip() for line in lines]) if rule == "auto" else set()
    return [line.start() for index, line in enumerate(lines[1:]) if index not in joined]


def _first_word_length(line: str) -> int:
    """Chinese wraps between any two characters."""
    return 1 if UNSPACED_SCRIPT.match(line) else min(len(line.split()[0]), 30)


def wrapped_lines(lines: list[str]) -> set[int]:
    """The lines that end only because the margin came, if the text is hard-wrapped."""
    lengths = sorted(map(len, lines))
    # One long URL must not hide the margin.
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if width not in _WRAP_WIDTHS:
        return set()
    full = [
        index
        for index, (line, following) in enumerate(pairwise(lines))
        if len(line) + 1 + _first_word_length(following) >= 0.75 * width
    ]
    unfinished = [index for index in full if not SENTENCE_END.search(lines[index])]
    wrapped = (
        3 * len(full) >= len(lines) - 1
        and 2 * len(unfinished) >= len(full)
        and any(not lines[index + 1][0].isupper() and lines[index + 1][0].isalpha() for index in unfinished)
    )
    return set(full) if wrapped else set()
