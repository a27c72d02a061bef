"""Formulae in HTML, as their TeX or else on one line."""

import re
from itertools import cycle, pairwise
from unicodedata import combining

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.looks import (
    declarations,
    replace_content,
    text_of,
)
from rsttools.formats.documents.markup.scripts import grouped, operand, would_run_on

FORMULA = "display-formula"
"""The tag that a formula gets if it stands on a line of its own."""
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
_DISPLAYED_TEX = re.compile(
    r"(?=..+?[\\=^_])(?:\$\$([^$]+)\$\$|\\\[((?:(?!\\\]).)+)\\\]|\\begin\{((?:equation|align)\*?)\}.*\\end\{\3\})",
    re.DOTALL,
)
_PAIRS = (
    "//span[count(*) = 2 or count(*) = 3 and *[2][self::br]][not(text()[normalize-space()])]"
    "[contains(@style, 'inline-') or @class = 'template-chem2-su']"
)
_LONGEST_FRACTION = 30
_DISPLAYING = re.compile(r"\\begin\{(?:equation|align|eqnarray|gather|multline)\*?\}")
_FRACTION = re.compile(r"(?:[\w.]+|\([^()]*\))/(?:[\w.]+|\([^()]*\))")
_RELATIONS = tuple("=<>≤≥≈≠≡")
_LAST_OPERAND = re.compile(r"(?<=.)[/^_](?:[-−+]?[\w.]+|\(.*\))$")


def spell_out_formulae(root: Element) -> None:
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
        is_marked = is_marked or element.tag == "img" and classes & {"latex"}  # WordPress's.
        is_formula = is_rendering or element.tag in ("math", "mjx-container") or kind.startswith("math/tex")
        if is_rendering and has_scripts:
            replace_content(element, "")
        elif is_formula or is_marked and element.find(".//p") is None:
            modes = {*classes, *(part.get("display") for part in element.iter("math", "mjx-container"))}
            tex = " ".join(_formula(element).split())
            is_display = (
                modes & {"block", "true", "display", "katex-display"} or "display" in kind or _DISPLAYING.match(tex)
            )
            runs_on = not is_display and ENDS_IN_COMMAND.search(tex) and (element.tail or "")[:1].isalpha()
            replace_content(element, tex + "{}" if runs_on else tex)
            element.tag = FORMULA if is_display or element.tag == "div" else "span"
            element.attrib.clear()
        else:
            stack += element
    for fraction in root.xpath("//*[@class = 'tion'][*[@class = 'num']][*[@class = 'den']]"):  # Wikipedia's.
        parts = (operand(text_of(part)) for part in fraction if part.get("class") in ("num", "den"))
        replace_content(fraction, ("" if fraction.getprevious() is None else " ") + "/".join(parts))
    for pair in root.xpath(_PAIRS):
        _unstack(pair)


def _unstack(pair: Element) -> None:
    """A fraction that styles draw, or a power above an index, as in Wikipedia's chemistry."""
    upper, lower = pair[0], pair[-1]
    above, below = text_of(upper), text_of(lower)
    borders = (
        declarations(part.get("style", "")).get(f"border-{side}", "")
        for part, side in ((upper, "bottom"), (lower, "top"))
    )
    if upper.tag == "sup" and lower.tag == "sub" and len(pair) == 3 or pair.get("class") == "template-chem2-su":
        replace_content(pair, "")
        etree.SubElement(pair, "sub").text, etree.SubElement(pair, "sup").text = below, above
    elif above and below and "solid" in "".join(borders) and len(above + below) < _LONGEST_FRACTION:
        replace_content(pair, f"{operand(above)}/{operand(below)}")
    else:
        return
    pair.attrib.pop("style", "")


def _formula(element: Element) -> str:
    math, image = next(element.iter("math"), None), next(element.iter("img"), None)
    if math is None:
        # Pandoc sets a simple formula in HTML. What is raised there is never a note's mark.
        for script in reversed(list(element.iter("sup", "sub"))):
            text, mark = text_of(script), "^" if script.tag == "sup" else "_"
            gap = " " if (script.tail or "")[:1].isdigit() else ""
            replace_content(script, mark + grouped(text) + gap if text.strip("′″°∘") else text.replace("∘", "°"))
        tex = text_of(element) or ("" if image is None else image.get("alt", ""))
    else:
        annotations = (text_of(note) for note in math.iter("annotation") if "tex" in note.get("encoding", "").lower())
        tex = next(annotations, None) or math.get("alttext") or _linear(math)
    return bare[1] if (bare := _TEX_DELIMITERS.fullmatch(tex)) else tex


def side_by_side(parts: list[str]) -> str:
    """A formula's parts, with a space where one would run into the next, as in `1 1/2`, `1/2 x` and `sin x`."""
    spaced = []
    for at, (before, part) in enumerate(pairwise(["", *parts])):
        if before.rstrip().endswith(("÷", "/")) and _FRACTION.fullmatch(part):
            spaced.append(f"({part})")
        else:
            spaced.append(f" {part}" if _would_join(before, part, "".join(parts[at : at + 3])) else part)
    return "".join(spaced)


def as_row(cells: list[str]) -> str:
    """Of a matrix, or of equations that are aligned at their signs."""
    return "".join(
        f", {cell}" if at and not cell.lstrip().startswith(_RELATIONS) else cell for at, cell in enumerate(cells)
    )


def _would_join(before: str, part: str, onward: str) -> bool:
    """`onward` is the part with the next few, since each letter of a name may be one."""
    if before[-1:].isdigit() and part[:1].isdigit() and re.search("[/^_]", before + part):
        return True
    if before[-1:].isalpha() and re.match(r"[^\W\d]+/", part):
        return True
    if operand := _LAST_OPERAND.search(before[-80:]):
        starts_name = re.match("[A-Z][a-z]{2}", onward) and part or operand[0][-1].islower() and part[:1].isalpha()
        return bool(
            re.match(r"[\w(√∏-∑∫]", part) if operand[0][0] == "/" else starts_name or would_run_on(operand[0], part)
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
    if tag in ("mtr", "mlabeledtr"):
        return as_row(parts)
    return (element.text or "").strip() + ("; ".join(parts) if tag == "mtable" else side_by_side(parts))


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
