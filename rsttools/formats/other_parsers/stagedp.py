"""StageDP's trees: `(NS-Explanation (EDU _!<P>_<S>_We_left!_) (EDU _!because_it_snowed_.!_))`."""

import re
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.other_parsers.nested import read_trees
from rsttools.formats.source import Source

_SYNTAX = re.compile(
    r"\s*(?:\(\s*EDU\s+_!(?P<leaf>.*?)(?:!_|_!)\s*\)|\(\s*(?P<open>(?!EDU\s)[^\s()]+)|(?P<close>\)))", re.DOTALL
)


def read(source: Source) -> Iterator[Document | DataError]:
    return read_trees(source, "StageDP", _SYNTAX, lambda leaf: leaf.replace("_", " "), marks_lead=True)
