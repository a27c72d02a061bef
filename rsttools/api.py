"""The Python API: what each command does, as one function."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, DataError
from rsttools.core.files import write_atomically
from rsttools.formats.detect import output_format_by_name
from rsttools.formats.format import Format
from rsttools.formats.reading import STDIN, ReadOptions, read_all, read_strictly
from rsttools.formats.registry import FORMATS, OUTPUT_FORMATS
from rsttools.formats.views import with_figure
from rsttools.formats.writing import StreamWriter
from rsttools.query.conversion import Converter as Converter
from rsttools.render.figure import Figure
from rsttools.runtime.hardware import Hardware

if TYPE_CHECKING:
    from rsttools.pipeline import Pipeline
    from rsttools.query.chunking import Chunk
    from rsttools.query.search import Expression, Match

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
    """A pipeline on a shipped model or a model folder, with `tokenize`, `segment`, `parse` and `signal`."""
    from rsttools.pipeline import Pipeline
    from rsttools.runtime.analyser import LocalAnalyser

    analyser = LocalAnalyser(Hardware(device, precision, threads))
    return Pipeline(model, language=language, tokenizer=tokenizer, analyser=analyser)


def read(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str | None = None,
    paragraphs: str = "auto",
    text_field: str | None = None,
    id_field: str | None = None,
    keep_structure: bool = False,
) -> Iterator[Document]:
    """The documents in a file or folder. A bad one raises DataError. `keep_structure` expects unfinished trees."""
    return read_strictly(
        [_path(path, "path")],
        ReadOptions(
            format=format,
            encoding=encoding,
            paragraphs=paragraphs,
            text_field=text_field,
            id_field=id_field,
            keep_structure=keep_structure,
        ),
    )


def write(
    documents: Document | Iterable[Document],
    path: str | Path | None = None,
    format: str | None = None,
    *,
    span: str | tuple[int, int] | None = None,
    width: str | float | None = None,
    numbered: bool = False,
    black_and_white: bool = False,
) -> str:
    """The documents as text, which also goes to `path` if given. The format defaults to its extension, then `dis`.

    The other arguments are `rst-convert`'s options for `svg` and `tex`. A span's EDUs count from 1.
    """
    path = None if path is None else _path(path, "path")
    name = format or path and output_format_by_name(Path(path).name) or "dis"
    if name not in OUTPUT_FORMATS:
        raise ConfigError(f"unknown format {name!r} for output; use one of {', '.join(OUTPUT_FORMATS)}")
    stream = io.BytesIO()
    figure = Figure.from_options(span, width, numbered, black_and_white)
    writer = StreamWriter(stream, with_figure(FORMATS[name], figure))
    pipeline = cache(load)
    for document in each_document(documents):
        writer.expect_another()
        writer.write(with_tokens_for(FORMATS[name], document, pipeline))
    writer.close()
    if path is not None:
        write_atomically(Path(path), stream.getvalue())
    return stream.getvalue().decode()


def with_tokens_for(format: Format, document: Document, pipeline: "Callable[[], Pipeline]") -> Document:
    """The document, tokenised if the format is made of tokens and it has none."""
    if document.sentences or format.name not in ("conllu", "tok", "rels"):
        return document
    tokenized = pipeline().tokenize(document)
    tokenized.language = document.language  # Converting says nothing new about the language.
    return tokenized


@overload
def convert(
    documents: Document,
    *,
    binarize: bool = ...,
    nary: bool = ...,
    labels: str | Path = ...,
    relations: str | Path | None = ...,
) -> Document: ...
@overload
def convert(
    documents: Iterable[Document] | str | Path,
    *,
    binarize: bool = ...,
    nary: bool = ...,
    labels: str | Path = ...,
    relations: str | Path | None = ...,
) -> Iterator[Document]: ...
def convert(
    documents: Documents,
    *,
    binarize: bool = False,
    nary: bool = False,
    labels: str | Path = "fine",
    relations: str | Path | None = None,
) -> Document | Iterator[Document]:
    """Reshape and relabel trees as `rst-convert` does, for `write`. One Document gives one; others give an iterator."""
    relations = None if relations is None else _path(relations, "relations")
    converter = Converter(binarize=binarize, nary=nary, labels=_path(labels, "labels"), relations=relations)
    converted = converter.convert_all(each_document(documents))
    return list(converted)[0] if isinstance(documents, Document) else converted


def evaluate(
    gold: Documents,
    predicted: Documents,
    second: Documents | None = None,
    *,
    labels: str | Path = "fine",
    average: Literal["micro", "macro"] = "micro",
    bootstrap: int = 1000,
    seed: int = 1,
    by: str | Iterable[str] = (),
    common: bool = False,
    diff: bool = False,
    html: str | Path | None = None,
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> dict[str, Any]:
    """The figures of `rst-eval --json`, for documents or paths. Given a `second` prediction, it compares the two."""
    from rsttools.metrics.evaluation import Evaluation
    from rsttools.metrics.report import Method

    if second is not None and (diff or html is not None):
        raise ConfigError("diff and html show one prediction beside gold, so give only one")
    if average not in ("micro", "macro"):
        raise ConfigError(f"average must be micro or macro, not {average!r}")
    sides = {"gold": gold, "predicted": predicted} | ({} if second is None else {"second": second})
    paths = [os.fspath(side) if isinstance(side, str | os.PathLike) else None for side in sides.values()]
    options = ReadOptions(
        format=format, encoding=encoding, text_field=text_field, id_field=id_field, extension_wins=STDIN in paths
    )
    items: list[Iterable[Document | DataError]] = [
        each_document(side, name) if path is None else read_all([path], options)
        for (name, side), path in zip(sides.items(), paths, strict=True)
    ]
    method = Method(average=average, draws=bootstrap, seed=seed)
    evaluation = Evaluation(items, _path(labels, "labels"), method, common)
    report = evaluation.report(paths[1:], [by] if isinstance(by, str) else list(by), diff)
    if html is not None:
        from rsttools.render.pages.comparison import comparison_page

        page = comparison_page(evaluation.pairings[0], evaluation.labels, report)
        write_atomically(Path(_path(html, "html")), page)
    return report


def grep(
    documents: Documents,
    label: str = "*",
    *,
    nucleus: "Expression | None" = None,
    satellite: "Expression | None" = None,
    text: "Expression | None" = None,
    level: str | Iterable[str] = (),
    under: str | None = None,
    min_probability: float | None = None,
    max_probability: float | None = None,
    signal: str | None = None,
    unmarked: bool = False,
    labels: str | Path = "fine",
) -> "Iterator[Match]":
    """The relations that `rst-grep` finds, one at a time."""
    from rsttools.query.search import Search

    search = Search(
        label,
        nucleus=nucleus,
        satellite=satellite,
        text=text,
        level=level,
        under=under,
        min_probability=min_probability,
        max_probability=max_probability,
        signal=signal,
        unmarked=unmarked,
        labels=_path(labels, "labels"),
    )
    return search.all_matches(each_document(documents))


def stats(
    documents: Documents,
    of: str = "relations",
    *,
    by: str | None = None,
    only: str | None = None,
    labels: str | Path = "fine",
    plot: str | Path | None = None,
) -> dict[str, Any]:
    """The figures of `rst-stats --to json`. Given the name of a `plot`, it draws them too."""
    from rsttools.query.statistics import Statistics
    from rsttools.render.statistics import save_plot

    statistics = Statistics(of, by, only=only, labels=_path(labels, "labels"))
    for document in each_document(documents):
        statistics.add(document)
    report = statistics.report()
    if plot is not None and report["groups"]:
        save_plot(report, Path(_path(plot, "plot")))
    return report


@overload
def prune(
    documents: Document,
    *,
    words: int | None = ...,
    share: float | None = ...,
    depth: int | None = ...,
    drop: str | Iterable[str] = ...,
) -> Document: ...
@overload
def prune(
    documents: Iterable[Document] | str | Path,
    *,
    words: int | None = ...,
    share: float | None = ...,
    depth: int | None = ...,
    drop: str | Iterable[str] = ...,
) -> Iterator[Document]: ...
def prune(
    documents: Documents,
    *,
    words: int | None = None,
    share: float | None = None,
    depth: int | None = None,
    drop: str | Iterable[str] = (),
) -> Document | Iterator[Document]:
    """Keep the most central EDUs, as `rst-prune` does. One Document gives one; others give an iterator."""
    from rsttools.query.pruning import Pruning

    pruned = Pruning(words=words, share=share, depth=depth, drop=drop).prune_all(each_document(documents))
    return list(pruned)[0] if isinstance(documents, Document) else pruned


def chunk(documents: Documents, max_words: int = 200) -> "Iterator[Chunk]":
    """The chunks that `rst-chunk` writes, one at a time."""
    from rsttools.query.chunking import check_limit, chunks_of

    check_limit(max_words)
    return (piece for document in each_document(documents) for piece in chunks_of(document, max_words))


def each_document(documents: Documents, argument: str = "documents") -> Iterator[Document]:
    """What the API's functions take, one document at a time. Anything else raises TypeError."""
    accepted = f"{argument} must be a Document, an iterable of Documents, or the path of a file or folder"
    if isinstance(documents, str | os.PathLike):
        return read(documents)
    if isinstance(documents, Document):
        return iter([documents])
    if not isinstance(documents, Iterable) or isinstance(documents, bytes | dict | io.IOBase):
        raise TypeError(f"{accepted}, not {type(documents).__name__}")

    def checked(item: object) -> Document:
        if not isinstance(item, Document):
            raise TypeError(f"{accepted}, but this {type(documents).__name__} holds a {type(item).__name__}")
        return item

    return map(checked, documents)


def _path(path: object, argument: str) -> str:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{argument} must be a str or a Path, not {type(path).__name__}")
    return os.fsdecode(path)
