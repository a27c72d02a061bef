"""The plain text of a mail: its quote marks, and the line breaks that only wrapping made."""

import re
from collections.abc import Iterator
from itertools import groupby

from rsttools.core.paragraphs import LINE_BREAK
from rsttools.formats.documents.compounds import AFTER_SUSPENDED, CUT_COMPOUND

_QUOTE_MARKS = re.compile(r"(?: {0,3}>)*")
_ATTRIBUTION = re.compile(r"(?:wrote|writes|said|asked|schrieb.*|écrit ?|escribió|@.*|\d:\d\d.*):\s*$")
_NO_QUOTE = re.compile(r">=(?!=)|>:-?[(\[/]|>[_.][<>]|>[a-z][A-Za-z' ]*[a-z]<(?!\S)|>/\w+/")
_PYTHON_CALL = re.compile(r"(?:> )*>>> (?:[\w.]+(?:\(| = )|import |from [\w.]+ import )")
_MARKS_BEFORE_PROMPT = re.compile(r"(?:(?! ?>>> ) {0,3}>)*")
_SIGN = re.compile(r">From |> ?[$€£.]?\d[\d.,]*(?<![.,])(?![):/\d.-])")
_R_CALL = re.compile(r"> [\w.$]+(?:\(.*\)| <- .*)$")
_HYPHEN_AS_DASH = re.compile(rf"[^\W\d]{{3}}- (?!{AFTER_SUSPENDED.pattern})[a-z]")
_CUT_PAIR = re.compile(r"(?:(?<=\w-)(?=\n\d++(?![.)] ))|(?<=[a-z]{2}-)(?=\n[A-Z][a-z]))\n(\S+)( ?)")
"""Of numbers or of names, with the groups of `CUT_COMPOUND`."""
_SHORTEST_WRAPPED, _SHORTEST_REWRAPPED, _LONGEST_STRAY = 40, 55, 25
"""In characters."""
_DEEPEST_QUOTE = 40
"""Those that nest deeper stay at this depth."""


def quoted_runs(text: str, is_flowed: bool, deletes_space: bool) -> list[tuple[int, str]]:
    """Each run of lines that are quoted equally deeply, after that depth."""
    lines = _unquoted(LINE_BREAK.split(text.removeprefix("\ufeff").replace("\0", "")))
    lines = _unwrapped(lines, deletes_space) if is_flowed else _with_stray_ends(list(lines))
    runs = groupby(lines, lambda line: line[0])
    return [(depth, _with_whole_compounds("\n".join(line.rstrip() for _, line in run).strip())) for depth, run in runs]


def _unquoted(lines: list[str]) -> Iterator[tuple[int, str]]:
    """How deeply each line is quoted, and the rest of it."""
    # `>50% agreed` is no quote, unless others lack the space too.
    are_tight = any(re.match(r">+(?!From )[^\W\d]", line) for line in lines)
    # Nor is `> 50%` or R's prompt, if nothing else shows that the message quotes.
    marked = [line for line in lines if line.startswith(">")]
    are_signs = all(_SIGN.match(line) or _R_CALL.match(line) for line in marked)
    if are_signs:  # A message that was cut from a mailbox may have its escapes.
        lines = [line[1:] if line.startswith(">From ") else line for line in lines]
    quotes = not are_signs or any(map(_ATTRIBUTION.search, (line[-80:] for line in lines)))
    # Python's prompt looks like a third level of quotes, but that seldom comes without a second.
    has_prompts = any(map(_PYTHON_CALL.match, marked)) and not any(line.startswith(">> ") for line in marked)
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        marks = _MARKS_BEFORE_PROMPT if has_prompts or _PYTHON_CALL.match(line) else _QUOTE_MARKS
        rest = marks.sub("", line, count=1)
        is_sign = not quotes or _NO_QUOTE.match(line) or not are_tight and re.match(r">\.?[\d$€£]", line)
        # Wrapping may put the sign of `was > 20`, or of `File > Open > Recent`, at the start of a line.
        is_amount = re.match(r"> \.?[\d$€£]", line) and re.fullmatch(r"[^>]*[a-z=,] ?", above)
        is_step = re.match("> [A-Z]", line) and above[:1] != ">" and re.search(r"\w > [A-Z][\w ]*$", above[-40:])
        is_wrapped = (is_amount or is_step) and below[:1] != ">"
        # In flowed text, a space before the mark says that it is no quote.
        depth = line.removesuffix(rest).count(">") if line.startswith(">") and not (is_sign or is_wrapped) else 0
        yield min(depth, _DEEPEST_QUOTE), rest.removeprefix(" ") if depth else line


def _unwrapped(lines: Iterator[tuple[int, str]], deletes_space: bool) -> Iterator[tuple[int, str]]:
    """In `format=flowed` (RFC 3676), a line that ends in a space goes on in the next."""
    for depth, run in groupby(lines, lambda line: line[0]):
        pieces: list[str] = []
        for _, line in run:
            if not line.strip() and pieces:
                yield depth, "".join(pieces)
                pieces = []
            is_flowed = line.endswith(" ") and line.strip() not in ("", "--")
            line = line if depth else line.removeprefix(" ")
            pieces.append(line[:-1] if is_flowed and deletes_space else line)
            if not is_flowed:
                yield depth, "".join(pieces)
                pieces = []
        yield depth, "".join(pieces)


def _with_stray_ends(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A program that wraps a quoted line again leaves its last words with no mark."""
    padded = [(0, ""), *lines, (0, "")]
    for (outer, above), (depth, line), (later, _) in zip(padded, lines, padded[2:], strict=False):
        is_cut = len(above) > _SHORTEST_REWRAPPED and re.search(r"[\w,] ?$", above[-2:])
        is_rest = line[:1].islower() and len(line) < _LONGEST_STRAY and depth < outer == later
        yield outer if is_cut and is_rest else depth, line


def _with_whole_compounds(text: str) -> str:
    """A hyphen is a dash at the end of a short line, or if the writer types dashes so."""

    def rejoined(cut: re.Match[str]) -> str:
        line = cut.string[max(0, cut.start() - _SHORTEST_WRAPPED) : cut.start()]
        starts_sentence = cut[1][0].isupper() and not line.rpartition(" ")[2].istitle()
        is_wrapped = len(line) == _SHORTEST_WRAPPED and "\n" not in line
        return cut[1] + "\n" * len(cut[2]) if is_wrapped and not starts_sentence else cut[0]

    return text if _HYPHEN_AS_DASH.search(text) else _CUT_PAIR.sub(rejoined, CUT_COMPOUND.sub(rejoined, text))
