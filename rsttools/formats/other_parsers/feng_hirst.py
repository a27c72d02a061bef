"""The Feng-Hirst parser's trees: `(Explanation[N][S] _!We left!_ _!because it snowed . <P>!_)`."""

import re
from collections.abc import Iterator

from rsttools.core.document import Document
from rsttools.core.errors import DataError
from rsttools.formats.format import Format
from rsttools.formats.other_parsers.nested import read_trees
from rsttools.formats.source import Source

FORMATS = [
    Format(
        "feng-hirst",
        __name__,
        "edus tree",
        writable=False,
        extensions=("tree",),
        view_signature=rb"\A(?:# newdoc[^\n]*\n)?\[1[-\]]",
        signature=r"\(\s*[^\s()\[]+\[[NS]\]\[[NS]\]\s",
        richness=63,
    )
]

_SYNTAX = re.compile(r"\s*(?:_!(?P<leaf>.*?)!_(?=\s*(?:[()]|_!|\Z))|\(\s*(?P<open>[^\s()]+)|(?P<close>\)))", re.DOTALL)


def read(source: Source) -> Iterator[Document | DataError]:
    from rsttools.formats import detect, registry

    # Many tools name their output `.tree`, so its first bytes decide.
    name, source.stream = detect.format_by_content(source.stream, source.codec)
    if name != "feng-hirst" and registry.FORMATS[name].keeps("tree"):
        return registry.FORMATS[name].read(source)
    return read_trees(source, "Feng-Hirst", _SYNTAX)
