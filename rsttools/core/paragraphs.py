"""Finding the paragraphs of plain text."""

import re
from itertools import pairwise
from unicodedata import normalize

PARAGRAPH_RULES = ("auto", "blank", "line")
# Han characters, and the full-width punctuation that goes with them.
UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")

LINE = re.compile(r"\S[^\r\n\x85\u2028\u2029]*")
LINE_BREAK = re.compile(r"\r\n|[\r\n]")
_BLANK_LINE = re.compile(r"\u2029|(?:(?:\r\n|\r(?!\n)|[\n\x85\u2028])[^\S\r\n\x85\u2028]*){2}")
SURE_STOPS = "。！？؟۔।॥"
"""Those of Chinese, Japanese, Arabic and Indic script, which end no abbreviation."""
SENTENCE_END = re.compile(rf"[.!?…{SURE_STOPS}][\"'”’»)\]」』）]*$")
_WRAP_WIDTHS = range(20, 201)
_WIDEST_USUAL_MARGIN = 120
_ITEM = re.compile(r"[^\w\s]\s|\(?\w{1,3}[.)][\d.]*\s")
# A hashtag, a mention, a link or an emoji.
_POST_END = re.compile(r"(?:[#@]\w+|https?://\S+|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff])$")


def paragraph_starts(text: str, rule: str = "auto") -> list[int]:
    """Where each paragraph after the first starts."""
    lines = list(LINE.finditer(text))
    after_blank = [
        line.start() for previous, line in pairwise(lines) if _BLANK_LINE.search(text, previous.end(), line.start())
    ]
    if rule == "blank" or (rule == "auto" and after_blank):
        return after_blank
    joined = wrapped_lines([line.group().rstrip() for line in lines]) if rule == "auto" else set()
    return [line.start() for index, line in enumerate(lines[1:]) if index not in joined]


def close_call(text: str) -> str | None:
    """If the rule `auto` may well be wrong about this text, what it chose and how to choose otherwise."""
    matches = list(LINE.finditer(text))
    if len(matches) < 3:
        return None
    lines = [normalize("NFC", match.group().rstrip()) for match in matches]
    starts = set(paragraph_starts(text))
    joined = [index for index, match in enumerate(matches[1:]) if match.start() not in starts]
    if not joined:
        if (
            len(_stop_in_mid_sentence(lines, _full_lines(lines))) < 2
            or any(map(_ITEM.match, lines))
            or _BLANK_LINE.search(text.strip())
        ):
            return None
        return "it took each line for a paragraph; if the lines are hard-wrapped, give --paragraphs blank"
    joined = [index for index in joined if not _ITEM.match(lines[index + 1])]
    # A program that wraps text breaks a line only when the next word will not fit.
    margin = _margin([lines[index] for index in joined])
    forced = [
        index
        for index in joined
        if reach(lines[index], lines[index + 1]) >= 0.9 * margin and not _POST_END.search(lines[index][-100:])
    ]
    has_blank_lines = bool(_BLANK_LINE.search(text.strip()))
    if has_blank_lines:
        is_clear = len(joined) < 4 * (len(starts) + 1) or 2 * len(forced) > len(joined)
    else:
        is_clear = 5 * len(forced) >= 4 * len(joined) and margin <= _WIDEST_USUAL_MARGIN
    if is_clear:
        return None
    return "it joined lines into paragraphs, as in hard-wrapped prose; if each stands alone, give --paragraphs line"


def reach(line: str, following: str) -> int:
    """How long a line would be with the next one's first word. Chinese wraps between any two characters."""
    return len(line) + 1 + (1 if UNSPACED_SCRIPT.match(following) else min(len(following.split(maxsplit=1)[0]), 30))


def wrapped_lines(lines: list[str]) -> set[int]:
    """The lines that end only because the margin came, if the text is hard-wrapped."""
    lines = [normalize("NFC", line) for line in lines]
    full = _full_lines(lines)
    initials = (lines[index + 1].lstrip()[0] for index in _stop_in_mid_sentence(lines, full))
    return set(full) if any(initial.isalpha() and not initial.isupper() for initial in initials) else set()


def _margin(lines: list[str]) -> int:
    """One long URL must not hide it."""
    lengths = sorted(map(len, lines))
    return lengths[len(lengths) * 9 // 10] if lengths else 0


def _full_lines(lines: list[str]) -> list[int]:
    margin = _margin(lines)
    if margin not in _WRAP_WIDTHS:
        return []
    return [index for index, pair in enumerate(pairwise(lines)) if reach(*pair) >= 0.75 * margin]


def _stop_in_mid_sentence(lines: list[str], full: list[int]) -> list[int]:
    """The full lines that do, if there are enough of them for hard-wrapped text."""
    unfinished = [index for index in full if not SENTENCE_END.search(lines[index])]
    return unfinished if 3 * len(full) >= len(lines) - 1 and 2 * len(unfinished) >= len(full) else []
