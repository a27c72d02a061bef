"""A LangChain text splitter that cuts where the discourse tree is loosest."""

import io
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from rsttools import api
from rsttools.core.document import Document
from rsttools.core.errors import needing
from rsttools.pipeline import Pipeline
from rsttools.query.chunking.chunks import Chunk

with needing("langchain", "the text splitter"):
    from langchain_core.documents import Document as LangchainDocument
    from langchain_text_splitters import TextSplitter


class RstTextSplitter(TextSplitter):
    def __init__(
        self,
        chunk_size: int = 1000,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] = len,
        *,
        model: str | Pipeline | None = None,
        format: str = "text",
        **options: Any,
    ) -> None:
        """`format` is that of the texts, such as `markdown`. Offsets are then into the text without its markup."""
        super().__init__(chunk_size, chunk_overlap, length_function, **options)
        self._pipeline = model if isinstance(model, Pipeline) else api.load(model)
        self._format = format

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[LangchainDocument]:
        documents = []
        for metadata, chunks in zip(metadatas or [{}] * len(texts), self._chunks(texts), strict=True):
            for chunk in chunks:
                text = chunk.text.strip() if self._strip_whitespace else chunk.text
                own = {"start_index": chunk.start + chunk.text.find(text)} if self._add_start_index else {}
                headings = {"headings": chunk.headings} if chunk.headings else {}
                if text:
                    documents.append(
                        LangchainDocument(chunk.context + text, metadata=deepcopy(metadata) | own | headings)
                    )
        return documents

    def _chunks(self, texts: Sequence[str]) -> Iterator[Iterator[Chunk]]:
        for parsed in self._pipeline.parse_many(map(self._read, texts)):
            yield api.chunk(
                parsed, max_tokens=self._chunk_size, length=self._length_function, overlap=self._chunk_overlap
            )

    def _read(self, text: str) -> Document | str:
        return text if self._format == "text" else next(api.read(io.StringIO(text), self._format), "")
