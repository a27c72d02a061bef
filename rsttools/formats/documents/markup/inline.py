"""Spelling out what inline markup says, where dropping the tags would change a fact: powers, formulae, ticks."""

import re
from itertools import filterfalse

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.list_markers import BULLETS
from rsttools.formats.documents.markup.formulae import spell_out_formulae
from rsttools.formats.documents.markup.generators import COMMENTS
from rsttools.formats.documents.markup.looks import (
    has_gap,
    icon_sign,
    is_styled_as_inline,
    replace_content,
    shift,
    telling_bullet,
    text_of,
    typed_in,
)
from rsttools.formats.documents.markup.scripts import SCRIPT, skipped_marks, subscript, superscript, would_run_on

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
_QUOTATION_MARKS = {"„“‚‘": "de cs sk", "«»“”": "fr it el ca", "«»„“": "ru uk", "„”«»": "pl", "「」『』": "ja"}
_QUOTED = re.compile(r"[“‘„«»\"].*[”’“«»\"]", re.DOTALL)
_FRACTION = re.compile(r"\d\d?[/⁄]\d\d?")
_LONGEST_OVERLINED = 3
"""In characters. A bar marks a mean or a negation, but over more it is an ornament."""
_SVG_LABELS = (
    "(.//text | .//foreignobject)[not(ancestor::foreignobject)]"
    "[not(ancestor-or-self::*[@hidden or parent::switch and preceding-sibling::*])]"
)
_BACKWARDS = "//*[self::bdo or contains(@style, 'bidi-override')][@dir = 'rtl' or contains(@style, 'rtl')][not(*)]"
"""As an address is typed to hide it from robots."""
_ICONS = (
    "(. | * | */*)/*[self::img[not(@data-description)] or not(*) and (self::i[@class] or (self::i or self::span)"
    " and (@title or @aria-label or contains(@class, 'icon') or contains(@class, 'fa-') or contains(@class, 'bi-')))]"
)
"""An office file's picture has a description, or a name such as "Picture 3", which does not stand in for it."""


def spell_out(root: Element, guesses: list[str]) -> None:
    for element in [found for path in (STRUCK_OUT, COMMENTS, _ALTERNATIVES) for found in root.xpath(path)]:
        replace_content(element, gap_left_by(typed_in(element)))
    for bullet in root.xpath("//span[contains(translate(@style, 'I ', 'i'), 'mso-list:ignore')]"):  # Word's.
        if text_of(bullet) in (*BULLETS, "o", "·"):
            replace_content(bullet, f"{telling_bullet(text_of(bullet))} ")
    spell_out_formulae(root)
    for element in root.findall(".//*[@style]"):
        _style_as_tags(element)
    for element in root.xpath(_BACKWARDS):
        if (element.text or "").isascii():
            element.text = (element.text or "")[::-1]
    _spell_out_pictures(root, guesses)
    _spell_out_scripts_and_quotes(root)
    _space_out(root)


def _spell_out_pictures(root: Element, guesses: list[str]) -> None:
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
            replace_content(picture, labels)
            picture.tag = "span" if re.match(r" ?[a-z,.]", picture.tail or "") else "figcaption"


def _spell_out_scripts_and_quotes(root: Element) -> None:
    """From the inside out, since each may hold the other."""
    for link in root.findall(".//a[@role='doc-noteref']"):
        if link.find(".//sup") is None and next(link.iterancestors("sup"), None) is None:
            replace_content(link, superscript(text_of(link), is_link=True))
    _join_scripts(root)
    surroundings, raised = _surroundings(root), list(root.iter("sup"))
    for element in reversed(list(root.iter("sup", "sub", "q"))):
        if element.tag == "q":
            language = "".join(element.xpath("ancestor-or-self::*[@lang][1]/@lang"))
            opening, closing = quotation_marks(language[:2].lower(), len(list(element.iterancestors("q"))))
            text = text_of(element)
            replace_content(element, text if _QUOTED.fullmatch(text) else opening + text + closing)
        else:
            # Word processors often raise the space beside a mark too.
            typed = typed_in(element)
            before, after = (" " if edge.isspace() else "" for edge in (typed[:1], typed[-1:]))
            preceding, following, is_numerator = surroundings[element]
            replace_content(
                element, before + _off_the_line(element, preceding, after + following, is_numerator) + after
            )
    for at in skipped_marks([(surroundings[element][0], text_of(element)) for element in raised]):
        raised[at].text = re.sub(r"\^(\d+)", r"[\1]", raised[at].text or "")


def quotation_marks(language: str, depth: int) -> tuple[str, str]:
    """Of a quotation inside so many others."""
    marks = next((marks for marks, languages in _QUOTATION_MARKS.items() if language in languages.split()), "“”‘’")
    return (marks[2], marks[3]) if depth % 2 else (marks[0], marks[1])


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
            "".join(texts[end : end + 1 + (end in lowered and texts[end].isdigit())]),  # With an isotope's symbol.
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
    blocks = table.iterdescendants("table", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
    return not table.xpath("thead | tr/th | tbody/tr/th") and next(blocks, None) is not None


def _style_as_tags(element: Element) -> None:
    if element.tag == "div" and is_styled_as_inline(element) and all(map(_is_in_line, element.iterdescendants())):
        element.tag = "span"
    if "overline" in element.get("style", "") and len(text := text_of(element)) <= _LONGEST_OVERLINED:
        replace_content(element, overlined(text))
    tag, is_named = shift(element)
    if tag and element.tag in ("span", "a", "small", "i", "em", "b", "font"):
        is_marked = element.xpath("ancestor::sup | ancestor::sub | .//sup | .//sub")
        if not is_marked and (is_named or SCRIPT.fullmatch(text_of(element))):
            text = typed_in(element)
            if element.tag == "a" or element.find(".//a") is not None:
                replace_content(element, "")
                element.tag = "a"
                element = etree.SubElement(element, "sup")
            replace_content(element, text)
            element.tag = tag


def _is_in_line(element: Element) -> bool:
    return element.tag in IN_LINE or element.tag == "img" or element.tag == "div" and is_styled_as_inline(element)


def overlined(text: str) -> str:
    return re.sub(r"\S", "\\g<0>\u0304", text) if len(text.strip()) <= _LONGEST_OVERLINED else text


def box(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def _off_the_line(element: Element, before: str, after: str, is_numerator: bool) -> str:
    text = text_of(element)
    if not before.strip() and not after.strip() and len(re.findall(r"[^\W\d]{2,}", text)) > 2:
        return text  # Small print.
    if element.tag == "sup" and is_numerator:
        return f" {text}" if before[-1].isdigit() or before == "+" else text  # Wikipedia hides a plus there.
    is_link = bool(element.xpath("parent::a | .//a | ancestor::a[normalize-space() = $text]", text=text))
    script = subscript(text, before) if element.tag == "sub" else superscript(text, before, after, is_link)
    has_partner = not element.tail and getattr(element.getnext(), "tag", None) in ("sub", "sup")
    return f"{script} " if would_run_on(script, after, before) and not has_partner else script
