"""The files of an output folder: what each is named, and when it may be replaced."""

import io
import logging
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.core.files import file_identity, replacing
from rsttools.formats.catalog import FORMATS
from rsttools.formats.detect import format_by_name, is_original_name
from rsttools.formats.ledger import NO_FILE, REPORT, Entry, Record, content_digest, layout_digest, text_digest
from rsttools.formats.reading import read_back

log = logging.getLogger(__name__)

_UNSAFE_IN_NAMES = re.compile(r'^[.\s-]|^~(?=\$)|[/\\:*?"<>|\x00-\x1f\x7f]')
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 200, 600


class FileNames:
    """Gives each document a file of its own in a folder. An id with slashes gets subfolders."""

    def __init__(self, folder: Path, extension: str) -> None:
        self.folder, self.extension = folder, extension
        self._copies: Counter[str] = Counter()
        self._subfolders: set[str] = set()

    def claim(self, id: str) -> Path:
        stem = name = self._stem(id)
        while self._is_taken(name):
            self._copies[_folded(stem)] = number = max(self._copies[_folded(stem)], 1) + 1
            name = f"{stem}-{number}"
        self._copies[_folded(name)] += 1
        self._subfolders.update(_folders_of(name))
        if name != stem:
            log.warning("two documents would be named %s; the later is %s.%s", stem, name, self.extension)
        return self.folder / f"{name}.{self.extension}"

    def unclaimed(self, id: str) -> Path | None:
        """The file that `claim` would give, if no other document has a claim to it."""
        stem = self._stem(id)
        return None if self._is_taken(stem) else self.folder / f"{stem}.{self.extension}"

    def _stem(self, id: str) -> str:
        parts, suffix = id.split("/"), f".{self.extension}"
        stem = "/".join(map(_safe_name, parts))
        lies_in_a_file = any(up.endswith(suffix) and self._copies[up.removesuffix(suffix)] for up in _folders_of(stem))
        is_path = all(part.strip(".") for part in parts) and len(id.encode()) <= _MAX_PATH_BYTES
        return stem if is_path and not lies_in_a_file else _safe_name(id)

    def _is_taken(self, stem: str) -> bool:
        return _folded(stem) in self._copies or f"{_folded(stem)}.{self.extension}" in self._subfolders


def _safe_name(id: str) -> str:
    return _UNSAFE_IN_NAMES.sub("_", id).encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "_"


def _folders_of(stem: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(_folded(stem)).parents[:-1]] if "/" in stem else []


def _folded(name: str) -> str:
    """Some file systems take names that differ only in case or composition for one."""
    return unicodedata.normalize("NFC", name).casefold()


class Refusal(DataError):
    """A file stays, though the run has another content for it."""


class OutputFile:
    """A result that a run means to write, beside what is there now.

    `is_input` says if this run reads a file.
    """

    def __init__(
        self,
        path: Path,
        new: Entry,
        is_input: Callable[[str], bool] = lambda file: False,
    ) -> None:
        self.path, self.new, self.record = path, new, Record(path)
        self._is_input = is_input

    @property
    def is_unknown(self) -> bool:
        return not self.record.entries and self.record.checksum is not None

    @property
    def is_current(self) -> bool:
        old = self.record.untouched
        return old is not None and (old.input, old.recipe) == (self.new.input, self.new.recipe)

    @property
    def holds_own_work(self) -> bool:
        """Whether it has a person's work that may be nowhere else."""
        old, new = self.record.untouched, self.new
        if not old:
            return self.record.checksum is not None
        has_source = old.read_from != os.path.abspath(self.path) and self._is_input(old.read_from)
        # A new draft may have taken the place of the corrected file that this is a copy of.
        if not old.persons or has_source and set(old.given) <= set(new.given):
            return False
        # A pipe cannot say that its EDUs are a model's, so only a tree is too much to lose to the next text.
        is_same_pipe = old.read_from == new.read_from == NO_FILE and (
            "relations" not in old.persons or old.text == new.text or old.sources == new.sources != (NO_FILE,)
        )
        is_renewed = old.input == new.input or is_same_pipe
        return not (is_renewed and set(old.persons) <= set(new.persons))

    @property
    def is_corrected(self) -> bool:
        """Whether it holds a person's work on the very text that this run has."""
        old, new = self.record.entry, self.new
        if not old or not self.holds_own_work:
            return False
        if old.input != new.input:
            # The file may have been given the new metadata, or have come back by way of another command.
            has_same_analysis = old.read_from != new.read_from or is_original_name(new.read_from)
            if self.path.suffix == ".json":
                has_layout = set(map(layout_digest, self._documents)) == {new.layout}
            else:
                has_layout = not any(map(is_original_name, self.record.other_sources()))
            return has_same_analysis and has_layout and self._holds_content()
        if self.record.untouched or not self._can_be_read_back:
            return True
        # Git or an editor may have brought back a correction of an earlier input.
        has_had_other_inputs = any(entry.input != new.input for entry in self.record.entries.values())
        if not has_had_other_inputs or not new.text:
            return True
        if self.path.suffix == ".json":
            earlier = {(entry.content, entry.layout) for entry in self.record.entries.values()}
            held = {(content_digest(document), layout_digest(document)) for document in self._documents}
            if held & (earlier - {(new.content, new.layout)}):
                return False
        return self._texts() == {new.text}

    def check_text(self) -> None:
        """For a file that we have no record of, and are to skip."""
        if self._documents and not self._holds_content():
            raise self._refusal("holds another text or other metadata than its source now does")

    def check_name(self, document: Document) -> None:
        """For a corrected file that stays."""
        if self.path.suffix == ".json" and document.source and self._documents:
            held = self._documents[0]
            if held.source and file_identity(held.source) != file_identity(document.source):
                log.warning("%s still has its old id and source, %s and %s", self.path, held.id, held.source)

    @property
    def _can_be_read_back(self) -> bool:
        name = format_by_name(self.path.name)
        return name is not None and FORMATS[name].round_trips and not FORMATS[name].is_original

    def _holds_content(self) -> bool:
        """Of the new input, as far as its format can."""
        if self.path.suffix == ".json":
            return set(map(content_digest, self._documents)) == {self.new.content}
        return self._texts() == {self.new.text}

    def _texts(self) -> set[str]:
        return set(map(text_digest, self._documents))

    @cached_property
    def _documents(self) -> list[Document]:
        if not self._can_be_read_back:
            return []
        if not (documents := read_back(self.path)):
            log.warning("%s cannot be read, but may be someone's work; to have it made again, delete it", self.path)
        return documents

    def _refusal(self, reason: str) -> Refusal:
        return Refusal(f"this file {reason}, so it stays; to replace it, delete it or give --force", str(self.path))

    def keep(self) -> None:
        """Leaves the content as it is. Make must find the file no older than its sources."""
        if self.is_current:
            self.record.add(str(self.record.checksum), self.new)
        with suppress(OSError):
            times = [os.stat(source).st_mtime_ns for source in self.new.sources if os.path.isfile(source)]
            if max(times, default=0) > self.path.stat().st_mtime_ns:
                os.utime(self.path)

    def keep_if_corrected(self) -> bool:
        if is_corrected := self.is_corrected:
            if self._documents or not self._can_be_read_back:
                log.info("%s: this file has been corrected, and its text has not changed, so it stays", self.path)
            self._follow_source()
            self.keep()
        return is_corrected

    def _follow_source(self) -> None:
        """If its text has moved, the record must know where, to tell later whether it is gone."""
        sources = self.record.other_sources()
        if sources and self.new.read_from != NO_FILE and not any(map(self._is_input, sources)):
            checksum, old = next(pair for pair in self.record.entries.items() if pair[1] is self.record.entry)
            read_from = self.new.read_from if old.read_from in sources else old.read_from
            self.record.add(checksum, replace(old, sources=self.new.sources, read_from=read_from))

    def write(self, content: IO[bytes], force: bool = False) -> None:
        """Raises DataError, and leaves the file, if it may be someone's work."""
        content.seek(0)
        readable: Any = content
        checksum = file_digest(readable, "sha256").hexdigest()
        if checksum == self.record.checksum:
            # That we would write the same does not make a person's file ours, as it may have been our input.
            is_of_text = is_original_name(self.new.read_from) and self.new.read_from != NO_FILE
            if force or not self.holds_own_work or not self.new.persons and (self.is_unknown or is_of_text):
                self.record.add(checksum, self.new)
            os.utime(self.path)
        elif force or not self.keep_if_corrected():
            if not force and (objection := self._objection()):
                raise self._refusal(objection)
            # The record comes first, and knows both contents, so a kill between the two writes loses nothing.
            self.record.add(checksum, self.new)
            content.seek(0)
            with replacing(self.path) as temporary, temporary.open("wb") as stream:
                shutil.copyfileobj(content, stream)

    def _objection(self) -> str | None:
        old = self.record.entry
        if self.record.checksum is None:
            return None
        if not old:
            return "is not one that we have a record of writing"
        real_sources = set(map(os.path.realpath, self.new.sources))
        if old.input != self.new.input and not any(
            os.path.realpath(source) in real_sources
            or self._is_input(source)
            or (source != NO_FILE and not os.path.lexists(source))
            for source in old.sources
        ):
            return f"was made from another source, {old.sources[0]}"
        changed = "metadata, layout or analysis" if self._texts() == {self.new.text} else "text"
        return f"holds a person's work, and its input's {changed} has changed since" if self.holds_own_work else None


def save_report(path: Path, content: bytes, force: bool) -> None:
    """A table or a picture of many documents. It replaces any untouched one of ours, whatever that was made of."""
    file = OutputFile(path, Entry(input=os.urandom(8).hex(), command=REPORT))
    file.write(io.BytesIO(content), force or file.record.untouched is not None and not file.holds_own_work)
