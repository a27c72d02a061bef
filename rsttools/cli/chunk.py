import json

import click

from rsttools.api.queries import chunk_sizes
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.ends import Input, Output
from rsttools.cli.streams import run_filter
from rsttools.core.document import Document
from rsttools.formats.views import table_writer
from rsttools.query.chunking.chunks import DEFAULT_MAX_WORDS, chunks_of
from rsttools.query.chunking.cuts import Sizes

_COLUMNS = (
    "id",
    "document",
    "start",
    "end",
    "text",
    "headings",
    "source",
    "lines",
    "pages",
    "context",
    "parent",
    "digest",
)
# JSON allows these in a string, but many readers of lines end a line there.
_LINE_ENDS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def _size(name: str, help: str) -> options.Decorator:
    return click.option(name, metavar="N", type=click.IntRange(min=1), help=help)


@command("rst-chunk")
@options.filtering(["jsonl", "csv"], default="jsonl", in_place=False)
@options.grouped(
    "sizes",
    chunk_sizes,
    _size("--max-words", f"The most words in a chunk. Default: {DEFAULT_MAX_WORDS}, if no limit is given."),
    _size("--max-characters", "The most characters in a chunk."),
    _size("--max-tokens", "The most tokens in a chunk, with the tokenizer's special ones."),
    click.option("--tokens-of", metavar="NAME|PATH", help="The Hugging Face tokenizer that counts them."),
    click.option(
        "--overlap",
        metavar="N",
        type=click.IntRange(min=0),
        default=0,
        help="Repeat up to N units from the chunk before, in whole sentences or EDUs.",
    ),
    _size("--parent-size", "Also give each chunk the parent, of up to N units, that holds it."),
)
def main(source: Input, output: Output, sizes: Sizes) -> int:
    """Cut parsed text into chunks where its tree is loosest, with their source, lines, headings and metadata.

    \b
        rst-parse --to json manual.md | rst-chunk --max-words 200 > chunks.jsonl
        rst-chunk --max-tokens 256 --tokens-of sentence-transformers/all-MiniLM-L6-v2 parsed.json
    """

    def records(document: Document) -> str:
        lines = (json.dumps(vars(chunk), ensure_ascii=False) for chunk in chunks_of(document, sizes))
        return "".join(line.translate(_LINE_ENDS) + "\n" for line in lines)

    def rows(document: Document) -> list[list[object]]:
        return [[getattr(chunk, column) for column in _COLUMNS] for chunk in chunks_of(document, sizes)]

    if output.format.name == "csv":
        return run_filter(source, output.showing("csv", table_writer(_COLUMNS, rows)))
    return run_filter(source, output.showing("jsonl", lambda: records))
