"""Which language, model and tokenizer a document gets. The user's word comes first, then the stream's, then ours."""

from collections.abc import Sequence
from typing import NamedTuple

from rsttools.core.errors import ModelError
from rsttools.model_files import transfer_languages

DEFAULT_LANGUAGE = "en"
DEFAULT_MODELS = {"en": "en", **dict.fromkeys(["de", "es", "eu", "fa", "fr", "nl", "pt", "ru", "zh"], "multi")}
"""By language, for those that a shipped model has learnt."""
_TRANSFER_MODEL = "multi"


class Choice(NamedTuple):
    """Any part may be None, for unsaid."""

    language: str | None = None
    model: str | None = None
    tokenizer: str | None = None


def choose(asked: Choice, stream: Choice, asked_model_languages: Sequence[str] = ()) -> Choice:
    """The model stays None for a language that none is shipped for, which can still be tokenised."""
    known = asked_model_languages
    if asked.language or not known:
        language = asked.language or stream.language or DEFAULT_LANGUAGE
    else:
        language = stream.language if stream.language and len(known) > 1 else known[0]
    # A model that an earlier stage chose for another language no longer applies.
    streams_model = stream.model if stream.language in (None, language) else None
    # A treebank's code, such as en-umuc, starts with its language.
    tokenizer = asked.tokenizer or language.partition("-")[0]
    return Choice(language, asked.model or streams_model or shipped_model(language), tokenizer)


def shipped_model(language: str) -> str | None:
    return DEFAULT_MODELS.get(language, _TRANSFER_MODEL if language in transfer_languages.LANGUAGES else None)


def default_model(language: str) -> str:
    if model := shipped_model(language):
        return model
    raise ModelError(
        f"no model for the language {language!r}; give --model, {transfer_languages.code_advice(DEFAULT_MODELS)}"
    )
