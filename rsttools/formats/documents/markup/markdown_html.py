"""Markdown as HTML whose lines are the source's, so that one reader serves both, and HTML inside Markdown too."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from rsttools.formats.documents.completeness import NOT_SHOWN, warn_quoting, word_count
from rsttools.formats.documents.markup.formulae import FORMULA
from rsttools.formats.documents.markup.html_tree import WIDGETS, with_end_tags
from rsttools.formats.documents.markup.markdown_blocks import (
    ADMONITIONS,
    HIDDEN_CODE,
    block_tokens,
    markdown_parser,
    with_whole_addresses,
)
from rsttools.formats.documents.markup.markdown_leftovers import Leftover, leftovers_in
from rsttools.formats.documents.markup.sphinx import role_text
from rsttools.formats.source import Source

_OPENING_MARK = re.compile(
    r"^(?:\[!([A-Z]+)\][+-]?(?: +(.+)|(?!\S))|\[\[?_?TOC_?\]\]?$|(?:TOC|(?:table of )?contents)\s+\{: ?toc\}$)", re.I
)
_ABBREVIATION = re.compile(r"^\*\[[^\[\]\n]+\]:[^*\n]*$", re.MULTILINE)
_RAW = re.compile(r"\s*\{(?:=|raw\} +)(\w+)\}?\s*")
_RAW_MARKUP = re.compile(r"\\[A-Za-z]+|<[^<>]*>|\d(?:pt|[cme]m|in|ex)\b")
_CHUNK_CAPTION = re.compile(r"""\b(?:fig|tbl)[.-](?:sub)?cap *[=:] *(?:"(.*?)"|'(.*?)'|[|>]?(.*(?:\n#\|  .*)*))""")
_WIKI_LINK = re.compile(
    r"(?<![\w\])])!?\[\[(?=[^\W\d]|\d{4}-)"
    r"(?!(?:unclear|inaudible|illegible|unintelligible|crosstalk|laugh\w*|pause|sic)\b)"  # A transcriber's remarks.
    r"(?:[^\[\]|\n]*\|)?([^\[\]\n]+)\]\](?![(\[])"
)
_EMBEDDED_IMAGE = re.compile(
    r"(?i)!\[\[([^\[\]|<>\n]+\.(?:png|jpe?g|gif|svg|webp|avif|bmp))(?:\\?\|(?![\dx]+\])([^\[\]|\n]*))?(?:\\?\|[\dx]+)?\]\]"
)
"""Obsidian's, with any description and size."""
_OBSIDIAN_COMMENT = re.compile(r"`+[^`]*`+|(?<!\S)%%((?:[^%]|%(?!%))+)%%(?!\w)")
_MENTION = re.compile(r"[\w,] </?(?:s|del|strike|div|hr|details|summary|center|style|script|title)>(?: [a-z]|[.,;])")
# A block's. Those of a span, or with an image's description, are the parser's to read.
_ATTRIBUTES = re.compile(
    r"\{(?:(?<!\]\{)|(?=:))(?::|\s?[#.][A-Za-z]|(?<= \{)-(?=\}| ?[#.]))(?:(?!alt=)[^{}\n]){0,200}\}\s*$"
)
_TEMPLATE_TAG = re.compile(r"\{%[^{}\n]{0,500}%\}|\{\{[<%][^{}\n]{0,500}[>%]\}\}")
_RAW_TEMPLATE = re.compile(r"\{% ?raw ?%\}((?:(?!\{% ?raw).)*?)\{% ?endraw ?%\}", re.DOTALL)
_PLAIN_TAG = re.compile(r"\W*(?:/|end|(?:raw|tabs?|include\w*|readfile)\b)")
_TEMPLATE_TEXT = re.compile(
    r'(?:\b(?:content|text|caption|title|label|name|header|tabName)=|\btab\s+|(?="[A-Z][^"]* ))"([^"]*)"'
)
# CriticMarkup's deletions, comments, insertions and substitutions.
_TRACKED_CHANGE = re.compile(r"\{--[^{}]*--\}|\{>>[^{}]*<<\}|\{(?:\+\+|~~[^{}~]*~>)([^{}]*)(?:\+\+|~~)\}")
_ADDRESS = re.compile(r"^$|[/#@:=_]|\.\w")
_COMMENT_LABELS = ("//", "_", "comment", "todo")
_HIDDEN_BOX = re.compile(r"\s*\{?\s*\.?(?:content-)?hidden\s*\}?\s*")
_STYLE = re.compile(r"""(?<=[{ ])style="[^"]*\"""")
_OUTSIDE_CODE = re.compile(r"`+[^`]*`+|([^`]+)")
_LABEL = re.compile(r"""\s(?:label|title|heading|summary|caption|description)=\{?(?:"([^"]*)"|'([^']*)')""")
_SHOWN_ATTRIBUTE = re.compile(rf"""{_LABEL.pattern}|\s(?!alt=)\w+=\{{?"([A-Z][\w'’]*[,.]? [^"]*)\"""")
"""By its name, or by being a phrase."""
_UNREAD_ATTRIBUTE = re.compile(
    r"""\s(?!(?:class\w*|id|groupId|style|href|src|to|icon|width|height|type|value|defaultValue)=)\w+=["'{][^=]*?[^\W\d]"""
)
_TAB_VALUE = re.compile(r"""\s(?:value|name)=(?:"([^"]*)"|'([^']*)')""")
_BOX_KIND = re.compile(
    r"\s*(?:\{[^\n{}]*\}|(?:caution|danger|details|important|info|note|tab|tip|warning)\b|[\w-]+(?=\[|\s*$|\s*\{))?"
)
_CODE_TITLE = re.compile(r"""\b(?:title|tab|label)=["']([^"']*)|\s\[([^\]]*)\]|^\{[\w:-]+\}\s+(.*\s.*)""")
_TAG = re.compile(r"""<(/?)([A-Za-z][\w.:-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)>""")
_LESS_THAN = re.compile(r"""<(?=[A-Za-z](?:(?!=\s*["'{])[^<>])*+<)""")
"""As in `x<y`. No `>` ends it before the next tag starts."""
_NEEDS_NO_END = "br hr wbr p li dt dd tr td th thead tbody div center details"
_ONLY_INSIDE = dict.fromkeys(["tr", "td", "th", "thead", "tbody"], "table") | dict.fromkeys(["dt", "dd"], "dl")
_AS_A_WORD = re.compile(r"(?:\S |\()<[a-z]+>(?: [^\s<]|[.,;:)?!])")
_REVIEW_MARKS = ("comment-start", "deletion")
"""What Pandoc makes of a Word file's comments and tracked deletions."""
# Indented by habit, and not as code.
_SENTENCES = re.compile(r"""["“'‘(]?[^\W\da-z_][^{}=<>\\|_$#]* [^{}=<>\\|_$#]*[.!?]["”'’)]?\s*""")
_LABELLED_HEADING = re.compile(r"^\(([\w:.-]+)\)=\s*\n#+ (.{1,200})$", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!`)\{ref\}`([\w:.-]+)`")
_RULES_OF_COLUMNS = re.compile(r"(?=.*----)-{2,}(?: +-{2,})+")
"""Of Pandoc's simple tables."""
_SHORTEST_DESCRIPTION = 4


def as_html(source: Source, text: str, leftovers: list[Leftover], front_matter: str = "") -> str:
    """Adds to `leftovers` the markup whose meaning we don't know. The front matter may call notes."""
    references: dict[str, Any] = {}
    parser, tokens = markdown_parser(), block_tokens(source, text, references)
    cited = {label.lower() for label in re.findall(r"\[([^\[\]]*)\](?!:)", text)}
    titles = dict(_LABELLED_HEADING.findall(text))
    typed = text.split("\n")
    comments: list[str] = []
    unseen: list[str] = []
    for token in tokens:
        if token.type == "hr" and token.map and _RULES_OF_COLUMNS.fullmatch(rules := typed[token.map[0]].strip()):
            leftovers.append((token.map[0] + 1, rules))
        if token.type in ("inline", "html_block"):
            leftovers += _doubtful_tags(token)
        # `[Ann]: Hello!` has the form of a link's definition.
        if token.type == "definition" and not _ADDRESS.search(token.meta["url"]):
            label, words = token.meta["label"], " ".join(line.lstrip(" >") for line in typed[slice(*token.map or ())])
            is_unshown = label.lower() in (*_COMMENT_LABELS, token.meta["url"].lower()) or label.lower() in cited
            token.content = "" if is_unshown else f"[{label}]:{words.partition(']:')[2]}"
        elif token.type == "inline":
            content = _OPENING_MARK.sub(_alerts_title, token.content)
            content = _REFERENCE.sub(lambda reference: titles.get(reference[1], reference[0]), content)
            unseen += _ABBREVIATION.findall(content)
            content = _ABBREVIATION.sub("", content)
            comments += _OBSIDIAN_COMMENT.findall(content)
            content = _ATTRIBUTES.sub("", _OBSIDIAN_COMMENT.sub(lambda found: "" if found[1] else found[0], content))
            content = _OUTSIDE_CODE.sub(lambda part: _without_template_tags(part[0]) if part[1] else part[0], content)
            token.children = parser.inline.parse(content, parser, references, [])
        for part in (token, *(token.children or ())):
            unseen += _take_unseen(part)
        if token.type == "html_block":
            token.content = _without_template_tags(token.content)
        leftovers += leftovers_in(token)
    warn_quoting(source, NOT_SHOWN, unseen)
    warn_quoting(source, "text between `%%` is taken for a comment, and left out", comments)
    lines = dict(_lines_of_marks(tokens))
    for id, note in references.get("footnotes", {}).get("list", {}).items():
        if words := note.get("tokens"):
            tokens.append(Token("footnote_reference_open", "", 1, meta={"label": id, "line": lines.get(id, "")}))
            tokens += [Token("inline", "", 0, children=words), Token("footnote_reference_close", "", -1)]
    _number_notes(tokens, re.findall(r"\[\^([^\]\s]+)\]", front_matter))
    closed = _pair_tags(tokens)
    parts, line = [], 0
    for token in tokens:
        first = token.map[0] + (token.type == "fence") if token.map else line
        # Inside a comment, line breaks keep the count and add no space.
        parts.append(_line_ends(first - line) + _block(token, closed))
        line += parts[-1].count("\n")
    return "".join(parts)


def _alerts_title(mark: re.Match[str]) -> str:
    return "".join(f"{part}<hr/>" for part in ((mark[1] or "").title(), mark[2]) if part)


def _pair_tags(tokens: list[Token]) -> set[str]:
    """Gives the names that have an end tag. A bare start tag whose own end tag never comes is marked as text."""
    closed: set[str] = set()
    waiting: dict[str, list[tuple[Token, Token]]] = defaultdict(list)
    for block in tokens:
        for before, part in pairwise([block, block, *(block.children or ())]):
            for tag in _TAG.finditer(part.content if "html" in part.type else ""):
                starts = waiting[name := tag[2].lower()]
                if tag[1]:
                    closed.add(name)
                    # One that stands as a word ends nothing in an earlier paragraph.
                    if starts and (starts[-1][0] is block or not before.content.endswith((" ", "("))):
                        starts.pop()
                elif not tag[3].endswith("/"):
                    starts.append((block, part))
    for name in closed.difference(_NEEDS_NO_END.split()):
        for _, part in waiting[name]:
            part.meta["is_text"] = part.content.strip().lower() == f"<{name}>"
    return closed


def _take_unseen(token: Token) -> Iterator[str]:
    """Raw HTML becomes markup. Hidden code and other raw formats are emptied, and given back if they may have words."""
    is_chunk = token.type == "fence" and token.info.lstrip().startswith("{")
    format = raw[1] if is_chunk and (raw := _RAW.fullmatch(token.info)) else token.meta.get("raw")
    if format in ("html", "html4", "html5"):
        token.type = "html_block" if is_chunk else "html_inline"
        token.map = token.map and [token.map[0] + 1, token.map[1]]
    elif format or is_chunk and HIDDEN_CODE.search(chunk := f"{token.info}\n{token.content}"):
        if not format or re.search(r"[^\W_]", _RAW_MARKUP.sub("", token.content)):
            yield token.content
        token.type, token.content = "caption", "" if format else _captions(chunk)


def _captions(chunk: str) -> str:
    return " ".join("".join(one).replace("\n#|", "") for one in _CHUNK_CAPTION.findall(chunk))


def _lines_of_marks(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """Each note's id, with the line of its mark."""
    for token in tokens:
        line = token.map[0] + 1 if token.map else 1
        for part in token.children or ():
            if part.type == "line_ends":
                line += len(part.content)
            elif part.type == "footnote_ref":
                yield part.meta["id"], line


def _number_notes(tokens: list[Token], called_above: list[str]) -> None:
    """In the order of their marks."""
    marks = [part for token in tokens for part in token.children or () if part.type == "footnote_ref"]
    numbers: dict[object, int] = {label: at for at, label in enumerate(dict.fromkeys(called_above), 1)}
    for token in marks + [token for token in tokens if token.type == "footnote_reference_open"]:
        token.attrs["start"] = numbers.setdefault(token.meta.get("label", token.meta.get("id")), len(numbers) + 1)


def _line_ends(count: int) -> str:
    return "<!--" + "\n" * count + "-->" if count > 0 else ""


def _block(token: Token, closed: set[str]) -> str:
    text = escape(token.content.removesuffix("\n"), quote=False)
    if token.type == "inline":
        html = "".join(_inline(token.children or [], closed))
        # What is left of the signs around an environment, if a tag stands beside them.
        return html.replace("$$", "") if "$$" in html and "<" in html and _TAG.sub("", html).strip() == "$$" else html
    if token.type == "caption":
        return f"<figcaption>{text}</figcaption>"
    if token.type == "definition" or token.meta.get("is_text"):
        return f"<p>{text}</p>"
    if token.type == "container_box_open" and _HIDDEN_BOX.fullmatch(token.info):
        return "<div hidden>"
    if token.type == "code_block" and _SENTENCES.fullmatch(token.content):
        return "<p>" + re.sub(r"\n(?=[ \t]*\n)", "\n<p>", text) + "</p>"
    if token.type in ("fence", "code_block"):
        tag = FORMULA if token.info.strip(" {}") == "math" else "pre"
        title = _CODE_TITLE.search(token.info)
        caption = f"<figcaption>{escape(''.join(title.groups('')))}</figcaption>" if title else ""
        return f"{caption}<{tag} class=code>{text}</{tag}><figcaption>{escape(_captions(token.info))}</figcaption>"
    if token.type in ("math_block", "math_block_label", "amsmath"):
        return f"<{FORMULA}>{text}</{FORMULA}>"
    if token.type == "html_block":
        html = _with_mentions_as_text(token.content.removesuffix("\n"), closed)
        # What starts with a placeholder, such as `<Name>`, is a paragraph after all.
        return f"<p>{html}</p>" if html.lstrip().startswith("&lt;") else f"{html} "
    if token.type == "container_box_open":
        label = _ATTRIBUTES.sub("", _BOX_KIND.sub("", token.info, count=1).replace("]{", "] {")).strip()
        titles = ["".join(title) for title in _LABEL.findall(token.info.replace("{", " "))]
        if not titles or "=" not in label:
            titles.append(label.removeprefix("[").removesuffix("]"))
        kind = re.match(rf"\s*(?:\{{?\.?callout-)?({ADMONITIONS.pattern}|info)\b", token.info)
        (line,) = markdown_parser().parseInline(" ".join(titles).strip() or (kind[1].title() if kind else ""))
        style = "".join(_STYLE.findall(token.info)[:1])
        return f"<div {style}><p>{''.join(_inline(line.children or [], closed))}</p>"
    if token.type == "ordered_list_open":
        return f'<ol start="{token.attrs.get("start", 1)}">'
    if token.type == "footnote_reference_open":
        return f'<ol role="doc-footnote" start="{token.attrs["start"]}" data-line="{token.meta.get("line", "")}"><li>'
    if token.type == "footnote_reference_close":
        return "</li></ol>"
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"


def _with_mentions_as_text(html: str, closed: set[str]) -> str:
    """`List<String>` or a mention of `<script>` is a tag that nothing closes, with no attribute values."""

    def kept(tag: re.Match[str]) -> str:
        is_phrase = tag[2] == "a" and tag[3].strip()  # Such as `<a colleague>`.
        is_markup = tag[2].lower() in closed and not is_phrase or "=" in tag[3] or tag[3].endswith("/")
        needs_no_end = tag[2] in _NEEDS_NO_END.split() and not tag[3].strip() or tag[2] in ("BR", "HR")
        if not is_markup and not (needs_no_end and (tag[2] not in _ONLY_INSIDE or _ONLY_INSIDE[tag[2]] in closed)):
            return escape(tag[0])
        # A component of MDX shows some of its attributes, such as a tab's label.
        if _is_component(tag):
            labels = _SHOWN_ATTRIBUTE.findall(tag[3]) or (_TAB_VALUE.findall(tag[3]) if "Tab" in tag[2] else [])
            if labels or "Tab" in tag[2]:
                return "<hr>" + _line_ends(tag[0].count("\n")) + "".join(f"{''.join(one)}<hr>" for one in labels)
            # Nor is it the element of the same name, whose text would be hidden.
            if tag[2].lower() in (*WIDGETS, "title"):
                return _line_ends(tag[0].count("\n"))
        return with_end_tags(tag[0])

    return _TAG.sub(kept, _LESS_THAN.sub("&lt;", html))


def _is_component(tag: re.Match[str]) -> bool:
    """Of MDX. Old pages have HTML's own tags in capitals."""
    return not tag[2].islower() and (
        not tag[2].isupper() or len(tag[2]) > 2 and tag[3].endswith("/") and tag[2] != "IMG"
    )


def _without_template_tags(text: str) -> str:
    """The tags of Jekyll, Hugo and GitBook, but for the words that they show."""

    def shown(tag: re.Match[str]) -> str:
        words = " ".join(_TEMPLATE_TEXT.findall(tag[0]))
        return f"<hr/>{words}<hr/>" if words and re.match(r"\W*tab", tag[0]) else words

    text = _WIKI_LINK.sub(r"\1", _EMBEDDED_IMAGE.sub(r"![\2](<\1>)", with_whole_addresses(text)))
    text = _RAW_TEMPLATE.sub(lambda raw: raw[1].replace("{", "&#123;"), text)
    return _TEMPLATE_TAG.sub(shown, _TRACKED_CHANGE.sub(r"\1", text))


def _doubtful_tags(token: Token) -> Iterator[Leftover]:
    """A component or a template's tag may print anything, unless it only ends another or gives a link's address."""
    for number, line in enumerate(token.content.split("\n"), token.map[0] + 1 if token.map else 1):
        for tag in _TEMPLATE_TAG.finditer(line := re.sub("`+[^`]*`+", "", line)):
            if not _PLAIN_TAG.match(tag[0]) and not line.endswith(("](", '="', "='"), 0, tag.start()):
                yield number, tag[0]
    for tag in _TAG.finditer(text := re.sub("`+[^`\n]*`+", "", token.content)):
        if _is_component(tag) and "Tab" not in tag[2] and _UNREAD_ATTRIBUTE.search(_SHOWN_ATTRIBUTE.sub("", tag[3])):
            yield token.map[0] + 1 + text.count("\n", 0, tag.start()) if token.map else None, tag[0]


def _tags_as_words(tokens: list[Token]) -> set[int]:
    """The places of those that stand among words, as the grapheme `<th>` does, and that the paragraph never closes."""
    tags = {token.content for token in tokens if token.type == "html_inline"}
    places = {
        at
        for at, token in enumerate(tokens)
        if token.type == "html_inline"
        and token.content.replace("<", "</") not in tags
        and _AS_A_WORD.search("".join(one.content or " " for one in tokens[max(at - 1, 0) : at + 2]))
    }
    # Line breaks are often typed so, and are words only in the company of others.
    return places if any(tokens[at].content not in ("<br>", "<wbr>", "<hr>", "<li>") for at in places) else set()


def _inline(tokens: list[Token], closed: set[str]) -> Iterator[str]:
    are_mentioned: dict[str, bool] = {}
    words = _tags_as_words(tokens)
    for at, token in enumerate(tokens):
        text = escape(token.content.replace("\n", " "), quote=False)
        if token.type in ("text", "code_inline", "text_special", "math_inline"):
            yield text
        elif token.type == "myst_role" and token.meta["name"] in ("sup", "superscript", "sub", "subscript"):
            yield f"<{token.meta['name'][:3]}>{text}</{token.meta['name'][:3]}>"
        elif token.type == "myst_role":
            yield escape(role_text(token.meta["name"], token.content), quote=False)
        elif token.type == "math_block":
            yield f"<{FORMULA}>{text}</{FORMULA}>"
        elif token.type == "footnote_ref":
            yield f"[{token.attrs.get('start', '')}]"
        elif token.type in ("softbreak", "hardbreak"):
            yield " " if token.type == "softbreak" else "<br>"
        elif token.type == "line_ends":
            yield _line_ends(len(token.content))
        elif token.type in ("span_open", "span_close"):
            is_hidden = _HIDDEN_BOX.fullmatch(str(token.attrs.get("class"))) and len(token.attrs) == 1
            is_hidden = is_hidden or "author" in token.attrs and token.attrs.get("class") in _REVIEW_MARKS
            attributes = " hidden" if is_hidden else f' style="{escape(str(token.attrs.get("style", "")))}"'
            yield "</span>" if token.nesting < 0 else f"<span{attributes}>"
        elif token.type in ("s_open", "s_close"):
            yield "<del>" if token.nesting > 0 else "</del>"
        elif token.type == "image" and len(tokens) > 1 and word_count(token.content) < _SHORTEST_DESCRIPTION:
            name = " ".join(token.content.split()) or str(token.attrs["src"]).rpartition("/")[2]
            yield f'<img alt="{escape(name)}">'
        elif token.type == "html_inline":
            # A tag may stand as a word in a sentence. An end tag goes as its start tag did.
            name, around = token.content.strip("</>").partition(" ")[0], tokens[max(at - 1, 0) : at + 2]
            if not token.content.startswith("</") or name not in are_mentioned:
                are_mentioned[name] = bool(_MENTION.search("".join(one.content for one in around)))
            is_text = are_mentioned[name] or at in words or token.meta.get("is_text")
            yield text if is_text else _with_mentions_as_text(token.content.replace("\n", " "), closed)
    # An icon or a badge in a sentence has only a name.
    for image in tokens:
        if image.type == "image" and (len(tokens) == 1 or word_count(image.content) >= _SHORTEST_DESCRIPTION):
            yield f"<figcaption>{''.join(_inline(image.children or [], closed))}</figcaption>"
