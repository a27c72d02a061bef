"""Finding a text's lines in its source, where the library that read it keeps no positions."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace

from rsttools.core.document import Document
from rsttools.core.positions import first_and_last

_WORD = re.compile(r"[^\W_]+")
# How far ahead a word on its own may be, and still be taken for the same one.
_NEARBY_WORDS = 30


def with_lines_in(document: Document, original: str, first_line: int = 1) -> Document:
    """Words are matched in order, three at a time or else one that is near. With no `original`, it has no lines."""
    numbered = [(word, n) for n, line in enumerate(original.split("\n"), first_line) for word in _WORD.findall(line)]
    words = [word for word, _ in numbered]
    places = defaultdict(list)
    for index in range(len(words)):
        places[tuple(words[index : index + 3])].append(index)
    own = list(_WORD.finditer(document.text)) if original else []
    starts: list[tuple[int, int]] = []
    cursor = 0
    for index, word in enumerate(own):
        if word[0] in (near := words[cursor : cursor + _NEARBY_WORDS]):
            found = cursor + near.index(word[0])
        elif candidates := places.get(tuple(following[0] for following in own[index : index + 3])):
            found = candidates[bisect_left(candidates, cursor) % len(candidates)]
        else:
            continue
        cursor = found + 1
        if not starts or starts[-1][1] != numbered[found][1]:
            start = word.start()
            # Its opening quote or bracket is on the same line.
            while start > (own[index - 1].end() if index else 0) and not document.text[start - 1].isspace():
                start -= 1
            starts.append((start, numbered[found][1]))
    blocks = [block._replace(lines=first_and_last(starts, block.start, block.end)) for block in document.blocks]
    return replace(document, blocks=blocks).with_origin(line_starts=starts)
