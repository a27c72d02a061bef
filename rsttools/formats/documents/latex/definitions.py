"""The macros, environments and switches that a LaTeX file defines for itself."""

import re

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.tokens import HTML, Macro, Tokens

_NEW_COMMAND = re.compile(r"\\(?:(?:re)?new|provide)(?:command|robustcmd)|\\DeclareRobustCommand")
_NEW_WITH_SIGNATURE = re.compile(r"\\(?:New|Renew|Provide|Declare)Document(Command|Environment)")
_EQUALS = re.compile(r"\s*=?\s*")
_COMPARISON = re.compile(r"\s*(?:\\\w+(?:\{\w+\})?|[-\d.]+[a-z]{0,2})\s*(?:[<=>]\s*(?:\\\w+|[-\d.]+[a-z]{0,2}))?")
_NO_CONDITIONALS = ("\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool", "\\ifstrequal", "\\ifdef", "\\ifblank")


class Definitions:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.macros: dict[str, Macro] = {}
        """An environment `x` is the macros `begin x` and `end x`."""
        self._switches = {"\\iftrue": True, "\\iffalse": False}
        self._conditions: list[bool | None] = []

    def take(self, command: str) -> bool:
        """Carry out the command, if it defines, expands or chooses something."""
        tokens = self.tokens
        if macro := self.macros.get(command):
            tokens.expand(macro)
        elif _NEW_COMMAND.fullmatch(command) or command in ("\\newenvironment", "\\renewenvironment"):
            _, name, count = tokens.arguments("smo")
            number, default = "".join(count).strip(), tokens.optional()
            parameters = ["m"] * (int(number) if re.fullmatch("[1-9]", number) else 0)
            if parameters and default is not None:
                parameters[0] = "o"
            self._define_next(command, "".join(name).strip(), Macro(parameters, (), default or ()))
        elif _NEW_WITH_SIGNATURE.fullmatch(command):
            name, signature = tokens.name(), re.sub(r"\{[^{}]*\}", "", tokens.name()).lower()
            self._define_next(command, name, Macro([kind for kind in signature if kind in "mos"], ()))
        elif command in ("\\def", "\\gdef", "\\edef", "\\xdef"):
            self._plain_definition()
        elif command == "\\let":
            self._alias()
        elif command == "\\DeclareMathOperator":
            _, name, text = tokens.arguments("smm")
            self._define("".join(name), Macro("", ["\\operatorname", "{", *text, "}"]))
        elif command in ("\\newtheorem", "\\spnewtheorem"):
            _, name, _, title, _ = tokens.arguments("smomo")
            self.macros[f"begin {''.join(name)}"] = Macro("", ["\\@theorem", "{", *title, "}"])
            self.macros[f"end {''.join(name)}"] = Macro("", [f"{HTML}<hr>"])
        else:
            return self._choose(command)
        return True

    def _define_next(self, command: str, name: str, macro: Macro) -> None:
        macro = macro._replace(body=self.tokens.argument())
        if command.lower().endswith("environment"):
            end = self.tokens.argument()
            if name not in vocabulary.ENVIRONMENTS and self._define(f"begin {name}", macro):
                self.macros[f"end {name}"] = Macro("", end)
        elif "provide" not in command.lower() or name not in self.macros:
            self._define(name, macro)

    def _define(self, name: str, macro: Macro) -> bool:
        """One that restyles a heading, calls itself or uses LaTeX's internals is better read as if undefined."""
        uses_internals = any(token[0] == "\\" and "@" in token and len(token) > 2 for token in macro.body)
        if name in vocabulary.STRUCTURE or name in macro.body or uses_internals or "\\csname" in macro.body:
            return False
        self.macros[name] = macro
        return True

    def _plain_definition(self) -> None:
        name, pattern = self.tokens.name(), self.tokens.until("{") or []
        self.tokens.put_back(["{"])
        body = self.tokens.argument()
        parameters = [
            "m" if following.startswith("#") else f"u{following}"
            for token, following in zip(pattern, [*pattern[1:], "#"], strict=False)
            if token.startswith("#")
        ]
        if name != "\\csname":
            self._define(name, Macro(parameters, body))

    def _alias(self) -> None:
        name = self.tokens.name()
        self.tokens.skip(_EQUALS)
        original = self.tokens.take()
        if original in self._switches:
            self._switches[name] = self._switches[original]
        elif original.startswith("\\") and original not in ("\\relax", "\\undefined"):
            # With the space, it still means what it does now after the file redefines it.
            self._define(name, self.macros.get(original) or Macro("", [f"{original} "]))
        else:
            self.macros.pop(name, None)

    def _choose(self, command: str) -> bool:
        """Where a condition cannot be known without TeX, both branches are read."""
        setting = re.fullmatch(r"\\(\w+)(true|false)", command)
        if command == "\\newif":
            self._switches[self.tokens.name()] = False
        elif setting and f"\\if{setting[1]}" in self._switches:
            self._switches[f"\\if{setting[1]}"] = setting[2] == "true"
        elif command in self._switches or _is_conditional(command) and self.tokens.ahead() != "{":
            self._conditions.append(self._condition(command))
            if self._conditions[-1] is False:
                self._skip_branch()
        elif command == "\\else":
            if self._conditions[-1:] == [True]:
                self._skip_branch()
        elif command == "\\fi":
            del self._conditions[-1:]
        else:
            return False
        return True

    def _condition(self, command: str) -> bool | None:
        if command in ("\\ifnum", "\\ifdim", "\\ifodd", "\\ifcase"):
            self.tokens.skip(_COMPARISON)
        elif command in ("\\if", "\\ifx"):
            first = self.tokens.argument()
            if first == ["0"] and self.tokens.ahead() != "0":
                return False
            self.tokens.argument()
        elif command == "\\ifdefined":
            return self.tokens.name() in self.macros or None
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
