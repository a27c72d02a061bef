"""A letter with its marks, or a syllable, that is drawn as several glyphs and named as a whole by ActualText.

PDFium gives such a cluster the ink of one glyph for a box, shares that out among its characters, may give it twice,
and drops a zero-width non-joiner. So we take the text and the place from the page's objects.
"""

import ctypes
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.drawings import Drawn, address
from rsttools.formats.documents.pdf.layout import Character, around
from rsttools.formats.documents.pdf.right_to_left import RIGHT_TO_LEFT

_LONGEST_NAME = 32
"""In bytes. A longer one is of a phrase or a formula."""
_WIDEST_BEARING, _TOUCHING = 0.15, 0.1
"""In ems."""
_JOINERS = ("\u200c", "\u200d")

Found = tuple[int, int, Character]
"""With its text object's address, and its index on the page."""


class _Cluster(NamedTuple):
    """Or a text object that is in none, and then has no text."""

    text: str
    objects: list[Drawn]

    @property
    def base(self) -> Drawn:
        """Glyphs are drawn from the left, so in Arabic and Hebrew the marks come before their letter."""
        return self.objects[-1 if RIGHT_TO_LEFT.match(self.text) else 0]


def with_whole_clusters(found: list[Found], objects: list[Drawn]) -> list[Found]:
    clusters = list(_clusters(objects))
    if not any(cluster.text for cluster in clusters):
        return found
    places = defaultdict(list)
    for at, (owner, _, _) in enumerate(found):
        places[owner].append(at)
    owned = [[at for item in cluster.objects for at in places[address(item.handle)]] for cluster in clusters]
    characters = {at: character for at, (_, _, character) in enumerate(found)}
    ems: dict[int, float] = {}  # Of the characters that may have a false space before them.
    for cluster, following, own in zip(clusters, [*clusters[1:], None], owned, strict=True):
        if cluster.text and own and (whole := _whole(cluster, following, characters[own[0]].after_space)):
            ems |= dict.fromkeys([own[0], *(at + 1 for at in own)], _em(cluster.base))
            characters[own[0]] = whole
            for at in own[1:]:
                del characters[at]
            del own[1:]
    for cluster, left, own, right in zip(clusters, [[], *owned], owned, [*owned[1:], []], strict=False):
        if cluster.text in _JOINERS and not own:
            nearest = sorted(right, key=lambda at: characters[at].x)[:1]
            for at in nearest if nearest and RIGHT_TO_LEFT.match(characters[nearest[0]].text) else left[-1:]:
                characters[at] = characters[at]._replace(text=characters[at].text + cluster.text)
    kept: list[Found] = []
    for at, character in characters.items():
        if kept and abs(character.box.left - kept[-1][2].box.right) < _TOUCHING * ems.get(at, 0):
            character = character._replace(after_space=False)
        kept.append((*found[at][:2], character))
    return kept


def _clusters(objects: list[Drawn]) -> Iterator[_Cluster]:
    for (_, text), own in groupby((item for item in objects if item.kind == pdfium.FPDF_PAGEOBJ_TEXT), _actual_text):
        yield _Cluster(text, list(own))


def _actual_text(item: Drawn) -> tuple[int, str]:
    """With an address that is the same for all the objects that it names."""
    for index in range(pdfium.FPDFPageObj_CountMarks(item.handle)):
        mark = pdfium.FPDFPageObj_GetMark(item.handle, index)
        name, length = (ctypes.c_ubyte * _LONGEST_NAME)(), ctypes.c_ulong()
        if pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", name, _LONGEST_NAME, length):
            typed = bytes(name)[: length.value]
            text = typed.decode("utf-16", "replace") if typed.startswith(b"\xfe\xff") else ""
            if text in _JOINERS or len(text.split()) == 1 and unicodedata.category(text[0])[0] in "LM":
                return address(mark), text.strip()
    return address(item.handle), ""


def _whole(cluster: _Cluster, following: _Cluster | None, after_space: bool) -> Character | None:
    """It reaches from its own origin to that of what follows, unless there is a gap. None if it is on two lines."""
    base = cluster.base
    (x, y), em = _origin(base), _em(base)
    if not all(item.box.is_near(base.box, 2 * em) for item in cluster.objects):
        return None
    box = base.box if RIGHT_TO_LEFT.match(cluster.text) else around(item.box for item in cluster.objects)
    if (matrix := _matrix(base)).a > abs(matrix.b):
        next_x, next_y = _origin(following.base) if following else (x, y)
        is_next = abs(next_y - y) < em / 2 and x < next_x < box.right + _WIDEST_BEARING * em
        box = box._replace(left=x, right=next_x if is_next else max(x, box.right))
    return Character(cluster.text, x, y, box, after_space)


def _matrix(item: Drawn) -> Any:
    pdfium.FPDFPageObj_GetMatrix(item.handle, raw := pdfium.FS_MATRIX())
    own = pypdfium2.PdfMatrix.from_raw(raw)
    return own.multiply(item.matrix) if item.matrix else own


def _origin(item: Drawn) -> tuple[float, float]:
    matrix = _matrix(item)
    return matrix.e, matrix.f


def _em(item: Drawn) -> float:
    pdfium.FPDFTextObj_GetFontSize(item.handle, size := ctypes.c_float())
    matrix = _matrix(item)
    return abs(size.value) * math.hypot(matrix.a, matrix.b)
