"""The Python API: what the commands do, as four functions."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError
from rsttools.core.files import write_atomically
from rsttools.formats.detect import format_by_name
from rsttools.formats.reading import ReadOptions, read_strictly
from rsttools.formats.registry import FORMATS, Format
from rsttools.formats.writing import StreamWriter
from rsttools.runtime.hardware import Hardware

if TYPE_CHECKING:
    from rsttools.pipeline import Pipeline

Documents = Document | Iterable[Document] | str | Path


def load(
    model: str | Path | None = None,
    *,
    language: str | None = None,
    tokenizer: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
    threads: int | None = None,
) -> "Pipeline":
    """A pipeline on a shipped model or a model folder, with `tokenize`, `segment` and `parse`."""
    from rsttools.pipeline import Pipeline

    return Pipeline(model, language=language, tokenizer=tokenizer, hardware=Hardware(device, precision, threads))


def read(
    path: str | Path, format: str | None = None, *, encoding: str | None = None, paragraphs: str = "auto"
) -> Iterator[Document]:
    """The documents in a file or folder. A bad one raises DataError."""
    return read_strictly([path], ReadOptions(format=format, encoding=encoding, paragraphs=paragraphs))


def write(documents: Document | Iterable[Document], path: str | Path | None = None, format: str | None = None) -> str:
    """The documents as text, which also goes to `path` if given. The format defaults to its extension, then `dis`."""
    name = format or path and format_by_name(Path(path).name) or "dis"
    if name not in FORMATS:
        raise ConfigError(f"unknown format {name!r}; use one of {', '.join(FORMATS)}")
    stream = io.BytesIO()
    writer = StreamWriter(stream, FORMATS[name])
    pipeline = cache(load)
    for document in _listed(documents):
        writer.expect_another()
        writer.write(with_tokens_for(FORMATS[name], document, pipeline))
    writer.close()
    if path is not None:
        write_atomically(Path(path), stream.getvalue())
    return stream.getvalue().decode()


def with_tokens_for(format: Format, document: Document, pipeline: "Callable[[], Pipeline]") -> Document:
    """The document, tokenised if the format is made of tokens and it has none."""
    if document.sentences or format.name not in ("conllu", "tok"):
        return document
    tokenized = pipeline().tokenize(document)
    tokenized.language = document.language  # Converting says nothing new about the language.
    return tokenized


def evaluate(
    gold: Documents,
    predicted: Documents,
    *,
    labels: str = "fine",
    average: Literal["micro", "macro"] = "micro",
    bootstrap: int = 1000,
    seed: int = 1,
) -> dict[str, Any]:
    """The figures of `rst-eval --json`, for documents or paths."""
    from rsttools.metrics.pairing import pair_documents
    from rsttools.metrics.report import Method, evaluate_pairs, gold_label_map

    pairs = pair_documents(_listed(gold), _listed(predicted))
    return evaluate_pairs(pairs, gold_label_map(labels, pairs), Method(average=average, draws=bootstrap, seed=seed))[0]


def _listed(documents: Documents) -> list[Document]:
    if isinstance(documents, Document):
        return [documents]
    return list(read(documents) if isinstance(documents, str | Path) else documents)
