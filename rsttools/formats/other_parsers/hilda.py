"""HILDA's trees, as Python printed them: `ParseTree('Explanation[N][S]', ['We left', 'because it snowed .'])`."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.other_parsers.nested import read_trees
from rsttools.formats.source import Source

_SYNTAX = re.compile(
    r"""[\s,]*(?:(?:Parse)?Tree\(\s*u?['"](?P<open>[^'"]*)['"]\s*,\s*\["""
    r"""|(?P<leaf>u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))"""
    r"""|(?P<close>\]\s*\)))"""
)
_ESCAPE = re.compile(r"""(?:\\x[0-9a-f]{2})+|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}|\\[nrt\\'"]""")


def read(source: Source) -> Iterator[Document | DataError]:
    return read_trees(source, "HILDA", _SYNTAX, _unquoted)


def _unquoted(literal: str) -> str:
    text = _ESCAPE.sub(lambda escape: _character(escape[0], literal.startswith("u")), literal.removeprefix("u")[1:-1])
    # Python 2 may print an emoji as two surrogates. A lone one raises a ValueError.
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _character(escape: str, is_unicode: bool) -> str:
    """Python 2 prints a string of bytes one byte at a time, and those are UTF-8."""
    decoded = codecs.decode(escape, "unicode_escape")
    if escape.startswith("\\x") and not is_unicode:
        with suppress(UnicodeError):
            return decoded.encode("latin-1").decode()
    return decoded
