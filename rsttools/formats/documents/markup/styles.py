"""What styles do to a page's text. Where rules of one rank disagree, the text is read, and a warning quotes it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import turbohtml

from rsttools.formats.documents.completeness import warn_quoting
from rsttools.formats.documents.markup.looks import (
    MAYBE_CLEAR,
    PAINTING,
    SIZELESS,
    SYMBOL_FONT,
    declarations,
    first_family,
    is_black,
    is_clear,
    is_paint,
    is_white,
    pixels,
)
from rsttools.formats.source import Source

MAX_MATCHES = 50_000_000
"""Rules times elements."""
STYLED_OUT = "data-styled-out"
"""The attribute of an element that is hidden or struck out, but that a sheet or a script has a say in."""

_WELL_KNOWN = """
    :is(.d-flex, .d-inline-flex, .flex, .inline-flex) > * + *, dt > .classifier, time.updated {margin-left: 1em}
    blockquote > div > cite:first-child, .a-icon-alt {margin-right: 1em}
    .ms-1, .ms-2, .ms-3, .ms-auto, .ml-1, .ml-2, .ml-3, .ml-auto, .mx-1, .mx-2 {margin-left: 1em}
    .me-1, .me-2, .me-3, .me-auto, .mr-1, .mr-2, .mr-3, .mr-auto, .mx-1, .mx-2 {margin-right: 1em}
    .line-through, .text-decoration-line-through {text-decoration: line-through}
    :is(.d-block, .block):not([hidden], .d-none), .d-sm-block, .d-md-block, .d-lg-block {display: block}
    .d-none:not([class*=d-sm-], [class*=d-md-], [class*=d-lg-], [class*=d-xl-]) {display: none}
"""
"""Of the sheets of Bootstrap, Tailwind, Sphinx, WordPress, phpBB and Amazon, which pages link to."""
_LONGEST_PARENT = 1000
_STATEMENT = re.compile(r"""((?:"[^"\n]*"|'[^'\n]*'|\\.|[^{};])*+)([{};]|$)""")
_COMMENT = re.compile(r"/\*(?:[^*]|\*(?!/))*+(?:\*/)?|<!--|-->")
_ZERO, _FAR_OFF = r"0(?:\.0+)?[a-z%]*", r"-(?:999|\d{4,})\D+"
_HIDING = {
    "display": "none",
    "visibility": "hidden|collapse",
    "content-visibility": "hidden",
    "text-decoration": ".*line-through.*",
    "transform": r"scale[xy]?\(0\)",
    "clip": r"rect\((?:[01](?:px)?[, ]*){4}\)",
    "clip-path": r"inset\((?:[5-9]\d|100)%\)|circle\(0(?:px|%)?\)",
    **dict.fromkeys(["font-size", "opacity", "height", "max-height", "width", "max-width"], _ZERO),
    **dict.fromkeys(["left", "top", "text-indent"], _FAR_OFF),
}
_LAYOUT = re.compile(
    r"float|position|bottom|min-width|vertical-align|font-variant-position|direction|unicode-bidi|"
    r"white-space|list-style|(?:margin|padding)-(?:left|right)"
    r"|overflow(?:-[xy])?|animation(?:-name)?|transition|border-(?:top|bottom)|counter-(?:reset|increment|set)"
    r"|(?:-webkit-)?background-clip|text-shadow|-webkit-text-(?:stroke.*|fill-color)"
)
_IN_LINE = ("span", "i", "em", "b", "small")
_MOVING = ("animation", "animation-name", "transition")
_ADDED_WORDS = re.compile(r"""content\s*:\s*["']([^"'\\]*[^\W\d_][^"'\\]*|[*?#%!]+(?=\s*["']))""")
"""Or the marks by which a linguist judges an example."""
_SEPARATOR = re.compile(r"""(?i)["'].*(?:[\s,;:/|·•–—]|\\0*(?:a0?|20|b7|20(?:22|1[34]))\b).*["']""")
_ATTRIBUTE = re.compile(r"attr\(\s*([\w-]+)")
_COUNTER = re.compile(r"counters?\(")
_LEADING = re.compile(r"::?(before|marker)\b")
"""The pseudo-elements whose counters are read."""
_DESKTOP_PIXELS = 1280
_DESKTOP = {
    **dict.fromkeys(["hover", "any-hover"], "hover"),
    **dict.fromkeys(["pointer", "any-pointer"], "fine"),
    "orientation": "landscape",
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
}
_WIDTH = re.compile(r"(?:(min|max)-(?:device-)?width:|width([<>])=?)([\d.]+(?:px|r?em))")
_STATE = r":(?:hover|focus(?:-\w+)?|active|target|checked|defined|(?:popover-)?open|(?:in)?valid)\b|\[open\]|::?-[\w-]+"
_SOMETIMES = re.compile(rf":not\([^()]{{0,99}}(?:{_STATE})[^()]{{0,99}}\)|{_STATE}")
_HOST, _SLOTTED = re.compile(r":host(?!-)(?:\(([^()]*)\))?"), re.compile(r"(?:slot)?::slotted\(([^()]*)\)")
_PSEUDO_ELEMENT = re.compile(r"::\w[\w-]*|:(?:before|after|first-l\w+)")


class Rule(NamedTuple):
    selector: str
    name: str
    value: str
    is_certain: bool = True
    """Whether it holds on any desktop's screen, and without a click."""
    rank: tuple[bool, bool, bool] = (False, True, False)
    """Whether it is important, is the element's own, and is for some screens, and so written to overrule the rest."""
    shadow: turbohtml.Element | None = None
    """The `<template>` that its sheet is in."""


def rules_in(css: str) -> Iterator[Rule]:
    blocks = [("", True, False)]
    for typed, end in _STATEMENT.findall(_COMMENT.sub("", css)):
        text, (selector, is_certain, is_special) = " ".join(typed.split()), blocks[-1]
        if end == "{" and text.startswith("@"):
            holds = _holds(text.lower())
            is_special |= bool(holds) and "(" in text
            blocks.append((":not(*)" if holds is False else selector, is_certain and bool(holds), is_special))
        elif end == "{":
            if selector and "&" not in text:
                text = f"& {text}" if text[:1] in ">+~" else f"& :is({text})"
            nested = text.replace("&", f":is({selector[:_LONGEST_PARENT]})", 9).replace("epub|", r"epub\:")
            blocks.append((nested, is_certain, is_special))
        elif text.startswith("content") and text[len("content") :].lstrip()[:1] == ":":
            yield from _content(selector, text, is_certain)
        elif text.startswith("counter-") and (leading := _LEADING.search(selector)):
            for name, value in declarations(text).items() if is_certain else ():
                yield Rule(_PSEUDO_ELEMENT.sub("", selector), f"data-{leading[1]}-{name}", value)
        else:
            rank = ("!important" in text.lower().replace(" ", ""), False, is_special)
            for name, value in declarations(text).items():
                yield from _if_it_matters(Rule(selector, name, value, is_certain, rank))
        if end == "}" and len(blocks) > 1:
            blocks.pop()


def _content(selector: str, declaration: str, is_certain: bool) -> Iterator[Rule]:
    """What a counter puts before an element is read. Other words and numbers are only quoted."""
    value, leading = declarations(declaration).get("content", ""), _LEADING.search(selector)
    is_read = bool(leading) and is_certain and not _SOMETIMES.search(selector)
    if leading and is_read:
        yield Rule(_PSEUDO_ELEMENT.sub("", selector), f"data-{leading[1]}-content", value)
    if is_certain and _SEPARATOR.fullmatch(value) and not _SOMETIMES.search(selector):
        side = "left" if leading else "right"
        yield Rule(_PSEUDO_ELEMENT.sub("", selector), f"margin-{side}", "1em", rank=(True, True, True))
    words = _ADDED_WORDS.match(declaration)
    added = value if _ATTRIBUTE.search(value) else words and words[1]
    if added := ("" if is_read else value) if _COUNTER.search(value) else added:
        yield Rule(_PSEUDO_ELEMENT.sub("", _SOMETIMES.sub(":is(*)", selector)), "content", added)


def _if_it_matters(rule: Rule) -> Iterator[Rule]:
    look = "bgcolor" if PAINTING.fullmatch(rule.name) else {"color": "color", "font-family": "face"}.get(rule.name)
    if not look and rule.name not in _HIDING and not _LAYOUT.fullmatch(rule.name):
        return
    cases = [(_SOMETIMES.sub(":not(*)", rule.selector), rule.is_certain)]
    # A state, such as being clicked on, may show text but never hides it.
    if _SOMETIMES.search(rule.selector) and not _hides(rule.name, rule.value.lower()):
        cases.append((_SOMETIMES.sub(":is(*)", rule.selector), False))
        if rule.name in ("display", "visibility") and re.search(":hover|:focus", rule.selector):
            yield Rule(_PSEUDO_ELEMENT.sub(":not(*)", cases[-1][0]), "tooltip", "")
    for selector, is_certain in cases:
        if look and not (is_clear(rule.value) and _PSEUDO_ELEMENT.search(selector)):
            yield Rule(_PSEUDO_ELEMENT.sub("", selector), look, rule.value, is_certain)
        if not look or _LAYOUT.fullmatch(rule.name):
            yield Rule(_PSEUDO_ELEMENT.sub(":not(*)", selector), rule.name, rule.value.lower(), is_certain, rule.rank)


def _hides(name: str, value: str) -> bool:
    return name in _HIDING and bool(re.fullmatch(_HIDING[name], value))


def _holds(at_rule: str) -> bool | None:
    """In a recent browser on a desktop. None if we cannot tell."""
    kind, condition = re.split(r"(?<=\w)(?![\w-]) ?|$", at_rule, maxsplit=1)
    if kind == "@supports" and not re.search(r".\bnot\b|\( ?-|^not.*\b(?:and|or)\b", condition):
        return not condition.startswith("not")
    if kind != "@media":
        return {"@layer": True, "@starting-style": False}.get(kind)
    answers = set(map(_is_met, condition.split(",")))
    return True if True in answers else None if None in answers else False


def _is_met(query: str) -> bool | None:
    answers = {_has(re.sub(r"\b(?:only|not)\b|[() ]", "", part)) for part in re.split(r"\band\b", query)}
    if None in answers and False not in answers or re.search(r"\S\s+not\b|\(not\b|\bor\b", query):
        return None
    return (False not in answers) != query.lstrip().startswith("not")


def _has(feature: str) -> bool | None:
    if width := _WIDTH.fullmatch(feature):
        is_least = width[1] == "min" or width[2] == ">"
        return pixels(width[3]) <= _DESKTOP_PIXELS if is_least else pixels(width[3]) >= _DESKTOP_PIXELS
    name, _, value = feature.partition(":")
    if value and name in _DESKTOP:
        return value == _DESKTOP[name]
    return False if name.startswith(("print", "speech", "amzn-")) else name in ("screen", "all") or None


def apply_styles(source: Source, page: turbohtml.Document, linked: list[Rule] | None = None) -> None:
    """Into `style` and `hidden` attributes. Only a book has at hand the sheets that it links to."""
    rules = [*(linked or []), *(rule for sheet in page.select("style") for rule in _rules_of(sheet))]
    has_scripts = linked is None and bool(page.select("script"))
    if linked is None and page.select_one("link[rel~=stylesheet]"):
        rules = [*rules_in(_WELL_KNOWN), *rules]
    if has_scripts:
        # A script may show what the sheet hides.
        rules = [
            rule
            for rule in rules
            if rule.name == "text-decoration" or "[hidden" in rule.selector or not _hides(rule.name, rule.value)
        ]
    rules = _without_idle_looks(page, rules)
    if page.select_one("[popover]"):
        rules.append(Rule("[popover]", "tooltip", ""))
    if rules and sum(1 for _ in groupby(rule.selector for rule in rules)) * len(page.select("*")) > MAX_MATCHES:
        source.warn("its style sheets are too large to apply, so text that they hide is read")
        rules = []
    matched: dict[turbohtml.Element, list[Rule]] = {element: [] for element in page.select("[style]")}
    has_shadows = bool(page.select_one("template"))
    for (selector, shadow), block in groupby(sorted(rules, key=_specificity), attrgetter("selector", "shadow")):
        with suppress(ValueError):
            alike = list(block)
            for element in _in_scope(selector, shadow, page) if has_shadows else page.select(selector):
                matched.setdefault(element, []).extend(alike)
    added = [
        _added(rule.value, element) for element, found in matched.items() for rule in found if rule.name == "content"
    ]
    doubtful = [element for element, found in matched.items() if _apply(element, found, has_scripts)]
    for element, found in matched.items():
        # Unlike a menu, which opens likewise, a tooltip stands in the line of the word that it explains.
        if element.tag in _IN_LINE and "hidden" not in element.attrs and any(rule.name == "tooltip" for rule in found):
            element.attrs["style"] = f"{element.attrs['style']};margin:1em"
            doubtful.append(element)
    for element in page.select("[data-invisible]"):
        del element.attrs["data-invisible"]
        if element.select("[style*='visibility:visible']"):
            doubtful.append(element)
        else:
            _hide(element)
    if has_scripts:
        for element in page.select("[hidden]"):
            element.attrs[STYLED_OUT] = ""
    warn_quoting(source, "its styles add words that are not read", added)
    warn_quoting(source, "its styles may hide some of this, which is read", (element.text for element in doubtful))


def _rules_of(sheet: turbohtml.Element) -> Iterator[Rule]:
    css, shadow = f"@media {sheet.attrs.get('media') or 'all'}{{{sheet.text}}}", sheet.closest("template")
    if shadow is not None:
        css = _HOST.sub(r"[data-host]:is(\1)", _SLOTTED.sub(r"[data-host] > :is(\1)", css)).replace(":is()", "")
    return (rule._replace(shadow=shadow) for rule in rules_in(css))


def _in_scope(selector: str, shadow: turbohtml.Element | None, page: turbohtml.Document) -> list[turbohtml.Element]:
    """A shadow root's sheet reaches its own elements, its host and what is slotted. No other sheet reaches into it."""
    if shadow is None or not isinstance(host := shadow.parent, turbohtml.Element):
        return [element for element in page.select(selector) if element.closest("template") is None]
    host.attrs["data-host"] = ""
    found = [*host.select(selector), *([host] if host.matches(selector) else [])]
    del host.attrs["data-host"]
    return [element for element in found if "[data-host]" in selector or element.closest("template") == shadow]


def _added(content: str, element: turbohtml.Element) -> str:
    if names := _ATTRIBUTE.findall(content):
        return " ".join(str(element.attrs.get(name) or "") for name in names)
    return content if any(map(str.isalpha, content)) else f"{content} {element.text}"


def _specificity(rule: Rule) -> tuple[int, int]:
    """Roughly, so it never decides whether text is hidden."""
    return min((part.count("#"), sum(map(part.count, ".[:"))) for part in rule.selector.split(","))


def _without_idle_looks(page: turbohtml.Document, rules: list[Rule]) -> list[Rule]:
    """Most rules set colours and fonts, which matter only where there is white, black, no colour or a symbol font."""
    may_hide = page.select_one("[color], [style*=color], [style*=background]") or any(
        is_white(rule.value) or is_black(rule.value) or rule.name == "color" and is_clear(rule.value) for rule in rules
    )
    has_symbols = any(SYMBOL_FONT.fullmatch(first_family(rule.value)) for rule in rules)
    idle = (*(() if may_hide else ("color", "bgcolor")), *(() if has_symbols else ("face",)))
    has_counters = any(_COUNTER.search(rule.value) for rule in rules)
    return [rule for rule in rules if rule.name not in idle and (has_counters or not rule.name.startswith("data-"))]


def _look(name: str, rules: list[Rule]) -> str:
    """The value of one of HTML's old attributes. Of colours, it is one that shows the text if any rule has that."""
    values = [rule.value for rule in rules]
    if name == "color":
        is_certain = any(rule.is_certain for rule in rules)
        if any(map(is_clear, values)):
            return "transparent" if is_certain and all(map(is_clear, values)) else MAYBE_CLEAR
        if is_certain and (all(map(is_white, values)) or all(map(is_black, values))):
            return values[0]
        return "grey"
    return values[-1] if name == "face" else next(filter(is_paint, values), "")


def _apply(element: turbohtml.Element, rules: list[Rule], has_scripts: bool) -> bool:
    """Returns whether only a browser could tell if the element is hidden."""
    typed = str(element.attrs.get("style") or "")
    style = {name: value if "font" in name else value.lower() for name, value in declarations(typed).items()}
    strictest: dict[str, str] = {}
    for name in {rule.name for rule in rules} - {"content", "tooltip"}:
        found = [rule for rule in rules if rule.name == name]
        if name in ("face", "color", "bgcolor"):
            element.attrs[name] = _look(name, found)
            continue
        if name.startswith("data-"):
            element.attrs[name] = found[-1].value
            continue
        if name in style:
            is_important = bool(re.search(rf"(?i)(?<![\w-]){name}\s*:[^;]*important", typed))
            found.append(Rule("", name, style[name], rank=(is_important, True, False)))
        style[name], strictest[name] = _cascade(name, found)
    # A computed `display` is not written, so that a book, whose chapters come here twice, has one warning.
    is_computed = "var(" in style.get("display", "") + style.get("visibility", "")
    shown = {name: value for name, value in style.items() if name == "text-decoration" or not _hides(name, value)}
    if is_computed:
        shown |= {"display": "", "visibility": ""}
    element.attrs["style"] = ";".join(f"{name}:{value}" for name, value in shown.items() if value)
    if element.tag in ("html", "head", "body", "title", "style", "script"):
        return False
    is_moving = has_scripts or any(style.get(name, "none") != "none" for name in _MOVING)
    causes = _causes(element, style, is_moving)
    is_doubtful = not causes and bool(_causes(element, style | strictest, is_moving))
    if _hides("font-size", style.get("font-size", "")):
        element.attrs[SIZELESS] = ""
    if any(name in strictest for name in causes):
        element.attrs[STYLED_OUT] = ""
    if causes == ["visibility"]:
        element.attrs["data-invisible"] = ""
    elif set(causes) - {"text-decoration"}:
        _hide(element)
    elif style.get("display") and "hidden" in element.attrs:
        del element.attrs["hidden"]
    return is_doubtful or is_computed


def _cascade(name: str, rules: list[Rule]) -> tuple[str, str]:
    """Of the values that the property may have, the one that shows most, and the one that hides most."""
    top = max((rule.rank for rule in rules if rule.is_certain), default=(False, False, False))
    values = [rule.value for rule in rules if rule.is_certain and rule.rank == top] or [""]
    values = values[-1:] if top[-1] else values
    possible = [rule.value for rule in rules if not rule.is_certain and rule.rank[:2] >= top[:2]]
    showing = [value for value in possible + values if not _hides(name, value)]
    # What is hidden until a click or the like is content, with no doubt.
    hiding = [value for value in possible + values if _hides(name, value) and showing[-1:] and showing[-1] in values]
    return (showing or values)[-1], (hiding or showing or values)[-1]


def _causes(element: turbohtml.Element, style: dict[str, str], is_moving: bool) -> list[str]:
    """The properties that hide or strike out the element's text."""
    is_clipped = any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    # An animation or a script may start from no size or no opacity.
    needs = dict.fromkeys(["opacity", "transform", "text-indent", "clip-path"], not is_moving)
    needs |= dict.fromkeys(["height", "max-height", "width", "max-width"], is_clipped and not is_moving)
    needs |= dict.fromkeys(["left", "top", "clip"], is_placed and not is_moving)
    causes = [name for name, value in style.items() if _hides(name, value) and needs.get(name, True)]
    # A child may have a size of its own.
    return [name for name in causes if name not in ("font-size", "height") or not element.select("*")]


def _hide(element: turbohtml.Element) -> None:
    element.attrs["hidden"] = ""
    element.attrs["style"] = f"{element.attrs['style']};display:none"
