"""Writing `.rs3` and `.rs4` as rstWeb and RSTTool expect them."""

from collections import Counter, defaultdict

from lxml import etree

from rsttools.core.document import Document
from rsttools.core.signals import SIGNAL_TYPES
from rsttools.core.tree import SPAN, Node, Span, parts_of, with_one_nuclear_role
from rsttools.formats.word_numbers import WordNumbers

# rstWeb cannot draw a link of a type for which the header declares no relation.
_DEFAULT_RELATIONS = {"rst": "elaboration", "multinuc": "joint"}


def write(document: Document) -> str:
    return _serialized(document, "rs3")


def write_rs4(document: Document) -> str:
    return _serialized(document, "rs4")


def _serialized(document: Document, format: str) -> str:
    """EDUs with no tree are written as loose segments, ready for an annotator."""
    if document.tree or document.relations.fault:
        parts = parts_of(with_one_nuclear_role(document.require_tree()))
    else:
        parts = document.relations.fragments or [Node(edu, edu) for edu in range(len(document.require_edus()))]
    nodes = [node for part in parts for node in part.walk()]
    ids = {(edu, edu): str(edu + 1) for edu in range(len(document.edu_offsets))}
    for node in nodes:
        ids.setdefault(node.span, str(len(ids) + 1))
    root = etree.Element("rst")
    header, body = etree.SubElement(root, "header"), etree.SubElement(root, "body")
    try:
        declared = _declare_relations(header, document, nodes, with_edges=format == "rs4")
        words = WordNumbers(document) if format == "rs4" and document.signals else None
        _add_nodes(body, words.edus() if words else document.edus, nodes, ids, declared)
        if format == "rs4":
            _add_edges_and_signals(header, body, document, ids)
    except ValueError as error:
        raise document.error(f"{format} cannot hold a control character, as XML forbids them; use --to json") from error
    etree.indent(root, "\t")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(root, encoding="unicode") + "\n"


def _declare_relations(
    header: etree._Element, document: Document, nodes: list[Node], with_edges: bool
) -> set[tuple[str, str]]:
    used = set()
    for node in nodes:
        if node.multinuclear and not node.is_filler:
            used |= {(child.relation, "multinuc") for child in node.children}
        used |= {(child.relation, "rst") for child in node.children if not child.nuclear}
    names = {name for name, _ in used}
    if SPAN in names:
        raise document.error("rs3 cannot hold a relation named 'span' that is not a lone nucleus's; use --to json")
    declared = used | {(name, kind) for name, kind in document.relations.declared if kind or name not in names}
    declared |= set(document.relations.model_inventory)
    declared -= {(name, "") for name, _ in document.relations.model_inventory}
    if with_edges:
        names = {name for name, _ in declared}
        declared |= {(edge.relation, "rst") for edge in document.secondary_edges if edge.relation not in names}
    for kind, name in _DEFAULT_RELATIONS.items():
        if all(kind != other for _, other in declared):
            declared = declared - {(name, "")} | {(name, kind)}
    relations = etree.SubElement(header, "relations")
    for name, kind in sorted(declared):
        etree.SubElement(relations, "rel", {"name": name, "type": kind} if kind else {"name": name})
    return declared


def _add_nodes(
    body: etree._Element, edus: list[str], nodes: list[Node], ids: dict[Span, str], declared: set[tuple[str, str]]
) -> None:
    links: dict[Span, dict[str, str]] = defaultdict(dict)
    wrappers: list[dict[str, str]] = []
    for node in nodes:
        if node.is_filler:
            links |= {child.span: {"parent": ids[node.span], "relname": SPAN} for child in node.children}
        elif node.multinuclear:
            links |= {child.span: {"parent": ids[node.span], "relname": child.relation} for child in node.children}
        elif node.children:
            nucleus = next(child for child in node.children if child.nuclear)
            satellites = [child for child in node.children if not child.nuclear]
            links[nucleus.span] = {"parent": ids[node.span], "relname": SPAN}
            target = ids[nucleus.span]
            # Pointing straight at a multinuclear group, a name that is also multinuclear would join it.
            if nucleus.multinuclear and any((child.relation, "multinuc") in declared for child in satellites):
                target = str(len(ids) + len(wrappers) + 1)
                wrappers.append({"id": target, "type": "span", **links[nucleus.span]})
                links[nucleus.span] = {"parent": target, "relname": SPAN}
            links |= {child.span: {"parent": target, "relname": child.relation} for child in satellites}

    for edu, text in enumerate(edus):
        etree.SubElement(body, "segment", {"id": ids[edu, edu], **links[edu, edu]}).text = text
    for node in nodes:
        if node.children:
            kind = "multinuc" if node.multinuclear and not node.is_filler else "span"
            etree.SubElement(body, "group", {"id": ids[node.span], "type": kind, **links[node.span]})
    for attributes in wrappers:
        etree.SubElement(body, "group", attributes)


def _add_edges_and_signals(
    header: etree._Element, body: etree._Element, document: Document, ids: dict[Span, str]
) -> None:
    # rstWeb lets an annotator add only the kinds that the header lists.
    subtypes = defaultdict(set, {name: set(kinds.split()) for name, kinds in SIGNAL_TYPES.items()})
    for signal in document.signals:
        subtypes[signal.type].add(signal.subtype)
    types = etree.SubElement(header, "sigtypes")
    for name in sorted(subtypes):
        etree.SubElement(types, "sig", type=name, subtypes=";".join(sorted(subtypes[name])))

    edges, signals = etree.SubElement(body, "secedges"), etree.SubElement(body, "signals")
    uses: Counter[str] = Counter()
    for edge in document.secondary_edges:
        source, target = ids[edge.source], ids[edge.target]
        uses[id := f"{source}-{target}"] += 1
        id += f"-{uses[id]}" if uses[id] > 1 else ""
        etree.SubElement(edges, "secedge", id=id, source=source, target=target, relname=edge.relation)
    words = WordNumbers(document)
    for signal in document.signals:
        owner = ids[signal.source] + (f"-{ids[signal.target]}" if signal.target else "")
        tokens = ",".join(map(str, words.numbers(signal)))
        element = etree.SubElement(
            signals, "signal", source=owner, type=signal.type, subtype=signal.subtype, tokens=tokens
        )
        if signal.status is not None:
            element.set("status", signal.status)
