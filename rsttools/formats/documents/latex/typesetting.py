"""A LaTeX file as HTML. Nothing in it is a syntax error: what is not understood keeps its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from unicodedata import normalize

from rsttools.formats.documents.completeness import NOT_INCLUDED, Converted
from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.numbers import Numbers
from rsttools.formats.documents.latex.tokens import HTML, PARAGRAPH, Tokens, title_in
from rsttools.formats.documents.markup.inline import FORMULA
from rsttools.formats.source import Source

_FORMULA_ENDS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_UNIT = r"(?:true)?(?:pt|cm|mm|in|em|ex|bp|pc|sp|mu|fil+)\b"
_LENGTH = rf"[-+]?(?:[\d.]+\s*{_UNIT}|[\d.]*\s*\\[a-z]*(?:width|height|skip|size|indent|fill))"
_LENGTH_AFTER_WORD = rf"\s*(?:to|plus|minus|width|height|depth)\s*{_LENGTH}"
_LENGTHS = re.compile(rf"(?:\s*=?\s*{_LENGTH}|{_LENGTH_AFTER_WORD})(?:{_LENGTH_AFTER_WORD})*|\s*=\s*-?\d+|-?\d+")
_TAKES_LENGTH = re.compile(
    r".*(?:skip|kern|width|height|indent|sep|margin|size|rule|box|penalty|offset|raise|lower|ness)"
)
_SETTING = re.compile(rf"\s*(?:{_LENGTH}|[htbpHlcr!|]+|[a-z][\w ]*=.*|)\s*", re.DOTALL)
_RULE_TRIM = re.compile(r"\s*(?:\[[^\]]*\])?(?:\([lr]*\))?")
_ENDS_A_NAME = re.compile(r"\{\}|\\ |\\xspace|[~.,;:)'-]")
_IN_A_SENTENCE = re.compile(r"\s[a-z(]")
_BREAK = re.compile(r"</?(?:hr|h\d|li|ul|ol|blockquote)>")
_SHORTEST_PREAMBLE_PROSE = 3
_MOST_NAMED = 10


@dataclass
class _Moved:
    """Text that is printed elsewhere than where it is typed, such as a footnote."""

    kind: str
    html: list[str] = field(default_factory=list)


def convert(source: Source, text: str) -> Converted:
    return _Typesetter(source, text).run()


class _Typesetter:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.tokens = source, Tokens(source, text)
        self.definitions = Definitions(self.tokens)
        self.body = _Moved("body")
        has_preamble = "\\begin{document}" in self.tokens
        self.open = [self.body, _Moved("preamble")] if has_preamble else [self.body]
        self.notes: list[_Moved] = []
        self.floats: list[str] = []
        """These wait for the end of the paragraph."""
        self.meta: dict[str, str] = {}
        self.passages: list[str] = []
        self.words: list[str] = []
        self.depth = 0
        self.table_depths: list[int] = []
        """The depth of braces in each open table. Any deeper, `\\\\` ends no row."""
        self.unknown: dict[str, int] = {}
        self.numbers = Numbers(has_chapters="\\chapter{" in self.tokens or "\\chapter[" in self.tokens)

    def run(self) -> Converted:
        while token := self.tokens.take():
            if token.isalnum() or token.isspace():
                self.words.append(token)
                continue
            self._end_words()
            if token[0] == HTML:
                self._markup(token[1:])
            elif token in _FORMULA_ENDS:
                self._formula(_FORMULA_ENDS[token], is_displayed=token in ("$$", "\\["))
            elif token[0] == "\\":
                self.tokens.command = token
                if not self.definitions.take(token):
                    self._command(token if token == "\\ " else token.removesuffix(" "))
            elif token in "{}":
                self.depth += 1 if token == "{" else -1
            elif token == "&" and self.table_depths:
                self._write("<th>")
            else:
                self._write(escape(vocabulary.PUNCTUATION.get(token, token)))
        return self._finish()

    def _finish(self) -> Converted:
        self._end_words()
        if self.table_depths or any(moved.kind == "float" for moved in self.open):
            self.source.warn("a table or figure is never closed, so the text that follows is read as part of it")
        while len(self.open) > 1:
            self._close()
        if self.unknown:
            names = ", ".join([*self.unknown][:_MOST_NAMED])
            cause = f"the file does not define these commands, so any words that they print are not known: {names}"
            self.source.warn(cause, min(self.unknown.values()))
        notes = "".join(f"<li>{''.join(note.html)}</li>" for note in self.notes)
        html = f"<section>{''.join(self.body.html + self.floats)}</section><ol role=doc-endnotes>{notes}</ol>"
        return Converted(self.numbers.filled_in(html), self.meta, self.passages)

    def _write(self, html: str) -> None:
        self.open[-1].html.append(html)

    def _end_words(self) -> None:
        if self.words:
            text, self.words = "".join(self.words), []
            self._write(text)
            if self.open[-1].kind != "preamble" or len(text.split()) >= _SHORTEST_PREAMBLE_PROSE:
                self.passages.append(text)

    def _markup(self, html: str) -> None:
        if html.startswith("<@"):
            self._open(html[2:-1])
        elif html == "</@>":
            if self.open[-1].kind not in ("body", "preamble"):
                self._close()
        else:
            if self.floats and self.open[-1] is self.body and not self.table_depths and _BREAK.match(html):
                html, self.floats = "".join(self.floats) + html, []
            self._write(html)

    def _open(self, kind: str) -> None:
        if kind == "note":
            self.notes.append(note := _Moved(kind))
            self._write(f"[{len(self.notes)}]")
            self.open.append(note)
        else:
            self.open.append(_Moved(kind))

    def _close(self) -> None:
        moved = self.open.pop()
        html = "".join(moved.html) if moved.kind not in ("note", "preamble") else ""
        if moved.kind == "float":
            # All that a figure holds is an aside.
            html = re.sub("</?figcaption>|<hr>", "</figcaption><figcaption>", html)
            html = re.sub(
                r"<(?:table|pre)>", r"</figcaption>\g<0>", re.sub(r"</(?:table|pre)>", r"\g<0><figcaption>", html)
            )
            self.floats.append(f"<figcaption>{html}</figcaption>")
        elif html:
            (self.body if self.open[-1].kind == "preamble" else self.open[-1]).html.append(html)
            if moved.kind != "front":
                lines = (line.strip() for line in re.sub(r"<(?!hr)[^<>]*>|\[\d+\]", " ", html).split("<hr>"))
                self.meta[moved.kind] = "; ".join(filter(None, [self.meta.get(moved.kind), *map(unescape, lines)]))

    def _command(self, command: str) -> None:
        tokens, name = self.tokens, command[1:]
        self.numbers.count(name, is_starred=tokens.ahead() == "*")
        if macro := vocabulary.COMMANDS.get(command):
            if not macro.parameters and name.isalpha() and name != "xspace":
                tokens.skip_spaces()
            tokens.expand(macro)
        elif command in ("\\begin", "\\end"):
            self._environment(tokens.name(), command[1:])
        elif name in ("\\", "tabularnewline", "cr"):
            if tokens.ahead() in ("*", "["):
                tokens.arguments("so")
            self._write("<tr><th>" if self.table_depths[-1:] == [self.depth] else "<br>")
        elif name in vocabulary.ACCENTS:
            typed = tokens.name()
            letter = re.sub(r"[\\{}]", "", typed)
            if typed in ("\\i", "\\j") and tokens.last != "}":
                tokens.skip_spaces()
            self._write(
                escape(normalize("NFC", letter[:1] + vocabulary.ACCENTS[name]) + letter[1:] if letter else name)
            )
        elif name in vocabulary.LETTERS:
            tokens.skip_spaces()
            self._write(vocabulary.LETTERS[name])
        elif name in vocabulary.SYMBOLS or not name[:1].isalpha() and len(name) < 2:
            self._write(escape(vocabulary.SYMBOLS.get(name, name)))
        elif name == "ensuremath":
            tokens.put_back(["\\(", *tokens.argument(), "\\)"])
        elif name == "label":
            self.numbers.label(tokens.name())
        elif name == "cmidrule":
            tokens.skip(_RULE_TRIM)
            tokens.argument()
        elif name == "@theorem":
            self._theorem(tokens.argument())
        elif vocabulary.REFERENCE.fullmatch(command):
            labels = "".join(tokens.arguments("sm")[1]).split(",")
            self._write(", ".join(self.numbers.reference(label.strip(), name) for label in labels))
        elif vocabulary.CITATION.fullmatch(command):
            self._citation()
        elif command in vocabulary.INCLUSIONS:
            self._inclusion(command)
        else:
            self._unknown(command)

    def _citation(self) -> None:
        self.tokens.arguments("s")
        first, second = self.tokens.optional(), self.tokens.optional()
        before, after = ([], first) if second is None else (first, second)
        keys = HTML + escape("; ".join(key.strip() for key in self.tokens.name().split(",")))
        self.tokens.put_back(
            ["[", *([*before, " "] if before else []), keys, *([",", " ", *after] if after else []), "]"]
        )

    def _inclusion(self, command: str) -> None:
        tokens = self.tokens
        if command == "\\input" and not tokens.ahead(2).lstrip().startswith("{"):
            name = "".join(tokens.ahead(30).split()[:1])
            tokens.skip(re.compile(r"\s*[\w./-]+"))
        else:
            name = "".join(tokens.arguments(vocabulary.INCLUSIONS[command])[-1])
        self.source.warn(NOT_INCLUDED.format(name), tokens.line)
        if self.open[-1].kind != "preamble":
            self.numbers.are_known = False

    def _unknown(self, command: str) -> None:
        tokens = self.tokens
        if (_TAKES_LENGTH.fullmatch(command) or tokens.ahead() == "=") and tokens.skip(_LENGTHS):
            return
        follows_words = re.search(r"[\w,(]\s*$", "".join(self.open[-1].html[-2:])[-9:])
        is_a_name = _ENDS_A_NAME.match(tokens.ahead(2)) or follows_words and _IN_A_SENTENCE.match(tokens.ahead(2))
        if is_a_name:
            # Such as `\system{}`, whose name is the best guess at what it prints.
            self._write(command[1:])
        elif self._keep_arguments():
            return
        if self.open[-1].kind != "preamble":
            self.unknown.setdefault(command, tokens.line)

    def _keep_arguments(self, between: str = " ") -> bool:
        """Leave the words of the arguments that follow, apart from each other. Whether there were any arguments."""
        tokens, kept, count = self.tokens, [], 0
        tokens.arguments("s")
        while (opening := tokens.ahead()) in ("{", "["):
            if (argument := tokens.argument() if opening == "{" else tokens.optional()) is None:
                break
            count += 1
            may_be_setting = opening == "[" or between != " "
            if may_be_setting and _SETTING.fullmatch("".join(argument)):
                argument = title_in("".join(argument))
            if argument:
                kept += ["{", *argument, "}", between]
        if between == " " and not re.match(r"\\[A-Za-z]+\{", tokens.ahead(2)):
            del kept[-1:]
        tokens.put_back(kept)
        return bool(count)

    def _theorem(self, title: Sequence[str]) -> None:
        name = self.tokens.optional()
        self.tokens.put_back([f"{HTML}<hr>", *title, *([" ", "(", *name, ")"] if name else []), ".", " "])

    def _environment(self, name: str, side: str) -> None:
        is_start = side == "begin"
        if not is_start:
            self.numbers.leave()
        elif not vocabulary.FORMULAE.fullmatch(name) and name not in vocabulary.PICTURES:
            self.numbers.enter(name)
        if macro := self.definitions.macros.get(f"{side} {name}"):
            self.tokens.expand(macro)
        elif name == "document":
            while is_start and len(self.open) > 1:
                self._close()
            while not is_start and self.tokens.take():
                pass
        elif name in vocabulary.ENVIRONMENTS:
            opening, closing = vocabulary.ENVIRONMENTS[name]
            if f"{HTML}<table>" in opening.body:
                if is_start:
                    self.table_depths.append(self.depth)
                else:
                    del self.table_depths[-1:]
            self.tokens.expand(opening if is_start else closing)
        elif not is_start:
            self._markup("<hr>")
        elif vocabulary.FORMULAE.fullmatch(name) or name == "math":
            self._formula(f"end {name}", is_displayed=name != "math")
        elif name in vocabulary.PICTURES:
            self._picture(name)
        elif name.rstrip("*") in vocabulary.THEOREMS:
            self._theorem([name.rstrip("*").title()])
        else:
            self._markup("<hr>")
            self._keep_arguments(between=f"{HTML}<hr>")

    def _formula(self, end: str, is_displayed: bool) -> None:
        """In its TeX, with the file's own macros expanded."""
        tokens, line, depth = self.tokens, self.tokens.line, 0
        parts: list[str] = []
        while (token := tokens.take()) != end or depth > 0:
            if token == "$$" and end == "$":
                tokens.put_back(["$", "$"])
            elif token in ("\\begin", "\\end"):
                name = tokens.name()
                if f"{token[1:]} {name}" == end:
                    break
                if macro := self.definitions.macros.get(f"{token[1:]} {name}"):
                    tokens.expand(macro)
                else:
                    parts.append(f"{token}{{{name}}}")
            elif token in ("", PARAGRAPH):
                self.source.warn("this formula is never closed, so it is taken to end with its paragraph", line)
                tokens.put_back([PARAGRAPH])
                is_displayed = False
                parts.insert(0, end if "$" in end else "")
                break
            elif token == "\\label":
                tokens.argument()
            elif token[0] == "\\" and self.definitions.take(token):
                tokens.command = token
            elif token not in ("\\nonumber", "\\notag", "\\ensuremath", "\\xspace"):
                depth += {"{": 1, "}": -1}.get(token, 0)
                # A macro's expansion may have put a letter right after a command.
                if token[0].isalpha() and parts and re.fullmatch(r"\\[A-Za-z]+", parts[-1]):
                    parts.append(" ")
                parts.append(token.removeprefix(HTML))
        tex = escape("".join(parts).strip())
        self._write(f"<{FORMULA}>{tex}</{FORMULA}>" if is_displayed else tex)

    def _picture(self, name: str) -> None:
        """Only its labels are text."""
        tokens, labels, is_in_node = self.tokens, [], False
        while (token := tokens.take()) and not (token == "\\end" and tokens.name() in (name, "document")):
            if token in ("node", "\\node", "\\put", "\\rput", "\\legend", "\\addlegendentry"):
                is_in_node = True
            elif token == "[" and is_in_node:
                tokens.until("]", PARAGRAPH)
            elif token == "{" and is_in_node:
                labels += [*(tokens.until("}") or []), " "]
                is_in_node = False
        if not token:
            self.source.warn(f"{name} is never closed, so only labels are read from the rest of the file")
        tokens.put_back([f"{HTML}<@float>", *labels, f"{HTML}</@>"])
