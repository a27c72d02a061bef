"""Raised and lowered text in any format: powers, indexes, isotopes and the marks of notes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, takewhile
from unicodedata import normalize

NOTE_SIGNS = "*∗⋆†‡"
"""The marks of notes that stay as they are when raised, with no caret or brackets."""
_ON_THE_LINE = re.compile(
    rf"st|nd|rd|th|e|er|re|[iè]*mes?|ères?|ers|lles?|ste|[{NOTE_SIGNS}®™℠+°′″$£€¥¢,]+|\.\d\d|:\s?\d.*|[\[(].*[\])]|",
    re.DOTALL,
)
_ORDINAL = re.compile(r"(?:st|nd|rd|th|ST|ND|RD|TH)[-.,;:)]?")
_ABBREVIATION = re.compile(
    r"\b(?:(?:M\^rs?|D\^r|S\^t|W\^m)\^\.?\s[A-Z]|N\^os?\^\.?\s?\d|M\^c\^[A-Z][a-z]|n\^os?\^\.?\s\d|\d\.?\^o\^\s[^\W\d])"
)
"""As older books print them before a name or a number. Carets stand around the raised letters."""
_WORD_START = r"(?<![^\W\d])(?<!\w['’])"
_BASE = re.compile(rf"(?:[\d)|∥‖⟩]|_\w+|{_WORD_START}(?:[^\W\d]|[^\W\d][x-z]|[α-ω]\w|[mck]m|sin|cos|tan|log))$")
"""A number, a variable or a function, which may have any power."""
_UNIT = re.compile(
    rf"(?:{_WORD_START}(?:[^\W\d]{{2}}|sec|miles?|yards?|feet|foot|inch(?:es)?|[Cc]hi|[Tt]au|[Ee]ta"
    r"|[kMG]pc|[kmMGT]eV|deg|rad|arc(?:sec|min)|erg|mag|mol)"
    r"|met(?:er|re)s?|\)|[^\W\d](?<![a-z]{3})\])$(?<!et al)"
)
"""Or what else is only ever squared or cubed, as `SD` is."""
_SHORT_WORD = re.compile(r"\b(?:(?![mp]i)[a-z][aeiou]|i[st]|o[fnr]|u[ps]|a[ns]|by|[A-Z][a-z]+ [A-Z][aeiougn])$")
"""Or a syllable with its tone, or a surname."""
_NO_BASE = re.compile(
    r"(?:[$£€¥] ?(?!10$)\d[\d,.]*(?:[kKmM]| ?[bmt]n)?|\b(?:1[5-9]|20)\d\d"  # Money and years,
    r"|[A-Z]\w+-\d+|[A-Z]{2}\d+"  # names such as `COVID-19` and `BRCA1`,
    r"|(?:[A-Z]{2}s?|[a-z]{3}|al\.|[ (]\d{4}|[a-z]{2}\.? \d\d?[A-Za-z]?|[=<] ?[\d.]+)\))$"  # `(HF)`, `(Table 1)`.
)
_SURE_POWER = re.compile(r"(?:\b10\^\d+|(?:\b[^\W\d]|m|\))\^[23])$")
_MARKS = re.compile(r"\[\d[\d,–\s-]*\]")
_MARKS_NEARBY = 4
_WHOLE_PRICE, _CENTS = re.compile(r"(?:[$£€] ?\d[\d,]*\.?|\d ?€)$"), re.compile(r"00|50|9\d|[2-9]9")
"""Any other number after a price is more likely a note's mark."""
_CURRENCY = re.compile(r"\s?(?:[$£€₽]|zł|Kč|kr\b|EUR|CHF)")
_ELEMENTS = (
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb "
    "Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au "
    "Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf"
)
_MASSES = {symbol: range(max(2 * z - 4, z + (z > 1)), 8 * z // 3 + 2) for z, symbol in enumerate(_ELEMENTS.split(), 1)}
"""Roughly, those that each element's isotopes have."""
_SYMBOL = re.compile(r"[A-Z][a-z]?(?![a-z'’])")
_NUMBERED_SYMBOL = re.compile("|".join(f"{z}(?={symbol}(?![a-z]))" for z, symbol in enumerate(_ELEMENTS.split(), 1)))
"""The atomic number that may stand below a mass."""
_LONE_CAPITAL = re.compile(r"[B-HJ-Z](?![\w.'’])")
_WORD_AND_SYMBOL = re.compile(r"(?:He|O|I|In|As|At|Be|Am),? [^\W\d]")
_SENTENCE_START = re.compile(r"(?:^|\n|[.!?;][”’\"]?\s)\s*$")
_PHONETIC = re.compile(r"[hwjɦɣʕ]+ [^\W\dA-Z]|[mnŋɲ] [bdgɡɟptkz][^\W\d]?[aeiouɛɔəɪʊ]|[ŋɐ-ʯ]+ ")
"""Raised letters, a space, and the rest of their word."""
_AROUND_PHONETIC = re.compile(r"[^\W\d_]{2} [^\W\dA-Z_]|[^\W\d_] (?!d[rstx-z])[^\W\dA-Z_](?:[^\W\d_]|[\]/])")
"""Parts of a word, with a space for any letter that is raised in it. Two letters alone may be variables."""
_RAISED_LETTERS = {
    ord(normalize("NFKC", raised)): raised for raised in "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻʱˠˤᵑᶮᵊᵋᵓᶦᶷᵄᵅᶴᶾᶢᶞᶿʶʴᶣᵚᶤᶶᶺ"
} | {ord("ʔ"): "ˀ"}
_SIMPLE = re.compile(r"[-−+]?[\w.]*")
_PRODUCT = re.compile(r"[-−+]?[\d.]+[^\W\d]\w*")
SCRIPT = re.compile(r"\s*(?:[-−+‑][\d,–]*|[\d,–][-‑\d,–]*[m+−]?|\w|[A-Zv]P)\s*")
"""Text that is a power, an index or a note's mark if it is moved up or down by some length."""


def would_run_on(script: str, after: str, before: str = "") -> bool:
    """Whether a space must end a power or an index, as in `n^2 m`. A capital may be an isotope's symbol."""
    is_label = script[1:].isupper() and (len(script) > 2 or before.endswith("[")) and after[:1].isalpha()
    is_open = script[:1] in "^_" and (after[:1].islower() or is_label)
    return script[-1:].isalnum() and (is_open or after[:1].isdigit())


def superscript(text: str, before: str = "", after: str = "", is_link: bool = False) -> str:
    """Raised text as a power, an isotope's mass or a note's mark, by the text on each side of it."""
    text = text.replace("\u2011", "-")
    is_typed_degree = text in ("o", "0") and before[-1:].isdigit() and re.match(r" ?[CFNSEW]\b", after)
    if text in ("◦", "∘", "\\circ") or is_typed_degree:  # The former are TeX's.
        return "°"
    if not is_link and _is_phonetic(text, before, after):
        return text.translate(_RAISED_LETTERS)
    if before[-1:].isdigit() and _ORDINAL.fullmatch(text):
        return text
    marks_word = text == "e" and re.search("[a-hj-u]{2}[a-z]$", before[-3:])  # It ends no French ordinal there.
    if _ON_THE_LINE.fullmatch(text) and not marks_word or _ABBREVIATION.search(f"{before[-2:]}^{text}^{after[:3]}"):
        return text
    if not is_link and (cents := _as_cents(text, before[-20:], after)):
        return cents
    if (cited := re.fullmatch(r"([23]), ?(\d\d.*)", text)) and re.search(r"\b[ck]?m$", before[-3:]):
        return f"^{cited[1]}[{cited[2]}]"
    if re.fullmatch(r"\d{1,3}\)", text):
        return f"[{text[:-1]}]"
    is_number = _MARKS.fullmatch(f"[{text}]")
    is_note = is_number and not _is_power(text, before[-20:], after) and not _leads_symbol(text, before, after)
    return f"[{text}]" if is_link or is_note else f"^{operand(text)}"


def _as_cents(text: str, before: str, after: str) -> str:
    """With a decimal point, if the price has none."""
    leads_currency = re.search(r"\d[.,]?$", before) and _CURRENCY.match(after)
    if leads_currency and re.fullmatch(r",\d\d", text):
        return text
    if not (_CENTS.fullmatch(text) and (leads_currency or _WHOLE_PRICE.search(before))):
        return ""
    return f".{text}" if before[-1].isdigit() else text


def _is_power(number: str, before: str, after: str) -> bool:
    if number in ("2", "3") and (_UNIT.search(before) and not _SHORT_WORD.search(before) or re.match(r"\s?=", after)):
        return True
    if re.search("[,–]", number) and re.search(r"[A-Z]\d$", before):  # Citations, after a name such as `L2`.
        return False
    return bool(_BASE.search(before)) and not _NO_BASE.search(before)


def skipped_marks(scripts: list[tuple[str, str]]) -> Iterator[int]:
    """The places of those powers without which the notes' marks would skip a number, as in `[6]`, `type 2^7`, `[8]`.

    Each raised text of the document is given, after the text before it."""
    places = [at for at, (_, script) in enumerate(scripts) if _MARKS.fullmatch(script)]
    doubtful: dict[int, dict[int, int]] = defaultdict(dict)
    """By how many marks come before them, the place of each number."""
    for at, (before, script) in enumerate(scripts):
        if re.fullmatch(r"\^\d{1,3}", script) and not _SURE_POWER.search(before[-9:] + script):
            doubtful[bisect_left(places, at)].setdefault(int(script[1:]), at)
    for here, own in doubtful.items():
        earlier, later = (
            {int(mark) for place in nearby for mark in re.findall(r"\d{1,4}", scripts[place][1])}
            for nearby in (places[max(0, here - _MARKS_NEARBY) : here], places[here : here + _MARKS_NEARBY])
        )
        free = own.keys() - earlier - later
        for first in sorted(number for number in free if number - 1 in earlier):
            run = list(takewhile(free.__contains__, count(first)))
            yield from (own[number] for number in run if run[-1] + 1 in later)


def _is_phonetic(raised: str, before: str, after: str) -> bool:
    if not raised or not all(ord(letter) in _RAISED_LETTERS for letter in raised):
        return False
    is_in_word = len(raised) == 1 and after[:1].isalpha() and _AROUND_PHONETIC.search(f"{before[-2:]} {after[:2]}")
    # After a longer word, a letter marks a note.
    is_last = (
        raised in "hw" and not before[-3:].rjust(3).isalpha() or raised in "hwjs" and re.match(r"\]|/(?!\w)", after)
    )
    return bool((is_in_word or is_last) and before[-1:].isalpha() or _PHONETIC.match(f"{raised} {after[:3]}"))


def _leads_symbol(number: str, before: str, after: str) -> bool:
    """As in an isotope or the coupling `^3J`. A note's or a verse's number may lead a short word or an initial."""
    if below := _NUMBERED_SYMBOL.match(after):
        after = after[below.end() :]
    if not re.fullmatch("[0-9]{1,3}", number) or not (symbol := _SYMBOL.match(after)):
        return False
    if _WORD_AND_SYMBOL.match(after) and _SENTENCE_START.search(before[-9:]):
        return False
    is_initial = before[-1:] in "\n" and after[1:2] == "."
    is_isotope = int(number) in _MASSES.get(symbol[0], ()) and not is_initial
    return is_isotope or not before[-1:].strip() and bool(_LONE_CAPITAL.match(after))


def subscript(text: str, before: str) -> str:
    if _ON_THE_LINE.fullmatch(text) or text.isdecimal() and not before[-1:].isdigit():
        return text
    return f"_{grouped(text)}"


def grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def operand(text: str) -> str:
    """A part of a formula, in brackets if its end would not show."""
    is_bracketed = text.startswith("(") and text.find(")") == len(text) - 1
    return f"({text})" if _PRODUCT.fullmatch(text) else text if is_bracketed else grouped(text)
