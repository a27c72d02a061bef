"""Users' text made safe to show, and measured and wrapped in terminal columns."""

import re
import unicodedata
from collections.abc import Callable, Sequence

# Control characters would steer a terminal, and XML forbids most of them.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_NO_BREAK_BEFORE = "，。、；：！？）》」』”’"


def showable(text: str) -> str:
    return _UNSHOWABLE.sub(lambda match: repr(match[0])[1:-1], text)


def columns(text: str) -> int:
    from wcwidth import wcswidth

    return max(0, int(wcswidth(text)))


def aligned(rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """Rows as a plain-text table, whose first `left` columns are flush left and the rest flush right."""
    cells = [[showable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padding = [" " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [*map(str.__add__, row[:left], padding), *map(str.__add__, padding[left:], row[left:])]
        lines.append("  ".join(padded).rstrip() + "\n")
    return "".join(lines)


def is_right_to_left(text: str) -> bool:
    """By most of its letters, so that a Latin name at the start doesn't turn a Persian text round."""
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def wrap(text: str, width: float, measure: Callable[[str], float] = columns) -> list[str]:
    """Break at spaces, and anywhere in a word too long for a line, such as a run of Chinese."""
    lines = [""]
    for word in text.split(" "):
        if lines[-1] and measure(f"{lines[-1]} {word}") > width:
            lines.append("")
        elif lines[-1]:
            lines[-1] += " "
        if measure(word) <= width:
            lines[-1] += word
            continue
        for character in word:
            if measure(lines[-1] + character) > width:
                carried = lines[-1][-1] if character in _NO_BREAK_BEFORE and len(lines[-1]) > 1 else ""
                lines[-1:] = lines[-1].removesuffix(carried), carried
            lines[-1] += character
    return lines
