"""One tree as a self-contained page: fold subtrees, read a span, and slide to a summary."""

from importlib.resources import files

from rsttools.core.document import Document
from rsttools.render.pages.outline import outline, safe


def write(document: Document) -> str:
    body = f"""<header>
<h1><bdi>{safe(document.id)}</bdi></h1>
<span class="key"><span class="nucleus">nucleus</span> <span class="satellite">satellite</span></span>
<button id="fold-all">Fold all</button>
<button id="unfold-all">Unfold all</button>
<label>Summary <input id="detail" type="range" min="0"> <output id="kept"></output></label>
</header>
<main>
<p id="summary" hidden></p>
{outline(document, document.require_tree())}
</main>"""
    return page(document.id, body)


def page(title: str, body: str) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    return f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{safe(title)}</title>
<style>
{style}</style>
</head>
<body>
{body}
<aside id="reader" hidden><button id="close" aria-label="Close">×</button><h2></h2><p></p></aside>
<script>
{script}</script>
</body>
</html>
"""
