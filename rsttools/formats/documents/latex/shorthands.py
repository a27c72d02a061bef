"""Punctuation that prints something else: the fonts' ligatures, and the shorthands of German babel and of tipa."""

import re

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.definitions import Definitions

_GERMAN = "n?(?:(?:swiss)?germanb?|austrian)"
_MAIN_IS_GERMAN = re.compile(
    rf"\\usepackage(?:\[[^\]]*(?:{_GERMAN}\s*|main={_GERMAN}[^\]]*)\]\{{babel|\{{n?german)\}}"
    rf"|\\documentclass\[[^\]]*{_GERMAN}|\\set(?:main|default)language\[[^\]]*babelshorthands[^\]]*\]\{{german"
)
_HAS_QUOTATION_LIGATURES = re.compile(
    r"\b(?:T1|T2[ABC]|T5|LY1)\b[^\]]*\]\s*\{fontenc|fontspec|polyglossia|unicode-math"
)
_LOADS_TIPA = re.compile(r"\\usepackage\s*(?:\[(?![^][]*safe)[^][]*\])?\s*\{[^{}]*\btipa\b")
_QUOTATION_LIGATURES = {"<": "«", ">": "»", ",": "„"}
"""Each is typed twice."""
_LONGEST_PREAMBLE = 20_000


class Shorthands:
    def __init__(self, definitions: Definitions, text: str) -> None:
        self.definitions, self.tokens = definitions, definitions.tokens
        preamble = re.sub(r"(?<!\\)%.*", "", text.partition("\\begin{document}")[0][:_LONGEST_PREAMBLE])
        self.has_ligatures = bool(_HAS_QUOTATION_LIGATURES.search(preamble))
        self.has_tipa = bool(_LOADS_TIPA.search(preamble)) and "\\tipasafemode" not in preamble
        self.has_shorthands = "polyglossia" not in preamble or "babelshorthands" in preamble
        self.is_lent = bool(re.search(rf"\\languageshorthands\s*\{{{_GERMAN}", preamble))
        """Whether other languages are given German's shorthands."""
        is_french = re.search(r"fr(?:ench|ancais)\w*\s*\]\s*\{babel|mainlanguage\{french", preamble)
        self.language = "de" if _MAIN_IS_GERMAN.search(preamble) else "fr" if is_french else ""
        """The main one, if we know its quotation marks."""
        definitions.looks["german"] = self.is_lent or self.language == "de"

    def take(self, name: str, written: list[str]) -> bool:
        """Carry out the command, if it turns shorthands or ligatures on or off, or is one of tipa's, such as `\\:t`."""
        short = name + self.tokens.ahead()[:1]
        if len(name) == 1 and (short in vocabulary.TIPA or short in vocabulary.ACCENTS):
            if self.has_tipa:
                self.tokens.argument()
                self.tokens.put_back([vocabulary.TIPA.get(short, f"\\{short}")])
            # Another file may load the package. But after a number, this is the space before a unit.
            elif not "".join(written[-1:])[-1:].isdigit():
                self.tokens.guesses.append(f"\\{short}")
            return self.has_tipa
        if name in ("@language", "languageshorthands"):
            is_german = bool(re.search(_GERMAN, self.tokens.name())) and self.has_shorthands
            self.definitions.set_look("german", is_german or self.is_lent and name == "@language")
        elif name == "texttt":
            self.tokens.put_back(["{", "\\tt", *self.tokens.argument(), "}"])
        elif name in ("tt", "ttfamily", "rm", "rmfamily", "sf", "sffamily", "normalfont"):
            self.definitions.set_look("typed", name.startswith("tt"))
            return False
        elif name in ("shorthandon", "shorthandoff"):
            if '"' in self.tokens.arguments("sm")[1]:
                self.definitions.set_look("shorthands off", name == "shorthandoff")
        else:
            return False
        return True

    def printed(self, token: str) -> str:
        """Takes the next character too, if the two print as one."""
        following, looks = self.tokens.ahead()[:1], self.definitions.looks
        if token == '"' and looks["german"] and not looks["shorthands off"] and following in vocabulary.GERMAN:
            printed = vocabulary.GERMAN[following]
        elif token == following and token in _QUOTATION_LIGATURES and self.has_ligatures:
            printed = _QUOTATION_LIGATURES[token]
        elif looks["typed"] and token[0] == "-":
            return token
        else:
            return vocabulary.PUNCTUATION.get(token, token)
        self.tokens.skip(re.compile("."))
        return printed
