"""Markdown and HTML: the text is what a reader sees."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.blocks import nested
from rsttools.core.document import Document
from rsttools.core.errors import DataError
from tests.support import CASES, outline, read_items, read_one

KILN = [
    "section",
    "  heading Using the kiln",
    "  paragraph The kiln is shared, so please book it on the wall calendar.",
    "  section",
    "    heading Before you fire",
    "    list",
    "      item",
    "        paragraph Dry each pot for a week, because damp clay can burst.",
    "      item",
    "        paragraph Wipe glaze off the foot.",
    "        list",
    "          item",
    "            paragraph If you forget, the pot will stick to the shelf.",
    "      item",
    "        paragraph Set the controller to bisque.",
    "    code",
    "    table",
    "  section",
    "    heading After you fire",
    "    quote",
    "      paragraph Wait a day, even if the door feels cool.",
    "    paragraph Unload from the top & sweep the floor.",
]
LONG = "Some prose that is long enough to be the page's own text, and not a value in a table. " * 2


def paragraphs(content, format):
    return read_one(content, format).text.split("\n\n")


@pytest.mark.parametrize(
    "name, meta, lines",
    [
        ("kiln.md", {"author": "Pottery club", "year": 2024}, [(13, 13), (14, 15), (15, 15), (16, 16)]),
        ("kiln.html", {"title": "Using the kiln"}, [(9, 9), (10, 10), (10, 10), (11, 11)]),
    ],
)
def test_the_kiln(name, meta, lines):
    (document,) = rsttools.read(CASES / "documents" / name)
    kinds = [re.sub(r"^( +(?:code|table)) .+", r"\1", line) for line in outline(document)]
    assert (document.id, document.meta, kinds) == ("kiln", meta, KILN)
    assert [block.lines for block in document.blocks if block.kind == "item"] == lines
    assert document.paragraphs == Document("plain", document.prose).paragraphs


@pytest.mark.parametrize(
    "markdown, expected",
    [
        ("A *b* __c__ ~~d~~ `<e> *f*` \\*g\\* &copy; 1 < 2", ["A b c <e> *f* *g* © 1 < 2"]),
        ("See [it][x], <https://a.org> ![logo](l.png).\n\n[x]: javascript:go()", ["See it, https://a.org ."]),
        ('<p align="center"><b>Fast</b><br>and small</p>\n\n<!-- no -->\n\nEnd', ["Fast and small", "End"]),
        ("<details>\n<summary>Why?</summary>\n\nFor **this**.\n\n</details>", ["Why?", "For this."]),
        ("Put a <script> or <table> here.\n\nMore.", ["Put a <script> or <table> here.", "More."]),
        ("A claim.[^1] And `[^1]` [^a-z].\n\n[^1]: Source", ["A claim.[1] And [^1] [^a-z].", "1. Source"]),
        ("##\u00a0Title\n\n-\u00a0See {ref}`this`.", ["Title", "See [this]."]),
        ("- [x] done\n- [ ] to do", ["[x] done", "[ ] to do"]),
        ("> [!NOTE]\n> Mind it.", ["Note", "Mind it."]),
        ('!!! note "Care"\n    It is *hot*.\n\n    Very.\n\nAfter.', ["Care", "It is hot.", "Very.", "After."]),
        (":::tip\nRest.\n:::\n\nAfter.", ["Tip", "Rest.", "After."]),
        (
            "## Setup {#setup}\n\n$$\nx^2\n$$\n\n{% include a.html %}\n\n    code\n\nGo.",
            ["Setup", "x^2", "code", "Go."],
        ),
        ("---\nNot front matter.\n\n---\n\nText.", ["Not front matter.", "Text."]),
        ("One\r\ntwo  \r\nthree\r\n\r\nFour", ["One two three", "Four"]),
        ("See {ref}`the guide <a:b>` and `List <T>`.", ["See the guide and List <T>."]),
        ("a\n```{note}\n:class: x\nDo *this*.\n```\nb\n```{toctree}\nc\n```", ["a", "Note", "Do this.", "b"]),
        (
            "- ````{admonition} Title\n  a\n  ```{tip} b\n  c\n  ```\n  ```\n  code\n  ```\n  ````",
            ["Title", "a", "Tip", "b c", "code"],
        ),
    ],
)
def test_markdown(markdown, expected):
    assert paragraphs(markdown, "markdown") == expected


@pytest.mark.parametrize(
    "html, expected",
    [
        ("<div>a<div>b</div>c</div>un<i>cut</i> x&nbsp;y so&shy;ft", ["a", "b", "c", "uncut x y soft"]),
        ("a<br>b<br> <br>c<!-- d -->e", ["a b", "ce"]),
        ('<p>a<span hidden>b</span><span style="display: none">c</span><svg><title>d</title></svg>', ["a"]),
        ('<h1>T<a class="headerlink" href="#t">¶</a></h1><h2>U<a href="#u">#</a></h2>', ["T", "U"]),
        ("<header>Site</header><article><header>By me</header><p>a</article><footer>Legal</footer>", ["By me", "a"]),
        ("<article><p>a<div class=footer>Correction</div></article><div class=footer>Legal</div>", ["a", "Correction"]),
        ("<main><p>a<div id=footer>b</div><div class=site-footer>Legal</div><p>c</main>", ["a", "b", "c"]),
        ("<div>Banner<h1>Title</h1></div><div>Ad<main><p>a<nav>Up</nav></main>Ad</div>", ["Title", "a"]),
        ('<div class="top-menu"><a href="/">Home</a> | <a href="/b">B</a></div><div class="has-menu">a</div>', ["a"]),
        ('<ul><li><a href="/x">A book</a></ul>', ["A book"]),
        (f"<table><tr><td>Left<td><p>{LONG}</table>", ["Left", LONG.strip()]),
        ("<p>a</p><table><tr><td>1<td>2</table>b", ["a", "1 | 2", "b"]),
        ("<html><body><p>a</p></body></html><p>b</p>", ["a", "b"]),
        ("<head><title>T</title><article>a</article>", ["a"]),
        ("<form><button>Send</button><select><option>x</select></form><p>Press <button>OK</button>.", ["Press OK."]),
        (
            '<?xml version="1.0" encoding="UTF-8"?>\n<html><body><p>é<script src="a"/></p><p>b</p></body></html>',
            ["é", "b"],
        ),
    ],
)
def test_html(html, expected):
    assert paragraphs(html, "html") == expected


def test_definitions_and_misplaced_sublists_join_their_items():
    found = outline(read_one("<dl><dt>a<dd>b<dt>c</dl><ul><li>d</li><ul><li>e</ul></ul>", "html"))
    assert [line.strip() for line in found if "paragraph" not in line] == [
        "list",
        "item",
        "item",
        "list",
        "item",
        "list",
        "item",
    ]
    assert (found[3], found[-1]) == ("    paragraph b", "        paragraph e")


def test_a_section_ends_with_its_item_and_at_a_higher_heading():
    assert outline(read_one("### A\n\n- # B\n  b\n\na\n\n# C", "markdown")) == [
        *("section", "  heading A", "  list", "    item", "      section", "        heading B", "        paragraph b"),
        *("  paragraph a", "section", "  heading C"),
    ]


@pytest.mark.parametrize(
    "front, meta",
    [
        ("---\ndate: 2024-05-01\ntags: [a, b]\n---", {"date": "2024-05-01", "tags": ["a", "b"]}),
        ('+++\ntitle = "T"\nday = 2024-05-01\n+++', {"title": "T", "day": "2024-05-01"}),
        ("---\ntitle: a: b\n---", {}),
        ("---\n---", {}),
        ("---\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "---", {}),
    ],
    ids=["yaml", "toml", "broken", "empty", "aliases"],
)
def test_front_matter(front, meta):
    document = read_one(f"{front}\nText.", "markdown")
    assert (document.meta, document.text, document.blocks[0].lines[0]) == (meta, "Text.", front.count("\n") + 2)


def test_lines_are_counted_in_a_very_long_page():
    assert read_one("<p>a</p>\n" * 2 + "<hr>\n" * 70_000 + "<p>b", "html").blocks[-1].lines == (70_003, 70_003)


def test_a_page_is_known_by_its_first_bytes_and_read_in_the_encoding_that_it_declares():
    page = '<!-- x -->\n<!DOCTYPE html><meta charset="iso-8859-1"><script>go()</script><p>“café”'
    assert read_one(page.encode("cp1252")).text == "“café”"
    assert read_one("# Title\n<p>Text</p>\n").text.startswith("# Title")


def test_one_note_a_run_says_what_was_left_out(tmp_path, caplog):
    for name in "ab":
        (tmp_path / f"{name}.html").write_text("<p>Text.<nav>Up</nav>")
    assert len(list(rsttools.read(tmp_path))) == 2
    assert len(caplog.messages) == 1 and re.search("a.html: .*left out: menus", caplog.text)


def test_a_page_with_no_text_says_so(caplog):
    assert read_items("<html><script>draw()</script></html>", "html") == []
    assert "no text besides its scripts" in caplog.text


@pytest.mark.parametrize(
    "content, format, message",
    [
        ("<div>" * 5000 + "a", "html", "nest deeper than the limit of 250"),
        (">" * 5000 + " a", "markdown", "nest deeper than the limit of 40"),
        ("".join("  " * depth + "- a\n" for depth in range(30)), "markdown", "input:21: .*limit of 40"),
        ("<p>" * 1_000_001, "html", "limit of 1,000,000 elements"),
        ("a " * 10_000_001, "html", "limit of 20,000,000"),
        ("a\n\n" * 1_700_000, "markdown", "limit of 5,000,000"),
        ("[" * 200_001, "markdown", "a paragraph is longer"),
    ],
    ids=range(7),
)
def test_limits(content, format, message):
    with pytest.raises(DataError, match=message):
        read_one(content, format)


TAGS = ["ul", "li", "dl", "dt", "h1", "h3", "p", "div", "blockquote", "b"]


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from([*(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")), *["w\n"] * 8]), min_size=8)
)
def test_any_tag_soup_keeps_its_words_in_blocks_that_nest(parts):
    document = read_one("".join(parts) + "w", "html")
    assert document.text.split() == ["w"] * (parts.count("w\n") + 1)
    assert nested(document.blocks) == document.blocks
    assert read_one(rsttools.write(document, format="json")) == document


@pytest.mark.parametrize(("summary", "is_kept"), [("Navigation header", False), ("Navigation lights by ship", True)])
def test_a_table_that_calls_itself_navigation_is_a_menu(summary, is_kept):
    row = '<tr><td><a href="a.html"><img alt="Prev"></a></td><th>Harbour manual</th></tr>'
    text = read_one(f'<table summary="{summary}">{row}</table><p>{LONG}</p>', "html").text
    assert ("Harbour manual" in text) == is_kept
