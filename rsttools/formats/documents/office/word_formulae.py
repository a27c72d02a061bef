"""Word's formulae as plain text."""

import re
from contextlib import suppress
from unicodedata import lookup

from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.formulae import accented, as_row, side_by_side
from rsttools.formats.documents.markup.scripts import operand
from rsttools.formats.documents.office.archive import attribute, tag_of

# The names are those of a formula's parts.
_TEMPLATES = {
    **{"sSup": "{e}^{sup}", "sSub": "{e}_{sub}", "sSubSup": "{e}_{sub}^{sup}", "sPre": "_{sub}^{sup}{e}"},
    **{"f": "{num}/{den}", "limLow": "{e}_{lim}", "limUpp": "{e}^{lim}"},
}
_PRODUCT = re.compile(r"(?!d.$)[^\W\d_][^\W\d_A-Z]+")
"""Of variables, but not `dx` or `SD`."""
_ALPHABETS = {"double-struck": "DOUBLE-STRUCK", "script": "SCRIPT", "fraktur": "BLACK-LETTER"}
"""With their names among Unicode's older signs, such as `ℝ`."""
_OFF = ("0", "off", "false")


def formula_in_line(element: Element) -> str:
    """With a space where it would run into a number that is typed beside it."""
    before, after = (
        "" if run is None else "".join(run.xpath(".//*[local-name() = 't']/text()"))
        for run in (element.getprevious(), element.getnext())
    )
    before, after = before[-1:], after[:1]
    return side_by_side([before, formula(element), after]).removeprefix(before).removesuffix(after)


def formula(element: Element) -> str:
    """On one line, as MathML is read."""
    tag = tag_of(element)
    if tag == "t":
        text = (element.text or "").replace("\u200b", "")  # It holds the place of an empty base.
        alphabet = attribute(element.find("../{*}rPr/{*}scr"), "val")
        return "".join(_in_alphabet(letter, alphabet) for letter in text) if alphabet in _ALPHABETS else text
    parts = [(tag_of(child), formula(child)) for child in element if not tag_of(child).endswith(("Pr", "del"))]
    named = dict.fromkeys(["e", "num", "den", "sub", "sup", "lim", "deg", "fName"], "") | dict(parts)

    def setting(name: str, default: str) -> str:
        found = element.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return default if found is None else attribute(found, "val")

    if element.find(f"{{*}}{tag}Pr/{{*}}ctrlPr/{{*}}del") is not None:
        return side_by_side([text for _, text in parts])
    if tag == "f" and setting("type", "") == "noBar":
        rows = f"{named['num']}; {named['den']}"
        return rows if not element.xpath("../*[local-name() = 'r']") else f"({rows})"
    if tag == "borderBox" and any(setting(f"strike{way}", "0") not in _OFF for way in ("H", "BLTR", "TLBR")):
        return ""
    if tag == "phant" and setting("show", "on") in _OFF:
        return ""
    if tag == "f" and _PRODUCT.fullmatch(named["den"]):
        return f"{operand(named['num'])}/({named['den']})"
    if tag in _TEMPLATES:
        return _TEMPLATES[tag].format_map({name: operand(text) for name, text in named.items()})
    if tag == "d":
        return setting("begChr", "(") + setting("sepChr", "|").join(text for _, text in parts) + setting("endChr", ")")
    if tag == "rad":
        return f"{operand(named['e'])}^(1/{named['deg']})" if named["deg"] else f"√({named['e']})"
    if tag == "nary":
        limits = (mark + operand(named[name]) for mark, name in (("_", "sub"), ("^", "sup")) if named[name])
        return f"{setting('chr', '∫')}{''.join(limits)} {named['e']}"
    if tag == "func":
        return f" {named['fName']} {named['e']}"
    if tag == "acc":
        return accented(named["e"], setting("chr", "^"))
    if tag == "bar" or tag == "limLow" and named["lim"] == "_":
        return accented(named["e"], "¯" if setting("pos", "bot") == "top" else "\u0332")
    texts = [text for _, text in parts]
    if tag == "mr":
        return as_row(texts)
    return "; ".join(texts) if tag in ("oMathPara", "eqArr", "m") else side_by_side(texts)


def _in_alphabet(letter: str, alphabet: str) -> str:
    if letter.isascii() and letter.isalpha():
        for style in (f"MATHEMATICAL {alphabet}", _ALPHABETS[alphabet]):
            with suppress(KeyError):
                return lookup(f"{style} {'CAPITAL' if letter.isupper() else 'SMALL'} {letter}")
    return letter
