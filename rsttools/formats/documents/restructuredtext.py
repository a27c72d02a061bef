"""reStructuredText as HTML. Docutils parses it, and what it rejects, such as Sphinx's directives, keeps its words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape, unescape
from itertools import count
from textwrap import dedent

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, roles
from docutils.parsers.rst.directives.images import Figure, Image
from docutils.parsers.rst.directives.misc import Class
from docutils.parsers.rst.directives.parts import Contents
from docutils.transforms.parts import SectNum

from rsttools.formats.documents.completeness import NOT_INCLUDED, Converted
from rsttools.formats.documents.html import MAX_HTML
from rsttools.formats.documents.markup import sphinx
from rsttools.formats.documents.markup.formulae import FORMULA
from rsttools.formats.source import Source

MAX_RST_DEPTH = 40
MAX_RST_PARAGRAPH = 200_000
"""In characters. The time to find a paragraph's markup grows faster than its length."""

_TAGS = {
    **dict.fromkeys(["paragraph", "attribution", "rubric", "subtitle", "line_block"], "div"),
    **dict.fromkeys(["bullet_list", "option_list"], "ul"),
    **dict.fromkeys(["list_item", "option_list_item"], "li"),
    **dict.fromkeys(["definition_list", "field_list"], "dl"),
    **dict.fromkeys(["term", "field_name"], "dt"),
    **dict.fromkeys(["definition", "field_body"], "dd"),
    **{"block_quote": "blockquote", "caption": "figcaption", "math_block": FORMULA, "superscript": "sup"},
    **{"subscript": "sub", "thead": "thead", "tbody": "tbody", "row": "tr"},
}
_NOT_SHOWN = (nodes.comment, nodes.substitution_definition, nodes.decoration, nodes.pending, nodes.meta, nodes.label)
_DIRECTIVE = re.compile(r"\s*\.\. +(?:\|[^|]*\| +)?([\w:.+-]+?) ?::(.*)")
_REPLACEMENT = re.compile(r"\s*\.\. +\|([^|]+)\|\s+replace::(.*)", re.DOTALL)
_TEX_PHRASE = re.compile(r"(?<![\\\w])[^\W\d_]{2,}(?:[ ,]+[^\W\d_]+)+")
_NOTE_SYMBOLS = "*†‡§¶#♠♥♦♣"
_INDEX_ENTRY = re.compile(r"(?m)^\s*(?:single|pair|triple|see|seealso|module|keyword|object|statement|builtin):.*")
_ROLE = re.compile(r"(?::([\w:.+-]+):)?`(.*)`(?::([\w:.+-]+):)?", re.DOTALL)
_CODE = re.compile(
    "code|doctest|testoutput|ipython|jupyter|prompt|console|productionlist|graph|mermaid|uml|plot|table|autosummary"
)
_INCLUDING = re.compile(".*include|auto(?!summary).*")
_WITHOUT_CONTENT = {"toctree", "testsetup", "testcleanup", "raw", "meta", "role", "word-list"}
_WITHOUT_TEXT = {
    *("index", "highlight", "module", "currentmodule", "default-domain", "tabularcolumns", "sectionauthor"),
    *("moduleauthor", "codeauthor", "image", "default-role", "contents", "program"),
}
_WITHOUT_TITLE = {"only", "figure", "container", "rst-class", "cssclass", "grid", "grid-item"}
_LABELLED = (
    "seealso",
    "todo",
    "note",
    "warning",
    "tip",
    "important",
    "caution",
    "hint",
    "attention",
    "danger",
    "error",
)
_TITLED = re.compile(
    f"{sphinx.DECLARATION.pattern}|.*(?:function|method|class|attribute|option|table)"
    f"|{'|'.join(_LABELLED)}|glossary|centered|hlist|autosummary|tabs?|tab-.*|.*-tab"
    "|dropdown|.*card|math|admonition|topic|rubric"
)
_USES_SPHINX = re.compile(
    r"(?m)^ *\.\. +(?:py:\w+|(?:current|auto)?module|(?:auto)?(?:function|method|attribute)|autoclass|toctree|rst-class"
    r"|version(?:added|changed))::|:(?:class|func|meth|mod|attr):`"
)
_NO_WORDS = re.compile(r"\s*(?::.*|\S*[/.]\w\S*)?\s*")
"""A line that is blank, an option, or part of an address."""
_TERM = re.compile(r"(?m)^(\S.*?)(?: : .*)?$\n?(?=(\S)?)")
"""In a glossary, with its key for the index, which is not shown; and the start of a second term, if one follows."""
_SPHINX_SETTING = re.compile(
    r"(?:orphan|tocdepth|nocomments|no-?search|hide-toc): \S*|(?:og:|html_theme\.|meta ).*", re.S
)
_METADATA = ("author", "authors", "date", "version", "copyright")


def convert(source: Source, text: str) -> Converted:
    if max(map(len, re.split(r"\n\s*\n", text))) > MAX_RST_PARAGRAPH:
        raise source.error(f"a paragraph is longer than the limit of {MAX_RST_PARAGRAPH:,} characters")
    # Docutils keeps the roles that a document defines for every later one.
    known_roles = dict(vars(roles)["_roles"])
    known_directives = dict(vars(directives)["_directives"])
    directives.register_directive("class", _Class)
    for kind in (Image, Figure, Contents):
        directives.register_directive(kind.__name__.lower(), type(kind.__name__, (_WithoutWords, kind), {}))
    page = _Page(source, uses_sphinx=bool(_USES_SPHINX.search(text)))
    try:
        return Converted(page.part(text), page.meta, page.passages, page.guesses)
    except RecursionError:
        raise page.too_deep() from None
    finally:
        vars(roles)["_roles"] = known_roles
        vars(directives)["_directives"] = known_directives


class _WithoutWords(Directive):
    """Docutils would take text that lacks the blank line above it for part of the argument, which we don't show."""

    def run(self) -> list[nodes.Node]:
        first, below, *_ = f"{self.block_text}\n".split("\n")
        if _DIRECTIVE.match(first) and not _NO_WORDS.fullmatch(below):
            raise self.error("words below it")
        return list(super().run())


class _Class(Class):
    """To docutils it names styles, which are in lower case. To Sphinx it declares a class of Python."""

    def run(self) -> list[nodes.Node]:
        names, settings = self.arguments[0], self.state.document.settings
        may_be_signature = names.isalnum() and names not in sphinx.STRUCK_OUT
        if not re.fullmatch(r"[a-z\d\s-]+", names) or may_be_signature and settings.uses_sphinx:
            raise self.error("a signature")
        if self.content and may_be_signature:
            settings.guesses.append(f".. class:: {names}")
        return list(super().run())


class _SectionNumbers(SectNum):
    """Docutils makes a lone section's heading the document's title, and the next its subtitle. They get no number."""

    def update_section_numbers(self, node: nodes.Element, prefix: Iterable[str] = (), depth: int = 0) -> None:
        for _ in ("title", "subtitle") if node is self.document else ():
            body = [child for child in node.children if not isinstance(child, nodes.PreBibliographic)]
            if len(body) == 1 and isinstance(body[0], nodes.section):
                node = body[0]
        super().update_section_numbers(node, prefix, depth)


class _Page:
    def __init__(self, source: Source, uses_sphinx: bool) -> None:
        self.source = source
        self.meta: dict[str, str] = {}
        self.passages: list[str] = []
        self.guesses: list[str] = []
        self._conditions: dict[str, str] = {}
        """By the text that `only` shows on that condition."""
        self._settings = frontend.get_default_settings(Parser)
        vars(self._settings).update(
            file_insertion_enabled=False, report_level=5, halt_level=5, syntax_highlight="none", line_length_limit=10**9
        )
        self._settings.guesses, self._settings.uses_sphinx = self.guesses, uses_sphinx
        self._substitutions: dict[str, nodes.Element] = {}
        self._titles: dict[str, nodes.Element] = {}
        """By the label of their section, figure or table."""
        self._expansions: dict[nodes.Element, str] = {}
        self._note_numbers: dict[str, str] = {}
        self._typed_numbers: set[str] = set()
        self._free_numbers = (number for number in map(str, count(1)) if number not in self._typed_numbers)
        self._unnamed_notes: Counter[tuple[str, object]] = Counter()
        self._depth = self._level = self._substituted = 0

    def too_deep(self) -> Exception:
        return self.source.error(f"it nests deeper than the limit of {MAX_RST_DEPTH}")

    def part(self, text: str) -> str:
        """The whole file, or a directive's content."""
        self._depth += 1
        if self._depth > MAX_RST_DEPTH:
            raise self.too_deep()
        document = self._parsed(text)
        if numbering := next(document.findall(lambda node: getattr(node, "transform", None) is SectNum), None):
            _SectionNumbers(document, numbering).apply()
        self._collect_substitutions(document)
        self._collect_titles(document)
        self._number_notes(document)
        html = self._inside(document)
        self._depth -= 1
        return html

    def _parsed(self, text: str) -> nodes.document:
        document = utils.new_document(self.source.name, self._settings)
        Parser().parse(text, document)
        return document

    def _collect_substitutions(self, document: nodes.document) -> None:
        found: dict[str, nodes.Element] = dict(document.substitution_defs)
        # Docutils rejects a definition that has one of Sphinx's roles.
        for message in document.findall(nodes.system_message):
            for copy in message.findall(nodes.literal_block):
                if rejected := _REPLACEMENT.match(copy.astext()):
                    words = self._parsed(" ".join(rejected[2].split()))
                    found[rejected[1]] = next(words.findall(nodes.paragraph), nodes.paragraph())
        self._substitutions |= {name.lower(): definition for name, definition in found.items()} | found

    def _collect_titles(self, document: nodes.document) -> None:
        labels: list[str] = []
        for node in document.findall(nodes.Element):
            if isinstance(node, nodes.target):
                labels += node["names"]
                continue
            titles = (one for one in node.children if isinstance(one, nodes.title | nodes.caption))
            if (labels or node["names"]) and (title := next(titles, None)):
                self._titles |= dict.fromkeys([*labels, *node["names"]], title)
            labels = []

    def _number_notes(self, document: nodes.document) -> None:
        """In the order of the notes, not of their marks, and around the numbers that are typed."""
        self._typed_numbers.update(name for note in document.footnotes for name in note["names"])
        unnamed = count(self._unnamed_notes["footnote", 1] + 1)
        for note in document.autofootnotes:
            self._note_number("".join(note["names"]) or f"#{next(unnamed)}")

    def _note_number(self, name: str) -> str:
        if name not in self._note_numbers:
            self._note_numbers[name] = next(self._free_numbers)
        return self._note_numbers[name]

    def _inside(self, node: nodes.Element) -> str:
        parts = [self._html(child) for child in node.children]
        for at, child in enumerate(node.children):
            if (definition := self._definition(child)) is not None:
                if definition.get("ltrim") and at:
                    parts[at - 1] = parts[at - 1].rstrip()
                if definition.get("rtrim") and at + 1 < len(parts):
                    parts[at + 1] = parts[at + 1].lstrip()
        return "".join(parts)

    def _definition(self, node: nodes.Node) -> nodes.Element | None:
        if not isinstance(node, nodes.substitution_reference):
            return None
        return self._substitutions.get(node["refname"], self._substitutions.get(node["refname"].lower()))

    def _expanded(self, node: nodes.Element, typed: str) -> str:
        """A substitution or a title, where it is used. Inside itself, it stays as it is typed."""
        if node not in self._expansions:
            self._expansions[node] = escape(typed)
            self._expansions[node] = self._inside(node)
        self._substituted += len(self._expansions[node])
        if self._substituted > MAX_HTML:
            raise self.source.error(f"its substitutions expand to more than the limit of {MAX_HTML:,} characters")
        return self._expansions[node]

    def _role(self, typed: str) -> str:
        if not (role := _ROLE.fullmatch(typed)):
            return escape(typed)
        name, content = (role[1] or role[3] or "").removeprefix("std:"), role[2]
        if name == "ref" and (title := self._titles.get(nodes.fully_normalize_name(content))):
            return self._expanded(title, content)
        return escape(sphinx.role_text(name, content))

    def _html(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            self.passages.append(node.astext())
            return escape(node.astext())
        if isinstance(node, nodes.target) and not node.children:
            # A label takes the lines that are indented below it for its address.
            below = node.rawsource.partition("\n")[2]
            return self.part(dedent(below)) if len(below.split()) > 2 else ""
        if isinstance(node, nodes.list_item) and not node.children:
            # A sign alone, as in a table of operators, is taken for an empty item.
            return f"<li>{escape(node.parent.get('bullet', ''))}</li>"
        if isinstance(node, _NOT_SHOWN) or {"contents", "ln", *sphinx.STRUCK_OUT}.intersection(node["classes"]):
            return ""
        if isinstance(node, nodes.system_message):
            return self._rejected(node)
        if isinstance(node, nodes.problematic):
            return self._role(node.astext())
        if isinstance(node, nodes.raw):
            if "html" in node["format"].split():
                return node.astext()
            self.passages += _TEX_PHRASE.findall(node.astext())
            return ""
        if isinstance(node, nodes.image):
            return f'<img alt="{escape(node.get("alt", ""))}">'
        if isinstance(node, nodes.substitution_reference):
            definition, typed = self._definition(node), f"|{node.astext()}|"
            # The day on which the file is read is none of its content.
            if definition is None or re.search(r"\|\s+date::", definition.rawsource, re.IGNORECASE):
                self.guesses.append(typed)
                return escape(typed)
            return self._expanded(definition, typed)
        if isinstance(node, nodes.footnote_reference | nodes.citation_reference):
            return f"[{escape(self._label(node))}]"
        if isinstance(node, nodes.footnote | nodes.citation):
            label, html = escape(self._label(node)), self._inside(node)
            return f"<ul role=doc-footnote><li>{html.replace('<div>', f'<div>[{label}] ', 1)}</ul>"
        if isinstance(node, nodes.section):
            self._level += 1
            html = self._inside(node)
            self._level -= 1
            return html
        if isinstance(node, nodes.field):
            name = node[0].astext().lower()
            if _SPHINX_SETTING.fullmatch(f"{name}: {node[1].astext()}"):
                return ""
            if (
                name in _METADATA
                and self._depth == 1
                and isinstance(node.parent.parent, nodes.document | nodes.section)
            ):
                self.meta.setdefault(name, node[1].astext())
        return self._wrapped(node, self._inside(node))

    def _wrapped(self, node: nodes.Element, html: str) -> str:
        if isinstance(node, nodes.title):
            if isinstance(node.parent, nodes.section):
                self.meta.setdefault("title", unescape(re.sub("<[^<>]*>", "", html)))
                return f"<h{min(self._level, 6)}>{html}</h{min(self._level, 6)}>"
            return f"<caption>{html}</caption>" if isinstance(node.parent, nodes.table) else f"<div>{html}</div>"
        if isinstance(node, nodes.enumerated_list):
            kinds = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
            return f'<ol start="{node.get("start", 1)}" type="{kinds.get(node["enumtype"], "1")}">{html}</ol>'
        if isinstance(node, nodes.entry):
            return f'<td colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}">{html}</td>'
        if isinstance(node, nodes.table):
            return f'<table role="table">{html}</table>'
        if isinstance(node, nodes.option_group):
            return f"<div>{escape(node.astext())}</div>"
        if isinstance(node, nodes.line | nodes.classifier):
            return f"{html}<br>" if isinstance(node, nodes.line) else f" {html}"
        if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
            return f"<div>{node.tagname.title()}</div>{html}"
        if isinstance(node, nodes.literal_block | nodes.doctest_block):
            return f"<pre class=code>{html}</pre>"
        if isinstance(node, nodes.math):
            return f'<span class="math">{html}</span>'
        tag = _TAGS.get(node.tagname)
        return f"<{tag}>{html}</{tag}>" if tag else html

    def _label(self, node: nodes.Element) -> str:
        """A note's number or symbol, or a citation's name."""
        if not (kind := node.get("auto")):
            return node[0].astext()
        if kind != "*" and (name := node.get("refname") or "".join(node["names"])):
            return self._note_number(name)
        self._unnamed_notes[node.tagname, kind] += 1
        place = self._unnamed_notes[node.tagname, kind]
        if kind != "*":
            return self._note_number(f"#{place}")
        rounds, index = divmod(place - 1, len(_NOTE_SYMBOLS))
        return _NOTE_SYMBOLS[index] * (rounds + 1)

    def _rejected(self, message: nodes.system_message) -> str:
        """Docutils reports what it cannot read with a copy of that text."""
        texts = [child.astext() for child in message.children if isinstance(child, nodes.literal_block)]
        if not texts or _REPLACEMENT.match(texts[0]) or message["level"] < 3 and not _DIRECTIVE.match(texts[0]):
            return ""
        first, _, rest = texts[0].partition("\n")
        if directive := _DIRECTIVE.match(first):
            name = directive[1].lower().rpartition(":")[2]
            return "".join(self._directive(name, directive[2].strip(), dedent(rest), message.get("line")))
        if "table" in message[0].astext().lower():
            return f"<pre class=code>{escape(texts[0])}</pre>"
        title = " ".join(line for line in texts[0].split("\n") if re.search(r"[^\W_]", line))
        return f"<h{min(self._level + 1, 6)}>{escape(title)}</h{min(self._level + 1, 6)}>"

    def _directive(self, name: str, argument: str, body: str, line: int | None) -> Iterator[str]:
        head, _, content = f"\n{body}".partition("\n\n")
        options: dict[str, str] = {}
        key, margin, lines = "", -1, head.split("\n")
        for at, typed in enumerate(lines):
            text, indent = typed.strip(), len(typed) - len(typed.lstrip())
            if option := sphinx.OPTION.match(text):
                key, text, margin = option[1], option[2] or "", indent
            elif indent <= margin and not (key == "alt" and content.strip()):  # Pandoc 2 wraps that with no indent.
                # An option's value would be indented, so this is content that lacks the blank line above it.
                content = "\n".join([*lines[at:], "", content])
                break
            options[key] = f"{options.get(key, '')} {text}".strip()
        more = options.pop("", "")
        if re.match("[-*+] ", more) and not options:  # A list is no part of the argument.
            more, content = "", body
        if _INCLUDING.fullmatch(name) or "file" in options or "url" in options:
            named = options.get("file") or options.get("url") or argument
            self.source.warn(NOT_INCLUDED.format(f"{name} {named}"), line if self._depth == 1 else None)
            argument = argument if "table" in name else ""
        if (
            name in _WITHOUT_CONTENT
            or {"hide", "suppress", "hide-code"} & {*options}
            or name == "ifconfig"
            and argument in ("False", "0")
        ):
            return
        if name in (*_WITHOUT_TEXT, "figure") and name != "index" and not _NO_WORDS.fullmatch(more):
            more, content = "", f"{more}\n\n{content}"
        if name == "figure":
            caption, _, content = content.strip("\n").partition("\n\n")
            yield f"<figcaption>{self.part(caption)}</figcaption>"
        if name in _WITHOUT_TEXT:
            # These take no content, so any is text that was indented by mistake.
            yield (
                f"<pre class=code>{escape(content)}</pre>"
                if name == "highlight"
                else self.part(_INDEX_ENTRY.sub("", content))
            )
            return
        # The same text, for another format.
        if name == "only" and self._conditions.setdefault(content.strip(), argument) != argument:
            return
        if name == "math":
            argument, more, content = "", "", f"{argument} {more}\n{content}"
        elif name.endswith("card"):
            content = sphinx.CARD_DIVIDER.sub("", content)
        elif name == "glossary":
            content = _TERM.sub(lambda term: term[1] + (", " if term[2] else "\n"), content)
        is_code = _CODE.search(name) or name == "math"
        is_known = name in _WITHOUT_TITLE or name in sphinx.VERSION_NOTES or _TITLED.fullmatch(name)
        # A body is text. An argument may be a title, a setting, or the name of a file that holds the text.
        if argument and not is_known and not _INCLUDING.fullmatch(name) and not (is_code and content):
            self.guesses.append(f".. {name}::")
        if name in sphinx.VERSION_NOTES:
            version, _, rest = argument.partition(" ")
            yield f"<div>{escape(sphinx.VERSION_NOTES[name].format(version))}</div>"
            argument = rest
        elif name in _LABELLED:
            yield "<div>See also</div>" if name == "seealso" else f"<div>{name.title()}</div>"
        if name in (*_WITHOUT_TITLE, "ifconfig") or is_code and "table" not in name:
            argument = ""
        if is_code and name != "math":
            more, content = "", f"{head if not options else more}\n{content}"
        title = f"{argument} {more}".strip()
        # A signature is no markup: `*args` keeps its star.
        yield self.part(title) if "`" in title or name in sphinx.VERSION_NOTES else f"<div>{escape(title)}</div>"
        for key, value in options.items():
            if key in sphinx.CAPTION_OPTIONS:
                label = f"{key.title()}: " if name == "confval" else ""
                yield f"<figcaption>{label}{escape(value)}</figcaption>"
            elif sphinx.is_shown(key, value):
                # A field that lacks the blank line above it, or a setting that we don't know.
                if key.islower() and " " not in key and not sphinx.DECLARATION.fullmatch(name):
                    self.guesses.append(f":{key}: of .. {name}::")
                yield self.part(f":{key}: {value}")
        if is_code:
            tag = FORMULA if name == "math" else "pre"
            yield f"<{tag} class=code>{escape(content)}</{tag}>"
        else:
            yield self.part(content)
