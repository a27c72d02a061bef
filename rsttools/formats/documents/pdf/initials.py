"""Joining large type to the line that it starts: a drop capital, a step's number, or a key figure above its label."""

import re
from collections.abc import Callable

from rsttools.formats.documents.pdf.layout import Line
from rsttools.formats.documents.pdf.pieces import DROP_CAP_SIZE

_CAPITAL = re.compile(r"[\"“‘'«„]?[^\W\d_][.:)]?")
_FIGURE = re.compile(r"\W{0,2}\d[\d.,:/]*\W{0,2}(?:[a-z]{1,8}|[A-Z])?\W?")
_WORD = re.compile(r"\w+(?:['’]\w+)*")
_MAY_BE_WORD = re.compile(r"\W?([AI])([^\W\d]{2,})")
_REST_OF_WORD = re.compile(r"['’]\w|[^\W\d]+")
_LEAST_FIGURE_SIZE = 1.5
"""Of its label's size."""
# In ems.
_FARTHEST_BESIDE, _FARTHEST_BELOW, _NARROWEST_SPACE = 2, 1.5, 0.18
# In characters.
_SHORTEST_PROSE, _LONGEST_LABEL = 20, 40
_SMALLEST_CAPITALS, _LARGEST_CAPITALS = 0.6, 0.85
"""Of the size of the text."""
_LEAD_IN = re.compile(r"\W?[A-Z]+(?:\W+[A-Z]+){2}")


def with_initials(lines: list[Line]) -> list[Line]:
    """`lines` run from the top down."""
    smallest = min((line.size for line in lines), default=0)
    joined = set()
    for large in [line for line in lines if line.size > _LEAST_FIGURE_SIZE * smallest]:
        is_figure = bool(_FIGURE.fullmatch(large.text))
        if not is_figure and not (_CAPITAL.fullmatch(large.text) and large.text.isupper()):
            continue
        beside = [line for line in lines if _is_beside(large, line)]
        label = next((line for line in lines if _is_label(large, line)), None) if is_figure else None
        if label and all(label.box.right < line.box.left for line in beside):
            label.text, label.has_initial = f"{large.text} {label.text}", True
        elif any(len(line.text) > _SHORTEST_PROSE or is_figure for line in beside):
            space = "" if _starts_word(large, beside) else " "
            beside[0].text, beside[0].has_initial = large.text + space + beside[0].text, True
            beside[0].run_in = beside[0].run_in and large.text + space + beside[0].run_in
            for line in beside:
                line.box = line.box._replace(left=large.box.left)
        else:
            continue
        joined.add(large)
    return [line for line in lines if line not in joined]


def _is_beside(large: Line, line: Line) -> bool:
    return (
        large.size > DROP_CAP_SIZE * line.size
        and large.box.top < line.baseline < large.baseline + line.size / 2
        and -line.size < line.box.left - large.box.right < max(_FARTHEST_BESIDE * line.size, large.size)
        and any(map(str.isalpha, line.text))
    )


def _is_label(figure: Line, line: Line) -> bool:
    """As the paragraph under a year is not."""
    return (
        figure.size > _LEAST_FIGURE_SIZE * line.size
        and figure.baseline < line.box.top < figure.box.bottom + _FARTHEST_BELOW * line.size
        and figure.box.is_aligned(line.box)
        and (line.text[0].islower() or line.text[0].isalpha() and len(line.text) < _LONGEST_LABEL)
    )


def _starts_word(large: Line, beside: list[Line]) -> bool:
    """The rest of a word has no capital of its own, unless it is all in capitals."""
    initial, text = large.text, beside[0].text
    if not initial[-1].isalpha() or any(map(str.isdigit, initial)) or not (found := _REST_OF_WORD.match(text)):
        return False
    rest = found[0]
    if rest[0].isupper() and (not rest.isupper() or rest in ("A", "I") and not text[:3].isupper()):
        return False
    # The space after a word may indent the first line.
    is_indented = beside[1:] and beside[0].box.left - beside[1].box.left > _NARROWEST_SPACE * beside[0].size
    return not (initial[-1] in "AI" and is_indented)


def part_initials(lines: list[Line], are_words: Callable[[str, str], bool]) -> None:
    """`A` and `I` are words too. `are_words` is asked about each such drop capital, and the letters joined to it."""
    for line in lines:
        if line.has_initial and (found := _MAY_BE_WORD.match(line.text)) and are_words(found[1], found[2]):
            line.text = f"{line.text[: found.end(1)]} {line.text[found.end(1) :]}"


def part_initials_by_spelling(lines: list[Line]) -> list[str]:
    """Where the document's other words have the rest alone, and not the whole. Gives those that have neither."""
    words = {word for line in lines for word in _WORD.findall(line.text.lower())[line.has_initial :]}
    part_initials(lines, lambda initial, rest: rest.lower() in words and (initial + rest).lower() not in words)
    starts = (_MAY_BE_WORD.match(line.text) for line in lines if line.has_initial)
    return [found[0] for found in starts if found and (found[1] + found[2]).lower() not in words]


def with_lead_ins(lines: list[Line]) -> list[Line]:
    """A paragraph's first line may be in small capitals, which are drawn smaller. It gets the size of the rest."""
    as_drawn = sorted(lines, key=lambda line: line.drawn)
    for before, line, below in zip([None, *as_drawn], as_drawn, as_drawn[1:], strict=False):
        is_above = 2 * line.box.shared_width(below.box) > below.box.width
        is_above = is_above and 0 < below.baseline - line.baseline < 2 * below.size
        if is_above and _SMALLEST_CAPITALS < line.size / below.size < _LARGEST_CAPITALS:
            tag = line.tag if line.tag == below.tag and not (before and before.tag == line.tag) else None
            if tag and tag.element and tag.kind == "P" or _LEAD_IN.match(line.text) and below.text[0].islower():
                line.size = below.size
    return lines
