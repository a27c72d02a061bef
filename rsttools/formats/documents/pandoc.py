"""Word, OpenDocument, EPUB, LaTeX and reStructuredText, which pandoc turns into HTML for us."""

import io
import json
import re
import shutil
import zlib
from collections.abc import Iterator
from typing import Any

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.html import MAX_HTML, read_fragment
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.source import Source

MAX_ARCHIVE = 200_000_000
"""In bytes, both packed and unpacked."""
MAX_SOURCE = 5_000_000
"""In characters."""
MAX_SECONDS = 120
"""A LaTeX macro can expand without end."""
_MEMORY = ("+RTS", "-M2g", "-RTS")
# Pandoc takes these out of the text.
_OPENING_FIELDS = {"title": "Header", "subtitle": "Para", "abstract": "Para"}
_HEADER_ROWS_TAG = re.compile(rb"</?table:table-header-rows\b[^>]*>")


def read_archive(source: Source, kind: str) -> Iterator[Document]:
    import zipfile

    content = source.content(MAX_ARCHIVE)
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if kind == "odt" and size <= MAX_ARCHIVE:
            content = _with_plain_header_rows(content)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise source.error(f"this is no {kind} file, or it is cut short or has a password") from error
    if size > MAX_ARCHIVE:
        raise source.error(f"it expands to more than the limit of {MAX_ARCHIVE:,} bytes")
    return _converted(source, content, kind, "")


def _with_plain_header_rows(odt: bytes) -> bytes:
    """Pandoc 2 drops the rows that an OpenDocument table marks as its header."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(odt)) as original, zipfile.ZipFile(changed := io.BytesIO(), "w") as copy:
        for member in original.infolist():
            part = original.read(member)
            copy.writestr(member, _HEADER_ROWS_TAG.sub(b"", part) if member.filename == "content.xml" else part)
    return changed.getvalue()


def read_markup(source: Source, kind: str) -> Iterator[Document]:
    text = LINE_BREAK.sub("\n", source.text(MAX_SOURCE)).replace("\n\ufeff", "\n").replace("\u00a0", " ")
    return _converted(source, text.encode(errors="replace"), kind, text) if text.strip() else iter(())


def _converted(source: Source, content: bytes, kind: str, original: str) -> Iterator[Document]:
    tree = json.loads(_pandoc(source, content, f"--from={kind}", "--to=json"))
    meta = {key: value for key, field in tree["meta"].items() if (value := _plain(field)) not in ("", [], {})}
    opening = [block for key, tag in _OPENING_FIELDS.items() for block in _as_blocks(tree["meta"].get(key), tag)]
    # A book has a title page of its own.
    tree["blocks"][:0] = [] if kind == "epub" else opening
    html = _pandoc(source, json.dumps(tree).encode(), "--from=json", "--to=html5", "--mathjax", "--wrap=none")
    if len(html) > MAX_HTML:
        raise source.error(f"its text is longer than the limit of {MAX_HTML:,} bytes; split it into several")
    meta.pop("abstract", None)
    return (with_lines_in(document, original) for document in read_fragment(source, html.decode(), meta))


def _pandoc(source: Source, content: bytes, *options: str) -> bytes:
    """In its sandbox, it reads no file and no URL that the document names."""
    import subprocess

    if not (program := shutil.which("pandoc")):
        raise source.error("reading this needs pandoc; install it with apt, brew or conda, or from pandoc.org")
    try:
        command = [program, *_MEMORY, "--sandbox", *options]
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise source.error(f"pandoc took longer than the limit of {MAX_SECONDS} seconds") from error
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        raise source.error(
            f"pandoc, of which 2.15 or later is needed, cannot read it: {' '.join(messages.split())[:200]}"
        )
    for message in messages.splitlines():
        if "include" in message.lower():
            source.warn(f"a file that it includes is not read: {message.removeprefix('[WARNING] ')}")
    return done.stdout


def _as_blocks(field: dict[str, Any] | None, tag: str) -> list[Any]:
    if field and field["t"] == "MetaInlines":
        return [{"t": tag, "c": [1, ["", [], []], field["c"]] if tag == "Header" else field["c"]}]
    return list(field["c"]) if field and field["t"] == "MetaBlocks" else []


def _plain(node: Any) -> Any:
    """A field of pandoc's metadata as a JSON value."""
    if isinstance(node, list):
        return "".join(_plain(part) for part in node if isinstance(part, list | dict))
    kind, content = node["t"], node.get("c")
    if kind in ("Str", "MetaString", "MetaBool"):
        return content
    if kind == "MetaList":
        return [_plain(part) for part in content] if len(content) != 1 else _plain(content[0])
    if kind == "MetaMap":
        return {key: _plain(part) for key, part in content.items()}
    if kind in ("Code", "Math"):
        return content[-1]
    return " " if kind in ("Space", "SoftBreak", "LineBreak") else "" if kind == "Note" else _plain(content or [])
