"""Tokens for the formats that are made of them, where a document comes with none."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from rsttools.core.document import Document
from rsttools.formats.format import Format
from rsttools.runtime.choice import DEFAULT_LANGUAGE, DEFAULT_MODELS, shipped_model
from rsttools.text.language import other_language

if TYPE_CHECKING:
    from rsttools.runtime.stages import Stages


class TokenAdder:
    def __init__(self, format: Format, language: str | None = None, tokenizer: str | None = None) -> None:
        self._format, self._language, self._tokenizer = format, language, tokenizer

    @cached_property
    def _stages(self) -> "Stages":
        from rsttools.runtime.models import Models
        from rsttools.runtime.stages import Stages

        return Stages(Models(None, self._tokenizer), self._language)

    def __call__(self, document: Document) -> Document:
        if document.sentences or self._format.name not in ("conllu", "tok", "rels"):
            return document
        # Converting says nothing new about the language, and takes a text in any.
        language = document.language or _shipped_language_of(document.prose)
        return replace(self._stages.tokenize(replace(document, language=language)), language=document.language)


def _shipped_language_of(text: str) -> str:
    found = other_language(text, DEFAULT_LANGUAGE, DEFAULT_MODELS)
    return found if found and shipped_model(found) else DEFAULT_LANGUAGE
