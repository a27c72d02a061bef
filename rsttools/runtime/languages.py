"""Finding a document's language and warning when a model doesn't suit it."""

import logging
import threading
from collections.abc import Sequence

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.model_files import transfer_languages
from rsttools.model_files.manifest import Manifest
from rsttools.runtime.choice import DEFAULT_LANGUAGE, DEFAULT_MODELS, shipped_model
from rsttools.text.language import detect_language, other_language

log = logging.getLogger(__name__)

AUTO = "auto"


class LanguageCheck:
    """Gives each of its warnings once."""

    def __init__(self, asked: str | None, model_languages: Sequence[str]) -> None:
        self._asked = asked
        self._candidates = [code for code in model_languages if "-" not in code] or transfer_languages.LANGUAGES
        self._said: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def wanted(self, document: Document) -> str | None:
        """The language that the user wants for this document, if they have said."""
        if self._asked != AUTO:
            return self._asked
        return document.language or detect_language(document.prose, self._candidates, DEFAULT_MODELS)

    def evident(self, document: Document) -> str | None:
        """The language of a text that is clearly not English, where nobody has named a language or a model."""
        if self._asked or document.language or document.model:
            return None
        found = other_language(document.prose, DEFAULT_LANGUAGE, DEFAULT_MODELS)
        if found and not shipped_model(found):
            raise self.unavailable(document, found, "no shipped model knows that")
        if found:
            cause = f"its language is {found}, so it and any like it are read as that; to choose, give --lang"
            self._warn_once(("evident", found), str(document.error(cause)))
        return found

    @staticmethod
    def unavailable(document: Document, language: str, cause: object) -> DataError:
        return document.error(f"its language is {language}, but {cause}; to read it as English, give --lang en")

    def check_text(self, document: Document, language: str) -> None:
        found = other_language(document.prose, language.partition("-")[0], DEFAULT_MODELS)
        if found is None:
            return
        if not shipped_model(found):
            remedy = "no shipped model knows that language, so expect poor results; see --lang and --model"
        elif self._asked == AUTO:
            remedy = f"the model doesn't know {found}; leave out --model"
        else:
            remedy = f"give --lang {found}, or --lang auto for a mixture"
        cause = document.error(f"its language seems to be {found}, but it is read as {language}; {remedy}")
        self._warn_once(("text", found), str(cause))

    def check_model(self, manifest: Manifest, language: str, builds_trees: bool, warned_upstream: bool) -> None:
        own = manifest.language.partition("-")[0]
        if len(manifest.languages) == 1 and own != language.partition("-")[0]:
            name = "English" if own == "en" else own
            self._warn_once(("model", language), f"the model knows only {name}, so expect poor results in {language}")
        elif len(manifest.languages) > 1 and language not in manifest.languages:
            if not warned_upstream:
                transfer = f"the model learnt no {language}, so its EDUs and trees come by transfer and are unscored"
                self._warn_once(("model", language), f"{transfer}; they follow its {own} treebank")
        elif builds_trees and manifest.borrows_labels(language):
            borrowed = (
                f"the model learnt no {language} trees, so these borrow another treebank's labels and are unscored"
            )
            self._warn_once(("labels", language), borrowed)

    def _warn_once(self, topic: tuple[str, str], message: str) -> None:
        with self._lock:
            if topic not in self._said:
                self._said.add(topic)
                log.warning("%s", message)
