"""E-mail: the body is the text, and the main headers are metadata. Attachments are not read."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from rsttools.core.blocks import nested, with_typed_lists
from rsttools.core.document import Block, Document
from rsttools.core.errors import DataError
from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.html import read_fragment
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.documents.text import text_document
from rsttools.formats.source import Source

MAX_MESSAGE = 100_000_000
"""In bytes, with its attachments."""

_HEADERS = ("subject", "from", "to", "cc", "date", "message-id")
_ESCAPED_FROM = re.compile(rb"^>(>*From )")
_ENVELOPE = re.compile(rb"From \S* .*\d\d:\d\d")
_BOM = b"\xef\xbb\xbf"


def read(source: Source) -> Iterator[Document]:
    if (content := source.content(MAX_MESSAGE).removeprefix(_BOM).lstrip()).strip():
        yield from _message(source, content, 0)


def read_mbox(source: Source) -> Iterator[Document | DataError]:
    """A message at a time, which the standard library's `mailbox` cannot do for a stream."""
    for number, (line, content) in enumerate(_messages(source), 1):
        try:
            yield from _message(replace(source, id=f"{source.id}-{number}"), content, line)
        except DataError as error:
            yield source.error(error.cause, line)


def _messages(source: Source) -> Iterator[tuple[int, bytes]]:
    message, first = io.BytesIO(), 0
    for number, line in enumerate(iter(lambda: source.stream.readline(MAX_MESSAGE), b""), 1):
        if _ENVELOPE.match(line.removeprefix(_BOM)):
            if message.getvalue().strip():
                yield first, message.getvalue()
            message, first = io.BytesIO(), number
        elif message.write(_ESCAPED_FROM.sub(rb"\1", line)) and message.tell() > MAX_MESSAGE:
            raise source.error(f"a message is larger than the limit of {MAX_MESSAGE:,} bytes", first)
    if message.getvalue().strip():
        yield first, message.getvalue()


def _message(source: Source, content: bytes, lines_before: int) -> Iterator[Document]:
    from email import message_from_bytes, policy

    # Space at a line's end is padding that a mail server may add.
    content = b"".join(line.rstrip(b" \t") + b"\n" for line in content.splitlines())
    try:
        message = message_from_bytes(content, policy=policy.default)
        meta = {name: str(message[name]) for name in _HEADERS if message[name]}
        body = message.get_body(("plain", "html"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise source.error(f"its headers cannot be read: {error}") from error
    payload = body and body.get_payload(decode=True)
    if not body or not isinstance(payload, bytes) or not payload.strip():
        source.warn("this message has no text, so it is skipped", lines_before or None)
        return
    charset = body.get_content_charset()
    try:
        declared = replace(source, encoding=source.encoding or (None if charset == "us-ascii" else charset))
        text = LINE_BREAK.sub("\n", declared.decoded(payload)).strip()
    except LookupError as error:
        raise source.error(f"its charset {charset!r} is unknown; name the right one with --encoding") from error
    if body.get_content_subtype() == "html":
        documents = list(read_fragment(source, text, {}, is_whole_page=True))
    else:
        plain = with_typed_lists(text_document(source, source.id, text))
        paragraphs = (Block("paragraph", *offsets) for offsets in plain.paragraph_offsets)
        documents = [replace(plain, blocks=nested([*plain.blocks, *paragraphs]))]
    # The subject may have the body's words.
    original = content.decode(errors="replace")
    headers, blank, rest = original.partition("\n\n")
    for document in documents:
        placed = with_lines_in(replace(document, meta=meta), "\n" * headers.count("\n") + blank + rest)
        yield _lower_by(placed, lines_before)


def _lower_by(document: Document, count: int) -> Document:
    blocks = [b._replace(lines=b.lines and (b.lines[0] + count, b.lines[1] + count)) for b in document.blocks]
    return replace(document, blocks=blocks).with_origin(
        line_starts=[(at, line + count) for at, line in document.origin.line_starts]
    )
