"""Saying what a PDF holds that its document does not."""

import re
import zlib
from collections import Counter, defaultdict

from rsttools.formats.documents.completeness import quotation, unraised
from rsttools.formats.documents.pdf.layout import Page
from rsttools.formats.source import Source

_COMPRESSED = re.compile(rb"/Filter\s{0,9}\[?\s{0,9}/FlateDecode[^>]{0,200}>>\s{0,9}stream\r?\n(?=x)")
_CONTENTS = re.compile(rb"/Contents\s{1,9}(\d{1,9}) 0 R")
_OBJECT = re.compile(rb"(?<!\d)(\d{1,9})\s0\sobj")
_CHUNK, _MOST_UNPACKED = 4096, 100_000_000
"""In bytes."""
_RESPELT = "ȷˆˇ"
"""Letters that are drawn as parts of accented ones."""
_TYPED_FOR = {
    "©": re.compile("(?<=◯)c"),
    "®": re.compile("(?<=◯)R"),
    "•": re.compile(r"(?<!\S)o(?= )"),
    "°": re.compile(r"[o0](?= ?[CFNSEW]\b)"),
}
"""Signs that we write where a letter or digit was printed."""
_CONTEXT = 30
"""In characters."""


def warn_of_omissions(source: Source, pages: list[Page]) -> None:
    """Once for each kind."""
    by_kind = defaultdict(list)
    for page in pages:
        for kind, text in page.omissions:
            if any(map(str.isalnum, text)):
                by_kind[kind].append((page.number, text))
    for kind, found in by_kind.items():
        first, more = found[0][0], len({number for number, _ in found}) - 1
        place = f"page {first} and {more} more" if more else f"page {first}"
        source.warn(f"left out {kind} on {place}: {quotation(' … '.join(text for _, text in found))}")


def warn_of_losses(source: Source, pages: list[Page], text: str, left_out: list[str]) -> None:
    """Each letter and digit that PDFium gave must be in the text, or among what another warning has named."""
    printed = " ".join(page.printed for page in pages)
    omitted = (omission.text for page in pages for omission in page.omissions)
    known = " ".join([text, *left_out, *omitted, *(stamp for page in pages for stamp in page.stamps)])
    for sign, typed in _TYPED_FOR.items():
        known += "".join(typed.findall(printed)[: max(0, text.count(sign) - printed.count(sign))])
    if lost := _letters(printed) - _letters(known):
        words = Counter(printed.split()) - Counter(known.split())
        missing = " ".join(word for word in words if _letters(word) <= lost and _letters(word)) or " ".join(lost)
        source.warn(f"some of its text is missing from the document: {quotation(missing)}")
    if bent := [page for page in pages if page.bends]:
        places = quotation(" … ".join(bend for page in bent for bend in page.bends))
        source.warn(f"a line bends on page {bent[0].number}, so some of its words are in a note: {places}")
    if count := text.count("\ufffd"):
        first = text.index("\ufffd")
        example = quotation(text[max(0, first - _CONTEXT) : first + _CONTEXT])
        source.warn(f"its fonts do not say what {count} of its characters are, so they became U+FFFD, as in {example}")


def _letters(text: str) -> Counter[str]:
    counts = Counter(unraised(text).upper())
    return Counter({sign: count for sign, count in counts.items() if sign.isalnum() and sign not in _RESPELT})


def has_broken_stream(content: bytes) -> bool:
    """PDFium reads one as far as it can, and says nothing."""
    room = _MOST_UNPACKED
    for found in _COMPRESSED.finditer(content):
        unpacker = zlib.decompressobj()
        for start in range(found.end(), len(content), _CHUNK):
            if unpacker.eof or room < 0:
                break
            try:
                room -= _CHUNK + len(unpacker.decompress(content[start : start + _CHUNK]))
            except zlib.error:
                return True
    return False


def lacks_a_page(content: bytes) -> bool:
    """PDFium gives a blank page for one whose content is not in the file."""
    return b"/ObjStm" not in content and not set(_CONTENTS.findall(content)) <= set(_OBJECT.findall(content))
