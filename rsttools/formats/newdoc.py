"""The `# newdoc id = …` line, which parts the documents of a stream in every line-based format."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rsttools.formats.source import Line, Source

NEWDOC = re.compile(r"#\s*newdoc(?:[ _]id\s*=\s*(?P<id>.*?))?\s*$")


def header(id: str) -> str:
    return f"# newdoc id = {' '.join(id.splitlines())}"


def split_at_headers(source: Source) -> Iterator[tuple[str | None, list[Line]]]:
    """Each document's id, if it has one, and its lines. Blank documents are left out."""
    id = None
    lines: list[Line] = []
    for line in source.lines():
        if match := NEWDOC.match(line.text):
            if any(text.strip() for _, text in lines):
                yield id, lines
            id, lines = match["id"], []
        else:
            lines.append(line)
    if any(text.strip() for _, text in lines):
        yield id, lines


def split_at_starts(source: Source, start: re.Pattern[str]) -> Iterator[tuple[str | None, list[Line]]]:
    """Also at each line that starts a tree, so that in files joined by `cat` a broken one cannot swallow the next."""
    for id, lines in split_at_headers(source):
        first = next(index for index, line in enumerate(lines) if line.text.strip())
        cuts = [index for index, line in enumerate(lines) if index > first and start.match(line.text)]
        for begin, end in pairwise([first, *cuts, len(lines)]):
            yield id if begin == first else None, lines[begin:end]
