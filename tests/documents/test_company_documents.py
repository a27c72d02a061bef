"""Filings, minutes and releases, whose layout hides what is prose."""

import io
import zipfile

import pytest

from rsttools.formats.documents.pdf.layout import Box
from rsttools.formats.documents.pdf.superiors import rise_of_ink
from tests.documents.samples import xlsx
from tests.documents.test_pdf import BOARD, REPAIRS, between_paragraphs, leaves
from tests.documents.typesetting import paragraph, pdf, text
from tests.support import read_one


@pytest.mark.parametrize(
    "html, prose",
    [
        ("<table><tr><td><td>•<td>We may lose money.</table>" * 2, ["We may lose money."] * 2),
        ("<table><tr><td>(a)<td>The pier was sold.</table>So we left.", ["(a) The pier was sold.", "So we left."]),
        (
            "<table><tr><th>No.<th>Item<tr><td>4<td><p>The pier sank. We met.\n<p>We agreed to mend it.</table>",
            ["No.", "Item", "4", "The pier sank. We met.", "We agreed to mend it."],
        ),
        (
            "<main><button data-bs-target=#jo>More</button><div id=jo role=dialog><p>Jo sails.</div></main>",
            ["Jo sails."],
        ),
        ("<p>Read <a href=r>it<span class=govuk-visually-hidden> in a new tab</span></a>.", ["Read it."]),
        ("<p>Read <span class='not-sr-only'>all of</span> it.", ["Read all of it."]),
        ("<p>It cost £5.2m<sup>1</sup>, or $10<sup>6</sup> a m<sup>2</sup>.", ["It cost £5.2m[1], or $10^6 a m^2."]),
        ("<h2>Against</h2><table>" + "<tr><td><a href=m>Jo Lee</a>" * 3, ["Against", *["Jo Lee"] * 3]),
    ],
)
def test_a_pages_prose(html, prose):
    assert [words for kind, words in leaves(read_one(html, "html")) if kind != "table"] == prose


def test_what_is_taken_for_a_sites_footer_is_quoted(caplog):
    read_one("<p>We will grow.</p><div class=footer><p>Real results may differ a lot.</div>", "html")
    assert "Real results may differ a lot." in caplog.text


def test_a_sheets_text_box_is_quoted(caplog):
    with zipfile.ZipFile(book := io.BytesIO(xlsx([["text"], ["It is fine."]])), "a") as parts:
        parts.writestr("xl/drawings/drawing1.xml", "<d><txBody><p><t>Taken by </t><t>phone.</t></p></txBody></d>")
    assert read_one(book.getvalue(), "xlsx").text == "It is fine." and "Taken by phone." in caplog.text


def test_prose_stays_out_of_rows_with_leaders():
    rows = [text(72, 660 - 12 * n, f"{name} {'. ' * 40}1,200") for n, name in enumerate(["Dues", "Gifts"])]
    found = leaves(read_one(pdf([*paragraph(72, 720, BOARD), *rows, *paragraph(72, 636, REPAIRS)])))
    assert found == [("paragraph", BOARD), ("table", "Dues | 1,200\nGifts | 1,200"), ("paragraph", REPAIRS)]


def test_a_lists_large_letters_start_their_items():
    items = [("a", "First we will consult."), ("b", "Then we will decide.")]
    drawn = [(text(72, 620 - 18 * n, label, 12), text(90, 622 - 18 * n, said)) for n, (label, said) in enumerate(items)]
    assert between_paragraphs(*sum(drawn, ())) == [("paragraph", " ".join(item)) for item in items]


def test_a_double_spaced_cell_is_whole():
    head = [text(72, 625, "Who"), text(130, 625, "Answer"), text(300, 625, "Score")]
    first = [text(72, 595, "R1"), text(130, 605, "The buses are"), text(130, 585, "always late."), text(300, 595, "2")]
    second = [text(72, 560, "R2"), text(130, 560, "All is well."), text(300, 560, "5")]
    rows, columns = ((618, 20), (575, 43), (552, 23)), ((68, 57), (125, 170), (295, 40))
    boxes = [f"{x} {y} {width} {height} re S" for y, height in rows for x, width in columns]
    found = between_paragraphs(*boxes, *head, *first, *second)
    assert found == [("table", "Who | Answer | Score\nR1 | The buses are always late. | 2\nR2 | All is well. | 5")]


def test_two_columns_of_cells_come_before_the_text_below():
    said = "You said that the buses were too often late in the morning."
    did = "We have added two more buses to the route at peak times."
    cells = [line for y in (630, 604) for x, words in ((72, said), (260, did)) for line in paragraph(x, y, words, 40)]
    found = between_paragraphs(*cells, text(72, 574, "The vote was as follows."))
    assert found[-1] == ("paragraph", "The vote was as follows.")


@pytest.mark.parametrize(
    "html, wanted",
    [
        ("<div><button data-toggle=collapse>Mexico</button></div><p>Nine days.", "Mexico\n\nNine days."),
        ("<table><tr><th>Key<th>Use<tr><td><button>Reset</button><td>Erases all", "Key | Use\nReset | Erases all"),
        ("<p>10<span style='font-variant-position:super'>6</span> cells", "10^6 cells"),
        ("<p>10<span style='vertical-align:top;font-size:70%'>6</span> cells", "10^6 cells"),
    ],
)
def test_buttons_and_styles_that_say_something(html, wanted):
    assert read_one(html, "html").text == wanted


def test_a_raised_digit_of_full_size_is_a_power():
    drawn = [text(72, 600, "We had 10", font="typed"), text(126, 604, "12", font="typed")]
    assert between_paragraphs(*drawn, text(144, 600, "cells.", font="typed"))[0][1] == "We had 10^12 cells."


@pytest.mark.parametrize(
    "sign, low, high, side",
    [("6", 3.2, 7, 1), ("2", -1.5, 2.4, -1), ("−", 4.8, 5.2, 1), ("6", 0, 7, 0), ("9", -2, 4.7, 0), ("−", 2.3, 2.9, 0)],
)
def test_a_fonts_own_scripts_are_known_by_their_ink(sign, low, high, side):
    rise = rise_of_ink(sign, Box(0, 100 + low, 4, 100 + high), baseline=100, em=10)
    assert (rise > 0) - (rise < 0) == side


@pytest.mark.parametrize(
    "html, wanted",
    [
        ("<ul style=\"list-style:'✗ '\"><li>Drive home</ul>", "✗ Drive home"),
        ("<table><tr><th>Drug<th>Safe<tr><td>A<td><svg><title>No</title><path/></svg></table>", "Drug | Safe\nA | No"),
        ("<p>It was 38<sup>o</sup>C.", "It was 38°C."),
    ],
)
def test_a_leaflets_signs(html, wanted):
    assert read_one(html, "html").text == wanted
