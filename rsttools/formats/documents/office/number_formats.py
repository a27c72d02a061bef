"""What an Excel format makes of a value: its scale, unit and leading zeros. Nothing is rounded or grouped."""

import operator
import re
from datetime import timedelta
from decimal import Decimal

_SECTION = re.compile(r'(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_CONDITION = re.compile(r"\[([<>]=?|=|<>)(-?\d+(?:\.\d+)?)\]")
_WORD = re.compile(r"\w+|[▲▼△▽↑↓]")
_TYPED_POINT = re.compile(r'[^.]*[0#](?:\\\.|"\.")([0#]+),*["\\ ]*[^\W\d][^.]*')
"""Chinese sheets count in ten thousands so: `0\\.0,"万"`."""
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_PIECE = re.compile(
    r"""(?P<digits>(?i:General) | @ | [#0?.](?:[#0?.,/]|[Ee][-+]|\\?[- ](?=[#0?]))*) | (?P<percent>%)
    | "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^-\]]*)[^\]]*\]
    | \[[^\]]*\] | [_*].  # Colours, conditions and padding.
    | (?P<bare>.)""",
    re.VERBOSE,
)


def words(value: str, format: str) -> str:
    """The fourth section is for text, or else one with `@`, which stands for the value."""
    sections = _SECTION.findall(format)
    before, place, after = _parts(sections[3] if len(sections) > 3 else sections[-1])
    if "@" in place:
        return f"{before}{value}{after}"
    return before if len(sections) > 3 and not place else value


def duration(value: timedelta, format: str) -> str:
    places = len(shown[1]) if (shown := re.search(r"(?i)s\]?\.(0{1,3})", format)) else 0
    whole, part = divmod(round(abs(value.total_seconds()) * 10**places), 10**places)
    minutes, seconds = divmod(whole, 60)
    sign, fraction = "-" if value < timedelta() else "", f".{part:0{places}}" if places else ""
    if "[s" in format.lower():
        return f"{sign}{whole}{fraction}"
    if "[m" in format.lower():
        return f"{sign}{minutes}:{seconds:02}{fraction}"
    text = f"{sign}{minutes // 60}:{minutes % 60:02}"
    return f"{text}:{seconds:02}{fraction}" if seconds or "s" in format.lower() else text


def number(value: float, format: str) -> str:
    sections = _SECTION.findall(format)
    if not (section := _section(value, sections)):
        return ""
    before, digits, after = _parts(section)
    if value == 0 and not digits.strip("?") and re.search("[-–—]", before):  # An accountant's dash.
        return re.sub("[-–—]+", "0", before + after, count=1).strip()
    if not digits:
        return before.strip() if re.search(r"\w", before) else f"{value:.15g}"
    # In `0 "up";0 "down"`, the word stands for the sign.
    has_own_words = _WORD.findall(before + after) != _WORD.findall("".join(_parts(sections[0])[::2]))
    sign = "-" if value < 0 and ("-" in before or not has_own_words or _CONDITION.search(format)) else ""
    size = abs(value)
    if any(piece["percent"] for piece in _PIECE.finditer(section)):
        size *= 100
    if thousands := len(digits) - len(digits.rstrip(",")):
        size /= 1000**thousands
    if point := _TYPED_POINT.fullmatch(section):
        size /= 10 ** len(point[1])
    text = str(int(Decimal(repr(size)))) if size == int(size) else f"{size:.15g}"
    # An id or a telephone number, such as 007 or (555) 123-4567, is often a number with a pattern.
    is_pattern = not re.search(r"[.,/?@{}]|(?i:general|e[-+])", digits) and ("#" not in digits or "-" in digits)
    if is_pattern and text.isdecimal():
        places = len(re.findall("[0#]", digits))
        text = text.zfill(digits.count("0")).rjust(places)
        extra = len(text) - places
        text = text[:extra] + re.sub("[0#]", "{}", digits).format(*map(str.strip, text[extra:]))
    if sign:
        before, after = before.lstrip("-").replace("(", ""), after.removesuffix(")" if "(" in before else "")
    return sign + f"{before}{text}{after}".strip()


def _section(value: float, sections: list[str]) -> str:
    """They are for positive numbers, negative ones and zero, unless they state conditions."""
    if not _CONDITION.search(sections[0]):
        place = 1 if value < 0 else 2 if value == 0 else 0
        return sections[place if place < len(sections) else 0]
    for section in sections:
        if not (found := _CONDITION.search(section)) or _TESTS[found[1]](value, float(found[2])):
            return section
    return "General"


def _parts(section: str) -> tuple[str, str, str]:
    """The text before the digits, their pattern, and the text after them."""
    before = digits = after = ""
    for piece in _PIECE.finditer(section):
        text = piece[piece.lastgroup] if piece.lastgroup else ""
        if piece["digits"]:
            digits, after = digits + after + text.replace("\\", ""), ""
        elif digits:
            after += text
        else:
            before += text
    return before.lstrip(), digits, after.rstrip()
