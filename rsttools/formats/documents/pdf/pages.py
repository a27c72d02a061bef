"""Turning PDFium's pages so that their text runs from left to right, and gathering what is on them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.pdf.annotations import Annotations, print_answers
from rsttools.formats.documents.pdf.characters import Direction, Run, has_space, runs_of
from rsttools.formats.documents.pdf.check_boxes import check_boxes, with_check_boxes
from rsttools.formats.documents.pdf.drawings import drawings_of, objects_of
from rsttools.formats.documents.pdf.form_rows import with_answers_after_labels
from rsttools.formats.documents.pdf.grids import with_cells_tagged
from rsttools.formats.documents.pdf.hidden import HiddenText
from rsttools.formats.documents.pdf.hyphens import DRAWS_HYPHENS_APART
from rsttools.formats.documents.pdf.initials import part_initials
from rsttools.formats.documents.pdf.korean import mark_cut_words
from rsttools.formats.documents.pdf.layout import Box, Glyph, Omission, Page, in_rows, roughly_spelt, same_size
from rsttools.formats.documents.pdf.lines import add_drawn_bullets, lines_of
from rsttools.formats.documents.pdf.pieces import Piece
from rsttools.formats.documents.pdf.right_to_left import right_to_left_share
from rsttools.formats.documents.pdf.turned_cells import with_turned_cells_upright

_MOST_JITTER, _WIDEST_BEARING = 0.25, 0.15
"""In ems."""
_DOTTED_RULE = re.compile(r"[. ]{40,}")
_LONGEST_STAMP = 500
"""In characters."""
_BELOW_MIDDLE = 4.5
"""In points."""
_THICKEST_BORDER = 7
_THICKEST_WAVE = 4
"""In points. A wavy line is drawn as a strip with a pattern."""


def read_pages(pdf: Any, producer: str) -> Iterator[Page]:
    latest_numbers: list[Piece] = []
    for index in range(len(pdf)):
        page = pdf[index]
        if (annotations := print_answers(page)).has_answers:
            page.close()
            page = pdf[index]
        yield from map(
            _mirrored_if_right_to_left, _by_direction(page, index + 1, annotations, producer, latest_numbers)
        )
        page.close()


def _by_direction(
    page: Any, number: int, annotations: Annotations, producer: str, latest_numbers: list[Piece]
) -> Iterator[Page]:
    """A page for each direction in which much of the text runs, and the upright one first."""
    objects = list(objects_of(page))
    page_box = Box(*page.get_bbox())
    drawings = drawings_of(objects, page_box)
    hidden = HiddenText(page, objects, annotations.shapes)
    runs: dict[Direction, list[Run]] = defaultdict(list)
    as_drawn = _with_tilted_letters(runs_of(page, objects, hidden))
    as_drawn = list(with_turned_cells_upright(as_drawn, drawings.rules))
    for run in _with_added_hyphens_marked(as_drawn) if DRAWS_HYPHENS_APART.search(producer) else as_drawn:
        runs[run.direction].append(run)
    bends = [roughly_spelt(a.characters + b.characters) for a, b in pairwise(as_drawn) if _is_bend(a, b)]
    if _is_vertical_writing(runs[Direction.RIGHT]):
        runs[Direction.DOWN] += runs.pop(Direction.RIGHT)
    lengths = {way: sum(len(each.text) for run in own for each in run.characters) for way, own in runs.items() if own}
    upright = Direction(page.get_rotation() // 90)
    enough = min(_LONGEST_STAMP, max(lengths.values(), default=0))
    main = [upright, *(way for way in lengths if way not in (upright, Direction.ASKEW) and lengths[way] >= enough)]
    omissions = [Omission("text that no reader sees", roughly_spelt(hidden.found))]
    omissions += [Omission("comments in text boxes", text) for text in annotations.text_boxes]
    stamps = [stamp for way in lengths if way not in main for stamp in _stamps(runs[way], way, number, omissions)]
    printed = roughly_spelt([character for own in runs.values() for run in own for character in run.characters])
    boxes_to_tick = check_boxes(objects)
    for direction in main:
        drawn = drawings.rules, drawings.panels, drawings.pictures, drawings.dots, drawings.fields
        rules, panels, pictures, dots, fields = ([_turned(box, direction) for box in boxes] for boxes in drawn)
        wavy = [panel for panel in panels if panel.height < _THICKEST_WAVE < panel.width]
        choices = [each._replace(box=_turned(each.box, direction)) for each in boxes_to_tick]
        thick = [box for box in panels + pictures if min(box.width, box.height) < _THICKEST_BORDER]
        glyphs = with_cells_tagged(with_check_boxes(_glyphs(runs[direction], direction), choices), rules + thick)
        lines = lines_of(glyphs, rules + wavy + [*map(_writing_line, fields)], number, omissions, latest_numbers)
        lines = with_answers_after_labels(lines, fields)
        rules = [rule for rule in rules if rule.width > rule.height]
        part_initials(lines, partial(has_space, page))
        add_drawn_bullets(lines, dots)
        mark_cut_words(lines, page)
        dotted = [row[0] for row in in_rows(lines) if len(row) == 1 and _DOTTED_RULE.fullmatch(row[0].text)]
        rules += [line.box._replace(top=line.baseline, bottom=line.baseline) for line in dotted]
        lines = [line for line in lines if line not in dotted]
        box = _turned(page_box, direction)
        yield Page(number, box, lines, rules, pictures, panels, stamps, drawings.fill_much, omissions, printed, bends)
        stamps, omissions, printed, bends = [], [], "", []


def _with_added_hyphens_marked(runs: list[Run]) -> Iterator[Run]:
    """As a browser marks them, with U+2010."""
    for at, run in enumerate(runs):
        first = run.characters[0]
        ends_line = at + 1 == len(runs) or abs(runs[at + 1].characters[0].y - first.y) > run.size / 2
        is_alone = len(run.characters) == 1 and first.text == "-" and not first.after_space
        is_added = is_alone and ends_line and run.font == runs[at - 1].font  # A change of font also starts a run.
        yield run._replace(characters=[first._replace(text="\u2010")]) if is_added else run


def _writing_line(field: Box) -> Box:
    """A box to fill in is read as a rule would be, just below the text in its middle."""
    height = (field.top + field.bottom) / 2 + _BELOW_MIDDLE
    return field._replace(top=height, bottom=height)


def _with_tilted_letters(runs: list[Run]) -> list[Run]:
    """A letter that is turned on its own, to look typed or handwritten, belongs to the line that it stands on."""
    for order in (range(len(runs)), reversed(range(len(runs)))):
        for before, at in pairwise(order):
            straight, run = runs[before], runs[at]
            if run.direction == Direction.ASKEW != straight.direction and len(run.characters) == 1:
                letter, neighbour = _glyphs([run, straight], straight.direction)[:2]
                is_level = abs(letter.baseline - neighbour.baseline) < _MOST_JITTER * run.size
                if is_level and len(letter.text) == 1 and same_size(run.size, straight.size):
                    runs[at] = run._replace(direction=straight.direction)
    return runs


def _is_bend(run: Run, following: Run) -> bool:
    """Whether a sentence goes on from straight text to text that is askew, or the reverse."""
    if (run.direction == Direction.ASKEW) == (following.direction == Direction.ASKEW):
        return False
    last, first = run.characters[-1], following.characters[0]
    return first.text.islower() and same_size(run.size, following.size) and last.box.is_near(first.box, run.size)


def _is_vertical_writing(runs: list[Run]) -> bool:
    """Whether most characters are Chinese or Japanese ones that stand below the one before."""
    if not any(UNSPACED_SCRIPT.match(run.characters[0].text) for run in runs):
        return False
    pairs = list(pairwise(character for run in runs for character in run.characters))
    stacked = sum(abs(a.x - b.x) < 1 and a.y > b.y and bool(UNSPACED_SCRIPT.match(a.text)) for a, b in pairs)
    return 2 * stacked > len(pairs)


def _stamps(runs: list[Run], direction: Direction, number: int, omissions: list[Omission]) -> list[str]:
    if direction != Direction.ASKEW:
        return [line.text for line in lines_of(_glyphs(runs, direction), [], number, omissions, [])]
    text = roughly_spelt([character for run in runs for character in run.characters if character.text])
    return [text] if text else []


def _glyphs(runs: list[Run], direction: Direction) -> list[Glyph]:
    glyphs = []
    is_upright = direction == Direction.RIGHT
    for run in runs:
        for text, x, y, box, after_space in run.characters:
            if is_upright:
                # A glyph that the file names by ActualText has only its ink for a box, so we add its margins.
                margin = box.left - x if 0 < box.left - x < _WIDEST_BEARING * run.size else 0
                left, right, baseline = box.left - margin, box.right + margin, -y
            else:
                left, _, right, _ = _turned(box, direction)
                baseline = _turned(Box(x, y, x, y), direction).top
            glyphs.append(Glyph(text, left, right, baseline, run.size, run.font, run.tag, after_space))
    return glyphs


def _turned(box: Box, direction: Direction) -> Box:
    """From the page's own space to that of text in this direction."""
    left, low, right, high = box
    match direction:
        case Direction.UP:
            return Box(low, left, high, right)
        case Direction.LEFT:
            return Box(-right, low, -left, high)
        case Direction.DOWN:
            return Box(-high, -right, -low, -left)
    return Box(left, -high, right, -low)


def _mirrored_if_right_to_left(page: Page) -> Page:
    """So that columns, cells and indents start on the left in any script."""

    def mirrored(box: Box) -> Box:
        return box._replace(left=-box.right, right=-box.left)

    if right_to_left_share("".join(line.text for line in page.lines)) > 1 / 2:
        page.box = mirrored(page.box)
        for boxes in (page.rules, page.pictures, page.panels):
            boxes[:] = map(mirrored, boxes)
        for line in page.lines:
            line.box = mirrored(line.box)
    return page
