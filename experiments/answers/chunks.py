"""How often chunkers cut at a paragraph break that they cannot see."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import cast

import click

from experiments import markdown
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document, Offsets
from rsttools.query.edu_places import count_words

Chunker = Callable[[Document, int], list[int]]
"""Where each chunk after the first starts."""

_LIMITS = (100, 200, 400)


def by_tree(document: Document, limit: int) -> list[int]:
    return [chunk.start for chunk in api.chunk(document, limit)][1:]


def by_sentences(document: Document, limit: int) -> list[int]:
    """As many whole sentences as fit."""
    cuts, words = [], 0
    for start, end in pairwise([*(sentence.tokens[0].start for sentence in document.sentences), len(document.text)]):
        length = count_words(document.text[start:end])
        if words and words + length > limit:
            cuts.append(start)
            words = 0
        words += length
    return cuts


def by_semchunk(document: Document, limit: int) -> list[int]:
    from semchunk.semchunk import chunk

    _, offsets = cast(
        tuple[list[str], list[Offsets]], chunk(document.text, limit, count_words, memoize=False, offsets=True)
    )
    return [start for start, _ in offsets[1:]]


CHUNKERS = {"`rst-chunk`": by_tree, "Packing sentences": by_sentences, "`semchunk`": by_semchunk}


def score(chunker: Chunker, pairs: list[tuple[Document, Document]], limit: int) -> tuple[int, float]:
    """The number of chunks, and the percentage of cuts on a break, for texts each with its parse without breaks."""
    hits = cuts = 0
    for text, parsed in pairs:
        breaks = _visible_indexes(text, text.paragraphs)
        found = _visible_indexes(parsed, chunker(parsed, limit))
        hits, cuts = hits + len(found & breaks), cuts + len(found)
    return cuts + len(pairs), 100 * hits / max(1, cuts)


def _visible_indexes(document: Document, offsets: list[int]) -> set[int]:
    visible = document.visible_offsets()
    return {bisect_left(visible, offset) for offset in offsets}


@command("chunks")
@click.argument("texts", type=Path)
@click.argument("parsed", type=Path)
@click.argument("page", type=Path)
@click.argument("table_name")
def main(texts: Path, parsed: Path, page: Path, table_name: str) -> None:
    originals = {text.id: text for text in api.read(texts)}
    pairs = [(originals[document.id], document) for document in api.read(parsed)]
    for text, document in pairs:
        document.require_text_of(text)
        if document.paragraphs:
            raise document.error("it was parsed with its paragraph breaks")
    rows = [
        [name, *("{1:.1f}% ({0} chunks)".format(*score(chunker, pairs, limit)) for limit in _LIMITS)]
        for name, chunker in CHUNKERS.items()
    ]
    table = markdown.table(["Chunker", *(f"{limit} words" for limit in _LIMITS)], rows)
    markdown.fill(page, {table_name: table})
    click.echo(table)


if __name__ == "__main__":
    main()
