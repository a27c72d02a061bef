"""Finding what a page has only for being a page: its number, and the heads and feet that its neighbours repeat."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rsttools.core.list_markers import ROMAN_NUMERALS
from rsttools.formats.documents.completeness import quotation
from rsttools.formats.source import Line, Source

_EDGE_LINES = 4
_LONGEST_HEAD = 200
# Left and right pages may each have their own head, and a full-page figure may have none.
_NEARBY = (-4, -2, -1, 1, 2, 4)
# Its number may keep step with the page's, and it is still a heading.
DIVISION = re.compile(
    r"(?:chapter|part|section|lesson|step|question|article|exercise|day|week|case|example|problem|task|experiment"
    r"|kapitel|chapitre) \d+\W*$",
    re.I,
)
_NUMBER = re.compile(r"[0-9]{1,6}")
_PAGE_NUMBER = re.compile(
    r"[-–—\[(|\s]*(?P<word>(?:page|p\.|seite|página|pagina)\s*)?(?P<number>[0-9]{1,6}|[ivx]{1,6})"
    r"(?P<total>\s*(?:/|of|von|de|sur|van)\s*[0-9]{1,6})?[-–—\])|\s]*",
    re.IGNORECASE,
)


def running_lines(pages: Sequence[Sequence[Line]]) -> set[Line]:
    """Of pages without their blank lines. A head at the top of the first page stays, as it may be the title."""
    edges = [{"top": page[:_EDGE_LINES], "bottom": page[::-1][:_EDGE_LINES]} for page in pages]
    inside = Counter(line.text for page in pages for line in page[_EDGE_LINES:-_EDGE_LINES])
    seen: dict[tuple[str, str], set[int]] = defaultdict(set)
    numbered: dict[int, set[int]] = defaultdict(set)
    for index, page_edges in enumerate(edges):
        for edge, lines in page_edges.items():
            for line in lines:
                for pattern in patterns(line.text, index):
                    seen[edge, pattern].add(index)
                if number := page_number(line.text):
                    numbered[number - index].add(index)

    def is_page_number(text: str, index: int) -> bool:
        if not (number := page_number(text)):
            return False
        match = _PAGE_NUMBER.fullmatch(text)
        return number == index + 1 or len(numbered[number - index]) > 1 or bool(match and match["word"])

    def is_repeated(line: Line, edge: str, index: int) -> bool:
        text = line.text
        is_apart = not any(abs(other.number - line.number) == 1 for other in edges[index][edge])
        for place, pattern in enumerate(patterns(text, index)):
            on = seen[edge, pattern]
            # `Chapter 1` and `Chapter 2` on two pages in a row are not yet a running head.
            enough = min(3, len(pages)) if place or _is_sentence(text) or edge == "bottom" and not is_apart else 2
            if len(on) >= enough and len(on) > inside[text] and any(index + step in on for step in _NEARBY):
                return True
        return False

    running = set()
    for index, page_edges in enumerate(edges):
        for edge, lines in page_edges.items():
            has_number = False
            for line in lines:
                if not has_number and is_page_number(line.text, index):
                    has_number = True
                elif not is_repeated(line, edge, index):
                    break
                elif index == 0 and edge == "top" and not _NUMBER.search(line.text):
                    continue
                running.add(line)
    # Pages that say the same all through are copies, not heads.
    for page in pages:
        if running.issuperset(page) and len(page) > _EDGE_LINES:
            running.difference_update(line for line in page if not page_number(line.text))
    return running


def warn_of_running(source: Source, texts: list[str]) -> None:
    """A head may be a wrong guess, so every file quotes its own. Page numbers get one note a run."""
    heads: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        if page_number(text) is None:
            heads[_NUMBER.sub("", text)].append(text)
    if ends := dict.fromkeys(text for alike in heads.values() for text in (alike[0], alike[-1])):
        source.warn(f"left out {len(texts)} running heads and page numbers: {quotation(' … '.join(ends))}")
    elif texts:
        source.note_once("page numbers", f"left out page numbers, here and in later files, such as {texts[0]!r}")


def patterns(text: str, page: int) -> list[str]:
    """The line as it is, and with its first or last number counted from the page's."""
    if len(text) > _LONGEST_HEAD or not any(map(str.isalpha, text)):
        return []
    numbers = list(_NUMBER.finditer(text))
    ends = numbers[:1] + numbers[1:][-2:]
    if DIVISION.match(text):
        return [text]
    return [text, *(f"{text[: n.start()]}\0{int(n.group()) - page}\0{text[n.end() :]}" for n in ends)]


def _is_sentence(text: str) -> bool:
    return text[0].islower() or text.endswith((".", ",", ":", ";"))


def page_number(text: str) -> int | None:
    if len(text) > _LONGEST_HEAD or not (match := _PAGE_NUMBER.fullmatch(text)):
        return None
    number = match["number"].lower()
    return int(number) if number.isdigit() else ROMAN_NUMERALS.index(number) if number in ROMAN_NUMERALS else None
