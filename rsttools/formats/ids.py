"""No two documents of a run have one id."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from rsttools.core.document import Document
from rsttools.core.excerpt_ids import excerpt_origin

log = logging.getLogger(__name__)


def distinct_ids(ids: list[str], names: list[str]) -> list[str]:
    """Where two ids are the same, more of the path tells them apart; then the extension; and then a number."""
    ids = list(ids)
    while len(set(ids)) < len(ids):
        namesakes = defaultdict(list)
        for index, id in enumerate(ids):
            namesakes[id].append(index)
        for id, indexes in namesakes.items():
            if len(indexes) > 1:
                paths = [Path(os.path.abspath(names[index])) for index in indexes]
                for index, longer in zip(indexes, _longer_ids(id, paths), strict=True):
                    ids[index] = longer
    return ids


def _longer_ids(id: str, paths: list[Path]) -> list[str]:
    depth, stem = id.count("/") + 1, id.rpartition("/")[2]
    if len({path.parts[:-depth] for path in paths}) > 1:
        return ["/".join([*path.parts[1:-1][-depth:], stem]) for path in paths]
    if len({path.name for path in paths}) > 1:
        return [id.removesuffix(stem) + path.name for path in paths]
    return [id, *(f"{id}-{copy}" for copy in range(2, len(paths) + 1))]


class UniqueIds:
    """For ids that are stored in the files, and so are known only as those are read."""

    def __init__(self, file_ids: Iterable[str]) -> None:
        self._stems = Counter(id.rpartition("/")[2] for id in file_ids)
        self._copies: Counter[str] = Counter()
        self._excerpts: set[tuple[str, str | None]] = set()

    def forget(self) -> None:
        self._copies.clear()

    def reserve(self, id: str) -> None:
        self._copies[id] += 1

    def claim(self, document: Document, file_id: str) -> str:
        """Files of one name are told apart by their folders, as if they stored no id. Other copies get a number."""
        stem = id = document.id
        if self._stems[id.rpartition("/")[2]] > 1 and file_id.endswith(f"/{id}"):
            stem = id = file_id
        if excerpt_origin(document):
            # A match that two searches found is still one match.
            if (id, document.source) in self._excerpts:
                return id
            self._excerpts.add((id, document.source))
        while id in self._copies:
            self._copies[stem] += 1
            id = f"{stem}-{self._copies[stem]}"
        self.reserve(id)
        if id != stem:
            log.warning("%s", document.error(f"an earlier document has this id, so this one is {id}"))
        return id
