"""Characters that their font does not name, for which PDFium gives their codes, as in TeX's fonts of bitmaps."""

import ctypes
import re
from typing import Any

import pypdfium2.raw as pdfium

from rsttools.formats.documents.pdf.drawings import ink_of
from rsttools.formats.documents.pdf.fonts import font_at, font_id_at

_T1 = {
    **dict(enumerate("‚‹›“”„«»–—", 0x0D)),
    **dict(enumerate("ıȷﬀﬁﬂﬃﬄ", 0x19)),
    **dict(enumerate("ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£", 0x80)),
    **dict(zip(map(ord, "`\x7f×÷ÿ"), "‘-Œœß", strict=True)),
}
_OT1 = {
    **dict(enumerate("ﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ", 0x0B)),
    **dict(zip(map(ord, '\\"{|}\x7f'), "“”–—˝¨", strict=True)),
}
TIPA = {code: "\ufffd" for code in range(0xA1, 0x100) if chr(code) not in "æçø¨¯´¸"} | dict(
    zip(map(ord, '":;0123456789@ABCDEFGHIJKLMNOPQRSTUVWXYZ'), "ˈːˑʉɨʌɜɥɐɒɤɵɘəɑβɕðɛɸɣɦɪʝʁʎɱŋɔʔʕɾʃθʊʋɯχʏʒ", strict=True)
)
"""TeX's phonetic font calls its signs by the letters that have their codes."""
BRACKET_PIECES = dict(enumerate("⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8EB))
"""Adobe gave them private codes."""
_BY_LIGATURE = {chr(code): table for table in (_T1, _OT1) for code, sign in table.items() if sign in "ﬀﬁﬂ"}
_LIGATURE = re.compile(f"[{''.join(_BY_LIGATURE)}](?=[a-z])")
_IN_TABLES = re.compile(f"[{re.escape(''.join(map(chr, _T1 | _OT1)))}]")
_NO_SIGN = re.compile("[\t-\r\x1c-\x1f\x7f-\xa0]")
"""Would pass for white space, or stay as a control character."""
_HAS_NO_PIECES = re.compile("^$|CMSY|CMMI|MS[AB]M")
"""A font of bitmaps, which has no name, or one of TeX's fonts of signs."""
_MOST_DEPTH = 0.05
"""Of a ligature's height."""


def with_codes_named(text: str, text_page: Any) -> str:
    """Where a font has its ligatures shows which of TeX's encodings it is in. Each character keeps its index."""
    tables = {
        font_id_at(text_page, found.start()): _BY_LIGATURE[found[0]]
        for found in _LIGATURE.finditer(text)
        if is_code(text_page, found.start()) and _is_like_ligature(text_page, found.start())
    }

    def named(found: re.Match[str]) -> str:
        at = found.start()
        return found[0].translate(tables.get(font_id_at(text_page, at), {})) if is_code(text_page, at) else found[0]

    def marked(found: re.Match[str]) -> str:
        at = found.start()
        if not is_code(text_page, at) or not ink_of(text_page, at).area:
            return found[0]
        if found[0] == "\r" and re.search("CMSY|MathSymbols|[pt]xsy", font_at(text_page, at).name):
            return "◯"
        # In other fonts, one outside a word is mostly a piece of a tall bracket, which would scatter its formula.
        beside = (near for near in (at - 1, at + 1) if text[near : near + 1].islower())
        is_in_word = any(font_id_at(text_page, near) == font_id_at(text_page, at) for near in beside)
        return "\ufffd" if is_in_word or _HAS_NO_PIECES.search(font_at(text_page, at).name) else found[0]

    return _NO_SIGN.sub(marked, _IN_TABLES.sub(named, text) if tables else text)


def is_code(text_page: Any, index: int) -> bool:
    return bool(pdfium.FPDFText_HasUnicodeMapError(text_page, index) == 1)


def _is_like_ligature(text_page: Any, index: int) -> bool:
    """TeX's other signs with those codes, such as `ø`, `Æ` and `β`, are wide or hang below the line."""
    ink = ink_of(text_page, index)
    pdfium.FPDFText_GetCharOrigin(text_page, index, ctypes.c_double(), baseline := ctypes.c_double())
    is_shaped = ink.height > ink.width and abs(baseline.value - ink.top) < _MOST_DEPTH * ink.height
    is_in_word = font_id_at(text_page, index + 1) == font_id_at(text_page, index)
    return not font_at(text_page, index).name and is_in_word and is_shaped
