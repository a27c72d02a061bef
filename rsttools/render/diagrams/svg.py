"""The diagram as SVG."""

from html import escape

from rsttools.core.document import Document
from rsttools.render.diagrams.diagram import FONT_SIZES, LINE_HEIGHTS, Diagram, Line, Role, Text
from rsttools.render.diagrams.layout import label_width
from rsttools.render.figure import Figure
from rsttools.render.text import showable

_ARROWS: tuple[Role, ...] = ("relation", "secondary")


def write(document: Document, figure: Figure | None = None) -> str:
    diagram = Diagram(document, figure or Figure())
    width, height = round(diagram.width, 1), round(diagram.height, 1)
    size = " ".join(
        f'{name}="{f"{length * diagram.scale:.1f}".removesuffix(".0")}"'
        for name, length in (("width", diagram.width), ("height", diagram.height))
    )
    markers = (
        f'<marker id="arrow-{colour}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" '
        f'orient="auto"><path d="M0 1L8 4L0 7z" fill="#{colour}"/></marker>'
        for colour in dict.fromkeys(map(diagram.colour, _ARROWS))
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
            f"<title>{escape(showable(document.id))}</title>",
            f"<defs>{''.join(markers)}</defs>",
            '<rect width="100%" height="100%" fill="white"/>',
            '<g fill="none">',
            *(_path(line, diagram) for line in diagram.lines),
            "</g>",
            '<g font-family="Helvetica, Arial, sans-serif" text-anchor="middle">',
            *(_text(text, diagram) for text in diagram.texts),
            "</g>",
            "</svg>\n",
        ]
    )


def _path(line: Line, diagram: Diagram) -> str:
    start, *rest = (f"{x:.1f} {y:.1f}" for x, y in line.points)
    colour = diagram.colour(line.role)
    if len(rest) == 1:
        return f'<path d="M{start}L{rest[0]}" stroke="#{colour}"/>'
    dashes = ' stroke-dasharray="4 3"' if line.role == "secondary" else ""
    return f'<path d="M{start}Q{" ".join(rest)}" stroke="#{colour}"{dashes} marker-end="url(#arrow-{colour})"/>'


def _text(text: Text, diagram: Diagram) -> str:
    step = LINE_HEIGHTS[text.role]
    right_to_left = diagram.mirrored and text.role == "text"
    style = f'font-size="{FONT_SIZES[text.role]}" fill="#{diagram.colour(text.role)}"'
    if right_to_left:
        style += ' direction="rtl"'
    if text.align != "centre":
        style += f' text-anchor="{"start" if (text.align == "right") == right_to_left else "end"}"'
    cover = ""
    if text.covers_lines:
        width = label_width(text.lines)
        place = f'x="{text.x - width / 2:.1f}" y="{text.y - step + 2:.1f}"'
        cover = f'<rect {place} width="{width:.1f}" height="{step * len(text.lines) + 1}" fill="white"/>'
    if text.role != "text" and len(text.lines) == 1:
        return f'{cover}<text x="{text.x:.1f}" y="{text.y:.1f}" {style}>{escape(text.lines[0])}</text>'
    # The space keeps words apart when the text is copied or searched.
    rows = (" " if text.role == "text" else "").join(
        f'<tspan x="{text.x:.1f}" y="{text.y + step * index:.1f}">{escape(line)}</tspan>'
        for index, line in enumerate(text.lines)
    )
    return f"{cover}<text {style}>{rows}</text>"
