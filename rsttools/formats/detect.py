"""Telling a format from a file's name, or from a stream's first bytes."""

import re
from typing import BinaryIO

from rsttools.formats.newdoc import NEWDOC
from rsttools.formats.registry import FORMATS, INPUT_FORMATS, OUTPUT_FORMATS
from rsttools.formats.source import replayed

_BY_EXTENSION = {
    extension: name
    for name, format in FORMATS.items()
    for extension in (*[name] * format.name_is_extension, *format.extensions)
}
_MAX_LOOKAHEAD = 1 << 20
# The richer format has the narrower signature: a row of `rsd` would pass for CoNLL-U.
_SIGNATURES = {
    format.name: format.signature
    for format in sorted(FORMATS.values(), key=lambda format: -format.richness)
    if format.signature
}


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
    if named in FORMATS and FORMATS[named].signature_bytes and head.startswith(b"PK"):
        return named
    found = (name for name, one in FORMATS.items() if one.signature_bytes and re.match(one.signature_bytes, head, re.S))
    return next(found, None)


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
    for name, signature in _SIGNATURES.items():
        # Only a stream has comments: in other formats, a first line with `#` is a heading.
        if re.match(signature, body) and (FORMATS[name].stream or "#" not in comments.group()):
            return name if complete or "\n" in body else None
    if not complete and body.count("\n") < 3:
        return None
    if has_header:
        return "conllu" if not body or re.match(r"\d\S*(?:\t| +\S+(?: +\S+){8}\s*\n)", body) else "edus"
    return "text"
