"""The errors that users see, each as one line: `file:line: cause and remedy`."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def one_line(message: str) -> str:
    """With line breaks and terminal controls escaped, since a message may quote the user's text."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in message)


def listed(names: Collection[str], most: int = 5) -> str:
    """For a message: the first few, and how many more."""
    more = f", and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more


class RstError(Exception):
    """A fault in the user's data, model or config, as opposed to a bug."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        if self.source is None:
            return one_line(self.cause)
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return one_line(f"{place}: {self.cause}")


class DataError(RstError):
    """One document cannot be read, processed or written. Others still can."""


class ModelError(RstError):
    """A model, tokenizer or device cannot be used."""


class ConfigError(RstError):
    """A training config or an argument is wrong."""


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of what only one of setup.py's extras installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"{purpose} needs the {extra} extra; in rsttools' folder, run pip install '.[{extra}]'"
        ) from error


def unforeseen(error: Exception) -> str:
    """As the cause of one document's failure, when no check has caught its fault."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for it; split it into several"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"it is damaged, or of a kind that we cannot handle ({type(error).__name__}: {str(error)[:200]})"


def raised(result: T | Exception) -> T:
    """A result that has waited for its turn, or the error that waited in its place."""
    if isinstance(result, Exception):
        raise result
    return result
