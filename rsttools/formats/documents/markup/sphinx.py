"""What Sphinx shows of its roles and directives, which reStructuredText and MyST's Markdown share."""

import re

VERSION_NOTES = {f"version{verb}": f"({verb} in version {{}})" for verb in ("added", "changed", "removed")}
VERSION_NOTES["deprecated"] = "(deprecated since version {})"
"""The directives whose name says what their text does not."""
DECLARATION = re.compile(
    r"(?:\w+:)?(?:\w*(?:function|method|attribute|option)|class|data|exception|decorator|property|type|member|macro|var"
    r"|struct|enum\w*|envvar|describe|object|confval)"
)
"""The directives whose argument is a signature."""
OPTION = re.compile(r":([\w-][^:`]*):(?:\s+(.*)|$)")
CARD_DIVIDER = re.compile(r"(?m)^ *(?:\^{3,}|\+{3,}) *$")
"""Between a card's header, body and footer."""
CAPTION_OPTIONS = ("caption", "title", "header", "footer", "synopsis", "type", "value", "default")
STRUCK_OUT = ("del", "s", "strike", "strikethrough")
"""The names that people give to a role for struck-out text."""

_SETTING = re.compile(
    r"alt|.*class.*|.*members|.*widths?|.*height|.*lines|lineno.*|name|label|.*align|gutter|margin|padding|scale"
    r"|(?:start|end|img|link)-.*|target|link|file|url|.*depth|header-rows|.*columns|delim|quote|encoding|format"
    r"|language|dedent|pyobject|module|canonical|platform|member-order|options|skipif|tags|sync.*|.*colou?r|icon"
    r"|animate|shadow|context|backlinks|numbered|toctree|template|signatures"
)
_PYTHON_ROLE = re.compile("(?:py:)?(?:class|meth|func|attr|mod|data|exc|obj|const)")
_LINKING_ROLE = re.compile(
    rf"{_PYTHON_ROLE.pattern}|.*(?:[:+].*|ref)|doc|term|any|eq|download|keyword|option|envvar|token"
)
"""In any other, `<name>` may be a placeholder."""
_ICON_ROLE = re.compile(r"octicon|fa[bsr]?|fa-\w+|material-\w+")
_LITERAL_ROLE = re.compile("command|kbd|program|code|literal|regexp|dfn|abbr|math|mailheader|makevar")


def is_shown(option: str, value: str) -> bool:
    """An option that is not known to be a setting may be a field, such as `:returns: nothing`."""
    if not option.islower() or " " in option:
        return True
    return value.lower() not in ("", "true", "false") and not _SETTING.fullmatch(option)


def role_text(role: str, content: str) -> str:
    """A cross-reference shows `connect` for `~pkg.connect`, and the words of `words <target>`."""
    if role in STRUCK_OUT or _ICON_ROLE.fullmatch(role):
        return ""
    if role in ("guilabel", "menuselection"):
        return re.sub(r"&(\S)", r"\1", content.replace("-->", "‣") if role == "menuselection" else content)
    if role.partition(":")[0] in ("cite", "footcite"):
        works = re.findall(r"(?:\{([^{}]*)\})?([^{},\s]+)(?:\{([^{}]*)\})?", content)
        return "[" + "; ".join(f"{before} {key}, {after}".strip(" ,") for before, key, after in works) + "]"
    if role in ("samp", "file"):  # Braces mark a variable.
        return re.sub(r"\\([{}*\\])|(?<!\$)\{([^{}]+)\}", r"\1\2", content)
    if _LITERAL_ROLE.fullmatch(role) or re.search(r" <[a-z]+>$", content) and not _LINKING_ROLE.fullmatch(role):
        return content
    # In C++, brackets that touch a name are a template's.
    gap = "*" if _LINKING_ROLE.fullmatch(role) and not role.startswith("cpp:") else "+"
    text = re.sub(rf"(?<=[^\s\\])\s{gap}<(?:[^<>]|<[^<>]*>)+>$", "", content).removeprefix("!")
    if role in ("pep", "rfc", "cve", "cwe") and text == content:
        return f"{role.upper()} {text.partition('#')[0]}"
    if (_PYTHON_ROLE.fullmatch(role) or role == "token") and text == content:
        text = re.sub(r"^(?:\.|(~?)[\w-]+:(?=\w))", r"\1", text)  # It only says where to look.
    if role in ("ref", "numref", "eq", "doc"):
        # Where we don't know the title or number that a label stands for, it is given in brackets.
        label = f"[{content.rpartition('<')[2].removesuffix('>')}]"
        return label if text == content else re.sub(r"%s|\{number\}|\{name\}", lambda _: label, text)
    text = re.sub(r"\\([<>*])", r"\1", text)
    return text[1:].rpartition(".")[2] if re.match(r"~[^\d/]", text) else text
