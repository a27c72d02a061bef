"""One input file or stream, as every reader sees it."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from rsttools.core.errors import DataError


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
    encoding: str | None = None
    paragraphs: str = "auto"
    keep_structure: bool = False

    @property
    def codec(self) -> str:
        return codecs.lookup(self.encoding or "utf-8").name

    def _decoded_lines(self) -> Iterator[str]:
        reader = io.TextIOWrapper(self.stream, self.codec, newline="")
        try:
            for number, line in enumerate(reader, 1):
                if "\0" in line:
                    raise self.error("has NUL bytes, so it is binary or in another encoding; try --encoding", number)
                yield line
        except UnicodeError as error:
            raise self.encoding_error() from error

    def lines(self) -> Iterator[Line]:
        # Files joined by `cat` can have a byte order mark at the start of any line.
        for number, line in enumerate(self._decoded_lines(), 1):
            yield Line(number, line.removeprefix("\ufeff").rstrip("\r\n"))

    def text(self) -> str:
        return "".join(self._decoded_lines()).removeprefix("\ufeff")

    def numbered_id(self, number: int) -> str:
        """An id for the nth document, where several have none."""
        return self.id if number == 1 else f"{self.id}-{number}"

    def error(self, cause: str, line: int | None = None) -> DataError:
        return DataError(cause, self.name, line)

    def encoding_error(self, line: int | None = None) -> DataError:
        return self.error(
            f"its encoding is not {self.codec}; name the right one with --encoding, such as cp1252 or utf-16", line
        )
