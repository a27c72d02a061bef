"""The parts of a zip archive, of which none is unpacked before its size has been checked."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter
from typing import Any
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from rsttools.core.errors import DataError
from rsttools.formats.documents.markup.numerals import numeral
from rsttools.formats.documents.markup.preformatted import is_prose
from rsttools.formats.source import Source

MAX_ARCHIVE = 200_000_000
"""In bytes, both packed and unpacked."""
MAX_MARKUP = 6_000_000
"""Tags and attributes, each of which takes about 200 bytes once it is parsed."""
_METADATA = {"title": "title", "author": "creator", "subject": "subject", "language": "language"}
_AROUND_NUMBER = re.compile(r"^((?:<[^<>]*>)*+)(?:[.)]|\[\]|\(\))\s(?!\.)")
"""The signs that were typed around a note's own number."""
_CAPTION_STYLE = re.compile(r"(?:\w+[ _])?(?:image|table|fig(?:ure)?)?[ _]?caption")
_QUOTE_STYLE = re.compile(r"(?:intense|long|block|display(?:ed)?)? ?quot(?:e|ations?)|block text")


class _NoDtd(etree.Resolver):
    """LibreOffice may repeat an `xml:id`. But told to allow that, libxml2 would open the DTD that a part names."""

    def resolve(self, _url: str | None, _id: str | None, context: Any) -> Any:
        return self.resolve_string("", context)


class Archive:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.content = source.content(MAX_ARCHIVE)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(self.content))
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise self.damaged("it is no zip archive") from error
        self.members = {member.filename.replace("\\", "/").lower(): member for member in self._zip.infolist()}
        folders = [name.removesuffix("mimetype") for name in self.members if re.fullmatch("[^/]+/mimetype", name)]
        if folders and "mimetype" not in self.members:  # The folder was zipped, and not its files.
            self.members = {name.removeprefix(folders[0]): member for name, member in self.members.items()}
        self._bytes_left, self._markup_left = MAX_ARCHIVE, MAX_MARKUP
        if sum(member.file_size for member in self._zip.infolist()) > MAX_ARCHIVE:
            raise self._too_large()
        # Python unpacks the other methods without a bound, and these formats allow none of them.
        if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in self._zip.infolist()):
            raise self.damaged("it is compressed by another method than deflate")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self.members

    def size(self, name: str) -> int:
        return self.members[name.lower()].file_size if name in self else 0

    def read(self, name: str) -> bytes:
        if not (member := self.members.get(name.lower())):
            raise self.damaged(f"it lacks {name}")
        # A part may be named many times.
        self._bytes_left -= member.file_size
        if self._bytes_left < 0:
            raise self._too_large()
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise self.damaged(f"{name} cannot be unpacked") from error

    def xml(self, name: str, is_optional: bool = False) -> Element:
        if is_optional and name not in self:
            return etree.Element("missing")
        content = self.read(name)
        self.count_markup(content)
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True, collect_ids=False)
        parser.resolvers.add(_NoDtd())
        try:
            root = etree.fromstring(content.lstrip(), parser)
        except etree.XMLSyntaxError as error:
            raise self.damaged(f"{name}: {error.msg}") from error
        # lxml looks only at the last message, so a warning would hide that an entity was dropped.
        if dropped := next((entry for entry in parser.error_log if "UNDECLARED_ENTITY" in entry.type_name), None):
            raise self.damaged(f"{name}: {dropped.message}")
        return root

    def metadata(self, name: str) -> dict[str, str]:
        """All of these formats keep it in Dublin Core."""
        root = self.xml(name, is_optional=True)
        found = {key: root.iter(f"{{http://purl.org/dc/elements/1.1/}}{tag}") for key, tag in _METADATA.items()}
        return {key: "; ".join(one.text for one in elements if one.text) for key, elements in found.items()}

    def count_markup(self, content: bytes) -> None:
        self._markup_left -= content.count(b"<") + content.count(b"=")
        if self._markup_left < 0:
            raise self.source.error(f"it has more than the limit of {MAX_MARKUP:,} tags and attributes; split it")

    def damaged(self, sign: str) -> DataError:
        return self.source.error(f"it is damaged, has a password, or is not of the format that its name says: {sign}")

    def _too_large(self) -> DataError:
        return self.source.error(f"it expands to more than the limit of {MAX_ARCHIVE:,} bytes; split it into several")


def linked(part: str, link: str) -> str:
    """The name of the part that a link in another leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(link.partition("#")[0]))).lstrip("/")


def tag_of(element: Element) -> str:
    """Without its namespace, which differs between versions of a format."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """In any namespace. A missing one is empty."""
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


def has_words(html: str) -> bool:
    """Whether a paragraph holds more than images."""
    return bool(re.sub("<img [^<>]*>", "", html).strip())


def is_title(label: str) -> bool:
    """Whether an item's label says something by itself, as `Schedule 2` does."""
    return bool(re.search(r"[^\W\d]{4}", label)) and " " in label


def styled(html: str, style: str) -> str:
    """A paragraph, in the element that its style's English name calls for. Files in any language store that name."""
    style = style.lower()
    is_typed = style in ("html preformatted", "preformatted text") and not is_prose(re.sub("<[^<>]*>", " ", html))
    if is_typed or style in ("code", "source code", "code block"):
        return f"<pre class=code>{html}</pre>"
    if _CAPTION_STYLE.fullmatch(style):
        return f"<figcaption>{html}</figcaption>"
    if _QUOTE_STYLE.fullmatch(style):
        return f"<blockquote><p>{html}</p></blockquote>"
    return f"<h1>{html}</h1>" if style == "title" else f"<p>{html}</p>"


class Notes:
    """Footnotes and endnotes count apart, and a note with a mark of its own takes no number."""

    def __init__(self, has_both_kinds: bool) -> None:
        self.labels: list[str] = []
        self._styles = {"endnote": "i"} if has_both_kinds else {}
        self._counts: Counter[str] = Counter()

    def add(self, kind: str, has_own_mark: bool) -> str:
        """Gives its label."""
        if not has_own_mark:
            self._counts[kind] += 1
        self.labels.append("" if has_own_mark else numeral(self._counts[kind], self._styles.get(kind, "1")))
        return self.labels[-1]

    def after(self, html: str, notes: list[str]) -> str:
        """Also joins what a word processor stores run by run, or line by line."""
        markers = (label and f"{label}. " for label in self.labels)
        notes = [_AROUND_NUMBER.sub(r"\1", note) for note in notes]
        items = (f'<li data-marker="{marker}">{note}</li>' for marker, note in zip(markers, notes, strict=True))
        html += f'<ol role="doc-endnotes">{"".join(items)}</ol>'
        return re.sub(
            r"</pre>\s*<pre class=code>", "\n", re.sub(r"</(sup|sub)><\1>|</blockquote>\s*<blockquote>", "", html)
        )
