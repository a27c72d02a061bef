"""Putting Arabic, Persian and Hebrew in the order in which they are read.

PDFium's order for them differs between its versions. The glyphs' places do not, so we go by those.
"""

import re
import unicodedata
from itertools import accumulate, groupby, pairwise
from statistics import mean

from rsttools.formats.documents.pdf.layout import Glyph

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# In ems. Joined letters may be a little apart, so a narrow gap is a space only where PDFium found one.
_LEAST_GAP, _SURE_GAP = 0.03, 0.18
_BRACKETS = [("(", ")"), ("[", "]"), ("«", "»"), ("‘", "’"), ("“", "”")]
# These match a line's string of classes: Left-to-right, Right-to-left, Number, a comma for what parts digits,
# a full stop for other signs, and the space.
_LATIN_RUN = re.compile(r"L(?:[LN ,.]*[LN])?|N(?:[,.]?N)*")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")


def as_shown(glyphs: list[Glyph]) -> list[Glyph]:
    """From left to right, each with a space if there is one to its left."""
    clusters = _clusters(glyphs)
    words = accumulate(glyph.after_space for glyph in clusters)
    placed = sorted(zip(clusters, words, strict=True), key=lambda pair: pair[0].left + pair[0].right)
    shown = [placed[0][0]]
    for (left, left_word), (right, right_word) in pairwise(placed):
        gap = (right.left - left.right) / right.size
        shown.append(right._replace(after_space=gap > (_SURE_GAP if left_word == right_word else _LEAST_GAP)))
    return shown


def right_to_left_share(text: str) -> float:
    """Of its letters."""
    letters = "".join(filter(str.isalpha, text)) if RIGHT_TO_LEFT.search(text) else ""
    return len(RIGHT_TO_LEFT.findall(letters)) / (len(letters) or 1)


def as_read(shown: list[Glyph], share_of_page: float) -> list[Glyph]:
    """Numbers and Latin words run from left to right, even in a line that does not.

    The line's letters, those at its two ends, and the page's have an equal say in its direction.
    """
    items: list[Glyph | None] = [shown[0]]
    for left, right in pairwise(shown):
        items += [None, right] if right.after_space or right.left - left.right > _SURE_GAP * right.size else [right]
    classes = "".join(_direction(item.text) if item else " " for item in items)
    letters = "".join(filter(str.isalpha, "".join(glyph.text for glyph in shown)))
    if mean([right_to_left_share(letters), right_to_left_share(letters[:1] + letters[-1:]), share_of_page]) > 1 / 2:
        for run in _LATIN_RUN.finditer(classes):
            items[run.start() : run.end()] = reversed(items[run.start() : run.end()])
        items.reverse()
    else:
        for run in _RIGHT_TO_LEFT_RUN.finditer(classes):
            items[run.start() : run.end()] = reversed(items[run.start() : run.end()])
    pairs = pairwise([None, *items])
    return _with_brackets([item._replace(after_space=_is_apart(before, item)) for before, item in pairs if item])


def _is_apart(before: Glyph | None, glyph: Glyph) -> bool:
    """Some programs print the space that follows a Latin word on its other side."""
    return not before or (_direction(before.text), _direction(glyph.text)) == ("L", "R")


def _with_brackets(glyphs: list[Glyph]) -> list[Glyph]:
    """Files differ in whether they name a bracket by its shape or by its job, so its place must tell."""
    for pair in _BRACKETS:
        is_open = False
        for index, glyph in enumerate(glyphs):
            if glyph.text in pair:
                is_open = not is_open and glyph.after_space
                glyphs[index] = glyph._replace(text=pair[0] if is_open else pair[1])
                if is_open and index + 1 < len(glyphs):
                    glyphs[index + 1] = glyphs[index + 1]._replace(after_space=False)
    return glyphs


def with_first_brackets_turned(glyphs: list[Glyph]) -> list[Glyph]:
    """Of a line that starts as `)1948(`, since it goes on from Hebrew or Arabic on the line above."""
    end = next((at for at, glyph in enumerate(glyphs) if at and glyph.text in ("(", ")")), 0)
    if glyphs[end].text != "(" or glyphs[end].after_space:
        return glyphs
    return [glyphs[0]._replace(text="("), *glyphs[1:end], glyphs[end]._replace(text=")"), *glyphs[end + 1 :]]


def _clusters(glyphs: list[Glyph]) -> list[Glyph]:
    """The letters of a ligature as one glyph, and each vowel sign with its letter."""
    clusters: list[Glyph] = []
    marks: list[Glyph] = []
    for _, group in groupby(glyphs, key=lambda glyph: (glyph.left, glyph.right)):
        parts = list(group)
        text = "".join(part.text for part in parts)
        # PDFium turns a ligature round with the rest of its word.
        if RIGHT_TO_LEFT.match(text) and not text.startswith(("ل", "الله")):
            text = "".join(part.text for part in reversed(parts))
        (marks if text and all(map(unicodedata.combining, text)) else clusters).append(parts[0]._replace(text=text))
    if not clusters:
        return marks
    for mark in marks:
        middle = mark.left + mark.right
        index = min(range(len(clusters)), key=lambda at: abs(clusters[at].left + clusters[at].right - middle))
        clusters[index] = clusters[index]._replace(text=clusters[index].text + mark.text)
    return clusters


def _direction(text: str) -> str:
    kind = unicodedata.bidirectional(text[0])
    return {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "ET": "N", "CS": ",", "ES": ","}.get(kind, ".")
