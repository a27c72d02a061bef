"""The numbers of items and headings, in letters, Roman numerals and other styles."""

from string import ascii_lowercase

from rsttools.core.list_markers import ROMAN_NUMERALS

_CHINESE = ["", *"一二三四五六七八九"]
NUMERALS = {
    "a": ["", *(letter * times for times in (1, 2, 3) for letter in ascii_lowercase)],
    "i": ROMAN_NUMERALS,
    "а": ["", *"абвгдежзиклмнопрстуфхцчшщ"],
    "一": [tens + units for tens in ("", "十", *(f"{digit}十" for digit in _CHINESE[2:])) for units in _CHINESE],
    "①": ["", *map(chr, range(ord("①"), ord("⑳") + 1))],
    "one": ["", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"],
    "first": ["", "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth"],
}
"""Each style is named by its first number. Letters go on as in Word: `aa`, `bb`."""


def numeral(number: int, style: str) -> str:
    """An item's number, in one of `NUMERALS` or its capitals. In any other style it is in digits."""
    if style in ("01", "001", "0001", "00001"):
        return f"{number:0{len(style)}}"
    names = NUMERALS.get(style.lower(), [])
    name = names[number] if 0 < number < len(names) else str(number)
    return name.upper() if style.isupper() else name


def lettered(number: int, letters: str) -> str:
    """As browsers and LibreOffice count: `z`, `aa`, `ab`."""
    if number < 1:
        return str(number)
    before, last = divmod(number - 1, len(letters))
    return (lettered(before, letters) if before else "") + letters[last]
