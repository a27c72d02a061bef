"""What a command or a format drops from a document."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from itertools import accumulate

from rsttools.core.authors import Author
from rsttools.core.document import HEAD, UPOS, XPOS, Document
from rsttools.core.signals import words_of
from rsttools.core.tree import binarize
from rsttools.formats.format import Format, Layer

# What writers make anew: declarations, headers, escapes, the numbers of nodes, and the words of their own syntax.
_REWRITTEN = re.compile(
    r'<\?xml.*?\?>|^#\s*newdoc.*|&#?\w+;|\b(?:id|parent|source|target)="[^"]*"'
    r"|\b(?:rst|rel|relname|name|type|span|multinuc|group|segment|relations|header|Nucleus|Satellite|rel2par)\b",
    re.MULTILINE,
)
_WORD_OR_COMMENT = re.compile(r"[A-Za-z]+|<!--|^#", re.MULTILINE)


def lost_annotation(before: Document, after: Document, format: Format) -> set[str]:
    """What a user may well not expect to lose. A picture or a report is not meant to hold it."""

    def sizes(document: Document) -> list[int]:
        words = (word for token in document.tokens for word in token.words)
        has_syntax = any(word[UPOS] != "_" or word[XPOS] != "_" or word[HEAD] != "_" for word in words)
        return [len(document.signals), len(document.secondary_edges), len(document.relations.crossing), has_syntax]

    layers = {
        Layer.SIGNALS: "signals",
        Layer.EDGES: "secondary edges",
        Layer.CROSSING: "crossing relations",
        Layer.SYNTAX: "tags and parses",
    }
    if not format.round_trips:
        return set()
    # Signals that a model was asked to find anew are not lost.
    is_remade = any(signal.author.is_model for signal in after.signals)
    lost = set()
    for (layer, name), old, new in zip(layers.items(), sizes(before), sizes(after), strict=True):
        least = 1 if is_remade and layer in Layer.SIGNALS | Layer.EDGES else old
        if old and (layer not in format.holds or new < least):
            lost.add(name)
    return lost


def lost_work(before: Document, after: Document, drafts: Collection[str]) -> list[str]:
    """What would be gone if `after` replaced `before`: of the text, and of a person's work.

    In the layers that `drafts` names, the model's work counts too.
    """
    old, new = _contents(before, drafts), _contents(after, drafts)
    return [name for name in old if Counter(old[name]) - Counter(new[name])]


def _contents(document: Document, drafts: Collection[str]) -> dict[str, Iterable[Hashable]]:
    """Each layer as items that any format and any spacing of the text give alike."""
    relations, prose = document.relations, document.prose

    def counts(layer: str, author: Author) -> bool:
        return layer in drafts or not author.is_model or author.comment is not None

    def starts(stretches: list[tuple[int, int]]) -> list[int]:
        return list(accumulate((len("".join(prose[start:end].split())) for start, end in stretches), initial=0))

    at = starts(document.edu_offsets)
    authors = {boundary.offset: boundary.author for boundary in document.boundaries}
    nodes = [node for part in relations.fragments or filter(None, [relations.tree]) for node in binarize(part).walk()]
    words = (word for token in document.tokens for word in token.words)
    return {
        "text": ["".join(document.text.split())],
        "paragraphs": starts(document.paragraph_offsets)[1:-1],
        "headings, lists and tables": [block.kind for block in document.blocks],
        "metadata": list(document.meta),
        "tags and parses": [tags for word in words if set(tags := (word[UPOS], word[XPOS], word[HEAD])) != {"_"}],
        "EDUs": [(at[n], at[n + 1], author[1:]) for n, author in enumerate(authors.values()) if counts("EDUs", author)],
        "tree": [
            *((at[node.first], at[node.last + 1]) for node in nodes if node.grouped),
            *((at[node.first], node.author.comment) for node in nodes if node.author.comment),
            *(
                (at[node.first], at[node.last + 1], node.nuclearity, node.label, node.author.checked_by)
                for node in nodes
                if node.children and not node.is_filler and counts("relations", node.author)
            ),
            *(link[:3] for link in relations.crossing),
            *(["marks that give no tree"] if relations.fault else []),
        ],
        "signals": [
            *(
                (at[signal.source[0]], signal.type, signal.subtype, "".join(words_of(signal, document).split()))
                for signal in document.signals
                if counts("signals", signal.author)
            ),
            *(["deletions"] if relations.signals_deleted else []),
        ],
        "secondary edges": [
            (at[edge.source[0]], at[edge.target[0]], edge.relation)
            for edge in document.secondary_edges
            if counts("signals", edge.author)
        ],
    }


def dropped_words(content: str, rewritten: str) -> list[str]:
    """The words of a file that are gone once it has been read and written again, as a comment's or a column's are."""
    old, new = (Counter(_WORD_OR_COMMENT.findall(_REWRITTEN.sub(" ", text))) for text in (content, rewritten))
    return list(old - new)
