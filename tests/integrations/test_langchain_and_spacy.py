import random

import pytest
from langchain_core.documents import Document

import rsttools
from rsttools.integrations.langchain import RstTextSplitter

pytestmark = pytest.mark.slow

TEXT = "We stayed in because it rained. The next day, we walked to the coast."
MARKDOWN = """---
title: Kiln
---
# The *kiln*

**Open** the [vent](https://example.com/open-the-vent "Vent") slowly. _Then_ wait for `an hour`.

## Steps

1. Load the shelves &amp; close it.
1. Light the burner.

```sh
kiln --fire
```

| Cone | Heat |
| --- | --- |
| Six | 1222 degrees |
| Eight | 1249 degrees |
| Ten | 1285 degrees |

<!-- a remark
of two lines -->
"""
HTML = (
    "<html><head><style>p { color: red }</style></head><body><h1>The kiln</h1>"
    '<p title="Then wait">Open the <a href="/vent">vent</a> slowly.</p>'
    "<p><b>Then</b> wait for an hour.</p></body></html>"
)


@pytest.fixture(scope="module")
def fast():
    return rsttools.load("en-fast", threads=1)


def pieces(model, text, size, **options):
    return RstTextSplitter(size, model=model, add_start_index=True, **options).create_documents([text])


def test_a_piece_keeps_its_documents_metadata():
    splitter = RstTextSplitter(chunk_size=45, model="en-fast", threads=1, add_start_index=True)
    found = splitter.split_documents([Document(TEXT, metadata={"page": 3}), Document("")])
    assert [(piece.page_content, piece.metadata) for piece in found] == [
        (TEXT[:31], {"page": 3, "start_index": 0}),
        (TEXT[32:], {"page": 3, "start_index": 32}),
    ]


@pytest.mark.parametrize("format, source", [("text", MARKDOWN), ("markdown", MARKDOWN), ("html", HTML)])
def test_pieces_are_slices_that_fit_and_hold_the_whole_source(fast, format, source):
    draw = random.Random(1)
    for _ in range(15):
        cut = draw.randrange(len(source))
        text = draw.choice(["", "\ufeff", " \n"]) + source[draw.choice([0, cut]) :] + source[:cut]
        text, size = text.replace("\n", draw.choice(["\n", "\r\n"])), draw.choice([3, 20, 70, 150])
        overlap, covered = draw.choice([0, size // 2]), []
        for piece in pieces(fast, text, size, format=format, chunk_overlap=overlap):
            start, content = piece.metadata["start_index"], piece.page_content
            assert 0 < len(content) <= size and text[start : start + len(content)] == content
            covered += range(start, start + len(content))
        assert all(character.isspace() for at, character in enumerate(text) if at not in covered)
        assert overlap or covered == sorted(set(covered))


def test_markup_stays_with_its_words_and_a_tables_header_is_in_the_metadata(fast):
    found = pieces(fast, MARKDOWN, 90, format="markdown")
    by_start = {piece.page_content.split()[0]: piece for piece in found}
    assert by_start["##"].metadata["headings"] == ["The kiln", "Steps"]
    assert all(piece.page_content.count(mark) % 2 == 0 for piece in found for mark in ("```", "**", "_"))
    assert not any(piece.page_content.startswith("| ---") for piece in found)
    rows = [piece for piece in found if "| Ten | 1285 degrees |" in piece.page_content]
    assert [(piece.page_content[0], piece.metadata["context"]) for piece in rows] == [("|", "Cone | Heat\n")]
    assert pieces(fast, HTML, 80, format="html")[-1].page_content.startswith("<p><b>Then</b>")


def test_a_page_on_one_line_is_cut_between_its_paragraphs(fast):
    menu = f"<nav>{'<a>The cat is on the menu.</a>' * 99}</nav>"
    page = menu + "<p>The <b>cat</b> sat on the mat, because it was warm.</p>" * 40
    found = [piece.page_content for piece in pieces(fast, page, 130, format="html") if "menu" not in piece.page_content]
    assert len(found) >= 19 and all(text.startswith("<p>") and text.endswith("</p>") for text in found[1:])


def test_the_spacy_component():
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    nlp.add_pipe("rsttools", config={"model": "en-fast"})
    doc, twin, blank = nlp.pipe([TEXT, TEXT, " "])
    doc = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert [edu.text for edu in doc._.edus][:2] == ["We stayed in", "because it rained."]
    assert doc._.rst_tree.last + 1 == len(doc._.edus) and (blank._.edus, blank._.rst_tree) == ([], None)
    doc._.rst.meta["seen"] = True
    assert (doc._.rst.meta, twin._.rst.meta) == ({"seen": True}, {})


def test_spacy_follows_typed_lists_and_later_changes_of_its_tokens(fast):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("rsttools", config={"model": "en-fast"})
    text = "Pack these things:\n- a tent\n- warm socks\n\nSteps\n1. Open the valve\n2. Light the stove\n"
    doc = nlp(text)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert [edu.text for edu in doc._.edus] == fast.parse(text).edus
    part = doc[3:].as_doc(copy_user_data=True)
    assert (part._.rst, part._.edus) == (None, [])


def test_the_splitter_keeps_a_users_own_keys_and_names_its_formats(fast):
    splitter = RstTextSplitter(model=fast, format="markdown")
    assert splitter.create_documents(["# Rain\n\nIt fell."], [{"headings": 3}])[0].metadata == {"headings": 3}
    for format in ("md", "pdf", "csv"):
        with pytest.raises(rsttools.ConfigError, match="format must be one of markdown, html"):
            RstTextSplitter(model=fast, format=format)
