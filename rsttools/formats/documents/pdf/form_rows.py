"""A form's boxes may stand in a column of their own, and yet each is read with the label beside it."""

from collections import Counter
from dataclasses import replace

from rsttools.formats.documents.pdf.layout import MOST_SHAPES, Box, Line, around

_LONGEST_LABEL = 60
"""In characters."""


def with_answers_after_labels(lines: list[Line], fields: list[Box]) -> list[Line]:
    lefts = Counter(round(field.left) for field in fields)
    rows = [_label_and_answers(field, lines) for field in fields[:MOST_SHAPES] if lefts[round(field.left)] > 1]
    boxed = {answer for _, answers in rows for answer in answers}
    changed: dict[Line, Line | None] = {}
    for label, answers in rows:
        if label and label not in boxed and label not in changed and len(answers) < 2:
            text = " ".join(line.text for line in (label, *answers))
            changed[label] = replace(
                label, text=text, box=around(line.box for line in (label, *answers)), has_label=True
            )
            changed |= dict.fromkeys(answers)
    return [kept for line in lines if (kept := changed.get(line, line))]


def _label_and_answers(field: Box, lines: list[Line]) -> tuple[Line | None, list[Line]]:
    level = [line for line in lines if field.top < line.baseline - line.size / 4 < field.bottom]
    before = [line for line in level if line.box.right < field.left + 1]
    label = max(before, key=lambda line: line.box.right, default=None)
    is_label = label and len(label.text) <= _LONGEST_LABEL and label.text[0].isalnum() and not label.text[0].islower()
    return label if is_label else None, [line for line in level if line.box.is_mostly_in(field)]
