"""Markdown as HTML whose lines are the source's, so that one reader serves both, and HTML inside Markdown too."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from markdown_it.token import Token

from rsttools.formats.documents.markup.inline import FORMULA
from rsttools.formats.documents.markup.markdown_blocks import block_tokens, markdown_parser
from rsttools.formats.source import Source

_OPENING_MARK = re.compile(r"^(?:\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|\[TOC\]$)", re.I)
_ATTRIBUTES = re.compile(r"\{(?::|\s?[#.][A-Za-z])[^{}\n]{0,200}\}\s*$")
_TEMPLATE_TAG = re.compile(r"\{%[^{}\n]{0,500}%\}|\{\{[<%][^{}\n]{0,500}[>%]\}\}")
_TEMPLATE_TEXT = re.compile(r'\b(?:content|text|caption)="([^"]*)"')
_BOX_TITLE = re.compile(r"\s*(?:\{[^\n{}]*\}|[\w-]+)?\s*\[?(.*?)\]?\s*$")
_ROLE_TARGET = re.compile(r"(?<=\S) <[^<>]+>$")
_TAG = re.compile(r"""<(/?)([A-Za-z][\w.:-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)>""")
_NEEDS_NO_END = "br hr img wbr input source col p li dt dd tr td th thead tbody div center details"
# Indented by habit, and not as code.
_SENTENCES = re.compile(r"""["“'‘(]?[^\W\da-z_][^{}=<>\\|_$#]* [^{}=<>\\|_$#]*[.!?]["”'’)]?\s*""")
_FOOTNOTES = {"footnote_reference_open": "<ul><li>", "footnote_reference_close": "</li></ul>"}


def as_html(source: Source, text: str) -> str:
    references: dict[str, Any] = {}
    parser, tokens = markdown_parser(), block_tokens(source, text, references)
    for token in tokens:
        if token.type == "inline":
            content = _ATTRIBUTES.sub("", _OPENING_MARK.sub("", token.content))
            token.children = parser.inline.parse(content, parser, references, [])
    markup = (part.content for token in tokens for part in (token, *(token.children or ())) if "html" in part.type)
    closed = {tag[2].lower() for content in markup for tag in _TAG.finditer(content) if tag[1]}
    parts, line = [], 0
    for token in tokens:
        first = token.map[0] + (token.type == "fence") if token.map else line
        # Inside a comment, line breaks keep the count and add no space.
        parts.append(_line_ends(first - line) + _block(token, closed))
        line += parts[-1].count("\n")
    return "".join(parts)


def _line_ends(count: int) -> str:
    return "<!--" + "\n" * count + "-->" if count > 0 else ""


def _block(token: Token, closed: set[str]) -> str:
    text = escape(token.content.removesuffix("\n"), quote=False)
    if token.type == "inline":
        return "".join(_inline(token.children or [], closed))
    if token.type == "code_block" and _SENTENCES.fullmatch(token.content):
        return "<p>" + re.sub(r"\n(?=[ \t]*\n)", "\n<p>", text) + "</p>"
    if token.type in ("fence", "code_block"):
        tag = FORMULA if token.info.strip(" {}") == "math" else "pre"
        return f"<{tag}><!---->{text}</{tag}>"
    if token.type in ("math_block", "math_block_label", "amsmath"):
        return f"<{FORMULA}>{text}</{FORMULA}>"
    if token.type == "html_block":
        return _with_mentions_as_text(token.content.removesuffix("\n"), closed)
    if token.type == "container_box_open":
        title = _BOX_TITLE.match(token.info)
        return f"<div><p>{escape(title[1] if title else '')}</p>"
    if token.type == "ordered_list_open":
        return f'<ol start="{token.attrs.get("start", 1)}">'
    return _FOOTNOTES.get(token.type) or (f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>")


def _with_mentions_as_text(html: str, closed: set[str]) -> str:
    """`List<String>` or a mention of `<script>` is a tag that nothing closes, with no attribute values."""

    def kept(tag: re.Match[str]) -> str:
        is_markup = tag[2].lower() in closed or "=" in tag[3] or tag[3].endswith("/")
        needs_no_end = tag[2] in _NEEDS_NO_END.split() and not tag[3].strip() or tag[2] in ("BR", "HR")
        return tag[0] if is_markup or needs_no_end else escape(tag[0])

    return _TAG.sub(kept, html)


def _inline(tokens: list[Token], closed: set[str]) -> Iterator[str]:
    if [token.type for token in tokens] == ["image"]:
        yield f"<figcaption>{''.join(_inline(tokens[0].children or [], closed))}</figcaption>"
    for token in tokens:
        text = escape(token.content.replace("\n", " "), quote=False)
        if token.type == "text":
            yield escape(_TEMPLATE_TAG.sub(lambda tag: " ".join(_TEMPLATE_TEXT.findall(tag[0])), token.content))
        elif token.type in ("code_inline", "text_special", "math_inline"):
            yield text
        elif token.type == "math_inline_double":
            yield text.strip()
        elif token.type == "myst_role":
            yield escape(_ROLE_TARGET.sub("", token.content), quote=False)
        elif token.type in ("softbreak", "hardbreak"):
            yield " "
        elif token.type == "line_ends":
            yield _line_ends(len(token.content))
        elif token.type in ("s_open", "s_close"):
            yield "<del>" if token.nesting > 0 else "</del>"
        elif token.type == "html_inline":
            yield _with_mentions_as_text(token.content.replace("\n", " "), closed)
