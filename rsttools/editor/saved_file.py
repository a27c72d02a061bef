"""One document's file, and the history of its edits.

The history is a journal in `.rst-edit/` beside the file: a heading, and then a line for each edit, undo and redo, with
the file's digest after it. A line is on disk before the file changes. So a line that never took effect is
the last, and is known by its digest, as is a history that another program's change has made useless.
"""

import base64
import json
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from rsttools.core.errors import RstError
from rsttools.core.files import replacing

HISTORY_FOLDER = ".rst-edit"
_BETWEEN_RECORDS = "}, {"


class ChangedElsewhere(RstError):
    def __init__(self) -> None:
        super().__init__(
            "Another tab or program has changed this document, so your last edit was not made. "
            "It is shown as it is now."
        )


def digest(content: bytes | None) -> str:
    return "" if content is None else sha256(content).hexdigest()[:24]


def _records(content: bytes) -> list[str]:
    return content.decode("latin-1").split(_BETWEEN_RECORDS)


def _difference(before: bytes, after: bytes) -> str:
    """The JSON records that differ, as a list of [index, old records, new records], compressed."""
    old, new = _records(before), _records(after)
    pairs = list(enumerate(zip(old, new, strict=False)))
    if len(old) == len(new):
        hunks = [(index, [was], [now]) for index, (was, now) in pairs if was != now]
    else:
        start = next((index for index, (was, now) in pairs if was != now), len(pairs))
        ends = enumerate(zip(reversed(old[start:]), reversed(new[start:]), strict=False))
        kept = next((count for count, (was, now) in ends if was != now), len(pairs) - start)
        hunks = [(start, old[start : len(old) - kept], new[start : len(new) - kept])]
    return base64.b64encode(zlib.compress(json.dumps(hunks).encode(), 1)).decode()


def _patched(content: bytes, difference: str, backwards: bool) -> bytes:
    records = _records(content)
    for index, old, new in json.loads(zlib.decompress(base64.b64decode(difference))):
        removed, added = (new, old) if backwards else (old, new)
        records[index : index + len(removed)] = added
    return _BETWEEN_RECORDS.join(records).encode("latin-1")


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _write_through(stream: IO[bytes], content: bytes) -> None:
    stream.write(content)
    stream.flush()
    os.fsync(stream.fileno())


class SavedFile:
    """The file as it was when it was read or last saved. Saving raises ChangedElsewhere if it no longer is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._journal = path.parent / HISTORY_FOLDER / f"{path.name}.history"
        self.content = _read(path)
        self.version = digest(self.content)
        self.made_from: dict[str, str] = {}
        """What the first version was made from, if the editor made it."""
        self.done: list[str] = []
        self.undone: list[str] = []
        journal = _read(self._journal) or b""
        self._seen_size, self._valid_size = len(journal), 0
        with suppress(ValueError, LookupError, TypeError):
            self._replay(journal.split(b"\n")[:-1])
        if not self._valid_size:
            self.done, self.undone = [], []

    def _replay(self, lines: list[bytes]) -> None:
        entries = list(map(json.loads, lines))
        if entries[-1]["after"] != self.version:
            del entries[-1], lines[-1]
        if entries[-1]["after"] == self.version:
            for entry in entries[1:]:
                self._note(entry)
            self.made_from = entries[0]["made_from"]
            self._valid_size = sum(len(line) + 1 for line in lines)

    def _note(self, entry: dict[str, Any]) -> None:
        if entry["step"] == "edit":
            self.done.append(entry["difference"])
            self.undone.clear()
        elif entry["step"] == "undo":
            self.undone.append(self.done.pop())
        else:
            self.done.append(self.undone.pop())

    @property
    def is_as_begun(self) -> bool:
        """Whether nothing shows that it was changed since the editor made it. With no journal, nothing can."""
        return not self._seen_size or bool(self.made_from) and not (self.done or self.undone)

    def is_current(self) -> bool:
        journal_size = self._journal.stat().st_size if self._journal.exists() else 0
        return journal_size == self._seen_size and _read(self.path) == self.content

    def begin(self, content: bytes, made_from: dict[str, str]) -> None:
        """Save a first version, which has no history."""
        self._save(content, [{"made_from": made_from, "after": digest(content)}], 0)
        self.made_from, self.done, self.undone = made_from, [], []

    def edit(self, content: bytes) -> None:
        self._step(content, step="edit", difference=_difference(self.content or b"", content))

    def undo(self) -> None:
        self._step(_patched(self.content or b"", self.done[-1], backwards=True), step="undo")

    def redo(self) -> None:
        self._step(_patched(self.content or b"", self.undone[-1], backwards=False), step="redo")

    def _step(self, content: bytes, **entry: str) -> None:
        heading: list[dict[str, Any]] = [] if self._valid_size else [{"made_from": {}, "after": self.version}]
        self._save(content, [*heading, {**entry, "after": digest(content)}], self._valid_size)
        self._note(entry)

    def _save(self, content: bytes, entries: list[dict[str, Any]], keep: int) -> None:
        lines = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
        with self._locked_journal() as journal:
            if not self.is_current():
                raise ChangedElsewhere
            journal.truncate(keep)
            _write_through(journal, lines)
            with replacing(self.path) as temporary, temporary.open("wb") as stream:
                _write_through(stream, content)
                # Other programs take no lock, so look again at the last moment.
                if _read(self.path) != self.content:
                    raise ChangedElsewhere
            _sync_folder(self.path.parent)
        self.content, self.version = content, digest(content)
        self._seen_size = self._valid_size = keep + len(lines)

    @contextmanager
    def _locked_journal(self) -> Iterator[IO[bytes]]:
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        # It quotes the text, so it is no more readable than the file.
        mode = self.path.stat().st_mode & 0o666 | 0o600 if self.path.exists() else 0o666
        with open(self._journal, "ab", opener=lambda path, flags: os.open(path, flags, mode)) as journal:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(journal, fcntl.LOCK_EX)
            yield journal


def _sync_folder(folder: Path) -> None:
    """So that the new file's name survives a power cut. Some systems cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
