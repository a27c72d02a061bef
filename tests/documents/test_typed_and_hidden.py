"""What the writer typed or blacked out, where a reader might take it for layout."""

import pytest

from rsttools.formats.documents.pdf.hyphens import Spelling
from rsttools.formats.documents.pdf.layout import Font, Glyph
from rsttools.formats.documents.pdf.stacks import with_tall_brackets
from tests.documents import samples
from tests.documents.test_pdf import between_paragraphs, leaves
from tests.documents.typesetting import paragraph, pdf, text
from tests.support import read_one

LETTER = "I write to object to the new road.\nIt will cost too much, and it will not work."


@pytest.mark.parametrize(
    "html, prose",
    [
        *(
            (f"<table><tr><td>{marker}<td>We may lose money.</table>", [f"{shown}We may lose money."])
            for marker, shown in [("+", "+ "), ("-", "- "), ("☐", "[ ] "), ("☒", "[x] "), ("●", "")]
        ),
        ("<p>Pain: <input type=range value=7> of ten.</p><input type=range value=50>", ["Pain: 7 of ten."]),
        ("<ul><li><img alt=Yes> Boil it<li><img alt=No> Fry it</ul>", ["Boil it", "✗ Fry it"]),
        ("<ul><li><span><i class='fa fa-times'></i></span> Fry it</ul>", ["✗ Fry it"]),
        ("<p>After COVID-19<sup>3</sup> we had 19<sup>3</sup>.", ["After COVID-19[3] we had 19^3."]),
        (f"<pre>Dear <b>Sir</b>,\n\n{LETTER}</pre>", ["Dear Sir,", LETTER.replace("\n", " ")]),
        (f"<pre><code>{LETTER}</code></pre>", []),
        ("<pre>for name in names:\n    if name is not None and name not in seen:\n        print(name)</pre>", []),
        ("<p style='color:#eee'>Ask <span style='background:black'>Jo</span> now.", ["Ask Jo now."]),
        ("<style>p{color:red} span{background:#000}</style><p>Ask <span>Jo</span> now.", ["Ask Jo now."]),
    ],
)
def test_a_pages_prose(html, prose):
    assert [words for kind, words in leaves(read_one(html, "html")) if kind != "code"] == prose


def in_word(properties):
    return samples.docx(samples.paragraph(samples.run("Ask"), samples.run("Jo", properties), samples.run("now.")))


@pytest.mark.parametrize(
    "file, format",
    [
        ("<p>Ask <span style='background:black'>Jo</span> now.", "html"),
        ("<style>.bar{color:#000;background-color:#000}</style><p>Ask <span class=bar>Jo</span> now.", "html"),
        (in_word('<w:highlight w:val="black"/>'), "docx"),
        (in_word('<w:color w:val="000000"/><w:shd w:fill="000000"/>'), "docx"),
        (
            samples.odt(
                '<text:p>Ask <text:span text:style-name="T2">Jo</text:span> now.</text:p>',
                '<style:style style:family="text" style:name="T2">'
                '<style:text-properties color="#000000" background-color="#000000"/></style:style>',
            ),
            "odt",
        ),
    ],
    ids=["style", "sheet", "highlight", "shading", "odt"],
)
def test_words_that_are_blacked_out(file, format, caplog):
    assert read_one(file, format).text == "Ask now." and "“Jo”" in caplog.text


def test_word_shows_plain_text_on_black_shading():
    assert read_one(in_word('<w:shd w:fill="000000"/>'), "docx").text == "Ask Jo now."


@pytest.mark.parametrize(
    "file, format, shown",
    [
        (r"On the 3$^{rd}$ we had 5 m$^2$ of CO$_{2}$ and $x^2$.", "latex", "On the 3rd we had 5 m^2 of CO2 and x^2."),
        ("We went to [[unclear]] with [[Jo Lee]].", "markdown", "We went to [[unclear]] with Jo Lee."),
        (
            "Content-Type: multipart/alternative; boundary=B\n\n--B\n\nWe win. No more.\n"
            "--B\nContent-Type: text/html\n\n<p>We win. No more. We win.\n--B--\n",
            "eml",
            "We win. No more. We win.",
        ),
    ],
)
def test_other_markup(file, format, shown):
    assert read_one(file, format).text == shown


@pytest.mark.parametrize(
    "program, lines, shown",
    [
        ("Microsoft® Word", ["Take it twice-", "daily."], "Take it twice-daily."),
        ("pdfTeX", ["Take the medi-", "cine."], "Take the medicine."),
        ("Skia/PDF", ["Take the medi\u2010", "cine."], "Take the medicine."),
        ("Microsoft® Word", ["Die Ver-", "waltung der Ge-", "meinde."], "Die Verwaltung der Gemeinde."),
        ("Microsoft® Word", ["Of all medicine, this medi-", "cine."], "Of all medicine, this medicine."),
    ],
)
def test_a_hyphen_stays_where_no_words_are_cut(program, lines, shown):
    assert "".join(Spelling(lines, [program]).joined(lines)) == shown


def test_a_power_that_is_drawn_last_stays_in_its_sentence():
    line = [text(72, 600, "We had 10"), text(121.5, 600, "cells in the dish."), text(115.1, 607, "6", 8)]
    assert between_paragraphs(*line[:2], text(72, 570, "They all grew."), line[2]) == [
        ("paragraph", "We had 10^6 cells in the dish."),
        ("paragraph", "They all grew."),
    ]


def test_rows_between_tall_brackets_join_their_line():
    places = [("I", 0, 100), ("⎧", 10, 80), ("⎩", 10, 106), ("think", 20, 94), ("know", 20, 106)]
    places += [("⎫", 50, 80), ("⎭", 50, 106), ("so", 62, 100)]
    font = Font("roman", False, False, False)
    glyphs = [Glyph(words, left, left + 5 * len(words), y, 10, font, None, False) for words, left, y in places]
    found = [(glyph.text, glyph.baseline) for glyph in with_tall_brackets(glyphs)]
    assert found == [("I", 100), ("{think; know}", 100), ("so", 100)]


def test_a_numbered_example_is_no_heading():
    example = "(2) The horse raced past the barn fell"
    assert between_paragraphs(text(72, 480, example, font="italic")) == [("paragraph", example)]


def test_an_examples_letter_starts_its_sentence():
    drawn = text(72, 600, "(1)"), text(95, 600, "a."), text(135, 600, "Who did you say left?")
    assert between_paragraphs(*drawn) == [("paragraph", "(1) a. Who did you say left?")]


def test_a_typed_transcript_keeps_its_lines():
    rows = [("01", "Ann:", "so I left"), ("02", "Bob:", "oh no"), ("03", "Ann:", "yes")]
    drawn = [
        text(x, 600 - 12 * n, words, font="typed")
        for n, (number, name, said) in enumerate(rows)
        for x, words in [(72, f"{number} {name}"), (160, said), (300, "(0.5)")]
    ]
    assert between_paragraphs(*drawn) == [("code", "\n".join(" ".join([*row, "(0.5)"]) for row in rows))]


def test_a_drop_capital_that_may_be_a_word_is_quoted(caplog):
    read_one(pdf([text(72, 688, "I", 30), *paragraph(84, 700, "think the council is wrong about the road.", 30)]))
    assert "“Ithink”" in caplog.text


def test_every_field_of_a_dense_form_is_a_blank():
    frames = [f"{20 + 30 * (n % 19)} {20 + 16 * (n // 19)} 27 13 re S" for n in range(310)]
    line = [text(72, 600, "She"), "90 596 40 14 re S", text(133, 600, "to school.")]
    assert "She ___ to school." in read_one(pdf([*frames, *line])).text
