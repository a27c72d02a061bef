"""The macros, environments, switches and acronyms that a LaTeX file defines for itself."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rsttools.formats.documents.completeness import warn_quoting
from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.tokens import HTML, Macro, Tokens, settings_in, tokens_of

_JUDGEMENT = re.compile(r"(?:\\[a-z]+ ?|\[[^]]*\]|[{$^])*+(?:[*?]|\\[#%])+[}$]*")
_NEW_COMMAND = re.compile(r"\\(?:(?:re)?new|provide)(?:command|robustcmd)|\\DeclareRobustCommand")
_NEW_WITH_SIGNATURE = re.compile(r"\\(?:New|Renew|Provide|Declare)(?:Expandable)?Document(Command|Environment)")
_SPECIFIER = re.compile(r"([dDrR]\S\S|t\S|[A-Za-z>=])\s*(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})?")
_AMENDMENTS = {
    **dict.fromkeys(["\\appto", "\\gappto", "\\g@addto@macro", "\\preto", "\\gpreto"], "mm"),
    **dict.fromkeys(["\\apptocmd", "\\pretocmd"], "mmmm"),
    "\\patchcmd": "mmmmm",
}
"""With their parameters."""
_MOST_EXPANDED = 500
_EQUALS = re.compile(r"\s*=?\s*")
_COMPARISON = re.compile(r"\s*(?:\\\w+(?:\{\w+\})?|[-\d.]+[a-z]{0,2})\s*(?:[<=>]\s*(?:\\\w+|[-\d.]+[a-z]{0,2}))?")
_NO_CONDITIONALS = ("\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool", "\\ifstrequal", "\\ifdef", "\\ifblank")
_PHRASE = re.compile(r"(?<![\\\w])[A-Z][a-z]*(?::? [A-Za-z]+)+")
_SETS_SWITCH = re.compile(r"\\(?!(?:toggle|bool|boolean)$)(new|provide|set|)(?:toggle|bool|boolean)(true|false|)")
_ASKS_SWITCH = re.compile(r"\\(?:(if|not)(?:toggle|bool)|ifthenelse|If(No)?(?:Value|Boolean)(TF|T|F))")
_TEST = re.compile(r"(\\not|\\NOT)?\s*\{?\\(?:boolean\{(\w+)\}|equal\{([^\\{}]*)\}\{([^\\{}]*)\})\}?")
_TERM = re.compile(r"\\(?:gls|acr?|(?=acr))(?:xtr|entry)?(s|short|text|name|l|long|f|full|first|)(pl?|plural)?", re.I)


class Definitions:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.macros: dict[str, Macro | None] = {}
        """An environment `x` is the macros `begin x` and `end x`."""
        self.restyled: set[str] = set()
        """The counters that the file prints in its own way."""
        self.theorems: dict[str, tuple[str, str]] = {}
        """Each kind's counter, if it is numbered, and the heading that it is numbered within."""
        looks = ["white", "tiny", "painted", "upper", "lower", "typed", "german", "shorthands off", "unknown label"]
        self.looks = dict.fromkeys([*looks, "quoted"], False)
        """How text is printed, where `painted` says that anything may be behind it, and `unknown label` that anything
        may have given `\\label` its number. They too end with their group."""
        self._terms: dict[str, dict[str, str]] = {}
        self._used_terms: set[str] = set()
        self._switches = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": False}
        self._conditions: list[bool | None] = []
        self._groups: list[list[tuple[dict[str, Any], str, Any, int]]] = []
        """For each open group, the meanings that come back at its end, unless a global one has been given since."""
        self._times_global: Counter[str] = Counter()
        self._is_global, self._previous = False, ""

    def take(self, command: str) -> bool:
        """Carry out the command, if it defines, expands or chooses something."""
        tokens = self.tokens
        self._is_global = command in ("\\gdef", "\\xdef") or self._previous == "\\global"
        self._previous = command
        if macro := self.macros.get(command):
            # TeX drops the space after any command, but only a letter or an example's star is meant to join a word.
            body = "" if macro.parameters or len(macro.body) > 12 else "".join(macro.body)
            if body and (_is_letter(body) or _JUDGEMENT.fullmatch(body)):
                tokens.skip_own_space()
            tokens.expand(macro)
        elif command in ("\\begingroup", "\\bgroup"):
            self._groups.append([])
        elif command in ("\\endgroup", "\\egroup"):
            for meanings, key, old, times_global in reversed(self._groups.pop() if self._groups else []):
                if times_global == self._times_global[key]:
                    meanings[key] = old
        elif _NEW_COMMAND.fullmatch(command) or re.fullmatch(r"\\(?i:(?:re)?newenviron(?:ment)?)", command):
            _, name, count = tokens.arguments("smo")
            number, default = "".join(count).strip(), tokens.optional()
            parameters = ["m"] * (int(number) if re.fullmatch("[1-9]", number) else 0)
            if parameters and default is not None:
                parameters[0] = "o"
            self._define_next(command, "".join(name).strip(), Macro(parameters, (), [default or ()]))
        elif _NEW_WITH_SIGNATURE.fullmatch(command):
            self._definition_with_signature(command)
        elif command in ("\\def", "\\gdef", "\\edef", "\\xdef"):
            self._plain_definition(is_expanded=command in ("\\edef", "\\xdef"))
        elif command in _AMENDMENTS:
            self._amend(command)
        elif command == "\\let":
            self._alias()
        elif command == "\\DeclareSIUnit":
            _, name, symbol = tokens.arguments("omm")
            self._define("".join(name), Macro("", symbol))
        elif command == "\\DeclareMathOperator":
            _, name, text = tokens.arguments("smm")
            self._define("".join(name), Macro("", ["\\operatorname", "{", *text, "}"]))
        elif command in ("\\newtheorem", "\\spnewtheorem"):
            star, name, shared, title, within = tokens.arguments("smomo")
            self.theorems["".join(name)] = "" if star else "".join(shared or name), "".join(within)
            self.macros[f"begin {''.join(name)}"] = Macro("", ["\\@theorem", "{", *name, "}", "{", *title, "}"])
            self.macros[f"end {''.join(name)}"] = Macro("", [f"{HTML}<hr>"])
        elif command == "\\signature":
            self.macros["\\closing"] = Macro("m", [f"{HTML}<hr>", "#1", f"{HTML}<hr>", *tokens.argument()])
        else:
            return self._choose(command) or self._switch(command) or self._term(command)
        return True

    def set_math_mode(self, is_on: bool) -> None:
        self._switches["\\ifmmode"] = is_on

    def set_look(self, name: str, value: bool) -> None:
        self._assign(self.looks, name, value)

    def _assign(self, meanings: dict[str, Any], name: str, meaning: Any) -> None:
        self._times_global[name] += self._is_global
        if self._groups and not self._is_global:
            self._groups[-1].append((meanings, name, meanings.get(name), self._times_global[name]))
        meanings[name] = meaning

    def _define_next(self, command: str, name: str, macro: Macro) -> None:
        macro = macro._replace(body=self.tokens.argument())
        if "environ" in command.lower():
            takes_body = command.endswith("Environ") or "b" in macro.parameters or "\\comment" in macro.body
            end = (self.tokens.optional() or []) if command.endswith("Environ") else self.tokens.argument()
            if takes_body:
                parameters = [*(kind for kind in macro.parameters if kind != "b"), f"b{name}"]
                body = [f"#{len(parameters)}" if token == "\\BODY" else token for token in macro.body]
                macro = macro._replace(parameters=parameters, body=body)
            is_standard = name in vocabulary.ENVIRONMENTS or vocabulary.LISTS.fullmatch(name)
            is_standard = is_standard or vocabulary.TABLES.fullmatch(name)
            if is_standard and not takes_body:
                self._warn_of_words(name, [*macro.body, *end])
            elif self._define(f"begin {name}", macro):
                self._assign(self.macros, f"end {name}", Macro("", end))
        elif "provide" not in command.lower() or not (self.macros.get(name) or _is_standard(name)):
            self._define(name, macro)

    def _define(self, name: str, macro: Macro) -> bool:
        """One that restyles a heading, calls itself or uses LaTeX's internals is better read as if undefined."""
        if name.startswith("\\the"):
            self.restyled.add(name.removeprefix("\\the"))
        commands = {token.strip() for token in macro.body if token[0] == "\\"}
        uses_internals = any("@" in command for command in commands - {"\\@", "\\@ifnextchar"})
        # With no command in it, a note's new meaning hides it or prints it in place.
        is_plain_note = name in ("\\footnote", "\\thanks") and not commands
        if (
            name in vocabulary.STRUCTURE
            and not is_plain_note
            or name in macro.body
            or uses_internals
            or "\\csname" in macro.body
        ):
            if name.startswith(("\\labelenum", "\\theenum")):
                self.tokens.guesses.append(name)
            if name in vocabulary.STRUCTURE:
                self._warn_of_words(name, macro.body)
            return False
        self._assign(self.macros, name, macro)
        return True

    def _warn_of_words(self, name: str, body: Sequence[str]) -> None:
        phrases = _PHRASE.findall(" ".join("".join(body).split()))
        warn_quoting(self.tokens.source, f"the words that the file's own {name} adds are not read", phrases)

    def _definition_with_signature(self, command: str) -> None:
        name, parameters, defaults = self.tokens.name(), [], []
        for kind, default in _SPECIFIER.findall(self.tokens.name()):
            if kind[0] in "oOdDrR":
                parameters.append(f"o{kind[1:]}")
                defaults.append(tokens_of(default))
            elif kind[0] in "mvstb":
                parameters.append({"v": "m", "t": "s"}.get(kind[0], kind[0]) + kind[1:])
            elif kind not in ">=":
                # We could not tell its arguments apart, so its uses stay unknown, which gives a warning.
                name = ""
        self._define_next(command, name, Macro(parameters, (), defaults))

    def _plain_definition(self, is_expanded: bool) -> None:
        name, pattern = self.tokens.name(), self.tokens.until("{") or []
        self.tokens.put_back(["{"])
        body = self.tokens.argument()
        parameters: list[str] = []
        for before, token in pairwise(["", *pattern]):
            if token.startswith("#"):
                parameters.append("m")
            elif before.startswith("#"):
                parameters[-1] = f"u{token}"
            else:
                parameters.append(f"d{token}")
        if name != "\\csname":
            self._define(name, Macro(parameters, self._expanded(body) if is_expanded else body))

    def _expanded(self, body: list[str]) -> list[str]:
        """With the present meanings of the macros that take no arguments."""
        done: list[str] = []
        waiting = body[::-1]
        for _ in range(_MOST_EXPANDED):
            if not waiting:
                return done
            macro = self.macros.get(token := waiting.pop())
            if macro and not macro.parameters and done[-1:] != ["\\noexpand"] and len(macro.body) < _MOST_EXPANDED:
                waiting += reversed(macro.body)
            else:
                done.append(token)
        return body

    def _amend(self, command: str) -> None:
        """Add to one of the file's own macros, or replace a part of it."""
        typed, new, *rest = self.tokens.arguments(_AMENDMENTS[command])
        if not (macro := self.macros.get(name := "".join(typed).strip())):
            self._warn_of_words(name, rest[0] if command == "\\patchcmd" else new)
        elif len(macro.body) > _MOST_EXPANDED:  # Each change copies it.
            self.tokens.source.note_once("amendments", f"{name} is too long for {command} to be followed")
        elif command == "\\patchcmd":
            body = "".join(macro.body).replace("".join(new), "".join(rest[0]), 1)
            self._define(name, macro._replace(body=tokens_of(body)))
        else:
            self._define(name, macro._replace(body=[*new, *macro.body] if "pre" in command else [*macro.body, *new]))

    def _alias(self) -> None:
        name = self.tokens.name()
        self.tokens.skip(_EQUALS)
        original = self.tokens.take()
        if original == "\\@gobble":
            self._define(name, Macro("m", ()))
        elif original in self._switches:
            self._switches[name] = self._switches[original]
        elif original.startswith("\\") and (original not in ("\\relax", "\\undefined") or name == "\\thefootnote"):
            # With the space, it still means what it does now after the file redefines it.
            self._define(name, self.macros.get(original) or Macro("", [f"{original} "]))
        else:
            self._assign(self.macros, name, None)

    def _choose(self, command: str) -> bool:
        """Where a condition cannot be known without TeX, both branches are read."""
        setting = re.fullmatch(r"\\(\w+)(true|false)", command)
        if command == "\\newif":
            self._switches[self.tokens.name()] = False
        elif setting and f"\\if{setting[1]}" in self._switches:
            self._assign(self._switches, f"\\if{setting[1]}", setting[2] == "true")
        elif command in self._switches or _is_conditional(command) and self.tokens.ahead() != "{":
            self._conditions.append(self._condition(command))
            if self._conditions[-1] is None:
                self.tokens.guesses.append(command)
            elif not self._conditions[-1]:
                self._skip_branch()
        elif command == "\\else":
            if self._conditions[-1:] == [True]:
                self._skip_branch()
        elif command == "\\endinput":
            while None not in self._conditions and self.tokens.take():
                pass
        elif command == "\\fi":
            del self._conditions[-1:]
        else:
            return False
        return True

    def _switch(self, command: str) -> bool:
        """Those of the packages ifthen, etoolbox and xparse, whose branches are arguments."""
        tokens = self.tokens
        if found := _SETS_SWITCH.fullmatch(command):
            name = tokens.name()
            value = tokens.name() if found[1] == "set" else found[2]
            if found[1] != "provide" or self._switches.get(f"\\if{name}") is None:
                self._assign(self._switches, f"\\if{name}", value.lower() == "true")
        elif found := _ASKS_SWITCH.fullmatch(command):
            test = tokens.name()
            holds = bool(test) if found[3] else self._holds(test if not found[1] else f"\\boolean{{{test}}}")
            branches = {letter: tokens.argument() for letter in found[3] or "TF"}
            if holds is None:
                tokens.guesses.append(command)
                tokens.put_back([*branches["T"], " ", *branches["F"]])
            else:
                tokens.put_back(branches.get("T" if holds != (found[1] == "not" or bool(found[2])) else "F", []))
        return bool(found)

    def _holds(self, test: str) -> bool | None:
        if not (found := _TEST.fullmatch(test)):
            return None
        holds = self._switches.get(f"\\if{found[2]}") if found[2] else found[3] == found[4]
        return None if holds is None else holds != bool(found[1])

    def _term(self, command: str) -> bool:
        """An acronym or a glossary's entry. Its first use spells it out."""
        tokens = self.tokens
        if command in ("\\newacronym", "\\newabbreviation", "\\acro", "\\acrodef", "\\newacro"):
            parameters = "ommm" if command in ("\\newacronym", "\\newabbreviation") else "omom"
            options, key, short, long = map("".join, tokens.arguments(parameters))
            self._terms[key] = settings_in(options) | {"short": short or key, "long": long}
            if command == "\\acro":
                tokens.put_back([f"{HTML}<hr>", *tokens_of(f"{short or key} {long}")])
        elif command in ("\\DeclareAcronym", "\\newglossaryentry"):
            key, settings = tokens.name(), settings_in(tokens.name())
            self._terms[key] = {"short": settings.get("text") or settings.get("name", key)} | settings
        elif command == "\\glsreset":
            self._used_terms.discard(tokens.name())
        elif (use := _TERM.fullmatch(command)) and tokens.ahead() in ("{", "[", "*"):
            key = "".join(tokens.arguments("som")[2])
            if not (term := self._terms.get(key)):
                tokens.guesses.append(command)
                term = {"short": key}
            form, is_first = use[1].lower(), key not in self._used_terms
            text = _spelt(term, "full" if not form and is_first else form, is_plural=bool(use[2]))
            if command[1:3].isupper():
                text = f"\\MakeUppercase{{{text}}}"
            elif command[1].isupper():
                text = re.sub(r"^\{*\w", lambda first: first[0].upper(), text)
            if command.lower().startswith("\\gls") and tokens.ahead() == "[":
                text += "".join(tokens.optional() or [])
            if not form:
                self._used_terms.add(key)
            tokens.put_back(tokens_of(text))
        else:
            return False
        return True

    def _condition(self, command: str) -> bool | None:
        if command in ("\\ifnum", "\\ifdim", "\\ifodd", "\\ifcase"):
            typed = _COMPARISON.match(self.tokens.ahead(30))
            self.tokens.skip(_COMPARISON)
            test = "".join(self._expanded(tokens_of(typed[0]))) if typed and command == "\\ifnum" else ""
            if numbers := re.fullmatch(r"\s*([0-9]{1,9})\s*([<=>])\s*([0-9]{1,9})\s*", test):
                difference = int(numbers[1]) - int(numbers[3])
                return numbers[2] == ("<" if difference < 0 else ">" if difference else "=")
        elif command in ("\\if", "\\ifx"):
            first = self.tokens.argument()
            is_before_macro = command == "\\if" and self.macros.get(self.tokens.ahead())
            digits = "".join(self._expanded([*first, self.tokens.ahead()])) if is_before_macro else ""
            if re.fullmatch("[0-9]{2}", digits):
                self.tokens.take()
                return digits[0] == digits[1]  # As in `\if0\blind`.
            if first == ["0"] and self.tokens.ahead() != "0":
                return False
            # `\ifx&#1&` asks whether the argument is empty.
            second = self.tokens.argument()
            if first in (["&"], ["\\\\"], ["\\relax"]) and (second == first or "".join(second)[:1].isalnum()):
                return second == first
        elif command == "\\ifdefined":
            return bool(self.macros.get(self.tokens.name())) or None
        return self._switches.get(command)

    def _skip_branch(self) -> None:
        line, depth, skipped = self.tokens.line, 0, []
        while token := self.tokens.take():
            if not depth and token in ("\\else", "\\fi"):
                return self.tokens.put_back(["\\fi"] if token == "\\fi" else [])
            skipped.append(token)
            if token == "\\fi":
                depth -= 1
            elif _is_conditional(token) and self.tokens.ahead() != "{":
                depth += 1
        self.tokens.source.warn(f"{self.tokens.command} has no \\fi, so what follows is read as text", line)
        self.tokens.put_back(skipped)


def _is_conditional(token: str) -> bool:
    return token.startswith("\\if") and token not in _NO_CONDITIONALS


def _is_standard(name: str) -> bool:
    is_font = name.startswith(("\\emph", "\\text")) and name in vocabulary.COMMANDS
    return is_font or bool(vocabulary.CITATION.fullmatch(name) or vocabulary.REFERENCE.fullmatch(name))


def _is_letter(tex: str) -> bool:
    """With an accent, as in `\\v{s}`."""
    accented = re.fullmatch(r"\{?\\(\w+|\W)\s*\{?\\?[^\W\d]\}*", tex)
    return bool(accented and accented[1] in vocabulary.ACCENTS)


def _spelt(term: dict[str, str], form: str, is_plural: bool) -> str:
    short, long, first = term["short"], term.get("long", ""), term.get("first")
    if is_plural:
        short = term.get("plural") or term.get("shortplural") or short + term.get("short-plural", "s")
        long = long and (term.get("longplural") or term.get("long-plural-form") or long + term.get("long-plural", "s"))
        first = term.get("firstplural") or first and f"{first}s"
    if form.startswith("f"):
        return first or (f"{long} ({short})" if long else short)
    return long if long and form.startswith("l") else short
