"""A page's characters as PDFium gives them, each with its place and its font."""

import ctypes
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from operator import itemgetter
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rsttools.formats.documents.markup.looks import in_font
from rsttools.formats.documents.pdf.clusters import Found, with_whole_clusters
from rsttools.formats.documents.pdf.codes import BRACKET_PIECES, TIPA, is_code, with_codes_named
from rsttools.formats.documents.pdf.drawings import Drawn, address, ink_of
from rsttools.formats.documents.pdf.fonts import font_at, font_id_at, font_of
from rsttools.formats.documents.pdf.hidden import HiddenText
from rsttools.formats.documents.pdf.layout import Box, Character, Font, Tag
from rsttools.formats.documents.pdf.marks import MARK, with_marks_on_letters
from rsttools.formats.documents.pdf.superiors import MAY_BE_SCRIPT, SCRIPT_SIZE, rise_of_ink
from rsttools.formats.documents.pdf.tags import tag_of, tags_by_content

_MOST_SKEW = 6
"""In degrees, as in a scan."""

_LEAST_SLANT = 0.15

_MATH_ITALIC = re.compile("LMMathItalic|CMMI")
"""It has no sign of Latin-1 but `µ`, yet Ghostscript may give such names to its Greek letters."""
_DINGBATS = re.compile(r"dings|dingbat", re.I)
_SYMBOLS = re.compile(r"(?:symbol|wingdings)(?!\W?\d)", re.I)
_PRIVATE, _CODED = re.compile("[\uf020-\uf0ff]"), re.compile("[!-ÿ\uf020-\uf0ff]")
_ADOBES_SYMBOL, _IN_SYMBOL = re.compile(r"Symbol(?:MT)?(?:[,-]\w+)?"), re.compile("[A-Za-z\uf020-\uf0ff]")
"""It has no Latin letters, but some programs give their names to its Greek ones."""
_IN_OPEN_SYMBOL = re.compile("[³£¹´®»¥\uf020-\uf0ff]")
"""LibreOffice draws the font Symbol's `≥`, `≤` and the like in it, but names them by their codes."""
_FEWEST_COMPARED, _MOST_UNEVEN = 4, 1.04
_CHARACTER = re.compile(r"(?P<space>\s*+)(?P<shown>[\ud800-\udbff][\udc00-\udfff]|\S)")
_WORD_OR_CHARACTER = re.compile(r"(?P<space>\s*+)(?P<shown>[A-Za-zÀ-ÖØ-öø-ɏА-я]+|[\ud800-\udbff][\udc00-\udfff]|\S)")
_LOOSE_ACCENT = re.compile("[`´ˆ˜¯˘˙¨˚˝ˇ¸˛]")
_STROKED = {"l": "ł", "L": "Ł"}
_ARABIC_LETTER = re.compile("[\u0620-\u064a\u066e-\u06d3]")
# Of a line's height.
_MOST_OVERLAP, _MOST_GAP, _MOST_GAP_AFTER_HOOK = 0.25, 0.025, 0.09
_CUT_HYPHEN = ("\x02", "\ufffe")
"""What PDFium puts for a hyphen at the end of a line."""
_WORD = re.compile("[A-Za-z]{3}")
_OF_NUMBERS = frozenset("0123456789.,¼")
_SHORT_LETTERS = frozenset("acemnorsuvw")
_SUSPECT = _OF_NUMBERS | _SHORT_LETTERS | MAY_BE_SCRIPT
# In ems.
_WIDEST_SQUAT_DIGIT, _HIGHEST_DIGIT, _DEEPEST_SHORT_LETTER = 0.55, 0.4, 0.15


class Direction(IntEnum):
    """In which a text runs, as quarter turns to the left."""

    RIGHT, UP, LEFT, DOWN, ASKEW = range(5)


class _Setting(NamedTuple):
    direction: Direction
    size: float
    is_slanted: bool
    """As a word processor prints italics in a font that has none."""


class Run(NamedTuple):
    """The characters of one text object, which share their style."""

    characters: list[Character]
    direction: Direction
    size: float
    font: Font
    tag: Tag | None


def runs_of(page: Any, objects: list[Drawn], hidden_text: HiddenText) -> list[Run]:
    text_page = page.get_textpage()
    tags = tags_by_content(page)
    fonts: dict[int, Font] = {}
    runs: list[Run] = []
    misnaming = set()
    rises: dict[Character, float] = {}
    unnamed: dict[Font, set[Character]] = defaultdict(set)
    in_bitmaps: dict[int, list[int]] = defaultdict(list)
    """For each font that has no name, the places of its runs."""
    whole = with_whole_clusters(_with_half_spaces(list(_characters(text_page.raw)), text_page.raw), objects)
    marks = {
        at: _setting(text_page.raw, index)
        for at, (_, index, character) in enumerate(whole)
        if MARK.fullmatch(character.text)
    }
    ems = {at: mark.size for at, mark in marks.items() if mark.direction == Direction.RIGHT}
    for _, group in groupby(with_marks_on_letters(whole, ems, text_page.raw), key=itemgetter(0)):
        _, indexes, found = zip(*group, strict=True)
        characters = list(found)
        text_object = pdfium.FPDFText_GetTextObject(text_page.raw, indexes[0])
        direction, size, is_slanted = _setting(text_page.raw, indexes[0])
        handle = pdfium.FPDFTextObj_GetFont(text_object)
        font = fonts.get(address(handle)) or fonts.setdefault(address(handle), font_of(handle))
        if not font.name:
            size = _apparent_size(characters, size)
        if pdfium.FPDFTextObj_GetTextRenderMode(text_object) == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE:
            font = font._replace(is_bold=True)
        if is_slanted:
            font = font._replace(is_italic=True)
        if _SYMBOLS.match(font.name) or font.name == "OpenSymbol" or _DINGBATS.search(font.name):
            characters = [
                each._replace(text=_signs(each.text, font.name, is_named=not is_code(text_page.raw, index)))
                for index, each in zip(indexes, characters, strict=True)
            ]
        elif _MATH_ITALIC.search(font.name):
            characters = [each._replace(text=re.sub("[¡-´¶-ÿ]", "\ufffd", each.text)) for each in characters]
        elif font.name.startswith("TeX-tipa"):
            characters = [each._replace(text=each.text.translate(TIPA)) for each in characters]
        for index in hidden_text.among(text_object, characters, size):
            characters[index] = characters[index]._replace(text="")
        for index, character in zip(indexes, characters, strict=True) if font.name else ():
            if is_code(text_page.raw, index):  # PDFium gives its code for its name.
                unnamed[font].add(character)
            elif direction == Direction.RIGHT and character.text in _SUSPECT:
                ink = ink_of(text_page.raw, index)
                misnaming |= {font} if _is_misnamed(character, ink, size) else set()
                if character.text in MAY_BE_SCRIPT and (rise := rise_of_ink(character.text, ink, character.y, size)):
                    rises[character] = rise
        if not font.name:
            in_bitmaps[address(handle)].append(len(runs))
        runs.append(Run(characters, direction, round(size, 1) or 0.1, font, tag_of(text_object, tags)))
    for places in in_bitmaps.values():
        if _is_of_one_width([character for at in places for character in runs[at].characters]):
            for at in places:
                runs[at] = runs[at]._replace(font=runs[at].font._replace(is_monospaced=True))
    for font in misnaming | set(unnamed):
        own = [run for run in runs if run.font == font]
        _forget_names(own, {each for run in own for each in run.characters} if font in misnaming else unnamed[font])
    return [part for run in runs for part in _with_scripts_apart(run, rises)] if rises else runs


def _is_of_one_width(characters: list[Character]) -> bool:
    widths = {each.text: each.box.width / len(each.text) for each in characters if each.text.isalpha()}
    return len(widths) >= _FEWEST_COMPARED and max(widths.values()) < _MOST_UNEVEN * min(widths.values())


def _with_scripts_apart(run: Run, rises: dict[Character, float]) -> Iterator[Run]:
    for rise, own in groupby(run.characters, lambda character: rises.get(character, 0)):
        characters = [character._replace(y=character.y + rise) for character in own]
        yield run._replace(characters=characters, size=round(run.size * SCRIPT_SIZE, 1) if rise else run.size)


def has_space(page: Any, initial: str, rest: str) -> bool:
    """Whether the file draws one between them, which takes room. One that only ends a capital's frame takes none."""
    text_page = page.get_textpage()
    if not (found := re.search(rf"\b{initial}\s*( )\s*({rest})", _text(text_page.raw))):
        return False
    space, letter = (Box(*text_page.get_charbox(found.start(group), loose=True)) for group in (1, 2))
    return not pdfium.FPDFText_IsGenerated(text_page.raw, found.start(1)) and space.right < letter.left + 1


def _signs(text: str, font: str, is_named: bool) -> str:
    """A font of signs names them by their codes. Those of dingbats are never the letters that they seem to be."""
    family = _SYMBOLS.match(font)

    def shown(code: re.Match[str]) -> str:
        sign = in_font(code[0], family[0], []) if family else code[0]
        return "\ufffd" if sign == code[0] else sign

    coded = _IN_SYMBOL if is_named and _ADOBES_SYMBOL.fullmatch(font) else _PRIVATE if family else _IN_OPEN_SYMBOL
    return (_CODED if _DINGBATS.search(font) else coded).sub(shown, text)


def _is_misnamed(character: Character, ink: Box, size: float) -> bool:
    """A font of symbols may call `=` a 5, `′` a 9 and `μ` an m. Their ink is too wide, high or deep for that."""
    if character.text not in _OF_NUMBERS and character.text not in _SHORT_LETTERS:
        return False
    left, low, right, high = ink
    if character.text in _SHORT_LETTERS:
        return character.y - low > _DEEPEST_SHORT_LETTER * size
    is_squat = right - left > max(_WIDEST_SQUAT_DIGIT * size, (high - low) * (1.5 if character.text == "¼" else 0.95))
    return is_squat or low - character.y > _HIGHEST_DIGIT * size


def _forget_names(runs: list[Run], doubtful: set[Character]) -> None:
    """Of those that are in Latin-1, unless they spell words, and so are rightly named after all."""
    if not any(_WORD.search("".join(each.text for each in run.characters if each in doubtful)) for run in runs):
        for run in runs:
            run.characters[:] = [
                each._replace(text=re.sub("[!-ÿ]", "\ufffd", each.text)) if each in doubtful else each
                for each in run.characters
            ]


def _characters(text_page: Any) -> Iterator[Found]:
    """But for white space."""
    text = with_codes_named(_text(text_page), text_page)
    pattern = _CHARACTER if _LOOSE_ACCENT.search(text) or MARK.search(text) else _WORD_OR_CHARACTER
    x, y = ctypes.c_double(), ctypes.c_double()
    for found in pattern.finditer(text):
        after_space = bool(found["space"].strip("\r\n"))
        first, last = found.span("shown")
        is_pair = "\ud800" <= text[first] <= "\udbff"  # The halves of a character beyond U+FFFF share one place.
        for text_object, start, end, box in _touching(text_page, first, first + 1 if is_pair else last):
            pdfium.FPDFText_GetCharOrigin(text_page, start, x, y)
            if not (own := text[start : last if is_pair else end]).isalpha():
                own = _named(own, text_page, start)
            if after_space and own[0] in _STROKED and _follows_stroke(text_page, start, x.value):
                own, after_space = _STROKED[own[0]] + own[1:], bool(pdfium.FPDFText_IsGenerated(text_page, start - 1))
            elif after_space and text[start - 2 : start] == "f " and _is_italic_correction(text_page, start, box):
                after_space = False
            yield text_object, start, Character(own, x.value, y.value, box, after_space)
            after_space = False


def _is_italic_correction(text_page: Any, index: int, box: Box) -> bool:
    """Where italics end, TeX moves on to the tip of an `f`. PDFium adds a space there, though the letters touch."""
    pdfium.FPDFText_GetLooseCharBox(text_page, index - 2, hook := pdfium.FS_RECTF())
    is_added = pdfium.FPDFText_IsGenerated(text_page, index - 1) == 1
    is_touching = abs(box.left - hook.right) < _MOST_GAP_AFTER_HOOK * box.height
    changes_font = font_id_at(text_page, index - 2) != font_id_at(text_page, index)
    return is_touching and is_added and changes_font and not font_at(text_page, index).is_italic


def _follows_stroke(text_page: Any, index: int, x: float) -> bool:
    """TeX's Computer Modern has the stroke of `ł`, unnamed, where other fonts have the space, and prints the letter
    over it. At a word's start PDFium drops it, and the space that it adds there has the stroke's place."""
    pdfium.FPDFText_GetLooseCharBox(text_page, index - 1, space := pdfium.FS_RECTF())
    pdfium.FPDFText_GetLooseCharBox(text_page, index, letter := pdfium.FS_RECTF())
    if pdfium.FPDFText_IsGenerated(text_page, index - 1):
        owners = {address(pdfium.FPDFText_GetTextObject(text_page, at)) for at in (index - 1, index)}
        return len(owners) == 1 and x < space.left < letter.right
    is_under = abs(x - space.left) < (space.right - space.left) / 2
    return is_under and is_code(text_page, index - 1)


def _with_half_spaces(found: list[Found], text_page: Any) -> list[Found]:
    """LuaTeX draws Persian's zero-width non-joiner as a space that takes no room."""
    for at in [at for at, (_, _, character) in enumerate(found) if at and character.after_space]:
        if all(_ARABIC_LETTER.fullmatch(character.text) for _, _, character in found[at - 1 : at + 1]):
            left, right = sorted((at - 1, at), key=lambda side: found[side][2].x)
            owner, index, first = found[right]
            is_drawn = owner == found[left][0] == address(pdfium.FPDFText_GetTextObject(text_page, found[at][1] - 1))
            gap, height = first.x - found[left][2].box.right, first.box.height
            if is_drawn and -_MOST_OVERLAP * height < gap < _MOST_GAP * height:
                found[right] = owner, index, first._replace(text=f"{first.text}\u200c")
    return found


def _text(text_page: Any) -> str:
    """With each character at PDFium's index for it."""
    count = pdfium.FPDFText_CountChars(text_page)
    units = (ctypes.c_ushort * (2 * count + 1))()
    if pdfium.FPDFText_GetText(text_page, 0, count, units) == count + 1:
        return "".join(map(chr, units[:count]))
    # That leaves out some control characters.
    return "".join([chr(min(pdfium.FPDFText_GetUnicode(text_page, at), sys.maxunicode)) for at in range(count)])


def _touching(text_page: Any, start: int, end: int) -> Iterator[tuple[int, int, int, Box]]:
    """Cuts a word where its letters do not touch, or differ in style. Fewer parts make every later step quicker."""
    first = address(pdfium.FPDFText_GetTextObject(text_page, start))
    is_uniform = end == start + 1 or first == address(pdfium.FPDFText_GetTextObject(text_page, end - 1))
    place = pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(text_page, start, place)
    left, low, right, high = place.left, place.bottom, place.right, place.top
    most_overlap, most_gap = _MOST_OVERLAP * (high - low), _MOST_GAP * (high - low)
    for index in range(start + 1, end):
        pdfium.FPDFText_GetLooseCharBox(text_page, index, place)
        if not (is_uniform and -most_overlap < place.left - right < most_gap):
            if first:
                yield first, start, index, Box(left, low, right, high)
            start, left, low, high = index, place.left, place.bottom, place.top
            first = first if is_uniform else address(pdfium.FPDFText_GetTextObject(text_page, index))
        right = place.right
    if first:
        yield first, start, end, Box(left, low, right, high)


def _named(text: str, text_page: Any, index: int) -> str:
    if text in _CUT_HYPHEN and pdfium.FPDFText_IsHyphen(text_page, index):
        return "-"
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "\ufffd" if whole < " " or whole == "\ufffe" else whole.translate(BRACKET_PIECES)


def _setting(text_page: Any, index: int) -> _Setting:
    pdfium.FPDFText_GetMatrix(text_page, index, matrix := pdfium.FS_MATRIX())
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    size = pdfium.FPDFText_GetFontSize(text_page, index)
    angle = math.degrees(math.atan2(b * size, a * size))
    turns, area = round(angle / 90), abs(a * d - b * c)
    direction = Direction(turns % 4) if abs(angle - 90 * turns) <= _MOST_SKEW else Direction.ASKEW
    return _Setting(direction, abs(size) * (area / (math.hypot(a, b) or 1)), a * c + b * d > _LEAST_SLANT * area)


def _apparent_size(characters: list[Character], stated: float) -> float:
    """A font of bitmaps, which has no name, may state its size in any unit."""
    apparent = 2 * median(character.box.width / len(character.text) for character in characters)
    return stated if stated > apparent / 4 else apparent
