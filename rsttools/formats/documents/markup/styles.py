"""The cascade, for the few properties of CSS that change a page's text. Each result goes into a `style` attribute."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import turbohtml
from turbohtml.convert import css_specificity
from turbohtml.cssom import StyleDeclaration, StyleSheet

from rsttools.formats.source import Source

MAX_MATCHES = 50_000_000
"""Rules times elements."""

_PROPERTIES = (
    "display",
    "visibility",
    "float",
    "vertical-align",
    "text-decoration",
    "text-decoration-line",
    "list-style",
    "list-style-type",
)
_COMMENT = re.compile(r"/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_CONDITIONAL = re.compile(r"@(?=media|supports|layer)([^{};@]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}")
_ALWAYS = re.compile(r"|media\s+(?:only\s+)?(?:screen|all)\s*(?:,.*)?|supports\s*\(.*|layer.*", re.DOTALL)
_NEVER = re.compile(r"media\s+(?:only\s+)?(?:print|speech|amzn-)[^,]*")
_ON_A_CLICK = re.compile(r":(?:hover|focus(?:-\w+)?|active|target|checked)\b|\[open\]")


class Rule(NamedTuple):
    selector: str
    name: str
    value: str
    rank: tuple[bool, tuple[int, int, int]]
    """Whether it is important, and its specificity."""

    @property
    def hides(self) -> bool:
        return (self.name, self.value) in (("display", "none"), ("visibility", "hidden"))


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """In their order, each with its condition."""
    end = 0
    for found in _CONDITIONAL.finditer(css):
        yield "", css[end : found.start()]
        yield found[1], found[2]
        end = found.end()
    yield "", css[end:]


def rules_in(css: str) -> Iterator[Rule]:
    """What some screen or some click shows is content, so a rule with such a condition may show text, but hide none."""
    for condition, block in _blocks(_COMMENT.sub("", css)):
        for rule in [] if _NEVER.fullmatch(condition) else StyleSheet(block).rules:
            names = [name for name in _PROPERTIES if name in rule.style]
            for typed in re.split(r",(?![^()]{0,200}\))", rule.selector_text) if names else []:
                selector = _ON_A_CLICK.sub(":is(*)", typed).replace("epub|", r"epub\:")
                is_certain = _ALWAYS.fullmatch(condition) and not _ON_A_CLICK.search(typed)
                # A selector that is refused is malformed, or is for a pseudo-element, which has no text of the page.
                with suppress(ValueError):
                    specificity = css_specificity(selector)[0]
                    for name in names:
                        rank = rule.style.important(name), specificity
                        found = Rule(selector, name, rule.style[name].lower(), rank)
                        if is_certain or name in ("display", "visibility") and not found.hides:
                            yield found


def apply_styles(source: Source, page: turbohtml.Document, linked: list[Rule] | None = None) -> None:
    """From the rules of the sheets that it links to, which only a book has at hand, and from its own."""
    rules = [
        *(linked or []),
        *(rule for style in page.select("style:not([media=print])") for rule in rules_in(style.text)),
    ]
    if linked is None and page.select_one("script"):
        # A script may show what the sheet hides.
        rules = [rule for rule in rules if not rule.hides]
    if rules and len(rules) * len(page.select("*")) > MAX_MATCHES:
        return source.warn("its style sheets are too large to apply, so text that they hide is read")
    styles: dict[turbohtml.Element, dict[str, Rule]] = defaultdict(dict)
    for rule in sorted(rules, key=lambda rule: rule.rank):
        with suppress(ValueError):
            for element in page.select(rule.selector):
                styles[element][rule.name] = rule
    for element, winners in styles.items():
        own = StyleDeclaration.parse(str(element.attrs.get("style") or ""))
        values = {name: own[name] for name in own}
        values |= {
            name: rule.value for name, rule in winners.items() if name not in own or rule.rank[0] > own.important(name)
        }
        element.attrs["style"] = ";".join(f"{name}:{value}" for name, value in values.items())
