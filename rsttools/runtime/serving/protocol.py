"""What a filter and the server say: a line of JSON each way, and blank lines while the server works.

The server does only the network's part. Reading, tokenising and writing stay in the filter, so its output is the same.
"""

import os
import tempfile
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from rsttools.core.document import Boundary, Document, Sentence, Token
from rsttools.core.tree import Node, Split, from_splits
from rsttools.runtime.manifest import Manifest

SOCKET_VARIABLE = "RSTTOOLS_SOCKET"
HEARTBEAT_SECONDS = 0.5
PATIENCE_SECONDS = 10
"""Either side gives up on the other after this much silence."""


def socket_path() -> Path | None:
    """None where there are no Unix sockets, or the variable is set to nothing."""
    if os.name != "posix" or os.environ.get(SOCKET_VARIABLE) == "":
        return None
    folder = Path(os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir())
    return Path(os.environ.get(SOCKET_VARIABLE) or folder / f"rsttools-{os.getuid()}.sock")


@cache
def code_identity() -> str:
    """A server that has outlived an upgrade may have the same version number and other code."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def model_identity(manifest: Manifest) -> str:
    return sha256(repr(manifest).encode()).hexdigest()


def pack_document(document: Document) -> dict[str, Any]:
    return {
        "text": document.text,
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
    return [Boundary(*boundary) for boundary in packed]


def pack_tree(tree: Node) -> list[Any]:
    inner = (node for node in tree.walk() if node.children)
    return [(*node.span, node.children[0].last, node.nuclearity, node.label, node.probability) for node in inner]


def unpack_tree(packed: list[Any]) -> Node:
    return from_splits(len(packed) + 1, {(first, last): Split(*split) for first, last, *split in packed})
