"""What there is to know of a format. The `catalog` says it for each."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from enum import Flag, auto
from typing import Literal

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.source import Source


class Layer(Flag):
    NONE = 0
    TEXT = auto()
    EDUS = auto()
    TREE = auto()
    CROSSING = auto()
    EDGES = auto()
    SIGNALS = auto()
    SYNTAX = auto()
    META = auto()
    AUTHORS = auto()


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...] = ()
    """Of the files that are taken for it. What we write always has its name as the extension."""
    holds: Layer = Layer.NONE
    """What comes back when we read what we wrote. Nothing does from a picture or a table."""
    _: KW_ONLY
    read: Callable[[Source], Iterator[Document | DataError]] | None = None
    write: Callable[[Document], str] | None = None
    stream: Literal["native", "headers"] | None = None
    """How it holds many documents: in a way of its own, with `# newdoc` lines between them, or not at all."""
    stream_writer: Callable[[], Callable[[Document], str]] | None = None
    """Makes the writer of a native stream that has a memory, such as a table with one header row."""
    signature: str | bytes | None = None
    """A regular expression for how it starts, after any `#` comments. It is bytes if the format is not text."""
    view_signature: bytes | None = None
    """One that a picture or table of ours has near its start or end. A folder's files that have it are not read."""
    companions: tuple[str, ...] = ()
    """Extensions of the files beside it, with its name, that hold the rest of its documents."""

    @property
    def round_trips(self) -> bool:
        return bool(self.read and self.write and self.holds)

    @property
    def is_original(self) -> bool:
        """Whether people write or export such files, so that two with one stem are two documents."""
        return Layer.EDUS not in self.holds
