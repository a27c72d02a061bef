"""Cutting a document into overlapping windows of one length, and joining their vectors again."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Any, NamedTuple

from rsttools.core.progress_bar import with_progress_bar
from rsttools.engines.engine import Spread
from rsttools.engines.subwords import SubwordTokenizer

# A longer document's vectors are most of a run's memory, and are kept in fp16.
_MOST_SUBWORDS_IN_FP32 = 2**17

Row = list[int]
"""The subword ids of a window, between the encoder's special ones."""


class Window(NamedTuple):
    start: int
    end: int
    keep_start: int
    keep_end: int
    """Each subword is kept from the one window in which it is furthest from an edge."""


def plan_windows(length: int, limit: int, context: int) -> list[Window]:
    """The fewest windows of at most `limit` subwords (0: any number) that give each subword `context` each side."""
    if not limit or length <= limit:
        return [Window(0, length, 0, length)]
    count = ceil((length - 2 * context) / (limit - 2 * context))
    size = ceil((length - 2 * context) / count) + 2 * context
    starts = [index * (length - size) // (count - 1) for index in range(count)]
    cuts = [0, *((start + size + following) // 2 for start, following in zip(starts, starts[1:], strict=False)), length]
    return [Window(start, start + size, cuts[index], cuts[index + 1]) for index, start in enumerate(starts)]


def window_rows(tokenizer: SubwordTokenizer, ids: list[int]) -> list[tuple[Window, Row]]:
    windows = plan_windows(len(ids), tokenizer.settings.window, tokenizer.settings.context)
    return [(window, tokenizer.prefix + ids[window.start : window.end] + tokenizer.suffix) for window in windows]


def encode_in_windows(
    tokenizer: SubwordTokenizer,
    documents: Sequence[list[int]],
    empty: Callable[[int, str], Any],
    batches: Callable[[list[int]], Iterable[Sequence[int]]],
    encode: Callable[[list[Row]], Iterable[Any]],
    spread: Spread,
) -> list[Any]:
    """Each document's vectors, in an array that `empty` makes from a length and the name of a type.

    `batches` groups the rows, by their lengths, and `encode` gives the vectors of each row of a batch.
    """
    vectors = [empty(len(ids), "float32" if len(ids) <= _MOST_SUBWORDS_IN_FP32 else "float16") for ids in documents]
    windows = [
        (own, *pair) for own, ids in zip(vectors, documents, strict=True) for pair in window_rows(tokenizer, ids)
    ]

    def encode_batch(indexes: Sequence[int]) -> None:
        batch = [windows[index] for index in indexes]
        for (own, window, _), hidden in zip(batch, encode([row for *_, row in batch]), strict=True):
            shift = len(tokenizer.prefix) - window.start
            own[window.keep_start : window.keep_end] = hidden[window.keep_start + shift : window.keep_end + shift]

    spread(encode_batch, with_progress_bar(list(batches([len(row) for *_, row in windows])), "encoding", "batches"))
    return vectors
