"""Where the parts of an RST diagram go from left to right, in pixels, so that no two labels overlap."""

import re
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate

from rsttools.core.tree import Node
from rsttools.render.text import columns, showable

MARGIN = 12
# Fonts are the viewer's, so widths are generous estimates for one terminal column.
_TEXT_COLUMN, _CAPITAL_EXTRA, _LABEL_COLUMN, _DIGIT = 6.6, 2.6, 5.8, 5.8
_LABEL_GAP = 4
_SHORT_LABEL = 10


def text_width(line: str) -> float:
    return _TEXT_COLUMN * columns(line) + _CAPITAL_EXTRA * sum(c.isupper() or c in "mwжшщ@%" for c in line)


def label_width(lines: Sequence[str]) -> float:
    return _LABEL_COLUMN * max(map(columns, lines))


def numbers(first: int, last: int) -> str:
    return str(first + 1) if first == last else f"{first + 1}–{last + 1}"


class Layout:
    """`texts` has each EDU's lines, to stand under its leaf; without them the leaves are only numbers."""

    def __init__(self, trees: Sequence[Node], texts: dict[int, list[str]] | None, two_line_labels: bool) -> None:
        self.nodes = [placed for tree in trees for placed in tree.walk_with_depth()]
        self.edus = range(trees[0].first, trees[-1].last + 1)
        self.texts = texts
        self.two_line_labels = two_line_labels
        self.gap = 14 if texts else 6
        self.margin = MARGIN if texts else _LABEL_GAP
        self.widths = self._text_widths(texts) if texts else dict.fromkeys(self.edus, self._number_width())
        self.space_before = dict.fromkeys([*self.edus, self.edus.stop], 0.0)
        self._place()
        if not texts:
            self._part_labels()
            self._place()

    def _number_width(self) -> float:
        return _DIGIT * len(str(self.edus.stop)) + 2

    def _text_widths(self, texts: dict[int, list[str]]) -> dict[int, float]:
        """Wide enough for the text, and for the label of any relation that ends at the EDU."""
        widths = {edu: max(60, *map(text_width, lines)) for edu, lines in texts.items()}
        for node, _ in self.nodes:
            for left, right in zip(node.children, node.children[1:], strict=False):
                label = label_width(self.label_lines(right.relation if left.nuclear else left.relation))
                label *= 1.3 if left.nuclear and right.nuclear else 1  # It stands between two slanting lines.
                for edu in (left.last, right.first):
                    widths[edu] = max(widths[edu], label)
        return widths

    def _place(self) -> None:
        steps = [self.widths[edu] + self.gap + self.space_before[edu + 1] for edu in self.edus]
        *starts, end = accumulate(steps, initial=self.margin + self.space_before[self.edus.start])
        self.starts = dict(zip(self.edus, starts, strict=True))
        self.width = end - self.gap + self.margin
        self.anchors: dict[tuple[int, int], float] = {}
        """Where lines meet each node: over its nucleus, or amid its nuclei."""
        for node, _ in reversed(self.nodes):
            nuclei = [self.anchors[child.span] for child in node.children if child.nuclear] or self.ends(*node.span)
            self.anchors[node.span] = (nuclei[0] + nuclei[-1]) / 2

    def _part_labels(self) -> None:
        """Labels and numbers may overhang narrow leaves, so add space only where two in one row would meet."""
        reached: dict[tuple[int, str], float] = {}
        for node, depth in self.nodes:
            rows = {"numbers": [(self.anchors[node.span], _DIGIT * len(numbers(*node.span)))]}
            if node.children:
                rows["labels"] = [(self.anchors[child.span], 0) for child in node.children]
                rows["labels"] += [(x, label_width(lines)) for _, x, lines in self.labels(node)]
            for row, parts in rows.items():
                left, right = min(x - width / 2 for x, width in parts), max(x + width / 2 for x, width in parts)
                needs = {self.edus.start: self.margin - left, self.edus.stop: right + self.margin - self.width}
                if (depth, row) in reached:
                    needs[node.first] = reached[depth, row] + _LABEL_GAP - left
                for edu, space in needs.items():
                    self.space_before[edu] = max(self.space_before[edu], space)
                reached[depth, row] = right

    def widen(self, width: float) -> None:
        extra = max(0, width - self.width) / len(self.edus)
        self.widths = {edu: self.widths[edu] + extra for edu in self.edus}
        self._place()

    def ends(self, first: int, last: int) -> list[float]:
        return [self.starts[first], self.starts[last] + self.widths[last]]

    def label_lines(self, relation: str) -> list[str]:
        name = showable(relation)
        breaks = [match.end() for match in re.finditer(r"[-_ ](?=.)", name)]
        if not (self.two_line_labels and breaks and len(name) > _SHORT_LABEL):
            return [name]
        at = min(breaks, key=lambda at: max(at, len(name) - at))
        return [name[:at].rstrip(), name[at:]]

    def labels(self, node: Node) -> Iterator[tuple[Node, float, list[str]]]:
        """The middle and the lines of each label under a node, with the satellite or first nucleus that it names."""
        x = self.anchors[node.span]
        for child in node.children:
            if not child.nuclear:
                lines, offset = self.label_lines(child.relation), (self.anchors[child.span] - x) / 2
                # Over the middle of its arc, but clear of the nucleus's line.
                distance = max(abs(offset), label_width(lines) / 2 + _LABEL_GAP)
                yield child, x + (distance if offset > 0 else -distance), lines
        if node.multinuclear:
            first, second = (self.anchors[child.span] for child in node.children[:2])
            names = " / ".join(dict.fromkeys(child.relation for child in node.children))
            between_lines = len(node.children) % 2 == 0 or not self.texts
            yield node.children[0], x if between_lines else (first + second + x) / 3, self.label_lines(names)


def lanes(intervals: Sequence[tuple[float, float]]) -> list[int]:
    """A lane for each interval, counted from 0, such that none in a lane overlap."""
    found = [0] * len(intervals)
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    for index in sorted(range(len(intervals)), key=intervals.__getitem__):
        start, end = intervals[index]
        while busy and busy[0][0] < start:
            heappush(free, heappop(busy)[1])
        found[index] = heappop(free) if free else len(busy)
        heappush(busy, (end, found[index]))
    return found
