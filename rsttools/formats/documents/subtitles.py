"""SubRip and WebVTT subtitles, as running text. A speaker's turn, or a pause after a sentence, starts a paragraph."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rsttools.core.document import Document
from rsttools.core.paragraphs import LINE_BREAK, SENTENCE_END, UNSPACED_SCRIPT
from rsttools.formats.documents.completeness import warn_of_missing
from rsttools.formats.documents.compounds import AFTER_SUSPENDED, ENDS_NO_COMPOUND
from rsttools.formats.documents.markup.builder import DocumentBuilder
from rsttools.formats.source import Line, Source

MAX_SUBTITLES = 10_000_000
"""In characters."""

_PAUSE_SECONDS = 2.5
_BLINK_SECONDS = 0.1
_MOST_ROLLED_LINES, _MOST_SKIPPED_CUES = 4, 10
_SHORTEST_TELLING_REPEAT = 8
_MOST_STYLE_LINES = 1000
_TIME = r"((?:\d{1,4}:){1,2}\d{1,2}(?:[,.:]\d{1,6})?)"
_TIMES = re.compile(rf"(?:\d+\s+)?{_TIME}\s*-+>\s*{_TIME}")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_INNER_TIME = re.compile(r"<\d+:[\d:.]+>")
_ASS_TAGS = (
    r"(?:an?|[biuspq]|k[fo]?|be|blur|[xy]?(?:bord|shad)|f(?:s|sp|sc[xy]|r[xyz]?|a[xy]|e))(?![a-z ])"
    r"|(?:\d?[ca]|alpha)[&}]|fn|r(?-i:(?![a-z]))|(?:pos|move|fade?|t|i?clip|org)\("
)
_TAG = re.compile(
    rf"<rt>[^<]*|</?(?:[biusv]|c|em|strong|ruby|rt|font|lang|span)(?:\.[^\s<>]*)?>|<(?:font|lang|span)\s[^<>]*>|{_INNER_TIME.pattern}"
    rf"|\{{\\(?:{_ASS_TAGS})[^{{}}]*\}}|\{{/?[biu]\}}|\{{(?:y:[bius,]+|c:\$\w+)\}}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w+;|&(?:nbsp|amp|lt|gt|quot)\b")
_AS_A_WORD = re.compile(r"(?<=\S\s|.\()<(\w)>(?=[\s.,;:)?!])")
_STRUCK_OR_CLEAR = re.compile(
    r"<s>(?:(?!<s>).)*?</s>|\{\\s1\}(?:(?!\{\\s1).)*?\{\\s0\}|\{\\alpha&HFF&?\}(?:(?!\{[^{}]{0,99}\\(?:alpha|r)).)*",
    re.IGNORECASE | re.DOTALL,
)
_UNSEEN_CLASS = re.compile(
    r"::cue\(c?\.([\w-]+)\) *\{[^{}]*(?<![\w-])"
    r"(?:color: *transparent|visibility: *hidden|opacity: *0 *[;}]|line-through)"
)
_IN_CLASS = re.compile(r"<c\.([\w-]+)>[^<]*</c>")
_SCRIPT = re.compile(r"<(su[pb])>([^<\n]*)</\1>")
_DRAWING = re.compile(r"(?<=\\p[1-9]\})m [-\d .mnlbspc]+")
_ASS_SPACING = re.compile(r"\b[A-Za-z]:\\\S*|(\\N|(?<=[\w.,;:?!])\\n(?=[\w-]))|((?<! )\\h|\\h(?![a-z]))")
"""A line break or a hard space, as in the format ASS. But `C:\\\\Notes`, `\\\\hat` and a `\\\\n` alone are text."""
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2069"
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
_AMOUNT = r"[$€£¥.]?\d"
# Captions mark a new speaker with `>>`, a dash, or a name and a colon.
_TURN = re.compile(rf"(?:>>+\s*|[-–—－](?!{_AMOUNT}|-\w)\s*)?")
_INNER_TURN = re.compile(r"(?<=[.?!…]) (?=>>)")
_NEXT_TURN = re.compile(r" (?=>>)|(?<=[.?!…]) (?=[-–—] ?[¿¡«“„]?[^\W\d])|(?<=[\u3000-\u9fff？！]) (?=[-－])")
"""In a line that starts with a turn."""
_LAST_DASH = re.compile(r"(?<=[^\s–-]) ?[-–](?=(?:</\w+>){0,3}$)")
_FIRST_DASH = re.compile(r"^((?:<\w+>){0,3})[-–] ?(?=(\w))")
_LABEL = re.compile(r"([^:]{1,60}): ")
"""Where most cues start with one, as a meeting's do, it is a name however it is spelt."""
_MOSTLY = 0.7
_PREFIXES = {"anti", "pro", "non", "pre", "post", "mid", "neo", "un", "ex", "self", "co", "semi", "multi"}
_LONE_SHORT_WORD = re.compile(r"(?<!\S)(?:to|the|and|of|that|was|is|I|we|you|it|just|but|[Ww]ait|please)-$")
_SUFFIX = re.compile(r"-[a-z]{1,4}\b(?!['’,.?!])")
_NEW_SENTENCE = re.compile(r"(?:No|Yes|Yeah|Well|But|What|Why|How|Oh|OK)\b")
_NAME = re.compile(r"([^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3}):(?:\s+|$)")


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[Line] = field(default_factory=list)


def read(source: Source) -> Iterator[Document]:
    text = source.text(MAX_SUBTITLES)
    lines = [line.strip("\ufeff \t\u00a0") for line in LINE_BREAK.split(text)]
    cues = _without_redrawn(_cues(source, lines))
    if not cues and text.strip() not in ("", "WEBVTT"):
        raise source.error("it has no subtitles: no line has times such as 00:00:01,000 --> 00:00:03,000")
    if early := next((cue for before, cue in pairwise(cues) if cue.end < before.start and cue.lines), None):
        # Two files may have been joined, which sorting would mix.
        source.warn("its times go back here, but the cues are read in the order of the file", early.lines[0].number)
    _drop_rolled_lines(cues, is_automatic=bool(_INNER_TIME.search(text)))
    _drop_continuation_dashes(cues)
    _rejoin_cut_words(cues)
    if (document := _running_text(cues).document(source.id)).text:
        yield document


def _cues(source: Source, lines: list[str]) -> list[_Cue]:
    is_vtt = next(filter(None, lines), "").startswith("WEBVTT")
    cues = [_Cue(0, 0)]
    in_note, next_number = False, 1
    for index, line in enumerate(lines):
        starts_block = index == 0 or not lines[index - 1]
        if times := _TIMES.match(line):
            cues.append(_Cue(_seconds(times[1]), _seconds(times[2])))
            in_note = False
            continue
        if starts_block or line == "WEBVTT":  # A stream's segments may have been joined.
            in_note = is_vtt and bool(_NO_CUE.match(line))
        if _names_a_cue(lines, index, is_vtt, next_number):
            next_number = int(line[-9:]) + 1 if line.isdecimal() else next_number
        elif line and not in_note:
            spaced = _ASS_SPACING.sub(lambda found: "\n" if found[1] else " " if found[2] else found[0], line)
            cues[-1].lines += [Line(index + 1, part) for part in spaced.split("\n")]
    if len(cues) > 1:
        warn_of_missing(source, (line.text for line in cues[0].lines), "")
    unseen = set(_UNSEEN_CLASS.findall(" ".join(lines[:_MOST_STYLE_LINES]))) if is_vtt else set()
    for cue in cues:
        _settle_tags(cue, unseen)
    return cues[1:]


def _settle_tags(cue: _Cue, unseen_classes: set[str]) -> None:
    """Drop what is struck out or transparent. A tag that stands as a word, and is never closed, is text: `a <u>`."""
    text = _STRUCK_OR_CLEAR.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(line.text for line in cue.lines))
    text = _IN_CLASS.sub(lambda span: "\n" * span[0].count("\n") if span[1] in unseen_classes else span[0], text)
    text = _SCRIPT.sub(_spelt_out, _DRAWING.sub("", text))
    closed = set(re.findall(r"</(\w)>", text.lower()))
    text = _AS_A_WORD.sub(lambda tag: tag[0] if tag[1].lower() in closed else html.escape(tag[0]), text)
    cue.lines = [line._replace(text=own) for line, own in zip(cue.lines, text.split("\n"), strict=False) if own]


def _spelt_out(script: re.Match[str]) -> str:
    from rsttools.formats.documents.markup.scripts import subscript, superscript

    return (superscript if script[1] == "sup" else subscript)(
        script[2], script.string[max(0, script.start() - 20) : script.start()]
    )


def _names_a_cue(lines: list[str], index: int, is_vtt: bool, next_number: int) -> bool:
    """Whether this line is the number or name above a cue's times, and not the last words of the cue before."""
    line, (below, further) = lines[index], [*lines[index + 1 : index + 3], "", ""][:2]
    starts_block = index == 0 or not lines[index - 1]
    if _TIMES.match(below):
        is_in_turn = line.isdecimal() and (starts_block or abs(int(line[-9:]) - next_number) < _MOST_SKIPPED_CUES)
        return starts_block if is_vtt else is_in_turn
    return starts_block and line == str(next_number) and not below and bool(_TIMES.match(further))


def _seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")[:3]
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))))


def _plain(line: str) -> str:
    words = _ENTITY.sub(lambda found: html.unescape(found[0]), _TAG.sub("", re.sub(r"(?i)<br ?/?>", " ", line)))
    return " ".join(words.split()).strip(f"{_DIRECTION_MARKS} ")


def _without_redrawn(cues: list[_Cue]) -> list[_Cue]:
    """A caption may be drawn twice at one time, or again for each word that is highlighted in it."""
    kept = cues[:1]
    for before, cue in pairwise(cues):
        old, new = (" ".join(line.text for line in one.lines) for one in (before, cue))
        if cue.start - before.end < _BLINK_SECONDS and _plain(old) == _plain(new):
            is_partly_marked = any(len(list(filter(str.strip, _TAG.split(text)))) > 1 for text in (old, new))
            if cue.start == before.start or old != new and is_partly_marked:
                kept[-1].end = cue.end
                continue
        kept.append(cue)
    return kept


def _drop_rolled_lines(cues: list[_Cue], is_automatic: bool) -> None:
    """Live captions roll up, and show each line again. In other files, a line that comes twice was said twice."""
    texts = [[_plain(line.text) for line in cue.lines] for cue in cues]
    repeats = [""] * len(cues)
    rolled: list[int] = []
    for index in range(1, len(cues)):
        before, own = texts[index - 1][-_MOST_ROLLED_LINES:], " ".join(texts[index])
        endings = (" ".join(before[first:]) for first in range(len(before)))
        if cues[index].start - cues[index - 1].end < _PAUSE_SECONDS:
            repeats[index] = next((ending for ending in endings if f"{own} ".startswith(f"{ending} ")), "")
        if len(repeats[index]) >= _SHORTEST_TELLING_REPEAT and own != repeats[index]:
            rolled.append(index)
    # People echo a line now and then, but captions roll on from cue to cue.
    rolls_on = any(repeats[index - 1] for index in rolled)
    if not is_automatic and (not rolls_on or 4 * len(rolled) < len(cues)):
        return
    for cue, own_texts, repeat in zip(cues, texts, repeats, strict=True):
        left = len(repeat) + 1 if repeat else 0
        for index, text in enumerate(own_texts):
            if left > 0:
                cue.lines[index] = cue.lines[index]._replace(text=html.escape(text[left:]))
                left -= len(text) + 1


def _drop_continuation_dashes(cues: list[_Cue]) -> None:
    """Nordic subtitles end a cue with a dash, and start the next with one, where a sentence goes on.

    Elsewhere that is one speaker who cuts off another, and so starts with a capital.
    """
    pairs = [
        (before.lines, cue.lines, start[2])
        for before, cue in pairwise(cue for cue in cues if cue.lines)
        if _LAST_DASH.search(before.lines[-1].text[-40:]) and (start := _FIRST_DASH.match(cue.lines[0].text))
    ]
    has_capitals = not all(line.text.islower() for cue in cues for line in cue.lines)
    if has_capitals and 2 * sum(letter.islower() for *_, letter in pairs) > len(pairs):
        for before, lines, letter in pairs:
            if letter.islower() or not any(_is_marked(_plain(line.text)) for line in lines[1:]):
                before[-1] = before[-1]._replace(text=_LAST_DASH.sub("", before[-1].text))
                lines[0] = lines[0]._replace(text=_FIRST_DASH.sub(r"\1", lines[0].text))


def _rejoin_cut_words(cues: list[_Cue]) -> None:
    """A hyphen at a line's end is no compound's if the file has the word without it, or it is inside a German noun."""
    words = {word for cue in cues for line in cue.lines for word in re.findall(r"\w+", line.text.lower())}
    is_german = {"und", "nicht"} <= words
    for lines in (cue.lines for cue in cues):
        for at in range(1, len(lines)):
            above, own = lines[at - 1].text, lines[at].text
            first, rest = re.search(r"(\w{2,})-$", above[-40:]), re.match(r"(-?[a-zà-ÿß]+\S*) *", own)
            if not (first and rest):
                continue
            is_one_word = is_german and first[1].istitle() or (first[1] + re.split(r"\W", own)[0]).lower() in words
            is_cut = is_one_word and len(first[1]) > 2 and _is_compound(above, own, starts_cue=False)
            # Portuguese and Polish repeat a compound's hyphen on the next line.
            if is_cut or own[0] == "-" and not _is_marked(_plain(above)) and not above.islower():
                lines[at - 1] = lines[at - 1]._replace(text=above[:-1] + rest[1])
                lines[at] = lines[at]._replace(text=own[rest.end() :])


def _turn(line: str, may_be_named: bool, is_labelled: bool) -> tuple[bool, str | None, str]:
    """Whether a mark starts the line, the speaker's name if that follows, and what is said."""
    words = _TURN.sub("", line, count=1)
    is_marked, name = words != line, _NAME.match(words)
    if is_labelled and (label := _LABEL.match(words)):
        return is_marked, label[1], words[label.end() :]
    if name and (may_be_named or is_marked or name[1].isupper()) and not any(map(str.islower, name[1].split())):
        return is_marked, name[1], words[name.end() :]
    return is_marked, None, words


def _parts(line: str) -> Iterator[tuple[str | None, str]]:
    """The line's plain text, cut at each turn, with the name of any voice that starts there."""
    parts = _VOICE.split(line)
    for name, part in zip([None, *parts[1::2]], map(_plain, parts[::2]), strict=True):
        yield from ((name, words) for words in (_NEXT_TURN if _is_marked(part) else _INNER_TURN).split(part))


def _is_marked(line: str) -> bool:
    return _TURN.sub("", line, count=1) != line


def _is_compound(said: str, following: str, starts_cue: bool) -> bool:
    """A speaker may also break off with a hyphen, above all at the end of a cue."""
    first, last = re.search(r"(\w\.\w\.|\w+)-$", said[-40:]), re.match(r"\w+", following)
    if not first or not last or last[0].lower().startswith(first[1].lower()) or AFTER_SUSPENDED.match(following):
        return False
    starts_again = said[-80:].lower().endswith(f" {last[0]} {first[0]}".lower()) and following[last.end() :][:1] == " "
    if starts_again or ENDS_NO_COMPOUND.match(following) or starts_cue and _NEW_SENTENCE.match(following):
        return False
    if _LONE_SHORT_WORD.search(said[-9:]) and not re.match(r"\w+-\w|do\b", following):
        return False
    if first[1].lower() in _PREFIXES:
        return True
    return not starts_cue and (not following[0].isupper() or first[1].istitle() and len(first[1]) != 2)


def _with_turns_before_numbers(lines: list[Line]) -> list[Line]:
    """The dash of `-20` is a minus, unless another line of its cue has a turn's."""
    if not any(re.match(rf"[-–—](?!{_AMOUNT}|-)", _plain(line.text)) for line in lines):
        return lines
    return [line._replace(text=re.sub(rf"^((?:<[^<>]*>)*[-–—])(?={_AMOUNT})", r"\1 ", line.text)) for line in lines]


class _Turns:
    """Follows who speaks, from one line to the next."""

    def __init__(self, cues: list[_Cue]) -> None:
        plain = [[_plain(line.text) for line in cue.lines] for cue in cues]
        self.has_capitals = not all(line.islower() for lines in plain for line in lines)
        labelled = sum(bool(_LABEL.match(lines[0])) for lines in plain if lines)
        has_voices = any(_VOICE.search(line.text) for cue in cues[:1] for line in cue.lines)
        self.are_labelled = labelled > max(1, _MOSTLY * len(cues)) and not has_voices
        self.speaker: str | None = None
        self.had_voice = False
        self.said = ""

    def hear(self, words: str, voice: str | None, starts_cue: bool, is_dialogue: bool) -> bool:
        """Whether they start a turn. `said` becomes what is said in them, without any mark or name."""
        after_sentence = bool(SENTENCE_END.search(self.said))
        may_be_named = (starts_cue or after_sentence) and not voice
        is_marked, typed_name, said = _turn(words, may_be_named, self.are_labelled and starts_cue)
        is_wrapped = not starts_cue and not (words[1:2] == " " and said[:1].isupper())
        is_inner = (said[:1].islower() or is_wrapped) and not typed_name
        runs_on = self.has_capitals and re.search(r"(?:[\w,]|\.[A-Z]\.)$", self.said) and is_inner
        is_suffix = self.has_capitals and _SUFFIX.match(words) and not typed_name
        if (runs_on or is_suffix) and not is_dialogue and words[0] != ">":  # The dash is the sentence's own.
            is_marked, said = False, words
        if label := voice or typed_name:
            # No sentence starts in lower case, so `Remember: be quick.` names no speaker again.
            is_new = label != self.speaker or bool(typed_name) and said[:1].islower() and after_sentence
        else:
            # Where cues name their voices, a sentence with none is somebody else's.
            is_new = is_marked or self.had_voice and (after_sentence or starts_cue and bool(_NEW_SENTENCE.match(said)))
        self.speaker, self.had_voice, self.said = label if is_new else self.speaker, bool(voice), said
        return is_new


def _running_text(cues: list[_Cue]) -> DocumentBuilder:
    builder, turns, end = DocumentBuilder(), _Turns(cues), 0.0
    for cue in cues:
        # Chinese and Japanese cues seldom have a full stop.
        has_paused, is_unspaced = cue.start - end > _PAUSE_SECONDS, UNSPACED_SCRIPT.match(turns.said[-1:])
        if has_paused and (is_unspaced or SENTENCE_END.search(turns.said)):
            builder.end_paragraph()
            turns.speaker = None
        parts = [(number, *part) for number, line in _with_turns_before_numbers(cue.lines) for part in _parts(line)]
        marked = [words for _, _, words in parts if _is_marked(words)]
        voice, is_dialogue = None, len(marked) > 1 and not all(map(_SUFFIX.match, marked))
        for number, name, words in parts:
            voice = html.unescape(name) if name else voice
            if not words:
                continue
            before, starts_cue = turns.said, number == cue.lines[0].number
            if turns.hear(words, voice, starts_cue, is_dialogue):
                builder.end_paragraph()
                builder.add(f"{turns.speaker}: " if turns.speaker else "", number)
            if starts_cue and is_unspaced and before[-1:].isalpha():
                builder.break_line()
            is_joined = not (starts_cue and has_paused) and _is_compound(before, turns.said, starts_cue)
            builder.add(turns.said if is_joined else f" {turns.said}", number)
        end = cue.end
    return builder
