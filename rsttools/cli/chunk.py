import json
import os
from collections.abc import Iterator
from dataclasses import fields
from functools import partial

import click

from rsttools.api.queries import chunk_sizes
from rsttools.cli import options
from rsttools.cli.command import command
from rsttools.cli.input_output import Input, Output
from rsttools.cli.streams import Item, run_filter
from rsttools.core.document import Document
from rsttools.formats.catalog import FORMATS
from rsttools.formats.folders import STDIN
from rsttools.pipeline import Pipeline
from rsttools.query.chunking.chunks import DEFAULT_MAX_WORDS, Chunk, chunks_of
from rsttools.query.chunking.cuts import Sizes
from rsttools.render.spreadsheet import Rows, Table

_COLUMNS = [field.name for field in fields(Chunk) if field.name != "meta"]
_WITH_LAYOUT = "json", "conllu"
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
@options.modelling
def main(source: Input, output: Output, sizes: Sizes, pipeline: Pipeline) -> int:
    """Cut documents into chunks where their tree is loosest, with their source, lines, headings and metadata.

    A document that has no tree is parsed first.

    \b
        rst-chunk --max-words 200 manual.md > chunks.jsonl
        rst-chunk --max-tokens 256 --tokens-of sentence-transformers/all-MiniLM-L6-v2 parsed.json
    """

    def parse(items: Iterator[Item]) -> Iterator[Item]:
        return pipeline.parse_missing((_with_layout(item, source) for item in items), live=True)

    def rows(document: Document) -> Rows:
        chunks = chunks_of(document, sizes)
        return Rows([[getattr(chunk, column) for column in _COLUMNS] for chunk in chunks], document.meta)

    if output.format.name == "csv":
        return run_filter(source, output.showing("csv", partial(Table, _COLUMNS)), rows, parse)
    return run_filter(source, output.showing("jsonl", lambda: _json_lines), partial(chunks_of, sizes=sizes), parse)


def _json_lines(chunks: list[Chunk]) -> str:
    return "".join(json.dumps(vars(chunk), ensure_ascii=False).translate(_LINE_ENDS) + "\n" for chunk in chunks)


def _has_text_comment(document: Document) -> bool:
    return any(comment.startswith("# text") for comment in document.sentences[0].comments)


def _with_layout(item: Item, source: Input) -> Item:
    """An error in place of a tree that may well have been made from a richer text."""
    if not isinstance(item, Document) or source.options.format:
        return item
    origin, format = item.origin, FORMATS[item.origin.format or "text"]
    if format.name == "conllu" and len(item.sentences) == 1 and not _has_text_comment(item):
        format = FORMATS["tok"]  # Which looks the same when it has no file name.
    is_piped = origin.read_from == "stdin" or not os.path.isfile(origin.read_from or "")
    if format.is_original or format.name in _WITH_LAYOUT or not (is_piped or origin.made_from_text):
        return item
    error = item.error(
        f"{format.name} has lost the text's code, tables, headings and source; give rst-chunk the text itself, "
        f"or parse with --to json, or take it as it is with --from {format.name}"
    )
    if list(source.paths) == [STDIN]:
        raise error  # All the rest of the stream is in this format too.
    return error
