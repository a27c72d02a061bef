"""Markdown as HTML whose lines are the source's, so that one reader serves both, and HTML inside Markdown too."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rsttools.formats.documents.markup.main_text import SILENT_TAGS
from rsttools.formats.source import Source

MAX_MARKDOWN_DEPTH = 40
"""A list and its item count as one each."""
MAX_PARAGRAPH = 200_000
"""In characters. The time to find a paragraph's links and emphasis grows faster than its length."""

# What GitHub, MkDocs, Docusaurus, Jekyll, MyST and Pandoc add to CommonMark.
_FOOTNOTE = re.compile(r"^ {0,3}\[\^([^\]\s]{1,100})\]:[ \t]*", re.M)
_FOOTNOTE_MARK = re.compile(r"\[\^([^\]\s]{1,100})\]")
_ADMONITION = re.compile(r'^(?:!!!|\?\?\?\+?) [\w -]+(?:"(.*)")?[ \t]*\n((?:(?:(?: {4}|\t).*|[ \t]*)\n)*+)', re.M)
_COLON_FENCE = re.compile(r"^[ \t]*:{3,}[ \t]*(?:\{[^\n{}]*\}|[\w-]+)?[ \t]*\[?(.*?)\]?$", re.M)
_OPENING_MARK = re.compile(r"\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|\[TOC\]$", re.I)
_CHECKBOX = re.compile(r"\[[ xX]\](?:\s|$)")
_ATTRIBUTES = re.compile(r"\{(?::|\s?[#.][A-Za-z])[^{}\n]{0,200}\}\s*$")
_TEMPLATE_TAG = re.compile(r"\{%[^{}\n]{0,500}%\}|\{\{[<%][^{}\n]{0,500}[>%]\}\}")
# Typed by accident with Option or AltGr still held, and never meant as text there.
_NO_BREAK_SPACE_AFTER_MARK = re.compile(r"^([ \t>]*(?:#{1,6}|[-*+]|[0-9]{1,9}[.)]))\u00a0", re.M)
_ROLE = re.compile(r"(?<![^\s(])\{[a-z][\w:-]{1,30}\}$")
_ROLE_TARGET = re.compile(r"(?<=\S) <[^<>]+>$")
_PROSE_DIRECTIVE = re.compile(
    r"\s*\{(?:(?P<titled>admonition|deprecated|dropdown|topic|versionadded|versionchanged)"
    r"|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}(?P<rest>.*)"
)
_DIRECTIVE_OPTION = re.compile(r"\s*:[\w-]+:(?:\s|$)")
_MAX_DIRECTIVE_DEPTH = 3
# These tags end a paragraph without taking a line.
_PARAGRAPH_END = "<wbr><hr>"
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH + 2}).enable(["table", "strikethrough"])
    # Targets are dropped, and a link that is refused for its target would stay in the text as markup.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


def as_html(source: Source, text: str) -> str:
    footnotes = set(_FOOTNOTE.findall(text))
    text = _ADMONITION.sub(_as_quote, _FOOTNOTE.sub("1.  ", text + "\n"))
    text = _NO_BREAK_SPACE_AFTER_MARK.sub(r"\1 ", _COLON_FENCE.sub(r"\1", text))
    parser = _parser()
    references: dict[str, object] = {}
    for _ in range(_MAX_DIRECTIVE_DEPTH + 1):
        tokens: list[Token] = []
        parser.block.parse(text, parser, references, tokens)
        if text == (text := _without_directive_fences(text, tokens)):
            break
    _check_limits(source, tokens)
    parts = []
    line = 0
    in_table = False
    for index, token in enumerate(tokens):
        if in_table:
            in_table = token.type != "table_close"
            continue
        if token.map and token.map[0] > line:
            parts.append("\n" * (token.map[0] - line))
            line = token.map[0]
        if token.type == "inline":
            starts_item = index > 1 and tokens[index - 2].type == "list_item_open"
            children = parser.inline.parse(_without_marks(token.content, starts_item), parser, references, [])
            parts.append("<pre></pre>" if _is_formula(token.content) else "".join(_inline(children, footnotes)))
        else:
            parts.append(_block(token))
        line += parts[-1].count("\n")
        in_table = token.type == "table_open"
    return "".join(parts)


def _as_quote(admonition: re.Match[str]) -> str:
    """Its indented text would be taken for code."""
    body = admonition[2].rstrip()
    quoted = re.sub(r"(?m)^(?: {4}|\t)?", "> ", body) if body else ""
    return f"> {admonition[1] or ''}{_PARAGRAPH_END}\n{quoted}{admonition[2][len(body) :]}"


def _without_directive_fences(text: str, tokens: list[Token]) -> str:
    """MyST fences a note or a warning like code. Every line keeps its number."""
    lines = text.split("\n")
    for token in tokens:
        if token.type == "fence" and token.map and (directive := _PROSE_DIRECTIVE.match(token.info)):
            first, last = token.map[0], token.map[1] - 1
            margin, rest = lines[first].partition(token.markup)[0], directive["rest"].strip()
            lines[first] = margin + (rest and _PARAGRAPH_END + rest + _PARAGRAPH_END * bool(directive["titled"]))
            if last > first and lines[last].strip(" \t>").startswith(token.markup):
                lines[last] = lines[last].partition(token.markup)[0]
            while (first := first + 1) < last and _DIRECTIVE_OPTION.match(lines[first]):
                lines[first] = ""
    return "\n".join(lines)


def _check_limits(source: Source, tokens: list[Token]) -> None:
    for token in tokens:
        line = token.map[0] + 1 if token.map else None
        if token.level > MAX_MARKDOWN_DEPTH and token.nesting > 0:
            raise source.error(f"its lists and quotes nest deeper than the limit of {MAX_MARKDOWN_DEPTH}", line)
        if token.type == "inline" and len(token.content) > MAX_PARAGRAPH:
            raise source.error(f"a paragraph is longer than the limit of {MAX_PARAGRAPH:,} characters", line)


def _block(token: Token) -> str:
    if token.type in ("fence", "code_block"):
        return "<pre></pre>"
    if token.type == "table_open":
        return "<table><tr><th></th></tr></table>"
    if token.type == "html_block":
        return token.content.removesuffix("\n")
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"


def _is_formula(content: str) -> bool:
    return content.startswith("$$") and content.endswith("$$") and content.count("$$") == 2


def _without_marks(content: str, starts_item: bool) -> str:
    if mark := _OPENING_MARK.match(content) or starts_item and _CHECKBOX.match(content):
        content = content[mark.end() :]
    return _ATTRIBUTES.sub("", content)


def _inline(tokens: list[Token], footnotes: set[str]) -> Iterator[str]:
    tags = {token.content: _TAG.match(token.content) for token in tokens if token.type == "html_inline"}
    closed = {tag[2].lower() for tag in tags.values() if tag and tag[1]}
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.type == "text":
            text = _FOOTNOTE_MARK.sub(lambda mark: "" if mark[1] in footnotes else mark.group(), token.content)
            if following and following.type == "code_inline" and _ROLE.search(text):
                following.content = _ROLE_TARGET.sub("", following.content)
                text = _ROLE.sub("", text)
            yield escape(_TEMPLATE_TAG.sub("", text), quote=False)
        elif token.type in ("code_inline", "text_special"):
            yield escape(token.content.replace("\n", " "), quote=False)
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline":
            # A sentence that mentions a <script> without backticks must not hide all that follows it.
            tag = tags[token.content]
            is_mention = tag and tag[2].lower() in {*SILENT_TAGS, "plaintext"} - closed
            yield escape(token.content) if is_mention else token.content
