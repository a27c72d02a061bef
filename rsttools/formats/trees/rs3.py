"""Reading `.rs3` (RSTTool, rstWeb) and `.rs4` (eRST)."""

import re
from collections.abc import Iterator

from lxml import etree

from rsttools.core.document import Document, Relations, SecondaryEdge, Signal
from rsttools.core.errors import listed
from rsttools.core.tree import SPAN, Node, forest_of
from rsttools.formats.source import MAX_TEXT, Source
from rsttools.formats.trees.rs3_graph import ADDED_SPAN_GROUP, FINISHING_ADVICE, Element, Graph
from rsttools.formats.word_numbers import WordNumbers

_END_OF_DOCUMENT = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|(?P<end></rst\s*>)", re.DOTALL)


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    if root is None:
        return
    _require_rs3(source, root)
    declared = declarations_in(root)
    graph = Graph(source, [_element(source, node) for node in root.iter("segment", "group")], declared)
    document = Document.from_edus(source.id, [segment.text for segment in graph.segments])
    document.relations = Relations(graph.tree, graph.fragments, declared=declared)
    _read_edges_and_signals(source, root, graph, document)
    _warn_of_repairs(source, graph)
    yield document


def declarations_in(root: etree._Element) -> list[tuple[str, str]]:
    return list(dict.fromkeys((_get(rel, "name"), _get(rel, "type")) for rel in root.iter("rel")))


def _warn_of_repairs(source: Source, graph: Graph) -> None:
    is_half_built = source.keep_structure and (graph.loose_roots or graph.gaps)
    expected = (ADDED_SPAN_GROUP,) if is_half_built else ()
    repairs = [f"{repair} (node {listed(ids)})" for repair, ids in graph.repairs.items() if repair not in expected]
    notes = [f"repaired: {'; '.join(repairs)}"] if repairs else []
    if graph.undeclared:
        notes.append(f"the header does not declare {', '.join(sorted(graph.undeclared))}")
    if graph.loose_roots and not source.keep_structure:
        notes.append(f"it is a forest of {len(graph.loose_roots)} unattached parts; {FINISHING_ADVICE}")
    if notes:
        source.warn("; ".join(notes))


def _without_trailing_text(source: Source, content: bytes) -> bytes:
    end = next((found.end() for found in _END_OF_DOCUMENT.finditer(content) if found["end"]), len(content))
    trailing = _END_OF_DOCUMENT.sub(b"", content[end:]).strip()
    line = content.count(b"\n", 0, len(content) - len(content[end:].lstrip())) + 1
    if re.search(rb"<(?:rst|segment)[\s>]", trailing):
        raise source.error("there are more segments after </rst>; an .rs3 file holds one document", line)
    if trailing:
        source.warn("ignored the text after </rst>", line)
    return content[:end]


def parse_xml(source: Source) -> etree._Element | None:
    """The root element, or None for a blank file."""
    # Unless the user names an encoding, XML's own declaration does.
    content = source.text().encode() if source.encoding else source.content(MAX_TEXT)
    content = _without_trailing_text(source, content).lstrip()
    if not content.removeprefix(b"\xef\xbb\xbf").strip():
        return None
    parser = etree.XMLParser(
        encoding="utf-8" if source.encoding else None,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if re.search(r"encoding|UTF-8", error.msg, re.IGNORECASE):
            raise source.encoding_error(error.lineno) from error
        cause = " ".join(re.sub(r", line \d+, column \d+$", "", error.msg).split())
        advice = "; write & in text as &amp;" if "ntity" in cause else ""
        raise source.error(f"this is not well-formed XML: {cause}{advice}", error.lineno) from error
    declarations = root.getroottree().docinfo.internalDTD
    if next(root.iter(etree.Entity), None) is not None or declarations is not None and declarations.entities():
        raise source.error("it uses XML entities of its own, which are never expanded; write their text out")
    return root


def _require_rs3(source: Source, root: etree._Element) -> None:
    if root.tag != "rst":
        raise source.error(f"this is no .rs3 file: its root element is <{root.tag!s}>, not <rst>", root.sourceline)
    for body in root.iter("body"):
        for node in [body, *body.iter("group", "segment")]:
            if (node.tail or "").strip() or node.tag != "segment" and (node.text or "").strip():
                raise source.error("there is text outside any <segment>, which would be lost", node.sourceline)


def _get(node: etree._Element, attribute: str) -> str:
    return " ".join(node.get(attribute, "").split())


def _element(source: Source, node: etree._Element) -> Element:
    if not _get(node, "id"):
        raise source.error(f"the <{node.tag!s}> has no id", node.sourceline)
    is_segment = node.tag == "segment"
    if is_segment and node.find(".//segment") is not None:
        raise source.error(f"segment {_get(node, 'id')} has another inside it", node.sourceline)
    kind = "segment" if is_segment else "multinuc" if _get(node, "type") == "multinuc" else "span"
    text = "".join(node.itertext()) if is_segment else ""
    relation = _get(node, "relname") or SPAN
    return Element(_get(node, "id"), kind, _get(node, "parent") or None, relation, text, node.sourceline)


def _read_edges_and_signals(source: Source, root: etree._Element, graph: Graph, document: Document) -> None:
    if graph.fragments:
        return
    if not document.tree and root.find(".//secedge") is not None:
        # Secondary edges may be all that links the EDUs yet.
        document.tree = forest_of([Node(edu, edu) for edu in range(len(graph.segments))])
    spans = {node.span for node in document.tree.walk()} if document.tree else set()
    edges = {}
    for node in root.iter("secedge"):
        start, end = (graph.own_spans.get(_get(node, end)) for end in ("source", "target"))
        if start in spans and end in spans and start and end:
            edges[_get(node, "id")] = SecondaryEdge(start, end, _get(node, "relname"))
            document.secondary_edges.append(edges[_get(node, "id")])
        else:
            graph.repairs["dropped a secondary edge that points at nothing"].append(_get(node, "id"))

    signals = list(root.iter("signal"))
    words = WordNumbers(document) if signals else None
    for node in signals:
        owner = _get(node, "source")
        try:
            assert words
            tokens = words.offsets(_get(node, "tokens"))
        except ValueError as error:
            cause = f"the signal's tokens {_get(node, 'tokens')!r} are not words of the text"
            raise source.error(cause, node.sourceline) from error
        if owner in edges:
            start, end = edges[owner].source, edges[owner].target
        elif graph.tree and owner in graph.full_spans:
            holds_relation = graph.elements[owner].relation != SPAN
            start, end = (graph.full_spans if holds_relation else graph.own_spans)[owner], None
        else:
            graph.repairs["dropped a signal that points at nothing"].append(owner)
            continue
        document.signals.append(
            Signal(start, end, _get(node, "type"), _get(node, "subtype"), tokens, node.get("status"))
        )
