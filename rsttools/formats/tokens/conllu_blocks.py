"""Blocks in CoNLL-U: a comment on the sentence where each starts, which says how many sentences it spans.

Ours is `# rst_block = item sentences=2 lines=14-15`. GUM's is `# newpar_block = list (7 s) | item (2 s)`, which has no
place for sections or source lines.

An aside is on the sentence that it comes before: `# rst_aside = code lines=4-5 "make\\nmake test"`. Those that end the
document are on its last sentence, with `last`.

A block that starts or ends inside a sentence also has `first_token=` or `last_token=`, counted from 1 in that sentence.
One that reaches over asides beyond its sentences has `asides_before=` or `asides_after=`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from rsttools.core.blocks import nested, with_sections
from rsttools.core.document import ASIDES, Block, BlockKind, Document, Sentence
from rsttools.core.json_values import loads
from rsttools.formats.tokens.conllu_meta import as_json

_NUMBER = "[1-9][0-9]{0,8}"
_BLOCK = re.compile(
    rf"#\s*rst_block\s*=\s*(?P<kind>{'|'.join(get_args(BlockKind))}) sentences=(?P<sentences>{_NUMBER})"
    rf"(?: first_token=(?P<first_token>{_NUMBER}))?(?: last_token=(?P<last_token>{_NUMBER}))?"
    rf"(?: asides_before=(?P<before>{_NUMBER}))?(?: asides_after=(?P<after>{_NUMBER}))?"
    rf"(?: lines=(?P<first_line>{_NUMBER})-(?P<last_line>{_NUMBER}))?\s*$"
)
_ASIDE = re.compile(
    rf"#\s*rst_aside\s*=\s*(?P<kind>{'|'.join(ASIDES)})(?P<last> last)?(?: header_rows=(?P<header>[0-9]{{1,9}}))?"
    r"(?: lines=(?P<first_line>[1-9][0-9]{0,8})-(?P<last_line>[1-9][0-9]{0,8}))? (?P<text>\".*\")\s*$"
)
_GUM_COMMENT = re.compile(r"#\s*newpar_block\s*=(.*)")
_GUM_BLOCK = re.compile(rf"\s*(?P<tag>\w+)\b.*\((?P<sentences>{_NUMBER}) s\)\s*$")
_GUM_KINDS: dict[str, BlockKind] = {
    "head": "heading",
    "p": "paragraph",
    "caption": "paragraph",
    "list": "list",
    "item": "item",
    "quote": "quote",
}


class Aside(NamedTuple):
    kind: BlockKind
    text: str
    lines: tuple[int, int] | None
    header_rows: int | None


def read_asides(sentence: Sentence, last: bool) -> Iterator[Aside]:
    for match in filter(None, map(_ASIDE.match, sentence.comments)):
        with suppress(ValueError):
            kind: Any = match["kind"]
            lines = (int(match["first_line"]), int(match["last_line"])) if match["first_line"] else None
            if bool(match["last"]) == last and (text := loads(match["text"])).strip():
                yield Aside(kind, text, lines, int(match["header"]) if match["header"] else None)


def _aside_comments(document: Document) -> list[list[str]]:
    """For each sentence."""
    found: list[list[str]] = [[] for _ in document.sentences]
    starts = [sentence.tokens[0].start for sentence in document.sentences]
    for aside in document.asides:
        index = bisect_left(starts, aside.start)
        parts = [
            aside.kind,
            "last" if index == len(starts) else "",
            "" if aside.header_rows is None else f"header_rows={aside.header_rows}",
            "lines={}-{}".format(*aside.lines) if aside.lines else "",
        ]
        text = as_json(document.text[aside.start : aside.end])
        found[min(index, len(starts) - 1)].append(f"# rst_aside = {' '.join(filter(None, parts))} {text}")
    return found


def read(document: Document) -> list[Block]:
    """The document has its asides already. A block may reach over some of them, beyond its sentences."""
    return nested([*_own_blocks(document), *document.asides]) or _with_gum_sections(
        nested(_gum_blocks(document)), document
    )


def _own_blocks(document: Document) -> Iterator[Block]:
    asides = document.asides
    aside_starts = [aside.start for aside in asides]
    for index, sentence in enumerate(document.sentences):
        for match in filter(None, map(_BLOCK.match, sentence.comments)):
            # Counts are clamped, since the stream may have been edited or cut off.
            last = document.sentences[min(index + int(match["sentences"]), len(document.sentences)) - 1]
            start = sentence.tokens[: int(match["first_token"] or 1)][-1].start
            end = last.tokens[: int(match["last_token"] or len(last.tokens))][-1].end
            if match["before"] and (before := bisect_left(aside_starts, start)):
                start = aside_starts[max(0, before - int(match["before"]))]
            if match["after"] and (after := bisect_left(aside_starts, end)) < len(asides):
                end = asides[min(len(asides), after + int(match["after"])) - 1].end
            lines = (int(match["first_line"]), int(match["last_line"])) if match["first_line"] else None
            kind: Any = match["kind"]
            if start < end:
                yield Block(kind, start, end, lines)


def _gum_blocks(document: Document) -> Iterator[Block]:
    for index, sentence in enumerate(document.sentences):
        for comment in filter(None, map(_GUM_COMMENT.match, sentence.comments)):
            for match in map(_GUM_BLOCK.match, re.sub(r':::"[^"]*"', "", comment[1]).split("|")):
                if match and match["tag"] in _GUM_KINDS:
                    last = document.sentences[min(index + int(match["sentences"]), len(document.sentences)) - 1]
                    yield Block(_GUM_KINDS[match["tag"]], sentence.tokens[0].start, last.tokens[-1].end)


def _with_gum_sections(blocks: list[Block], document: Document) -> list[Block]:
    """GUM's headings have no levels. One that opens the text is its title, and one right above another is higher."""
    headings = [block for block in blocks if block.kind == "heading"]
    levels = {heading.start: 3 for heading in headings}
    for heading, following in zip(headings, headings[1:], strict=False):
        if not document.text[heading.end : following.start].strip():
            levels[heading.start] = 2
    if headings and headings[0].start == document.sentences[0].tokens[0].start:
        levels[headings[0].start] = 1
    return with_sections(blocks, levels, document.text)


def rewritten_comments(document: Document) -> list[list[str]]:
    """Each sentence's comments, untouched if they give the document's blocks already."""
    if not document.asides and read(document) == document.blocks:
        return [sentence.comments for sentence in document.sentences]
    added, aside_starts = _aside_comments(document), [aside.start for aside in document.asides]
    places = [(index, n) for index, sentence in enumerate(document.sentences) for n in range(len(sentence.tokens))]
    starts, ends = [token.start for token in document.tokens], [token.end for token in document.tokens]
    for block in document.blocks:
        first, last = bisect_right(ends, block.start), bisect_left(starts, block.end) - 1
        if first > last:
            continue
        (first_sentence, first_token), (last_sentence, last_token) = places[first], places[last]
        comment = f"# rst_block = {block.kind} sentences={last_sentence - first_sentence + 1}"
        if first_token:
            comment += f" first_token={first_token + 1}"
        if last_token + 1 < len(document.sentences[last_sentence].tokens):
            comment += f" last_token={last_token + 1}"
        if before := bisect_left(aside_starts, starts[first]) - bisect_left(aside_starts, block.start):
            comment += f" asides_before={before}"
        if after := bisect_left(aside_starts, block.end) - bisect_left(aside_starts, ends[last]):
            comment += f" asides_after={after}"
        added[first_sentence].append(comment + (" lines={}-{}".format(*block.lines) if block.lines else ""))
    return [_inserted(sentence.comments, new) for sentence, new in zip(document.sentences, added, strict=True)]


def _inserted(comments: list[str], new: list[str]) -> list[str]:
    kept = [comment for comment in comments if not _BLOCK.match(comment) and not _ASIDE.match(comment)]
    at = next((index for index, comment in enumerate(kept) if re.match(r"#\s*sent_id\b", comment)), len(kept))
    return [*kept[:at], *new, *kept[at:]]
