"""What there is to know of a format. Each folder's `catalog` says it."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.source import Source


@dataclass(frozen=True)
class Format:
    name: str
    holds: str = ""
    """The layers that survive in it, parted by spaces."""
    stream: str | None = None
    """How it holds many documents: `native`, with `headers` between them, or not at all."""
    _: KW_ONLY
    read: Callable[[Source], Iterator[Document | DataError]] | None = None
    write: Callable[[Document], str] | None = None
    stream_writer: Callable[[], Callable[[Document], str]] | None = None
    """Makes the writer of a native stream that has a memory, such as a table with one header row."""
    writes_view: bool = False
    """Whether what it writes is a picture or a report, and so another thing than what it reads."""
    view_signature: bytes | None = None
    """A regular expression that such a view of ours has near its start or end. A folder's views are not read."""
    name_is_extension: bool = True
    extensions: tuple[str, ...] = ()
    """Besides its name."""
    companions: tuple[str, ...] = ()
    """Extensions of the files beside it, with its name, that hold the rest of its documents."""
    signature: str | None = None
    """A regular expression for how it starts, after any `#` comments."""
    richness: int = 0
    """Of a folder's files with one id, the richest is read. A folder's files at 0 are never read."""

    holds_asides: bool = False
    """Whether it can write a document that has nothing but code blocks or tables."""
    is_original: bool = False
    """Whether people write or export such files, so that two with one stem are two documents."""
    signature_bytes: bytes | None = None
    """For a format that is not text, a regular expression for how it starts."""

    def writer_for_stream(self) -> Callable[[Document], str]:
        assert self.write
        return self.stream_writer() if self.stream_writer else self.write

    @property
    def round_trips(self) -> bool:
        """Whether what it writes is meant to be read back."""
        return bool(self.read and self.write) and not self.writes_view

    def keeps(self, layer: str) -> bool:
        return layer in self.holds.split()
