"""Markup of a dialect that we don't know. It stays in the prose, so a warning quotes it."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from rsttools.formats.documents.completeness import quotation
from rsttools.formats.documents.markup.markdown_blocks import ATTRIBUTES, DIRECTIVE
from rsttools.formats.source import Source

Leftover = tuple[int | None, str]
"""Its line, and the markup."""

_MOST_QUOTED = 5
_CODE = "\ufffc"
"""Stands for code, a formula or an escaped character, in which no sign is markup."""
_SHAPES = {
    "attributes": rf"(?<![_^])(?!\{{\w=){ATTRIBUTES.pattern}|(?<=\s)\^[a-z\d]{{6}}$",
    "template": r"\{\{[^{}\n]+\}\}|\{(?P<sign>[%#~=])[^{}\n]+(?P=sign)\}|<%[^<>\n]+%>",
    "script": r"\{(?:@\w+ |/\*)[^{}\n]+\}|^export const .*",
    "fence": r"^(?::::|%%(?!\w)|\+\+\+ *(?:\{|$)|(?:!!!|\?\?\?\+?|///|;;;|\^\^\^|@@@) *(?:[a-z]|$)).*",
    "directive": r"^(?:\.\. [\w:-]+::|#\+\w).*|(?<![\w:]):{1,2}[a-z-]+[\[{][^\n\]}]{1,200}[\]}]",
    "role": rf"(?<![\w:]):[a-z][\w:-]{{0,40}}:{_CODE}",
    "table": r"^(?:\+[-=:]{3,}\+|\|===|\{\|).*",
    "link": r"\[[^\[\]\n]*\]\((?=[^()\n]*(?:/|\.[a-z]))[^()\n]*\)|\[https?://[^\s\[\]]+ [^\[\]\n]+\]",
    "citation": r"\[(?!@[^\W\d]+\])(?:[A-Za-z., ]{1,40} )?-?@[^\W\d][\w:-]{0,40}(?:\]|[,;\d][^\[\]\n]{0,200}\])",
    "cross-reference": rf"(?<![\w/])@(?:fig|tbl|sec|eq|lst|thm)[-:]\w[\w-]*|[@{_CODE}]ref\([\w:-]+\)",
    "paired signs": r"(?<![\w=+^|])(?P<pair>==|\+\+|\^\^|\|\|)\w(?:[\w ,'’+-]{0,200}\w)?(?P=pair)(?![\w=+^|])",
    "example": r"^\(@[\w-]*\)(?= )",
    "BBCode": r"\[/(?:[biu]|url|quote|caption)\]",
    "raised or lowered": r"(?<=[\w)])(?P<mark>[~^])[-+]?\w{1,3}(?P=mark)(?![~^])",
    "struck out on GitHub alone": r"(?<!\S)~[^\W\d][\w ,'’-]{0,200}(?<! )~(?![\w~])",
    "TeX": r"(?<![\w\\])\\[a-z]{3,}\{[^{}\n]*\}|^\\[a-z]{4,}$",
}
_MARKUP = re.compile("|".join(_SHAPES.values()), re.MULTILINE)
_TAG_OR_CODE = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1|\Z)|<[/a-z][^<>]*>", re.S | re.I)
_CODE_DIRECTIVE = re.compile(r".*(?:code|test).*|math|mermaid|dot|graphviz|r|\w*python\d?|julia|ojs|sql|(?:ba)?sh")
_SIGN_OF_PROSE = re.compile(r"[^\W\d]{2}[.?!]$|^\.\. ", re.MULTILINE)


def leftovers_in(token: Token) -> Iterator[Leftover]:
    line, text = token.map[0] + 1 if token.map else 1, ""
    if token.type == "inline":
        text = "".join(_prose(token.children or []))
    elif token.type == "html_block":
        text = _TAG_OR_CODE.sub(lambda tag: _CODE + "\n" * tag[0].count("\n"), token.content)
    elif token.type == "fence" and _is_unknown_directive(token):
        yield line, token.markup + token.info
    end = 0
    for found in _MARKUP.finditer(text):
        line, end = line + text.count("\n", end, found.start()), found.start()
        yield line, found[0].replace(_CODE, "…")


def _is_unknown_directive(fence: Token) -> bool:
    """And seems to hold prose, which is kept as code."""
    found = DIRECTIVE.match(fence.info)
    return bool(found and not _CODE_DIRECTIVE.fullmatch(found[1]) and _SIGN_OF_PROSE.search(fence.content))


def _prose(tokens: list[Token]) -> Iterator[str]:
    is_code = False
    for token in tokens:
        # A backslash before a letter escapes nothing.
        is_text = token.type == "text" or token.type == "text_special" and token.content[1:].isalpha()
        if token.type == "html_inline" and (tag := re.match(r"<(/?)(?:code|kbd|tt|samp)\b", token.content)):
            is_code = not tag[1]
        elif token.type == "line_ends" or is_text and not is_code:
            yield token.content
        elif token.type in ("text", "code_inline", "text_special", "math_inline"):
            yield _CODE


def warn_of_leftovers(source: Source, leftovers: list[Leftover]) -> None:
    first_lines: dict[str, int | None] = {}
    for line, markup in leftovers:
        first_lines.setdefault(quotation(markup), line)
    if quoted := [f"{markup} on line {line}" if line else markup for markup, line in first_lines.items()]:
        more = f", and {len(quoted) - _MOST_QUOTED} more" if len(quoted) > _MOST_QUOTED else ""
        source.warn(
            f"what this markup shows is not known, so check the text there: {', '.join(quoted[:_MOST_QUOTED])}{more}"
        )
