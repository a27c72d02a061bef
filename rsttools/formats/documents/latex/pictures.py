"""Drawings, of which only the labels are text."""

import re
from collections.abc import Iterator

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.tokens import (
    HTML,
    PARAGRAPH,
    Tokens,
    pairs_in,
    tokens_of,
)
from rsttools.formats.source import Source

_PLACE_OF_LABEL = re.compile(r"^(\{?)\s*(?:\[[^\]]*\])?(?:[\w .-]*:)?")


def _printed_options(options: str) -> Iterator[str]:
    """TikZ's labels and pins, also as `"text"`, and the words on the axes of a plot."""
    for key, value in pairs_in(options):
        if quoted := re.match('"([^"]*)"', f"{key}={value}"):
            yield f"{quoted[1]} "
        elif vocabulary.PICTURE_WORDS.fullmatch(key):
            yield (_PLACE_OF_LABEL.sub(r"\1", value) if key in ("label", "pin") else value) + " "


def take_picture(source: Source, tokens: Tokens, name: str) -> None:
    labels, is_in_node = [], False
    while (token := tokens.take()) and not (token == "\\end" and tokens.name() in (name, "document")):
        if token in ("node", "\\node", "\\put", "\\rput", "\\legend", "\\addlegendentry"):
            is_in_node = True
        elif token == "[" and (options := tokens.until("]", PARAGRAPH)):
            labels += tokens_of("".join(_printed_options("".join(options).replace(HTML, ""))))
            # A path's options may hold nodes.
            tokens.put_back([] if is_in_node else options)
        elif token == "{" and is_in_node:
            labels += [*(tokens.until("}") or []), " "]
            is_in_node = False
    if not token:
        source.warn(f"{name} is never closed, so only labels are read from the rest of the file")
    tokens.put_back([f"{HTML}<@float>", "{", *tokens_of(r"\cellcolor{black}"), *labels, "}", f"{HTML}</@>"])
