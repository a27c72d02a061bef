"""Cutting a stream of JSON into its records without parsing it, so that a bad one costs no other."""

import re
from collections.abc import Iterator

from rsttools.core.errors import DataError
from rsttools.formats.documents.records import MAX_RECORD, TOO_LONG
from rsttools.formats.source import Line, Source

_STRUCTURE = re.compile(r'\\[^\r\n]?|["\[\]{},\r\n]')
# Our own JSON has no limit, as a long document takes many times its text's length.
_OWN_KEY = re.compile(r'"(?:format_version|edus)"\s*:')


def json_texts(source: Source) -> Iterator[Line | DataError]:
    """Each value's first line and text. They may be one a line, spread over lines, or the elements of an array."""
    splitter = _Splitter(source)
    line = 0
    for line, piece, starts_line in source.pieces(unchecked=True):
        yield from splitter.feed(piece.removeprefix("\ufeff") if starts_line else piece, line, starts_line)
    yield from splitter.flush()
    if splitter.in_array:
        yield source.error("the array has no closing ], so the input may have been cut off", line)


class _Splitter:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.in_array = False
        self._reset()

    def _reset(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.first_line = 0
        self.depth = 0
        self.in_string = False
        self.escaped = False
        self.is_unlimited = False
        self.opens_alone = False

    def feed(self, piece: str, line: int, starts_line: bool) -> Iterator[Line | DataError]:
        bare = piece.strip()
        if starts_line and self.length and piece.startswith("{") and not (self.opens_alone and self._awaits_value()):
            yield from self.flush()  # The record above was cut short.
        is_whole_line = starts_line and piece.endswith(("\n", "\r"))
        if is_whole_line and not self.length and not self.in_array and bare.startswith("{") and bare.endswith("}"):
            yield Line(line, bare)
            return
        self.opens_alone |= bare == "{"
        start = 0
        skipped, self.escaped = self.escaped, False
        for match in _STRUCTURE.finditer(piece, skipped):
            character = match.group()
            if character in "\r\n":
                self.in_string = False
                ends = not self.depth
            elif character[0] == "\\":
                self.escaped, ends = match.start() == len(piece) - 1, False
            elif character == '"' or self.in_string:
                self.in_string ^= character == '"'
                ends = False
            elif not self.depth and self._is_array_punctuation(character, piece[start : match.start()]):
                self._add(piece[start : match.start()], line)
                start = match.end()
                ends = True
            else:
                ends = self.depth == 1 and character in "]}"
                self.depth = max(0, self.depth + (character in "[{") - (character in "]}"))
            if ends:
                self._add(piece[start : match.end()], line)
                start = match.end()
                yield from self.flush()
        self._add(piece[start:], line)

    def _awaits_value(self) -> bool:
        return bool(self.parts) and self.parts[-1].rstrip().endswith(("[", ",", ":")) and self.depth > 1

    def _is_array_punctuation(self, character: str, before: str) -> bool:
        is_between_values = not self.length and not before.strip()
        if character == "[" and is_between_values and not self.in_array:
            self.in_array = True
            return True
        if character == "]" and self.in_array:
            self.in_array = False
            return True
        return character == "," and (self.in_array or is_between_values)

    def _add(self, text: str, line: int) -> None:
        if not self.length and not text.strip():
            return
        self.first_line = self.first_line or line
        self.length += len(text)
        if self.length > MAX_RECORD and self.parts and not self.is_unlimited:
            self.is_unlimited = bool(_OWN_KEY.search("".join(self.parts)))
        if self.length <= MAX_RECORD or self.is_unlimited:
            self.parts.append(text)
        else:
            self.parts = []

    def flush(self) -> Iterator[Line | DataError]:
        if self.parts:
            yield Line(self.first_line, "".join(self.parts).strip())
        elif self.length:
            yield self.source.error(TOO_LONG, self.first_line)
        self._reset()
