"""Quantities and their units, as siunitx and its like print them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.latex.tokens import HTML, OWN_SPACE, tokens_of
from rsttools.formats.documents.markup.numerals import numeral

_LONGEST_UNIT = 4
_WITH_EXPONENT = re.compile(r"\{(-?[\d.,]*\d)? ?[eE]([-+]?[0-9]{1,3})\}")


def take_quantity(name: str, definitions: Definitions, html: list[str]) -> bool:
    """Carry out the command, if it is one whose arguments alone would give a wrong figure. It follows `html`."""
    tokens = definitions.tokens
    if name in ("num", "SI", "qty") and (number := _WITH_EXPONENT.match(tokens.ahead(12))):
        tokens.argument()
        factor = f"{number[1]} × " if number[1] else ""
        tokens.put_back([f"\\{name}", "{", f"{HTML}{factor}10^{int(number[2])}".replace("^-", "^−"), "}"])
    elif name in ("num", "SI", "qty") and re.match(r"\{[^{}]*\+-", tokens.ahead(12)):
        tokens.put_back([f"\\{name}", "{", *tokens_of("".join(tokens.argument()).replace("+-", "±")), "}"])
    elif name in ("nicefrac", "sfrac"):
        _, above, below = tokens.arguments("omm")
        follows_digit = "".join(html[-1:])[-1:].isdigit()
        tokens.put_back([*([" "] if follows_digit else []), *above, "/", *below])
    elif name == "ang":
        parts = zip("".join(tokens.arguments("om")[1]).split(";"), "°′″", strict=False)
        tokens.put_back(tokens_of("".join(number + mark for number, mark in parts if number)))
    elif name in ("numlist", "qtylist", "SIlist"):
        _, values, *unit = map("".join, tokens.arguments("om" if name == "numlist" else "omm"))
        *first, last = (" ".join([value, *(f"\\si{{{one}}}" for one in unit)]) for value in values.split(";"))
        tokens.put_back(tokens_of(f"{', '.join(first)} and {last}" if first else last))
    elif name in ("si", "unit", "@unit"):
        value, symbols = tokens.arguments("om")
        # In the package `units`, the option is the number.
        tokens.put_back([*([*value, " "] if value and "=" not in value else []), *_unit(symbols, definitions)])
    elif name in ("square", "cubic"):
        prefix = [tokens.take()] if tokens.ahead()[1:] in vocabulary.PREFIXES else []
        tokens.put_back([*prefix, *tokens.argument(), "\\squared" if name == "square" else "\\cubed"])
    elif name == "ion":
        element, stage = tokens.argument(), tokens.name()
        stage = numeral(int(stage), "I") if re.fullmatch("[0-9]{1,2}", stage) else stage
        tokens.put_back([*element, " ", "{", *tokens_of(stage), "}"])
    else:
        return False
    return True


def _unit(typed: Sequence[str], definitions: Definitions) -> Iterator[str]:
    """With spaces between its factors. A command that we don't know is an abbreviation, such as `\\mL`."""
    follows_unit = False
    for token, following in pairwise([*(re.sub(r"(?<![\d\\])\.", " ", token) for token in typed), ""]):
        name = token[1:] if token[0] == "\\" else ""
        is_known = name in vocabulary.SYMBOLS or token in vocabulary.COMMANDS or definitions.macros.get(token)
        is_short = name.isalpha() and len(name) <= _LONGEST_UNIT and not is_known and following != "{"
        is_unit = is_short or name in vocabulary.UNITS and name != "per"
        if follows_unit and (is_unit or name in vocabulary.PREFIXES) and name not in ("squared", "cubed"):
            yield " "
        if token != OWN_SPACE:
            follows_unit = is_unit
            yield from ("{", re.sub("^u(?=.)", "µ", name), "}") if is_short else ("^" if name == "tothe" else token,)
