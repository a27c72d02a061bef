"""What style sheets do to a page's text. This is no cascade: text is hidden only if no rule may show it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import turbohtml
from turbohtml.cssom import StyleDeclaration

from rsttools.formats.documents.completeness import warn_quoting
from rsttools.formats.documents.markup.looks import PAINTING, SYMBOL_FONT, first_family, is_paint, is_white
from rsttools.formats.source import Source

MAX_MATCHES = 50_000_000
"""Rules times elements."""
STYLED_OUT = "data-styled-out"
"""The attribute of an element that a sheet hides or strikes out."""

_LONGEST_PARENT = 1000
_STATEMENT = re.compile(r"""((?:"[^"\n]*"|'[^'\n]*'|\\.|[^{};])*+)([{};]|$)""")
_COMMENT = re.compile(r"/\*(?:[^*]|\*(?!/))*+(?:\*/)?|<!--|-->")
_PROPERTY = re.compile(r"(display|visibility|float|vertical-align|text-decoration|list-style)(?:-line|-type)?\s*:(.*)")
_LOOK = re.compile(rf"(color|font-family|{PAINTING.pattern})\s*:([^!]*)", re.IGNORECASE)
_HIDING = re.compile(r"(?:display:none|visibility:hidden|text-decoration:.*line-through)\b")
_ADDED_WORDS = re.compile(r"""content\s*:\s*["']([^"'\\]*[^\W\d_]{2}[^"'\\]*)""")
_DESKTOP_PIXELS, _PIXELS_AN_EM = 1280, 16
_WIDTH = re.compile(r"\( ?(?:(min|max)-(?:device-)?width ?:|width ?([<>])=?) ?(\d+(?:\.\d+)?)(px|r?em) ?\)")
_SOMETIMES = re.compile(r":(?:hover|focus(?:-\w+)?|active|target|checked)\b|\[open\]|::?-[\w-]+")
_PSEUDO_ELEMENT = re.compile(r"::\w[\w-]*|:(?:before|after|first-l\w+)")


class Rule(NamedTuple):
    selector: str
    declaration: str
    is_certain: bool
    """Whether it holds on any desktop's screen, and without a click."""
    is_for_width: bool = False
    """Such a rule is written to overrule those for all widths."""


def rules_in(css: str) -> Iterator[Rule]:
    blocks = [("", True, False)]
    for typed, end in _STATEMENT.findall(_COMMENT.sub("", css)):
        text, (selector, is_certain, is_for_width) = " ".join(typed.split()), blocks[-1]
        if end == "{" and text.startswith("@"):
            holds = _holds(text.lower())
            is_for_width |= bool(holds and _WIDTH.search(text))
            blocks.append((":not(*)" if holds is False else selector, is_certain and bool(holds), is_for_width))
        elif end == "{":
            if selector and "&" not in text:
                text = f"& {text}" if text[:1] in ">+~" else f"& :is({text})"
            nested = text.replace("&", f":is({selector[:_LONGEST_PARENT]})", 9).replace("epub|", r"epub\:")
            blocks.append((_SOMETIMES.sub(":is(*)", nested), is_certain and not _SOMETIMES.search(text), is_for_width))
        elif found := _PROPERTY.fullmatch(text.lower()):
            declaration = f"{found[1]}:{found[2].strip()}"
            yield Rule(_PSEUDO_ELEMENT.sub(":not(*)", selector), declaration, is_certain, is_for_width)
        elif found := _LOOK.match(text):
            name = {"color": "color", "font-family": "face"}.get(found[1].lower(), "bgcolor")
            yield Rule(_PSEUDO_ELEMENT.sub("", selector), f"{name}:{found[2].strip()}", is_certain)
        elif found := _ADDED_WORDS.match(text):
            yield Rule(_PSEUDO_ELEMENT.sub("", selector), f"content:{found[1]}", is_certain)
        if end == "}" and len(blocks) > 1:
            blocks.pop()


def _holds(at_rule: str) -> bool | None:
    """On a desktop's screen. None if that depends on more than its width."""
    if not at_rule.startswith("@media"):
        return at_rule.startswith("@layer") or None
    queries = [set(map(_is_met, re.split(r"\band\b", query))) for query in at_rule.removeprefix("@media").split(",")]
    return True if {True} in queries else False if all(False in answers for answers in queries) else None


def _is_met(condition: str) -> bool | None:
    condition = condition.strip().removeprefix("only ")
    if width := _WIDTH.fullmatch(condition):
        pixels = float(width[3]) * (1 if width[4] == "px" else _PIXELS_AN_EM)
        return pixels <= _DESKTOP_PIXELS if width[1] == "min" or width[2] == ">" else pixels >= _DESKTOP_PIXELS
    return False if condition.startswith(("print", "speech", "amzn-")) else condition in ("screen", "all") or None


def apply_styles(source: Source, page: turbohtml.Document, linked: list[Rule] | None = None) -> None:
    """Into `style` attributes. Only a book has at hand the sheets that it links to."""
    sheets = (f"@media {style.attrs.get('media') or 'all'}{{{style.text}}}" for style in page.select("style"))
    rules = [*(linked or []), *(rule for sheet in sheets for rule in rules_in(sheet))]
    if linked is None and page.select_one("script"):
        # A script may show what the sheet hides.
        rules = [rule for rule in rules if not rule.declaration.startswith(("display:none", "visibility:hidden"))]
    rules = _without_idle_looks(page, rules)
    if rules and len(rules) * len(page.select("*")) > MAX_MATCHES:
        return source.warn("its style sheets are too large to apply, so text that they hide is read")
    matched: dict[tuple[turbohtml.Element, str], list[Rule]] = defaultdict(list)
    for rule in rules:
        with suppress(ValueError):
            for element in page.select(rule.selector):
                matched[element, rule.declaration.partition(":")[0]].append(rule)
    for element, name in [key for key in matched if key[1] in ("face", "color", "bgcolor")]:
        element.attrs[name] = _look(name, matched.pop((element, name)))
    added = [rule.declaration.partition(":")[2] for key in matched if key[1] == "content" for rule in matched[key]]
    doubtful = [key[0] for key, found in matched.items() if key[1] != "content" and _set(*key, found)]
    for element in page.select("[style*=hidden]:has([style*=visible])"):
        if _own(element).get("visibility") == "hidden" and element.select_one("[style*=visibility][style*=visible]"):
            element.attrs["style"] = str(element.attrs["style"]).replace("hidden", "")
            doubtful.append(element)
    warn_quoting(source, "its styles add words that are not read", added)
    warn_quoting(source, "its styles may hide some of this, which is read", (element.text for element in doubtful))


def _without_idle_looks(page: turbohtml.Document, rules: list[Rule]) -> list[Rule]:
    """Most rules set colours and fonts, which matter only where there is white or a symbol font."""
    has_white = page.select_one("[color], [style*=color]") or any(map(is_white, _values(rules, "color")))
    has_symbols = any(SYMBOL_FONT.fullmatch(first_family(value)) for value in _values(rules, "face"))
    idle = (*(() if has_white else ("color:", "bgcolor:")), *(() if has_symbols else ("face:",)))
    return [rule for rule in rules if not rule.declaration.startswith(idle)]


def _values(rules: list[Rule], name: str) -> list[str]:
    return [rule.declaration.partition(":")[2] for rule in rules if rule.declaration.startswith(f"{name}:")]


def _look(name: str, rules: list[Rule]) -> str:
    """The value of one of HTML's old attributes. Of colours, it is one that shows the text if any rule has that."""
    values = _values(rules, name)
    if name == "color":
        return "white" if all(map(is_white, values)) and any(rule.is_certain for rule in rules) else "black"
    return values[-1] if name == "face" else next(filter(is_paint, values), "")


def _own(element: turbohtml.Element) -> dict[str, str]:
    style = StyleDeclaration.parse(str(element.attrs.get("style") or ""))
    return {name: style[name] for name in style}


def _set(element: turbohtml.Element, name: str, rules: list[Rule]) -> bool:
    """Give it the last value that shows it, if there is any. Returns whether only a browser could tell."""
    own = _own(element)
    certain = [f"{name}:{own[name]}"] if name in own else []
    rules = [rule for rule in rules if name not in own or "important" in rule.declaration]
    if overruling := [rule for rule in rules if rule.is_for_width and rule.is_certain][-1:]:
        certain, rules = [], overruling + [rule for rule in rules if not rule.is_certain]
    certain += [rule.declaration for rule in rules if rule.is_certain]
    hiding, showing = list(filter(_HIDING.match, certain)), [one for one in certain if not _HIDING.match(one)]
    sometimes = [rule.declaration for rule in rules if hiding and not _HIDING.match(rule.declaration)]
    if rules and (chosen := showing or sometimes or hiding):
        element.attrs["style"] = ";".join([*(f"{key}:{own[key]}" for key in own if key != name), chosen[-1]])
        if chosen is hiding:
            element.attrs[STYLED_OUT] = ""
    return bool(hiding and showing) or name in ("display", "visibility") and "var(" in "".join(certain)
