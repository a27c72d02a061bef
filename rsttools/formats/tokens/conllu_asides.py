"""Asides, such as code blocks and tables, in CoNLL-U: a comment each, on the sentence that they come before.

`# rst_aside = code lines=4-5 "make\\nmake test"`. Those that end the document are on its last sentence, with `last`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from rsttools.core.document import ASIDES, BlockKind, Document, Sentence
from rsttools.formats.json_values import loads
from rsttools.formats.tokens.conllu_meta import as_json

ASIDE = re.compile(
    rf"#\s*rst_aside\s*=\s*(?P<kind>{'|'.join(ASIDES)})(?P<last> last)?"
    r"(?: lines=(?P<first_line>[1-9][0-9]{0,8})-(?P<last_line>[1-9][0-9]{0,8}))? (?P<text>\".*\")\s*$"
)


class Aside(NamedTuple):
    kind: BlockKind
    text: str
    lines: tuple[int, int] | None


def read(sentence: Sentence, last: bool) -> Iterator[Aside]:
    for match in filter(None, map(ASIDE.match, sentence.comments)):
        with suppress(ValueError):
            kind: Any = match["kind"]
            lines = (int(match["first_line"]), int(match["last_line"])) if match["first_line"] else None
            if bool(match["last"]) == last and (text := loads(match["text"])).strip():
                yield Aside(kind, text, lines)


def comments(document: Document) -> list[list[str]]:
    """For each sentence."""
    found: list[list[str]] = [[] for _ in document.sentences]
    starts = [sentence.tokens[0].start for sentence in document.sentences]
    for aside in document.asides:
        index = bisect_left(starts, aside.start)
        parts = [
            aside.kind,
            "last" if index == len(starts) else "",
            "lines={}-{}".format(*aside.lines) if aside.lines else "",
        ]
        text = as_json(document.text[aside.start : aside.end])
        found[min(index, len(starts) - 1)].append(f"# rst_aside = {' '.join(filter(None, parts))} {text}")
    return found
