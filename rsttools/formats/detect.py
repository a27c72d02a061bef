"""Telling a format from a file's name, or from a stream's first bytes."""

import os
import re
from typing import BinaryIO

from rsttools.formats.catalog import FORMATS, INPUT_FORMATS, OUTPUT_FORMATS
from rsttools.formats.newdoc import NEWDOC
from rsttools.formats.source import replayed

_BY_EXTENSION = {extension: name for name, format in FORMATS.items() for extension in format.extensions}
_TEXT_SIGNATURES = {name: format.signature for name, format in FORMATS.items() if isinstance(format.signature, str)}
_BYTE_SIGNATURES = {name: format.signature for name, format in FORMATS.items() if isinstance(format.signature, bytes)}
_MAX_LOOKAHEAD = 1 << 20


def document_id(file_name: str) -> str:
    """A file's name less `.txt`, `.out`, `.gz` and any format's extension."""
    stem, dot, extension = file_name.rpartition(".")
    known = extension.lower() in _BY_EXTENSION or extension.lower() in (*INPUT_FORMATS, "out", "gz")
    return document_id(stem) if stem and known else file_name


def original_name(file_name: str) -> str:
    """Of the file that this one holds an analysis of: `report.pdf` for `report.pdf.dis`, and for itself."""
    name = format_by_name(file_name)
    stem = file_name.removesuffix(".gz").rpartition(".")[0]
    return original_name(stem) if stem and name and not FORMATS[name].is_original else file_name


def is_original_name(file_name: str) -> bool:
    """Whether it names a text or a table of texts, and no analysis of one."""
    name = format_by_name(os.path.basename(file_name))
    return name is None or FORMATS[name].is_original or _extension(file_name) in ("jsonl", "ndjson")


def format_by_name(file_name: str) -> str | None:
    return _BY_EXTENSION.get(_extension(file_name))


def output_format_by_name(file_name: str) -> str | None:
    """We write `.tree` and `.tex` as pictures, but read such files as something else."""
    extension = _extension(file_name)
    return extension if extension in OUTPUT_FORMATS else format_by_name(file_name)


def _extension(file_name: str) -> str:
    _, dot, extension = file_name.lower().removesuffix(".gz").rpartition(".")
    return extension if dot else ""


def format_by_first_bytes(head: bytes, named: str | None) -> str | None:
    """Of a file that is not text. Any zip archive is taken for the kind that its name says."""
    if named in _BYTE_SIGNATURES and head.startswith(b"PK"):
        return named
    return next((name for name, signature in _BYTE_SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def format_by_content(stream: BinaryIO, codec: str) -> tuple[str, BinaryIO]:
    """The format of a stream, and a stream that gives the same bytes from the start."""
    head = b""
    while True:
        # read1 returns what has arrived, so a slow pipe is not held up.
        more = stream.read1(1 << 16)  # type: ignore[attr-defined]
        head += more
        name = _guess(head.decode(codec, "replace"), complete=not more or len(head) > _MAX_LOOKAHEAD)
        if name:
            return name, replayed(head, stream)


def _guess(head: str, complete: bool) -> str | None:
    comments = re.match(r"(?:\s*#[^\n]*\n)*\s*", head.lstrip("\ufeff"))
    assert comments
    body = comments.string[comments.end() :]
    has_header = any(NEWDOC.match(line) for line in comments.group().splitlines())
    for name, signature in _TEXT_SIGNATURES.items():
        # Only a stream has comments: in other formats, a first line with `#` is a heading.
        has_comments = FORMATS[name].stream and not FORMATS[name].is_original
        if re.match(signature, body) and (has_comments or "#" not in comments.group()):
            return name if complete or "\n" in body else None
    if not complete and body.count("\n") < 3:
        return None
    if has_header:
        return "conllu" if not body or re.match(r"\d\S*(?:\t| +\S+(?: +\S+){8}\s*\n)", body) else "edus"
    return "text"
