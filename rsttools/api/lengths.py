"""How a chunk's length is counted: in words, in characters, or in an embedder's tokens."""

from collections.abc import Callable
from pathlib import Path

from rsttools.core.errors import ConfigError
from rsttools.query.chunking.chunks import DEFAULT_MAX_WORDS, Sizes
from rsttools.query.edu_places import count_words


def chunk_sizes(
    max_words: int | None = None,
    max_characters: int | None = None,
    max_tokens: int | None = None,
    tokens_of: str | Path | None = None,
    overlap: int = 0,
    parent_size: int | None = None,
    length: Callable[[str], int] | None = None,
) -> Sizes:
    """Every limit holds. The overlap and the parent's size are in the unit of the first: tokens, characters, words."""
    if max_tokens is not None and tokens_of is None and length is None:
        raise ConfigError("a limit in tokens needs a tokenizer: give --tokens-of NAME")
    if tokens_of is not None and (max_tokens is None or length):
        raise ConfigError("a tokenizer counts for --max-tokens, so give that too, and no other length")
    if tokens_of is not None:
        from rsttools.model_files.token_counts import token_counter

        length = token_counter(str(tokens_of))
    limits = [(max_tokens, length or len), (max_characters, len), (max_words, count_words)]
    (limit, unit), *others = [(most, unit) for most, unit in limits if most is not None] or [
        (DEFAULT_MAX_WORDS, count_words)
    ]
    return Sizes(limit, length or unit, overlap, parent_size, tuple(Sizes(*other) for other in others))
