"""How a document shows itself in Jupyter: its tree if it has one, else its EDUs, else its text."""

from html import escape

from rsttools.core.document import Document
from rsttools.render.diagrams import svg
from rsttools.render.figure import Figure
from rsttools.render.pages import page
from rsttools.render.pages.outline import safe

_MOST_EDUS_IN_A_DIAGRAM = 30
_CELL_WIDTH, _EDUS_THAT_FIT = 900, 5


def as_svg(document: Document) -> str | None:
    if document.tree is None or document.tree.last >= _MOST_EDUS_IN_A_DIAGRAM:
        return None
    return svg.write(document, Figure(width=_CELL_WIDTH if document.tree.last >= _EDUS_THAT_FIT else None))


def as_html(document: Document) -> str:
    if diagram := as_svg(document):
        return f'<div style="overflow-x:auto">{diagram}</div>'
    if document.tree:
        # The frame keeps the page's styles and script apart from the notebook's.
        frame = 'sandbox="allow-scripts" style="width:100%;height:32em;border:1px solid #ccc"'
        return f'<iframe {frame} srcdoc="{escape(page.write(document))}"></iframe>'
    if document.boundaries:
        body = f'<ol dir="auto">{"".join(f"<li>{safe(edu)}</li>" for edu in document.edus)}</ol>'
    else:
        paragraphs = (" ".join(document.text[start:end].split()) for start, end in document.paragraph_offsets)
        body = "".join(f'<p dir="auto">{safe(paragraph)}</p>' for paragraph in paragraphs)
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    box = 'class="tex2jax_ignore mathjax_ignore" style="max-height:32em;overflow:auto"'
    return f"<div {box}><b><bdi>{safe(document.id)}</bdi></b>{body}</div>"
