"""Formulae in Markdown, whose dollar signs may also be prices, and whose brackets may be escaped ones."""

import re
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rsttools.formats.documents.markup.formulae import ENDS_IN_COMMAND

HAS_MATHJAX = "has MathJax"
"""A key in the parser's environment."""

_INLINE_FORMULA = re.compile(
    r"(?<![A-Za-z0-9$])(\$\$|\$(?!\s))(?![A-Z]+_[A-Z]{2}|\{[A-Za-z_]{2})(?P<tex>(?:[^$`\\]|\\.)++)(?:(?<!\s)|(?=\$\$))\1(?:(?![A-Za-z0-9${(])|(?=(?:th|s)\b))",
    re.DOTALL,
)
_SPACED_FORMULA = re.compile(
    r"(?<![\w$])(?<!\d )\$ (?P<tex>(?=[^$`]*(?:\\[A-Za-z]|\^|\w\*\w|_\{))[^$`]++)(?<= )\$(?! ?\w*\d|\w)"
)
"""As Jupyter allows. It needs a sure sign of TeX."""
_BRACKETED_FORMULA = re.compile(r"\\(?:\(|(?P<display>\[))(?P<tex>(?:[^\\`$]|\\[^()\[\]])++)\\(?(display)\]|\))")
_SIGN_OF_MATHJAX = re.compile(
    r"(?<!\\)\\[A-Za-z]{2}"  # A command, or else with no words:
    r"|\A(?!.*[A-Za-z]{4})(?:.*?(?:[\w)]\^[\w{(]|\b[A-Za-z]_(?:\{|\w\b)|\b[a-z]\([a-z\d])| [A-Za-z] \Z|\n.*=.*\n *\Z)",
    re.DOTALL,
)
_ANY_FORMULA = re.compile(
    r"`[^`]*`|(?P<dollars>\$\$[^$`]+\$\$|(?<![\w$\\])\$(?:\\|[A-Za-z](?![A-Za-z]))[^$`]*(?<!\s)\$(?![\w$]))"
    rf"|{_BRACKETED_FORMULA.pattern}"
)
_GITHUBS_FORMULA = re.compile(r"\$`(?P<tex>[^`]+)`\$")
_SIGN_OF_TEX = re.compile(r"\\[A-Za-z{]|[\^=]|\w\*\w|_[{\w]\b")
_CURRENCY = re.compile(r"[ (](?:US|CAN?|AUD?|NZ|HK|SG|MX)$")
_VARIABLES = re.compile(r"(?=.*[A-Za-z])(?!.*[A-Za-z]{3})(?!\d.*\s[A-Za-z]{2})[^\"$]*[\w)\]|'!]")
_WRAPPING, _LONGEST_WRAPPING = re.compile(r"(?:<[^<>]*>|[\s*])*"), 80
_MARGIN = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*")
_LONGEST_JUDGED = 200
_DEEPER_THAN_BLOCKS = " " * 8
_LONGEST_FORMULA = 50
"""In lines."""


def formulae_plugin(parser: MarkdownIt) -> None:
    parser.use(dollarmath_plugin, allow_blank_lines=False)
    parser.inline.ruler.at("math_inline", _inline_formula)
    parser.inline.ruler.before("escape", "bracketed_formula", _bracketed_formula)


def has_mathjax(text: str) -> bool:
    """Whether `\\(` and `\\[` start formulae in this file. In others they are escaped brackets."""
    pairs = (found["tex"] for found in _ANY_FORMULA.finditer(text) if found["tex"]) if "\\" in text else ()
    return any(_SIGN_OF_MATHJAX.search(tex[:_LONGEST_JUDGED]) for tex in pairs)


def keep_whole(lines: list[str], first: int, end: int, uses_mathjax: bool) -> int:
    """Indent the rest of a formula that is open where a paragraph ends, as a line such as `+ c` seemed to end it.

    Gives the line before which the paragraph is now known to go on."""
    if not (below := list(takewhile(lambda line: line.strip(" \t>"), lines[end : end + _LONGEST_FORMULA]))):
        return end
    paragraph = "\n".join(lines[first:end])
    for found in _ANY_FORMULA.finditer("\n".join([paragraph, *below])):
        if found.start() < len(paragraph) < found.end() and (found["dollars"] or found["tex"] and uses_mathjax):
            margin = re.sub(r"[^\t>]", " ", lines[first].removesuffix(_MARGIN.sub("", lines[first], count=1)))
            new_end = end + found.string.count("\n", len(paragraph), found.end())
            for at in range(end, new_end):
                words = re.sub(rf"^(?:\s*>){{0,{margin.count('>')}}}\s*", "", lines[at])
                lines[at] = margin + _DEEPER_THAN_BLOCKS + words
            return new_end
    return end


def _inline_formula(state: StateInline, silent: bool) -> bool:
    """Prices and the shell's variables have dollar signs too. Where there is a doubt, they stay."""
    place = state.src, state.pos, state.posMax
    found = _INLINE_FORMULA.match(*place)
    is_plain = found and (_VARIABLES.fullmatch(found["tex"].strip()) or re.fullmatch(r"\d+(?:\.\d+)?", found["tex"]))
    if found and not _SIGN_OF_TEX.search(found["tex"]) and not is_plain:
        return False
    if found and _CURRENCY.search(found["tex"]):
        return False
    if not (found := found or _SPACED_FORMULA.match(*place) or _GITHUBS_FORMULA.match(*place)):
        return False
    return _take_formula(state, found, silent, may_be_displayed=found[0].startswith("$$"))


def _bracketed_formula(state: StateInline, silent: bool) -> bool:
    found = _BRACKETED_FORMULA.match(state.src, state.pos, state.posMax) if state.env.get(HAS_MATHJAX) else None
    if not found or found["display"] and not (_stands_alone(state, found) or _SIGN_OF_TEX.search(found["tex"])):
        return False
    return _take_formula(state, found, silent, may_be_displayed=bool(found["display"]))


def _take_formula(state: StateInline, found: re.Match[str], silent: bool, may_be_displayed: bool) -> bool:
    if not silent:
        is_displayed = may_be_displayed and _stands_alone(state, found)
        tex = found["tex"].strip()
        tex += "{}" if ENDS_IN_COMMAND.search(tex[-30:]) and state.src[found.end() : found.end() + 1].isalpha() else ""
        state.push("math_block" if is_displayed else "math_inline", "math", 0).content = tex
    state.pos = found.end()
    return True


def _stands_alone(state: StateInline, found: re.Match[str]) -> bool:
    before = state.src[max(0, state.pos - _LONGEST_WRAPPING) : state.pos].rpartition("\n")[2]
    after = state.src[found.end() : found.end() + _LONGEST_WRAPPING].partition("\n")[0]
    return bool(_WRAPPING.fullmatch(before + after))
