"""What an element's style does to its text: symbol fonts, unseen colours and sizes, gaps and raised text."""

import math
import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from lxml.etree import _Element as Element
from turbohtml.cssom import StyleDeclaration

from rsttools.formats.documents.completeness import quotation

_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
}
_WINGDINGS = {
    **dict(zip(b"JKLo\xa8\xdf\xe0\xe7\xe8\xf3\xfb\xfc\xfd\xfe", "☺😐☹☐☐←→←→⇔✗✓☒☑", strict=True)),
    **dict(zip(b" lnquv\x9f\xa7\xd8", " ●■❑◆❖•▪➢", strict=True)),
}
_TELLING_BULLETS = {"✗✘✕✖❌": "✗", "☐": "[ ]", "☒☑": "[x]"}
_LEADING_ICON = "(*[1] | *[1][self::span][not(normalize-space())]/*[1])[self::svg or not(normalize-space())]"
_DENYING_NAME = re.compile(
    r"(?i)(?:red )?(?:no|x|cross|false|incorrect|wrong|not \w+|do ?n.t|excluded)(?: icon| mark)?"
)
_ICON_NAME = r"(?:\b(?:fa|bi|icon|glyphicon|lucide|mdi|feather|octicon)-+(?:circle-|square-)?|[#/])(?:{})(?![a-z\d])"
_ICON_SIGNS = {
    "✗": re.compile(_ICON_NAME.format("times|xmark|x(?!-twitter|-ray)|cross|ban|close|remove")),
    "✓": re.compile(_ICON_NAME.format("check2?|checkmark|tick|ok")),
}
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}
_ICON_FONT = re.compile(r"(?<![\w-])(?:material|google)[ -](?:icons|symbols)(?:[ -][a-z]+){0,2}|mat-icon|md-icon", re.I)
"""It draws a picture for a name such as `check_circle`. Classes and tags that choose it are named alike."""
SYMBOL_FONT = re.compile(
    rf"{_ICON_FONT.pattern}|symbol|w(?:ing|eb)dings(?: \d)?|(?:itc )?zapf ?dingbats|marlett|mt extra"
    r"|wp (?:typographic|math|iconic|greek|multinational).*"
    # From before Unicode, for phonetics, Greek, Hebrew and Indic scripts.
    r"|sil ?\w+ ?ipa(?:93)?|ipa-sam.*|sp(?:ionic|tiberian)|bw(?:grk[ln]|hebb)|kruti ?dev.*|preeti|sutonnymj",
    re.IGNORECASE,
)
_PRIVATE_PAGE = 0xF0
_WHITE = re.compile(r"white|#?(?:fff|f{6}|f{8})|(?:rgba?\()?255,255,255(?:,1)?\)?|1,1,1")
_BLACK = re.compile(r"black|#?(?:000|0{6})|rgba?\(0,0,0(?:,1)?\)")
_CLEAR = re.compile(r"transparent|#\w{3}0|#\w{6}00|\w+\((?:(?:[^,()]+,){3}|[^/()]+/)\s*(?:0+\.?0*|\.0+)%?\s*\)")
MAYBE_CLEAR = "maybe-transparent"
"""The colour of text about which a sheet's rules disagree."""
SIZELESS = "data-sizeless"
"""The attribute of an element whose own text has no size, though its children's may."""
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_PIXELS = {"px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "ex": 8, "ch": 8, "%": 0.16, "mm": 3.8, "cm": 38, "in": 96}
_FONT_SIZE = re.compile(r"(?<![\w./])(\d+\.?\d*|\.\d+)(p[xt]|[cm]m|in|r?em|ex|ch|%)(?!\w)")
_USUAL_SIZE = 16
_SMALLEST_LEGIBLE = 2
"""In pixels. It is 1.5 points, as in a PDF."""
PAINTING = re.compile(r"background(?:-color|-image)?|bgcolor|text-shadow|color-scheme|position")
"""The properties and attributes that may put something behind an element's text."""
_LEAST_SHIFT = 3
"""In pixels: what parts two words, or takes text off the line."""
_HIGHLIGHT = re.compile(r"highlight|\b(?:hl|hit|match)\b")
_BLOCK = re.compile(r"block|flex|grid|flow-root|list-item|table(?!-cell)")
_SIDE_BY_SIDE = re.compile(r"(?:inline-)?(?:flex|grid|table(?:-row)?)")
_LIST_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


@lru_cache(1000)
def declarations(style: str) -> dict[str, str]:
    """The winning value of each property, with `margin` and `padding` as their left and right sides."""
    parsed = StyleDeclaration.parse(style)
    values: dict[str, str] = {}
    for typed in parsed:
        name = typed.replace("inline-start", "left").replace("inline-end", "right").removesuffix("-inline")
        if name in ("margin", "padding") and (sides := parsed[typed].split() * 4):
            left, right = sides[:2] if name != typed else (sides[1 if len(sides) < 16 else 3], sides[1])
            values |= {f"{name}-left": left, f"{name}-right": right}
        else:
            values[name.removesuffix("-line").removesuffix("-type")] = parsed[typed]
    return values


def pixels(length: str) -> float:
    """Roughly, and 0 for what is no plain length."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _PIXELS.get(found[2], 0) if found else 0


def in_font(text: str, font: str, guesses: list[str]) -> str:
    """A symbol font draws other characters than the ones that are stored: `m` is μ."""
    if not SYMBOL_FONT.fullmatch(font):
        return text
    if _ICON_FONT.fullmatch(font) and text.strip():
        guesses.append(f"the icon {quotation(text)}")
        return " "
    characters, shown = _FONTS.get(font.lower(), {}), []
    for one in text:
        page, code = divmod(ord(one), 0x100)
        is_symbol = page in (0, _PRIVATE_PAGE) and not one.isspace()
        if is_symbol and code not in characters:
            guesses.append(f"{quotation(one)} in the font {font}")
        shown.append(characters.get(code, one) if is_symbol else one)
    return "".join(shown)


def first_family(families: str) -> str:
    return families.partition(",")[0].strip("\"' ")


def is_white(colour: str) -> bool:
    return bool(_WHITE.fullmatch("".join(colour.lower().split())))


def is_black(colour: str) -> bool:
    return bool(_BLACK.fullmatch("".join(colour.lower().split())))


def is_clear(colour: str) -> bool:
    return bool(_CLEAR.fullmatch(colour.lower()))


def is_tiny(size: str) -> bool:
    """A relative size is not, since we don't know what it is relative to."""
    return _font_pixels(size, math.nan, math.nan) < _SMALLEST_LEGIBLE


def _font_pixels(size: str, outer: float, root: float) -> float:
    """NaN if we cannot work it out."""
    if "(" in size or not (found := _FONT_SIZE.search(size.lower())):
        return math.nan
    base = root if found[2] == "rem" else outer if found[2] in ("em", "ex", "ch", "%") else _USUAL_SIZE
    return pixels(found[0]) * base / _USUAL_SIZE


def is_paint(value: str) -> bool:
    """Whether white text may show against this background."""
    return not is_white(value) and value.strip().lower() not in ("", "auto", "none", "transparent", "relative")


def faint_guess(text: str, look: str) -> str:
    """For white, tiny or transparent text that is read, since something that we cannot see may show it."""
    return f"the {look} text {quotation(text)}"


class _Look(NamedTuple):
    font: str = ""
    colour: str = ""
    """Empty unless it may hide the text."""
    is_painted: bool = False
    is_drawn: bool = False
    """Whether a gradient, an outline or a shadow shows the letters, whatever their colour."""
    is_tiny: bool = False
    is_black: bool = True
    is_on_black: bool = False
    """Of a bar behind some words. A whole block's text may get a light colour in ways that we don't follow."""
    size: float = _USUAL_SIZE
    root_size: float = _USUAL_SIZE


def apply_looks(root: Element, guesses: list[str]) -> list[str]:
    """Spell out a page's symbol fonts, and take out its tiny, white and transparent text, which is returned."""
    has_unseen_styles = bool(root.xpath("//link[@rel='stylesheet'] | //script | //style[contains(., '@import')]"))
    looks: dict[Element | None, _Look] = {None: _Look()}
    white: list[str] = []

    def shown(text: str | None, look: _Look) -> str | None:
        is_plain_white = is_white(look.colour)
        is_faint = look.colour and not (look.is_painted if is_plain_white else look.is_drawn)
        is_blacked_out = look.is_black and look.is_on_black
        if text and text.strip() and (is_faint or look.is_tiny or is_blacked_out):
            if not has_unseen_styles and look.colour != MAYBE_CLEAR:
                white.append(text)
                return " "
            kind = "tiny" if look.is_tiny else "white" if is_plain_white else "transparent"
            guesses.append(faint_guess(text, "black" if is_blacked_out else kind))
        return text and in_font(text, look.font, guesses)

    for element in root.iter():
        outer = looks[element.getparent()]
        look = looks[element] = _look(element, outer) if element.attrib else outer
        if element.text and not len(element) and _is_icon(element, look):
            element.set("alt", text_of(element))
            element.tag, element.text = "img", " "
        if (look.font or look.colour or look.is_tiny or look.is_on_black) and element.tag not in (
            "script",
            "style",
            "title",
        ):
            element.text = shown(element.text, look)
        if outer.font or outer.colour or outer.is_tiny or outer.is_on_black:
            element.tail = shown(element.tail, outer)
    for element in root.xpath(f"//*[@{SIZELESS}][*][not(@hidden)]"):
        element.text = shown(element.text, _Look(is_tiny=True))
        for child in element:
            child.tail = shown(child.tail, _Look(is_tiny=True))
    return white


def _is_icon(element: Element, look: _Look) -> bool:
    names = (look.font, str(element.tag), *element.get("class", "").split())
    return any(map(_ICON_FONT.fullmatch, names)) and len(text_of(element).split()) == 1


def _look(element: Element, outer: _Look) -> _Look:
    own = dict(element.items()) | declarations(element.get("style", ""))
    font = own.get("font-family") or own.get("font") or own.get("face") or outer.font
    # A link has a colour of its own.
    colour = own.get("-webkit-text-fill-color") or own.get("color") or ("blue" if "href" in own else "inherit")
    if colour.lower() in ("inherit", "currentcolor"):
        colour = "black" if outer.is_black else outer.colour
    ground = own.get("background-color") or own.get("background") or own.get("bgcolor")
    may_hide = is_white(colour) or is_clear(colour) or colour == MAYBE_CLEAR
    is_painted = any(PAINTING.fullmatch(name) and is_paint(value) for name, value in own.items())
    is_drawn = any(
        "text" in value.lower().split() if re.search("background|bgcolor", name) else is_paint(value)
        for name, value in own.items()
        if re.search("background|bgcolor|text-shadow|text-stroke", name)
    )
    typed = own.get("font-size") or own.get("font") or own.get("size") or "inherit"
    size, is_small = outer.size, outer.is_tiny
    if typed != "inherit":
        size = _font_pixels(typed, outer.size, outer.root_size)
        # The root's size may be only a unit for the others, and a drawing has a scale of its own.
        is_small = size < _SMALLEST_LEGIBLE and not element.xpath("self::html | ancestor-or-self::svg")
    return _Look(
        first_family(font),
        colour if may_hide else "",
        outer.is_painted or is_painted,
        outer.is_drawn or is_drawn,
        is_small,
        is_black(colour) and "color-scheme" not in own,
        is_black(ground) and element.tag in ("span", "mark", "font") if ground else outer.is_on_black,
        size,
        size if element.tag == "html" else outer.root_size,
    )


def set_apart(element: Element) -> None:
    """From the words beside it, but not from punctuation."""
    element.set("style", f"{element.get('style', '')};margin:1em")


def has_gap(element: Element, side: str) -> bool:
    parent = element.getparent()
    if parent is not None and element.tag != "comment" and _SIDE_BY_SIDE.fullmatch(_style(parent).get("display", "")):
        return True
    if (element.tag, side) == ("kbd", "right") and not element.tail and getattr(element.getnext(), "tag", "") == "kbd":
        return True
    style = _style(element)
    if not style or element.tag in ("sup", "sub") or "hidden" in element.attrib or _is_initial(element):
        return False
    display = style.get("display", "")
    if is_out_of_flow(element):  # Only its own text needs the gap: that around it runs on.
        return element.tag not in ("span", "a") or bool(text_of(element) or element.xpath(".//img | .//input"))
    # Inside a paragraph, a block is a line, as of verse, and the sentence goes on.
    if is_styled_as_block(element) or display == "table-cell":
        return True
    if display == "inline-block" and element.find("br") is not None:
        return True
    # The padding of code or of a highlight may be inside a word.
    is_highlight = element.tag in ("code", "kbd", "mark", "tt") or _HIGHLIGHT.search(element.get("class", ""))
    lengths = [f"margin-{side}", *([] if is_highlight else [f"padding-{side}"])]
    if display.startswith("inline-") and not re.fullmatch(r"[^\W\d]", text_of(element)):
        lengths += ["width", "min-width"]
    values = [style.get(name, "") for name in lengths]
    return sum(map(pixels, values)) >= _LEAST_SHIFT or any(re.search(r"[1-9]0*%|(?:var|calc)\(", one) for one in values)


def is_out_of_flow(element: Element) -> bool:
    style = _style(element)
    return style.get("float", "none") != "none" or style.get("position") in ("absolute", "fixed")


def _style(element: Element) -> dict[str, str]:
    return declarations(element.get("style", ""))


def _is_initial(element: Element) -> bool:
    """A large first letter, which floats or has the rest of its word after it."""
    floats, runs_on = _style(element).get("float") == "left", (element.tail or "")[:1].islower()
    letters = "".join(one for one in text_of(element) if category(one)[0] != "M") if floats or runs_on else ""
    initial = r"\W{0,2}[^\W\d](?:[’']|[^\W\d])?" if floats and runs_on else r"\W?[^\W\d]"
    return (floats or runs_on) and bool(re.fullmatch(initial, letters))


def is_styled_as_block(element: Element) -> bool:
    is_block = _BLOCK.match(_style(element).get("display", ""))
    return bool(is_block) and element.tag not in ("br", "img") and not _is_initial(element)


def is_styled_as_inline(element: Element) -> bool:
    return _style(element).get("display") == "inline"


def telling_bullet(bullet: str) -> str:
    """A cross or a box says something of its item. Any other bullet gives nothing."""
    return next((shown for signs, shown in _TELLING_BULLETS.items() if set(signs) & set(bullet)), "")


def icon_sign(icon: Element) -> str:
    """A tick or a cross, by the name that its class, its file or its sprite has."""
    names = " ".join(icon.xpath("@class | @src | use/@href"))
    return next((sign for sign, name in _ICON_SIGNS.items() if name.search(names)), "")


def own_bullet(element: Element) -> str:
    """By its style, or by the name of an icon that starts it."""
    for icon in element.xpath(_LEADING_ICON) if element.tag == "li" and not (element.text or "").strip() else ():
        name = icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon.findtext("title") or ""
        if _DENYING_NAME.fullmatch(name.strip()) or icon_sign(icon) == "✗":
            return "✗"
    return telling_bullet(_style(element).get("list-style", ""))


def list_style(element: Element) -> str:
    """The name of its markers' style in CSS, if it has its own. A picture or a sign is a bullet like any other."""
    typed = re.sub(r"""url\(.*\)|(["'])\W*\1""", " none ", _style(element).get("list-style", "").lower())
    names = [name for name in typed.split() if name not in ("inside", "outside", "inherit", "unset", "revert")]
    return min(names, key="none".__eq__) if names else _LIST_TYPES.get(element.get("type", ""), "")


def shift(element: Element) -> tuple[str, bool]:
    """`sup` or `sub` for text that is off the line, and whether the style says so by name, and not by a length."""
    style = _style(element)
    align = style.get("font-variant-position", "").replace("normal", "") or style.get("vertical-align", "")
    rise = {"super": _LEAST_SHIFT, "sub": -_LEAST_SHIFT}.get(align) or pixels(align)
    if align in ("top", "text-top") and "font-size" in style and "display" not in style:
        rise = _LEAST_SHIFT
    if style.get("position") == "relative":
        rise += pixels(style.get("bottom", "")) - pixels(style.get("top", ""))
    return "" if abs(rise) < _LEAST_SHIFT else "sup" if rise > 0 else "sub", align in ("super", "sub")


def text_of(element: Element) -> str:
    return typed_in(element).strip()


def typed_in(element: Element) -> str:
    """With any white space at its ends."""
    return "".join(map(str, element.itertext()))


def replace_content(element: Element, text: str) -> None:
    del element[:]
    element.text = text
