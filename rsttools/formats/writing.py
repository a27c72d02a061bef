"""Documents to a stream or to a folder of files."""

import logging
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import BinaryIO

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.formats.format import Format
from rsttools.formats.newdoc import header
from rsttools.render.text import showable
from rsttools.text.characters import LONE_SURROGATE

log = logging.getLogger(__name__)

_UNSAFE_IN_NAMES = re.compile(r'^[.\s-]|[/\\:*?"<>|\x00-\x1f\x7f]')
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 200, 600


def serialize(document: Document, format: Format) -> str:
    assert format.write
    return _checked(format.write(document), document, format)


def _checked(content: str, document: Document, format: Format) -> str:
    # Readers take these for signs of an encoding, so the text would not come back.
    if format.round_trips and ("\0" in content or content.startswith("\ufeff") or "\n\ufeff" in content):
        raise document.error(f"{format.name} cannot hold a NUL, or a byte order mark that starts a line; use --to json")
    if not content.isascii() and LONE_SURROGATE.search(content):
        raise document.error("it has half a surrogate pair, which is no character; decode its source again")
    return content


class StreamWriter:
    """Writes each document as it comes. A lone one is plain, so the first waits until we know if it is alone."""

    def __init__(self, stream: BinaryIO, format: Format) -> None:
        self.stream = stream
        self.format = format
        self.held: tuple[str, str] | None = None
        self.seen = 0
        assert format.write
        self.writer = format.stream_writer() if format.stream_writer else format.write

    def write(self, document: Document) -> None:
        content = _checked(self.writer(document), document, self.format)
        if self.format.stream == "native":
            self._emit(content)
        elif self.format.stream and self.seen > 1:
            self._emit(f"{self._header(document.id)}\n{content}")
        elif self.held:
            raise ConfigError(f"{self.format.name} holds one document, and there are more; write them with -o DIR")
        else:
            self.held = document.id, content

    def expect_another(self) -> None:
        """Call as each document arrives, good or bad."""
        self.seen += 1
        if self.held and self.format.stream:
            (id, content), self.held = self.held, None
            self._emit(f"{self._header(id)}\n{content}")

    def close(self) -> None:
        if self.held:
            self._emit(self.held[1])

    def _header(self, id: str) -> str:
        """A view is for a terminal, which an id must not steer."""
        return header(id if self.format.round_trips else showable(id))

    def _emit(self, content: str) -> None:
        self.stream.write(content.encode())
        self.stream.flush()


class FileNames:
    """Gives each document a file of its own in a folder. An id with slashes gets subfolders."""

    def __init__(self, folder: Path, extension: str) -> None:
        self.folder, self.extension = folder, extension
        self.copies: Counter[str] = Counter()

    def claim(self, id: str) -> Path:
        parts = id.split("/")
        is_path = all(part.strip(".") for part in parts) and len(id.encode()) <= _MAX_PATH_BYTES
        stem = name = "/".join(map(safe_name, parts)) if is_path else safe_name(id)
        while self.copies[_folded(name)]:
            self.copies[_folded(stem)] += 1
            name = f"{stem}-{self.copies[_folded(stem)]}"
        self.copies[_folded(name)] += 1
        if name != stem:
            log.warning("two documents would be named %s; the later is %s.%s", stem, name, self.extension)
        return self.folder / f"{name}.{self.extension}"


def safe_name(id: str) -> str:
    return _UNSAFE_IN_NAMES.sub("_", id).encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "_"


def _folded(name: str) -> str:
    """Some file systems take names that differ only in case or composition for one."""
    return unicodedata.normalize("NFC", name).casefold()
