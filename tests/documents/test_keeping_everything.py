"""Code, tables and facts in markup all reach the chunks."""

import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsttools
from rsttools.core.document import Boundary
from rsttools.core.tree import Node, join
from tests.support import CASES, ROOT, read_items, read_one, shell, visible

GUIDE = """# Setup

```
first
```

1. Run this, because it helps:

   ```sh
   make
     indented
   ```
2. Stop.

| Sign | Remedy |
| --- | --- |
| It hums | Clear it |
| It drips | Seal it |
| It stops | Wait |
"""


def with_any_tree(document):
    """An EDU a paragraph."""
    starts = [start for start, _ in document.paragraph_offsets]
    tree = Node(0, 0) if starts else None
    for edu in range(1, len(starts)):
        tree = join(tree, Node(edu, edu), "NS", "elaboration")
    return replace(document, boundaries=list(map(Boundary, starts))).with_tree(tree)


@pytest.mark.parametrize(
    "name, expected",
    [
        ("numbers.html", ["It rose to 10^6, said Lee[3]. It cost 15 euros."]),
        ("angle.md", ["Use the <filename> you chose, and return a List<String> when x<y and y>z."]),
        ("math.html", ["The stone moves at v=gt after"]),
        (
            "settings.md",
            ["was 10 requests", "2^10", "-2^(n-1)", "a*b*c", "2. Delete", "[x] Backups", "Install it with"],
        ),
        ("fence.md", ["Restoring\n\nStop the service"]),
        ("open-comment.md", ["Second paragraph.\n\nThird"]),
        ("indented.md", ["It was a dark night", "We waited because"]),
        ("outside-main.html", ["Teaser.\n\nThe long article"]),
        ("optional-end-tag.html", ["The story."]),
        ("unclosed-font.html", ["Line 0.", "Line 299."]),
        ("charset-gb2312.html", ["镕"]),
        ("charset-in-comment.html", ["café"]),
        ("charset-latin5.html", ["“Güneş” doğdu…"]),
        ("front-matter-bad-tag.md", ["It rained."]),
    ],
)
def test_the_prose_keeps_its_facts(name, expected):
    (document,) = rsttools.read(CASES / "markup" / name)
    assert [part for part in expected if document.prose.count(part) != 1] == []


@pytest.mark.parametrize(
    "html, expected",
    [
        ("H<sub>2</sub>O, x<sub>i</sub>, 2<sup>nd</sup>, km<sup>2</sup>", "H2O, x_i, 2nd, km^2"),
        ("So <math><mfrac><mi>a</mi><mrow><mi>b</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>.", "So a/(b+1)."),
        ('So <span class="MathJax">xx</span><script type="math/tex">x^2</script>.', "So x^2."),
        (
            'So <span class="katex"><span class="katex-mathml"><math><mi>x</mi></math></span><span>x</span></span>.',
            "So x.",
        ),
        ('<ol start="4" type="a"><li>Mix<li value="9">Bake</ol>', "d. Mix\n\ni. Bake"),
        ("<p>a <!-- never closed<p>b", "a never closed\n\nb"),
    ],
)
def test_inline_html(html, expected):
    assert read_one(html, "html").text == expected


def test_front_matter_stays_as_typed():
    (document,) = rsttools.read(CASES / "markup/front-matter-values.md")
    assert list(document.meta.items())[:5] == [
        *(("lang", "no"), ("zip", "01234"), ("duration", "12:30"), ("version", "1.10"), ("on", "stage"))
    ]


@pytest.mark.parametrize(
    "name, texts",
    [
        ("stray-quote.tsv", ['"Great product', "Second row.", 'The screen is 15"', "Fourth."]),
        ("quotation.tsv", ['"Stop," he said.', '"Go."']),
        ("sep.csv", ["It leaks, when full."]),
        ("two-line-header.csv", ["It rained."]),
        ("surrogate.jsonl", ["We won, so we sang all night \ufffd", "It rained."]),
    ],
)
def test_records(name, texts):
    assert [document.text for document in rsttools.read(CASES / "records" / name)] == texts


def test_a_row_of_data_is_no_header():
    (error,) = read_items((CASES / "records/type-column.csv").read_bytes(), "csv")
    assert str(error).endswith("id, type, body")


@pytest.mark.slow
@pytest.mark.parametrize("format", ["json", "conllu"])
def test_asides_are_in_the_text_and_in_nothing_else_and_travel(format):
    parsed = rsttools.load("en-fast").parse(read_one(GUIDE, "markdown"))
    read = read_one(rsttools.write(parsed, format=format))
    assert (read.text, read.blocks, read.edus, read.tree) == (parsed.text, parsed.blocks, parsed.edus, parsed.tree)
    assert [read.text[aside.start : aside.end] for aside in read.asides][:2] == ["first", "make\n  indented"]
    assert rsttools.write(read, format="text") == "Setup\n\n1. Run this, because it helps:\n\n2. Stop.\n"
    assert visible("".join(read.edus)) == visible(read.prose) and rsttools.stats(read)["groups"][0]["words"] == 9


def test_an_aside_stays_with_its_introduction_and_a_long_table_repeats_its_header():
    chunks = list(rsttools.chunk(with_any_tree(read_one(GUIDE, "markdown")), max_words=10))
    assert [(chunk.context + chunk.text).split("\n")[0] for chunk in chunks][-2:] == ["Sign | Remedy"] * 2
    assert [chunk.lines for chunk in chunks if "make" in chunk.text and "helps" in chunk.text] == [(1, 11)]
    assert chunks[-1].lines == (19, 19) and chunks[-1].text == "It stops | Wait"


@pytest.mark.parametrize("text", ["ฝนตกหนัก" * 60, "x" * 500, "a" + " " * 300 + "b", "👩‍👩‍👧 " * 50, "雨" * 300])
def test_no_limit_is_passed_in_any_script(text):
    def lumpy(text):
        return 2 + len(text.encode()) + len(text) ** 2 // 50

    document = with_any_tree(rsttools.Document("a", text))
    for options, length in (({"max_characters": 40}, len), ({"max_tokens": 40, "length": lumpy}, lumpy)):
        texts = [chunk.text for chunk in rsttools.chunk(document, **options)]
        assert "".join(texts) == text and max(map(length, texts)) <= 40


def test_thai_has_several_chunks_of_words():
    assert len(list(rsttools.chunk(with_any_tree(rsttools.Document("a", "ฝนตกหนัก" * 60)), max_words=50))) > 5


def test_overlap_and_parents():
    document = with_any_tree(rsttools.Document("a", "\n\n".join(f"Part {n} ends." for n in range(12))))
    chunks = list(rsttools.chunk(document, max_words=9, overlap=3, parent_size=18))
    for before, chunk in zip(chunks, chunks[1:], strict=False):
        repeated = document.text[chunk.start : before.end]
        assert len(repeated.split()) == (3 if chunk.parent == before.parent else 0)
    assert all(len(c.text.split()) <= 9 and c.text in c.parent["text"] and c.text.startswith("Part") for c in chunks)
    assert "".join({chunk.parent["id"]: chunk.parent["text"] for chunk in chunks}.values()) == document.text


MARKDOWN = ["{} *{}*\n{}", "## {} `{}` {}", "- {}\n  - {}\n- {}", "> {}\n> [{}](x) {}", "```\n{} {}\n\n{}\n```"]
MARKDOWN += ["| {} | {} |\n| - | - |\n| {} | |", "$$\n{} {} {}\n$$", "!!! note\n    {} {}\n    {}", "{}\n: {} {}"]
HTML = ["<p>{} <b>{}\n{}", "<h2>{} {} {}</h2>", "<ul><li>{}<li>{}<pre>{}</pre></ul>", "<pre>{}\n{} {}</pre>"]
HTML += ["<table><caption>{}</caption><tr><th>{}<tr><td>{}</table>", "<figure><figcaption>{} {}</figure>{}"]


@pytest.mark.parametrize("format, blocks", [("markdown", MARKDOWN), ("html", HTML)])
@settings(max_examples=60)
@given(data=st.data(), limit=st.integers(1, 12))
def test_every_word_is_in_the_chunks_once_in_order_and_on_their_lines(format, blocks, data, limit):
    template = "\n\n".join(data.draw(st.lists(st.sampled_from(blocks), min_size=1, max_size=8)))
    words = [f"w{number}x" for number in range(template.count("{}"))]
    source = template.format(*words)
    chunks = list(rsttools.chunk(with_any_tree(next(rsttools.read(io.StringIO(source), format))), max_words=limit))
    assert [word for chunk in chunks for word in chunk.text.split() if word not in ("|", "Note")] == words
    for chunk in chunks:
        lines = "".join(source.split("\n")[chunk.lines[0] - 1 : chunk.lines[1]])
        assert all(word in lines for word in chunk.text.split() if word in words)


@pytest.mark.slow
def test_our_own_manual_keeps_every_command_and_table_within_a_limit_in_tokens(tmp_path):
    from tokenizers import Tokenizer

    stored = json.loads((ROOT / "models/en-fast/encoder.json").read_bytes())["tokenizer"]
    (tmp_path / "tokenizer.json").write_text(json.dumps(stored))
    command = f"rst-parse --model en-fast --to json docs/*.md | rst-chunk --max-tokens 256 --tokens-of {tmp_path}"
    chunks = list(map(json.loads, shell(command, cwd=ROOT).stdout.splitlines()))
    tokenizer = Tokenizer.from_str(json.dumps(stored))
    assert max(len(tokenizer.encode(chunk["context"] + chunk["text"])) for chunk in chunks) <= 256
    for page in ROOT.glob("docs/*.md"):
        own = [chunk for chunk in chunks if chunk["source"] == f"docs/{page.name}"]
        for number, line in enumerate(page.read_text("utf-8").split("\n"), 1):
            wanted = line if line.startswith("rst-") else line.split("`")[1] if line.startswith("| `") else ""
            there = "".join(chunk["text"] for chunk in own if chunk["lines"][0] <= number <= chunk["lines"][1])
            assert wanted.replace("\\|", "|") in there, (page.name, number)
