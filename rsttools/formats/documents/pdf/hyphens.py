"""Deciding whether a hyphen at the end of a line belongs to the word, from how the rest of the text spells it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from rsttools.core.paragraphs import UNSPACED_SCRIPT
from rsttools.formats.documents.compounds import AFTER_SUSPENDED

_HYPHENS = "-\u2010\u2011\u00ad"
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:[-\u2010\u2011][\w\u0300-\u036f]+)*")
_CUT_WORD = re.compile(rf"([\w\u0300-\u036f-]{{1,60}})[{_HYPHENS}]$")
_LAST_AFFIX = re.compile(r" [^\W\dA-Z]{1,4}-$")
_ENDS_NO_WORD = re.compile(r"(?:throughout|across|within|before|because|which|when|that|the|from) ")
_HALVES = re.compile(r"([^\W\d]{2,})[-\u2010]\n([^\W\d]{2,})")
_CUT_ADDRESS = re.compile(r"(?:https?:|www\.)\S*$")
_ADDRESS_REST = re.compile(
    r"/\w|[?&]?[a-z]\w+=[^\s=]"
    r"|(?!https?:|www\.|v\d+\.\d\w*(?!\S))[a-z0-9/]\S*?[./_]\w|[A-Z][\w.-]+\.[a-z]{2,3}/"
)
_ADDRESS = re.compile(r"\w@\w|://|www\.|\w\.(?:[a-z]{2,6}/|(?:com|org|net|edu|gov)\b)")
_LONGEST_ADDRESS = 500
_WHOLE_ADDRESS = re.compile(r"\.(?:html?|php|aspx?|pdf|txt|csv|zip|com|org|edu|gov)$")
_PLAIN_WORD = re.compile(r"(?:[^\W\d_]+|and/or|e\.g\.|i\.e\.),?\s")
"""It may be an address's last part too. But a space there loses no word, and joining may."""
_UNSPACED = re.compile(f"{UNSPACED_SCRIPT.pattern}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
"""With Thai, Lao, Burmese and Khmer, which have spaces only between clauses."""
_TIED = re.compile(r"\w(?:[–—/]|--+)$")
# English words that mostly make hyphenated compounds: `well-known`, `evidence-based`.
_FIRST_PARTS = {"self", "well", "half", "ill", "long", "short", "high", "low", "full", "cross", "two", "three", "non"}
_FIRST_PARTS |= {"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
_LAST_PARTS = {"based", "known", "related", "specific", "oriented", "driven", "free", "term", "scale", "level"}
_LAST_PARTS |= {"called", "dependent", "induced", "mediated", "associated", "derived"}
_NOT_COMPOUNDS = {"ness", "light", "lights", "lighted", "way", "ways", "hand", "ened", "ening"}
_NOT_COMPOUNDS |= {"ering", "ered", "evity", "itude", "lighting", "land", "lands", "coming", "comings", "ages", "fall"}
_CLOSED_PREFIXES = {
    *("un", "dis", "be", "re", "de", "in", "pre", "over", "under", "with", "some", "there"),
    *("inter", "trans", "infra", "down", "counter"),
}
_PARTICIPLE = re.compile(r"\w{4,}(?:ed|ing)")
_UNHYPHENATING = re.compile("Skia|Microsoft|(?:Libre|Open)Office|ReportLab|FPDF|wkhtmltopdf|cairo|Word$|Pages$|Safari")
"""Programs that cut no words unless they are told to."""
DRAWS_HYPHENS_APART = re.compile("(?:Libre|Open)Office")
"""These draw a typed hyphen with its word, and one of their own alone."""
_COMPOUNDS_A_CUT = 4
"""At the least, so many stand whole for each that a line's end happens to part."""
_LONG_WORD = 8
"""In letters. So long a word is seldom the end of another by chance."""


class Spelling:
    def __init__(
        self,
        lines: Sequence[str],
        programs: Sequence[str] = (),
        last_in_italics: Collection[str] = (),
        cut: Collection[str] = (),
    ) -> None:
        """`programs` made the file, and the last of them wrote the PDF. Italics end with each of `last_in_italics`.

        The `cut` lines are known to stop inside a word."""
        self.cut = cut
        self.with_affixes = {line for line in last_in_italics if _LAST_AFFIX.search(line)}
        self.as_spelt: set[str] = set()
        for previous, line in pairwise(["", *lines]):
            words = _WORD.findall(line)
            # The halves of a cut word are no evidence.
            self.as_spelt.update(words[ends_in_hyphen(previous) : len(words) - ends_in_hyphen(line)])
        self.words = set(map(str.lower, self.as_spelt))
        self.is_german = {"und", "nicht", "der"} <= self.words
        self.pairs = {pair for word in self.words for pair in pairwise(re.split("[-\u2010\u2011]", word))}
        self.first_parts = {first for first, _ in self.pairs}
        cited = (found for line in lines for found in re.finditer(r"(?<![\w-])(\w+)- (?=[a-z])", line))
        self.affixes = {found[1].lower() for found in cited if not AFTER_SUSPENDED.match(found.string, found.end())}
        """That the text speaks of, as in `un- attaches to verbs`."""
        # Spanish has a space before a dash that opens, and English mostly none.
        before_dashes = [before for line in lines for before in re.findall(r"([\w ])—\w", line)]
        self.closes_up_dashes = 2 * before_dashes.count(" ") < len(before_dashes)
        marks_cuts = any(map(DRAWS_HYPHENS_APART.search, programs[-1:]))
        hyphenates = not any(map(_UNHYPHENATING.search, programs))
        self.cuts_words = not marks_cuts and (hyphenates or self._shows_cut_words(lines, programs))
        """With a hyphen that looks like a typed one."""

    def _shows_cut_words(self, lines: Sequence[str], programs: Sequence[str]) -> bool:
        """By how it spells them elsewhere, or by more hyphens at the ends of lines than its compounds would give."""
        ends = (f"{line[-61:]}\n{following[:61]}" for line, following in pairwise(lines) if ends_in_hyphen(line))
        cuts = [found.groups() for end in ends if (found := _HALVES.search(end.lower()))]
        unexplained = [halves for halves in cuts if halves not in self.pairs]
        if sum(first + last in self.words for first, last in unexplained) > len(cuts) - len(unexplained):
            return True
        compounds = sum(len(re.findall(r"[^\W\d]-[^\W\d]", line)) for line in lines)
        is_chromes = any("Skia" in program for program in programs)  # Its own hyphens are nearly always U+2010.
        return not is_chromes and len(unexplained) > 1 + compounds / _COMPOUNDS_A_CUT

    def joined(self, lines: Sequence[str], line_break: str = " ") -> list[str]:
        """The lines of a paragraph, each with what parts it from the next."""
        parts = []
        word = ""  # The last so far, which as an address may fill several lines.
        for line, following in pairwise(lines):
            word = (word + line).rpartition(" ")[2][-_LONGEST_ADDRESS:]
            in_address = _CUT_ADDRESS.search(word)
            is_at_hyphen = line[-1] in "-\u2010\u2011" and word[:-1]
            if is_at_hyphen and _ADDRESS.search(word + following.partition(" ")[0]) or re.search(r"(?:://|\w@)$", line):
                parts.append(line)
            elif in_address and _ends_address(line, following) or line in self.with_affixes:
                parts.append(line + line_break)
            elif in_address and _goes_on_with_address(line, following) or self._is_tied(line, following):
                parts.append(line)
            elif ends_in_hyphen(line):
                parts.append(line[:-1] + self._line_end(line, following))
            elif _UNSPACED.match(line[-1]) and _UNSPACED.match(following) or self._cuts_korean(line, following):
                parts.append(line)
            else:
                parts.append(line + line_break)
            word = word if parts[-1] == line else ""
        return [*parts, lines[-1].removesuffix("\u00ad")]

    def _cuts_korean(self, line: str, following: str) -> bool:
        if not ("가" <= line[-1] <= "힣" and (rest := re.match("[가-힣]+", following))):
            return False
        return line in self.cut or not self.cut and _WORD.findall(line[-30:])[-1] + rest[0] in self.words

    def _is_tied(self, line: str, following: str) -> bool:
        is_before_dash = self.closes_up_dashes and re.match(r"[\w”’]—[\w“‘]", line[-1] + following[:2])
        is_in_citation = re.search(r"\d(?:\(\w{1,4}\))+\n\(\w{1,4}\)", f"{line[-20:]}\n{following[:6]}")
        return bool(_TIED.search(line[-5:]) or is_before_dash or is_in_citation)

    def _line_end(self, line: str, following: str) -> str:
        """What takes the place of the hyphen and line break between two lines."""
        cut, rest = _CUT_WORD.search(line[-61:]), _WORD.match(following)
        hyphen = line[-1]
        if hyphen == "\u00ad":
            return ""
        if not cut or not rest:
            return hyphen
        before, after = cut[1].rpartition("-")[2], rest.group().partition("-")[0]
        first, last = before.lower(), after.lower()
        # German writes a compound solid, or else with a capital after its hyphen.
        is_solid = self.is_german and before.istitle() and after.islower()
        if (first, last) in self.pairs and not (is_solid and f"{before}-{after}" not in self.as_spelt):
            return hyphen
        is_spelt_so = after[0].isalpha() and before + after.rstrip("0123456789") in self.as_spelt
        if is_spelt_so or first + last in self.words and not after.istitle():
            return ""
        is_affix = first in self.affixes and after in self.words
        is_affix |= bool(_LAST_AFFIX.search(line) and _ENDS_NO_WORD.match(following))
        if AFTER_SUSPENDED.match(following) or is_affix:
            return f"{hyphen} "  # pre- and post-war
        is_split_word = before[-1:].isalpha() and (after[0].islower() or before.isupper() and after.isupper())
        if not is_split_word or len(before) == 1 or before.isupper() and after.islower():
            return hyphen
        if hyphen == "-" and not self.cuts_words:  # A browser's own hyphen is U+2010.
            return hyphen
        # Typesetters mostly break a compound at a hyphen that it has.
        may_be_suffix = len(last) < 4 and "-" not in cut[1]
        has_word = first in self.words and not may_be_suffix or last in self.words or last == "old"
        in_compound = "-" in cut[1] + rest.group() and has_word
        return hyphen if not is_solid and (in_compound or self._is_compound(first, last)) else ""

    def _is_compound(self, first: str, last: str) -> bool:
        if last == "way" and first in ("one", "two", "three"):
            return True
        if len(last) < 4 or last in _NOT_COMPOUNDS or first in _CLOSED_PREFIXES:
            return False
        if first in _FIRST_PARTS or last in _LAST_PARTS:
            return True
        if len(first) < 4:
            return False
        if first in self.words and _PARTICIPLE.fullmatch(last):
            return True
        return last in self.words and (first in self.first_parts or len(last) >= _LONG_WORD)


def _ends_address(line: str, following: str) -> bool:
    is_whole = _WHOLE_ADDRESS.search(line) and not following.startswith("/")
    return bool(is_whole or _PLAIN_WORD.match(following) and not ends_in_hyphen(line))


def _goes_on_with_address(line: str, following: str) -> bool:
    is_in_query = line[-1] in "=&" and "?" in line or line[-1] == "?" and re.match(r"\w+=", following)
    return bool(is_in_query or _ADDRESS_REST.match(following))


def ends_in_hyphen(line: str) -> bool:
    return len(line) > 1 and line[-1] in _HYPHENS and not line[-2].isspace() and line[-2] not in _HYPHENS
