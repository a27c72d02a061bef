"""Files that hold no plain text, each with the command that turns it into some."""

import re
import shlex

from rsttools.core.errors import DataError
from rsttools.formats.source import Source

_TO_MARKDOWN = "pandoc -f {kind} -t gfm {file}", "markdown"
_WITH_LIBREOFFICE = "libreoffice --headless --convert-to {kind} {file}", None
_HOLDING_TEXT = ("an old Word document", "an RTF document")
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_IMAGE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP"
_SHORTEST_JUDGED = 100
# Its first bytes, its extensions if those leave a doubt, what it is, the converter's name for that or for the
# result, and the command with the format that it pipes out.
_KINDS = [
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "xls ods", "a spreadsheet", "xlsx", _WITH_LIBREOFFICE),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "pptx ppt odp", "a presentation", "pdf", _WITH_LIBREOFFICE),
    (rb"PK\x03\x04", "", "a zip archive", "", ("unzip {file}", None)),
    (rb"\xd0\xcf\x11\xe0", "", "an old Word document", "docx", _WITH_LIBREOFFICE),
    (rb"\{\\rtf\d", "", "an RTF document", "rtf", _TO_MARKDOWN),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ\x00", "tar.bz2 tar.xz", "an archive", "", ("tar xf {file}", None)),
    (rb".{257}ustar[\x00 ]{2}|.{257}ustar\x0000", "", "an archive", "", ("tar xf {file}", None)),
    (rb"BZh\d1AY", "", "compressed", "", ("bzip2 -dc {file}", "")),
    (rb"\xfd7zXZ\x00", "", "compressed", "", ("xz -dc {file}", "")),
    (rb"\x28\xb5\x2f\xfd", "", "compressed", "", ("zstd -dc {file}", "")),
    (rb"SQLite format 3\x00", "", "an SQLite database", "", ("sqlite3 -json {file} 'SELECT * FROM …'", "jsonl")),
    (_IMAGE, "", "an image", "", ("tesseract {file} -", "pdftext")),
]


class NoText(DataError):
    """In a folder, such a file is passed over."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None, kind: str = "binary") -> None:
        super().__init__(cause, source, line)
        self.kind = kind


def refuse_binary(source: Source, is_named_as_text: bool = True) -> None:
    head = source.head()
    if head.startswith(b"\xd0\xcf\x11\xe0") and source.name.lower().endswith((".xlsx", ".docx")):
        raise source.error("it has a password, or is in Office's older format; save it again with no password")
    for signature, extensions, what, kind, (command, piped) in _KINDS:
        is_named = not extensions or source.name.lower().endswith(tuple(f".{name}" for name in extensions.split()))
        if is_named and re.match(signature, head, re.DOTALL):
            file = "FILE" if source.name == "stdin" else shlex.quote(re.sub("^-", "./-", source.name))
            pipe = "" if piped is None else " | rst-parse" + (f" --from {piped}" if piped else "")
            cause = f"this is {what}, not text; convert it: {command.format(file=file, kind=kind)}{pipe}"
            raise source.error(cause) if what in _HOLDING_TEXT else NoText(cause, source.name, kind=what)
    if source.encoding or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return
    # A stray NUL, or the run of them that a crash leaves, is left to the reader, where it may cost only one record.
    head = re.sub(rb"\0+", b"\0", head) if is_named_as_text else head
    # In UTF-16, most alphabets have a control character in each letter, and a NUL only in spaces and punctuation.
    has_controls = b"\0" in head and 20 * len(_CONTROLS.findall(head)) > len(head) > _SHORTEST_JUDGED
    if 20 * head.count(b"\0") > len(head) or has_controls:
        error = source.nul_error(head.count(b"\n", 0, max(0, head.find(b"\0"))) + 1)
        whole = source.error(f"none of it is read: it {error.cause}", error.line)
        raise whole if is_named_as_text else NoText(error.cause, source.name, error.line)
