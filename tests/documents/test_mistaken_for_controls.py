"""Content that looks like a control, a menu or white space is read, and what is no content gets no warning."""

import pytest

import rsttools
from tests.documents.samples import docx, epub, paragraph, run
from tests.documents.typesetting import pdf, stream
from tests.support import read_one

TALL, WIDE, DEEP = "0 0 450 700", "0 0 500 430", "0 -200 450 700"


def in_bitmaps(codes, ink):
    """A page in a font that names nothing. `ink` is the box of each code that is no ASCII letter."""
    names = "".join(f"/a{code}" for code in range(256))
    shapes = "".join(f"/a{code} {4 if chr(code).isalpha() and code < 128 else 5} 0 R" for code in range(256))
    font = "<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 -200 500 700]/FirstChar 0/LastChar 255"
    font += f"/Widths[{'500 ' * 256}]/Encoding<</Differences[0{names}]>>/CharProcs<<{shapes}>>>>"
    glyphs = [stream(f"500 0 {box} d1 0 0 400 400 re f") for box in (TALL, ink)]
    words = " -400 ".join(f"<{word.encode('latin-1').hex()}>" for word in codes.split(" "))
    page = [f"BT /F 10 Tf 72 700 Td [{words}] TJ ET"]
    return pdf(page, page_keys="/Resources<</Font<</F 3 0 R>>>>", objects=[font, *glyphs])


@pytest.mark.parametrize(
    "codes, ink, expected",
    [
        ("The \x1crst o\x1ece in the Stra\xffe had \x10\x1dow\x11", TALL, "The first office in the Straße had “flow”"),
        ("The \x0crst o\x0ece had no \x0dow", TALL, "The first office had no flow"),
        ("They went to see S\x1cren at home", WIDE, "They went to see S\ufffdren at home"),
        ("They took the value \x0cx and \x92a", DEEP, "They took the value \ufffdx and \ufffda"),
    ],
)
def test_the_codes_of_a_bitmap_font(codes, ink, expected):
    assert read_one(in_bitmaps(codes, ink)).text.strip() == expected


@pytest.mark.parametrize(
    "head",
    [
        "<tr><th><button>Port</button><th><div><button>Depth</button></div>",
        "<thead><tr><td><button>Port</button><td>Depth <button>Sort</button></thead>",
    ],
)
def test_a_button_may_name_a_column(head):
    page = f"<table>{head}<tr><td>Hull<td>11 <button>Edit</button></table>"
    assert read_one(page, "html").text.strip() == "Port | Depth\nHull | 11"


@pytest.mark.parametrize("name", ["footer", "menu", "cookie-consent"])
def test_a_sections_id_is_only_its_heading(name):
    section = f'<div class="section" id="{name}"><h2><a href="#top">About the {name}</a></h2><p>It is red.</p></div>'
    footer = '<div id="footer"><h2>Legal</h2><p>Ours.</p></div>'
    assert read_one(section + footer, "html").text.split() == f"About the {name} It is red.".split()


def warnings_of(content, path, caplog, capsys, recwarn):
    path.write_bytes(content)
    list(rsttools.read(path))
    return caplog.text + capsys.readouterr().err + "".join(str(each.message) for each in recwarn)


@pytest.mark.parametrize("prompt, is_quoted", [("Click or tap here to enter text.", False), ("Your age", True)])
def test_words_own_prompt_is_not_missed(prompt, is_quoted, tmp_path, caplog, capsys, recwarn):
    control = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run(prompt)}</w:sdtContent></w:sdt>"
    said = warnings_of(docx(paragraph(run("a"), control)), tmp_path / "a.docx", caplog, capsys, recwarn)
    assert (prompt in said) == is_quoted


@pytest.mark.parametrize("kind, is_quoted", [("toc", False), ("preface", True)])
def test_a_books_table_of_contents_is_not_missed(kind, is_quoted, tmp_path, caplog, capsys, recwarn):
    items = "".join(f'<item id="{id}" href="{id}.xhtml" media-type="application/xhtml+xml"/>' for id in "an")
    package = (
        f'<package>{items}<itemref idref="a"/><guide><reference type="{kind}" href="n.xhtml#x"/></guide></package>'
    )
    book = epub("", **{"book/p.opf": package, "book/a.xhtml": "<p>Text.</p>", "book/n.xhtml": "<p>Tides</p>"})
    assert ("Tides" in warnings_of(book, tmp_path / "a.epub", caplog, capsys, recwarn)) == is_quoted
