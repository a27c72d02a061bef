"""Our JSON: one document a line, with every layer. Nodes are a flat list, so depth is no trouble to any parser."""

import json
from collections import defaultdict
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.tree import SPAN, Node, parts_of
from rsttools.formats import json_values
from rsttools.formats.native.json_records import (
    BlockRecord,
    DependencyRecord,
    DocumentRecord,
    EdgeRecord,
    EduRecord,
    NodeRecord,
    SentenceRecord,
    SignalRecord,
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
        model=document.model,
        meta=json_values.writable(document.meta),
        text=document.text,
        paragraphs=document.paragraphs,
        line_starts=list(map(list, document.line_starts)) or None,
        page_starts=list(map(list, document.page_starts)) or None,
        blocks=[
            BlockRecord(
                kind=block.kind,
                start=block.start,
                end=block.end,
                lines=list(block.lines) if block.lines else None,
            )
            for block in document.blocks
        ],
        edus=_edu_records(document),
        labels=labels or None,
        nodes=sorted((node for part in parts for node in _node_records(part, ids, labels)), key=lambda node: node.id),
        dependencies=[
            DependencyRecord(head=0 if head is None else head + 1, relation=relation, multinuclear=multinuclear)
            for head, relation, multinuclear, _ in document.crossing_dependencies
        ]
        or None,
        rels_rows=document.rels_rows or None,
        secondary_edges=[
            EdgeRecord(
                source=ids[edge.source],
                target=ids[edge.target],
                relation=edge.relation,
                probability=_rounded(edge.probability),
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
            )
            for signal in document.signals
        ],
        declared_relations=[list(pair) for pair in document.declared_relations],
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
    return json.dumps(record, ensure_ascii=False, default=_present_fields) + "\n"


def _present_fields(record: object) -> dict[str, object]:
    return {key: value for key, value in vars(record).items() if value is not None or key == "parent"}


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
        )
        for (start, end), text in zip(document.edu_offsets, document.edus, strict=True)
    ]


def _node_records(tree: Node, ids: dict[tuple[int, int], int], labels: list[str]) -> Iterator[NodeRecord]:
    def thousandths(node: Node) -> list[int] | None:
        probabilities = node.label_probabilities
        return [round(1000 * probabilities.get(label, 0)) for label in labels] if probabilities else None

    yield NodeRecord(
        id=ids[tree.span], first=tree.first + 1, last=tree.last + 1, role="root", label_thousandths=thousandths(tree)
    )
    for parent in tree.walk():
        for node in parent.children:
            yield NodeRecord(
                id=ids[node.span],
                parent=ids[parent.span],
                first=node.first + 1,
                last=node.last + 1,
                role="nucleus" if node.nuclear else "satellite",
                relation=node.relation,
                probability=None if node.relation == SPAN else _rounded(parent.probability),
                label_thousandths=thousandths(node),
            )
