"""What there is to know of a format. Each format's own file says it, in a list named `FORMATS`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from importlib import import_module
from types import ModuleType

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.source import Source


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    """The one that has its `read` and `write`."""
    holds: str = ""
    """The layers that survive in it, parted by spaces."""
    stream: str | None = None
    """How it holds many documents: `native`, with `headers` between them, or not at all."""
    readable: bool = True
    writer: str | None = None
    """`module:function`, if not this module's `write`."""
    _: KW_ONLY
    writable: bool = True
    stream_writer: str | None = None
    """`module:factory` for a native stream whose writer has a memory, such as a table with one header row."""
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
    write_options: Mapping[str, object] = field(default_factory=dict, compare=False)
    """Keyword arguments for its `write`, such as a diagram's `figure`."""

    def read(self, source: Source) -> Iterator[Document | DataError]:
        documents: Iterator[Document | DataError] = _module(self.module).read(source)
        return documents

    def write(self, document: Document) -> str:
        module, _, function = (self.writer or f"{self.module}:write").partition(":")
        return str(getattr(_module(module), function)(document, **self.write_options))

    def writer_for_stream(self) -> Callable[[Document], str]:
        if self.stream_writer is None:
            return self.write
        module, _, factory = self.stream_writer.partition(":")
        writer: Callable[[Document], str] = getattr(_module(module), factory)()
        return writer

    @property
    def round_trips(self) -> bool:
        """Whether what it writes is meant to be read back."""
        return self.readable and self.writable and not self.writes_view

    def keeps(self, layer: str) -> bool:
        return layer in self.holds.split()


def _module(name: str) -> ModuleType:
    return import_module(f"rsttools.{name.removeprefix('rsttools.')}")
