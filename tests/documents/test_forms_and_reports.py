"""Fields, leaders, icons, key figures and small tables, as forms and annual reports have them."""

import pytest

from tests.documents.samples import docx, field, odt, paragraph, run
from tests.documents.test_linguists_notation import latex
from tests.documents.test_pdf import BOARD, between_paragraphs, leaves
from tests.documents.test_siblings import in_html, word
from tests.documents.typesetting import paragraph as lines
from tests.documents.typesetting import pdf, rule, text
from tests.support import read_one


@pytest.mark.parametrize(
    "html, expected",
    [
        ('I, <input value="Ada Lee">, agree.', "I, Ada Lee, agree."),
        ("For <select><option>one<option selected>five</select> years.", "For five years."),
        ("For <select><optgroup><option>one<option>five</optgroup></select> years.", "For one years."),
        ("She <select><option><option>goes</select> home.", "She ___ home."),
        ("<b>For</b><input type=number placeholder=9><b>years.</b>", "For ___ years."),
        ("<label>Why?</label><textarea>It hurts.</textarea>", "Why? It hurts."),
        ("<label><input type=radio checked>Yes</label><label><input type=radio>No</label>", "[x] Yes [ ] No"),
        ("Go <input type=password value=a><input type=hidden value=b><input hidden value=c>on.", "Go on."),
        ("Go <input type=checkbox class=margin-toggle>on.", "Go on."),
        ("Walk 3<span><sup>1</sup>/<sub>4</sub></span> miles.", "Walk 3 1/4 miles."),
        ("Walk <b>3</b><i><sup>1</sup></i><i>/</i><i><sub>4</sub></i> miles.", "Walk 3 1/4 miles."),
        ("Walk 3<sup>1</sup>&frasl;4 miles.", "Walk 3 1⁄4 miles."),
        ("Walk 3<small>1/4</small> miles.", "Walk 3 1/4 miles."),
        ("Take 10<span><sup>6</sup></span> of 10<a href=#n><b><sup>2</sup></b></a>.", "Take 10^6 of 10[2]."),
        ('<i class="big material-icons">phone</i>Ring<mat-icon>call</mat-icon>Ann.', "Ring Ann."),
        ("<span style=\"font-family:'Material Symbols Outlined'\">check_circle</span> Done.", "Done."),
    ],
)
@pytest.mark.parametrize("format", ["html", "epub", "eml"])
def test_a_sentence_says_what_the_page_shows(format, html, expected, caplog):
    assert (read_one(in_html(f"<p>{html}</p>")[format], format).text, caplog.messages) == (expected, [])


def test_an_answer_is_read_under_its_question_and_a_lone_control_is_not():
    html = "<div>Town</div><div><input value=Leeds></div><div><label class=sr-only>Find</label><input></div>"
    html += "<div><input type=radio id=a checked><label for=a>Linux</label></div>"
    assert read_one(html, "html").text.split() == ["Town", "Leeds", "Linux"]


def test_an_icon_is_an_image(caplog):
    icon = "<i class=material-icons>check</i>"
    html = f"<p>Press {icon} to save.<table><tr><th>Plan<th>Free<tr><td>Basic<td>{icon}</table>"
    assert read_one(html, "html").text == "Press to save.\n\nPlan | Free\nBasic | check"
    assert "the image “check”" in caplog.text
    assert read_one(word(run("phone", '<w:rFonts w:ascii="Material Icons"/>')), "docx").text == "Take now."
    assert "the icon “phone”" in caplog.text


def tabbed(format, *parts):
    """With a plain stop at an inch, and a dotted one at four."""
    if format == "docx":
        stops = '<w:tabs><w:tab w:pos="1440"/><w:tab w:leader="dot" w:pos="5760"/></w:tabs>'
        return docx(paragraph("<w:r><w:tab/></w:r>".join(map(run, parts)), properties=stops))
    stops = '<style:tab-stop style:position="1in"/><style:tab-stop style:position="4in" style:leader-style="dotted"/>'
    style = f"<style:paragraph-properties><style:tab-stops>{stops}</style:tab-stops></style:paragraph-properties>"
    style = f'<style:style style:family="paragraph" style:name="P1">{style}</style:style>'
    return odt(f'<text:p text:style-name="P1">{"<text:tab/>".join(parts)}</text:p>', style)


@pytest.mark.parametrize("format", ["docx", "odt"])
@pytest.mark.parametrize(
    "parts, expected",
    [
        (["a)", "I pay", "pounds."], "a) I pay ___ pounds."),
        (["I hereby agree to pay", "pounds."], "I hereby agree to pay ___ pounds."),
        (["a)", "I pay."], "a) I pay."),
        (["1", "Soup", "£4.50"], "1 Soup £4.50"),
    ],
)
def test_a_tab_is_a_blank_if_its_own_stop_has_a_leader(format, parts, expected):
    assert read_one(tabbed(format, *parts), format).text == expected


def controlled(control):
    forms = f'<office:forms><f:form xmlns:f="form">{control}</f:form></office:forms>'
    return odt(f'{forms}<text:p>Take <draw:control draw:control="c"/> now.</text:p>')


@pytest.mark.parametrize(
    "format, content, expected",
    [
        ("latex", latex(r"Take \dotfill{} now."), "Take ___ now."),
        ("latex", latex(r"Soup\dotfill 4"), "Soup 4"),
        ("latex", latex(r"Take 3\nicefrac{1}{4}, 3{\small\textsuperscript{1}/\textsubscript{4}}"), "Take 3 1/4, 3 1/4"),
        ("docx", word(field("FORMTEXT", "<w:r><w:t>" + "\u2002" * 5 + "</w:t></w:r>")), "Take ___ now."),
        ("docx", word(field("FORMTEXT", "<w:r><w:t>\u2002</w:t></w:r>" * 5)), "Take ___ now."),
        ("odt", controlled('<f:text f:id="c"/>'), "Take ___ now."),
        ("odt", controlled('<f:text f:id="c" f:current-value="two"/>'), "Take two now."),
        ("odt", controlled('<f:checkbox f:id="c" f:current-state="checked" f:label="it"/>'), "Take [x] it now."),
    ],
    ids=range(8),
)
def test_other_formats_have_them_too(format, content, expected):
    assert read_one(content, format).text == expected


def test_outside_main_a_heading_stays_with_its_text_and_the_rest_is_quoted(caplog):
    html = "<section><h1>Water</h1><p>Since 1998</p><h2>We believe</h2><ul><li>It is a right</ul></section>"
    html += "<main><p>We met.</main><h2>Results</h2><h3>Wells</h3><p>We dug more.</p><div>By us</div>Bye"
    kept = ["Water", "Since 1998", "We believe", "It is a right", "We met.", "Results", "Wells", "We dug more."]
    assert [words for _, words in leaves(read_one(html, "html"))] == kept
    assert "“By us”, “Bye”" in caplog.text


def prose(*drawn):
    found = between_paragraphs(*drawn)
    assert {kind for kind, _ in found} == {"paragraph"}
    return [words for _, words in found]


TILES = [("85%", "of staff agree"), ("4", "new wells dug"), ("£3m", "Money raised")]


@pytest.mark.parametrize("size, drop", [(18, 14), (25, 12), (30, 17), (40, 20), (60, 25)])
def test_a_key_figure_starts_its_label(size, drop):
    drawn = [
        part
        for at, (figure, label) in enumerate(TILES)
        for part in (text(72 + 150 * at, 580, figure, size, "bold"), text(72 + 150 * at, 580 - drop, label))
    ]
    assert prose(*drawn) == [" ".join(tile) for tile in TILES]


def test_tiles_are_read_one_by_one():
    drawn = [text(72, 600, "Staff"), text(72, 570, "85%", 30), text(250, 600, "Wells"), text(250, 570, "12", 30)]
    assert prose(*drawn) == ["Staff", "85%", "Wells", "12"]


@pytest.mark.parametrize(
    "initial, start, expected",
    [
        ("T", "he pier", "The pier"),
        ("T", "HE PIER", "THE PIER"),
        ("A", "nother pier", "Another pier"),
        ("Q", "Will it", "Q Will it"),
        ("A", "I think", "A I think"),
        ("Q:", "why it", "Q: why it"),
        ("A", "board", "A board"),
        ("7", "piers", "7 piers"),
    ],
)
def test_a_large_initial_is_joined_only_to_the_rest_of_its_word(initial, start, expected):
    rest = "sank in the night, before the men who had built it could come and see what was wrong with it."
    assert prose(text(72, 588, initial, 28), *lines(102, 600, f"{start} {rest}")) == [f"{expected} {rest}"]


def test_the_large_numbers_of_steps_are_no_page_or_line_numbers(caplog):
    step = "Fill in every part of the form in black ink, and then sign it on the last page before a witness."
    page = lines(72, 740, BOARD)
    for at in range(3):
        page += [text(72, 648 - 45 * at, str(at + 1), 30), *lines(100, 660 - 45 * at, step)]
    assert [words for _, words in leaves(read_one(pdf(page)))] == [BOARD, *(f"{n} {step}" for n in (1, 2, 3))]
    assert caplog.messages == []


def test_a_number_below_the_first_paragraph_is_no_page_number(caplog):
    page = [*lines(72, 740, BOARD), text(72, 670, "Boats"), text(200, 670, "41"), *lines(72, 630, BOARD)]
    assert ("Boats" in (read := read_one(pdf(page)).text), "41" in read, caplog.messages) == (True, True, [])


@pytest.mark.parametrize("drawn", [rule(82, 598, 100), "82 595.5 100 16 re S"], ids=["line", "box"])
@pytest.mark.parametrize("answer", ["Ada Lee", ""])
def test_a_sentence_goes_on_over_a_field(drawn, answer):
    sentence = [text(72, 600, "I,"), text(183, 600, ", wish to join the library."), text(85, 600, answer, 9.2)]
    assert prose(drawn, *sentence) == [f"I, {answer or '___'}, wish to join the library."]


def test_an_answer_in_smaller_type_than_its_label_is_no_note():
    assert prose(text(72, 600, "Name:"), text(103, 600, "Ada Augusta Lee", 9.2)) == ["Name: Ada Augusta Lee"]


def grid(top, rows):
    width, height = 30 * len(rows[0]), 13 * len(rows)
    yield from (rule(72, top - 13 * at, width) for at in range(len(rows) + 1))
    yield from (f"{x} {top - height} 0.5 {height} re f" for x in range(72, 73 + width, 30))
    for at, row in enumerate(rows):
        yield from (text(76 + 30 * column, top - 9 - 13 * at, cell) for column, cell in enumerate(row) if cell)


@pytest.mark.parametrize(
    "table", ["Boat | Age\nAnn", "| Age\nAnn | 7", "Boat | Age\nAnn\nBob | 41", "one | two | six\nfour |  | five"]
)
def test_a_tiny_ruled_table_keeps_its_cells_and_takes_no_others(table):
    rows = [[cell.strip() for cell in row.split("|")] for row in table.split("\n")]
    end = 640 - 13 * len(rows)
    drawn = [*grid(640, rows), text(72, end - 9, "It ends."), *grid(end - 14, rows)]
    assert between_paragraphs(*drawn) == [("table", table), ("paragraph", "It ends."), ("table", table)]


@pytest.mark.parametrize(
    "font, code, expected",
    [("Wingdings", "ü", "✓"), ("Wingdings", "o", "☐"), ("Acme-Dingbats", "*", "\ufffd"), ("SitkaHeading", "*", "*")],
)
def test_a_dingbat_is_never_the_letter_of_its_code(font, code, expected, caplog):
    named = "/Resources<</Font<</sign 3 0 R/roman<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    signs = f"<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>"
    page = [text(72, 700, "It is paid"), text(116, 700, code, font="sign")]
    assert read_one(pdf(page, page_keys=named, objects=[signs])).text == f"It is paid {expected}"
    assert ("U+FFFD" in caplog.text) == (expected == "\ufffd")
