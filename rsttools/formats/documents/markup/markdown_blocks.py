"""Markdown's blocks, with the extensions of GitHub, MkDocs, Docusaurus, MyST and Pandoc, and slips mended."""

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.footnote.index import footnote_inline
from mdit_py_plugins.myst_role import myst_role_plugin

from rsttools.formats.documents.completeness import NEVER_CLOSED, NOT_INCLUDED, quotation, warn_quoting
from rsttools.formats.documents.markup.markdown_formulae import HAS_MATHJAX, formulae_plugin, has_mathjax, keep_whole
from rsttools.formats.documents.markup.sphinx import (
    CAPTION_OPTIONS,
    CARD_DIVIDER,
    DECLARATION,
    OPTION,
    VERSION_NOTES,
    is_shown,
)
from rsttools.formats.source import Source

MAX_MARKDOWN_DEPTH = 40
"""A list and its item count as one each."""
MAX_PARAGRAPH = 200_000
"""In characters. The time to find a paragraph's links and emphasis grows faster than its length."""
PARAGRAPH_END = "<wbr><hr/>"
"""These tags end a paragraph without taking a line."""
HIDDEN_CODE = re.compile(
    r"\A\{(?:test(?:setup|cleanup)\}|.*\b(?:include|echo) *= *F(?:ALSE)?\b)|^(?:#|//|%%)\| *(?:include|echo): *false"
    r"|^\s*:(?:tags:.*\bremove[-_](?:cell|input)|hide:)",
    re.MULTILINE,
)

_MOST_MENDINGS = 6
_LONGEST_COMMENT = 500
"""In lines."""
# `^[a-z]` is a pattern, so a note has several words, or is one word that follows another.
_INLINE_NOTE = re.compile(
    r"\^\[[^\]\s]{0,99}[\s，。、]|(?<=[\w。，”」])\^\[[\u3040-\u9fff]{2}|"
    r"(?<=[\w.,;:!?”)])\^\[(?:[^\W\d_]{2}[\w.,’']*|\d{4}|https?:[^\]\s]+)\]"
)
ATTRIBUTES = re.compile(
    r"""\{(?:=(?P<raw>\w+)|:?(?: *+(?:[#.][^\W\d][\w:.-]*+|[\w-]++=(?:"[^"]*"|'[^']*'|[^\s{}"']++)))++ *)\}"""
)
_ALT_TEXT = re.compile(r"""\b(?:alt|cap|caption)=(["'])(.*?)\1""", re.DOTALL)
_TEMPLATE_ADDRESS = re.compile(
    r"(?:(?<=\]\()|(?<=\]: )(?=.{0,300}(?:url ?\}\}|/\S*)$))(?:[^\s(){}]*+\{\{(?![<%])[^{}\n]*\}\})+"
)
_TAB = re.compile(r'===[+!]* (?=".*"$)')
_COMMENT_START = re.compile(r"\{%-?\s*comment\s*-?%\}|\{/\*|\{::comment\}")
_COMMENT_END = re.compile(r"\{%-?\s*endcomment\s*-?%\}|\*/\}|\{:/(?:comment)?\}")
_COMPONENT = re.compile(r"<(/?)([A-Z][a-z][\w.]*)(?:\s[^<>]*)?(?<!/)>")
_MDX_IMPORT = re.compile(r"""import (?:\w+|(?:\w+, *)?(?:\{[\w, ]*\}|\* as \w+)) from (["'])[^"'\s]+\1;?\s*""")
_INCLUDE = re.compile(
    r"\{\{\s*#(?:include|rustdoc_include|playground)\b[^{}\n]*\}\}|\{(?:%-?|\{[<%])\s*(?:include|readfile)[^{}\n]*\}\}?"
    r"|^\s*-+8<-+ .*|^\s*\{![^{}\n]+!\}|\[!INCLUDE\b.*\]|!\[\[[^\[\].\n]+\]\]",
    re.IGNORECASE | re.MULTILINE,
)
# After a mark or on an empty line, it was pasted, or typed with Option or AltGr still held.
_NO_BREAK_SPACE_AFTER_MARK = re.compile(r"^([ \t>]*(?:#{1,6}|[-*+]|[0-9]{1,9}[.)]|(?=\s+$)))[\u00a0\u202f]+")
DIRECTIVE = re.compile(r"\s*\{([a-z][\w:-]*)\}(.*)")
ADMONITIONS = re.compile("attention|caution|danger|error|hint|important|note|seealso|tip|warning")
_TITLED = re.compile(
    "admonition|deprecated|version.*|dropdown|topic|tabs?|tab-item|tab-set|group-tab|toggle|card|grid-item-card"
    "|sidebar|margin|epigraph|rubric|table|list-table"
)
_MYST_LABEL = re.compile(r'^(?:\([\w:. -]+\)=|\+\+\+ \{"(?!.*remove).*\})[ \t]*$', re.MULTILINE)
_SIGN_OF_MYST = re.compile(
    rf"{_MYST_LABEL.pattern}|\{{(?:ref|doc|term|cite)\}}`"
    rf"|^[`:]{{3,}}\{{(?:{ADMONITIONS.pattern}|{_TITLED.pattern}|figure|toctree|code-cell)\}}",
    re.MULTILINE,
)
_HIDING_MARK = re.compile(r"<!--|<\?|<(script|style|pre|textarea)\b", re.IGNORECASE)


@cache
def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH + 2, "inline_definitions": True})
    parser.enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(amsmath_plugin).use(deflist_plugin).use(myst_role_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.before("html_block", "component", _component_line, {"alt": ["paragraph"]})
    parser.inline.ruler.after("image", "inline_note", _inline_note)
    # The plugin's own rule for links and images knows neither `width=50%` nor Jekyll's `{: .wide}`.
    parser.use(attrs_plugin, after=(), spans=True).inline.ruler.push("attributes", _attributes)
    parser.use(container_plugin, "box", validate=lambda *_: True)
    parser.use(formulae_plugin)
    parser.inline.ruler.before("text", "line_ends", _mark_line_ends)
    # Targets are dropped, and a link that is refused for its target would stay in the text as markup.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


def _component_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """What follows the tag of an MDX component is Markdown, even with no blank line between them."""
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    if not (tag := _COMPONENT.fullmatch(text.rstrip())) or tag[2].lower() in block_names:
        return False
    if silent and not tag[1]:  # It may be a placeholder in a sentence.
        return False
    if not silent:
        token, state.line = state.push("html_block", "", 0), line + 1
        token.map, token.content = [line, line + 1], text + "\n"
    return True


def _inline_note(state: StateInline, silent: bool) -> bool:
    return bool(_INLINE_NOTE.match(state.src, state.pos)) and footnote_inline(state, silent)


def _attributes(state: StateInline, silent: bool) -> bool:
    """Those right after a link, an image, code or emphasis."""
    if silent or state.pending or not state.tokens or not (found := ATTRIBUTES.match(state.src, state.pos)):
        return False
    owner = state.tokens[-1]
    if owner.type not in ("link_close", "image", "code_inline") and (owner.content != "*" or found[0][1] not in ":."):
        return False
    if found["raw"]:
        owner.meta["raw"] = found["raw"]
    for _, words in _ALT_TEXT.findall(found[0]) if owner.type == "image" else ():
        if words != owner.content:
            owner.children = [*(owner.children or ()), Token("text", "", 0, content=f" {words}")]
            owner.content += f" {words}"
    state.pos = found.end()
    return True


def with_whole_addresses(text: str) -> str:
    """The spaces of `{{ site.url }}` would end a link's address."""
    return _TEMPLATE_ADDRESS.sub(lambda address: address[0].replace(" ", ""), text)


def _mark_line_ends(state: StateInline, silent: bool) -> bool:
    """Adds a token for the line breaks just passed, which may have been inside a link or code."""
    if not silent:
        if count := state.src.count("\n", vars(state).get("counted", 0), state.pos):
            state.push("line_ends", "", 0).content = "\n" * count
        vars(state)["counted"] = state.pos
    return False


def block_tokens(source: Source, text: str, references: dict[str, Any]) -> list[Token]:
    """Mending goes by the tokens, so that it never touches code, and keeps every line's number."""
    parser, lines = markdown_parser(), text.split("\n")
    is_myst, uses_mathjax = bool(_SIGN_OF_MYST.search(text)), has_mathjax(text)
    comments: list[str] = []
    for _ in range(_MOST_MENDINGS):
        tokens: list[Token] = []
        references.clear()
        references[HAS_MATHJAX] = uses_mathjax
        parser.block.parse(text + "\n", parser, references, tokens)
        _dedent_components(tokens, lines)
        reach = 0
        for token in tokens:
            if token.map and is_myst and token.type == "paragraph_open":
                comments += _drop_labels_and_comments(lines, *token.map)
            is_underlined = token.type == "heading_open" and "#" not in token.markup
            if token.map and token.map[0] >= reach and (token.type == "paragraph_open" or is_underlined):
                reach = keep_whole(lines, token.map[0], token.map[1] - is_underlined, uses_mathjax)
            if token.map:
                _mend(source, token, lines, token.map[0], min(token.map[1], len(lines)))
        if text == (text := "\n".join(lines)):
            break
    warn_quoting(source, "lines that start with `%` are taken for MyST's comments, and left out", comments)
    for token in tokens:
        line = token.map[0] + 1 if token.map else None
        if token.level > MAX_MARKDOWN_DEPTH and token.nesting > 0:
            raise source.error(f"its lists and quotes nest deeper than the limit of {MAX_MARKDOWN_DEPTH}", line)
        if token.type == "inline" and len(token.content) > MAX_PARAGRAPH:
            raise source.error(f"a paragraph is longer than the limit of {MAX_PARAGRAPH:,} characters", line)
        if token.type in ("inline", "html_block"):
            token.content = _without_includes(source, token.content, line or 1)
        elif token.type == "table_open" and token.map:
            _warn_of_extra_cells(source, lines[token.map[0] : token.map[1]], token.map[0] + 1)
        elif token.type == "fence":
            for include in _INCLUDE.findall(token.content):
                source.warn(NOT_INCLUDED.format(include.strip()), line)
            if (
                token.info.startswith(("{include}", "{literalinclude}"))
                or token.info.startswith("{raw}")
                and not token.content.strip()
            ):
                source.warn(NOT_INCLUDED.format(token.info), line)
    return tokens


def _dedent_components(tokens: list[Token], lines: list[str]) -> None:
    """MDX has no indented code, and the content of its components is often indented."""
    depth, closed = 0, {name for line in lines for closes, name in _COMPONENT.findall(line) if closes}
    for token in tokens:
        if token.type == "code_block" and token.map and depth > 0 and not token.level:
            own = slice(token.map[0], min(token.map[1], len(lines)))
            lines[own] = dedent("\n".join(lines[own])).split("\n")
        if token.type in ("html_block", "inline") or token.type == "code_block" and depth > 0:
            depth += sum(-1 if closes else 1 for closes, name in _COMPONENT.findall(token.content) if name in closed)


def _warn_of_extra_cells(source: Source, lines: list[str], first: int) -> None:
    rows = [re.split(r"(?<!\\)\|", line.strip(" \t>").strip("|")) for line in lines]
    for number, row in enumerate(rows[2:], first + 2):
        if (extra := "|".join(row[len(rows[1]) :])).strip(" |"):
            source.warn(f"this row has more cells than the header, so these are left out: {quotation(extra)}", number)


def _without_includes(source: Source, text: str, line: int) -> str:
    """One between backticks is only mentioned."""

    def dropped(found: re.Match[str]) -> str:
        if text.count("`", 0, found.start()) % 2:
            return found[0]
        source.warn(NOT_INCLUDED.format(found[0].strip()), line + text.count("\n", 0, found.start()))
        # A template's tag may show words of its own, and is dropped later.
        return found[0] if found[0].startswith(("{%", "{{<", "{{%")) else ""

    return _INCLUDE.sub(dropped, text)


def _as_html_comment(lines: list[str], first: int) -> None:
    """A comment of Jekyll or MDX, which starts on this line."""
    for last in range(first, min(first + _LONGEST_COMMENT, len(lines))):
        if _COMMENT_END.search(lines[last]):
            lines[first] = _COMMENT_START.sub("<!--", lines[first])
            lines[last] = _COMMENT_END.sub("-->", lines[last])
            break


def _drop_labels_and_comments(lines: list[str], first: int, end: int) -> Iterator[str]:
    for number in range(first, min(end, len(lines))):
        if lines[number].startswith("%"):
            yield lines[number]
        if not re.match(r"%|\+\+\+\s*$", lines[number]) and not _MYST_LABEL.match(lines[number]):
            break
        lines[number] = ""


def _yaml_as_options(lines: list[str], first: int, end: int) -> None:
    """A directive's options may also stand between two lines of `---`."""
    if lines[first].strip() == "---":
        last = next((at for at in range(first + 1, end) if not re.match(r"\s*[a-z-]+:(?!\S)", lines[at])), end)
        if lines[last].strip() == "---":
            for at in range(first, last + 1):
                lines[at] = re.sub(r"(?=\S)", ":", "name:" if at in (first, last) else lines[at], count=1)


def _mend_directive(name: str, argument: str, fence: str, lines: list[str], first: int, last: int | None) -> bool:
    """MyST fences notes and figures like code. Gives whether the fence is gone. `last` is the line that closes it."""
    margin, opening, closing = lines[first].partition(fence)[0], "", ""
    is_prose = ADMONITIONS.fullmatch(name) or _TITLED.fullmatch(name) or name in ("figure", "image", "toctree")
    if is_prose and last:
        _yaml_as_options(lines, first + 1, last)
    for number in range(first + 1, last or len(lines)):
        if not (option := OPTION.match(lines[number].strip())):
            break
        if option[1] in CAPTION_OPTIONS or option[1] == "alt" and name in ("figure", "image"):
            lines[number] = lines[number].partition(":")[0] + (option[2] or "")
        elif not is_shown(option[1], option[2] or "") and (is_prose or not HIDDEN_CODE.match(option[0])):
            lines[number] = ""
    if DECLARATION.fullmatch(name):
        # A signature is no markup: `*args` keeps its star.
        argument = re.sub(r"[*_<\[\\]", r"\\\g<0>", argument)
    elif not is_prose:
        return False
    if name.endswith("card"):
        lines[first:last] = [CARD_DIVIDER.sub("", line) for line in lines[first:last]]
    if name == "toctree" and last:
        lines[first + 1 : last] = [""] * (last - first - 1)
    elif name in ("figure", "image") and last:
        opening, closing = "<wbr><figcaption>", "<wbr></figcaption><hr/>"
    elif ADMONITIONS.fullmatch(name):
        opening = PARAGRAPH_END + name.replace("seealso", "see also").capitalize() + PARAGRAPH_END + argument
    elif argument and name not in ("figure", "image"):
        title = VERSION_NOTES.get(name, "{}").format(argument)
        opening = PARAGRAPH_END + title + PARAGRAPH_END
    lines[first] = margin + opening
    if last:
        lines[last] = lines[last].partition(fence)[0] + closing
    return True


def _mend(source: Source, token: Token, lines: list[str], first: int, end: int) -> None:
    if token.type == "paragraph_open":
        for number in range(first, end):
            lines[number] = _TAB.sub("!!! tab ", _NO_BREAK_SPACE_AFTER_MARK.sub(r"\1 ", lines[number]))
            if "`" not in lines[number] and _COMMENT_START.search(lines[number]):
                _as_html_comment(lines, number)
            elif _MDX_IMPORT.fullmatch(lines[number]):
                lines[number] = ""
            elif re.match(r"\[[^\[\]^]+\]: ", lines[number]):
                lines[number] = with_whole_addresses(lines[number])
    elif token.type == "admonition_open":
        margin, marker, title = lines[first].partition(token.markup)
        has_content = any(line.strip(" \t>") for line in lines[first + 1 : end])
        # `!!! That was close` is a sentence.
        if not has_content and not re.fullmatch(r'\s*[\w-]+(?: +".*")?\s*', title):
            lines[first] = f"{margin}\\{marker}{title}"
        lines[first] = re.sub(r" inline(?: end)?\s*$", "", lines[first])  # These place the box, and are no title.
    elif token.type in ("fence", "container_box_open"):
        last = end - 1 if token.type == "fence" else min(end, len(lines) - 1)
        is_closed = last > first and set(lines[last].strip(" \t>")) == set(token.markup)
        found, closing_line = DIRECTIVE.match(token.info), last if is_closed else None
        if found and _mend_directive(found[1], found[2].strip(), token.markup, lines, first, closing_line):
            return
        if token.type == "fence" and not is_closed and not token.level:
            blank = next((number for number in range(first + 2, end) if not lines[number].strip()), None)
            source.warn("this code block is never closed, so it is taken to end at the next blank line", first + 1)
            if blank is None:
                lines.append(token.markup)
            else:
                lines[blank] = token.markup
    elif token.type == "html_block" and (mark := _HIDING_MARK.match(token.content.lstrip())):
        closing = f"</{mark[1].lower()}" if mark[1] else "-->" if mark[0] == "<!--" else "?>"
        if closing not in token.content.lower():
            source.warn(NEVER_CLOSED.format(mark[0]), first + 1)
            lines[first] = lines[first].replace(mark[0], "" if mark[0] == "<!--" else f"\\{mark[0]}", 1)
