"""Running whichever stages a document lacks, with models that load on first use."""

import logging
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from rsttools.core.analysis import Request, Search
from rsttools.core.document import Boundary, Document
from rsttools.core.errors import ConfigError, ModelError
from rsttools.runtime import shipped
from rsttools.runtime.hardware import AUTOMATIC, Hardware
from rsttools.runtime.manifest import Manifest
from rsttools.runtime.model import Model
from rsttools.runtime.serving.transport import Message
from rsttools.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)

MAX_CHARACTERS = 5_000_000
"""Memory grows with a document's length. This is half as long again as War and Peace."""

Units = Literal["edu", "sentence"]


class Pipeline:
    """What is not chosen here comes from each document, and then from the defaults for its language."""

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        language: str | None = None,
        tokenizer: str | Path | None = None,
        hardware: Hardware = AUTOMATIC,
        output: int | None = None,
    ) -> None:
        """`output` is for `rst-seg`: the descriptor that it writes to, whose reader may run the model for it."""
        self._output = output
        self._language = language
        self._hardware = hardware
        self.at_once = hardware.documents_at_once
        """How many threads should call this to keep every core busy."""
        self._lock = threading.Lock()
        self._unscored: set[str] = set()
        self._models: dict[str, Model] = {}
        self._tokenizers: dict[str, Tokenizer] = {}
        self._chosen_model = Model(model, hardware, output) if model is not None else None
        self._chosen_tokenizer = Tokenizer(shipped.tokenizer_path(tokenizer)) if tokenizer is not None else None

    def tokenize(self, document: Document | str) -> Document:
        """Add tokens if there are none, and tags and parses if a chosen tokenizer can."""
        return self._tokenized(self._admitted(document))

    def segment(self, document: Document | str) -> Document:
        """Replace any EDUs with the model's."""
        document = self._admitted(document)
        model = self._model(document)
        if not model.settings.segments:
            raise ModelError("this model is a parser alone, and cannot segment", str(model.folder))
        return self._segment_with(model, document)

    def parse(self, document: Document | str, *, beam: int | None = None, units: Units = "edu") -> Document:
        """Build a binary tree over the document's own EDUs, the model's if it has none, or its sentences."""
        if beam is not None and beam < 1 or units not in ("edu", "sentence"):
            raise ConfigError("beam must be at least 1, and units 'edu' or 'sentence'")
        document = self._admitted(document)
        model = self._model(document)
        if not model.settings.parses:
            raise ModelError("this model is a segmenter alone, and cannot parse", str(model.folder))
        if units == "sentence":
            document = self._tokenized(document.with_boundaries([]))
            document = document.with_boundaries([Boundary(start) for start in self._sentence_starts(document)])
        elif document.boundaries:
            document = self._tokenized(document)
        else:
            segmenter = (
                model if model.settings.segments else self._shipped(shipped.default_model(self._language_of(document)))
            )
            document = self._segment_with(segmenter, document)
        self._note_if_unscored(model.manifest, self._language_of(document))
        own = model.settings.parser
        search = Search("beam", beam) if beam else Search(own.decoder, own.beam)
        tree = model.analyse(document, Request("parser", search)).tree
        return replace(document.with_tree(tree), model=model.shipped_name)

    def answer_writer(self, request: Message) -> Any:
        """For `rst-parse`. With no model chosen, it goes on with whichever shipped one the stream names."""
        model = self._chosen_model or self._shipped_at(request["model"]["folder"])
        return model.answer_writer(request)

    def _shipped_at(self, folder: str) -> Model:
        if Path(folder).name not in shipped.model_names():
            raise ModelError("this is no shipped model", folder)
        return self._shipped(Path(folder).name)

    def _tokenized(self, document: Document) -> Document:
        if document.sentences and not self._chosen_tokenizer:
            return document
        return self._tokenizer(document).annotate(document)

    def _note_if_unscored(self, manifest: Manifest, language: str) -> None:
        with self._lock:
            if manifest.borrows_labels(language) and language not in self._unscored:
                self._unscored.add(language)
                log.warning(
                    "the model learnt no %s trees, so these borrow another treebank's labels and are unscored", language
                )

    def _segment_with(self, model: Model, document: Document) -> Document:
        tokenized = self._tokenized(document.with_boundaries([]))
        found = model.analyse(tokenized, Request("segmenter")).boundaries
        segmented = tokenized.with_boundaries(tokenized.at_token_starts(found))
        if segmented.boundaries != found and not document.sentences:
            # A boundary may cut one of our tokens, but never one of the user's.
            segmented = self._tokenized(document.with_boundaries(found))
        return replace(segmented, model=model.shipped_name)

    def _sentence_starts(self, document: Document) -> list[int]:
        if document.has_sentence_breaks:
            return [sentence.tokens[0].start for sentence in document.sentences]
        split = self._tokenizer(document).annotate(replace(document, sentences=[]))
        found = {sentence.tokens[0].start for sentence in split.sentences}
        return [token.start for token in document.tokens if token.start in found]

    def _admitted(self, document: Document | str) -> Document:
        if isinstance(document, str):
            document = Document("text", document)
        if not document.text.strip():
            raise document.error("it has no text")
        if len(document.text) > MAX_CHARACTERS:
            raise document.error(
                f"it has {len(document.text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it into several"
            )
        language = self._language_of(document)
        # A model that an earlier stage chose for another language no longer applies.
        return replace(
            document, language=language, model=document.model if document.language in (None, language) else None
        )

    def _language_of(self, document: Document) -> str:
        known = self._chosen_model.manifest.languages if self._chosen_model else []
        if self._language or not known:
            return self._language or document.language or shipped.DEFAULT_LANGUAGE
        return document.language if document.language and len(known) > 1 else known[0]

    def _model(self, document: Document) -> Model:
        model = self._named_model(document)
        known = model.manifest.languages
        if len(known) > 1 and document.language not in known:
            raise ModelError(
                f"this model does not know the language {document.language!r}; it knows {', '.join(known)}"
            )
        return model

    def _named_model(self, document: Document) -> Model:
        if self._chosen_model:
            return self._chosen_model
        if document.model and document.model not in shipped.model_names():
            known = ", ".join(shipped.model_names())
            raise document.error(f"it asks for the model {document.model!r}, which is none of {known}; give --model")
        return self._shipped(document.model or shipped.default_model(self._language_of(document)))

    def _shipped(self, name: str) -> Model:
        with self._lock:
            if name not in self._models:
                self._models[name] = Model(name, self._hardware, self._output)
            return self._models[name]

    def _tokenizer(self, document: Document) -> Tokenizer:
        if self._chosen_tokenizer:
            return self._chosen_tokenizer
        language = self._language_of(document)
        if language not in self._tokenizers:
            self._tokenizers[language] = Tokenizer(shipped.tokenizer_file(language))
        return self._tokenizers[language]
