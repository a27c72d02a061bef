"""Telling the items of a typed list from prose whose line happens to start with a dash or a number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rsttools.core.paragraphs import LINE, SENTENCE_END, wrapped_lines

MAX_LIST_DEPTH = 20

# Word's bullets come out of a PDF as private-use characters.
BULLETS = "•◦▪▫‣⁃●○■□◆◇►▶➢➤✓✔☐☑☒❑❖・\uf0b7\uf0a7"
_DASHES = "-–*+·"
_COUNTER = r"[0-9]{1,3}|[A-Za-z]|[ivx]{2,6}|[IVX]{2,6}"
MARKER = rf"[{_DASHES}{BULLETS}]|[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{1,5}}\.?|\((?:{_COUNTER})\)|(?:{_COUNTER})[.)]"
_ITEM_START = re.compile(rf"(?:{MARKER})(?=\s+\S)|[{BULLETS}](?=\w)")
ROMAN_NUMERALS = [
    tens + units
    for tens in ("", "x", "xx", "xxx")
    for units in ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
]


class TypedItem(NamedTuple):
    start: int
    end: int
    """Of its own lines, without the items inside it."""
    next_start: int
    """Of the line after those, or the end of the text."""
    depth: int
    opens_list: bool


class _Count(NamedTuple):
    """One reading of a marker: `(b)` is number 2 in the style `(a)`. A bullet is always number 0."""

    style: str
    number: int


@dataclass
class _Line:
    start: int
    text: str
    indent: int
    opens_paragraph: bool
    marker: str | None
    counts: list[_Count]
    """Several for `i.`, which may be a letter or a numeral."""
    is_item: bool = False


def typed_items(text: str, paragraphs: Sequence[int]) -> list[TypedItem]:
    lines = list(_lines(text, set(paragraphs)))
    if not any(line.marker for line in lines):
        return []
    wrapped = wrapped_lines([" " * line.indent + line.text for line in lines])
    _choose_items(lines, wrapped)
    items: list[TypedItem] = []
    open_items: list[_Line] = []
    for index, line in enumerate(lines):
        end = line.start + len(line.text)
        next_start = lines[index + 1].start if index + 1 < len(lines) else len(text)
        if line.is_item:
            depth, opens_list = _place(line, open_items)
            open_items[depth:] = [line]
            items.append(TypedItem(line.start, end, next_start, depth, opens_list))
        elif open_items and _continues(lines, index, open_items[-1], index - 1 in wrapped):
            items[-1] = items[-1]._replace(end=end, next_start=next_start)
        else:
            open_items = []
    return items


def _lines(text: str, paragraphs: set[int]) -> Iterator[_Line]:
    end = 0
    for match in LINE.finditer(text):
        indent = f"{text[end : match.start()]}|".splitlines()[-1].expandtabs(4)
        line = match.group().rstrip()
        found = _ITEM_START.match(line)
        # `* * *` is a rule, not an item.
        marker = found.group() if found and line[found.end() :].strip(f"{_DASHES}{BULLETS} \t") else None
        opens_paragraph = not end or match.start() in paragraphs
        yield _Line(match.start(), line, len(indent) - 1, opens_paragraph, marker, _counts(marker) if marker else [])
        end = match.end()


def _counts(marker: str) -> list[_Count]:
    counter = marker.strip("().").rpartition(".")[2]
    if counter.isdigit():
        before, _, after = marker.rpartition(counter)
        return [_Count(f"{before}1{after}", int(counter))]
    if not counter.isalpha():
        return [_Count(marker, 0)]
    first_letter, first_numeral = ("a", "i") if counter.islower() else ("A", "I")
    counts = []
    if len(counter) == 1:
        counts.append(_Count(marker.replace(counter, first_letter), ord(counter) - ord(first_letter) + 1))
    if counter.lower() in ROMAN_NUMERALS:
        counts.append(_Count(marker.replace(counter, first_numeral), ROMAN_NUMERALS.index(counter.lower())))
    return counts


def _choose_items(lines: list[_Line], wrapped: set[int]) -> None:
    """A marker counts if it could be nothing else where it stands, or if it is one of a series."""
    latest: dict[_Count, _Line] = {}
    for index, (previous, line) in enumerate(pairwise([lines[0], *lines])):
        if not line.marker:
            continue
        after_break = line.opens_paragraph or previous.text.endswith((":", ";")) or SENTENCE_END.search(previous.text)
        in_mid_sentence = not after_break and (index - 1 in wrapped or _is_prose(previous))
        if line.marker[0] in BULLETS:
            line.is_item = True
        elif line.marker in _DASHES:
            line.is_item = not in_mid_sentence or _has_twin(lines, index)
        else:
            line.is_item = not in_mid_sentence and _stands_alone(line, previous, index - 1 in wrapped)
            for style, number in line.counts:
                # `A. Smith` and `B. Jones` far apart are no series.
                before = latest.get(_Count(style, number - 1))
                if before and (before.is_item or line.is_item or line.start - before.start < 1000):
                    before.is_item = line.is_item = True
            latest.update(dict.fromkeys(line.counts, line))
        if line.marker in _DASHES and not line.is_item:
            line.is_item = _follows_item(lines, index)


def _is_prose(line: _Line) -> bool:
    """Too long for a list's title, so that a line which follows it in mid-sentence probably continues it."""
    return not line.is_item and len(line.text) > 45


def _has_twin(lines: list[_Line], index: int) -> bool:
    """Whether the very next line has the same marker."""
    return index + 1 < len(lines) and lines[index + 1].marker == lines[index].marker


def _follows_item(lines: list[_Line], index: int) -> bool:
    """Whether a recent line of the same paragraph is an item with this marker, or this line is indented under one."""
    for before in range(index - 1, max(index - 12, -1), -1):
        if lines[before].is_item:
            return lines[before].marker == lines[index].marker or lines[before].indent != lines[index].indent
        if lines[before].opens_paragraph:
            break
    return False


def _stands_alone(line: _Line, previous: _Line, after_full_line: bool) -> bool:
    """Whether a number is an item's though no neighbour in its series says so. `J. Smith` and `3.5 tons` are not."""
    marker = line.marker or ""
    if marker.endswith(")"):
        return line.opens_paragraph or not after_full_line or previous.text.endswith(":")
    word = line.text[len(marker) :].lstrip()
    if not marker[0].isdigit() or not marker.endswith(".") and not word[0].isupper():
        return False
    return line.opens_paragraph or not after_full_line or previous.text.endswith(":")


def _place(line: _Line, open_items: list[_Line]) -> tuple[int, bool]:
    """An item's depth, and whether it starts a list there."""
    styles = {count.style for count in line.counts}
    # `(i)` after `(h)` is the next letter; after `(a)`, it starts a list of numerals.
    is_first = any(count.number == 1 for count in line.counts)
    for depth, item in reversed(list(enumerate(open_items))):
        follows = any(count._replace(number=count.number + 1) in line.counts for count in item.counts)
        alike = any(count.style in styles for count in item.counts) and not (is_first and len(line.counts) > 1)
        if follows or alike and item.indent + 2 > line.indent and (depth == 0 or item.indent < line.indent + 2):
            line.counts = [count for count in line.counts if any(count.style == old.style for old in item.counts)]
            return depth, False
    depth = sum(item.indent <= line.indent for item in open_items)
    if number := _outline_number(line):
        # `2.` and `2.1` are not inside `1.4`.
        outer = [_outline_number(item) for item in open_items[:depth]]
        depth = next((at for at, other in enumerate(outer) if len(other) > 1 and other != number[: len(other)]), depth)
    # A bullet holds a list of another style only by indenting it, while `7.1` or `(a)` needs no indent.
    if depth and open_items[depth - 1].indent == line.indent and not any(n for _, n in open_items[depth - 1].counts):
        depth -= 1
    return min(depth, MAX_LIST_DEPTH - 1), True


def _outline_number(line: _Line) -> list[str]:
    """`7.1` as its parts."""
    parts = (line.marker or "").rstrip(".").split(".")
    return parts if parts[0].isdigit() else []


def _continues(lines: list[_Line], index: int, item: _Line, after_full_line: bool) -> bool:
    """Whether a line with no marker is part of the item above it."""
    previous, line, following = lines[index - 1], lines[index], lines[min(index + 1, len(lines) - 1)]
    if line.indent > item.indent:
        # Prose may indent only a paragraph's first line.
        return (
            not line.opens_paragraph or following.opens_paragraph or following.is_item or following.indent > item.indent
        )
    if line.opens_paragraph:
        return False
    return after_full_line or line.text[0].islower() or _is_unfinished(previous)


def _is_unfinished(line: _Line) -> bool:
    return len(line.text) > 45 and not SENTENCE_END.search(line.text)
