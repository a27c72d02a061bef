"""What a filter asks of the process that holds the model, and what comes back.

That process only runs the network. Reading, tokenising and writing stay in the filter, so its output is the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from rsttools.core.analysis import Alternative, Analysis, Question, Request, Search
from rsttools.core.authors import MODEL, Author
from rsttools.core.document import Boundary, Document, SecondaryEdge, Sentence, Signal, Token
from rsttools.core.tree import Node, Split, binarize, from_splits
from rsttools.model_files.manifest import Manifest
from rsttools.runtime.hardware import Hardware
from rsttools.serving.transport import Message


@cache
def code_identity() -> str:
    """A server that has outlived an upgrade may have the same version number and other code."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def model_identity(manifest: Manifest) -> str:
    return sha256(repr(manifest).encode()).hexdigest()


def describe_model(folder: Path, manifest: Manifest, hardware: Hardware) -> Message:
    """Everything that a result depends on, besides the code and the document."""
    encoder = Path(str(manifest.settings.get("encoder", {}).get("name")))
    return {
        "folder": str(folder.resolve()),
        "identity": model_identity(manifest),
        # In another working folder, a relative path would name another encoder.
        "relative_encoder": str(encoder.resolve()) if encoder.is_dir() and not encoder.is_absolute() else None,
        "device": hardware.device,
        "precision": hardware.precision,
    }


def pack_questions(questions: Sequence[Question]) -> list[Message]:
    return [
        {
            "document": pack_document(document),
            "tree": pack_tree(binarize(document.require_tree())) if request.head == "signals" else None,
            "request": vars(request),
        }
        for document, request in questions
    ]


def unpack_question(packed: Message) -> Question:
    asked = packed["request"]
    request = Request(**asked | {"search": Search(*asked["search"]), "subtrees": tuple(map(tuple, asked["subtrees"]))})
    document = unpack_document(packed["document"])
    document.tree = None if packed["tree"] is None else unpack_tree(packed["tree"])
    return Question(document, request)


def pack_analysis(analysis: Analysis) -> Message:
    return vars(analysis) | {"tree": analysis.tree and pack_tree(analysis.tree)}


def unpack_analysis(packed: Message) -> Analysis:
    return Analysis(
        unpack_boundaries(packed["boundaries"]),
        unpack_boundaries(packed["rejected_boundaries"]),
        None if packed["tree"] is None else unpack_tree(packed["tree"]),
        [Alternative(tuple(span), kind, tuple(split), label) for span, kind, split, label in packed["alternatives"]],
        [
            Signal(
                tuple(source), target and tuple(target), kind, subtype, tuple(map(tuple, tokens)), status, chance, MODEL
            )
            for source, target, kind, subtype, tokens, status, chance, _ in packed["signals"]
        ],
        [
            SecondaryEdge(tuple(source), tuple(target), label, chance, MODEL)
            for source, target, label, chance, _ in packed["secondary_edges"]
        ],
    )


def pack_document(document: Document) -> dict[str, Any]:
    return {
        "text": document.prose,
        "language": document.language,
        "paragraphs": document.paragraphs,
        "sentences": [sentence.tokens for sentence in document.sentences],
        "has_sentence_breaks": document.has_sentence_breaks,
        "boundaries": document.boundaries,
    }


def unpack_document(packed: dict[str, Any]) -> Document:
    document = Document("served", **packed)
    return replace(
        document,
        sentences=[Sentence([], [], [Token(*token) for token in tokens]) for tokens in packed["sentences"]],
        boundaries=unpack_boundaries(packed["boundaries"]),
    )


def unpack_boundaries(packed: list[Any]) -> list[Boundary]:
    return [Boundary(offset, word, probability, Author(*author)) for offset, word, probability, author in packed]


def pack_tree(tree: Node) -> list[Any]:
    inner = (node for node in tree.walk() if node.children)
    return [
        (*node.span, node.children[0].last, node.nuclearity, node.label, node.probability, node.label_probabilities)
        for node in inner
    ]


def unpack_tree(packed: list[Any]) -> Node:
    return from_splits(len(packed) + 1, {(first, last): Split(*split) for first, last, *split in packed})
