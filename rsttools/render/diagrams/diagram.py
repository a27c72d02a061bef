"""The classic RST diagram as lines and text: EDUs in a row, a line over each span, arcs from satellite to nucleus."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from rsttools.core.document import Document
from rsttools.core.tree import Node, with_one_nuclear_role
from rsttools.render.diagrams.layout import MARGIN, Layout, label_width, lanes, numbers, text_width
from rsttools.render.figure import Figure
from rsttools.render.text import columns, is_right_to_left, showable, wrap

log = logging.getLogger(__name__)

Point = tuple[float, float]
Role = Literal["text", "number", "relation", "secondary"]
Alignment = Literal["left", "centre", "right"]

FONT_SIZES: dict[Role, int] = {"text": 12, "number": 10, "relation": 11, "secondary": 11}
LINE_HEIGHTS: dict[Role, int] = {"text": 15, "number": 12, "relation": 11, "secondary": 11}
_COLOURS: dict[Role, str] = {"text": "222222", "number": "666666", "relation": "9b1c1c", "secondary": "1d4f91"}
_MIRRORED: dict[Alignment, Alignment] = {"left": "right", "centre": "centre", "right": "left"}

_NUMBER_HEIGHT, _LANE_HEIGHT = 16, 46
_TEXT_COLUMNS, _COLUMNS_TO_TRY = 20, (32, 26, 20, 16, 12)
_NUMBERED_WIDTH = 320
_LEGIBLE_SCALE = 0.7


class Line(NamedTuple):
    """Straight between two points. With three it is an arrow, and the middle one is its curve's control point."""

    points: tuple[Point, ...]
    role: Role = "text"


class Text(NamedTuple):
    """`y` is the first line's baseline."""

    x: float
    y: float
    lines: list[str]
    role: Role
    align: Alignment = "centre"
    covers_lines: bool = False


class Diagram:
    def __init__(self, document: Document, figure: Figure) -> None:
        self.figure = figure
        self.mirrored = is_right_to_left(document.text)
        self.edus = [showable(edu) for edu in document.edus]
        self.layout = self._fitted(_subtrees(document, figure))
        self.width = self.layout.width
        self.scale = figure.width / self.width if figure.width else 1.0
        if self.scale < _LEGIBLE_SCALE:
            remedy = "draw fewer EDUs with --span, or shorten the labels with --labels coarse"
            log.warning("%s: at this width the text is %.0f%% of its size; %s", document.id, 100 * self.scale, remedy)
        self.lines: list[Line] = []
        self.texts: list[Text] = []
        self.height = 0.0
        self._draw_trees()
        self._draw_secondary_edges(document)
        if not self.layout.texts:
            self._list_edus()
        self.height += self.layout.margin
        if self.mirrored:
            self._mirror()

    def colour(self, role: Role) -> str:
        return "000000" if self.figure.black_and_white else _COLOURS[role]

    def _fitted(self, trees: list[Node]) -> Layout:
        """The roomiest layout that fits the width; failing that, the narrowest."""
        width = self.figure.width
        for layout in self._layouts(trees):
            if width is None or layout.width <= width:
                break
        layout.widen(width or (0 if layout.texts else _NUMBERED_WIDTH))
        return layout

    def _layouts(self, trees: list[Node]) -> Iterator[Layout]:
        edus = range(trees[0].first, trees[-1].last + 1)
        for limit in () if self.figure.numbered else _COLUMNS_TO_TRY if self.figure.width else [_TEXT_COLUMNS]:
            texts = {edu: wrap(self.edus[edu], max(limit, _longest_word(self.edus[edu]))) for edu in edus}
            yield Layout(trees, texts, two_line_labels=limit < _TEXT_COLUMNS)
        yield Layout(trees, None, two_line_labels=False)
        yield Layout(trees, None, two_line_labels=True)

    def _draw_trees(self) -> None:
        layout = self.layout
        level_heights: dict[int, float] = defaultdict(float)
        for node, depth in layout.nodes:
            level_heights[depth] = max(level_heights[depth], self._level_height(node))
        tops = list(accumulate(level_heights.values(), initial=layout.margin))
        for node, depth in layout.nodes:
            x, y = layout.anchors[node.span], tops[depth]
            start, end = layout.ends(*node.span)
            self.lines.append(Line(((start, y), (end, y))))
            self.texts.append(Text(x, y + 12, [numbers(*node.span)], "number"))
            bottom = y + _NUMBER_HEIGHT
            if node.children:
                self._connect(node, bottom, tops[depth + 1])
            elif layout.texts:
                self.texts.append(Text(x, bottom + 12, layout.texts[node.first], "text"))
                bottom += LINE_HEIGHTS["text"] * len(layout.texts[node.first])
            self.height = max(self.height, bottom)

    def _arc_heights(self, node: Node) -> dict[int, float]:
        """By the satellite's first EDU. Over numbered leaves, an outer arc rises above the inner one's label."""
        satellites = [child for child in node.children if not child.nuclear]
        if self.layout.texts:
            return dict.fromkeys((child.first for child in satellites), 22)
        nucleus = next((child.first for child in node.children if child.nuclear), node.first)
        heights = {}
        for side in ([s for s in satellites[::-1] if s.first < nucleus], [s for s in satellites if s.first > nucleus]):
            height = 9.0
            for child in side:
                heights[child.first] = height
                height += LINE_HEIGHTS["relation"] * len(self.layout.label_lines(child.relation)) + 10
        return heights

    def _level_height(self, node: Node) -> float:
        arcs = self._arc_heights(node)
        labels = self.layout.labels(node)
        heights = (arcs.get(child.first, 14) + LINE_HEIGHTS["relation"] * len(lines) for child, _, lines in labels)
        return max(_NUMBER_HEIGHT + 4 + max(heights, default=0), 58 if self.layout.texts else 0)

    def _connect(self, node: Node, top: float, bottom: float) -> None:
        x, arcs = self.layout.anchors[node.span], self._arc_heights(node)
        for child in node.children:
            child_x = self.layout.anchors[child.span]
            if child.nuclear:
                self.lines.append(Line(((x, top), (child_x, bottom))))
            else:
                control = (child_x + x) / 2, bottom - 2 * arcs[child.first]
                self.lines.append(Line(((child_x, bottom), control, (x, bottom - 1)), "relation"))
        narrow = not self.layout.texts
        for child, middle, lines in self.layout.labels(node):
            rise = (9 if narrow else 4) if child.nuclear else arcs[child.first] + 5
            y = bottom - rise - LINE_HEIGHTS["relation"] * (len(lines) - 1)
            self.texts.append(Text(middle, y, lines, "relation", covers_lines=narrow))

    def _draw_secondary_edges(self, document: Document) -> None:
        """Under the tree, where they cross nothing: a line under each end's EDUs, and an arrow between the two."""
        layout = self.layout
        edges = [edge for edge in document.secondary_edges if all(e in layout.edus for e in edge.source + edge.target)]
        placed, reaches = [], []
        for edge in edges:
            ends = layout.ends(*edge.source), layout.ends(*edge.target)
            label = [showable(edge.relation)]
            half = label_width(label) / 2 + MARGIN
            middle = min(max(sum(ends[0] + ends[1]) / 4, half), self.width - half)
            placed.append((ends, label, middle))
            reaches.append((min(*ends[0], *ends[1], middle - half), max(*ends[0], *ends[1], middle + half)))
        top = self.height + 20
        for edge, (ends, label, middle), lane in zip(edges, placed, lanes(reaches), strict=True):
            y = top + lane * _LANE_HEIGHT
            source, target = (sum(end) / 2 for end in ends)
            for span, (start, end) in zip((edge.source, edge.target), ends, strict=True):
                self.lines.append(Line(((start, y), (end, y)), "secondary"))
                self.texts.append(Text((start + end) / 2, y - 3, [numbers(*span)], "number"))
            self.lines.append(Line(((source, y), ((source + target) / 2, y + 28), (target, y + 1)), "secondary"))
            self.texts.append(Text(middle, y + 26, label, "secondary"))
            self.height = max(self.height, y + 30)

    def _list_edus(self) -> None:
        margin = self.layout.margin
        indent = margin + text_width(str(self.layout.edus.stop))
        self.height += 8
        for edu in self.layout.edus:
            lines = wrap(self.edus[edu], self.width - indent - 6 - margin, text_width)
            self.texts.append(Text(indent, self.height + 12, [str(edu + 1)], "number", "right"))
            self.texts.append(Text(indent + 6, self.height + 12, lines, "text", "left"))
            self.height += LINE_HEIGHTS["text"] * len(lines)

    def _mirror(self) -> None:
        self.lines = [line._replace(points=tuple((self.width - x, y) for x, y in line.points)) for line in self.lines]
        self.texts = [text._replace(x=self.width - text.x, align=_MIRRORED[text.align]) for text in self.texts]


def _longest_word(text: str) -> int:
    """Narrow columns still hold a word whole, unless it is too long for the usual ones."""
    return max((width for width in map(columns, text.split()) if width <= _TEXT_COLUMNS), default=0)


def _subtrees(document: Document, figure: Figure) -> list[Node]:
    """The largest that lie wholly inside the figure's span, in text order."""
    tree = with_one_nuclear_role(document.require_tree())
    first, last = figure.span or tree.span
    if last > tree.last:
        raise document.error(f"the span {first + 1}-{last + 1} goes past its last EDU, which is {tree.last + 1}")
    inside: list[Node] = []
    around = tree
    for node in tree.walk():
        if node.first <= first and last <= node.last:
            around = node
        if first <= node.first and node.last <= last and not (inside and node.last <= inside[-1].last):
            inside.append(node)
    if len(inside) > 1:
        log.warning(
            "%s: EDUs %d-%d are %d separate subtrees, drawn side by side; --span %d-%d joins them",
            *(document.id, first + 1, last + 1, len(inside), around.first + 1, around.last + 1),
        )
    return inside
