import json
from collections.abc import Iterator
from typing import Any

import click

from rsttools.cli import options
from rsttools.cli.answers import Lines, LineWriter
from rsttools.cli.command import command
from rsttools.cli.streams import run_filter
from rsttools.core.document import Document
from rsttools.query.chunking import DEFAULT_MAX_WORDS, chunks_of
from rsttools.render.edu_table import Table

_COLUMNS = ("id", "document", "start", "end", "text", "headings")
# JSON allows these in a string, but many readers of lines end a line there.
_LINE_ENDS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


@command("rst-chunk")
@options.filtering(["jsonl", "csv"], default="jsonl", in_place=False)
@click.option(
    "--max-words",
    metavar="N",
    type=click.IntRange(min=1),
    default=DEFAULT_MAX_WORDS,
    help=f"The most words in a chunk. Default: {DEFAULT_MAX_WORDS}.",
)
def main(max_words: int, **stream: Any) -> int:
    """Cut parsed text into chunks where its tree is loosest, with their offsets, headings and metadata.

    \b
        rst-parse --to json manual.md | rst-chunk --max-words 200 > chunks.jsonl
    """

    def records(document: Document) -> Iterator[str]:
        for chunk in chunks_of(document, max_words):
            yield json.dumps(vars(chunk), ensure_ascii=False).translate(_LINE_ENDS) + "\n"

    def new_table() -> LineWriter:
        table = Table(_COLUMNS)
        return lambda document: table.lines(
            ([getattr(chunk, column) for column in _COLUMNS] for chunk in chunks_of(document, max_words)), document.meta
        )

    new_writer = new_table if stream["to_format"] == "csv" else lambda: records
    destination = Lines(new_writer, stream["to_format"], stream["inputs"], stream["output"])
    return run_filter(lambda document: document, destination=destination, **stream)
