"""Which language, scheme, model and tokenizer a document gets, and warnings where they don't suit it.

The user's word comes first, then that of an earlier filter, which the document carries, and then our default.
"""

import logging
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from rsttools.core.blocks import with_typed_lists
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError, ModelError
from rsttools.core.schemes import GUM_SCHEME
from rsttools.model_files import shipped, transfer_languages
from rsttools.runtime.model import Model
from rsttools.text.language import detect_language, other_language
from rsttools.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)

SchemeOption = Literal["native", "gum"]
AUTO = "auto"
DEFAULT_LANGUAGE = "en"
LEARNT_LANGUAGES = ("en", "de", "es", "eu", "fa", "fr", "nl", "pt", "ru", "zh")

shipped_model = cache(Model)


def default_model(language: str) -> Model:
    if language not in transfer_languages.LANGUAGES:
        advice = transfer_languages.code_advice(LEARNT_LANGUAGES)
        raise ModelError(f"no model for the language {language!r}; give --model, {advice}")
    return shipped_model("en" if language == "en" else "multi")


def _named_by_stream(document: Document) -> Model | None:
    name, known = document.model and shipped.successor(document.model), shipped.model_names()
    if name and name not in known:
        raise document.error(f"it asks for the model {name!r}, which is none of {', '.join(known)}; give --model")
    return shipped_model(name) if name else None


@cache
def _shipped_tokenizer(language: str) -> Tokenizer:
    return Tokenizer(shipped.tokenizer_file(language))


def unreadable(document: Document, language: str, cause: str) -> DataError:
    return document.error(f"its language is {language}, but {cause}; to read it as English, give --lang en")


class Choices:
    """A model or a tokenizer that the user has named is checked at once. Others are opened on first use."""

    def __init__(
        self,
        model: str | Path | None = None,
        language: str | None = None,
        scheme: SchemeOption | None = None,
        tokenizer: str | Path | None = None,
    ) -> None:
        if scheme not in (None, *get_args(SchemeOption)):
            raise ConfigError("scheme must be 'native' or 'gum'")
        self.language, self.scheme = language, scheme
        self.model = None if model is None else Model(model)
        if scheme == GUM_SCHEME and self.model and not self.model.knows_gum:
            raise ModelError("this model has not learnt GUM's labels; leave out --scheme", str(self.model.folder))
        self.unavailable: dict[str, str] = {}
        """For a language that we detected, why its model failed to load. It is not tried again."""
        self._own_tokenizer = None if tokenizer is None else Tokenizer(shipped.tokenizer_path(tokenizer))
        self._warned_of: set[object] = set()
        self._warning = threading.Lock()

    def is_left_to_us(self, document: Document) -> bool:
        """Whether nobody has said anything that implies the document's language."""
        return not (self.language or self.model or self._own_tokenizer or document.language or document.model)

    def with_language(self, document: Document) -> Document:
        """The model and the scheme that an earlier filter chose stay only if they still apply."""
        language = self._language_of(document)
        if document.language not in (None, language):
            document = replace(document, model=None, scheme=None)
        elif self.model and self.model.shipped_name != document.model:
            document = replace(document, model=None)
        return replace(with_typed_lists(document), language=language)

    def _language_of(self, document: Document) -> str:
        if self.is_left_to_us(document):
            return self._evident_language(document)
        readable = self.model.manifest.readable_languages if self.model else []
        asked = self.language
        if asked == AUTO:
            candidates = [code for code in readable if "-" not in code] or transfer_languages.LANGUAGES
            asked = document.language or detect_language(document.prose, candidates, LEARNT_LANGUAGES)
        if len(readable) == 1:
            return asked or readable[0]
        return asked or document.language or (self.model.manifest.language if self.model else DEFAULT_LANGUAGE)

    def _evident_language(self, document: Document) -> str:
        found = other_language(document.prose, DEFAULT_LANGUAGE, LEARNT_LANGUAGES)
        if found is None:
            return DEFAULT_LANGUAGE
        if found not in transfer_languages.LANGUAGES:
            raise unreadable(document, found, "no shipped model knows that")
        note = f"its language is {found}, so it and other texts in {found} use the model multi; --lang overrides this"
        self.warn_once(("detected", found), document.error(note))
        return found

    def model_for(self, document: Document) -> Model:
        """The document has its language."""
        language = str(document.language)
        model = self.model or _named_by_stream(document) or default_model(language)
        learnt = model.manifest.languages
        if len(learnt) > 1 and language not in model.manifest.readable_languages:
            cause = f"this model does not know the language {language!r}; it knows {', '.join(learnt)}"
            raise ModelError(cause) if language == self.language else document.error(cause)
        # A document that names its model has been through these checks in an earlier filter.
        if not document.model:
            self._check_model(model, language)
            self._check_text(document, language)
        return model

    def with_scheme(self, document: Document, model: Model) -> Document:
        """Naming the scheme that the model is to follow."""
        if (self.scheme or document.scheme) == GUM_SCHEME and model.knows_gum:
            return replace(document, scheme=GUM_SCHEME)
        return replace(document, scheme=model.native_scheme(str(document.language)))

    def tokenized(self, document: Document) -> Document:
        """With tokens if it has none, and tags and parses if the user's own tokenizer can add them."""
        if document.sentences and not self._own_tokenizer:
            return document
        tokenizer = self._own_tokenizer or _shipped_tokenizer(str(document.language))
        return tokenizer.annotate(document)

    def _check_model(self, model: Model, language: str) -> None:
        learnt, own = model.manifest.languages, model.main_treebank.partition("-")[0]
        if len(learnt) == 1 and own != language.partition("-")[0]:
            name = "English" if own == "en" else own
            self.warn_once(("model", language), f"the model knows only {name}, so expect poor results in {language}")
        elif len(learnt) > 1 and language not in learnt:
            transfer = f"the model learnt no {language}, so its EDUs and trees come by transfer and are unscored"
            self.warn_once(("model", language), f"{transfer}; they follow its {own} treebank")

    def check_labels(self, model: Model, language: str) -> None:
        if language in model.manifest.languages and model.manifest.borrows_labels(language):
            borrowed = f"the model learnt no {language} trees, so these borrow another treebank's labels"
            self.warn_once(("labels", language), f"{borrowed} and are unscored")

    def check_segmenter(self, document: Document, model: Model) -> None:
        """A model that was given by its path does not travel down a pipe."""
        if not (self.model or document.model) and any(boundary.probability for boundary in document.boundaries):
            cause = f"its EDUs come from a model that it does not name, so {model.shipped_name} parses it"
            self.warn_once("segmenter", document.error(f"{cause}; to use another, give --model"))

    def _check_text(self, document: Document, language: str) -> None:
        found = other_language(document.prose, language.partition("-")[0], LEARNT_LANGUAGES)
        if found is None:
            return
        if found not in transfer_languages.LANGUAGES:
            remedy = "no shipped model knows that language, so expect poor results; see --lang and --model"
        elif self.language == AUTO:
            remedy = f"the model doesn't know {found}; leave out --model"
        else:
            remedy = f"give --lang {found}, or --lang auto for a mixture"
        cause = f"its language seems to be {found}, but it is read as {language}; {remedy}"
        self.warn_once(("text", found), document.error(cause))

    def warn_once(self, topic: object, message: object) -> None:
        with self._warning:
            if topic not in self._warned_of:
                self._warned_of.add(topic)
                log.warning("%s", message)
