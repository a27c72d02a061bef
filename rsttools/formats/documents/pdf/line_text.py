"""Spelling out a line's glyphs: spaces, accents, ligatures and superscripts."""

import re
import unicodedata
from collections import Counter
from itertools import groupby, pairwise
from statistics import median_low

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.markup.blanks import BLANK
from rsttools.formats.documents.markup.scripts import grouped, subscript, superscript, would_run_on
from rsttools.formats.documents.pdf.layout import Glyph
from rsttools.formats.documents.pdf.right_to_left import RIGHT_TO_LEFT, as_read, with_first_brackets_turned

# In ems.
_GAP_AFTER_F, _WORD_GAP, _SURE_GAP, _UNSPACED_WORD_GAP = 0.03, 0.11, 0.18, 0.5
_SAME_GAP, _LONGEST_HOOK, _NARROWEST_HYPHEN = 0.005, 0.15, 0.2
_LEAST_TRACKING, _WIDEST_TRACKING = 0.06, 0.7
_LEAST_RISE, _LEAST_DROP, _DEEPEST_SCRIPT = 0.18, 0.08, 0.31
_LARGEST_SCRIPT = 0.9

_FEWEST_SPACED_LETTERS, _LONGEST_LEFT_INDEX = 5, 4
_DENOMINATOR = -2
"""The level below that of a subscript."""

_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_UNNAMED = re.compile("[\x7f-\x9f\ue000-\uf8ff\ufffd]")
_NEGATED = re.compile("\u0338[=<>\u2200-\u22ff]|/∈")
"""TeX prints the stroke of `≠` first."""
_BUILT_SIGNS = {"\u0338|=": "⊭", "\u0338→": "↛", "∼=": "≅", "=⇒": "⟹", "L^ATEX": "LaTeX", "◯c": "©", "◯R": "®"}
"""TeX makes each of several glyphs."""
_MISNAMED_LIGATURE = re.compile("(?<![\u3000-\u9fff])[\u5400\u6600\u7400](?=[a-z])|(?<=[a-z])[\u6600\u7400]")
"""Some programs name one by its first letter and a zero byte, which together are a rare Chinese character."""
_MATH_FONT = re.compile("CMMI|Math|MTMI|[pt]xmi")
_LETTER_FONT = re.compile("CMMI|MathItalic|MTMI|[pt]xmi")
"""Of the variables in formulae. It has no bullet."""
_NARROW_FONT = re.compile("Cond|Narrow")
_DOTS, _DOTS_BETWEEN_LABELS = re.compile(r"\.{15,}"), re.compile(r"\.{15} ?[^\W\d][^.]{2,40}\.{15}")
_DOTTED = {"ı": "i", "ȷ": "j"}
_SHAPED = re.compile("[\ufb00-\ufb06\ufb1d-\ufdff\ufe70-\ufefc]")
"""Ligatures, and the forms that Arabic letters take in a word."""


def size_and_baseline(glyphs: list[Glyph]) -> tuple[float, float]:
    """Of the line's own type, whatever is raised or lowered in it."""
    letters = [glyph for glyph in glyphs if glyph.text.isalpha()] or glyphs
    if sum(len(glyph.text) for glyph in letters) < 4:  # A number's ending or a note's letter may be raised.
        digits = [glyph for glyph in glyphs if glyph.text.isdigit()]
        if digits and all(glyph.size < _LARGEST_SCRIPT * digits[0].size for glyph in letters):
            letters = digits
    is_mostly_signs = sum(len(glyph.text) for glyph in letters) < len(glyphs) - len(letters)
    # A typewriter's font is often scaled down, to look as large as the words around it.
    letters = [glyph for glyph in letters if not glyph.font.is_monospaced] or letters
    sizes: Counter[float] = Counter()
    for glyph in letters:
        sizes[glyph.size] += len(glyph.text)
    has_small_capitals_or_indexes = is_mostly_signs or all(glyph.text.isupper() for glyph in letters)
    size = max(sizes) if has_small_capitals_or_indexes else max(sizes, key=sizes.__getitem__)
    # What was typed into a form may be a little smaller than its label.
    first = letters[0]
    if _LARGEST_SCRIPT * first.size < size < first.size and not first.font.is_bold and not first.font.is_italic:
        size = first.size
    baselines = sorted(glyph.baseline for glyph in letters if glyph.size == size)
    return size, baselines[len(baselines) // 2]


def in_reading_order(glyphs: list[Glyph], share_of_page: float) -> list[Glyph]:
    """With each accent on its letter, and `after_space` true wherever a reader sees a space."""
    if any(glyph.text == "\u00ad" for glyph in glyphs):
        glyphs = [_with_printed_hyphen(*pair) for pair in pairwise(glyphs)] + glyphs[-1:]
    if any(glyph.text in _ACCENTS for glyph in glyphs):
        glyphs = _with_accents(glyphs)
    if RIGHT_TO_LEFT.search("".join(glyph.text for glyph in glyphs)):
        return as_read(glyphs, share_of_page)
    if share_of_page and len(glyphs) > 1 and glyphs[0].text == ")" and glyphs[1].text.isalnum():
        glyphs = with_first_brackets_turned(glyphs)
    gaps = [_gap(left, right) for left, right in pairwise(glyphs)]
    inner = [gap for gap, glyph in zip(gaps, glyphs[1:], strict=True) if not glyph.after_space]
    inner += [0] * sum(len(glyph.text) - 1 for glyph in glyphs)
    tracking = max(0, median_low(inner)) if len(inner) > 2 else 0
    is_letter_spaced = _LEAST_TRACKING < tracking < _UNSPACED_WORD_GAP / 2
    if _is_spelt_out(glyphs) and _LEAST_TRACKING < median_low(gaps) < _WIDEST_TRACKING:
        tracking, is_letter_spaced = median_low(gaps), True
    spaces = [gap for gap, glyph in zip(gaps, glyphs[1:], strict=True) if glyph.after_space]
    usual_space = median_low(spaces) if spaces and not is_letter_spaced else 0
    spaced = glyphs[:1]
    for gap, (left, right) in zip(gaps, pairwise(glyphs), strict=True):
        is_spaced = right.after_space and not is_letter_spaced
        is_spaced |= gap > _GAP_AFTER_F and _is_space(left, right, gap - tracking, usual_space)
        # A narrow font's spaces are too narrow to be sure of, unless the line has others of just that width.
        is_spaced |= gap > _WORD_GAP and abs(gap - usual_space) < _SAME_GAP and left.baseline == right.baseline
        if left.text in ("„", "‚") and gap < _WORD_GAP:
            is_spaced = False  # Fonts keep a descender clear of a low quotation mark, and PDFium adds a space.
        if left.text[-1] == "f" and right.text[0] in "fil" and abs(gap) < _GAP_AFTER_F and not left.font.is_italic:
            is_spaced = False  # A ligature is broken, as in `shelfful`.
        if gap < _SURE_GAP and "\u0900" <= right.text[0] < "\u1100" and unicodedata.category(right.text[0])[0] == "M":
            is_spaced = False  # An Indic vowel sign.
        if gap < _SAME_GAP and (usual_space > _SURE_GAP or len(spaces) < 3) and _are_kerned(left, right):
            is_spaced = False
        if right.text in (",", ".") and gap > _WIDEST_TRACKING and left.text[-1].isalnum():
            is_spaced = False  # The spare room of a field.
        spaced.append(right if is_spaced == right.after_space else right._replace(after_space=is_spaced))
    return spaced


def _with_printed_hyphen(glyph: Glyph, following: Glyph) -> Glyph:
    """Some fonts call every hyphen a soft one. A true one takes no room inside a line."""
    room = min(glyph.right, following.left) - glyph.left
    return glyph._replace(text="-") if glyph.text == "\u00ad" and room > _NARROWEST_HYPHEN * glyph.size else glyph


def _are_kerned(left: Glyph, right: Glyph) -> bool:
    """For letters that touch. Ghostscript may kern them with a space whose width is less than none."""
    is_upright = left.font == right.font and not left.font.is_italic and left.baseline == right.baseline
    return (
        is_upright
        and (left.text + right.text).isascii()
        and (left.text[-1] + right.text[0]).isalpha()
        and left.text[-1] not in "fj"
        and right.text[0] != "j"
    )


def _gap(left: Glyph, right: Glyph) -> float:
    """In ems. Where the size changes on one baseline, the space may be that of the smaller type."""
    em = min(left.size, right.size) if left.baseline == right.baseline else right.size
    return (right.left - left.right) / em


def _is_spelt_out(glyphs: list[Glyph]) -> bool:
    """Whether a line is words whose letters all stand apart, and not variables or a row of options: `A B C D E`."""
    if not all(len(glyph.text) == 1 and glyph.after_space and not glyph.font.is_italic for glyph in glyphs[1:]):
        return False
    letters = [glyph.text for glyph in glyphs if glyph.text.isupper() or glyph.text.islower()]
    is_varied = len(set(letters)) >= _FEWEST_SPACED_LETTERS - 1 and letters != sorted(letters)
    return is_varied and len(letters) >= max(_FEWEST_SPACED_LETTERS, 2 * len(glyphs) / 3) and len(glyphs[0].text) == 1


def _is_space(left: Glyph, right: Glyph, gap: float, usual_space: float) -> bool:
    """PDFium misses the narrowest spaces, and those next to raised text."""
    if UNSPACED_SCRIPT.match(left.text):
        return gap > _UNSPACED_WORD_GAP
    is_word = right.text.isalpha() or right.text in "–—"
    is_alike = left.font == right.font and left.size == right.size and is_word and not left.font.is_italic
    if is_alike and left.text[-1] == "f":
        return gap > min(_WORD_GAP, max(_GAP_AFTER_F, usual_space - _LONGEST_HOOK))  # Its hook reaches into the space.
    is_narrow = left.baseline == right.baseline and bool(_NARROW_FONT.search(right.font.name))
    are_words = min(len(left.text), len(right.text)) > 1 and left.baseline == right.baseline and not left.font.is_italic
    return gap > (_WORD_GAP if is_alike or is_narrow or are_words else _SURE_GAP)


def with_bullet(glyphs: list[Glyph]) -> list[Glyph]:
    """A font of symbols calls its bullet by any name."""
    first = glyphs[0]
    # Word's second level has the letter o of Courier New.
    is_ring = first.text == "o" and first.font.is_monospaced and not any(one.font.is_monospaced for one in glyphs[1:2])
    is_unnamed = _UNNAMED.match(first.text) and not _LETTER_FONT.search(first.font.name)
    if (is_ring or is_unnamed) and len(glyphs) > 1 and glyphs[1].after_space and glyphs[1].text.isalnum():
        return [first._replace(text="•", size=glyphs[1].size), *glyphs[1:]]
    return glyphs


def spelt(glyphs: list[Glyph], size: float, baseline: float) -> str:
    def level(glyph: Glyph) -> int:
        if glyph.size > _LARGEST_SCRIPT * size:
            return 0
        rise = (baseline - glyph.baseline) / size
        if rise < -_LEAST_DROP:
            return _DENOMINATOR if rise < -_DEEPEST_SCRIPT else -1
        return 1 if rise > _LEAST_RISE else 0

    def written(own_level: int, own: list[Glyph]) -> str:
        if own_level and min(glyph.size for glyph in own) < _LARGEST_SCRIPT * own[0].size:  # A script's own scripts.
            return " " * own[0].after_space + spelt(own, own[0].size, own[0].baseline)
        return "".join(f" {glyph.text}" if glyph.after_space else glyph.text for glyph in own)

    def ended(script: str, following: str, next_level: int) -> str:
        return f"{script} " if not next_level and would_run_on(script, following, text) else script

    groups = [(own_level, list(group)) for own_level, group in groupby(glyphs, level)]
    parts = [(own_level, written(own_level, own), own[-1].font.name) for own_level, own in groups]
    text, is_fraction, follows_variable = "", False, False
    for (own_level, part, font), (next_level, following, _) in pairwise([*parts, (0, "", "")]):
        if not own_level:
            text += part
            follows_variable = part[-1:].isalpha() and bool(_MATH_FONT.search(font))
            continue
        text += " " if part[0] == " " and not is_fraction else ""
        part, has_base = part.strip(), text[-1:] not in " ([="
        if is_fraction:
            text, is_fraction = text + grouped(part), False
        elif own_level < 0 and text.endswith(" ") and len(part) > _LONGEST_LEFT_INDEX:
            text += part  # OCR guesses each word's size and place.
        elif own_level < 0:
            text += part if text.endswith(("⁄", "/")) else ended(subscript(part, text), following, next_level)
        elif next_level == _DENOMINATOR and not has_base:
            text, is_fraction = f"{text}{grouped(part)}/", True
        elif part.isdigit() and (following[:1] == "⁄" or following == "/" and not text[-1:].isalpha()):
            text += f" {part}" if text[-1:].isdigit() else part
        elif part.isdigit() and not has_base and next_level:
            text += f"^{part}"
        else:
            text += ended(superscript(part, text[-1:] if follows_variable else text, following), following, next_level)
    text = _MISNAMED_LIGATURE.sub(lambda found: f"{chr(ord(found[0]) >> 8)}\ufffd", text)
    text = _NEGATED.sub(lambda found: unicodedata.normalize("NFC", f"{found[0][-1]}\u0338"), text)
    if _DOTS_BETWEEN_LABELS.search(text):
        text = " ".join(_DOTS.sub(f" {BLANK} ", text).split())
    for printed, sign in _BUILT_SIGNS.items():
        text = text.replace(printed, sign)
    return _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text).strip()


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """TeX prints an accent as a glyph of its own, over the letter that comes next or that came before."""
    glyphs, used = list(glyphs), set()
    stacks: dict[int, list[Glyph]] = {}
    """Each letter as it was, with its accents."""
    for index, accent in enumerate(glyphs):
        if accent.text in _ACCENTS and (under := _letter_under(glyphs, index)) is not None:
            letter = glyphs[under]
            stacks.setdefault(under, [letter]).append(accent)
            base, *accents = stacks[under]
            marks = (_ACCENTS[one.text] for one in sorted(accents, key=lambda one: -one.baseline))
            text = unicodedata.normalize("NFC", _DOTTED.get(base.text, base.text) + "".join(marks))
            # Other accents may have come between.
            end = next((glyphs[at].right for at in reversed(range(index)) if at not in used), letter.left)
            takes_space = under > index and letter.left - end > _WORD_GAP * letter.size
            glyphs[under] = letter._replace(text=text, after_space=takes_space or under < index and letter.after_space)
            used.add(index)
            # PDFium takes the way back from an accent for a space.
            if under < index < len(glyphs) - 1 and abs(glyphs[index + 1].left - end) < _WORD_GAP * letter.size:
                glyphs[index + 1] = glyphs[index + 1]._replace(after_space=False)
    return [glyph for index, glyph in enumerate(glyphs) if index not in used]


def _letter_under(glyphs: list[Glyph], index: int) -> int | None:
    middle = (glyphs[index].left + glyphs[index].right) / 2
    reach = 3 if any(glyph.text in _ACCENTS for glyph in glyphs[index + 1 : index + 2]) else 2
    for other in [*range(index + 1, min(index + reach, len(glyphs))), *reversed(range(index))]:
        text, left, right = glyphs[other][:3]
        if len(text) == 1 and text.isalpha() and text not in _ACCENTS and left < middle < right:
            return other
    return None
