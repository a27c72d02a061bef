"""The formats by name. Each module is imported on first use, so that a command loads only what it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from rsttools.document import Document
from rsttools.errors import DataError
from rsttools.formats.source import Source


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    holds: str = ""
    """The layers that survive in it, parted by spaces."""
    stream: str | None = None
    """How it holds many documents: `native`, with `headers` between them, or not at all."""
    readable: bool = True
    writer: str | None = None
    """`module:function`, if not this module's `write`."""

    def read(self, source: Source) -> Iterator[Document | DataError]:
        documents: Iterator[Document | DataError] = import_module(f"rsttools.{self.module}").read(source)
        return documents

    def write(self, document: Document) -> str:
        module, _, function = (self.writer or f"{self.module}:write").partition(":")
        return str(getattr(import_module(f"rsttools.{module}"), function)(document))

    def keeps(self, layer: str) -> bool:
        return layer in self.holds.split()


FORMATS = {
    format.name: format
    for format in [
        Format("text", "formats.text", "paragraphs"),
        Format("edus", "formats.edus", "edus", "headers"),
        Format("conllu", "formats.conllu", "paragraphs tokens sentences syntax edus tree", "native"),
        Format("tok", "formats.tok", "tokens edus", "native"),
        Format("dis", "formats.dis", "edus tree", "headers"),
        Format("rs3", "formats.rs3", "edus tree", writer="formats.rs3_writer:write"),
        Format("rs4", "formats.rs3", "edus tree edges signals", writer="formats.rs3_writer:write_rs4"),
        Format("rsd", "formats.rsd", "edus tree edges signals", "headers"),
        Format(
            "json",
            "formats.json",
            "paragraphs tokens sentences syntax edus tree edges signals",
            "native",
            writer="formats.json_writer:write",
        ),
        Format("brackets", "formats.brackets", "edus tree", "headers"),
        Format("tree", "render.terminal", stream="headers", readable=False),
        Format("svg", "render.svg", readable=False),
        Format("html", "render.page", readable=False),
    ]
}
INPUT_FORMATS = [name for name, format in FORMATS.items() if format.readable]
