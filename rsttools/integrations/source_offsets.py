"""Finding a document's text in the Markdown, HTML or other markup that it was read from."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.query.chunking.costs import BETWEEN_LINES_COST
from rsttools.query.chunking.cuts import CutPlaces

_TOKEN = re.compile(r"[^\W_]+|\S")
_HTML_TAG = re.compile(r"""</?[A-Za-z][\w:-]*(?:\s(?:"[^"<]*"|'[^'<]*'|[^<>"'])*)?/?>""")
# In the markup between two words, the end of what belongs to the first. The first of these that is found counts.
_MARKUP_ENDS = [re.compile(end, re.DOTALL) for end in (r".*\n[ \t\r]*\n", r".*</\w+>\s*", r".*\n", r"\S*\s+")]
_ANY_LINE = 0
# Tokens are matched this many at a time, since a whole page may be one line.
# The second is how many in a row must be equal to show that the place is right.
_BATCH, _SURE_RUN = 100, 3


class _Token(NamedTuple):
    in_text: int
    in_source: int
    length: int


class SourceOffsets:
    """Tokens are matched line by line. A wrong match can move a cut, but no more."""

    def __init__(self, document: Document, source: str) -> None:
        self._source = source
        self._line_starts = [0, *(found.end() for found in LINE_BREAK.finditer(source)), len(source)]
        by_line: dict[int, list[re.Match[str]]] = defaultdict(list)
        own_lines = document.origin.line_starts or [(0, _ANY_LINE)]
        for (start, line), (end, _) in pairwise([*own_lines, (len(document.text), _ANY_LINE)]):
            by_line[line] += _TOKEN.finditer(document.text, start, end)
        self._tokens = sorted(token for line, own in by_line.items() for token in self._matched(own, line))
        self._in_source_order = sorted(self._tokens, key=attrgetter("in_source"))

    def _matched(self, own: list[re.Match[str]], line: int) -> Iterator[_Token]:
        start, end = self._line_starts[line - 1 : line + 1] if 0 < line < len(self._line_starts) else (0, None)
        # What is written inside a tag may repeat the words beside it.
        theirs = list(_TOKEN.finditer(_HTML_TAG.sub(lambda tag: " " * len(tag[0]), self._source[start:end])))
        for a, b in _equal_pairs([token[0] for token in own], [token[0] for token in theirs]):
            yield _Token(own[a].start(), start + theirs[b].start(), len(own[a][0]))

    def in_source(self, offset: int) -> int:
        """Where to cut the source before this offset of the text. Opening markup stays with the words after it."""
        index = bisect_right(self._tokens, offset, key=lambda token: token.in_text + token.length)
        if index == len(self._tokens):
            return len(self._source)
        token = self._tokens[index]
        if token.in_text < offset:
            return token.in_source + offset - token.in_text
        markup_start = 0
        if earlier := bisect_left(self._in_source_order, token.in_source, key=attrgetter("in_source")):
            before = self._in_source_order[earlier - 1]
            markup_start = before.in_source + before.length
        ends = (end.match(self._source, markup_start, token.in_source) for end in _MARKUP_ENDS)
        return next((found.end() for found in ends if found), token.in_source)

    def in_text(self, offset: int) -> int:
        """The offset in the text of the first token that ends after this offset of the source, or else of the last."""
        tokens = self._in_source_order
        index = bisect_right(tokens, offset, key=lambda token: token.in_source + token.length)
        return tokens[min(index, len(tokens) - 1)].in_text if tokens else 0

    def moved(self, places: CutPlaces) -> CutPlaces:
        """The same places in the source. Markup that is too long, such as a script, may also be cut between lines."""
        with_text = {bisect_right(self._line_starts, token.in_source) - 1 for token in self._tokens}
        in_markup = [start for n, start in enumerate(self._line_starts) if with_text.isdisjoint((n - 1, n))]
        boundaries, lines = (
            {self.in_source(offset): cost for offset, cost in costs.items()}
            for costs in (places.boundaries, places.lines)
        )
        return replace(
            places,
            text=self._source,
            boundaries={self.in_source(0): BETWEEN_LINES_COST} | boundaries,
            lines=dict.fromkeys(in_markup, 2 * BETWEEN_LINES_COST) | lines,
            overlap_starts=[sorted(set(map(self.in_source, starts))) for starts in places.overlap_starts],
        )


def _equal_pairs(own: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """Indexes of the tokens that match, in order. The search widens until it finds most of a batch."""
    done = 0
    for first in range(0, len(own), _BATCH):
        batch, width = own[first : first + _BATCH], _BATCH
        while True:
            width *= 2
            runs = SequenceMatcher(None, batch, theirs[done : done + width], autojunk=False).get_matching_blocks()
            sure = [run for run in runs if run.size >= _SURE_RUN]
            is_found = 2 * sum(run.size for run in sure) >= len(batch)
            if is_found or done + width >= len(theirs):
                break
        yield from ((first + a + step, done + b + step) for a, b, size in runs for step in range(size))
        if is_found:
            done += sure[-1].b + sure[-1].size
