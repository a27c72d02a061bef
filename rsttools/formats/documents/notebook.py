"""Jupyter notebooks: Markdown cells are prose, and code and what it printed are code blocks."""

import json
import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from rsttools.core import json_values
from rsttools.core.document import Document
from rsttools.formats.documents.completeness import NOT_SHOWN, warn_quoting
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.documents.markdown import MAX_WITH_IMAGES, without_images
from rsttools.formats.source import Source

# A plot is only a script or a frame, and its plain form says more.
_HTML_WITH_TEXT = re.compile(r"\A(?s:(?!.*<(?:script|iframe)).+)|<(?:p|table|h\d|li)\b")
_REDRAWN = re.compile(r"^.*(?:\r|\x08{4})\x08*")
_IMAGE = re.compile(r'"[\w+/=]{500,}(?:\\n)?"')


def read(source: Source) -> Iterator[Document]:
    from rsttools.formats.documents.markup.html_tree import as_asides, parse_html
    from rsttools.formats.documents.markup.markdown_html import as_html
    from rsttools.formats.documents.markup.markdown_leftovers import Leftover, warn_of_leftovers
    from rsttools.formats.documents.markup.page import read_page

    text = _IMAGE.sub('""', source.text(MAX_WITH_IMAGES))
    if not without_images(source, text).strip():
        return
    try:
        notebook = json_values.loads(text, nan_as_null=True, on_mending=source.warn)
        pieces = [piece for cell in notebook["cells"] for piece in _pieces(cell)]
        meta = {key: value for key, value in notebook.get("metadata", {}).items() if key in ("title", "authors")}
    except ValueError as error:
        raise source.error(f"this is no Jupyter notebook: {error}") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise source.error("its cells are not those of a notebook of format 4; save it again in Jupyter") from error
    parts: list[str] = []
    leftovers: list[Leftover] = []
    for kind, content, is_removed in pieces:
        if is_removed:
            continue
        if kind == "markdown":
            parts.append(as_html(source, content, leftovers))
        else:
            parts.append(as_asides(content) if kind == "html" else f"<pre class=code>{escape(content)}</pre>")
    warn_quoting(source, NOT_SHOWN, (content for _, content, is_removed in pieces if is_removed))
    # A line of a cell is no line of the file.
    warn_of_leftovers(source, [(None, markup) for _, markup in leftovers])
    for document in read_page(source, parse_html(source, *parts), meta):
        yield with_lines_in(document, text.replace("\\n", " "))


def _pieces(cell: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    """The cell's source and outputs, each with its kind, and whether a tag takes it out of the published page."""
    tags = {str(tag).replace("_", "-") for tag in (cell.get("metadata") or {}).get("tags") or ()}
    yield cell["cell_type"], "".join(cell["source"]), bool(tags & {"remove-cell", "remove-input"})
    for kind, content in _outputs(cell):
        yield kind, content, bool(tags & {"remove-cell", "remove-output"})


def _outputs(cell: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for stream, outputs in groupby(cell.get("outputs", []), lambda output: "text" in output and output.get("name")):
        if stream:  # It is saved in pieces, and a progress bar writes over its line.
            printed = "".join("".join(output["text"]) for output in outputs)
            yield "code", "\n".join(_REDRAWN.sub("", line.rstrip("\r\b")) for line in printed.split("\n"))
        else:
            yield from _results(outputs)


def _results(outputs: Iterator[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for output in outputs:
        data = output.get("data", {})
        if "evalue" in output:
            yield "code", f"{output.get('ename')}: {output['evalue']}"
        elif "text/markdown" in data and "text/html" not in data:  # R gives every value in both.
            yield "markdown", "".join(data["text/markdown"])
        elif _HTML_WITH_TEXT.search(html := "".join(data.get("text/html", ""))):
            yield "html", html
        elif "application/json" in data:
            yield "code", json.dumps(data["application/json"], ensure_ascii=False)
        else:
            yield "code", "".join(output.get("text") or data.get("text/latex") or data.get("text/plain", ""))
