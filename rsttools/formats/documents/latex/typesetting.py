"""A LaTeX file as HTML. Nothing in it is a syntax error: what is not understood keeps its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from unicodedata import normalize

from rsttools.formats.documents.completeness import NOT_INCLUDED, Converted
from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.citations import citation, ellipsis, take_quotation
from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.examples import EXAMPLES, Examples
from rsttools.formats.documents.latex.front_matter import take_front_matter
from rsttools.formats.documents.latex.lists import Lists
from rsttools.formats.documents.latex.looks import Looks
from rsttools.formats.documents.latex.numbers import LABELS, STYLES, Numbers
from rsttools.formats.documents.latex.pictures import take_picture
from rsttools.formats.documents.latex.shorthands import Shorthands
from rsttools.formats.documents.latex.slides import Slides
from rsttools.formats.documents.latex.tables import Tables
from rsttools.formats.documents.latex.tokens import (
    HTML,
    LENGTH,
    PARAGRAPH,
    UNIT,
    Macro,
    Tokens,
    settings_in,
    title_in,
    tokens_of,
)
from rsttools.formats.documents.latex.units import take_quantity
from rsttools.formats.documents.markup.blanks import BLANK_HTML, UNDERLINED_SIGNS
from rsttools.formats.documents.markup.formulae import ENDS_IN_COMMAND, FORMULA
from rsttools.formats.documents.markup.html_tree import as_asides
from rsttools.formats.documents.markup.inline import quotation_marks
from rsttools.formats.documents.markup.numerals import numeral
from rsttools.formats.source import Source

_FORMULA_ENDS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_LENGTH_AFTER_WORD = rf"\s*(?:to|plus|minus|width|height|depth)\s*{LENGTH}"
_LENGTHS = re.compile(rf"(?:\s*=?\s*{LENGTH}|{_LENGTH_AFTER_WORD})(?:{_LENGTH_AFTER_WORD})*|\s*=\s*-?\d+|-?\d+")
_BOX_WIDTH = re.compile(rf"\s*to\s*({LENGTH})")
_TAKES_LENGTH = re.compile(
    r".*(?:skip|kern|width|height|indent|sep|margin|size|rule|box|penalty|offset|raise|lower|ness|stretch|fuzz)"
)
_SETTING = re.compile(rf"\s*(?:{LENGTH}|[htbpHlcr!|]+|[a-z][\w ]*=.*|)\s*", re.DOTALL)
_ROW_SKIP = re.compile(rf"\s*\[\s*[-+]?(?:[\d.,]+\s*{UNIT}|[\d.]*\s*\\[a-z]+\s*(?=\]))[^\[\]]*\]")
_NO_GAP = re.compile(r"\s*(?:-|$|0*(?:\.0*)?\s*[a-z]|0?\.(?:0\d*|1[0-4]?)\s*e[mx]|(?:0?\.\d+|1)\s*pt)")
"""A length that is negative, or too small to part words."""
_EQUALS = re.compile(r"\s*=")
_WHOLE_NUMBER = re.compile(r"\s*=?\s*-?\d+\s?")
_CHARACTER_CODE = re.compile(r"""\s*(?:`\\?(.)|(\d{1,5})|"([\dA-F]{1,4})|'([0-7]{1,5}))\s?""")
_CATEGORY_OF_AT = re.compile(r"\s*`\\?@\s*=?\s*\d+")
_LONE_SCRIPT = re.compile(r"[_^]\{?(?:\\(?:text(?:rm)?|mathrm)\{|\\rm )?(?P<words>(?<=[{ ])[-+*\w, ]+|[\w,])\}*")
"""A formula that only raises or lowers some of the text, as in `3$^{rd}$` and `CO$_2$`."""
_RAISED_REFERENCE = re.compile(r"\^\{\\(?:ref|cite)\{[^{}]*\}\}")
_DEGREE = re.compile(r"\^\s*(?:\\circ\b\s*|\{\s*\\circ\s*\})")
_AFTER_COMMAND = "<!--command-->"
"""Marks the end of a formula whose last command would run on into any letters that follow."""
_ENDS_A_NAME = re.compile(r"\{\}|\\ |\\xspace|[~.,;:)'-]")
_IN_A_SENTENCE = re.compile(r"\s[a-z(]")
_BREAK = re.compile(r"</?(?:hr|h\d|li|ul|ol|blockquote)>")
_SHORTEST_PREAMBLE_PROSE = 3
_PHRASE = re.compile(r"[^=]*?[^\W\d_]{2}[,.:;]?\s+[^\W\d_][^=]*")
_NO_ARGUMENT = re.compile(r"\s*(\[[^\[\]{}]*\]\s*)?(?:[^\W\d_]{2}|\\(?:begin|end)\b)")
_THIN = re.compile(
    r"(?:0?\.0*[1-9]\d*|[12](?:\.\d*)?)\s*pt|0?\.(?:0*[1-7]\d*\s*mm|0+[1-9]\d*\s*(?:cm|in|e[mx])|1\s*e[mx])"
)
_WHOLE_LINE = re.compile(r"(?:1\.?0*)?\s*\\\w*(?:width|size)")
_STANDARD_CLASS = re.compile("article|report|book|scr.*")
_NUMBERING_CLASS = re.compile("(?:ext)?(?:article|report|book)|scr(?:artcl|reprt|book)|ams(?:art|book)|elsarticle")
_IS_ARTICLE = re.compile(
    r"(?:\s|%.*)*+\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?:(?:ext|els)?article|scrartcl|amsart|ltxdoc)\}"
)
_VERSE_WIDTH = re.compile(rf"\s*\[\s*(?:{LENGTH}|\\\w+)\s*\]")
_TAG = re.compile("<[^<>]*>")
_FIRST_LETTER = re.compile(r"((?:<[^<>]*>)*+)((?:&#?\w+;|[^.])[\u0300-\u036f]*)")
_RAISED_BY_HAND = re.compile(
    r"\{(-?)0*\.?0*[1-9][^{}]*\}\{+\\(?:tiny|scriptsize|footnotesize|small)\s?[^\s{}\\]{1,4}\}"
)
_TURNED_LETTER = re.compile(r"(?:\[[^\]]*\])?\{180\}\{.\}")
_CHOOSES_LANGUAGE = ("foreignlanguage", "selectlanguage", "fontencoding", "begin")
_TRANSLITERATED = re.compile(
    r"(?:\{otherlanguage\*?\})?(?:\[\w*\])?\{(?:\w*greek|LGR|OT2)\}(?:\\selectfont|[\s{<>'`~\"])*+[A-Za-z][^\s{}]*\}?"
)
"""Latin letters that the font prints as Greek or Cyrillic ones."""
_OTHER_NAMES = re.compile(
    r"autorefname|\\[cC]refname|polyglossia|usepackage\{n?german\}"
    r"|(?<![a-z])(?!(?:[A-Z]{2})?english|british|american)[a-z]+\s*\]\s*\{babel|\\usepackage\s*\{babel"
)
"""Where a file has these, words such as Section and Proof may be printed otherwise."""
_CHANGES_NUMBERS = re.compile(
    r"(?m)^[^%\n]*?(round-mode *= *(?:places|figures|uncertainty)|locale *= *(?!U)\w+|output-decimal-marker)"
)
"""Of siunitx."""
_ROMAN_CLASS = re.compile("IEEE.*|revtex.*")


@dataclass
class _Moved:
    """Text that is printed elsewhere than where it is typed, such as a footnote, or that waits for its accent."""

    kind: str
    html: list[str] = field(default_factory=list)


def _as_characters(tex: str) -> str | None:
    """Of a formula with only numbers, signs and Greek letters, such as that in `5 $\\mu$m`."""
    tex = re.sub(r"(?<=\d)(\\[a-z]+)\s(?=[\d.])", r"\1", tex)  # That space only ends the command.
    text = re.sub(r"\\([A-Za-z]+|.)", lambda sign: vocabulary.SIGNS.get(sign[1], "\\"), _DEGREE.sub("°", tex))
    return None if re.search(r"[A-Za-z\\^_]", text) else re.sub("[{}]", "", text).replace("~", " ")


def _accented(html: str, accent: str) -> str:
    """On the first letter, after those that it has. With none it is as typed: `\\^{}`."""
    if not (first := _FIRST_LETTER.match(html)):
        return escape(accent) + html
    letter = {"ı": "i", "ȷ": "j"}.get(first[2], unescape(first[2]))
    return first[1] + escape(normalize("NFC", letter + vocabulary.ACCENTS[accent])) + html[first.end() :]


def convert(source: Source, text: str) -> Converted:
    return _Typesetter(source, text).run()


class _Typesetter:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.tokens = source, Tokens(source, text)
        self.tokens.guesses += _CHANGES_NUMBERS.findall(text)
        self.definitions = Definitions(self.tokens)
        self.looks, self.tables, self.slides = Looks(self.definitions), Tables(self.definitions), Slides(self.tokens)
        self.body = _Moved("body")
        has_preamble = "\\begin{document}" in self.tokens
        self.open = [self.body, _Moved("preamble")] if has_preamble else [self.body]
        is_main_file = has_preamble or bool(re.match(r"(?:\s|%.*)*+\\documentclass", text))
        self.is_cut_off = is_main_file and not re.search(r"\\end\s*\{document\}", text)
        self.notes: list[_Moved] = []
        self.floats: list[str] = []
        """These wait for the end of the paragraph."""
        self.meta: dict[str, str] = {}
        self.passages: list[str] = []
        self.words: list[str] = []
        self.white = [""]
        """The passages that are left out for their colour or size. The last is still open."""
        self.depth = 0
        self.shorthands = Shorthands(self.definitions, text)
        self.document_class = "article"
        self.has_other_names = bool(_OTHER_NAMES.search(text))
        has_chapters = not _IS_ARTICLE.match(text) and ("\\chapter{" in self.tokens or "\\chapter[" in self.tokens)
        self.numbers = Numbers(has_chapters, self.definitions)
        self.lists = Lists(self.definitions, self.numbers, self.slides, text)
        self.examples = Examples(self.tokens, self.numbers, text)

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
                known_guesses = len(self.tokens.guesses)
                if not self.definitions.take(token):
                    self._command(token if token == "\\ " else token.removesuffix(" "))
                # Nothing is printed there.
                if self.open[-1].kind == "preamble" and token not in vocabulary.CHANGES_READING:
                    del self.tokens.guesses[known_guesses:]
            elif token in "{}":
                self.depth += 1 if token == "{" else -1
                self.definitions.take("\\begingroup" if token == "{" else "\\endgroup")
            elif token == "&" and self.tables.open:
                self.tables.next_cell(self.open[-1].html, is_spanned=False)
            else:
                self._write(escape(self.looks.in_case(self.shorthands.printed(token))))
        return self._finish()

    def _finish(self) -> Converted:
        self._end_words()
        if self.is_cut_off:
            self.source.warn("it has no \\end{document}, so it may be cut off")
        if self.tables.open or any(moved.kind == "float" for moved in self.open):
            self.source.warn("a table or figure is never closed, so the text that follows is read as part of it")
        while len(self.open) > 1:
            self._close()
        notes = "".join(f"{''.join(note.html)}</li>" for note in self.notes)
        html = f"<section>{''.join(self.body.html + self.floats)}</section><ol role=doc-endnotes>{notes}</ol>"
        html = re.sub(f"{_AFTER_COMMAND}(?=[A-Za-z])", "{}", html).replace(_AFTER_COMMAND, "")
        return Converted(self.numbers.filled_in(html), self.meta, self.passages, self.tokens.guesses, self.white)

    def _write(self, html: str) -> None:
        if self.looks.is_unseen():
            self.white[-1] += unescape(_TAG.sub(" ", html))
            html = "".join(_TAG.findall(html))
        elif self.white[-1]:
            self.white.append("")
        self.open[-1].html.append(html)

    def _end_words(self) -> None:
        if self.words:
            text, self.words = self.looks.in_case("".join(self.words)), []
            self._write(text)
            is_prose = self.open[-1].kind != "preamble" or len(text.split()) >= _SHORTEST_PREAMBLE_PROSE
            if is_prose and self.open[-1].kind[0] != "\\" and not self.looks.is_unseen():
                self.passages.append(text)

    def _markup(self, html: str) -> None:
        if html.startswith("<@"):
            kind, _, mark = html[2:-1].partition(" ")
            self.open.append(_Moved(kind, [f'<li data-marker="{mark}">'] if kind == "note" else []))
            if kind == "note":
                self.notes.append(self.open[-1])
                self.examples.note = len(self.notes)
        elif html == "</@>":
            if self.open[-1].kind not in ("body", "preamble"):
                self._close()
        else:
            if self.floats and self.open[-1] is self.body and not self.tables.open and _BREAK.match(html):
                self.body.html += self.floats
                self.floats = []
            self._write(html)

    def _close(self) -> None:
        moved = self.open.pop()
        if moved.kind == "note":
            moved.html += [tag[1:] for tag in self.examples.left()]
            self.examples.note = 0
        html = "".join(moved.html) if moved.kind not in ("note", "preamble") else ""
        if moved.kind == "\\underline":
            html = UNDERLINED_SIGNS.get(unescape(html), html)
            self.open[-1].html.append(html if html.replace(BLANK_HTML, "").strip() else BLANK_HTML)
        elif moved.kind[0] == "\\":
            self.open[-1].html.append(_accented(html.strip(), moved.kind[1:]))
        elif moved.kind == "float":
            self.floats.append(as_asides(html))
        elif html:
            (self.body if self.open[-1].kind == "preamble" else self.open[-1]).html.append(html)
            if moved.kind != "front":
                lines = map(str.strip, re.sub(r"<(?!hr)[^<>]*>|\[[\d*†‡§¶]+\]", " ", html).split("<hr>"))
                self.meta[moved.kind] = "; ".join(filter(None, [self.meta.get(moved.kind), *map(unescape, lines)]))

    def _command(self, command: str) -> None:
        tokens, name = self.tokens, command[1:]
        self.numbers.count(name, is_starred=tokens.ahead() == "*")
        in_preamble = self.open[-1].kind == "preamble"
        if name == "rotatebox" and _TURNED_LETTER.match(tokens.ahead(20)):
            tokens.guesses.append(command)
        if name in _CHOOSES_LANGUAGE and (typed := _TRANSLITERATED.match(tokens.ahead(20))):
            tokens.guesses.append(command + typed[0])
        if (
            self.lists.take(name)
            or self.examples.take(name)
            or self._counting(name)
            or self._gap(name)
            or take_quantity(name, self.definitions, self.open[-1].html)
            or self.looks.take_colour(name, in_preamble)
            or self.looks.take_size(name, in_preamble)
            or self.looks.take_case(name)
            or self.shorthands.take(name, self.open[-1].html)
            or self.slides.take(name)
            or self.tables.take(name)
            or take_front_matter(name, tokens, self.document_class, in_preamble)
        ):
            return
        if name == "raisebox" and (script := _RAISED_BY_HAND.match(tokens.ahead(20))):
            tokens.argument()
            tokens.put_back(["\\textsubscript" if script[1] else "\\textsuperscript"])
        elif name == "@ifnextchar":
            wanted, *branches = tokens.arguments("mmm")
            tokens.put_back(branches[not tokens.ahead(2).lstrip().startswith("".join(wanted))])
        elif name == "unskip":
            self.open[-1].html[-1:] = [html.rstrip() for html in self.open[-1].html[-1:]]
        elif name == "ignorespaces":
            tokens.skip_spaces()
        elif name == "string":
            self._write(escape(tokens.take().removeprefix(HTML)))
        elif command in vocabulary.OF_AASTEX and self.document_class.startswith("aastex"):
            tokens.expand(vocabulary.OF_AASTEX[command])
        elif name == "onedot":  # Of CVPR's template.
            self._write("" if tokens.ahead().startswith(".") else ".")
        elif name == "fbox":
            tokens.put_back(["{", *tokens.argument(), "}", *([" "] if tokens.ahead() == command else [])])
        elif (name != "part" or not self.has_other_names) and (label := self.numbers.heading(name)):
            title = tokens.arguments("oom")[2]
            tokens.put_back(["{", f"{HTML}{label} ", *title, "}"])
            tokens.expand(vocabulary.COMMANDS[command])
        elif name in ("subfigure", "subfloat", "subtable"):
            # Of two captions, the first is for the list of figures.
            tokens.expand(Macro("oom", [f"{HTML}<hr>", "#2", f"{HTML}<hr>", "{", "#3", "}"], [[], ["#1"]]))
        elif macro := vocabulary.COMMANDS.get(command):
            if not macro.parameters and name.isalpha() and name != "xspace":
                tokens.skip_own_space()
            # Nobody means a word's first letter, or `\end`, as an argument: in this file's class, it takes none.
            bare = _NO_ARGUMENT.match(tokens.ahead(12))
            tokens.expand(macro._replace(parameters="") if bare and (not bare[1] or "m" in macro.parameters) else macro)
        elif quotation := vocabulary.QUOTATION.fullmatch(name):
            take_quotation(self.tokens, quotation)
        elif command in ("\\begin", "\\end"):
            self._environment(tokens.name(), command[1:])
        elif name in ("\\", "tabularnewline", "cr"):
            self._line_break()
        elif name == "catcode" and tokens.skip(_CATEGORY_OF_AT):
            pass  # It is a letter to us in any case.
        elif name == "lettrine":
            options, initial, rest = tokens.arguments("omm")
            tokens.put_back([*tokens_of(settings_in("".join(options)).get("ante", "")), *initial, *rest])
        elif name in ("enquote", "say"):
            star, words = tokens.arguments("sm")
            opening, closing = quotation_marks(self.shorthands.language, bool(star or self.definitions.looks["quoted"]))
            tokens.put_back(["{", opening, "\\@quoted", "{", *words, "}", closing, "}"])
        elif name == "textelp":
            tokens.put_back(ellipsis(tokens))
        elif name == "@quoted":
            self.definitions.set_look("quoted", not self.definitions.looks["quoted"])
        elif name == "ensuremath":
            tokens.put_back(["\\(", *tokens.argument(), "\\)"])
        elif name == "includegraphics":
            path = "".join(tokens.arguments("soom")[3])
            self._write(f'<img src="{escape(path.replace(HTML, ""))}">')
        elif name == "@span" and self.tables.open:
            self.tables.next_cell(self.open[-1].html, is_spanned=True)
        elif name == "@theorem":
            kind, title = tokens.name(), tokens.argument()
            label = self.numbers.theorem(kind, "".join(title) if "".join(title).isalpha() else kind)
            self._theorem([*title, f"{HTML} {label}"] if label and self.document_class != "beamer" else title)
        elif command in vocabulary.INCLUSIONS:
            self._inclusion(command)
        elif not self._character(command) and not self._reference(command):
            self._unknown(command)

    def _line_break(self) -> None:
        tokens = self.tokens
        if tokens.ahead() in ("!", ">") and "verse" in self.numbers.innermost_environments:
            self._write("<br>" if tokens.take() == "!" else "")  # A stanza's end, or an indent.
        if tokens.ahead() in ("*", "["):
            tokens.arguments("so")
        else:
            tokens.skip(_ROW_SKIP)
        self._write("<tr><th>" if self.tables.end_row(self.depth) else "<br>")

    def _character(self, command: str) -> bool:
        """Carry out the command, if it prints an accent or a sign."""
        tokens, name = self.tokens, command[1:]
        if name in vocabulary.ACCENTS:
            letter = tokens.argument()
            if tokens.last[1:] in vocabulary.ACCENTS and tokens.last[0] == "\\":
                letter += [*tokens.arguments("s")[0], "{", *tokens.argument(), "}"]
            if tokens.last[1:].isalpha():
                tokens.skip_own_space()
            tokens.put_back([f"{HTML}<@\\{name}>", "{", *letter, "}", f"{HTML}</@>"])
        elif name in vocabulary.SYMBOLS or not name[:1].isalpha() and len(name) < 2:
            symbol = vocabulary.SYMBOLS.get(name, name)
            # TeX drops the space after any command, but words that it joins by that were meant to be apart.
            if name.isalpha() and len(symbol) == 1 and symbol != "…":
                tokens.skip_own_space()
            self._write(escape(self.looks.in_case(symbol) if len(symbol) == 1 else symbol))
        elif name in vocabulary.SIGNS:  # As in siunitx's numbers.
            self._write(vocabulary.SIGNS[name])
        elif name == "ding" and (glyph := tokens.ahead(3).strip("{}")) in vocabulary.DINGBATS:
            tokens.argument()
            self._write(vocabulary.DINGBATS[glyph])
        elif name == "symbol":
            tokens.put_back(["\\char", *tokens.argument(), " "])
        elif name == "char" and (code := _CHARACTER_CODE.match(tokens.ahead(4))):
            tokens.skip(_CHARACTER_CODE)
            sign, decimal, hexadecimal, octal = code.groups()
            number = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal or ord(sign))
            is_up_to_the_font = number < 0x20 or 0x7F <= number <= 0xFF
            tokens.guesses += [command] if is_up_to_the_font else []
            self._write("\ufffd" if is_up_to_the_font else f"&#{number};")
        else:
            return False
        return True

    def _reference(self, command: str) -> bool:
        """Carry out the command, if it is a label, a cross-reference or a citation."""
        tokens, name = self.tokens, command[1:]
        if name == "label":
            self.numbers.label(tokens.name())
        elif vocabulary.REFERENCE.fullmatch(command):
            labels = "".join(tokens.arguments("sm")[1]).split(",")
            tokens.guesses += [command] if self.has_other_names and name in ("autoref", "cref", "Cref") else []
            tokens.guesses += [command] if name == "nameref" else []
            self._write(", ".join(self.numbers.reference(label.strip(), name) for label in labels))
        elif vocabulary.CITATION.fullmatch(command):
            # These print words of the sentence, which only the bibliography has.
            tokens.guesses += [command] if re.search("author|year|title|date|alias", name) else []
            tokens.put_back(citation(tokens, is_multiple=name.lower().endswith("cites")))
        else:
            return False
        return True

    def _counting(self, name: str) -> bool:
        """Carry out the command, if it prints or changes a number."""
        tokens, numbers = self.tokens, self.numbers
        if name == "romannumeral" and (number := re.match(r"\s*([0-9]{1,4})\b", tokens.ahead(2))):
            tokens.skip(number.re)
            self._write(self.looks.in_case(numeral(int(number[1]), "i")))
        elif name in LABELS:
            tokens.put_back(tokens_of(LABELS[name]))
        elif name in ("newcounter", "@addtoreset"):
            counter, within = map("".join, tokens.arguments("mo" if name == "newcounter" else "mm"))
            if name == "newcounter" or counter in numbers.own_counters:
                numbers.own_counters[counter] = within
            else:
                self.definitions.restyled.add(counter)
        elif name.startswith("the") and (printed := numbers.of_heading(name[3:])):
            self._write(printed)
        elif name.startswith("the") and name[3:] in numbers.own_counters:
            tokens.put_back(["\\arabic", "{", name[3:], "}"])
        elif name in STYLES:
            counter = tokens.name()
            if (value := numbers.value(counter, name)) is None:
                tokens.guesses.append(f"\\{name}")
            tokens.put_back(tokens_of(counter if value is None else value))
        elif name in vocabulary.NOTES:
            self._note(name)
        elif name in ("setcounter", "addtocounter"):
            numbers.assign(tokens.name(), tokens.name(), name == "addtocounter")
        elif name in ("stepcounter", "refstepcounter"):
            numbers.step(tokens.name())
            if name == "refstepcounter":
                self.definitions.set_look("unknown label", True)
        elif name in ("numberwithin", "counterwithin", "counterwithout"):
            self.definitions.restyled.add(counter := "".join(tokens.arguments("somm")[2]).strip())
            numbers.own_counters.pop(counter, None)
            numbers.counted_through.update([counter] if name == "counterwithout" else [])
        elif name == "captionof":
            numbers.caption("".join(tokens.arguments("sm")[1]))
            tokens.expand(vocabulary.COMMANDS["\\caption"])
        elif name == "documentclass":
            self._choose_class()
        else:
            numbers.are_known &= name != "appendix" or bool(_STANDARD_CLASS.fullmatch(self.document_class))
            return False
        return True

    def _note(self, name: str) -> None:
        tokens, numbers = self.tokens, self.numbers
        self.slides.takes_overlay()
        mark = "".join(tokens.optional() or []).replace(HTML, "").strip()
        if not mark or re.fullmatch("[0-9]{1,4}", mark) and name.startswith("foot") and self.open[-1].kind != "author":
            mark = numbers.note(name, int(mark) if mark else None)
        mark = escape(mark)
        if tokens.ahead() == "[" and name in ("footnote", "sidenote"):
            tokens.optional()  # Tufte's classes move the note by this length.
        if "\\" in mark:
            tokens.guesses += [] if mark in ("\\value{footnote}", "\\thefootnote") else [f"\\{name}"]
            mark = numbers.latest_footnote if "\\" in (latest := numbers.note("footnotetext")) else latest
        if name == "footnotemark" and self.open[-1].kind == "author" and re.fullmatch("[1-5]", mark):
            mark = "*†‡§¶"[int(mark) - 1]  # It repeats a mark of `\thanks`.
        # In some classes, `\thanks` follows the title or name that it is about.
        stands_alone = name == "thanks" and self.open[-1] is self.body and self._is_between_paragraphs()
        self._write(f"[{mark}]" if mark and name != "footnotetext" and not stands_alone else "")
        if name != "footnotemark":
            marker = f"{mark}. " if mark.isalnum() else mark and f"{mark} "
            tokens.put_back([f"{HTML}<@note {marker}>", "{", *tokens.argument(), "}", f"{HTML}</@>"])

    def _is_between_paragraphs(self) -> bool:
        return "".join(self.body.html[-3:]).rstrip().endswith(("<hr>", "</h1>"))

    def _choose_class(self) -> None:
        tokens, numbers = self.tokens, self.numbers
        options, self.document_class, _ = map("".join, tokens.arguments("omo"))
        self.slides.set_class(self.document_class, options)
        numbers.are_shown = bool(_NUMBERING_CLASS.fullmatch(self.document_class))
        # The sections of a book with no chapter in this file may be numbered in any way.
        numbers.are_shown &= "art" in self.document_class or numbers.has_chapters
        if _ROMAN_CLASS.fullmatch(self.document_class):
            self.definitions.restyled.update(("section", "table"))

    def _gap(self, name: str) -> bool:
        """Carry out the command, if its length or strength says whether it parts words."""
        tokens = self.tokens
        if name in ("hskip", "vskip", "kern") and self.definitions.macros.get(tokens.ahead()):
            self.definitions.take(tokens.take())
        if name == "@gap":
            is_gap = not _NO_GAP.match(re.sub(r"\\(?:begin|end)group", "", tokens.name()))
        elif name in ("hskip", "vskip", "kern") and (length := _LENGTHS.match(tokens.ahead(30))):
            tokens.skip(_LENGTHS)
            tokens.skip_spaces()
            is_gap = not _NO_GAP.match(length[0]) or name == "vskip"
        elif name == "rule":
            lift, width, height = ("".join(argument).strip() for argument in tokens.arguments("omm"))
            is_gap = not _NO_GAP.match(width)
            if is_gap and _THIN.fullmatch(height) and not _WHOLE_LINE.fullmatch(width):
                self._write(BLANK_HTML if _NO_GAP.match(lift) else "—")
                return True
        elif name == "hbox" and (box := _BOX_WIDTH.match(tokens.ahead(30))):
            tokens.skip(_BOX_WIDTH)
            is_gap = not _NO_GAP.match(box[1])
        elif name == "vadjust":
            tokens.arguments(["dpre"])
            is_gap = False
        elif name == "linebreak":
            is_gap = tokens.optional() in (None, ["4"])
        else:
            return name.endswith(("penalty", "tolerance", "badness", "looseness")) and tokens.skip(_WHOLE_NUMBER)
        self._write(" " if is_gap else "")
        return True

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
            if command == "\\setbox":  # Its text is printed later, if at all.
                tokens.skip(_EQUALS)
                tokens.guesses.append(command)
            return
        self.definitions.set_look("unknown label", True)
        before = "".join(self.open[-1].html[-2:])[-9:]
        follows_words, is_glued = re.search(r"[\w,(]\s*$", before), re.search(r"[\w.,:!?]\Z", before)
        is_a_name = _ENDS_A_NAME.match(tokens.ahead(2)) or follows_words and _IN_A_SENTENCE.match(tokens.ahead(2))
        if is_a_name:
            # Such as `\system{}`, whose name is the best guess at what it prints.
            self._write(command[1:])
        arguments = [] if is_a_name else self._keep_arguments()
        # One phrase after a space is surely printed as it is. Anything else may be a key, a code, a setting or a note.
        if len(arguments) != 1 or is_glued or not _PHRASE.fullmatch(arguments[0]) or command == "\\textipa":
            tokens.guesses.append(command)

    def _keep_arguments(self, between: str = " ") -> list[str]:
        """Leave the words of the arguments that follow, apart from each other. Gives the arguments as typed."""
        tokens, kept, typed = self.tokens, [], []
        tokens.arguments("s")
        # In a preamble, as in `\AtBeginDocument{...}`, an argument is no group, and what it defines lasts.
        in_preamble = self.open[-1].kind == "preamble"
        start = ["{", "\\endgroup"] if in_preamble else ["{"]
        while True:
            if in_preamble:
                tokens.skip_spaces()
            if (opening := tokens.ahead()) not in ("{", "["):
                break
            if (argument := tokens.argument() if opening == "{" else tokens.optional()) is None:
                break
            typed.append("".join(argument))
            may_be_setting = opening == "[" or between != " "
            if may_be_setting and _SETTING.fullmatch(typed[-1]):
                argument = title_in(typed[-1])
            if argument:
                kept += [*start, *argument, "}", between]
        if between == " " and not re.match(r"\\[A-Za-z]+\{", tokens.ahead(2)):
            del kept[-1:]
        tokens.put_back(kept)
        return typed

    def _theorem(self, title: Sequence[str]) -> None:
        name = self.tokens.optional()
        # A proof's name replaces its title, unless it continues it: `[of Lemma 2]`.
        if name and list(title) == ["Proof"] and not name[0][0].islower():
            title, name = name, []
        elif list(title) == ["Proof"] and "\\proofname" in self.definitions.macros:
            title = ["\\proofname", "{", "}"]
        elif list(title) == ["Proof"] and self.has_other_names:
            self.tokens.guesses.append("\\begin{proof}")
        self.tokens.put_back([f"{HTML}<hr>", *title, *([" ", "(", *name, ")"] if name else []), ".", " "])

    def _environment(self, name: str, side: str) -> None:
        is_start = side == "begin"
        if not is_start and name == "document":
            self._end_document()
        if not is_start:
            self.numbers.leave()
            self.tokens.put_back(["\\endgroup"])
        elif not vocabulary.FORMULAE.fullmatch(name) and name not in vocabulary.PICTURES:
            self.numbers.enter(name)
            self.definitions.take("\\begingroup")
        if is_start and vocabulary.OVERLAID_ENVIRONMENTS.fullmatch(name) and self.slides.takes_overlay() == "0":
            self.tokens.arguments([f"b{name}"])
        elif macro := self.definitions.macros.get(f"{side} {name}"):
            self.tokens.expand(macro)
        elif name == "document":
            while is_start and len(self.open) > 1:
                self._close()
        elif kind := vocabulary.LISTS.fullmatch(name):
            self.lists.enter_or_leave(name, is_start, is_numbered=bool(kind[1]))
            if not self.lists.is_inline(name):
                self._markup("<ul>" if is_start else "</ul>")
        elif examples := EXAMPLES.fullmatch(name):
            self.tokens.arguments("o" if is_start else "")
            self.tokens.put_back(self.examples.entered(examples["style"] or "") if is_start else self.examples.left(1))
        elif name in vocabulary.ENVIRONMENTS:
            if (name, side) == ("abstract", "begin") and self.definitions.macros.get("\\abstractname"):
                self.tokens.put_back(["\\abstractname", f"{HTML}<hr>"])
            elif (name, side) == ("verse", "begin"):
                self.tokens.skip(_VERSE_WIDTH)
            self.tokens.expand(vocabulary.ENVIRONMENTS[name][not is_start])
        elif table := vocabulary.TABLES.fullmatch(name):
            if is_start:
                self.tables.start("".join(self.tokens.arguments("mom" if table[1] else "om")[-1]), self.depth)
            else:
                del self.tables.open[-1:]
            caption = self.tables.take_caption() if is_start else []
            self.tokens.put_back([*caption, HTML + ("<table><tr><th>" if is_start else "</table>")])
        elif vocabulary.COMMANDS.get(f"\\{name}") == vocabulary.COMMANDS["\\relax"]:
            pass  # Any declaration, such as `\large`, is an environment too.
        elif not is_start:
            self._markup("<hr>")
        elif quotation := vocabulary.QUOTATION.fullmatch(name):
            take_quotation(self.tokens, quotation)
        elif name == "tabbing":
            self._tabbing()
        elif vocabulary.FORMULAE.fullmatch(name) or name == "math":
            self._formula(f"end {name}", is_displayed=name != "math")
        elif name in vocabulary.PICTURES:
            take_picture(self.source, self.tokens, name)
        elif name.rstrip("*") in vocabulary.THEOREMS and not (name == "example" and self.examples.is_covington):
            self._theorem([name.rstrip("*").title()])
        else:
            self._markup("<hr>")
            if name == "frame":
                self.tokens.arguments("oo")
            else:
                self.tokens.guesses.append(f"\\begin{{{name}}}")
                self.definitions.set_look("painted", True)
            self._keep_arguments(between=f"{HTML}<hr>")

    def _end_document(self) -> None:
        """Drop the rest of the file, unless an environment that is open ends there: then this was only an example."""
        ends = tuple(f"\\end{{{name}}}" for name in self.numbers.innermost_environments if name != "document")
        rest = []
        while token := self.tokens.take():
            rest.append(token)
            if token == "}" and "".join(rest[-9:]).endswith(ends):
                return self.tokens.put_back(rest)

    def _tabbing(self) -> None:
        """Here some accents are tabs, and a line that ends in `\\kill` only sets them."""
        lines: list[list[str]] = [[]]
        for token in self.tokens.arguments(["btabbing"])[0]:
            lines[-1] += [f"{HTML}<hr>"] if token == "\\\\" else []
            lines[-1].append(" " if token in ("\\=", "\\<", "\\+", "\\'", "\\`") else token)
            if token in ("\\\\", "\\kill"):
                lines.append([])
        shown = [token for line in lines if line[-1:] != ["\\kill"] for token in line]
        self.tokens.put_back([f"{HTML}<hr>", *shown])

    def _formula(self, end: str, is_displayed: bool) -> None:
        """In its TeX, with the file's own macros expanded."""
        tokens, line, depth = self.tokens, self.tokens.line, 0
        parts: list[str] = []
        notes: list[str] = []
        self.definitions.set_math_mode(True)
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
            elif token in ("\\intertext", "\\shortintertext") and end.startswith("end "):
                tokens.put_back(["{", *tokens.argument(), "}", "\\begin", "{", end.removeprefix("end "), "}"])
                break
            elif token == "\\label":
                tokens.argument()
            elif token == "\\footnote":
                notes += [token, "{", *tokens.arguments("om")[1], "}"]
            elif token[0] == "\\" and self.definitions.take(token):
                tokens.command = token
            elif token not in ("\\nonumber", "\\notag", "\\ensuremath", "\\xspace"):
                depth += {"{": 1, "}": -1}.get(token, 0)
                # A macro's expansion may have put a letter right after a command.
                if token[0].isalpha() and parts and re.fullmatch(r"\\[A-Za-z]+", parts[-1]):
                    parts.append(" ")
                parts.append(token.removeprefix(HTML))
        self.definitions.set_math_mode(False)
        tokens.put_back(notes)
        tex = "".join(parts).strip()
        if is_displayed:
            self._write(f"<{FORMULA}>{escape(tex)}</{FORMULA}>")
        elif (text := _as_characters("".join(parts))) is not None:
            self._write(escape(text))
        elif _RAISED_REFERENCE.fullmatch(tex):
            tokens.put_back(["\\textsuperscript", *tokens_of(tex[1:])])
        elif tex[:1] == "^" and (sign := _as_characters(tex[1:])) in ("†", "‡"):
            self._write(sign or "")
        elif (script := _LONE_SCRIPT.fullmatch(" ".join(tex.split()))) and (words := script["words"].strip()):
            tag = "sup" if tex[0] == "^" else "sub"
            self._write(f"<{tag}>{escape(words)}</{tag}>")
        else:
            gap = " " if re.search(r"[_^]\d$", tex) and tokens.ahead()[:1].isdigit() else ""
            self._write(escape(tex) + gap + (_AFTER_COMMAND if ENDS_IN_COMMAND.search(tex) else ""))
