"""The Feng-Hirst parser's trees: `(Explanation[N][S] _!We left!_ _!because it snowed . <P>!_)`."""

import re
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.other_parsers.nested import read_trees
from rsttools.formats.source import Source

_SYNTAX = re.compile(r"\s*(?:_!(?P<leaf>.*?)!_(?=\s*(?:[()]|_!|\Z))|\(\s*(?P<open>[^\s()]+)|(?P<close>\)))", re.DOTALL)


def read(source: Source) -> Iterator[Document | DataError]:
    return read_trees(source, "Feng-Hirst", _SYNTAX)
