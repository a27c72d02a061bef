"""Finding, counting, pruning and chunking."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, overload

from rsttools.api.documents import Documents, distinct_documents, each_document, path_argument
from rsttools.core.document import Document
from rsttools.core.errors import ConfigError, raised
from rsttools.formats.metadata_table import MetadataTable
from rsttools.formats.output_files import save_report
from rsttools.pipeline import Pipeline
from rsttools.query.chunking.chunks import DEFAULT_MAX_WORDS, Chunk, chunks_of
from rsttools.query.chunking.cuts import Limit, Sizes
from rsttools.query.edu_places import count_words
from rsttools.query.match import Match
from rsttools.query.pruning import Pruning
from rsttools.query.relations import Patterns
from rsttools.query.search import Expressions, RelationSearch

Model = str | Path | Pipeline | None


def grep(
    documents: Documents,
    label: Patterns = "*",
    *,
    nucleus: Expressions | None = None,
    satellite: Expressions | None = None,
    text: Expressions | None = None,
    level: str | Iterable[str] = (),
    under: Patterns | None = None,
    parent: Patterns | None = None,
    followed_by: Patterns | None = None,
    nucleus_has: Patterns | None = None,
    satellite_has: Patterns | None = None,
    min_label_probability: float | None = None,
    min_probability: float | None = None,
    max_probability: float | None = None,
    signal: Patterns | None = None,
    unmarked: bool = False,
    meta: str | Path | None = None,
    meta_id: str | None = None,
    meta_encoding: str | None = None,
    labels: str | Path = "fine",
    model: Model = None,
) -> Iterator[Match]:
    """The relations that `rst-grep` finds, one at a time."""
    search = RelationSearch(
        label,
        nucleus=nucleus,
        satellite=satellite,
        text=text,
        level=level,
        under=under,
        parent=parent,
        followed_by=followed_by,
        nucleus_has=nucleus_has,
        satellite_has=satellite_has,
        min_label_probability=min_label_probability,
        min_probability=min_probability,
        max_probability=max_probability,
        signal=signal,
        unmarked=unmarked,
        labels=path_argument(labels, "labels"),
    )
    return search.all_matches(_with_trees(_with_metadata(documents, meta, meta_id, meta_encoding), model))


def stats(
    documents: Documents,
    of: str = "relations",
    *,
    by: str | Iterable[str] | None = None,
    compare: bool = False,
    wide: bool = False,
    checked: Documents | None = None,
    only: Patterns | None = None,
    labels: str | Path = "fine",
    meta: str | Path | None = None,
    meta_id: str | None = None,
    meta_encoding: str | None = None,
    plot: str | Path | None = None,
    force: bool = False,
    model: Model = None,
    **conditions: Any,
) -> dict[str, Any]:
    """The figures of `rst-stats --to json`. The `conditions` are those of `grep`.

    Given the name of a `plot`, it draws them too. It replaces a file that is not our own plot only with `force`.
    """
    from rsttools.query.statistics import Statistics
    from rsttools.render import plots

    chosen, sample = path_argument(labels, "labels"), None if checked is None else each_document(checked, "checked")
    statistics = Statistics(of, by, only=only, labels=chosen, compare=compare, wide=wide, checked=sample, **conditions)
    path = None if plot is None else Path(path_argument(plot, "plot"))
    format = plots.plot_format(path) if path else ""
    each = _with_metadata(documents, meta, meta_id, meta_encoding)
    for first in each:
        whole = chain([first], each)
        for document in whole if of == "edus" and first.boundaries else _with_trees(whole, model):
            statistics.add(document)
    report = statistics.report()
    if path and report["groups"]:
        save_report(path, plots.plot(report, statistics.groups, format), force)
    return report


@overload
def prune(documents: Document, **limits: Any) -> Document: ...
@overload
def prune(documents: Iterable[Document] | str | Path, **limits: Any) -> Iterator[Document]: ...
def prune(  # type: ignore[misc]
    documents: Documents,
    *,
    words: int | None = None,
    share: float | None = None,
    depth: int | None = None,
    drop: str | Iterable[str] = (),
    model: Model = None,
) -> Document | Iterator[Document]:
    """Keep the most central EDUs, as `rst-prune` does. One Document gives one; others give an iterator."""
    pruned = Pruning(words=words, share=share, depth=depth, drop=drop).prune_all(
        _with_trees(documents, model, may_mix=True)
    )
    return list(pruned)[0] if isinstance(documents, Document) else pruned


def chunk(
    documents: Documents,
    max_words: int | None = None,
    *,
    max_characters: int | None = None,
    max_tokens: int | None = None,
    tokens_of: str | Path | None = None,
    length: Callable[[str], int] | None = None,
    overlap: int = 0,
    parent_size: int | None = None,
    model: Model = None,
) -> Iterator[Chunk]:
    """The chunks that `rst-chunk` writes, one at a time. `length` counts a string in place of the limit's own unit."""
    sizes = chunk_sizes(max_words, max_characters, max_tokens, tokens_of, overlap, parent_size, length)
    return (piece for document in _with_trees(documents, model, may_mix=True) for piece in chunks_of(document, sizes))


def chunk_sizes(
    max_words: int | None,
    max_characters: int | None,
    max_tokens: int | None,
    tokens_of: str | Path | None,
    overlap: int,
    parent_size: int | None,
    length: Callable[[str], int] | None = None,
) -> Sizes:
    if max_tokens is not None and tokens_of is None and length is None:
        raise ConfigError("a limit in tokens needs a tokenizer: give --tokens-of NAME")
    if tokens_of is not None:
        if max_tokens is None or length:
            raise ConfigError("a tokenizer counts for --max-tokens, so give that too, and no other length")
        from rsttools.model_files.token_counts import token_counter

        length = token_counter(str(tokens_of))
    given = [(max_tokens, len), (max_characters, len), (max_words, count_words)]
    limits = [Limit(most, unit) for most, unit in given if most is not None] or [Limit(DEFAULT_MAX_WORDS, count_words)]
    if length:
        limits[0] = Limit(limits[0].most, length)
    return Sizes(limits, overlap, parent_size)


def _with_trees(documents: Documents, model: Model, may_mix: bool = False) -> Iterator[Document]:
    """Parses those that have none. Unless they `may_mix`, it is an error if only some have a tree."""
    pipeline, each = model if isinstance(model, Pipeline) else Pipeline(model), distinct_documents(documents)
    return map(raised, pipeline.parse_missing(each if may_mix else _all_or_none_parsed(each)))


def _all_or_none_parsed(documents: Iterator[Document]) -> Iterator[Document]:
    first_by_kind: dict[bool, Document] = {}
    for document in documents:
        if document.prose.strip():
            first_by_kind.setdefault(document.has_relations, document)
        if len(first_by_kind) > 1:
            raise first_by_kind[False].error("it has no tree, and others have one; parse it first")
        yield document


def _with_metadata(
    documents: Documents, meta: str | Path | None, id_column: str | None, encoding: str | None
) -> Iterator[Document]:
    each = distinct_documents(documents)
    return each if meta is None else MetadataTable(path_argument(meta, "meta"), encoding, id_column).joined(each)
