"""Telling the calls of notes from powers and isotopes, by what the rest of the document has."""

import re
from collections import defaultdict

from rsttools.formats.documents.markup.scripts import NOTE_SIGNS, skipped_marks
from rsttools.formats.documents.pdf.layout import Block, Line

_NOTE_NUMBER = re.compile(r"\[(?P<raised>\d{1,3})\]|\^?(?P<plain>\d{1,3})[.)]? ?[^\W\d]")
_RAISED_NUMBER = re.compile(r"(?<=\S)(?:\[\d[\d,–-]*\]|\^\d+(?!\.?\w))")
_CALL = re.compile(rf"\[[\d,–\- ]+\]|\^\([\w,–{NOTE_SIGNS}§¶ ]+\)|\^\d{{1,3}}(?!\.?\d|\w)")
_NO_BASE = re.compile(r"(?:\b(?:[A-Z]{2}|by)|\d\.?\d(?<!\b10))$")
"""What seldom has a power, as a unit, a variable or ten has."""


def mend_calls(blocks: list[Block]) -> None:
    """What looks like a power is the mark of a note on its page, if nothing else there calls that note."""
    notes: dict[tuple[int, int], bool] = {}
    """By page and number, whether the number is raised. A plain one may only start a chart's label."""
    calls: dict[tuple[int, int], list[tuple[Line, re.Match[str]]]] = defaultdict(list)
    for block in blocks:
        for line in block.lines if block.role not in ("formula", "code") else ():
            if block.role == "note" and (start := _NOTE_NUMBER.match(line.text)):
                key = line.page, int(start["raised"] or start["plain"])
                notes[key] = notes.get(key) or bool(start["raised"])
            for call in _CALL.finditer(line.text, 1):
                for first, last in re.findall(r"(\d{1,3})(?:[–-](\d{1,3}))?", call[0]):
                    for number in range(int(first), int(last or first) + 1):
                        calls[line.page, number].append((line, call))
    marks: dict[Line, set[tuple[int, int]]] = defaultdict(set)
    for (page, number), is_raised in notes.items():
        own = calls[page, number]
        may_be_late = calls[page - 1, number] and (page - 1, number) not in notes
        if len(own) > 1 or may_be_late or not is_raised:
            # Brackets after a space may be a citation, so they rule out less than a sure call does.
            own = [(line, call) for line, call in own if _is_likely_call(line.text[: call.start()], call[0])]
        if len(own) == 1 and re.fullmatch(r"\^[\d(),– ]+", own[0][1][0]):
            marks[own[0][0]].add(own[0][1].span())
    for line, spans in marks.items():
        for start_at, end in sorted(spans, reverse=True):
            line.text = f"{line.text[:start_at]}[{line.text[start_at:end].strip('^()')}]{line.text[end:]}"


def _is_likely_call(before: str, raised: str) -> bool:
    return before[-1] != " " and (raised[0] == "[" or not raised[1:].isdigit() or bool(_NO_BASE.search(before[-3:])))


def mend_skipped_marks(lines: list[Line]) -> None:
    raised = [(line, found) for line in lines for found in _RAISED_NUMBER.finditer(line.text)]
    for at in sorted(skipped_marks([(line.text[: found.start()], found[0]) for line, found in raised]), reverse=True):
        line, found = raised[at]
        line.text = f"{line.text[: found.start()]}[{found[0][1:]}]{line.text[found.end() :]}"


def mend_isotopes(lines: list[Line]) -> None:
    """At the start of a line, `^131I` looks like a note that starts with `I`. The rest of the text shows what it is."""
    isotopes = {found for line in lines for found in re.findall(r"\^(\d{1,3})([A-Z][a-z]?)\b", line.text)}
    for line in lines:
        if (start := re.match(r"\[(\d{1,3})\]([A-Z][a-z]?)\b", line.text)) and start.groups() in isotopes:
            line.text = f"^{start[1]}{line.text[start.start(2) :]}"
