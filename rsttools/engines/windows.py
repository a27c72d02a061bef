"""Cutting a document into overlapping windows of one length, which batch with no padding."""

from math import ceil
from typing import NamedTuple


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
