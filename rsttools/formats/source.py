"""One input file or stream, as every reader sees it."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rsttools.core.errors import DataError

log = logging.getLogger(__name__)

MAX_TEXT = 100_000_000
"""The most characters that a reader takes in at once, as a file or as a line."""
MAX_LINES = 5_000_000
"""The most lines in one document of a format that is read by lines."""

_HEAD_BYTES = 8192
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    text: str
    """Without its line break."""


@dataclass
class Source:
    name: str
    id: str
    """For a document that has none of its own."""
    stream: BinaryIO
    path: str | None = None
    """As it was given. A stream has none."""
    encoding: str | None = None
    paragraphs: str = "auto"
    keep_structure: bool = False
    text_field: str | None = None
    id_field: str | None = None
    format_was_named: bool = False
    noted: set[str] = field(default_factory=set)
    part_line: int | None = None
    """Where the part that is being read starts, such as a mailbox's message. Every message names this line."""

    @property
    def codec(self) -> str:
        return codecs.lookup(self.encoding or "utf-8").name

    def file_beside(self, *extensions: str) -> Path | None:
        """The first file that has its name and one of these extensions. Stdin has none."""
        own = Path(self.name)
        paths = (own.with_suffix(f".{extension}") for extension in extensions) if own.suffix else ()
        return next((path for path in paths if path.is_file()), None)

    def head(self) -> bytes:
        """The first bytes that have arrived, which are still there to be read."""
        head: bytes = self.stream.read1(_HEAD_BYTES)  # type: ignore[attr-defined]
        self.stream = replayed(head, self.stream)
        return head

    def pieces(self, unchecked: bool = False, longest: int = 1 << 20) -> Iterator[tuple[int, str, bool]]:
        """Lines with their line breaks, a long one in several pieces: its number, the piece, and if that starts it.

        `unchecked` lets bad bytes through, for a reader that finds them with `check_record` and reads on.
        """
        reader = io.TextIOWrapper(self.stream, self.codec, "surrogateescape" if unchecked else "strict", newline="")
        number, starts_line = 0, True
        try:
            while piece := reader.readline(longest):
                number += starts_line
                if not unchecked and "\0" in piece:
                    raise self.nul_error(number)
                yield number, piece, starts_line
                starts_line = piece.endswith(("\n", "\r"))
        except UnicodeError as error:
            raise self.encoding_error() from error

    def check_record(self, text: str, line: int) -> None:
        if "\0" in text:
            raise self.nul_error(line)
        if not text.isascii() and _ESCAPED_BYTE.search(text):
            raise self.encoding_error(line)

    def lines(self) -> Iterator[Line]:
        # Files joined by `cat` can have a byte order mark at the start of any line.
        document_start = 0
        for number, line, starts_line in self.pieces(longest=MAX_TEXT):
            if line.startswith("# newdoc"):
                document_start = number
            if not starts_line or number - document_start > MAX_LINES:
                limits = f"{MAX_LINES:,} lines, or of {MAX_TEXT:,} characters a line"
                raise self.error(f"it is longer than the limit of {limits}; split it into several", number)
            yield Line(number, line.removeprefix("\ufeff").rstrip("\r\n"))

    def text(self, limit: int = MAX_TEXT) -> str:
        try:
            text = io.TextIOWrapper(self.stream, self.codec, newline="").read(limit + 1)
        except UnicodeError as error:
            raise self.encoding_error() from error
        if "\0" in text:
            raise self.nul_error(text.count("\n", 0, text.index("\0")) + 1)
        if len(text) > limit:
            raise self.error(f"it is longer than the limit of {limit:,} characters; split it into several")
        return text.removeprefix("\ufeff")

    def decoded(self, content: bytes) -> str:
        try:
            return content.decode(self.codec)
        except UnicodeError as error:
            raise self.encoding_error() from error

    def content(self, limit: int) -> bytes:
        content = self.stream.read(limit + 1)
        if len(content) > limit:
            raise self.error(f"it is larger than the limit of {limit:,} bytes; split it into several")
        return content

    def warn(self, message: str, line: int | None = None) -> None:
        log.warning("%s", self.error(message, line))

    def note_once(self, topic: str, message: str, line: int | None = None) -> None:
        """Warn, unless an earlier input of this run has had a warning on this topic."""
        if topic not in self.noted:
            self.noted.add(topic)
            self.warn(message, line)

    def numbered_id(self, number: int) -> str:
        """An id for the nth document, where several have none."""
        return self.id if number == 1 else f"{self.id}-{number}"

    def error(self, cause: str, line: int | None = None) -> DataError:
        return DataError(cause, self.name, self.part_line or line)

    def nul_error(self, line: int) -> DataError:
        return self.error(
            "has NUL bytes, so it is binary or in another encoding; convert it to text, or try --encoding utf-16", line
        )

    def encoding_error(self, line: int | None = None) -> DataError:
        return self.error(
            f"its encoding is not {self.codec}; name the right one with --encoding, such as cp1252 or utf-16", line
        )


def replayed(head: bytes, rest: BinaryIO) -> BinaryIO:
    """A stream that gives `head` again before the rest."""
    return io.BufferedReader(_Replay(head, rest))


class _Replay(io.RawIOBase):
    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self.head = io.BytesIO(head)
        self.rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.head.readinto(buffer) or self.rest.readinto1(buffer)  # type: ignore[attr-defined]


def limited(stream: io.BufferedIOBase, limit: int, error: DataError) -> BinaryIO:
    """The same bytes, until there are more than `limit`."""
    return io.BufferedReader(_Limited(stream, limit, error))


class _Limited(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, room: int, error: DataError) -> None:
        self.stream, self.room, self.error = stream, room, error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # To fill the buffer would lose what came just before any damage.
        count = self.stream.readinto1(buffer)
        self.room -= count
        if self.room < 0:
            raise self.error
        return count
