"""The copy of a text that UDPipe is shown. It learnt from clean prose, and text from the web is seldom that.

The copy has composed accents, single spaces, no invisible characters, one character for each emoji, and a space
wherever one is missing after a sentence. Tokens found in the copy are mapped back, so the text itself never changes.
"""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from rsttools.core.document import Offsets
from rsttools.text.characters import ZERO_WIDTH_SPACES, graphemes, is_emoji, is_visible, without_invisible

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
"""UDPipe mishandles these, so it is shown a letter in their place."""

_MAX_GRAPHEME_LENGTH = 16
# A longer run of ASCII is a hash or an inline image, which UDPipe would cut into thousands of tokens.
_MAX_WORD_LENGTH = 500
# Most words need no cleaning.
_RUN = re.compile(r"(?P<plain>[A-Za-z0-9,'-]{1,100}[.!?]?(?!\S))|\S+")
_STOP_BEFORE_WORD = re.compile(r"(?<![.!?])[.!?]++(?P<closing>[\"'”’)\]]*+)[“‘(¿¡]*+(?=(?P<word>[^\W\d_]++))")
# As in `sixty years.[3]`.
_BEFORE_NOTE_MARK = re.compile(r"(?<=[\w)\"”’][.,;:!?])(?=\[\w)")
_ADDRESS_OR_CODE = re.compile(r"[/\\@_=<>{}`]|www\.|\w\(|\.(?:Com|Org|Net|Js)\b")
_END_OF_WORD = re.compile(r"(?:[^\W_]{2}|[%\"'”’)\]])$")


class CleanCopy(NamedTuple):
    text: str
    ends: list[int]
    """For each of its characters but spaces, the offset in the original at which a token that ends with it ends."""


def clean_copy(text: str, stretch: Offsets) -> CleanCopy:
    parts: list[str] = []
    ends: list[int] = []
    for run in _RUN.finditer(text, *stretch):
        if run["plain"]:
            parts.append(run["plain"])
            ends += range(run.start() + 1, run.end() + 1)
            continue
        if len(run.group()) > _MAX_WORD_LENGTH and run.group().isascii():
            punctuation = run.group()[-1] if run.group()[-1] in ".,;:!?" else ""
            cleaned = "data" + punctuation
            ends += [run.end() - len(punctuation)] * len("data") + [run.end()] * len(punctuation)
        elif run.group().isascii():
            cleaned = CONTROLS.sub("x", run.group())
            ends += range(run.start() + 1, run.end() + 1)
        else:
            cleaned, run_ends = _clean_run(run.group())
            ends += (run.start() + end for end in run_ends)
        parts += map(_with_spaces_after_stops, _BEFORE_NOTE_MARK.sub(" ", cleaned).split())
    if ends:
        # The last token keeps any invisible characters that follow it.
        ends[-1] = stretch[1]
    return CleanCopy(" ".join(parts), ends)


def _clean_run(run: str) -> CleanCopy:
    """An invisible character goes with the character before it, or at the start of the run with the one after it."""
    parts = []
    ends: list[int] = []
    end = last_length = 0
    for grapheme in graphemes(run):
        end += len(grapheme)
        parts.append(_clean_grapheme(grapheme[:_MAX_GRAPHEME_LENGTH]))
        if length := len(parts[-1].strip()):
            last_length = length
        elif ends:
            del ends[-last_length:]
        ends += [end] * last_length
    return CleanCopy("".join(parts), ends)


@lru_cache(2**13)
def _clean_grapheme(grapheme: str) -> str:
    if not is_visible(grapheme):
        return " " if grapheme[0] in ZERO_WIDTH_SPACES else ""
    if is_emoji(grapheme):
        return f" {without_invisible(grapheme)[0]} "
    return CONTROLS.sub("x", normalize("NFC", without_invisible(grapheme)))


def _with_spaces_after_stops(run: str) -> str:
    """`failed.Water` becomes `failed. Water`. A run with a stop of any other kind stays whole: `java.util.List`."""
    stops = list(_STOP_BEFORE_WORD.finditer(run))
    if not stops or _ADDRESS_OR_CODE.search(run):
        return run
    for stop in stops:
        if not (_END_OF_WORD.search(run[max(0, stop.start() - 2) : stop.start()]) and opens_sentence(stop["word"])):
            return run
    cuts = [0, *(stop.end("closing") for stop in stops), len(run)]
    return " ".join(run[start:end] for start, end in zip(cuts, cuts[1:], strict=False))


def opens_sentence(word: str) -> bool:
    """Whether it is written as a sentence's first word is. `D`, `NET` and `WriteLine` are more often parts of names."""
    return word in ("I", "A") or len(word) > 1 and word.istitle()
