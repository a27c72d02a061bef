"""Joining a page's pieces into lines, none of which crosses from one column or cell to the next."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import chain, pairwise, takewhile

from rsttools.core.list_markers import BULLETS, MARKER
from rsttools.formats.documents.pdf.glosses import with_glosses_in_lines
from rsttools.formats.documents.pdf.initials import with_initials, with_lead_ins
from rsttools.formats.documents.pdf.justified import JUSTIFIED_EDGE, is_typed_loosely, mend_justified, trim_overfull
from rsttools.formats.documents.pdf.layout import Box, Font, Glyph, Line, Omission, around, same_size, text_box
from rsttools.formats.documents.pdf.line_numbers import line_numbers
from rsttools.formats.documents.pdf.line_text import in_reading_order, size_and_baseline, spelt, with_bullet
from rsttools.formats.documents.pdf.listings import with_listings
from rsttools.formats.documents.pdf.paragraph_numbers import paragraph_numbers
from rsttools.formats.documents.pdf.paragraphs import PRIMED, is_finished
from rsttools.formats.documents.pdf.pieces import DROP_CAP_SIZE, FARTHEST_STEP_BACK, NARROWEST_GUTTER, Piece, pieces_of
from rsttools.formats.documents.pdf.right_to_left import right_to_left_share
from rsttools.formats.documents.pdf.rules import Rules
from rsttools.formats.documents.pdf.turns import with_turns

# In ems.
_NARROWEST_SHARED_GAP, _WIDEST_SPACE, _WIDEST_AFTER_LABEL, _WIDEST_IN_HEADING = 0.6, 3, 5, 6.5
_SAME_ROW, _NEXT_ROW, _NEIGHBOURING_ROWS = 0.45, 1.5, 2.6
_GAP_AFTER_RUN_IN, _WIDEST_IN_PARAGRAPH, _TWO_TYPED_SPACES = 0.65, 1.25, 2.4
_LARGEST_BULLET, _FARTHEST_BULLET = 0.6, 1.5
_LARGEST_STEP_NUMBER, _HIGHEST_STEP_NUMBER = 0.8, 0.18

_LEAST_DISPLAY = 1.2
"""Of the size of the text beside it."""
_MOST_NEIGHBOURS, _FEWEST_BETWEEN_COLUMNS = 4, 20
_FULL_LINES = 5
"""So many of a page's widest pieces show its margins."""
_LONGEST_SCRAP, _SHORTEST_CREDITED, _SHORTEST_PROSE, _COMPARED = 3, 10, 20, 100
"""In characters."""
_LEAST_LIKENESS = 0.8
_LABEL = re.compile(rf"{MARKER}|{PRIMED}|\[\w{{1,8}}\]|[^\w\s]|o|[A-Z](?:\.\d+)+\.?")
"""What an item or a heading may start with, well apart from its words."""
_OPERATORS = frozenset("!$%&/:<=>?@\\^|~")
_EXAMPLE_NUMBER = re.compile(r"\(\d{1,3}\)")
"""The letter of its first part may follow."""
_CREDIT = re.compile(r"[(\[].{0,9}[^\W\d]{3}.{0,60}[)\]]")
"""Such as `(Lee 2020)`, which may be pushed to the right margin."""
_MINUTE = re.compile(r"\d{1,4}/\d{1,3}\.?")
_BARE_LABEL = re.compile(r"\d{1,2}|[A-Za-z]|[ivx]{2,4}")
_RUN_IN = re.compile(r"[^a-z].{2,150}(?<!\bet al)(?<!\b[A-Z])(?<!\bFig)\.")

_Row = list[Piece]


def lines_of(
    glyphs: list[Glyph], rules: list[Box], page: int, omissions: list[Omission], latest_numbers: list[Piece]
) -> list[Line]:
    """What is left out is added to `omissions`. `latest_numbers` carries the count of lines from page to page."""
    level, borders = [rule for rule in rules if rule.width > rule.height], Rules(rules)
    pieces = with_glosses_in_lines(pieces_of(with_listings(glyphs, rules, omissions), level, omissions))
    share = right_to_left_share("".join(piece.text for piece in pieces))
    rows = _rows(pieces)
    labels = paragraph_numbers(rows)
    finders: dict[str, Callable[[list[Piece], list[_Row]], set[Piece]]] = {
        "a second copy of text that is printed twice": _copies,
        "scraps of text that is printed twice": lambda _, own_rows: _scraps(own_rows),
        "line numbers": lambda own, _: line_numbers(own, level, latest_numbers, labels),
    }
    for kind, find in finders.items():
        if found := find(pieces, rows):
            words = " ".join(_line([piece], page, share).text for piece in pieces if piece in found)
            omissions.append(Omission(kind, words))
            pieces = [piece for piece in pieces if piece not in found]
            rows = _rows(pieces)
    for drawn, piece in enumerate(pieces):
        piece.drawn = drawn
    trim_overfull(pieces)
    rows = _rows(pieces)
    widest = sorted(pieces, key=lambda piece: piece.box.width)[-_FULL_LINES:]
    full = [piece for piece in widest if len(piece.text) >= _SHORTEST_PROSE]
    lines = [
        [row] if _is_numbered(row, labels, borders) else list(_joined(rows, index, full, borders))
        for index, row in enumerate(rows)
    ]
    mend_justified(lines, pieces, borders)
    spelt_lines = [_line(line, page, share) for row in lines for line in row]
    return with_turns(with_initials(with_lead_ins(spelt_lines)), borders)


def _copies(pieces: list[Piece], rows: list[_Row]) -> set[Piece]:
    """Such as a shadow, or what a second run of OCR added."""
    order = {piece: index for index, piece in enumerate(pieces)}
    return {
        max(left, right, key=order.__getitem__)
        for row in rows
        for left, right in pairwise(row)
        if left.box.is_mostly_in(right.box)
        and len(left.text) > 1
        and SequenceMatcher(None, left.text[:_COMPARED], right.text[:_COMPARED]).ratio() > _LEAST_LIKENESS
    }


def _scraps(rows: list[_Row]) -> set[Piece]:
    """Those whose every glyph lies on the same glyph of a longer piece. PDFium drops only part of some copies."""
    scraps = set()
    for row in rows:
        whole, *rest = sorted(row, key=lambda piece: (round(piece.box.left), -piece.box.right))
        for piece in rest:
            is_inside = piece.box.is_mostly_in(whole.box) and abs(piece.baseline - whole.baseline) < 1
            if is_inside and all(glyph.text in _text_at(glyph, whole) for glyph in piece.glyphs):
                scraps.add(piece)
            whole = max(whole, piece, key=lambda piece: piece.box.right)
    return scraps


def _text_at(glyph: Glyph, piece: Piece) -> str:
    return "".join(other.text for other in piece.glyphs if other.left < glyph.right and glyph.left < other.right)


def _rows(pieces: list[Piece]) -> list[_Row]:
    """From the top down, and each from the left. A row's widest piece sets its height, so raised text is in it."""
    rows: list[_Row] = []
    widest = None
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        smaller, larger = sorted((piece.size, widest.size if widest else 0))
        is_lower = widest and piece.baseline - widest.baseline > _SAME_ROW * min(larger, _NEXT_ROW * smaller)
        if not widest or is_lower or _is_line_below(rows[-1][0], piece):
            rows.append([])
            widest = piece
        rows[-1].append(piece)
        widest = max(widest, piece, key=lambda piece: piece.box.width)
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _is_line_below(first: Piece, piece: Piece) -> bool:
    """Larger type beside two lines is level with both."""
    is_words = min(len(first.text), len(piece.text)) > _LONGEST_SCRAP
    return (
        first.size == piece.size and piece.baseline - first.baseline > piece.size and (is_words or piece.text.isalpha())
    )


def _is_numbered(row: _Row, labels: set[Piece], rules: Rules) -> bool:
    """Whether it is a paragraph's number and first line, and no row of a table."""
    if row[0] not in labels or len(row) != 2 or rules.part_columns(row[0].box, row[1].box):
        return False
    is_cell = (tag := row[0].glyphs[0].tag) and tag.kind == "Table"
    return not is_cell and row[1].box.left - row[0].box.right < _WIDEST_AFTER_LABEL * row[0].size


def _joined(rows: list[_Row], index: int, full: list[Piece], rules: Rules) -> Iterator[list[Piece]]:
    """The pieces of each line in one row."""
    left, *rest = rows[index]
    reach = _NEIGHBOURING_ROWS * left.size
    nearby = rows[max(0, index - _MOST_NEIGHBOURS) : index] + rows[index + 1 : index + _MOST_NEIGHBOURS + 1]
    neighbours = [other for other in nearby if abs(other[0].baseline - left.baseline) < reach]
    neighbours = [] if is_typed_loosely(rows[index]) else neighbours
    line = [left]
    drawn = {piece.drawn for piece in rows[index]}
    in_turn = {piece for before, piece in pairwise(rows[index]) if piece.drawn == before.drawn + 1}
    for right in rest:
        # A dash or a number may end a line of the column before, and then labels nothing.
        ends_line = left.drawn - 1 in drawn and left.drawn + 1 not in drawn and abs(right.drawn - left.drawn) > 1
        is_first = len(line) == 1 or len(line) == 2 and bool(_EXAMPLE_NUMBER.fullmatch(line[0].text))
        is_overfull = (left in in_turn or len(left.text) >= _SHORTEST_PROSE) and _juts_into(left, right, neighbours)
        if is_overfull or not _is_one_line(left, right, is_first and not ends_line, neighbours, full, rules):
            yield line
            line, left = [], right
        line.append(right)
        left = max(left, right, key=lambda piece: piece.box.right)
    yield line


def _is_one_line(
    left: Piece, right: Piece, left_is_first: bool, neighbours: list[_Row], full: list[Piece], rules: Rules
) -> bool:
    em = max(left.size, right.size)
    gap = (right.box.left - left.box.right) / em
    is_overprinted = gap < -FARTHEST_STEP_BACK and min(len(left.text), len(right.text)) > _LONGEST_SCRAP
    if is_overprinted or em > DROP_CAP_SIZE * min(left.size, right.size):
        return False
    left_tag, right_tag = left.glyphs[-1].tag, right.glyphs[0].tag
    if left_tag and right_tag and "Table" in (left_tag.kind, right_tag.kind):
        return left_tag == right_tag
    if _is_display_beside_text(left, right, neighbours):
        return False
    if gap < NARROWEST_GUTTER / 2 or rules.is_field(left.box, right.box, max(left.baseline, right.baseline), em):
        return True
    if rules.part_columns(left.box, right.box):
        return False
    is_drawn_next = abs(right.drawn - left.drawn) <= 1
    # A bare letter or number might be a cell, but not in larger type.
    is_bare_label = is_drawn_next and _BARE_LABEL.fullmatch(left.text) and _is_in_larger_type(left, right, neighbours)
    are_bold = left.glyphs[0].font.is_bold and right.glyphs[0].font.is_bold
    numbers_minute = are_bold and _MINUTE.fullmatch(left.text)
    is_label = _LABEL.fullmatch(left.text) or is_bare_label or numbers_minute or _numbers_step(left, right)
    if left.text in _OPERATORS and left.glyphs[0].font.is_monospaced > right.glyphs[0].font.is_monospaced:
        is_label = False  # It is a cell, like the longer ones below it.
    numbers_note = left.text.isdecimal() and gap < _WIDEST_SPACE and rules.is_below_separator(left.box)
    if left_is_first and (is_label or numbers_note) and any(map(str.isalpha, right.text)):
        is_alike = same_size(left.size, right.size) and round(left.baseline - right.baseline, 1) == 0
        widest = _WIDEST_IN_HEADING if are_bold else _WIDEST_AFTER_LABEL
        return gap < widest and (is_drawn_next or is_alike or len(left.text) == 1)
    if is_drawn_next and _is_credit(left, right):
        return True
    if gap > _WIDEST_SPACE or not is_drawn_next or _is_beside_margin(left, right, neighbours, full):
        return False
    is_level = abs(left.baseline - right.baseline) < 1 and right.text[0] not in BULLETS
    if left_tag and left_tag.element and left_tag == right_tag and is_level and gap < _WIDEST_IN_PARAGRAPH:
        return True
    if "|" in (left.text[-1], right.text[0]):  # As in `2.1 | Methods`.
        return True
    if left.glyphs[-1].font.is_monospaced and gap < _TWO_TYPED_SPACES and is_finished(left.text):
        return True
    if gap < 1 and left.glyphs[-1].font.is_monospaced and not right.glyphs[0].font.is_monospaced:
        return True  # A typewriter's space, and then the usual one.
    is_gutter = any(_has_gap(row, left.box.right, right.box.left, em) for row in neighbours)
    return not is_gutter and any(map(str.isalpha, left.text + right.text))


def _juts_into(left: Piece, right: Piece, neighbours: list[_Row]) -> bool:
    """Whether the left one overruns its column and touches a line of the next, which was drawn with its own column."""
    return abs(left.drawn - right.drawn) > _FEWEST_BETWEEN_COLUMNS and any(
        abs(piece.drawn - right.drawn) == 1 and abs(piece.box.left - right.box.left) < 1 for piece in chain(*neighbours)
    )


def _numbers_step(number: Piece, words: Piece) -> bool:
    """A slide's list has small numbers, each in a ball or a square beside its words."""
    is_small = number.text.isdecimal() and len(number.text) < 3 and number.size < _LARGEST_STEP_NUMBER * words.size
    is_level = abs(words.baseline - number.baseline) < _HIGHEST_STEP_NUMBER * words.size
    is_close = NARROWEST_GUTTER / 2 < (words.box.left - number.box.right) / words.size < _FARTHEST_BULLET
    return is_small and is_level and is_close and words.text[0].isupper() and words.drawn == number.drawn + 1


def _is_credit(left: Piece, right: Piece) -> bool:
    is_pushed = right.box.left - left.box.right > _WIDEST_SPACE * left.size and bool(_CREDIT.fullmatch(right.text))
    return is_pushed and len(left.text) > _SHORTEST_CREDITED and is_finished(left.text)


def _is_in_larger_type(label: Piece, words: Piece, neighbours: list[_Row]) -> bool:
    """Than its words, or as a bold heading is than the rows around it."""
    is_heading = label.size == words.size and label.glyphs[0].font.is_bold and bool(neighbours)
    others = (
        piece for piece in chain(*neighbours) if abs(piece.box.left - words.box.left) > 1 or piece.text[0].isupper()
    )
    return label.size > words.size or is_heading and all(piece.size < label.size for piece in others)


def _is_display_beside_text(left: Piece, right: Piece, neighbours: list[_Row]) -> bool:
    """Whether one is a line of a pull quote or a caption, which the other runs around however closely."""
    small, large = sorted((left, right), key=lambda piece: piece.size)
    if large.size < _LEAST_DISPLAY * small.size or abs(left.drawn - right.drawn) == 1 or left.text[-1] == ":":
        return False
    are_words = large.text.lstrip("([“‘")[:2].isalpha() and any(map(str.isalpha, small.text)) and len(small.text) > 1
    return are_words and any(
        abs(piece.drawn - own.drawn) == 1 and piece.size == own.size and piece.box.shared_width(own.box) > 0
        for own in ([large, small] if len(small.text) > _SHORTEST_PROSE else [large])
        for piece in chain(*neighbours)
    )


def _is_beside_margin(left: Piece, right: Piece, neighbours: list[_Row], full: list[Piece]) -> bool:
    """Whether one is a margin note. On the left, that stands in the middle of a sentence, as a label does not."""
    if not (others := [piece.box for piece in full if piece is not left]):
        return False
    text_area = around(others)
    if left.box.right < text_area.left:
        first = min(left.drawn, right.drawn)
        earlier = [piece for piece in chain(*neighbours) if piece.drawn < first and piece.box.right > text_area.left]
        before = sorted(earlier, key=lambda piece: piece.drawn)[-1:]
        return any(not is_finished(piece.text) and piece.box.width > text_area.width / 2 for piece in before)
    is_page_number = right.text.isdecimal() and right.glyphs[0].font != left.glyphs[-1].font
    if is_page_number and neighbours and right.box.left > text_area.right:
        return True
    return abs(left.box.right - text_area.right) < JUSTIFIED_EDGE * left.size


def _has_gap(row: _Row, start: float, end: float, em: float) -> bool:
    after = bisect_left(row, start, key=lambda piece: piece.box.left)
    if not 0 < after < len(row):
        return False
    shared = min(end, row[after].box.left) - max(start, row[after - 1].box.right)
    return shared >= _NARROWEST_SHARED_GAP * em and row[after].box.left - end < _WIDEST_SPACE * em


def _line(pieces: list[Piece], page: int, share_of_page: float) -> Line:
    glyphs = [glyph for piece in pieces for glyph in piece.glyphs if glyph.text]
    size, baseline = size_and_baseline(glyphs) if len(pieces) > 1 else (pieces[0].size, pieces[0].baseline)
    glyphs = with_bullet(in_reading_order(glyphs, share_of_page))
    letters = [glyph for glyph in glyphs if glyph.text.isalpha()] or glyphs
    fonts: Counter[Font] = Counter()
    for glyph in letters:
        fonts[glyph.font] += len(glyph.text)
    return Line(
        text=spelt(glyphs, size, baseline),
        box=text_box(pieces[0].box.left, max(piece.box.right for piece in pieces), baseline, size),
        baseline=baseline,
        size=size,
        font=max(fonts, key=fonts.__getitem__),
        page=page,
        fonts=frozenset(fonts),
        lead_font=letters[0].font,
        run_in=_run_in(glyphs, letters[0].font, size, baseline) if len(fonts) > 1 else "",
        tag=letters[len(letters) // 2].tag,
        drawn=min(piece.drawn for piece in pieces),
        ends_in_italics=all(glyph.font.is_italic for glyph in glyphs[-2:]),
        has_label=len(pieces) > 1 and _numbers_step(*pieces[:2]),
        has_credit=len(pieces) > 1 and _is_credit(*pieces[-2:]),
    )


def _run_in(glyphs: list[Glyph], font: Font, size: float, baseline: float) -> str:
    lead = list(takewhile(lambda glyph: glyph.font == font or not glyph.text.isalpha(), glyphs))
    while lead and lead[-1].font != font and lead[-1].text != ".":
        lead.pop()
    if not 0 < len(lead) < len(glyphs):
        return ""
    following, text = glyphs[len(lead)], spelt(lead, size, baseline)
    if following.text[0].islower() or not following.after_space:
        return ""
    is_apart = following.left - lead[-1].right > _GAP_AFTER_RUN_IN * size and font.is_bold and text[-1].isalnum()
    return text if _RUN_IN.fullmatch(text) or is_apart and len(text) > _LONGEST_SCRAP else ""


def add_drawn_bullets(lines: list[Line], dots: list[Box]) -> None:
    """Small shapes are bullets if they stand one below the other, each just before a line."""
    items = {
        line: round(dot.left)
        for dot in dots
        for line in lines
        if line.box.top < (dot.top + dot.bottom) / 2 < line.baseline
        and 0 < line.box.left - dot.right < _FARTHEST_BULLET * line.size
        and dot.width < _LARGEST_BULLET * line.size
        and line.text[0].isalnum()
    }
    counts = Counter(items.values())
    for line, left in items.items():
        if counts[left] > 1:
            line.text = f"• {line.text}"
