"""Reading our JSON, whose offsets and links are all checked, since users edit it."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from rsttools.core import json_values, schema
from rsttools.core.authors import Author
from rsttools.core.blocks import nested
from rsttools.core.dependencies import with_dependencies
from rsttools.core.document import (
    FORM,
    Block,
    Boundary,
    Document,
    Offsets,
    Origin,
    Relations,
    SecondaryEdge,
    Signal,
    Token,
)
from rsttools.core.errors import DataError
from rsttools.core.tree import UNATTACHED, Dependency, Node, fault, parent_of
from rsttools.formats.documents.records import Records
from rsttools.formats.native.json_records import (
    FORMAT_VERSION,
    BlockRecord,
    DocumentRecord,
    EdgeRecord,
    EduRecord,
    SignalRecord,
    SignedRecord,
    choice_of,
)
from rsttools.formats.native.json_stream import json_texts
from rsttools.formats.other_parsers import rstfinder
from rsttools.formats.source import Line, Source
from rsttools.formats.tokens import conllu, conllu_blocks, conllu_marks, conllu_meta

FOREIGN_KEY = "key "
"""Starts the topic of the note that a key is dropped."""


def read(source: Source) -> Iterator[Document | DataError]:
    return _read(source, own_keys={"format_version"})


def read_records(source: Source) -> Iterator[Document | DataError]:
    # A record may have a `format_version` field of its own.
    return _read(source, own_keys={"format_version", "edus", "nodes"})


def _read(source: Source, own_keys: set[str]) -> Iterator[Document | DataError]:
    """A value that has `own_keys` is our JSON. Any other is a record, with a text and metadata."""
    records, count = Records(source), 0
    for count, item in enumerate(json_texts(source), 1):
        try:
            if isinstance(item, DataError):
                raise item
            value = _parsed(source, item)
            if isinstance(value, dict) and own_keys <= value.keys():
                yield _own_document(source, value, item.number)
            elif rstfinder.is_record(value):
                yield rstfinder.from_record(source, value, count, item.number)
            else:
                yield from records.read(value, item.number)
        except DataError as error:
            yield records.bad(error)
    # A filter that finds nothing writes an empty stream.
    yield from records.finish(may_be_empty=count > 0 or not source.path)


def _parsed(source: Source, item: Line) -> Any:
    number, text = item
    source.check_record(text, number)
    try:
        # Python writes a missing value in a table as NaN.
        return json_values.loads(text, nan_as_null=True, on_mending=partial(source.warn, line=number))
    except json.JSONDecodeError as error:
        cause = f"this is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise source.error(cause, number + error.lineno - 1) from None
    except ValueError as error:
        raise source.error(str(error), number) from None


def _own_document(source: Source, table: dict[str, Any], line: int) -> Document:
    version = table["format_version"]
    try:
        _require(
            isinstance(version, int | float), "its format_version is no number; if it is a record, use --from jsonl"
        )
        known = version in range(1, FORMAT_VERSION + 1)
        _require(known, f"format_version {version} is not one that this rsttools reads; upgrade it")
        for key in sorted(table.keys() - DocumentRecord.__dataclass_fields__.keys()):
            del table[key]
            source.note_once(
                FOREIGN_KEY + key, f"the key {key!r} is not ours, so it is dropped; put it in meta to keep it"
            )
        return _document(source, schema.build(DocumentRecord, table), line)
    except ValueError as error:
        raise source.error(str(error), line) from None


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _document(source: Source, record: DocumentRecord, line: int) -> Document:
    text = record.text
    document = Document(
        record.id, text, record.paragraphs, language=record.language, scheme=record.scheme, model=record.model
    )
    starts = _starts(record.line_starts), _starts(record.page_starts)
    document.origin = Origin(record.source, source.name, *starts, saved_by_editor=bool(record.saved_by_editor))
    document.blocks = _blocks(record.blocks or [], text)
    prose = document.prose
    _require(all(len(pair) == 2 for pair in record.declared_relations), "a declared relation needs a name and a type")
    document.has_sentence_breaks = record.has_sentence_breaks
    _require(all(0 < start < len(text) for start in record.paragraphs), "a paragraph starts outside the text")
    _require_cover(prose, document.paragraph_offsets, "paragraphs")
    if record.edus:
        _require_cover(prose, [(edu.start, edu.end) for edu in record.edus], "edus")
    for edu in record.edus:
        probability, author = _authorship(edu, (edu.start, edu.end))
        document.boundaries += [Boundary(edu.start, word, probability, author) for word in edu.inner_words or [0]]
    _read_sentences(source, record, document, line)
    # Version 1 has neither key, but its sentences may have GUM's comments for both.
    opening_comments = document.sentences[0].comments if document.sentences else []
    document.meta = conllu_meta.read(opening_comments) if record.meta is None else record.meta
    if record.blocks is None:
        document.blocks = conllu_blocks.read(document)

    nodes, tree = _nodes(record)
    links: list[EdgeRecord | SignalRecord] = [*record.secondary_edges, *record.signals]
    document.relations = Relations(
        tree,
        rels_rows=record.rels_rows or [],
        signals_deleted=len(links) < (record.signal_count or 0),
        declared=[(name, kind) for name, kind in record.declared_relations],
    )
    if record.dependencies:
        _require(len(record.dependencies) == len(record.edus) and not nodes, "dependencies need an entry for each EDU")
        heads = [
            Dependency(d.head - 1 if d.head else None, d.relation, d.multinuclear, None) for d in record.dependencies
        ]
        document = with_dependencies(document, heads)
    ends = [id for item in links for id in (item.source, item.target)]
    _require(all(id is None or id in nodes for id in ends), "a secondary edge or signal points at no node")
    for edge in record.secondary_edges:
        relation = " ".join(edge.relation.split())
        read_edge = SecondaryEdge(nodes[edge.source].span, nodes[edge.target].span, relation)
        probability, author = _authorship(edge, read_edge)
        document.secondary_edges.append(read_edge._replace(probability=probability, author=author))
    for signal in record.signals:
        tokens = _offsets(signal.tokens)
        _require(all(0 <= start < end <= len(text) for start, end in tokens), "a signal's token is outside the text")
        target = None if signal.target is None else nodes[signal.target].span
        read_signal = Signal(
            nodes[signal.source].span, target, signal.type, signal.subtype, tuple(tokens), signal.status
        )
        probability, author = _authorship(signal, read_signal)
        document.signals.append(read_signal._replace(probability=probability, author=author))
    if record.format_version == 1 and not links:
        conllu_marks.read_signals(document)
    return document


def _author(record: SignedRecord, item: Offsets | Node | SecondaryEdge | Signal, looks_predicted: bool) -> Author:
    """Before version 4 no author was stored, so probabilities tell."""
    if record.author is None:
        is_model = looks_predicted
    else:
        is_model = record.author == "model" and record.choice == choice_of(item)
    return Author(is_model and not record.checked_by, record.checked_by, record.comment, record.author == "disputed")


def _authorship(
    record: EduRecord | EdgeRecord | SignalRecord, item: Offsets | SecondaryEdge | Signal
) -> tuple[float | None, Author]:
    author = _author(record, item, record.probability is not None)
    return record.probability if author.is_model else None, author


def _blocks(records: list[BlockRecord], text: str) -> list[Block]:
    blocks = []
    for record in records:
        _require(0 <= record.start < record.end <= len(text), "a block is empty or outside the text")
        lines = record.lines
        _require(lines is None or len(lines) == 2 and 0 < lines[0] <= lines[1], "a block's lines are not [first, last]")
        blocks.append(
            Block(record.kind, record.start, record.end, (lines[0], lines[1]) if lines else None, record.header_rows)
        )
    _require(nested(blocks) == blocks, "the blocks do not nest, in text order with parents first")
    return blocks


def _starts(pairs: list[list[int]] | None) -> list[tuple[int, int]]:
    _require(all(len(pair) == 2 for pair in pairs or []), "the start of a line or page needs an offset and a number")
    return sorted((offset, number) for offset, number in pairs or [])


def _offsets(pairs: list[list[int]]) -> list[Offsets]:
    _require(all(len(pair) == 2 for pair in pairs), "a token needs a start and an end")
    return [(start, end) for start, end in pairs]


def _require_cover(text: str, stretches: list[Offsets], what: str) -> None:
    gaps = [(end, start) for (_, end), (start, _) in pairwise([(0, 0), *stretches, (len(text), 0)])]
    _require(
        all(end <= start and not text[end:start].strip() for end, start in gaps)
        and all(start < end and text[start:end] == text[start:end].strip() for start, end in stretches),
        f"the offsets of the {what} do not cover the text in order",
    )


def _read_sentences(source: Source, record: DocumentRecord, document: Document, line: int) -> None:
    for entry in record.sentences:
        lines = [*entry.comments, *entry.rows]
        _require(not any("\n" in text or "\r" in text for text in lines), "a CoNLL-U line has a line break in it")
        sentences = conllu.parse_sentences(source, [Line(line, text) for text in lines])
        _require(len(sentences) == 1 and len(sentences[0].tokens) == len(entry.tokens), "rows and tokens disagree")
        sentence, offsets = sentences[0], _offsets(entry.tokens)
        for row, (start, end) in zip(conllu.spelling_rows(sentence), offsets, strict=True):
            _require(
                row[FORM].split() == record.text[start:end].split(), f"the token {row[FORM]!r} is not in its place"
            )
        sentence.tokens = [Token(*place, token.words) for place, token in zip(offsets, sentence.tokens, strict=True)]
        document.sentences.append(sentence)
    if record.sentences:
        tokens = document.tokens
        _require_cover(document.prose, [(token.start, token.end) for token in tokens], "tokens")
        words = {(token.start, index) for token in tokens for index in range(len(token.words))}
        _require(all(boundary[:2] in words for boundary in document.boundaries), "an EDU starts inside a token")


def _nodes(record: DocumentRecord) -> tuple[dict[int, Node], Node | None]:
    """The nodes by id, and the tree. A forest has a root for each of its parts."""
    nodes: dict[int, Node] = {}
    roots: list[Node] = []
    for entry in sorted(record.nodes, key=lambda entry: (entry.first, -entry.last)):
        _require(entry.id not in nodes, f"two nodes have the id {entry.id}")
        node = Node(entry.first - 1, entry.last - 1, nuclear=entry.role != "satellite", grouped=bool(entry.grouped))
        if shares := entry.label_thousandths:
            labels = record.labels or []
            _require(len(shares) == len(labels) and min(shares) >= 0, f"node {entry.id} needs a share for each label")
            node.label_probabilities = {label: n / 1000 for label, n in zip(labels, shares, strict=True) if n}
        if roots and node.first <= roots[-1].last:
            _require(entry.parent in nodes, f"node {entry.id} has no parent that spans it")
            node.relation = " ".join((entry.relation or "").split())
            _require(node.relation, f"node {entry.id} has no relation")
            parent = nodes[entry.parent or 0]
            parent.children.append(node)
            if entry.probability is not None:
                parent.probability = entry.probability
        else:
            follows = node.first == (roots[-1].last + 1 if roots else 0)
            _require(entry.parent is None and node.nuclear and follows, "no root node spans all the EDUs")
            roots.append(node)
        nodes[entry.id] = node
    for id, node in nodes.items():
        _require(len(node.children) != 1, f"node {id} has one child")
        _require(not fault(node), f"node {id} {fault(node)}")
    for entry in record.nodes:
        node = nodes[entry.id]
        likely = node.label_probabilities
        node.author = _author(entry, node, node.label in likely if likely else node.probability is not None)
        if not node.author.is_model:
            node.probability = node.label_probabilities = None
    _require(not roots or roots[-1].last == len(record.edus) - 1 >= 0, "no root node spans all the EDUs")
    if len(roots) < 2:
        return nodes, roots[0] if roots else None
    for root in roots:
        root.relation = UNATTACHED
    return nodes, parent_of(roots)
