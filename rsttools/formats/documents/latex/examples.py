"""Linguists' numbered examples and glosses, as the packages gb4e, langsci-gb4e and linguex set them."""

import re
from collections import defaultdict

from rsttools.formats.documents.latex.numbers import Numbers
from rsttools.formats.documents.latex.tokens import HTML, Tokens, tokens_of
from rsttools.formats.documents.markup.numerals import numeral

EXAMPLES = re.compile("exe|xlist(?P<style>[aiAIn]?)")
"""The environments of gb4e."""
_STYLES = "1ai1"
"""Of each level."""
_LINGUEX_ITEM = re.compile("(?:ex|[a-f])g?")
_GLOSS = re.compile("gl{2,8}|glt|trans|glend|gln")


class Examples:
    def __init__(self, tokens: Tokens, numbers: Numbers, text: str) -> None:
        self.tokens, self.numbers = tokens, numbers
        self.is_linguex = "\\ex." in text or "\\exg." in text
        self.is_langsci = all(re.search(rf"\\{name}l?\b", text) for name in ("ea", "z"))
        self.is_covington = "{covington}" in text
        """We don't read that package, whose `example` is no theorem."""
        self.counter = "ExNo" if self.is_linguex else "@langsci" if self.is_langsci else "exx"
        numbers.own_counters[self.counter] = "chapter" if numbers.has_chapters and self.counter != "exx" else ""
        self.shares_numbers = self.is_langsci and bool(re.search(r"\{(?:equation|align|gather)\}", text))
        dash = re.search(r"\\firstrefdash\}?\{([^{}\\]?)\}", text)
        self.dash = dash[1] if dash else "-" * self.is_linguex
        self.note = 0
        """The number of the footnote that is being read, if any."""
        self._levels: dict[int, list[tuple[int, str]]] = defaultdict(list)
        """By note, the count and the style of each open list."""
        self._in_notes: dict[int, int] = defaultdict(int)

    def take(self, name: str) -> bool:
        """Carry out the command, if it is one of theirs."""
        tokens, levels = self.tokens, self._levels[self.note]
        if self.is_linguex and self._take_of_linguex(name):
            return True
        if name in ("ea", "eal") and self.is_langsci:
            opening = self.entered()
            tokens.put_back([*opening, *self._item(), *(self.entered() if name == "eal" else self._judgement())])
        elif not levels:
            return False
        elif name == "ex":
            tokens.put_back([*self._item(), *self._judgement()])
        elif name in ("exi", "exr", "exp", "sn"):
            own = [] if name == "sn" else tokens.argument()
            label = own if name in ("exi", "sn") else ["(", "\\ref", "{", *own, "}", "′" * (name == "exp") + ")"]
            tokens.put_back([f"{HTML}<li>", "{", *label, "}", " ", *self._judgement()])
        elif name in ("z", "zl"):
            tokens.put_back(self.left(len(name)))
        elif _GLOSS.fullmatch(name):
            tokens.put_back([" "])
        else:
            return False
        return True

    def _take_of_linguex(self, name: str) -> bool:
        tokens, levels = self.tokens, self._levels[self.note]
        item = _LINGUEX_ITEM.fullmatch(name)
        if name == "par" and levels:
            tokens.put_back(self.left())
        elif name in ("Next", "NNext", "Last", "LLast") and self._count_is_known and not self.note:
            step = {"Next": 1, "NNext": 2, "Last": 0, "LLast": -1}[name]
            part = tokens.optional()
            number = int(self.numbers.value(self.counter, "arabic") or 0) + step
            tokens.put_back([*tokens_of(f"({number}{self.dash if part else ''}"), *(part or []), ")"])
        elif tokens.ahead() != "." or not (item or name == "z") or not (levels or name.startswith("ex")):
            return False
        elif tokens.take() and not item:
            tokens.put_back(self.left(1))
        else:
            opening = self.left() if name.startswith("ex") else []
            opening += self.entered() if name.startswith(("ex", "a")) else []
            own = tokens.optional() if tokens.ahead() == "[" else None
            tokens.put_back([*opening, *(self._item() if own is None else [f"{HTML}<li>", *own, " "])])
        return True

    def entered(self, style: str = "") -> list[str]:
        levels = self._levels[self.note]
        is_roman = not levels and self.note and self.counter != "exx"
        levels.append((0, style.replace("n", "1") or ("i" if is_roman else _STYLES[min(len(levels), 3)])))
        return [f"{HTML}<ul>"]

    def left(self, count: int = 0) -> list[str]:
        """So many lists, or else all."""
        levels = self._levels[self.note]
        closing = [f"{HTML}</ul>" for _ in levels[-count:]]
        del levels[-count:]
        return closing

    @property
    def _count_is_known(self) -> bool:
        return self.numbers.value(self.counter, "arabic") is not None and not self.shares_numbers

    def _item(self) -> list[str]:
        levels = self._levels[self.note]
        count, style = levels[-1]
        if len(levels) > 1:
            count += 1
        elif self.note:
            count = self._in_notes[self.note] = self._in_notes[self.note] + 1
        else:
            self.numbers.step(self.counter)
            count = int(self.numbers.value(self.counter, "arabic") or 0)
        levels[-1] = count, style
        numerals = [numeral(*level) for level in levels[:4]]
        whole = "-".join([self.dash.join(numerals[:2]), *numerals[2:]])
        self.numbers.offer("example", (f"({whole})" if self.is_linguex else whole) if self._count_is_known else None)
        if len(levels) == 1 and not self._count_is_known:
            self.tokens.guesses.append("the numbers of examples")
            return [f"{HTML}<li>"]
        is_bracketed = len(levels) == 1 or self.is_linguex and len(levels) == 3
        return [f"{HTML}<li>" + (f"({numerals[-1]}) " if is_bracketed else f"{numerals[-1]}. ")]

    def _judgement(self) -> list[str]:
        """Such as the star of `\\ex[*]{…}`."""
        return self.tokens.optional() or [] if self.tokens.ahead() == "[" else []
