"""The models and tokenizers of one pipeline, each opened when a document first needs it."""

import threading
from pathlib import Path

from rsttools.core.document import Document
from rsttools.core.errors import ModelError
from rsttools.model_files import shipped
from rsttools.runtime.choice import Choice, choose, default_model
from rsttools.runtime.model import Model
from rsttools.text.tokenizer import Tokenizer


class Models:
    def __init__(self, model: str | Path | None, tokenizer: str | Path | None) -> None:
        """Those that the user has named are checked at once."""
        self._lock = threading.Lock()
        self._shipped: dict[str, Model] = {}
        self._tokenizers: dict[str, Tokenizer] = {}
        self.asked_model = None if model is None else Model(model)
        self.asked_tokenizer = None if tokenizer is None else Tokenizer(shipped.tokenizer_path(tokenizer))
        self._asked = Choice(None, *(None if name is None else str(name) for name in (model, tokenizer)))
        self.asked_languages = self.asked_model.manifest.readable_languages if self.asked_model else []

    def choose(self, document: Document, language: str | None) -> Choice:
        asked = self._asked._replace(language=language)
        return choose(asked, Choice(document.language, document.model), self.asked_languages)

    def model(self, document: Document, choice: Choice) -> Model:
        model = self.asked_model or self._named_by_stream(document, choice)
        known = model.manifest.languages
        if len(known) > 1 and choice.language not in model.manifest.readable_languages:
            raise ModelError(f"this model does not know the language {choice.language!r}; it knows {', '.join(known)}")
        return model

    def _named_by_stream(self, document: Document, choice: Choice) -> Model:
        name = choice.model or default_model(str(choice.language))
        if not shipped.shipped_name(name):
            known = ", ".join(shipped.model_names())
            raise document.error(f"it asks for the model {name!r}, which is none of {known}; give --model")
        return self.shipped(name)

    def shipped(self, name: str) -> Model:
        with self._lock:
            if name not in self._shipped:
                self._shipped[name] = Model(name)
            return self._shipped[name]

    def tokenizer(self, choice: Choice) -> Tokenizer:
        if self.asked_tokenizer:
            return self.asked_tokenizer
        language = str(choice.tokenizer)
        with self._lock:
            if language not in self._tokenizers:
                self._tokenizers[language] = Tokenizer(shipped.tokenizer_file(language))
            return self._tokenizers[language]
