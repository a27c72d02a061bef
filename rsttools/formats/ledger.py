"""The hidden record of what `-o` wrote, which tells our own untouched output from a person's work.

Each output has a record file of its own, so shards that run at once never write the same one.
"""

import json
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import write_atomically

log = logging.getLogger(__name__)

_FOLDER = ".rsttools"
_NO_SOURCE = "stdin"


class Origin(NamedTuple):
    """What an output was made from."""

    sources: list[str]
    """Resolved paths."""
    input: str
    recipe: str
    """A digest of the command, its options and its models."""

    def has_source_of(self, other: "Origin") -> bool:
        return self.input == other.input or not set(self.sources).isdisjoint(other.sources)


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def origin_of(document: Document, recipe: str) -> Origin:
    """A model's probabilities, which differ a little between machines, are no part of the input."""
    nodes = [(node.span, node.nuclear, node.relation) for node in document.tree.walk()] if document.tree else []
    words = [word[:-1] for token in document.tokens for word in token.words]
    layers = [b[:2] for b in document.boundaries], nodes, document.signals, document.secondary_edges, words
    content = document.text, document.paragraphs, document.blocks, document.meta, document.relations.crossing
    return Origin(
        resolved([document.source, document.origin.read_from]), digest(content, layers, document.language), recipe
    )


def resolved(names: Iterable[str | None]) -> list[str]:
    # A pipe, as from `<(command)`, has another name on each run.
    files = {os.path.realpath(name) for name in names if name and name not in ("-", _NO_SOURCE) and "\0" not in name}
    return sorted(file for file in files if not file.startswith(("/dev/", "/proc/"))) or [_NO_SOURCE]


def has_records(folder: Path) -> bool:
    return (folder / _FOLDER).is_dir()


def sources_of(path: Path) -> set[str]:
    return {source for origin in _read_record(path).values() for source in origin.sources}


def _record_path(path: Path) -> Path:
    return path.parent / _FOLDER / f"{path.name}.record"


def _read_record(path: Path) -> dict[str, Origin]:
    """By the checksum of what was written, the latest first."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {key: Origin(**origin) for key, origin in json.loads(_record_path(path).read_bytes()).items()}
    return {}


class OutputFile:
    """A file that a run means to write, and what is there now."""

    def __init__(self, path: Path, origin: Origin) -> None:
        self.path, self.origin = path, origin

    def _look(self) -> tuple[str | None, dict[str, Origin]]:
        checksum = sha256(self.path.read_bytes()).hexdigest() if self.path.is_file() else None
        return checksum, _read_record(self.path) if checksum else {}

    def state(self) -> str:
        """`current` is our result of this input and recipe, and `corrected` a person's changes to one of this input."""
        checksum, record = self._look()
        if not record:
            return "unknown" if checksum else "absent"
        if made_from := record.get(str(checksum)):
            return "current" if made_from[1:] == self.origin[1:] else "stale"
        return "corrected" if next(iter(record.values())).input == self.origin.input else "stale"

    def is_corrected(self) -> bool:
        """And so stays, with a note."""
        if is_corrected := self.state() == "corrected":
            log.info("%s: this file has been corrected, and its input has not changed, so it stays", self.path)
        return is_corrected

    def save(self, content: bytes, force: bool) -> None:
        if force or not self.is_corrected():
            self.write(content, force)

    def write(self, content: bytes, force: bool = False) -> None:
        """Raises DataError, and leaves the file, if it holds what may be someone's work."""
        checksum, record = self._look()
        new = sha256(content).hexdigest()
        if checksum not in (None, new) and not force and (objection := self._objection(str(checksum), record)):
            raise DataError(f"this file {objection}, so it stays; to replace it, give --force", str(self.path))
        # The record comes first, and knows both contents, so a kill between the two writes loses nothing.
        entries = {new: self.origin} | {key: record[key] for key in record if key == checksum != new}
        if entries != record:
            write_atomically(_record_path(self.path), json.dumps({key: entries[key]._asdict() for key in entries}))
        if checksum != new:
            write_atomically(self.path, content)

    def _objection(self, checksum: str, record: dict[str, Origin]) -> str | None:
        if not record:
            return "is not one that we have a record of writing"
        made_from = record.get(checksum) or next(iter(record.values()))
        if not made_from.has_source_of(self.origin):
            return f"was made from another source, {made_from.sources[0]}"
        return None if checksum in record else "has been corrected, and its input has changed since"
