"""Our JSON: one document a line, with every layer. Nodes are a flat list, so depth is no trouble to any parser."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rsttools.core import json_values
from rsttools.core.authors import Author
from rsttools.core.document import Document, Offsets, SecondaryEdge, Signal
from rsttools.core.tree import SPAN, Node, parts_of
from rsttools.formats.native.json_records import (
    BlockRecord,
    DependencyRecord,
    DocumentRecord,
    EdgeRecord,
    EduRecord,
    NodeRecord,
    SentenceRecord,
    SignalRecord,
    SignedRecord,
    choice_of,
)


def write(document: Document) -> str:
    parts = parts_of(document.tree) if document.tree else []
    nodes = [node for part in parts for node in part.walk()]
    ids = {node.span: id for id, node in enumerate(nodes, 1)}
    labels = sorted({label for node in nodes for label in node.label_probabilities or ()})
    record = DocumentRecord(
        id=document.id,
        source=document.source,
        language=document.language,
        scheme=document.scheme,
        model=document.model,
        saved_by_editor=document.origin.saved_by_editor or None,
        meta=json_values.writable(document.meta),
        text=document.text,
        paragraphs=document.paragraphs,
        line_starts=list(map(list, document.origin.line_starts)) or None,
        page_starts=list(map(list, document.origin.page_starts)) or None,
        blocks=[
            BlockRecord(
                kind=block.kind,
                start=block.start,
                end=block.end,
                lines=list(block.lines) if block.lines else None,
                header_rows=block.header_rows,
            )
            for block in document.blocks
        ],
        edus=_edu_records(document),
        labels=labels or None,
        nodes=sorted((node for part in parts for node in _node_records(part, ids, labels)), key=lambda node: node.id),
        dependencies=[
            DependencyRecord(head=0 if head is None else head + 1, relation=relation, multinuclear=multinuclear)
            for head, relation, multinuclear, _ in document.relations.crossing
        ]
        or None,
        rels_rows=document.relations.rels_rows or None,
        secondary_edges=[
            EdgeRecord(
                source=ids[edge.source],
                target=ids[edge.target],
                relation=edge.relation,
                probability=_rounded(edge.probability),
                **_signature(edge.author, edge),
            )
            for edge in document.secondary_edges
        ],
        signals=[
            SignalRecord(
                source=ids[signal.source],
                target=ids[signal.target] if signal.target else None,
                type=signal.type,
                subtype=signal.subtype,
                tokens=[list(token) for token in signal.tokens],
                status=signal.status,
                probability=_rounded(signal.probability),
                **_signature(signal.author, signal),
            )
            for signal in document.signals
        ],
        signal_count=_signal_count(document) or None,
        declared_relations=[list(pair) for pair in document.relations.declared],
        has_sentence_breaks=document.has_sentence_breaks,
        sentences=[
            SentenceRecord(
                comments=sentence.comments,
                rows=["\t".join(row) for row in sentence.rows],
                tokens=[[token.start, token.end] for token in sentence.tokens],
            )
            for sentence in document.sentences
        ],
    )
    return json.dumps(record, ensure_ascii=False, check_circular=False, default=_present_fields) + "\n"


def _present_fields(record: object) -> dict[str, object]:
    fields = {key: value for key, value in vars(record).items() if value is not None or key == "parent"}
    # Whose work it is comes last.
    for key in SignedRecord.__annotations__:
        if key in fields:
            fields[key] = fields.pop(key)
    return fields


def _signature(author: Author, item: Offsets | Node | SecondaryEdge | Signal) -> dict[str, Any]:
    if author.is_model:
        return {"author": "model", "choice": choice_of(item), "comment": author.comment}
    kind = "disputed" if author.is_disputed else "person"
    return {"author": kind, "checked_by": author.checked_by, "comment": author.comment}


def _signal_count(document: Document) -> int:
    count = len(document.signals) + len(document.secondary_edges)
    return count + 1 if document.relations.signals_deleted else count


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)


def _edu_records(document: Document) -> list[EduRecord]:
    at = defaultdict(list)
    for boundary in document.boundaries:
        at[boundary.offset].append(boundary)
    return [
        EduRecord(
            start=start,
            end=end,
            text=text,
            probability=_rounded(at[start][0].probability),
            inner_words=[boundary.word for boundary in at[start]] if at[start][-1].word else None,
            **_signature(at[start][0].author, (start, end)),
        )
        for (start, end), text in zip(document.edu_offsets, document.edus, strict=True)
    ]


def _node_records(tree: Node, ids: dict[tuple[int, int], int], labels: list[str]) -> Iterator[NodeRecord]:
    parents = {child.span: node for node in tree.walk() for child in node.children}
    for node in tree.walk():
        notes = {"checked_by": node.author.checked_by, "comment": node.author.comment}
        signature = _signature(node.author, node) if node.children else notes
        record = NodeRecord(id=ids[node.span], first=node.first + 1, last=node.last + 1, role="root", **signature)
        record.grouped = node.grouped or None
        if shares := node.label_probabilities:
            record.label_thousandths = [round(1000 * shares[label]) if label in shares else 0 for label in labels]
        if parent := parents.get(node.span):
            record.parent, record.relation = ids[parent.span], node.relation
            record.role = "nucleus" if node.nuclear else "satellite"
            record.probability = None if node.relation == SPAN else _rounded(parent.probability)
        yield record
