"""Any tree, with any text."""

from hypothesis import strategies as st

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Node, parent_of

_SYNTAX = [
    "_!",
    "!_",
    ")",
    "(",
    "_!)",
    "<P>",
    "#",
    "&",
    "<",
    "]]>",
    "\\",
    "-LRB-",
    "-LRB",
    "|",
    "_",
    '"',
    "\t",
    " ",
    "\ufeff",
]
texts = st.lists(st.text(max_size=4) | st.sampled_from(_SYNTAX), min_size=1, max_size=5).map("".join).filter(str.strip)
relations = st.sampled_from(["reason", "list", "Same-Unit", "a b", "x_m", "50%|y:z;", "причина", "<&>", "ROOT", "e(n)"])


@st.composite
def documents(draw, texts=texts):
    edus = draw(st.lists(texts, min_size=1, max_size=8))
    nodes = [Node(index, index) for index in range(len(edus))]
    while len(nodes) > 1:
        start = draw(st.integers(0, len(nodes) - 2))
        children = nodes[start : start + draw(st.integers(2, 4))]
        nucleus = draw(st.none() | st.sampled_from(range(len(children))))
        shared = draw(relations)
        for index, child in enumerate(children):
            child.nuclear = nucleus in (None, index)
            child.relation = shared if nucleus is None else SPAN if child.nuclear else draw(relations)
        nodes[start : start + len(children)] = [parent_of(children)]
    return Document.from_edus("doc", edus).with_tree(nodes[0])
