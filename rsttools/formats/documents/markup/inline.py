"""Spelling out what inline markup says, where dropping the tags would change a fact: powers, formulae, ticks."""

import re
from itertools import cycle, filterfalse, pairwise
from string import ascii_lowercase
from unicodedata import combining, normalize

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.list_markers import BULLETS, ROMAN_NUMERALS
from rsttools.formats.documents.markup.looks import (
    has_gap,
    icon_sign,
    is_styled_as_inline,
    shift,
    telling_bullet,
    text_of,
    typed_in,
)

FORMULA = "display-formula"
"""The tag that a formula gets if it stands on a line of its own."""
REFERENCES = "works-cited"
"""The tag that our own converters give a list of references, which has a `<p>` for each."""
# One step with alternatives, here and below, since the time of XPath's `|` grows with the square of what it finds.
STRUCK_OUT = "/descendant::*[self::del or self::s or self::strike or contains(@style, 'line-through')]"

IN_LINE = {
    *("a", "abbr", "b", "bdi", "big", "cite", "code", "comment", "em", "font", "i", "ins", "label", "mark", "nobr"),
    *("q", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "input", "select", "option", "textarea"),
}

_ALTERNATIVES = "/descendant::*[self::case[../default[normalize-space()]] or self::progress[not(contains(., '%'))]]"
"""EPUB's `switch` shows one branch, and a browser draws a bar in place of these words."""
# As Word, LibreOffice, Google Docs and Pandoc export them. Pandoc's deletions go the same way.
_COMMENTS = (
    "/descendant::*[@class='msocomanchor' or @class='msocomtxt' or self::a[starts-with(@href, '#cmnt')]"
    " or self::div[p[1]/a[starts-with(@href, '#cmnt_ref')] or contains(@style, 'mso-element:comment-list')]"
    " or self::span[@data-author][@class='comment-start' or @class='deletion']"
    " or @class='annotation_style_by_filter']"
)
_FORMULA_CLASSES = {"katex-display", "katex", "mwe-math-element", "math"}
ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_TEX_DELIMITERS = re.compile(r"\s*(?:\\[(\[]|\{\\(?:display|text)style)(.*)(?:\\[)\]]|\})\s*", re.DOTALL)
_MATHML = {
    **dict.fromkeys(["msup", "mover"], "{}^{}"),
    **dict.fromkeys(["msub", "munder"], "{}_{}"),
    **dict.fromkeys(["msubsup", "munderover"], "{}_{}^{}"),
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_ACCENTS = dict(zip("¯‾―^ˆ~˜˙¨ˇ→", "\u0304\u0304\u0304\u0302\u0302\u0303\u0303\u0307\u0308\u030c\u20d7", strict=True))
_LARGE_OPERATOR = re.compile("[∏-∑∫-∳⋀-⋃⨀-⨆]|lim|max|min|sup|inf|log")
_FUNCTION = re.compile("(?:arc)?(?:sin|cos|tan|cot)h?|ln|log|exp|max|min|det|dim|gcd|mod|arg|lim|sup|inf")
_INVISIBLE_OPERATORS = {0x2061: " ", 0x2062: "", 0x2063: ",", 0x2064: " "}
_ON_THE_LINE = re.compile(r"st|nd|rd|th|e|er|re|[®™℠*†‡+°′″$£€¥¢]+|\.\d\d|[\[(].*[\])]|", re.DOTALL)
# A number, a variable or a unit, which a raised digit is the power of. After any other word it marks a note.
_BASE = re.compile(
    r"(?:[\d)]|_\w+|(?<![^\W\d])(?<!\w['’])(?:[^\W\d]{1,2}|sin|cos|tan|log|sec|miles?|yards?|feet|foot|inch(?:es)?)|met(?:er|re)s?)$"
    r"(?<!\b(?:1[5-9]|20)\d\d)(?<!\bet al)"  # A year is none.
)
_MONEY_OR_NAME = re.compile(r"(?:[$£€¥] ?(?!10$)\d[\d,.]*(?:[kKmM]| ?[bmt]n)?|[A-Z]\w+-\d+)$")
"""Such as `£5.2m` and `COVID-19`."""
_REMARK = re.compile(r"(?:[A-Z]{2}s?|[a-z]{3}|al\.|[ (]\d{4}|[a-z]{2}\.? \d\d?[A-Za-z]?|[=<] ?[\d.]+)\)$")
"""In brackets, as `(HF)`, `(Lee, 2020)`, `(Table 1)` and `(p = 0.03)` are."""
_WHOLE_PRICE, _CENTS = re.compile(r"[$£€] ?\d[\d,]*$"), re.compile(r"00|50|9\d|[2-9]9")
"""Any other number after a price is more likely a note's mark."""
_SYLLABLE = re.compile(r"(?<!\w)[^\W\dA-Z][^\W\dA-Zx-z]$")
"""No unit has a power of two digits, so after `ma` or `in` such a number is a tone or a note."""
_ELEMENTS = (
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb "
    "Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au "
    "Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf"
)
_MASSES = {symbol: range(max(2 * z - 4, z + (z > 1)), 8 * z // 3 + 2) for z, symbol in enumerate(_ELEMENTS.split(), 1)}
"""Roughly, those that each element's isotopes have."""
_SYMBOL = re.compile(r"[A-Z][a-z]?(?![a-z'’])")
_LONE_CAPITAL = re.compile(r"[B-HJ-Z](?![\w.'’])")
_WORD_AND_SYMBOL = re.compile(r"(?:He|O|I|In|As|At|Be|Am),? [^\W\d]")
_SENTENCE_START = re.compile(r"(?:^|\n|[.!?;][”’\"]?\s)\s*$")
_QUOTED = re.compile(r"[“‘„«»\"].*[”’“«»\"]", re.DOTALL)
_DISPLAYED_TEX = re.compile(
    r"(?=..+?[\\=^_])(?:\$\$([^$]+)\$\$|\\\[((?:(?!\\\]).)+)\\\]|\\begin\{((?:equation|align)\*?)\}.*\\end\{\3\})",
    re.DOTALL,
)
_FRACTION = re.compile(r"\d\d?[/⁄]\d\d?")
_PHONETIC = re.compile(r"[hwjɦɣʕ]+ [^\W\dA-Z]|[mnŋɲ] [bdgɡɟptkz][^\W\d]?[aeiouɛɔəɪʊ]|[ŋɐ-ʯ]+ ")
"""Raised letters, a space, and the rest of their word."""
_AROUND_PHONETIC = re.compile(r"[^\W\d_]{2} [^\W\dA-Z_]|[^\W\d_] (?!d[rstx-z])[^\W\dA-Z_](?:[^\W\d_]|[\]/])")
"""Parts of a word, with a space for any letter that is raised in it. Two letters alone may be variables."""
_RAISED_LETTERS = {
    ord(normalize("NFKC", raised)): raised for raised in "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻʱˠˤᵑᶮᵊᵋᵓᶦᶷᵄᵅᶴᶾᶢᶞᶿʶʴᶣᵚᶤᶶᶺ"
} | {ord("ʔ"): "ˀ"}
_LAST_OPERAND = re.compile(r"(?<=.)[/^_](?:[-−+]?[\w.]+|\(.*\))$")
_SIMPLE = re.compile(r"[-−+]?[\w.]*")
_PRODUCT = re.compile(r"[-−+]?[\d.]+[^\W\d]\w*")
_LONGEST_OVERLINED = 3
"""In characters. A bar marks a mean or a negation, but over more it is an ornament."""
_SVG_LABELS = (
    "(.//text | .//foreignobject)[not(ancestor::foreignobject)]"
    "[not(ancestor-or-self::*[@hidden or parent::switch and preceding-sibling::*])]"
)
_BACKWARDS = "//*[self::bdo or contains(@style, 'bidi-override')][@dir = 'rtl' or contains(@style, 'rtl')][not(*)]"
"""As an address is typed to hide it from robots."""
_CAPTIONS = (
    "/descendant::*[self::p or self::div][@class = 'code-block-caption' or @class = 'wp-caption-text'"
    " or @class = 'caption' and parent::div[contains(@class, 'figure')]]"
)
"""As Docutils, Sphinx and WordPress mark them."""
_ICONS = (
    "(. | * | */*)/*[self::img[not(@data-description)] or not(*) and (self::i[@class] or (self::i or self::span)"
    " and (@title or @aria-label or contains(@class, 'icon') or contains(@class, 'fa-') or contains(@class, 'bi-')))]"
)
"""An office file's picture has a description, or a name such as "Picture 3", which does not stand in for it."""
SCRIPT = re.compile(r"\s*(?:[-−+‑][\d,–]*|[\d,–][-‑\d,–]*[m+−]?|\w)\s*")
"""Text that is a power, an index or a note's mark if it is moved up or down by some length."""
_CHINESE = ["", *"一二三四五六七八九"]
NUMERALS = {
    "a": ["", *(letter * times for times in (1, 2, 3) for letter in ascii_lowercase)],
    "i": ROMAN_NUMERALS,
    "01": [f"{number:02}" for number in range(10)],
    "а": ["", *"абвгдежзиклмнопрстуфхцчшщ"],
    "一": [tens + units for tens in ("", "十", *(f"{digit}十" for digit in _CHINESE[2:])) for units in _CHINESE],
    "①": ["", *map(chr, range(ord("①"), ord("⑳") + 1))],
    "one": ["", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"],
    "first": ["", "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth"],
}
"""Each style is named by its first number. Letters go on as in Word: `aa`, `bb`."""


def spell_out(root: Element, guesses: list[str]) -> None:
    for element in [found for path in (STRUCK_OUT, _COMMENTS, _ALTERNATIVES) for found in root.xpath(path)]:
        _replace(element, gap_left_by(typed_in(element)))
    for bullet in root.xpath("//span[contains(translate(@style, 'I ', 'i'), 'mso-list:ignore')]"):  # Word's.
        if text_of(bullet) in (*BULLETS, "o", "·"):
            _replace(bullet, f"{telling_bullet(text_of(bullet))} ")
    _spell_out_formulae(root)
    for element in root.findall(".//*[@style]"):
        _style_as_tags(element)
    for element in root.xpath(_BACKWARDS):
        if (element.text or "").isascii():
            element.text = (element.text or "")[::-1]
    _spell_out_pictures(root, guesses)
    _spell_out_scripts_and_quotes(root)
    _space_out(root)


def _spell_out_pictures(root: Element, guesses: list[str]) -> None:
    for caption in root.xpath(_CAPTIONS):
        caption.tag = "figcaption"
    for image in root.findall(".//img[@alt]"):
        # An emoji, or a large first letter.
        alt = image.get("alt", "").strip()
        following = (
            image.tail
            or image.getnext() is None
            and image.xpath("string((parent::a | parent::span)/following-sibling::node()[1])")
        )
        is_glued = re.match(r"[^\W\d]", str(following or "")) and re.fullmatch(r"\W?\w", alt)
        if is_glued or "emoji" in image.get("class", "") or re.fullmatch(r"[^\w\0-\u2130]{1,8}", alt):
            image.tag, image.text = "span", alt
    for table in filterfalse(arranges_blocks, root.findall(".//table")):
        _name_icons(table, guesses)
    for picture in list(root.iter("svg")):
        for line in picture.xpath(".//p | .//div | .//br | .//li | .//tspan[@x and (@y or @dy)]"):
            line.text = f" {line.text or ''}"
        if labels := " ".join(map(text_of, picture.xpath(_SVG_LABELS))).strip():
            _replace(picture, labels)
            picture.tag = "figcaption"


def _spell_out_scripts_and_quotes(root: Element) -> None:
    """From the inside out, since each may hold the other."""
    for link in root.findall(".//a[@role='doc-noteref']"):
        if link.find(".//sup") is None and next(link.iterancestors("sup"), None) is None:
            _replace(link, superscript(text_of(link), is_link=True))
    _join_scripts(root)
    surroundings = _surroundings(root)
    for element in reversed(list(root.iter("sup", "sub", "q"))):
        if element.tag == "q":
            is_inner = len(list(element.iterancestors("q"))) % 2
            text = text_of(element)
            _replace(element, text if _QUOTED.fullmatch(text) else f"‘{text}’" if is_inner else f"“{text}”")
        else:
            # Word processors often raise the space beside a mark too.
            typed = typed_in(element)
            before, after = (" " if edge.isspace() else "" for edge in (typed[:1], typed[-1:]))
            preceding, following, is_numerator = surroundings[element]
            _replace(element, before + _off_the_line(element, preceding, after + following, is_numerator) + after)


def gap_left_by(struck: str) -> str:
    """Words that are struck out with the spaces on both sides would leave their neighbours joined."""
    return " " if struck[:1].isspace() and struck[-1:].isspace() and struck.strip() else ""


def _join_scripts(root: Element) -> None:
    """Editors cut one power or index into several elements. Links are marks of their own."""
    first = None
    for script in root.xpath("//*[self::sup or self::sub][not(.//a or @hidden)]"):
        if re.search("ref|note|cit", script.get("class", "")):
            continue
        if first is not None and script.getprevious() is first and not first.tail and script.tag == first.tag:
            script.tag, first.tail, script.tail = "span", script.tail, None
            first.append(script)
        else:
            first = script


def _name_icons(table: Element, guesses: list[str]) -> None:
    """Icons that are all of a cell are its answer, such as Yes or No."""
    for icon in table.xpath("descendant::svg[not(.//text)][ancestor::td or ancestor::th]"):
        title = icon.findtext("title") or icon_sign(icon)
        icon.tag, icon.text, icon[:] = "i", None, []
        icon.attrib.update({"title": title, "class": "icon"})
    for cell in table.xpath("(tr | */tr)/*[not(normalize-space(translate(., '\u00a0', ' ')))]"):
        for icon in (icons := cell.xpath(_ICONS)):
            name = icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon_sign(icon)
            icon.tag, icon.text = "span", f" {name} "
        if not text_of(cell) and any(icon.get("alt") is None for icon in icons):
            guesses.append("icons with no name in a table's cells")


def _surroundings(root: Element) -> dict[Element, tuple[str, str, bool]]:
    """For each raised or lowered element, the text before and after it in its line, and whether a fraction's stroke
    and denominator follow. Any of these may be in a wrapper of its own."""
    if next(root.iter("sup", "sub"), None) is None:
        return {}
    texts: list[str] = ["\n"]
    starts: dict[Element, int] = {}
    ends: dict[Element, int] = {}
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in ("sup", "sub"):
            (starts if event == "start" else ends)[element] = len(texts)
        elif element.tag not in IN_LINE:
            texts.append("\n")
        if text := element.text if event == "start" else element.tail:
            texts.append(text)
    lowered = {start for element, start in starts.items() if element.tag == "sub"}
    texts.append("")
    return {
        element: (
            "_" * (starts[element] - 1 in lowered) + _with_its_start(texts, starts[element] - 1),
            texts[end],
            texts[end][:1] == "⁄" or texts[end].strip() == "/" and end + 1 in lowered,
        )
        for element, end in ends.items()
    }


def _with_its_start(texts: list[str], at: int) -> str:
    """A price's sign often has an element of its own, and so may the first part of a word."""
    is_in_word = texts[at - 1][-2:].isalpha() and len(texts[at - 1]) > 1 and texts[at].isalpha() and texts[at].islower()
    return texts[at - 1] + texts[at] if is_in_word or texts[at - 1] in ("$", "£", "€") else texts[at]


def _space_out(root: Element) -> None:
    """Put a space where styles set words apart, and where a fraction would run into a number."""
    last, is_apart = " ", False
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start" and element.tag in ("pre", "xmp", "listing"):
            walk.skip_subtree()
            continue
        place, side = ("text", "left") if event == "start" else ("tail", "right")
        is_apart = is_apart or has_gap(element, side)
        if text := getattr(element, place):
            is_apart |= event == "start" and last.isdigit() and bool(_FRACTION.fullmatch(text))
            is_joined = last.isspace() or last in "([“‘" or text[0].isspace() or text[0] in ".,;:!?)]”’"
            if is_apart and not is_joined:
                setattr(element, place, f" {text}")
            last, is_apart = text[-1], False


def arranges_blocks(table: Element) -> bool:
    """Whether its markup alone shows that it is a page's layout."""
    if table.get("role") in ("presentation", "none", "table"):
        return table.get("role") != "table"
    if "hlist" in table.get("class", "").split():  # Sphinx's list in columns.
        return True
    blocks = table.iterdescendants("table", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
    return not table.xpath("thead | tr/th | tbody/tr/th") and next(blocks, None) is not None


def _style_as_tags(element: Element) -> None:
    if element.tag == "div" and is_styled_as_inline(element) and not len(element):
        element.tag = "span"
    if "overline" in element.get("style", "") and len(text := text_of(element)) <= _LONGEST_OVERLINED:
        _replace(element, overlined(text))
    tag, is_named = shift(element)
    if tag and element.tag in ("span", "a", "small", "i", "em", "b", "font"):
        is_marked = element.xpath("ancestor::sup | ancestor::sub | .//sup | .//sub")
        if not is_marked and (is_named or SCRIPT.fullmatch(text_of(element))):
            text = typed_in(element)
            if element.tag == "a" or element.find(".//a") is not None:
                _replace(element, "")
                element.tag = "a"
                element = etree.SubElement(element, "sup")
            _replace(element, text)
            element.tag = tag


def numeral(number: int, style: str) -> str:
    """An item's number, in one of `NUMERALS` or its capitals. In any other style it is in digits."""
    names = NUMERALS.get(style.lower(), [])
    name = names[number] if 0 < number < len(names) else str(number)
    return name.upper() if style.isupper() else name


def lettered(number: int, letters: str) -> str:
    """As browsers and LibreOffice count: `z`, `aa`, `ab`."""
    if number < 1:
        return str(number)
    before, last = divmod(number - 1, len(letters))
    return (lettered(before, letters) if before else "") + letters[last]


def overlined(text: str) -> str:
    return re.sub(r"\S", "\\g<0>\u0304", text) if len(text.strip()) <= _LONGEST_OVERLINED else text


def box(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def _replace(element: Element, text: str) -> None:
    del element[:]
    element.text = text


def _off_the_line(element: Element, before: str, after: str, is_numerator: bool) -> str:
    text = text_of(element)
    if not before.strip() and not after.strip() and len(re.findall(r"[^\W\d]{2,}", text)) > 2:
        return text  # Small print.
    if element.tag == "sup" and is_numerator:
        return f" {text}" if before[-1].isdigit() or before == "+" else text  # Wikipedia hides a plus there.
    is_link = bool(element.xpath("parent::a | .//a | ancestor::a[normalize-space() = $text]", text=text))
    script = subscript(text, before) if element.tag == "sub" else superscript(text, before, after, is_link)
    has_partner = not element.tail and getattr(element.getnext(), "tag", None) in ("sub", "sup")
    return f"{script} " if would_run_on(script, after) and not has_partner else script


def would_run_on(script: str, after: str) -> bool:
    """Whether a space must end a power or an index, as in `n^2 m`. A capital may be an isotope's symbol."""
    is_label = script[1:].isupper() and len(script) > 2 and after[:1].isalpha()
    is_open = script[:1] in "^_" and (after[:1].islower() or is_label)
    return script[-1:].isalnum() and (is_open or after[:1].isdigit())


def superscript(text: str, before: str = "", after: str = "", is_link: bool = False) -> str:
    """Raised text as a power, an isotope's mass or a note's mark, by the text on each side of it."""
    text = text.replace("\u2011", "-")
    is_typed_degree = text in ("o", "0") and before[-1:].isdigit() and re.match(r" ?[CFNSEW]\b", after)
    if text in ("◦", "∘") or is_typed_degree:  # The former are TeX's.
        return "°"
    if not is_link and _is_phonetic(text, before, after):
        return text.translate(_RAISED_LETTERS)
    if _ON_THE_LINE.fullmatch(text):
        return text
    if _CENTS.fullmatch(text) and not is_link and _WHOLE_PRICE.search(before[-20:]):
        return f".{text}"
    has_base = _BASE.search(before[-9:]) and not (re.match(r"\d\d", text) and _SYLLABLE.search(before[-9:]))
    has_base = has_base and not _MONEY_OR_NAME.search(before[-20:])
    has_base = has_base and (text in ("2", "3") or not _REMARK.search(before[-9:]))
    has_base = has_base and not (re.search(r"\d[,–]\d", text) and re.search(r"\b[a-z]{2}$", before[-9:]))  # Citations.
    is_note = is_link or re.fullmatch(r"\d[\d,–\s-]*", text) and not has_base and not _leads_symbol(text, before, after)
    return f"[{text}]" if is_note else f"^{operand(text)}"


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


def _spell_out_formulae(root: Element) -> None:
    """KaTeX, MathJax and MediaWiki each write a formula two or three times, of which we keep one."""
    for block in root.xpath("/descendant::*[self::p or self::div][not(*)]"):  # MathJax would draw these.
        if typed := _DISPLAYED_TEX.fullmatch((block.text or "").strip()):
            block.tag, block.text = FORMULA, (typed[1] or typed[2] or typed[0]).strip()
    has_scripts = any(script.get("type", "").startswith("math/tex") for script in root.iter("script"))
    stack = [root]
    while stack:
        element = stack.pop()
        classes, kind = set(element.get("class", "").split()), element.get("type", "")
        is_rendering = any(name.startswith("MathJax") for name in classes)
        is_marked = element.tag in ("span", "div", "img") and classes & _FORMULA_CLASSES
        is_formula = is_rendering or element.tag in ("math", "mjx-container") or kind.startswith("math/tex")
        if is_rendering and has_scripts:
            _replace(element, "")
        elif is_formula or is_marked and element.find(".//p") is None:
            modes = {*classes, *(part.get("display") for part in element.iter("math", "mjx-container"))}
            is_display = modes & {"block", "true", "display", "katex-display"} or "display" in kind
            tex = " ".join(_formula(element).split())
            runs_on = not is_display and ENDS_IN_COMMAND.search(tex) and (element.tail or "")[:1].isalpha()
            _replace(element, tex + "{}" if runs_on else tex)
            element.tag = FORMULA if is_display or element.tag == "div" else "span"
            element.attrib.clear()
        else:
            stack += element
    for fraction in root.xpath("//*[@class = 'tion'][*[@class = 'num']][*[@class = 'den']]"):  # Wikipedia's.
        parts = (operand(text_of(part)) for part in fraction if part.get("class") in ("num", "den"))
        _replace(fraction, ("" if fraction.getprevious() is None else " ") + "/".join(parts))


def _formula(element: Element) -> str:
    math, image = next(element.iter("math"), None), next(element.iter("img"), None)
    if math is None:
        # Pandoc sets a simple formula in HTML. What is raised there is never a note's mark.
        for script in reversed(list(element.iter("sup", "sub"))):
            text, mark = text_of(script), "^" if script.tag == "sup" else "_"
            gap = " " if (script.tail or "")[:1].isdigit() else ""
            _replace(script, mark + grouped(text) + gap if text.strip("′″°∘") else text.replace("∘", "°"))
        tex = text_of(element) or ("" if image is None else image.get("alt", ""))
    else:
        annotations = (text_of(note) for note in math.iter("annotation") if "tex" in note.get("encoding", "").lower())
        tex = next(annotations, None) or math.get("alttext") or _linear(math)
    return bare[1] if (bare := _TEX_DELIMITERS.fullmatch(tex)) else tex


def side_by_side(parts: list[str]) -> str:
    """A formula's parts, with a space where one would run into the next, as in `1 1/2`, `1/2 x` and `sin x`."""
    spaced = (
        f" {part}" if _would_join(before, part, "".join(parts[at : at + 3])) else part
        for at, (before, part) in enumerate(pairwise(["", *parts]))
    )
    return "".join(spaced)


def _would_join(before: str, part: str, onward: str) -> bool:
    """`onward` is the part with the next few, since each letter of a name may be one."""
    if before[-1:].isdigit() and part[:1].isdigit() and re.search("[/^_]", before + part):
        return True
    if operand := _LAST_OPERAND.search(before[-80:]):
        starts_name = re.match("[A-Z][a-z]{2}", onward) and part or operand[0][-1].islower() and part[:1].isalpha()
        return bool(
            re.match(r"[\w(√]", part) if operand[0][0] == "/" else starts_name or would_run_on(operand[0], part)
        )
    return before[-1:].isalnum() and part[:1].isalnum() and any(map(_FUNCTION.fullmatch, (before, part)))


def _linear(math: Element) -> str:
    """MathML on one line."""
    done: dict[Element, str] = {}
    for element in reversed(list(math.iter())):
        done[element] = _construct(element, [done.pop(child) for child in element])
    return done[math].translate(_INVISIBLE_OPERATORS)


def _construct(element: Element, parts: list[str]) -> str:
    tag = str(element.tag)
    if tag == "mover" and len(parts) == 2 and parts[1] and (parts[1] in _ACCENTS or combining(parts[1][0])):
        return accented(*parts)
    if tag == "munder" and parts[1:] == ["_"]:
        return accented(parts[0], "\u0332")
    if tag == "mfrac" and re.fullmatch("0[a-z]*", element.get("linethickness", "")):
        return "; ".join(parts)
    if tag in _MATHML and _MATHML[tag].count("{}") == len(parts):
        base, *others = (part.strip() for part in parts)
        if tag != "mfrac" and _LARGE_OPERATOR.fullmatch(base):
            return re.sub(r"[_^](?=\^|$)", "", _MATHML[tag].format(base, *map(operand, others))) + " "
        # Below a stroke or off the line, `ab` may be two variables or one name. Only the markup tells.
        are_products = (child.tag == "mrow" and len(child) > 1 and tag != "msub" for child in element[1:])
        others = [
            f"({part})" if is_one and part.isalnum() else part
            for part, is_one in zip(others, are_products, strict=True)
        ]
        return _MATHML[tag].format(*map(operand, (base, *others)))
    if tag == "mmultiscripts":
        split = next((at for at, child in enumerate(element) if child.tag == "mprescripts"), len(parts))
        return _scripts(parts[split + 1 :]) + "".join(parts[:1]) + _scripts(parts[1:split])
    if tag == "mfenced":
        return element.get("open", "(") + element.get("separators", ",")[:1].join(parts) + element.get("close", ")")
    if tag == "msqrt":
        return f"√({side_by_side(parts)})"
    if "annotation" in tag or tag in ("mphantom", "mspace"):
        return " " if tag == "mspace" else ""
    between = {"mtr": ", ", "mlabeledtr": ", ", "mtable": "; "}.get(tag)
    return (element.text or "").strip() + (between.join(parts) if between else side_by_side(parts))


def accented(base: str, sign: str) -> str:
    """A bar reaches over each letter."""
    accent = _ACCENTS.get(sign, sign)
    return (
        re.sub(r"\w", rf"\g<0>{accent}", base)
        if accent in ("\u0304", "\u0305", "\u0332") and base.isalnum()
        else grouped(base) + accent
    )


def _scripts(parts: list[str]) -> str:
    return "".join(mark + grouped(part) for mark, part in zip(cycle("_^"), parts) if part)
