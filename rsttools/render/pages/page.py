"""One tree as a self-contained page: fold subtrees, read a span, and slide to a summary."""

from rsttools.core.document import Document
from rsttools.render.pages.outline import outline, page, safe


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
