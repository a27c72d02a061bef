"""Lists, and the labels of their items."""

import re

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.numbers import Numbers
from rsttools.formats.documents.latex.slides import OVERLAY, Slides
from rsttools.formats.documents.latex.tokens import (
    HTML,
    settings_in,
    tokens_of,
)
from rsttools.formats.documents.markup.numerals import numeral

_WORD_IN_LABEL = re.compile(r"(?<![\\\w])(?!o\b)[^\W\d]")
_CROSS_OR_BOX = re.compile(r"\\(?:text|box)?times|\\square|\\ding\{5[3-6]")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_MOVES_COUNTER = re.compile(r"\\(?:set|addto|step|refstep)counter(?:\s*\{(?:[^{}]|\{[^{}]*\})*\}){1,2}")


class Lists:
    def __init__(self, definitions: Definitions, numbers: Numbers, slides: Slides, text: str) -> None:
        self.tokens, self.definitions, self.numbers, self.slides = definitions.tokens, definitions, numbers, slides
        self.has_inline_lists = bool(re.search(r"inline[\w, ]{0,40}\]\s*\{enumitem", text))

    def take(self, name: str) -> bool:
        """Carry out the command, if it starts an item or sets the style of lists."""
        tokens, numbers = self.tokens, self.numbers
        if name == "item" and self.slides.takes_overlay() == "0":
            self.slides.skip_item()
        elif name == "item":
            label = tokens.optional()
            if label is None:
                own, is_numbered = numbers.next_item()
                label = tokens_of(own) if is_numbered or not self._is_bullet(own) else []
            around = list(filter(vocabulary.LISTS.fullmatch, numbers.innermost_environments))
            tokens.put_back([" " if self.is_inline("".join(around[-1:])) else f"{HTML}<li>", "{", *label, "}", " "])
        elif name in vocabulary.EXAM_ITEMS and f"{name}s" in numbers.innermost_environments:
            points = "".join(tokens.optional() or [])
            worth = f"({points} point{'' if points == '1' else 's'}) " if points else ""
            tokens.put_back(["\\item", "{", "}", *tokens_of(worth)])
        elif name == "setlist":
            _, lists, settings = map("".join, tokens.arguments("som"))
            own, moves_counter = settings_in(settings).get("label", ""), re.search(r"\b(?:start|resume)\b", settings)
            if moves_counter or own and ("itemize" not in lists or not self._is_bullet(own)):
                tokens.guesses.append("\\setlist")
        else:
            return False
        return True

    def enter_or_leave(self, name: str, is_start: bool, is_numbered: bool) -> None:
        if is_start:
            *given, options = map("".join, self.tokens.arguments("mmo" if name == "list" else "o"))
            counter, macros = "", self.definitions.macros
            self.tokens.guesses += ["itemjoin"] if "itemjoin" in options else []
            if given:
                label, setup = given
                if used := re.search(r"\\usecounter\s*\{(\w+)\}", setup):
                    counter = used[1]
                    label = label if macros.get(f"\\the{counter}") else label.replace(f"\\the{counter}", "\\arabic*")
                    self.tokens.put_back(tokens_of("".join(_MOVES_COUNTER.findall(setup, used.end()))))
                for command in tokens_of(setup):
                    if command.startswith("\\c@") or (own := macros.get(command)) and "counter" in "".join(own.body):
                        self.tokens.guesses.append(command)
                options, is_numbered = f"label={{{label}}}", bool(counter)
            elif name.rstrip("*") in ("itemize", "compactitem"):
                level = numeral(self.numbers.innermost_environments.count(name), "i")
                options = f"label=\\labelitem{level},{options}"
            self.numbers.open_list(is_numbered, OVERLAY.sub("", options), counter)
        else:
            self.numbers.close_list()

    def is_inline(self, name: str) -> bool:
        """Of a list. Without enumitem's option, a star only makes one compact."""
        return name == "inparaenum" or name.endswith("*") and self.has_inline_lists

    def _is_bullet(self, label: str) -> bool:
        """Whether it has no word, once the file's macros are expanded, and no unknown command that may print one."""
        macros = self.definitions.macros
        for _ in range(3):
            label = _COMMAND.sub(lambda use: "".join(own.body) if (own := macros.get(use[0])) else use[0], label[:200])
        commands = _COMMAND.findall(re.sub(r"\$[^$]*\$|\\ensuremath.*|\\(?:ding|labelitem|text|fa[A-Z])", "", label))
        are_known = all(one in vocabulary.COMMANDS or one[1:] in vocabulary.SYMBOLS for one in commands)
        return are_known and not _WORD_IN_LABEL.search(label) and not _CROSS_OR_BOX.search(label)
