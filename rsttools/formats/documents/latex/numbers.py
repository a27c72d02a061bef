"""The numbers that `\\ref` prints for sections, figures and tables. For anything else, we show the label."""

import re
from collections import Counter
from html import escape

_HEADINGS = ("chapter", "section", "subsection", "subsubsection")
_NUMBERED_OTHERWISE = ("item", "subfigure", "subfloat", "subcaption", "footnote", "@theorem", "paragraph")


class Numbers:
    def __init__(self, has_chapters: bool) -> None:
        self.are_known = True
        """False after a file that is not read, or where the numbering changes its style."""
        self._headings = _HEADINGS if has_chapters else _HEADINGS[1:]
        self._counts: Counter[str] = Counter()
        self._environments: list[str] = []
        self._latest: tuple[str, str] | None = None
        self._labels: dict[str, tuple[str, str]] = {}
        self._references: list[tuple[str, str]] = []

    def count(self, command: str, is_starred: bool) -> None:
        if command in ("appendix", "frontmatter", "captionof") or command == "setcounter" and self._counts:
            self.are_known = False
        elif command in _NUMBERED_OTHERWISE or is_starred:
            self._latest = None
        elif command in self._headings:
            depth = self._headings.index(command) + 1
            self._counts[command] += 1
            for inner in (*self._headings[depth:], *(("figure", "table") if command == "chapter" else ())):
                self._counts[inner] = 0
            self._latest = command.replace("sub", ""), self._number(*self._headings[:depth])
        elif command == "caption":
            kinds = (re.search("(sub)?(?:figure|table)", name) for name in reversed(self._environments[-9:]))
            self._latest = None
            if (kind := next(filter(None, kinds), None)) and not kind[1]:
                self._counts[kind[0]] += 1
                self._latest = kind[0], self._number(*(["chapter"] if "chapter" in self._headings else []), kind[0])

    def _number(self, *counters: str) -> str:
        return ".".join(str(self._counts[counter]) for counter in counters)

    def enter(self, environment: str) -> None:
        self._environments.append(environment)
        self._latest = None

    def leave(self) -> None:
        del self._environments[-1:]

    def label(self, name: str) -> None:
        if self._latest and self.are_known:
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
            return number if command == "ref" else f"{kind.title()} {number}"

        return re.sub(r"<!--(\d+)-->", shown, html)
