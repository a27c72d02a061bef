"""E-mail: what a mail program shows is the text, and the main headers are metadata."""

import binascii
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import unescape
from itertools import chain, groupby, pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from rsttools.core.blocks import nested, with_typed_lists
from rsttools.core.document import Block, Document
from rsttools.core.errors import DataError
from rsttools.formats.documents.completeness import missing, quotation, warn_quoting
from rsttools.formats.documents.html import read_fragment
from rsttools.formats.documents.line_matching import with_lines_in
from rsttools.formats.documents.mail_text import quoted_runs
from rsttools.formats.documents.text import text_document
from rsttools.formats.source import Source

if TYPE_CHECKING:
    from email.message import Message

MAX_MESSAGE = 100_000_000
"""In bytes, with its attachments."""
MAX_HEADER = 20_000
"""In characters. The time and memory to decode a header grow with the square of its length."""
MAX_DEPTH = 40
"""Of parts within parts."""

_HEADER = re.compile(rb"[!-9;-~]+[ \t]*:")
_USUAL_HEADER = re.compile(rb"(?i)(?:\w+-[\w-]+|from|to|b?cc|subject|date|sender|received|references)[ \t]*:")
_NOT_PROSE = (
    *("calendar", "css", "csv", "javascript", "rfc822-headers", "rtf", "vcard", "x-amp-html", "x-vcard"),
    *("watch-html", "xml"),
)
_HEADERS = ("subject", "from", "to", "cc", "date", "message-id")
_ESCAPED_FROM = re.compile(rb"^>(>*From )")
_ENVELOPE = re.compile(rb"From \S*(?: .*\d\d:\d\d|\s*$)")
_FULL_ENVELOPE = re.compile(rb"From \S* .*\d\d:\d\d:\d\d [-+\w ]{0,12}\d{4}\b")
"""Any less, and it may be a sentence, unless a usual header follows."""
# Thunderbird's flag and mutt's, which stay in the file until the folder is compacted.
_DELETED = re.compile(rb"X-Mozilla-Status: *\w{3}[89a-fA-F]\b|X-Status: *[A-Z]*D")
_HIDES = re.compile(
    r"(?i)<(?:s|del|strike)[\s>]|line-through|display\s*:\s*none|[\s:]hidden\b|(?:size|opacity|max-height):\s*0(?![.\d])"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s(?![^\[\n]{0,200}\])|(?<=[。！？])|\n")
_FOR_LINKS_AND_PICTURES = re.compile(r"(?:https?|mailto|cid|tel):\S+|\[image:[^\]\n]*|\[\d+\]")
_MARKUP = re.compile(r"</?[a-z]+ ?/?>|&#?\w+;|^#+ ", re.MULTILINE)
_ALT_TEXT = re.compile(r"""\salt=["']?((?<=")[^"]*|(?<=')[^']*|[^\s>]*)""")
_TYPED_WORD = re.compile(r"[^\s>]+")
_AS_IN_ASCII = str.maketrans("‘’“”–—−", "''\"\"---")
_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]+|(?:(?<!\S)[-+<>])?\d+(?:[.,:]\d+)*|<(?= \d)|[$€£¥%°±×≤≥≠≈\u3040-\u9fff]")
_APPLES_WRAPPING = re.compile(rb"\d+ *\r?\n(.*)<\?xml.{0,500}?<plist", re.DOTALL)
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (.+)\n(?:[ -`]*\n)++end$\n*", re.MULTILINE)
_REST_OF_TEXT = re.compile(r"ATT\d{5}\.+(?:txt|html?)$")
_CHARSET_LABEL = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?[^?\s]*\?=)")
_NOT_AS_ON_THE_WEB = ("us-ascii", "utf-7", "iso-2022-kr", "hz-gb-2312", "cp850", "ibm850", "cp932", "cp949")
_CUT_OFF = "this message seems to be cut off, since {}"
_BOM = b"\xef\xbb\xbf"


class _Passage(NamedTuple):
    document: Document
    quote_depth: int = 0
    html: str = ""


def read(source: Source) -> Iterator[Document]:
    if (content := source.content(MAX_MESSAGE).removeprefix(_BOM).lstrip()).strip():
        emlx = _APPLES_WRAPPING.match(content)
        yield from _message(source, emlx[1], 1) if emlx else _message(source, content, 0)


def read_mbox(source: Source) -> Iterator[Document | DataError]:
    """A message at a time, which the standard library's `mailbox` cannot do for a stream."""
    number = 0
    for number, (line, content) in enumerate(_messages(source), 1):
        headers = list(takewhile(bytes.strip, io.BytesIO(content)))
        if any(map(_DELETED.match, headers)):
            source.note_once("deleted", "messages that are marked as deleted are skipped, here and later", line)
        # Pine and some servers keep the folder's own data in a first message.
        elif number > 1 or not any(header.startswith(b"X-IMAP:") for header in headers):
            try:
                yield from _message(replace(source, id=f"{source.id}-{number}", part_line=line), content, line)
            except DataError as error:
                yield error
    if not number:
        source.warn("it has no messages")


def _messages(source: Source) -> Iterator[tuple[int, bytes]]:
    message, first = io.BytesIO(), 0
    pieces = iter(lambda: source.stream.readline(MAX_MESSAGE), b"")
    lines = (line for piece in pieces for line in piece.splitlines(keepends=True))
    for number, (line, below) in enumerate(pairwise(chain(lines, [b""])), 1):
        # What is appended after a crash follows the NULs that it left.
        cut_off, hole, start = line.removeprefix(_BOM).rpartition(b"\0")
        if _FULL_ENVELOPE.match(start) or _ENVELOPE.match(start) and (number == 1 or _USUAL_HEADER.match(below)):
            message.write(cut_off + hole)
            if message.getvalue().strip():
                yield first, message.getvalue()
            message, first = io.BytesIO(), number
        elif message.write(_ESCAPED_FROM.sub(rb"\1", line)) and message.tell() > MAX_MESSAGE:
            raise source.error(f"a message is larger than the limit of {MAX_MESSAGE:,} bytes", first)
    if message.getvalue().strip():
        yield first, message.getvalue()


def _message(source: Source, content: bytes, lines_before: int) -> Iterator[Document]:
    from email import message_from_bytes
    from email.errors import CloseBoundaryNotFoundDefect

    lines = content.splitlines()
    # If not even the line below the headers is empty, a server has padded every line.
    if all(lines):
        lines = [line.rstrip(b" \t") for line in lines]
    headers = _header_lines(lines)
    body = b"\n".join(lines[len(headers) :])
    message = message_from_bytes(b"\n".join([*_well_formed(source, headers), b"", body.removeprefix(b"\n")]))
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        source.warn(_CUT_OFF.format("its last part has no end"))
    elif b"\0" * 16 in content:
        source.warn(_CUT_OFF.format("it has a run of NUL bytes, as a crash leaves"))
    if not (passages := _shown(source, message, 0)):
        source.warn("this message has no text, so it is skipped")
        return
    document = _joined(source.id, passages)
    document.meta = _metadata(message)
    # The subject may have the body's words.
    yield with_lines_in(document, body.decode(errors="replace"), lines_before + len(headers) + 1)


def _header_lines(lines: list[bytes]) -> list[bytes]:
    """Scripts forget the blank line below them, so prose that no usual header follows is the body."""
    block = lines[: lines.index(b"")] if b"" in lines else lines
    last_usual = max((index for index, line in enumerate(block) if _USUAL_HEADER.match(line)), default=-1)
    for index, line in enumerate(block):
        if index > last_usual and not _HEADER.match(line) and not (index and line[:1].isspace()):
            return block[:index]
    return block


def _well_formed(source: Source, headers: list[bytes]) -> Iterator[bytes]:
    """The standard library would take a malformed header, and all below it, for the body."""
    for line in headers:
        if _HEADER.match(line):
            name, _, value = line.partition(b":")
            yield name.rstrip() + b":" + value
        elif line[:1].isspace():
            yield line
        elif not _ENVELOPE.match(line):
            source.warn(f"a malformed header is left out: {quotation(line.decode(errors='replace'))}")


def _metadata(message: "Message") -> dict[str, str]:
    from email.policy import default

    headers = [(name.lower(), " ".join(value.split())) for name, value in message.raw_items()]
    typed = dict(reversed(headers))
    typed |= {name: ", ".join(value for own, value in headers if own == name and value) for name in ("to", "cc")}
    meta = {}
    for name in filter(typed.get, _HEADERS):
        meta[name] = typed[name][:MAX_HEADER].encode(errors="surrogateescape").decode(errors="replace")
        # The library's parsers of dates, addresses and ids fail on real mail. That of subjects only decodes.
        with suppress(ValueError, LookupError):
            meta[name] = str(default.header_factory("subject", _CHARSET_LABEL.sub(_as_on_the_web, meta[name])))
    return meta


def _as_on_the_web(label: re.Match[str]) -> str:
    from rsttools.formats.documents.markup.html_tree import codec_for

    with suppress(LookupError, ValueError):
        return label[0] if label[0].lower() in (*_NOT_AS_ON_THE_WEB, "utf-8") else codec_for(label[0])
    return label[0]


def _shown(source: Source, part: "Message", depth: int) -> list[_Passage]:
    if depth > MAX_DEPTH:
        raise source.error(f"its parts nest deeper than the limit of {MAX_DEPTH}")
    kind, subtype = part.get_content_maintype(), part.get_content_subtype()
    if subtype in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise source.error("it is encrypted or sealed; save it from a mail program that can open it")
    if subtype == "partial" and part.get_param("number") != "1":
        raise source.error("it is a later part of a split message; join the parts in a mail program")
    is_text = kind in ("text", "multipart", "message") and subtype not in _NOT_PROSE
    # Exchange gives such a name to the text that follows an attachment.
    is_attached = part.get_content_disposition() == "attachment" and not _REST_OF_TEXT.match(part.get_filename(""))
    if not is_text or depth and is_attached:
        if kind != "image" and "signature" not in subtype:
            _note_attachment(source, part.get_filename() or part.get_content_type())
        return []
    if not part.is_multipart():
        return _text_part(source, part)
    children = [child for child in part.get_payload() if not isinstance(child, str)]
    if kind == "message":
        children = [_decoded_message(source, part, child) for child in children]
    if subtype == "related":
        children.sort(key=lambda child: child["content-id"] != part.get_param("start", ""))
    versions = [passages for child in children if (passages := _shown(source, child, depth + 1))]
    if subtype == "alternative" and versions or subtype == "related" and _are_twins(versions):
        return _best_version(source, versions)
    return [passage for version in versions for passage in version]


def _note_attachment(source: Source, name: str) -> None:
    source.note_once("attachments", f"attachments are not read, here and in later messages: {name}")


def _texts_of(versions: list[list[_Passage]]) -> list[str]:
    return ["\n".join(passage.document.text for passage in version) for version in versions]


def _are_twins(versions: list[list[_Passage]]) -> bool:
    """Scripts put a plain and an HTML version side by side, without saying that they are alternatives."""
    texts = _texts_of(versions)
    return len(texts) == 2 and not (any(_unsaid(*texts)) and any(_unsaid(*texts[::-1])))


def _decoded_message(source: Source, wrapper: "Message", message: "Message") -> "Message":
    """Some programs encode a forwarded message as a whole, which the standard forbids and the library ignores."""
    from email import message_from_bytes

    encoding = str(wrapper["content-transfer-encoding"]).lower()
    if "quoted-printable" not in encoding and ("base64" not in encoding or message.keys()):
        return message
    wrapper.set_payload(message.as_bytes().decode("ascii", "surrogateescape"))
    return message_from_bytes(_payload(source, wrapper).lstrip())


def _best_version(source: Source, versions: list[list[_Passage]]) -> list[_Passage]:
    """Mail programs show the last. A plain one marks its quotes better, but may be a stand-in, and cannot hide text.

    If a program made it from the HTML, it may also spell out links, pictures and styles.
    """
    texts = _texts_of(versions)
    html = "".join(passage.html for passage in versions[-1])
    typed = unescape(
        re.sub("(?s)<!--(?:(?!<!--).)*?-->|<[^<>]*>", lambda tag: f" {' '.join(_ALT_TEXT.findall(tag[0]))} ", html)
    )
    best = next((index for index, text in enumerate(texts) if _says_as_much(text, texts[-1])), -1)
    # White or tiny text, symbol fonts, pictures' names and styles: the HTML has these words, but does not show them.
    unshown = set(_words(texts[0]).split()).difference(_words(texts[-1]).split()).intersection(_words(typed).split())
    kept = texts[best]
    if _HIDES.search(html) or unshown:
        best, kept = -1, f"{texts[-1]}\n{typed}"
    elif (_kinds(versions[-1]) - _kinds(versions[best])) & {"table", "code", "quote"}:
        best, kept = -1, texts[-1]  # In the plain text, these would be the sender's prose.
    unsaid = (passage for text in texts for passage in _unsaid(text, kept))
    warn_quoting(source, "another version of this message is not read, and also says", unsaid)
    return versions[best]


def _kinds(version: list[_Passage]) -> set[str]:
    kinds = {block.kind for passage in version for block in passage.document.blocks}
    return {*kinds, *("quote" for passage in version if passage.quote_depth)}


def _says_as_much(text: str, shown: str) -> bool:
    """With each word as it is typed there, since `*very*` or `Ann,We` is what a program made of the HTML."""
    spells_out_more = any(
        len(kind.findall(text)) > len(kind.findall(shown)) for kind in (_FOR_LINKS_AND_PICTURES, _MARKUP)
    )
    own, wanted = (Counter(_TYPED_WORD.findall(one.translate(_AS_IN_ASCII))) for one in (text, shown))
    return not spells_out_more and wanted <= own and not any(_unsaid(shown, text))


def _unsaid(text: str, other: str) -> Iterator[str]:
    """The sentences and lines of `text` that `other` does not have word for word, or whose words it has too seldom."""
    passages = _SENTENCE_BREAK.split(text)
    absent = set(missing(passages, other, _words))
    surplus = Counter(_words(text).split()) - Counter(_words(other).split())
    for passage in passages:
        if passage in absent or surplus and (words := Counter(_words(passage).split())) and words <= surplus:
            yield passage


def _words(text: str) -> str:
    """And figures and signs, but not what plain text has for links and pictures. Each is between spaces."""
    text = _FOR_LINKS_AND_PICTURES.sub("", text.lower().replace("−", "-"))
    return "".join(f" {word} " for word in _WORD.findall(text))


def _text_part(source: Source, part: "Message") -> list[_Passage]:
    from rsttools.formats.documents.markup.html_tree import decode_html

    if not (payload := _payload(source, part)).strip():
        return []
    charset, is_html = part.get_content_charset(), part.get_content_subtype() == "html"
    if source.encoding or not charset:
        text = decode_html(source, payload) if is_html else source.decoded(payload)
    else:
        text = _decoded(source, payload, charset)
    if part.get_content_subtype() == "enriched":
        # RFC 1896: commands look like tags, `<<` is `<`, and a lone line break is a space.
        text = re.sub(r"(?i)<(<)|<param>[^<]*</param>|</?[a-z0-9-]+>", r"\1", text)
        text = re.sub(r"\n(\n*)", lambda breaks: breaks[1] or " ", text)
    if is_html:
        return [_Passage(document, html=text) for document in read_fragment(source, text, {})]
    if attached := _UUENCODED.search(text):
        _note_attachment(source, attached[1])
        text = _UUENCODED.sub("", text)
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    texts = quoted_runs(text, is_flowed, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    if source.paragraphs == "auto" and len(texts) > 1:
        source = replace(source, paragraphs="blank")
    return [_Passage(_with_blocks(text_document(source, source.id, text)), depth) for depth, text in texts if text]


def _payload(source: Source, part: "Message") -> bytes:
    """The standard library is misled by spaces at the ends of lines, and stops at base64's first padding."""
    encoding = "".join(str(part["content-transfer-encoding"] or "").lower().split()[:1]).strip('";')
    del part["content-transfer-encoding"]
    if encoding not in ("base64", "quoted-printable"):
        part["content-transfer-encoding"] = encoding
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    if encoding == "quoted-printable":
        return binascii.a2b_qp(re.sub(rb"=[ \t]+\n", b"=\n", payload))
    if encoding != "base64":
        return payload
    # A mailing list may add a footer of plain text, and a script may leave one above.
    pieces = []
    for is_plain, lines in groupby(payload.split(b"\n"), lambda line: bool(re.search(rb"\S \S|^--|^__", line))):
        text = b"\n".join(lines)
        if is_plain:
            pieces.append(b"\n" + text + b"\n")
        else:
            chunks = re.sub(rb"[^A-Za-z0-9+/=]", b"", text).split(b"=")
            if len(chunks) == 1 and len(chunks[0]) % 4 and payload.endswith(text):
                source.warn(_CUT_OFF.format("its base64 stops in the middle of a group"))
            for chunk in chunks:
                pieces.append(binascii.a2b_base64((chunk[:-1] if len(chunk) % 4 == 1 else chunk) + b"=="))
    return b"".join(pieces)


def _decoded(source: Source, payload: bytes, charset: str) -> str:
    from rsttools.formats.documents.markup.html_tree import codec_for

    # Many programs call UTF-8 ASCII, and the web's standard leaves out some charsets of mail.
    if charset.removeprefix("unicode-1-1-") in _NOT_AS_ON_THE_WEB:
        with suppress(UnicodeError):
            return payload.decode("utf-8" if charset == "us-ascii" else charset)
    try:
        text = payload.decode(codec_for(charset))
    except (LookupError, ValueError):
        return source.decoded(payload)
    if damaged := re.search(r".{0,40}\ufffd.{0,40}", text):
        source.warn(f"some bytes are not {charset}, which --encoding overrules: {quotation(damaged[0])}")
    return text


def _with_blocks(document: Document) -> Document:
    document = with_typed_lists(document)
    paragraphs = (Block("paragraph", *offsets) for offsets in document.paragraph_offsets)
    return replace(document, blocks=nested([*document.blocks, *paragraphs]))


def _joined(id: str, passages: list[_Passage]) -> Document:
    blocks: list[Block] = []
    open_quotes: list[int] = []
    starts: list[int] = []
    offset = 0
    for document, depth, _ in passages:
        end = offset + len(document.text)
        del open_quotes[depth:]
        while len(open_quotes) < depth:
            open_quotes.append(len(blocks))
            blocks.append(Block("quote", offset, end))
        for index in open_quotes:
            blocks[index] = blocks[index]._replace(end=end)
        blocks += (block._replace(start=offset + block.start, end=offset + block.end) for block in document.blocks)
        starts += (offset + start for start, _ in document.paragraph_offsets)
        offset = end + len("\n\n")
    return Document(id, "\n\n".join(passage.document.text for passage in passages), starts[1:], blocks=blocks)
