"""An excerpt's id says where it is from, in every format: `report_4-9` is EDUs 4 to 9 of `report`."""

import re

from rsttools.core.document import Document
from rsttools.core.tree import Span

EXCERPT_ID = re.compile(r"(.+)_([1-9][0-9]{0,8})-([1-9][0-9]{0,8})", re.DOTALL)


def excerpt_id(document: Document, span: Span) -> str:
    return f"{document.id}_{span[0] + 1}-{span[1] + 1}"


def excerpt_origin(document: Document) -> tuple[str, int] | None:
    """The id of the document that this is an excerpt of, and the number there of its first EDU, from 0."""
    found = EXCERPT_ID.fullmatch(document.id)
    if not found or not 1 < len(document.edu_offsets) == int(found[3]) + 1 - int(found[2]):
        return None
    id, first, last = found[1], int(found[2]) - 1, int(found[3])
    while (outer := EXCERPT_ID.fullmatch(id)) and last <= int(outer[3]) + 1 - int(outer[2]):
        id, first, last = outer[1], first + int(outer[2]) - 1, last + int(outer[2]) - 1
    return id, first


class Repeats:
    """Matches nest, so several excerpts may hold one relation or one EDU of their source."""

    def __init__(self) -> None:
        self._seen: set[tuple[object, ...]] = set()

    def is_new(self, origin: tuple[str, int] | None, span: Span, *what: object) -> bool:
        """`what` tells apart the things at one span."""
        if origin is None:
            return True
        key = origin[0], origin[1] + span[0], origin[1] + span[1], *what
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
