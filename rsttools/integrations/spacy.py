"""A spaCy component, `rsttools`, which puts EDUs and the tree on a `Doc`.

`doc._.edus` and `doc.spans["edus"]` are spans, `doc._.rst_tree` is the root node, and `doc._.rst` is our document.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import StringIO
from itertools import tee
from weakref import WeakKeyDictionary

from rsttools import api
from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Document, Sentence, Token
from rsttools.core.errors import needing

with needing("spacy", "the spaCy component"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span

# As JSON, it survives `Doc.to_bytes` and `nlp.pipe(n_process=…)`.
_STORED = "rsttools"
_documents: WeakKeyDictionary[Doc, Document | None] = WeakKeyDictionary()


def _document(doc: Doc) -> Document | None:
    if doc not in _documents and _STORED in doc.user_data:
        document = next(api.read(StringIO(doc.user_data[_STORED]), "json"))
        # A Doc that was made of a span has its parent's data.
        _documents[doc] = document if document.text == doc.text else None
    return _documents.get(doc)


def _edus(doc: Doc, document: Document | None) -> list[Span]:
    """By characters, since a later component may merge or split tokens."""
    if document is None:
        return list(doc.spans.get("edus", []))
    spans = (doc.char_span(start, end, "EDU", alignment_mode="expand") for start, end in document.edu_offsets)
    return [span for span in spans if span is not None]


Doc.set_extension("rst", getter=_document, force=True)
Doc.set_extension("rst_tree", getter=lambda doc: doc._.rst and doc._.rst.tree, force=True)
Doc.set_extension("edus", getter=lambda doc: _edus(doc, _document(doc)), force=True)


class RstComponent:
    def __init__(self, model: str | None, language: str | None) -> None:
        self._pipeline = api.load(model, language=language)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        waiting, read = tee(docs)
        for doc, parsed in zip(waiting, self._pipeline.parse_many(map(_with_own_tokens, read)), strict=True):
            doc.spans["edus"] = _edus(doc, parsed)
            _documents.pop(doc, None)
            if parsed.tree:
                doc.user_data[_STORED] = api.write(parsed, format="json")
            yield doc


def _with_own_tokens(doc: Doc) -> Document:
    """So that no EDU starts inside one of spaCy's."""
    has_sentences = doc.has_annotation("SENT_START")
    sentences = []
    for span in doc.sents if has_sentences else [doc[:]]:
        words = [token for token in span if not token.is_space]
        rows = [[str(number), token.text, *"_" * 8] for number, token in enumerate(words, 1)]
        tokens = [Token(word.idx, word.idx + len(word), [row]) for word, row in zip(words, rows, strict=True)]
        sentences += [Sentence([], rows, tokens)] if tokens else []
    return replace(with_typed_lists(Document("text", doc.text)), sentences=sentences, has_sentence_breaks=has_sentences)


@Language.factory("rsttools", default_config={"model": None, "language": None})
def make_component(nlp: Language, name: str, model: str | None, language: str | None) -> RstComponent:
    return RstComponent(model, language)
