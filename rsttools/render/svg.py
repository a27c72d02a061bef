"""The classic RST diagram: EDUs in a row, a line over each span, and arcs from satellite to nucleus."""

from html import escape

from rsttools.core.document import Document
from rsttools.core.tree import Node, with_one_nuclear_role
from rsttools.render.text import columns, is_right_to_left, showable, wrap

_FONT_SIZE, _LINE_HEIGHT, _LEVEL_HEIGHT = 12, 15, 58
# Fonts are the viewer's, so widths are generous estimates for one terminal column.
_TEXT_COLUMN, _CAPITAL_EXTRA, _LABEL_COLUMN = 6.6, 2.6, 5.8
_TEXT_COLUMNS = 20
_GAP, _MARGIN = 14, 12
_NUMBER_HEIGHT = 16
_INK, _ACCENT = "#222", "#9b1c1c"


def write(document: Document) -> str:
    return _Diagram(document).svg()


def _text_width(line: str) -> float:
    return _TEXT_COLUMN * columns(line) + _CAPITAL_EXTRA * sum(c.isupper() or c in "mwжшщ@%" for c in line)


class _Diagram:
    def __init__(self, document: Document) -> None:
        self.title = showable(document.id)
        self.tree = with_one_nuclear_role(document.require_tree())
        self.mirrored = is_right_to_left(document.text)
        self.texts = [wrap(showable(edu), _TEXT_COLUMNS) for edu in document.edus]
        self.edges: list[float] = [_MARGIN]
        for width in self._edu_widths():
            self.edges.append(self.edges[-1] + width + _GAP)
        self.width = self.edges[-1] - _GAP + _MARGIN
        self.anchors: dict[int, float] = {}
        """Where lines meet each node: over its nucleus, or amid its nuclei."""
        for node in self.tree.walk_up():
            nuclei = [self.anchors[id(child)] for child in node.children if child.nuclear] or self._ends(node)
            self.anchors[id(node)] = (nuclei[0] + nuclei[-1]) / 2

    def _edu_widths(self) -> list[float]:
        """Wide enough for the text, and for the label of any relation that ends at the EDU."""
        widths = [max(60, *map(_text_width, lines)) for lines in self.texts]
        for node in self.tree.walk():
            for left, right in zip(node.children, node.children[1:], strict=False):
                label = _LABEL_COLUMN * columns(showable(right.relation if left.nuclear else left.relation))
                label *= 1.3 if left.nuclear and right.nuclear else 1  # It stands between two slanting lines.
                for edu in (left.last, right.first):
                    widths[edu] = max(widths[edu], label)
        return widths

    def _x(self, x: float) -> float:
        return self.width - x if self.mirrored else x

    def _ends(self, node: Node) -> list[float]:
        return [self._x(self.edges[node.first]), self._x(self.edges[node.last + 1] - _GAP)]

    def svg(self) -> str:
        lines, texts = [], []
        height = 0.0
        for node, depth in self.tree.walk_with_depth():
            y = _MARGIN + depth * _LEVEL_HEIGHT
            x = self.anchors[id(node)]
            start, end = self._ends(node)
            lines.append(f'<path d="M{start:.1f} {y}H{end:.1f}"/>')
            number = f"{node.first + 1}–{node.last + 1}" if node.children else str(node.first + 1)
            texts.append(f'<text x="{x:.1f}" y="{y + 12}" font-size="10" fill="#666">{number}</text>')
            if node.children:
                self._connect(node, y + _NUMBER_HEIGHT, y + _LEVEL_HEIGHT, lines, texts)
            else:
                texts.append(self._edu(node, x, y + _NUMBER_HEIGHT))
                height = max(height, y + _NUMBER_HEIGHT + _LINE_HEIGHT * len(self.texts[node.first]) + _MARGIN)
        size = f'width="{self.width:.0f}" height="{height:.0f}" viewBox="0 0 {self.width:.0f} {height:.0f}"'
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
                f"<title>{escape(self.title)}</title>",
                '<defs><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" '
                f'orient="auto"><path d="M0 1L8 4L0 7z" fill="{_ACCENT}"/></marker></defs>',
                '<rect width="100%" height="100%" fill="white"/>',
                f'<g fill="none" stroke="{_INK}">',
                *lines,
                "</g>",
                f'<g font-family="Helvetica, Arial, sans-serif" font-size="{_FONT_SIZE}" '
                f'text-anchor="middle" fill="{_INK}">',
                *texts,
                "</g>",
                "</svg>\n",
            ]
        )

    def _connect(self, node: Node, top: float, bottom: float, lines: list[str], texts: list[str]) -> None:
        x = self.anchors[id(node)]

        def label(at: float, y: float, relation: str) -> None:
            name = escape(showable(relation))
            texts.append(f'<text x="{at:.1f}" y="{y:.1f}" font-size="11" fill="{_ACCENT}">{name}</text>')

        for child in node.children:
            child_x = self.anchors[id(child)]
            if child.nuclear:
                lines.append(f'<path d="M{x:.1f} {top}L{child_x:.1f} {bottom}"/>')
            else:
                middle = (child_x + x) / 2
                curve = f"M{child_x:.1f} {bottom}Q{middle:.1f} {bottom - 44} {x:.1f} {bottom - 1}"
                lines.append(f'<path d="{curve}" stroke="{_ACCENT}" marker-end="url(#arrow)"/>')
                label(middle, bottom - 27, child.relation)
        if node.multinuclear:
            first, second = (self.anchors[id(child)] for child in node.children[:2])
            names = " / ".join(dict.fromkeys(child.relation for child in node.children))
            label(x if len(node.children) % 2 == 0 else (first + second + x) / 3, bottom - 4, names)

    def _edu(self, node: Node, x: float, y: float) -> str:
        direction = ' direction="rtl"' if self.mirrored else ""
        # The space keeps words apart when the text is copied or searched.
        rows = " ".join(
            f'<tspan x="{x:.1f}" y="{y + _LINE_HEIGHT * (index + 0.8):.1f}">{escape(line)}</tspan>'
            for index, line in enumerate(self.texts[node.first])
        )
        return f"<text{direction}>{rows}</text>"
