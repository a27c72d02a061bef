"""Tokens for the formats that are made of them, where a document comes with none."""

from collections.abc import Callable
from dataclasses import replace

from rsttools.core.document import Document
from rsttools.formats.format import Format
from rsttools.model_files import transfer_languages
from rsttools.runtime.choices import DEFAULT_LANGUAGE, LEARNT_LANGUAGES, Choices
from rsttools.text.language import other_language


def token_adder(
    format: Format, language: str | None = None, tokenizer: str | None = None
) -> Callable[[Document], Document]:
    choices = Choices(language=language, tokenizer=tokenizer)

    def with_tokens(document: Document) -> Document:
        if document.sentences or format.name not in ("conllu", "tok", "rels") or not document.prose.strip():
            return document
        # Converting says nothing new about the language, and takes a text in any.
        read_as = replace(document, language=document.language or _shipped_language_of(document.prose))
        tokenized = choices.tokenized(choices.with_language(read_as))
        return replace(tokenized, language=document.language, scheme=document.scheme, model=document.model)

    return with_tokens


def _shipped_language_of(text: str) -> str:
    found = other_language(text, DEFAULT_LANGUAGE, LEARNT_LANGUAGES)
    return found if found and found in transfer_languages.LANGUAGES else DEFAULT_LANGUAGE
