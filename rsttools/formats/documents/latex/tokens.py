"""LaTeX as a stream of tokens, from which macros take their arguments and onto which they expand."""

import re
from array import array
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from rsttools.formats.source import Source

PARAGRAPH = "\\par"
OWN_SPACE = "\t"
"""The space that ends a command's name, which TeX does not print."""
HTML = "\0"
"""Starts a token that is finished HTML. No source has this character."""
UNIT = r"(?:true)?(?:pt|cm|mm|in|em|ex|bp|pc|sp|mu|fil+)"
LENGTH = rf"[-+]?(?:[\d.]+\s*{UNIT}|[\d.]*\s*\\[a-z]*(?:width|height|skip|size|indent|fill))"

_EXPANSION_PER_CHARACTER, _EXPANSION_ALWAYS_ALLOWED = 8, 3_000_000
_CODE = r"[BL]?[Vv]erbatim\*?|lstlisting|minted|alltt|s(?:p|emi)verbatim"
_OWN_CODE = re.compile(
    r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting"
    r"|newenvironment(?=\s*\{\w+\}\s*\{[^{}]{0,200}\\[Vv]erbatim\b))\s*\{(\w+)\}(?=(.{0,200}))"
)
_HAS_BAR_VERB = re.compile(r"\\documentclass\s*(?:\[[^\]]{0,999}\])?\s*\{(?:ltxdoc|l3doc|ltxguide)\}")
_COMMAND_CHARACTERS = re.compile(r"commandchars\s*=\s*\\?(\S)\\?(\S)\\?(\S)")
_OWN_COMMENT = re.compile(r"\\(?:excludecomment\s*\{(?=\w+\})|let\s*\\(?=\w+\s*=?\s*\\comment\b))(\w+)")
_OWN_VERB = (
    r"\\(?:(?:re)?newcommand\*?|def|let|CustomVerbatimCommand)\s*\{?\\([A-Za-z]+)\}?[ =]*"
    r"(?:\{\\?(?:[Vv]erb|lstinline|url|mintinline\{\w+\})(?:\[[^\]\n]{0,200}\])?\}|\\(?:[Vv]erb|lstinline|url)(?=[\s%\\]))"
)
"""Another name for a command whose argument is verbatim."""
_SHORT_VERB = re.compile(r"(.)(?P<verbatim>[^\n]{0,999}?)\1")
_TOKEN = r"""
    (?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))? | (?-x:OWN_VERB)
      | \\begin\s*\{(?P<hiding>comment|filecontents\*?|CCSXML HIDING)\}.*?(?:\\end\s*\{(?P=hiding)\}|\Z))
  | \\begin\s*\{(?P<listing>CODE)\}(?:\[(?P<options>[^\]]{0,999})\])?(?:\{\w+\}(?=[ \t]*\n))?
    (?P<code>.*?)(?:\\end\s*\{(?P=listing)\}|\Z)
  | \\(?:lst)?(?:Make|Define|(?P<undoing>Delete|Undefine))Short(?:Verb|Inline)\*?(?:\[[^\]]{0,999}\])?
    \s*(?P<brace>\{)?\\?(?P<short>[^\w\s])(?(brace)\})
  | \\(?:verb\*?|(?:Verb\*?|lstinline VERBS)(?:\[[^\]\n]{0,99}\])?|mintinline\{\w+\})
    (?P<mark>[^\w\s{}])(?P<verbatim>[^\n]{0,999}?)(?P=mark)
  | (?:(?P<taker>\\(?:url|nolinkurl|path|lstinline VERBS|mintinline\{\w+\})\{)(?!\#\d)|(?<=\\homepage\{)(?=http))
    (?P<address>[^{}\n]*)(?(taker)\})
  | (?P<link>\\href\s*\{[^{}\n]*\})
  | (?P<blank>[ \t]*+\n[ \t]*+\n\s*) | (?P<space>[ \t]++\n?[ \t]*|\n[ \t]*)
  | \\(?:only|uncover|visible|invisible|onslide|alt|item|frame)(?=<)
  | (?P<command>\\[A-Za-z@]+)(?:<(?:[\d+][\d+,.-]*|(?:[\d+,.-]+\|\ ?)?(?:beamer|handout|presentation):[^<>\n]{1,40})>)?
  | \\. | \#+[1-9] | \$\$ | ---? | `` | '' | (?<!\S)[?!]`(?!`) | [^\W_]+ | .
"""


class Macro(NamedTuple):
    parameters: Sequence[str]
    """Each is `m` for an argument, `o` for an optional one, `s` for a star, `u` and the token that ends it,
    `b` and the name of the environment whose body it is, or `d` and a token that is dropped.
    Other brackets may follow `o`, and another sign `s`."""
    body: Sequence[str]
    defaults: Sequence[Sequence[str]] = ()
    """Of its optional arguments."""


def tokenize(text: str) -> Iterator[tuple[str, int]]:
    """With their lines."""
    in_force = re.sub(r"(?<!\\)%.*", "", text)
    settings = dict.fromkeys(["alltt", "semiverbatim"], r"commandchars=\\\{\}") | dict(_OWN_CODE.findall(in_force))
    code = "|".join([_CODE, *settings])
    hiding, verbs = ("".join(f"|{name}" for name in re.findall(own, in_force)) for own in (_OWN_COMMENT, _OWN_VERB))
    typed = (
        _TOKEN.replace("OWN_VERB", _OWN_VERB).replace("CODE", code).replace("HIDING", hiding).replace("VERBS", verbs)
    )
    pattern = re.compile(typed, re.VERBOSE | re.DOTALL)
    line, kind, at = 1, None, 0
    short_verbs = {"|"} if _HAS_BAR_VERB.search(in_force) else set()
    while found := text[at : at + 1] in short_verbs and _SHORT_VERB.match(text, at) or pattern.match(text, at):
        before, kind, at = kind, found.lastgroup, found.end()
        if kind == "short":
            (short_verbs.discard if found["undoing"] else short_verbs.add)(found[kind])
        elif kind == "code":
            if title := title_in(found["options"] or ""):
                yield from ((token, line) for token in ["\\subcaption", "{", *title, "}"])
            listing = _listing(found[kind], f"{found['options']},{settings.get(found['listing'])}")
            yield from ((token, line) for token in listing)
        elif kind in ("verbatim", "address"):
            yield HTML + escape(found[kind] if kind == "verbatim" else re.sub(r"\\(?=\W|_)", "", found[kind])), line
        elif kind == "blank":
            yield PARAGRAPH, line
        elif kind == "space":
            yield OWN_SPACE if before == "command" else "\n" if "\n" in found[0] else " ", line
        elif kind not in ("comment", "link"):
            yield found["command"] or found[0], line
        line += found[0].count("\n")


def _listing(code: str, settings: str) -> list[str]:
    """Its characters are as typed, but for any three that stand for the backslash and the braces."""
    if not (special := _COMMAND_CHARACTERS.search(settings)):
        return [f"{HTML}<pre class=code>{escape(code)}</pre>"]
    tokens, braces = [], {special[2]: "{", special[3]: "}"}
    for name, text in re.findall(rf"{re.escape(special[1])}([A-Za-z]+|.)|([^\W_]+|.)", code, re.DOTALL):
        tokens.append(f"\\{name}" if name else braces.get(text) or (text if text.isalnum() else HTML + escape(text)))
    return [f"{HTML}<pre class=code>", "{", *tokens, "}", f"{HTML}</pre>"]


def tokens_of(text: str) -> list[str]:
    return [token for token, _ in tokenize(text)]


def settings_in(text: str) -> dict[str, str]:
    return dict(pairs_in(text))


def pairs_in(text: str) -> list[tuple[str, str]]:
    """From a list of `key=value`. A key alone has an empty value."""
    parts, depth = [""], 0
    for piece in re.split(r"((?<!\\)[{},])", text):
        depth += {"{": 1, "}": -1}.get(piece, 0)
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [(key.strip(), value.strip()) for key, _, value in (part.partition("=") for part in parts)]


def title_in(text: str) -> list[str]:
    """The one setting among `key=value` that is printed."""
    settings = settings_in(text)
    title = settings.get("title") or settings.get("caption") or settings.get("frametitle")
    return tokens_of(title) if title else []


class Tokens:
    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self._stack: list[str] = []
        self._lines = array("l")
        for token, line in tokenize(text):
            self._stack.append(token)
            self._lines.append(line)
        self._stack.reverse()
        self._unread = len(self._stack)
        self._allowance = _EXPANSION_ALWAYS_ALLOWED + _EXPANSION_PER_CHARACTER * len(text)
        self.last = ""
        self.command = ""
        """The latest one, for messages."""
        self.guesses: list[str] = []

    def __contains__(self, code: str) -> bool:
        """Outside comments and verbatim text, and whatever its spaces."""
        return code in "".join(token.strip() for token in reversed(self._stack) if token[0] != HTML)

    @property
    def line(self) -> int:
        """Of the last token that was taken from the file itself."""
        return self._lines[max(0, len(self._lines) - self._unread - 1)]

    def take(self) -> str:
        """The next token, which at the end is empty."""
        if not self._stack:
            return ""
        token = self.last = self._stack.pop()
        self._unread = min(self._unread, len(self._stack))
        return token

    def ahead(self, count: int = 1) -> str:
        return "".join(reversed(self._stack[-count:]))

    def put_back(self, tokens: Sequence[str]) -> None:
        self._allowance -= sum(map(len, tokens)) + 1
        if self._allowance < 0:
            raise self.source.error(f"{self.command} expands without end, or nests too deeply", self.line)
        self._stack += reversed(tokens)

    def skip_spaces(self) -> None:
        while self.ahead().isspace():
            self.take()

    def skip_own_space(self) -> None:
        if self.ahead() == OWN_SPACE:
            self.take()

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Pass over what matches in the next few tokens."""
        found = pattern.match(self.ahead(30))
        length = found.end() if found else 0
        while length > 0:
            token = self.take()
            length -= len(token)
            if length < 0:
                self.put_back([token[length:]])
        return bool(found)

    def argument(self) -> list[str]:
        self.skip_spaces()
        if self.ahead() in ("", "}", PARAGRAPH):
            return []
        token = self.take()
        if token.isalnum() and token[1:]:
            self.put_back([token[1:]])
            return [token[0]]
        if token != "{":
            return [token]
        line = self.line
        if (inside := self.until("}")) is None:
            self.source.warn(f"the brace after {self.command} is never closed, so what follows is read as text", line)
        return inside or []

    def optional(self, brackets: str = "[]") -> list[str] | None:
        if not self.ahead(2).lstrip().startswith(brackets[0]):
            return None
        self.skip_spaces()
        self.take()
        if (inside := self.until(brackets[1], PARAGRAPH)) is None:
            self.put_back([brackets[0]])
        return inside

    def until(self, end: str, too_far: str = "") -> list[str] | None:
        """The tokens up to one that is outside all braces. If there is none, nothing is taken."""
        taken: list[str] = []
        depth, unread = 0, self._unread
        while (token := self.take()) and (depth or token != end):
            taken.append(token)
            depth += {"{": 1, "}": -1}.get(token, 0)
            if depth < 0 or token == too_far:
                break
        if token == end and depth == 0:
            return taken
        self.put_back(taken)
        self._unread = unread
        return None

    def name(self) -> str:
        return "".join(self.argument()).strip()

    def arguments(self, parameters: Sequence[str], defaults: Sequence[Sequence[str]] = ()) -> list[Sequence[str]]:
        found: list[Sequence[str]] = []
        unused = iter(defaults)
        for kind in parameters:
            if kind == "m":
                found.append(self.argument())
            elif kind[0] == "o":
                given, default = self.optional(kind[1:] or "[]"), next(unused, ())
                found.append(default if given is None else given)
            elif kind[0] == "s":
                found.append([self.take()] if self.ahead() == (kind[1:] or "*") else [])
            elif kind[0] == "b":
                found.append(self._body(kind[1:]))
            elif kind[0] == "d":
                self.skip(re.compile(rf"\s*{re.escape(kind[1:].strip())}"))
            else:
                self.skip_own_space()
                found.append(self.until(kind[1:]) or [])
        return found

    def _body(self, environment: str) -> list[str]:
        body: list[str] = []
        while (part := self.until("\\end")) is not None:
            end = ["\\end", "{", *self.argument(), "}"]
            if "".join(end[2:-1]) == environment:
                self.put_back(end)
                return body + part
            body += part + end
        self.guesses.append(f"\\begin{{{environment}}}")
        self.put_back(body)
        return []

    def expand(self, macro: Macro) -> None:
        arguments = self.arguments(macro.parameters, macro.defaults)
        # A default may be another argument, as in xparse's `O{#2} m`.
        numbered = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        for index, argument in enumerate(arguments):
            if any(argument is default for default in macro.defaults):
                arguments[index] = [part for token in argument for part in numbered.get(token, [token])]
        for token in reversed(macro.body):
            if token[0] != "#" or len(token) == 1:
                self.put_back([token])
            elif token[1] == "#":
                self.put_back([token[1:]])
            elif int(token[1]) <= len(arguments):
                self.put_back(arguments[int(token[1]) - 1])
