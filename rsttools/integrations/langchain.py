"""A LangChain text splitter that cuts where the discourse tree is loosest."""

import io
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from rsttools import api
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, needing
from rsttools.formats.catalog import FORMATS
from rsttools.integrations.source_offsets import SourceOffsets
from rsttools.pipeline import Pipeline
from rsttools.query.chunking.chunks import headings_at, stripped, table_headers
from rsttools.query.chunking.costs import cut_places
from rsttools.query.chunking.cuts import Cutter, Limit, Sizes

with needing("langchain", "the text splitter"):
    from langchain_core.documents import Document as LangchainDocument
    from langchain_text_splitters import TextSplitter

# Those in which a string is one document.
_FORMATS = [f.name for f in FORMATS.values() if f.is_original and not f.stream and not isinstance(f.signature, bytes)]


class RstTextSplitter(TextSplitter):
    def __init__(
        self,
        chunk_size: int = 1000,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] = len,
        *,
        model: str | Pipeline | None = None,
        format: str = "text",
        threads: int | None = None,
        **options: Any,
    ) -> None:
        """`format` is that of the texts, such as `markdown`. Each piece is a slice of its text, with the markup."""
        super().__init__(chunk_size, chunk_overlap, length_function, **options)
        if format not in _FORMATS:
            raise ConfigError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
        if isinstance(model, Pipeline) and threads is not None:
            raise ConfigError("a pipeline has its own threads; give them to rsttools.load")
        self._sizes = Sizes([Limit(chunk_size, length_function)], chunk_overlap)
        self._pipeline = model if isinstance(model, Pipeline) else api.load(model, threads=threads)
        self._format = format

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[LangchainDocument]:
        parsed = self._pipeline.parse_many(map(self._read, texts))
        pieces = []
        for text, document, metadata in zip(texts, parsed, metadatas or [{}] * len(texts), strict=True):
            for content, start, surroundings in self._pieces(text, document):
                index = {"start_index": start} if self._add_start_index else {}
                pieces.append(LangchainDocument(content, metadata=surroundings | deepcopy(metadata) | index))
        return pieces

    def _read(self, text: str) -> Document | str:
        return text if self._format == "text" else next(api.read(io.StringIO(text), self._format), "")

    def _pieces(self, source: str, document: Document) -> Iterator[tuple[str, int, dict[str, Any]]]:
        if not source.strip():
            return
        places = cut_places(document)
        offsets = None if source == document.text else SourceOffsets(document, source)
        pieces = list(Cutter(offsets.moved(places) if offsets else places, self._sizes).pieces((0, len(source))))
        visible = [stripped(source, *piece) for piece in pieces]
        in_text = [offsets.in_text(start) if offsets else start for start, _ in visible]
        headings, header_at = headings_at(document, in_text), table_headers(document)
        for (start, end), offset in zip(visible if self._strip_whitespace else pieces, in_text, strict=True):
            if start < end:
                surroundings = {"headings": list(headings[offset]), "context": header_at(offset)}
                yield source[start:end], start, {key: value for key, value in surroundings.items() if value}
