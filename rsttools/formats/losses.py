"""The layers of a document that a command drops, or that its output format cannot hold."""

from rsttools.core.document import HEAD, UPOS, XPOS, Document
from rsttools.core.tree import relation_nodes
from rsttools.formats.format import Format, Layer

_ANNOTATION = {
    "signals": "signals",
    "edges": "secondary edges",
    "syntax": "tags and parses",
    "dependencies": "crossing relations",
}
_OTHER_LAYERS = {"tree": "tree", "edus": "EDUs", "meta": "metadata", "blocks": "code blocks and tables"}


def lost_annotation(before: Document, after: Document, format: Format) -> set[str]:
    """What a user may well not expect to lose. A picture or a report is not meant to hold it."""
    return _lost(before, after, format, _ANNOTATION) if format.round_trips else set()


def lost_layers(before: Document, after: Document, format: Format) -> set[str]:
    """All that would be gone if `after` replaced `before`."""
    return _lost(before, after, format, _ANNOTATION | _OTHER_LAYERS)


def _lost(before: Document, after: Document, format: Format, names: dict[str, str]) -> set[str]:
    lost = set()
    for layer, name in names.items():
        if (size := _size(before, layer)) and not (
            Layer[{"dependencies": "crossing", "blocks": "meta"}.get(layer, layer).upper()] in format.holds
            and _survives(after, layer, size)
        ):
            lost.add(name)
    return lost


def _survives(after: Document, layer: str, size: int) -> bool:
    """A layer that a model was asked to make anew is not lost."""
    if layer in ("signals", "edges") and any(signal.probability for signal in after.signals):
        return bool(_size(after, layer))
    return _size(after, layer) >= size


def _size(document: Document, layer: str) -> int:
    if layer == "syntax":
        words = (word for token in document.tokens for word in token.words)
        return any(word[UPOS] != "_" or word[XPOS] != "_" or word[HEAD] != "_" for word in words)
    if layer == "tree":
        return bool(document.relations.fragments) or document.tree is not None and any(relation_nodes(document.tree))
    return {
        "signals": len(document.signals),
        "edges": len(document.secondary_edges),
        "dependencies": len(document.relations.crossing),
        "edus": bool(document.boundaries),
        "meta": len(document.meta),
        "blocks": len(document.asides),
    }[layer]
