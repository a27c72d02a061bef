"""The numbers of items, headings and theorems, and those that `\\ref` prints."""

import re
from collections import Counter
from html import escape

from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.tokens import HTML, settings_in
from rsttools.formats.documents.markup.numerals import numeral

_HEADINGS: tuple[str, ...] = ("chapter", "section", "subsection", "subsubsection")
_NUMBERED_OTHERWISE = re.compile("(?:bib)?item|part|sub(?:fig|float|table|caption).*|.*note(?:text)?|(?:sub)?paragraph")
STYLES = {"arabic": "1", "alph": "a", "Alph": "A", "roman": "i", "Roman": "I"}
_OWN_COUNTER = re.compile(rf"(\\(?:{'|'.join(STYLES)}))\s*\*")
_LEVELS = ("enumi", "enumii", "enumiii", "enumiv")
LABELS = {
    **{"theenumi": r"\arabic{enumi}", "labelenumi": r"\theenumi."},
    **{"theenumii": r"\alph{enumii}", "labelenumii": r"(\theenumii)"},
    **{"theenumiii": r"\roman{enumiii}", "labelenumiii": r"\theenumiii."},
    **{"theenumiv": r"\Alph{enumiv}", "labelenumiv": r"\theenumiv."},
}
"""LaTeX's own macros for the items of numbered lists, which a file may redefine at any point."""
_UNPRINTED = re.compile(r"\\(?:label|hyperlink|hypertarget)\{[^{}]*\}|\\(?:protect|phantomsection|relax)\b|[{}\s]")
_LIST_SETTING = re.compile(r"resume\*?|nosep|no\w+sep|wide|")


class Numbers:
    def __init__(self, has_chapters: bool, definitions: Definitions) -> None:
        self.are_known = True
        """False after a file that is not read, or where the numbering changes its style."""
        self.are_shown = False
        """Whether the file's class and styles are known to print those of headings."""
        self._definitions, self._restyled, self._theorems = definitions, definitions.restyled, definitions.theorems
        self.has_chapters = has_chapters
        self.own_counters: dict[str, str] = {}
        """Those that the file declares, each with any counter that resets it."""
        self.counted_through: set[str] = set()
        """Those that no chapter resets, though it would by default."""
        self._headings = _HEADINGS if has_chapters else _HEADINGS[1:]
        self._is_in_appendix, self._is_in_main_matter = False, True
        self._counts = Counter(secnumdepth=2 if has_chapters else 3)
        self._theorems_within: dict[str, str] = {}
        """For each theorem's counter, the number of the heading that it last counted under."""
        self._environments: list[str] = []
        self._lists: list[tuple[str, str]] = []
        """Each open list's counter and label, which are empty for bullets."""
        self._last_labels: dict[str, str] = {}
        self._latest: tuple[str, str] | None = None
        self._labels: dict[str, tuple[str, str]] = {}
        self._references: list[tuple[str, str]] = []

    def count(self, command: str, is_starred: bool) -> None:
        if command in ("frontmatter", "mainmatter", "backmatter"):
            self._is_in_main_matter = command == "mainmatter"
        elif command == "titleformat":
            self.are_shown = False
        elif command in ("appendix", "appendices"):
            self._is_in_appendix, self._counts[self._headings[0]] = True, 0
        elif command == "part" and not is_starred and "part" not in self._restyled:
            self.step("part")
            self._latest = "Part", numeral(self._counts["part"], "I")
        elif _NUMBERED_OTHERWISE.fullmatch(command) or is_starred or not self._is_counted(command):
            self._latest = None
        elif command in self._headings:
            depth = self._headings.index(command) + 1
            is_appendix = self._is_in_appendix and depth == 1
            self._step("appendix" if is_appendix else command, *self._headings[:depth])
        elif command in ("caption", "ContinuedFloat"):
            kinds = (re.search("(?:sub)?(?:figure|table)", name) for name in reversed(self.innermost_environments))
            kind = next((kind[0] for kind in kinds if kind), "")
            # These have counted it already.
            self._counts[kind] -= command != "caption" or "longtable" in self.innermost_environments
            if command == "caption":
                self.caption(kind)

    def _is_counted(self, heading: str) -> bool:
        is_outside = heading == "chapter" and not self._is_in_main_matter
        return heading not in _HEADINGS or not is_outside and _HEADINGS.index(heading) <= self._counts["secnumdepth"]

    def heading(self, command: str) -> str:
        """The number that the heading which was just counted is printed with, if that is certain."""
        is_certain = self.are_known and self.are_shown and "secnumdepth" not in self._restyled
        if command == "part" and is_certain and self._latest:
            return " ".join(self._latest)
        return self._latest[1] if self._latest and is_certain and command in self._headings else ""

    def theorem(self, name: str, title: str) -> str:
        """Count one. Gives its number, if that is certain."""
        counter = self._theorems[name][0]
        self._latest = None
        if counter in self._theorems:
            within = self._theorems[counter][1]
            outer = self._headings[: self._headings.index(within) + 1] if within in self._headings else ()
            if self._theorems_within.setdefault(counter, self._number(outer)) != self._number(outer):
                self._theorems_within[counter], self._counts[counter] = self._number(outer), 0
            if outer or not within:
                self._step(title, *outer, counter)
        return self._latest[1] if self._latest and self.are_known else ""

    def caption(self, kind: str) -> None:
        self._latest = None
        if kind in ("figure", "table"):
            self._step(kind, *(["chapter"] if self.has_chapters else []), kind)

    def step(self, counter: str) -> None:
        self._counts[counter] += 1
        below = self._headings[self._headings.index(counter) + 1 :] if counter in self._headings else ()
        in_chapters = {"figure", "table", "footnote"} - self.counted_through if counter == "chapter" else ()
        own = (name for name, within in self.own_counters.items() if within in (counter, *below))
        for inner in (*below, *in_chapters, *own):
            self._counts[inner] = 0

    def of_heading(self, heading: str) -> str | None:
        """The latest one's number, if that is certain."""
        if heading not in self._headings or not self.are_known:
            return None
        counters = self._headings[: self._headings.index(heading) + 1]
        return self._number(counters) if self._restyled.isdisjoint(counters) else None

    def _step(self, kind: str, *counters: str) -> None:
        self.step(counters[-1])
        self.offer(kind, self._number(counters) if self._restyled.isdisjoint(counters) else None)

    def offer(self, kind: str, number: str | None) -> None:
        """To a `\\label` that follows."""
        self._definitions.set_look("unknown label", False)
        self._latest = None if number is None else (kind, number)

    def _number(self, counters: tuple[str, ...]) -> str:
        lettered = self._headings[0] if self._is_in_appendix else None
        return ".".join(numeral(self._counts[counter], "A" if counter == lettered else "1") for counter in counters)

    def note(self, command: str, number: int | None = None) -> str:
        """Its mark. Endnotes, and the notes of a title or a minipage, are counted apart."""
        if command == "footnote" and "minipage" in self.innermost_environments and number is None:
            self._counts["mpfootnote"] += 1
            return numeral(self._counts["mpfootnote"], "a")
        counter = command if command in ("endnote", "thanks") else "footnote"
        self._counts[counter] += command != "footnotetext" and number is None
        count = self._counts[counter] if number is None else number
        marks = {name: numeral(count, style) for name, style in STYLES.items()} | {"fnsymbol": "*†‡§¶"[(count - 1) % 5]}
        if own := self._definitions.macros.get(f"\\the{counter}"):
            typed = re.sub(rf"\\(\w+)\s*\{{{counter}\}}", lambda use: marks.get(use[1], use[0]), "".join(own.body))
            return _UNPRINTED.sub("", typed).replace(HTML, "")
        return marks[{"thanks": "fnsymbol", "endnote": "roman"}.get(command, "arabic")]

    @property
    def latest_footnote(self) -> str:
        return str(self._counts["footnote"])

    def assign(self, counter: str, value: str, is_added: bool = False) -> None:
        if re.fullmatch(r"-?[0-9]{1,9}", value):
            self._counts[counter] = int(value) + (self._counts[counter] if is_added else 0)
        else:
            self._restyled.add(counter)
            self.own_counters.pop(counter, None)
            # Others have a placeholder, or no number.
            if counter in ("footnote", "endnote") or self.value(counter, "arabic"):
                self._definitions.tokens.guesses.append(f"\\{'addto' if is_added else 'set'}counter{{{counter}}}")

    def open_list(self, is_numbered: bool, options: str, own_counter: str = "") -> None:
        if not is_numbered:
            return self._lists.append(("", settings_in(options).get("label", "")))
        counter = own_counter or _LEVELS[min(sum(one in _LEVELS for one, _ in self._lists), len(_LEVELS) - 1)]
        settings, label = settings_in(options), f"{{\\label{counter}}}"
        first = next(iter(settings))
        if not settings[first] and not _LIST_SETTING.fullmatch(first):
            # A label by example, such as `(a)`.
            names = {example: f"\\{name}*" for name, example in STYLES.items()}
            label = re.sub(
                r"\\\w+|\{\w[\w ]*\}(?=.)|\{\w\w+ ?\}|1|\b[aAiI]\b", lambda found: names.get(found[0], found[0]), first
            )
        if series := settings.get("resume") or settings.get("resume*"):
            self._definitions.tokens.guesses.append(f"resume={series}")
        if "resume*" in settings:
            label = self._last_labels.get(counter, label)
        if "label*" in settings:
            label = next((outer for _, outer in reversed(self._lists) if outer), "") + settings["label*"]
        if "start" in settings or "resume" not in settings and "resume*" not in settings:
            self.assign(counter, settings.get("start", "1"))
            self._counts[counter] -= 1
        self._last_labels[counter] = _OWN_COUNTER.sub(rf"\1{{{counter}}}", settings.get("label", label))
        self._lists.append((counter, self._last_labels[counter]))

    def close_list(self) -> None:
        del self._lists[-1:]

    def next_item(self) -> tuple[str, bool]:
        """Its label, in TeX, and whether its list is numbered."""
        counter, label = self._lists[-1] if self._lists else ("", "")
        self._counts[counter] += 1
        return label, bool(counter)

    def value(self, counter: str, style: str) -> str | None:
        """None for a counter that we don't follow."""
        followed = (*_LEVELS, *(self._headings if self.are_known else ()), *dict(self._lists[-9:]))
        is_shared = any(counter == shared for shared, _ in self._theorems.values())
        is_followed = self.own_counters.get(counter) in ("", *self._headings, *self.own_counters)
        is_own = is_followed and self.are_known and not is_shared
        return numeral(self._counts[counter], STYLES[style]) if counter in followed or is_own else None

    def enter(self, environment: str) -> None:
        self._environments.append(environment)
        if environment == "longtable" and not self._definitions.macros.get("\\LTcaptype"):
            self.step("table")
        if environment == "minipage":
            self._counts["mpfootnote"] = 0
        self._latest = None
        if environment in ("appendix", "appendices"):
            self.count(environment, is_starred=False)

    @property
    def innermost_environments(self) -> list[str]:
        """Only a few, so that deep nesting costs no more."""
        return self._environments[-9:]

    def leave(self) -> None:
        del self._environments[-1:]
        self._latest = None

    def label(self, name: str) -> None:
        if self._latest and self.are_known and not self._definitions.looks["unknown label"]:
            self._labels[name] = self._latest

    def reference(self, label: str, command: str) -> str:
        """A mark that is filled in at the end, since the label may come later."""
        self._references.append((label, command))
        return f"<!--{len(self._references) - 1}-->"

    def filled_in(self, html: str) -> str:
        def shown(mark: re.Match[str]) -> str:
            label, command = self._references[int(mark[1])]
            if label not in self._labels or command not in ("ref", "autoref", "cref", "Cref"):
                return escape(f"[{label}]")
            kind, number = self._labels[label]
            kind = kind if command == "autoref" else kind.replace("sub", "")
            return number if command == "ref" else f"{kind.title()} {number}"

        return re.sub(r"<!--(\d+)-->", shown, html)
