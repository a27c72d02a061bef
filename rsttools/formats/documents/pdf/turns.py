"""Joining a label at a hanging indent, such as a speaker's name, to its words, however wide the gap between them."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from rsttools.formats.documents.interviews import are_turns
from rsttools.formats.documents.pdf.layout import Line, around, same_size, split
from rsttools.formats.documents.pdf.paragraphs import is_finished
from rsttools.formats.documents.pdf.rules import Rules

# In ems.
_FIRST_INDENT, _DEEPEST_INDENT, _NEAR_RULE = 4, 16, 1.5
_MOST_WORDS, _FEWEST_ROWS = 4, 3
_SPEAKER = re.compile(rf"(?:[^\s:]+ ){{0,{_MOST_WORDS - 1}}}[^\s:]+: ")

_DEFINED = re.compile(r"[“„«\"][^“”\"]{1,50}[”“»\"]")
"""A term of a contract."""

_Turn = list[Line]
"""A label, the line beside it, and the lines that hang below that."""


def with_turns(lines: list[Line], rules: Rules) -> list[Line]:
    as_drawn = sorted(lines, key=lambda line: line.drawn)
    by_indent: dict[int, list[_Turn]] = defaultdict(list)
    turn: _Turn = []
    margin = max((line.box.right for line in lines), default=0)
    runs = split(as_drawn, lambda last, line: abs(line.baseline - last.baseline) > line.size / 4)
    for above, run in pairwise([[], *runs]):
        # A margin note may stand beside the middle of a sentence.
        is_flush = (
            not turn and len(above) == 1 and -1 < above[0].box.left - run[-1].box.left < _FIRST_INDENT * above[0].size
        )
        goes_on = is_flush and run[-1].text[0].islower() and not is_finished(above[0].text)
        is_full = bool(above) and above[-1].box.right > margin - above[-1].size and not is_finished(above[-1].text)
        goes_on = goes_on or is_full and _is_term(run[0], run[-1]) and not run[-1].text[0].isupper()
        if len(run) == 2 and not goes_on and _labels(run[0], run[1], rules):
            by_indent[round(run[1].box.left)].append(turn := run)
        elif turn and len(run) == 1 and abs(run[0].box.left - turn[1].box.left) < 1:
            turn += run
        else:
            turn = []
    labels = {own[1]: own[0] for turns in by_indent.values() if _are_prose(turns, rules) for own in turns}
    taken = set(labels.values())
    lines = [_joined(labels[line], line) if line in labels else line for line in lines if line not in taken]
    _mark_speakers(lines)
    return lines


def _mark_speakers(lines: list[Line]) -> None:
    """A long name leaves no gap. It is known by coming back, on a page where some speaker's words hang."""
    names = {line: name[0] for line in lines if line.text[:1].isupper() and (name := _SPEAKER.match(line.text))}
    counts = Counter(names.values())
    speakers = {line for line, name in names.items() if counts[name] > 1}
    if any(
        line.has_label or line in speakers and line.size < below.box.left - line.box.left < line.box.width / 2
        for line, below in pairwise(sorted(lines, key=lambda line: line.drawn))
    ):
        for line in speakers:
            line.has_label = True


def _labels(label: Line, line: Line, rules: Rules) -> bool:
    is_term = _is_term(label, line)
    is_name = label.text.count(" ") < _MOST_WORDS and (label.text[0].isupper() or label.text.endswith(":") or is_term)
    is_name = is_name or bool(_DEFINED.fullmatch(label.text))
    is_cell = label.tag and label.tag.kind == "Table" or rules.part_columns(label.box, line.box)
    is_beside = label.box.right < line.box.left < label.box.left + _DEEPEST_INDENT * line.size
    return is_name and is_beside and same_size(label.size, line.size) and not is_cell


def _is_term(label: Line, line: Line) -> bool:
    is_bold_word = label.font.is_bold > line.font.is_bold and any(map(str.isalpha, label.text))
    return is_bold_word or label.font.is_monospaced > line.font.is_monospaced and not label.text.isdigit()


def _are_prose(turns: list[_Turn], rules: Rules) -> bool:
    """As a table's rows, a form's fields and sections with headings in the margin are not."""
    if are_turns([[turn[0].text, turn[-1].text] for turn in turns]):
        return True
    box, reach = around(line.box for turn in turns for line in turn), _NEAR_RULE * turns[0][0].size
    if sum(rule.is_near(box, reach) and rule.shared_width(box) > box.width - reach for rule in rules.level) > 1:
        return False
    are_sentences = 2 * sum(is_finished(turn[-1].text) and turn[-1].text[-1] != ":" for turn in turns) > len(turns)
    if all(_DEFINED.fullmatch(turn[0].text) and turn[1].text[0].islower() for turn in turns):
        return True
    if any(
        label.font.is_monospaced > line.font.is_monospaced
        and label.font in line.fonts
        and label.text in line.text.split()
        for label, line, *_ in turns
    ):
        return False  # The margin repeats a name from the sentence.
    is_wordy = sum(turn[1].text.count(" ") for turn in turns) >= _MOST_WORDS * len(turns)
    are_sentences |= is_wordy and all(_is_term(*turn[:2]) for turn in turns)
    if all(turn[0].text.endswith(":") for turn in turns):
        are_initials = all(turn[0].text.isupper() and len(turn[0].text) <= len("INT:") for turn in turns)
        come_back = 2 * len({turn[0].text for turn in turns}) <= len(turns)
        return are_sentences or are_initials or come_back or len(turns) < _FEWEST_ROWS
    return are_sentences and len(turns) > 1 and any(len(turn) == 2 or turn[0].font == turn[1].font for turn in turns)


def _joined(label: Line, line: Line) -> Line:
    text, box, fonts = f"{label.text} {line.text}", around([label.box, line.box]), label.fonts | line.fonts
    return replace(label, text=text, box=box, font=line.font, fonts=fonts, tag=line.tag, has_label=True)
