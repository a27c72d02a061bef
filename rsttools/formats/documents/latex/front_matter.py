"""The ways in which some classes give authors, addresses and abstracts."""

import re

from rsttools.formats.documents.latex.tokens import (
    HTML,
    Tokens,
    settings_in,
    tokens_of,
)

_IN_SEVERAL_PARTS = (("abstract", "aa"), ("address", "moderncv"))
"""Commands that take more arguments in one class."""


def take_front_matter(name: str, tokens: Tokens, document_class: str, in_preamble: bool) -> bool:
    if name == "affiliation" and re.match(r"(?:\[[^\]]*\])?\{\s*\w+\s*=", tokens.ahead(20)):
        values = settings_in("".join(tokens.arguments("om")[1])).values()
        tokens.put_back(["\\affiliation", "{", *tokens_of(", ".join(one for one in values if one.strip("{} "))), "}"])
    elif name == "name" and in_preamble:
        first, last = tokens.argument(), tokens.argument() if tokens.ahead() == "{" else []
        tokens.put_back(["\\author", "{", *first, " ", *last, "}"])
    elif (name, document_class) in _IN_SEVERAL_PARTS:
        parts = tokens.argument()
        while tokens.ahead(3).lstrip().startswith("{"):
            parts += [f"{HTML}<hr>", *tokens.argument()]
        tokens.put_back(["\\dedication", "{", *parts, "}"])
    elif name == "setkomavar":
        star, variable, _, content = tokens.arguments("smom")
        command = "\\signature" if "".join(variable) == "signature" else "\\dedication"
        tokens.put_back([] if star or "separator" in "".join(variable) else [command, "{", *content, "}"])
    else:
        return False
    return True
